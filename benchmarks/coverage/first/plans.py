"""Every plan, with fitted models. The truth is what the model fitted to all rows scores on fresh ones."""

from functools import partial

import numpy as np
from scipy import stats

import heldout
from benchmarks.coverage.cells import coverage, ends, generator
from benchmarks.coverage.first.learners import LEARNERS, Logistic, TaggedLDA
from benchmarks.coverage.first.worlds import Gaussian, Table

REPETITIONS = 500
PLANS = {
    "5x10": heldout.KFold(10, 5),
    "2x5": heldout.KFold(5, 2),
    "10-fold": heldout.KFold(10),
    "loo": heldout.LeaveOneOut(),
    "pairs": heldout.LeavePairOut(max_pairs=100),
    "holdout": heldout.Holdout(),
    "20 holdouts": heldout.Holdout(0.2, 20),
    ".632+": heldout.Bootstrap(50),
    "oob": heldout.Bootstrap(50, "oob"),
    "rolling": heldout.Rolling(),
}


def true_score(metric, model, X, y):
    if metric in {"roc_auc", "brier", "calibration_slope"}:
        chance = model.predict_proba(X)[:, 1].clip(1e-12, 1 - 1e-12)
        if metric == "roc_auc":
            return (stats.rankdata(chance)[y == 1].mean() - (y.sum() + 1) / 2) / (len(y) - y.sum())
        if metric == "brier":
            return np.mean((y - chance) ** 2)
        return Logistic().fit(np.log(chance / (1 - chance))[:, None], y).slope[0]
    predicted = model.predict(X)
    return {
        "rmse": lambda: np.sqrt(np.mean((y - predicted) ** 2)),
        "mae": lambda: np.mean(np.abs(y - predicted)),
        "r2": lambda: 1 - np.mean((y - predicted) ** 2) / y.var(),
        "accuracy": lambda: np.mean(predicted == y),
        "specificity": lambda: np.mean(predicted[y == 0] == 0),
        "recall": lambda: np.mean(predicted[y == 1]),
        "f1": lambda: 2 * np.sum(predicted & y) / (predicted.sum() + y.sum()),
    }[metric]()


def metrics_of(learner, plan):
    if learner in {"ridge", "least squares", "regression tree"}:
        return ["rmse", "mae", "r2"]
    if learner == "pruned tree":
        return ["roc_auc", "brier"]
    if learner == "logistic":
        return ["roc_auc", "f1", "brier", "calibration_slope"]
    return ["accuracy", "roc_auc" if learner in {"LDA", "best features"} and plan != "loo" else "f1"]


def samples(design, world, n, seed, repetitions):
    """Each repetition's X, y and options for `evaluate`, with fresh rows to find the truth on."""
    rng = generator(seed, design)
    for repetition in range(repetitions):
        if repetition % 25 == 0:
            fresh = world.fresh(rng)
        X, y, options = world.draw(rng, n)
        yield X, y, {"random_state": repetition, "n_jobs": 1, **(options or {"independent": True})}, fresh


def outcomes(design, runs):
    """`runs` gives each repetition's result, and its truth by metric."""
    found, truths = {}, {}
    for result, truth in runs:
        for metric in truth:
            found.setdefault(metric, []).append(ends(result.estimate(metric)))
            truths.setdefault(metric, []).append(truth[metric])
    return [coverage(design, metric, found[metric], np.array(truths[metric])) for metric in found]


def plan_design(plan, learner, n, world, seed, repetitions=REPETITIONS):
    design, metrics = f"{plan}, {learner}, n={n}, {world}", metrics_of(learner, plan)

    def run(X, y, options, fresh):
        result = heldout.evaluate(LEARNERS[learner](), X, y, cv=PLANS[plan], metrics=metrics, **options)
        # One hold-out measures the model that it fitted.
        train = np.setdiff1d(np.arange(n), result.predictions.row) if plan == "holdout" else slice(None)
        model = LEARNERS[learner]().fit(X[train], y[train])
        return result, {metric: true_score(metric, model, *fresh) for metric in metrics}

    return outcomes(design, (run(*sample) for sample in samples(design, world, n, seed, repetitions)))


def threshold_design(n, world, seed, repetitions=REPETITIONS):
    design, metrics = f"5x10, LDA at recall>=0.9, n={n}, {world}", ["specificity", "recall"]

    def run(X, y, options, fresh):
        options |= {"metrics": metrics, "threshold": "recall>=0.9", "pos_label": 1}
        result = heldout.evaluate(LEARNERS["LDA"](), X, y, cv=PLANS["5x10"], **options)
        chosen = heldout.select(TaggedLDA(), X, y, cv=2, **options)
        return result, {metric: true_score(metric, chosen.model, *fresh) for metric in metrics}

    return outcomes(design, (run(*sample) for sample in samples(design, world, n, seed, repetitions)))


def numbers(signal, **options):
    return Gaussian(signal, regression=True, **options)


GRID = [
    ("5x10", "LDA", 50, Gaussian(0)),
    ("5x10", "LDA", 50, Gaussian(1.5)),
    ("5x10", "LDA", 200, Gaussian(0)),
    ("5x10", "LDA", 200, Gaussian(4)),
    ("5x10", "LDA", 100, Gaussian(1.5, prevalence=0.1)),
    ("5x10", "LDA", 1000, Gaussian(1.5)),
    ("5x10", "1-NN", 50, Gaussian(1.5)),
    ("5x10", "1-NN", 200, Gaussian(0)),
    ("5x10", "tree", 50, Gaussian(1.5)),
    ("5x10", "tree", 200, Gaussian(0)),
    ("5x10", "tree", 200, Gaussian(4)),
    ("5x10", "ridge", 50, numbers(1)),
    ("5x10", "ridge", 200, numbers(0)),
    ("5x10", "LDA", 200, Gaussian(1.5, group_size=20)),
    ("5x10", "LDA", 1000, Gaussian(1.5, group_size=33)),
    ("5x10", "1-NN", 200, Gaussian(1.5, group_size=5)),
    ("5x10", "ridge", 200, numbers(1, group_size=10)),
    ("5x10", "LDA", 200, Gaussian(1.5, weighted=True)),
    ("5x10", "LDA", 150, Table("high wages")),
    ("5x10", "tree", 150, Table("ideal diamonds")),
    ("5x10", "ridge", 200, Table("wages")),
    ("5x10", "best features", 60, Gaussian(0, columns=500)),
    ("5x10", "best features", 100, Gaussian(3, columns=200)),
    ("5x10", "ridge", 60, numbers(1, columns=40)),
    ("5x10", "logistic", 300, Gaussian(1, columns=10)),
    ("5x10", "logistic", 100, Gaussian(2, columns=30)),
    ("5x10", "pruned tree", 150, Gaussian(2)),
    ("2x5", "tree", 1000, Gaussian(1.5)),
    ("2x5", "regression tree", 200, Table("diamond prices")),
    ("2x5", "LDA", 1000, Gaussian(1.5, group_size=10, weighted=True)),
    ("10-fold", "LDA", 200, Gaussian(0)),
    ("10-fold", "1-NN", 1000, Gaussian(1.5)),
    ("10-fold", "tree", 200, Gaussian(1.5)),
    ("10-fold", "best features", 60, Gaussian(0, columns=500)),
    ("10-fold", "ridge", 60, numbers(1, columns=40)),
    ("10-fold", "logistic", 500, Gaussian(2)),
    ("loo", "LDA", 50, Gaussian(0)),
    ("loo", "1-NN", 50, Gaussian(4)),
    ("loo", "ridge", 50, numbers(1)),
    ("pairs", "LDA", 50, Gaussian(0)),
    ("pairs", "LDA", 50, Gaussian(1.5, prevalence=0.2)),
    ("holdout", "LDA", 50, Gaussian(1.5)),
    ("holdout", "tree", 200, Gaussian(1.5)),
    ("holdout", "tree", 1000, Gaussian(4)),
    ("holdout", "ridge", 200, numbers(1)),
    ("holdout", "LDA", 1000, Gaussian(1.5, group_size=20)),
    ("20 holdouts", "LDA", 200, Gaussian(0)),
    ("20 holdouts", "tree", 200, Gaussian(1.5)),
    ("20 holdouts", "ridge", 50, numbers(1)),
    (".632+", "LDA", 50, Gaussian(1.5)),
    (".632+", "1-NN", 200, Gaussian(1.5)),
    (".632+", "ridge", 50, numbers(1)),
    (".632+", "ridge", 50, Table("wages")),
    (".632+", "LDA", 200, Gaussian(1.5, group_size=10)),
    (".632+", "logistic", 300, Gaussian(0.8, columns=10)),
    (".632+", "logistic", 100, Gaussian(2, columns=20)),
    ("oob", "tree", 100, Gaussian(4)),
    ("oob", "LDA", 200, Gaussian(0)),
    ("rolling", "ridge", 200, numbers(1, autocorrelation=0.7)),
    ("rolling", "ridge", 1000, numbers(1, autocorrelation=0.9)),
    ("rolling", "ridge", 400, numbers(1)),
    ("rolling", "LDA", 200, Gaussian(1.5)),
]


DESIGNS = [*(partial(plan_design, *design) for design in GRID), partial(threshold_design, 200, Gaussian(1.5))]
