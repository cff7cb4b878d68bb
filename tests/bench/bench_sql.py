"""Joins in `profkit sql`, on 50,000 routines beside 5,000; and plain scans beside the release."""
from harness import FRESH, PROFKIT, measure, measure_builds, program, report, report_growth, scaled

JOINS = {
    "two runs by name": "routines a LEFT JOIN routines b ON b.run = 2 AND b.name = a.name WHERE a.run = 1",
    "two runs by line": "lines a JOIN lines b USING (file, line, routine) WHERE a.run = 1 AND b.run = 2",
    "arcs to routines": "arcs JOIN routines USING (run) WHERE run = 1 AND callee_id = routine_id",
    "two peer tables": "peer_routines a JOIN peer_routines b USING (peer, id) WHERE a.run = 1 AND b.run = 2",
}

folders = [program(scaled(50000, 240)), program(scaled(5000, 24))]
for folder in folders:
    measure_builds("profkit import app long-run.gmon && profkit import app long-run.gmon", folder, 0, FRESH)
for name, join in JOINS.items():
    command = f"{PROFKIT} sql --store bench-today.db 'SELECT count(*) FROM {join}'"
    large, small = (measure(command, folder, 3).seconds for folder in folders)
    report_growth(f"ten times the routines: sql, {name}", large, small, 14)
for table, figure in ("routines", "self"), ("lines", "self_sum"), ("peer_routines", "self"):
    costs = measure_builds(f"profkit sql 'SELECT sum({figure}) FROM {table} WHERE run = 1'", folders[0])
    if costs.release:
        report(f"sql, a sum over {table}; the release", costs.today.seconds, costs.release.seconds)
