"""Checks for ways in which the features give the answers away."""

from collections.abc import Iterator
from itertools import compress, islice

import numpy as np

from heldout.arrays import Array
from heldout.check import Check
from heldout.data.columns import is_text
from heldout.data.table import Coded, Column
from heldout.data.task import Task
from heldout.dependence.copies import are_enough
from heldout.fitting.dataset import Dataset
from heldout.fitting.features import numeric
from heldout.fitting.native_pools import native_threads
from heldout.fitting.training import Training
from heldout.plans.splits import Splits
from heldout.words import counted, listing, quoted

_VALUES_SAMPLED, _FEWEST_ROWS = 2_000_000, 20
_MOST_LEFT_OF_CLASSES, _MOST_LEFT_OF_VARIANCE = 0.07, 0.01
_ROWS_FOR_A_FIRST_LOOK, _MOST_LEFT_AT_FIRST_LOOK = 200, 0.4
_ROWS_FOR_A_SUM, _MOST_PARTS_OF_A_SUM = 700, 3


def find_leaks(training: Training) -> list[Check]:
    leaks, splittings = list(target_leak(training)), [training.set_aside, (training.dataset, training.splits)]
    for check in (duplicate_rows, time_order):
        leaks += islice((leak for splitting in splittings if splitting for leak in check(*splitting)), 1)
    return leaks


def target_leak(training: Training) -> Iterator[Check]:
    columns, sample = training.dataset.feature_columns, training.dataset.sample
    if len(sample) < _FEWEST_ROWS or not columns or sample.truth.ndim > 1:
        return
    # Shuffled too, so that rows with equal values do not stay in the order of the file.
    count = min(len(sample), int(np.clip(_VALUES_SAMPLED // len(columns), 500, 50_000)))
    rows = np.random.default_rng(0).choice(len(sample), count, replace=False)
    few, truth, task = rows[:_ROWS_FOR_A_SUM], sample.truth[rows], sample.task
    numbers = {name: numeric(column[few]) for name, column in columns.items() if not is_text(column)}
    cleared = _cleared_at_first_look(numbers, task, truth[:_ROWS_FOR_A_FIRST_LOOK])
    if sample.time is not None:  # a column that rises with time has time's own neighbours
        by_time = sample.time[few].argsort(stable=True)
        cleared |= {name for name in numbers if _only_trends(numbers[name][by_time])}
    suspects = (name for name in columns if name not in cleared)
    if telling := [name for name in suspects if _is_smooth(task, truth[_order(columns[name][rows])])]:
        others = f", as does {listing(telling[1:], 3)}" if telling[1:] else ""
        seen = f"Column {quoted(telling[0])} all but gives the target by itself{others}."
    elif not task.is_categorical and (telling := _sums_to(numbers, sample.truth[few])):
        seen = f"The target is a weighted sum of columns {listing(telling)}, almost exactly."
    else:
        return
    advice = "If that is not known at the time of prediction, the scores are too good to be true."
    yield Check("target-leak", f"{seen} {advice} Leave it out with drop= (--drop).")


def _order(column: Column) -> Array:
    keys = column.codes if isinstance(column, Coded) and is_text(column) else numeric(column)
    return keys.argsort(stable=True)


def _cleared_at_first_look(numbers: dict[str, Array], task: Task, y: Array) -> set[str]:
    """The columns that a few rows show to be far from giving the target. That is nearly all, at little cost."""
    if not numbers:
        return set()
    steps = np.diff(y[np.argsort([values[: len(y)] for values in numbers.values()])])
    left, by_chance = np.mean(steps**2, axis=1), 2 * y.var()
    if task.is_categorical:
        left, by_chance = np.mean(steps != 0, axis=1), 1 - np.sum((np.bincount(y) / len(y)) ** 2)
        if by_chance < 0.2 or len(task.classes) > len(y) / 10:
            return set()
    return set(compress(numbers, left > _MOST_LEFT_AT_FIRST_LOOK * by_chance))


def _only_trends(values: Array) -> bool:
    steps, are_distinct = np.diff(values), len(np.unique(values)) > len(values) / 2
    return are_distinct and max((steps >= 0).mean(), (steps <= 0).mean()) > 0.95


def _is_smooth(task: Task, y: Array) -> bool:
    """Whether the target hardly changes from row to row, in the order of a feature."""
    if not task.is_categorical:
        return bool(np.mean(np.diff(y) ** 2) / 2 < _MOST_LEFT_OF_VARIANCE * y.var())
    sizes = np.bincount(y)
    unavoidable = np.count_nonzero(sizes) - 1
    by_chance = len(y) - (sizes**2).sum() / len(y) - unavoidable
    changes = np.count_nonzero(y[1:] != y[:-1]) - unavoidable
    return bool(by_chance >= 8 and changes <= _MOST_LEFT_OF_CLASSES * by_chance)


def _sums_to(columns: dict[str, Array], y: Array) -> list[str]:
    """The few columns that give the target exactly, as two counts give their total."""
    if not 1 < len(columns) < min(len(y) / 3, 200) or y.std() == 0:
        return []
    X, wanted = np.array(list(columns.values())), (y - y.mean()) / y.std()
    with np.errstate(all="ignore"):
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    X[~np.isfinite(X).all(axis=1)] = 0  # constant, or with gaps
    with native_threads(X.size, 1):  # woken BLAS threads go on spinning, and slow the next fits
        slopes = np.linalg.solve(X @ X.T + 1e-9 * len(y) * np.eye(len(X)), X @ wanted)
        left = np.mean((wanted - slopes @ X) ** 2)
    parts = list(compress(columns, abs(slopes) > 0.005))
    return parts if left < 1e-6 and len(parts) <= _MOST_PARTS_OF_A_SUM else []


def duplicate_rows(dataset: Dataset, splits: Splits) -> Iterator[Check]:
    """The copies that no plan could keep together, as under a split by time."""
    if (kind := dataset.dependence.loose_copies) is None:
        return
    count = int(np.bincount(kind)[splits.straddling(kind)].sum())
    if are_enough(count, len(kind)):
        yield Check(
            "duplicate-rows",
            f"{counted(count, 'row')} ({count / len(kind):.0%}) have an exact copy on the other side of a split. "
            "A model can look their answers up, which flatters it. Remove the copies.",
        )


def time_order(dataset: Dataset, splits: Splits) -> Iterator[Check]:
    """The user gave a time, and also a plan that ignores it."""
    time = dataset.sample.time
    if time is None or splits.design.follows_time or dataset.dependence.is_ruled_out:
        return
    if time.max() > 1 and not splits.trains_on_the_past(time):
        yield Check(
            "time-order",
            "The rows have a time, but the splits ignore their order, so models train on the "
            "future of the rows that they predict. If the model is to predict later rows, "
            'its scores here are too good. Use cv="rolling" (--cv rolling).',
        )
