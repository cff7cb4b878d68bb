#!/usr/bin/env python3
"""Runs the shell commands on standard input with the release and with today's build, and lists what today's lost.

Each line is a command, in which {a,b} stands for one command with each word. It runs in three folders under the
working one, each with a profkit.db: see SIDES. Keys, columns and options may be added, and prose may be reworded.
With COMPARE_WORDING=1 in the environment, everything printed must be the same, which suits a pure refactoring.
"""
import argparse
import itertools
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import forms

# Folder, the variable that names the program, and the words for a failure.
RELEASE = ("release", "RELEASE_PROFKIT", "the release")
SIDES = [("old-store", "PROFKIT", "on the release's store"), ("own-store", "PROFKIT", "on its own store")]

PROSE = re.compile(r"\.(notes\.[^.]+|note|explanation|warnings\[\d+\])$")
GROWING_LISTS = re.compile(r"\.warnings$")
# Commands whose rows are a set, to which rows may be added.
GROWING_ROWS = re.compile(r"FROM facts")
ITEM_IDS = {"id", "routine_id", "caller_id", "callee_id", "host_id", "parent"}
# What each import makes afresh.
MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\dZ?)?")
UUID = re.compile(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
DIFFERENCES_SHOWN = 4
COMMANDS_SHOWN = 15


def expand(line):
    parts = re.split(r"\{([^{}]*,[^{}]*)\}", line)
    choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(parts)]
    return ["".join(words) for words in itertools.product(*choices)]


def wildcard(pattern):
    return re.compile("|".join(re.escape(choice).replace(r"\*", ".*") for choice in expand(pattern)))


def read_corrections():
    corrections = []
    for line in Path(__file__).with_name("corrected.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            command, path, _reason = line.rsplit(" | ", 2)
            corrections.append((wildcard(command.strip()), wildcard(path.strip())))
    return corrections


def same_scalar(old, new):
    if isinstance(old, bool) or isinstance(new, bool):
        return old is new
    if isinstance(old, (int, float)) and isinstance(new, (int, float)) and float in (type(old), type(new)):
        return math.isclose(old, new, rel_tol=1e-11, abs_tol=1e-12)
    return old == new


def differences(old, new, path):
    """Yields the path, the release's value and today's, wherever today's lacks or changes something."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}", "present", "missing"
    elif isinstance(old, list) and isinstance(new, list):
        if len(new) < len(old) or (len(new) > len(old) and not GROWING_LISTS.search(path)):
            yield f"{path}.length", len(old), len(new)
        for index, (old_element, new_element) in enumerate(zip(old, new)):
            yield from differences(old_element, new_element, f"{path}[{index}]")
    elif isinstance(old, str) and isinstance(new, str) and new and PROSE.search(path):
        return
    elif not same_scalar(old, new):
        yield path, old, new


def run(command, side):
    folder, program, _ = side
    path = f"{Path(os.environ[program]).parent}:{os.environ['PATH']}"
    done = subprocess.run(command, shell=True, cwd=folder, env={**os.environ, "PATH": path}, stdin=subprocess.DEVNULL,
                          capture_output=True, check=False)

    def steady(output):
        if output.startswith(b"\x1f\x8b"):
            return output
        text = output.decode(errors="surrogateescape").replace(str(Path(folder).resolve()), "FOLDER")
        return UUID.sub("UUID", MOMENT.sub("MOMENT", text)).encode(errors="surrogateescape")

    done.stdout = steady(done.stdout)
    done.stderr = steady(done.stderr)
    return done


def align_rows(command, old, new, same_store):
    """SQL gives rows in no order unless it is asked for one, and each import numbers its items in its own way."""
    if not old.get("rows") or not new.get("rows"):
        return
    if not same_store and not re.search("FROM (runs|latest_run)", command):
        old["rows"] = [{column: row[column] for column in row if column not in ITEM_IDS} for row in old["rows"]]
    columns = [column for column in old["rows"][0] if not PROSE.search(f".{column}")]

    def identity(row):
        return [f"{row[column]:.9g}" if isinstance(row.get(column), float) else str(row.get(column)) for column in columns]

    if GROWING_ROWS.search(command):
        released = [identity(row) for row in old["rows"]]
        new["rows"] = [row for row in new["rows"] if identity(row) in released]
    if "ORDER BY" not in command:
        old["rows"].sort(key=identity)
        new["rows"].sort(key=identity)


def compare(command, old, new, as_text, same_store):
    if old.returncode != new.returncode:
        yield "status", old.returncode, f"{new.returncode} ({new.stderr.decode(errors='replace').strip()})"
        return
    if old.returncode > 1 and old.stderr and not new.stderr:
        yield "stderr", forms.lines(old.stderr), []
    is_query = re.search(r"profkit sql .*--format json|sqlite3 -json", command)
    if is_query and not forms.read(command, old.stdout).get("rows"):
        yield "stdout.rows", "empty in the release", "so nothing is compared"
    if as_text and not is_query and "--to pprof" not in command:
        yield from differences(forms.lines(old.stdout), forms.lines(new.stdout), "stdout")
        yield from differences(forms.lines(old.stderr), forms.lines(new.stderr), "stderr")
        return
    if old.stdout == new.stdout:
        return
    old_data = forms.read(command, old.stdout)
    try:
        new_data = forms.read(command, new.stdout)
    except Exception as error:  # whatever the reader of the form raises
        yield "stdout", "readable", repr(error)
        return
    if is_query:
        align_rows(command, old_data, new_data, same_store)
    yield from differences(old_data, new_data, "stdout")


def is_excused(command, path, new_value, corrected):
    """A wildcard excuses another value, but never the loss of a JSON key."""
    is_lost_key = new_value == "missing" and "--format json" in command
    return any(pattern.fullmatch(path) and not (is_lost_key and ".*" in pattern.pattern) for pattern in corrected)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--status", default="0", help="the statuses that the release gives, each at least once: 0,3")
    parser.add_argument("--text", action="store_true", help="compare all that is printed, as text")
    parser.add_argument("--no-store", action="store_true", help="the commands read no store, so two sides are enough")
    options = parser.parse_args()
    as_text = options.text or bool(os.environ.get("COMPARE_WORDING"))
    expected_statuses = {int(status) for status in options.status.split(",")}
    sides = [("own-store", "PROFKIT", "without a store")] if options.no_store else SIDES
    corrections = read_corrections()
    commands = [command for line in sys.stdin.read().splitlines() if line for command in expand(line)]

    statuses = set()
    failures = []
    for command in commands:
        command = re.sub(" +", " ", command).strip()
        old = run(command, RELEASE)
        statuses.add(old.returncode)
        if old.returncode not in expected_statuses:
            failures.append(f"{command}\n    the release itself ends with {old.returncode}: {old.stderr.decode().strip()}")
        corrected = [path for pattern, path in corrections if pattern.fullmatch(command)]
        found = {}
        for side in sides:
            for path, old_value, new_value in compare(command, old, run(command, side), as_text, side is SIDES[0]):
                if not is_excused(command, path, new_value, corrected):
                    text = f"{path}: was {json.dumps(old_value)[:300]}, is {json.dumps(new_value)[:2000]}"
                    found.setdefault(text, []).append(side[2])
        if found:
            shown = [f"    {text}" + (f" ({where[0]})" if len(where) < len(sides) else "")
                     for text, where in list(found.items())[:DIFFERENCES_SHOWN]]
            more = [f"    and {len(found) - len(shown)} more"] if len(found) > len(shown) else []
            failures.append("\n".join([command, *shown, *more]))

    for failure in failures[:COMMANDS_SHOWN]:
        print(failure)
    if failures:
        sys.exit(f"{len(failures)} of {len(commands)} commands differ. A correction belongs in tests/release/corrected.txt.")
    if statuses != expected_statuses:
        sys.exit(f"the release never ended with {expected_statuses - statuses}")


main()
