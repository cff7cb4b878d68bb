#!/usr/bin/env bats
load helpers
load timers

@test "ranks and threads are numbered from 0" {
    holds '.run.peers == 2 and (row("FLUX") | .self == 5 and .min == 4 and .min_peer == 0 and .max_peer == 1 and .calls == 16)
           and row("SIM").file == "sim.F90" and row("I/O wait").self == 0.5' report "$TIMERS/drhook"
    holds '[.routines[] | select(.name == "FLUX") | [.thread, .self]] | sort == [[0,3],[1,6]]' \
        report "$TIMERS/drhook" --threads split --statistics per-peer --peer-ids 1
}

@test "the rank comes from the content, and concatenated files are ranks" {
    cp "$TIMERS/drhook/drhook.prof.2" drhook.prof.0
    run -0 profkit report drhook.prof.0
    says "rank 0 is missing"
    holds '.run.peers == 2 and row("FLUX").self == 5' report - < <(cat "$TIMERS"/drhook/*)
}

@test "call paths, listed or packed, give the same routines, arcs and traces" {
    for file in drhook-paths.txt drhook-packed.txt; do
        holds '(row("WALK") | .self == 0.75 and .total == 0.75 and .calls == 3) and row("FLUX").self == 7
               and any(.call_graph[]; .caller == "STEP" and .callee == "FLUX" and .calls == 8 and .self == 3)
               and any(.call_trace[]; .frames == ["SIM", "STEP", "FLUX"] and .self == 3 and (.partial | not))
               and any(.call_trace[]; .frames == ["FLUX"] and .self == 4 and .partial)' \
            report "$TIMERS/$file" --routines --call-graph --call-trace --threads sum
    done
}

@test "a CPU profile adds its threads, and is not mixed with a wall-clock one" {
    mkdir out
    sed 's/Wall-time is/Total CPU-time is/' "$TIMERS/drhook/drhook.prof.1" >out/drhook.prof.1
    holds 'row("FLUX").self == 7' report out
    cp "$TIMERS/drhook/drhook.prof.2" out
    refused "2 different runs" out
}

@test "memory tables and the job's log are skipped in a folder; alone, a memory table is declined" {
    cp -r "$TIMERS/drhook" out
    echo "Memory-profiling information for program='./sim', proc#1:" >out/drhook.prof.1-mem
    { echo starting && head -n 5 out/drhook.prof.1; } >out/job.log
    holds '.run.peers == 2' report out
    refused "holds no times" out/drhook.prof.1-mem
}

@test "with only the top rows, percentages stay those of the whole" {
    sed '/SIM@1/,$d' "$TIMERS/drhook/drhook.prof.1" >top
    holds 'row("FLUX").percent | near(100 * 4 / 4.5; 0.01)' report top
}

@test "a damaged row is refused by line" {
    sed '/SIM@1/s/4.500/*****/' "$TIMERS/drhook/drhook.prof.1" >damaged
    refused "damaged:13: this row is damaged" damaged
    head -n 10 "$TIMERS/drhook/drhook.prof.1" >no-rows
    refused "before any row" no-rows
}

@test "ranks that ran at different times, or other programs in one file, are not mixed" {
    dated() {
        sed "1a\\\\tInstrumentation started : $2\\n\\tInstrumentation   ended : $3" "$TIMERS/drhook/$1" >"$1"
    }
    dated drhook.prof.1 '20260131 235950' '20260201 000010'
    dated drhook.prof.2 '20260201 000001' '20260201 000010'
    holds '.run.peers == 2' report .
    dated drhook.prof.2 '20260131 230000' '20260131 230020'
    refused "run on 2026-01-31 at 23:00:00: ./drhook.prof.2" .
    { cat "$TIMERS/drhook/drhook.prof.1" && sed s,./sim,./old, "$TIMERS/drhook/drhook.prof.2"; } >both
    refused "this table is of ./old, those above of ./sim" both
}
