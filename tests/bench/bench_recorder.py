"""What recording costs: the interval method beside uftrace, and sampling beside an unrecorded run."""
import shutil
import subprocess
from pathlib import Path

from harness import PROFKIT, cached, measure, report, report_growth

CALLS = """
volatile long sum;
__attribute__((noinline)) void leaf(long i) { sum += i; }
int main(void) { for (long i = 0; i < 10000000; i++) leaf(i); }
"""

# A chain of dependent multiplications takes the same time from run to run. Its stack is 20 routines deep.
WORK = "\n".join([
    "volatile unsigned long sum = 3;",
    "void f0(void) { unsigned long x = sum; for (long i = 0; i < 2000000000; i++) x = x * x + 1; sum = x; }",
    *(f"void f{i}(void) {{ f{i - 1}(); sum++; }}" for i in range(1, 20)),
    "int main(void) { f19(); }",
])


def build(folder: Path) -> None:
    for name, source, flag in (("calls", CALLS, "-finstrument-functions"), ("work", WORK, "-fno-inline")):
        (folder / f"{name}.c").write_text(source)
        subprocess.run(["cc", "-O2", "-g", flag, f"{name}.c", "-o", name], cwd=folder, check=True)


def kilobytes(paths: list[Path]) -> float:
    return sum(path.stat().st_size for path in paths) / 1000


def main() -> None:
    folder = cached("recorder", build)
    if shutil.which("uftrace"):
        ours = measure(f"{PROFKIT} record --method interval -- ./calls", folder, before="rm -f calls_i_*")
        peer = measure("uftrace record ./calls", folder, before="rm -rf uftrace.data*")
        shutil.rmtree(folder / "uftrace.data")
        report("record 10 million calls, beside uftrace record", ours.seconds, peer.seconds, 2)
        report_growth("  the size of its file, beside the limit", kilobytes(list(folder.glob("calls_i_*"))), 100, 1, "KB")
    else:
        print("record 10 million calls: skipped, uftrace is not installed")

    # In turn, so that a change in the machine's load falls on both.
    pairs = [(measure(f"{PROFKIT} record --method sampling -- ./work", folder, 1, "rm -f work_s_*").seconds,
              measure("./work", folder, 1).seconds) for _ in range(5)]
    report_growth("sampling with stacks, beside the bare program", min(pair[0] for pair in pairs),
                  min(pair[1] for pair in pairs), 1.02)


if __name__ == "__main__":
    main()
