"""Tuned ways to fill a tally from large two-class arrays. None of them knows a metric."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from heldout.arrays import Array

T = TypeVar("T")
U = TypeVar("U")
_CACHE_SIZED = 2**15
_FEWEST_FOR_THREADS = 300_000
_MOST_THREADS = 8


def thread_count(size: int) -> int:
    """How many threads work on this many values is worth. joblib sets OMP_NUM_THREADS in its workers."""
    if size < _FEWEST_FOR_THREADS:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, _MOST_THREADS, int(limit) if limit.isdigit() else cores))


def in_threads(work: Callable[[T], U], items: Sequence[T], threads: int) -> list[U]:
    """`map`, on threads that end with the call, so that forking stays safe."""
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def _stretches(size: int, count: int) -> list[slice]:
    return [slice(size * part // count, size * (part + 1) // count) for part in range(count)]


def _as_flags(values: Array) -> Array | None:
    """Integers or booleans as booleans, or None if any is neither 0 nor 1."""
    if values.dtype.kind == "b":
        return values
    return values.astype(bool) if 0 <= np.bitwise_or.reduce(values) <= 1 else None


def binary_counts(truth: Array, predicted: Array) -> Array | None:
    """The cells 00, 01, 10 and 11 of two arrays of 0 and 1, or None if either holds anything else."""

    def count(stretch: slice) -> tuple[int, int, int] | None:
        actual = called = both = 0
        for start in range(stretch.start, stretch.stop, _CACHE_SIZED * 4):
            piece = slice(start, min(start + _CACHE_SIZED * 4, stretch.stop))
            is_actual, is_called = _as_flags(truth[piece]), _as_flags(predicted[piece])
            if is_actual is None or is_called is None:
                return None
            actual += int(np.count_nonzero(is_actual))
            called += int(np.count_nonzero(is_called))
            both += int(np.count_nonzero(is_actual & is_called))
        return actual, called, both

    threads = thread_count(len(truth) // 4)
    parts = [part for part in in_threads(count, _stretches(len(truth), threads), threads) if part is not None]
    if len(parts) < threads:
        return None
    actual, called, both = map(sum, zip(*parts, strict=True))
    return np.array([len(truth) - actual - called + both, called - both, actual - both, both], dtype=np.float64)


def sorted_by_class(is_positive: Array, scores: Array) -> list[Array]:
    """The scores of the positives and of the negatives, each rising."""

    def sort(mask: Array) -> Array:
        chosen = scores.compress(mask)
        chosen.sort()
        return chosen

    return in_threads(sort, [is_positive, ~is_positive], thread_count(len(scores)))


def negatives_under(positives: Array, negatives: Array) -> tuple[Array, Array]:
    """For each rising positive score, how many rising negative scores are lower, and how many are not higher."""
    if len(positives) > _CACHE_SIZED:
        pieces = [positives[start : start + _CACHE_SIZED] for start in range(0, len(positives), _CACHE_SIZED)]
        found = in_threads(lambda piece: _search_nearby(piece, negatives), pieces, thread_count(len(positives)))
        return np.concatenate([lower for lower, _ in found]), np.concatenate([upto for _, upto in found])
    lower = negatives.searchsorted(positives)
    any_ties = len(negatives) and np.count_nonzero(negatives.take(lower, mode="clip") == positives)
    return lower, negatives.searchsorted(positives, "right") if any_ties else lower


def _search_nearby(positives: Array, negatives: Array) -> tuple[Array, Array]:
    start, stop = negatives.searchsorted(positives[0]), negatives.searchsorted(positives[-1], "right")
    lower, upto = negatives_under(positives, negatives[start:stop])
    return lower + start, upto + start


class PairCounts(NamedTuple):
    """As much of a ranked tally as counts pairs."""

    concordant: Any
    pairs: Any


def pair_counts(truth: Array, scores: Array) -> PairCounts | None:
    """The pair counts for a truth of 0 and 1, or None if it holds anything else or a score is NaN."""
    if (is_positive := _as_flags(truth)) is None:
        return None
    positives, negatives = sorted_by_class(is_positive, scores)
    if not len(positives) or not len(negatives) or positives[-1] != positives[-1] or negatives[-1] != negatives[-1]:
        return None
    lower, upto = negatives_under(positives, negatives)
    concordant = int(lower.sum()) if upto is lower else (int(lower.sum()) + int(upto.sum())) / 2
    return PairCounts(concordant, len(positives) * len(negatives))
