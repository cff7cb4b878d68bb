#!/usr/bin/env bats
load helpers
load timers

# Eight ranks of 20 s. Rank 5 works half as long again in both routines, and the others wait for it.
one_slow_rank() {
    for rank in {0..7}; do
        local tenths=$((rank == 5 ? 15 : 10))
        tau_profile solve 1 $((tenths * 800000)) $((tenths * 800000)) flux 1 $((tenths * 400000)) $((tenths * 400000)) \
            'MPI_Barrier()' 1 $((20000000 - tenths * 1200000)) $((20000000 - tenths * 1200000)) >"profile.$rank.0.0"
    done
}

@test "routines are ranked by max - mean, with a histogram over peers" {
    one_slow_rank
    holds '[.imbalance[] | [.name, .lost, .mean, .max_peer, .histogram, .communication]] ==
           [["solve", 3.5, 8.5, 5, [7,0,0,0,0,0,0,1], false], ["flux", 1.75, 4.25, 5, [7,0,0,0,0,0,0,1], false],
            ["MPI_Barrier()", 0.75, 7.25, 0, [1,0,0,0,0,0,0,7], true]] and .imbalance[0].percent == 17.5' report . --imbalance
    run -0 profkit report . --imbalance --item 1
    says "█······▄   solve"
    says "2 more routines are left out"
}

@test "the slow rank is named, not those that wait for it" {
    one_slow_rank
    holds '[.slow_peers[] | [.peer, .busy, .over_median, .communication, .throughout, .excess_in]] ==
           [[5, 18, 50, 2, true, "solve"]]' report . --imbalance
    holds '.slow_peers == [] and .imbalance[0].lost == 0' report . --imbalance --peer-ids 0-4
}

@test "an idle worker thread does not hide the slow rank" {
    one_slow_rank
    for rank in {0..7}; do tau_profile idle 1 20000000 20000000 >"profile.$rank.0.1"; done
    holds '[.slow_peers[].peer] == [5]' report . --imbalance
}

@test "where waiting is an ordinary region, --exclude names it" {
    for rank in 0 1 2; do
        vernier_table $rank 3 work@0 $((rank == 1 ? 9 : 6)) 9 1 halo@0 $((rank == 1 ? 1 : 4)) 4 1 >"vernier-output-$rank"
    done
    holds '.slow_peers == []' report . --imbalance
    holds '[.slow_peers[] | [.peer, .busy]] == [[1, 9]]' report . --imbalance --exclude halo
}

@test "a rank that is slow in most routines is found though all ranks take equally long" {
    for rank in 0 1 2 3; do
        time=$((rank == 2 ? 3 : 2))
        vernier_table $rank 4 a@0 $time 3 1 b@0 $time 3 1 c@0 $time 3 1 d@0 $time 3 1 halo@0 $((13 - 4 * time)) 5 1 >"vernier-output-$rank"
    done
    holds '[.slow_peers[] | [.peer, .slower_in, .compared]] == [[2, 4, 5]]' report . --imbalance
}

@test "a peer that lacks a routine counts as 0, and --sort chooses the figure" {
    { vernier_table 0 3 io@0 6 6 1 a@0 1 1 10 && vernier_table 1 3 a@0 1 1 10 && vernier_table 2 3 a@0 1 1 40; } >collated
    holds '.imbalance[0] | .name == "io" and .lost == 4 and .peers == 1 and .histogram == [2,0,0,0,0,0,0,1]' \
        report collated --imbalance
    holds '.imbalance[0] | .name == "a" and .lost == 20 and .percent == null' report collated --imbalance --sort calls
}

@test "a summary-only run has the losses, and says what it lacks" {
    profkit import "$TIMERS/vernier" --summary-only
    holds '.imbalance[0] | .lost == 1 and .histogram == null' report --imbalance
    run -0 profkit report --imbalance
    says "without --summary-only"
}

@test "a summary-only run of one process says why its threads cannot be compared" {
    printf '%s\n' 'profkit-raw 1' 'program app' 'method interval' 'thread 0' 'path id=1 name=a calls=1 total=5' \
        'thread 1' 'path id=1 name=a calls=1 total=9' end >app.out
    profkit import app.out --summary-only
    run -3 profkit report --imbalance
    says "without --summary-only"
}

@test "one peer has no imbalance, and --all passes over it" {
    refused "only one is in this run" "$TIMERS/gprof-gnu.txt" --imbalance
    holds 'has("imbalance") | not' report "$TIMERS/gprof-gnu.txt" --all
}

@test "under perf, spinning inside MPI's libraries is waiting, and the launcher is no peer" {
    samples() { # COMMAND PID COUNT FRAME...
        for ((i = 0; i < $3; i++)); do
            echo "$1 $2/$2  1.000000:    1000000 cpu-clock: "
            printf '\t  1167 %s\n' "${@:4}"
        done
    }
    {
        samples mpiexec 10 3 'poll (/lib/libc.so.6)'
        samples hydra_pmi_proxy 11 1 'execve (/lib/libc.so.6)'
        samples sim 11 20 'work (/sim)'
        samples sim 11 30 'sched_yield (/lib/libc.so.6)' 'PMPI_Barrier (/sim)'
        samples sim 11 40 '[unknown] (/lib/libuct.so.0)'
        samples sim 12 80 'work (/sim)'
    } >perf.txt
    holds '.run.peers == 2 and [.slow_peers[] | [.peer, .busy, .label]] == [[1, 0.08, "sim, pid 12"]]' \
        report perf.txt --imbalance
}

@test "one call among many peers is not shown as none" {
    vernier_table 0 30 io@0 9 9 1 >collated
    for rank in {1..29}; do vernier_table "$rank" 30 a@0 1 1 1; done >>collated
    run -0 profkit report collated
    says "<0.1"
}

@test "microseconds of work in seconds of waiting make no peer slow" {
    for rank in 0 1 2; do
        tau_profile setup 1 $((rank == 2 ? 4 : 2)) $((rank == 2 ? 4 : 2)) 'MPI_Barrier()' 1 2000000 2000000 >"profile.$rank.0.0"
    done
    holds '.slow_peers == []' report . --imbalance
}
