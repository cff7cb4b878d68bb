"""Thousands of ranks that differ in their routines, arcs and figures, beside gprof, mawk and the release."""
import random
import struct
from pathlib import Path
from typing import Callable

from harness import (FRESH, Costs, cached, measure, measure_builds, program, report, report_growth, report_release,
                     scaled, store_megabytes)

GMON_FILES, ROUTINES = scaled(1024), scaled(5000, 24)
HISTOGRAM_START = 61  # in a little-endian 64-bit gmon.out
ARC = struct.Struct("<BQQI")


def gmon_ranks(folder: Path) -> None:
    """Each rank has its own samples, a twentieth of them at other addresses, and lacks a fiftieth of the arcs."""
    original = (program(ROUTINES) / "long-run.gmon").read_bytes()
    (count,) = struct.unpack_from("<I", original, HISTOGRAM_START - 24)
    bins = struct.unpack_from(f"<{count}H", original, HISTOGRAM_START)
    sampled = [(index, samples) for index, samples in enumerate(bins) if samples]
    arcs = list(ARC.iter_unpack(original[HISTOGRAM_START + 2 * count:]))
    for rank in range(GMON_FILES):
        chance = random.Random(rank).random
        own = [0] * count
        for index, samples in sampled:
            place = index + 1 + int(chance() * 8) if chance() < 0.05 else index
            own[place] = min(60000, 1 + int(samples * (0.5 + chance())))
        (folder / f"gmon.out.{10000 + rank}").write_bytes(
            original[:HISTOGRAM_START] + struct.pack(f"<{count}H", *own)
            + b"".join(ARC.pack(tag, caller, callee, 1 + int(calls * (0.5 + chance())))
                       for tag, caller, callee, calls in arcs if chance() > 0.02))


def vernier_ranks(ranks: int, regions: int) -> Callable[[Path], None]:
    """Each rank has `regions` of a tenth more names, listed by falling time as Vernier does."""
    def make(folder: Path) -> None:
        heading = (f"{'Region':<45}{'Self (s)':>15}{'Total (s)':>15}{'Overhead (s)':>15}{'Calls':>9}\n"
                   + " ".join("-" * width for width in (45, 14, 14, 14, 9)) + "\n")
        for rank in range(ranks):
            chance = random.Random(rank)
            rows = sorted(((chance.uniform(0.5, 1.5) * 100 / (region + 1), region)
                           for region in chance.sample(range(regions + regions // 10), regions)), reverse=True)
            (folder / f"vernier-output-{rank}").write_text(
                f"\nTask {rank + 1} of {ranks} : MPI rank ID {rank}\n\n" + heading
                + "".join(f"{f'physics_mod:step_{region}@0':<45}{time:15g}{time * 1.5:15g}{time / 1e4:15g}"
                          f"{region * 7 + rank % 5 + 1:10d}\n" for time, region in rows))

    return make


def vernier(ranks: int, regions: int) -> Path:
    return cached(f"vernier-{ranks}x{regions}", vernier_ranks(ranks, regions))


def import_vernier(ranks: int, regions: int, options: str = "", repeats: int = 5) -> Costs:
    folder = vernier(ranks, regions)
    return measure_builds(f"profkit import {options or folder.name}", folder.parent, repeats, FRESH, store=folder.name)


def default_report(ranks: int) -> Costs:
    folder = vernier(ranks, 500)
    return measure_builds("profkit report", folder.parent, repeats=41, store=folder.name)


def mawk(ranks: int, regions: int) -> float:
    script = "/@/ { sum[$1] += $2 } END { for (name in sum) print name, sum[name] }"
    return measure(f"find . -name 'vernier-*' | xargs mawk '{script}'", vernier(ranks, regions), 3).seconds


def many_gmon_files() -> None:
    files, app = cached(f"gmon-{GMON_FILES}", gmon_ranks), program(ROUTINES) / "app"
    costs = measure_builds(f"profkit import '{app}' gmon.out.* && profkit report", files, before=FRESH)
    gprof = measure(f"gprof -b -p '{app}' gmon.out.*", files, repeats=1)
    report(f"{GMON_FILES:,} gmon files: import with detail, report; gprof -b -p", costs.today.seconds, gprof.seconds, 40)
    report_release(costs, 3)
    if costs.release:
        report("  its store; the release", store_megabytes(files, "today"), store_megabytes(files, "release"), 3, "MB")


def many_timer_files() -> None:
    ranks, fewer = scaled(4096, 50), scaled(400, 5)
    costs = import_vernier(ranks, 500)
    report(f"{ranks:,} Vernier files of 500 regions: import; mawk's one sum", costs.today.seconds, mawk(ranks, 500), 1)
    report_release(costs)
    tenth = import_vernier(fewer, 500).today
    report_growth(f"  its time; {fewer} ranks", costs.today.seconds, tenth.seconds, 12)
    report_growth(f"  its peak memory; {fewer} ranks", costs.today.megabytes, tenth.megabytes, 1.5, "MB")
    import_vernier(4, 500, repeats=0)
    reported = default_report(ranks)
    report_growth("their default report; 4 ranks", reported.today.seconds, default_report(4).today.seconds, 1.5)
    report_release(reported)


def very_many_timer_files() -> None:
    ranks = scaled(65536)
    folder = vernier(ranks, 200)
    (folder.parent / "list").write_text("".join(f"{folder.name}/vernier-output-{rank}\n" for rank in range(ranks)))
    one_sum = mawk(ranks, 200)
    for option in ("", " --summary-only"):
        costs = import_vernier(ranks, 200, f"--files-from list{option}", 3)
        report(f"{ranks:,} Vernier files of 200 regions: import{option}; mawk", costs.today.seconds, one_sum)
        print(f"  {costs.today.megabytes:.0f} MB of memory, a store of "
              f"{store_megabytes(folder.parent, 'today', folder.name):.1f} MB")
        report_release(costs)


many_gmon_files()
many_timer_files()
very_many_timer_files()
