"""Searches all slices of one or two conditions for those whose rows do most harm. It proves nothing about them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from heldout.analysis.diagnosis.conditions import N_BINS, Binning
from heldout.arrays import Array

FEWEST_ROWS = 10
_MOST_CANDIDATES = 6
_MOST_COLUMNS_PAIRED = 30


class SliceCondition(NamedTuple):
    binning: Binning
    first: int
    last: int


class Candidate(NamedTuple):
    """`evidence` is a log likelihood ratio, less the log of the number of slices of its kind that were tried."""

    evidence: float
    conditions: tuple[SliceCondition, ...]

    @property
    def words(self) -> str:
        return " and ".join(binning.words(first, last) for binning, first, last in self.conditions)

    def holds(self) -> Array:
        """For each of the sample's rows."""
        return np.asarray(
            np.logical_and.reduce([binning.holds(first, last) for binning, first, last in self.conditions])
        )


class _Runs(NamedTuple):
    """Some conditions of each column. `members` is by column, condition and bin, and padded with empty conditions."""

    runs: list[Sequence[tuple[int, int]]]
    members: Array

    @classmethod
    def of(cls, runs: list[Sequence[tuple[int, int]]]) -> "_Runs":
        members = np.zeros((len(runs), max(1, *map(len, runs)), N_BINS))
        for own, of_column in zip(runs, members, strict=True):
            first, last = np.reshape(own, (-1, 2)).T[..., None]
            of_column[: len(own)] = (first <= np.arange(N_BINS)) & (np.arange(N_BINS) <= last)
        return cls(runs, members)


class SliceSearch:
    """All sums come from one histogram for each column and each pair, so a slice costs no pass over the rows."""

    def __init__(self, binnings: Sequence[Binning], rows: Array, harm: Array, copies: Array) -> None:
        """`harm` is that of all of a row's `copies` together."""
        self._binnings, self._harm, self._copies = binnings, harm, copies
        self._bins = np.array([binning.bins(rows) for binning in binnings])
        self._singles = _Runs.of([binning.conditions for binning in binnings])
        self._ranges = _Runs.of([binning.ranges for binning in binnings])
        self._is_left = np.ones(len(rows), bool)
        self._of_columns = self._histograms(slice(None), np.arange(len(binnings))[:, None])
        promise = self._evidence(self._sums(self._singles)).max(axis=1)
        paired = sorted(np.argsort(-promise, kind="stable")[:_MOST_COLUMNS_PAIRED].tolist())
        self._pairs = np.array(list(combinations(paired, 2)), np.intp).reshape(-1, 2)
        self._of_pairs = self._histograms(slice(None), self._pairs)

    def candidates(self) -> Iterator[Candidate]:
        """The best, and then the best among the rows outside those before, while chance would hardly give it."""
        for position in range(_MOST_CANDIDATES):
            best = max(self._best_of_each_kind(), key=lambda candidate: candidate.evidence, default=None)
            if best is None or (position > 0 and best.evidence < 0):
                return
            yield best
            self._set_aside(best)

    def _set_aside(self, candidate: Candidate) -> None:
        is_inside = self._is_left.copy()
        for binning, first, last in candidate.conditions:
            bins = self._bins[self._binnings.index(binning)]
            is_inside &= (first <= bins) & (bins <= last)
        self._is_left &= ~is_inside
        self._of_columns -= self._histograms(np.flatnonzero(is_inside), np.arange(len(self._bins))[:, None])
        self._of_pairs -= self._histograms(np.flatnonzero(is_inside), self._pairs)

    def _histograms(self, rows: Array | slice, column_sets: Array) -> Array:
        """The rows and their harm, each by set of columns and by those columns' bins."""
        bins, harm, copies = self._bins[:, rows], self._harm[rows], self._copies[rows]
        shape, weights = (N_BINS,) * column_sets.shape[1], None if (copies == 1).all() else copies
        histograms = np.empty((2, len(column_sets), N_BINS ** len(shape)))
        for position, (*first, last) in enumerate(column_sets):
            cell = (bins[first[0]] * np.uint16(N_BINS) + bins[last] if first else bins[last]).astype(np.intp)
            histograms[:, position] = [np.bincount(cell, of, histograms.shape[-1]) for of in (weights, harm)]
        return histograms.reshape(2, len(column_sets), *shape)

    def _sums(self, runs: _Runs) -> Array:
        return np.asarray((runs.members @ self._of_columns[..., None])[..., 0])

    def _best_of_each_kind(self) -> Iterator[Candidate]:
        singles, (first, second) = self._singles, self._pairs.T
        for runs in (singles, self._ranges):
            if best := _best(self._evidence(self._sums(runs))):
                evidence, (column, at) = best
                yield Candidate(evidence, (self._condition(runs, column, at),))
        sums = singles.members[first] @ self._of_pairs @ singles.members[second].swapaxes(1, 2)
        if best := _best(self._evidence(sums)):
            evidence, (pair, *places) = best
            columns = zip(self._pairs[pair], places, strict=True)
            yield Candidate(evidence, tuple(self._condition(singles, column, at) for column, at in columns))

    def _condition(self, runs: _Runs, column: int, at: int) -> SliceCondition:
        return SliceCondition(self._binnings[column], *runs.runs[column][at])

    def _evidence(self, sums: Array) -> Array:
        """Bernstein's exponent: z² / 2, tempered where skewed harm gives small slices high means by luck."""
        harm, copies = self._harm[self._is_left], self._copies[self._is_left]
        total, evidence = copies.sum(), np.full(sums.shape[1:], -np.inf)
        mean = harm.sum() / total
        deviations = harm / copies - mean
        squares = copies * deviations * deviations
        if (variance := squares.sum() / total) <= 1e-18 * (mean**2 + (self._harm**2).mean()):
            return evidence
        excess = sums[1] - sums[0] * mean
        is_tried = (sums[0] >= FEWEST_ROWS) & (sums[0] <= total - FEWEST_ROWS) & (excess > 0)
        sizes, excess = sums[0][is_tried], excess[is_tried]
        tail = max(0, squares @ deviations / squares.sum()) / 3
        evidence[is_tried] = excess**2 / (2 * (1 - sizes / total) * (sizes * variance + tail * excess))
        return evidence


def _best(evidence: Array) -> tuple[float, list[int]] | None:
    if not (n_tried := np.count_nonzero(evidence > -np.inf)):
        return None
    place = np.unravel_index(evidence.argmax(), evidence.shape)
    return float(evidence[place] - np.log(n_tried)), list(map(int, place))
