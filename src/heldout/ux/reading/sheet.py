"""A small table with every cell as text, for columns in which people mix words and numbers."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import compress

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
from heldout.report.data import spreadsheet_safe
from heldout.ux.reading.account import Account
from heldout.ux.reading.columns import Columns, plain_name
from heldout.words import quoted

_FILL_IT = "Fill it in on every row, also under merged cells."
_FRAME_GAPS = frozenset({"nan", "<NA>", "NaT"})


class Sheet(Columns):
    """Rows count from the first one of data, below any further header rows of a survey tool."""

    def __init__(self, data: object, account: Account | None = None, *, may_be_empty: bool = False) -> None:
        super().__init__(data, account)
        rows = _file_rows(self.table) if isinstance(self.table, FileTable) else _frame_rows(self.table)
        skipped = _further_header_rows(self.names, rows)
        if skipped:
            self.wording = dict(zip(self.names, map(tidy, rows[0]), strict=True))
            self.account.notes.append(f"The export's first {skipped + 1} rows were read as its header.")
        self.rows = rows[skipped:]
        self._origins = np.arange(skipped, len(rows))
        if not self.rows and not may_be_empty:
            raise NoRowsError(f"There are column names but no rows in {self.title}.")

    def __len__(self) -> int:
        return len(self.rows)

    def locate(self, row: int) -> str:
        return super().locate(int(self._origins[row]))

    def drop(self, rows: Array, reason: str) -> None:
        """Leave the rows of a mask out of everything that is read from now on."""
        self.leave_out(rows, reason)
        self.rows, self._origins = list(compress(self.rows, ~rows)), self._origins[~rows]
        if not self.rows:
            raise NoRowsError(f"No row of {self.title} is left. {self.account.left_out[-1].text(3)}")

    def cells(self, name: str | None) -> list[str]:
        """A column as its author typed it. No column gives empty cells."""
        if name is None:
            return [""] * len(self)
        position = self.names.index(name)
        return [_unguarded(tidy(row[position])) for row in self.rows]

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
            raise texts.error(~np.isfinite(numbers), f"is not {expected}", advice)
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
            raise InputError(
                f"Column {quoted(name)} of {self.title} {problem} in {self.where(rows)}{example}. {advice}"
            )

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
    bare = text.lstrip("'")
    return text[1:] if bare != text and spreadsheet_safe(bare) != bare else text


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


def _further_header_rows(names: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """Qualtrics puts the questions' wording under the names, and often import ids. SurveyMonkey has the wording."""
    for count, row in enumerate(rows[:2], 1):
        if any(re.match(r"""\s*\{\s*["']ImportId["']""", cell) for cell in row):
            return count
    below = dict(zip(map(plain_name, names), map(plain_name, rows[0]), strict=True)) if rows else {}
    is_qualtrics = any(below.get(name) == name for name in ("response id", "start date", "recorded date"))
    return int(is_qualtrics or below.get("respondent id") == below.get("collector id") == "")
