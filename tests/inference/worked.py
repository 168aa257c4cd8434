"""Small samples for the tests of single modules, and the brute-force formulas that several of them share."""

from dataclasses import replace

import numpy as np
from scipy import optimize, special, stats

from heldout.data.output import Output
from heldout.data.resampling import BOOTSTRAP, KFOLD, PlanRecord, Resampling
from heldout.data.sample import Sample
from heldout.data.table import Coded
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import linearize
from heldout.inference.methods import default_method
from heldout.inference.subsets import Subsets
from heldout.metrics.names import find_metric
from heldout.tasks.classification import Classification
from heldout.tasks.regression import Regression

N, Z = 40, stats.norm.ppf(0.975)
_RNG = np.random.default_rng(0)
Y = _RNG.permutation(np.repeat([0, 1], [25, 15]))
SCORES, RIVAL = (special.expit(gap * (Y - 0.5) + _RNG.normal(size=N)).round(2) for gap in (1.4, 0.6))
AMOUNTS = _RNG.normal(size=N)
FORECAST = AMOUNTS + _RNG.laplace(size=N)
ERRORS = np.abs(AMOUNTS - FORECAST)
WEIGHT = _RNG.lognormal(size=N)
GROUPS = ERRORS.argsort().argsort() // 5  # eight groups, in each of which the errors are alike


def coded(codes):
    return None if codes is None else Coded(np.asarray(codes), tuple(range(max(codes) + 1)))


def sample_of(truth, weight=None, groups=None, segments=None, time=None):
    """Whole numbers are classes."""
    truth = np.asarray(truth)
    task = Regression() if truth.dtype.kind == "f" else Classification.of(tuple(range(max(2, truth.max() + 1))), 1)
    return Sample(task, truth, weight, coded(groups), coded(segments), time)


def output_of(sample, values):
    """Fractions are probabilities if the truth holds classes."""
    values = np.asarray(values)
    if sample.task.is_categorical and values.dtype.kind == "f":
        return Output((values >= 0.5).astype(int), values, are_probabilities=True)
    return Output(values)


def linearized(metric, truth, output, resampling=None, **rows):
    """With segments, there is a subset for each."""
    sample = sample_of(truth, **rows)
    subsets = Subsets(sample, resampling or Resampling()).cut("segment")
    output = output if isinstance(output, Output) else output_of(sample, output)
    return linearize(find_metric(metric, sample), subsets, output)


def from_matrix(metric, matrix, **rows):
    """The matrix has a row for each true class."""
    return linearized(metric, *np.divmod(np.repeat(np.arange(np.size(matrix)), np.ravel(matrix)), len(matrix)), **rows)


def bootstrapped(metric, truth, out_of_bag, apparent, rule=".632+", **rows):
    """Each row was out of bag once."""
    sample, row = sample_of(truth), np.arange(len(truth))
    resampling = Resampling(BOOTSTRAP, row, row % 2, np.arange(2), plan=PlanRecord(bootstrap_rule=rule))
    output = replace(output_of(sample, out_of_bag), apparent=output_of(sample, apparent))
    return linearized(metric, truth, output, resampling, **rows)


def plain_mae(y_true, y_pred, sample_weight=None):
    return np.average(np.abs(y_true - y_pred), weights=sample_weight)


def kfold(k, repeats=1, n=N):
    """Each repeat deals the rows, in order, into k blocks."""
    row, fold = np.tile(np.arange(n), repeats), np.repeat(np.arange(k * repeats), n // k)
    return Resampling(KFOLD, row, fold, np.repeat(np.arange(repeats), k), np.full(k * repeats, n - n // k))


def delong(truth, *scores):
    """The AUCs and their covariance matrix, from all pairs of a positive and a negative."""
    wins = np.array([(1 + np.sign(column[truth == 1, None] - column[truth == 0])) / 2 for column in scores])
    _, positives, negatives = wins.shape
    return wins.mean(axis=(1, 2)), np.cov(wins.mean(axis=2)) / positives + np.cov(wins.mean(axis=1)) / negatives


def around(centre, half):
    return centre + half * np.array([-1, 1])


def slopes(function, truth, output, weight):
    """The infinitesimal jackknife: how a scikit-learn metric moves with the weight of each row."""
    nudged = [function(truth, output, sample_weight=weight + 1e-6 * step) for step in np.eye(len(truth))]
    return (np.array(nudged) - function(truth, output, sample_weight=weight)) / 1e-6


def recalibrated(scores):
    """The calibration intercept for Y, and the terms whose mean has its sandwich error."""
    logit = special.logit(scores)
    intercept = optimize.brentq(lambda shift: np.sum(Y - special.expit(logit + shift)), -5, 5)
    fitted = special.expit(logit + intercept)
    return intercept, (Y - fitted) / np.mean(fitted * (1 - fitted))


def inflated(factor=1.0, of_unseen=1.0, df=np.inf, between=0.0):
    return Inflation(*np.array([[factor], [of_unseen], [df], [between]]), np.array([False]), np.ones(1))


def ends(x, **inflation):
    """Those of the default 95% interval, under a given inflation."""
    return np.ravel(default_method(x).ends(x, x.value, inflated(**inflation), 0.95))


def stretch(terms):
    """The factors on the two margins of the mean of these terms."""
    n, skewness = len(terms), stats.skew(terms)
    factor = 1 + 1.5 * abs(skewness) * (1 + 8.5 / n) / np.sqrt(n)
    return np.array([1, factor] if skewness > 0 else [factor, 1])


def jackknife(function, truth, output):
    """What a scikit-learn metric loses without each row."""
    without = [function(np.delete(truth, row), np.delete(output, row)) for row in range(len(truth))]
    return function(truth, output) - np.array(without)
