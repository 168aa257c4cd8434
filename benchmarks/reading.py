"""Work on files, beside a data-frame script: python -m benchmarks.reading [first|second]"""

import json
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import tables
from benchmarks.processes import measured
from benchmarks.tables import written

RUNS = 7
SHAPES = {
    "first": {"long": 5_000_000, "split": (1_000_000, 11), "wide": (5_000, 2_000), "flat": (60, 20_000), "seed": 0},
    "second": {"long": 3_500_000, "split": (700_000, 20), "wide": (12_000, 1_200), "flat": (150, 12_000), "seed": 7},
}
METRICS = ("roc_auc", "average_precision", "brier", "f1", "log_loss")
SCORING = """
import sys, polars as pl
from rapidstats import metrics
table = pl.read_csv(sys.argv[1])
for path in sys.argv[2:]:
    table = table.join(pl.read_csv(path, columns=["id", "score"]), on="id")
for name in table.select("^score.*$").columns:
    y, score = table["y"], table[name]
    print(metrics.roc_auc(y, score))
    if {all_metrics}:
        print(metrics.average_precision(y, score), metrics.brier_loss(y, score))
        print(metrics.confusion_matrix(y, score >= 0.5).fbeta, -(y * score + (1 - y) * (1 - score)).log().mean())
"""
SPLITTING = """
import sys, polars as pl
table = pl.read_csv(sys.argv[1]).sample(fraction=1, shuffle=True, seed=0)
table.head(len(table) // 5).write_csv(sys.argv[2] + "/test.csv")
table.tail(-(len(table) // 5)).write_csv(sys.argv[2] + "/train.csv")
"""
READING = """
import sys, heldout.files
table = heldout.files.open_table(sys.argv[1])
table.read(dict.fromkeys(table.names, "feature"))
"""
POLARS = "import sys, polars; polars.read_csv(sys.argv[1])"


def script(text, *arguments):
    return [sys.executable, "-c", text, *arguments]


def command(text, *paths):
    name, *options = shlex.split(text)
    return [sys.executable, "-m", "heldout", name, *paths, *options]


def race(title, ours, peers):
    """The sides take turns, so that a busy moment falls on all of them."""
    turns = [[measured(side)[1:] for side in (ours, *peers.values())] for _ in range(RUNS)]
    (seconds, megabytes), *theirs = np.median(turns, axis=0)
    for peer, (their_seconds, their_megabytes) in zip(peers, theirs, strict=True):
        both = f"{seconds:.2f} s, {megabytes:,.0f} MB | {peer} | {their_seconds:.2f} s, {their_megabytes:,.0f} MB"
        print(f"| {title} | {both} | {their_seconds / seconds:.2f} |", flush=True)


def race_scoring(title, *paths):
    ours = command("score --target y --score score" + " --id id" * (len(paths) > 1), *paths)
    five, one = (script(SCORING.format(all_metrics=wanted), *paths) for wanted in (True, False))
    rows = json.loads(measured([*ours, "--format", "json"])[0])["estimates"]
    found = {(row["model"], row["metric"]): row["value"] for row in rows if row["label"] is None}
    models = [path.stem for path in paths] if len(paths) > 1 else ["score"]
    expected = list(map(float, measured(five)[0].split()))
    np.testing.assert_allclose([found[model, name] for model in models for name in METRICS], expected, rtol=1e-8)
    race(title, ours, {"Polars and rapidstats, five metrics": five, "The same, AUC alone": one})


def race_in_python(path, library):
    """Without the imports, as in a notebook."""
    import heldout

    def timed(read):
        start = time.perf_counter()
        read(path)
        return time.perf_counter() - start

    peer = __import__(library).read_csv
    np.testing.assert_allclose(heldout.read(path).to_numpy(), peer(path).to_numpy(), rtol=1e-12)
    ours, theirs = map(statistics.median, zip(*[(timed(heldout.read), timed(peer)) for _ in range(RUNS)], strict=True))
    print(f"| `heldout.read`, {path.stem}, after the imports | {ours:.2f} s | {library} | {theirs:.2f} s |", end="")
    print(f" {theirs / ours:.2f} |", flush=True)


def main(folder, long, split, wide, flat, seed):
    print("| Work | heldout | Peer | Its time | Ratio |\n|---|---:|---|---:|---:|")
    models = [written(tables.predictions_by_id, folder / f"model{at}.csv", long, seed + at) for at in (1, 2)]
    race_scoring(f"`score`, two CSVs of {long:,} rows joined on a text id", *models)
    race_scoring(f"`score`, a CSV of {long:,} rows", written(tables.predictions, folder / "one.csv", long, seed))
    names = [f"{rows:,} × {columns:,}" for rows, columns in (split, wide, flat)]
    paths = [folder / f"{name}.csv" for name in names]
    for path, (rows, columns) in zip(paths, (split, wide, flat), strict=True):
        written(tables.features, path, rows, seed, columns)
    ours = command(f"split --target y --overwrite --out {shlex.quote(str(folder / 'parts'))}", paths[0])
    race(f"`split`, {names[0]}", ours, {"polars": script(SPLITTING, paths[0], folder)})
    libraries = dict(zip(paths[1:], ("polars", "pandas"), strict=True))
    for path, library in libraries.items():
        ours = script("import sys, heldout; heldout.read(sys.argv[1])", path)
        theirs = script(f"import sys, {library}; {library}.read_csv(sys.argv[1])", path)
        race(f"`heldout.read`, {path.stem}, as a process", ours, {library: theirs})
    race(f"The reader alone, {names[1]}, as a process", script(READING, paths[1]), {"polars": script(POLARS, paths[1])})
    for path, library in libraries.items():  # last, as it makes this process large
        race_in_python(path, library)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), **SHAPES[sys.argv[1] if len(sys.argv) > 1 else "first"])
