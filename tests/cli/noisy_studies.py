"""Scaling studies with known laws and 3% noise, in the current folder: noisy_studies.py STUDIES_OF_EACH_KIND

Prints, as JSON, how $PROFKIT did on each kind at four times the largest size."""
import json
import os
import random
import statistics
import subprocess
import sys
from math import log2, sqrt
from pathlib import Path

NOISE = 0.03

# The routine named "culprit" loses most at the largest size, and takes longest at four times that.
KINDS = {
    "Amdahl": ([1, 2, 4, 8, 16], [], {"culprit": lambda p: 2 + 100 / p}),
    "odd powers": ([2, 4, 8, 16, 32, 64], [], {"solve": lambda p: 100 / p ** 0.85, "culprit": lambda p: 0.3 * p ** 0.7}),
    "serial": ([1, 2, 4, 8, 16, 32], [], {"solve": lambda p: 400 / p, "culprit": lambda p: 9, "halo": lambda p: 0.2 * log2(2 * p)}),
    "linear": ([4, 8, 16, 32, 64], [], {"solve": lambda p: 2000 / p, "setup": lambda p: 3, "culprit": lambda p: 0.2 * p}),
    "tree": ([16, 32, 64, 128, 256], [], {"solve": lambda p: 2 + 5000 / p, "culprit": lambda p: 2.5 * log2(p)}),
    "surface": ([8, 27, 64, 125, 216], [], {"solve": lambda p: 900 / p, "culprit": lambda p: 200 / p ** (2 / 3)}),
    "root": ([2, 4, 8, 16, 32, 64, 128], ["--weak"], {"solve": lambda p: 20, "culprit": lambda p: 1 + 1.5 * sqrt(p)}),
    "sorting": ([8, 16, 32, 64, 128], ["--weak"], {"solve": lambda p: 50, "output": lambda p: 2 + 0.02 * p,
                                                   "culprit": lambda p: 0.03 * p * log2(p)}),
    "all pairs": ([2, 4, 8, 16, 32, 64], [], {"solve": lambda p: 600 / p, "setup": lambda p: 1,
                                              "culprit": lambda p: 0.5 + 0.001 * p * p}),
}


def write_run(ranks, laws, chance):
    """Only the first rank's file, which says how many there were."""
    lines = ["profkit-raw 1", "program app", "method interval", "rank 0", f"ranks {ranks}"]
    for number, (name, law) in enumerate(laws.items(), 1):
        lines.append(f"path id={number} name={name} calls=1 self={round(law(ranks) * chance.gauss(1, NOISE) * 1e9)}")
    path = Path(f"{ranks}.out")
    path.write_text("\n".join([*lines, "end\n"]))
    return path


def try_kind(sizes, options, laws, studies, chance):
    target = 4 * sizes[-1]
    truth = sum(law(target) for law in laws.values())
    losers, predictions = [], []
    for _ in range(studies):
        command = [os.environ["PROFKIT"], "scaling", *[write_run(size, laws, chance) for size in sizes], *options,
                   "--predict", str(target), "--format", "json"]
        result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        losers.append(result["scaling_routines"][0]["name"])
        predictions += filter(None, [result["prediction"]])
    return {
        "loses_most": losers.count("culprit") / studies,
        "predicted": len(predictions) / studies,
        "leads": sum(made["leader"] == "culprit" for made in predictions) / studies,
        "covered": sum(made["low"] <= truth <= made["high"] for made in predictions) / studies,
        "median_width": statistics.median(made["high"] / made["low"] for made in predictions),
        "median_error": statistics.median(abs(made["time"] / truth - 1) for made in predictions),
    }


seeded = random.Random(1)
for kind, description in KINDS.items():
    print(json.dumps({"kind": kind, **try_kind(*description, int(sys.argv[1]), seeded)}))
