"""Measures whether paired rows, such as neighbours in time, resemble each other."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import are_whole
from heldout.data.sample import Sample
from heldout.data.table import Column

_MOST_MEASUREMENTS = 5
MOST_ROWS_COMPARED = 20_000
STANDARD_ERRORS = 3.5


@dataclass(frozen=True)
class Likeness:
    """A correlation over some pairs of rows."""

    correlation: float
    n_pairs: int

    def exceeds(self, least: float, standard_errors: float = STANDARD_ERRORS) -> bool:
        """Whether it is at least this high, and clearly more than chance gives."""
        return self.correlation >= max(least, standard_errors / math.sqrt(max(self.n_pairs, 1)))


@dataclass(frozen=True, eq=False)
class Signal:
    """The target, or a measurement."""

    values: Array
    holds_classes: bool = False

    @cached_property
    def _scale(self) -> Array:
        """Some of the values, rising, to rank any by."""
        return np.sort(self.values[:: 1 + len(self.values) // MOST_ROWS_COMPARED])

    def _ranks(self, values: Array) -> Array:
        """Ranks keep a few huge values from deciding."""
        below, up_to = self._scale.searchsorted(values), self._scale.searchsorted(values, "right")
        return (below + up_to).astype(np.float64)

    def likeness(self, first: Array, second: Array) -> Likeness:
        """Spearman's correlation between the rows of each pair or, for classes, Cohen's kappa."""
        if not len(first):
            return Likeness(0, 0)
        step = 1 + len(first) // MOST_ROWS_COMPARED
        first, second = self.values[first[::step]], self.values[second[::step]]
        if not self.holds_classes:
            unlike = np.mean((self._ranks(first) - self._ranks(second)) ** 2) / 2
            spread = self._ranks(self._scale).var()
            return Likeness(float(1 - unlike / spread) if spread else 0, len(first))
        shares = np.bincount(self.values) / len(self.values)
        by_chance = 1 - shares @ shares
        unlike = np.mean(first != second)
        # With a rare class, it is its few rows that carry the evidence.
        n_pairs = round(len(first) * min(1.0, 4 * float(by_chance)))
        return Likeness(float(1 - unlike / by_chance) if by_chance > 0 else 0, n_pairs)


Target = Signal | None
"""None if there is no target, or it has several values a row."""


def target_of(sample: Sample) -> Target:
    return Signal(sample.truth, sample.task.is_categorical) if sample.truth.ndim == 1 else None


def measurements(columns: Iterable[Column]) -> list[Signal]:
    """The first few columns that hold fractions and have no gaps."""
    arrays = (column for column in columns if isinstance(column, np.ndarray))
    measured = (array for array in arrays if not are_whole(array) and np.isfinite(array).all())
    return [Signal(column) for column in islice(measured, _MOST_MEASUREMENTS)]


def in_order_of(keys: Array) -> Array:
    """The rows by rising key. Ties fall at random, as the file may be sorted by the target within them."""
    shuffled = np.random.default_rng(0).permutation(len(keys))
    return shuffled[np.argsort(keys[shuffled], kind="stable")]
