#!/usr/bin/env bats
# Importing into the store, and looking after its runs.
load helpers
load peers

three_runs() {
    for n in 1 2 3; do peer "$n.out" 0 "path id=1 name=main calls=$n self=100"; done
    profkit import 1.out --name main --tag commit=a
    profkit import 2.out --name main --tag commit=b
    profkit import 3.out --name pr --tag commit=b
}

@test "a run is named by id, name, latest or tag, and the newest counts" {
    three_runs
    holds 'row("main").calls == 3 and .run.tags == {commit: "b"}' report
    holds '.run.id == 1' report 1
    holds '.run.id == 2' report main
    holds '.run.id == 1' report latest~2
    holds '.run.id == 3' report tag:commit=b
    run -3 profkit report mian
    says "did you mean 'main'"
    run -2 profkit import 1.out --name 42
}

@test "runs are listed, shown, tagged and deleted, and ids are never reused" {
    three_runs
    [[ $(run_names) == "main main pr" ]]
    profkit runs tag 1 host=big commit= --name first
    holds '.run.name == "first" and .run.tags == {host: "big"} and .peers[0].label == "1.out"' runs show 1
    run -2 profkit runs delete tag:commit=b
    profkit runs delete latest latest~1
    profkit import 1.out
    holds '[.runs[].id] == [1, 4]' runs
    profkit runs delete --keep 1
    [[ $(sqlite3 profkit.db 'SELECT DISTINCT run FROM stored_item UNION SELECT run FROM stored_detail') == 4 ]]
}

@test "the store is --store, else PROFKIT_STORE, and only import creates one" {
    many_peers run 1 1
    run -3 profkit report
    run -3 profkit runs delete 1
    [[ ! -e profkit.db ]]
    PROFKIT_STORE='a b?.db' profkit import run
    PROFKIT_STORE='a b?.db' profkit import run --store :memory:
    [[ $(run_names --store 'a b?.db') == app && -s :memory: ]]
}

@test "the stock sqlite3 reads statistics over peers from the views" {
    many_peers run 3 2
    profkit import run
    [[ $(sqlite3 profkit.db "SELECT self * 1e6, self_min_peer, self_max * 1e6, self_max_peer, calls_sum FROM routines WHERE name = 'f2'") == '4.0|0|6.0|2|6' ]]
}

@test "a file that is not our store is never modified" {
    many_peers run 1 1
    echo "notes" >text.db
    sqlite3 other.db 'PRAGMA journal_mode = wal; CREATE TABLE t (x)'
    profkit import run --store newer.db
    sqlite3 newer.db 'PRAGMA user_version = 99'
    before=$(cksum ./*.db*)
    for store in text.db other.db newer.db; do
        run -3 profkit import run --store $store
        run -3 profkit runs delete --keep 0 --store $store
        run -3 profkit merge $store
        run -3 profkit report --store $store
        says "left as it"
    done
    [[ $(cksum ./*.db*) == "$before" ]]
}

@test "a store on a read-only file system can be read" {
    many_peers run 2 1
    mkdir shelf
    profkit import run --store shelf/kept.db
    unshare -rm mount --bind -o ro shelf shelf || skip "this machine allows no private mounts"
    # shellcheck disable=SC2016
    run -0 unshare -rm sh -c 'mount --bind -o ro shelf shelf && "$PROFKIT" report --store shelf/kept.db --peer-ids 1 &&
                              ! "$PROFKIT" import run --store shelf/kept.db'
    says "f1"
    says "Read-only file system"
}

@test "one bad file fails the import by name and leaves nothing, unless it is skipped" {
    many_peers run 6 3
    sed -i '$d' run/app_i_4.out
    : >run/app_i_2.out
    run -3 profkit import run
    says "app_i_2.out"
    says "--skip-bad"
    [[ $(ls -A) == run ]]
    run -0 profkit import run --skip-bad
    says "app_i_4.out"
    run -0 profkit report
    says "2 ranks (2,4) are missing"
    holds '.run.peers == 4' report
}

@test "strangers in a folder are skipped in one line, and a named one is an error" {
    many_peers run 2 1
    echo "starting" | tee run/job.log run/slurm-17.out
    run -0 profkit import run
    says "skipped 2 other files"
    run -3 profkit import run/job.log
    says "not a profile"
}

@test "two files of one rank, and two kinds of file, are reported" {
    many_peers run 2 1
    cp run/app_i_1.out copy.out
    run -3 profkit import run/* copy.out
    says "app_i_1.out and copy.out both hold rank 1"
    echo "main;solve 5" >run/stacks.folded
    run -3 profkit import run
    says "2 different runs or kinds"
    says "stacks.folded"
}

@test "a pipe, a gzipped file and a list of files import like the files themselves" {
    many_peers run 2 3
    holds 'row("f3").calls == 3' report - <run/app_i_0.out
    gzip run/app_i_1.out
    printf '%s\r\n' run/* >list
    profkit import --files-from list
    holds '.run.peers == 2 and row("f3").self == 4.5e-6' report
    head -c 60 run/app_i_1.out.gz >cut.gz
    run -3 profkit import cut.gz
    says "cut short"
}

@test "a statement that SQLite refuses is called damage only if a table is not as profkit made it" {
    three_runs
    cp profkit.db altered.db
    sqlite3 profkit.db 'CREATE TRIGGER t AFTER INSERT ON stored_peer BEGIN SELECT of_a_later_sqlite(); END'
    run -3 profkit import 1.out
    says 'refused a statement'
    never_says damaged
    sqlite3 altered.db 'PRAGMA legacy_alter_table = ON; ALTER TABLE stored_peer RENAME TO other'
    run -3 profkit import 1.out --store altered.db
    says 'the store is damaged'
}
