#!/usr/bin/env python3
"""Writes HPCToolkit databases with known figures. As a command it writes that of solver(): hpcdb.py FOLDER [OPTION...]"""
import argparse
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator, Optional

NESTED, CALLED, INLINED = range(3)
FUNCTION, LOOP, LINE, INSTRUCTION = range(4)
ID_NAMES = ["SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"]
POINT, EXECUTION = 1, 2
CPUTIME = "CPUTIME (sec)"
PROGRAM = "/home/user/solver"

Thread = dict[str, int]  # the numbers of its identifiers


@dataclass(eq=False)
class Context:
    relation: int
    kind: int
    children: list["Context"] = field(default_factory=list)
    name: str = ""
    file: str = ""
    line: int = 0
    module: str = ""
    offset: int = 0
    own: Callable[[Thread], dict[str, float]] = lambda thread: {}  # by metric, without the children's


@dataclass
class Database:
    entries: list[list[Context]]  # what each sort of thread starts in
    threads: list[Thread]
    metrics: list[str]
    padding: int = 0  # bytes that each record has grown by, as in a later minor version


def call(name: str, file: str, line: int, *children: Context, module: str = PROGRAM, relation: int = CALLED) -> Context:
    return Context(relation, FUNCTION, list(children), name, file, line, module)


def line(file: str, number: int, *children: Context, own: Optional[Callable[[Thread], dict[str, float]]] = None) -> Context:
    return Context(NESTED, LINE, list(children), file=file, line=number, own=own or (lambda thread: {}))


def loop(file: str, number: int, *children: Context) -> Context:
    return Context(NESTED, LOOP, list(children), file=file, line=number, module=PROGRAM, offset=number)


def library_call(name: str, library: str, *children: Context,
                 own: Optional[Callable[[Thread], dict[str, float]]] = None) -> Context:
    file = f"[{library}]"
    return call(f"{name} {file}", file, 0, line(file, 0, *children, own=own), module=f"/usr/lib/{library}")


class File:
    def __init__(self, kind: bytes, sections: int) -> None:
        self.kind = kind
        self.content = bytearray(b"HPCTOOLKIT" + kind + b"\4\0" + bytes(16 * sections))
        self.known: dict[bytes, int] = {}

    def add(self, record: bytes) -> int:
        if record not in self.known:
            self.content += bytes(-len(self.content) % 8)
            self.known[record] = len(self.content)
            self.content += record
        return self.known[record]

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0") if text else 0

    def path(self, path: str) -> int:
        return self.add(struct.pack("<QQ", 0, self.text(path))) if path else 0

    def section(self, number: int, record: bytes) -> None:
        offset = self.add(record)
        struct.pack_into("<QQ", self.content, 16 + 16 * number, len(record), offset)

    def finish(self) -> bytes:
        return bytes(self.content) + b"_" + self.kind + b".db"


def depth_first(contexts: list[Context]) -> Iterator[Context]:
    for context in contexts:
        yield context
        yield from depth_first(context.children)


def children_fields(meta: File, children: list[Context], ids: dict[Context, int], padding: int) -> bytes:
    records = b""
    for context in children:
        flags, words = 0, []
        if context.kind == FUNCTION:
            function = struct.pack("<QQQQII", meta.text(context.name), meta.path(context.module), context.offset,
                                   meta.path(context.file), context.line, 0)
            flags, words = 1, [meta.add(function)]
        elif context.file:
            flags, words = 2, [meta.path(context.file), context.line]
        if context.kind != FUNCTION and context.module:
            flags, words = flags | 4, [*words, meta.path(context.module), context.offset]
        words += [0] * (padding // 8)
        records += children_fields(meta, context.children, ids, padding)
        records += struct.pack(f"<I4B8x{len(words)}Q", ids[context], flags, context.relation, context.kind, len(words), *words)
    return struct.pack("<QQ", len(records), meta.add(records) if records else 0)


def meta_file(database: Database, entries: list[Context], ids: dict[Context, int]) -> bytes:
    meta = File(b"meta", 8)
    padding = bytes(database.padding)
    meta.section(0, struct.pack("<QQ", meta.text("solver"), 0))
    names = b"".join(struct.pack("<Q", meta.text(name)) for name in ID_NAMES)
    meta.section(1, struct.pack("<QB", meta.add(names), len(ID_NAMES)))

    scopes = [meta.add(struct.pack("<QB", meta.text(name), kind)) for name, kind in (("point", POINT), ("execution", EXECUTION))]
    metrics = b""
    for number, name in enumerate(database.metrics):
        instances = b"".join(struct.pack("<QH6x", scope, 2 * number + i) + padding for i, scope in enumerate(scopes))
        metrics += struct.pack("<QQQHH4x", meta.text(name), meta.add(instances), 0, len(scopes), 0) + padding
    meta.section(2, struct.pack("<QI3B", meta.add(metrics), len(database.metrics), 32 + len(padding), 16 + len(padding), 24))

    records = b"".join(children_fields(meta, entry.children, ids, database.padding) +
                       struct.pack("<IH2xQ", ids[entry], 1, meta.text("thread")) + padding for entry in entries)
    meta.section(3, struct.pack("<QHB", meta.add(records), len(entries), 32 + len(padding)))
    return meta.finish()


def values_of(database: Database, entries: list[Context], ids: dict[Context, int], thread: Thread) -> dict[int, dict[int, float]]:
    """By context and value id. As in real files, own costs lie with instructions that meta.db leaves out."""
    values: dict[int, dict[int, float]] = {0: {}}
    for context in reversed(list(depth_first(entries))):
        own = {2 * database.metrics.index(name): cost for name, cost in context.own(thread).items() if cost}
        inclusive = {value_id + 1: cost for value_id, cost in own.items()}
        values[len(ids) + ids[context]] = own | inclusive
        for child in context.children:
            for value_id, cost in values[ids[child]].items():
                inclusive[value_id] = inclusive.get(value_id, 0) + cost
        values[ids[context]] = inclusive
    for entry in entries:
        for value_id, cost in values[ids[entry]].items():
            values[0][value_id] = values[0].get(value_id, 0) + cost
    return values


def profile_record(profile: File, values: dict[int, dict[int, float]], thread: Optional[Thread]) -> bytes:
    cells, indices = [], []
    for context, costs in sorted(values.items()):
        if costs:
            indices.append(struct.pack("<IQ", context, len(cells)))
            cells += [struct.pack("<Hd", *cell) for cell in sorted(costs.items())]
    identifiers = 0
    if thread is not None:
        identifiers = profile.add(struct.pack("<H6x", len(thread)) + b"".join(
            struct.pack("<BxHIQ", ID_NAMES.index(name), 0, number, 0xA0 + number) for name, number in thread.items()))
    return struct.pack("<QQI4xQQI4x", len(cells), profile.add(b"".join(cells)), len(indices),
                       profile.add(b"".join(indices)), identifiers, thread is None)


def files(database: Database) -> dict[str, bytes]:
    entries = [Context(NESTED, FUNCTION, roots) for roots in database.entries]
    ids = {context: number for number, context in enumerate(reversed(list(depth_first(entries))), 1)}
    profile = File(b"prof", 2)
    records = [profile_record(profile, {ids[entries[0]]: {1: 1e6}}, None)]  # a summary, which nothing may add in
    for thread in database.threads:
        profile.known.clear()
        records.append(profile_record(profile, values_of(database, entries, ids, thread), thread))
    table = b"".join(record + bytes(database.padding) for record in records)
    profile.section(0, struct.pack("<QIB", profile.add(table), len(records), 48 + database.padding))
    return {"meta.db": meta_file(database, entries, ids), "profile.db": profile.finish()}


def write(folder: str | Path, contents: dict[str, bytes]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (Path(folder) / name).write_bytes(content)


def solver(ranks: int = 2, slowdown: float = 1) -> Database:
    """Seconds on thread 0 of rank r, whose profiles are stored last rank first:

        main.c:12   calls solve
          solve.c:22   (2 + r) * slowdown, in the loop of line 21, within two nested loops of line 20
          solve.c:24   the inlined dot, which takes 1 at vector.h:4, in the outer loops alone
          solve.c:27   memcpy 0.25
        main.c:14   MPI_Allreduce, whose library waits for the last rank and takes 0.5 more

    Thread 1 is empty, and thread 2 polls in MPI's library for 0.125. A second on line 22 is 1,000 cache misses."""
    def on_thread(number: int, seconds: Callable[[int], float]) -> Callable[[Thread], dict[str, float]]:
        return lambda thread: {CPUTIME: seconds(thread["RANK"])} if thread["THREAD"] == number else {}

    def work(thread: Thread) -> dict[str, float]:
        seconds = (2 + thread["RANK"]) * slowdown if thread["THREAD"] == 0 else 0
        return {CPUTIME: seconds, "cache-misses": 1000 * seconds}

    dot = call("dot", "vector.h", 3, line("vector.h", 4, own=on_thread(0, lambda rank: 1)), relation=INLINED)
    body = loop("solve.c", 20, loop("solve.c", 21, line("solve.c", 22, own=work)), line("solve.c", 24, dot))
    copy = library_call("__memcpy_avx_unaligned", "libc.so.6", own=on_thread(0, lambda rank: 0.25))
    solve = call("solve", "solve.c", 18, loop("solve.c", 20, body), line("solve.c", 27, copy))
    wait = library_call("opal_progress", "libopen-pal.so.40",
                        own=on_thread(0, lambda rank: (ranks - 1 - rank) * slowdown + 0.5))
    main = call("main", "main.c", 10, line("main.c", 12, solve),
                line("main.c", 14, library_call("PMPI_Allreduce", "libmpi.so.40", wait)))
    poll = Context(CALLED, INSTRUCTION, module="/usr/lib/libucs.so.0", offset=0x4F0, own=on_thread(2, lambda rank: 0.125))
    threads = [{"NODE": rank // 2, "RANK": rank, "THREAD": thread} for rank in reversed(range(ranks)) for thread in (2, 0, 1)]
    return Database([[main], [poll]], threads, ["GKER (sec)", "cache-misses", CPUTIME])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--slowdown", type=float, default=1)
    given = parser.parse_args()
    write(given.folder, files(solver(given.ranks, given.slowdown)))


if __name__ == "__main__":
    main()
