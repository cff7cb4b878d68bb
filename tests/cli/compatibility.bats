#!/usr/bin/env bats
# Stores and raw files of every released version keep giving the figures that went into them.
load helpers
load peers

OLD=$TESTDATA/compatibility/1

interval_summaries() {
    holds '.run.peers == 2 and (row("time step") | .calls == 50 and .total == 1.5 and .min == 1 and .max_peer == 0)
           and (row("main") | .self == 1.75 and .percent == 81.25) and row("worker").peers == 1' report "$@"
    holds '.loops[0] | .iterations == 4000 and .chunks == 100 and .total == 0.7' report "$@" --loops
    holds '.call_trace[2] | .path == "/main/time step.DO_LOOP" and .total == 0.7' report "$@" --call-trace forward
}

interval_details() {
    holds 'row("worker") | .thread == 1 and .self == 0.700000001' report "$@" --peer-ids 0 --threads split
    holds '[.comm_peers[] | [.peer, .remote_peer, .type, .bytes, .idle]] | sort ==
           [[0, 1, "send", 40000, 0], [1, 0, "receive", 40000, 0.9]]' report "$@" --comm-peers
}

sampling_figures() {
    holds 'row("main").total == 2 and .statements[0].line == 41 and .statements[0].self == 1.5' report "$@" --all
}

@test "raw files of version 1" {
    interval_summaries "$OLD"/solver_i_?.out
    interval_details "$OLD"/solver_i_?.out
    sampling_figures "$OLD/solver_s_0.out"
}

every_stored_run() {
    interval_summaries tag:commit=abc
    interval_details interval
    interval_summaries summary
    sampling_figures sampling
    holds '.call_graph[0] | .callee == "heavy" and .calls == 3 and .self == 0.36' report gmon --call-graph --statistics per-peer
    holds '.statements | length == 1500 and all(.count == .line)' report counts --statements
    [[ $(sqlite3 profkit.db 'SELECT sum(count) FROM line_counts') == $((1500 * 1501 / 2)) ]]
}

@test "a store of version 1 is read without being changed, and takes new runs" {
    gunzip <"$OLD/store.db.gz" >profkit.db
    [[ $(sqlite3 profkit.db 'PRAGMA user_version') == 1 ]]
    every_stored_run
    cmp profkit.db <(gunzip <"$OLD/store.db.gz")
    profkit import "$OLD/solver_s_0.out" --name new
    every_stored_run
}

@test "a store of version 2, with columns and counters" {
    gunzip <"$TESTDATA/compatibility/2/store.db.gz" >profkit.db
    [[ $(sqlite3 profkit.db 'PRAGMA user_version') == 2 ]]
    every_stored_run
    holds 'row("heavy") | .calls == 3 and .self == 0.36' report gmon-twice --peer-ids 1
    holds '.call_graph[0] | .callee == "heavy" and .calls == 3 and .self == 0.36' report gmon-twice --call-graph --peer-ids 1
    holds 'row("solve") | .self == 31 and .total == 41' report counters --counter D1mr
}

@test "a store of version 1 can be merged" {
    gunzip <"$OLD/store.db.gz" >old.db
    profkit merge old.db
    every_stored_run
}

@test "killed as it migrates a store of version 1, an import leaves that version or the whole new one" {
    many_peers run 4 2000
    python3 "$ROOT/tests/cli/interrupt_migration.py" "$PROFKIT" run "$OLD/store.db.gz" 15
}
