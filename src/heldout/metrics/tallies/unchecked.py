"""Tallies of columns as the caller gave them, which are checked in the same pass that sums them.

They serve the plain functions on ordinary input: numbers, or a truth of 0 and 1. Anything else raises `UnusualRows`,
and is left to the checks that can say what is wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from heldout.arrays import Array, as_flags
from heldout.blocks import extent, in_blocks, row_by_row
from heldout.data.task import Task
from heldout.metrics.tallies.confusion import Confusion, full_matrix
from heldout.metrics.tallies.entries import Entries, Tallies, Term
from heldout.metrics.tallies.kernels import PairCounts, binary_counts, pair_counts
from heldout.metrics.tallies.ranked import Ranked, ranked_by_sorting, ranked_cells, sorts_by_class
from heldout.metrics.tallies.sorting import falling_order

_ROWS_FOR_A_CENTRE = 1000


class UnusualRows(Exception):
    """The rows need the full checks."""


@dataclass(frozen=True, eq=False)
class Unchecked(Tallies):
    """One test set. `needs` is the metric's, and its `terms` are summed together."""

    truth: Array
    output: Array
    weight: Array | None
    needs: str
    terms: Sequence[Term]

    def term_total(self, term: Term | None) -> Array:
        return self.memo(Term, self._term_totals)[term]

    def _term_totals(self) -> dict[Term | None, Array]:
        """Numbers need no check of their own, as every built-in term carries a NaN or an infinity into its sum."""
        terms, centre = (None, *self.terms), None
        if self.needs == "numbers" and len(self.terms) > 1:
            some = self.truth[:: 1 + len(self.truth) // _ROWS_FOR_A_CENTRE]
            centre = np.add.reduce(some, dtype=np.float64) / len(some)

        def totals(rows: slice) -> list[Array]:
            truth, output, weight = self.truth[rows], self.output[rows], self._weight(rows)
            if self.needs == "numbers":
                block = Entries(self.task, _doubles(truth), _doubles(output), None, weight, centre=centre)
            else:
                block = Entries(self.task, _flags(truth).view(np.int8), None, self._scores(output), weight)
            return list(map(block.term_total, terms))

        with np.errstate(invalid="ignore", over="ignore"):
            sums = [sum(parts[1:], parts[0]) for parts in zip(*in_blocks(totals, len(self.truth)), strict=True)]
        if not np.isfinite(np.concatenate(sums, axis=None)).all():
            raise UnusualRows
        return dict(zip(terms, sums, strict=True))

    def _confusion(self) -> Confusion:
        def counts(rows: slice) -> Array:
            return binary_counts(_flags(self.truth[rows]), _flags(self.output[rows]), self._weight(rows))

        return full_matrix(np.add.reduce(in_blocks(counts, len(self.truth))))

    def ranked(self, *, every_score: bool = False) -> Ranked:
        is_positive = row_by_row(_flags, self.truth)
        scores, weight = self._scores(self.output), self._weight(slice(None))
        if sorts_by_class(len(scores), weight, every_score=every_score):
            return ranked_by_sorting(is_positive, scores)
        return ranked_cells(is_positive, *falling_order(scores), None, 1, every_score=True).tally(weight)

    def pair_counts(self) -> Ranked | PairCounts:
        if self.weight is not None:
            return self.ranked()
        return pair_counts(row_by_row(_flags, self.truth), self._scores(self.output))

    def _scores(self, scores: Array) -> Array:
        least, most = extent(scores)
        lowest, highest = (0, 1) if self.needs == "probabilities" else (-np.inf, np.inf)
        if scores.dtype.char not in "fd" or not lowest <= least <= most <= highest:
            raise UnusualRows
        return scores

    def _weight(self, rows: slice) -> Array | None:
        if self.weight is None:
            return None
        weight = _doubles(self.weight[rows])
        least, most = extent(weight)
        if not 0 <= least <= most < np.inf:
            raise UnusualRows
        return weight

    def ranked_with_slots(self, entries: Entries, *, every_score: bool) -> NoReturn:
        raise UnusualRows

    def _child(self, task: Task, position: int) -> NoReturn:
        raise UnusualRows

    def _class_totals(self, of: object) -> NoReturn:
        raise UnusualRows


def _doubles(values: Array) -> Array:
    return values.astype(np.float64, copy=False)


def _flags(values: Array) -> Array:
    if (flags := as_flags(values)) is None:
        raise UnusualRows
    return flags
