"""Sums of influence within rows, groups and blocks of time, and the variances that follow from them."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, normalised, ratio, sum_by
from heldout.inference.clusters import ClusterVariance, cluster_variance
from heldout.inference.refitting import Shifts, shifts_between_repeats
from heldout.inference.sampling import ROW, ClusterSums, Sampling
from heldout.inference.subsets import Subsets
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


def sum_spread(subsets: Subsets, entries: Entries, influence: Array, bears: Array | None) -> Spread:
    """`bears` marks the entries that bear on the metric, if not all do."""
    weighted, task = entries.weighted(influence), entries.task
    bearing = entries.weight if bears is None else entries.weighted(1.0 * bears)
    clusters = subsets.clusters_by_class(entries)
    by_cluster = {unit: clusters[unit].sums(weighted) for unit in clusters}
    bearing_by_cluster = {unit: clusters[unit].sums(bearing) for unit in clusters if unit != ROW}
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
    """Had the rows been independent, equally weighted and tested once. `squares` are weighted, by test set."""
    return ratio(sampling.over_repeats(squares * tallies.total_weight), sampling.n)


def unit_variance(
    spread: Spread, sampling: Sampling, tallies: Tallies, unit: str, *, within_classes: bool = False
) -> ClusterVariance:
    """From the influence totalled within each row, group or block of time, and averaged over repeats."""
    sums, n_subsets = spread.by_cluster[unit], sampling.n_subsets
    if unit == ROW:
        found = ClusterVariance(sums.squares, np.full(n_subsets, np.inf), np.zeros(n_subsets, bool))
    else:
        shares = None
        if within_classes:
            rows = tallies.class_totals("rows").reshape(n_subsets, sampling.n_repeats, -1).sum(axis=1)
            shares = normalised(np.nan_to_num(ratio(1, rows)))
        found = cluster_variance(sums, spread.bearing_by_cluster[unit], shares)
    return found._replace(variance=ratio(found.variance, sampling.tested.sum(axis=-1) ** 2))
