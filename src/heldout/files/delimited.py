"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import polars as pl

from heldout.files import limits
from heldout.files.layout import HEAD_ROWS, Line, find_layout, is_totals_row
from heldout.files.lines import QUOTED, Lines
from heldout.files.options import ReadOptions
from heldout.files.source import Source, reading_as
from heldout.files.storage import BLOCK_BYTES, Stored

_SEPARATORS = "\t;,|"


class Delimited(Source):
    def __init__(self, stored: Stored, options: ReadOptions) -> None:
        self.stored, first = stored, options.header_line or 1
        limits.require_short_lines(stored)
        separator = options.separator or _likeliest_separator("".join(self._lines_from(first, newline="")))
        self.separator = separator if separator.isascii() else ","
        self._lines = Lines(stored, separator)
        head = self._preview(self._lines_from(first), first)
        self._layout = find_layout(head, options.header_line, stored.title, "line")
        self.header, self._n_cells = self._layout.header, len(dict(head)[self._layout.line])
        self.top = [cells for line, cells in head if line > self._layout.line and len(cells) >= len(self.header)]

    def select(self, positions: Iterable[int]) -> pl.LazyFrame:
        return self._scan(positions, pl.String)

    def floats(self, positions: Iterable[int]) -> pl.LazyFrame:
        return self._scan(positions, pl.Float64)

    def _scan(self, positions: Iterable[int], kind: type[pl.DataType]) -> pl.LazyFrame:
        rows = pl.scan_csv(
            self.stored.path,
            has_header=False,
            separator=self._lines.mark,
            skip_lines=self._layout.line - 1,
            schema=dict.fromkeys(map(str, range(self._n_cells)), kind()),
            ignore_errors=True,
            truncate_ragged_lines=True,
            glob=False,
        ).select(pl.col(list(map(str, positions))))
        if len(self._empty_rows):
            rows = rows.with_row_index().filter(~pl.col("index").is_in(self._empty_rows.implode())).drop("index")
        return rows.slice(1)

    def place(self, row: int) -> str:
        return f"line {self._line_numbers[row]}"

    @cached_property
    def _line_numbers(self) -> pl.Series:
        return self._lines.numbers(self._layout.line)

    @cached_property
    def _empty_rows(self) -> pl.Series:
        """Looking for them also refuses a ragged row, and a last row of totals."""
        odd = self._lines.odd_rows(self._layout.line, len(self.header))
        for number in odd.filter("is_ragged")["number"].head(1):
            raise self._layout.ragged(*self._preview(self._lines_from(number), number)[0])
        end = self.stored.mapped()[-BLOCK_BYTES:].decode(errors="replace").rstrip(f"{self._lines.mark} \r\n")
        for _, cells in self._preview(end.splitlines()[-1:], 0):
            if is_totals_row(cells + [""] * (len(self.header) - len(cells))) and len(self._line_numbers):
                raise self._layout.totals(self._line_numbers[-1])
        return odd.filter("is_empty")["row"]

    def _lines_from(self, first: int, newline: str = "\n") -> list[str]:
        with self.stored.text(newline) as stream:
            next(islice(stream, first - 1, first - 1), None)
            return stream.readlines(BLOCK_BYTES)[:HEAD_ROWS]

    def _preview(self, lines: list[str], first: int) -> list[Line]:
        """A few rows of any widths, which no frame can hold, to find the header or to word a message."""
        widest = max((line.count(self._lines.mark) + 1 for line in lines), default=0)
        limits.require_at_most(limits.MOST_COLUMNS, widest, "columns", self.stored, "Check its line ends")
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MOST_LINE_BYTES))
        reader, rows, start = csv.reader(lines, delimiter=self._lines.mark), [], first
        with reading_as("a table from that line on", self.stored):
            for cells in reader:
                rows.append((start, cells))
                start = first + reader.line_num
        return rows


def _likeliest_separator(head: str) -> str:
    """Chiefly, the one that splits most lines into the same number of cells."""
    lines = re.sub(rf"(?<![^{_SEPARATORS} \r\n]){QUOTED}", "", head).splitlines()

    def fit(separator: str) -> tuple[int, bool, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        [(marks, rows)] = counts.most_common(1) or [(0, 0)]
        return rows, separator == ("\t" if rows else ","), marks

    return max(_SEPARATORS, key=fit)
