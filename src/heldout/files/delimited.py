"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice

import polars as pl

from heldout.files import limits
from heldout.files.layout import HEAD_ROWS, Line, find_layout
from heldout.files.lines import ONE_BYTE_MARK, QUOTED, Lines
from heldout.files.options import ReadOptions
from heldout.files.source import Source, reading_as
from heldout.files.storage import BLOCK_BYTES, Stored

_SEPARATORS = "\t;,|"


class Delimited(Source):
    def __init__(self, stored: Stored, options: ReadOptions) -> None:
        self.stored, first = stored, options.header_line or 1
        limits.require_short_lines(stored)
        separator = options.separator or _likeliest_separator("".join(self._lines_from(first, newline="")))
        self._lines = Lines(stored, separator)
        self.separator = self._lines.mark
        head = self._preview(self._lines_from(first), first)
        self._layout = layout = find_layout(head, options.header_line, stored.title, "line")
        self._n_cells = len(dict(head)[layout.line])
        top = [cells for line, cells in head if line > layout.line and len(cells) >= len(layout.header)]
        end = stored.bytes_at(-(2**16), 2**16).decode(errors="replace").rstrip(f"{self.separator} \r\n")
        width, tail = len(layout.header), self._preview(end.splitlines()[-HEAD_ROWS:] or [""], 0)
        bottom = [cells + [""] * (width - len(cells)) for _, cells in tail]
        super().__init__(stored, layout.header, pl.LazyFrame(), top=top, bottom=bottom, separator=self.separator)

    def read(self, positions: Sequence[int], n_rows: int | None = None, floats: Collection[int] = ()) -> pl.DataFrame:
        names, last = list(map(str, positions)), pl.col(str(self._n_cells - 1))
        schema: dict[str, pl.DataType] = dict.fromkeys(map(str, range(self._n_cells)), pl.String())
        schema |= dict.fromkeys(map(str, floats), pl.Float64())
        leniently = {"ignore_errors": True, "truncate_ragged_lines": True}
        rows = self._lines.scan_cells(self._layout.line, schema, separator=self.separator, **leniently)
        is_full = last.is_not_null() if self._n_cells - 1 in floats else last.str.contains(r"\S").fill_null(False)
        cells = self._lines.collect(rows.select(pl.col(names), is_full=is_full).slice(1, n_rows))
        are_full = cells.drop_in_place("is_full").all()
        if n_rows is None and not (are_full and self._has_marks_for(len(cells))):
            cells = cells.filter(~self._rows["is_empty"])
        return cells

    def lines_of(self, n_rows: int) -> pl.DataFrame | None:
        """The header and the rows as they are written, if each is one line."""
        lines = self._lines.collect(self._lines.scan(self._layout.line).select("line"))
        return lines if len(lines) == 1 + n_rows and self.separator != ONE_BYTE_MARK else None

    def place(self, row: int) -> str:
        return f"line {self._rows.filter(is_empty=False)['number'][row]}"

    def _has_marks_for(self, n_rows: int) -> bool:
        """If so, and each row has its last cell, none is ragged or empty. That spares a pass over the lines."""
        above = "".join(self._lines_from(1)[: self._layout.line - 1] if self._layout.line > 1 else ())
        is_plain = self._lines.are_simple and self._n_cells == len(self.header)
        return is_plain and self._lines.n_marks - above.count(self.separator) == (n_rows + 1) * (self._n_cells - 1)

    @cached_property
    def _rows(self) -> pl.DataFrame:
        rows = self._lines.rows(self._layout.line, len(self.header)).slice(1)
        for number in rows.filter("is_ragged")["number"].head(1):
            raise self._layout.ragged(*self._preview(self._lines_from(number), number)[0])
        return rows

    def _lines_from(self, first: int, newline: str = "\n") -> list[str]:
        with self.stored.text(newline) as stream:
            next(islice(stream, first - 1, first - 1), None)
            return stream.readlines(BLOCK_BYTES)[:HEAD_ROWS]

    def _preview(self, lines: list[str], first: int) -> list[Line]:
        """A few rows of any widths, which no frame can hold, to find the header or to word a message."""
        limits.require_few("columns", max((line.count(self.separator) for line in lines), default=0) + 1, self.stored)
        csv.field_size_limit(max(csv.field_size_limit(), 2**30))
        reader, rows, start = csv.reader(lines, delimiter=self.separator), [], first
        with reading_as("a table from that line on", self.stored):
            for cells in reader:
                rows.append((start, cells))
                start = first + reader.line_num
        return rows


def _likeliest_separator(head: str) -> str:
    """Chiefly, the one that splits most lines into the same number of cells."""
    lines = re.sub(rf'"(?<![^{_SEPARATORS} \r\n]"){QUOTED[1:]}', "", head).splitlines()

    def fit(separator: str) -> tuple[int, bool, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        [(marks, rows)] = counts.most_common(1) or [(0, 0)]
        return rows, separator == ("\t" if rows else ","), marks

    return max(_SEPARATORS, key=fit)
