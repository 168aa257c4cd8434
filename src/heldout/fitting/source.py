"""The features and models behind a result, kept for the checks that need them."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from heldout.arrays import Array
from heldout.data.columns import to_coded
from heldout.data.predictions import Output
from heldout.data.table import Coded, Column
from heldout.errors import InputError
from heldout.fitting.built_in import described
from heldout.fitting.dataset import Dataset
from heldout.fitting.features import to_columns
from heldout.fitting.job import Job, isolated
from heldout.fitting.predict import predict_rows
from heldout.plans.splits import Splits

MOST_MODELS_KEPT = 6
_MOST_TRAINING_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Source:
    dataset: Dataset
    job: Job

    @property
    def splits(self) -> Splits:
        return self.job.splits

    @property
    def descriptions(self) -> dict[str, str]:
        return {learner.name: described(learner.estimator) for learner in self.job.learners}

    @cached_property
    def feature_columns(self) -> dict[str, Column]:
        """Empty for features that are not a table of plain values, such as texts, images or a sparse matrix."""
        X = self.dataset.features.given
        try:
            return to_columns(X) if len(getattr(X, "shape", ())) == 2 and not sparse.issparse(X) else {}
        except InputError:
            return {}

    @cached_property
    def all_columns(self) -> dict[str, Column]:
        """With the dropped ones: an id or a date tells how the rows are related even if no model sees it."""
        return {**self.feature_columns, **self.dataset.dropped_columns()}

    def straddling(self, codes: Array) -> Array:
        """For each code, whether its rows lie on both sides of a split in the first repeat."""
        splits = self.splits
        bounds = splits.bounds[: np.searchsorted(splits.repeat_of_fold, 1) + 1]
        fold = np.full(splits.n_rows, -1)
        fold[splits.test_rows[: bounds[-1]]] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        some_fold = np.zeros(codes.max() + 2, dtype=np.intp)
        some_fold[codes] = fold
        return np.bincount(codes[(fold != some_fold[codes]) & (codes >= 0)], minlength=codes.max() + 1) > 0

    def fingerprints(self) -> Array:
        """One number a row, equal for rows with equal features and an equal target."""
        X, rng = self.dataset.features.given, np.random.default_rng(0)
        parts: list[Any] = [self.dataset.sample.target.values, *self.feature_columns.values()]
        if sparse.issparse(X):
            parts.append(X @ rng.normal(size=X.shape[1]))
        elif len(parts) == 1:
            is_hashable = isinstance(next(iter(X)), str | np.ndarray)
            parts.append(
                np.array([hash(getattr(row, "tobytes", lambda row=row: row)()) for row in X])
                if is_hashable
                else np.arange(len(X))
            )
        total = np.zeros(len(parts[0]), dtype=np.uint64)
        for part in parts:
            bits = (to_coded(part).codes if isinstance(part, Coded) else part).astype(np.float64).view(np.uint64)
            total = (total ^ (total >> np.uint64(29)) ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return total

    def on_training_rows(self, name: str) -> tuple[Array, Output]:
        """Some of the first fold's training rows, and what that fold's model says of them."""
        job, learner = self.job, next(learner for learner in self.job.learners if learner.name == name)
        rows = np.random.default_rng(0).permutation(np.unique(self.splits.train(0)))[:_MOST_TRAINING_ROWS]
        with isolated(job), job.blaming(learner, 0), warnings.catch_warnings(action="ignore"):
            fitted = job.first_fits[name] if name in job.first_fits else job.fit(learner, 0)
            return rows, predict_rows(fitted, learner, rows, job.sample.target)
