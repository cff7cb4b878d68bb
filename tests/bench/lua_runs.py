"""Recordings of Lua, as it is and after small changes, for the benchmarks of `check` and `history`.

Each variant is built from a scratch copy of the sources in $BENCH_PROGRAMS, which holds `lua` and `lua-benchmarks`.
The variants take turns, so that all meet the machine in the same moods. An interrupted collection carries on.

BENCH_LUA_ROUNDS and BENCH_LUA_SECONDS set the size: how many runs each variant gets, and their length. A new
BENCH_LUA_NAME makes a fresh collection. BENCH_LUA_PROFKIT names another build to record and import it."""
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from harness import BUILD, ROOT, cached

PROGRAMS = Path(os.environ.get("BENCH_PROGRAMS", ROOT.parent / "shared/programs"))
ROUNDS = int(os.environ.get("BENCH_LUA_ROUNDS", "8"))
SECONDS = float(os.environ.get("BENCH_LUA_SECONDS", "2.5"))
NAME = os.environ.get("BENCH_LUA_NAME", "lua")
RECORDER = os.environ.get("BENCH_LUA_PROFKIT", str(BUILD / "profkit"))

BENCHMARKS = ["strings", "tables", "trees"]
COUNTED_LOAD = {"strings": 1, "tables": 2, "trees": 1, "lambdas": 2}  # the argument under Callgrind
COUNTED_REPEATS = 12  # runs differ there too, since Lua seeds its hashes with an address and the time
HOTTEST = "luaV_execute"
RENAMED = "interpret"

# The work that a slower variant adds. It comes in lumps, which the processor cannot hide behind other work.
BURDEN = """
#include <stdlib.h>
#include <string.h>
static long burden, debt;
static volatile unsigned long burden_sink;
static char burden_bytes[4096];
static void *(*volatile burden_search)(const void *, int, size_t) = memchr;
__attribute__((constructor)) static void read_burden(void) { burden = atol(getenv("BURDEN")); }
#define IN_OWN_CODE { unsigned long x = burden_sink; for (; debt > 0; debt -= 100) x = x * x + 1; burden_sink = x; }
#define IN_LIBC for (; debt > 0; debt -= 2000) burden_search(burden_bytes, 1, sizeof burden_bytes);
#define BURDEN if ((debt += burden) > 100000) { WHERE }
"""


@dataclass(frozen=True)
class Build:
    flags: tuple[str, ...] = ()  # for every file
    renames: bool = False  # the hottest routine gets another name, and its file another name and folder
    burden: Optional[str] = None  # where the hottest routine's added work is done


OUTLINE = ("-fno-inline-functions-called-once",)
BUILDS = {
    "same": Build(),
    "inlined": Build(flags=("-flto",)),
    "outlined": Build(flags=OUTLINE),
    "renamed": Build(renames=True),
    "slower": Build(burden="IN_OWN_CODE"),
    "slower-libc": Build(burden="IN_LIBC"),
    "slower-refactored": Build(flags=OUTLINE, renames=True, burden="IN_OWN_CODE"),
}
LAMBDA_BUILDS = {"same": [], "swapped": ["-DSWAPPED"]}


@dataclass(frozen=True)
class Recording:
    variant: str  # of BUILDS or LAMBDA_BUILDS; under Callgrind also "slightly-slower", which adds 2%
    benchmark: str  # of BENCHMARKS, or "lambdas"
    round: int
    path: Path  # what to import
    cost: float  # CPU seconds by the kernel's account, or instructions by Callgrind's


def available() -> bool:
    return (PROGRAMS / "lua").is_dir()


def patch_interpreter(text: str, where: str) -> str:
    """Adds work to two instructions, one of which each benchmark runs often."""
    text, count = re.subn(r"(vmcase\(OP_(?:FORLOOP|NEWTABLE)\) \{)", r"\1 BURDEN", text)
    assert count == 2, "these are not the sources that the patch was written for"
    last_include = '#include "lvm.h"\n'
    return text.replace(last_include, f"{last_include}#define WHERE {where}{BURDEN}", 1)


def build_lua(folder: Path, build: Build) -> None:
    """Every variant is compiled in the same place, as the commits of one checkout are."""
    checkout = folder.parent / "checkout"
    shutil.rmtree(checkout, ignore_errors=True)
    checkout.mkdir()
    for source in (PROGRAMS / "lua").glob("*.[ch]"):
        text = source.read_text()
        name = source.name
        if build.burden and name == "lvm.c":
            text = patch_interpreter(text, build.burden)
        if build.renames:
            text = text.replace(HOTTEST, RENAMED)
        if build.renames and name == "lvm.c":
            (checkout / "engine").mkdir()
            name = "engine/interpreter.c"
        (checkout / name).write_text(text)
    flags = ["-O2", "-g", "-std=gnu99", "-DLUA_USE_LINUX", "-I.", *build.flags]
    compiler = ["ccache", "gcc"] if shutil.which("ccache") else ["gcc"]
    for source in sorted(checkout.rglob("*.c")):
        subprocess.run([*compiler, *flags, "-c", source.relative_to(checkout)], cwd=checkout, check=True)
    folder.mkdir(exist_ok=True)
    subprocess.run(["gcc", *flags, *sorted(checkout.glob("*.o")), "-o", folder / "lua", "-lm", "-ldl"], check=True)


def build_all(folder: Path) -> None:
    for variant, build in BUILDS.items():
        build_lua(folder / variant, build)
    for variant, flags in LAMBDA_BUILDS.items():
        (folder / variant).mkdir(exist_ok=True)
        subprocess.run(["g++", "-O2", "-g", *flags, ROOT / "testdata/gate/lambdas.cpp", "-o", folder / variant / "lambdas"],
                       check=True)


def command(variant: str, benchmark: str, load: int) -> list[str]:
    folder = cached("lua-builds", build_all) / variant
    if benchmark == "lambdas":
        return [str(folder / "lambdas"), str(load)]
    return [str(folder / "lua"), str(PROGRAMS / "lua-benchmarks" / f"{benchmark}.lua"), str(load)]


def cpu_seconds(arguments: list[str], burden: int = 0, folder: Optional[Path] = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(arguments, cwd=folder, env={**os.environ, "BURDEN": str(burden)}, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_beside_rest(folder: Path, variant: str, benchmark: str, load: int, burden: int = 0) -> float:
    """A run's time over that of the routines that no burden touches, in which the machine's speed cancels."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    cpu_seconds([str(BUILD / "profkit"), "record", "--rate", "4000", "--", *command(variant, benchmark, load)], burden, folder)
    report = subprocess.run([BUILD / "profkit", "report", folder, "--format", "json"], check=True, capture_output=True)
    routines = json.loads(report.stdout)["routines"]
    rest = sum(row["self"] for row in routines if row["name"] != HOTTEST and "memchr" not in row["name"])
    return sum(row["self"] for row in routines) / rest


def calibrate(folder: Path) -> None:
    """Finds each benchmark's load for a second, and the burdens that add 10% to its time."""
    trial_load, trial_burden = 30, 30000
    sizes: dict[str, dict[str, float]] = {}
    for benchmark in [*BENCHMARKS, "lambdas"]:
        load = trial_load / cpu_seconds(command("same", benchmark, trial_load))
        sizes[benchmark] = {"load": load}
        if benchmark in BENCHMARKS:
            plain = time_beside_rest(folder / "trial", "same", benchmark, round(3 * load))
            for variant in "slower", "slower-libc":
                burdened = time_beside_rest(folder / "trial", variant, benchmark, round(load), trial_burden)
                sizes[benchmark][variant] = trial_burden * 0.1 / (burdened / plain - 1)
            sizes[benchmark]["slower-refactored"] = sizes[benchmark]["slower"]
    (folder / "sizes.json").write_text(json.dumps(sizes))


def turns() -> list[tuple[str, str, int]]:
    """The variant, benchmark and round of each run. The unchanged Lua runs twice as often: it is every baseline."""
    chance = random.Random(NAME)
    order = []
    for number in range(ROUNDS):
        for benchmark in [*BENCHMARKS, "lambdas"]:
            variants = BUILDS if benchmark in BENCHMARKS else LAMBDA_BUILDS
            runs = [(variant, benchmark, number) for variant in variants]
            if benchmark in BENCHMARKS:
                runs.append(("same", benchmark, ROUNDS + number))
            chance.shuffle(runs)
            order += runs
    return order


def record_all(folder: Path) -> None:
    sizes = json.loads((cached(f"{NAME}-sizes", calibrate) / "sizes.json").read_text())
    for variant, benchmark, number in turns():
        run = folder / f"{variant}.{benchmark}.{number}"
        if run.with_name(f"{run.name}.cost").exists():
            continue
        shutil.rmtree(run, ignore_errors=True)
        run.mkdir()
        arguments = command(variant, benchmark, round(SECONDS * sizes[benchmark]["load"]))
        seconds = cpu_seconds([RECORDER, "record", "--", *arguments], round(sizes[benchmark].get(variant, 0)), run)
        run.with_name(f"{run.name}.cost").write_text(str(seconds))


def count_instructions(path: Path, variant: str, benchmark: str, burden: int = 0) -> int:
    tool = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={path}"]
    cpu_seconds([*tool, *command(variant, benchmark, COUNTED_LOAD[benchmark])], burden)
    total = re.search(r"^(?:summary|totals): (\d+)", path.read_text(), re.MULTILINE)
    assert total
    path.with_name(f"{path.name}.cost").write_text(total[1])
    return int(total[1])


def count_slower(folder: Path, benchmark: str, plain: int) -> None:
    """Instructions grow in a straight line with the burden, so two trials give the burden for any growth."""
    trial_burden = 1000
    for build, growths in {"slower": {"slower": 0.1, "slightly-slower": 0.02}, "slower-libc": {"slower-libc": 0.1},
                           "slower-refactored": {"slower-refactored": 0.1}}.items():
        idle = count_instructions(folder / "trial", build, benchmark)
        slope = (count_instructions(folder / "trial", build, benchmark, trial_burden) - idle) / trial_burden
        for variant, growth in growths.items():
            burden = round((plain * (1 + growth) - idle) / slope)
            for number in range(COUNTED_REPEATS if variant == "slower" else 1):
                count_instructions(folder / f"{variant}.{benchmark}.{number}", build, benchmark, burden)
    (folder / "trial.cost").unlink()


def count_all(folder: Path) -> None:
    for variant in LAMBDA_BUILDS:
        count_instructions(folder / f"{variant}.lambdas.0", variant, "lambdas")
    for benchmark in BENCHMARKS:
        plain = [count_instructions(folder / f"same.{benchmark}.{number}", "same", benchmark) for number in range(COUNTED_REPEATS)]
        for variant in "inlined", "outlined", "renamed":
            count_instructions(folder / f"{variant}.{benchmark}.0", variant, benchmark)
        count_slower(folder, benchmark, plain[0])


def recordings_in(folder: Path) -> list[Recording]:
    """In the order in which they were made."""
    recordings = []
    for cost in sorted(folder.glob("*.cost"), key=lambda path: path.stat().st_mtime):
        variant, benchmark, number = cost.stem.split(".")
        recordings.append(Recording(variant, benchmark, int(number), cost.with_suffix(""), float(cost.read_text())))
    return recordings


def sampled() -> list[Recording]:
    return recordings_in(cached(f"{NAME}-sampled", record_all))


def counted() -> list[Recording]:
    return recordings_in(cached(f"{NAME}-counted", count_all))


if __name__ == "__main__":
    if not available():
        sys.exit(f"no Lua in {PROGRAMS}")
    print(len(counted()), "runs under Callgrind;", len(sampled()), "sampled")
