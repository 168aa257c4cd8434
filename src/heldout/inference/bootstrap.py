"""Bootstrap replicates of a metric, and the percentile and BCa intervals made from them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from heldout.arrays import Array, pick, ratio
from heldout.inference.binomial import Ends
from heldout.inference.scored import Scored
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.custom import CallableMetric
from heldout.metrics.kinds import LabelMetric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.poisson import PoissonCounts, Runs
from heldout.metrics.tallies.ranked import ranked
from heldout.plans.units import even_sizes
from heldout.threads import in_threads, thread_count

_VALUES_AT_ONCE = 500_000
_FEWEST_ROWS_FOR_POISSON = 2000
_STREAMS = 8
_JACKKNIFE_BLOCKS = 100


def batch_sizes(total: int, breadth: int) -> Iterator[int]:
    """Replicates are made a batch at a time, so memory does not grow with their number."""
    size = max(1, _VALUES_AT_ONCE // breadth)
    return (min(size, total - done) for done in range(0, total, size))


def unit_weights(slices: Subsets, total: int, draw: Callable[[int, int], Array]) -> Iterator[Array]:
    """Batches of entry weights, from `draw(replicates, units)`, which gives one weight a row or group."""
    sizes, clusters = batch_sizes(total, len(slices)), slices.clusterings[0]
    for size in sizes:
        yield pick(draw(size, clusters.size).T, clusters.of_entry).T.astype(np.float64)


def resampled_weights(slices: Subsets, total: int, rng: np.random.Generator) -> Iterator[Array]:
    """How often each entry's row or group is drawn, with replacement."""

    def draw(size: int, units: int) -> Array:
        drawn = rng.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        return np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units)

    return unit_weights(slices, total, draw)


def reweighted_values(scored: Scored, metric: Metric, weights: Array) -> Array:
    """The finished metric for each row of weights, by replicate and part."""
    return metric.finished(scored.slices.over_repeats(metric.values(scored.entries.reweighted(weights))))


def replicates(scored: Scored, metric: Metric, total: int, seed: int) -> Array:
    """By replicate and part. Independent rows are drawn as counts in the cells of a tally, which is far quicker."""
    rng = np.random.default_rng(seed)
    entries = scored.entries
    if scored.slices.is_plain and entries.pool is None:
        if isinstance(metric, LabelMetric):
            return _of_confusion_cells(scored, metric, total, rng)
        if isinstance(metric, RankedMetric) and not metric.is_averaged(entries):
            return _of_ranked_cells(scored, metric, total, rng)
    return np.asarray(paired_replicates([scored], metric, total, seed)[0])


def paired_replicates(models: list[Scored], metric: Metric, total: int, seed: int) -> Array:
    """Several models on the same resamples, by model, replicate and part."""
    batches = resampled_weights(models[0].slices, total, np.random.default_rng(seed))
    return np.concatenate([[reweighted_values(model, metric, batch) for model in models] for batch in batches], axis=1)


def _of_confusion_cells(scored: Scored, metric: LabelMetric, total: int, rng: np.random.Generator) -> Array:
    tally, rows = Confusion.of(scored.entries), int(scored.n[0])
    draws = (rng.multinomial(rows, tally.counts / rows, size) for size in batch_sizes(total, len(tally.keys)))
    tallies = (tally.recounted(counts.astype(np.float64)) for counts in draws)
    return np.concatenate([metric.of_margins(drawn.margins, scored.entries.positive)[..., 0] for drawn in tallies])


def _of_ranked_cells(scored: Scored, metric: RankedMetric, total: int, rng: np.random.Generator) -> Array:
    tally, rows = ranked(scored.entries, every_score=metric.every_score), int(scored.n[0])
    counts, cells = np.concatenate([tally.pos, tally.neg]), len(tally.pos)
    is_large = rows >= _FEWEST_ROWS_FOR_POISSON
    runs = Runs(tally) if is_large and metric.interval == "auc" else None
    poisson = PoissonCounts(counts) if is_large and runs is None else None

    def resampled(size: int, own: np.random.Generator) -> Any:
        if runs is not None:
            return runs.draw(size, own)
        drawn = 1.0 * (own.multinomial(rows, counts / rows, size) if poisson is None else poisson.draw(size, own))
        return replace(tally, pos=drawn[:, :cells], neg=drawn[:, cells:])

    def values(stream: tuple[int, np.random.Generator]) -> Array:
        sizes = batch_sizes(stream[0], 8 * (len(counts) if runs is None else runs.size))
        return np.concatenate([metric.formula(resampled(size, stream[1])).reshape(-1, 1) for size in sizes])

    # A fixed number of random streams makes the draws the same on any number of threads.
    streams = list(zip(even_sizes(total, _STREAMS).tolist(), rng.spawn(_STREAMS), strict=True))
    return np.concatenate(in_threads(values, streams, thread_count(total * cells // 10)))


def _quantiles(values: Array, shares: Array) -> Array:
    """Of each part's defined replicates."""
    defined = [column[~np.isnan(column)] for column in values.T]
    wanted = zip(defined, shares.T, strict=True)
    return np.array([_quantiles_of_one_part(kept, at) for kept, at in wanted]).T


def _quantiles_of_one_part(values: Array, shares: Array) -> Array:
    if not len(values) or not np.isfinite(shares).all():
        return shares * np.nan
    if np.isinf(values).any():  # as a likelihood ratio can be; nothing lies between a number and infinity
        return np.asarray(np.quantile(values, shares, method="inverted_cdf"))
    return np.asarray(np.quantile(values, shares))


def percentile_ends(values: Array, level: float) -> Ends:
    low, high = _quantiles(values, np.tile([[(1 - level) / 2], [(1 + level) / 2]], values.shape[1]))
    return low, high


def bca_ends(scored: Scored, metric: Metric, values: Array, level: float) -> Ends:
    """Efron's bias-corrected and accelerated interval, for a single part."""
    estimate = metric.finished(scored.values(metric))
    below = ratio(
        ((values < estimate).sum(axis=0) + (values <= estimate).sum(axis=0)) / 2, (~np.isnan(values)).sum(axis=0)
    )
    bias = special.ndtri(np.where((below > 0) & (below < 1), below, np.nan))
    pulls = _unit_influence(scored, metric)
    acceleration = np.nan_to_num(ratio((pulls**3).sum(), 6 * (pulls**2).sum() ** 1.5))
    shifted = bias + special.ndtri([[(1 - level) / 2], [(1 + level) / 2]])
    low, high = _quantiles(values, special.ndtr(bias + shifted / (1 - acceleration * shifted)))
    return low, high


def _unit_influence(scored: Scored, metric: Metric) -> Array:
    clusters, entries = scored.slices.clusterings[0], scored.entries
    unit = np.arange(len(entries)) if clusters.of_entry is None else clusters.of_entry
    if isinstance(metric, CallableMetric):
        blocks = min(clusters.size, _JACKKNIFE_BLOCKS)
        without = np.ravel([reweighted_values(scored, metric, 1.0 * (unit % blocks != left)) for left in range(blocks)])
        return np.asarray(without.mean() - without)
    return np.bincount(unit, metric.cached_influence(entries) * (1 if entries.weight is None else entries.weight))
