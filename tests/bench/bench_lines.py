"""Import and top lines of a tracefile with 2 million counted lines, beside `lcov --summary`."""
import json
import random
import subprocess
import sys
from pathlib import Path

from harness import PROFKIT, cached, measure, report

SOURCES = 2000
LINES_EACH = 1000
HOTTEST = {"file": "/build/src/part7/unit1507.c", "line": 1001, "count": 6_000_000_000}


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
    folder = cached("tracefile", write_tracefile)
    top_lines = f"{PROFKIT} report --store lines.db --statements"
    ours = measure(f"{PROFKIT} import --store lines.db large.info && {top_lines}", folder, before="rm -f lines.db")
    answer = subprocess.check_output(f"{top_lines} --item 1 --format json", shell=True, cwd=folder)
    first = json.loads(answer)["statements"][0]
    if {key: first[key] for key in HOTTEST} != HOTTEST:
        sys.exit(f"wrong hottest line: {first}")
    peer = measure("lcov --summary large.info", folder, repeats=3)
    report("import and top lines, 2 million lines; lcov --summary", ours.seconds, peer.seconds, 5)


main()
