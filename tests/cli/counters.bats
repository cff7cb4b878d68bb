#!/usr/bin/env bats
# Runs with several counters: choosing one, setting them side by side, and comparing in one.
load helpers
load timers

RAW='cpu/event=0xd1,umask=0x20/'

# sample PID/TID EVENT WEIGHT LINE ROUTINE CALLER...: one sample as `perf script` prints it.
sample() {
    printf 'app %s 1.000000: %s %s:\n' "$1" "$3" "$2"
    printf '\t1%s %s (/app)\n  app.c:%s\n' "$4" "$5" "$4"
    local caller
    for caller in "${@:6}"; do
        printf '\t2000 %s (/app)\n' "$caller"
    done
    echo
}

# Two peers, the first with two threads. Only RAW has `touch`. $1 multiplies the instructions of solve.
recording() {
    local factor=${1:-1}
    sample 10/10 cycles 4000 10 solve main
    sample 10/10 instructions $((8000 * factor)) 10 solve main
    sample 10/10 "$RAW" 10 11 solve main
    sample 10/10 cycles 1000 20 io main
    sample 10/10 instructions 500 20 io main
    sample 10/10 "$RAW" 30 30 touch main
    sample 10/11 cycles 2000 10 solve worker
    sample 10/11 instructions $((2000 * factor)) 10 solve worker
    sample 20/20 cycles 2000 10 solve main
    sample 20/20 instructions $((2000 * factor)) 10 solve main
    sample 20/20 cycles 3000 20 io main
    sample 20/20 instructions 1500 20 io main
}

import_recording() {
    recording >perf.txt
    profkit import perf.txt "$@"
}

# simulated RANK SOLVE SOLVE_MISSES IO: a Callgrind file, in which main has 100 instructions of its own.
simulated() {
    cat <<END
# callgrind format
version: 1
creator: callgrind-3.19.0
pid: $((100 + $1))
cmd: app
positions: line
events: Ir D1mr
fl=app.c
fn=main
1 100 0
cfn=solve
calls=2 10
2 $2 $3
cfn=io
calls=1 20
3 $4 0
fn=solve
10 $2 $3
fn=io
20 $4 0
totals: $((100 + $2 + $4)) $3
END
}

# metric NAME RANK VALUE: a TAU profile of main alone.
metric() {
    mkdir -p "MULTI__$1"
    METRIC=$1 tau_profile main 1 "$3" "$3" >"MULTI__$1/profile.$2.0.0"
}

# Of four ranks, 0 to 2 count instructions, and 1 to 3 misses.
import_uneven() {
    local rank
    for rank in 0 1 2 3; do
        metric TIME $rank 2000000
    done
    metric PAPI_TOT_INS 0 1000
    metric PAPI_TOT_INS 1 2000
    metric PAPI_TOT_INS 2 6000
    metric PAPI_L1_DCM 1 30
    metric PAPI_L1_DCM 2 50
    metric PAPI_L1_DCM 3 100
    profkit import MULTI__* "$@"
}

# as_alone TABLE KEY FIRST FURTHER OPTION...: the further column has what that counter has on its own.
as_alone() {
    local rows=".$1[] | {key: ([$2, .peer, .thread] | tojson), value:" kept='select(.value != [0, 0] and .value != [0, null])'
    same <(profkit report --counter "$4" "${@:5}" --format json |
        jq -S "[$rows [.self, .total]} | $kept] | from_entries") \
        <(profkit report --counter "$3,$4" "${@:5}" --format json |
            jq -S --arg name "$4" "[$rows (.counters[\$name] | [.self, .total])} | $kept] | from_entries")
}

never_speaks_of_time() {
    ! grep -iE '\b(times?|seconds?|slow[a-z]*|machine|timers)\b' <<<"${output//a few times/}"
}

@test "a counter is chosen by name, from files and from the store" {
    run -0 import_recording
    says "counters instructions, cycles, $RAW"
    holds '.run.counter == "instructions" and row("solve").self == 6000' report
    local source
    for source in latest perf.txt; do
        holds '.run.counter == "cycles" and .run.self == 6000 and row("solve").self == 4000' \
            report $source --counter cycles
        holds '[.routines[] | select(.self > 0) | [.name, .self]] == [["touch", 15], ["solve", 5]]' \
            report $source --counter "$RAW"
    done
    holds '[.run.counters[] | [.name, .self]][:2] == [["instructions", 7000], ["cycles", 6000]]' runs show
    holds '.run.counters[1] == {name: "cycles", unit: "cycles", self: 5000}' report --peer-ids 1
    run -0 profkit export --to folded --counter cycles --statistics sum
    says "main;io 4000"
    run -0 profkit report --layout gprof --counter cycles --statistics sum
    says "8000.00"
}

@test "the header, runs show, an unknown name and completion list the counters" {
    import_recording
    run -0 profkit report --counter cycles
    says "6000 cycles seen (average of 2 peers), threads added, from 5 samples"
    says "Counter: cycles; --counter also takes instructions, $RAW"
    run -0 profkit runs show
    [[ $output =~ cycles\ +6000\ cycles\ +sampling\ +5\ +2 ]]
    run -3 profkit report --counter instructions,cycels/instructions
    says "no counter 'cycels'; it has instructions, cycles, $RAW; did you mean 'cycles'?"
    run -0 profkit complete -- 'profkit report --counter cycles,instructions/cy'
    [[ ${lines[1]} == cycles,instructions/cycles ]]
}

@test "lists that cannot be shown are refused" {
    import_recording
    run -2 profkit report --counter instructions/cycles
    says "try --counter cycles,instructions/cycles"
    run -2 profkit report --counter cycles,instructions --layout gprof
    run -2 profkit export --to folded --counter cycles,instructions
    run -2 profkit diff latest latest --counter cycles,instructions
    run -2 profkit history --counter instructions/cycles
    run -3 profkit report --counter cycles,
    run -3 profkit report --counter ''
    run -3 profkit report --counter cycles --time-base elapsed
    run -0 profkit report --counter cycles,instructions --imbalance
    says "--imbalance shows only the first counter"
}

@test "side by side, the first is ranked, and a ratio is that of the sums" {
    import_recording
    holds '[.routines[:2][] | [.name, .self, .counters.instructions.self, .counters["instructions/cycles"].self]]
               == [["solve", 4000, 6000, 1.5], ["io", 2000, 1000, 0.5]]
           and (row("main").counters | .instructions == {self: 0, total: 6000}
                                       and .["instructions/cycles"] == {self: null, total: 1.2})' \
        report --counter cycles,instructions,instructions/cycles
    holds '[.statements[] | [.line, .self, .counters["instructions/cycles"].self]] == [[10, 4000, 1.5], [20, 2000, 0.5]]' \
        report --statements --counter cycles,instructions/cycles
    holds '[.call_trace[] | select(.frames == ["worker", "solve"]) | .counters["instructions/cycles"].self] == [1]' \
        report --call-trace --counter cycles --counter instructions/cycles
    run -0 profkit report --counter cycles,instructions/cycles --peer-ids 1
    [[ $output =~ total\ +instructions/cycles\ +routine && $output =~ 3000\ +0.500\ +io ]]
}

@test "what one counter alone recorded is 0 in the others, and names may hold commas and slashes" {
    import_recording
    holds "(row(\"touch\") | .self == 0 and .percent == 0 and .counters[\"$RAW\"].self == 30)
           and row(\"io\").counters[\"$RAW\"] == {self: 0, total: 0}
           and row(\"solve\").counters[\"cycles/$RAW\"].self == 800
           and (row(\"io\").counters[\"cycles/$RAW\"] | unknown(\"self\"))" \
        report --statistics sum --counter "cycles,$RAW,cycles/$RAW"
    holds 'row("touch") == null' report --counter "cycles,$RAW" --exclude touch
}

@test "CSV has further columns after its own" {
    import_recording
    run -0 profkit report --counter cycles --format csv
    local keys=${lines[0]} solve=${lines[1]}
    run -0 profkit report --counter "cycles,instructions/cycles,$RAW" --format csv
    [[ ${lines[0]} == "$keys,instructions/cycles.self,instructions/cycles.total,\"$RAW.self\",\"$RAW.total\"" ]]
    [[ ${lines[1]} == "$solve,1.5,1.5,5,5" ]]
}

@test "under every control, a further column is what its counter has alone" {
    import_recording
    local controls
    for controls in '' '--focus worker' '--peer-ids 0' '--statistics sum' '--statistics per-peer' '--threads max' \
        '--threads split' '--threads split --statistics per-peer' '--match solve' '--sort name'; do
        # shellcheck disable=SC2086 # several words
        {
            as_alone routines .name "$RAW" cycles $controls
            as_alone call_trace .frames "$RAW" cycles --call-trace $controls
            as_alone call_graph '.caller, .callee' "$RAW" cycles --call-graph $controls
            [[ $controls == --focus* ]] || as_alone statements .line "$RAW" cycles --statements $controls
        }
    done
    import_recording --summary-only
    as_alone routines .name "$RAW" cycles
}

@test "so it is for inlined routines, and for paths that are estimated" {
    profkit import "$TESTDATA/timers/perf.txt"
    as_alone routines '.name, .inlined' page-faults cpu-clock --inlines
    simulated 0 1000 40 300 >callgrind.out.0
    simulated 1 3000 20 300 >callgrind.out.1
    profkit import callgrind.out.*
    as_alone call_trace .frames D1mr Ir --call-trace
    as_alone routines .name D1mr Ir --focus io
    profkit import callgrind.out.* --summary-only
    holds '[.call_trace[] | [.frames[-1], .total, .counters.Ir.total]] == [["main", 30, 2400], ["solve", 30, 2000], ["io", 0, 300]]' \
        report --call-trace --counter D1mr,Ir
}

@test "callers and callees have the further counters too" {
    simulated 0 1000 40 300 >callgrind.out.0
    run -0 profkit report callgrind.out.0 --call-graph --counter D1mr,Ir
    [[ $output =~ 1400\ +main$'\n'[\ 0-9]+\ 1000\ +solve$'\n'[\ 0-9]+\ 300\ +io ]]
}

@test "annotate sets counters side by side" {
    import_recording
    seq -f 'line %g' 30 >app.c
    holds "[.annotation[] | select(.self) | [.line, .self, .counters[\"$RAW\"].self, .counters[\"instructions/cycles\"].self]]
           == [[10, 4000, 0, 1.5], [11, 0, 5, null], [20, 2000, 0, 0.5], [30, 0, 15, null]]" \
        annotate app.c --counter "cycles,$RAW,instructions/cycles"
    run -0 profkit annotate app.c --counter cycles,instructions/cycles
    says "app.c: 100.0% of the cycles"
    [[ $output =~ 66.7%\ +4000\ +1.50\ +10\ \|\ line\ 10 ]]
}

@test "a counter that only some ranks recorded covers those, and a ratio the ranks that have both" {
    import_uneven
    holds 'row("main") | .self == 60 and .min == 30 and .min_peer == 1 and .max_peer == 3 and .peers == 3' \
        report --counter PAPI_L1_DCM
    holds '.imbalance[0].lost == 40 and [.slow_peers[].peer] == [3]' report --counter PAPI_L1_DCM --imbalance
    holds 'row("main") | .self == 2 and [.counters[].self] == [60, 0.01, 1500]' \
        report --counter time,PAPI_L1_DCM,PAPI_L1_DCM/instructions,instructions/time
    holds '[.routines[].counters.PAPI_L1_DCM.self] == [null, 30, 50, 100]' \
        report --counter time,PAPI_L1_DCM --statistics per-peer
    holds 'row("main").counters.PAPI_L1_DCM | unknown("self")' report --counter time,PAPI_L1_DCM --peer-ids 0
    run -2 profkit report --counter PAPI_L1_DCM --peer-ids 0
    says "no peer that recorded PAPI_L1_DCM; those are 1-3"
    run -0 profkit report --counter PAPI_L1_DCM,time
    says "only 3 of 4 ranks recorded PAPI_L1_DCM"
    never_says "recorded PAPI_TOT_INS"
    says "time [s]"
}

@test "shards and merging keep every counter" {
    import_uneven --store whole.db
    profkit import MULTI__* --shard 0/2 --store a.db
    profkit import MULTI__* --shard 1/2 --store b.db
    profkit merge a.db b.db
    local options=(--counter 'PAPI_L1_DCM,time,instructions/time' --routines --imbalance --format csv)
    same <(profkit report --store whole.db "${options[@]}") <(profkit report "${options[@]}")
}

@test "nothing calls a count time, or slow" {
    simulated 0 1000000 40 300 >callgrind.out.0
    simulated 1 3000000 20 300 >callgrind.out.1
    profkit import callgrind.out.* --name base
    simulated 1 9000000 20 300 >callgrind.out.1
    profkit import callgrind.out.* --name new
    import_recording --name sampled
    local command
    for command in 'report new --all --item 1' 'report sampled --all --item 1 --threads max --inlines' 'runs show new' \
        'annotate new solve' 'diff base new' 'diff base new --by path' 'history --runs new' 'history solve --runs new' \
        'check --baseline base new --metric self,total,imbalance,run' 'check --baseline new base'; do
        # shellcheck disable=SC2086 # several words
        run profkit $command
        ((status < 2))
        never_speaks_of_time
    done
    run -0 profkit report new
    says "5,000,000"
}

@test "runs are compared in the newest one's primary counter, by its general name" {
    simulated 0 1000 40 300 >callgrind.out.0
    profkit import callgrind.out.0 --name simulated
    import_recording --name sampled
    run -0 profkit diff sampled simulated
    says "the runs differ in counter: instructions in 'sampled', Ir in 'simulated'"
    holds '.baseline.counter == "instructions" and .run.counter == "Ir" and .whole_run.base == 7000
           and .run.counters[1].self == 40' diff sampled simulated
    run -3 profkit diff sampled simulated --counter D1mr
    says "run \"sampled\" has no counter 'D1mr'"
    profkit import "$TESTDATA/timers/perf.txt" --name timed
    run -3 profkit check --baseline simulated timed
    says "'simulated' has Ir, D1mr and 'timed' is in cpu-clock:u"
}

@test "runs that differ in scale alone are compared at one" {
    metric ENERGY 0 3
    profkit import MULTI__ENERGY --name whole
    metric ENERGY 0 4.5
    profkit import MULTI__ENERGY --name fractions
    holds '[.findings[0] | .base, .new, .change] == [3, 4.5, 50] and .whole_run.base == 3' diff whole fractions
    holds '[.history[].value] == [3, 4.5]' history main
}

@test "exact counts are not put down to the machine, however many repeats there are" {
    simulated 0 100000 40 30000 >base.out
    simulated 0 102000 40 30600 >new.out
    for _ in 1 2; do
        profkit import base.out --name base --tag commit=a
        profkit import new.out --name new --tag commit=b
        run -1 profkit check --baseline base new --max-regression 1%
        says "solve: self Ir 100,000 Ir to 102,000 Ir (+2%)"
    done
    run -0 profkit check --baseline base new --max-regression 3%
    run -0 profkit check --baseline base new --max-regression 0 --counter D1mr --strict
}

@test "a rules file may name the counter, and limits in seconds are refused for counts" {
    simulated 0 1000 40 300 >base.out
    simulated 0 1000 80 300 >new.out
    echo 'counter = D1mr' >rules
    run -1 profkit check --baseline base.out new.out --rules rules
    run -0 profkit check --baseline base.out new.out --rules rules --counter Ir
    printf '[solve]\ncounter = D1mr\n' >rules
    run -2 profkit check --baseline base.out new.out --rules rules
    says "rules:1: a check has one counter"
    printf '[solve]\nmax-seconds = 2\n' >rules
    run -3 profkit check --baseline base.out new.out --rules rules
    says "they are compared in Ir"
    run -2 profkit check --baseline base.out new.out --min-time 50ms
}

@test "history follows any counter, and leaves out the runs that lack it" {
    import_recording
    recording | grep -v '^$' | sed 's/ cycles:/ branches:/; s/^app/\napp/' >perf.txt
    profkit import perf.txt
    recording 2 >perf.txt
    profkit import perf.txt
    holds '[.history[].value] == [6000, 6000, 12000]' history solve
    holds '[.history[] | [.run, .value]] == [[1, 4000], [3, 4000]]' history solve --counter cycles
    run -0 profkit history --counter cycles
    says "1 run without the counter cycles is left out"
    run -3 profkit history --counter misses
    says "no counter 'misses'"
}

@test "--long shows self and total of each further counter, in every analysis at once" {
    import_recording
    run -0 profkit report --all --long --counter "$RAW,cycles,instructions/cycles" --statistics per-peer --threads split
    says "total instructions/cycles"
}

@test "a comparison repeats notes of lost data, but no hints" {
    mkdir whole lacking
    local rank
    for rank in 0 1 2; do
        tau_profile main 1 5 5 >whole/profile.$rank.0.0
    done
    cp whole/profile.[02].0.0 lacking
    holds '.warnings | index("in '\''lacking'\'': rank 1 is missing; the statistics cover the other ranks")' \
        check --baseline whole lacking
    profkit import lacking
    profkit import whole
    run -0 profkit diff 1 2
    says "in run 1 'lacking': rank 1 is missing"
    holds '(.run.notes | has("samples")) and .warnings == []' diff "$TESTDATA/timers/perf.txt" "$TESTDATA/timers/perf.txt"
}
