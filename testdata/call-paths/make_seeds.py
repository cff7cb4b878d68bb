#!/usr/bin/env python3
"""Writes the fuzzer's seeds for Cube and HPCToolkit into testdata/fuzz. Each fits the fuzzer's 6,000 bytes."""
from pathlib import Path
from typing import Iterable

import cubex
import hpcdb

FUZZ = Path(__file__).resolve().parent.parent / "fuzz"


def seed_path(target: str, name: str) -> Path:
    (FUZZ / target).mkdir(exist_ok=True)
    return FUZZ / target / f"good-{name}"


def write_parts(target: str, name: str, parts: Iterable[bytes]) -> None:
    seed_path(target, name).write_bytes(b"\n==NEXT==\n".join(parts))


def write_members(name: str, profile: cubex.Profile, encoding: cubex.Encoding) -> None:
    files = cubex.members(profile, encoding)
    values = [files[f"{number}.{ending}"] for number in range(len(profile.metrics)) for ending in ("index", "data")]
    write_parts("cube-members", name, [cubex.anchor(profile), *values])


solver = cubex.solver(ranks=2, threads=2)
solver.metrics = [cubex.VISITS, cubex.TIME]
cubex.write(seed_path("cube", "compressed"), cubex.members(solver, cubex.Encoding(compressed=True, dense=True)))
solver.metrics.append(cubex.Metric("PAPI_TOT_INS", "INCLUSIVE", "DOUBLE", "#"))
write_members("compressed", solver, cubex.Encoding(big_endian=True, compressed=True))
write_members("tasks", cubex.tasks_and_device(), cubex.Encoding())
write_parts("hpctoolkit", "solver", hpcdb.files(hpcdb.solver()).values())
