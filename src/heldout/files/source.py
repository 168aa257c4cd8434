"""What each format provides: cells in a Polars frame, before anyone has decided what they mean."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import polars as pl

from heldout.errors import InputError
from heldout.files.storage import Stored
from heldout.files.values import EXACT_BELOW
from heldout.words import printable


@dataclass
class Source:
    """A header, and a frame with a column for each of its names."""

    stored: Stored
    header: list[str]
    frame: pl.LazyFrame
    numbers: Sequence[int] = range(1, 2**62)  # under which a user finds each row
    unit: str = "row {}"
    top: Sequence[Sequence[str]] = ()  # the first rows, in a format that holds numbers as text
    bottom: Sequence[Sequence[str]] = ((),)  # the last rows, in a format that people add totals to
    separator: str = ","
    declared_text: Collection[int] = ()
    weights: int | None = None  # the column of the rows' weights, if the format declares one
    codes: Mapping[int, pl.Series] = field(default_factory=dict)  # behind the columns of value labels

    def read(self, positions: Sequence[int], n_rows: int | None = None, floats: Collection[int] = ()) -> pl.DataFrame:
        """`floats` are columns of text to give as floats, with null for each cell that is not plainly one."""
        cast = pl.nth(list(floats)).cast(pl.Float64, strict=False)
        with reading_as("a table", self.stored):
            return self.frame.with_columns(cast).select(pl.nth(positions)).slice(0, n_rows).collect(engine="streaming")

    def place(self, row: int) -> str:
        return self.unit.replace("{}", str(self.numbers[row]), 1)

    def pieces(self, most_rows: int) -> list["Source"]:
        with reading_as("a table", self.stored):
            starts = range(0, 0 if self.top else self.frame.select(pl.len()).collect().item(), most_rows)
        if len(starts) <= 1:
            return [self]
        return [replace(self, frame=self.frame.slice(at, most_rows), numbers=self.numbers[at:]) for at in starts]


def of_values(stored: Stored, header: list[str], columns: Sequence[Sequence[object]], decimal: str | None) -> Source:
    """For formats in which each cell has a type of its own."""
    frame = pl.DataFrame({str(position): cell_texts(values, decimal) for position, values in enumerate(columns)})
    return Source(stored, header, frame.lazy(), top=frame.head(1).fill_null("").rows())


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


def as_texts(cells: pl.Series, decimal: str | None) -> pl.Series:
    """Typed cells as text that reads back, under the user's decimal mark, as the same values."""
    if cells.dtype.is_nested():
        return cell_texts(cells.to_list(), decimal)
    if cells.dtype == pl.Binary:
        with suppress(pl.exceptions.PolarsError):
            return cells.cast(pl.String)
        return cells.bin.encode("hex").str.replace(r"^(.{8})(.{4})(.{4})(.{4})(.{12})$", "$1-$2-$3-$4-$5")  # a UUID
    texts = cells.cast(pl.String)
    if cells.dtype.is_float() or cells.dtype == pl.Decimal:
        return texts.replace("NaN", None).str.strip_suffix(".0").str.replace(".", decimal or ".", literal=True)
    if cells.dtype != pl.Datetime:
        return texts
    return texts.str.replace(r" .*" if texts.str.contains(r" 00:00:00\.0+$").all() else r"\.0+($|\+)", "$1")


def cell_texts(values: Sequence[object], decimal: str | None) -> pl.Series:
    """Where every list has one item, as in the logs of language models, the items stand for the lists."""
    while list in (kinds := set(map(type, values))) and {len(it) for it in values if isinstance(it, list)} == {1}:
        values = [value[0] if isinstance(value, list) else value for value in values]
    if kinds in ({float}, {int}, {str}):
        with suppress(OverflowError, TypeError, UnicodeError):  # too long a number, or half an emoji
            return as_texts(pl.Series(values), decimal).replace("", None)
    return pl.Series([cell_text(value, decimal) or None for value in values], dtype=pl.String)


def cell_text(value: object, decimal: str | None) -> str:
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < EXACT_BELOW
        return str(int(value)) if is_whole else repr(value).removesuffix("nan").replace(".", decimal or ".")
    if isinstance(value, bool | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = "" if value is None else str(value)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()  # JSON can hold half an emoji
