"""Metrics of predicted labels."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.declare import REGISTRY, metric
from heldout.metrics.kinds import Proportion
from heldout.metrics.tallies.confusion import Confusion, Margins

_ONE_CLASS = "the truth or the predictions hold only one class"
_NO_POSITIVES = "no row is of that class"
_NO_NEGATIVES = "every row is of that class"


@metric(Confusion, best="high", bounds=(0, 1), per_class=False)
def accuracy(c: Margins) -> Proportion:
    """Share of the rows that were labelled rightly."""
    return Proportion(c.over_classes(c.tp), c.n)


@metric(Confusion, best="low", bounds=(0, 1), per_class=False)
def error_rate(c: Margins) -> Proportion:
    """Share of the rows that were labelled wrongly."""
    return Proportion(c.over_classes(c.fn), c.n)


@metric(Confusion, best="high", bounds=(0, 1), average="macro", true_classes_only=True)
def balanced_accuracy(c: Margins) -> Array:
    """Mean recall over the classes that occur."""
    return np.asarray(ratio(*recall.formula(c)))


@metric(Confusion, best="high", bounds=(0, 1), undefined="no row was predicted to be of that class")
def precision(c: Margins) -> Proportion:
    """Share of the predicted positives that are right."""
    return Proportion(c.tp, c.predicted)


@metric(Confusion, best="high", bounds=(0, 1), undefined=_NO_POSITIVES)
def recall(c: Margins) -> Proportion:
    """Share of the actual positives that were found."""
    return Proportion(c.tp, c.actual)


@metric(Confusion, best="high", bounds=(0, 1), undefined=_NO_NEGATIVES)
def specificity(c: Margins) -> Proportion:
    """Share of the actual negatives that were cleared."""
    return Proportion(c.tn, c.tn + c.fp)


@metric(Confusion, best="low", bounds=(0, 1), undefined=_NO_NEGATIVES)
def false_positive_rate(c: Margins) -> Proportion:
    """Share of the actual negatives that were called positive: 1 − specificity."""
    return Proportion(c.fp, c.tn + c.fp)


@metric(Confusion, best="high", bounds=(0, 1), undefined="every row was predicted to be of that class")
def npv(c: Margins) -> Proportion:
    """Share of the predicted negatives that are right."""
    return Proportion(c.tn, c.tn + c.fn)


def _f_score(beta: float, c: Margins) -> Array:
    return ratio((1 + beta**2) * c.tp, beta**2 * c.actual + c.predicted)


@metric(Confusion, best="high", bounds=(0, 1), interval="f1", undefined="no row is, or was predicted, of that class")
def f1(c: Margins) -> Array:
    """Harmonic mean of precision and recall."""
    return _f_score(1, c)


@cache
def f_beta(beta: float) -> Metric:
    """The F score in which recall counts beta times as much as precision."""
    if not 0 <= beta < math.inf:
        raise InputError(f"beta must be 0 or more, but it is {beta}.")
    if beta == 1:
        return REGISTRY["f1"]
    return replace(f1, name=f"f{beta:g}", formula=partial(_f_score, beta), interval="confusion")


def _beyond_chance(c: Margins, first: Array, second: Array) -> Array:
    """n² less the number of pairs on which two labellings agree by chance. It is exactly 0 for a single class."""
    return c.over_classes(first * np.where(np.abs(c.n - second) < 1e-13 * c.n, 0, c.n - second))


def _covariance(c: Margins) -> Array:
    return c.over_classes(c.tp * c.n - c.actual * c.predicted)


@metric(Confusion, best="high", bounds=(-1, 1), per_class=False, undefined=_ONE_CLASS)
def mcc(c: Margins) -> Array:
    """Matthews correlation between truth and prediction."""
    spreads = _beyond_chance(c, c.actual, c.actual) * _beyond_chance(c, c.predicted, c.predicted)
    return ratio(_covariance(c), np.sqrt(np.abs(spreads)))


@metric(Confusion, best="high", bounds=(-1, 1), per_class=False, undefined="only one class occurs")
def kappa(c: Margins) -> Array:
    """Cohen's kappa: agreement beyond chance."""
    return ratio(_covariance(c), _beyond_chance(c, c.actual, c.predicted))
