#!/usr/bin/env bats
# Inputs that change while they are read, memory that runs out, a disk that fails, and an -o that names an input.
load helpers
load timers

CHANGED="the file changed while it was being read"

# faulty VARIABLE=VALUE... -- ARGUMENT...: profkit under faults.c.
faulty() {
    local settings=()
    until [[ $1 == -- ]]; do
        settings+=("$1")
        shift
    done
    env LD_PRELOAD="$PWD/faults.so" "${settings[@]}" "$PROFKIT" "${@:2}"
}

needs_faults() {
    [[ -z ${SANITIZE:-} ]] || skip "the sanitizers have their own allocator"
    readelf -l "$PROFKIT" | grep -q INTERP || skip "nothing can be preloaded into a static program"
    cc -shared -fPIC "$ROOT/tests/cli/faults.c" -ldl -o faults.so
}

profiled_program() {
    cc -pg -g -O0 "$TESTDATA/lines/spin.c" -o spin
    ./spin 5 >/dev/null
}

# changes_meanwhile FILE COMMAND: the command runs once the file has been surveyed, while profkit waits for a pipe.
changes_meanwhile() {
    rm -f z.folded
    mkfifo z.folded
    (
        exec >z.folded
        bash -c "$2"
        echo 'main;f 1'
    ) 3>&- &
    run -3 profkit import "$1" z.folded "${@:3}"
    says "$1: $CHANGED"
    [[ ! -e profkit.db ]]
}

@test "a file that grows, shrinks, is rewritten or is replaced gives status 3, gzipped or not" {
    for change in "echo 'main;g 1' >>a.folded" ': >a.folded' "echo 'main;f 2' >a.folded" 'cp -p a.folded b; mv b a.folded'; do
        echo 'main;f 1' >a.folded
        touch -d yesterday a.folded
        changes_meanwhile a.folded "$change"
    done
    changes_meanwhile a.folded "echo 'main;g 1' >>a.folded" --skip-bad
    gzip a.folded
    changes_meanwhile a.folded.gz "echo 'main;g 1' | gzip >>a.folded.gz"
}

@test "a large file that shrinks under its mapping gives status 3" {
    needs_faults
    yes 'main;solve;dot 1' | head -n 600000 >a.folded
    run -3 faulty RESIZE=a.folded SIZE=8192 -- import a.folded
    says "a.folded: $CHANGED"
}

@test "so does an executable that grows or shrinks" {
    needs_faults
    profiled_program
    run -3 faulty RESIZE=spin SIZE=1000000 -- import gmon.out --exe spin
    says "spin: $CHANGED"
    run -3 faulty RESIZE=spin SIZE=0 -- import gmon.out --exe spin
    says "spin: "
}

@test "a limit on memory gives status 3" {
    [[ -z ${SANITIZE:-} ]] || skip "the sanitizers need far more address space"
    { echo 'main 1' && yes 'a;b;' | head -n 499999 | tr -d '\n' && echo 'a 1'; } >deep.folded
    limited() { (ulimit -v 120000 && exec "$PROFKIT" "$@"); }
    run -3 limited import deep.folded
    says "out of memory"
}

@test "whichever allocation fails, the status is 3, and the store and -o's file are whole" {
    needs sqlite3
    needs_faults
    profiled_program
    profkit import gmon.out
    run -3 faulty FAIL_MAPPING=1 -- import gmon.out
    says "out of memory"
    echo earlier >report.json
    local command first runs
    for command in 'import gmon.out' 'report --all --format json -o report.json'; do
        runs=$(sqlite3 profkit.db 'SELECT count(*) FROM runs')
        for ((first = 1; ; first += 1 + first / 12)); do
            # shellcheck disable=SC2086 # several words
            output=$(faulty FAIL_ALLOCATION=$first -- $command 2>&1) && break
            [[ $? == 3 && $output == *"out of memory"* ]] || { echo "at $first: $output" && return 1; }
            # The last few allocations follow the commit, or the renaming.
            [[ $(sqlite3 profkit.db 'PRAGMA integrity_check') == ok ]]
            [[ $(<report.json) == earlier ]] || is_true '.routines | length > 0' <report.json
            [[ -z $(find . -name '.profkit-*') ]]
        done
        ((first > 1000 && $(sqlite3 profkit.db 'SELECT count(*) FROM runs') >= runs))
    done
    holds 'row("main") != null' report 1
}

@test "-o never overwrites a profile found in a folder, an executable, or a file that an option names" {
    cp -r "$TIMERS/drhook" run
    ln -s run/drhook.prof.2 link
    echo damaged >run/drhook.prof.3
    profiled_program
    : >rules
    before=$(cksum run/* spin gmon.out)
    for command in 'report run -o run/drhook.prof.1' 'report run -o link' 'report run -o run/drhook.prof.3' \
        'diff run run -o link' 'export run --to folded -o link'; do
        # shellcheck disable=SC2086 # several words
        run -2 profkit $command --skip-bad
        says "would overwrite a file that is being read"
    done
    run -2 profkit report gmon.out -o spin
    run -2 profkit report spin -o gmon.out
    run -2 profkit check --baseline gmon.out gmon.out --rules rules -o rules
    [[ $(cksum run/* spin gmon.out) == "$before" && ! -s rules ]]
    profkit report run --skip-bad -o run/report.txt
    profkit report run --skip-bad -o run/report.txt
}

@test "a damaged file of a known kind says so, and only other files are no profile" {
    for name in a.folded a.c.gcov a.gcov.json a.info a.f.tcov gmon.out vernier-output-0 drhook.prof.1 profile.0.0.0; do
        echo garbled >"$name"
        refused "--input-format" "$name"
        never_says "not a profile"
    done
    echo garbled >notes.txt
    refused "not a profile" notes.txt
    { printf 'main;' && head -c $((17 * 1024 * 1024)) /dev/zero | tr '\0' a && echo ' 1'; } >long
    refused "long:1: the line is longer than 16 MiB" long
}

@test "a disk that fails while a long write goes on leaves the store as it was" {
    needs_faults
    (($(nproc) > 1)) || skip "with one core, only the commit syncs"
    echo 'main;f 1' | profkit import - >/dev/null
    cp profkit.db before.db
    # More megabytes of paths than SQLite keeps in memory.
    awk 'BEGIN { for (i = 0; i < 400; i++) for (j = 0; j < 400; j++) print "main;f" i ";g" j, 1 }' >stacks
    run -3 faulty FAIL_EARLY_SYNC=1 -- import stacks
    says "Input/output error; the store is as it was"
    cmp profkit.db before.db
}
