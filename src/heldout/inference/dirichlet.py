"""The default interval for any formula over a confusion matrix: quantiles under a Dirichlet posterior."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from heldout.arrays import Array, mixed_bits, ratio, renumber
from heldout.inference.binomial import Ends
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import z_quantile
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.tallies.confusion import Confusion, Margins, margins_of
from heldout.metrics.tallies.draws import batch_sizes
from heldout.threads import in_threads, thread_count

_DRAWS = 2000
_FEWEST_DRAWS = 200
_FEWEST_IN_A_TAIL = 10
_CELLS_IN_ALL = 1_000_000
_MOST_CLASSES_KEPT = 5000
_REFINEMENTS = 3
Batch = Callable[[], list[Margins]]


def dirichlet_ends(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    """Small subsets often have the same matrix. With many classes the draws take long, so the next metric gets them."""
    task, n_classes = stat.task, len(stat.task.classes)
    ends = np.full((len(value), 2), np.nan)
    known: dict[bytes, tuple[float, float]] = {}
    keeps_draws = stat.sampling.is_plain and len(ends) == 1 and 2 < n_classes <= _MOST_CLASSES_KEPT
    has_both_classes = n_classes == 2 and not stat.metric.is_averaged(task)
    for subset, (keys, counts) in enumerate(_matrices(stat)):
        if not len(keys) or np.isnan(value[subset]) or not np.isfinite(inflation[subset]):
            continue
        tally = Confusion(keys, counts / inflation[subset], n_classes, 1)
        matrix = keys.tobytes() + tally.counts.tobytes()
        if matrix not in known:
            possible = (tally.margins.actual[0] > 0) | has_both_classes
            batches = _batches(tally, possible, task.positive)
            if keeps_draws:
                batches = stat.tallies.memo("posterior draws", partial(list, map(cache, batches)))
            known[matrix] = _ends(stat, tally, batches, level)
        ends[subset] = known[matrix]
    return ends[:, 0], ends[:, 1]


def _matrices(stat: Linearized) -> Iterator[tuple[Array, Array]]:
    """Each subset's occupied cells, averaged over repeats and counted in rows."""
    tally, sampling = stat.tallies.confusion, stat.sampling
    size, is_occupied = tally.n_classes**2, tally.counts > 0
    test_set, cell = np.divmod(tally.keys[is_occupied], size)
    subset = test_set // sampling.n_repeats
    keys, position = renumber(subset * size + cell, sampling.n_subsets * size)
    rows = ratio(sampling.n, sampling.tested.sum(axis=-1))
    scale = rows[subset] / stat.tallies.total_weight[test_set]
    counts = np.bincount(position, tally.counts[is_occupied] * scale)
    bounds = np.searchsorted(keys, size * np.arange(1, sampling.n_subsets))
    return zip(np.split(keys % size, bounds), np.split(counts, bounds), strict=True)


def _batches(tally: Confusion, possible: Array, positive: int | None) -> list[Batch]:
    place = _places(tally, positive)
    _, truth, predicted = tally.cells
    order = np.argsort(place[truth] * len(place) + place[predicted])
    tally = Confusion(tally.keys[order], tally.counts[order], tally.n_classes, 1)
    breadth = len(tally.keys) + tally.n_classes
    total = int(np.clip(_CELLS_IN_ALL // breadth, _FEWEST_DRAWS, _DRAWS))
    sizes = batch_sizes(total, breadth)
    return [partial(_draw, tally, possible, place, count, seed) for seed, count in enumerate(sizes)]


def _places(tally: Confusion, positive: int | None) -> Array:
    """Each class's place in an order that its counts alone decide, so that its name or position changes no draw.

    Classes with equal counts differ in whom they are confused with, which each refinement mixes into their marks.
    """
    _, truth, predicted = tally.cells
    _, count_rank = np.unique_inverse(tally.counts.astype(np.float32))
    cell = mixed_bits((2 * count_rank + (truth == predicted)).astype(np.uint64))
    marks = (np.arange(tally.n_classes) == positive).astype(np.uint64)
    for _ in range(_REFINEMENTS):
        marks = mixed_bits(marks)
        of_truth, of_predicted = marks[truth], marks[predicted]
        np.add.at(marks, truth, mixed_bits(cell + of_predicted))
        np.add.at(marks, predicted, mixed_bits(~cell + of_truth))
    return np.argsort(np.argsort(marks, kind="stable"))


def _ends(stat: Linearized, tally: Confusion, batches: list[Batch], level: float) -> tuple[float, float]:
    """One end has an extra pseudo-row among the wrong cells, and the other has one among the right cells.

    Where too few draws reach a tail, the normal curve extends them. Averages of F scores are biased downwards, which
    the posterior repeats, so their upper end is raised.
    """
    metric, positive = stat.metric, stat.task.positive
    assert isinstance(metric, LabelMetric)

    def values(batch: Batch) -> list[Array]:
        return [metric.of_margins(margins, positive)[:, 0, 0] for margins in batch()]

    threads = thread_count((len(batches) - 1) * _CELLS_IN_ALL)
    plain, worse, better = np.concatenate(in_threads(values, batches, threads), axis=1)
    both = np.array([worse, better])
    tail = round((1 - level) / 2 * (len(plain) - 1))
    lows, highs = np.sort(both)[:, [tail, -1 - tail]].T
    if tail < _FEWEST_IN_A_TAIL:
        mean, half = both.mean(axis=1), z_quantile(level) * both.std(axis=1, ddof=1)
        lows, highs = np.minimum(lows, mean - half), np.maximum(highs, mean + half)
    if metric.is_averaged(stat.task):
        bias = metric.of_margins(tally.margins, positive)[0, 0] - plain.mean()
        highs = highs + 2 * max(0.0, bias)
    return float(lows.min()), float(highs.max())


def _draw(tally: Confusion, possible: Array, place: Array, count: int, seed: int) -> list[Margins]:
    """Each draw sends a class's share of the wrong pseudo-row to one other class that is in play."""
    rng = np.random.default_rng(seed)
    c = margins_of(tally, _gammas(tally.counts, count, rng))
    in_order = np.argsort(place)
    extra = _gammas(possible[in_order] / possible.sum(), count, rng)[:, None, place]
    n = c.n + extra.sum(axis=-1, keepdims=True)
    targets = in_order[possible[in_order]] if possible.sum() > 1 else in_order
    shift = rng.integers(1, max(2, len(targets)), (count, 1))
    shifted = (np.arange(len(targets)) + shift) % len(targets)
    mistaken = np.zeros_like(extra)
    mistaken[:, 0, targets] = np.take_along_axis(extra[:, 0], targets[shifted], axis=1)
    return [c, Margins(c.tp, c.fp + mistaken, c.fn + extra, n), Margins(c.tp + extra, c.fp, c.fn, n)]


def _gammas(shapes: Array, count: int, rng: np.random.Generator) -> Array:
    """By draw and shape, with the longer axis running through memory."""
    if len(shapes) > count:
        return rng.standard_gamma(shapes, (count, len(shapes)))
    return rng.standard_gamma(shapes[:, None], (len(shapes), count)).T
