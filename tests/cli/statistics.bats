#!/usr/bin/env bats
# Runs whose files give only statistics over their ranks. caliper.bats has the figures behind spot.cali.
load helpers
load timers

SPOT=$TIMERS/caliper/spot.cali
STATS=$TIMERS/gptl/model_timing_stats

@test "a stored run, and one merged into another store, read as their file does" {
    for file in "$SPOT" "$STATS"; do
        profkit import "$file" --store "${file##*/}.db"
        profkit merge "${file##*/}.db" --store "merged-${file##*/}.db"
        for store in "${file##*/}.db" "merged-${file##*/}.db"; do
            same <(profkit report "$file" --all --format json | grep -v '"run":\|"command":') \
                <(profkit report --store "$store" --all --format json | grep -v '"run":\|"command":')
        done
    done
}

@test "no rank is invented" {
    profkit import "$SPOT"
    run -0 profkit sql --format csv 'SELECT count(*) + (SELECT count(max_peer) FROM spreads) AS n FROM peers'
    [[ $output == $'n\n0' ]]
    holds '.. | objects | (.min_peer, .max_peer, .peer) == null' report --all
}

@test "what needs single ranks says so" {
    for file in "$SPOT" "$STATS"; do
        for options in "--peer-ids 1" "--statistics per-peer" "--threads split" "--layout vernier" "--layout arcane"; do
            # shellcheck disable=SC2086 # an option and its value
            refused "give only statistics over them" "$file" $options
        done
    done
}

@test "such a file is imported alone" {
    cp "$SPOT" a.cali
    cp "$SPOT" b.cali
    refused "it holds statistics over all ranks" a.cali b.cali
    refused "it holds statistics over all ranks" a.cali "$TIMERS/caliper/ranks.cali"
    run -3 profkit import a.cali --shard 1/2
}

@test "SQL has NULL for extremes that the file does not give" {
    profkit import "$SPOT"
    local extremes="SELECT name, CAST(self_min AS INTEGER), CAST(self_max AS INTEGER), CAST(total_min AS INTEGER),
        CAST(total_max AS INTEGER) FROM routines WHERE self >= 1 ORDER BY name"
    local expected=$'MPI_Wait,,,,\nflux,2,6,2,6\nsolve,,,7,8'
    [[ $(profkit sql --format csv "$extremes" | tail -n +2) == "$expected" ]]
    [[ $(sqlite3 -separator , profkit.db "$extremes") == "$expected" ]]
    [[ $(sqlite3 profkit.db 'SELECT count(*) FROM stored_spread WHERE min < 0 OR max < 0') == 0 ]]
}

@test "the summary splits the time, and leaves efficiencies unknown" {
    holds '.summary | from_entries | .compute == 6 and (.mpi | near(9.5 / 3; 1e-9)) and unknown("load_balance")' \
        report "$SPOT" --summary
    run -0 profkit report "$STATS" --summary
    says "Without self times"
    never_says "their mean"
}

@test "without self times, --sort self keeps the order of totals" {
    holds '.routines[0].name == "CPL:RUN"' report "$STATS" --sort self
    run -0 profkit report "$STATS" --sort self
    says "no 'self' to sort by"
}

@test "the longest timer is not passed off as the run" {
    run -0 profkit report "$STATS"
    says "10.0 s of wall-clock time in the longest timer"
    profkit import "$STATS"
    sed 's/     8 MPI/    16 MPI/' "$STATS" | profkit import -
    profkit import "$STATS"
    for command in "diff 1 3" "check 3 --baseline 1" "scaling 1 2"; do
        # shellcheck disable=SC2086 # a command and its arguments
        run -0 profkit $command
        says "the longest stands for the whole run"
    done
    says "the average peer's"
}

@test "imbalance is of the figures that have extremes, among the ranks that have the row" {
    holds '[.imbalance[] | select(.lost > 0.4) | [.name, .caller, .lost]] | sort ==
        [["MPI_Wait", "solve", 2], ["flux", "solve", 2], ["solve", "main", 0.5]]' report "$SPOT" --imbalance
    holds '[.imbalance[] | [.name, .lost, .max_peer]][:2] == [["a:dyn (1)", 2, 1], ["o:ocean", 0.25, 7]]' \
        report "$STATS" --imbalance
    run -0 profkit report "$STATS" --imbalance
    says "groups of peers"
}

@test "exports and the page" {
    same <(profkit export "$SPOT" --to folded) <(profkit export "$TIMERS/caliper/ranks.cali" --to folded)
    for to in callgrind dot pprof flamegraph; do
        profkit export "$SPOT" --to $to -o "spot.$to"
    done
    run -3 profkit export "$STATS" --to folded
    says "has no self times"
    profkit report "$SPOT" --format html | grep -q flux
    profkit report "$STATS" --format html | grep -q o:ocean
}

@test "check finds a slower routine, and a slower timer" {
    profkit import "$SPOT"
    sed 's/=27.5=/=33.5=/; s/=22.5=/=28.5=/' "$SPOT" | profkit import -
    run -1 profkit check 2 --baseline 1
    says "solve: self time 1.00 s to 3.00 s"
    profkit import "$STATS"
    sed 's/7.200000e+01/9.000000e+01/' "$STATS" | profkit import -
    run -1 profkit check 4 --baseline 3
    says "a:dyn (1): total time"
}

@test "imbalance is compared only where both runs have the extremes" {
    profkit import "$SPOT"
    sed 's/=2=6=4=12=/=1=9=4=12=/' "$SPOT" | profkit import -
    run -1 profkit check 2 --baseline 1 --metric imbalance
    says "The slowest peer has 9.00 s"
    profkit import "$TIMERS/caliper/ranks.cali"
    run -0 profkit check 3 --baseline 1 --metric imbalance --match 'solve|MPI_Wait'
    [[ $output =~ unknown\ +solve ]]
    run -0 profkit check 1 --baseline 3 --metric imbalance --match 'solve|MPI_Wait'
    [[ $output =~ unknown\ +solve ]]
}

@test "a study goes by a fact of the files' metadata, stored or not" {
    cp "$SPOT" small.cali
    sed 's/attr=23,data=30/attr=23,data=60/' "$SPOT" >large.cali
    holds '[.scaling[].size] == [30, 60]' scaling small.cali large.cali --by tag:problem_size
    profkit import small.cali
    profkit import large.cali
    holds '[.scaling[].size] == [30, 60]' scaling 1 2 --by tag:problem_size
}
