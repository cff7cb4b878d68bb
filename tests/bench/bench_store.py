"""A store of 10,000 runs beside one of 10."""
import random
import subprocess
from pathlib import Path
from typing import Callable

from harness import BUILD, PROFKIT, cached, measure, report_growth, scaled


def store_of(runs: int) -> Callable[[Path], None]:
    def make(folder: Path) -> None:
        (folder / "profkit.db").unlink(missing_ok=True)
        chance = random.Random(1)
        for run in range(runs):
            profile = "profkit-raw 1\nprogram app\nmethod interval\n" + "".join(
                f"path id={n} name=f{n} calls={n} self={int(n * 1e7 * chance.uniform(0.99, 1.01))}\n"
                for n in range(1, 101)) + "end\n"
            subprocess.run([BUILD / "profkit", "import", "-", "--name", "pr" if run % 2 else "main", "--tag",
                            f"commit={run // 10}"], cwd=folder, input=profile.encode(), stdout=subprocess.DEVNULL,
                           check=True)

    return make


RUNS = scaled(10000, 10)
many, few = cached(f"store-{RUNS}", store_of(RUNS)), cached("store-10", store_of(10))
for command in ("runs --item 10", "report", "report tag:commit=0"):
    report_growth(f"{RUNS:,} runs: {command}; 10 runs", measure(f"{PROFKIT} {command}", many, 41).seconds,
                  measure(f"{PROFKIT} {command}", few, 41).seconds, 2)
