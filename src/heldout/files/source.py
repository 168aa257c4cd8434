"""What each format provides: cells in a Polars frame, before anyone has decided what they mean."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from heldout.data.table import Role
from heldout.errors import InputError
from heldout.files.numbers import EXACT_BELOW
from heldout.files.storage import Stored
from heldout.words import printable


class Source(ABC):
    """A header and rows of cells. In a frame, each column is named by its position."""

    stored: Stored
    header: list[str]
    separator = ","
    top: Sequence[Sequence[str]] = ()
    """The first rows, in a format that holds numbers as text."""
    declared_text: Collection[int] = ()
    """The columns that the format itself says are text."""
    weights: int | None = None
    """The column that the format itself says holds the rows' weights."""

    @abstractmethod
    def select(self, positions: Iterable[int]) -> pl.LazyFrame:
        """These columns, as they are stored."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where the zero-based data row is in the file, such as "line 18"."""

    def floats(self, positions: Iterable[int]) -> pl.LazyFrame:
        """These columns of text as floats, with null for each cell that is not plainly one."""
        return self.select(positions).cast(pl.Float64, strict=False)

    def suited_to(self, roles: Mapping[int, Role]) -> "Source":
        return self

    def pieces(self, most_rows: int) -> list["Source"]:
        return [self]


@dataclass
class Grid(Source):
    """Columns of Python values, and the number under which a user finds each row. `unit` has a # for that number."""

    stored: Stored
    header: list[str]
    columns: Sequence[Sequence[object]]
    numbers: Sequence[int]
    unit: str
    decimal: str | None

    def __post_init__(self) -> None:
        self.top = [[cell_text(column[0], self.decimal) for column in self.columns]] if self.numbers else []

    def select(self, positions: Iterable[int]) -> pl.LazyFrame:
        return pl.LazyFrame({str(position): cell_texts(self.columns[position], self.decimal) for position in positions})

    def place(self, row: int) -> str:
        return self.unit.replace("#", str(self.numbers[row]), 1)


@contextmanager
def reading_as(kind: str, stored: Stored) -> Iterator[None]:
    """On a damaged file, libraries raise errors of every kind, and those in Rust even one that is no Exception."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        reason = printable(str(error).partition("\n")[0] or type(error).__name__)[:200]
        raise InputError(f"Cannot read {stored.title} as {kind} ({reason}). Save the table again.") from error


def collect(query: pl.LazyFrame, stored: Stored) -> pl.DataFrame:
    with reading_as("a table", stored):
        return query.collect(engine="streaming")


def cell_texts(values: Sequence[object], decimal: str | None) -> pl.Series:
    """Where every list has one item, as in the logs of language models, the items stand for the lists."""
    while {len(value) for value in values if isinstance(value, list)} == {1}:
        values = [value[0] if isinstance(value, list) else value for value in values]
    return pl.Series([cell_text(value, decimal) or None for value in values], dtype=pl.String)


def cell_text(value: object, decimal: str | None) -> str:
    """A typed cell as text that reads back, under the user's decimal mark, as the same value."""
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < EXACT_BELOW
        return str(int(value)) if is_whole else repr(value).replace(".", decimal or ".")
    if isinstance(value, bool | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = "" if value is None else str(value)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()  # JSON can hold half an emoji
