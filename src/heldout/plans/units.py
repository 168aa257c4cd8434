"""Assigns units, which are rows or whole groups, to parts. Strata and groups are applied here and nowhere else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, pick, renumber, stable_order
from heldout.data.sample import Sample

_MOST_GROUPS_PLACED_ONE_BY_ONE = 2000


@dataclass(frozen=True)
class Units:
    """The rows to split, with what a plan must respect."""

    n_rows: int
    strata: Array | None = None  # each row's class
    group: Array | None = None  # each row's group, numbered without gaps
    time: Array | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Units":
        strata = sample.truth.astype(np.intp) if sample.task.is_categorical else None
        return cls(len(sample), strata, None if sample.groups is None else sample.groups.codes, sample.time)

    @cached_property
    def count(self) -> int:
        return self.n_rows if self.group is None else int(self.group.max()) + 1

    @property
    def noun(self) -> str:
        return "row" if self.group is None else "group"

    @cached_property
    def sizes(self) -> Array:
        return np.ones(self.n_rows, dtype=np.intp) if self.group is None else np.bincount(self.group)

    @cached_property
    def unit_strata(self) -> Array:
        """Each unit's class. For a group, that is the class of which it holds the largest share."""
        if self.strata is None:
            return np.zeros(self.count, dtype=np.intp)
        if self.group is None:
            return self.strata
        totals = np.bincount(self.strata)
        cells, cell = renumber(self.group.astype(np.intp) * len(totals) + self.strata, self.count * len(totals))
        group, stratum = np.divmod(cells, len(totals))
        rising = np.argsort(np.bincount(cell) / totals[stratum], kind="stable")
        leading = np.empty(self.count, dtype=np.intp)
        leading[group[rising]] = stratum[rising]
        return leading

    def to_rows(self, per_unit: Array) -> Array:
        """Each row gets its unit's value."""
        return np.asarray(pick(per_unit, self.group))

    def assign(self, sizes: Array, rng: np.random.Generator, *, stratify: bool) -> Array:
        """Each row's part, at random. Part i gets sizes[i] units or, with few groups, that share of the rows."""
        if self.group is not None and self.count <= _MOST_GROUPS_PLACED_ONE_BY_ONE:
            return self.to_rows(self._place_groups(self.group, sizes / sizes.sum(), rng, stratify))
        order = rng.permutation(self.count)
        if self.group is not None:
            order = order[np.argsort(self.sizes[order], kind="stable")]
        if stratify and self.strata is not None:
            order = order[stable_order(self.unit_strata[order], int(self.strata.max()) + 1)]
        part = np.empty(self.count, dtype=np.intp)
        part[order] = _dealing_order(sizes)
        return self.to_rows(part)

    def _place_groups(self, group: Array, shares: Array, rng: np.random.Generator, stratify: bool) -> Array:
        """Greedy: each group goes to the part that most lacks its classes."""
        strata = self.strata if stratify and self.strata is not None else np.zeros(self.n_rows, dtype=np.intp)
        held = np.zeros((self.count, strata.max() + 1))
        np.add.at(held, (group, strata), 1 / np.bincount(strata)[strata])
        # Large groups go first, but only roughly, or every repeat would get the same folds.
        order = np.argsort(-np.linalg.norm(held, axis=1) * rng.lognormal(0, 0.5, self.count))
        filled = np.zeros((len(shares), held.shape[1]))
        empty = np.ones(len(shares), dtype=bool)
        part = np.empty(self.count, dtype=np.intp)
        for placed, unit in enumerate(order):
            fullness = ((filled + held[unit] / 2) @ held[unit]) / shares + 1e-12 * filled.sum(axis=1)
            if self.count - placed <= empty.sum():
                fullness[~empty] = np.inf
            part[unit] = chosen = fullness.argmin()
            filled[chosen] += held[unit]
            empty[chosen] = False
        return part


def even_sizes(total: int, parts: int) -> Array:
    """Sizes that differ by at most one, the larger ones first."""
    return np.asarray(total // parts + (np.arange(parts) < total % parts))


def _dealing_order(sizes: Array) -> Array:
    """A sequence with sizes[i] copies of i, in which every stretch holds each part in proportion."""
    if np.array_equal(sizes, even_sizes(sizes.sum(), len(sizes))):
        return np.arange(sizes.sum()) % len(sizes)
    turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    return np.repeat(np.arange(len(sizes)), sizes)[np.argsort(turns, kind="stable")]
