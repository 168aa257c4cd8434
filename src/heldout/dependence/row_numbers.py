"""Finds columns that only number the rows. In a table that was ever sorted by its target, they give it away."""

import numpy as np

from heldout.arrays import is_sorted
from heldout.data.column_names import may_number_rows, names_a_measure, names_a_row
from heldout.dependence.keys import Key
from heldout.dependence.signals import Target


def numbers_rows(key: Key, target: Target) -> bool:
    if key.recurs:
        return False
    if key.mark is not None or names_a_row(key.name):
        return True
    is_in_file_order = bool((np.diff(key.codes) == 1).all())
    if may_number_rows(key.name) and not key.is_time:
        return key.is_numbering or is_in_file_order
    counts_rows = is_in_file_order and key.is_numbering and key.levels[0] in (0, 1)
    if not counts_rows or names_a_measure(key.name) or target is None:
        return False
    if target.holds_classes:  # sorted, if each class lies in one run
        return bool(np.count_nonzero(np.diff(target.values)) < len(np.unique(target.values)))
    return is_sorted(target.values)


def tells_the_target(key: Key, target: Target) -> bool:
    """Whether rows with neighbouring numbers have a like target."""
    order = np.argsort(key.codes)
    return target is not None and target.likeness(order[:-1], order[1:]).exceeds(0)
