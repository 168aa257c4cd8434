"""A table as text that fits a terminal, with no number cut or wrapped.

Where it would be too wide, remarks wrap, then a long name takes a line of its own, and at last columns move into
further tables.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from heldout.report.document import TableBlock
from heldout.report.strips import axis_of, in_characters
from heldout.report.wrapping import wrapped
from heldout.words import printable

_GAP = 2
_NARROWEST_REMARK, _NARROWEST_STRIP, _WIDEST_STRIP = 20, 11, 21


def table_text(table: TableBlock, width: int) -> str:
    rows = [list(map(printable, row)) for row in table.texts()]
    widths = _widths(rows)
    is_text = [table.is_text(column) for column in range(len(widths))]

    def spare() -> int:
        return width - _total(widths)

    if (axis := axis_of(table)) and table.strips and (room := min(spare() - _GAP, _WIDEST_STRIP)) >= _NARROWEST_STRIP:
        at = table.strips.column + 1
        for row, strip in zip(rows, in_characters(axis, room), strict=True):
            row.insert(at, strip)
        widths.insert(at, max(cell_len(row[at]) for row in rows))
        is_text.insert(at, False)
    for column in range(len(widths) - table.remarks, len(widths)):
        widths[column] = min(widths[column], max(_NARROWEST_REMARK, widths[column] + spare()))
    if table.labels and spare() < 0 and len(widths) > 1:
        beside_one_column = width - _total([0, *widths[1 : table.labels], max(widths[table.labels :], default=0)])
        widths[0] = widths[0] + spare() if widths[0] + spare() >= 0 else max(0, min(widths[0], beside_one_column))
    layouts = (_Layout(page, widths, is_text, table.remarks) for page in _pages(widths, table.labels, width))
    return "\n\n".join("\n".join(layout.lines(rows, width)) for layout in layouts)


def full_width(table: TableBlock) -> int:
    return _total(_widths(table.texts()))


def _widths(rows: list[list[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _pages(widths: Sequence[int], n_labels: int, width: int) -> list[list[int]]:
    """The columns of each. All start with those that name the rows."""
    pages = [list(range(n_labels))]
    for column in range(n_labels, len(widths)):
        if len(pages[-1]) > n_labels and _total([widths[shown] for shown in (*pages[-1], column)]) > width:
            pages.append(list(range(n_labels)))
        pages[-1].append(column)
    return pages


class _Layout:
    def __init__(self, columns: list[int], widths: list[int], is_text: list[bool], n_remarks: int) -> None:
        self.columns, self.widths, self.is_text = columns, widths, is_text
        self.first_remark = len(widths) - n_remarks

    def lines(self, rows: list[list[str]], width: int) -> Iterator[str]:
        header, *body = rows
        if any(header):
            yield from self._row(header, width)
            yield from self._row(["-" * size for size in self.widths], width)
        for row in body:
            yield from self._row(row, width)

    def _row(self, row: list[str], width: int) -> Iterator[str]:
        if cell_len(row[0]) > self.widths[0]:
            yield from wrapped(row[0], width)
            row = ["", *row[1:]]
        cells = [wrapped(row[at], self.widths[at]) if at >= self.first_remark else [row[at]] for at in self.columns]
        for line in zip_longest(*cells, fillvalue=""):
            yield (" " * _GAP).join(map(self._padded, line, self.columns)).rstrip()

    def _padded(self, text: str, column: int) -> str:
        padding = " " * (self.widths[column] - cell_len(text))
        return text + padding if self.is_text[column] else padding + text
