#!/usr/bin/env python3
"""Checks the lines and inlined calls that profkit finds in a -pg program against llvm-symbolizer's.

usage: check_lines.py PROFKIT PROGRAM [SAME_PROGRAM_FOR_LLVM]

Each bin of ./gmon.out whose bytes all have one routine and one chain of lines gets a sample. Prints how many
bins were checked, and how many of them hold inlined code.
"""
import collections
import os
import sqlite3
import struct
import subprocess
import sys

profkit, program, reference = sys.argv[1], sys.argv[2], sys.argv[-1]
BINS_START = 61


def output_of(*command, given=None):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def place(text):
    path, line, _column = text.rsplit(":", 2)
    return (os.path.normpath(path), int(line)) if line != "0" else (None, None)


def chains_at(addresses):
    """For each address its line, then the line of each inlined call that leads there."""
    answers = output_of("llvm-symbolizer", "--obj", reference, given="\n".join(map(hex, addresses)))
    return [tuple(map(place, answer.split("\n")[1::2])) for answer in answers.strip().split("\n\n")]


with open("gmon.out", "rb") as source:
    gmon = bytearray(source.read())
low, high, size = struct.unpack_from("<QQI", gmon, 21)
scale = int(struct.unpack("f", struct.pack("f", 2 * size / (high - low)))[0] * 65536)
starts = [low + 2 * -(-index * 65536 // scale) for index in range(size + 1)]

symbols = [line.split() for line in output_of("nm", "--print-size", reference).splitlines()]
routine_at = {int(fields[0], 16) + offset: fields[0]
              for fields in symbols if len(fields) == 4 and fields[2] in "tTwW"
              for offset in range(int(fields[1], 16))}
chain_at = dict(zip(routine_at, chains_at(routine_at), strict=True))

expected = {}
for index in range(size):
    addresses = range(starts[index], starts[index + 1])
    code = {(routine_at.get(address), chain_at.get(address)) for address in addresses}
    sampled = len(code) == 1 and addresses[0] in routine_at
    struct.pack_into("<H", gmon, BINS_START + 2 * index, sampled)
    if sampled:
        expected[addresses[0]] = chain_at[addresses[0]]
with open("dense.gmon", "wb") as target:
    target.write(gmon)

output_of(profkit, "import", "dense.gmon", "--exe", program, "--store", "dense.db")
store = sqlite3.connect("dense.db")
lines = {address: (file, line) for address, file, line in store.execute("SELECT address, file, line FROM instructions")}
frames = {row[0]: row[1:] for row in store.execute("SELECT id, parent, file, line, self_sum FROM inlined_lines")}
store.close()
os.remove("dense.db")

chains = collections.Counter()
for item, (_, _, _, seconds) in frames.items():
    chain = ()
    while item:
        item, file, line, _ = frames[item]
        chain += ((file, line) if line else (None, None),)
    chains[chain] += round(100 * (seconds or 0))

wrong = [(hex(address), lines.get(address), chain[0]) for address, chain in expected.items() if lines.get(address) != chain[0]]
assert not wrong, f"address, our line, llvm's: {wrong[:3]}"
inlined = collections.Counter(chain for chain in expected.values() if len(chain) > 1)
assert +chains == inlined, f"only ours: {list(chains - inlined)[:3]}; only llvm's: {list(inlined - chains)[:3]}"
print(len(expected), inlined.total())
