"""Choosing among 50 candidates. The truth is the accuracy of the model that `select` returns, in closed form."""

from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.cells import Limit, control_limit, coverage, coverage_limits, ends, generator, split_controls

REPETITIONS = 500
SIGNALS = {"useless": np.zeros(50), "graded": np.linspace(0, 1.5, 50), "one good": np.eye(50)[17] * 2}


class NearerMean:
    """Looks at one column, and predicts the class whose mean is nearer."""

    def __init__(self, column):
        self.column = column

    def fit(self, X, y):
        means = np.bincount(y, X[:, self.column], 2) / np.bincount(y, minlength=2).clip(min=1)
        self.cut, self.direction = means.sum() / 2, np.sign(means[1] - means[0])
        return self

    def predict(self, X):
        return (self.direction * (X[:, self.column] - self.cut) > 0) * 1

    def true_accuracy(self, signals):
        return special.ndtr(signals[self.column] / 2 * self.direction + np.array([-1, 1]) * self.cut).mean()


def selection_cell(method, candidates, n, seed, repetitions=REPETITIONS):
    name = f"{method}, {candidates}, n={n}"
    rng, signals = generator(seed, name), SIGNALS[candidates]
    models = {str(column): NearerMean(column) for column in range(len(signals))}
    honest, naive, truth = [], [], []
    for repetition in range(repetitions):
        y = rng.integers(2, size=n)
        X = rng.normal(size=(n, len(signals))) + np.outer(y - 0.5, signals)
        cv = "auto" if method == "nested" else 10
        found = heldout.select(models, X, y, metric="accuracy", method=method, cv=cv, random_state=repetition, n_jobs=1)
        honest.append(ends(found.estimate))
        naive.append(ends(found.naive))
        truth.append(found.model.true_accuracy(signals))
    outcomes = [coverage(name, "accuracy", honest, np.array(truth))]
    return outcomes + [coverage(name, "control: the best of 50 scores", naive, np.array(truth))] * (method == "nested")


def selection_cells():
    cells = [(method, candidates, 50) for method in ("nested", "holdout", "bbc") for candidates in SIGNALS]
    return [partial(selection_cell, *cell) for cell in [("nested", "graded", 200), *cells]]


def selection_limits(outcomes):
    outcomes, controls = split_controls(outcomes)
    limits = coverage_limits("selection", outcomes, 92, 95)
    for outcome in outcomes:
        # Bias correction trades some bias for speed, and says so: its bias is reported, and only its coverage is bound.
        band = () if outcome.cell.startswith("bbc") else (-0.02, 0.01)
        limits.append(Limit(f"bias: {outcome.cell} (coverage {outcome.rate:.1f})", outcome.extras["bias"], *band))
    naive = controls["the best of 50 scores"]
    optimism = Limit("control, the best of 50 scores: largest bias", max(one.extras["bias"] for one in naive), 0.01)
    return [*limits, control_limit("the best of 50 scores", naive, 92), optimism]
