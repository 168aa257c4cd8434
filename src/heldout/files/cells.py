"""From a source's columns to arrays where they are plain, and to coded text where they need a closer look."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from heldout.arrays import Array, renumber
from heldout.data.dates import parse_dates
from heldout.data.table import Coded, Column, Role
from heldout.files.numbers import EXACT_BELOW, exact_integers, whole_if_possible
from heldout.files.source import Source, cell_texts, collect

_LIKE_A_NUMBER = re.compile(r"\s*[+-]?[\d.,]*(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class Wanted:
    """A column's use, the texts that mean missing among its numbers or dates, and whether it stays text."""

    role: Role
    missing: frozenset[str]
    as_text: bool


def read_cells(source: Source, wanted: Mapping[int, Wanted], decimal: str) -> dict[int, Column]:
    """An array holds exactly what the cells say. Its values are those that the way through text would give."""
    columns: dict[int, Column] = dict(_plain_numbers(source, wanted, decimal))
    labels = [position for position, want in wanted.items() if want.role == "label"]
    if not set(labels) <= set(columns):  # beside a truth of 1, 2 and other, predictions of 1 and 2 are text
        columns = {position: values for position, values in columns.items() if position not in labels}
    rest = [position for position in wanted if position not in columns]
    texts = {}
    for position, cells in zip(rest, collect(source.select(rest), source.stored) if rest else (), strict=True):
        values = None if wanted[position].as_text else _plain_values(cells, wanted[position].role)
        if values is None:
            texts[position] = as_texts(cells, decimal)
        else:
            columns[position] = values
    return columns | dict(zip(texts, _coded(list(texts.values())), strict=True))


def as_texts(cells: pl.Series, decimal: str | None) -> pl.Series:
    """Typed cells as text that reads back, under this decimal mark, as the same values."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration, pl.Object):
        return cell_texts(cells.to_list(), decimal)
    if cells.dtype.is_float() or cells.dtype == pl.Decimal:
        texts = cells.cast(pl.String).replace("NaN", None).str.strip_suffix(".0")
        return texts.str.replace(".", decimal or ".", literal=True)
    texts = cells.cast(pl.String)
    return texts.str.replace(r"(?: 00:00:00)?\.0+$", "") if cells.dtype == pl.Datetime else texts


def _plain_numbers(source: Source, wanted: Mapping[int, Wanted], decimal: str) -> dict[int, Array]:
    """The columns of text in which each cell is a number or a gap. All are parsed together, for a wide table's sake."""
    first = source.top[0] if source.top else ()
    likely = [
        at
        for at, want in wanted.items()
        if first and want.role != "key" and not want.as_text
        and (first[at] in want.missing or _LIKE_A_NUMBER.fullmatch(first[at]))
    ]  # fmt: skip
    if not likely:
        return {}
    by_comma = pl.all().str.replace_many({".": "?", ",": "."}).cast(pl.Float64, strict=False)
    query = source.floats(likely) if decimal == "." else source.select(likely).select(by_comma)
    matrix = collect(query, source.stored).to_numpy(writable=True).T
    largest = np.maximum(-np.fmin.reduce(matrix, axis=1, initial=0), np.fmax.reduce(matrix, axis=1, initial=0))
    n_gaps = dict(zip(likely, np.isnan(matrix).sum(axis=1).tolist(), strict=True))
    columns = {at: values for at, values, size in zip(likely, matrix, largest, strict=True) if size < EXACT_BELOW}
    for missing in {wanted[at].missing for at in columns}:
        gappy = [at for at in columns if n_gaps[at] and wanted[at].missing == missing]
        for at, count in _counts(source, gappy, pl.all().fill_null("").is_in(missing)):
            if count != n_gaps[at]:
                del columns[at]
    # A leading zero may tell the code 007 from 7.
    codes = [at for at in columns if wanted[at].role == "feature" and _are_whole(columns[at])]
    padded = {at for at, count in _counts(source, codes, pl.all().str.contains(r"^\s*0\d")) if count}
    columns |= {at: whole_if_possible(columns[at]) for at in codes}
    return {at: values for at, values in columns.items() if at not in padded}


def _are_whole(values: Array) -> bool:
    return not any((np.floor(part) < part).any() for part in (values[:20], values))


def _counts(source: Source, positions: list[int], condition: pl.Expr) -> Iterable[tuple[int, int]]:
    counts = collect(source.select(positions).select(condition.sum()), source.stored).row(0) if positions else ()
    return zip(positions, counts, strict=True)


def _plain_values(cells: pl.Series, role: Role) -> Array | None:
    """None if only text can hold both the values and the gaps."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.cast(pl.Datetime("ns" if cells.dtype == pl.Datetime("ns") else "us")).to_numpy(writable=True)
    if cells.dtype.is_float() or cells.dtype == pl.Null:
        return cells.cast(pl.Float64).to_numpy(writable=True)
    if cells.dtype.is_integer() and (integers := cells.cast(pl.Int64, strict=False)).null_count() == cells.null_count():
        values = integers.to_numpy(writable=True)
        return None if cells.has_nulls() and (np.abs(values) >= EXACT_BELOW).any() else values
    if cells.dtype == pl.Boolean and not cells.has_nulls():
        return cells.to_numpy(writable=True)
    if cells.dtype == pl.String and role == "time" and cells.str.contains(r"^\d{4}-\d\d-\d\d").all():
        dates = parse_dates(cells, "dmy")
        return dates if np.isnat(dates).sum() == cells.null_count() else None
    return exact_integers(cells) if cells.dtype == pl.String and role == "key" else None


def _coded(columns: list[pl.Series]) -> Iterable[Coded]:
    """All at once, as each call of Polars costs more than a short column does."""
    stacked = pl.concat([pl.Series(dtype=pl.String), *columns]).fill_null("")
    texts = stacked.unique().sort()
    levels = np.array(texts.to_list(), object)
    for codes in stacked.cast(pl.Enum(texts)).to_physical().to_numpy().reshape(len(columns), -1) if columns else ():
        used, own = renumber(codes, len(levels))
        yield Coded(own.astype(np.int32), tuple(levels[used]))
