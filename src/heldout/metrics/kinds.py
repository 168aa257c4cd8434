"""Metrics over the confusion and sums tallies. Their influence is the formula's numerical slope."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics.base import Average, Metric
from heldout.metrics.tallies.confusion import Confusion, Margins, confusion_influence
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.sums import Sums
from heldout.words import listing


class Proportion(NamedTuple):
    """What a formula returns in place of hits / trials, to get a binomial interval."""

    hits: Array
    trials: Array


@dataclass(frozen=True, kw_only=True)
class LabelMetric(Metric):
    """A formula over Margins. It gives one value a class or, if not `per_class`, one for all classes."""

    per_class: bool = True
    true_classes_only: bool = False  # leave classes that were only predicted out of the average
    nudges_singly: bool = False  # the formula may combine classes by other means than `over_classes`

    @property
    def averages(self) -> tuple[Average, ...]:
        return ("macro", "weighted", "micro") if self.per_class and not self.true_classes_only else ()

    def averaging(self, positive: int | None) -> Average | None:
        """How classes combine: None for the positive class alone, or for a metric of all classes."""
        return self.average or ("macro" if self.per_class and positive is None else None)

    def of_margins(self, c: Margins, positive: int | None) -> Array:
        """The value, keeping the class axis."""
        average = self.averaging(positive)
        if average == "micro":
            tp, fp, fn, n = map(c.over_classes, (c.tp, c.fp, c.fn, c.n * self._counted(c)))
            return self._by_class(Margins(tp, fp, fn, n))
        values = self._by_class(c)
        if not self.per_class:
            return values
        if average is None:
            return c.over_classes(np.where(np.arange(c.tp.shape[-1]) == positive, values, 0))
        share = c.actual if average == "weighted" else self._counted(c) * 1.0
        worst = self.bounds[self.best == "low"]
        return ratio(c.over_classes(np.where(np.isnan(values), worst, values) * share), c.over_classes(share))

    def _by_class(self, c: Margins) -> Array:
        result = self.formula(c)
        return ratio(*result) if isinstance(result, Proportion) else np.asarray(result)

    def _counted(self, c: Margins) -> Array:
        return np.asarray((c.actual if self.true_classes_only else c.actual + c.fp) > 0)

    def values(self, entries: Entries) -> Array:
        return self.of_margins(Confusion.of(entries).margins, entries.positive)[..., 0]

    def influence(self, entries: Entries) -> Array:
        return confusion_influence(entries, lambda c: self.of_margins(c, entries.positive), self.nudges_singly)

    def trials(self, c: Margins, positive: int | None) -> Array | None:
        """The denominator in each pool, if the value is a single proportion."""
        result = self.formula(c)
        if not isinstance(result, Proportion) or self.averaging(positive):
            return None
        return result.trials[..., positive if self.per_class else 0]

    def support(self, entries: Entries) -> Array | None:
        if not self.per_class or self.trials(Confusion.of(entries).margins, entries.positive) is None:
            return None
        one_row_each = Confusion(np.arange(4), np.eye(4), 2, 1).margins
        counts = self.trials(one_row_each, entries.positive)
        assert counts is not None
        return np.asarray(counts[:, 0][2 * entries.truth + entries.predicted] > 0)

    def remark(self, entries: Entries, pools: slice) -> str | None:
        if self.averaging(entries.positive) not in {"macro", "weighted"}:
            return None
        left_out, unscored = entries.tallied((self, "class masks"), lambda: self._class_masks(entries))
        remarks = []
        if names := _names(entries, left_out[pools].all(axis=0)):
            remarks.append(f"left out of the average, as no row belongs there: class {names}")
        if names := _names(entries, unscored[pools].any(axis=0)):
            remarks.append(f"counted as {self.bounds[self.best == 'low']:g} for class {names}, where {self.undefined}")
        return "; ".join(remarks) or None

    def _class_masks(self, entries: Entries) -> tuple[Array, Array]:
        c = Confusion.of(entries).margins
        return ~self._counted(c), self._counted(c) & np.isnan(self._by_class(c))


def _names(entries: Entries, mask: Any) -> str:
    return listing([entries.classes[position] for position in np.flatnonzero(mask)], most=3) if mask.any() else ""


@dataclass(frozen=True, kw_only=True)
class SumsMetric(Metric):
    """A formula over the means of a few terms."""

    tally: Sums
    explain: Callable[..., str] | None = None  # why it is undefined, given the terms' values

    def values(self, entries: Entries) -> Array:
        return np.asarray(self.formula(*self.tally.of(entries).means))

    def influence(self, entries: Entries) -> Array:
        return self.tally.influence(entries, self.formula)

    def why_undefined(self, entries: Entries, pools: slice) -> str:
        if self.explain is None or not len(entries):
            return self.undefined
        first = slice(None) if entries.pool is None else entries.pool == pools.start
        return self.explain(*(values[first] for values in self.tally.values(entries)))
