#!/usr/bin/env bats
# An estimate is labelled in every table and form, and a measurement in none.
load helpers
load peers

HOW="a routine's time is shared among its callers by their calls."

# Two ranks of gprof's text: calls and self times, from which totals are worked out.
estimated_run() {
    mkdir ranks
    cp "$TESTDATA/timers/gprof-gnu.txt" ranks/gprof.0.txt
    cp "$TESTDATA/timers/gprof-gnu.txt" ranks/gprof.1.txt
    profkit import ranks --name estimated
}

measured_run() {
    peer run/app_i_0.out 0 "path id=1 name=main calls=1 self=100" "path id=2 parent=1 name=solve calls=2 self=400"
    peer run/app_i_1.out 1 "path id=1 name=main calls=1 self=100" "path id=2 parent=1 name=solve calls=2 self=300"
    profkit import run --name measured
}

# csv_column NAME ARGUMENT...: the distinct values in that column of the first table.
csv_column() {
    local name=$1
    shift
    profkit "$@" --format csv | sed '/^$/,$d' |
        python3 -c 'import csv, sys; print(*sorted({row[sys.argv[1]] for row in csv.DictReader(sys.stdin)}))' "$name"
}

ANALYSES=(--routines --call-graph --call-trace "--imbalance --sort total")

# shellcheck disable=SC2086 # an analysis may be several words
@test "every table with estimated figures says so, in every form" {
    needs python3
    estimated_run
    for analysis in "${ANALYSES[@]}"; do
        [[ $(csv_column estimated report estimated $analysis) == true ]]
        holds 'del(.run, .slow_peers) | all(.[][]; .estimated)' report estimated $analysis
        for format in table markdown html; do
            run -0 profkit report estimated $analysis --format $format
            says "time is shared among its callers by their calls."
        done
    done
    holds 'all(.imbalance[]; .estimated == false)' report estimated --imbalance
    holds 'all(.rows[]; .estimated_totals == 1)' sql 'SELECT estimated_totals FROM runs'
}

# shellcheck disable=SC2086
@test "measured totals are not called estimates" {
    needs python3
    measured_run
    for analysis in "${ANALYSES[@]}" "--focus solve"; do
        [[ $(csv_column estimated report measured $analysis) == false ]]
        run -0 profkit report measured $analysis
        never_says "stimated"
    done
    run -0 profkit report measured --layout vernier
    never_says "stimated"
}

@test "another tool's layout has the remark on standard error" {
    estimated_run
    for layout in gprof vernier drhook; do
        run -0 --separate-stderr profkit report estimated --layout $layout
        never_says "$HOW"
        # shellcheck disable=SC2154 # bats sets stderr
        [[ $stderr == *"Totals are estimated: $HOW"* ]]
    done
}

@test "under --focus without recorded paths, every figure is called an estimate" {
    estimated_run
    for analysis in --routines --call-graph; do
        run -0 profkit report estimated $analysis --focus main
        says "Every figure is estimated: $HOW"
    done
    run -0 profkit export estimated --to dot --focus main
    says "Every figure is estimated: $HOW"
}

@test "the recorder's overhead is called an estimate" {
    peer t.out 0 "path id=1 name=main calls=1 self=100 total=110 overhead=10"
    holds 'all(.interval_summary[]; .estimated)' report t.out --interval-summary
    run -0 profkit report t.out --interval-summary
    says "overhead, which is estimated"
}
