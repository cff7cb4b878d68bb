#!/usr/bin/env bats
# GPTL's tables of single ranks, and its statistics over ranks.
load helpers
load timers

GPTL=$TIMERS/gptl

@test "a tree for each thread; a timer listed under several parents counts once" {
    holds '(row("model") | .self == 1 and .total == 10), (row("halo") | .calls == 12 and .total == 2.5 and .self == 2),
        (row("pack") | .calls == 24 and .self == 0.5), (row("flux") | .self == 8.5 and .calls == 2005000),
        (.routines | length) == 7, .run.self == 14.75' report "$GPTL/timing.0" --threads sum
    holds '[.call_trace[] | select(.frames[-1] == "flux") | [.thread, .depth, .total]] | sort == [[0, 3, 4], [1, 1, 4.5]]' \
        report "$GPTL/timing.0" --call-trace --threads split
}

@test "the parents of such a timer have no self time, and its path starts at itself" {
    holds 'row("step 2"), row("output") | unknown("self")' report "$GPTL/timing.0"
    holds '[.call_trace[] | select(.partial) | .frames[-1]] == ["halo", "pack"]' report "$GPTL/timing.0" --call-trace
    profkit import "$GPTL/timing.0"
    run -0 profkit sql --format csv "SELECT caller, calls_sum, self_sum FROM arcs WHERE callee = 'halo' ORDER BY 1"
    says $'output,2,\nstep 2,10,'
}

@test "nor has a parent that it is not listed under, on any rank" {
    holds '(row("a:write"), row("a:dyn (1)") | unknown("self")), row("CPL:RUN").self == 1.5,
        (row("a:halo") | .self == 2 and .max == 2.5 and .max_peer == 0), row("a:dyn (1)").calls_sum == 12345688' \
        report "$GPTL/model_timing.0"
}

@test "ranks in files of their own read as they do in one" {
    mkdir apart
    sed '/PROCESS      1/,$d' "$GPTL/model_timing.0" >apart/model_timing.07
    sed -n '/PROCESS      1/,$p' "$GPTL/model_timing.0" >apart/model_timing.03
    same <(profkit report apart --all --format json | grep -v '"run":') \
        <(profkit report "$GPTL/model_timing.0" --all --format json | grep -v '"run":')
    holds '[.call_trace[] | select(.frames[-1] == "a:halo") | .total] == [2]' report apart --call-trace
}

@test "without the list of parents, self times are in doubt" {
    sed '/Multiple parent/,/12   a:halo/d' "$GPTL/model_timing.0" >model_timing.0
    run -0 profkit report model_timing.0
    says '"Multiple parent info" is missing'
}

@test "the rank is in the name; imbalance is of totals where self times are missing" {
    cp "$GPTL/timing.0" timing.000000
    sed 's/ 7.000 / 7.900 /' "$GPTL/timing.0" >timing.000002
    holds '.imbalance[0] | .name == "step 2" and .max_peer == 2 and (.lost | near(0.45; 1e-9))' report . --imbalance
    run -0 profkit report .
    says "rank 1 is missing"
}

@test "children that pass their parent by rounding leave 0, and by more leave nothing" {
    sed 's/ 7.000 / 8.001 /' "$GPTL/timing.0" >timing.0
    holds 'row("model").self == 0' report timing.0
    sed 's/ 7.000 / 8.100 /' "$GPTL/timing.0" >timing.0
    holds 'row("model") | unknown("self")' report timing.0
}

@test "running timers" {
    sed 's/^  model .*/! model                 0     -       0.000    0.000    0.000    0.000    0.000/
        s/^  finish .*/  finish NOT PRINTED: timer is currently ON/' "$GPTL/timing.0" >timing.0
    holds '(row("model") | .approximate and unknown("self")), (row("finish") | unknown("total")), .run.self == 9,
        (.run.notes[] | select(test("still running")))' report timing.0
}

@test "a running timer with several parents counts once; a level may be one blank" {
    printf '%s\n' 'Stats for thread 0:' '   Called Wall' '  a 1 9.0' '!  x 4 2.0' '    y 4 1.0' '   b 1 3.0' \
        '!   x 4 2.0' '     y 4 1.0' 'Total calls = 10' >timing.0
    holds 'row("x").calls == 4, (row("y") | .calls == 4 and .self == 1), (row("a"), row("b") | unknown("self"))' report timing.0
}

@test "imperfect nesting, and the oldest layout, give totals alone" {
    sed '1i WARNING: SOME TIMER CALLS WERE DETECTED TO HAVE IMPERFECT NESTING.' "$GPTL/timing.0" >timing.0
    holds '(.routines[] | unknown("self")), row("halo").total == 2.5, row("model").percent == 100' report timing.0
    run -3 profkit report timing.0 --call-trace
    printf '%s\n' 'Procid = 5' 'Stats for thread 0:' 'Name      Called   Wallclock    Percent of total' \
        '  total        1      20.000     100.000' '       3      36       5.000      25.000' '' \
        'TIMER OVERHEAD (wallclock seconds) = 0.04' >old
    holds 'row("3") | .calls == 36 and .total == 5 and unknown("self")' report old --peer-ids 5
}

@test "optional columns" {
    printf '%s\n' 'Stats for thread 0:' '     Called  Recurse usr sys usr+sys Wallclock max min %_of_  a b FP_OPS e6_/_sec' \
        '  a b     2   -   1.000 0.500 1.500   4.000 3.000 1.000  100.00  1.0e+06 0.25' 'Total calls = 2' >timing.0
    holds 'row("a b").self == 4, (.run.notes[] | contains("usr, sys, usr+sys, FP_OPS"))' report timing.0
    printf '%s\n' 'Stats for thread 0:' '   On Called RecurseUsr sys usr+sys' '  a - 2 - 1.000 0.500 1.500' 'Total calls = 2' >timing.0
    holds 'row("a").self == 1.5 and .run.clock == "cpu"' report timing.0
    printf '%s\n' 'Stats for thread 0:' '     On  Called Recurse Wallclock max min % of total      UTR Overhead OH (cyc)' \
        '  total  -  2  -  4.000 3.000 1.000  100.00  0.000 120' 'Total calls = 2' >timing.0
    holds 'row("total") | .self == 4 and .calls == 2' report timing.0
}

@test "E3SM's statistics: the mean is over threads, and extremes have their ranks" {
    holds '.run.peers == 8, (row("a:dyn (1)") | .peers == 6 and .mean_of_peers == 6 and .total == 4.5 and .calls_sum == 120
            and .max == 8 and .max_peer == 1 and .min == 5 and .min_peer == 4 and unknown("self") and unknown("stddev")),
        (row("t_prf") | unknown("total") and .approximate)' report "$GPTL/model_timing_stats"
}

@test "older statistics: no banner, no quotes, no column for running timers, and ranks that touch their brackets" {
    printf '%s\n' 'name processes threads count walltotal wallmax (proc thrd ) wallmin (proc thrd )' \
        'ice run 7  200000 200000 4.000000e+05 6.000000e+05 4.000 (199999      0) 2.000 (100000      0)' >stats
    holds '.run.peers == 200000, (row("ice run 7") | .total == 3 and .max_peer == 199999 and .min_peer == 100000)' \
        report stats
}

@test "timing.summary, with and without threads" {
    sed 's/(rank  )/(rank  thread)/g; s/\([0-9]\))/\1     1)/g; s/rank 0=1/rank 0=2/' "$GPTL/timing.summary" >threaded
    for file in "$GPTL/timing.summary" threaded; do
        holds '.run.peers == 3, (row("flux") | .total == 4 and .max == 6 and .max_peer == 2 and .approximate
            and (.stddev | near(8 / 3 | sqrt; 1e-9))), (row("outer") | unknown("total"))' report "$file"
    done
}

@test "of a folder with both kinds, the files of ranks are read only if all are there" {
    cp "$GPTL/timing.summary" "$GPTL/timing.0" .
    cp timing.0 timing.1
    run -0 profkit report .
    says "gptl-summary, 3 peers"
    says "only the statistics cover all ranks"
    cp timing.0 timing.2
    run -0 profkit report .
    says "gptl, 3 peers"
}

@test "one file with both kinds" {
    cat "$GPTL/model_timing_stats" "$GPTL/model_timing.0" >model_timing
    holds '.run.peers == 8, (.run.notes["single ranks"] | contains("--input-format gptl"))' report model_timing
    holds '.run.peers == 2' report model_timing --input-format gptl
}

@test "a second report in a file is left out, with a note" {
    for file in timing.0 model_timing.0 model_timing_stats; do
        cat "$GPTL/$file" "$GPTL/$file" >$file
        same <(profkit report $file --format csv) <(profkit report "$GPTL/$file" --format csv)
        run -0 profkit report $file
        says "more than one report"
    done
}

@test "what is declined is named" {
    printf '%s\n' '---------------- TIMING PROFILE ---------------------' '  Case : b.e21' >e3sm_timing.b.1
    refused "a script's digest" e3sm_timing.b.1
    printf '%s\n' 'name   ncalls   walltim' 'a  1  2.000' >timing.summary
    refused "has no walltotal or mean_time" timing.summary
}

@test "damaged rows and figures past the limits are refused with their line" {
    while IFS='|' read -r file edit message; do
        sed "$edit" "$GPTL/$file" >"$file"
        refused "$file:$message" "$file" --input-format "$([[ $file == *stats ]] && echo gptl-summary || echo gptl)"
    done <<'END'
timing.0|7s/7.000/7.0x0/|7: this row is damaged
timing.0|7s/ 0.900//|7: this row is damaged
timing.0|8s/^/    /|8: this row's indentation
timing.0|5d|5: expected a heading
timing.0|4s/0/1048576/|4: the thread's number must be below
model_timing.0|2s/ 0 / 16777216 /|2: the rank must be below
model_timing_stats|6s/7.200000e+01//|6: this row is damaged
model_timing_stats|6s/(     1/(     8/|6: this row is damaged: its ranks
model_timing_stats|2s/8/16777217/|2: a run may have 16777216 ranks at most
END
}

@test "a file that is cut within a table gives no self time that lost rows would change" {
    head -n 7 "$GPTL/timing.0" >timing.0
    holds '(.routines[] | unknown("self")), (.run.notes[] | select(test("cut short")))' report timing.0
    head -c 350 "$GPTL/timing.0" >timing.0
    refused "ends in the middle of a row" timing.0
    head -c 330 "$GPTL/model_timing_stats" >stats
    refused "ends in the middle of a row" stats
    head -n 4 "$GPTL/model_timing_stats" >stats
    refused "ends before any row" stats
}

@test "pictures say how much time they lack, and comparisons go by totals" {
    sed '/thread 1/,/Total calls/d' "$GPTL/timing.0" >timing.0
    run -0 profkit export timing.0 --to folded
    says "24.4% of the time is left out"
    profkit import timing.0
    sed -i 's/ 7.000 / 7.900 /' timing.0
    profkit import timing.0
    run -1 profkit check 2 --baseline 1
    says "step 2: total time 7.00 s to 7.90 s"
    run -0 profkit diff 1 2
    says "step 2"
}
