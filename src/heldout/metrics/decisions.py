"""Net benefit: what acting on the predicted risks gains."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.hints import Label
from heldout.metrics.base import Metric, in_name, require_share
from heldout.metrics.names import FAMILIES
from heldout.metrics.plain import value_of
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import Entries

__all__ = ["net_benefit"]


@dataclass(frozen=True)
class _Treated:
    """Whether an entry has at least this risk, and is positive or else negative."""

    threshold: float
    is_positive: bool

    def __call__(self, entries: Entries) -> Array:
        is_treated = np.asarray(entries.scores) >= self.threshold
        return np.asarray(is_treated & ((entries.truth == entries.task.positive) == self.is_positive))


@dataclass(frozen=True)
class Benefit:
    """A class, so that equal thresholds make equal metrics."""

    odds: float

    def __call__(self, true_positives: Array, false_positives: Array) -> Array:
        return true_positives - self.odds * false_positives


@cache
def net_benefit_at(threshold: float) -> Metric:
    require_share("The risk threshold", threshold, 0.1)
    threshold = float(threshold)
    name, odds = f"net_benefit_{in_name(threshold)}", threshold / (1 - threshold)
    return SumsMetric(
        name=name,
        key=name,
        formula=Benefit(odds),
        terms=(_Treated(threshold, is_positive=True), _Treated(threshold, is_positive=False)),
        title=f"net benefit at {100 * threshold:.6g}%",
        meaning="true positives a row, net of false alarms",
        needs="probabilities",
        needs_two_classes=True,
        best="high",
        bounds=(-odds, 1),
        interval="benefit",
        test="z of counts",
        is_built_in=True,
    )


def net_benefit(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    threshold: float,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """True positives a row, less false positives at the odds of the risk from which one would act.

    Parameters
    ----------
    y_true : array-like
        The true labels, of two classes.
    y_score : array-like
        The positive class's probability, or a column for each class.
    threshold : float
        The probability from which a row is treated, between 0 and 1. At 0.1, finding a positive is worth nine false
        alarms.
    pos_label : str or int, optional
        The class that a single column stands for, unless that is obvious, as of yes and no.
    classes : sequence, optional
        The class of each column, unless the columns are named after them.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value.

    Notes
    -----
    net benefit = (TP − FP · t / (1 − t)) / n, where rows with a probability of at least t count as called positive.
    Treating nobody gives 0, and a perfect model the share of positives. Where a metric is named, write
    "net_benefit_0.1".

    In an `Evaluation`, its interval combines Wilson's of both counts, and models are compared by a paired z test.

    References
    ----------
    .. [1] Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel method for evaluating prediction
       models. Medical Decision Making 26(6), 565-574.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.net_benefit([1, 1, 0, 0], [0.9, 0.3, 0.4, 0.1], threshold=0.2)  # (2 − 1/4) / 4
    0.4375
    """
    return value_of(net_benefit_at(threshold), y_true, y_score, None, pos_label, classes, sample_weight)


FAMILIES["net_benefit_{}"] = net_benefit_at
