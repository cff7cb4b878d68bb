# shellcheck shell=bash
export CASES=$TESTDATA/gmon

# profile COMPILER ARGUMENT...: builds ./app with -pg and runs it.
profile() {
    needs "$1"
    "$@" -pg -o app
    ./app >app.log
}

# A program that takes no time: main calls wrapper, which calls work.
quick_profile() {
    profile gcc -O0 -g "$CASES/tail.c" "$@"
}

# edit_gmon OUTPUT [SYMBOL[+OFFSET]=SAMPLES]... [OPTION]...
edit_gmon() {
    python3 "$ROOT/tests/cli/edit_gmon.py" app "$@"
}

# arcs_are "CALLER>CALLEE:CALLS ..." ARGUMENT...: the whole call graph, sorted.
arcs_are() {
    local expected=$1
    shift
    holds "([.call_graph[] | \"\(.caller)>\(.callee):\(.calls)\"] | sort | join(\" \")) == \"$expected\"" \
        report "$@" --call-graph
}
