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

# table RANK HEADING LINE...
table() {
    printf '%s\n' "Profiling information for program='./sim', proc#$1:" "    #  % Time  Cumul  Self  Total  # of calls  $2  Routine@<thread-id>" "${@:3}"
}

@test "sizes are a counter, in which a rank without any counts as 0, and their extremes are kept" {
    mkdir run
    table 1 'Self Total' '1 50.00 2.000 2.000 2.000 3 0.00 0.00 *HALO@1' '  (24,576; 12,288; 8,192; 4,096; 12,288)' \
        '2 25.00 3.000 1.000 1.000 1 0.00 0.00 HALO@2' '  (1,024; 1,024; 1,024; 1,024; 1,024)' \
        '3 25.00 4.000 1.000 3.000 1 0.00 0.00 SIM@1' >run/drhook.prof.1
    table 2 'Self Total' '1 100.00 1.000 1.000 1.000 1 0.00 0.00 SIM@1' >run/drhook.prof.2
    local sizes='.run.peers == 2 and [.routines[] | [.name, .self, .max]] == [["HALO", 12800, 25600]]'
    holds "$sizes" report run --counter size
    holds '[.process_summary[] | select(.name | test("size in")) | [.name, .max]]
           == [["largest size in HALO", 12288], ["smallest size in HALO", 1024]]' report run --counter size --process-summary
    holds '.run.unit == "seconds" and row("HALO").self == 1' report run
    profkit import run --shard 0/2 --store 0.db
    profkit import run --shard 1/2 --store 1.db
    profkit merge 0.db 1.db
    holds "$sizes" report --counter size
    refused "has no counter 'size'" run/drhook.prof.2 --counter size
    sed s/24,576/-1/ run/drhook.prof.1 >odd
    run -0 profkit report odd
    says "odd:4: "
}

@test "sizes follow call paths" {
    table 1 'Self Total' '1 50.00 2.000 2.000 2.000 3 0.00 0.00 SIM/HALO@1' '  (600; 300; 200)' \
        '2 50.00 4.000 2.000 4.000 1 0.00 0.00 SIM@1' >paths
    holds '(row("HALO") | .self == 600 and .self_per_call == 200) and row("SIM").total == 600' report paths --counter size
}

@test "a counter profile's rates give estimates of instructions, flops and divisions" {
    table 1 'MIPS MFlops Div-%' '1 100.00 2.000 2.000 2.000 100 726 17 12.5 SUB@1' >rates
    holds 'row("SUB").self == 2' report rates
    holds 'row("SUB").self == 1452e6' report rates --counter instructions
    holds 'row("SUB").self == 34e6' report rates --counter flops
    holds 'row("SUB").self == 4250000' report rates --counter divisions
    run -0 profkit report rates --counter flops
    says "are estimates"
}
