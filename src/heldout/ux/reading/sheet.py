"""A small table with every cell as text, for columns in which people mix words and numbers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal

import numpy as np

from heldout.arrays import Array
from heldout.data.frames import FrameTable
from heldout.data.table import Coded, Table
from heldout.errors import InputError, NoRowsError
from heldout.files.roles import missing_texts
from heldout.files.source import cell_text
from heldout.files.table import FileTable
from heldout.files.texts import Texts, tidy
from heldout.files.values import level_numbers
from heldout.report.data import is_formula
from heldout.ux.keys import reordered
from heldout.ux.reading.account import Account
from heldout.ux.reading.columns import Columns, plain_name
from heldout.ux.reading.headers import ColumnBlock, under_merged_cells
from heldout.words import quoted

_FILL_IT = "Fill it in on every row, also under merged cells."
_NOT_A_RESPONSE = frozenset({"survey preview", "survey test", "spam", "preview"})
_FRAME_GAPS = frozenset({"nan", "<NA>", "NaT"})


class Sheet(Columns):
    """Rows count from the first one of data, below any further header rows of a survey tool."""

    def __init__(self, data: object, account: Account | None = None, *, may_be_empty: bool = False) -> None:
        super().__init__(data, account)
        rows = _file_rows(self.table) if isinstance(self.table, FileTable) else _frame_rows(self.table)
        skipped = _further_header_rows(self.names, rows)
        if skipped:
            self.wording = dict(zip(self.names, map(tidy, rows[0]), strict=True))
        elif merged := _merged_header(self.names, rows):
            self.names, skipped = merged, 1
        if skipped:
            self.account.notes.append(f"The export's first {skipped + 1} rows were read as its header.")
        self.rows = rows[skipped:]
        self.origins = np.arange(skipped, len(rows))
        self.blocks: list[ColumnBlock] = []
        self._block_of = np.zeros(len(self.rows), np.intp)
        self._stacked: dict[str, Sequence[str | None]] = {}
        if not self.rows and not may_be_empty:
            raise NoRowsError(f"There are column names but no rows in {self.title}.")

    def __len__(self) -> int:
        return len(self.rows)

    def locate(self, row: int) -> str:
        return super().locate(int(self.origins[row]))

    def place(self, row: int) -> str:
        return super().place(row) + (f" for {quoted(self.blocks[self._block_of[row]])}" if self.blocks else "")

    def stack(self, blocks: Sequence[ColumnBlock], columns: Sequence[Sequence[str | None]]) -> None:
        """Make a row of each block of each row.

        Each of `columns` lists one column for each block, or None. They are then read under the first one's name.
        """
        self.blocks, self._block_of = list(blocks), np.tile(np.arange(len(blocks)), len(self))
        self.rows, self.origins = [row for row in self.rows for _ in blocks], np.repeat(self.origins, len(blocks))
        self._stacked = {next(filter(None, names)): names for names in columns}

    def block_keys(self, part: Literal["condition", "task"]) -> Coded | None:
        """Each row's condition or task, if the names of its columns gave one."""
        names = [getattr(self.blocks[block], part) for block in self._block_of] if self.blocks else [""]
        if not all(names):
            return None
        texts = self.folded(Texts.of(part, names, self.locate))
        in_block_order = texts.codes[np.argsort(self._block_of, stable=True)]
        return reordered(Coded(texts.codes, texts.levels), list(dict.fromkeys(in_block_order.tolist())))

    def sources(self, name: str) -> list[str | None]:
        """The column of the table that each row's cell is in."""
        names = self._stacked.get(name)
        return [name] * len(self) if names is None else [names[block] for block in self._block_of.tolist()]

    def drop_previews(self) -> None:
        for name in self.matching("status|distribution channel") if self.wording else []:
            is_trial = np.array([cell.casefold() in _NOT_A_RESPONSE for cell in self.cells(name)])
            self.drop(is_trial, "Marked as a preview or as spam, so left out")

    def drop_unanswered(self, names: Sequence[str]) -> None:
        self.drop(np.all([self.answers(name).codes < 0 for name in names], axis=0), "No answers, so left out")

    def drop(self, rows: Array, reason: str) -> None:
        """Leave the rows of a mask out of everything that is read from now on."""
        self.leave_out(rows, reason)
        self.rows = list(compress(self.rows, ~rows))
        self.origins, self._block_of = self.origins[~rows], self._block_of[~rows]
        if not self.rows:
            raise NoRowsError(f"No row of {self.title} is left. {self.account.left_out[-1].text(3)}")

    def cells(self, name: str | None) -> list[str]:
        """A column as its author typed it. No column gives empty cells."""
        if name is None:
            return [""] * len(self)
        position = {source: self.names.index(source) for source in self._stacked.get(name, [name]) if source}
        cells = zip(self.rows, self.sources(name), strict=True)
        return [_unguarded(tidy(row[position[source]])) if source else "" for row, source in cells]

    def required(self, name: str) -> list[str]:
        cells = self.cells(name)
        self.refuse(name, np.array([not cell for cell in cells], bool), "is empty", _FILL_IT)
        return cells

    def texts(self, name: str, gaps: frozenset[str] = frozenset({""})) -> Texts:
        return Texts.of(name, self.cells(name), self.locate).without(gaps)

    def answers(self, name: str) -> Texts:
        """A column in which n/a and its like are blanks."""
        return self.texts(name, missing_texts("number", self.options))

    def level_numbers(self, texts: Texts) -> Array:
        comma_decimals = isinstance(self.table, FileTable) and self.table.comma_decimals
        return level_numbers(texts, self.options.decimal, comma_decimals)

    def values(self, name: str, from_words: Callable[[str], float], expected: str, advice: str) -> Array:
        """Each row's number, with NaN for a blank. `from_words` gives that of a text, or NaN if it has none."""
        texts = self.answers(name)
        numbers = self.level_numbers(texts)
        for level in np.flatnonzero(np.isnan(numbers)):
            numbers[level] = from_words(texts.levels[level])
        if not np.isfinite(numbers).all():
            source, rows = self._first_source(name, texts.spread(1.0 * ~np.isfinite(numbers)) == 1)
            own = replace(texts, name=source, codes=np.where(rows, texts.codes, -1))
            raise own.error(~np.isfinite(numbers), f"is not {expected}", advice)
        return texts.spread(numbers)

    def labelled(self, name: str, meanings: Mapping[str, float], expected: str, advice: str) -> Array:
        """Each row's value, from a word in any case or from a number among the meanings."""
        values = self.values(
            name, lambda text: meanings.get(" ".join(text.casefold().split()), np.nan), expected, advice
        )
        self.refuse(name, ~np.isnan(values) & ~np.isin(values, list(meanings.values())), f"is not {expected}", advice)
        return values

    def refuse(self, name: str, rows: Array, problem: str, advice: str) -> None:
        """Raise if the mask has any rows."""
        if rows.any():
            first = self.cells(name)[rows.argmax()]
            example = f", such as {quoted(first)}" if first else ""
            source, rows = self._first_source(name, rows)
            raise InputError(
                f"Column {quoted(source)} of {self.title} {problem} in {self.where(rows)}{example}. {advice}"
            )

    def _first_source(self, name: str, rows: Array) -> tuple[str, Array]:
        """The table's column of a mask's first row, and the rows of the mask that are in it."""
        sources = np.array(self.sources(name), object)
        return sources[rows.argmax()] or name, rows & (sources == sources[rows.argmax()])

    def keys(self, name: str, *, may_be_blank: bool = False) -> Coded:
        """Ids or names, in order of first appearance."""
        texts = self.folded(self.texts(name, missing_texts("key", self.options)))
        if not may_be_blank:
            self.refuse(name, texts.codes < 0, "is empty", _FILL_IT)
        return Coded(texts.codes, texts.levels)

    def refuse_repeats(self, keys: Sequence[Array], what: str, advice: str, among: Array | None = None) -> None:
        """Raise if two rows agree in all the keys."""
        rows = np.arange(len(self)) if among is None else np.flatnonzero(among)
        _, first, which = np.unique(np.column_stack(keys)[rows], axis=0, return_index=True, return_inverse=True)
        earlier = rows[first[which.ravel()]]
        if (again := np.flatnonzero(earlier != rows)).size:
            places = f"{self.place(earlier[again[0]])} and {self.locate(rows[again[0]])}"
            others = f", and {len(again) - 1:,} more rows repeat one" if len(again) > 1 else ""
            raise InputError(f"The same {what} appears twice, on {places}{others}. {advice}")


def _unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running the text."""
    return text.removeprefix("'") if is_formula(text.lstrip("'")) else text


def _file_rows(table: FileTable) -> list[list[str]]:
    return list(map(list, zip(*(cells.fill_null("") for cells in table.texts()), strict=True)))


def _frame_rows(table: Table) -> list[list[str]]:
    """Cell by cell, as a frame from a spreadsheet may mix kinds of value in one column."""

    def text(value: object) -> str:
        value = value.as_py() if hasattr(value, "as_py") else value
        if not isinstance(value, str) and str(value) in _FRAME_GAPS:
            return ""
        return cell_text(float(value) if isinstance(value, np.floating) else value, None)

    assert isinstance(table, FrameTable)
    columns = [list(map(text, table.series(name))) for name in table.names]
    if len(set(map(len, columns))) > 1:
        raise InputError("The table's columns differ in length.")
    return [list(row) for row in zip(*columns, strict=True)]


def _merged_header(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str] | None:
    """A first row whose cells recur further down their columns holds answers."""
    if len(rows) < 2 or not (merged := under_merged_cells(names, rows[0])) or len(set(merged)) < len(merged):
        return None
    renamed = [at for at, name in enumerate(names) if merged[at] != name and rows[0][at]]
    return None if any(row[at] == rows[0][at] for row in rows[1:] for at in renamed) else merged


def _further_header_rows(names: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """Qualtrics puts the questions' wording under the names, and often import ids. SurveyMonkey has the wording."""
    for count, row in enumerate(rows[:2], 1):
        if any(re.match(r"""\s*\{\s*["']ImportId["']""", cell) for cell in row):
            return count
    below = dict(zip(map(plain_name, names), map(plain_name, rows[0]), strict=True)) if rows else {}
    is_qualtrics = any(below.get(name) == name for name in ("response id", "start date", "recorded date"))
    return int(is_qualtrics or below.get("respondent id") == below.get("collector id") == "")
