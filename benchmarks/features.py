"""Times each feature through Python and as a whole command: python -m benchmarks.features [ROWS] [WORD]

Each is timed to its printed summary, with every default interval and check.
"""

import contextlib
import io
import sys
import tempfile
import timeit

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


def scoring(data, path, arguments, options):
    def call():
        result = heldout.score(data=data, task="multiclass" if "multiclass" in options else "auto", **arguments)
        if "out." in options:
            (result.save if "--save" in options else result.report)(options.split()[-1])
        return result

    return call, f"score {path} {options}"


def show(title, call, command):
    with contextlib.redirect_stderr(io.StringIO()):
        own = "" if call is None else f"{min(timeit.repeat(lambda: str(call()), number=1, repeat=2)):.3f} s"
    whole = measured([sys.executable, "-m", "heldout", *command.split()])[1]
    print(f"| {title} | {own} | {whole:.2f} s |", flush=True)


def other_commands(table):
    """For each, the same work in Python and as a command."""
    rows, rng = len(table), np.random.default_rng(1)
    table[["y", *SCORES]].to_parquet("fit.parquet")
    for name, column in (("new", "s0"), ("old", "s1")):
        table[["y", "site"]].assign(id=np.arange(rows), p=table[column], site=table.site % 10).to_parquet(
            f"{name}.parquet"
        )
    people = pd.DataFrame({"participant": table.who % max(2, rows // 20)})
    people = people.assign(condition=np.where(people.participant % 2, "A", "B"))
    moments = pd.to_datetime(1_700_000_000 + rng.integers(3 * 10**6, size=rows), unit="s")
    people.assign(timestamp=moments, event=table.animal).to_parquet("events.parquet")
    few = min(rows, 20_000)
    pd.DataFrame(
        {
            "participant": np.arange(few) // 10,
            "task": np.arange(few) % 10,
            "success": table.y[:few],
            "time": 60 * table.weight[:few],
        }
    ).to_csv("tasks.csv", index=False)
    pd.DataFrame(rng.integers(1, 6, (few, 10)), columns=[f"sus_{item}" for item in range(1, 11)]).to_csv(
        "sus.csv", index=False
    )
    fitting = "fit.parquet --target y --model lda,naive-bayes"
    return {
        "evaluate, two models, with checks": (
            lambda: heldout.evaluate(["lda", "naive-bayes"], "fit.parquet", "y"),
            f"evaluate {fitting}",
        ),
        "select, nested": (lambda: heldout.select(["lda", "naive-bayes"], "fit.parquet", "y"), f"select {fitting}"),
        "split": (lambda: heldout.split("fit.parquet", "y"), "split fit.parquet --target y --out parts --overwrite"),
        "gate, two files, ten segments": (
            None,
            "gate new.parquet --baseline old.parquet --id id --target y --score p --by site --margin 0.2",
        ),
        "ux field": (
            lambda: heldout.ux.field("events.parquet", funnel=["cat", "dog"]),
            "ux field events.parquet --funnel cat,dog",
        ),
        "ux tasks (at most 20,000 rows)": (lambda: heldout.ux.tasks("tasks.csv"), "ux tasks tasks.csv"),
        "ux survey (at most 20,000 rows)": (lambda: heldout.ux.survey("sus.csv"), "ux survey sus.csv"),
    }


def main(rows, word):
    table = predictions(rows)
    table.to_parquet("all.parquet")
    print(f"| {rows:,} rows | Python | Command |\n|---|---:|---:|")
    for title, (arguments, options) in FEATURES.items():
        if word in title:
            show(title, *scoring(table, "all.parquet", arguments, options))
    for suffix, write in WRITERS.items():
        if word in (title := f"from {suffix}" + " (at most 100,000 rows)" * (suffix in {"xlsx", "arff"})):
            write(table[["y", "s0"]], path := f"two.{suffix}")
            show(title, *scoring(path, path, *FEATURES["two classes with scores"]))
    for title, (call, command) in other_commands(table).items():
        if word in title:
            show(title, call, command)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, " ".join(sys.argv[2:]))
