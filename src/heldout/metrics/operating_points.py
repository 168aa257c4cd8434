"""One rate of the ROC curve where the other is fixed: recall at a specificity, and the reverse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio
from heldout.hints import Label
from heldout.metrics.base import Metric, in_name, require_share
from heldout.metrics.names import FAMILIES
from heldout.metrics.plain import value_of
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.entries import Entries, Tallies
from heldout.metrics.tallies.ranked import Ranked, Slopes

__all__ = ["recall_at_specificity", "specificity_at_recall"]

_ROUNDING = 1e-12
_ERRORS_EACH_WAY = 2  # how many standard errors of the fixed rate the curve's slope is taken over


@dataclass(frozen=True)
class Crossing:
    """Where the threshold lets a share `limit` of one class be wrong. Tied rows fall either way at random.

    Attributes
    ----------
    fixes_recall
        The class whose rate is fixed is the positive one. The other's rate is measured.
    """

    limit: float
    fixes_recall: bool

    def sides(self, r: Ranked) -> tuple[Array, Array, Array]:
        """Each cell's share of the measured class and of the fixed one, and the share of that which it lies beyond."""
        pos, neg = ratio(r.pos, r.per_cell(r.positives)), ratio(r.neg, r.per_cell(r.negatives))
        if self.fixes_recall:
            return neg, pos, 1 - ratio(r.tp, r.per_cell(r.positives))
        return pos, neg, ratio(r.fp, r.per_cell(r.negatives)) - neg

    @staticmethod
    def inside(fixed: Array, beyond: Array, limit: Array | float) -> Array:
        """The share of each cell on the measured class's side of the threshold."""
        return np.where(fixed > 0, ratio(limit - beyond, fixed).clip(0, 1), beyond <= limit + _ROUNDING)

    def __call__(self, r: Ranked) -> Array:
        measured, fixed, beyond = self.sides(r)
        return np.where(r.pairs > 0, r.total(measured * self.inside(fixed, beyond, self.limit)).clip(0, 1), np.nan)

    def slopes(self, r: Ranked, rows: Array | None = None) -> Slopes:
        """The curve is a staircase, so its slope is taken over the reach of chance in so many `rows` of the class."""
        measured, fixed, beyond = self.sides(r)
        of_measured, of_fixed = (r.negatives, r.positives) if self.fixes_recall else (r.positives, r.negatives)
        reach = _ERRORS_EACH_WAY * np.sqrt(ratio(self.limit * (1 - self.limit), of_fixed if rows is None else rows))
        ends = np.clip([self.limit - reach, self.limit + reach], 0, 1)
        low, high = (r.total(measured * self.inside(fixed, beyond, r.per_cell(end))) for end in ends)
        inside = self.inside(fixed, beyond, self.limit)
        own = ratio(inside - r.per_cell(self(r)), r.per_cell(of_measured))
        through_threshold = (self.limit - inside) * r.per_cell(ratio(high - low, (ends[1] - ends[0]) * of_fixed))
        return (through_threshold, own) if self.fixes_recall else (own, through_threshold)

    def curves(self, r: Ranked) -> Iterator[tuple[Array, Array]]:
        """For each block, from (0, 0): the share of the fixed class that is wrong, and of the other that is right."""
        measured, fixed, _ = self.sides(r)
        cuts = np.arange(0) if r.block is None else np.searchsorted(r.block, np.arange(1, r.n_blocks))
        step = -1 if self.fixes_recall else 1
        for wrong, right in zip(np.split(fixed, cuts), np.split(measured, cuts), strict=True):
            yield np.append(0, np.cumsum(wrong[::step])), np.append(0, np.cumsum(right[::step]))


@dataclass(frozen=True, kw_only=True)
class OperatingPoint(RankedMetric):
    formula: Crossing

    def _measured(self, tallies: Tallies) -> int:
        """The position of the class whose rate is measured."""
        return int(tallies.task.positive == (not self.formula.fixes_recall))

    def rows(self, tallies: Tallies) -> Array:
        """Those of the measured and of the fixed class, in each test set."""
        measured = self._measured(tallies)
        return tallies.class_totals("rows").T[[measured, 1 - measured]]

    def cell_slopes(self, tally: Ranked, tallies: Tallies) -> Slopes:
        return self.formula.slopes(tally, self.rows(tallies)[1])

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        """The threshold may cut a run of negatives, whose rows then pull in opposite directions."""
        return RankedMetric.influence(replace(self, every_score=True), tallies, entries)

    def mistake(self, tallies: Tallies) -> Array:
        return ratio(1, tallies.class_totals()[:, self._measured(tallies)])


@cache
def _operating_point(measured: str, fixed: str, rate: float) -> Metric:
    require_share(f"The {fixed}", rate, 0.9)
    name, percent = f"{measured}_at_{fixed}_{in_name(rate)}", f"{100 * rate:.6g}%"
    crossing = Crossing(1 - rate, fixes_recall=fixed in ("recall", "sensitivity"))
    found, cleared = "positives found", "negatives cleared"
    return OperatingPoint(
        name=name,
        key=name,
        formula=crossing,
        slopes=crossing.slopes,
        title=f"{measured} at {percent} {fixed}",
        meaning=f"{cleared}, with {percent} of {found}"
        if crossing.fixes_recall
        else f"{found}, with {percent} of {cleared}",
        best="high",
        bounds=(0, 1),
        interval="operating point",
        test="t by tail",
        counts_pairs=True,
        needs_two_classes=True,
        is_built_in=True,
    )


def recall_at_specificity(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    specificity: float,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Recall at the threshold that gives a stated specificity.

    Parameters
    ----------
    y_true : array-like
        The true labels, of two classes.
    y_score : array-like
        The positive class's score, or a column for each class.
    specificity : float
        The share of the negatives to clear, between 0 and 1.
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

    Notes
    -----
    It is the height of the ROC curve at a false positive rate of 1 − `specificity`. Across tied scores the curve is
    a straight line, as in pROC. Where a metric is named, write "recall_at_specificity_0.9".

    In an `Evaluation`, its interval allows for the threshold having been found on the same rows, and models are
    compared by a paired t test.

    References
    ----------
    .. [1] Fawcett, T. (2006). An introduction to ROC analysis. Pattern Recognition Letters 27(8), 861-874.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.recall_at_specificity([1, 0, 1, 0, 1, 0], [6, 5, 4, 3, 2, 1], specificity=0.6)  # one false alarm
    0.6666666666666666
    """
    metric = _operating_point("recall", "specificity", specificity)
    return value_of(metric, y_true, y_score, None, pos_label, classes, sample_weight)


def specificity_at_recall(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    recall: float,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Specificity at the threshold that gives a stated recall.

    Parameters
    ----------
    y_true : array-like
        The true labels, of two classes.
    y_score : array-like
        The positive class's score, or a column for each class.
    recall : float
        The share of the positives to find, between 0 and 1.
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

    Notes
    -----
    It is `recall_at_specificity` with the two classes swapped. Where a metric is named, write
    "specificity_at_recall_0.9". The few lowest positives decide it, so it needs many positives to be precise.

    References
    ----------
    .. [1] Fawcett, T. (2006). An introduction to ROC analysis. Pattern Recognition Letters 27(8), 861-874.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.specificity_at_recall([1, 0, 1, 0, 1, 0], [6, 5, 4, 3, 2, 1], recall=0.9)  # all three are needed
    0.3333333333333333
    """
    metric = _operating_point("specificity", "recall", recall)
    return value_of(metric, y_true, y_score, None, pos_label, classes, sample_weight)


for _word in ("recall", "sensitivity"):
    FAMILIES[f"{_word}_at_specificity_{{}}"] = partial(_operating_point, _word, "specificity")
    FAMILIES[f"specificity_at_{_word}_{{}}"] = partial(_operating_point, "specificity", _word)
