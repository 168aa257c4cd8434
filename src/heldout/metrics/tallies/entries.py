"""One model's held-out predictions, flat and ready to be tallied."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from heldout.arrays import Array, pick, sum_by
from heldout.data.predictions import Output
from heldout.data.sample import Target

T = TypeVar("T")
_MOST_VALUES_KEPT = 5_000_000  # a copy of the labels for each of many classes would dwarf the input


@dataclass(frozen=True, eq=False)
class Entries:
    """Entries fall into pools, such as the repeats of each segment, and a tally has one result a pool.

    Weights may have leading axes, which tallies keep: that is how bootstrap replicates are scored together.
    """

    truth: Array
    predicted: Array | None = None
    scores: Array | None = None
    classes: tuple[Any, ...] = ()
    positive: int | None = None
    row_weight: Array | None = None
    share: Array | None = None  # the part of its row's weight that an entry carries when folds are pooled
    pool: Array | None = None
    n_pools: int = 1
    fold: Array | None = None
    reference: float | None = None  # subtracted from the truth before squaring; tallies that merge must share it
    _for_any_weights: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, target: Target, output: Output, row: Array | None = None, **resampling: Any) -> "Entries":
        truth = pick(target.values, row)
        return cls(truth, output.predicted, output.scores, target.classes, target.positive, **resampling)

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def weight(self) -> Array | None:
        if self.share is None:
            return self.row_weight
        return self.share if self.row_weight is None else self.row_weight * self.share

    @property
    def pool_weight(self) -> Array:
        return self.tallied("pool weight", lambda: count_by(self.pool, self.weight, self.n_pools, len(self)))

    def total(self, values: Array) -> Array:
        """The weighted sum of one value an entry, in each pool."""
        if self.weight is not None and self.pool is None:
            return np.asarray(self.weight @ values)[..., None]
        return sum_by(self.pool, values if self.weight is None else values * self.weight, self.n_pools)

    def reweighted(self, factor: Array) -> "Entries":
        """The same entries with their weights multiplied. Sorting and coding are not repeated."""
        return replace(self, row_weight=factor if self.row_weight is None else factor * self.row_weight)

    def altered(self, **changes: Any) -> "Entries":
        """A copy with other values, which shares nothing that was computed."""
        return replace(self, _for_any_weights={}, **changes)

    def prepared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that does not depend on the weights, computed once."""
        return remember(self._for_any_weights, key, compute)

    def tallied(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that depends on the weights, computed once."""
        return remember(self.__dict__.setdefault("_for_these_weights", {}), key, compute)

    def use(self, tallies: Mapping[Hashable, Any]) -> None:
        """Take tallies that were made elsewhere, as when these entries are one partition of many."""
        self.__dict__.setdefault("_for_these_weights", {}).update(tallies)

    def against_rest(self, position: int) -> "Entries":
        """The two-class problem of one class against all the others."""
        if position == self.positive:
            return self
        if self.scores is None and len(self) * len(self.classes) > _MOST_VALUES_KEPT:
            return self._as_child(self._two_classes(position), position)
        key = ("against rest", position)
        return self.tallied(
            key, lambda: self._as_child(self.prepared(key, lambda: self._two_classes(position)), position)
        )

    def _as_child(self, two_classes: "Entries", position: int) -> "Entries":
        derived = replace(two_classes, row_weight=self.row_weight)
        derived.use({"parent": (self, position), "pool weight": self.pool_weight})
        return derived

    def inherited(self, tally: Callable[["Entries"], T], for_class: Callable[[T, int], T]) -> T | None:
        """For a class against the rest: its tally, read off that of all classes without another pass over the rows."""
        parent, position = self.tallied("parent", lambda: (None, 0))
        if parent is None:
            return None
        return tally(parent) if parent.positive is not None else for_class(tally(parent), position)

    def _two_classes(self, position: int) -> "Entries":
        if self.positive is not None:
            return self.altered(scores=None if self.scores is None else complement(self.scores), positive=position)
        return self.altered(
            truth=(self.truth == position).view(np.int8),
            predicted=None if self.predicted is None else (self.predicted == position).view(np.int8),
            scores=None if self.scores is None else self.scores[:, position],
            classes=("the rest", self.classes[position]),
            positive=1,
        )


def complement(scores: Array) -> Array:
    """The other class's score."""
    return 1 - scores.astype(np.float64) if scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1 else -scores


def remember(memory: dict[Hashable, Any], key: Hashable, compute: Callable[[], T]) -> T:
    if key not in memory:
        memory[key] = compute()
    result: T = memory[key]
    return result


def count_by(index: Array | None, weight: Array | None, size: int, length: int) -> Array:
    """The weight in each bin, where no weights means 1 each."""
    if weight is not None:
        return sum_by(index, weight, size)
    return np.array([float(length)]) if index is None else np.bincount(index, minlength=size).astype(np.float64)
