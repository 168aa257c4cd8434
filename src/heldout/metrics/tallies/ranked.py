"""The ranked tally: the weight of positives and negatives at each score, from the highest score down."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, pick, spread_to, stable_order, sum_by
from heldout.metrics.tallies.kernels import negatives_under, sorted_by_class

Slopes = tuple[Array, Array]
"""Of a metric, in each cell's positive and negative weight."""


@dataclass(frozen=True)
class Ranked:
    """Cells lie along the last axis, block after block. A block is a test set, or one of its folds.

    It has a `score` only where every distinct score has its own cell.
    """

    pos: Array
    neg: Array
    score: Array | None = None
    block: Array | None = None
    n_blocks: int = 1

    def occupied(self, block: int = 0) -> "Ranked":
        """One block's cells that have any weight."""
        cells = slice(None) if self.block is None else slice(*np.searchsorted(self.block, [block, block + 1]))
        kept = self.pos[cells] + self.neg[cells] > 0
        return Ranked(self.pos[cells][kept], self.neg[cells][kept], self.scores[cells][kept])

    @property
    def scores(self) -> Array:
        assert self.score is not None
        return self.score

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
        return self.positives * self.negatives

    @cached_property
    def concordant(self) -> Array:
        """The weight of pairs in which the positive has the higher score. A tie counts half."""
        return self.total(self.neg * (self.tp - self.pos / 2))


@dataclass(frozen=True)
class RankedCells:
    """Where each entry goes: slot 2c holds cell c's negatives, and slot 2c + 1 its positives."""

    slot: Array
    n_cells: int
    score: Array | None
    block: Array | None
    n_blocks: int

    def tally(self, weight: Array | None) -> Ranked:
        size = 2 * self.n_cells
        counts = 1.0 * np.bincount(self.slot, minlength=size) if weight is None else sum_by(self.slot, weight, size)
        return Ranked(counts[..., 1::2], counts[..., ::2], self.score, self.block, self.n_blocks)


def ranked_cells(
    is_positive: Array, scores: Array, order: Array, block: Array | None, n_blocks: int, *, every_score: bool
) -> RankedCells:
    """`order` is that of falling scores. Runs of negatives share a cell, unless `every_score`."""
    starts_block = np.zeros(len(order), dtype=bool)
    if block is not None:
        order = order[stable_order(block[order], n_blocks)]
        block = block[order]
        starts_block[1:] = block[1:] != block[:-1]
    scores, is_positive = scores[order], is_positive[order]
    starts_cell = np.ones(len(order), dtype=bool)
    starts_cell[1:] = (scores[1:] != scores[:-1]) | starts_block[1:]
    if not every_score:
        first = np.flatnonzero(starts_cell)
        has_positive = np.logical_or.reduceat(is_positive, first)
        starts_cell[first[1:]] = has_positive[1:] | has_positive[:-1] | starts_block[first[1:]]
    cell = np.cumsum(starts_cell) - 1
    slot = np.empty_like(cell)
    slot[order] = 2 * cell + is_positive
    cell_scores = scores[starts_cell] if every_score else None
    return RankedCells(slot, int(cell[-1]) + 1, cell_scores, pick(block, starts_cell), n_blocks)


def slots_in(tally: Ranked, is_positive: Array, order: Array) -> Array:
    """Each entry's slot, as in `RankedCells`, in a tally that counts them. `order` is that of falling scores."""
    slot = np.empty(len(order), np.intp)
    slot[order] = np.repeat(np.arange(0, 2 * len(tally.pos), 2), (tally.pos + tally.neg).astype(np.intp))
    slot += is_positive
    return slot


def complement(scores: Array) -> Array:
    """The other class's score."""
    are_probabilities = scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1
    return 1 - scores.astype(np.float64) if are_probabilities else -scores


def ranked_by_sorting(is_positive: Array, scores: Array) -> Ranked:
    """Sorting each class's scores is several times faster than finding the order of all of them."""
    positives, negatives = sorted_by_class(is_positive, scores)
    first = np.flatnonzero(np.append(True, positives[1:] != positives[:-1])[: len(positives)])
    # The cells rise: a gap of negatives, those tied with the lowest positive, a gap, and so on.
    lower, upto = negatives_under(positives[first], negatives)
    pos, neg = np.zeros((2, 2 * len(first) + 1))
    neg[1::2], neg[:-1:2], neg[-1] = upto - lower, lower, len(negatives)
    neg[2::2] -= upto
    pos[1::2] = np.diff(first, append=len(positives))
    occupied = np.flatnonzero(np.logical_or(pos, neg))[::-1]
    return Ranked(pos[occupied], neg[occupied])
