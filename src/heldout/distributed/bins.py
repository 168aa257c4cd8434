"""Bins of scores that all partitions share, so that their ranked tallies add."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from heldout.arrays import Array
from heldout.metrics.tallies.entries import Entries


@dataclass(frozen=True)
class ScoreSample:
    """A weighted random sample of one column's scores, and its distinct values while they are few. Samples add."""

    size: int
    values: Array
    keys: Array
    distinct: Array | None

    @staticmethod
    def of(scores: Array, weight: Array | None, size: int, rng: Generator) -> "ScoreSample":
        keys = rng.standard_exponential(len(scores), dtype=np.float32)
        keys = keys if weight is None else keys / weight.clip(min=1e-300)
        return _trimmed(size, scores, keys, np.unique(scores))

    def __add__(self, other: "ScoreSample") -> "ScoreSample":
        distinct = None
        if self.distinct is not None and other.distinct is not None:
            distinct = np.union1d(self.distinct, other.distinct)
        values = np.concatenate([self.values, other.values])
        return _trimmed(self.size, values, np.concatenate([self.keys, other.keys]), distinct)

    def bins(self, most_cells: int) -> "ScoreBins":
        if self.distinct is not None and len(self.distinct) <= most_cells:
            return ScoreBins(self.distinct.astype(np.float64), is_exact=True)
        rising = np.sort(self.values).astype(np.float64)
        edges = rising[:: math.ceil(len(rising) / most_cells)]
        # A score that many rows share gets a cell to itself, where ties are real ties.
        tied = edges[1:][edges[1:] == edges[:-1]]
        return ScoreBins(np.union1d(edges, np.nextafter(tied, np.inf)), is_exact=False)


def _trimmed(size: int, values: Array, keys: Array, distinct: Array | None) -> ScoreSample:
    if len(keys) > size:
        kept = keys <= np.partition(keys, size - 1)[size - 1]
        values, keys = values[kept], keys[kept]
    is_few = distinct is not None and len(distinct) <= size
    return ScoreSample(size, values, keys, distinct if is_few else None)


@dataclass(frozen=True)
class ScoreBins:
    """A cell runs from its edge up to the next. The first also takes all lower scores."""

    edges: Array
    is_exact: bool

    def __len__(self) -> int:
        return len(self.edges) + (0 if self.is_exact else 1)

    def cells(self, scores: Array) -> Array:
        """Numbered from the highest score down."""
        order = np.argsort(scores)  # looking up sorted scores keeps the edges in the cache
        cells = np.empty(len(scores), dtype=np.intp)
        cells[order] = len(self.edges) - np.searchsorted(self.edges, scores[order], side="right")
        return cells.clip(max=len(self) - 1, out=cells)

    def slots(self, entries: Entries) -> Array:
        """Each entry's place in a ranked tally with these cells."""
        slots = self.cells(np.asarray(entries.scores)) if len(self) > 1 else np.zeros(len(entries), np.intp)
        if entries.test_set is not None:
            slots += entries.test_set * len(self)
        slots *= 2
        return np.asarray(slots + (entries.truth == entries.task.positive))

    @property
    def scores(self) -> Array:
        """Each cell's lower edge, from the highest down."""
        below = np.nextafter(self.edges[0], -np.inf)
        return self.edges[::-1] if self.is_exact else np.append(self.edges[::-1], below)

    @property
    def mixes_scores(self) -> Array:
        """Which cells can hold different scores, whose order is then lost."""
        if self.is_exact:
            return np.zeros(len(self), dtype=bool)
        is_wide = np.nextafter(self.edges[:-1], np.inf) < self.edges[1:]
        return np.pad(is_wide[::-1], 1, constant_values=True)
