"""Folds within one training set."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import to_coded
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.plans.choice import is_splitter, make_splits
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
    """Cheaper than the outer plan: it only has to choose, not to measure.

    Rows of a single period have no order to keep, so they are split as if they had no time.
    """
    if (n_times := units.n_times) > 1:
        return Rolling(min(n_splits or 3, n_times - 1))
    wanted = n_splits or (5 if units.n_rows <= _MOST_ROWS_FOR_FIVE_FOLDS else 3)
    return KFold(max(2, min(wanted, units.count // 2)))


def inner_folds(cv: object, units: Units, y: Array, seed: int, *, test_all: bool = False) -> Folds:
    """Folds for an estimator's own `cv`: those of the user's splitter if they respect the rows, or as many that do.

    With `test_all`, each row is tested once, except for the earliest rows in time.
    """
    if is_splitter(cv):
        with suppress(InputError):  # it cuts groups, or needs sorted times or more rows
            splits, _ = make_splits(cv, units, seed, np.empty((len(y), 0)), y)
            retests = test_all and (np.bincount(splits.test_rows) > 1).any()
            if not retests and (units.n_times < 2 or splits.design.follows_time):
                return list(splits)
    splits, _ = _plan_like(cv, units).make(units, seed)
    if test_all and not splits.design.follows_time:
        return list(splits)
    return [(splits.train(fold), splits.test(fold)) for fold in folds_that_teach(splits, units)]


def _plan_like(cv: object, units: Units) -> Holdout | KFold | Rolling:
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
    if (n_times := units.n_times) > 1:
        return Rolling(1, test_size=min(math.ceil(share * n_times), n_times - 1))
    return Holdout(min(share, 1 - 1 / max(units.count, 2)))


def folds_that_teach(splits: Splits, units: Units) -> Sequence[int]:
    """Those that train on as many classes as any does. An early window, or the other groups, may lack a class."""
    if units.strata is None:
        return range(len(splits))
    counts = [np.count_nonzero(np.bincount(units.strata[train])) for train, _ in splits]
    return list(np.flatnonzero(np.equal(counts, max(counts))).tolist())
