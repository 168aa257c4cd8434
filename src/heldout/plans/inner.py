"""Splits within training sets, for tuning and for choosing thresholds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import to_coded
from heldout.data.resampling import KFOLD, LEAVE_ONE_OUT, Resampling
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.plans.base import Plan
from heldout.plans.choice import make_splits
from heldout.plans.partitions import Holdout, KFold
from heldout.plans.rolling import Rolling
from heldout.plans.splits import Splits
from heldout.plans.units import Units

Folds = list[tuple[Array, Array]]
_MOST_ROWS_FOR_FIVE_FOLDS = 20_000
_SHARE_OF_ONE_SPLIT = 0.2


def training_sample(sample: Sample, rows: Array) -> Sample:
    """The sample of a training set. A bootstrap's copies of one row become a group, so they are never separated."""
    inside = replace(sample, segments=None)[rows]
    if inside.groups is None and len(np.unique(rows)) < len(rows):
        return replace(inside, groups=to_coded(rows))
    return inside


def inner_plan(units: Units, n_splits: int | None = None) -> KFold | Rolling:
    """Cheaper than the outer plan: it only has to choose, not to measure."""
    if (n_times := _count_times(units)) > 1:
        return Rolling(min(n_splits or 3, n_times - 1))
    wanted = n_splits or (5 if units.n_rows <= _MOST_ROWS_FOR_FIVE_FOLDS else 3)
    return KFold(max(2, min(wanted, units.count // 2)))


def _count_times(units: Units) -> int:
    """Rows of a single period have no order to keep, so they are split as if they had no time."""
    return 0 if units.time is None else len(np.unique(units.time))


def inner_folds(cv: Any, units: Units, y: Array, seed: int, *, test_all: bool = False) -> Folds:
    """Folds for an estimator's own `cv`: those of the user's splitter if they respect the rows, or as many that do.

    With `test_all`, each row is tested once, except for the earliest rows in time.
    """
    splits = _own_splits(cv, units, y, seed)
    if splits is not None and not (test_all and len(np.unique(splits.test_rows)) < len(splits.test_rows)):
        return list(splits)
    splits, _ = _plan_like(cv, units).make(units, seed)
    kept = range(len(splits)) if test_all and not splits.design.follows_time else _folds_that_teach(splits, units)
    return [(splits.train(fold), splits.test(fold)) for fold in kept]


def _own_splits(cv: Any, units: Units, y: Array, seed: int) -> Splits | None:
    if isinstance(cv, str) or not hasattr(cv, "split"):
        return None
    try:
        splits, _ = make_splits(cv, units, seed, np.empty((len(y), 0)), y)
    except InputError:
        return None  # it cuts groups, or needs sorted times or more rows
    return splits if _count_times(units) < 2 or splits.design.follows_time else None


def _plan_like(cv: Any, units: Units) -> Plan:
    """As many folds as `cv` has. A fraction stands for one split that tests this share."""
    n_splits = int(cv) if isinstance(cv, Integral) else getattr(cv, "n_splits", None)
    if isinstance(cv, Holdout):
        n_splits = cv.n_repeats
    if isinstance(cv, list | tuple):
        n_splits = len(cv)
    if n_splits != 1 and not isinstance(cv, float):
        return inner_plan(units, n_splits)
    share = cv if isinstance(cv, float) else getattr(cv, "test_size", None) or _SHARE_OF_ONE_SPLIT
    share = share / units.n_rows if share >= 1 else share
    if (n_times := _count_times(units)) > 1:
        return Rolling(1, test_size=min(math.ceil(share * n_times), n_times - 1))
    return Holdout(min(share, 1 - 1 / max(units.count, 2)))


def _folds_that_teach(splits: Splits, units: Units) -> list[int]:
    """Those that train on as many classes as any does. An early window, or the other groups, may lack a class."""
    if units.strata is None:
        return list(range(len(splits)))
    counts = np.array([np.count_nonzero(np.bincount(units.strata[train])) for train, _ in splits])
    return list(np.flatnonzero(counts == counts.max()).tolist())


@dataclass(frozen=True)
class InnerSplits:
    """The inner folds of several outer folds as one list, so that they are fitted together."""

    splits: Splits
    resampling: Resampling
    outer: Array  # each entry's position among the outer folds
    n_outer: int


def inner_splits(sample: Sample, outer: Splits, folds: Sequence[int], seed: int, cv: Any = "auto") -> InnerSplits:
    tests: list[Array] = []
    sources: list[tuple[Array, Splits, int]] = []
    names: list[str] = []
    position: list[int] = []
    for index, fold in enumerate(folds):
        rows = outer.train(fold)
        units = Units.of(training_sample(sample, rows))
        plan = inner_plan(units) if isinstance(cv, str) and cv == "auto" else cv
        own, _ = make_splits(plan, units, seed + index, np.empty((len(rows), 0)), sample.truth[rows])
        is_own_choice = plan is not cv and own.design.follows_time
        for inner in _folds_that_teach(own, units) if is_own_choice else range(len(own)):
            tests.append(rows[own.test(inner)])
            sources.append((rows, own, inner))
            names.append(f"inner {own.name(inner)} within {outer.name(fold)}")
            position.append(index)
    # Each outer fold is one test set, whatever the inner plan: good enough to choose by.
    design = KFOLD if any(own.design.has_pairs for _, own, _ in sources) else LEAVE_ONE_OUT
    splits = Splits.of_tests(
        design, len(sample), tests, np.zeros(len(tests), np.intp), partial(_training_rows, sources)
    )
    sizes = np.diff(splits.bounds)
    resampling = Resampling(
        splits.design, splits.test_rows, np.repeat(np.arange(len(tests)), sizes), splits.repeat_of_fold
    )
    return InnerSplits(replace(splits, names=names), resampling, np.repeat(position, sizes), len(folds))


def _training_rows(sources: list[tuple[Array, Splits, int]], fold: int) -> Array:
    rows, own, inner = sources[fold]
    return np.asarray(rows[own.train(inner)])
