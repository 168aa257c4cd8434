"""The one rule for every design: how much groups, weights and refitting inflate a textbook variance."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.data.resampling import Resampling
from heldout.inference.quantiles import t_over_z
from heldout.inference.sampling import ROW, ClusterSums, Sampling
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries, Tallies, count_by


class Refitting(NamedTuple):
    """Folds share training rows, so their errors are not independent. This says by how much the variance grows.

    The figures were set on the coverage benchmark. Labels flip at the slightest change, so their instability
    overstates the dependence.

    Attributes
    ----------
    per_instability
        For each unit of instability that repeats of k-fold reveal.
    unmeasured
        Under any other plan with several fits.
    """

    per_instability: float
    most: float
    unmeasured: float


_REFITTING = {"labels": Refitting(1, 1.5, 1.7), "scores": Refitting(2, 3, 2.5)}
_REFITTING_OF_LOSSES = Refitting(2, 3, 2)
_AFTER_SELECTION = 1.0
_TRUST_IN_AVERAGING = 0.75


class Spread(NamedTuple):
    """Sums of the entries' weighted influence. Those of partitions add. Mappings go by `Sampling.units`.

    Attributes
    ----------
    squares_by_class
        By test set and, where weights make that matter, by class.
    between_repeats
        The part of one repeat's variance that is owed to how the folds fell.
    kept_by_averaging
        The share of the variance that testing a row several times leaves.
    support
        The weight of the entries that bear on the value, if none may have any influence.
    """

    squares_by_class: Array
    by_cluster: dict[str, ClusterSums]
    between_repeats: dict[str, Array]
    kept_by_averaging: Array | None
    support: Array | None
    support_by_cluster: dict[str, ClusterSums]


def sum_spread(metric: Metric, subsets: Subsets, entries: Entries, influence: Array) -> Spread:
    weighted, clusters = entries.weighted(influence), subsets.clusters
    if entries.row_weight is not None and entries.task.is_categorical:
        squares = entries.by_class(weighted * influence)
    else:
        squares = sum_by(entries.test_set, weighted * influence, entries.n_test_sets)[:, None]
    by_cluster = {unit: clusters[unit].sums(weighted) for unit in clusters}
    between = _between_repeats(subsets, weighted)
    kept = _kept_by_averaging(subsets, entries, influence)
    if squares.sum(axis=-1).all():
        return Spread(squares, by_cluster, between, kept, None, {})
    is_supporting = metric.support(entries)
    weight = entries.full_weight if is_supporting is None else entries.weighted(1.0 * is_supporting)
    support = sum_by(subsets.subset, weight, subsets.n_subsets)
    support_by_cluster = {unit: clusters[unit].sums(weight) for unit in clusters}
    return Spread(squares, by_cluster, between, kept, support, support_by_cluster)


def _between_repeats(subsets: Subsets, weighted: Array) -> dict[str, Array]:
    n_repeats, variances = subsets.n_repeats, {}
    if subsets.resampling.design.partitions_rows and n_repeats > 1:
        for unit, clusters in subsets.clusters.items():
            cells = np.asarray(clusters.of_entry) * n_repeats + subsets.resampling.repeat
            sums = np.bincount(cells, weighted, clusters.size * n_repeats).reshape(-1, n_repeats)
            variances[unit] = clusters.by_subset(sums.var(axis=1, ddof=1))
    return variances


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


def inflation(spread: Spread, sampling: Sampling, tallies: Tallies, needs: str, level: float, selected: bool) -> Array:
    """The factor F on the textbook variance, or the divisor of the textbook counts. Of several, the largest.

    Influences that cancel exactly show too few rows, not certainty, so they leave the variance as it is.
    """
    independent = independent_variance(sampling, tallies, spread.squares_by_class.sum(axis=-1))
    resampling, factors = sampling.resampling, []
    for unit in sampling.units:
        observed = ratio(spread.by_cluster[unit].squares, sampling.tested.sum(axis=-1) ** 2)
        least, count = _least_inflation(spread, sampling, tallies), sampling.unit_counts[unit]
        if spread.support is not None:
            least = np.where(independent == 0, _design_effect(spread, sampling, tallies, unit), least)
        correction = 1 if unit == ROW else ratio(count, count - 1)
        factor = np.fmax(least, ratio(observed * correction, independent))
        factor[factor < 1e-9] = 1
        instability = None
        if (between := spread.between_repeats.get(unit)) is not None:
            one_repeat = observed + between * (1 - 1 / resampling.n_repeats)
            instability = (resampling.n_folds / resampling.n_repeats - 1) * ratio(between, one_repeat)
        factor *= refitting_factor(resampling, needs, selected, instability)
        factors.append(factor if unit == ROW else factor * t_over_z(level, count - 1) ** 2)
    return np.asarray(np.max(factors, axis=0))


def _least_inflation(spread: Spread, sampling: Sampling, tallies: Tallies) -> Array:
    """What V / V0 would be if a row's weight told nothing beyond its class. The few errors may just be light rows."""
    squares, kept = spread.squares_by_class, spread.kept_by_averaging
    least = np.ones(sampling.n_subsets)
    if squares.shape[-1] > 1:
        typical = np.nan_to_num(ratio(tallies.class_totals("squared weight"), tallies.class_totals()))
        rows_a_weight = ratio(tallies.class_totals("rows").sum(axis=-1), tallies.total_weight)
        relative = typical * rows_a_weight[:, None]
        by_test_set = ratio((squares * relative).sum(axis=-1), squares.sum(axis=-1))
        least = np.nan_to_num(sampling.over_repeats(by_test_set), nan=1)
    return least if kept is None else least * kept**_TRUST_IN_AVERAGING


def _design_effect(spread: Spread, sampling: Sampling, tallies: Tallies, unit: str) -> Array:
    """Rows for each of Kish's effective clusters: the inflation if the rows of a cluster behave alike."""
    whole = tallies.total_weight.reshape(sampling.n_subsets, -1).sum(axis=-1)
    return ratio(sampling.n * spread.support_by_cluster[unit].squares, spread.support * whole)


def refitting_factor(
    resampling: Resampling, needs: str, selected: bool, instability: Array | None = None
) -> Array | float:
    """The factor c. `needs` is what the metric reads; `selected` says that each fold chose among candidates."""
    if resampling.is_one_test_set:
        return 1.0
    rule = _REFITTING.get(needs, _REFITTING_OF_LOSSES)
    if selected:
        return rule.unmeasured + _AFTER_SELECTION
    if instability is None:
        return rule.unmeasured
    measured = np.minimum(rule.most, 1 + rule.per_instability * instability)
    return np.where(np.isnan(instability), rule.unmeasured, measured)
