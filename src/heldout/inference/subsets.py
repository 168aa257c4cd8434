"""Cuts the entries into parts, such as segments, that are estimated side by side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from heldout.arrays import Array, pick, ratio, renumber
from heldout.data.predictions import Output, Resampling
from heldout.data.sample import Sample
from heldout.metrics.tallies.entries import Entries, count_by

_TIME_BLOCKS = 10


@dataclass(frozen=True)
class Clusters:
    """Entries that do not count as independent of each other: those of one row, one group or one stretch of time."""

    of_entry: Array | None  # None: every entry stands alone
    part: Array | None  # each cluster's part
    size: int
    noun: str


@dataclass(frozen=True, eq=False)
class Subsets:
    """Each part has one pool for each repeat. All models share one Subsets."""

    sample: Sample
    resampling: Resampling
    part: Array | None = None
    n_parts: int = 1
    chosen: Array | None = None  # which of the outputs' entries `resampling` describes, if not all

    @classmethod
    def by_rows(cls, sample: Sample, resampling: Resampling, part_of_row: Array, n_parts: int) -> "Subsets":
        return cls(sample, resampling, pick(part_of_row, resampling.row).astype(np.intp), n_parts)

    @classmethod
    def by_fold(cls, sample: Sample, resampling: Resampling) -> "Subsets":
        """Each fold as a test set of its own."""
        return cls(sample, Resampling(row=resampling.row), resampling.fold, resampling.n_folds)

    @classmethod
    def of_rows(cls, sample: Sample, resampling: Resampling, wanted: Array) -> "Subsets":
        """One part: the rows where `wanted` is true."""
        chosen = np.flatnonzero(pick(wanted, resampling.row))
        row = chosen if resampling.row is None else resampling.row[chosen]
        return cls(sample, replace(resampling, row=row, fold=pick(resampling.fold, chosen)), chosen=chosen)

    def __len__(self) -> int:
        return len(self.sample if self.resampling.row is None else self.resampling.row)

    @property
    def n_repeats(self) -> int:
        """Pools in each part."""
        return 1 if self.resampling.averages_rows_first else self.resampling.n_repeats

    def pools(self, part: int) -> slice:
        return slice(part * self.n_repeats, (part + 1) * self.n_repeats)

    @property
    def is_plain(self) -> bool:
        """Whether this is the textbook case: one test set of independent, equally weighted rows."""
        return self.resampling.design != "rolling" and self.resampling.is_one_test_set and self.sample.has_plain_rows

    def entries(self, output: Output) -> Entries:
        return Entries.of(self.sample.target, output[self.chosen], self.resampling.row, **self._placement)

    @cached_property
    def _placement(self) -> dict[str, Any]:
        resampling, pool = self.resampling, self.part
        if self.n_repeats > 1:
            pool = resampling.repeat if pool is None else pool * self.n_repeats + resampling.repeat
        return {
            "row_weight": pick(self.sample.weight, resampling.row),
            "share": 1 / np.bincount(self.row)[self.row] if resampling.averages_rows_first else None,
            "pool": pool,
            "n_pools": self.n_parts * self.n_repeats,
            "fold": resampling.fold if resampling.n_folds > self.n_repeats else None,
        }

    @property
    def row(self) -> Array:
        return np.arange(len(self.sample)) if self.resampling.row is None else self.resampling.row

    @cached_property
    def tested(self) -> Array:
        """Which pools count, by part and repeat. A small segment may miss a repeat of a hold-out."""
        placed = self._placement
        weights = count_by(placed["pool"], placed["row_weight"], placed["n_pools"], len(self))
        return weights.reshape(self.n_parts, self.n_repeats) > 0

    def over_repeats(self, by_pool: Array) -> Array:
        """The mean of each part's pools. An undefined pool makes its part undefined."""
        by_repeat = by_pool.reshape(*by_pool.shape[:-1], self.n_parts, self.n_repeats)
        return ratio(np.where(self.tested, by_repeat, 0).sum(axis=-1), self.tested.sum(axis=-1))

    @cached_property
    def rows(self) -> Clusters:
        recur = self.resampling.n_repeats > 1 or self.resampling.averages_rows_first
        return self._clusters(self.row, "row") if recur else Clusters(None, self.part, len(self), "row")

    @cached_property
    def n_rows(self) -> Array:
        """Distinct rows in each part."""
        return count_by(self.rows.part, None, self.n_parts, self.rows.size)

    @cached_property
    def n_weighted_rows(self) -> Array:
        """Distinct rows in each part, without those of weight 0."""
        return self.n_rows if self.sample.weight is None else self._count(self.rows)

    @cached_property
    def cluster_counts(self) -> dict[str, Array]:
        """The number of rows, groups and time blocks in each part."""
        clustered = (clusters for clusters in self.clusterings if clusters is not self.rows)
        return {"row": self.n_weighted_rows, **{clusters.noun: self._count(clusters) for clusters in clustered}}

    def _count(self, clusters: Clusters) -> Array:
        """How many of the clusters in each part have any weight."""
        weight = self._placement["row_weight"]
        if weight is not None and clusters.of_entry is not None:
            weight = np.bincount(clusters.of_entry, weight, clusters.size)
        return count_by(clusters.part, None if weight is None else weight > 0, self.n_parts, clusters.size)

    @cached_property
    def clusterings(self) -> list[Clusters]:
        """The units that are sampled independently. Under a rolling plan, both groups and stretches of time."""
        found = []
        if self.sample.groups is not None:
            found.append(self._clusters(pick(self.sample.groups.codes, self.resampling.row), "group"))
        if self.resampling.design == "rolling":
            times, time = np.unique(self.row if self.sample.time is None else self.sample.time[self.row], False, True)
            found.append(self._clusters(time * _TIME_BLOCKS // len(times), "time block"))
        return found or [self.rows]

    def _clusters(self, unit: Array, noun: str) -> Clusters:
        size = int(unit.max()) + 1
        keys, of_entry = renumber(unit if self.part is None else self.part * size + unit, self.n_parts * size)
        return Clusters(
            of_entry.astype(np.intp, copy=False), None if self.part is None else keys // size, len(keys), noun
        )
