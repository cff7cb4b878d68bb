"""Each command on a program of 50,000 routines, beside one of 5,000 and the release."""
from harness import FRESH, measure_builds, program, report_growth, report_release, scaled

COMMANDS = ["report --all --format json", "report --call-trace --item all", "report --format html",
            "annotate routine_7", "diff 1 2", "check --baseline 1 2", "history routine_7", "export --to pprof",
            "export --to callgrind", "export --to flamegraph", "export --to dot",
            "sql 'SELECT count(*) FROM routines'", "merge $PROFKIT_STORE --store copy.db"]

folders = [program(scaled(50000, 240)), program(scaled(5000, 24))]
for folder in folders:
    measure_builds("profkit import app long-run.gmon && profkit import app long-run.gmon", folder, 0, FRESH)
for command in COMMANDS:
    large, small = (measure_builds(f"profkit {command}", folder, 3, "rm -f copy.db") for folder in folders)
    report_growth(f"ten times the routines: {command}", large.today.seconds, small.today.seconds, 12)
    report_growth("  its peak memory", large.today.megabytes, small.today.megabytes, 12, "MB")
    report_release(large)
