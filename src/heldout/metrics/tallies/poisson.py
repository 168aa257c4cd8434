"""Resamples a large ranked tally by drawing a Poisson count for each cell, which is the bootstrap but for scale."""

from functools import cache

import numpy as np
from scipy import special

from heldout.arrays import Array
from heldout.metrics.tallies.kernels import PairCounts
from heldout.metrics.tallies.ranked import Ranked

_LEVELS = 2**16
_LARGEST_IN_THE_TABLE = 31


@cache
def _table() -> Array:
    """For each whole mean, the Poisson quantile at each 16-bit level."""
    counts, middles = np.arange(100), (np.arange(_LEVELS) + 0.5) / _LEVELS
    quantiles = [np.searchsorted(special.pdtr(counts, mean), middles) for mean in range(_LARGEST_IN_THE_TABLE + 1)]
    return np.concatenate(quantiles).astype(np.uint8)


class PoissonCounts:
    """Draws counts with these whole means. A table lookup is some twenty times quicker than NumPy's own sampler."""

    def __init__(self, means: Array) -> None:
        self._large = np.flatnonzero(means > _LARGEST_IN_THE_TABLE)
        self._large_means = means[self._large]
        self._offsets = np.where(means > _LARGEST_IN_THE_TABLE, 0, means).astype(np.intp) * _LEVELS
        self._table = _table()

    def draw(self, size: int, rng: np.random.Generator) -> Array:
        cells = len(self._offsets)
        levels = rng.bit_generator.random_raw(size * cells // 4 + 1).view(np.uint16)[: size * cells]
        counts = self._table.take(levels.reshape(size, cells) + self._offsets, mode="wrap").astype(np.int32)
        counts[:, self._large] = rng.poisson(self._large_means, (size, len(self._large)))
        return counts


class Runs:
    """A ranking as alternating runs of positives and negatives: all that counting pairs needs, in fewest cells."""

    def __init__(self, tally: Ranked) -> None:
        is_tied = (tally.pos > 0) & (tally.neg > 0)
        starts = np.flatnonzero(
            np.concatenate([[True], (tally.pos[1:] > 0) & (tally.neg[:-1] > 0) | is_tied[1:] | is_tied[:-1]])
        )
        self._tied = np.flatnonzero(is_tied[starts])
        self._pos, self._neg = (PoissonCounts(np.add.reduceat(side, starts)) for side in (tally.pos, tally.neg))
        self.size = len(starts)

    def draw(self, size: int, rng: np.random.Generator) -> PairCounts:
        pos, neg = self._pos.draw(size, rng), self._neg.draw(size, rng).astype(np.float64)
        tied = np.vecdot(pos[:, self._tied], neg[:, self._tied])
        above = np.cumsum(pos, axis=1, out=pos).astype(np.float64)
        return PairCounts(np.einsum("ij,ij->i", above, neg) - tied / 2, above[:, -1] * neg.sum(axis=1))
