"""Tuned ways to fill a tally from long arrays. None of them knows a metric."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, pick
from heldout.blocks import dot, in_blocks
from heldout.metrics.tallies.confusion import Confusion, full_matrix
from heldout.metrics.tallies.sorting import sort
from heldout.threads import in_threads, thread_count

_CACHE_SIZED = 2**15
_MOST_DENSE_CLASSES = 50


def binary_counts(is_actual: Array, is_called: Array, weight: Array | None) -> Array:
    """The cells 00, 01, 10 and 11. A sum of weights is never found by subtracting, so an empty cell is exactly 0."""
    if weight is not None:
        cells = (~(is_actual | is_called), is_called > is_actual, is_actual > is_called, is_actual & is_called)
        return np.array([dot(cell.astype(np.float64), weight) for cell in cells])
    actual, called, both = (np.count_nonzero(flags) for flags in (is_actual, is_called, is_actual & is_called))
    return np.array([len(is_actual) - actual - called + both, called - both, actual - both, both], np.float64)


def counted_densely(truth: Array, predicted: Array, weight: Array | None, n_classes: int) -> Confusion | None:
    """One confusion matrix, a block of rows at a time. None if finding the cells that occur would be quicker."""

    def of_two(rows: slice) -> Array:
        return binary_counts(truth[rows] != 0, predicted[rows] != 0, pick(weight, rows))

    def of_several(rows: slice) -> Array:
        return np.bincount(n_classes * truth[rows].astype(np.int16) + predicted[rows], minlength=n_classes**2)

    if n_classes == 2 and (weight is None or weight.ndim == 1):
        return full_matrix(np.add.reduce(in_blocks(of_two, len(truth))))
    if weight is not None or n_classes > _MOST_DENSE_CLASSES:
        return None
    counts = np.add.reduce(in_blocks(of_several, len(truth)), dtype=np.float64)
    keys = np.flatnonzero(counts)
    return Confusion(keys, counts[keys], n_classes, 1)


def sorted_by_class(is_positive: Array, scores: Array) -> list[Array]:
    """The scores of the positives and of the negatives, each rising."""
    return list(map(sort, in_threads(scores.compress, [is_positive, ~is_positive], thread_count(len(scores)))))


def negatives_under(positives: Array, negatives: Array) -> tuple[Array, Array]:
    """For each rising positive score, how many rising negative scores are lower, and how many are not higher."""

    def search_nearby(piece: Array) -> tuple[Array, Array]:
        start, stop = negatives.searchsorted(piece[0]), negatives.searchsorted(piece[-1], "right")
        lower, upto = negatives_under(piece, negatives[start:stop])
        return lower + start, upto + start

    if len(positives) > _CACHE_SIZED:
        pieces = np.split(positives, range(_CACHE_SIZED, len(positives), _CACHE_SIZED))
        threads = thread_count(len(positives))
        lowers, uptos = zip(*in_threads(search_nearby, pieces, threads), strict=True)
        return np.concatenate(lowers), np.concatenate(uptos)
    lower = negatives.searchsorted(positives)
    any_ties = len(negatives) and np.count_nonzero(negatives.take(lower, mode="clip") == positives)
    return lower, negatives.searchsorted(positives, "right") if any_ties else lower


class PairCounts(NamedTuple):
    """As much of a ranked tally as counts pairs."""

    concordant: Array
    pairs: Array


def pair_counts(is_positive: Array, scores: Array) -> PairCounts:
    positives, negatives = sorted_by_class(is_positive, scores)
    lower, upto = negatives_under(positives, negatives)
    concordant = int(lower.sum()) if upto is lower else (int(lower.sum()) + int(upto.sum())) / 2
    return PairCounts(np.array([concordant], np.float64), np.array([len(positives) * len(negatives)], np.float64))
