"""Time and peak memory of each feature at ten times the size, fastest growth first: python -m benchmarks.growth [WORD]

A job runs to its printed summary, unless it names something else. Memory is Python's and NumPy's, beyond the input.
"""

import contextlib
import sys
import tempfile
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

import heldout
from benchmarks import tables
from benchmarks.speed.race import duration, once

TWO_CLASSES = {"y_true": "y", "y_score": "score"}
JOBS = {}


def job(name, size):
    """Registers a function of the size, which gives the call to time."""
    return lambda make: JOBS.setdefault(name, (size, make))


def scored(rows):
    rng = np.random.default_rng(0)
    y, grade = rng.integers(2, size=rows), rng.integers(5, size=rows)
    score, other = special.expit(2 * y - 1 + rng.normal(size=(2, rows)))
    columns = {"y": y, "score": score, "other": other, "weight": rng.lognormal(size=rows), "grade": grade}
    columns |= {"said": np.where(score > 0.2, grade, grade[::-1]), "site": rng.integers(8, size=rows)}
    return pd.DataFrame(columns).assign(
        who=rng.integers(rows // 10, size=rows), many=rng.integers(rows // 500, size=rows)
    )


def scoring(name, rows, then=str, **options):
    def make(rows):
        table = scored(rows)
        return lambda: then(heldout.score(data=table, **(TWO_CLASSES | options)))

    job(name, rows)(make)


def fitting(name, rows, then=str, models="lda", call=heldout.evaluate, target="y", **options):
    def make(rows):
        table = tables.features(np.random.default_rng(0), rows, 21).to_pandas()
        return lambda: then(call(models, table, target, **options))

    job(name, rows)(make)


def of_a_file(name, rows, kind, call, columns=0):
    job(name, rows)(lambda rows: partial(call, tables.written(kind, f"{kind.__name__}.csv", rows, 0, columns)))


def saved_and_loaded(result):
    result.save("result.heldout")
    return heldout.load("result.heldout")


scoring("Two classes", 1_000_000)
scoring("Weights", 300_000, sample_weight="weight")
scoring("Counts", 300_000, count="site")
scoring("Groups of 10 rows", 300_000, groups="who")
scoring("Segments of 500 rows", 100_000, by="many")
scoring("Two models", 300_000, y_score={"a": "score", "b": "other"})
scoring("Regression", 1_000_000, y_true="other", y_pred="score", y_score=None, metrics=["rmse", "wape", "pinball_0.9"])
scoring("Clinical metrics", 100_000, metrics=["clinical", "net_benefit_0.2", "recall_at_specificity_0.9"])
scoring("Weighted kappa", 1_000_000, y_true="grade", y_pred="said", y_score=None, metrics="kappa_quadratic")
scoring("Published intervals", 300_000, intervals="published")
scoring("AUC bootstrap", 100_000, lambda result: result.estimate("roc_auc", interval="bootstrap", n_resamples=1000))
scoring("Decision curve", 300_000, lambda result: result.curve("net_benefit"))
scoring("Gaps and pooling", 300_000, lambda result: (result.gaps(), result.pooled()), by="site")
scoring("Weak slices and worst rows", 100_000, lambda result: (result.slices(), result.worst()))
scoring("HTML report", 300_000, lambda result: result.report("report.html"))
scoring("Word report", 300_000, lambda result: result.report("report.docx"))
scoring("Saving and loading", 300_000, saved_and_loaded)
fitting("k-fold, with the search for dependence", 30_000)
fitting("Leave-one-out", 20_000, cv="loo")
fitting(".632+ bootstrap", 2000, models="ridge", target="x0", cv="bootstrap")
fitting("Threshold rule", 10_000, cv=5, threshold="f1")
fitting("Nested selection", 10_000, models=["lda", "naive-bayes", "logistic"], call=heldout.select)
fitting("Importance", 20_000, lambda result: result.importance(n_repeats=1), cv=5)
fitting("Learning curve", 20_000, lambda result: result.learning_curve(), cv=5)
of_a_file("Splitting a CSV", 100_000, tables.features, lambda path: heldout.split(path, "y"), columns=11)
of_a_file(
    "Long table of items",
    200_000,
    tables.items,
    lambda path: str(heldout.measure("score", data=path, model="model", item="item")),
)
of_a_file("`ux field`", 100_000, tables.events, lambda path: str(heldout.ux.field(path, funnel=["open", "buy"])))
of_a_file("`ux tasks`", 2000, tables.attempts, lambda path: str(heldout.ux.tasks(path)))
of_a_file("`ux survey`", 2000, tables.answers, lambda path: str(heldout.ux.survey(path)))


@job("Gate", 300_000)
def gate(rows):
    table = scored(rows)
    return lambda: str(heldout.gate(table, target="y", score="score", by="site", require="roc_auc>=0.8"))


@job("Five training runs", 30_000)
def runs(rows):
    table = pd.concat(
        scored(rows).assign(item=np.arange(rows), run=run, score=lambda t, run=run: t.score ** (1 + run / 9))
        for run in range(5)
    )
    return lambda: str(heldout.score("y", y_score="score", data=table, item="item", run="run", independent=True))


@job("A judge with gold values", 300_000)
def gold(rows):
    table = scored(rows)
    return lambda: str(heldout.measure(table.score, gold=table.y.where(table.grade == 0)))


@job("Leaderboard of 30 models", 20_000)
def leaderboard(rows):
    right = np.random.default_rng(0).random((30, rows)) < np.linspace(0.5, 0.6, 30)[:, None]
    return lambda: heldout.measure({f"m{at}": row for at, row in enumerate(right)}).leaderboard()


@job("Logits of 100 classes", 20_000)
def logits(rows):
    rng = np.random.default_rng(0)
    truth = rng.integers(100, size=rows)
    values = (rng.normal(size=(rows, 100)) + 3 * np.eye(100)[truth]).astype(np.float32)
    return lambda: str(heldout.score(truth, y_score=values, logits=True))


@job("50 tags", 20_000)
def tags(rows):
    rng = np.random.default_rng(0)
    truth = rng.random((rows, 50)) < 0.1
    scores = special.expit(3 * truth - 2 + rng.normal(size=truth.shape))
    return lambda: str(heldout.score(truth, y_score=scores))


@job("Search, 100 documents a query", 500_000)
def search(rows):
    table, query = scored(rows), np.arange(rows) // 100
    return lambda: str(heldout.score(table.y, y_score=table.score, query=query))


def measured(call):
    seconds = min(once(call)[1] for _ in range(3))
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return seconds, peak


def main(word):
    rows = []
    for name, (size, make) in JOBS.items():
        if word in name:
            (short, small), (long, large) = measured(make(size)), measured(make(10 * size))
            cells = f"{10 * size:,} | {duration(long)} | {long / short:.1f}x | {large:,.0f} MB | {large / small:.1f}x"
            rows.append((long / short, f"| {name} | {cells} |"))
            print(rows[-1][1], file=sys.stderr, flush=True)
    print("| Work | Rows | Time | Growth | Peak memory | Growth |\n|---|---:|---:|---:|---:|---:|")
    print(*(row for _, row in sorted(rows, reverse=True)), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(" ".join(sys.argv[1:]))
