"""Time and peak memory at ten times the size: python -m benchmarks.growth"""

import tracemalloc

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import heldout
from benchmarks.speed.race import duration, turn


def scores(rows):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=rows)
    return truth, 1 / (1 + np.exp(0.5 - truth - rng.normal(size=rows)))


def scoring(rows):
    truth, said = scores(rows)
    return lambda: heldout.score(truth, y_score=said).table()


def resampling(rows, resamples, **options):
    truth, said = scores(rows)
    return lambda: heldout.score(truth, y_score=said, **options).estimate(
        "roc_auc", interval="bootstrap", n_resamples=resamples
    )


def fitting(model, rows, cv, task="auto"):
    X = np.random.default_rng(1).normal(size=(rows, 20))
    truth, said = scores(rows)
    return lambda: heldout.evaluate(model, X, said if task == "regression" else truth, cv=cv).table()


JOBS = {
    "score, all default metrics: 1M to 10M rows": lambda k: scoring(1_000_000 * k),
    "AUC bootstrap: 100k to 1M rows": lambda k: resampling(100_000 * k, 1000),
    "AUC bootstrap: 1,000 to 10,000 resamples": lambda k: resampling(100_000, 1000 * k),
    "AUC bootstrap by group: 200 to 2,000 resamples": lambda k: resampling(
        20_000, 200 * k, groups=np.arange(20_000) // 10
    ),
    "Leave-one-out ridge: 50k to 500k rows": lambda k: fitting(Ridge(), 50_000 * k, "loo", "regression"),
    "Leave-one-out LDA: 20k to 200k rows": lambda k: fitting(LinearDiscriminantAnalysis(), 20_000 * k, "loo"),
    "Leave-one-out naive Bayes: 20k to 200k rows": lambda k: fitting(GaussianNB(), 20_000 * k, "loo"),
    ".632+ ridge, 200 resamples: 2k to 20k rows": lambda k: fitting(Ridge(), 2000 * k, "bootstrap", "regression"),
}


def measured(job):
    seconds = min(turn(job) for _ in range(3))
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return seconds, peak


if __name__ == "__main__":
    print("| Work | Time | Growth | Peak memory beyond the input | Growth |\n|---|---:|---:|---:|---:|")
    for name, make in JOBS.items():
        (short, small), (long, large) = measured(make(1)), measured(make(10))
        times, sizes = f"{duration(short)} to {duration(long)}", f"{small:,.0f} to {large:,.0f} MB"
        print(f"| {name} | {times} | {long / short:.1f}x | {sizes} | {large / small:.1f}x |", flush=True)
