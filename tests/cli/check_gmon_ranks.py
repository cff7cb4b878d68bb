#!/usr/bin/env python3
"""Imports many differing gmon files as one run, and each alone. The run's figures must be what adding those up gives.

usage: check_gmon_ranks.py PROFKIT, in a folder that tests/bench/make-program has filled."""
import csv
import random
import struct
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

RANKS = 37  # several batches for each of two workers, and a part of one
BINS_START = 61
ARC = struct.Struct("<BQQI")
# A view, the columns that name its items, and its figures.
VIEWS = [("routines", "name", ["self", "total", "calls"]),
         ("arcs", "caller || '>' || callee", ["self", "children", "calls"]),
         ("lines", "routine || ':' || ifnull(line, 0)", ["self"]),
         ("instructions", "address", ["self"])]


def write_ranks():
    """All share most samples and arcs. Each has some bins of its own, and lacks arcs that later ones bring."""
    original = Path("long-run.gmon").read_bytes()
    (count,) = struct.unpack_from("<I", original, BINS_START - 24)
    bins = struct.unpack_from(f"<{count}H", original, BINS_START)
    arcs = list(ARC.iter_unpack(original[BINS_START + 2 * count:]))
    for rank in range(RANKS):
        chance = random.Random(rank)
        own = [chance.randint(0, 9) if samples else int(chance.random() < 0.005) for samples in bins]
        kept = [(tag, site, callee, chance.randint(1, 500)) for i, (tag, site, callee, _) in enumerate(arcs)
                if chance.random() < 0.95 and i % (4 * RANKS) < 3 * RANKS + rank]
        Path(f"rank.{rank:02}").write_bytes(original[:BINS_START] + struct.pack(f"<{count}H", *own)
                                            + b"".join(ARC.pack(*arc) for arc in kept))


def profkit(*arguments):
    return subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=True).stdout


def query(store, sql):
    return list(csv.reader(profkit("sql", "--store", store, "--format", "csv", sql).splitlines()))[1:]


def whole(figure, column):
    """As a count or in nanoseconds, with 0 for unknown."""
    return f"CAST(round(ifnull({column}, 0) * {1 if figure == 'calls' else 10**9}) AS INTEGER)"


def check(view, key, figure):
    alone = defaultdict(dict)
    for run, item, value in query("alone.db", f"SELECT run, {key}, {whole(figure, figure + '_sum')} FROM {view}"):
        alone[item][int(run) - 1] = int(value)
    assert len(alone) > 200, (view, len(alone))

    by_peer = defaultdict(dict)
    for peer, item, value in query("run.db", f"SELECT peer, {key}, {whole(figure, figure)} FROM peer_{view}"):
        by_peer[item][int(peer)] = int(value)
    assert by_peer == alone, (view, figure)

    expected = {}
    for item, held in alone.items():
        values = [held.get(rank, 0) for rank in range(RANKS)]
        if sum(values) > 0:
            expected[item] = [len(held), sum(values), min(values), values.index(min(values)), max(values),
                              values.index(max(values)), *divmod(sum(value**2 for value in values), 2**63)]
    found = query("run.db", f"""
        SELECT {key}, peers, {whole(figure, figure + '_sum')}, {whole(figure, 'min')}, min_peer, {whole(figure, 'max')},
               max_peer, squares_high, squares_low
        FROM {view} JOIN spreads USING (run, id) WHERE view_name = '{view}' AND figure = '{figure}'""")
    assert {item: list(map(int, numbers)) for item, *numbers in found} == expected, (view, figure)


write_ranks()
files = sorted(map(str, Path().glob("rank.*")))
profkit("import", "--store", "run.db", "app", *files)
for file in files:
    profkit("import", "--store", "alone.db", "app", file)
for view, key, figures in VIEWS:
    for figure in figures:
        check(view, key, figure)
