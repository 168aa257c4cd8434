"""Bootstraps independent rows by drawing the counts in a tally's cells, which is far quicker than drawing rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator

from heldout import special
from heldout.arrays import Array
from heldout.metrics.tallies.kernels import PairCounts
from heldout.metrics.tallies.ranked import Ranked
from heldout.plans.units import even_sizes
from heldout.threads import in_threads, thread_count

_LEVELS = 2**16
_LARGEST_IN_THE_TABLE = 31
_VALUES_AT_ONCE = 500_000
_FEWEST_ROWS_FOR_POISSON = 2000
"""From here, independent Poisson counts differ from the multinomial only in scale."""
_STREAMS = 8


def batch_sizes(total: int, breadth: int) -> Iterator[int]:
    """Replicates are made a batch at a time, so memory does not grow with their number."""
    size = max(1, _VALUES_AT_ONCE // breadth)
    return (min(size, total - done) for done in range(0, total, size))


def draw_ranked(
    formula: Callable[..., Array], tally: Ranked, rows: int, total: int, rng: Generator, *, by_runs: bool
) -> Array:
    """The formula's value in each replicate. `by_runs` suits a formula that reads only the counts of pairs.

    A fixed number of random streams makes the draws the same on any number of threads.
    """
    counts, cells = np.concatenate([tally.pos, tally.neg]), len(tally.pos)
    is_large = _FEWEST_ROWS_FOR_POISSON <= rows < 2**30  # the Poisson counts are 32-bit
    runs = Runs(tally) if is_large and by_runs else None
    poisson = PoissonCounts(counts) if is_large and not by_runs else None

    def resampled(size: int, stream: Generator) -> Ranked | PairCounts:
        if runs is not None:
            return runs.draw(size, stream)
        drawn = stream.multinomial(rows, counts / rows, size) if poisson is None else poisson.draw(size, stream)
        return replace(tally, pos=1.0 * drawn[:, :cells], neg=1.0 * drawn[:, cells:])

    def values(work: tuple[int, Generator]) -> Array:
        replicates, stream = work
        sizes = batch_sizes(replicates, 8 * (len(counts) if runs is None else runs.size))
        return np.concatenate([formula(resampled(size, stream)).reshape(-1, 1) for size in sizes])

    streams = list(zip(even_sizes(total, _STREAMS).tolist(), rng.spawn(_STREAMS), strict=True))
    return np.concatenate(in_threads(values, streams, thread_count(total * cells // 10)))


@cache
def _table() -> Array:
    """For each whole mean, the Poisson quantile at each 16-bit level."""
    counts, middles = np.arange(100), (np.arange(_LEVELS) + 0.5) / _LEVELS
    means = range(_LARGEST_IN_THE_TABLE + 1)
    quantiles = [special.pdtr(counts, mean).searchsorted(middles) for mean in means]
    return np.concatenate(quantiles).astype(np.uint8)


class PoissonCounts:
    """Draws counts with these whole means. A table lookup is some twenty times quicker than NumPy's own sampler."""

    def __init__(self, means: Array) -> None:
        self._large = np.flatnonzero(means > _LARGEST_IN_THE_TABLE)
        self._large_means = means[self._large]
        self._offsets = np.where(means > _LARGEST_IN_THE_TABLE, 0, means).astype(np.intp) * _LEVELS
        self._table = _table()

    def draw(self, size: int, rng: Generator) -> Array:
        total = size * len(self._offsets)
        levels = rng.bit_generator.random_raw(total // 4 + 1).view(np.uint16)[:total]
        positions = levels.reshape(size, -1) + self._offsets
        counts = self._table.take(positions, mode="wrap").astype(np.int32)
        counts[:, self._large] = rng.poisson(self._large_means, (size, len(self._large)))
        return counts


class Runs:
    """A ranking as alternating runs of positives and negatives: all that counting pairs needs, in fewest cells."""

    def __init__(self, tally: Ranked) -> None:
        is_tied = (tally.pos > 0) & (tally.neg > 0)
        follows_negatives = (tally.pos[1:] > 0) & (tally.neg[:-1] > 0)
        starts = np.flatnonzero(np.append(True, follows_negatives | is_tied[1:] | is_tied[:-1]))
        self._tied = np.flatnonzero(is_tied[starts])
        self._pos = PoissonCounts(np.add.reduceat(tally.pos, starts))
        self._neg = PoissonCounts(np.add.reduceat(tally.neg, starts))
        self.size = len(starts)

    def draw(self, size: int, rng: Generator) -> PairCounts:
        pos, neg = self._pos.draw(size, rng), self._neg.draw(size, rng).astype(np.float64)
        tied = np.vecdot(pos[:, self._tied], neg[:, self._tied])
        above = np.cumsum(pos, axis=1, out=pos).astype(np.float64)
        concordant = np.einsum("ij,ij->i", above, neg) - tied / 2
        return PairCounts(concordant, above[:, -1] * neg.sum(axis=1))
