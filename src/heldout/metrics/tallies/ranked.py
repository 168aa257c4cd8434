"""The ranked tally: the weight of positives and negatives at each score, from the highest score down."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from heldout.arrays import Array, renumber, spread_to, stable_order, sum_by
from heldout.metrics.tallies.entries import Entries, complement, count_by
from heldout.metrics.tallies.kernels import negatives_under, sorted_by_class

_FEWEST_TO_SORT_BY_CLASS = 5000


@dataclass(frozen=True)
class Ranked:
    """Cells lie along the last axis, block after block. A block is a pool, or one fold of a pool."""

    pos: Array
    neg: Array
    score: Array | None = None  # only where every distinct score has its own cell
    block: Array | None = None
    n_blocks: int = 1

    def __add__(self, other: "Ranked") -> "Ranked":
        assert self.score is not None and other.score is not None and self.n_blocks == 1
        falling, cell = np.unique(-np.concatenate([self.score, other.score]), return_inverse=True)
        pos, neg = (np.bincount(cell, np.concatenate(pair)) for pair in ((self.pos, other.pos), (self.neg, other.neg)))
        return Ranked(pos, neg, -falling)

    def total(self, values: Array) -> Array:
        """The sum of one value a cell, in each block."""
        return sum_by(self.block, values, self.n_blocks)

    def per_cell(self, values: Array) -> Array:
        """Each cell gets its block's value."""
        return spread_to(self.block, values)

    def running(self, values: Array) -> Array:
        """The sum over a cell and those above it in its block."""
        sums = np.cumsum(values, axis=-1)
        if self.block is None:
            return sums
        first = np.searchsorted(self.block, np.arange(self.n_blocks)).clip(max=len(self.block) - 1)
        return np.asarray(sums - (sums[..., first] - values[..., first])[..., self.block])

    def remaining(self, values: Array) -> Array:
        """The sum over a cell and those below it in its block."""
        return np.asarray(self.per_cell(self.total(values)) - self.running(values) + values)

    @cached_property
    def positives(self) -> Array:
        return self.total(self.pos)

    @cached_property
    def negatives(self) -> Array:
        return self.total(self.neg)

    @cached_property
    def tp(self) -> Array:
        return self.running(self.pos)

    @cached_property
    def fp(self) -> Array:
        return self.running(self.neg)

    @property
    def pairs(self) -> Array:
        return np.asarray(self.positives * self.negatives)

    @property
    def concordant(self) -> Array:
        """The weight of pairs in which the positive has the higher score. A tie counts half."""
        return self.total(self.neg * (self.tp - self.pos / 2))


@dataclass(frozen=True)
class _Cells:
    """Where each entry goes: slot 2c holds cell c's negatives, and slot 2c + 1 its positives."""

    slot: Array
    n_cells: int
    score: Array | None
    block: Array | None
    n_blocks: int

    def tally(self, weight: Array | None) -> Ranked:
        counts = count_by(self.slot, weight, 2 * self.n_cells, len(self.slot))
        return Ranked(counts[..., 1::2], counts[..., ::2], self.score, self.block, self.n_blocks)


def ranked(entries: Entries, *, every_score: bool = False) -> Ranked:
    """A two-class problem's tally with one block a pool. Runs of negatives share a cell, unless `every_score`."""

    def fill() -> Ranked:
        if given := _given(entries):
            return given[0]
        simple = entries.weight is None and entries.pool is None and not every_score
        if simple and len(entries) >= _FEWEST_TO_SORT_BY_CLASS:
            return _sorted_by_class(entries)
        return _pool_cells(entries, every_score).tally(entries.weight)

    return entries.tallied((Ranked, every_score), fill)


def ranked_with_slots(entries: Entries, *, every_score: bool = False) -> tuple[Ranked, Array]:
    """The tally, and each entry's slot in it: twice its cell, plus 1 for a positive."""
    if given := _given(entries):
        return given[0], given[1]()
    cells = _pool_cells(entries, every_score)
    return entries.tallied(("with slots", every_score), lambda: cells.tally(entries.weight)), cells.slot


def use_ranked(entries: Entries, tally: Ranked, slots: Callable[[], Array]) -> None:
    """Make the entries answer with a tally of more entries than themselves, in which they have these slots."""
    entries.use({"given ranking": (tally, cache(slots))})


def _given(entries: Entries) -> tuple[Ranked, Callable[[], Array]] | None:
    def of_the_other_class() -> tuple[Ranked, Callable[[], Array]] | None:
        if (given := entries.inherited(_given, lambda *_: None)) is None:
            return None
        tally, slots = given
        cells = np.arange(len(tally.pos)).reshape(tally.n_blocks, -1)[:, ::-1].ravel()
        assert tally.score is not None
        mirrored = replace(tally, pos=tally.neg[cells], neg=tally.pos[cells], score=complement(tally.score)[cells])
        return mirrored, lambda: 2 * cells[slots() // 2] + 1 - slots() % 2

    return entries.tallied("given ranking", of_the_other_class)


def ranked_within_folds(entries: Entries) -> tuple[Ranked, Array]:
    """The tally with one block for each fold of each pool, and each block's pool."""

    def blocks() -> tuple[_Cells, Array]:
        assert entries.fold is not None
        n_folds = int(entries.fold.max()) + 1
        keys = entries.fold if entries.pool is None else entries.pool * n_folds + entries.fold
        distinct, block = renumber(keys, entries.n_pools * n_folds)
        return _cells(entries, block, len(distinct), every_score=False), distinct // n_folds

    cells, pool = entries.prepared("fold cells", blocks)
    return entries.tallied("within folds", lambda: cells.tally(entries.row_weight)), pool


def _pool_cells(entries: Entries, every_score: bool) -> _Cells:
    return entries.prepared((_Cells, every_score), lambda: _cells(entries, entries.pool, entries.n_pools, every_score))


def _cells(entries: Entries, block: Array | None, n_blocks: int, every_score: bool) -> _Cells:
    scores = entries.scores
    assert scores is not None
    order = entries.prepared("falling scores", lambda: np.argsort(scores)[::-1])
    if block is not None:
        order = order[stable_order(block[order], n_blocks)]
        block = block[order]
    score, is_positive = scores[order], (entries.truth == entries.positive)[order]
    starts = np.ones(len(order), dtype=bool)
    starts[1:] = score[1:] != score[:-1]
    new_block = np.zeros(len(order), dtype=bool)
    if block is not None:
        new_block[1:] = block[1:] != block[:-1]
        starts |= new_block
    if not every_score:
        first = np.flatnonzero(starts)
        has_positive = np.logical_or.reduceat(is_positive, first)
        starts[first[1:]] = has_positive[1:] | has_positive[:-1] | new_block[first[1:]]
    cell = np.cumsum(starts) - 1
    slot = np.empty_like(cell)
    slot[order] = 2 * cell + is_positive
    cell_block = None if block is None else block[starts]
    return _Cells(slot, int(cell[-1]) + 1, score[starts] if every_score else None, cell_block, n_blocks)


def _sorted_by_class(entries: Entries) -> Ranked:
    """Sorting each class's scores is several times faster than finding the order of all of them."""
    assert entries.scores is not None
    positives, negatives = sorted_by_class(entries.truth == entries.positive, entries.scores)
    first = np.flatnonzero(np.concatenate([[True], positives[1:] != positives[:-1]])[: len(positives)])
    # Rising edges of the negatives: a gap, those tied with the lowest positive, a gap, and so on.
    edges = np.zeros(2 * len(first) + 2, dtype=np.intp)
    edges[1:-1:2], edges[2:-1:2] = negatives_under(positives[first], negatives)
    edges[-1] = len(negatives)
    neg = np.diff(edges)
    pos = np.zeros(len(neg))
    pos[1::2] = np.diff(first, append=len(positives))
    occupied = np.flatnonzero(np.logical_or(pos, neg))[::-1]
    return Ranked(pos[occupied], neg[occupied].astype(np.float64))
