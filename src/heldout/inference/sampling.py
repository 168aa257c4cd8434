"""How many independent units the estimates of each subset rest on, and how they were held out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, pick, ratio, renumber, sum_by, sum_by_key
from heldout.data.resampling import Resampling
from heldout.errors import InputError

ROW, GROUP, TIME_BLOCK = "row", "group", "time block"


def refuse(method: str, reason: str) -> InputError:
    """The error for a named method whose assumptions do not hold."""
    return InputError(f'"{method}" does not apply here: {reason}. "auto" allows for that.')


@dataclass(frozen=True)
class Sampling:
    """Each array has one value for each subset. A subset has a test set for each repeat.

    Attributes
    ----------
    unit_counts
        Of the rows, and of any groups and time blocks, that have weight.
    tested
        By subset and repeat: a small segment may miss a repeat of a hold-out.
    """

    resampling: Resampling
    is_weighted: bool
    n_rows: Array
    unit_counts: dict[str, Array]
    tested: Array

    @property
    def n(self) -> Array:
        """Distinct rows, without those of weight 0."""
        return self.unit_counts[ROW]

    @property
    def n_subsets(self) -> int:
        return len(self.tested)

    @property
    def n_repeats(self) -> int:
        return int(self.tested.shape[1])

    @property
    def units(self) -> list[str]:
        """What is sampled independently. Under a rolling plan, both groups and time blocks may be."""
        return [unit for unit in self.unit_counts if unit != ROW] or [ROW]

    @property
    def is_plain(self) -> bool:
        """Whether this is the textbook case: one test set of independent, equally weighted rows."""
        return not self.allowances

    @property
    def allowances(self) -> list[str]:
        """What the default rule widens an interval for."""
        reasons = [f"{unit}s" for unit in self.units if unit != ROW]
        if self.is_weighted:
            reasons.append("weights")
        if self.resampling.design.repeats_are_runs:
            return [*reasons, "runs"]
        return reasons if self.resampling.is_one_test_set else [*reasons, "refitting"]

    def require_one_test_set(self, method: str) -> None:
        if self.resampling.design.repeats_are_runs:
            raise refuse(method, "it assumes one fitted model, but there are several runs")
        if not self.resampling.is_one_test_set:
            plan = self.resampling.plan.description
            raise refuse(method, f"it assumes one fitted model on one test set, but the plan is {plan}")

    def require_plain(self, method: str) -> None:
        self.require_one_test_set(method)
        if GROUP in self.units:
            raise refuse(method, "it assumes independent rows, but these come in groups")
        if TIME_BLOCK in self.units:
            raise refuse(method, "it assumes independent rows, but these follow each other in time")
        if self.is_weighted:
            raise refuse(method, "it assumes equally weighted rows, but these have weights")

    def test_sets(self, subset: int) -> slice:
        return slice(subset * self.n_repeats, (subset + 1) * self.n_repeats)

    def over_repeats(self, by_test_set: Array) -> Array:
        """The mean of each subset's test sets. An undefined test set makes its subset undefined."""
        by_repeat = by_test_set.reshape(*by_test_set.shape[:-1], *self.tested.shape)
        return ratio(np.where(self.tested, by_repeat, 0).sum(axis=-1), self.tested.sum(axis=-1))


@dataclass(frozen=True)
class ClusterSums:
    """Sums within clusters. Those of partitions add, as a group's rows may lie in any of them.

    Attributes
    ----------
    keys
        A cluster's subset times `stride`, plus its number times `n_classes`, plus a class. They rise.
    squares_of_singles
        By subset, for entries that are clusters of their own and so need no key.
    """

    keys: Array
    sums: Array
    stride: int
    squares_of_singles: Array
    n_classes: int = 1

    def __add__(self, other: "ClusterSums") -> "ClusterSums":
        keys, sums = sum_by_key([self.keys, other.keys], [self.sums, other.sums])
        return replace(
            self, keys=keys, sums=sums, squares_of_singles=self.squares_of_singles + other.squares_of_singles
        )

    @property
    def n_subsets(self) -> int:
        return len(self.squares_of_singles)

    def _by_subset(self, values: Array) -> Array:
        return sum_by(self.keys // self.stride if self.n_subsets > 1 else None, values, self.n_subsets)

    @property
    def squares(self) -> Array:
        return self.squares_of_singles + self._by_subset(self.sums**2)

    @property
    def n_positive(self) -> Array:
        return self._by_subset(1.0 * (self.sums > 0))


class Clusters(NamedTuple):
    """Entries that do not count as independent of each other: those of one row, one group or one time block.

    Attributes
    ----------
    of_entry
        Each entry's cluster, or None if every entry stands alone.
    subset
        Each cluster's subset.
    n_classes
        Above 1 if each cluster is cut by class.
    copies
        How many rows an entry that stands alone is written for.
    """

    of_entry: Array | None
    subset: Array | None
    size: int
    n_subsets: int
    keys: Array = np.empty(0, dtype=np.intp)
    stride: int = 1
    n_classes: int = 1
    copies: Array | None = None

    def sums(self, values: Array | None) -> ClusterSums:
        """Without values, the numbers of entries."""
        if self.of_entry is None:
            squares = np.square(np.asarray(values))
            squares = squares if self.copies is None else squares / self.copies
            return ClusterSums(self.keys, np.empty(0), self.stride, self.by_subset(squares))
        sums = np.bincount(self.of_entry, values, self.size).astype(np.float64, copy=False)
        return ClusterSums(self.keys, sums, self.stride, np.zeros(self.n_subsets), self.n_classes)

    def by_class(self, truth: Array, n_classes: int) -> "Clusters":
        parts, of_entry = renumber(np.asarray(self.of_entry) * n_classes + truth, self.size * n_classes)
        cluster, label = np.divmod(parts, n_classes)
        keys, subset = self.keys[cluster] * n_classes + label, pick(self.subset, cluster)
        return Clusters(of_entry, subset, len(keys), self.n_subsets, keys, self.stride * n_classes, n_classes)

    def by_subset(self, of_clusters: Array) -> Array:
        return sum_by(self.subset, of_clusters, self.n_subsets)
