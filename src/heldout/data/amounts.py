"""Tells whole numbers that count or measure something from the codes of classes."""

import math

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import is_text, to_numbers
from heldout.data.table import Coded, Column
from heldout.errors import InputError
from heldout.words import counted

_FEWEST_ROWS_OF_A_CLASS = 5
_FEWEST_AMOUNTS, _MANY_AMOUNTS = 4, 7
_THIN_TAIL = 5  # how many times commoner than the highest value the commonest is


def may_be_amounts(coded: Coded) -> bool:
    """Codes are small numbers close together, with some rows each. Amounts lie far apart, or thin out in a tail."""
    levels, sizes = coded.levels, np.bincount(coded.codes)
    if len(levels) < _FEWEST_AMOUNTS or is_text(coded):
        return False
    has_rare_values = sizes.min() < _FEWEST_ROWS_OF_A_CLASS
    has_tail = sizes.max() >= _THIN_TAIL * sizes[-1]
    lie_apart = levels[-1] - levels[0] > 3 * len(levels)
    from_zero = levels[0] == 0
    if len(levels) >= _MANY_AMOUNTS:
        return bool(has_rare_values or lie_apart or (has_tail and _has_one_peak(sizes, from_zero)))
    counts_thin_out = from_zero and has_tail and sizes[-1] < 2 * _FEWEST_ROWS_OF_A_CLASS - 1
    return bool(counts_thin_out or (has_rare_values and (lie_apart or has_tail)))


def _has_one_peak(sizes: Array, from_zero: bool) -> bool:
    """Codes from 1 may be in order of size too, so only counts from 0 may peak at their start."""
    peak = int(sizes.argmax())
    rise, noise = np.diff(sizes), 2 * np.sqrt(sizes[1:] + sizes[:-1])
    rises_then_falls = (rise > -noise)[:peak].all() and (rise < noise)[peak:].all()
    return bool(rises_then_falls and (from_zero or peak > 1))


def misses_narrowly(truth: Column, predicted: Column) -> bool:
    """Whether wrong predictions lie near the truth, as rounded amounts do and wrong classes need not."""
    if is_text(predicted):
        return False
    actual, output = to_numbers(truth, ""), to_numbers(predicted, "")
    wrong = actual != output
    actual, output = actual[wrong], output[wrong]
    if len(actual) < 3 or actual.std() == 0 or output.std() == 0:
        return False
    return bool(np.corrcoef(actual, output)[0, 1] > max(0.3, 3 / math.sqrt(len(actual))))


def amounts_or_classes(title: str, coded: Coded) -> InputError:
    return InputError(
        f"{title} holds {counted(len(coded.levels), 'whole number')} from {coded.levels[0]} to {coded.levels[-1]}, "
        'which may be amounts or the codes of classes. Say which: task="regression" or task="classification" (--task).'
    )
