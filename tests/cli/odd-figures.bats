#!/usr/bin/env bats
# One figure that cannot be true costs a warning that names its line, and no other figure.
load helpers
load timers

WRAPPED=18446744073709551615

# warns FILE LINE FILTER: the report names the line, and the filter holds of it.
warns() {
    run -0 profkit report "$1"
    says "$1:$2: "
    holds "$3" report "$1"
}

@test "Vernier" {
    vernier_table 0 1 a@0 3 3 $WRAPPED b@0 2 2 5 __vernier__@0 1 1 4 >count
    warns count 6 '(row("a") | .self == 3 and .calls == null) and row("b").calls == 5'
    for odd in -0 -1e-09 nan 1.84467e+10; do
        vernier_table 0 1 a@0 3 3 1 b@0 $odd 2 5 >seconds
        warns seconds 7 '.run.self == 3 and row("b").calls == 5'
    done
}

@test "Vernier's drhook layout, where a wide figure touches its neighbours" {
    {
        echo '    #  % Time         Cumul         Self        Total     # of calls        Self   Total    Routine@'
        printf '    %-3d%7.3f%13.3f%13s%13s%15s%12.3f%12.3f    %s\n' 1 75 3 3.000 3.000 $WRAPPED 0 0 a@0 \
            2 25 4 1.000 18446744073.710 7 0 0 b@0
    } >out
    warns out 2 '(row("a") | .total == 3 and .calls == null) and (row("b") | .self == 1 and .calls == 7)'
    says "out:3: "
}

@test "DrHook" {
    sed '/SIM@1/s/4.500/-0.000/' "$TIMERS/drhook/drhook.prof.1" >zero
    warns zero 13 'row("FLUX").self == 4 and row("SIM").calls == 1'
    sed -E "/SIM@1/s/ 1 / $WRAPPED /" "$TIMERS/drhook/drhook.prof.1" >count
    warns count 13 'row("SIM") | .total == 4.5 and .calls == null'
}

@test "Arcane" {
    printf '%s\n' 'Ncall Nchunk T (ms) Tck (ns) % name' '2 0 3.000 0 75.0 flux' "-5 0 1.000 0 25.0 move" \
        '1 1 -5.-120 -5120000 -1.-5 eos' '1 0 18446744073709.551 0 0.0 walk' >log
    warns log 3 '[.loops[] | [.name, .total, .calls]] | sort ==
                 [["eos", 0, 1], ["flux", 0.003, 2], ["move", 0.001, null], ["walk", null, 1]]'
    says "log:4: "
    says "log:5: "
    echo '{"AllLoops":[{"Loops":[{"Name":"flux","TotalTime":6000001,"NbLoop":'$WRAPPED',"NbChunk":12}]}]}' >loops.json
    holds '.loops[0] | .total == 0.006000001 and .calls == null and .chunks == 12' report loops.json
    run -0 profkit report loops.json
    says "AllLoops[0].Loops[0], flux: a figure is out of range"
}

@test "TAU" {
    for odd in -0 -12.5 1.844674407370955E+19 -NAN; do
        tau_profile main 1 5000000 5000000 io 2 $odd 7 >profile.0.0.0
        warns profile.0.0.0 4 '.run.self == 5 and row("io").calls == 2'
    done
}

@test "gprof's text" {
    {
        sed -n 1,5p "$TIMERS/gprof-gnu.txt"
        echo "100.00      3.00     3.00 $WRAPPED     0.00     0.00  f"
        echo '  0.00      3.00    -0.00        5     0.00     0.00  g'
    } >flat
    warns flat 6 '(row("f") | .self == 3 and .calls == null) and (row("g") | .self == 0 and .calls == 5)'
    says "flat:7: "
    printf '%s\n' 'index % time    self  children    called     name' '[1] 100.0 1.00 -0.00 5 f [1]' >graph
    warns graph 2 'row("f") | .total == 1 and .calls == 5'
}

@test "folded stacks" {
    for odd in -4 -0 $WRAPPED; do
        printf '%s\n' 'main;a 1' 'main;b 3' "main;c $odd" >out
        warns out 3 '.run.self == 4'
    done
    printf '%s\n' ' 6' 'main;a 1' 'main;b 3' >bare
    warns bare 1 '.run.self == 10 and row("<no symbol>").self == 6'
    printf '%s\n' 'main;a 1' 'main;b 0.0001' >tiny
    warns tiny 2 '.run.self == 1000'
}

@test "perf script" {
    printf 'sim   500    10.000001: %10s cycles: \n\t            1110 solve (/opt/sim)\n\n' $WRAPPED 700 >out
    warns out 1 '.run.self == 700'
    echo 'sim   500    10.000002:        300 cycles: ' >>out
    warns out 7 '.run.self == 1000 and row("<no symbol>").self == 300'
}

@test "raw files" {
    for odd in -1 $WRAPPED 9223372036854775807; do
        printf '%s\n' 'profkit-raw 1' 'method interval' "path id=1 name=main calls=$odd recursive=2 self=2000000000" \
            "path id=2 parent=1 name=f calls=3 self=$odd overhead=5 total=$odd" "stat page_faults $odd" \
            'path id=3 parent=1 name=g calls=4 self=1000000000' end >raw
        warns raw 3 '(row("main") | .self == 2 and unknown("calls")) and row("f").calls == 3 and row("g").self == 1'
        says "raw:4: "
        says "raw:5: "
    done
}

@test "of many such lines the first five are named, whatever the order of reading" {
    for rank in 0 1 2 3; do
        printf '%s\n' 'main;a 1' 'main;b -1' 'main;c -1' >r$rank.folded
    done
    run -0 profkit report .
    [[ $(grep -o 'r[0-9].folded:[0-9]' <<<"$output" | xargs) == 'r0.folded:2 r0.folded:3 r1.folded:2 r1.folded:3 r2.folded:2' ]]
    says "only the first 5 are named"
}
