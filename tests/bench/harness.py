"""What the benchmarks share: a cache of inputs, timing beside a peer, and one way to print the result."""
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = (ROOT / os.environ.get("BUILD", "build")).resolve()
CACHE = Path(os.environ.get("BENCH_CACHE", BUILD / "bench"))
PROFKIT = shlex.quote(str(BUILD / "profkit"))


@dataclass
class Cost:
    seconds: float
    megabytes: float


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


def measure(command: str, folder: Path, repeats: int = 5, before: str = "", memory: bool = False) -> Cost:
    """Median wall-clock time of a shell command and, if asked, the peak memory of its largest process."""
    def shell(arguments: list[str]) -> float:
        if before:
            subprocess.run(before, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        start = time.perf_counter()
        done = subprocess.run(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode:
            sys.exit(f"failed: {command}\n{done.stderr.decode(errors='replace')}")
        return time.perf_counter() - start

    with tempfile.NamedTemporaryFile("r") as peak:
        wrapper = ["/usr/bin/time", "-f", "%M", "-o", peak.name] if memory else []
        seconds = statistics.median(shell([*wrapper, "sh", "-c", command]) for _ in range(repeats))
        return Cost(seconds, int(peak.read() or 0) / 1024)


def report(work: str, ours: float, peer: float, at_least: float, unit: str = "s") -> None:
    """How many times better than the peer."""
    ratio = peer / ours
    print(f"{work:<66} {ours:9.3f} {unit} beside {peer:9.3f} {unit} {ratio:7.1f}x  "
          f"(at least {at_least:g}x{'' if ratio >= at_least else ': MISSED'})", flush=True)


def report_growth(work: str, large: float, small: float, at_most: float, unit: str = "s") -> None:
    """How many times more the larger job costs."""
    ratio = large / small
    print(f"{work:<66} {large:9.3f} {unit} beside {small:9.3f} {unit} {ratio:7.2f}x  "
          f"(at most {at_most:g}x{'' if ratio <= at_most else ': MISSED'})", flush=True)
