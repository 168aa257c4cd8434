"""The one input to all inference: a metric's value, with the influence of the sampled units on it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from heldout.arrays import Array, ratio, spread_to, sum_by
from heldout.data.output import Output
from heldout.data.resampling import Resampling
from heldout.data.task import Task
from heldout.errors import NeedsRowsError
from heldout.inference.inflation import Inflation, inflation, no_inflation
from heldout.inference.sampling import Sampling, refuse
from heldout.inference.spread import Spread, independent_variance, sum_spread
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries, Tallies, count_by
from heldout.threads import in_threads, thread_count


class Moments(NamedTuple):
    """Sums of powers of the weighted influence, and the number of terms, by test set. Those of partitions add."""

    second: Array
    third: Array
    fourth: Array
    n_terms: Array


class Shape(NamedTuple):
    """Of the rows' influence, for each subset."""

    skewness: Array
    kurtosis: Array
    rows_a_test_set: Array


@dataclass(frozen=True, eq=False)
class Linearized(ABC):
    """One model's metric on some subsets. Every array that comes out has one value for each subset.

    `a - b` has the influence on the difference of two models, and so its variance and inflation.

    Attributes
    ----------
    label
        The class that is scored against the rest, if one is.
    """

    metric: Metric
    tallies: Tallies
    sampling: Sampling
    output: Output
    label: int | None
    rival: Self | None = field(default=None, kw_only=True)

    def __sub__(self, other: Self) -> Self:
        return replace(self, rival=other)

    @property
    def task(self) -> Task:
        return self.tallies.task

    @property
    def resampling(self) -> Resampling:
        return self.sampling.resampling

    @property
    def n(self) -> Array:
        return self.sampling.n

    @abstractmethod
    def squares(self) -> Array:
        """The weighted sum of squared influences in each test set."""

    @abstractmethod
    def moments(self) -> Moments: ...

    @abstractmethod
    def spread(self) -> Spread: ...

    @property
    def from_rows(self) -> "RowsLinearized":
        """For the methods that resample rows or folds."""
        raise needs_rows()

    @property
    def is_two_class_auc(self) -> bool:
        return self.metric.test == "delong" and not self.metric.is_averaged(self.task)

    def require_delong(self) -> None:
        self.sampling.require_plain("delong")
        if not self.is_two_class_auc:
            raise refuse("delong", f"it is for the AUC of two classes, not for this {self.metric.name}")

    def approximations(self) -> list[str | None]:
        """For each subset, a note on how the value falls short of exact, if it does."""
        return [None] * self.sampling.n_subsets

    @cached_property
    def value(self) -> Array:
        """The model's own: pooled within a repeat, then averaged over repeats. A root is not yet taken."""
        return self.metric.over_repeats(self.tallies, self.sampling.over_repeats)

    @property
    def reported(self) -> Array:
        return self.metric.reported(self.value)

    @property
    def reported_slope(self) -> Array | float:
        """How fast `reported` changes with `value`."""
        return ratio(0.5, self.reported) if self.metric.root else 1

    @cached_property
    def variance(self) -> Array:
        """The variance that independent, equally weighted rows would give."""
        by_class = self.metric.squares_by_class(self.tallies) if self.rival is None else None
        squares = self.squares() if by_class is None else by_class.sum(axis=0)
        return independent_variance(self.sampling, self.tallies, squares)

    @cached_property
    def shape(self) -> Shape:
        second, third, fourth, count = self.moments()
        skewness, kurtosis = ratio(third * np.sqrt(count), second**1.5), ratio(fourth * count, second**2)
        return Shape(*map(self.sampling.over_repeats, (np.nan_to_num(skewness), np.nan_to_num(kurtosis), count)))

    @cached_property
    def bias(self) -> Array:
        return self.sampling.over_repeats(self.metric.bias(self.tallies))

    @cached_property
    def mistake(self) -> Array:
        """How far one wrong prediction moves the metric, among so many independent rows."""
        per_weight = self.metric.mistake(self.tallies)
        return ratio(self.sampling.over_repeats(per_weight * self.tallies.total_weight), self.n)

    @cached_property
    def _spread(self) -> Spread:
        return self.spread()

    @property
    def rows_that_bear(self) -> Array:
        """The number of rows that a proportion is a share of, whatever their weights."""
        if (by_class := self._spread.bearing_by_class) is None:
            return np.asarray(self.trials)
        rows_a_weight = np.nan_to_num(ratio(self.tallies.class_totals("rows"), self.tallies.class_totals()))
        return self.sampling.over_repeats((by_class * rows_a_weight).sum(axis=-1))

    def inflation(self, level: float) -> Inflation:
        """By how much groups, time, weights and refitting multiply that variance."""
        if self.sampling.is_plain:
            return no_inflation(self.sampling.n_subsets)
        outputs = [self.output] if self.rival is None else [self.output, self.rival.output]
        has_rule = self.metric.needs == "labels" and isinstance(self.resampling.plan.threshold, str)
        is_fixed = not has_rule and all(output.is_fixed for output in outputs)
        selected = any(output.selected for output in outputs)
        return inflation(self._spread, self.sampling, self.tallies, self.metric, level, selected, is_fixed=is_fixed)

    def counts(self, weights: Array) -> Array:
        """Weights in each test set as the numbers of rows that they stand for."""
        return self.sampling.over_repeats(ratio(weights, self.tallies.total_weight)) * self.n

    @cached_property
    def class_counts(self) -> Array:
        """`counts` of each true class, by class and subset."""
        return self.counts(self.tallies.class_totals().T)

    @cached_property
    def trials(self) -> Array | None:
        """The number of rows that a proportion is a share of. None if the metric is not one."""
        weights = self.metric.trials(self.tallies)
        return None if weights is None else self.counts(weights)


@dataclass(frozen=True, eq=False)
class RowsLinearized(Linearized):
    """From entries in memory. They are the tallies too, unless they are one partition of many."""

    subsets: Subsets
    entries: Entries

    @property
    def from_rows(self) -> Self:
        return self

    @cached_property
    def influence(self) -> Array:
        if self.rival is None:
            return self.metric.cached_influence(self.tallies, self.entries)
        threads = 1 if self.entries is self.rival.entries else thread_count(len(self.entries))
        own, rivals = in_threads(RowsLinearized.influence_as_reported, [self, self.rival], threads)
        if self.resampling.design.repeats_are_runs:  # no run of one model is paired with a run of the other
            return np.asarray((_mean_of_runs(self, own) - _mean_of_runs(self.rival, rivals))[self.subsets.row])
        return own - rivals

    def influence_as_reported(self) -> Array:
        """On the scale of the root, if one is taken. DeLong's variance has m − 1 degrees of freedom in each class."""
        influence = self.metric.cached_influence(self.tallies, self.entries)
        if self.metric.root:
            return influence * spread_to(self.subsets.subset, np.nan_to_num(np.asarray(self.reported_slope)))
        if self.metric.test == "delong":
            sizes = self.tallies.class_totals("rows")
            unbiased = np.sqrt(sizes / np.maximum(sizes - 1, 1)).ravel()
            return np.asarray(influence * unbiased[self.entries.class_bins()])
        return influence

    def squares(self) -> Array:
        return self.entries.total(self.influence**2)

    def moments(self) -> Moments:
        """What matters is the tail of weight times influence. One wild fit among a row's many is not a wild row."""
        entries, rows, size = self.entries, self.subsets.rows, self.entries.n_test_sets
        if self.resampling.design.averages_rows_first:
            test_set, terms = rows.subset, rows.sums(entries.weighted(self.influence)).sums
        else:
            test_set = entries.test_set
            terms = self.influence if entries.row_weight is None else self.influence * entries.row_weight
        n_terms = count_by(test_set, entries.count, size, len(terms))
        if test_set is None and entries.count is None:
            sums = list(_sums_of_powers(terms)[:, None])
        else:
            squares = terms**2 if entries.count is None else terms**2 * entries.count
            sums = [sum_by(test_set, powers, size) for powers in (squares, squares * terms, squares * terms**2)]
        return Moments(sums[0], sums[1], sums[2], n_terms)

    def spread(self) -> Spread:
        bears = self.metric.bearing(self.entries)
        if bears is not None and self.rival is not None:
            bears = bears | np.resize(np.asarray(self.metric.bearing(self.rival.entries)), len(bears))
        return sum_spread(self.subsets, self.entries, self.influence, bears)


def _mean_of_runs(stat: RowsLinearized, influence: Array) -> Array:
    return np.bincount(stat.subsets.row, influence) / stat.sampling.n_repeats


def _sums_of_powers(terms: Array) -> Array:
    """The second to the fourth. A block at a time stays in the cache, and needs no copy of a long column."""
    sums = np.zeros(3)
    for block in np.array_split(terms, 1 + len(terms) // 8192):
        squares = block * block
        sums += squares.sum(), squares @ block, squares @ squares
    return sums


def linearize(
    metric: Metric, subsets: Subsets, output: Output, label: int | None = None, entries: Entries | None = None
) -> RowsLinearized:
    """Pass the output's `entries` if they are at hand, as they remember their tallies."""
    entries = subsets.entries(output) if entries is None else entries
    entries = entries if label is None else entries.against_rest(label)
    return RowsLinearized(metric, entries, subsets.sampling, output, label, subsets, entries)


def needs_rows(what: str = "This") -> NeedsRowsError:
    reason = "a result from partitions holds only their sums"
    return NeedsRowsError(f"{what} needs all rows at once, and {reason}. Score one table.")
