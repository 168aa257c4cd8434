"""The one rule for every design: how much groups, weights and refitting inflate a textbook variance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.data.predictions import Layout
from heldout.inference.quantiles import t_quantile, z_quantile
from heldout.inference.slices import Clusters, Slices
from heldout.metrics.ranked_kind import class_bins, class_weights
from heldout.tallies.entries import Entries, count_by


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


def independent_variance(slices: Slices, entries: Entries, squares: Array) -> Array:
    """V0, from each pool's weighted sum of squared influences."""
    return ratio(slices.over_repeats(squares * entries.pool_weight), slices.n_weighted_rows)


def measure(slices: Slices, clusters: Clusters, entries: Entries, influence: Array, support: Array | None) -> Spread:
    """`support` marks the entries that bear on the estimate, which matters only if none has any influence."""
    independent = independent_variance(slices, entries, entries.total(influence**2))
    weighted = influence if entries.weight is None else influence * entries.weight
    repeats = slices.tested.sum(axis=-1)
    observed = ratio(_sum_of_squares(slices, clusters, weighted), repeats**2)
    between = None
    if slices.layout.design == "kfold" and slices.n_repeats > 1:
        assert clusters.of_entry is not None
        cells = clusters.of_entry * slices.n_repeats + slices.layout.repeat
        sums = np.bincount(cells, weighted, clusters.size * slices.n_repeats).reshape(clusters.size, -1)
        between = sum_by(clusters.part, sums.var(axis=1, ddof=1), slices.n_parts)
    least = _least_inflation(slices, entries, influence) * _kept_by_averaging(slices, entries, influence)
    if (independent == 0).any():
        least = np.where(independent == 0, _design_effect(slices, clusters, entries, support), least)
    return Spread(independent, observed, between, least, slices.cluster_counts[clusters.noun], clusters.noun != "row")


def _sum_of_squares(slices: Slices, clusters: Clusters, values: Array) -> Array:
    sums = values if clusters.of_entry is None else np.bincount(clusters.of_entry, values, clusters.size)
    return sum_by(clusters.part, sums**2, slices.n_parts)


def _kept_by_averaging(slices: Slices, entries: Entries, influence: Array) -> Array | float:
    """Testing a row several times averages out the noise of an unstable model. This share of the variance stays."""
    rows = slices.rows
    if rows.of_entry is None:
        return 1.0
    weighted = influence if entries.weight is None else influence * entries.weight
    sums, weights = sum_by(rows.of_entry, weighted, rows.size), count_by(rows.of_entry, entries.weight, rows.size, 0)
    between_rows = sum_by(rows.part, np.nan_to_num(ratio(sums**2, weights)), slices.n_parts)
    kept = ratio(between_rows, sum_by(slices.part, weighted * influence, slices.n_parts))
    return np.asarray(np.fmin(1, kept) ** _TRUST_IN_AVERAGING)


def _least_inflation(slices: Slices, entries: Entries, influence: Array) -> Array:
    """1, unless the classes that matter are weighted down: such rows tell more than their weight says."""
    if entries.row_weight is None or not entries.classes:
        return np.ones(slices.n_parts)
    bins, totals = class_bins(entries), class_weights(entries)
    counted = (entries.row_weight > 0) * (1.0 if entries.share is None else entries.share)
    sizes = count_by(bins, counted, totals.size, len(entries)).reshape(totals.shape)
    relative = np.nan_to_num(ratio(totals, sizes) * ratio(sizes.sum(axis=-1), entries.pool_weight)[:, None])
    squares = influence**2
    mean = ratio(entries.total(squares * relative.ravel()[bins]), entries.total(squares))
    return np.fmin(1, slices.over_repeats(mean))


def _design_effect(slices: Slices, clusters: Clusters, entries: Entries, support: Array | None) -> Array:
    """Rows for each of Kish's effective clusters: the inflation if a cluster's rows all behave alike."""
    weight = np.ones(len(entries)) if entries.weight is None else entries.weight
    bearing = weight if support is None else weight * support
    total, whole = (sum_by(slices.part, values, slices.n_parts) for values in (bearing, weight))
    return ratio(slices.n_weighted_rows * _sum_of_squares(slices, clusters, bearing), total * whole)


def inflation(spread: Spread, refitting: Array | float, level: float) -> Array:
    """The factor F on the textbook variance, or the divisor of the textbook counts."""
    correction = ratio(spread.n_clusters, spread.n_clusters - 1) if spread.clustered else 1
    factor = np.fmax(spread.least, ratio(spread.observed * correction, spread.independent))
    return np.asarray(factor * refitting * few_clusters_factor(spread, level))


def few_clusters_factor(spread: Spread, level: float) -> Array | float:
    """Student's t in place of z, as a variance that is estimated from few groups is uncertain itself."""
    return (t_quantile(level, spread.n_clusters - 1) / z_quantile(level)) ** 2 if spread.clustered else 1.0


def refitting_factor(layout: Layout, needs: str, selected: bool, spread: Spread | None = None) -> Array | float:
    """The factor c. `needs` is what the metric reads; `selected` says that each fold chose among candidates."""
    if layout.is_one_test_set:
        return 1.0
    rule = _REFITTING.get(needs, _REFITTING_OF_LOSSES)
    if selected or spread is None or spread.between_repeats is None:
        return rule.unmeasured + selected * _AFTER_SELECTION
    one_repeat = spread.observed + spread.between_repeats * (1 - 1 / layout.n_repeats)
    instability = (layout.n_folds / layout.n_repeats - 1) * ratio(spread.between_repeats, one_repeat)
    return np.where(
        np.isnan(instability), rule.unmeasured, np.minimum(rule.most, 1 + rule.per_instability * instability)
    )
