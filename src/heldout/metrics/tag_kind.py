"""Metrics of rows with several tags each. A tag by itself is a task of two classes, whose formulas they reuse."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from heldout.arrays import Array, marked_cells, normalised, ratio, spread_to
from heldout.metrics.base import Average, Best, IntervalKind, Metric, PairedTest, class_names, typical_effect
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.mean_kind import MeanMetric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.entries import Entries, SeveralTotals, Tallies, Term

LABELS, SCORES = "tag labels", "tag scores"
_MARGINS = ("tp", "fp", "fn")
_FEW_ROWS_A_TAG, _MANY_RARE_TAGS = 3, 0.1


class TagCells(NamedTuple):
    """The cells that are true or were predicted. `margin` is a position in tp, fp and fn."""

    entry: Array
    tag: Array
    margin: Array


def tag_cells(entries: Entries) -> TagCells:
    def compute() -> TagCells:
        truth, predicted = entries.truth, np.asarray(entries.predicted)
        entry, tag = marked_cells(truth | predicted)
        margin = np.where(truth[entry, tag], 2 * ~predicted[entry, tag], 1)
        return TagCells(entry, tag, margin)

    return entries.unweighted_memo(TagCells, compute)


def row_margins(entries: Entries) -> Margins:
    """Of each entry's tags."""

    def compute() -> Margins:
        entry, _, margin = tag_cells(entries)
        tp, fp, fn = 1.0 * np.bincount(margin * len(entries) + entry, minlength=3 * len(entries)).reshape(3, -1)
        return Margins(tp, fp, fn, np.array(1.0 * entries.truth.shape[1]))

    return entries.unweighted_memo(row_margins, compute)


@dataclass(frozen=True)
class _TagTotals(SeveralTotals):
    def __call__(self, entries: Entries) -> Array:
        (entry, tag, margin), n_tags = tag_cells(entries), entries.truth.shape[1]
        return entries.total_by(entry, margin * n_tags + tag, 3 * n_tags)


@dataclass(frozen=True, kw_only=True)
class TagAverage(Metric):
    """A metric of one tag, averaged over all as scikit-learn does: a tag without a value counts as 0.

    Attributes
    ----------
    takes_label
        Its name gives no average, so it may also stand for one tag.
    """

    of_tag: LabelMetric
    takes_label: bool
    allows_jackknife: bool = True
    terms: tuple[Term, ...] = (_TagTotals(),)
    needs: str = LABELS
    best: Best = "high"
    bounds: tuple[float, float] = (0, 1)
    interval: IntervalKind = "confusion"
    test: PairedTest = "z"

    def _margins(self, tallies: Tallies) -> Margins:
        tp, fp, fn = np.split(tallies.term_total(self.terms[0]), 3, axis=-1)
        return Margins(tp, fp, fn, tallies.total_weight[..., None])

    def _formula(self, c: Margins) -> Array:
        if self.average == "micro":
            return self.of_tag.by_class(Margins(c.over_classes(c.tp), c.over_classes(c.fp), c.over_classes(c.fn), c.n))
        share = c.actual if self.average == "weighted" else np.ones_like(c.tp)
        return ratio(c.over_classes(np.nan_to_num(self.of_tag.by_class(c)) * share), c.over_classes(share))

    def values(self, tallies: Tallies) -> Array:
        return self._formula(self._margins(tallies))[..., 0]

    def _steps(self, tallies: Tallies) -> Array:
        """What the value loses with a unit of weight in each margin of each tag, by the jackknife."""
        return tallies.memo((self, "steps"), lambda: self._find_steps(tallies))

    def _find_steps(self, tallies: Tallies) -> Array:
        c = self._margins(tallies)
        if not self.allows_jackknife:
            return np.hstack([c.slope(self._formula, margin) for margin in _MARGINS])
        row_weight = np.nan_to_num(ratio(c.actual.sum(-1), tallies.class_totals("rows").sum(-1)), nan=1)[:, None]
        return np.hstack([c.loss_of(self._formula, margin, row_weight) for margin in _MARGINS])

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        (entry, tag, margin), steps = tag_cells(entries), self._steps(tallies)
        test_set = 0 if entries.test_set is None else entries.test_set[entry]
        of_rows = np.bincount(entry, steps[test_set, margin * entries.truth.shape[1] + tag], len(entries))
        return np.asarray(
            of_rows - spread_to(entries.test_set, ratio(self._total(tallies, steps), tallies.total_weight))
        )

    def _total(self, tallies: Tallies, steps: Array) -> Array:
        return np.asarray((steps * tallies.term_total(self.terms[0])).sum(axis=-1))

    def bias(self, tallies: Tallies) -> Array:
        """Quenouille's estimate falls short where tags have one row or none."""
        rows = tallies.class_totals("rows").round()
        of_several_rows = ((rows > 1).sum(axis=-1) + 1) / (rows.shape[-1] + 1) if self.average == "macro" else 1
        return np.asarray(-self._total(tallies, self._steps(tallies)) / of_several_rows**2)

    def by_slopes(self) -> Metric:
        return replace(self, allows_jackknife=False)

    def mistake(self, tallies: Tallies) -> Array:
        rows = self._margins(tallies).actual
        shares = normalised(np.ones_like(rows) if self.average == "macro" else rows)
        return typical_effect(ratio(shares, rows), rows)

    def of_one_class(self) -> Metric | None:
        return self.of_tag if self.takes_label else None

    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        unscored = np.isnan(self.of_tag.by_class(self._margins(tallies))[test_sets]).any(axis=0)
        names = class_names(tallies.task, unscored) if self.average == "macro" else ""
        return f"counted as 0 for {names}, where {self.of_tag.undefined}" if names else None

    def caution(self, tallies: Tallies) -> tuple[str, Array] | None:
        return _of_rare_tags(tallies) if self.average == "macro" else None


def _of_rare_tags(tallies: Tallies) -> tuple[str, Array]:
    are_rare = tallies.class_totals("rows") < _FEW_ROWS_A_TAG
    return "with so few rows a tag, the interval may be too narrow", are_rare.mean(axis=-1) > _MANY_RARE_TAGS


@dataclass(frozen=True)
class OfRow:
    """A metric of one tag, with a row's tags in place of a tag's rows. Where it has no value it counts as 0."""

    of_tag: LabelMetric

    def __call__(self, entries: Entries) -> Array:
        return np.nan_to_num(self.of_tag.by_class(row_margins(entries)))


@dataclass(frozen=True, kw_only=True)
class RowAverage(MeanMetric):
    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        assert isinstance(tallies, Entries)
        of_tag = cast(OfRow, self.terms[0]).of_tag
        unscored = tallies.memo(self, lambda: tallies.total(np.isnan(of_tag.by_class(row_margins(tallies)))))
        share = ratio(unscored[test_sets].sum(), tallies.total_weight[test_sets].sum())
        return f"counted as 0 in the {100 * share:.3g}% of rows that have no tag to divide by" if share > 0 else None


@dataclass(frozen=True, kw_only=True)
class TagRanking(RankedMetric):
    """A tag that no row has, or for the AUC that every row has, is left out of the average."""

    of_tag: Metric
    takes_label: bool
    allows_jackknife: bool = True

    def step_of_a_row(self, tallies: Tallies) -> Array | float:
        """Leaving out one of a tag's few rows moves its value further than the slope says."""
        rows = tallies.class_totals("rows")
        return rows / np.maximum(rows - 1, 1) if self.allows_jackknife else 1.0

    def by_slopes(self) -> Metric:
        return replace(self, allows_jackknife=False)

    @property
    def averages(self) -> tuple[Average, ...]:
        return ()

    def of_one_class(self) -> Metric | None:
        return self.of_tag if self.takes_label else None

    def class_shares(self, tallies: Tallies, values: Array) -> Array:
        return np.where(np.isnan(values), 0, super().class_shares(tallies, values))

    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        names = class_names(tallies.task, ~(self.by_class(tallies)[1][test_sets] > 0).any(axis=0))
        return f"left out of the average, as no row has it or every row has: {names}" if names else None

    def why_undefined(self, tallies: Tallies, test_sets: slice) -> str:
        return "no tag is on some rows and off others"

    def caution(self, tallies: Tallies) -> tuple[str, Array] | None:
        return _of_rare_tags(tallies) if self.average != "weighted" else None


@dataclass(frozen=True, kw_only=True)
class PooledRanking(Metric):
    """A ranking of all cells together: the micro average."""

    of_tag: Metric

    def _cells(self, tallies: Tallies) -> Entries:
        assert isinstance(tallies, Entries)
        n_tags = tallies.truth.shape[1]

        def each(values: Array | None) -> Array | None:
            return None if values is None else np.repeat(values, n_tags, axis=-1)

        def unweighted() -> Entries:
            truth, scores = tallies.truth.ravel().view(np.int8), np.ravel(np.asarray(tallies.scores))
            task, test_set = tallies.task.against_rest(0), each(tallies.test_set)
            return Entries(task, truth, scores=scores, test_set=test_set, n_test_sets=tallies.n_test_sets)

        cells = tallies.unweighted_memo(PooledRanking, unweighted)
        return tallies.memo(PooledRanking, lambda: replace(cells, row_weight=each(tallies.weight)))

    def values(self, tallies: Tallies) -> Array:
        return self.of_tag.values(self._cells(tallies))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        cells = self._cells(entries)
        return np.asarray(self.of_tag.influence(cells, cells).reshape(len(entries), -1).sum(axis=1))

    def mistake(self, tallies: Tallies) -> Array:
        return self.of_tag.mistake(self._cells(tallies))
