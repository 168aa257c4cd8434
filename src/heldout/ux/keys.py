"""Columns of ids or names: their order, and their combinations."""

import re
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Array, renumber
from heldout.data.table import Coded

EVERYONE = "all"


def one_level(length: int) -> Coded:
    return Coded(np.zeros(length, np.intp), (EVERYONE,))


def reordered(keys: Coded, order: Sequence[int] | Array) -> Coded:
    """`order` lists the levels' present codes."""
    return Coded(np.append(np.argsort(order), -1)[keys.codes], tuple(keys.levels[level] for level in order))


def in_natural_order(keys: Coded) -> Coded:
    """Numbered levels by their numbers, as in T2 before T10. Others stay as they first appear."""
    if not all(re.search(r"\d", level) for level in keys.levels):
        return keys
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.casefold()) for level in keys.levels]
    return reordered(keys, np.argsort(padded, kind="stable"))


def crossed(*codes: Array) -> Array:
    """One code for each combination that occurs."""
    combined = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        size = int(each.max()) + 2
        combined = renumber(combined * size + each + 1, (int(combined.max()) + 1) * size)[1]
    return combined


def are_distinct(*codes: Array) -> bool:
    """Whether no two rows agree in all the keys."""
    return bool(crossed(*codes).max() + 1 == len(codes[0]))


def combined(keys: Sequence[Coded]) -> Coded | None:
    """Several columns as one key, with levels such as "north / 2". A row is blank if all of them are."""
    if len(keys) < 2:
        return next(iter(keys), None)
    codes = crossed(*(key.codes for key in keys))
    firsts = np.unique(codes, return_index=True)[1]
    names = [" / ".join(key.levels[key.codes[row]] for key in keys if key.codes[row] >= 0) for row in firsts]
    return Coded(codes, tuple(names)) if names[0] else Coded(codes - 1, tuple(names[1:]))
