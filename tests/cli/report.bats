#!/usr/bin/env bats
# The controls and output forms of `report`, on figures chosen by hand.
# shellcheck disable=SC2016 # jq's own variables
load helpers
load peers

# u calls v calls ... z, and z has a loop; each has 100 ms of its own.
chain() {
    peer chain.out 0 "path id=1 name=u calls=1 self=100" "path id=2 parent=1 name=v calls=2 self=100" \
        "path id=3 parent=2 name=w calls=3 self=100" "path id=4 parent=3 name=x calls=4 self=100" \
        "path id=5 parent=4 name=y calls=5 self=100" "path id=6 parent=5 name=z calls=6 self=100" \
        "path id=7 parent=6 name=cells event=do_loop calls=6 iterations=60 self=100"
}

# solve takes 488, 483 and 229 ms; io takes 300 ms on rank 1 alone.
three_ranks() {
    peer run/app_i_0.out 0 "path id=1 name=solve calls=10 self=488"
    peer run/app_i_1.out 1 "path id=1 name=solve calls=10 self=483" "path id=2 name=io calls=1 self=300"
    peer run/app_i_2.out 2 "path id=1 name=solve calls=11 self=229"
}

@test "traces are spelt as documented, and depth changes only the spelling" {
    chain
    holds '[.call_trace[].path][5:] == ["./v/w/x/y/z", "./v/w/x/y/z.DO_LOOP"]' report chain.out --call-trace forward
    holds '[.call_trace[].path][5:] == ["z\\y\\x\\w\\v\\.", "DO_LOOP.z\\y\\x\\w\\v\\."]' report chain.out --call-trace
    holds '.call_trace[5] | .path == ".../x/y/z" and .frames == ["u","v","w","x","y","z"] and .total == 0.2' \
        report chain.out --call-trace forward --depth 3
    holds '[.call_trace[0,1].path] == ["u", "v\\u"] and (.call_trace | length) == 7' report --call-trace chain.out --call-depth 2
    PROFKIT_CALL_FORWARD_SYMBOL='>' holds '.call_trace[1].path == ">u>v"' report chain.out --call-trace=forward
}

@test "a table lists paths in tree order, siblings by line, with a rule between traces" {
    peer t.out 0 "path id=1 name=main file=a.c line=1 self=1" "path id=2 parent=1 name=late file=a.c line=30 self=500" \
        "path id=3 parent=1 name=early file=a.c line=10 self=50" "path id=4 name=helper file=a.c line=90 self=900"
    holds '[.call_trace[].path] == ["/main", "/main/early", "/main/late", "/helper"]' report t.out --call-trace forward
    holds '[.call_trace[].path] == ["/main/late", "/helper"]' report t.out --call-trace forward --item 2 --sort self
    run -0 profkit report t.out --call-trace forward
    [[ $(grep -c '^_____' <<<"$output") == 1 ]]
}

@test "the flat profile gives a loop's time to its routine" {
    chain
    holds 'row("z") | .self == 0.2 and .calls == 6' report chain.out
    holds 'row("u").total == 0.7 and .run.self == 0.7 and (.routines | length) == 6' report chain.out
}

@test "--item counts rows, a share of the rows, or a share of the time" {
    many_peers run 1 40
    holds '[.routines[].name] == ["f40", "f39"]' report run --sort self --item 2
    holds '(.routines | length) == 21' report run --item 50%
    # 40 + 39 + ... + 29 = 414 is the first sum past half of 820.
    holds '(.routines | length) == 12' report run --sort self --item 50cum%
    run -0 profkit report run --sort self
    says "21 more routines are left out, with 25.6% of the time"
    run -2 profkit report run --item 3.5
}

@test "the first rows of a large stored run are those of the whole ranking" {
    many_peers run 3 300
    profkit import run
    for sort in self total calls; do
        same <(profkit report --sort $sort --item 7 --format csv 2>/dev/null) <(profkit report run/ --sort $sort --format csv | head -n 8)
    done
    run -0 profkit report --sort self
    says "281 more routines are left out, with 87.1% of the time"
}

@test "filters choose rows by name, and --focus keeps the time on paths through a match" {
    peer t.out 0 "path id=1 name=main self=100" "path id=2 parent=1 name=solve self=200" "path id=3 parent=2 name=dot self=300" \
        "path id=4 parent=1 name=output self=0" "path id=5 parent=4 name=dot self=400"
    holds '[.routines[].name] == ["dot"] and row("dot").percent == 70' report t.out --match 'o.$' --exclude '^out'
    holds '[.routines[].name] == ["main", "solve"]' report t.out --routine-list solve,main
    holds 'row("dot").self == 0.3 and row("main").total == 0.5 and row("output") == null' report t.out --focus solve
    holds '[.call_trace[].path] == ["/main/solve", "/main/solve/dot"]' report t.out --focus solve --call-trace forward
    run -2 profkit report t.out --match '('
    says "wrong at character 1"
}

@test "averages count an absent peer as 0, and name the lowest peer on a tie" {
    three_ranks
    holds 'row("solve") | .self == 0.4 and .min == 0.229 and .min_peer == 2 and .max == 0.488 and .max_peer == 0
           and .max_skew == 22 and .min_skew == -42.75 and .calls_sum == 31 and (.calls | near(31 / 3; 1e-9))' report run
    holds 'row("io") | .self == 0.1 and .peers == 1 and .min == 0 and .min_peer == 0 and .min_skew == -100
           and .max_over_mean == 3 and (.stddev | near(0.02 | sqrt; 1e-9))' report run
    holds '.run.self == 1.5 and (row("solve") | .self == 1.2 and .calls == 31 and .max_skew == 22)' report run --statistics sum
}

@test "--peer-ids chooses the peers to average, and per peer the spread stays over all" {
    three_ranks
    holds 'row("solve") | .self == 0.356 and .max == 0.483 and .max_peer == 1' report run --peer-ids 1-2
    holds '.routines | length == 1 and (.[0] | .peer == 0 and .min_peer == 2 and .max_skew == 0)' report run --peer-ids 0 --statistics per-peer
    holds '.routines[0] | .min_peer == 1 and (.min_skew | near(-1.0; 0.05))' report run/app_i_[01].out --peer-ids 0 --statistics per-peer
    run -2 profkit report run --peer-ids 7
    says "whose peers are 0-2"
}

@test "wall-clock threads take the largest time, CPU threads the sum, and calls always add" {
    records=("thread 0" "path id=1 name=work calls=2 self=300" "thread 1" "path id=1 name=work calls=3 self=500")
    peer wall.out 0 "${records[@]}"
    peer cpu.out 0 "timer virtual" "${records[@]}"
    holds 'row("work") | .self == 0.5 and .calls == 5' report wall.out
    holds 'row("work") | .self == 0.8 and .calls == 5' report wall.out --threads sum
    holds 'row("work") | .self == 0.8' report cpu.out
    holds 'row("work") | .self == 0.5' report cpu.out --threads max
    holds '[.routines[] | [.thread, .self, .calls]] == [[1, 0.5, 3], [0, 0.3, 2]]' report wall.out --threads split
}

@test "percentages are of elapsed time where it is recorded" {
    peer t.out 0 "stat elapsed_time 2000" "path id=1 name=main self=500"
    holds 'row("main").percent == 25' report t.out
    holds 'row("main").percent == 100' report t.out --time-base profiled
    chain
    run -3 profkit report chain.out --time-base elapsed
}

@test "unknown is null in JSON, empty in CSV and the filler in a table, and CSV has JSON's columns" {
    peer t.out 0 "path id=1 name=main self=500" "path id=2 parent=1 name=leaf calls=4 self=100"
    holds 'row("main") | unknown("calls")' report t.out
    same <(profkit report t.out --format csv | head -n 1) <(profkit report t.out --format json | jq -r '.routines[0] | keys_unsorted | join(",")')
    profkit report t.out --format csv | grep -q ',0.5,,,,0.6,'
    PROFKIT_SPACE_FILLER=n/a profkit report t.out --time-unit msecond | grep -Eq '500.* n/a .* main$'
    profkit report t.out --format markdown | grep -q '| `leaf` |$'
}

@test "names are cut only on request, and then the table fits" {
    name=$(printf 'long%.0s' {1..60})
    peer t.out 0 "path id=1 name=${name}_end calls=1 self=500"
    profkit report t.out | grep -q "${name}_end"
    run -0 env COLUMNS=80 "$PROFKIT" report t.out --truncate
    says "long_end"
    [[ $(wc -L <<<"$output") == 80 ]]
}

@test "a terminal gets bars and colour, unless NO_COLOR is set" {
    needs script
    chain
    on_terminal() { LC_ALL=C.UTF-8 TERM=xterm script -qec "$1 '$PROFKIT' report chain.out" /dev/null; }
    run -0 on_terminal ""
    says "█████"
    says $'\e[1m'
    run -0 on_terminal NO_COLOR=1
    never_says $'\e'
}

@test "an analysis without data says what would provide it, and --all passes over it" {
    chain
    run -3 profkit report chain.out --statements
    says "they come from"
    holds 'has("routines") and has("call_graph") and has("call_trace") and (has("statements") | not)' report chain.out --all
    [[ ! -e profkit.db ]]
}

@test "bad usage exits 2, and every command has help with examples" {
    run -2 profkit report --sort slef
    says "did you mean 'self'"
    run -2 profkit report --depth
    run -2 profkit report --depth 0
    run -2 profkit
    run -0 profkit --version
    commands=$(profkit --help | awk '/^Commands/ { on = 1; next } !NF { on = 0 } on { print $1 }')
    [[ $commands == import*sql* ]]
    for command in $commands; do
        run -0 profkit "$command" --help
        says "Examples:"
    done
}

@test "a table long enough to be laid out on several cores is whole, in order and aligned" {
    many_peers run 1 25000
    profkit report run --sort calls --item all | grep ' f[0-9]*$' >rows
    diff <(awk '{ print $NF }' rows) <(seq -f 'f%.0f' 25000 -1 1)
    [[ $(awk '{ print index($0, " f") }' rows | sort -u | wc -l) == 1 ]]
}

@test "each peer's call graph has one gap between routines, and none within one" {
    for rank in 0 1; do
        peer run/app_i_$rank.out $rank "path id=1 name=main calls=1 self=1" \
            "path id=2 parent=1 name=a calls=1 self=20" "path id=3 parent=1 name=b calls=1 self=10"
    done
    run -0 profkit report run --call-graph --statistics per-peer
    # Three routines on each of two peers.
    [[ $(sed -n '/^Call graph/,$p' <<<"$output" | grep -c '^$') == 5 ]]
}
