"""The lines of a delimited file. Polars takes only standard CSV (RFC 4180), and pads or cuts ragged rows in silence."""

import re

import polars as pl

from heldout.errors import InputError
from heldout.files.source import collect
from heldout.files.storage import Stored

QUOTED = r'"(?:[^"]++|"")*+"'
_ONE_BYTE_MARK = "\x1f"
_ZLIB_SIGNATURES = (b"x\x01", b"x^")
_LINE = pl.col("line")


class Lines:
    """Makes the stored text standard. `mark` is its separator, for which Polars takes only one byte."""

    def __init__(self, stored: Stored, separator: str) -> None:
        self._stored, self.mark = stored, separator if separator.isascii() else _ONE_BYTE_MARK
        self._mark = rf"\x{ord(self.mark):02x}"
        if stored.encoding.lower() not in ("utf-8", "utf8", "utf-8-sig") or stored.mapped()[:2] in _ZLIB_SIGNATURES:
            stored.stand_in(stored.read_text())
        is_native = separator == self.mark != " "
        is_bare = not any(b'"' in block or b"\r" in block for block in stored.blocks())
        self._hides_marks = not (is_native and (is_bare or self._are_standard(f'[^"{self._mark}]')))
        self._may_run_on = self._hides_marks and not (is_native and self._are_standard('[^"]|""'))
        if self._may_run_on:
            stored.stand_in(_standardised(stored, separator))
        self._empty_end = rf"[\s{self._mark}]*$" if self._hides_marks else rf'[\s{self._mark}"]*$'

    def odd_rows(self, header_line: int, width: int) -> pl.DataFrame:
        """The rows, with the header as row 0, that are empty or that have too few or too many cells."""
        rows = self._outlines(header_line).with_row_index("row").with_columns(is_empty=self._is_empty())
        cells = _LINE.str.count_matches(self.mark, literal=True) + 1
        filled = _LINE.str.replace(self._empty_end, "").str.count_matches(self.mark, literal=True) + 1
        odd = rows.filter(pl.col("is_empty") | (cells != width))
        is_ragged = ~pl.col("is_empty") & ((cells < width) | (filled > width))
        return self._collect(odd.select("row", "number", "is_empty", is_ragged=is_ragged))

    def numbers(self, header_line: int) -> pl.Series:
        """The line on which each row of data starts."""
        return self._collect(self._outlines(header_line).filter(~self._is_empty()).select("number"))[1:, 0]

    def _is_empty(self) -> pl.Expr:
        return _LINE.str.contains(f"^{self._empty_end}")

    def _scan(self, first: int) -> pl.LazyFrame:
        lines = pl.scan_csv(
            self._stored.path,
            has_header=False,
            separator="\n",
            quote_char=None,
            skip_lines=first - 1,
            schema={"line": pl.String},
            glob=False,
        )
        return lines.fill_null("").with_row_index("number", first)

    def _collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return collect(query, self._stored)
        except InputError:
            self._stored.read_text()  # names the line, if the encoding is at fault
            raise

    def _are_standard(self, inside_quotes: str) -> bool:
        cell = rf'(?:"(?:{inside_quotes})*"|[^"\r{self._mark}]*)'
        is_standard = _LINE.str.contains(f"^{cell}(?:{self._mark}{cell})*$")
        return bool(self._collect(self._scan(1).select(is_standard.all())).item())

    def _outlines(self, first: int) -> pl.LazyFrame:
        """A line for each row, in which every separator ends a cell."""
        lines = self._scan(first)
        if self._may_run_on:
            is_start = _LINE.str.count_matches('"', literal=True).cum_sum().shift(fill_value=0) % 2 == 0
            rows = lines.group_by(pl.when(is_start).then("number").forward_fill(), maintain_order=True)
            lines = rows.agg(_LINE).with_columns(_LINE.list.join(" "))
        return lines.with_columns(_LINE.str.replace_all(r'"\s*"|(")[^"]*"', "$1")) if self._hides_marks else lines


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

    def standard(found: re.Match[str]) -> str:
        if found.lastgroup != "plain":
            return found["quoted"] or {"line_end": "\n", "mark": _ONE_BYTE_MARK, None: ""}[found.lastgroup]
        if found[0].startswith('"'):
            line = len(re.findall(r"\r\n?|\n", found.string[: found.start()])) + 1
            raise InputError(
                f"Cannot split line {line} of {stored.title} into cells. A cell that starts with a quote must end "
                "with one, and quotes inside it must be doubled."
            )
        return '"' + found[0].replace('"', '""') + '"'

    return re.sub("|".join(spellings), standard, stored.read_text())
