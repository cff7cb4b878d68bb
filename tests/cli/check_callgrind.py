"""check_callgrind.py PROFKIT FILE: every routine's every event, self and total, beside callgrind_annotate's."""
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict

PROFKIT, FILE = sys.argv[1:]
NO_SYMBOL = "<no symbol>"


def reference(*options: str) -> tuple[list[str], list[tuple[str, str, list[int]]]]:
    """The events, and a row for each file and function."""
    command = ["callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", *options, FILE]
    text = subprocess.check_output(command, text=True, cwd="/")
    events = re.search(r"^Events shown: +(.*)", text, re.M)[1].split()
    rows = []
    for line in text.split("file:function")[1].splitlines()[2:]:
        if line.strip():
            *figures, place = line.split(None, len(events))
            file, function = re.sub(r" \[/.*\]$", "", place).split(":", 1)
            rows.append((file, function, [0 if figure == "." else int(figure.replace(",", "")) for figure in figures]))
    return events, rows


def routine_of(function: str) -> str:
    if function.startswith("0x"):
        return NO_SYMBOL
    return re.sub(r"(\.(isra|constprop|part|cold)(\.\d+)?)+$|@.*", "", function.split("'")[0])


def main() -> None:
    events, self_rows = reference()
    functions_of = defaultdict(set)
    for _, function, _ in self_rows:
        functions_of[routine_of(function)].add(function.split("'")[0])
    inclusive = {("/" + file.lstrip("/"), function): figures for file, function, figures in reference("--inclusive=yes")[1]}
    totals = 0
    for column, event in enumerate(events):
        command = [PROFKIT, "report", FILE, "--counter", event, "--item", "all", "--format", "json"]
        routines = json.loads(subprocess.check_output(command))["routines"]
        expected, found = Counter(), Counter()
        for _, function, figures in self_rows:
            expected[routine_of(function)] += figures[column]
        for routine in routines:
            found[NO_SYMBOL if routine["name"].startswith("<no symbol") else routine["name"]] += routine["self"]
        assert +found == +expected, (event, found - expected, expected - found)
        for routine in routines:
            figures = inclusive.get((routine["file"], routine["name"]))
            if figures and functions_of[routine["name"]] == {routine["name"]}:
                assert routine["total"] == figures[column], (event, routine, figures)
                totals += 1
    print(f"{len(events)} events, {len(functions_of)} routines, {totals // len(events)} totals")


main()
