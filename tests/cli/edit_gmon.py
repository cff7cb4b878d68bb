#!/usr/bin/env python3
"""Rewrites a native gmon.out, so that tests get real arcs with samples and layouts of their choosing."""
import argparse
import struct
import subprocess

parser = argparse.ArgumentParser()
parser.add_argument("program")
parser.add_argument("output")
parser.add_argument("samples", nargs="*", help="SYMBOL[+OFFSET]=COUNT; these replace the file's own")
parser.add_argument("--layout", default="gnu", choices=["gnu", "bsd", "old-bsd"])
parser.add_argument("--rate", type=int, default=100)
parser.add_argument("--bias", type=lambda text: int(text, 0), default=0)
parser.add_argument("--again", type=int, help="repeat the histogram at this rate")
parser.add_argument("--block", action="append", default=[], help="SYMBOL=COUNT")
parser.add_argument("--block-width", default="I", choices=["I", "Q"])
parser.add_argument("--bin-bytes", type=int, default=4, help="in the BSD layouts")
parser.add_argument("--wide-bins", action="store_true", help="32-bit signed counts, as FreeBSD declares them")
parser.add_argument("--version", type=int, default=1, choices=[0, 1])
options = parser.parse_intermixed_args()

table = subprocess.run(["nm", "--defined-only", options.program], capture_output=True, text=True, check=True).stdout
addresses = {line.split()[2]: int(line.split()[0], 16) for line in table.splitlines()}


def placed(text):
    place, count = text.split("=")
    symbol, _, offset = place.partition("+")
    return addresses[symbol] + int(offset or 0), int(count)


with open("gmon.out", "rb") as source:
    data = source.read()
low, high, size = struct.unpack_from("<QQI", data, 21)
arcs = [(a + options.bias, b + options.bias, n) for _, a, b, n in struct.iter_unpack("<BQQI", data[61 + 2 * size:])]
if options.layout != "gnu":
    size = (high - low) // options.bin_bytes
(ratio,) = struct.unpack("f", struct.pack("f", 2 * size / (high - low)))
counts = [0] * size
for address, count in map(placed, options.samples):
    counts[(address - low) // 2 * int(ratio * 65536) // 65536] += count
bins = struct.pack(f"<{size}{'i' if options.wide_bins else 'H'}", *counts)
span = struct.pack("<QQ", low + options.bias, high + options.bias)

if options.layout == "gnu":
    out = data[:4] + struct.pack("<I", options.version) + data[8:20]
    for rate in [options.rate] + ([options.again] if options.again else []):
        out += b"\0" + span + struct.pack("<II15sc", size, rate, b"seconds", b"s") + bins
    out += b"".join(struct.pack("<BQQI", 1, *arc) for arc in arcs)
    if options.block:
        out += b"\2" + struct.pack("<" + options.block_width, len(options.block))
        out += b"" if options.version else b"a.c\0"
        for address, count in map(placed, options.block):
            new, old = struct.pack("<QQ", address, count), struct.pack("<QQ2s4sI", count, address, b"f", b"a.c", 1)
            out += new if options.version else old
else:
    bits = -32 if options.wide_bins else 0
    rest = struct.pack("<IIi8x", 0x51879, options.rate, bits) if options.layout == "bsd" else b""
    out = span + struct.pack("<I", 20 + len(rest) + len(bins)) + rest + bins
    out += b"".join(struct.pack("<QQQ", *arc) for arc in arcs)
with open(options.output, "wb") as target:
    target.write(out)
