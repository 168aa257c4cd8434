"""One model's entries on some slices: the values and variances that intervals and tests start from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio, spread_to, sum_by
from heldout.data.predictions import Output, Resampling
from heldout.inference.spread import independent_variance, inflation, measure, refitting_factor
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.tallies.classes import class_bins, class_sizes, class_weights
from heldout.metrics.tallies.entries import Entries


class Paired(NamedTuple):
    variance: Array
    inflation: Array


@dataclass(frozen=True, eq=False)
class Scored:
    """Every array that comes out has one value for each part."""

    slices: Subsets
    output: Output
    entries: Entries
    label: int | None = None  # the class that is scored against the rest, if one is

    @classmethod
    def of(cls, slices: Subsets, output: Output) -> "Scored":
        return cls(slices, output, slices.entries(output))

    def of_class(self, position: int | None) -> "Scored":
        return self if position is None else replace(self, entries=self.entries.against_rest(position), label=position)

    def values(self, metric: Metric) -> Array:
        """Pooled within a repeat, then averaged over repeats. A root is not yet taken."""
        return self.slices.over_repeats(metric.values(self.entries))

    def counts(self, weights: Array) -> Array:
        """Weights in each pool as the numbers of rows that they stand for."""
        return np.asarray(self.slices.over_repeats(ratio(weights, self.entries.pool_weight)) * self.n)

    @property
    def n(self) -> Array:
        return self.slices.n_weighted_rows

    @cached_property
    def class_counts(self) -> Array:
        """`counts` of each true class, by class and part."""
        return self.counts(class_weights(self.entries).T)

    @property
    def class_sizes(self) -> Array:
        """Rows of each true class, whatever their weights, by pool and class."""
        return class_sizes(self.entries)

    def variance(self, metric: Metric) -> Array:
        """The variance that independent, equally weighted rows would give."""
        return independent_variance(self.slices, self.entries, metric.variance(self.entries))

    def kurtosis(self, metric: Metric) -> Array:
        entries, slices = self.entries, self.slices
        if slices.resampling.averages_rows_first:  # one wild fit among a row's many is not a wild row
            rows, weighted = slices.rows, metric.cached_influence(entries) * entries.weight
            squares = sum_by(rows.of_entry, weighted, rows.size) ** 2
            second, fourth = (sum_by(rows.part, values, slices.n_parts) for values in (squares, squares**2))
            return ratio(fourth * slices.n_rows, second**2)
        squares = metric.cached_influence(entries) ** 2
        size = entries.pool_weight
        if entries.row_weight is not None:  # what matters is the tail of weight times influence
            squares *= entries.row_weight**2
            entries = replace(entries, row_weight=None)
            size = entries.pool_weight
        second = entries.total(squares)
        return self.slices.over_repeats(ratio(entries.total(np.square(squares, out=squares)) * size, second**2))

    def inflation(self, metric: Metric, level: float) -> Array:
        if self.slices.is_plain:
            return np.ones(self.slices.n_parts)
        return self._inflation(metric, metric.cached_influence(self.entries), self.output.selected, level)

    def against(self, other: "Scored", metric: Metric, level: float) -> Paired:
        """The variance and inflation of this model's value minus another's."""
        influence = self.final_influence(metric) - other.final_influence(metric)
        variance = independent_variance(self.slices, self.entries, self.entries.total(influence**2))
        if self.slices.is_plain:
            return Paired(variance, np.ones(self.slices.n_parts))
        return Paired(
            variance, self._inflation(metric, influence, self.output.selected or other.output.selected, level)
        )

    def final_influence(self, metric: Metric) -> Array:
        """On the value as it is reported, for differences between models."""
        influence = metric.cached_influence(self.entries)
        if metric.root:
            return influence * spread_to(self.slices.part, np.nan_to_num(ratio(0.5, np.sqrt(self.values(metric)))))
        if metric.interval == "auc":  # DeLong's variance has m − 1 degrees of freedom in each class
            unbiased = np.sqrt(self.class_sizes / np.maximum(self.class_sizes - 1, 1))
            return np.asarray(influence * unbiased.ravel()[class_bins(self.entries)])
        return influence

    def _inflation(self, metric: Metric, influence: Array, selected: bool, level: float) -> Array:
        slices, factors = self.slices, []
        for clusters in slices.clusterings:
            spread = measure(slices, clusters, self.entries, influence, metric.support(self.entries))
            factors.append(
                inflation(spread, refitting_factor(slices.resampling, metric.needs, selected, spread), level)
            )
        return np.asarray(np.max(factors, axis=0))

    @cached_property
    def apparent(self) -> "Scored":
        """The same parts, predicted by a fit to all rows."""
        assert self.output.apparent is not None
        slices = self.slices
        rows, first = np.unique(slices.row, return_index=True)
        part = None if slices.part is None else slices.part[first]
        if part is None and slices.chosen is None:
            rows = np.arange(len(slices.sample))
        whole = Subsets(slices.sample, Resampling(row=rows), part, slices.n_parts, chosen=rows)
        return Scored.of(whole, self.output.apparent).of_class(self.label)
