"""Turns a `cv` argument into splits, choosing a plan by the data if asked to."""

import copy
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import TypeGuard

import numpy as np

from heldout.data.resampling import PlanRecord
from heldout.errors import InputError, unknown
from heldout.hints import Splitter
from heldout.plans.base import Plan
from heldout.plans.bootstrap import Bootstrap
from heldout.plans.given import given_splits
from heldout.plans.pairs import LeavePairOut
from heldout.plans.partitions import Holdout, KFold, LeaveOneOut
from heldout.plans.rolling import Rolling
from heldout.plans.segments import LeaveSegmentOut
from heldout.plans.splits import Splits
from heldout.plans.units import Units
from heldout.words import counted

_PLANS = {
    plan.name: plan
    for plan in (Holdout(), KFold(), LeaveOneOut(), LeavePairOut(), LeaveSegmentOut(), Bootstrap(), Rolling())
}
_ALIASES = {"loocv": "loo", "leaveoneout": "loo", "lpo": "pairs", "lpocv": "pairs", "leavepairout": "pairs"}


def named_plan(name: str) -> Plan:
    """A plan from its name, or from "10" or "5x10" for k-fold."""
    plain = re.sub(r"[-_ ]", "", name.lower())
    if folds := re.fullmatch(r"(?:(\d+)[x×])?(\d+)(?:-?fold)?", name.lower()):
        return KFold(int(folds[2]), int(folds[1] or 1))
    if (known := _ALIASES.get(plain, plain)) not in _PLANS:
        raise unknown("plan", name, ["auto", "10", "5x10", *_PLANS])
    return _PLANS[known]


def is_automatic(cv: object) -> bool:
    return isinstance(cv, str) and cv == "auto"


def _plan_of(cv: object) -> object:
    return named_plan(cv) if isinstance(cv, str) and cv != "auto" else cv


def rolls(cv: object) -> bool:
    """Whether `cv` trains on earlier rows only, even without a time."""
    plan = _plan_of(cv)
    return isinstance(plan, Rolling) or type(plan).__name__ == "TimeSeriesSplit"


def leaves_out_segments(cv: object) -> bool:
    return isinstance(_plan_of(cv), LeaveSegmentOut)


def automatic_plan(units: Units) -> tuple[Plan, str]:
    """The plan that suits the data's size, and why."""
    rows = counted(units.n_rows, "row")
    if units.time is not None:
        n_windows = min(5, max(1, units.n_times - 1))
        return Rolling(n_windows), "the rows have a time, so no model may see the future"
    if units.strata is None and units.n_rows < 30:
        return LeaveOneOut(), f"with only {rows}, each fit needs all that it can get"
    class_sizes = np.array([units.n_rows]) if units.strata is None else np.bincount(units.strata)
    rarest = int(class_sizes[class_sizes > 0].min())
    if units.n_rows <= 2000:
        n_splits = min(10, max(5, rarest), max(2, units.count))
        fewer = f"; the rarest class has {counted(rarest, 'row')}, hence fewer folds" if rarest < 10 else ""
        if n_splits == units.count:
            return KFold(n_splits), f"there are only {counted(units.count, units.noun)}"
        return KFold(n_splits, 5), f"with {rows}, one split would be noisy and repeats are cheap{fewer}"
    if units.n_rows <= 100_000:
        return KFold(5, 2), f"with {rows}, ten fits give a steady result"
    if rarest >= 1000 and units.count >= 300:
        return Holdout(), f"with {rows}, one test set is precise enough"
    scarce = f"a class has only {counted(rarest, 'row')}" if rarest < 1000 else f"there are {units.count} groups"
    return KFold(5), f"{scarce}, so every row should be tested"


def is_splitter(cv: object) -> TypeGuard[Splitter]:
    return hasattr(cv, "split") and not isinstance(cv, str | type)


def make_splits(cv: object, units: Units, seed: int, X: object, y: object) -> tuple[Splits, PlanRecord]:
    """The splits that `cv` stands for, and their description. X and y are for scikit-learn's splitters."""
    reason = None
    if isinstance(cv, str):
        cv, reason = automatic_plan(units) if cv == "auto" else (named_plan(cv), None)
    elif isinstance(cv, Integral):
        cv = KFold(int(cv)) if units.time is None else Rolling(int(cv))
    if isinstance(cv, Plan):
        splits, plan = cv.make(units, seed)
    elif is_splitter(cv):
        splits, name = _splitter_splits(cv, units, seed, X, y), type(cv).__name__
        plan = PlanRecord(name, f"{name} with {counted(len(splits), 'split')}")
    elif isinstance(cv, Iterable):
        splits = given_splits(cv, units)
        plan = PlanRecord("given splits", counted(len(splits), "given split"))
    else:
        raise InputError(f'cv must be "auto", a number, a plan, a splitter or (train, test) pairs, but it is {cv!r}.')
    return splits, replace(plan, design=splits.design.name, n_folds=len(splits), reason=reason)


def _splitter_splits(splitter: Splitter, units: Units, seed: int, X: object, y: object) -> Splits:
    splitter = copy.deepcopy(splitter)  # so that a RandomState inside it is not used up
    shuffles = getattr(splitter, "shuffle", True)
    if shuffles and hasattr(splitter, "random_state") and splitter.random_state is None:
        splitter.random_state = seed % 2**32
    is_ordered = rolls(splitter)
    if is_ordered and units.time is not None and (np.diff(units.time) < 0).any():
        raise InputError("TimeSeriesSplit needs rows sorted by time, and these are not. Use heldout.Rolling.")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # cut groups are an error below
            return given_splits(splitter.split(X, y, units.group), units, is_ordered)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{type(splitter).__name__} cannot split this data: {error}") from error
