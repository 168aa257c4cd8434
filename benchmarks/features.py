"""Times each feature through Python and as a whole command: python -m benchmarks.features [ROWS] [WORD]

Each is timed to its printed summary, with every default interval and check.
"""

import contextlib
import io
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from scipy import special

import heldout
from benchmarks.processes import measured

TWO = {"y_true": "y", "y_score": "s0"}
SCORES = [f"s{number}" for number in range(10)]
CHANCES = [f"c{number}" for number in range(10)]
FEATURES = {
    "two classes with scores": (TWO, "--target y --score s0"),
    "string labels": ({"y_true": "animal", "y_pred": "guess"}, "--target animal --pred guess"),
    "regression": ({"y_true": "s1", "y_pred": "s0"}, "--target s1 --pred s0"),
    "weights": (TWO | {"sample_weight": "weight"}, "--target y --score s0 --weight weight"),
    "1,000 classes": ({"y_true": "kind", "y_pred": "said"}, "--target kind --pred said --task multiclass"),
    "10 classes with probabilities": ({"y_true": "c", "y_score": CHANCES}, f"--target c --proba {','.join(CHANCES)}"),
    "1,000 segments": (TWO | {"by": "site"}, "--target y --score s0 --by site"),
    "100,000 groups": (TWO | {"groups": "who"}, "--target y --score s0 --group who"),
    "10 models": (
        {"y_true": "y", "y_score": {name: name for name in SCORES}},
        f"--target y --score {','.join(SCORES)}",
    ),
    "HTML report, with five curves": (TWO, "--target y --score s0 --report out.html"),
    "HTML report, 10 classes": (
        {"y_true": "c", "y_score": CHANCES},
        f"--target c --proba {','.join(CHANCES)} --report out.html",
    ),
    "HTML report, 1,000 classes": (
        {"y_true": "kind", "y_pred": "said"},
        "--target kind --pred said --task multiclass --report out.html",
    ),
    "JSON, 1,000 classes": (
        {"y_true": "kind", "y_pred": "said"},
        "--target kind --pred said --task multiclass --report out.json",
    ),
    "JSON, 1,000 segments": (TWO | {"by": "site"}, "--target y --score s0 --by site --report out.json"),
    "saving": (TWO, "--target y --score s0 --save out.heldout"),
}
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.gz": lambda table, path: table.to_csv(path, index=False, compression={"method": "gzip", "compresslevel": 1}),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "xlsx": lambda table, path: table[:100_000].to_excel(path, index=False),
    "arff": lambda table, path: write_arff(table[:100_000], path),
}


def write_arff(table, path):
    with open(path, "w") as file:
        file.write("@relation r\n@attribute y {0,1}\n@attribute s0 numeric\n@data\n")
        table.to_csv(file, index=False, header=False)


def predictions(rows):
    rng = np.random.default_rng(9)
    y, kind, c = rng.integers(2, size=rows), rng.integers(1000, size=rows), rng.integers(10, size=rows)
    right, animals = rng.random(rows) < 0.8, np.array(["cat", "dog", "bird"])
    chances = special.softmax(rng.normal(size=(rows, 10)) + 2 * np.eye(10)[c], axis=1)
    return pd.DataFrame(chances, columns=CHANCES).assign(
        **{name: special.expit(rng.normal(size=rows) + 2 * y - 1) for name in SCORES},
        y=y,
        c=np.array(CHANCES)[c],
        kind=kind,
        said=np.where(right, kind, kind[::-1]),
        animal=animals[kind % 3],
        guess=animals[np.where(right, kind, c) % 3],
        weight=rng.lognormal(size=rows),
        site=rng.integers(1000, size=rows),
        who=rng.integers(100_000, size=rows),
    )


def in_python(data, arguments, options):
    start = time.perf_counter()
    result = heldout.score(data=data, task="multiclass" if "multiclass" in options else "auto", **arguments)
    str(result)
    if "out." in options:
        (result.save if "--save" in options else result.report)(options.split()[-1])
    return time.perf_counter() - start


def show(title, data, path, arguments, options):
    with contextlib.redirect_stderr(io.StringIO()):
        own = min(in_python(data, arguments, options) for _ in range(2))
    whole = measured([sys.executable, "-m", "heldout", "score", path, *options.split()])[1]
    print(f"| {title} | {own:.3f} s | {whole:.2f} s |", flush=True)


def main(rows, word):
    table = predictions(rows)
    table.to_parquet("all.parquet")
    print(f"| {rows:,} rows | Python, from a frame | Command, from Parquet |\n|---|---:|---:|")
    for title, (arguments, options) in FEATURES.items():
        if word in title:
            show(title, table, "all.parquet", arguments, options)
    for suffix, write in WRITERS.items():
        if word in (title := f"from {suffix}" + " (at most 100,000 rows)" * (suffix in {"xlsx", "arff"})):
            write(table[["y", "s0"]], path := f"two.{suffix}")
            show(title, path, path, *FEATURES["two classes with scores"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, " ".join(sys.argv[2:]))
