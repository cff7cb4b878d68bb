#!/usr/bin/env python3
"""Writes .cubex profiles with known figures. As a command it writes that of solver(): cubex.py FILE [OPTION...]"""
import argparse
import gzip
import operator
import struct
import sys
import zlib
from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Sequence
from xml.sax.saxutils import escape, quoteattr

ARRAY_CODES = {"DOUBLE": "d", "MAXDOUBLE": "d", "UINT64": "q", "INT64": "q", "UINT32": "I", "INT16": "h", "UINT8": "B"}


@dataclass(frozen=True)
class Region:
    name: str
    symbol: str = ""
    file: str = ""
    line: int = -1
    paradigm: str = "compiler"
    role: str = "function"


@dataclass(eq=False)
class Node:
    region: Region
    own: dict[str, Sequence[float]]  # by metric, a value for each location, without the children's
    children: list["Node"] = field(default_factory=list)
    in_parent: bool = True  # its parent's inclusive values hold its own


@dataclass
class Metric:
    name: str
    type: str = "EXCLUSIVE"
    dtype: str = "UINT64"
    unit: str = "occ"


@dataclass
class Location:
    rank: int
    thread: int
    on_device: bool = False


@dataclass
class Profile:
    roots: list[Node]
    locations: list[Location]  # by column
    metrics: list[Metric]


@dataclass
class Encoding:
    big_endian: bool = False
    compressed: bool = False
    dense: bool = False


VISITS = Metric("visits")
TIME = Metric("time", "INCLUSIVE", "DOUBLE", "sec")


def depth_first(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from depth_first(node.children)


def children_first(roots: list[Node]) -> Iterator[Node]:
    for root in roots:
        yield root
        for node in depth_first([root]):
            yield from node.children


def node_xml(node: Node, region_ids: dict[Region, int], node_ids: dict[Node, int]) -> str:
    children = "".join(node_xml(child, region_ids, node_ids) for child in node.children)
    return f'<cnode id="{node_ids[node]}" calleeId="{region_ids[node.region]}">\n{children}</cnode>\n'


def system_xml(locations: list[Location]) -> str:
    """Two ranks share a host. A device's group follows its rank's, and takes a <rank> as Score-P's do."""
    groups: dict[tuple[int, bool], str] = {}
    for column, location in enumerate(locations):
        key = (location.rank, location.on_device)
        groups[key] = groups.get(key, "") + (
            f'<location Id="{column}"><name>thread {location.thread}</name><rank>{location.thread}</rank>'
            f'<type>{"gpu" if location.on_device else "thread"}</type></location>\n')
    parts = []
    for number, (rank, on_device) in enumerate(sorted(groups)):
        identity = f"<name>MPI Rank {rank}</name><type>process</type>"
        if on_device:
            identity = (f'<name>CUDA Context {rank}</name><type>accelerator</type>'
                        f'<attr key="Creating location group" value="MPI Rank {rank}"/>')
        parts.append(f'<systemtreenode Id="{number}"><name>node n{rank // 2}</name><class>node</class>\n'
                     f'<locationgroup Id="{number}"><rank>{number}</rank>{identity}\n'
                     f'{groups[rank, on_device]}</locationgroup></systemtreenode>\n')
    return "".join(parts)


def anchor(profile: Profile) -> bytes:
    nodes = list(depth_first(profile.roots))
    regions = dict.fromkeys(node.region for node in nodes)
    region_ids = {region: 3 * number + 1 for number, region in enumerate(regions)}
    node_ids = {node: number for number, node in enumerate(reversed(nodes))}
    parts = ['<?xml version="1.0" encoding="UTF-8"?>\n<cube version="4.4">\n<attr key="Creator" value="cubex.py"/>\n'
             '<attr key="CLUSTERING" value="OFF"/>\n<metrics>\n']
    for number, metric in enumerate(profile.metrics):
        parts.append(f'<metric id="{number}" type="{metric.type}"><uniq_name>{metric.name}</uniq_name>'
                     f'<dtype>{metric.dtype}</dtype><uom>{metric.unit}</uom></metric>\n')
    parts.append("</metrics>\n<program>\n")
    for region, number in region_ids.items():
        parts.append(f'<region id="{number}" mod={quoteattr(region.file)} begin="{region.line}" end="-1">'
                     f'<name>{escape(region.name)}</name><mangled_name>{escape(region.symbol)}</mangled_name>'
                     f'<paradigm>{region.paradigm}</paradigm><role>{region.role}</role></region>\n')
    parts += [node_xml(root, region_ids, node_ids) for root in profile.roots]
    parts.append(f"</program>\n<system>\n{system_xml(profile.locations)}</system>\n</cube>\n")
    return "".join(parts).encode(errors="surrogateescape")


def rows_of(profile: Profile, metric: Metric) -> list[array]:
    """A row for every node, in the metric's order."""
    code = ARRAY_CODES[metric.dtype]
    inclusive = metric.type == "INCLUSIVE"
    rows: dict[Node, array] = {}
    for node in reversed(list(depth_first(profile.roots))):
        row = array(code, node.own.get(metric.name, [0] * len(profile.locations)))
        for child in node.children:
            if inclusive and child.in_parent:
                row = array(code, map(operator.add, row, rows[child]))
        rows[node] = row
    return [rows[node] for node in (children_first if inclusive else depth_first)(profile.roots)]


def compressed_data(rows: list[array], order: str) -> bytes:
    table = []
    streams = []
    offset = 0
    for number, row in enumerate(rows):
        stream = zlib.compress(row.tobytes(), 1) if any(row) else b""
        table.append(struct.pack(f"{order}3Q", number * len(row) * row.itemsize, offset, len(stream)))
        streams.append(stream)
        offset += len(stream)
    return b"".join([b"ZCUBEX.DATA", struct.pack(f"{order}Q", len(rows)), *table, *streams])


def members(profile: Profile, encoding: Encoding = Encoding()) -> dict[str, bytes]:
    order = ">" if encoding.big_endian else "<"
    files = {}
    for number, metric in enumerate(profile.metrics):
        listed = {place: row for place, row in enumerate(rows_of(profile, metric)) if encoding.dense or any(row)}
        rows = list(listed.values())
        if not any(map(any, rows)):
            continue
        if encoding.big_endian != (sys.byteorder == "big"):
            for row in rows:
                row.byteswap()
        index = b"CUBEX.INDEX" + struct.pack(f"{order}IHB", 1, 0, 3 if encoding.dense else 1)
        if not encoding.dense:
            index += struct.pack(f"{order}{len(rows) + 1}I", len(rows), *listed)
        files[f"{number}.data"] = compressed_data(rows, order) if encoding.compressed else b"".join([b"CUBEX.DATA", *rows])
        files[f"{number}.index"] = index
    files["anchor.xml"] = gzip.compress(anchor(profile), mtime=0) if encoding.compressed else anchor(profile)
    return files


def write(path: str | Path, files: dict[str, bytes]) -> None:
    """A tar archive, whose checksums are as wrong as those of CubeW 4.8."""
    with open(path, "wb") as archive:
        for name, content in files.items():
            header = name.encode().ljust(124, b"\0") + b"%011o\0" % len(content)
            archive.write((header.ljust(156, b"\0") + b"0").ljust(257, b"\0") + b"ustar\00000".ljust(255, b"\0"))
            archive.write(content)
            archive.write(bytes(-len(content) % 512))


def solver(ranks: int = 4, threads: int = 1, slowdown: float = 1) -> Profile:
    """Seconds on rank r, whose columns are stored last rank first:

        main 0.5, and under it setup 2 and read_mesh 1
        solve's loop (4 + r) * slowdown on each thread, and its barrier 0.25; 10 visits on each thread
        MPI_Allreduce waits for the last rank and takes 0.5 more; 10 visits, 80 bytes sent and 160 received

    Each second of the loop is 1,000 instructions."""
    locations = [Location(rank, thread) for rank in reversed(range(ranks)) for thread in range(threads)]

    def node(region: Region, time: list[float], visits: int, *children: Node, **counts: list[float]) -> Node:
        return Node(region, {"time": time, "visits": [visits if t else 0 for t in time], "max_time": time, **counts},
                    list(children))

    def on_first_thread(value: float) -> list[float]:
        return [value if location.thread == 0 else 0 for location in locations]

    work = [(4 + location.rank) * slowdown for location in locations]
    waits = [(ranks - 1 - location.rank) * slowdown + 0.5 if location.thread == 0 else 0 for location in locations]
    instructions = [round(1000 * seconds) for seconds in work]
    solve = Region("mesh::solve<double>(Grid&)", "_ZN4mesh5solveIdEEvR4Grid", "src/solve.cc", 20)
    if threads == 1:
        solving = node(solve, work, 10, PAPI_TOT_INS=instructions)
    else:
        everywhere = [0.25] * len(locations)
        loop = node(Region("!$omp for @solve.cc:24", "", "src/solve.cc", 24, "openmp", "loop"), work, 10,
                    PAPI_TOT_INS=instructions)
        barrier = node(Region("!$omp implicit barrier @solve.cc:30", "", "src/solve.cc", 30, "openmp"), everywhere, 10)
        parallel = Node(Region("!$omp parallel @solve.cc:22", "", "src/solve.cc", 22, "openmp", "parallel"),
                        {"visits": [10] * len(locations)}, [loop, barrier])
        solving = Node(solve, {"visits": on_first_thread(10)}, [parallel])
    setup = node(Region("setup", "setup", "src/main.cc", 30), on_first_thread(2), 1,
                 node(Region("read_mesh", "read_mesh", "src/main.cc", 50), on_first_thread(1), 1))
    reduction = node(Region("MPI_Allreduce", "MPI_Allreduce", "MPI", paradigm="mpi"), waits, 10,
                     bytes_sent=on_first_thread(80), bytes_received=on_first_thread(160))
    main = node(Region("main", "main", "src/main.cc", 5), on_first_thread(0.5), 1, setup, solving, reduction)
    program = Region("solver", "/home/user/solver", paradigm="measurement", role="artificial")
    metrics = [VISITS, TIME, Metric("max_time", dtype="MAXDOUBLE", unit="sec"), Metric("bytes_put", unit="bytes"),
               Metric("PAPI_TOT_INS", "INCLUSIVE", unit="#"), Metric("bytes_sent", unit="bytes"),
               Metric("bytes_received", unit="bytes")]
    return Profile([Node(program, {"visits": on_first_thread(1)}, [main])], locations, metrics)


def tasks_and_device() -> Profile:
    """On each of two ranks, main takes 1 s, and a barrier 0.5 s besides the task that it runs. The task takes 1 s
    and calls work for 2 s. A stream of the rank's device runs a kernel for 4 s."""
    locations = [Location(rank, 0, on_device) for rank in range(2) for on_device in (False, True)]

    def node(region: Region, seconds: float, *children: Node, on_device: bool = False) -> Node:
        visits = [int(location.on_device == on_device) for location in locations]
        return Node(region, {"time": [seconds * visit for visit in visits], "visits": visits}, list(children))

    task = Region("!$omp task @a.c:7", paradigm="openmp", role="task")
    main = node(Region("main"), 1, node(Region("!$omp barrier @a.c:9", paradigm="openmp"), 0.5, node(task, 3)))
    tasks = Node(Region("TASKS", role="artificial"), {}, [node(task, 1, node(Region("work"), 2))], in_parent=False)
    kernels = Node(Region("KERNELS", role="artificial"), {}, [node(Region("axpy", paradigm="cuda"), 4, on_device=True)])
    return Profile([Node(Region("app", role="artificial"), {}, [main, tasks, kernels])], locations, [VISITS, TIME])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--slowdown", type=float, default=1)
    for flag in ("--big-endian", "--compressed", "--dense"):
        parser.add_argument(flag, action="store_true")
    given = parser.parse_args()
    encoding = Encoding(given.big_endian, given.compressed, given.dense)
    write(given.file, members(solver(given.ranks, given.threads, given.slowdown), encoding))


if __name__ == "__main__":
    main()
