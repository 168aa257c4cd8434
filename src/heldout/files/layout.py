"""Finding the table among a sheet's rows: title lines, the header, empty rows and ragged ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from heldout.errors import InputError
from heldout.files.values import are_numbers
from heldout.words import counted, quoted

Line = tuple[int, list[str]]  # the number, from 1, of the line on which a row starts, and its cells
HEAD_ROWS = 200
_MOST_TITLE_ROWS = 40
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "합계", "合計", "合计"})


class Layout(NamedTuple):
    title: str
    unit: str
    line: int
    header: list[str]

    def ragged(self, number: int, cells: list[str]) -> InputError:
        too_many = "Put quotes around cells that hold the separator, or name every column"
        advice = too_many if len(cells) > len(self.header) else "Complete the row, or remove it if it is a note"
        return InputError(
            f"{self.unit.capitalize()} {number} of {self.title} has {counted(len(cells), 'cell')} "
            f"(first: {quoted(cells[0])}), but the header on {self.unit} {self.line} has {len(self.header):,}. "
            f"{advice}. If the header is elsewhere, pass --header-line."
        )


def is_totals_row(cells: Sequence[str], earlier: Iterable[Sequence[str]] | None) -> bool:
    """Whether the row is "Total" and numbers. It also needs a gap, unless that word is in none of the earlier rows."""
    first, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
    if first.casefold().rstrip(":") not in _TOTALS or not rest or not are_numbers(rest).all():
        return False
    return len(rest) + 1 < len(cells) or not (earlier is None or any(first in map(str.strip, row) for row in earlier))


def find_layout(head: Sequence[Line], header_line: int | None, title: str, unit: str) -> Layout:
    """The layout that the first rows show."""
    filled = [line for line in head if extent(line[1]) and line[0] >= (header_line or 1)]
    if not filled:
        raise InputError(f"There is no table in {title}: it is empty{' from that line on' if header_line else ''}.")
    number, cells = filled[0] if header_line else _find_header(filled)
    # A column without a name counts if it has values. Otherwise it is only a separator at the end of the line.
    width = min(len(cells), max(extent(row) for line, row in filled if line >= number))
    header = cells[:width]
    if not header_line and are_numbers(header[:HEAD_ROWS]).all() and header != list(map(str, range(width))):
        raise InputError(
            f"{unit.capitalize()} {number} of {title} holds numbers where the column names should be. "
            f"Add a header, or pass --header-line {number} if these are the names."
        )
    return Layout(title, unit, number, header)


def _find_header(lines: Sequence[Line]) -> Line:
    """The first row that names every column, provided that the rows above it can only be titles."""
    _, width = max((rows, width) for width, rows in Counter(extent(cells) for _, cells in lines).items())
    widest_above, previous_line = 0, 0
    for number, cells in lines[:_MOST_TITLE_ROWS]:
        names = sum(1 for cell in cells if cell.strip())
        stands_out = number > previous_line + 1 or widest_above <= width // 2
        # pandas and R leave the name of the first column empty.
        if names + (not cells[0].strip()) >= width and (names > 1 or width <= 2):
            if widest_above <= 1 or (stands_out and not are_numbers(cells).any()):
                return number, cells
            break
        widest_above, previous_line = names, number
    return next((line for line in lines[:_MOST_TITLE_ROWS] if 2 * extent(line[1]) > width), lines[0])


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last one that holds anything."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)
