"""Metrics of how well scores order the rows."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.declare import metric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.ranked import Ranked

DEFAULT_MAX_FPR = 0.2


def _auc_slopes(r: Ranked) -> tuple[Array, Array]:
    """DeLong's placements, centred."""
    auc, per_positive, per_negative = map(
        r.per_cell, (roc_auc.formula(r), ratio(1, r.positives), ratio(1, r.negatives))
    )
    outranks = 1 - (r.fp - r.neg / 2) * per_negative
    outranked = (r.tp - r.pos / 2) * per_positive
    return (outranks - auc) * per_positive, (outranked - auc) * per_negative


@metric(Ranked, best="high", bounds=(0, 1), interval="auc", slopes=_auc_slopes, within_folds=True, counts_pairs=True)
def roc_auc(r: Ranked) -> Array:
    """Chance that a positive outscores a negative: the area under the ROC curve."""
    return ratio(r.concordant, r.pairs)


@metric(
    Ranked,
    best="high",
    bounds=(0, 1),
    interval="auc",
    slopes=_auc_slopes,
    within_folds=True,
    class_pairs=True,
    counts_pairs=True,
)
def roc_auc_ovo(r: Ranked) -> Array:
    """Hand and Till's AUC: the mean over all pairs of classes."""
    return np.asarray(roc_auc.formula(r))


def _precision(r: Ranked) -> Array:
    return np.asarray(r.tp / np.maximum(r.tp + r.fp, np.finfo(float).tiny))


def _average_precision_slopes(r: Ranked) -> tuple[Array, Array]:
    precision, per_positive = _precision(r), r.per_cell(ratio(1, r.positives))
    leverage = r.pos / np.maximum(r.tp + r.fp, np.finfo(float).tiny)
    loss = r.remaining(leverage * precision)
    gain = r.remaining(leverage) - loss + precision - r.per_cell(average_precision.formula(r))
    return gain * per_positive, -loss * per_positive


@metric(Ranked, best="high", bounds=(0, 1), interval="average precision", slopes=_average_precision_slopes)
def average_precision(r: Ranked) -> Array:
    """Mean precision at the positives' scores: the step area under the precision-recall curve."""
    return ratio(r.total(r.pos * _precision(r)), r.positives)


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
    return np.asarray(0.5 + (_partial_area(limit, r) - limit**2 / 2) / (2 * limit - limit**2))


def _partial_auc_slopes(limit: float, r: Ranked) -> tuple[Array, Array]:
    inside, fpr = _within_limit(limit, r)
    scale = r.per_cell(ratio(1, r.positives * (2 * limit - limit**2)))
    pushed_down = r.remaining(r.pos * inside) - r.pos * inside * (1 - inside / 2)
    positive = inside * limit - fpr - r.per_cell(_partial_area(limit, r))
    negative = (r.per_cell(r.total(r.pos * fpr)) - pushed_down) * r.per_cell(ratio(1, r.negatives))
    return positive * scale, negative * scale


def _partial_bounds(limit: float) -> tuple[float, float]:
    return (1 - limit) / (2 - limit), 1


@metric(
    Ranked,
    best="high",
    bounds=_partial_bounds(DEFAULT_MAX_FPR),
    interval="partial auc",
    counts_pairs=True,
    slopes=partial(_partial_auc_slopes, DEFAULT_MAX_FPR),
)
def partial_auc(r: Ranked) -> Array:
    """Area under the ROC curve up to a false positive rate of 0.2, on McClish's scale, where chance is 0.5."""
    return _partial_auc(DEFAULT_MAX_FPR, r)


@cache
def partial_auc_to(max_fpr: float) -> Metric:
    """The partial AUC up to another false positive rate."""
    if not 0 < max_fpr <= 1:
        raise InputError(f"max_fpr must be above 0 and at most 1, but it is {max_fpr}.")
    assert isinstance(partial_auc, RankedMetric)
    return replace(
        partial_auc,
        name=f"partial_auc_{max_fpr:g}",
        formula=partial(_partial_auc, max_fpr),
        slopes=partial(_partial_auc_slopes, max_fpr),
        bounds=_partial_bounds(max_fpr),
    )
