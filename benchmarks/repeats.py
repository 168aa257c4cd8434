"""What the automatic plan saves by stopping its repeats: python -m benchmarks.repeats first|second [SOURCE]

It times `heldout evaluate` with no options against `--cv 5x10`, which runs from another checkout's SOURCE if given.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.selection.tables import SMALL

RUNS = 3


def evaluated(path, target, *options, source=None):
    """The least seconds, and the result."""
    command = [sys.executable, "-m", "heldout", "evaluate", path, "--target", target, *options]
    environment, seconds = os.environ | ({"PYTHONPATH": source} if source else {}), []
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run([*command, "--format", "json"], env=environment, capture_output=True, check=True)
        seconds.append(time.perf_counter() - start)
    return min(seconds), json.loads(done.stdout)


def widths(result):
    overall = (each for each in result["estimates"] if each["label"] is None and each["model"] != "baseline")
    return np.array([each["high"] - each["low"] for each in overall])


def main(tables, source=None):
    print(
        "| Table | Rows | Repeats | Seconds | With five | Ratio | Median width | Mean | Widest |\n|---|" + "---:|" * 8
    )
    with tempfile.TemporaryDirectory() as folder:
        for table in SMALL[tables]:
            table.frame().to_csv(path := Path(folder, "table.csv"), index=False)
            seconds, result = evaluated(path, table.target)
            with_five, whole = evaluated(path, table.target, "--cv", "5x10", source=source)
            wider = widths(result) / widths(whole)
            figures = seconds, with_five, with_five / seconds, np.median(wider), wider.mean(), wider.max()
            cells = table.name, result["n"], result["plan"]["n_repeats"], *(f"{figure:.2f}" for figure in figures)
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
