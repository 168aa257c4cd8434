"""The one rule for every design: how much groups, weights and refitting inflate a textbook variance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.data.predictions import Resampling
from heldout.inference.quantiles import t_quantile, z_quantile
from heldout.inference.subsets import Clusters, Subsets
from heldout.metrics.tallies.classes import by_class, class_sizes, class_squared_weights, class_weights
from heldout.metrics.tallies.entries import Entries, count_by


class Refitting(NamedTuple):
    """Folds share training rows, so their errors are not independent. This says by how much the variance grows."""

    per_instability: float  # for each unit of instability that repeats of k-fold reveal
    most: float
    unmeasured: float  # under any other plan with several fits


# Set on the coverage benchmark. Labels flip at the slightest change, so their instability overstates the dependence.
_REFITTING = {"labels": Refitting(1, 1.5, 1.7), "scores": Refitting(2, 3, 2.5)}
_REFITTING_OF_LOSSES = Refitting(2, 3, 2)
_AFTER_SELECTION = 1.0
_TRUST_IN_AVERAGING = 0.75


@dataclass(frozen=True)
class Spread:
    """Variances of an estimate, one for each part, from the entries' influence on it."""

    independent: Array  # V0: had the rows been independent, equally weighted and tested once
    observed: Array  # V: from the influence summed within each cluster, and averaged over repeats
    between_repeats: Array | None  # the part of one repeat's variance that is owed to how the folds fell
    least: Array  # the lowest V / V0 that is believed
    n_clusters: Array
    clustered: bool


def independent_variance(slices: Subsets, entries: Entries, squares: Array) -> Array:
    """V0, from each pool's weighted sum of squared influences."""
    return ratio(slices.over_repeats(squares * entries.pool_weight), slices.n_weighted_rows)


def measure(slices: Subsets, clusters: Clusters, entries: Entries, influence: Array, support: Array | None) -> Spread:
    """`support` marks the entries that bear on the estimate, which matters only if none has any influence."""
    weighted = influence if entries.weight is None else influence * entries.weight
    squares = squares_by_class(entries, weighted * influence)
    independent = independent_variance(slices, entries, squares.sum(axis=-1))
    repeats = slices.tested.sum(axis=-1)
    observed = ratio(_sum_of_squares(slices, clusters, weighted), repeats**2)
    between = None
    if slices.resampling.design == "kfold" and slices.n_repeats > 1:
        assert clusters.of_entry is not None
        cells = clusters.of_entry * slices.n_repeats + slices.resampling.repeat
        sums = np.bincount(cells, weighted, clusters.size * slices.n_repeats).reshape(clusters.size, -1)
        between = sum_by(clusters.part, sums.var(axis=1, ddof=1), slices.n_parts)
    least = least_inflation(slices, entries, squares) * _kept_by_averaging(slices, entries, influence)
    if (independent == 0).any():
        bearing = bearing_weights(entries, support)
        totals = (_sum_of_squares(slices, clusters, bearing), sum_by(slices.part, bearing, slices.n_parts))
        least = np.where(independent == 0, design_effect(slices, entries, *totals), least)
    return Spread(independent, observed, between, least, slices.cluster_counts[clusters.noun], clusters.noun != "row")


def _sum_of_squares(slices: Subsets, clusters: Clusters, values: Array) -> Array:
    sums = values if clusters.of_entry is None else np.bincount(clusters.of_entry, values, clusters.size)
    return sum_by(clusters.part, sums**2, slices.n_parts)


def _kept_by_averaging(slices: Subsets, entries: Entries, influence: Array) -> Array | float:
    """Testing a row several times averages out the noise of an unstable model. This share of the variance stays."""
    rows = slices.rows
    if rows.of_entry is None:
        return 1.0
    weighted = influence if entries.weight is None else influence * entries.weight
    sums, weights = sum_by(rows.of_entry, weighted, rows.size), count_by(rows.of_entry, entries.weight, rows.size, 0)
    between_rows = sum_by(rows.part, np.nan_to_num(ratio(sums**2, weights)), slices.n_parts)
    kept = ratio(between_rows, sum_by(slices.part, weighted * influence, slices.n_parts))
    return np.asarray(np.fmin(1, kept) ** _TRUST_IN_AVERAGING)


def squares_by_class(entries: Entries, squares: Array) -> Array:
    """By pool and, where weights make that matter, by class."""
    if entries.row_weight is None or not entries.classes:
        return sum_by(entries.pool, squares, entries.n_pools)[:, None]
    return by_class(entries, squares)


def least_inflation(slices: Subsets, entries: Entries, squares: Array) -> Array:
    """What V / V0 would be if a row's weight told nothing beyond its class. The few errors may just be light rows."""
    if squares.shape[-1] == 1:
        return np.ones(slices.n_parts)
    typical = np.nan_to_num(ratio(class_squared_weights(entries), class_weights(entries)))
    relative = typical * ratio(class_sizes(entries).sum(axis=-1), entries.pool_weight)[:, None]
    return np.nan_to_num(slices.over_repeats(ratio((squares * relative).sum(axis=-1), squares.sum(axis=-1))), nan=1)


def bearing_weights(entries: Entries, support: Array | None) -> Array:
    weight = np.ones(len(entries)) if entries.weight is None else entries.weight
    return weight if support is None else weight * support


def design_effect(slices: Subsets, entries: Entries, squared_by_cluster: Array, total: Array) -> Array:
    """Rows for each of Kish's effective clusters of bearing weight: the inflation if a cluster's rows behave alike."""
    whole = entries.pool_weight.reshape(slices.n_parts, -1).sum(axis=-1)
    return ratio(slices.n_weighted_rows * squared_by_cluster, total * whole)


def inflation(spread: Spread, refitting: Array | float, level: float) -> Array:
    """The factor F on the textbook variance, or the divisor of the textbook counts."""
    correction = ratio(spread.n_clusters, spread.n_clusters - 1) if spread.clustered else 1
    factor = np.fmax(spread.least, ratio(spread.observed * correction, spread.independent))
    factor = np.where(factor < 1e-9, 1, factor)  # influences that cancel exactly show too few rows, not certainty
    return np.asarray(factor * refitting * few_clusters_factor(spread, level))


def few_clusters_factor(spread: Spread, level: float) -> Array | float:
    """Student's t in place of z, as a variance that is estimated from few groups is uncertain itself."""
    return (t_quantile(level, spread.n_clusters - 1) / z_quantile(level)) ** 2 if spread.clustered else 1.0


def refitting_factor(resampling: Resampling, needs: str, selected: bool, spread: Spread | None = None) -> Array | float:
    """The factor c. `needs` is what the metric reads; `selected` says that each fold chose among candidates."""
    if resampling.is_one_test_set:
        return 1.0
    rule = _REFITTING.get(needs, _REFITTING_OF_LOSSES)
    if selected or spread is None or spread.between_repeats is None:
        return rule.unmeasured + selected * _AFTER_SELECTION
    one_repeat = spread.observed + spread.between_repeats * (1 - 1 / resampling.n_repeats)
    instability = (resampling.n_folds / resampling.n_repeats - 1) * ratio(spread.between_repeats, one_repeat)
    return np.where(
        np.isnan(instability), rule.unmeasured, np.minimum(rule.most, 1 + rule.per_instability * instability)
    )
