"""The confusion tally: weight in each (truth, prediction) cell, stored sparsely."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, renumber, sum_by
from heldout.metrics.tallies.entries import Entries, count_by
from heldout.metrics.tallies.kernels import binary_counts

_STEP = 1e-5
_MOST_BINS_BY_PRODUCT = 16


@dataclass(frozen=True)
class Margins:
    """Each class against the rest. Classes lie along the last axis."""

    tp: Array
    fp: Array
    fn: Array
    n: Array
    _probing: bool = False

    @property
    def tn(self) -> Array:
        rest = self.n - self.tp - self.fp - self.fn
        return np.where(np.abs(rest) < 1e-13 * self.n, 0.0, rest)  # rounding in sums of weights is not a row

    @property
    def actual(self) -> Array:
        return np.asarray(self.tp + self.fn)

    @property
    def predicted(self) -> Array:
        return np.asarray(self.tp + self.fp)

    def over_classes(self, values: Array) -> Array:
        """The sum over classes. Formulas that use it in place of `.sum()` get all their slopes at once."""
        if self._probing:
            # Position k holds the sum with only class k nudged, so one evaluation gives every class's slope.
            return np.asarray(values[0].sum(axis=-1, keepdims=True) + (values - values[0]))
        return np.asarray(values.sum(axis=-1, keepdims=True))

    def slope(self, formula: Callable[["Margins"], Array], margin: str) -> Array:
        """The formula's derivative in each class's tp, fp or fn, or in n."""
        nudge = np.array([1, 1 + _STEP, 1 - _STEP]).reshape(3, *[1] * self.tp.ndim)
        still = np.ones_like(nudge)
        margins = {name: getattr(self, name) * (nudge if name == margin else still) for name in ("tp", "fp", "fn", "n")}
        _, above, below = formula(Margins(**margins, _probing=margin != "n"))
        size = getattr(self, margin)
        return np.asarray(np.nan_to_num((above - below) / np.where(size == 0, 1, 2 * _STEP * size)))

    def slope_class_by_class(self, formula: Callable[["Margins"], Array], margin: str) -> Array:
        """As `slope`, but right for any formula, at one evaluation for each class."""
        size = getattr(self, margin)
        rises = []
        for step in _STEP * np.eye(size.shape[-1]):
            above, below = (formula(replace(self, **{margin: size * factor})) for factor in (1 + step, 1 - step))
            rises.append(above - below)
        return np.asarray(np.nan_to_num(np.concatenate(rises, axis=-1) / np.where(size == 0, 1, 2 * _STEP * size)))


@dataclass(frozen=True)
class Confusion:
    """The cells that occur, sorted by pool, truth and prediction."""

    keys: Array
    counts: Array
    n_classes: int
    n_pools: int

    @classmethod
    def of(cls, entries: Entries) -> "Confusion":
        return entries.tallied("confusion", lambda: entries.inherited(cls.of, cls.against_rest) or cls._filled(entries))

    @classmethod
    def of_two_classes(cls, counts: Array) -> "Confusion":
        return cls(np.arange(4), counts, 2, 1)

    @classmethod
    def _filled(cls, entries: Entries) -> "Confusion":
        size = len(entries.classes)
        assert entries.predicted is not None
        simple = size == 2 and entries.weight is None and entries.pool is None
        if simple and (counts := binary_counts(entries.truth, entries.predicted)) is not None:
            return cls.of_two_classes(counts)
        keys, cell = _cells(entries)
        return cls(keys, count_by(cell, entries.weight, len(keys), len(entries)), size, entries.n_pools)

    def against_rest(self, position: int) -> "Confusion":
        c = self.margins
        own = Margins(c.tp[..., position], c.fp[..., position], c.fn[..., position], c.n[..., 0])
        counts = np.stack([own.tn, own.fp, own.fn, own.tp], axis=-1).reshape(*self.counts.shape[:-1], -1)
        return Confusion(np.arange(4 * self.n_pools), counts, 2, self.n_pools)

    def recounted(self, counts: Array) -> "Confusion":
        """The same cells with other counts, which may have leading axes."""
        other = replace(self, counts=counts)
        vars(other)["cells"] = self.cells
        return other

    def __add__(self, other: "Confusion") -> "Confusion":
        keys, cell = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        return replace(self, keys=keys, counts=np.bincount(cell, np.concatenate([self.counts, other.counts])))

    @cached_property
    def cells(self) -> tuple[Array, Array, Array]:
        """Each cell's pool, truth and prediction."""
        rest, predicted = np.divmod(self.keys, self.n_classes)
        return *np.divmod(rest, self.n_classes), predicted

    @cached_property
    def margins(self) -> Margins:
        pool, truth, predicted = self.cells
        is_right = truth == predicted
        wrong = self.counts * ~is_right

        def by_class(bins: Array, counts: Array) -> Array:
            size = self.n_pools * self.n_classes
            if counts.ndim == 2 and size <= _MOST_BINS_BY_PRODUCT:  # also lays replicates side by side, for speed
                sums = ((np.arange(size)[:, None] == bins) @ counts.T).T
            else:
                sums = sum_by(bins, counts, size)
            return np.reshape(sums, (*counts.shape[:-1], self.n_pools, self.n_classes))

        first = pool * self.n_classes
        tp, fn = by_class((first + truth)[is_right], self.counts[..., is_right]), by_class(first + truth, wrong)
        return Margins(tp, by_class(first + predicted, wrong), fn, (tp + fn).sum(axis=-1, keepdims=True))


def _cells(entries: Entries) -> tuple[Array, Array]:
    def compute() -> tuple[Array, Array]:
        size = len(entries.classes)
        assert entries.predicted is not None
        keys = entries.truth.astype(np.int64)
        if entries.pool is not None:
            keys += entries.pool * size
        keys *= size
        keys += entries.predicted
        return renumber(keys, entries.n_pools * size * size)

    return entries.prepared("confusion cells", compute)


def confusion_influence(entries: Entries, formula: Callable[[Margins], Array], nudges_singly: bool) -> Array:
    """How the formula's value in an entry's pool changes with that entry's weight."""
    keys, cell = _cells(entries)
    tally = Confusion.of(entries)
    pool, truth, predicted = replace(tally, keys=keys).cells
    slope_in = tally.margins.slope_class_by_class if nudges_singly else tally.margins.slope
    tp, fp, fn, n = (slope_in(formula, margin) for margin in ("tp", "fp", "fn", "n"))
    slope = np.where(truth == predicted, tp[pool, truth], fn[pool, truth] + fp[pool, predicted]) + n[pool, 0]
    # What is left of two slopes that cancel is rounding.
    return np.asarray(np.where(np.abs(slope) * tally.margins.n[pool, 0] < 1e-9, 0.0, slope)[cell])
