"""Metrics of how well scores order the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.hints import Label
from heldout.metrics.base import Metric, in_name
from heldout.metrics.names import FAMILIES, register
from heldout.metrics.plain import Averaging, of_scores, value_of
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.ranked import Ranked, Slopes

__all__ = ["average_precision", "partial_auc", "roc_auc", "roc_auc_ovo"]

_DEFAULT_MAX_FPR = 0.2
_TINY = np.finfo(float).tiny


def _auc_slopes(r: Ranked) -> Slopes:
    """DeLong's placements, centred."""
    auc = r.per_cell(ratio(r.concordant, r.pairs))
    per_positive = r.per_cell(ratio(1, r.positives))
    per_negative = r.per_cell(ratio(1, r.negatives))
    outranks = 1 - (r.fp - r.neg / 2) * per_negative
    outranked = (r.tp - r.pos / 2) * per_positive
    return (outranks - auc) * per_positive, (outranked - auc) * per_negative


_RANKING = RankedMetric(slopes=_auc_slopes, best="high", bounds=(0, 1), interval="over positives")
_AREA = replace(_RANKING, counts_pairs=True, has_known_chance=True)
_AUC = replace(_AREA, interval="auc", test="delong", within_folds=True, reads_only_pairs=True)


@of_scores(
    replace(_AUC, title="AUC", aliases=("auc", "auroc", "c_statistic"), meaning="1 ranks perfectly; 0.5 is guessing")
)
def roc_auc(r: Ranked) -> Array:
    """Chance that a positive outscores a negative: the area under the ROC curve.

    Notes
    -----
    AUC = (pairs in the right order + tied pairs / 2) / (positives × negatives), over all pairs of a positive
    and a negative row. Chance is 0.5. Only the order of the scores matters, and they are never flipped. It is
    undefined if the rows hold only one class. Where a metric is named, "auc", "auroc" and "c_statistic"
    mean it too.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. A class with no rows is left out.

    In an `Evaluation`, its default interval is an extended Wilson one with DeLong's variance. Models are compared
    by the paired DeLong test. Under cross-validation only pairs within a fold count, so it is undefined for
    leave-one-out.

    References
    ----------
    .. [1] Fawcett, T. (2006). An introduction to ROC analysis. Pattern Recognition Letters 27(8), 861-874.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.roc_auc([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])  # 3 of the 4 pairs
    0.75
    """
    return ratio(r.concordant, r.pairs)


@of_scores(
    replace(_AUC, class_pairs=True, needs_rows=True, title="pairwise AUC", meaning="the AUC, over all pairs of classes")
)
def roc_auc_ovo(r: Ranked) -> Array:
    """Hand and Till's AUC: the mean over all pairs of classes.

    Notes
    -----
    For K classes it is Σ A(i, j) / (K·(K − 1)) over all ordered pairs of classes, where A(i, j) is the AUC of
    class i's score on the rows of classes i and j. So, unlike `roc_auc`, it does not depend on the classes'
    sizes. With two classes they are equal. It takes no `average`. A class with no rows is left out, and it is
    undefined if the rows hold only one class.

    In an `Evaluation`, its default interval is an extended Wilson one with DeLong's variance. Models are compared
    by the paired DeLong test.

    References
    ----------
    .. [1] Hand, D. J. and Till, R. J. (2001). A simple generalisation of the area under the ROC curve for
       multiple class classification problems. Machine Learning 45(2), 171-186.

    Examples
    --------
    >>> from heldout import metrics
    >>> scores = [[0.6, 0.3, 0.1], [0.3, 0.5, 0.2], [0.1, 0.6, 0.3]]
    >>> round(metrics.roc_auc_ovo([0, 1, 2], scores), 4)  # 5 of 6, as only A(1, 2) is 0
    0.8333
    """
    return ratio(r.concordant, r.pairs)


def _precision(r: Ranked) -> Array:
    return np.asarray(r.tp / np.maximum(r.tp + r.fp, _TINY))


def _mean_precision(r: Ranked) -> Array:
    return ratio(r.total(r.pos * _precision(r)), r.positives)


def _average_precision_slopes(r: Ranked) -> Slopes:
    precision, per_positive = _precision(r), r.per_cell(ratio(1, r.positives))
    leverage = r.pos / np.maximum(r.tp + r.fp, _TINY)
    loss = r.remaining(leverage * precision)
    gain = r.remaining(leverage) - loss + precision - r.per_cell(_mean_precision(r))
    return gain * per_positive, -loss * per_positive


def _counting_itself(r: Ranked) -> Array:
    """Each positive is among the rows that its own precision is a share of."""
    return ratio(r.total(r.pos * np.nan_to_num(ratio(1 - _precision(r), r.tp + r.fp))), r.positives)


@of_scores(
    replace(
        _RANKING,
        slopes=_average_precision_slopes,
        optimism=_counting_itself,
        title="average precision",
        meaning="precision over all thresholds; 1 is best",
    )
)
def average_precision(r: Ranked) -> Array:
    """Mean precision at the positives' scores: the step area under the precision-recall curve.

    Notes
    -----
    AP = Σ (rise in recall) × precision, over the distinct scores as thresholds from the highest down. Nothing
    is interpolated, and tied rows share one threshold. Chance is about the share of positives. It is undefined
    if no row is positive.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. A class with no rows is left out.

    In an `Evaluation`, it gets an extended Wilson interval by default. Models are compared by a paired t test.

    References
    ----------
    .. [1] Manning, C. D., Raghavan, P. and Schütze, H. (2008). Introduction to Information Retrieval, chapter
       8. Cambridge University Press.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.average_precision([1, 0, 0, 1], [0.9, 0.7, 0.4, 0.2])  # (1/1 + 2/4) / 2
    0.75
    """
    return _mean_precision(r)


def _within_limit(limit: float, r: Ranked) -> tuple[Array, Array]:
    """For a positive in each cell, ties falling at random: its chance of an FPR under the limit, and that FPR."""
    per_negative = r.per_cell(ratio(1, r.negatives))
    start, width = (r.fp - r.neg) * per_negative, r.neg * per_negative
    inside = np.where(width > 0, ratio(limit - start, width).clip(0, 1), start < limit)
    return inside, inside * (start + inside * width / 2)


def _partial_area(limit: float, r: Ranked) -> Array:
    inside, fpr = _within_limit(limit, r)
    return ratio(r.total(r.pos * (inside * limit - fpr)), r.positives)


def _partial_auc(limit: float, r: Ranked) -> Array:
    return 0.5 + (_partial_area(limit, r) - limit**2 / 2) / (2 * limit - limit**2)


def _partial_auc_slopes(limit: float, r: Ranked) -> Slopes:
    inside, fpr = _within_limit(limit, r)
    scale = r.per_cell(ratio(1, r.positives * (2 * limit - limit**2)))
    pushed_down = r.remaining(r.pos * inside) - r.pos * inside * (1 - inside / 2)
    positive = inside * limit - fpr - r.per_cell(_partial_area(limit, r))
    negative = r.per_cell(r.total(r.pos * fpr)) - pushed_down
    return positive * scale, negative * r.per_cell(ratio(1, r.negatives)) * scale


@cache
def _partial_auc_to(max_fpr: float) -> Metric:
    if not 0 < max_fpr <= 1:
        raise InputError(f"max_fpr must be above 0 and at most 1, but it is {max_fpr}.")
    name, least = f"partial_auc_{in_name(max_fpr)}", (1 - max_fpr) / (2 - max_fpr)
    facts = replace(_AREA, name=name, key=name, bounds=(least, 1), max_fpr=max_fpr)
    facts = replace(facts, title=f"partial AUC to {max_fpr:g}", meaning="the AUC where false alarms are few")
    formula, slopes = partial(_partial_auc, max_fpr), partial(_partial_auc_slopes, max_fpr)
    return replace(facts, formula=formula, slopes=slopes, is_built_in=True)


def partial_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    max_fpr: float = _DEFAULT_MAX_FPR,
    average: Averaging = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Area under the ROC curve up to a false positive rate of 0.2, on McClish's scale, where chance is 0.5.

    Parameters
    ----------
    y_true : array-like
        The true labels, or a one-hot matrix.
    y_score : array-like
        The positive class's score, or a column for each class.
    max_fpr : float, default 0.2
        The false positive rate at which the area ends: above 0, and at most 1.
    average : {"macro", "weighted", "binary"}, optional
        How the values of each class against the rest are averaged. By default it is that of the positive class
        if there are two, and the macro average beyond two.
    pos_label : str or int, optional
        The class that a single column of scores stands for, unless that is obvious, as of yes and no.
    classes : sequence, optional
        The class of each column of scores, unless the columns are named after them.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value. If it is undefined, NaN with an `UndefinedMetricWarning`.

    Raises
    ------
    InputError
        If `max_fpr` is out of its range.

    Notes
    -----
    With A the area under the ROC curve from a false positive rate of 0 to m = `max_fpr`, it is (1 + (A − m²/2)
    / (m − m²/2)) / 2. A perfect ranking gives 1, and m = 1 gives `roc_auc`. It is undefined if the rows hold
    only one class.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. A class with no rows is left out.

    Where a metric is named, another limit follows the name, as in "partial_auc_0.1". In an `Evaluation`, its
    default interval is Wilson's, with as many trials as give the observed variance but no more than there are
    positives. Models are compared by a paired t test.

    References
    ----------
    .. [1] McClish, D. K. (1989). Analyzing a portion of the ROC curve. Medical Decision Making 9(3), 190-195.

    Examples
    --------
    >>> from heldout import metrics
    >>> truth, scores = [1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]
    >>> round(metrics.partial_auc(truth, scores, max_fpr=0.5), 4)  # A = 0.25, so (1 + 0.125 / 0.375) / 2
    0.6667
    """
    return value_of(_partial_auc_to(max_fpr), y_true, y_score, average, pos_label, classes, sample_weight)


FAMILIES["partial_auc_{}"] = _partial_auc_to
vars(partial_auc)["metric"] = register(_partial_auc_to(_DEFAULT_MAX_FPR), "partial_auc")
