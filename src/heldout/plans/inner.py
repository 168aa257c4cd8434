"""Splits within training sets, for tuning and for choosing thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import to_coded
from heldout.data.predictions import Design, Layout
from heldout.data.sample import Sample
from heldout.plans.choice import make_splits
from heldout.plans.partitions import KFold
from heldout.plans.rolling import Rolling
from heldout.plans.splits import Splits
from heldout.plans.units import Units

_MOST_ROWS_FOR_FIVE_FOLDS = 20_000


def training_sample(sample: Sample, rows: Array) -> Sample:
    """The sample of a training set. A bootstrap's copies of one row become a group, so they are never separated."""
    inside = replace(sample, segments=None)[rows]
    if inside.groups is None and len(np.unique(rows)) < len(rows):
        return replace(inside, groups=to_coded(rows))
    return inside


def inner_plan(units: Units, n_splits: int | None = None) -> KFold | Rolling:
    """Cheaper than the outer plan: it only has to choose, not to measure."""
    if units.time is not None:
        return Rolling(max(1, min(n_splits or 3, len(np.unique(units.time)) - 1)))
    wanted = n_splits or (5 if units.n_rows <= _MOST_ROWS_FOR_FIVE_FOLDS else 3)
    return KFold(max(2, min(wanted, units.count // 2)))


@dataclass(frozen=True)
class InnerSplits:
    """The inner folds of several outer folds as one list, so that they are fitted together."""

    splits: Splits
    layout: Layout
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
        own, _ = make_splits(plan, units, seed + index, np.empty((len(rows), 0)), sample.target.values[rows])
        for inner in range(len(own)):
            tests.append(rows[own.test(inner)])
            sources.append((rows, own, inner))
            names.append(f"inner {own.name(inner)} within {outer.name(fold)}")
            position.append(index)
    # Each outer fold is one pool, whatever the inner plan: good enough to choose by.
    design: Design = "loo" if all(own.design == "loo" for _, own, _ in sources) else "kfold"
    splits = Splits.of_tests(
        design, len(sample), tests, np.zeros(len(tests), np.intp), partial(_training_rows, sources)
    )
    sizes = np.diff(splits.bounds)
    layout = Layout(splits.design, splits.test_rows, np.repeat(np.arange(len(tests)), sizes), splits.repeat_of_fold)
    return InnerSplits(replace(splits, names=names), layout, np.repeat(position, sizes), len(folds))


def _training_rows(sources: list[tuple[Array, Splits, int]], fold: int) -> Array:
    rows, own, inner = sources[fold]
    return np.asarray(rows[own.train(inner)])
