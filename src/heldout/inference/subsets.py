"""Cuts the entries into subsets, such as segments, that are estimated side by side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from heldout.arrays import Array, pick, renumber
from heldout.data.output import Output
from heldout.data.resampling import Resampling
from heldout.data.sample import Sample
from heldout.inference.sampling import GROUP, ROW, TIME_BLOCK, Clusters, Sampling
from heldout.metrics.tallies.entries import Entries, count_by

By = Literal["segment", "group", "fold"] | int | None
"""A subset for each of these, the one segment at this position, or all rows together."""
_TIME_BLOCKS = 10


@dataclass(frozen=True, eq=False)
class Subsets:
    """All models share them.

    Attributes
    ----------
    subset
        Each entry's subset.
    chosen
        Which of the outputs' entries `resampling` describes, if not all.
    """

    sample: Sample
    resampling: Resampling
    subset: Array | None = None
    n_subsets: int = 1
    chosen: Array | None = None

    def cut(self, by: By, *, ignores_groups: bool = False) -> "Subsets":
        """`ignores_groups` is for subsets that each lie within one group, whose rows are then the units."""
        sample, resampling = self.sample, self.resampling
        if by == "fold":  # each as a test set of its own
            unfolded = Resampling(row=resampling.row)
            return Subsets(sample, unfolded, resampling.fold, resampling.n_folds, self.chosen)
        key = sample.groups if by == "group" else sample.segments
        if by is None or key is None:
            return self
        sample = replace(sample, groups=None) if ignores_groups else sample
        of_entry = pick(key.codes, resampling.row)
        if isinstance(by, str):
            return Subsets(sample, resampling, of_entry.astype(np.intp), len(key.levels))
        return Subsets(sample, resampling).of_entries(np.flatnonzero(of_entry == by))

    def of_entries(self, chosen: Array, subset: Array | None = None, n_subsets: int = 1) -> "Subsets":
        """Only these of all entries, each in the subset that is given for it."""
        resampling = replace(self.resampling, row=self.row[chosen], fold=pick(self.resampling.fold, chosen))
        return Subsets(self.sample, resampling, subset, n_subsets, chosen)

    def __len__(self) -> int:
        return len(self.sample if self.resampling.row is None else self.resampling.row)

    @property
    def row(self) -> Array:
        return np.arange(len(self.sample)) if self.resampling.row is None else self.resampling.row

    @property
    def n_repeats(self) -> int:
        """Test sets in each subset."""
        return 1 if self.resampling.design.averages_rows_first else self.resampling.n_repeats

    def entries(self, output: Output) -> Entries:
        output = output[self.chosen]
        return self._blank.altered(predicted=output.predicted, scores=output.scores, log_odds=output.log_odds)

    @cached_property
    def _blank(self) -> Entries:
        """The entries of no model."""
        sample, resampling, test_set = self.sample, self.resampling, self.subset
        if self.n_repeats > 1:
            test_set = resampling.repeat if test_set is None else test_set * self.n_repeats + resampling.repeat
        return Entries(
            sample.task,
            pick(sample.truth, resampling.row),
            row_weight=pick(sample.weight, resampling.row),
            share=1 / np.bincount(self.row)[self.row] if resampling.design.averages_rows_first else None,
            test_set=test_set,
            n_test_sets=self.n_subsets * self.n_repeats,
            count=pick(sample.count, resampling.row),
            fold=resampling.fold if resampling.n_folds > self.n_repeats else None,
        )

    @cached_property
    def sampling(self) -> Sampling:
        blank, rows = self._blank, self.rows
        weights = count_by(blank.test_set, blank.row_weight, blank.n_test_sets, len(self))
        n_rows = count_by(rows.subset, rows.copies, self.n_subsets, rows.size)
        units = {ROW: rows} | self.clusters
        counts = {unit: self._count_weighted(clusters) for unit, clusters in units.items()}
        tested = weights.reshape(self.n_subsets, self.n_repeats) > 0
        return Sampling(self.resampling, blank.row_weight is not None, n_rows, counts, tested)

    def _count_weighted(self, clusters: Clusters) -> Array:
        weight = self._blank.row_weight
        if weight is not None and clusters.of_entry is not None:
            weight = clusters.sums(weight).sums
        has_weight = None if weight is None else weight > 0
        if clusters.copies is not None:
            has_weight = clusters.copies if has_weight is None else clusters.copies * has_weight
        return count_by(clusters.subset, has_weight, self.n_subsets, clusters.size)

    @cached_property
    def rows(self) -> Clusters:
        if self.resampling.n_repeats > 1 or self.resampling.design.averages_rows_first:
            return self._clusters(self.row, len(self.sample))
        return Clusters(None, self.subset, len(self), self.n_subsets, copies=self._blank.count)

    @cached_property
    def clusters(self) -> dict[str, Clusters]:
        """For each of `Sampling.units`."""
        groups, time, clusters = self.sample.groups, self.sample.time, {}
        if groups is not None:
            group = pick(groups.codes, self.resampling.row)
            clusters[GROUP] = self._clusters(group, len(groups.levels))
        if self.resampling.design.follows_time or time is not None:
            blocks = self._time_blocks(self.row if time is None else time[self.row])
            clusters[TIME_BLOCK] = self._clusters(blocks, _TIME_BLOCKS)
        return clusters or {ROW: self.rows}

    @property
    def resampled(self) -> Clusters:
        """Those that a bootstrap draws, a permutation swaps and a jackknife leaves out."""
        return next(iter(self.clusters.values()))

    @property
    def resampled_unit(self) -> Array:
        """Each entry's position among those."""
        return np.arange(len(self)) if self.resampled.of_entry is None else self.resampled.of_entry

    def clusters_by_class(self, entries: Entries) -> dict[str, Clusters]:
        """The same, with each group and block cut by the entries' classes, which most entries share."""
        return self._by_own_class if entries.truth is self._blank.truth else self._by_class(entries)

    @cached_property
    def _by_own_class(self) -> dict[str, Clusters]:
        return self._by_class(self._blank)

    def _by_class(self, entries: Entries) -> dict[str, Clusters]:
        if ROW in self.clusters or not entries.task.is_categorical:
            return self.clusters
        return {unit: whole.by_class(entries.truth, len(entries.task.classes)) for unit, whole in self.clusters.items()}

    def _time_blocks(self, time: Array) -> Array:
        """Each subset's own distinct times, cut into equal stretches."""
        span = int(time.max(initial=0)) + 1
        keys, of_entry = renumber(time if self.subset is None else self.subset * span + time, self.n_subsets * span)
        subset = keys // span
        rank = np.arange(len(keys)) - np.searchsorted(subset, subset)
        return np.asarray((rank * _TIME_BLOCKS // np.bincount(subset)[subset])[of_entry])

    def _clusters(self, unit: Array, stride: int) -> Clusters:
        entry_keys = unit if self.subset is None else self.subset * stride + unit
        keys, of_entry = renumber(entry_keys, self.n_subsets * stride)
        subset = None if self.subset is None else keys // stride
        return Clusters(np.asarray(of_entry, np.intp), subset, len(keys), self.n_subsets, keys, stride)
