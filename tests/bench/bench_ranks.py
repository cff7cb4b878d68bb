"""Thousands of ranks that differ in their routines, arcs and figures, beside gprof and mawk."""
import random
import struct
from pathlib import Path
from typing import Callable

from harness import PROFKIT, cached, measure, program, report, report_growth

HISTOGRAM_START = 61  # in a little-endian 64-bit gmon.out
ARC = struct.Struct("<BQQI")


def gmon_ranks(folder: Path) -> None:
    """Each rank has its own samples, a twentieth of them at other addresses, and lacks a fiftieth of the arcs."""
    original = (program(5000) / "long-run.gmon").read_bytes()
    (count,) = struct.unpack_from("<I", original, HISTOGRAM_START - 24)
    bins = struct.unpack_from(f"<{count}H", original, HISTOGRAM_START)
    sampled = [(index, samples) for index, samples in enumerate(bins) if samples]
    arcs = list(ARC.iter_unpack(original[HISTOGRAM_START + 2 * count:]))
    for rank in range(1024):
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


def import_vernier(ranks: int, regions: int, options: str = "", repeats: int = 5) -> tuple[float, float]:
    folder = vernier(ranks, regions)
    cost = measure(f"{PROFKIT} import {options or folder.name} --store {folder.name}.db", folder.parent, repeats,
                   before=f"rm -f {folder.name}.db", memory=True)
    return cost.seconds, cost.megabytes


def default_report(ranks: int) -> float:
    folder = vernier(ranks, 500)
    return measure(f"{PROFKIT} report --store {folder.name}.db", folder.parent, repeats=41).seconds


def mawk(ranks: int, regions: int) -> float:
    script = "/@/ { sum[$1] += $2 } END { for (name in sum) print name, sum[name] }"
    return measure(f"find . -name 'vernier-*' | xargs mawk '{script}'", vernier(ranks, regions), 3).seconds


def main() -> None:
    files, app = cached("gmon-1024", gmon_ranks), program(5000) / "app"
    report("1,024 gmon files: import with detail, report; gprof -b -p",
           measure(f"{PROFKIT} import '{app}' gmon.out.* && {PROFKIT} report", files, before="rm -f profkit.db").seconds,
           measure(f"gprof -b -p '{app}' gmon.out.*", files, repeats=1).seconds, 20)

    seconds, megabytes = import_vernier(4096, 500)
    report("4,096 Vernier files of 500 regions: import; mawk's one sum", seconds, mawk(4096, 500), 1)
    tenth_seconds, tenth_megabytes = import_vernier(400, 500)
    report_growth("  its time; 400 ranks", seconds, tenth_seconds, 12)
    report_growth("  its peak memory; 400 ranks", megabytes, tenth_megabytes, 1.5, "MB")
    import_vernier(4, 500, repeats=1)
    report_growth("  its default report; 4 ranks", default_report(4096), default_report(4), 1.5)

    huge = vernier(65536, 200)
    (huge.parent / "list").write_text("".join(f"{huge.name}/vernier-output-{rank}\n" for rank in range(65536)))
    seconds, megabytes = import_vernier(65536, 200, "--files-from list", 3)
    print(f"65,536 Vernier files of 200 regions: import {seconds:.2f} s (mawk's one sum {mawk(65536, 200):.2f} s), "
          f"{megabytes:.0f} MB, store {huge.with_suffix('.db').stat().st_size / 2**20:.0f} MB")
    seconds, megabytes = import_vernier(65536, 200, "--files-from list --summary-only", 3)
    print(f"  with --summary-only {seconds:.2f} s, {megabytes:.0f} MB, "
          f"store {huge.with_suffix('.db').stat().st_size / 2**20:.1f} MB")


main()
