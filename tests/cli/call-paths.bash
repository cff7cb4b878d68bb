# shellcheck shell=bash
# Shared by the tests of Score-P's and HPCToolkit's profiles.
WRITERS=$TESTDATA/call-paths

# with_writers <PROGRAM: runs Python with both writers imported.
with_writers() {
    { echo 'import struct, cubex, hpcdb' && cat; } | PYTHONPATH=$WRITERS python3 -B -
}

# refused PATH WORDS: the import fails with those words, and leaves no store.
refused() {
    run -3 profkit import "$1"
    says "$2"
    [[ ! -e profkit.db ]]
}

# sums_hold FILTER ARGUMENT...: `holds` for a report of sums over all peers and threads.
sums_hold() {
    holds "$1" report "${@:2}" --statistics sum --threads sum
}

# every_output_works BASE NEW ROUTINE: the new run is slower in the routine.
every_output_works() {
    profkit import "$1" --name base
    profkit import "$2" --name new
    same <(profkit report "$2" --all --format json | jq 'del(.run, .advice)') <(profkit report --all --format json | jq 'del(.run, .advice)')
    profkit report --format html | grep -qF "$3"
    for form in flamegraph dot folded callgrind; do
        profkit export --to "$form" | grep -qF "$3"
    done
    profkit export --to pprof | gunzip | grep -qaF "$3"
    profkit diff base new | grep -F "$3" | grep -q regression
    run -1 profkit check --baseline base new
    says "$3"
    profkit import "$1" --name again
    profkit check --baseline base again
}
