#!/usr/bin/env bats
# Expected figures are worked out from the files in solver.bash.
load helpers
load solver

setup_file() {
    cd "$BATS_FILE_TMPDIR" && solver_store
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/profkit.db" .
}

# gives QUERY ROW...: the result's rows, as CSV.
gives() {
    local query=$1
    shift
    diff <(printf '%s\n' "$@") <(profkit sql "$query" --format csv | tail -n +2)
}

# two_events RANK: perf's samples. solve has 0.5 s and 6 faults, more by 10 on rank 1; main 2 s and 1; touch only 3 faults.
two_events() {
    printf 'app 7 1.0: %s: \n\t10 %s+0x1 (/app)\n\n' '500000000 cpu-clock:u' solve '2000000000 cpu-clock:u' main \
        "$((6 + 10 * $1)) page-faults:u" solve '1 page-faults:u' main '3 page-faults:u' touch
}

manual_query() {
    awk -v wanted="$1" '/^```$/ { inside = 0 } inside; /^```sql$/ { inside = ++seen == wanted }' "$ROOT/docs/sql.md"
}

@test "the manual's queries give the right rows" {
    [[ $(grep -c '^```sql$' "$ROOT/docs/sql.md") == 11 ]]
    gives "$(manual_query 1 | sed 's/DESC/DESC, name/')" solve,6,66.7 MPI_Allreduce,1,11.1 main,1,11.1 halo,0.75,8.3 MPI_Send,0.25,2.8
    gives "$(manual_query 2 | sed 's/LIMIT 10/LIMIT 1/')" solve,3,6,3
    gives "$(manual_query 3)" a1,3,10 b2,6,10
    gives "$(manual_query 4)" halo,1000005,749.99625001875
    gives "$(manual_query 5)" solve,3000000,2.25 main,15,0.75
    gives "$(manual_query 6)" main/solve,18 main,3 main/MPI_Allreduce,3 main/solve/halo,1.5 main/halo,0.75 \
        main/solve/halo/MPI_Send,0.75
    gives "$(manual_query 7)" MPI_Allreduce,1,2,0,1 solve,6,7,2,1
    gives "$(manual_query 8)" 2,0.25,8.75 1,1.25,7.75 0,2.25,6.75
    gives "$(manual_query 9)" node1,1,7 node0,2,5.5
    gives "$(manual_query 10)" 2,0,24000,240 1,2,16000,160 0,1,8000,80
    two_events 0 | profkit import - >/dev/null
    gives "$(manual_query 11)" solve,12 main,0.5
}

@test "the manual lists exactly the store's views and their columns" {
    # shellcheck disable=SC2016 # Markdown's backquotes
    diff <(sed -nE 's/^\| `([a-z_]+)` \| `([a-z_ ]+)` \|.*/\1 \2/p' "$ROOT/docs/sql.md" | sort) \
        <(profkit sql --tables --format csv | tail -n +2 | grep -vE '^(peer|thread|counter)_' | tr -d '"' | sed -E 's/, ?/ /g' | sort)
}

@test "each view and table of figures has a twin with the counter, and the same rows for the primary one" {
    profkit sql --tables --format csv | tr -d '"' >tables
    [[ $(grep -c '^counter_' tables) == 15 && $(grep -cE '^(peer|thread)_counter_' tables) == 28 ]]
    same <(sed -n 's/counter_//; s/ counter, counter_number,//p' tables | sort) \
        <(grep -vE 'counter|^(runs|latest_run|tags|facts|notes|peers|name),' tables | sort)
    gives "SELECT counter, self FROM peer_counter_routines WHERE run = 1 AND peer = 2 AND name = 'solve'" time,4
}

@test "every counter is in the views, with its unit, spreads and peers" {
    mkdir job && two_events 0 >job/0.txt && two_events 1 >job/1.txt
    two_events 2 | awk -v RS= -v ORS='\n\n' /cpu-clock/ >job/2.txt
    profkit import job >/dev/null
    gives "SELECT counter, counter_number, unit, peers, self_sum FROM counters WHERE run = 3" \
        cpu-clock:u,0,seconds,3,7.5 page-faults:u,1,page-faults,2,30
    local faults="run = 3 AND counter = 'page-faults:u'"
    gives "SELECT name, self, self_min, self_max_peer, self_squares FROM counter_routines WHERE $faults AND self > 1
           ORDER BY name" solve,11,6,1,292 touch,3,3,0,18
    gives "SELECT min, max FROM counter_spreads JOIN counter_paths USING (run, counter, id)
           WHERE $faults AND view_name = 'paths' AND figure = 'self' AND name = 'solve'" 6,16
    gives "SELECT peer, self FROM thread_counter_routines WHERE $faults AND name = 'solve'" 0,6 1,16
    gives "SELECT name, self FROM routines WHERE run = 3 AND self > 0 ORDER BY name" main,2 solve,0.5
    gives "SELECT sum(self) FROM peer_routines WHERE run = 3" 7.5
    [[ $(sqlite3 profkit.db "SELECT self_sum FROM counter_routines WHERE $faults AND name = 'solve'") == 22.0 ]]
}

@test "a version-1 store has the counter views, in place and once migrated" {
    gunzip <"$TESTDATA/compatibility/1/store.db.gz" >profkit.db
    local query="SELECT counter, counters.unit, r.self FROM counters JOIN counter_routines r USING (run, counter)
                 JOIN runs u ON u.id = run WHERE u.name = 'interval' AND r.name = 'main'"
    gives "$query" time,seconds,1.75
    gives "SELECT count(*), count(counter) FROM counter_line_counts" 1500,0
    cmp profkit.db <(gunzip <"$TESTDATA/compatibility/1/store.db.gz")
    profkit runs tag interval a=b
    [[ $(sqlite3 profkit.db "$query") == 'time|seconds|1.75' ]]
}

@test "a side of a join that is searched often gives the rows of one that is searched once" {
    gives "SELECT count(*), count(b.id), sum(b.self) FROM peer_routines a LEFT JOIN thread_routines b
           ON b.run = a.run + 1 AND b.peer = a.peer AND b.name = upper(a.name) COLLATE NOCASE" 30,15,27
    gives "SELECT count(*) FROM paths a JOIN paths b ON b.run = a.run AND b.parent IS a.parent WHERE a.run = 1" 12
    gives "SELECT count(*) FROM routines WHERE name IN ('main', 'solve', 'halo') OR run = 1" 8
    gives "SELECT count(*) FROM peers a JOIN routines b ON b.run = a.run || ''" 30
}

@test "the stock shell reads every view" {
    for view in $(sqlite3 profkit.db "SELECT name FROM sqlite_master WHERE type = 'view'"); do
        sqlite3 profkit.db "SELECT * FROM $view" >/dev/null
    done
    [[ $(sqlite3 profkit.db "SELECT name, unit, peers FROM latest_run") == 'after|seconds|3' ]]
    [[ $(sqlite3 profkit.db "SELECT min, min_peer, max, max_peer, round(squares, 6) FROM spreads JOIN routines USING (run, id)
        WHERE run = 1 AND view_name = 'routines' AND figure = 'self' AND name = 'solve'") == '2.0|0|4.0|2|29.0' ]]
    [[ $(sqlite3 profkit.db "SELECT count(*) FROM stored_spread") == $(sqlite3 profkit.db "SELECT count(*) FROM spreads") ]]
    [[ $(sqlite3 profkit.db "SELECT call, routine, line, bytes_sum FROM comm_statements WHERE run = 1") == 'MPI_Send|halo|7|48000' ]]
    [[ $(sqlite3 profkit.db "SELECT sent, count_sum FROM comm_variables WHERE run = 1") == 'edge|300' ]]
}

@test "in the stock shell, each side of a self-join has its own run" {
    [[ $(sqlite3 profkit.db "SELECT count(*), sum(a.run), sum(b.run) FROM peers a JOIN peers b USING (peer)
                             WHERE a.run = 1 AND b.run = 2") == '3|3|6' ]]
    [[ $(sqlite3 profkit.db "SELECT a.self, b.self FROM routines a JOIN routines b USING (name)
                             WHERE a.run = 1 AND b.run = 2 AND name = 'solve'") == '3.0|6.0' ]]
}

@test "every per-peer table adds up to its view, under the same names" {
    profkit import "$TESTDATA/timers/arcane.log" >/dev/null
    printf 'SF:a.c\nDA:1,5\nDA:2,7\nend_of_record\n' | profkit import - >/dev/null
    printf 'profkit-raw 1\nmethod sampling\nperiod 1000\npath id=1 name=f file=a.c line=3 samples=4\nend\n' |
        profkit import - >/dev/null
    while read -r view keys figure summed; do
        gives "SELECT count(*) > 0, total(abs(parts - $summed) > 1e-9 OR parts IS NULL) FROM $view LEFT JOIN
               (SELECT run, $keys, sum($figure) AS parts FROM peer_$view GROUP BY run, $keys) USING (run, $keys)" 1,0
    done <<'END'
routines id,routine_id,name,symbol self self_sum
arcs caller_id,caller,callee_id,callee children children_sum
paths id,routine_id,name total total_sum
lines file,line,routine self self_sum
line_counts file,line count count
loops id,name chunks chunks_sum
comm_peers type,remote_peer bytes bytes_sum
comm_statements type,call,routine,file,line count count_sum
comm_variables type,sent active active_sum
process_statistics name coalesce(time,count) sum
END
}

@test "the views unfold a large run's stretches" {
    { echo SF:a.c && seq 5000 | sed 's/.*/DA:&,&/' && echo end_of_record; } | profkit import - >/dev/null
    gives "SELECT count(*) > 0 FROM stored_stretch" 1
    gives "SELECT file, count(DISTINCT id), sum(count), sum(count = line) FROM line_counts" a.c,5000,12502500,5000
    seq 2000 | sed 's/.*/main;f& &/' | profkit import - >/dev/null
    gives "SELECT count(*), sum(self_sum), sum(callee = 'f' || CAST(self_sum AS INTEGER)), unit
           FROM arcs JOIN runs ON runs.id = run WHERE run = 4 AND caller = 'main'" 2000,2001000,2000,samples
}

@test "threads are apart in thread tables, and folded by the run's rule in peer tables" {
    for timer in real virtual; do
        printf 'profkit-raw 1\nmethod interval\ntimer %s\npath id=1 name=f calls=1 self=2000000000
thread 1\npath id=1 name=f calls=2 self=3000000000\nend\n' "$timer" | profkit import - --name "$timer" >/dev/null
    done
    gives "SELECT thread, self, calls FROM thread_routines WHERE run = run_id('real')" 0,2,1 1,3,2
    gives "SELECT self, calls FROM peer_routines WHERE run IN (3, 4) ORDER BY run" 3,3 5,3
}

@test "narrowed scans, alternatives and self-joins lose no rows" {
    gives "SELECT count(*) FROM peer_routines" 30
    gives "SELECT count(*) FROM peer_routines WHERE run = 1 OR peer = 2" 20
    gives "SELECT count(*) FROM peer_routines WHERE run = '1' AND peer = 1.0" 5
    gives "SELECT count(*) FROM peer_routines WHERE run = 9 OR peer = 0.5 OR peer = NULL" 0
    gives "SELECT b.self - a.self FROM peer_routines a JOIN peer_routines b USING (run, id)
           WHERE run = 1 AND a.peer = 0 AND b.peer = 2 AND a.name = 'solve'" 2
}

@test "a summary-only run is named, not passed over" {
    solver_files brief 0
    profkit import brief --summary-only >/dev/null
    run -0 profkit sql 'SELECT max(run) FROM peer_routines'
    says 'run 3 was stored with --summary-only'
}

@test "damaged detail is an error" {
    sqlite3 profkit.db "UPDATE stored_detail SET packed = x'0102030405' WHERE rank = 1"
    run -3 profkit sql 'SELECT * FROM peer_routines'
    says damaged
}

@test "a query comes from an argument, a file or standard input" {
    printf '\xef\xbb\xbf-- saved on Windows\r\nSELECT count(*) AS n\r\nFROM runs; -- done\r\n' >count.sql
    [[ $(profkit sql --file count.sql --format csv) == $'n\n2' ]]
    [[ $(profkit sql count.sql --format csv) == $'n\n2' ]]
    [[ $(profkit sql --format csv <count.sql) == $'n\n2' ]]
    [[ $(profkit sql - --format csv <count.sql) == $'n\n2' ]]
    [[ $(profkit sql "$(tail -c +4 count.sql)" --format csv) == $'n\n2' ]]
    run -3 profkit sql --file absent.sql
    run -3 profkit sql absent.sql
    says 'absent.sql: No such file'
}

@test "values keep their types, and repeated names stay apart" {
    holds '.rows == [{a: 1, a_2: 0.5, b: null, c: "x"}]' sql "SELECT 1 AS a, 0.5 AS a, NULL AS b, 'x' AS c"
    gives 'SELECT 9223372036854775807, -3' 9223372036854775807,-3
    run -0 profkit sql 'SELECT 1.0 / 3 AS third, NULL AS unknown, 12345678.9 AS large'
    [[ ${lines[-1]} =~ 0\.333333\ +NULL\ +12345679$ ]]
    run -0 profkit sql "SELECT 'a' || char(27) || '|b' AS \"$(printf 'x\033')\"" --format markdown
    never_says $'\033'
}

@test "nothing can be written" {
    for statement in 'DELETE FROM stored_run' 'DELETE FROM runs' 'DROP VIEW runs' 'CREATE TEMP TABLE t (a)' \
        "ATTACH 'other.db' AS other" 'PRAGMA user_version = 9' 'PRAGMA journal_mode = WAL' \
        'PRAGMA query_only = OFF' 'COMMIT' 'DELETE FROM peer_routines'; do
        run -2 profkit sql "$statement"
        says 'only reads'
    done
    for statement in "VACUUM INTO 'other.db'" 'DELETE FROM stored_tag RETURNING key'; do
        run -2 profkit sql "$statement"
        [[ $output == *'only reads'* || $output == *'syntax error'* ]] # the second from a SQLite too old for them
    done
    run -2 profkit sql 'SELECT 1; DELETE FROM stored_run'
    run -2 profkit sql "SELECT load_extension('x')"
    cmp profkit.db "$BATS_FILE_TMPDIR/profkit.db"
    [[ $(ls) == profkit.db ]]
}

@test "mistakes get their cause and a suggestion" {
    run -2 profkit sql 'SELECT * FROM routine'
    says "did you mean 'routines'?"
    run -2 profkit sql 'SELECT r.slef FROM routines r'
    says "did you mean 'self'?"
    run -2 profkit sql 'SELECT peer FROM routines'
    says 'profkit sql --tables'
    run -2 profkit sql 'SELEC 1'
    says 'syntax error'
    run -2 profkit sql "SELECT 'a' REGEXP '('"
    says "the pattern '(' is wrong"
    run -3 profkit sql "SELECT run_id('befor')"
    says "did you mean 'before'?"
    run -2 profkit sql SELECT 1
    says 'in quotes'
    run -2 profkit sql ' ; '
    says empty
    run -3 profkit sql 'SELECT 1' --store absent.db
    [[ ! -e absent.db ]]
}
