"""What recording costs: the interval method beside uftrace, and sampling beside an unrecorded run."""
import math
import shlex
import shutil
import statistics
import subprocess
from pathlib import Path

from harness import PROFKIT, cached, measure, report, report_growth, scaled

CALLS = """
volatile long sum;
__attribute__((noinline)) void leaf(long i) { sum += i; }
int main(void) { for (long i = 0; i < 10000000; i++) leaf(i); }
"""

# A chain of dependent multiplications takes the same time from run to run. Its stack is 20 routines deep.
# It prints its own CPU time, which holds that of the samples, and not that of starting and ending.
WORK = "\n".join([
    "#include <stdio.h>",
    "#include <time.h>",
    "volatile unsigned long sum = 3;",
    "void f0(void) { unsigned long x = sum; for (long i = 0; i < 100000000; i++) x = x * x + 1; sum = x; }",
    *(f"void f{i}(void) {{ f{i - 1}(); sum++; }}" for i in range(1, 20)),
    'int main(void) { clock_t start = clock(); f19(); printf("%f", (double)(clock() - start) / CLOCKS_PER_SEC); }',
])

PAIRS = 101


def build(folder: Path) -> None:
    for name, source, flag in (("calls", CALLS, "-finstrument-functions"), ("work", WORK, "-fno-inline")):
        (folder / f"{name}.c").write_text(source)
        subprocess.run(["cc", "-O2", "-g", flag, f"{name}.c", "-o", name], cwd=folder, check=True)


def kilobytes(paths: list[Path]) -> float:
    return sum(path.stat().st_size for path in paths) / 1000


def bench_intervals(folder: Path) -> None:
    if not shutil.which("uftrace"):
        print("record 10 million calls: skipped, uftrace is not installed")
        return
    ours = []
    peer = []
    for _ in range(scaled(7)):
        ours.append(measure(f"{PROFKIT} record --method interval -- ./calls", folder, 1, "rm -f calls_i_*").seconds)
        peer.append(measure("uftrace record ./calls", folder, 1, "rm -rf uftrace.data*").seconds)
    shutil.rmtree(folder / "uftrace.data")
    report("record 10 million calls, beside uftrace record", statistics.median(ours), statistics.median(peer), 2.5)
    report_growth("  the size of its file, beside the limit", kilobytes(list(folder.glob("calls_i_*"))), 100, 1, "KB")


def cpu_seconds(command: str, folder: Path) -> float:
    return float(subprocess.run(shlex.split(command), cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def median_bounds(values: list[float]) -> tuple[float, float]:
    """The 95% interval of the median, from the order of the values alone."""
    ordered = sorted(values)
    outside = max(0, math.floor(len(ordered) / 2 - 0.98 * math.sqrt(len(ordered))))
    return ordered[outside], ordered[-1 - outside]


def bench_sampling(folder: Path) -> None:
    """Many short pairs of runs, in alternating order, so that the machine's changes fall on both alike."""
    recorded = f"{PROFKIT} record --method sampling -- ./work"
    bare_times = []
    ratios = []
    for pair in range(scaled(PAIRS, 3)):
        order = [recorded, "./work"] if pair % 2 else ["./work", recorded]
        times = {command: cpu_seconds(command, folder) for command in order}
        bare_times.append(times["./work"])
        ratios.append(times[recorded] / times["./work"])
    files = list(folder.glob("work_s_*"))
    clock = "task clock" if "\nclock task\n" in files[0].read_text() else "tick"
    for file in files:
        file.unlink()
    bare = statistics.median(bare_times)
    ratio = statistics.median(ratios)
    low, high = median_bounds(ratios)
    report_growth("sampling with stacks, CPU time beside the bare program", bare * ratio, bare, 1.02)
    print(f"  that is {ratio - 1:+.2%}, between {low - 1:+.2%} and {high - 1:+.2%} (95%), on the {clock}")

    true = shutil.which("true")
    added = measure(f"{PROFKIT} record -- {true}", folder, 21, "rm -f true_s_*").seconds - measure(f"{true}", folder, 21).seconds
    print(f"  starting and writing the file add {1000 * added:.0f} ms", flush=True)


def main() -> None:
    folder = cached("recorder-2", build)
    bench_intervals(folder)
    bench_sampling(folder)


if __name__ == "__main__":
    main()
