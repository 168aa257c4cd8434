"""Metrics over the confusion tally. Their influence is the formula's numerical slope, or the jackknife's."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, get_args

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.data.task import Task
from heldout.metrics.base import Average, IntervalKind, Metric, PairedTest, class_names, typical_effect
from heldout.metrics.tallies.confusion import Margins, MarginsFormula, cell_slopes, full_matrix, margins_of
from heldout.metrics.tallies.draws import batch_sizes
from heldout.metrics.tallies.entries import Entries, Tallies
from heldout.metrics.tallies.jackknife import Jackknife

_FEW_WRONG = 1e-3
_ORDINARY_MATRIX = np.array([7.0, 2.0, 3.0, 5.0])


class Proportion(NamedTuple):
    """What a formula over `Confusion` returns in place of hits / trials, to get a binomial interval.

    Parameters
    ----------
    hits : array
        The numerator, such as `c.tp`.
    trials : array
        The denominator, such as `c.actual`. Each hit must be one of the trials.

    Examples
    --------
    >>> from heldout import score
    >>> from heldout.metrics import Confusion, Proportion, metric
    >>> @metric(Confusion, best="low", bounds=(0, 1))
    ... def false_discovery_rate(c):
    ...     return Proportion(c.fp, c.predicted)
    >>> score([1, 1, 0, 0], [1, 0, 1, 0]).estimate(false_discovery_rate).method
    'Wilson'
    """

    hits: Array
    trials: Array


@dataclass(frozen=True, kw_only=True)
class ConfusionMetric(Metric):
    """All entries in one cell of the confusion matrix have the same influence on it."""

    needs: str = "labels"
    interval: IntervalKind = "confusion"
    test: PairedTest = "z"

    @abstractmethod
    def _cell_influence(self, tallies: Tallies, keys: Array) -> Array:
        """Of a unit of weight in each of these cells."""

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        keys, cell = entries.confusion_cells()
        return np.asarray(self._cell_influence(tallies, keys)[cell])

    def squares_by_class(self, tallies: Tallies) -> Array:
        tally = tallies.confusion
        squares = tally.counts * self._cell_influence(tallies, tally.keys) ** 2
        return sum_by(tally.cells[0], squares, tally.n_test_sets)[None]


@dataclass(frozen=True, kw_only=True)
class LabelMetric(ConfusionMetric):
    """A formula over Margins. It gives one value a class or, if not `per_class`, one for all classes.

    Attributes
    ----------
    true_classes_only
        Leave classes that were only predicted out of the average.
    nudges_singly
        The formula may combine classes by other means than `over_classes`.
    allows_jackknife
        The influence on an average over classes may be the jackknife's.
    """

    per_class: bool = True
    true_classes_only: bool = False
    nudges_singly: bool = False
    allows_jackknife: bool = True

    @property
    def averages(self) -> tuple[Average, ...]:
        return get_args(Average) if self.per_class and not (self.true_classes_only or self.needs_two_classes) else ()

    def is_averaged(self, task: Task) -> bool:
        return self._averaging(task.positive) is not None

    def _averaging(self, positive: int | None) -> Average | None:
        """How classes combine: None for the positive class alone, or for a metric of all classes."""
        return self.average or ("macro" if self.per_class and positive is None else None)

    @property
    def _worst(self) -> float:
        return self.bounds[1] if self.best == "low" else self.bounds[0]

    def of_margins(self, c: Margins, positive: int | None) -> Array:
        """The value, keeping the class axis."""
        average = self._averaging(positive)
        if average == "micro":
            tp, fp, fn, n = map(c.over_classes, (c.tp, c.fp, c.fn, c.n * self._counted(c)))
            return self.by_class(Margins(tp, fp, fn, n))
        values = self.by_class(c)
        if not self.per_class:
            return values
        if average is None:
            return c.of_class(values, positive or 0)
        share = c.actual if average == "weighted" else self._counted(c) * 1.0
        values = np.where(np.isnan(values), self._worst, values)
        return ratio(c.over_classes(values * share), c.over_classes(share))

    def by_class(self, c: Margins) -> Array:
        result = self.formula(c)
        return ratio(*result) if isinstance(result, Proportion) else np.asarray(result)

    def _counted(self, c: Margins) -> Array:
        return (c.actual if self.true_classes_only else c.actual + c.fp) > 0

    def values(self, tallies: Tallies) -> Array:
        return self.of_margins(tallies.confusion.margins, tallies.task.positive)[..., 0]

    def _cell_influence(self, tallies: Tallies, keys: Array) -> Array:
        if jackknife := self._jackknife(tallies):
            return jackknife.influence(keys)
        return cell_slopes(tallies.confusion, keys, self._formula_for(tallies.task), self.nudges_singly)

    def _formula_for(self, task: Task) -> MarginsFormula:
        return partial(self.of_margins, positive=task.positive)

    def _jackknife(self, tallies: Tallies) -> Jackknife | None:
        averages_classes = self._averaging(tallies.task.positive) in {"macro", "weighted"}
        if not (averages_classes and self.allows_jackknife) or self.nudges_singly:
            return None
        arguments = tallies.confusion, tallies.class_totals("rows"), self._formula_for(tallies.task)
        return tallies.memo((self, Jackknife), lambda: Jackknife(*arguments, is_stratified=self.true_classes_only))

    def by_slopes(self) -> Metric:
        return replace(self, allows_jackknife=False)

    def bias(self, tallies: Tallies) -> Array:
        jackknife = self._jackknife(tallies)
        return super().bias(tallies) if jackknife is None else jackknife.bias()

    @property
    def is_tame_when_perfect(self) -> bool:
        """Whether a perfect model's first mistake does about as much as any other's."""
        return bool(np.isfinite(self.bounds).all())

    def mistake(self, tallies: Tallies) -> Array:
        """Of a nearly perfect model, so that it does not hang on which mistakes were seen, if that is tame."""
        c = tallies.confusion.margins
        rows = c.actual
        if self.is_tame_when_perfect:
            sizes = rows if self.true_classes_only else np.minimum(rows, (rows + c.predicted) / 2)
            c = Margins(sizes * (1 - _FEW_WRONG), sizes * _FEW_WRONG, sizes * _FEW_WRONG, c.n)
        else:
            c = Margins(c.tp + 0.5, c.fp + 0.5, c.fn + 0.5, c.n + 2)
        slope_in = c.slope_class_by_class if self.nudges_singly else c.slope
        tp, fp, fn = (slope_in(self._formula_for(tallies.task), margin) for margin in ("tp", "fp", "fn"))

        def of_the_rest(slopes: Array) -> Array:
            return np.nan_to_num(ratio(c.over_classes(rows * slopes) - rows * slopes, c.over_classes(rows) - rows))

        misses, false_alarms = fn - tp + of_the_rest(fp), fp + of_the_rest(fn - tp)
        return typical_effect(np.abs(np.hstack([misses, false_alarms])), np.hstack([rows, rows]))

    def replicates(self, tallies: Tallies, rows: int, total: int, rng: np.random.Generator) -> Array:
        tally, values = tallies.confusion, []
        for size in batch_sizes(total, len(tally.keys)):
            counts = 1.0 * rng.multinomial(rows, tally.counts / rows, size)
            values.append(self.of_margins(margins_of(tally, counts), tallies.task.positive)[..., 0])
        return np.concatenate(values)

    def trials(self, tallies: Tallies) -> Array | None:
        task, result = tallies.task, self.formula(tallies.confusion.margins)
        if not isinstance(result, Proportion) or self.is_averaged(task):
            return None
        return result.trials[..., task.positive if self.per_class else 0]

    def bearing(self, entries: Entries) -> Array | None:
        if not self.per_class or self.is_averaged(entries.task):
            return None
        slopes = cell_slopes(
            full_matrix(_ORDINARY_MATRIX), np.arange(4), self._formula_for(entries.task), self.nudges_singly
        )
        return np.asarray((slopes != 0)[2 * entries.truth + entries.predicted])

    def is_within_classes(self, task: Task) -> bool:
        if self.per_class:
            return self._averaging(task.positive) == "macro"
        return task.positive is not None and self.test != "mcnemar"

    def interval_for(self, tallies: Tallies) -> IntervalKind:
        if self.is_averaged(tallies.task):
            return "confusion"
        return self.interval if self.trials(tallies) is None else "proportion"

    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        if self._averaging(tallies.task.positive) not in {"macro", "weighted"}:
            return None
        c, task, remarks = tallies.confusion.margins, tallies.task, []
        counted = tallies.memo((self, "counted"), lambda: self._counted(c))
        unscored = tallies.memo((self, "unscored"), lambda: counted & np.isnan(self.by_class(c)))
        if left_out := class_names(task, ~counted[test_sets].any(axis=0)):
            remarks.append(f"left out of the average, as no row belongs there: class {left_out}")
        if worst := class_names(task, unscored[test_sets].any(axis=0)):
            remarks.append(f"counted as {self._worst:g} for class {worst}, where {self.undefined}")
        return "; ".join(remarks) or None
