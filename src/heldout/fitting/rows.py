"""The rows that an estimator is fitted to, at any depth of a model, traced back to the model's training set."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, pick
from heldout.data.sample import Sample
from heldout.plans.inner import Folds, inner_folds
from heldout.plans.units import Units


@dataclass(frozen=True, eq=False)
class Rows:
    """Each row has two origins in `sample`. They differ only for a row that a sampler made by blending two."""

    sample: Sample
    origins: Array
    weight: Array | None
    seed: int
    shortcuts: bool

    @classmethod
    def of(cls, sample: Sample, weight: Array | None, seed: int, shortcuts: bool) -> "Rows":
        return cls(sample, np.arange(len(sample)).repeat(2).reshape(-1, 2), weight, seed, shortcuts)

    def __len__(self) -> int:
        return len(self.origins)

    def __getitem__(self, positions: Array) -> "Rows":
        return replace(self, origins=self.origins[positions], weight=pick(self.weight, positions))

    def blended(self, pairs: Array) -> "Rows":
        """The rows that were made from these pairs of positions."""
        origins = np.column_stack([self.origins[pairs[:, 0], 0], self.origins[pairs[:, 1], 1]])
        return replace(self[pairs[:, 0]], origins=origins)

    def unknown(self, count: int) -> "Rows":
        """Rows of the same kind of target, of which nothing else is known."""
        return Rows.of(Sample(self.sample.task, np.zeros(count, dtype=np.intp)), None, self.seed, self.shortcuts)

    @property
    def are_related(self) -> bool:
        """Whether inner folds have groups or an order in time to respect."""
        return has_related_rows(self.sample)

    @property
    def has_blends(self) -> bool:
        return bool((self.origins[:, 0] != self.origins[:, 1]).any())

    def folds(self, cv: object, *, test_all: bool = False) -> Folds:
        """Folds in place of `cv`. A blend is trained on only where both its origins are.

        With `test_all`, no fold is dropped for lack of a class, and every blend is tested along with its first origin.
        """
        if not self.has_blends:
            return self._folds_of(self.origins[:, 0], cv, test_all)
        real = np.unique(self.origins)
        deciding = self.origins[:, :1] if test_all else self.origins
        return [
            (_all_among(self.origins, real[train]), _all_among(deciding, real[test]))
            for train, test in self._folds_of(real, cv, test_all)
        ]

    def _folds_of(self, rows: Array, cv: object, test_all: bool) -> Folds:
        units = Units.of(self.sample)
        strata, group, time = (pick(fact, rows) for fact in (units.strata, units.group, units.time))
        group = None if group is None else np.unique(group, return_inverse=True)[1]
        y = self.sample.truth[rows]
        return inner_folds(cv, Units(len(rows), strata, group, time), y, self.seed, test_all=test_all)

    def as_sample(self, y: ArrayLike) -> Sample:
        """With `y` for a target, as the estimators around may have recoded or transformed it."""
        sample = replace(self.sample[self.origins[:, 0]], weight=self.weight, source_rows=None)
        task, y = sample.task, np.reshape(y, (-1, *sample.truth.shape[1:]))
        if np.array_equal(task.decoded(sample.truth), y):
            return sample
        if not task.is_categorical:
            return replace(sample, truth=y.astype(np.float64))
        classes, codes = np.unique(y, return_inverse=True)
        positives = codes[sample.truth == task.positive]
        positive = int(positives[0]) if len(positives) else 1
        task = replace(task, classes=tuple(classes.tolist()), positive=positive if len(classes) == 2 else None)
        return replace(sample, task=task, truth=codes)


def has_related_rows(sample: Sample) -> bool:
    """Groups of one row each ask nothing of a fold."""
    return sample.time is not None or (sample.groups is not None and len(sample.groups.levels) < len(sample))


def _all_among(origins: Array, rows: Array) -> Array:
    return np.flatnonzero(np.isin(origins, rows).all(axis=1))
