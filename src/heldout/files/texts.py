"""A column of text while it is being read: its distinct cells, their spellings, and where a user finds one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded, by_code
from heldout.errors import InputError
from heldout.words import counted, quoted

_INVISIBLE = "\x00\u200b\ufeff"
MOST_CATEGORIES = 100  # more are names or sentences, in which case means little
FOLDED_UNASKED = frozenset({"yes", "no", "true", "false"})


def tidy(text: str) -> str:
    """The text without the differences that nobody can see: outer spaces, normal form and kind of line end."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\xa0", " ")
    return text.strip().strip(_INVISIBLE).strip()


def loosely(text: str) -> str:
    """Without case, wide letters, double spaces or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).removesuffix(".").casefold()


def _are_tidy(line: str) -> bool:
    """Of texts with a bar before and after each. One look at all is far quicker where they are a million ids."""
    return line.isascii() and line.isprintable() and (" " not in line or (" |" not in line and "| " not in line))


def _differ_loosely(levels: Collection[str]) -> bool:
    """Whether distinct texts stay so under `loosely`."""
    line = f"|{'|'.join(levels)}|"
    if not _are_tidy(line) or "  " in line or ".|" in line:
        return len(set(map(loosely, levels))) == len(levels)
    return line in (line.lower(), line.upper()) or len(set(map(str.lower, levels))) == len(levels)


@dataclass(frozen=True)
class Texts:
    """Coded cells. Work is done once for each level, not for each row."""

    name: str
    codes: Array
    levels: tuple[str, ...]
    locate: Callable[[int], str]

    @classmethod
    def of(cls, name: str, cells: Iterable[str], locate: Callable[[int], str]) -> "Texts":
        code: dict[str, int] = {}
        codes = [code.setdefault(cell, len(code)) for cell in cells]
        return cls(name, np.array(codes, np.intp), tuple(code), locate)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def renamed(self, names: Iterable[str | None]) -> "Texts":
        """The column with a new name for each level. Equal names merge, and None becomes missing."""
        new = tuple(names)
        if new == self.levels:
            return self
        position: dict[str, int] = {}
        moves = [-1 if name is None else position.setdefault(name, len(position)) for name in new]
        return replace(self, codes=by_code(moves, self.codes, -1, self.codes.dtype), levels=tuple(position))

    def tidied(self) -> "Texts":
        return self if _are_tidy(f"|{'|'.join(self.levels)}|") else self.renamed(map(tidy, self.levels))

    def without(self, missing: frozenset[str]) -> "Texts":
        names = (None if level in missing else level for level in self.levels)
        return self if missing.isdisjoint(self.levels) else self.renamed(names)

    def spread(self, values: Array) -> Array:
        """Each row's value, given each level's. Missing rows get NaN or NaT."""
        if self.codes.min(initial=0) < 0:
            values = np.append(values, np.datetime64("NaT", "us") if values.dtype.kind == "M" else np.nan)
        return np.asarray(values[self.codes])

    def coded(self) -> Coded:
        """The finished column. Its levels are sorted, so that they do not depend on how the file was read."""
        if tuple(sorted(self.levels)) == self.levels:
            return Coded(self.codes.astype(np.int32, copy=False), self.levels)
        order = sorted(range(len(self.levels)), key=self.levels.__getitem__)
        rank = np.full(len(order) + 1, -1, np.int32)
        rank[order] = np.arange(len(order))
        return Coded(rank[self.codes], tuple(self.levels[level] for level in order))

    def first(self, marked: Array) -> str:
        """The text and the place of the first row whose level is marked."""
        row = int(np.argmax(np.append(marked, False)[self.codes]))
        return f"{quoted(self.levels[self.codes[row]])} on {self.locate(row)}"

    def error(self, marked: Array, problem: str, advice: str) -> InputError:
        rows = counted(int(self.counts[marked].sum()), "row")
        return InputError(f"Column {quoted(self.name)} {problem} in {rows} (first: {self.first(marked)}). {advice}")


def settle_case(columns: Sequence[Texts], case: str | None) -> list[Texts]:
    """The columns with one spelling, the commonest, for texts that are the same but for case or a slip."""
    spellings = columns[0].levels if len(columns) == 1 else {level for column in columns for level in column.levels}
    if case == "keep" or _differ_loosely(spellings):
        return list(columns)
    rivals: dict[str, Counter[str]] = defaultdict(Counter)
    for column in columns:
        for level, rows in zip(column.levels, column.counts.tolist(), strict=True):
            rivals[loosely(level)][level] += rows
    usual = {}
    for folded, rows_of in sorted(rivals.items()):
        usual[folded], *others = sorted(rows_of, key=lambda spelling: (-rows_of[spelling], spelling))
        if others and case is None and folded not in FOLDED_UNASKED:
            detail = "case" if usual[folded].casefold() == others[0].casefold() else "a detail of typing"
            raise InputError(
                f"{_sighting(columns, usual[folded])} and {_sighting(columns, others[0])} differ only by {detail}. "
                "Pass --case fold if they are the same, or --case keep if they are not."
            )
    return [column.renamed(usual[loosely(level)] for level in column.levels) for column in columns]


def _sighting(columns: Sequence[Texts], spelling: str) -> str:
    column = next(column for column in columns if spelling in column.levels)
    return f"{column.first(np.array([level == spelling for level in column.levels]))} (column {quoted(column.name)})"
