"""The train and test rows of every fold, made once and shared by all models."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.data.resampling import BOOTSTRAP, HOLDOUT, Design, PlanRecord, Resampling

ALL_ROWS = -1
"""The fold that trains and tests on every row: the final fit, and the bootstrap's apparent error."""


@dataclass(frozen=True)
class Splits:
    """Test rows are stored fold after fold. Training rows are made on demand, so leave-one-out needs no n² memory."""

    design: Design
    n_rows: int
    test_rows: Array
    bounds: Array  # fold i tests test_rows[bounds[i]:bounds[i + 1]]
    repeat_of_fold: Array
    training_rows: Callable[[int], Array] | None = None  # None: all rows that are not tested
    names: Sequence[str] | None = None
    final_rows: Array | None = None  # those that ALL_ROWS trains on, if a sliding window limits them
    first_sizes: Sequence[int] | None = None  # where each fold tests two outer folds: the first one's rows

    @classmethod
    def whole(cls, n_rows: int) -> "Splits":
        """No fold but ALL_ROWS."""
        return cls.of_tests(HOLDOUT, n_rows, [np.arange(0)])

    @classmethod
    def of_tests(
        cls,
        design: Design,
        n_rows: int,
        tests: Sequence[Array],
        repeats: Sequence[int] | None = None,
        train: Callable[[int], Array] | None = None,
    ) -> "Splits":
        """Without `repeats`, each hold-out or resample is a repeat, and the folds of other designs make up one."""
        if repeats is None:
            repeats = range(len(tests)) if design in {HOLDOUT, BOOTSTRAP} else [0] * len(tests)
        bounds = np.cumsum([0, *map(len, tests)])
        return cls(design, n_rows, np.concatenate(tests), bounds, np.asarray(repeats), train)

    @classmethod
    def of_partitions(cls, design: Design, partitions: Sequence[Array], n_folds: int) -> "Splits":
        """Each array assigns every row to a fold, and is one repeat."""
        rows = np.concatenate([stable_order(folds, n_folds) for folds in partitions])
        sizes = [np.bincount(folds, minlength=n_folds) for folds in partitions]
        bounds = np.cumsum(np.concatenate([[0], *sizes]))
        repeats = np.repeat(np.arange(len(partitions)), n_folds)
        return cls(design, len(partitions[0]), rows, bounds, repeats)

    def __len__(self) -> int:
        return len(self.repeat_of_fold)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        return ((self.train(fold), self.test(fold)) for fold in range(len(self)))

    @property
    def n_repeats(self) -> int:
        return int(self.repeat_of_fold[-1]) + 1

    @property
    def test_sizes(self) -> Array:
        return np.diff(self.bounds)

    @property
    def train_sizes(self) -> Array:
        if self.training_rows is None:
            return self.n_rows - self.test_sizes
        return np.array([len(train) for train, _ in self])

    @property
    def fold_of_entry(self) -> Array:
        return np.repeat(np.arange(len(self)), self.test_sizes)

    @cached_property
    def tested_folds(self) -> list[int]:
        """A bootstrap sample may leave no row out."""
        return list(np.flatnonzero(self.test_sizes).tolist())

    def folds_of(self, repeat: int) -> list[int]:
        return list(np.flatnonzero(self.repeat_of_fold == repeat).tolist())

    def first(self, n_folds: int) -> "Splits":
        """Without the later folds."""
        bounds, repeats = self.bounds[: n_folds + 1], self.repeat_of_fold[:n_folds]
        return replace(self, test_rows=self.test_rows[: bounds[-1]], bounds=bounds, repeat_of_fold=repeats)

    def entries(self, fold: int) -> slice:
        """Where the fold's predictions go."""
        return slice(self.bounds[fold], self.bounds[fold + 1])

    def test(self, fold: int) -> Array:
        return np.arange(self.n_rows) if fold == ALL_ROWS else self.test_rows[self.entries(fold)]

    def test_parts(self, fold: int) -> list[Array]:
        """Two outer folds are predicted apart, so that not even the features of one can bear on the other."""
        test = self.test(fold)
        return [test] if self.first_sizes is None or fold == ALL_ROWS else np.split(test, [self.first_sizes[fold]])

    def train(self, fold: int) -> Array:
        if fold == ALL_ROWS:
            return np.arange(self.n_rows) if self.final_rows is None else self.final_rows
        if self.training_rows is not None:
            return self.training_rows(fold)
        kept = np.ones(self.n_rows, dtype=bool)
        kept[self.test(fold)] = False
        return np.flatnonzero(kept)

    def trains_on_the_past(self, time: Array) -> bool:
        """Whether every fold trains only on rows that are earlier than all that it tests."""
        return all(time[self.train(fold)].max() < time[self.test(fold)].min() for fold in self.tested_folds)

    def straddling(self, codes: Array) -> Array:
        """For each code, whether its rows lie on both sides of a split in the first repeat."""
        first = self.first(len(self.folds_of(0)))
        fold = np.full(self.n_rows, -1)
        fold[first.test_rows] = first.fold_of_entry
        some_fold = np.zeros(codes.max() + 2, dtype=np.intp)
        some_fold[codes] = fold
        is_elsewhere = (fold != some_fold[codes]) & (codes >= 0)
        return np.bincount(codes[is_elsewhere], minlength=codes.max() + 1) > 0

    def name(self, fold: int) -> str:
        """The fold as a message names it, counting from 1."""
        if fold == ALL_ROWS:
            return "the fit to all rows"
        if self.names:
            return self.names[fold]
        repeat = self.repeat_of_fold[fold]
        folds = self.folds_of(repeat)
        name = f"fold {fold - folds[0] + 1} of {len(folds)}"
        return f"{name}, repeat {repeat + 1} of {self.n_repeats}" if self.n_repeats > 1 else name

    def resampling(self, plan: PlanRecord) -> Resampling:
        fold, trained = self.fold_of_entry, self.train_sizes
        copies = self.copies(self.tested_folds) if plan.corrects_optimism else None
        return Resampling(self.design, self.test_rows, fold, self.repeat_of_fold, trained, plan=plan, copies=copies)

    def copies(self, folds: Sequence[int]) -> Array:
        """How often each of these folds trains on each row."""
        return np.array([np.bincount(self.train(fold), minlength=self.n_rows).astype(np.uint8) for fold in folds])
