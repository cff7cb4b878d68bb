"""How often `profkit check` cries wolf, and how often it finds a slower routine, on real runs of a -pg program."""
import subprocess
from pathlib import Path

from harness import ROOT, cached

STEPS = 700  # about 5 s
ROUNDS = 10
SLOWDOWNS = [10, 20, 30, 50, 100]
ROUND = [0, 10, 0, 20, 30, 0, 50, 0, 100]  # interleaved, so that every variant sees the machine's moods
LOADED_EVERY = 5


def collect(folder: Path) -> None:
    """Leaves SLOWDOWN-N.gmon for each run. An interrupted collection carries on where it stopped."""
    program = folder / "workload"
    if not program.exists():
        subprocess.run(["gcc", "-O2", "-g", "-pg", ROOT / "testdata/gate/workload.c", "-o", program], check=True)
    for number, slowdown in enumerate(ROUND * ROUNDS):
        profile = folder / f"{slowdown}-{number}.gmon"
        if profile.exists():
            continue
        loaded = number % LOADED_EVERY == 0
        neighbour = subprocess.Popen(["dd", "if=/dev/zero", "of=/dev/null", "bs=256M"]) if loaded else None
        try:
            subprocess.run([program, str(STEPS), str(slowdown)], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        finally:
            if neighbour:
                neighbour.kill()
                neighbour.wait()
        (folder / "gmon.out").rename(profile)


cached("gate", collect)
