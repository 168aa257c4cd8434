"""Cuts a `by` column of many numbers, such as ages, into quartiles."""

import re
from collections.abc import Iterable

import numpy as np

from heldout.arrays import Array
from heldout.data import column_names
from heldout.data.columns import are_whole, is_text, missing_rows, to_numbers
from heldout.data.table import Coded, Column

MOST_SEGMENTS_OF_NUMBERS = 20
_QUARTILES = (0.25, 0.5, 0.75)
_NAMES_OF_KEYS = (
    column_names.mark_of,
    column_names.may_number_rows,
    column_names.names_a_kind,
    column_names.names_a_time,
)


def quartiles(column: Column, name: str) -> Coded | None:
    """With levels such as "Q1: 18 to 34". None if the column holds few values, or numbers that only name things."""
    if isinstance(column, Coded):  # whole numbers come as categories if they have gaps, too
        if is_text(column) or missing_rows(column) is None:
            return None
    elif column.dtype.kind not in "iuf":
        return None
    values = to_numbers(column, name)
    is_given = ~np.isnan(values)
    present = np.sort(values[is_given])
    distinct = present[np.append(True, present[1:] != present[:-1])[: len(present)]]
    if len(distinct) <= MOST_SEGMENTS_OF_NUMBERS or _are_codes(distinct, name):
        return None
    highest = np.unique(np.append(np.quantile(present, _QUARTILES, method="lower"), distinct[-1]))
    lowest = distinct[np.append(0, np.searchsorted(distinct, highest[:-1]) + 1)]
    levels = (f"Q{at}: {span}" for at, span in enumerate(_spans(lowest, highest), 1))
    return Coded(np.where(is_given, np.searchsorted(highest, values), -1), tuple(levels))


def would_be_cut(texts: Iterable[object], name: str) -> bool:
    """If only those of the texts were there that are numbers."""
    numbers = [float(text.replace(",", ".")) for text in map(str, texts) if re.fullmatch(r"-?\d+([.,]\d+)?", text)]
    return quartiles(np.array(numbers), name) is not None


def _are_codes(distinct: Array, name: str) -> bool:
    """By the column's name or, if that says nothing, because they count from 0 or 1."""
    if not are_whole(distinct) or column_names.names_a_measure(name):
        return False
    counts_up = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    return counts_up or any(says_so(name) for says_so in _NAMES_OF_KEYS)


def _spans(lowest: Array, highest: Array) -> list[str]:
    """With as few digits as tell the ends apart."""
    ends = np.unique([lowest, highest]).tolist()
    for digits in range(3, 18):
        texts = {
            end: f"{end:.0f}" if end.is_integer() or abs(end) >= 10**digits else f"{end:.{digits}g}" for end in ends
        }
        if len(set(texts.values())) == len(ends):
            break
    pairs = zip(lowest.tolist(), highest.tolist(), strict=True)
    return [texts[low] if low == high else f"{texts[low]} to {texts[high]}" for low, high in pairs]
