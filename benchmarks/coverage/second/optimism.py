"""Harrell's bootstrap. The truth is how the model that is fitted to all rows does on fresh rows."""

from functools import partial

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.second import definitions
from benchmarks.coverage.second.learners import Classifier

REPETITIONS, RESAMPLES, FRESH_ROWS = 400, 60, 40_000


class Logistic(Classifier):
    """With a slight penalty, which keeps it finite on a resample whose classes are separated."""

    def fit(self, X, y):
        self.classes_, self.coef_ = np.unique(y), definitions.logistic_coefficients(X, y, penalty=0.1)
        return self

    def predict_proba(self, X):
        return special.expit(np.outer(self.coef_[0] + X @ self.coef_[1:], [-1, 1]))


class LeastSquares(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y)[0]
        return self

    def predict(self, X):
        return self.coef_[0] + X @ self.coef_[1:]


def readmissions(n, rng):
    """Age, earlier stays, a skewed marker and three diagnoses, of which one says nothing. 25% come back."""
    age = rng.beta(5, 2, n) * 6 - 4.3
    stays, marker = rng.poisson(np.exp(0.3 * age)), rng.gamma(4, 0.5, n) - 2
    X = np.column_stack([age, stays, marker, rng.binomial(1, [0.4, 0.25, 0.3], (n, 3))])
    return X, rng.binomial(1, special.expit(X @ [0.5, 0.45, 0.5, 0.6, 0.4, 0] - 2.1))


def relapses(n, rng):
    """Ten correlated candidates, of which three matter. 20% relapse, which at n = 150 is three events for each."""
    X = 0.5 * rng.standard_normal((n, 1)) + 0.87 * rng.standard_normal((n, 10))
    return X, rng.binomial(1, special.expit(X[:, :3] @ [0.8, 0.5, 0.3] - 1.75))


def lung_function(n, rng):
    """Eight measurements, one with a curved effect that a line misses, and errors with tails heavier than normal."""
    X = rng.uniform(-1.7, 1.7, (n, 8)) + 0.4 * rng.standard_normal((n, 1))
    return X, 10 + X[:, :4] @ [0.7, -0.5, 0.4, 0.2] + 0.2 * X[:, 0] ** 2 + rng.logistic(0, 0.55, n)


def _predictions(model, X, y):
    if is_classifier(model):
        return {"y_true": y, "y_score": model.predict_proba(X)[:, 1]}
    return {"y_true": y, "y_pred": model.predict(X)}


def fitted(name, population, n, model, cv, metrics, seed):
    rng = cells.generator(seed, name)
    fresh, estimates, truths = population(FRESH_ROWS, rng), [], []
    for repetition in range(REPETITIONS):
        X, y = population(n, rng)
        result = heldout.evaluate(
            model, X, y, cv=cv, metrics=metrics, independent=True, random_state=repetition, n_jobs=1
        )
        estimates.append([cells.ends(result.estimate(metric)) for metric in metrics])
        rows = _predictions(clone(model).fit(X, y), *fresh)
        truths.append([definitions.true_value(metric, rows) for metric in metrics])
    by_metric = zip(metrics, np.swapaxes(estimates, 0, 1), np.transpose(truths), strict=True)
    return [cells.coverage(name, *of_metric) for of_metric in by_metric]


HARRELL = heldout.Bootstrap(RESAMPLES, rule="optimism")

DESIGNS = [
    partial(fitted, f"{name}, n = {n}", population, n, model, HARRELL, metrics)
    for name, population, n, model, metrics in [
        ("Logistic, readmissions", readmissions, 350, Logistic(), ["roc_auc", "brier", "calibration_slope"]),
        ("Logistic, relapses with 3 events a feature", relapses, 150, Logistic(), ["roc_auc", "calibration_slope"]),
        ("Least squares, lung function", lung_function, 70, LeastSquares(), ["r2"]),
    ]
]
