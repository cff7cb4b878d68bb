"""How often `check` fails harmless changes to Lua and finds real ones, and how often `history` finds the commit.

Comparisons are drawn from one collection (see lua_runs.py), so they share runs and are not independent."""
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any, Optional

import lua_runs
from harness import BUILD, cached, scaled
from lua_runs import BENCHMARKS, HOTTEST, RENAMED, Recording

REPEATS = 5
COMMITS = 20
DRAWS = scaled(200, 2)

# For each variant: what it is, and the routine to blame, or a part of its name.
HARMLESS = {"same": "no change", "inlined": "-flto", "outlined": "less inlining",
            "renamed": "the hottest routine renamed and moved", "swapped": "lambdas swapped"}
SLOWER = {"slower": ("one routine adds 10%", HOTTEST), "slower-libc": ("the same, in libc", "memchr"),
          "slower-refactored": ("the same, with a refactor", RENAMED),
          "slightly-slower": ("one routine adds 2%", HOTTEST)}

Json = dict[str, Any]


class Pool:
    """A scratch store of recordings, in which each draw names and orders its runs by their tags."""

    def __init__(self, name: str, recordings: list[Recording], scratch: Path):
        def make(folder: Path) -> None:
            (folder / "runs.db").unlink(missing_ok=True)
            for recording in recordings:
                importer = lua_runs.RECORDER if recording.path.is_dir() else BUILD / "profkit"
                subprocess.run([importer, "import", recording.path, "--store", folder / "runs.db"], check=True,
                               capture_output=True)

        self.store = Path(shutil.copy(cached(f"{lua_runs.NAME}-{name}-store", make) / "runs.db", scratch / f"{name}.db"))
        self.ids = {(run.variant, run.benchmark, run.round): number for number, run in enumerate(recordings, 1)}

    def runs(self, variant: str, benchmark: str) -> list[int]:
        return [number for key, number in self.ids.items() if key[:2] == (variant, benchmark)]

    def ask(self, tagged: list[tuple[int, dict[str, str]]], *arguments: str) -> Json:
        """Gives the runs their tags and their order, and runs profkit."""
        with closing(sqlite3.connect(self.store)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("DELETE FROM stored_tag")
            database.executemany("INSERT INTO stored_tag (run, key, value, imported) VALUES (?, ?, ?, ?)",
                                 [(run, key, value, age) for age, (run, tags) in enumerate(tagged) for key, value in tags.items()])
        done = subprocess.run([BUILD / "profkit", *arguments, "--store", self.store, "--format", "json"],
                              capture_output=True, text=True)
        if done.returncode > 1:
            sys.exit(f"failed: {arguments}\n{done.stderr}")
        return json.loads(done.stdout)

    def check(self, pairs: dict[str, list[tuple[int, int]]], *options: str) -> Json:
        """`pairs` has a run of the base and a new one for each repeat of each benchmark."""
        tagged = [(run, {"commit": side, "benchmark": benchmark})
                  for benchmark, repeats in pairs.items() for pair in repeats for side, run in zip(("base", "new"), pair)]
        return self.ask(tagged, "check", "--baseline", "tag:commit=base", "tag:commit=new", *options)


def benchmarks_of(variant: str) -> list[str]:
    return ["lambdas"] if variant == "swapped" else BENCHMARKS


def draw_pairs(pool: Pool, variant: str, benchmark: str, rounds: list[int], chance: random.Random) -> list[tuple[int, int]]:
    """Both runs of a pair are of one round. That has two of the unchanged Lua."""
    last_round = len(pool.runs("renamed", BENCHMARKS[0]))
    pairs = []
    for number in rounds:
        unchanged = [pool.ids[key] for key in (("same", benchmark, number), ("same", benchmark, last_round + number)) if key in pool.ids]
        chance.shuffle(unchanged)
        pairs.append((unchanged[0], unchanged[1] if variant == "same" else pool.ids[variant, benchmark, number]))
    return pairs


def names(result: Json, culprit: str) -> bool:
    return any(row["verdict"] == "regression" and culprit in row["name"] for row in result["findings"])


def tally(results: list[Json], culprit: Optional[str]) -> Counter[str]:
    counts = Counter(result["verdict"] for result in results)
    counts["named"] = sum(bool(culprit) and names(result, culprit or "") for result in results)
    counts["all"] = len(results)
    return counts


def rate(counts: Counter[str], key: str, at_least: Optional[float] = None, at_most: Optional[float] = None) -> str:
    percent = 100 * counts[key] / counts["all"]
    if at_least is not None:
        return f"{percent:5.1f}% (at least {at_least}%{'' if percent >= at_least else ': MISSED'})"
    if at_most is not None:
        return f"{percent:5.1f}% (at most {at_most}%{'' if percent <= at_most else ': MISSED'})"
    return f"{percent:5.1f}%"


def draw_checks(pool: Pool, variant: str, benchmarks: list[str], draws: int, *options: str) -> list[Json]:
    chance = random.Random(variant)
    rounds = range(len(pool.runs("renamed", BENCHMARKS[0])))
    results = []
    for _ in range(draws):
        chosen = chance.sample(rounds, REPEATS)
        results.append(pool.check({name: draw_pairs(pool, variant, name, chosen, chance) for name in benchmarks}, *options))
    return results


def report_sampled_checks(pool: Pool) -> None:
    for variant, words in HARMLESS.items():
        counts = tally(draw_checks(pool, variant, benchmarks_of(variant), DRAWS * (3 if variant == "same" else 1)), None)
        print(f"check, sampled, {words}, {counts['all']} draws: fail {rate(counts, 'regression', at_most=1 if variant == 'same' else 4)}, "
              f"pass outright {rate(counts, 'pass', at_least=80)}", flush=True)
    for variant, (words, culprit) in SLOWER.items():
        if pool.runs(variant, BENCHMARKS[0]):
            counts = tally(draw_checks(pool, variant, BENCHMARKS, DRAWS), culprit)
            alone = (f"{name} {rate(tally(draw_checks(pool, variant, [name], DRAWS // 2), culprit), 'named')}" for name in BENCHMARKS)
            print(f"check, sampled, {words}, {counts['all']} draws: fail and name it "
                  f"{rate(counts, 'named', at_least=95 if variant == 'slower' else 90)}; one benchmark alone: {', '.join(alone)}", flush=True)


def counted_checks(pool: Pool, variant: str, *options: str) -> list[Json]:
    """Each benchmark alone, with every pair of its runs."""
    return [pool.check({benchmark: [(base, new)]}, *options) for benchmark in benchmarks_of(variant)
            for base in pool.runs("same", benchmark) for new in pool.runs(variant, benchmark) if new != base]


def report_counted_checks(pool: Pool) -> None:
    for variant, words in HARMLESS.items():
        results = counted_checks(pool, variant)
        changes = [result["benchmarks"][0]["change"] for result in results]
        print(f"check, Callgrind, {words} ({min(changes):+.2f}% to {max(changes):+.2f}% instructions), {len(results)} pairs: "
              f"fail {rate(tally(results, None), 'regression', at_most=0)}, pass outright {rate(tally(results, None), 'pass')}", flush=True)
    counts = tally(counted_checks(pool, "same", "--metric", "calls"), None)
    print(f"check --metric calls, Callgrind, no change, {counts['all']} pairs: fail {rate(counts, 'regression', at_most=0)}", flush=True)
    for variant, (words, culprit) in SLOWER.items():
        counts = tally(counted_checks(pool, variant), culprit)
        print(f"check, Callgrind, {words}, {counts['all']} pairs: fail and name it {rate(counts, 'named', at_least=100)}", flush=True)


def find_steps(pool: Pool, benchmark: str, commits: list[list[int]]) -> list[Json]:
    tagged = [(run, {"commit": str(commit), "benchmark": benchmark, "in": "sequence"})
              for commit, runs in enumerate(commits) for run in runs]
    return pool.ask(tagged, "history", "--steps", "--runs", "tag:in=sequence")["steps"]


def report_steps(pool: Pool, method: str, repeats: int, draws: int, tolerance: int, at_least: int) -> None:
    """The step falls anywhere that leaves three commits on each side, and that the pool has runs for."""
    chance = random.Random(repeats)
    counts: Counter[str] = Counter()
    for draw in range(draws):
        benchmark = BENCHMARKS[draw % len(BENCHMARKS)]
        same, slower = (chance.sample(runs, len(runs)) for runs in (pool.runs("same", benchmark), pool.runs("slower", benchmark)))
        step = chance.randint(max(3, COMMITS - len(slower) // repeats), min(COMMITS - 3, len(same) // repeats))
        runs = same[:step * repeats] + slower
        steps = find_steps(pool, benchmark, [runs[commit * repeats:][:repeats] for commit in range(COMMITS)])
        counts["all"] += 1
        counts["found"] += any(row["routine"] == HOTTEST and (row["adjusted_change"] or row["change"]) > 0 and abs(int(row["commit"]) - step) <= tolerance
                               for row in steps)
        level = [same[first:first + repeats] for first in range(0, len(same) - repeats + 1, repeats)][:COMMITS]
        counts["false"] += bool(find_steps(pool, benchmark, level))
    print(f"history --steps, {method}, a 10% step among {COMMITS} commits of {repeats} run{'s' * (repeats > 1)}, {draws} sequences: "
          f"found {'within one commit' if tolerance else 'exactly'} {rate(counts, 'found', at_least=at_least)}; "
          f"a step in unchanged code {rate(counts, 'false')}", flush=True)


def main() -> None:
    if not lua_runs.available():
        print(f"check and history: skipped, as {lua_runs.PROGRAMS} has no Lua; BENCH_PROGRAMS names the folder")
        return
    with tempfile.TemporaryDirectory() as scratch:
        sampled = Pool("sampled", lua_runs.sampled(), Path(scratch))
        report_sampled_checks(sampled)
        for repeats in 1, 2:
            report_steps(sampled, "sampled", repeats, DRAWS, tolerance=1, at_least=90)
        counted = Pool("counted", lua_runs.counted(), Path(scratch))
        report_counted_checks(counted)
        report_steps(counted, "Callgrind", 1, DRAWS // 4, tolerance=0, at_least=100)


if __name__ == "__main__":
    main()
