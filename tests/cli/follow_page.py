#!/usr/bin/env python3
"""Runs the commands in a page's console blocks, in one shell, and compares what each prints with what the page shows.

Every command must succeed. One that is shown without output may print anything, and a line of "..." stands for any
lines. Otherwise the text must be the same, but for the commands that --timed names, which are compared by shape:

- Lines of words must be the same and in order, with their figures masked.
- A table must have as many rows as are shown, among them the first that is shown. Timing decides the other rows and
  their order, but one that is both shown and printed must have the same counts.
- A listing's lines of source are compared in the same way, without their margin or their number.
"""
import argparse
import difflib
import itertools
import os
import re
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

Command = namedtuple("Command", "line text shown")

ANY_LINES = "..."
MOMENT = r"\d{4}-\d\d-\d\dT[\d:]+Z"
FIGURE = re.compile(MOMENT + r"|(?<![\w.])[-+]?\d+(?:\.\d+)?(?:%| (?:ns|us|ms|s)\b)?")
TABLE_ROW = re.compile(r"\s*-?\d[\d.]*  ")
LISTING_ROW = re.compile(r"[\s\d.%#~]* \|( |$)")


def read_commands(page):
    commands = []
    in_block = False
    for number, line in enumerate(page.read_text().splitlines(), 1):
        if line.startswith("```"):
            in_block = line == "```console"
        elif in_block and line.startswith("$ "):
            commands.append(Command(number, line[2:], []))
        elif in_block:
            commands[-1].shown.append(line)
    return commands


def run(commands):
    """Each command's lines and status."""
    script = "".join(f"{command.text}\nprintf '\\0%d\\0' $?\n" for command in commands)
    done = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=True)
    parts = done.stdout.replace(os.environ["HOME"], "~").split("\0")
    return [(output.splitlines(), int(status)) for output, status in zip(parts[0::2], parts[1::2])]


def squeezed(line):
    return " ".join(line.split())


def is_row(line):
    return bool(TABLE_ROW.match(line) or LISTING_ROW.match(line))


def rows_by_name(rows, other_counts):
    """Each row's words, and its whole numbers, which timing does not decide."""
    named = {}
    for row in rows:
        if LISTING_ROW.match(row):
            row = row.split("|", 1)[1]
            counts = []
        else:
            counts = [figure for figure in FIGURE.findall(row) if figure.isdigit() and not other_counts]
        named.setdefault(squeezed(FIGURE.sub("", row)), counts)
    return named


def rows_agree(shown, printed, other_counts):
    if len(shown) != len(printed) and not LISTING_ROW.match(shown[0]):
        return False
    shown_rows = rows_by_name(shown, other_counts)
    printed_rows = rows_by_name(printed, other_counts)
    first = next(iter(shown_rows))
    in_both = shown_rows.keys() & printed_rows.keys()
    return first in in_both and all(shown_rows[name] == printed_rows[name] for name in in_both)


def shape(lines, comes_and_goes):
    """A masked text for each line of words, and a list for each table's rows."""
    steady = re.sub(comes_and_goes, "", "".join(f"{line}\n" for line in lines), flags=re.MULTILINE)
    parts = []
    for rows, group in itertools.groupby(steady.splitlines(), is_row):
        if rows:
            parts.append(list(group))
        else:
            parts += [squeezed(FIGURE.sub("N", line)) for line in group]
    return parts


def matches(shown, printed, agree):
    if not shown:
        return not printed
    if shown[0] == ANY_LINES:
        return any(matches(shown[1:], printed[start:], agree) for start in range(len(printed) + 1))
    return bool(printed) and agree(shown[0], printed[0]) and matches(shown[1:], printed[1:], agree)


def messages_last(lines):
    """Standard error is not buffered, so its place among the results differs between a terminal and a pipe."""
    return sorted((line.rstrip() for line in lines), key=lambda line: line.startswith("profkit: "))


def is_as_shown(command, printed, options):
    def agree(shown_part, printed_part):
        if isinstance(shown_part, list) and isinstance(printed_part, list):
            return rows_agree(shown_part, printed_part, options.other_counts)
        return shown_part == printed_part

    shown = messages_last(command.shown)
    printed = messages_last(printed)
    if re.search(options.timed, command.text):
        shown = shape(shown, options.comes_and_goes)
        printed = shape(printed, options.comes_and_goes)
    return matches(shown, printed, agree)


def main():
    nothing = "(?!)"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--timed", default=nothing, help="a pattern for the commands whose output timing decides")
    parser.add_argument("--comes-and-goes", default=nothing, help="a pattern for the text that they print only sometimes")
    parser.add_argument("--other-counts", action="store_true", help="the program does less work than on the page")
    options = parser.parse_args()
    commands = read_commands(options.page)
    results = run(commands)
    if not commands or len(results) != len(commands):
        sys.exit(f"{options.page}: {len(results)} of {len(commands)} commands ran")

    failed = False
    for command, (printed, status) in zip(commands, results):
        if status != 0 or (command.shown and not is_as_shown(command, printed, options)):
            failed = True
            print(f"{options.page}:{command.line}: {command.text} (status {status})")
            print(*difflib.unified_diff(command.shown, printed, "shown", "printed", lineterm=""), sep="\n")
    sys.exit(failed)


main()
