#!/usr/bin/env python3
"""check_cube_dump.py CUBEX EXCLUSIVE.csv INCLUSIVE.csv <ROWS: compares the JSON of peer_counter_paths with each cell
of cube_dump's tables, for a profile with one thread on each rank. Prints the number of cells compared."""
import csv
import json
import math
import sys
import tarfile
from typing import Iterator
from xml.etree import ElementTree

NOT_READ = {"Cnode ID", "Thread ID", "min_time", "max_time"}
Names = tuple[str, ...]


def paths_in_anchor(parent: ElementTree.Element, regions: dict[str, str], outer: Names) -> Iterator[tuple[int, Names]]:
    for node in parent.findall("cnode"):
        path = (*outer, regions[node.attrib["calleeId"]])
        yield int(node.attrib["id"]), path
        yield from paths_in_anchor(node, regions, path)


anchor = ElementTree.parse(tarfile.open(sys.argv[1]).extractfile("anchor.xml"))
regions = {region.attrib["id"]: region.findtext("name") for region in anchor.iter("region")}
paths = dict(paths_in_anchor(anchor.find("program"), regions, ()))
ranks = {int(group.find("location").attrib["Id"]): int(group.findtext("rank")) for group in anchor.iter("locationgroup")}

rows = json.load(sys.stdin)["rows"]
names: dict[int | None, Names] = {None: ()}
for row in sorted(rows, key=lambda row: row["id"]):
    names[row["id"]] = (*names[row["parent"]], row["name"])
found = {(row["counter"], row["peer"], names[row["id"]]): row for row in rows}


def figure(metric: str, rank: int, path: Names, column: str) -> float:
    if metric == "visits":
        within = [other for other in paths.values() if other == path or (column == "total" and other[:len(path)] == path)]
        return sum(found.get(("time", rank, other), {"calls": 0})["calls"] for other in within)
    return found.get((metric, rank, path), {column: 0})[column]


cells = 0
for table, column in zip(sys.argv[2:], ("self", "total")):
    for line in csv.DictReader(open(table), skipinitialspace=True):
        path, rank = paths[int(line["Cnode ID"])], ranks[int(line["Thread ID"])]
        for metric in line.keys() - NOT_READ:
            ours = figure(metric, rank, path, column)
            # The tables have six digits of a time, which is kept in nanoseconds.
            tolerances = {"rel_tol": 6e-6, "abs_tol": 1e-8} if metric == "time" else {"rel_tol": 0}
            if not math.isclose(ours, float(line[metric]), **tolerances):
                sys.exit(f"{column} {metric} of {path} on rank {rank} is {ours}, not {line[metric]}")
            cells += 1
print(cells)
