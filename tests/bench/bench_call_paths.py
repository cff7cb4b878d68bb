"""Score-P's and HPCToolkit's profiles of many ranks, beside those of a tenth as many."""
import random
import sys
from array import array
from pathlib import Path
from typing import Callable

from harness import PROFKIT, ROOT, cached, measure, report, report_growth, scaled

sys.path.append(str(ROOT / "testdata/call-paths"))
import cubex  # noqa: E402
import hpcdb  # noqa: E402

RANKS, PATHS = scaled(4096, 20), 2000
CHILDREN, ROUTINES = 4, 700


def cube_profiles(ranks: int) -> Callable[[Path], None]:
    """Every path has its own time and visits on every rank, and one in twenty sends and receives."""
    def make(folder: Path) -> None:
        chance = random.Random(ranks)
        nodes: list[cubex.Node] = []
        for number in range(PATHS):
            weight = chance.paretovariate(1) / 1000
            own = {"time": array("d", (weight * (0.5 + chance.random()) for _ in range(ranks))),
                   "visits": array("q", chance.choices(range(900, 1100), k=ranks))}
            region = cubex.Region(f"routine_{number % ROUTINES}", file="app.c", line=1 + number % ROUTINES)
            if number % 20 == 19:
                own["bytes_sent"] = own["bytes_received"] = array("q", (8 * visits for visits in own["visits"]))
            nodes.append(cubex.Node(region, own))
            if number > 0:
                nodes[(number - 1) // CHILDREN].children.append(nodes[-1])
        metrics = [cubex.VISITS, cubex.TIME, cubex.Metric("bytes_sent", unit="bytes"), cubex.Metric("bytes_received", unit="bytes")]
        profile = cubex.Profile(nodes[:1], [cubex.Location(rank, 0) for rank in range(ranks)], metrics)
        cubex.write(folder / "plain", cubex.members(profile))
        cubex.write(folder / "compressed", cubex.members(profile, cubex.Encoding(compressed=True)))

    return make


def database(ranks: int) -> Callable[[Path], None]:
    """Each rank has samples in a third of the paths."""
    def make(folder: Path) -> None:
        chance = random.Random(ranks)

        def samples(_: hpcdb.Thread) -> dict[str, float]:
            return {hpcdb.CPUTIME: 0.005 * chance.randint(1, 200)} if chance.random() < 1 / 3 else {}

        frames: list[hpcdb.Context] = []
        for number in range(PATHS):
            start = 10 * (1 + number % ROUTINES)
            frames.append(hpcdb.call(f"routine_{start}", "app.c", start, hpcdb.line("app.c", start + 1, own=samples)))
            if number > 0:
                frames[(number - 1) // CHILDREN].children[0].children.append(frames[-1])
        threads = [{"RANK": rank, "THREAD": 0} for rank in range(ranks)]
        hpcdb.write(folder / "database", hpcdb.files(hpcdb.Database([frames[:1]], threads, [hpcdb.CPUTIME])))

    return make


def measure_growth(work: str, name: str, maker: Callable[[int], Callable[[Path], None]], ranks: int) -> None:
    large, small = (measure(f"{PROFKIT} import {name} --store bench.db", cached(f"{maker.__name__}-{size}", maker(size)),
                            3, "rm -f bench.db", memory=True) for size in (ranks, ranks // 10))
    report_growth(f"{work}, {ranks:,} ranks by {PATHS:,} paths: import; a tenth of the ranks", large.seconds, small.seconds, 12)
    report("  its peak memory; the bound", large.megabytes, 500, 1, "MB")


measure_growth("cubex", "plain", cube_profiles, RANKS)
measure_growth("compressed cubex", "compressed", cube_profiles, RANKS)
measure_growth("HPCToolkit", "database", database, RANKS // 4)
