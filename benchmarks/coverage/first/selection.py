"""Choosing among 50 candidates. The truth is the accuracy of the model that `select` returns, in closed form."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.cells import coverage, ends, generator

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


def selection_design(method, candidates, n, seed, repetitions=REPETITIONS):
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
    of_winner = replace(coverage(name, "the winner's own score", naive, np.array(truth)), kind="control", width=np.nan)
    return [coverage(name, "accuracy", honest, np.array(truth)), *[of_winner] * (method == "nested")]


_ON_FEW_ROWS = [(method, candidates, 50) for method in ("nested", "holdout", "bbc") for candidates in SIGNALS]
DESIGNS = [partial(selection_design, *design) for design in [("nested", "graded", 200), *_ON_FEW_ROWS]]
