"""What the benchmarks share: a cache of inputs, timing beside a peer and the release, and one way to print the result."""
import functools
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = (ROOT / os.environ.get("BUILD", "build")).resolve()
CACHE = Path(os.environ.get("BENCH_CACHE", BUILD / "bench"))
PROFKIT = shlex.quote(str(BUILD / "profkit"))
FRESH = 'rm -f "$PROFKIT_STORE"'
NO_HISTORY = 77  # a status of tests/release/build
NO_WORSE = 0.95  # two measurements of one build differ by about this much


@dataclass
class Cost:
    seconds: float
    megabytes: float


@dataclass
class Costs:
    today: Cost
    release: Optional[Cost]


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder of inputs, made on first use."""
    folder = CACHE / name
    if not (folder / ".complete").exists():
        print(f"(making {name})", file=sys.stderr, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        make(folder)
        (folder / ".complete").touch()
    return folder


def program(routines: int) -> Path:
    """A large -pg program with its gmon.out, long-run.gmon and calls.tsv."""
    def make(folder: Path) -> None:
        subprocess.run([sys.executable, str(HERE / "make-program"), str(folder), str(routines)], check=True)

    return cached(f"program-{routines}", make)


def scaled(size: int, least: int = 1) -> int:
    """BENCH_SHRINK=100 divides the inputs' sizes by 100, to try the benchmarks themselves."""
    return max(size // int(os.environ.get("BENCH_SHRINK", "1")), least)


@functools.cache
def release_build() -> Optional[Path]:
    """The build folder of release 09b9558, if the checkout's history has it."""
    done = subprocess.run([ROOT / "tests/release/build"], stdout=subprocess.PIPE, text=True)
    if done.returncode == NO_HISTORY:
        return None
    done.check_returncode()
    return Path(done.stdout.strip())


def run_once(command: str, folder: Path, before: str, variables: dict[str, str], memory: bool) -> Cost:
    environment = {**os.environ, **variables}
    if before:
        subprocess.run(before, shell=True, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    with tempfile.NamedTemporaryFile("r") as peak:
        wrapper = ["/usr/bin/time", "-f", "%M", "-o", peak.name] if memory else []
        start = time.perf_counter()
        done = subprocess.run([*wrapper, "sh", "-c", command], cwd=folder, env=environment, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"failed: {command} {variables}\n{done.stderr.decode(errors='replace')}")
        return Cost(seconds, int(peak.read() or 0) / 1024)


def measure(command: str, folder: Path, repeats: int = 5, before: str = "", memory: bool = False) -> Cost:
    """Median wall-clock time of a shell command and, if asked, the peak memory of its largest process."""
    costs = [run_once(command, folder, before, {}, memory) for _ in range(repeats)]
    return Cost(statistics.median(cost.seconds for cost in costs), costs[-1].megabytes)


def measure_builds(command: str, folder: Path, repeats: int = 5, before: str = "", store: str = "bench") -> Costs:
    """Like measure, for today's build and the release in turns, so that both meet the machine in the same state.

    In the command, `profkit` is the build's, and $PROFKIT_STORE is a store of that build's own. A first run of
    each warms the files and gives the peak memory, so the timed runs need no wrapper."""
    builds = {"today": BUILD, "release": release_build()}
    variables = {name: {"PATH": f"{build}:{os.environ['PATH']}", "PROFKIT_STORE": f"{store}-{name}.db"}
                 for name, build in builds.items() if build}
    first = {name: run_once(command, folder, before, variables[name], memory=True) for name in variables}
    times: dict[str, list[float]] = {name: [] for name in variables}
    for _ in range(repeats):
        for name in variables:
            times[name].append(run_once(command, folder, before, variables[name], memory=False).seconds)
    costs = {name: Cost(statistics.median(times[name] or [first[name].seconds]), first[name].megabytes)
             for name in variables}
    return Costs(costs["today"], costs.get("release"))


def store_megabytes(folder: Path, build: str, store: str = "bench") -> float:
    """The size of the store that measure_builds gave to "today" or "release"."""
    return (folder / f"{store}-{build}.db").stat().st_size / 2**20


def print_ratio(work: str, ours: float, other: float, unit: str, ratio: float, bound: str) -> None:
    print(f"{work:<72} {ours:9.3f} {unit:<2} beside {other:9.3f} {unit:<2} {ratio:7.2f}x  {bound}".rstrip(), flush=True)


def report(work: str, ours: float, peer: float, at_least: Optional[float] = None, unit: str = "s") -> None:
    """How many times better than the peer."""
    ratio = peer / ours
    bound = "" if at_least is None else f"(at least {at_least:g}x{'' if ratio >= at_least else ': MISSED'})"
    print_ratio(work, ours, peer, unit, ratio, bound)


def report_growth(work: str, large: float, small: float, at_most: float, unit: str = "s") -> None:
    """How many times more the larger job costs."""
    ratio = large / small
    print_ratio(work, large, small, unit, ratio, f"(at most {at_most:g}x{'' if ratio <= at_most else ': MISSED'})")


def report_release(costs: Costs, at_least: float = NO_WORSE) -> None:
    """How many times faster and smaller than the release, under the row that names the work."""
    if costs.release:
        report("  its time; the release", costs.today.seconds, costs.release.seconds, at_least)
        report("  its peak memory; the release", costs.today.megabytes, costs.release.megabytes, NO_WORSE, "MB")
