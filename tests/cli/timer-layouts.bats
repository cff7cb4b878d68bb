#!/usr/bin/env bats
load helpers
load timers

# figures FILE TABLE FIELDS
figures() {
    profkit report "$1" "--$2" --format json --statistics per-peer --threads split |
        jq -c ".$2[] | [.peer, .thread, .name, $3]" | sort
}

@test "Vernier's layout gives back the rows that Vernier wrote" {
    profkit report "$TIMERS/vernier" --layout vernier >printed
    diff <(grep -h '@[0-9]\|^Task\|^Region\|^---' "$TIMERS"/vernier/*) <(grep '@[0-9]\|^Task\|^Region\|^---' printed)
}

@test "DrHook's layout gives back DrHook's rows, stars, sums and percentages" {
    profkit report "$TIMERS/drhook" --layout drhook >printed
    diff <(grep -h '@\|Wall-time\|Thread#\|proc#' "$TIMERS"/drhook/*) <(grep '@\|Wall-time\|Thread#\|proc#' printed)
}

@test "Arcane's layout truncates as Arcane does, and keeps loops with equal times" {
    loop='{"Name":"%s","TotalTime":%s,"NbLoop":%s,"NbChunk":%s}'
    # shellcheck disable=SC2059 # the format is the point
    printf "{\"AllLoops\":[{\"Loops\":[$loop,$loop,$loop]}]}" flux 5999999 3 12 a 1000000 1 0 b 1000000 1 0 >loops.json
    diff - <(profkit report loops.json --layout arcane) <<'END'
LoopStat: global_time (ms) = 8
LoopStat: global_nb_loop   =          5 time=1.6e+06
LoopStat: global_nb_chunk  =         12 time=666667
ProfilingStat
     Ncall    Nchunk     T (ms)  Tck (ns)     %  name
         3        12      5.999    499999  74.9  flux
         1         0      1.000         0  12.5  a
         1         0      1.000         0  12.5  b
TOTAL=8
END
}

@test "every source reads back from every layout" {
    for source in drhook drhook-paths.txt tau gprof-gnu.txt perf.txt; do
        for layout in vernier drhook; do
            profkit report "$TIMERS/$source" --layout $layout >printed
            holds '.routines | length > 2' report printed
            same <(figures "$TIMERS/$source" routines '.self, .total, .calls') <(figures printed routines '.self, .total, .calls')
        done
        profkit report "$TIMERS/$source" --layout arcane >printed
        same <(figures "$TIMERS/$source" routines '.self, .calls') <(figures printed loops '.total, .calls')
    done
    profkit report "$TIMERS/arcane.log" --layout arcane >printed
    same <(figures "$TIMERS/arcane.log" loops '.total, .calls, .chunks') <(figures printed loops '.total, .calls, .chunks')
    profkit report "$TIMERS/arcane.log" --layout vernier >printed
    same <(figures "$TIMERS/arcane.log" loops '.total, .calls') <(figures printed routines '.self, .calls')
}

@test "chosen peers keep their ranks, and chosen rows their percentages" {
    run -0 profkit report "$TIMERS/drhook" --layout drhook --peer-ids 1 --match SIM
    says "proc#2 (2 procs"
    says "    1    13.33        1.000"
    never_says FLUX
    never_says "proc#1"
}

@test "unknown figures and weights are printed with a warning" {
    echo 'main;a 3' >stacks
    run -0 profkit report stacks --layout vernier
    says "each is printed as a second"
    says "has 0 for it"
}

@test "namesakes stay apart, and a name cannot steer the terminal" {
    tau_profile 'g [{a.c} {1,1}]' 1 4 4 'g [{b.c} {1,1}]' 1 8 8 $'x\e[2J' 1 1 1 >profile.0.0.0
    run -0 profkit report profile.0.0.0 --layout vernier
    says "g (a.c)@0"
    never_says $'\e'
}
