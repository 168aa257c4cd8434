"""The ranked tally: the weight of positives and negatives at each score, from the highest score down."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, pick, spread_to, stable_order, sum_by
from heldout.blocks import in_blocks, row_by_row, taken
from heldout.metrics.tallies.kernels import negatives_under, sorted_by_class

_FEWEST_TO_SORT_BY_CLASS = 5000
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
        pos, neg, scores = self.pos[cells], self.neg[cells], self.scores[cells]
        kept = row_by_row(np.logical_or, pos, neg)
        return Ranked(pos, neg, scores) if kept.all() else Ranked(pos[kept], neg[kept], scores[kept])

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
        sums = np.add.accumulate(values, axis=-1)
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
    """The cells that the entries go into. `is_positive` and `starts_cell` are in the entries' `order`."""

    order: Array
    is_positive: Array
    starts_cell: Array
    score: Array | None
    block: Array | None
    n_blocks: int

    @property
    def _slots_in_order(self) -> Array:
        slots = np.cumsum(self.starts_cell, dtype=np.intp)
        return row_by_row(lambda cells, is_positive: 2 * cells - 2 + is_positive, slots, self.is_positive)

    @cached_property
    def slot(self) -> Array:
        """Each entry's: slot 2c holds cell c's negatives, and slot 2c + 1 its positives."""
        return _by_entry(self._slots_in_order, self.order)

    def tally(self, weight: Array | None) -> Ranked:
        n_cells = int(np.count_nonzero(self.starts_cell))
        if weight is not None and weight.ndim > 1:
            counts = sum_by(self.slot, weight, 2 * n_cells)
        elif n_cells < len(self.order):
            in_order = None if weight is None else taken(weight, self.order)
            counts = np.bincount(self._slots_in_order, in_order, 2 * n_cells).astype(np.float64, copy=False)
        else:
            whole = 1.0 if weight is None else taken(weight, self.order)
            pos = whole * self.is_positive
            return Ranked(pos, whole - pos, self.score, self.block, self.n_blocks)
        return Ranked(counts[..., 1::2], counts[..., ::2], self.score, self.block, self.n_blocks)


def ranked_cells(
    is_positive: Array, order: Array, falling: Array, block: Array | None, n_blocks: int, *, every_score: bool
) -> RankedCells:
    """`order` and `falling` are as from `falling_order`. Runs of negatives share a cell, unless `every_score`."""
    if block is not None:
        by_block = stable_order(taken(block, order), n_blocks)
        order, falling = taken(order, by_block), taken(falling, by_block)
        block = np.repeat(np.arange(n_blocks), np.bincount(block, minlength=n_blocks))
    is_positive, starts_cell = taken(is_positive, order), _starts_run(falling)
    starts_block = None if block is None else _starts_run(block)
    if starts_block is not None:
        starts_cell |= starts_block
    if not every_score:
        starts_cell &= _borders_on_a_positive(is_positive, starts_cell)
        starts_cell = starts_cell if starts_block is None else starts_cell | starts_block
    cells = None if starts_cell.all() else np.flatnonzero(starts_cell)
    score = pick(falling, cells) if every_score else None
    return RankedCells(order, is_positive, starts_cell, score, pick(block, cells), n_blocks)


def _starts_run(values: Array) -> Array:
    starts = np.empty(len(values), dtype=bool)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def _borders_on_a_positive(is_positive: Array, starts_cell: Array) -> Array:
    """For an entry that starts a cell: whether that or the one before holds a positive, or it is the first."""
    first = slice(None) if starts_cell.all() else np.flatnonzero(starts_cell)
    has_positive = is_positive if isinstance(first, slice) else np.logical_or.reduceat(is_positive, first)
    borders = np.zeros(len(is_positive), dtype=bool)
    borders[first] = np.append(True, has_positive[1:] | has_positive[:-1])
    return borders


def _by_entry(in_order: Array, order: Array) -> Array:
    values = np.empty_like(in_order)
    in_blocks(lambda rows: values.put(order[rows], in_order[rows]), len(order))
    return values


def slots_in(tally: Ranked, is_positive: Array, order: Array) -> Array:
    """Each entry's slot, as in `RankedCells`, in a tally that counts them. `order` is that of falling scores."""
    slot = _by_entry(np.repeat(np.arange(0, 2 * len(tally.pos), 2), (tally.pos + tally.neg).astype(np.intp)), order)
    slot += is_positive
    return slot


def complement(scores: Array) -> Array:
    """The other class's score."""
    are_probabilities = scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1
    return np.subtract(1, scores, dtype=np.float64) if are_probabilities else -scores


def sorts_by_class(n_entries: int, weight: Array | None, *, every_score: bool) -> bool:
    """Whether `ranked_by_sorting` serves one test set, and is quicker. It keeps neither weights nor scores."""
    return weight is None and not every_score and n_entries >= _FEWEST_TO_SORT_BY_CLASS


def ranked_by_sorting(is_positive: Array, scores: Array) -> Ranked:
    """Sorting each class's scores is several times faster than finding the order of all of them."""
    positives, negatives = sorted_by_class(is_positive, scores)
    first = np.flatnonzero(_starts_run(positives))
    # The cells rise: a gap of negatives, those tied with the lowest positive, a gap, and so on.
    lower, upto = negatives_under(positives[first], negatives)
    pos, neg = np.zeros((2, 2 * len(first) + 1))
    neg[1::2], neg[:-1:2], neg[-1] = upto - lower, lower, len(negatives)
    neg[2::2] -= upto
    pos[1::2] = np.diff(first, append=len(positives))
    occupied = np.flatnonzero(np.logical_or(pos, neg))[::-1]
    return Ranked(pos[occupied], neg[occupied])
