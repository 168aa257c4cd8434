"""The one rule for every design: how much groups, time, weights and refitting inflate a textbook variance."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.inference.clusters import ClusterVariance, cluster_variance
from heldout.inference.quantiles import t_over_z, z_quantile
from heldout.inference.refitting import Shifts, assumed_factor, measured_factor, shifts_between_repeats
from heldout.inference.sampling import ROW, TIME_BLOCK, ClusterSums, Sampling
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries, Tallies, count_by


class Spread(NamedTuple):
    """Sums of the entries' weighted influence. Those of partitions add. Mappings go by `Sampling.units`.

    Attributes
    ----------
    squares_by_class
        By test set and, where weights make that matter, by class.
    bearing_by_class, bearing_by_cluster
        The weight of the entries that bear on the metric.
    shifts
        Only under repeated k-fold.
    kept_by_averaging
        The share of the variance that testing a row several times leaves.
    """

    squares_by_class: Array
    by_cluster: dict[str, ClusterSums]
    bearing_by_class: Array | None
    bearing_by_cluster: dict[str, ClusterSums]
    shifts: dict[str, Shifts]
    kept_by_averaging: Array | None


class Inflation(NamedTuple):
    """Each array has one value for each subset.

    Attributes
    ----------
    factor
        F, by which the textbook variance is multiplied, or the textbook counts divided. It includes (t / z)².
    of_unseen
        F for mistakes that the sample lacks. The design alone sets it, so it is the same for a perfect model.
    df
        Those of that t. Infinite for independent rows.
    between
        From 0 to 1: how far the clusters, and not their rows, give the estimate its shape.
    has_one_label_each
        No cluster holds two classes.
    """

    factor: Array
    of_unseen: Array
    df: Array
    between: Array
    has_one_label_each: Array

    def whole_clusters(self, level: float) -> Array:
        """The share of the clusters that may be wrong throughout though none was, if each has one label. Or else 0."""
        squared_z = z_quantile(level) ** 2
        return np.where(self.has_one_label_each, squared_z / (self.df + 1 + squared_z), 0)


def no_inflation(n_subsets: int) -> Inflation:
    ones = np.ones(n_subsets)
    return Inflation(ones, ones, np.full(n_subsets, np.inf), np.zeros(n_subsets), np.zeros(n_subsets, bool))


def sum_spread(subsets: Subsets, entries: Entries, influence: Array, bears: Array | None) -> Spread:
    """`bears` marks the entries that bear on the metric, if not all do."""
    weighted, task = entries.weighted(influence), entries.task
    bearing = entries.weight if bears is None else entries.weighted(1.0 * bears)
    by_cluster, bearing_by_cluster = {}, {}
    for unit, clusters in subsets.clusters.items():
        if unit != ROW and task.is_categorical:
            clusters = clusters.by_class(entries.truth, len(task.classes))
        by_cluster[unit] = clusters.sums(weighted)
        if unit != ROW:
            bearing_by_cluster[unit] = clusters.sums(bearing)
    if entries.row_weight is not None and task.is_categorical:
        squares = entries.by_class(weighted * influence)
        by_class = entries.class_totals() if bears is None else entries.by_class(bearing)
    else:
        squares, by_class = sum_by(entries.test_set, weighted * influence, entries.n_test_sets)[:, None], None
    is_repeated = subsets.resampling.design.partitions_rows and subsets.n_repeats > 1
    units = subsets.clusters if is_repeated else {}
    shifts = {unit: shifts_between_repeats(subsets.resampling, units[unit], weighted) for unit in units}
    kept = _kept_by_averaging(subsets, entries, influence)
    return Spread(squares, by_cluster, by_class, bearing_by_cluster, shifts, kept)


def _kept_by_averaging(subsets: Subsets, entries: Entries, influence: Array) -> Array | None:
    rows, weighted = subsets.rows, entries.weighted(influence)
    if rows.of_entry is None:
        return None
    weights = count_by(rows.of_entry, entries.weight, rows.size, len(entries))
    between_rows = rows.by_subset(np.nan_to_num(ratio(rows.sums(weighted).sums ** 2, weights)))
    total = sum_by(subsets.subset, weighted * influence, subsets.n_subsets)
    return np.fmin(1, ratio(between_rows, total))


def independent_variance(sampling: Sampling, tallies: Tallies, squares: Array) -> Array:
    """V0: had the rows been independent, equally weighted and tested once. `squares` are weighted, by test set."""
    return ratio(sampling.over_repeats(squares * tallies.total_weight), sampling.n)


def unit_variance(
    spread: Spread, sampling: Sampling, tallies: Tallies, unit: str, *, within_classes: bool = False
) -> ClusterVariance:
    """V: from the influence totalled within each row, group or block of time, and averaged over repeats."""
    sums, n_subsets = spread.by_cluster[unit], sampling.n_subsets
    if unit == ROW:
        found = ClusterVariance(sums.squares, np.full(n_subsets, np.inf), np.zeros(n_subsets, bool))
    else:
        shares = None
        if within_classes:
            rows = tallies.class_totals("rows").reshape(n_subsets, sampling.n_repeats, -1).sum(axis=1)
            shares = _normalised(np.nan_to_num(ratio(1, rows)))
        found = cluster_variance(sums, spread.bearing_by_cluster[unit], shares)
    return found._replace(variance=ratio(found.variance, sampling.tested.sum(axis=-1) ** 2))


def inflation(
    spread: Spread, sampling: Sampling, tallies: Tallies, metric: Metric, level: float, selected: bool
) -> Inflation:
    """With both groups and time, that of whichever gives the larger factor."""
    independent = independent_variance(sampling, tallies, spread.squares_by_class.sum(axis=-1))
    if tallies.task.is_categorical:  # less is rounding, as in the ranks of a perfect model
        independent = np.where(independent > 1e-24, independent, 0)
    least, least_unseen = _least_inflation(spread, sampling, tallies, metric)
    within_classes, by_unit = metric.is_within_classes(tallies.task), []
    for unit in sampling.units:
        variance, df, has_one_label_each = unit_variance(spread, sampling, tallies, unit, within_classes=within_classes)
        observed = np.nan_to_num(ratio(variance, independent))
        effect = np.maximum(least, observed)
        few_units = 1 if unit == ROW else t_over_z(level, df) ** 2
        if unit == TIME_BLOCK:  # what makes the rows of a block alike also reaches into the next
            others_in_block = ratio(sampling.n, sampling.unit_counts[unit]) - 1
            likeness = np.nan_to_num(ratio(effect / least - 1, others_in_block)).clip(0, 1)
            factor = np.maximum(least, observed * (1 + likeness) * few_units)
            of_unseen, between = least_unseen, np.sqrt(likeness)
        else:
            factor, of_unseen = effect * few_units, least_unseen * few_units
            between = (unit != ROW) * (1 - least / effect)
        if unit in spread.shifts:
            factor = factor * measured_factor(
                sampling.resampling, metric.needs, selected, spread.shifts[unit], effect * independent
            )
        else:
            factor = factor * assumed_factor(sampling.resampling, metric.needs, selected)
        by_unit.append(Inflation(factor, of_unseen, df, between, has_one_label_each))
    largest = np.argmax([each.factor for each in by_unit], axis=0)
    return Inflation(*(np.choose(largest, part) for part in zip(*by_unit, strict=True)))


def _least_inflation(spread: Spread, sampling: Sampling, tallies: Tallies, metric: Metric) -> Array:
    """Kish's design effect of the weights within each class, as the few errors seen may just be light rows.

    First by the classes that those errors lie in, and then by the classes that errors could lie in.
    """
    least, possible = np.ones((2, sampling.n_subsets)), spread.bearing_by_class
    if possible is not None:
        if metric.is_within_classes(tallies.task):
            possible = np.nan_to_num(ratio(1, possible))
        seen = np.where(spread.squares_by_class.any(axis=-1, keepdims=True), spread.squares_by_class, possible)
        typical = np.nan_to_num(ratio(tallies.class_totals("squared weight"), tallies.class_totals()))
        mean_weight = ratio(tallies.total_weight, tallies.class_totals("rows").sum(axis=-1))
        by_test_set = ratio((_normalised(np.array([seen, possible])) * typical).sum(axis=-1), mean_weight)
        least = np.nan_to_num(sampling.over_repeats(by_test_set), nan=1)
    if (
        kept := spread.kept_by_averaging
    ) is not None:  # influences that cancel exactly show too few rows, not certainty
        least[0] *= np.where(kept > 1e-9, kept, 1)
    return least


def _normalised(shares: Array) -> Array:
    return ratio(shares, shares.sum(axis=-1, keepdims=True))
