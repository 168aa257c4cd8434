"""Formats that are parsed whole and whose cells have types of their own, such as workbooks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from heldout.errors import InputError
from heldout.files.numbers import EXACT_BELOW
from heldout.files.source import Source

MOST_CELLS = 100_000_000
"""Empty cells count too: a small file can describe a huge table that is mostly gaps."""


@dataclass
class Grid(Source):
    """Rows of text in memory, each with the number under which a user finds it."""

    header: list[str]
    cells: Sequence[list[str]]
    numbers: Sequence[int]
    place_pattern: str
    declared_text: frozenset[int] = frozenset()

    def rows(self) -> Iterator[list[str]]:
        return iter(self.cells)

    def place(self, row: int) -> str:
        return self.place_pattern.replace("#", str(self.numbers[row]), 1)


def cell_text(value: object, decimal: str | None) -> str:
    """A typed cell as text that reads back, under the user's decimal mark, as the same value."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < EXACT_BELOW
        return str(int(value)) if whole else repr(value).replace(".", decimal or ".")
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(value)


def require_size(title: str, rows: int, columns: int) -> None:
    """Refuse a table that would not fit in memory as cells."""
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"The table in {title} spans {rows:,} rows and {columns:,} columns, and the limit for this format is "
            f"{MOST_CELLS:,} cells. Remove stray cells, or save it as CSV or Parquet."
        )
