#!/usr/bin/env bats
# Combining stores, and importing one run in shards.
load helpers
load peers

# Ranks that differ in their routines, threads and messages.
uneven_run() {
    for rank in {0..6}; do
        peer "run/app_i_$rank.out" "$rank" "ranks 7" "stat elapsed_time $((900 + rank))" \
            "path id=1 name=main calls=1 self=$((rank % 3))" "path id=2 parent=1 name=only$((rank % 4)) calls=2 self=$((50 + rank))" \
            "path id=3 parent=1 name=cells event=do_loop calls=3 iterations=$rank self=7" \
            "comm event=send remote=$(((rank + 1) % 7)) file=a.c line=$((rank % 2 + 1)) count=5 bytes=40 active=9 idle=$rank" \
            "thread $((rank % 2 + 1))" "path id=1 name=worker calls=$rank self=$((rank * 7 % 5))"
    done
}

same_reports() {
    for controls in "" "--statistics per-peer" "--threads split" "--peer-ids 1-3,6 --statistics sum"; do
        # shellcheck disable=SC2086
        same <(profkit report --all $controls --format json --store single.db | jq 'del(.run.id)') \
            <(profkit report --all $controls --format json | jq -e 'select(.routines | length > 0) | del(.run.id)')
    done
}

@test "merging gathers runs without duplicates, in the order of their import" {
    many_peers run 2 3
    profkit import run --name old --store a.db --tag commit=1
    sqlite3 a.db 'UPDATE stored_run SET imported = imported - 60'
    profkit import run --name new --store b.db
    cp a.db copy.db
    run -0 profkit merge b.db a.db copy.db
    says "Added 2 runs; 1 was in the store already"
    profkit merge a.db b.db profkit.db
    [[ $(run_names) == "old new" ]]
    holds '.run.name == "old" and row("f3").self == 6e-6' report tag:commit=1 --peer-ids 1
}

@test "a failed merge changes nothing" {
    many_peers run 1 1
    profkit import run --store a.db
    run -3 profkit merge a.db absent.db
    says "absent.db"
    [[ ! -e profkit.db ]]
}

@test "shards imported under mpirun give every report of a single import" {
    needs mpirun.mpich
    uneven_run
    profkit import run --store single.db
    PROFKIT_STORE="" mpirun.mpich -n 4 "$PROFKIT" import --shard auto run
    run -0 profkit merge profkit-shard-{3,1,0,2}.db
    says "1 joined from 4 shards"
    same_reports
}

@test "shards in one store are joined there, even when some got no files" {
    uneven_run
    profkit import run --store single.db
    for shard in {0..8}; do SLURM_PROCID=$shard SLURM_NTASKS=9 profkit import --shard auto run --store profkit.db; done
    run -0 profkit report
    says "only shard 8/9"
    profkit merge profkit.db
    [[ $(run_names) == app ]]
    same_reports
}

@test "a missing shard is named, and shards of another run do not stand in for it" {
    uneven_run
    for shard in 0 1 3; do profkit import --shard $shard/4 run --store 's{shard}.db'; done
    sed -i 's/calls=2/calls=3/' run/*
    profkit import --shard 2/4 run --store rerun.db
    run -3 profkit merge s?.db rerun.db
    says "shard 2 of 4 is missing"
    profkit merge s?.db --allow-missing-shards
    run -0 profkit report
    says "shard 2 of 4 is missing"
    says "2 ranks (3-4) are missing"
    run -2 profkit import --shard 4/4 run
}

@test "--summary-only keeps the statistics and says what needs the peers" {
    uneven_run
    profkit import run --store single.db
    for shard in 0 1; do profkit import --shard $shard/2 run --summary-only --store 's{shard}.db'; done
    profkit merge s?.db
    profkit merge s?.db
    [[ $(run_names) == app && $(sqlite3 profkit.db 'SELECT count(*) FROM stored_detail') == 0 ]]
    holds 'row("main") | unknown("self_per_call")' report
    kept='del(.run.id, .routines[].self_per_call, .routines[].total_per_call)'
    same <(profkit report --routines --call-graph --call-trace --format json --store single.db | jq "$kept") \
        <(profkit report --routines --call-graph --call-trace --format json | jq "$kept")
    run -3 profkit report --peer-ids 1
    says "--summary-only"
}
