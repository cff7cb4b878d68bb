#!/usr/bin/env bats
# Whatever happens to the process or the disk, nothing is lost.
load helpers
load peers

@test "killed at 200 random moments, the store holds its old runs, or those and the whole new one" {
    many_peers run 4 400
    python3 "$ROOT/tests/cli/interrupt.py" "$PROFKIT" run KILL "$([[ -z ${SANITIZE:-} ]] && echo 200 || echo 20)"
}

@test "Ctrl-C leaves no litter" {
    many_peers run 4 400
    python3 "$ROOT/tests/cli/interrupt.py" "$PROFKIT" run INT 40
}

@test "eight importers and a reader at once all succeed" {
    many_peers run 4 500
    pids=()
    for n in {1..8}; do
        profkit import run --name "n$n" &
        pids+=($!)
    done
    until [[ -s profkit.db ]] && profkit report >/dev/null 2>&1; do sleep 0.01; done
    for _ in {1..10}; do holds 'row("f500").calls_sum == 2000' report --item 2; done
    for pid in "${pids[@]}"; do wait "$pid"; done
    [[ $(run_names | tr ' ' '\n' | sort | xargs) == "n1 n2 n3 n4 n5 n6 n7 n8" ]]
    [[ $(sqlite3 profkit.db 'PRAGMA integrity_check') == ok ]]
}

@test "a full disk fails the import and leaves the store as it was" {
    many_peers small 1 1
    many_peers large 2 20000
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip "this machine allows no private mounts"
    # shellcheck disable=SC2016
    run -0 unshare -rm bash -ec 'mount -t tmpfs -o size=900k none disk; cd disk
        "$PROFKIT" import ../large && exit 1
        [[ -z $(ls -A) ]]
        "$PROFKIT" import ../small; before=$(cksum *)
        "$PROFKIT" import ../large && exit 1
        [[ $(cksum *) == "$before" ]]'
    says "the disk is full"
}

@test "a limit on file size fails the import and -o, and both keep what was there" {
    many_peers run 2 20000
    profkit import run/app_i_0.out
    echo "earlier" >report.csv
    before=$(cksum profkit.db report.csv)
    limited() { (ulimit -f "$1" && shift && profkit "$@"); }
    run -3 limited $(($(stat -c %s profkit.db) / 1024 + 100)) import run
    run -3 limited 20 report --format csv -o report.csv
    says "cannot write report.csv"
    run -3 profkit report --statements -o report.csv
    run -2 profkit report -o profkit.db
    run -2 profkit report run/app_i_0.out -o ./run/app_i_0.out
    [[ $(cksum profkit.db report.csv) == "$before" && $(ls -A) == $'profkit.db\nreport.csv\nrun' ]]
}

@test "a closed pipe ends quietly, and a full standard output is an error" {
    many_peers run 1 5000
    [[ -z $({ profkit report run --item all | head -n 1 >/dev/null; } 2>&1) ]]
    [[ -z $({ trap '' PIPE && profkit report run --format json | head -n 1 >/dev/null; } 2>&1) ]]
    to_full() { profkit "$@" >/dev/full; }
    run -3 to_full report run
    says "No space left"
}

@test "a damaged store gets a message" {
    many_peers run 3 50
    profkit import run --store sound.db
    for damage in "UPDATE stored_detail SET packed = substr(packed, 1, length(packed) - 9)" \
        "UPDATE stored_detail SET packed = x''" \
        "UPDATE stored_item SET routine = 9999 WHERE id = 3" "UPDATE stored_item SET parent = id WHERE kind = 2" \
        "UPDATE stored_item SET f0 = f0 + 1 WHERE id = 3" "DELETE FROM stored_item WHERE id = 3" \
        "DELETE FROM stored_routine WHERE id = 3" "DELETE FROM stored_peer WHERE rank = 1" "DROP TABLE stored_text"; do
        cp sound.db profkit.db
        sqlite3 profkit.db "$damage"
        run -3 profkit report --all --statistics per-peer
        says "the store is damaged"
    done
    head -c 40000 sound.db >profkit.db
    run -3 profkit report
    says "the store is damaged"
}
