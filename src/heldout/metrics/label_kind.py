"""Metrics over the confusion tally. Their influence is the formula's numerical slope."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, get_args

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.task import Task
from heldout.metrics.base import Average, IntervalKind, Metric, PairedTest, class_names
from heldout.metrics.tallies.confusion import Margins, cell_slopes, full_matrix, margins_of
from heldout.metrics.tallies.draws import batch_sizes
from heldout.metrics.tallies.entries import Entries, Tallies
from heldout.metrics.tallies.kernels import binary_counts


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
class LabelMetric(Metric):
    """A formula over Margins. It gives one value a class or, if not `per_class`, one for all classes.

    Attributes
    ----------
    true_classes_only
        Leave classes that were only predicted out of the average.
    nudges_singly
        The formula may combine classes by other means than `over_classes`.
    """

    needs: str = "labels"
    interval: IntervalKind = "confusion"
    test: PairedTest = "z"
    per_class: bool = True
    true_classes_only: bool = False
    nudges_singly: bool = False

    @property
    def averages(self) -> tuple[Average, ...]:
        return get_args(Average) if self.per_class and not self.true_classes_only else ()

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
            return c.over_classes(np.where(np.arange(c.tp.shape[-1]) == positive, values, 0))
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

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        keys, cell = entries.confusion_cells()
        formula = partial(self.of_margins, positive=tallies.task.positive)
        return np.asarray(cell_slopes(tallies.confusion, keys, formula, self.nudges_singly)[cell])

    def replicates(self, tallies: Tallies, rows: int, total: int, rng: np.random.Generator) -> Array:
        tally, values = tallies.confusion, []
        for size in batch_sizes(total, len(tally.keys)):
            counts = 1.0 * rng.multinomial(rows, tally.counts / rows, size)
            values.append(self.of_margins(margins_of(tally, counts), tallies.task.positive)[..., 0])
        return np.concatenate(values)

    def quick_value(self, truth: Array, output: Array) -> float | None:
        counts = binary_counts(truth, output) if output.dtype.kind in "biu" else None
        if counts is None or not counts.all():  # an empty cell may need explaining
            return None
        return float(self.of_margins(full_matrix(counts).margins, 1)[0, 0])

    def trials(self, tallies: Tallies) -> Array | None:
        return self._trials(tallies.confusion.margins, tallies.task)

    def _trials(self, c: Margins, task: Task) -> Array | None:
        result = self.formula(c)
        if not isinstance(result, Proportion) or self.is_averaged(task):
            return None
        return result.trials[..., task.positive if self.per_class else 0]

    def support(self, entries: Entries) -> Array | None:
        if not self.per_class or self.is_averaged(entries.task):
            return None
        by_cell = self._trials(full_matrix(np.eye(4)).margins, entries.task)  # a row in each cell
        return None if by_cell is None else by_cell[2 * entries.truth + entries.predicted, 0] > 0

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
