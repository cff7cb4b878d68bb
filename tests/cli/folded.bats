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

@test "a recursive routine appears once in a trace, marked; the flat profile and arcs know the whole stack" {
    printf '%s\n' 'main;a;b;a;c 8' 'main;a;b;a 4' 'main;a;b 2' 'main;a;c 1' >out
    holds '[.call_trace[] | [.path, .self, .total]] ==
           [["/main", 0, 15], ["/main/a*", 4, 15], ["/main/a*/b", 2, 14], ["/main/a*/c", 9, 9]]
           and row("a").total == 15 and row("b").total == 14 and any(.call_graph[]; .caller == "b" and .callee == "a")' \
        report out --routines --call-graph --call-trace forward
}

@test "a fraction in one rank's file scales all of them, in shards and with the format named too" {
    echo 'main;solve 100' >r0.folded
    { yes 'main;solve 0' | head -n 1000 && printf '%s\n' 'main;solve 100' 'main;io 10.5'; } >r1.folded
    local equal='row("solve") | .min == 100000 and .max == 100000'
    holds "$equal" report r0.folded r1.folded
    holds "$equal" report r0.folded r1.folded --input-format folded
    profkit import r?.folded --shard 0/2 --store 0.db
    profkit import r?.folded --shard 1/2 --store 1.db
    profkit merge 0.db 1.db
    holds "$equal" report
}

@test "static routines that link-time optimisation numbered stay apart, each with its clones" {
    printf '%s\n' 'main;step.lto_priv.0 2' 'main;step.constprop.0 4' 'main;step.lto_priv.1 1' 'main;step.lto_priv.1.cold 1' >out
    holds '[.routines[] | select(.name == "step") | .percent] == [75, 25]' report out
}
