#!/usr/bin/env bats
load helpers
load timers

hook_heading() {
    echo '    #  % Time         Cumul         Self        Total     # of calls        Self   Total    Routine@'
    echo '                                                                             (Size; Size/sec; Size/call)'
    printf '        (self)        (sec)        (sec)        (sec)                    ms/call   ms/call\n\n'
}

@test "a folder of ranks gives average, minimum and maximum of each rank's slowest thread" {
    holds '.run.peers == 2 and (row("mix tracers") | .self == 4 and .min == 3 and .min_peer == 0 and .max == 5
           and .max_peer == 1 and .max_skew == 25 and .calls == 12 and .calls_sum == 24)
           and row("io@disk").self == 0.5 and row("2 pass").calls == 1' report "$TIMERS/vernier"
    holds 'row("mix tracers").self == 7' report "$TIMERS/vernier" --threads sum
    holds '[.routines[] | select(.name == "mix tracers") | [.peer, .thread, .self]] | sort == [[0,0,3],[0,1,2],[1,0,5],[1,1,4]]' \
        report "$TIMERS/vernier" --threads split --statistics per-peer
}

@test "the profiler's own row is marked as overhead" {
    holds '[.routines[] | select(.profiler) | .symbol] == ["__vernier__"]' report "$TIMERS/vernier"
    run -0 profkit report "$TIMERS/vernier"
    says "profiler overhead"
}

@test "488 and 483 calls give peer 0 a minimum skew of -1.0 at peer 1" {
    { vernier_table 0 2 lu@0 1 1 488 && vernier_table 1 2 lu@0 1 1 483; } >collated
    holds '.routines[] | select(.peer == 0) | .min == 483 and .min_peer == 1 and (.min_skew | near(-1.0; 0.05))' \
        report collated --statistics per-peer --sort calls
}

@test "a missing last rank is reported" {
    run -0 profkit report "$TIMERS/vernier/vernier-output-0"
    says "rank 1 is missing"
}

@test "files of runs with different rank counts are listed, not mixed" {
    mkdir out
    cp "$TIMERS"/vernier/* out
    vernier_table 2 3 a@0 1 1 1 >out/vernier-output-2
    refused "2 different runs" out
}

@test "the stale tail of a collated file is left out, in each of its forms" {
    { vernier_table 0 2 a@0 2 2 3 __vernier__@0 0.5 0.5 3 && vernier_table 1 2 a@0 4 4 3 __vernier__@0 0.5 0.5 3; } >whole
    vernier_table 2 3 a@0 9 9 3 >next-task
    printf '%s\n' 'rse@0      0.25 0.25 0 7' 'b@0 0.125 0.125 0 1' >small-rows
    printf '%s\n' 'a@0 9 9 0 3' '__vernier__@0 0.1 0.1 0 3' >whole-table
    printf '%s\n' '25     0.25    0    7' 'a@0 0.125 0.125 0 1' >fragment
    for tail in next-task small-rows whole-table fragment; do
        cat whole "$tail" >collated
        holds '.run.peers == 2 and (.routines | length) == 2 and row("a").self == 3' report collated
        run -0 profkit report collated
        says "earlier, longer run"
    done
}

@test "a count of ten digits that touches the overhead is read" {
    { vernier_table 0 1 b@0 3 3 1 && printf '%-45s%15s%15s%15s%10s\n' a@0 2 2 1.5e-05 12345678901; } >out
    holds 'row("a") | .calls == 12345678901 and .self == 2' report out
}

@test "the old layouts: Total (raw), names without threads, a table for each thread" {
    printf '%s\n' 'Thread: All   Self (s) Total (raw) (s)   Total (s)   Calls' '---- ----' \
        'a 3 3 3 2' 'a 2 2 2 2' 'io@2 1 4 4.5 1' >profiler-output-0
    holds '(row("a") | .self == 3 and .calls == 4) and row("io@2").total == 4.5' report profiler-output-0
    printf '%s\n' 'Thread: 0   Self (s)  Total (s)' 'a 3 4' '' 'Thread: 1   Self (s)  Total (s)' 'a 5 6' >old
    holds 'row("a") | .self == 8 and .total == 10 and .calls == null' report old --threads sum
}

@test "columns after Calls, as a PAPI build has, are passed over" {
    printf '%s\n' 'Region  Self (s)  Total (s)  Overhead (s)  Calls  PAPI_FP_OPS' 'a@0 1 2 0 3 400' >papi
    holds 'row("a") | .self == 1 and .calls == 3' report papi
}

@test "the drhook layout, with fields that touch" {
    {
        printf 'Profiling on 1 thread(s).\n\n'
        hook_heading
        printf '    %-3d%7.3f%13.3f%13.3f%13.3f%15d%12.3f%12.3f    %s\n' \
            100 100 24000 24000 25000 2 12000000 12500000 '3 long@0' 1000 4 25000 1000 1000 7 1 1 b@0
    } >out
    holds '(row("3 long") | .self == 24000 and .total == 25000 and .calls == 2) and row("b").calls == 7' report out
}

@test "a table among prose, indented, with CRLF; a second report is named, not added" {
    {
        echo 'Here is what we got on 3 of the 4 nodes:'
        vernier_table 0 1 a@0 2 2 3 | grep -v Task | sed 's/^/    /'
        echo 'Mail me@0 about it.'
        hook_heading
        echo '1 100.000 9.000 9.000 9.000 1 9.000 9.000 a@0'
    } | sed 's/$/\r/' >page.txt
    holds '[.routines[] | [.name, .self]] == [["a", 2]]' report page.txt
    run -0 profkit report page.txt
    says "tail -n +8"
    holds 'row("a").self == 9' report - < <(tail -n +8 page.txt)
}

@test "damaged and cut rows are refused by line" {
    sed '/^model/s/4.7502/4,7502/' "$TIMERS/vernier/vernier-output-0" >damaged
    refused "damaged:13: this row is damaged" damaged
    vernier_table 0 1 a@0 3 3 1 b@0 2 2 1 c@0 1 1 3141 | head -c -3 >cut-count
    refused "cut-count:8: the file ends in the middle of a row" cut-count
    head -n 10 "$TIMERS/vernier/vernier-output-0" >no-rows
    refused "before any row" no-rows
    vernier_table 0 1 a@99999999 1 1 1 >thread
    refused "thread's number" thread
    { vernier_table 0 2 a@0 1 1 1 && vernier_table 0 2 a@0 1 1 1; } >twice
    refused "rank 0 has a table above" twice
}

@test "rows that the profiler counted but the table lacks are reported" {
    grep -v '^io@' "$TIMERS/vernier/vernier-output-0" >out
    run -0 profkit report out
    says "lacks some rows"
}

@test "time per call is over all threads, though a row shows the slowest" {
    holds 'row("mix tracers") | .self == 3 and (.self_per_call | near(5 / 12; 1e-9))' report "$TIMERS/vernier/vernier-output-0"
    holds 'row("mix tracers").self_per_call | near(14 / 24; 1e-9)' report "$TIMERS/vernier" --long
    holds 'row("mix tracers").self_per_call == 0.75' report "$TIMERS/vernier" --statistics per-peer --peer-ids 1
    holds 'row("mix tracers").self_per_call | near(14 / 24; 1e-9)' report "$TIMERS/vernier"
}

@test "self times that the drhook layout rounds to 0 stay in the base of percentages" {
    { hook_heading && printf '%s\n' '1 90.000 0.009 0.009 0.010 1 9.000 10.000 main@0' \
        '2 4.000 0.009 0.000 0.000 1 0.400 0.400 a@0' '3 4.000 0.010 0.000 0.000 1 0.400 0.400 b@0'; } >out
    holds '.run.self == 0.01 and row("main").percent == 90' report out
}

@test "no-break spaces, as a web page has them, are blanks in every printed table" {
    for file in vernier/vernier-output-0 drhook-paths.txt arcane.log gprof-gnu.txt; do
        sed 's/ /\xc2\xa0/g' "$TIMERS/$file" >pasted
        profkit report pasted --format csv >table
        diff table <(profkit report "$TIMERS/$file" --format csv)
    done
}

@test "a file cut off between two rows is named by what the others end with, after a merge too" {
    vernier_table 0 2 a@0 3 3 1 b@0 2 2 1 __vernier__@0 0.1 0.1 2 >vernier-output-0
    vernier_table 1 2 a@0 3 3 1 >vernier-output-1
    run -0 profkit report .
    says "the file of rank 1 lacks the row __vernier__"
    profkit import vernier-* --shard 0/2 --store 0.db
    profkit import vernier-* --shard 1/2 --store 1.db
    profkit merge 0.db 1.db
    run -0 profkit report
    says "the file of rank 1 lacks the row __vernier__"
    vernier_table 0 1 a@0 3 3 1 a@1 2 2 1 __vernier__@0 0.1 0.1 1 | grep -v Task >threads
    run -0 profkit report threads
    says "lacks some rows"
}

@test "a cut file makes no other rank seem slow, and hides none that is" {
    table() {
        vernier_table "$1" "$2" a@0 "$3" "$3" 1 b@0 2 2 1 c@0 2 2 1 d@0 2 2 1 e@0 2 2 1 __vernier__@0 0.1 0.1 5
    }
    table 0 2 3 >vernier-output-0
    vernier_table 1 2 a@0 3 3 1 >vernier-output-1
    holds '.slow_peers == [], (.summary | from_entries | unknown("slowest_peer") and unknown("load_balance"))' \
        report . --imbalance --summary
    run -0 profkit report . --imbalance
    says "1 peer is left out, for a file that was cut short"
    table 0 4 3 >vernier-output-0
    vernier_table 1 4 a@0 3 3 1 >vernier-output-1
    table 2 4 3 >vernier-output-2
    table 3 4 9 >vernier-output-3
    holds '[.slow_peers[].peer] == [3]' report . --imbalance
}

@test "a file cut off above its heading is still known as Vernier's" {
    for top in 'Task 1 of 2 : MPI rank ID 0' 'Profiling on 4 thread(s).' region_name@thread_id; do
        printf '\n%s\n' "$top" >out
        refused "before any row of Vernier's table" out
    done
}
