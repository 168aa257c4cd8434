"""Bootstrap replicates of a metric, and the percentile and BCa intervals made from them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from heldout import special
from heldout.arrays import Array, pick, ratio
from heldout.inference.binomial import Ends
from heldout.inference.linearized import Linearized, RowsLinearized
from heldout.inference.quantiles import t_over_z
from heldout.inference.refitting import assumed_factor
from heldout.inference.settings import Settings
from heldout.inference.subsets import Subsets
from heldout.metrics.tallies.draws import batch_sizes

_JACKKNIFE_BLOCKS = 100


def unit_weights(subsets: Subsets, total: int, draw: Callable[[int, int], Array]) -> Iterator[Array]:
    """Batches of entry weights, from `draw(replicates, units)`, which gives one weight a row or group."""
    clusters = subsets.resampled
    for size in batch_sizes(total, len(subsets)):
        yield pick(draw(size, clusters.size).T, clusters.of_entry).T.astype(np.float64)


def resampled_weights(subsets: Subsets, total: int, seed: int) -> Iterator[Array]:
    """How often each entry's row or group is drawn, with replacement."""
    rng = np.random.default_rng(seed)
    copies = subsets.resampled.copies

    def draw(size: int, units: int) -> Array:
        if copies is not None:
            return np.asarray(rng.multinomial(int(copies.sum()), copies / copies.sum(), size) / copies)
        drawn = rng.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        return np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units)

    return unit_weights(subsets, total, draw)


def reweighted_values(stat: RowsLinearized, weights: Array) -> Array:
    """The reported value for each row of weights, by replicate and subset."""
    return replace(stat, tallies=stat.entries.reweighted(weights)).reported


def replicates(stat: Linearized, total: int, seed: int) -> Array:
    """By replicate and subset."""
    if stat.sampling.is_plain and stat.sampling.n_subsets == 1:
        rows, rng = int(stat.n[0]), np.random.default_rng(seed)
        if (from_cells := stat.metric.replicates(stat.tallies, rows, total, rng)) is not None:
            return from_cells
    return np.asarray(paired_replicates([stat.from_rows], total, seed)[0])


def paired_replicates(models: list[RowsLinearized], total: int, seed: int) -> Array:
    """Several models on the same resamples, by model, replicate and subset."""
    batches = resampled_weights(models[0].subsets, total, seed)
    values = [[reweighted_values(model, batch) for model in models] for batch in batches]
    return np.concatenate(values, axis=1)


def centred_differences(a: Linearized, b: Linearized, settings: Settings) -> Array:
    """The replicates of a minus b, less its value: the differences that chance alone would give."""
    total, seed = settings.n_resamples, settings.seed
    if len(a.from_rows.entries) == len(b.from_rows.entries):
        first, second = paired_replicates([a.from_rows, b.from_rows], total, seed)
    else:  # they differ in their runs, and one seed draws the same units for both
        first, second = (paired_replicates([stat.from_rows], total, seed)[0] for stat in (a, b))
    with np.errstate(invalid="ignore"):  # two infinite values have no difference
        return np.asarray(first - second - (a.reported - b.reported))


def refitting_factor(stat: Linearized) -> float:
    return assumed_factor(stat.resampling, stat.metric.needs, stat.output.selected)


def stretch(stat: Linearized, level: float) -> Array:
    """Resampling rows sees neither the refitting nor that a variance from few units is uncertain."""
    units = stat.sampling.unit_counts[stat.sampling.units[0]]
    unbiased = np.sqrt(units / np.maximum(units - 1, 1))
    return np.asarray(t_over_z(level, units - 1) * unbiased * np.sqrt(refitting_factor(stat)))


def _quantiles(values: Array, shares: Array) -> Ends:
    """Of each subset's defined replicates. Nothing lies between a number and infinity, so that is not interpolated."""
    ends = np.full(shares.shape, np.nan)
    for subset, (column, wanted) in enumerate(zip(values.T, shares.T, strict=True)):
        defined = column[~np.isnan(column)]
        if len(defined) and np.isfinite(wanted).all():
            has_infinity = np.isinf(defined).any()
            ends[:, subset] = np.quantile(defined, wanted, method="inverted_cdf" if has_infinity else "linear")
    return ends[0], ends[1]


def percentile_ends(values: Array, level: float) -> Ends:
    return _quantiles(values, np.tile([[(1 - level) / 2], [(1 + level) / 2]], values.shape[1]))


def bca_ends(stat: RowsLinearized, values: Array, level: float) -> Ends:
    """The bias-corrected and accelerated interval of Efron (1987)."""
    estimate = stat.reported
    below = (values < estimate).sum(axis=0) + (values == estimate).sum(axis=0) / 2
    below = ratio(below, (~np.isnan(values)).sum(axis=0))
    bias = special.ndtri(np.where((below > 0) & (below < 1), below, np.nan))
    acceleration = _acceleration(stat)
    shifted = bias + special.ndtri([[(1 - level) / 2], [(1 + level) / 2]])
    return _quantiles(values, special.ndtr(bias + shifted / (1 - acceleration * shifted)))


def _acceleration(stat: RowsLinearized) -> Array:
    """A sixth of the skewness of the units' influence. A plain function's comes from a jackknife over blocks."""
    clusters, unit = stat.subsets.resampled, stat.subsets.resampled_unit
    if not stat.metric.has_standard_error:
        blocks = min(clusters.size, _JACKKNIFE_BLOCKS)
        without = np.array([reweighted_values(stat, 1.0 * (unit % blocks != left_out)) for left_out in range(blocks)])
        cubes, squares = (((without.mean(axis=0) - without) ** power).sum(axis=0) for power in (3, 2))
    else:
        copies = 1 if clusters.copies is None else clusters.copies
        influence = np.bincount(unit, stat.entries.weighted(stat.influence)) / copies
        cubes, squares = (clusters.by_subset(copies * influence**power) for power in (3, 2))
    return np.nan_to_num(ratio(cubes, 6 * squares**1.5))
