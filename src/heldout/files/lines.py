"""The lines of a delimited file. Polars takes only standard CSV (RFC 4180), and pads or cuts ragged rows in silence."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from heldout.errors import InputError
from heldout.files.source import reading_as
from heldout.files.storage import Stored

QUOTED = r'"(?:[^"]++|"")*+"'
ONE_BYTE_MARK = "\x1f"
_REPLACEMENTS = {"line_end": "\n", "mark": ONE_BYTE_MARK, None: ""}
_ZLIB_SIGNATURES = (b"x\x01", b"x^")  # Polars would unpack such a file
_LINE = pl.col("line")


class Lines:
    """Makes the stored text standard. `mark` is its separator, for which Polars takes only one byte."""

    def __init__(self, stored: Stored, separator: str) -> None:
        self._stored, self.mark = stored, separator if separator.isascii() else ONE_BYTE_MARK
        self._mark = rf"\x{ord(self.mark):02x}"
        if stored.encoding.lower() not in ("utf-8", "utf8", "utf-8-sig") or stored.bytes_at(0, 2) in _ZLIB_SIGNATURES:
            stored.stand_in(stored.read_text())
        self.n_marks, *others = stored.count(self.mark.encode(), b'"', b"\r")
        is_native = separator == self.mark != " "
        self.are_simple = is_native and (not any(others) or self._are_standard(f'[^"{self._mark}]'))
        self._may_run_on = not self.are_simple and not (is_native and self._are_standard('[^"]|""'))
        if self._may_run_on:
            stored.stand_in(_standardised(stored, separator))

    def rows(self, first: int, width: int) -> pl.DataFrame:
        """For each row from this line on: its line's number, and whether it is empty or has a wrong number of cells."""
        lines, gaps = self.scan(first), rf'[\s{self._mark}"]*$' if self.are_simple else rf"[\s{self._mark}]*$"
        if self._may_run_on:
            is_start = _LINE.str.count_matches('"', literal=True).cum_sum().shift(fill_value=0) % 2 == 0
            starts = lines.with_columns(pl.when(is_start).then("number").forward_fill().set_sorted())
            lines = starts.group_by("number", maintain_order=True).agg(_LINE).with_columns(_LINE.list.join(" "))
        outline = _LINE if self.are_simple else _LINE.str.replace_all(r'(")\s*(?:[^"\s]|"")(?:[^"]|"")*"|"\s*"', "$1")
        cells, is_empty = outline.str.count_matches(self.mark, literal=True) + 1, outline.str.contains(f"^{gaps}")
        filled = pl.when(cells > width).then(outline).str.replace(gaps, "").str.count_matches(self._mark) + 1
        is_ragged = ~is_empty & ((cells < width) | (filled.fill_null(0) > width))
        return self.collect(lines.select("number", is_empty=is_empty, is_ragged=is_ragged))

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        with reading_as("a table", self._stored):
            try:
                return query.collect(engine="streaming")
            except pl.exceptions.ComputeError:
                self._stored.read_text()  # names the line, if the encoding is at fault
                raise

    def scan_cells(self, first: int, schema: Mapping[str, pl.DataType], **settings: Any) -> pl.LazyFrame:
        path = self._stored.path
        return pl.scan_csv(path, has_header=False, skip_lines=first - 1, schema=schema, glob=False, **settings)

    def scan(self, first: int) -> pl.LazyFrame:
        lines = self.scan_cells(first, {"line": pl.String()}, separator="\n", quote_char=None)
        return lines.fill_null("").with_row_index("number", first)

    def _are_standard(self, inside_quotes: str) -> bool:
        cell = rf'(?:"(?:{inside_quotes})*"|[^"\r{self._mark}]*)'
        is_standard = _LINE.str.contains(f"^{cell}(?:{self._mark}{cell})*$")
        return bool(self.collect(self.scan(1).select(is_standard.all())).item())


def _standardised(stored: Stored, separator: str) -> str:
    """Spaces around a quoted cell go, and a quote inside a plain cell, as in 5" disk, is text. No line moves."""
    edge, padding = re.escape(separator) + r"\r\n", "" if separator == " " else " *+"
    spellings = [
        rf"(?<![^{edge}]){padding}(?P<quoted>{QUOTED}){padding}(?![^{edge}])",
        rf'(?<![^{edge}])(?P<plain>[^"{edge}]*+"[^{edge}]*+)',
        r"(?P<line_end>\r(?!\n))",
    ]
    if separator == " " or not separator.isascii():
        spellings.append(r"(?<![^ \r\n]) +" if separator == " " else f"(?P<mark>{separator})")
    else:  # a stretch that is standard already is passed over in one step
        cell = rf'(?:{QUOTED}|[^"{edge}]*+)(?:{re.escape(separator)}|\r?\n)'
        spellings.insert(0, f"(?<![^{edge}])(?P<sound>(?:{cell})++)")

    def standard(found: re.Match[str]) -> str:
        if (kind := found.lastgroup) != "plain":
            return found[kind] if kind in ("sound", "quoted") else _REPLACEMENTS[kind]
        if found[0].startswith('"'):
            line = len(re.findall(r"\r\n?|\n", found.string[: found.start()])) + 1
            rule = "A cell that starts with a quote must end with one, and quotes inside it must be doubled."
            raise InputError(f"Cannot split line {line} of {stored.title} into cells. {rule}")
        return '"' + found[0].replace('"', '""') + '"'

    return re.sub("|".join(spellings), standard, stored.read_text())
