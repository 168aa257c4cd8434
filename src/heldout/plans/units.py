"""Assigns units, which are rows or whole groups, to subsets. Strata and groups are applied here and nowhere else."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, pick, renumber, stable_order
from heldout.data.sample import Sample
from heldout.errors import InputError

_MOST_PLACED_GREEDILY = 2000


@dataclass(frozen=True)
class Units:
    """The rows to split, with what a plan must respect."""

    n_rows: int
    strata: Array | None = None  # each row's class
    group: Array | None = None  # each row's group, numbered without gaps
    time: Array | None = None
    segment: Array | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Units":
        strata = sample.truth.astype(np.intp) if sample.task.is_categorical else None
        group = None if sample.groups is None else sample.groups.codes
        segment = None if sample.segments is None else sample.segments.codes
        return cls(len(sample), strata, group, sample.time, segment)

    @cached_property
    def count(self) -> int:
        return self.n_rows if self.group is None else int(self.group.max()) + 1

    @property
    def n_times(self) -> int:
        return 0 if self.time is None else len(np.unique(self.time))

    @property
    def noun(self) -> str:
        return "row" if self.group is None else "group"

    @property
    def of_row(self) -> Array:
        """Each row's unit."""
        return np.arange(self.n_rows) if self.group is None else self.group

    def count_for(self, size: float) -> int:
        """How many units a share, or a number of rows, stands for. Shares round up, as in scikit-learn."""
        share = size / self.n_rows if size >= 1 else size
        return math.ceil(round(share * self.count, 6))

    def require(self, least: int, purpose: str) -> None:
        if self.count < least:
            raise InputError(f"{purpose} needs at least {least} {self.noun}s, but there are {self.count}.")

    @cached_property
    def unit_strata(self) -> Array:
        """Each unit's class. For a group, that is the class of which it holds the largest share."""
        strata = np.zeros(self.n_rows, np.intp) if self.strata is None else self.strata
        if self.group is None:
            return strata
        totals = np.bincount(strata)
        crossed = self.group.astype(np.intp) * len(totals) + strata
        cells, cell = renumber(crossed, self.count * len(totals))
        group, stratum = np.divmod(cells, len(totals))
        rising = np.argsort(np.bincount(cell) / totals[stratum], kind="stable")
        leading = np.empty(self.count, np.intp)
        leading[group[rising]] = stratum[rising]
        return leading

    def to_rows(self, per_unit: Array) -> Array:
        """Each row gets its unit's value."""
        return np.asarray(pick(per_unit, self.group))

    def assign(self, sizes: Array, rng: np.random.Generator, *, stratify: bool) -> Array:
        """Each row's subset, at random. Subset i gets sizes[i] units or, with few groups, that share of the rows."""
        strata = self.strata if stratify else None
        if self.group is not None and self.count <= _MOST_PLACED_GREEDILY:
            return self.to_rows(self._place_groups(sizes / sizes.sum(), strata, rng))
        order = rng.permutation(self.count)
        if self.group is not None:
            order = order[np.argsort(np.bincount(self.group)[order], kind="stable")]
        if strata is not None:
            order = order[stable_order(self.unit_strata[order], int(strata.max()) + 1)]
        subset = np.empty(self.count, np.intp)
        subset[order] = _dealing_order(sizes)
        return self.to_rows(subset)

    def _place_groups(self, shares: Array, strata: Array | None, rng: np.random.Generator) -> Array:
        """Greedy: each group goes to the subset that most lacks its classes."""
        strata = np.zeros(self.n_rows, dtype=np.intp) if strata is None else strata
        held = np.zeros((self.count, strata.max() + 1))
        np.add.at(held, (self.of_row, strata), 1 / np.bincount(strata)[strata])
        # Large groups go first, but only roughly, or every repeat would get the same folds.
        order = np.argsort(-np.linalg.norm(held, axis=1) * rng.lognormal(0, 0.5, self.count))
        filled = np.zeros((len(shares), held.shape[1]))
        subset = np.empty(self.count, np.intp)
        for placed, unit in enumerate(order):
            totals = filled.sum(axis=1)
            fullness = ((filled + held[unit] / 2) @ held[unit]) / shares + 1e-12 * totals
            if self.count - placed <= (totals == 0).sum():  # leave no subset empty
                fullness[totals > 0] = np.inf
            subset[unit] = chosen = fullness.argmin()
            filled[chosen] += held[unit]
        return subset


def even_sizes(total: int, n_subsets: int) -> Array:
    """Sizes that differ by at most one, the larger ones first."""
    return np.asarray(total // n_subsets + (np.arange(n_subsets) < total % n_subsets))


def _dealing_order(sizes: Array) -> Array:
    """A sequence with sizes[i] copies of i, in which every stretch holds each subset in proportion."""
    if np.array_equal(sizes, even_sizes(sizes.sum(), len(sizes))):
        return np.arange(sizes.sum()) % len(sizes)
    turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    return np.repeat(np.arange(len(sizes)), sizes)[np.argsort(turns, kind="stable")]
