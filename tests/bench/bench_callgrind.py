"""Import and report of a Callgrind file of over 50 MB, beside callgrind_annotate."""
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import TextIO

from harness import PROFKIT, cached, measure, report, report_growth, scaled

EVENTS = "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw"
ROUTINES = scaled(3000, least=20)
LINES_EACH = 30
INSTRUCTIONS_A_LINE = 4
PARTS = 10
HOT_ROUTINE = 7
HOT_COST = 5_000_000_000


def cost_line(chance: random.Random, runs: int) -> list[int]:
    """As in real files, most instructions have one to three figures, and a few have misses."""
    kind = chance.random()
    if kind < 0.45:
        return [runs]
    if kind < 0.7:
        return [runs, runs]
    if kind < 0.85:
        return [runs, 0, runs]
    return [runs, runs, 0, *(chance.randrange(3) for _ in range(6))]


def write_routine(out: TextIO, routine: int, first_part: bool, chance: random.Random, totals: list[int]) -> None:
    """Callees have lower numbers, and so are named already."""
    file_name = f" /build/src/unit{routine // 20}.c" if first_part and routine % 20 == 0 else ""
    name = f" step{routine}" if first_part else ""
    out.write(f"\nfl=({routine // 20}){file_name}\nfn=({routine}){name}\n")
    planted = HOT_COST if routine == HOT_ROUTINE else 1
    out.write(f"{hex(0x1000 + routine * 1024)} {routine % 20 * 50 + 1} {planted}\n")
    totals[0] += planted
    for line in range(LINES_EACH):
        runs = int(10 ** chance.uniform(1, 6))
        for instruction in range(INSTRUCTIONS_A_LINE):
            costs = cost_line(chance, runs)
            out.write(f"+4 {'*' if instruction else '+1'} {' '.join(map(str, costs))}\n")
            for event, cost in enumerate(costs):
                totals[event] += cost
        if routine > 0 and line % 8 == 0:
            callee = (routine * 7919 + line) % 10007 % routine
            out.write(f"cfi=({callee // 20})\ncfn=({callee})\ncalls={runs} {hex(0x1000 + callee * 1024)} {callee % 20 * 50 + 1}\n"
                      f"* * {runs * 9} {runs} {runs}\n")


def write_parts(path: Path, parts: int) -> None:
    """As --dump-instr=yes --cache-sim=yes --combine-dumps=yes writes them."""
    chance = random.Random(1)
    with open(path, "w") as out:
        out.write("# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\npid: 1\ncmd: ./app\n")
        for part in range(parts):
            out.write(f"part: {part + 1}\n\npositions: instr line\nevents: {EVENTS}\n\nob=(1) /build/app\n")
            totals = [0] * len(EVENTS.split())
            for routine in range(ROUTINES):
                write_routine(out, routine, part == 0, chance, totals)
            out.write(f"\ntotals: {' '.join(map(str, totals))}\n")


def write_files(folder: Path) -> None:
    write_parts(folder / "large.out", PARTS)
    write_parts(folder / "small.out", 2)


def import_and_report(file: str) -> str:
    return f"{PROFKIT} import {file} --store bench.db && {PROFKIT} report --store bench.db"


def main() -> None:
    folder = cached(f"callgrind-{ROUTINES}", write_files)
    fresh = "rm -f bench.db"
    small = measure(import_and_report("small.out"), folder, repeats=1, before=fresh, memory=True)
    large = measure(import_and_report("large.out"), folder, before=fresh, memory=True)
    answer = subprocess.check_output(f"{PROFKIT} report --store bench.db --item 1 --format json", shell=True, cwd=folder)
    first = json.loads(answer)["routines"][0]
    if first["name"] != f"step{HOT_ROUTINE}" or first["self"] < PARTS * HOT_COST:
        sys.exit(f"wrong hottest routine: {first}")
    peer = measure("callgrind_annotate --auto=no large.out", folder, repeats=1, memory=True)
    megabytes = (folder / "large.out").stat().st_size / 2**20
    report(f"import and report, {megabytes:.0f} MB, 9 events; callgrind_annotate", large.seconds, peer.seconds, 20)
    report("  its peak memory", large.megabytes, peer.megabytes, unit="MB")
    report_growth("  its peak memory; the same program in a fifth of the parts", large.megabytes, small.megabytes, 1.2, "MB")


main()
