"""Checks splits that came from elsewhere, and works out which design they follow."""

from collections.abc import Iterable, Sized
from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.data.resampling import BOOTSTRAP, HOLDOUT, KFOLD, LEAVE_ONE_OUT, PAIRS, ROLLING, Design
from heldout.errors import InputError
from heldout.plans.splits import Splits
from heldout.plans.units import Units
from heldout.words import counted


def given_splits(pairs: Iterable[object], units: Units, is_ordered: bool = False) -> Splits:
    """Consume (train, test) pairs once, so that every model gets the same ones."""
    trains: dict[int, Array] = {}
    tests: list[Array] = []
    for fold, pair in enumerate(pairs):
        if not isinstance(pair, Sized) or len(pair) != 2 or not isinstance(pair, Iterable):
            raise InputError("Each split in cv must be a pair: (training rows, test rows).")
        train, test = (checked_rows(rows, units) for rows in pair)
        tested = np.zeros(units.n_rows, dtype=bool)
        tested[test] = True
        if leaked := int(tested[train].sum()):
            raise InputError(f"Split {fold + 1} trains on {counted(leaked, 'row')} that it also tests.")
        if np.count_nonzero(tested) < len(test):
            raise InputError(f"Split {fold + 1} tests a row twice.")
        if not np.array_equal(train, np.flatnonzero(~tested)):
            trains[fold] = train
        tests.append(test)
    if not tests:
        raise InputError("cv gave no splits. A generator can be used only once.")
    splits = Splits.of_tests(KFOLD, units.n_rows, tests, _repeats(tests, units.n_rows))
    if trains:
        every = [trains[at] if at in trains else splits.train(at) for at in range(len(tests))]
        splits = replace(splits, training_rows=every.__getitem__)
    design = ROLLING if is_ordered else _design(splits, units)
    if not design.follows_time:
        require_whole_groups(splits, units)
    if design in {HOLDOUT, BOOTSTRAP, PAIRS}:
        return Splits.of_tests(design, units.n_rows, tests, train=splits.training_rows)
    return replace(splits, design=design)


def checked_rows(rows: object, units: Units) -> Array:
    """Row numbers, or a mask, as valid row numbers."""
    array = np.asarray(rows)
    if array.dtype == bool and array.shape == (units.n_rows,):
        array = np.flatnonzero(array)
    if array.size == 0:
        raise InputError("A split has no training rows or no test rows.")
    if array.ndim != 1 or array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= units.n_rows:
        raise InputError(f"Splits must hold row numbers from 0 to {units.n_rows - 1}: positions, not index labels.")
    return array.astype(np.intp)  # a copy, as the caller may reuse the array


def require_whole_groups(splits: Splits, units: Units) -> None:
    if units.group is None:
        return
    for fold, (train, test) in enumerate(splits):
        if cut := len(np.intersect1d(units.group[train], units.group[test])):
            raise InputError(
                f"Split {fold + 1} has {counted(cut, 'group')} on both sides, so the model would be tested on groups "
                "that it has seen. Use a plan such as heldout.KFold, which keeps groups whole."
            )


def _repeats(tests: list[Array], n_rows: int) -> list[int]:
    """A new repeat starts whenever a row is tested again."""
    last_repeat = np.full(n_rows, -1)
    repeats = [0]
    for test in tests:
        repeats.append(repeats[-1] + int((last_repeat[test] == repeats[-1]).any()))
        last_repeat[test] = repeats[-1]
    return repeats[1:]


def _design(splits: Splits, units: Units) -> Design:
    n_repeats, largest = splits.n_repeats, splits.test_sizes.max()
    partition = LEAVE_ONE_OUT if largest == 1 else KFOLD
    if len(splits) == 1:
        follows_time = units.time is not None and splits.trains_on_the_past(units.time)
        return ROLLING if follows_time else HOLDOUT
    if len(splits.test_rows) == n_repeats * units.n_rows:
        return partition
    if splits.trains_on_the_past(np.arange(units.n_rows) if units.time is None else units.time):
        return ROLLING
    if any(len(np.unique(train)) < len(train) for train, _ in splits):
        return BOOTSTRAP
    if n_repeats == 1:
        return partition
    return PAIRS if largest <= 2 else HOLDOUT
