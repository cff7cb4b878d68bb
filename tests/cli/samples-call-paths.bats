#!/usr/bin/env bats
# Files written by Score-P and HPCToolkit. The figures are those of the SOURCES.md beside them.
# shellcheck disable=SC2016 # the names of OpenMP's regions
load helpers
load call-paths

setup() {
    needs_samples
    cd "$BATS_TEST_TMPDIR" || return
}

# A sum of times that were each rounded to a nanosecond.
IS='def is($seconds): near($seconds; 2e-8);'

# cube_holds NAME PATHS FILTER: imports the sample, which has that many call paths.
cube_holds() {
    profkit import "$SAMPLES/cube/$1.cubex"
    holds ".rows[0].paths == $2" sql 'SELECT count(*) AS paths FROM paths'
    sums_hold "$IS $3"
}

@test "Score-P 9, C++" {
    cube_holds time-p4 46 '(row("bg_time").total | is(3.384150817)),
        (row("bg::Vector<double>::operator()(int)") | (.self | is(0.735012720)) and .calls == 16814000),
        (row("MPI_Bcast") | (.self | is(0.009283460)) and .calls == 400 and .max_peer == 3 and (.max | is(0.003073478)))'
    holds '.rows[0].paths == 11' sql "SELECT count(*) AS paths FROM paths WHERE name = 'bg::Vector<double>::operator()(int)'"
    sums_hold 'row("bg_time").total == 24800000' --counter bytes_sent
}

@test "each cell of Cube's own dumps, but for the shortest and longest visit" {
    profkit import "$SAMPLES/cube/time-p4.cubex"
    profkit sql 'SELECT * FROM peer_counter_paths' --format json >rows
    run -0 python3 "$ROOT/tests/cli/check_cube_dump.py" "$SAMPLES"/cube/time-p4.{cubex,excl.csv,incl.csv} <rows
    [[ $output == $((2 * 46 * 4 * 8)) ]]
}

@test "Score-P 1.4, big-endian" {
    cube_holds kripke-p8 14 '(row("PARALLEL").total | is(148.631509911)), row("MPI_Testany").calls == 169025,
        (row("LTimes") | (.self | is(59.994445453)) and .calls == 8000),
        (row("Sweep") | (.self | is(18.810821844)) and (.total | is(27.75082116)) and .max_peer == 5 and (.max | is(2.502830507)))'
}

@test "Score-P with OpenMP, and wrong tar checksums" {
    cube_holds bt-mz-p2 127 '(row("bt-mz_B.x").total | is(400.532390339)),
        (row("!$omp do @z_solve.f90:51") | (.self | is(72.500254604)) and .calls == 51456)'
    holds "$IS"'(.rows[0].total | is(62.079900228)), (.rows[1].total | is(46.111874859)), .rows[1].calls == 0' \
        sql "SELECT total, calls FROM thread_routines WHERE name = 'bt-mz_B.x' AND peer = 0 ORDER BY thread"
    sums_hold 'row("bt-mz_B.x").total == 303912264' --counter bytes_sent
}

@test "Score-P 1.3, compressed" {
    cube_holds mm-compressed 4 'def is($seconds): near($seconds; 1e-9); (row("main") | (.total | is(3.141e-05)) and (.self | is(1.2488e-05))),
        (row("init_mat") | (.self | is(1.2865e-05)) and .calls == 2), (row("mat_mul").self | is(3.829e-06))'
}

@test "HPCToolkit, one thread" {
    holds '.run.threads == 1 and .run.self == 1.210259 and row("spinsleep").self == 1.210259 and row("caller").total == 0.605316' \
        report "$SAMPLES/hpctoolkit/small"
}

@test "HPCToolkit, OpenMP and an inlined routine" {
    holds '.run.threads == 4 and .run.self == 3.973308 and row("main").total == 0.994165,
           [row("main._omp_fn.0", "func2", "func1", "test_separated_loops_helper").self] == [1.244893, 0.969450, 0.640953, 0.992777]' \
        report "$SAMPLES/hpctoolkit/loops" --inlines
    holds '([.statements[].self] | add | near(3.973308; 1e-9)), .loops[0].total == 3.973308' \
        report "$SAMPLES/hpctoolkit/loops" --statements --loops
}

@test "HPCToolkit, MPI" {
    profkit import "$SAMPLES/hpctoolkit/cpi"
    sums_hold '.run.peers == 4, ([.routines[].self] | add | near(0.325975; 1e-9)),
               row("pthread_spin_lock [libpthread-2.28.so]").self == 0.099696'
    holds '.rows | from_entries | .main == 0.087568 and .["PMPI_Reduce [libmpi.so.40.30.1]"] == 0.058490 and .MPI_Finalize == 0.029078' \
        sql 'SELECT name, total AS value FROM thread_routines WHERE peer = 0 AND thread = 0'
    holds '.rows[0].threads == 8' sql 'SELECT count(*) AS threads FROM (SELECT DISTINCT peer, thread FROM thread_routines)'
}
