"""Metrics of predicted labels."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.hints import Label
from heldout.metrics.base import Metric
from heldout.metrics.label_kind import LabelMetric, Proportion
from heldout.metrics.names import FAMILIES, REGISTRY
from heldout.metrics.plain import Averaging, of_labels, value_of
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.entries import Entries

__all__ = ["accuracy", "balanced_accuracy", "error_rate", "f1", "fbeta", "kappa", "mcc", "npv", "ppv", "precision"]
__all__ += ["recall", "sensitivity", "tpr", "true_positive_rate"]
__all__ += ["false_positive_rate", "fpr", "specificity", "tnr", "true_negative_rate"]

_SHARE = LabelMetric(best="high", bounds=(0, 1))
_OF_ALL_ROWS = replace(_SHARE, per_class=False, test="mcnemar")
_OF_POSITIVES = replace(_SHARE, test="mcnemar", undefined="no row is of that class")
_OF_NEGATIVES = replace(_SHARE, test="mcnemar", undefined="every row is of that class")
_AGREEMENT = LabelMetric(best="high", bounds=(-1, 1), per_class=False)


def _chance_accuracy(entries: Entries, share: Array) -> float:
    size = len(entries.task.classes)
    return float(np.bincount(entries.truth, share, size) @ np.bincount(np.asarray(entries.predicted), share, size))


@of_labels(replace(_OF_ALL_ROWS, no_information=_chance_accuracy))
def accuracy(c: Margins) -> Proportion:
    """Share of the rows that were labelled rightly."""
    return Proportion(c.over_classes(c.tp), c.n)


@of_labels(replace(_OF_ALL_ROWS, best="low", no_information=lambda *pairings: 1 - _chance_accuracy(*pairings)))
def error_rate(c: Margins) -> Proportion:
    """Share of the rows that were labelled wrongly."""
    return Proportion(c.over_classes(c.fn), c.n)


@of_labels(replace(_SHARE, average="macro", true_classes_only=True, has_known_chance=True))
def balanced_accuracy(c: Margins) -> Array:
    """Mean recall over the classes that occur."""
    return ratio(c.tp, c.actual)


@of_labels(replace(_SHARE, aliases=("ppv",), undefined="no row was predicted to be of that class"))
def precision(c: Margins) -> Proportion:
    """Share of the predicted positives that are right."""
    return Proportion(c.tp, c.predicted)


@of_labels(replace(_OF_POSITIVES, aliases=("sensitivity", "true_positive_rate", "tpr")))
def recall(c: Margins) -> Proportion:
    """Share of the actual positives that were found."""
    return Proportion(c.tp, c.actual)


@of_labels(replace(_OF_NEGATIVES, aliases=("true_negative_rate", "tnr")))
def specificity(c: Margins) -> Proportion:
    """Share of the actual negatives that were cleared."""
    return Proportion(c.tn, c.tn + c.fp)


@of_labels(replace(_OF_NEGATIVES, best="low", aliases=("fpr",)))
def false_positive_rate(c: Margins) -> Proportion:
    """Share of the actual negatives that were called positive: 1 − specificity."""
    return Proportion(c.fp, c.tn + c.fp)


@of_labels(replace(_SHARE, title="NPV", undefined="every row was predicted to be of that class"))
def npv(c: Margins) -> Proportion:
    """Share of the predicted negatives that are right."""
    return Proportion(c.tn, c.tn + c.fn)


sensitivity = true_positive_rate = tpr = recall
true_negative_rate = tnr = specificity
fpr, ppv = false_positive_rate, precision


def _f_score(beta: float, c: Margins) -> Array:
    return ratio((1 + beta**2) * c.tp, beta**2 * c.actual + c.predicted)


@of_labels(replace(_SHARE, title="F1", interval="f1", undefined="no row is, or was predicted, of that class"))
def f1(c: Margins) -> Array:
    """Harmonic mean of precision and recall."""
    return _f_score(1, c)


@cache
def _f_beta(beta: float) -> Metric:
    if not 0 <= beta < math.inf:
        raise InputError(f"beta must be 0 or more, but it is {beta}.")
    if beta == 1:
        return REGISTRY["f1"]
    name = f"f{beta:g}"
    return replace(REGISTRY["f1"], name=name, key=name, formula=partial(_f_score, beta), interval="confusion")


FAMILIES["f"] = _f_beta


def fbeta(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float | None = None,
    alpha: float | None = None,
    average: Averaging = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The F score 1 / (α/precision + (1 − α)/recall). Give either `alpha` or `beta`, where β² = (1 − α)/α.

    >>> round(fbeta([1, 1, 1, 0], [1, 0, 0, 0], beta=2), 4)
    0.3846
    """
    if (beta is None) == (alpha is None):
        raise InputError("fbeta takes either beta or alpha.")
    if alpha is not None and not 0 <= alpha <= 1:
        raise InputError(f"alpha must be from 0 to 1, but it is {alpha}.")
    if alpha:
        beta = math.sqrt((1 - alpha) / alpha)
    metric = REGISTRY["recall"] if beta is None else _f_beta(beta)
    return value_of(metric, y_true, y_pred, average, pos_label, classes, sample_weight)


def _beyond_chance(c: Margins, first: Array, second: Array) -> Array:
    """n² less the number of pairs on which two labellings agree by chance. It is exactly 0 for a single class."""
    others = c.n - second
    return c.over_classes(first * np.where(np.abs(others) < 1e-13 * c.n, 0, others))


def _covariance(c: Margins) -> Array:
    return c.over_classes(c.tp * c.n - c.actual * c.predicted)


@of_labels(replace(_AGREEMENT, title="MCC", undefined="the truth or the predictions hold only one class"))
def mcc(c: Margins) -> Array:
    """Matthews correlation between truth and prediction."""
    spreads = _beyond_chance(c, c.actual, c.actual) * _beyond_chance(c, c.predicted, c.predicted)
    return ratio(_covariance(c), np.sqrt(np.abs(spreads)))


@of_labels(replace(_AGREEMENT, title="Cohen's kappa", undefined="only one class occurs"))
def kappa(c: Margins) -> Array:
    """Cohen's kappa: agreement beyond chance."""
    return ratio(_covariance(c), _beyond_chance(c, c.actual, c.predicted))
