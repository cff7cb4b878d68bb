"""Import and top lines of a tracefile with 2 million counted lines, beside `lcov --summary`."""
import json
import random
import subprocess
import sys
from pathlib import Path

from harness import FRESH, PROFKIT, cached, measure, measure_builds, report, report_release, scaled

SOURCES = scaled(2000)
LINES_EACH = 1000
HOT_SOURCE = 1507 % SOURCES
HOTTEST = {"file": f"/build/src/part{HOT_SOURCE % 50}/unit{HOT_SOURCE}.c", "line": 1001, "count": 6_000_000_000}


def write_tracefile(folder: Path) -> None:
    chance = random.Random(1)
    with open(folder / "large.info", "w") as out:
        for source in range(SOURCES):
            path = f"/build/src/part{source % 50}/unit{source}.c"
            out.write(f"TN:\nSF:{path}\n")
            for routine in range(LINES_EACH // 50):
                name = f"unit{source}_step{routine}"
                out.write(f"FN:{routine * 100 + 1},{name}\nFNDA:{chance.randrange(10_000)},{name}\n")
            for line in range(1, 2 * LINES_EACH, 2):
                count = 0 if chance.random() < 0.3 else int(10 ** chance.uniform(0, 8))
                planted = (path, line) == (HOTTEST["file"], HOTTEST["line"])
                out.write(f"DA:{line},{HOTTEST['count'] if planted else count}\n")
            out.write("end_of_record\n")


def main() -> None:
    folder = cached(f"tracefile-{SOURCES}", write_tracefile)
    costs = measure_builds("profkit import large.info && profkit report --statements", folder, before=FRESH)
    top_lines = f"{PROFKIT} report --store bench-today.db --statements"
    answer = subprocess.check_output(f"{top_lines} --item 1 --format json", shell=True, cwd=folder)
    first = json.loads(answer)["statements"][0]
    if {key: first[key] for key in HOTTEST} != HOTTEST:
        sys.exit(f"wrong hottest line: {first}")
    peer = measure("lcov --summary large.info", folder, repeats=3)
    report(f"import and top lines, {SOURCES * LINES_EACH:,} lines; lcov --summary", costs.today.seconds, peer.seconds, 5)
    report_release(costs)


main()
