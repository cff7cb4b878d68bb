"""How often `check` fails harmless changes to Lua and finds real ones, and how often `history` finds the commit.

Comparisons are drawn from one collection (see lua_runs.py), so they share runs and are not independent."""
import json
import random
import shutil
import sqlite3
import statistics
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
PAIRED = 3  # of each variant's runs under Callgrind
DRAWS = scaled(100, 4)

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
        self.costs = {number: run.cost for number, run in enumerate(recordings, 1)}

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


def tally(results: list[Json], culprit: Optional[str] = None) -> Counter[str]:
    """Counts the verdicts, and how often the culprit was named: at all, and in each benchmark."""
    counts = Counter(result["verdict"] for result in results)
    for result in results:
        named_in = {row["benchmark"] for row in result["findings"]
                    if culprit and row["verdict"] == "regression" and culprit in row["name"]}
        counts.update(named_in)
        counts.update({"all": 1, "named": bool(named_in)})
    return counts


def rate(counts: Counter[str], key: str, at_least: Optional[float] = None, at_most: Optional[float] = None) -> str:
    percent = 100 * counts[key] / counts["all"]
    if at_least is not None:
        return f"{percent:5.1f}% (at least {at_least}%{'' if percent >= at_least else ': MISSED'})"
    if at_most is not None:
        return f"{percent:5.1f}% (at most {at_most}%{'' if percent <= at_most else ': MISSED'})"
    return f"{percent:5.1f}%"


def draw_checks(pool: Pool, variant: str, draws: int, *options: str) -> list[Json]:
    chance = random.Random(variant)
    rounds = range(len(pool.runs("renamed", BENCHMARKS[0])))
    results = []
    for _ in range(draws):
        chosen = chance.sample(rounds, REPEATS)
        results.append(pool.check({name: draw_pairs(pool, variant, name, chosen, chance) for name in benchmarks_of(variant)}, *options))
    return results


def cost_changes(pool: Pool, variant: str) -> str:
    """What a change did to each benchmark's CPU time, by the kernel's account and noise included."""
    def mean_cost(of: str, benchmark: str) -> float:
        return statistics.mean(pool.costs[run] for run in pool.runs(of, benchmark))

    return " ".join(f"{mean_cost(variant, name) / mean_cost('same', name) - 1:+.0%}" for name in benchmarks_of(variant))


def report_sampled_checks(pool: Pool) -> None:
    for variant, words in HARMLESS.items():
        counts = tally(draw_checks(pool, variant, DRAWS * (3 if variant == "same" else 1)))
        print(f"check, sampled, {words} (time {cost_changes(pool, variant)}), {counts['all']} draws: fail {rate(counts, 'regression', at_most=1 if variant == 'same' else 4)}, "
              f"pass outright {rate(counts, 'pass', at_least=80)}", flush=True)
    for variant, (words, culprit) in SLOWER.items():
        if pool.runs(variant, BENCHMARKS[0]):
            counts = tally(draw_checks(pool, variant, DRAWS), culprit)
            each = (f"{name} {rate(counts, name)}" for name in BENCHMARKS)
            print(f"check, sampled, {words} (time {cost_changes(pool, variant)}), {counts['all']} draws: fail and name it "
                  f"{rate(counts, 'named', at_least=95 if variant == 'slower' else 90)}; in {', '.join(each)}", flush=True)


def counted_checks(pool: Pool, variant: str, *options: str) -> list[Json]:
    """Each benchmark alone, with every pair of its first runs."""
    return [pool.check({benchmark: [(base, new)]}, *options) for benchmark in benchmarks_of(variant)
            for base in pool.runs("same", benchmark)[:PAIRED] for new in pool.runs(variant, benchmark)[:PAIRED] if new != base]


def report_counted_checks(pool: Pool) -> None:
    """A change that really adds over 1% of instructions, by Callgrind's own total, is not harmless."""
    for variant, words in HARMLESS.items():
        results = counted_checks(pool, variant)
        growths = [pool.costs[result["run"]["id"]] / pool.costs[result["baseline"]["id"]] for result in results]
        within = tally([result for result, growth in zip(results, growths) if growth <= 1.01])
        print(f"check, Callgrind, {words} ({100 * min(growths) - 100:+.2f}% to {100 * max(growths) - 100:+.2f}% instructions), "
              f"{len(results)} pairs: fail {rate(tally(results), 'regression', at_most=0)}; of the {within['all']} within 1%, "
              f"fail {rate(within, 'regression', at_most=0)}, pass outright {rate(within, 'pass')}", flush=True)
    counts = tally(counted_checks(pool, "same", "--metric", "calls"))
    print(f"check --metric calls, Callgrind, no change, {counts['all']} pairs: fail {rate(counts, 'regression', at_most=0)}", flush=True)
    for variant, (words, culprit) in SLOWER.items():
        counts = tally(counted_checks(pool, variant), culprit)
        print(f"check, Callgrind, {words}, {counts['all']} pairs: fail and name it {rate(counts, 'named', at_least=100)}", flush=True)


def find_steps(pool: Pool, sequences: dict[str, list[int]]) -> list[Json]:
    """Each benchmark has one run a commit."""
    tagged = [(run, {"commit": str(commit), "benchmark": benchmark, "in": "sequence"})
              for commit in range(COMMITS) for benchmark, runs in sequences.items() for run in runs[commit:commit + 1]]
    return pool.ask(tagged, "history", "--steps", "--runs", "tag:in=sequence")["steps"]


def report_steps(pool: Pool, method: str, draws: int, tolerance: int, at_least: int) -> None:
    """The step falls anywhere that leaves three commits on each side, and that the pool has runs for."""
    chance = random.Random(method)
    counts: Counter[str] = Counter()
    for _ in range(draws):
        same, slower = ({name: chance.sample(runs, len(runs)) for name in BENCHMARKS for runs in [pool.runs(variant, name)]}
                        for variant in ("same", "slower"))
        step = chance.randint(max(3, COMMITS - len(slower[BENCHMARKS[0]])), min(COMMITS - 3, len(same[BENCHMARKS[0]])))
        steps = find_steps(pool, {name: same[name][:step] + slower[name] for name in BENCHMARKS})
        found_in = {row["benchmark"] for row in steps
                    if row["routine"] == HOTTEST and row["kind"] == "step" and abs(int(row["commit"]) - step) <= tolerance}
        counts.update(found_in)
        counts.update({"all": 1, "found": bool(found_in), "false": bool(find_steps(pool, same))})
    each = ", ".join(f"{name} {rate(counts, name)}" for name in BENCHMARKS)
    print(f"history --steps, {method}, a 10% step among {COMMITS} commits, {draws} sequences: found "
          f"{'within one commit' if tolerance else 'exactly'} {rate(counts, 'found', at_least=at_least)}; in {each}; "
          f"a step in unchanged code {rate(counts, 'false')}", flush=True)


def main() -> None:
    if not lua_runs.available():
        print(f"check and history: skipped, as {lua_runs.PROGRAMS} has no Lua; BENCH_PROGRAMS names the folder")
        return
    with tempfile.TemporaryDirectory() as scratch:
        sampled = Pool("sampled", lua_runs.sampled(), Path(scratch))
        report_sampled_checks(sampled)
        report_steps(sampled, "sampled", DRAWS // 2, tolerance=1, at_least=90)
        counted = Pool("counted", lua_runs.counted(), Path(scratch))
        report_counted_checks(counted)
        report_steps(counted, "Callgrind", DRAWS // 10 + 1, tolerance=0, at_least=100)


if __name__ == "__main__":
    main()
