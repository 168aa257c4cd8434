"""Holds the labels of joined files to the rules that those of one file follow."""

from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import Joined
from heldout.data.labels import canonical
from heldout.data.table import Coded, Column
from heldout.errors import InputError
from heldout.files.texts import Texts, settle_case
from heldout.words import counted, quoted


def spelled_alike(labels: list[Joined], case: str | None) -> list[Joined]:
    """Cat in one file and cat in another are settled as they are within one."""
    words = {
        at: Texts(one.name, one.column.codes, one.column.levels, one.locate)
        for at, one in enumerate(labels)
        if isinstance(one.column, Coded)
    }
    settled = dict(zip(words, settle_case(list(words.values()), case), strict=True))
    return [replace(one, column=settled[at].coded()) if at in settled else one for at, one in enumerate(labels)]


def require_same_truth(truth: Joined, other: Joined) -> None:
    differs = _comparable(truth.column) != _comparable(other.column)
    if differs.any():
        row = int(differs.argmax())
        raise InputError(
            f"The files disagree on the truth, {quoted(other.name)}, in {counted(int(differs.sum()), 'row')}: "
            f"see {truth.locate(row)} and {other.locate(row)}."
        )


def _comparable(column: Column) -> Array:
    if not isinstance(column, Coded):
        return np.where(np.isnan(column), -np.inf, column) if column.dtype.kind == "f" else column
    return np.asarray(np.array([*map(canonical, column.levels), None], dtype=object)[column.codes])
