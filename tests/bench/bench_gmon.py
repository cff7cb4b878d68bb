"""One large gmon.out, beside gprof."""
from harness import PROFKIT, measure, program, report, report_growth

large, small = program(50000), program(5000)
fresh = "rm -f profkit.db"
imported = f"{PROFKIT} import app long-run.gmon"
everything = f"{imported} && {PROFKIT} report --routines --call-graph --item all"

ours = measure(everything, large, before=fresh, memory=True)
gprof = measure("gprof -b app long-run.gmon", large, repeats=1, memory=True)
report("50,000 routines: import, flat profile, call graph; gprof -b", ours.seconds, gprof.seconds, 20)
report("  its peak memory", ours.megabytes, gprof.megabytes, 1, "MB")
report_growth("  ten times the routines", ours.seconds, measure(everything, small, before=fresh).seconds, 12)
report("50,000 routines: import, hot lines; gprof -b -l -p",
       measure(f"{imported} && {PROFKIT} report --statements", large, before=fresh).seconds,
       measure("gprof -b -l -p app long-run.gmon", large, repeats=1).seconds, 8)
report("50,000 routines: default report from the store; gprof -b -p",
       measure(f"{PROFKIT} report", large, repeats=21).seconds,
       measure("gprof -b -p app long-run.gmon", large, repeats=1).seconds, 200)
report("5,000 routines: report without a store; gprof -b -p",
       measure(f"{PROFKIT} report app long-run.gmon", small, repeats=11).seconds,
       measure("gprof -b -p app long-run.gmon", small).seconds, 2)
