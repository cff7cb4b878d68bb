"""One gmon.out, beside gprof and the release."""
import subprocess
from pathlib import Path

from harness import FRESH, ROOT, cached, measure, measure_builds, program, report, report_growth, report_release, scaled

LARGE, SMALL = scaled(50000, 240), scaled(5000, 24)
DRIVER = ROOT.parent / "shared/programs/json-driver/main.cpp"
IMPORT = "profkit import app long-run.gmon"


def whole_report() -> None:
    command = f"{IMPORT} && profkit report --routines --call-graph --item all"
    costs = measure_builds(command, program(LARGE), before=FRESH)
    gprof = measure("gprof -b app long-run.gmon", program(LARGE), repeats=1, memory=True)
    report(f"{LARGE:,} routines: import, flat profile, call graph; gprof -b", costs.today.seconds, gprof.seconds, 40)
    report("  its peak memory", costs.today.megabytes, gprof.megabytes, 1, "MB")
    report_release(costs, 2)
    smaller = measure_builds(command, program(SMALL), before=FRESH)
    report_growth("  ten times the routines", costs.today.seconds, smaller.today.seconds, 12)


def hot_lines() -> None:
    costs = measure_builds(f"{IMPORT} && profkit report --statements", program(LARGE), before=FRESH)
    gprof = measure("gprof -b -l -p app long-run.gmon", program(LARGE), repeats=1)
    report(f"{LARGE:,} routines: import, hot lines; gprof -b -l -p", costs.today.seconds, gprof.seconds, 25)
    report_release(costs, 2)


def stored_report() -> None:
    """Reads the stores that hot_lines left."""
    costs = measure_builds("profkit report", program(LARGE), repeats=21)
    gprof = measure("gprof -b -p app long-run.gmon", program(LARGE), repeats=1)
    report(f"{LARGE:,} routines: default report from the store; gprof -b -p", costs.today.seconds, gprof.seconds, 200)
    report_release(costs)


def direct_report(work: str, folder: Path, profile: str) -> None:
    gprof = measure(f"gprof -b -p app {profile}", folder, repeats=11)
    for form in ("table", "json"):
        costs = measure_builds(f"profkit report app {profile} --format {form}", folder, repeats=11)
        report(f"{work}: report without a store, as {form}; gprof -b -p", costs.today.seconds, gprof.seconds, 1)
        report_release(costs)


def profile_driver(folder: Path) -> None:
    subprocess.run(["c++", "-std=c++17", "-O2", "-g", "-pg", DRIVER, "-o", "app"], cwd=folder, check=True)
    subprocess.run(["./app", str(scaled(40))], cwd=folder, check=True, stdout=subprocess.DEVNULL)


whole_report()
hot_lines()
stored_report()
direct_report(f"{SMALL:,} routines", program(SMALL), "long-run.gmon")
if DRIVER.exists():
    direct_report("a C++ program", cached("driver", profile_driver), "gmon.out")
else:
    print("(the C++ program is not beside the checkout)")
