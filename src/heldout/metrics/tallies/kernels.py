"""Tuned ways to fill a tally from large two-class arrays. None of them knows a metric."""

import math
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, as_flags
from heldout.threads import in_threads, thread_count

_CACHE_SIZED = 2**15
_COUNTED_AT_ONCE = 2**17


def binary_counts(truth: Array, predicted: Array) -> Array | None:
    """The cells 00, 01, 10 and 11 of two arrays of 0 and 1, or None if either holds anything else."""

    def count(start: int) -> list[np.intp] | None:
        rows = slice(start, start + _COUNTED_AT_ONCE)
        is_actual, is_called = as_flags(truth[rows]), as_flags(predicted[rows])
        if is_actual is None or is_called is None:
            return None
        return [np.count_nonzero(flags) for flags in (is_actual, is_called, is_actual & is_called)]

    starts = range(0, max(1, len(truth)), _COUNTED_AT_ONCE)
    counts = list(filter(None, in_threads(count, starts, thread_count(len(truth) // 4))))
    if len(counts) < len(starts):
        return None
    actual, called, both = map(sum, zip(*counts, strict=True))
    neither = len(truth) - actual - called + both
    return np.array([neither, called - both, actual - both, both], dtype=np.float64)


def sorted_by_class(is_positive: Array, scores: Array) -> list[Array]:
    """The scores of the positives and of the negatives, each rising."""

    def sort(mask: Array) -> Array:
        chosen = scores.compress(mask)
        chosen.sort()
        return chosen

    return in_threads(sort, [is_positive, ~is_positive], thread_count(len(scores)))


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

    concordant: Array | float
    pairs: Array | int


def pair_counts(truth: Array, scores: Array) -> PairCounts | None:
    """The pair counts for a truth of 0 and 1, or None if it holds anything else or a score is NaN."""
    if (is_positive := as_flags(truth)) is None:
        return None
    positives, negatives = sorted_by_class(is_positive, scores)
    if not len(positives) or not len(negatives) or math.isnan(positives[-1]) or math.isnan(negatives[-1]):
        return None
    lower, upto = negatives_under(positives, negatives)
    concordant = int(lower.sum()) if upto is lower else (int(lower.sum()) + int(upto.sum())) / 2
    return PairCounts(concordant, len(positives) * len(negatives))
