"""Where a few documents rank among those of their query, without ordering the rows themselves."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.data.table import Coded
from heldout.threads import in_threads, thread_count

_SLOT_BITS, _GOLDEN_RATIO = 20, np.uint64(0x9E3779B97F4A7C15)
_ROWS_AT_ONCE = 2**16


class Ranks(NamedTuple):
    """For each document: the first rank that its score has, from 1, and how many documents share that score."""

    first: Array
    n_tied: Array


def ranks_of(wanted: Array, query: Array, scores: Array) -> Ranks:
    """`wanted` are rows, and `query` numbers the queries from 0. Higher scores come first, and NaN is not ranked."""
    sizes = np.bincount(query)
    starts_run = np.flatnonzero(np.append(True, query[1:] != query[:-1]))
    if len(starts_run) == np.count_nonzero(sizes):  # each query's rows are together already
        falling, starts = -scores, np.zeros_like(sizes)
        starts[query[starts_run]] = starts_run
    else:
        falling, starts = -scores[stable_order(query, len(sizes))], sizes.cumsum() - sizes
    _sort_each(falling, starts, sizes)
    start, size, own = starts[query[wanted]], sizes[query[wanted]], -scores[wanted]
    above, not_below = (_count(falling, start, size, own, test) for test in (np.less, np.less_equal))
    return Ranks(above + 1, not_below - above)


def _sort_each(values: Array, starts: Array, sizes: Array) -> None:
    """Stretches of one size are sorted together, as the rows of a matrix."""
    distinct = np.unique(sizes[sizes > 0])
    if len(distinct) == 1:
        threads = thread_count(len(values))
        in_threads(lambda rows: rows.sort(axis=1), np.array_split(values.reshape(-1, distinct[0]), threads), threads)
        return

    def sort(size: int) -> None:
        places = starts[sizes == size, None] + np.arange(size)
        values[places] = np.sort(values[places], axis=1)

    in_threads(sort, distinct.tolist(), thread_count(len(values)))


def _count(rising: Array, start: Array, size: Array, bound: Array, test: np.ufunc) -> Array:
    """How many values of each stretch pass the test against its bound, by bisection."""
    count = np.zeros_like(start)
    for power in reversed(range(int(size.max(initial=0)).bit_length())):
        tried = count + (1 << power)
        passes = (tried <= size) & test(rising[start + np.minimum(tried, size) - 1], bound)
        count = np.where(passes, tried, count)
    return count


def places_within(keys: Array, order: Array) -> Array:
    """For each key, how many equal ones come before it in `order`, which sorts them."""
    rising, places = keys[order], np.empty(len(keys), np.intp)
    places[order] = np.arange(len(keys)) - np.searchsorted(rising, rising)
    return places


def _near_ties(tied: Array, query: Array, scores: Array) -> Array:
    """The rows with the query and score of any of these, and a few others that a table of hashes cannot tell apart."""

    def slots(rows: Array | slice) -> Array:
        bits = (scores[rows].astype(np.float64) + 0.0).view(np.uint64) + query[rows].astype(np.uint64)
        return np.asarray((bits * _GOLDEN_RATIO) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)

    is_taken = np.zeros(2**_SLOT_BITS, bool)
    is_taken[slots(tied)] = True
    starts = range(0, len(scores), _ROWS_AT_ONCE)
    return np.concatenate([at + np.flatnonzero(is_taken[slots(slice(at, at + _ROWS_AT_ONCE))]) for at in starts])


def without_ties(ranks: Ranks, wanted: Array, query: Array, scores: Array, document: Coded) -> Ranks:
    """Of equal scores the document whose id is last as text comes first, as in trec_eval."""
    if not len(tied := wanted[ranks.n_tied > 1]):
        return ranks
    rows = _near_ties(tied, query, scores)
    shared, score = np.unique_inverse(scores[rows])
    tie = query[rows].astype(np.int64) * len(shared) + score
    codes, position = np.unique_inverse(document.codes[rows])
    as_text = np.array([str(document.levels[code]) for code in codes.tolist()])
    ahead = places_within(tie, np.lexsort((-as_text.argsort().argsort()[position], tie)))
    first = ranks.first.copy()
    first[ranks.n_tied > 1] += ahead[np.searchsorted(rows, tied)]
    return Ranks(first, np.minimum(ranks.n_tied, 1))
