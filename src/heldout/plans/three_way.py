"""One split into training, validation and test rows."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.plans.base import require_size
from heldout.plans.units import Units
from heldout.words import counted


class _Subsets(NamedTuple):
    train: Array
    validation: Array
    test: Array


class Split(_Subsets):
    """The rows that `heldout.split` chose, as positions from 0 and in rising order. It unpacks into three arrays.

    Attributes
    ----------
    train : ndarray of int
        The rows to fit on.
    validation : ndarray of int
        The rows to choose on. It is empty unless a `validation_size` was given.
    test : ndarray of int
        The rows to measure on. With a time, these are the latest.
    notes : tuple of str
        What was done unasked about rows that depend on each other.

    Examples
    --------
    >>> import heldout
    >>> train, validation, test = heldout.split(range(100), test_size=0.2, validation_size=0.1)
    >>> len(train), len(validation), len(test)
    (70, 10, 20)
    """

    notes: tuple[str, ...] = ()


def three_way(units: Units, test_size: float, validation_size: float | None, seed: int) -> Split:
    """Sizes are shares of all rows, or numbers of rows. With a time, the test rows come last."""
    require_size("test_size", test_size)
    if validation := validation_size or 0:
        require_size("validation_size", validation)
    if max(test_size, validation) < 1 <= test_size + validation:
        shares = f"Shares of {test_size:g} to test and {validation:g} to validate"
        raise InputError(f"{shares} leave nothing to train on.")
    counted_in = units if units.time is None else Units(units.n_rows)
    held = [counted_in.count_for(validation), counted_in.count_for(test_size)]
    counted_in.require(sum(held) + 1, "Leaving something to train on")
    sizes = np.array([counted_in.count - sum(held), *held])
    if units.time is None:
        used = np.flatnonzero(sizes)
        subset = used[units.assign(sizes[used], np.random.default_rng(seed), stratify=True)]
    else:
        subset = _by_time(units.time, units.group, sizes)
    return Split(*(np.flatnonzero(subset == at) for at in range(3)))


def _by_time(time: Array, group: Array | None, sizes: Array) -> Array:
    """Each cut moves to the nearest change of time."""
    _, position, counts = np.unique(time, return_inverse=True, return_counts=True)
    subset = np.searchsorted(np.cumsum(sizes), np.cumsum(counts) - counts / 2)[position]
    if np.count_nonzero(np.bincount(subset)) < np.count_nonzero(sizes):
        times = counted(len(counts), "distinct time")
        raise InputError(f"With {times}, these sizes leave a part empty, as a time is never split.")
    if group is not None:
        group_of_piece = np.unique(group.astype(np.intp) * 3 + subset) // 3
        if cut := int(np.count_nonzero(np.bincount(group_of_piece) > 1)):
            raise InputError(
                f"A split by time would cut {counted(cut, 'group')} in two. Pass only the time to "
                "predict the future of known groups, or only the groups to predict new ones."
            )
    return np.asarray(subset)
