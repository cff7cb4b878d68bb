#!/usr/bin/env bats
load helpers
load timers

@test "folded stacks give exact traces; repeats add, and recursion counts once" {
    printf '%s\r\n' 'main;solve;dot 80' 'main;solve 15' '' 'main;solver step_[i] 1' 'main;solve;dot 5' \
        'main;walk;walk;_Z4leafi 10' 'main;walk 2' >out
    holds '.run.self == 113 and (row("solve") | .self == 15 and .total == 100 and .calls == null)
           and row("solver step").self == 1 and row("walk").total == 12 and row("leaf(int)").self == 10
           and any(.call_trace[]; .frames == ["main", "solve", "dot"] and .self == 85 and (.estimated | not))' \
        report out --routines --call-trace
}

@test "folded files are peers" {
    echo 'main;a 10' >rank0.folded
    echo 'main;a 30' >rank1.folded
    holds 'row("a") | .self == 20 and .max_peer == 1' report .
}

@test "fractions are kept, by scaling" {
    printf '%s\n' 'main;a 0.25' 'main;b 0.75' >out
    holds 'row("a") | .percent == 25 and .self == 250' report out
}

@test "differential and damaged stacks are refused" {
    printf '%s\n' 'main;a 1 2' 'main;b 3 4' >both
    refused "two weights" both
    printf '%s\n' 'main;a 1' 'main;b 3' 'main;c four' >words
    refused "words:3:" words
    printf 'main;a 1\rmain;b 3\r' >returns
    refused "bare CR" returns
}

@test "a log whose lines end in numbers is not taken for stacks" {
    printf '%s\n' 'step 1; residual 0.5' 'step 2; residual 0.25' >job.log
    refused "not a profile" job.log
}

@test "perf script: processes are peers in pid order, and only one event counts" {
    holds '.run.peers == 2 and (row("dot(double*, int)") | .self == 0.015 and .max_peer == 1 and .peers == 1)
           and row("<no symbol in libblas.so.3>").self == 0.005 and row("exp").self == 0.005 and row("main").total == 0.025
           and row("square") == null' report "$TIMERS/perf.txt" --statistics sum
    run -0 profkit report "$TIMERS/perf.txt"
    says "not those of page-faults:u"
}

@test "perf script: of several files each is one peer" {
    cp "$TIMERS/perf.txt" perf.0.txt
    cp "$TIMERS/perf.txt" perf.1.txt
    holds '.run.peers == 2 and row("main").total == 0.025' report .
}

@test "perf script without call chains, with source lines, in cycles" {
    printf '%s\n' '    my prog  8637  1032.108459:    700 cycles:u:      55b1b8047167 leaf+0x2e (/opt/my prog)' '  a.c:7' \
        '    my prog  8637  1032.108559:    300 cycles:u:      55b1b8047177 add+0x2 (/opt/my prog)' '  prog[1177]' >flat
    holds '(row("leaf") | .self == 700 and .total == null) and row("add").self == 300
           and [.statements[] | [.file, .line, .self]] == [["a.c", 7, 700]]' report flat --routines --statements
}

@test "a recursive routine appears once in a trace, marked; the flat profile and arcs know the whole stack" {
    printf '%s\n' 'main;a;b;a;c 8' 'main;a;b;a 4' 'main;a;b 2' 'main;a;c 1' >out
    holds '[.call_trace[] | [.path, .self, .total]] ==
           [["/main", 0, 15], ["/main/a*", 4, 15], ["/main/a*/b", 2, 14], ["/main/a*/c", 9, 9]]
           and row("a").total == 15 and row("b").total == 14 and any(.call_graph[]; .caller == "b" and .callee == "a")' \
        report out --routines --call-graph --call-trace forward
}

@test "annotate keeps apart the routines of two sources that perf knows by one name" {
    printf 'app 7 1.00%s: 1000 cpu-clock:\n\t 4010 %s+0x1 (/bin/app)\n  util.c:3\n\n' 1 near 2 far 3 far >perf.txt
    holds '.annotation | length == 1 and (.[0].self | near(1e-6; 1e-12))' annotate perf.txt near
}
