"""Labels and keys that differ only by case, or by a slip of typing."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from heldout.errors import InputError
from heldout.files.texts import Texts
from heldout.words import quoted

_FOLDED_UNASKED = frozenset({"yes", "no", "true", "false"})


def loosely(text: str) -> str:
    """Without case, wide letters, double spaces or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).removesuffix(".").casefold()


def settle_case(columns: Sequence[Texts], case: str | None) -> list[Texts]:
    """The columns with one spelling, the commonest, for texts that are the same but for case or a slip."""
    spellings = {level for column in columns for level in column.levels}
    if case == "keep" or len(set(map(loosely, spellings))) == len(spellings):
        return list(columns)
    rivals: dict[str, Counter[str]] = defaultdict(Counter)
    for column in columns:
        for level, rows in zip(column.levels, column.counts.tolist(), strict=True):
            rivals[loosely(level)][level] += rows
    usual = {}
    for folded, rows_of in sorted(rivals.items()):
        usual[folded], *others = sorted(rows_of, key=lambda spelling: (-rows_of[spelling], spelling))
        if others and case is None and folded not in _FOLDED_UNASKED:
            detail = "case" if usual[folded].casefold() == others[0].casefold() else "a detail of typing"
            raise InputError(
                f"{_sighting(columns, usual[folded])} and {_sighting(columns, others[0])} differ only by {detail}. "
                "Pass --case fold if they are the same, or --case keep if they are not."
            )
    return [column.renamed(usual[loosely(level)] for level in column.levels) for column in columns]


def _sighting(columns: Sequence[Texts], spelling: str) -> str:
    column = next(column for column in columns if spelling in column.levels)
    _, place = column.first(np.array([level == spelling for level in column.levels]))
    return f"{quoted(spelling)} (column {quoted(column.name)}, {place})"
