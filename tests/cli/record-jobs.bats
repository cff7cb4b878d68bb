#!/usr/bin/env bats
# Every process of a job keeps its file, and import finds the job among what other runs have left.
load mpi

# Most of these need no MPI.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
    cc -g -finstrument-functions "$TESTDATA/record/steps.c" -o "$PROGRAMS/steps"
    export STEPS=$PROGRAMS/steps
}

# script TEXT [LAUNCHER...]: records a shell script, in which $STEPS is the program.
script() {
    printf '#!/bin/sh\n%s\n' "$1" >job
    chmod +x job
    "${@:2}" "$PROFKIT" record --method interval -- ./job </dev/null
}

# flux_rank JOB RANK COMMAND...: as one of two ranks that Flux has started.
flux_rank() {
    FLUX_JOB_ID=$1 FLUX_TASK_RANK=$2 FLUX_JOB_SIZE=2 "${@:3}"
}

# ran JSON: the peers that ran solve and post are these.
ran() {
    shows "[.routines[] | select(.name == \"solve\" or .name == \"post\") | [.peer, .name]] | sort == $1" \
        --statistics per-peer --item all
}

# shellcheck disable=SC2016 # for the script's shell
TWICE='$STEPS solve; $STEPS post'

run_twice() {
    needs "mpirun.$MPI"
    for _ in first second; do
        script "$TWICE" mpi_run 1
        ran '[[0, "solve"], [1, "post"]]'
    done
    [[ -f steps_i_0.out ]]
    run -0 profkit import steps
    says "same rank"
    says "1 file left by an earlier run"
}

@test "a script that runs the program twice under mpirun keeps both profiles, and a rerun replaces them" {
    under_each_mpi run_twice
}

rank_forks() {
    needs "mpirun.$MPI"
    mpi_run 2 "$PROFKIT" record --method interval -- "$STEPS" solve fork post
    ran '[[0, "solve"], [1, "solve"], [2, "post"], [3, "post"]]'
}

@test "the children of ranks under mpirun are not taken for a newer job" {
    under_each_mpi rank_forks
}

@test "so it does under a launcher that names no job" {
    for _ in first second; do
        PROFKIT_RANK=0 script "$TWICE; \$STEPS fork post"
        ran '[[0, "solve"], [1, "post"], [3, "post"]]'
    done
    PROFKIT_RANK=0 interval steps post
    ran '[[0, "post"]]'
}

@test "processes of one rank that end at once all keep their files" {
    flux_rank f1 0 script "for i in 1 2 3 4 5 6 7 8; do \$STEPS solve & done; wait"
    shows '.run.peers == 8 and row("solve").calls == 8' --statistics sum
    [[ $(find . -type f ! -name job | wc -l) == 8 ]]
}

@test "a rank's child is of its job, forked or started anew, and has no rank of its own" {
    for way in fork exec; do
        flux_rank $way 1 interval steps solve
        flux_rank $way 0 interval steps solve $way post
        ran '[[0, "solve"], [1, "solve"], [2, "post"]]'
    done
}

@test "so is a child that has lost the launcher's variables, or does not say how many ranks there are" {
    flux_rank f1 1 interval steps solve
    flux_rank f1 0 script "\$STEPS solve; env -u FLUX_TASK_RANK \$STEPS post"
    ran '[[0, "solve"], [1, "solve"], [2, "post"]]'
    flux_rank f2 1 interval steps solve
    flux_rank f2 0 interval steps solve fork post
    sed -i '/^ranks /d; /^launched /d' steps_i_p*.out
    ran '[[0, "solve"], [1, "solve"], [2, "post"]]'
}

@test "a child does not stand in for a missing rank" {
    flux_rank f1 0 interval steps solve fork post
    ran '[[0, "solve"], [2, "post"]]'
    run -0 profkit report steps_i_*.out
    says "rank 1 is missing"
}

@test "Flux's job id tells one run from the next" {
    flux_rank f1 0 interval steps solve
    flux_rank f1 1 interval steps solve
    PMI_RANK=0 PMI_SIZE=2 flux_rank f2 0 interval steps post
    [[ $(echo ./*.out) == "./steps_i_0.out ./steps_i_1.out" ]]
    ran '[[0, "post"]]'
}

@test "what is typed in a Slurm shell is no rank, and each command is a run" {
    export SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1
    SLURM_STEP_ID=4294967290 script "\$STEPS solve & \$STEPS solve & \$STEPS solve; wait"
    shows '.run.peers == 3'
    SLURM_STEP_ID=0 SLURM_PTY_PORT=1234 interval steps post
    ran '[[0, "post"]]'
    [[ $(find . -name 'steps_i_p*.out' | wc -l) == 4 ]]
    SLURM_STEP_ID=1 interval steps solve
    [[ -f steps_i_0.out ]]
}

@test "two copies of one rank's file are still refused" {
    flux_rank f1 0 interval steps solve
    cp steps_i_0.out steps_i_1.out
    run -3 profkit report steps_i_*.out
}

@test "a lock that a killed process left costs no profile" {
    touch .steps_i_0.lock
    flux_rank f1 0 interval steps solve
    ran '[[0, "solve"]]'
    touch -d '1 hour ago' .steps_i_0.lock
    flux_rank f2 0 interval steps post
    [[ -f steps_i_0.out && ! -e .steps_i_0.lock ]]
}

@test "an executable or library without a build id is warned of once it has been rebuilt" {
    cc -g -Wl,--build-id=none -shared -fPIC "$TESTDATA/record/plugin.c" -o plugin.so
    cc -g -Wl,--build-id=none "$TESTDATA/record/host.c" -ldl -o host
    profkit record ./host ./plugin.so .
    run -0 profkit report host_s_*.out
    never_says rebuilt
    cc -g -Wl,--build-id=none -shared -fPIC "$TESTDATA/record/plugin.c" -o plugin.so
    run -0 profkit report host_s_*.out
    says "plugin.so has changed since the run. If it was rebuilt"
    # Without the modules' dates, that of the executable is still there, to the second.
    sed -i 's/ modified=[0-9]*//' host_s_*.out
    run -0 profkit report host_s_*.out
    never_says rebuilt
    touch -d '1 minute' host
    run -0 profkit report host_s_*.out
    says "host has changed"
}

@test "a library that was loaded by a relative path keeps its names after the program has moved" {
    mkdir 'my plugins' elsewhere
    cc -g -finstrument-functions -shared -fPIC "$TESTDATA/record/plugin.c" -o 'my plugins/plugin.so'
    cc -g "$TESTDATA/record/host.c" -ldl -o host
    profkit record ./host './my plugins/plugin.so' elsewhere
    holds 'row("plugin_work").self > 0.08' report host_s_*.out
    LD_LIBRARY_PATH='my plugins' profkit record --method interval ./host plugin.so elsewhere
    holds 'row("plugin_work").calls > 0' report host_i_*.out
}
