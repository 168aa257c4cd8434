"""The metrics of a ranking of documents, as trec_eval defines them. Each is a mean over the queries.

Among tied documents, each is its mean over all their orders (McSherry and Najork, 2008).
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from heldout import special
from heldout.arrays import Array, marked_cells, ratio
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.mean_kind import mean_of
from heldout.metrics.tallies.entries import Entries

_NAME = re.compile(r"([a-z_]+)(?:@([1-9]\d{0,8}))?")


class Hits(NamedTuple):
    """The relevant documents that were found, by query and rank.

    Attributes
    ----------
    above, level
        The relevant documents with a higher score, and those with the same one, itself included.
    """

    query: Array
    grade: Array
    first: Array
    n_tied: Array
    above: Array
    level: Array

    def within(self, cutoff: float | Array) -> Array:
        """How many of the ranks that it may have are within the cutoff."""
        return np.asarray(np.clip(cutoff - self.first + 1, 0, self.n_tied).astype(np.intp))

    def mean_of(self, by_rank: Callable[[Array], Array], cutoff: float) -> Array:
        """The mean of a function of the rank, which is 0 beyond the cutoff."""
        totals = np.append(0, np.cumsum(by_rank(np.arange(1, (self.first + self.n_tied).max(initial=1)))))
        return np.asarray((totals[self.first - 1 + self.within(cutoff)] - totals[self.first - 1]) / self.n_tied)


def _hits(entries: Entries) -> Hits:
    def compute() -> Hits:
        ranks, ties = np.split(np.asarray(entries.predicted), 2, axis=1)
        cells = marked_cells(ranks != 0)
        keys = cells[0] * (int(ranks.max(initial=0)) + 1) + ranks[cells]
        order = keys.argsort()
        keys, cells = keys[order], (cells[0][order], cells[1][order])
        start, end = np.searchsorted(keys, keys), np.searchsorted(keys, keys, "right")
        above = start - np.searchsorted(cells[0], cells[0])
        return Hits(cells[0], entries.truth[cells], ranks[cells], ties[cells], above, end - start)

    return entries.unweighted_memo(Hits, compute)


def _n_relevant(entries: Entries) -> Array:
    return entries.unweighted_memo(_n_relevant, lambda: np.asarray(np.count_nonzero(entries.truth, axis=1)))


def _by_query(entries: Entries, of_hits: Array) -> Array:
    return np.bincount(_hits(entries).query, of_hits, len(entries))


def _found(entries: Entries, cutoff: float | Array) -> Array:
    hits = _hits(entries)
    return _by_query(entries, hits.within(cutoff) / hits.n_tied)


def _precision(entries: Entries, cutoff: float) -> Array:
    return _found(entries, cutoff) / cutoff


def _best_precision(entries: Entries, cutoff: float) -> Array:
    return np.asarray(np.minimum(_n_relevant(entries), cutoff) / cutoff)


def _recall(entries: Entries, cutoff: float) -> Array:
    return ratio(_found(entries, cutoff), _n_relevant(entries))


def _best_recall(entries: Entries, cutoff: float) -> Array:
    return ratio(np.minimum(_n_relevant(entries), cutoff), _n_relevant(entries))


def _r_precision(entries: Entries, cutoff: float) -> Array:
    return ratio(_found(entries, _n_relevant(entries)[_hits(entries).query]), _n_relevant(entries))


def _discount(rank: Array) -> Array:
    return np.asarray(1 / np.log2(rank + 1))


def _ndcg(entries: Entries, cutoff: float) -> Array:
    """The gain is the grade itself."""
    hits, depth = _hits(entries), int(min(cutoff, entries.truth.shape[1]))
    ideal = entries.truth[:, :depth] @ _discount(np.arange(1, depth + 1))
    return ratio(_by_query(entries, hits.grade * hits.mean_of(_discount, cutoff)), ideal)


def _average_precision(entries: Entries, cutoff: float) -> Array:
    hits = _hits(entries)
    reciprocal = hits.mean_of(lambda rank: 1 / rank, cutoff)
    # Each tied document ahead of it is relevant with this chance.
    chance = (hits.level - 1) / np.maximum(hits.n_tied - 1, 1)
    of_ties = chance * (hits.within(cutoff) / hits.n_tied - hits.first * reciprocal)
    return ratio(_by_query(entries, (hits.above + 1) * reciprocal + of_ties), _n_relevant(entries))


def _first_hits(entries: Entries, cutoff: float) -> tuple[Array, Array, Array]:
    """Each rank that a query's first relevant document may have, with the query and the chance."""
    hits = _hits(entries)
    top = np.flatnonzero(np.diff(hits.query, prepend=-1))
    n_ranks = np.minimum(hits.within(cutoff), hits.n_tied - hits.level + 1)[top]
    hit, ahead = np.repeat(top, n_ranks), np.arange(n_ranks.sum()) - np.repeat(n_ranks.cumsum() - n_ranks, n_ranks)

    def log_ways(n: Array, k: Array) -> Array:
        return np.asarray(special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1))

    n_tied, level = hits.n_tied[hit], hits.level[hit]
    chance = np.exp(log_ways(n_tied - 1 - ahead, level - 1) - log_ways(n_tied, level))
    return hits.query[hit], hits.first[hit] + ahead, chance


def _reciprocal_rank(entries: Entries, cutoff: float) -> Array:
    query, rank, chance = _first_hits(entries, cutoff)
    return np.bincount(query, chance / rank, len(entries))


def _success(entries: Entries, cutoff: float) -> Array:
    query, _, chance = _first_hits(entries, cutoff)
    return np.bincount(query, chance, len(entries))


_OfQueries = Callable[[Entries, float], Array]


class _Measure(NamedTuple):
    title: str
    meaning: str
    formula: _OfQueries
    best: _OfQueries | None = None  # its best value, if that can be under 1


_MEASURES = {
    "ndcg": _Measure("nDCG", "how near the order is to ideal, which is 1", _ndcg),
    "precision": _Measure("precision", "share of the top results that are relevant", _precision, _best_precision),
    "recall": _Measure("recall", "share of the relevant ones that it finds", _recall, _best_recall),
    "map": _Measure("MAP", "relevant results come early; 1 is best", _average_precision, _best_recall),
    "mrr": _Measure("MRR", "1 / rank of the first relevant result", _reciprocal_rank),
    "success": _Measure("success", "share of queries with a relevant result", _success),
    "r_precision": _Measure("R-precision", "precision at the number that are relevant", _r_precision),
}


@dataclass(frozen=True)
class _AtCutoff:
    formula: _OfQueries
    cutoff: float

    def __call__(self, entries: Entries) -> Array:
        """A query with nothing relevant scores 0."""
        return np.asarray(np.nan_to_num(self.formula(entries, self.cutoff)).clip(0, 1))


def search_metric(name: str) -> Metric | None:
    """Such as "map" or "ndcg@10"."""
    if not (parts := _NAME.fullmatch(name)) or parts[1] not in _MEASURES:
        return None
    if parts[1] in ("precision", "success") and not parts[2]:
        raise InputError(f'Say how many documents count, as in "{name}@10".')
    if parts[1] == "r_precision" and parts[2]:
        raise InputError("r_precision takes no cutoff, as that is each query's number of relevant documents.")
    (title, meaning, formula, best), cutoff = _MEASURES[parts[1]], float(parts[2] or np.inf)
    title, reach = name.replace(parts[1], title), best and _AtCutoff(best, cutoff)
    return mean_of(_AtCutoff(formula, cutoff), name, reach=reach, needs="ranks", title=title, meaning=meaning)
