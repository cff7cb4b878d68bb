"""Each command on a program of 50,000 routines, beside one of 5,000."""
from harness import PROFKIT, measure, program, report_growth

COMMANDS = ["report --all --format json", "report --call-trace --item all", "report --format html",
            "annotate routine_7", "diff 1 2", "check --baseline 1 2", "history routine_7", "export --to pprof",
            "export --to callgrind", "export --to flamegraph", "export --to dot",
            "sql 'SELECT count(*) FROM routines'", "merge profkit.db --store copy.db"]

folders = [program(50000), program(5000)]
for folder in folders:
    measure(f"{PROFKIT} import app long-run.gmon && {PROFKIT} import app long-run.gmon", folder, 1, "rm -f profkit.db")
for command in COMMANDS:
    large, small = (measure(f"{PROFKIT} {command}", folder, 3, "rm -f copy.db", memory=True) for folder in folders)
    report_growth(f"ten times the routines: {command}", large.seconds, small.seconds, 12)
    report_growth("  its peak memory", large.megabytes, small.megabytes, 12, "MB")
