"""F1 and F-beta: precision and recall in one number."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.hints import Label
from heldout.metrics.base import Metric, in_name
from heldout.metrics.labels import SHARE
from heldout.metrics.names import FAMILIES, REGISTRY
from heldout.metrics.plain import Averaging, of_labels, value_of
from heldout.metrics.tallies.confusion import Margins

__all__ = ["f1", "fbeta"]


def _f_score(beta: float, c: Margins) -> Array:
    return ratio((1 + beta**2) * c.tp, beta**2 * c.actual + c.predicted)


@of_labels(
    replace(
        SHARE,
        title="F1",
        interval="f1",
        undefined="no row is, or was predicted, of that class",
        meaning="precision and recall in one number",
    )
)
def f1(c: Margins) -> Array:
    """Harmonic mean of precision and recall.

    Notes
    -----
    F1 = 2·TP / (2·TP + FP + FN). It is undefined only if no row is positive and none was predicted so. `fbeta`
    weighs precision and recall unequally.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    In an `Evaluation`, it gets Wilson's interval for J = TP / (TP + FP + FN), mapped by 2J / (1 + J), by default,
    and models are compared by a paired z test. An average over classes gets an extended Wilson interval.

    References
    ----------
    .. [1] van Rijsbergen, C. J. (1979). Information Retrieval, 2nd edition. Butterworths.
    .. [2] Sokolova, M. and Lapalme, G. (2009). A systematic analysis of performance measures for classification
       tasks. Information Processing & Management 45(4), 427-437.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.f1([1, 1, 1, 0], [1, 0, 0, 0])  # 2·1 / (2·1 + 0 + 2)
    0.5
    """
    return _f_score(1, c)


@cache
def _f_beta(beta: float) -> Metric:
    if not 0 <= beta < math.inf:
        raise InputError(f"beta must be 0 or more, but it is {beta}.")
    if beta == 1:
        return REGISTRY["f1"]
    name, formula = f"f{in_name(beta)}", partial(_f_score, beta)
    return replace(REGISTRY["f1"], name=name, key=name, title=name.upper(), formula=formula, interval="confusion")


FAMILIES["f{}"] = _f_beta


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
    """Weighted harmonic mean of precision and recall. Give either `beta` or `alpha`.

    Parameters
    ----------
    y_true : array-like
        The true labels, or a one-hot matrix.
    y_pred : array-like
        The predicted labels.
    beta : float, optional
        How many times as much recall matters as precision: 0 or more. 0 gives precision, and 1 gives F1.
    alpha : float, optional
        The weight of precision, from 0 to 1. 0 gives recall, 0.5 gives F1, and 1 gives precision.
    average : {"macro", "weighted", "micro", "binary"}, optional
        How the classes' values are averaged. By default it is that of the positive class if there are two, and
        the macro average beyond two.
    pos_label : str or int, optional
        The positive one of two classes. By default the obvious one, as of yes and no, or else the rarer one.
    classes : sequence, optional
        All the classes, if some may not occur.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value. If it is undefined, NaN with an `UndefinedMetricWarning`.

    Raises
    ------
    InputError
        If both or neither of `beta` and `alpha` are given, or the one given is out of its range.

    Notes
    -----
    F = (1 + β²)·TP / ((1 + β²)·TP + β²·FN + FP) = 1 / (α/precision + (1 − α)/recall), where β² = (1 − α)/α. It
    is undefined if the first denominator is 0.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    Where a metric is named, write β after the f, as in "f2" or "f0.5". In an `Evaluation`, it gets a Dirichlet
    interval by default, and models are compared by a paired z test. With β = 1 it is `f1`, and gets that one's
    interval.

    References
    ----------
    .. [1] van Rijsbergen, C. J. (1979). Information Retrieval, 2nd edition. Butterworths.
    .. [2] Manning, C. D., Raghavan, P. and Schütze, H. (2008). Introduction to Information Retrieval, chapter
       8. Cambridge University Press.

    Examples
    --------
    >>> from heldout import metrics
    >>> round(metrics.fbeta([1, 1, 1, 0], [1, 0, 0, 0], beta=2), 4)  # 5·1 / (5·1 + 4·2 + 0)
    0.3846
    >>> round(metrics.fbeta([1, 1, 1, 0], [1, 0, 0, 0], alpha=0.2), 4)  # the same weights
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
