"""Bins of scores that all partitions share, so that their ranked tallies add."""

import math
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array
from heldout.metrics.tallies.entries import Entries


@dataclass(frozen=True)
class ScoreSample:
    """A weighted random sample of one column's scores, and its distinct values while they are few. Samples add."""

    size: int
    values: Array
    keys: Array
    distinct: Array | None

    @classmethod
    def of(cls, scores: Array, weight: Array | None, size: int, rng: np.random.Generator) -> "ScoreSample":
        keys = rng.standard_exponential(len(scores), dtype=np.float32)
        keys = keys if weight is None else keys / weight.clip(min=1e-300)
        return cls(size, scores, keys, np.unique(scores)).trimmed()

    def __add__(self, other: "ScoreSample") -> "ScoreSample":
        distinct = None
        if self.distinct is not None and other.distinct is not None:
            distinct = np.union1d(self.distinct, other.distinct)
        values, keys = np.concatenate([self.values, other.values]), np.concatenate([self.keys, other.keys])
        return ScoreSample(self.size, values, keys, distinct).trimmed()

    def trimmed(self) -> "ScoreSample":
        distinct = self.distinct if self.distinct is not None and len(self.distinct) <= self.size else None
        if len(self.keys) <= self.size:
            return ScoreSample(self.size, self.values, self.keys, distinct)
        kept = self.keys <= np.partition(self.keys, self.size - 1)[self.size - 1]
        return ScoreSample(self.size, self.values[kept], self.keys[kept], distinct)

    def bins(self, most_cells: int) -> "ScoreBins":
        if self.distinct is not None and len(self.distinct) <= most_cells:
            return ScoreBins(self.distinct.astype(np.float64), is_exact=True)
        rising = np.sort(self.values).astype(np.float64)
        edges = rising[:: math.ceil(len(rising) / most_cells)]
        # A score that many rows share gets a cell to itself, where ties are real ties.
        tied = edges[1:][edges[1:] == edges[:-1]]
        return ScoreBins(np.unique(np.concatenate([edges, np.nextafter(tied, np.inf)])), is_exact=False)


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
        found = np.empty(len(scores), dtype=np.intp)
        found[order] = len(self.edges) - np.searchsorted(self.edges, scores[order], side="right")
        return found.clip(max=len(self) - 1, out=found)

    def slots(self, entries: Entries) -> Array:
        """Each entry's place in a ranked tally with these cells."""
        slots = self.cells(np.asarray(entries.scores)) if len(self) > 1 else np.zeros(len(entries), dtype=np.intp)
        if entries.test_set is not None:
            slots += entries.test_set * len(self)
        slots *= 2
        return np.asarray(slots + (entries.truth == entries.task.positive))

    @property
    def scores(self) -> Array:
        """Each cell's lower edge, from the highest down."""
        return self.edges[::-1] if self.is_exact else np.append(self.edges[::-1], np.nextafter(self.edges[0], -np.inf))

    @property
    def mixes_scores(self) -> Array:
        """Which cells can hold different scores, whose order is then lost."""
        if self.is_exact:
            return np.zeros(len(self), dtype=bool)
        return np.concatenate([[True], (np.nextafter(self.edges[:-1], np.inf) < self.edges[1:])[::-1], [True]])
