"""How often `profkit check` cries wolf, and how often it finds a slower routine, on real runs of a -pg program."""
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, PROFKIT, ROOT, cached, measure, report_growth

STEPS = 700  # about 5 s
ROUNDS = 10
SLOWDOWNS = [10, 20, 30, 50, 100]
ROUND = [0, 10, 0, 20, 30, 0, 50, 0, 100]  # interleaved, so that every variant sees the machine's moods
LOADED_EVERY = 5
DRAWS = 200  # five times as many where there is a target
MUST_FIND = {1: 100, 5: 50}  # by runs a side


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


@dataclass
class Tally:
    comparisons: int = 0
    alarms: int = 0  # any regression
    named: int = 0  # a regression in the routine that was slowed
    inconclusive: int = 0
    plain_routine: int = 0  # a plain 10% threshold on each routine with 1% of the time or more
    plain_run: int = 0  # and on the whole run

    def rate(self, count: int) -> str:
        return f"{100 * count / self.comparisons:5.1f}%"


def profkit(store: Path, *arguments: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([BUILD / "profkit", *map(str, arguments), "--store", store], capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(f"failed: {arguments}\n{done.stderr}")
    return done


def load(folder: Path, store: Path) -> dict[int, list[int]]:
    """Imports the runs, and gives the ids of those of each slowdown."""
    ids: dict[int, list[int]] = {}
    for number, slowdown in enumerate(ROUND * ROUNDS):
        profkit(store, "import", folder / f"{slowdown}-{number}.gmon", "--exe", folder / "workload")
        ids.setdefault(slowdown, []).append(number + 1)
    return ids


def compare(store: Path, base: list[int], new: list[int], tally: Tally) -> None:
    """Draws the runs together under a tag; `check` then takes them as repeats, since they share a build."""
    sides = {"base": base, "new": new}
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("DELETE FROM stored_tag")
        database.executemany("INSERT INTO stored_tag SELECT id, 'side', ?, imported FROM stored_run WHERE id = ?",
                             [(side, run) for side, runs in sides.items() for run in runs])
    result = json.loads(profkit(store, "check", "--baseline", "tag:side=base", "tag:side=new", "--format", "json").stdout)
    assert sorted(result["baseline"]["runs"]) == sorted(base) and sorted(result["run"]["runs"]) == sorted(new)
    whole = next(row for row in result["findings"] if row["metric"] == "run")
    tally.comparisons += 1
    tally.alarms += result["verdict"] == "regression"
    tally.inconclusive += result["verdict"] == "inconclusive"
    tally.named += any(row["name"] == "smooth" and row["verdict"] == "regression" for row in result["findings"])
    tally.plain_routine += any(row["new"] > 1.1 * row["base"] >= 0.011 * whole["base"] for row in result["findings"])
    tally.plain_run += whole["new"] > 1.1 * whole["base"]


def measure_rates(store: Path, ids: dict[int, list[int]], slowdown: int, repeats: int) -> Tally:
    """With one run a side, over every pair of runs; with more, over draws from them. Neither are independent."""
    chance, tally = random.Random(slowdown), Tally()
    if repeats == 1:
        pairs = [([base], [new]) for base in ids[0] for new in ids[slowdown] if new != base]
    else:
        pairs = [(base, chance.sample([run for run in ids[slowdown] if run not in base], repeats))
                 for base in (chance.sample(ids[0], repeats) for _ in range(DRAWS * (5 if slowdown in (0, MUST_FIND[repeats]) else 1)))]
    for base, new in pairs:
        compare(store, base, new, tally)
    return tally


def report_rates(store: Path, ids: dict[int, list[int]], repeats: int) -> None:
    same = measure_rates(store, ids, 0, repeats)
    print(f"check, {repeats} a side, identical code, {same.comparisons} comparisons: false alarms {same.rate(same.alarms)} "
          f"(at most 1%{'' if same.alarms * 100 <= same.comparisons else ': MISSED'}), "
          f"inconclusive {same.rate(same.inconclusive)}; a plain 10% threshold: {same.rate(same.plain_routine)} "
          f"on routines, {same.rate(same.plain_run)} on the whole run", flush=True)
    for slowdown in SLOWDOWNS:
        slower = measure_rates(store, ids, slowdown, repeats)
        target = f" (at least 95%{'' if slower.named * 100 >= 95 * slower.comparisons else ': MISSED'})"
        print(f"check, {repeats} a side, a fifth of the time {slowdown:3}% slower: named {slower.rate(slower.named)}"
              f"{target if MUST_FIND[repeats] == slowdown else ''}, inconclusive {slower.rate(slower.inconclusive)}", flush=True)


def report_extra_call(folder: Path, scratch: Path) -> None:
    store, caught, trials = scratch / "calls.db", 0, range(1, 21)
    for steps in trials:
        for name, extra in ("before", 0), ("after", 1):
            subprocess.run([folder / "workload", str(steps), "0", str(extra)], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            profkit(store, "import", scratch / "gmon.out", "--exe", folder / "workload", "--name", f"{name}{steps}")
        done = profkit(store, "check", "--baseline", f"before{steps}", f"after{steps}", "--metric", "calls", "--max-regression", 0)
        caught += done.returncode == 1 and "Regression: checksum\n" in done.stdout
    print(f"check --metric calls --max-regression 0, one extra call: caught {caught} of {len(trials)} "
          f"(all{'' if caught == len(trials) else ': MISSED'})", flush=True)


def make_stores(workload: Path, folder: Path) -> None:
    """Stores of 10 and 10,000 runs, of five repeats a commit, alternately named main and pr."""
    seed = folder / "seed.db"
    profkit(seed, "import", workload / "0-0.gmon", "--exe", workload / "workload", "--tag", "commit=0")
    for count in 10, 10000:
        shutil.copy(seed, folder / f"{count}.db")
        with closing(sqlite3.connect(folder / f"{count}.db")) as database, database:
            database.execute(f"CREATE TEMP TABLE copies AS WITH RECURSIVE n(copy) AS "
                             f"(SELECT 2 UNION ALL SELECT copy + 1 FROM n WHERE copy < {count}) SELECT copy FROM n")
            for (table,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'stored%'").fetchall():
                changed = {"id": "copy", "uuid": "uuid || copy"} if table == "stored_run" else {"run": "copy"}
                columns = [changed.get(row[1], f'"{row[1]}"') for row in database.execute(f"PRAGMA table_info({table})")]
                database.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM copies CROSS JOIN (SELECT * FROM {table} LIMIT -1)")
            database.execute("UPDATE stored_run SET name = iif((id - 1) / 5 % 2, 'pr', 'main')")
            database.execute("UPDATE stored_tag SET value = (run - 1) / 5")


def main() -> None:
    folder = cached("gate", collect)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ids = load(folder, scratch / "runs.db")
        for repeats in MUST_FIND:
            report_rates(scratch / "runs.db", ids, repeats)
        report_extra_call(folder, scratch)
        make_stores(folder, scratch)
        for command in "check --baseline main pr", "history smooth --last 10":
            large, small = (measure(f"{PROFKIT} {command} --store {count}.db", scratch, 21).seconds for count in (10000, 10))
            report_growth(f"{command}: 10,000 runs beside 10", large, small, 1.5)


if __name__ == "__main__":
    main()
