"""From a source's columns to arrays where they are plain, and to coded text where they need a closer look."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from heldout.arrays import Array, renumber
from heldout.data.dates import parse_dates
from heldout.data.table import Coded, Column, Role
from heldout.files.source import Source, as_texts
from heldout.files.values import EXACT_BELOW, exact_integers, whole_if_possible

_AsStored = Callable[[list[int]], list[pl.Series]]
_FEW_COLUMNS = 32
_NUMBER = re.compile(r"\s*[+-]?[\d.,]*(?:[eE][+-]?\d+)?")


class Wanted(NamedTuple):
    """A column's use, the texts that mean missing among its numbers or dates, and whether it stays text."""

    role: Role
    missing: frozenset[str]
    as_text: bool


def read_cells(source: Source, wanted: Mapping[int, Wanted], decimal: str) -> dict[int, Column]:
    """An array holds exactly what the cells say. Its values are those that the way through text would give."""
    numbers, as_stored = _first_pass(source, wanted, decimal)
    columns: dict[int, Column] = dict(_plain_numbers(numbers, wanted, as_stored))
    labels = [position for position, want in wanted.items() if want.role == "label"]
    if not set(labels) <= set(columns):  # beside a truth of 1, 2 and other, predictions of 1 and 2 are text
        columns = {position: values for position, values in columns.items() if position not in labels}
    # A number needs the codes behind value labels, and so does a truth beside predictions that have only codes.
    coded_roles = ("number", "time") if set(labels) <= set(source.declared_text) else ("number", "time", "label")
    rest, texts = [position for position in wanted if position not in columns], {}
    for position, stored in zip(rest, as_stored(rest), strict=True):
        want = wanted[position]
        cells = source.codes.get(position, stored) if want.role in coded_roles else stored
        if want.as_text or (values := _plain_values(cells, want)) is None:
            texts[position] = as_texts(cells, decimal)
        else:
            columns[position] = values
    return columns | dict(zip(texts, _coded(list(texts.values())) if texts else (), strict=True))


def _first_pass(source: Source, wanted: Mapping[int, Wanted], decimal: str) -> tuple[dict[int, pl.Series], _AsStored]:
    """The columns of text that start with a number or a gap, as floats, and a way to get any as they are stored."""
    first = {at: row[at] for row in source.top[:1] for at, w in wanted.items() if w.role != "key" and not w.as_text}
    likely = [at for at, cell in first.items() if cell in wanted[at].missing or _NUMBER.fullmatch(cell)]
    # Whole numbers are checked as text too. If they are few, it is quicker to parse them afterwards.
    whole = [at for at in likely if wanted[at].role == "feature" and first[at].isdigit()][:_FEW_COLUMNS]
    floats = set(likely) - set(whole) if decimal == "." else set()
    found = dict(zip(wanted, source.read(list(wanted), floats=floats) if wanted else (), strict=True))

    def as_stored(positions: list[int]) -> list[pl.Series]:
        again = iter(source.read(parsed) if (parsed := [at for at in positions if at in floats]) else ())
        return [next(again) if at in floats else found[at] for at in positions]

    marked = pl.all() if decimal == "." else pl.all().str.replace_many({".": "?", ",": "."})
    rest = iter(pl.DataFrame([found[at] for at in likely if at not in floats]).select(marked.cast(float, strict=False)))
    return {at: found[at] if at in floats else next(rest) for at in likely}, as_stored


def _plain_numbers(numbers: dict[int, pl.Series], wanted: Mapping[int, Wanted], stored: _AsStored) -> dict[int, Array]:
    """Those in which each cell is a number or a gap. All are checked together, for a wide table's sake."""

    def count(positions: list[int], condition: pl.Expr) -> Iterator[tuple[int, int]]:
        counts = pl.DataFrame(stored(positions)).select(condition.sum()).row(0) if positions else ()
        return zip(positions, counts, strict=True)

    matrix = pl.DataFrame(list(numbers.values())).to_numpy(writable=True).T
    columns = dict(zip(numbers, matrix, strict=True))
    odd = list(compress(numbers, ~(np.einsum("ij,ij->i", matrix, matrix) < float(EXACT_BELOW) ** 2)))  # gaps or size
    doubtful = {at for at in odd if (np.abs(columns[at]) >= EXACT_BELOW).any()}
    for missing in {wanted[at].missing for at in odd}:
        gaps = count([at for at in odd if wanted[at].missing == missing], pl.all().fill_null("").is_in(missing))
        doubtful |= {at for at, n_gaps in gaps if n_gaps != np.isnan(columns[at]).sum()}
    whole = compress(numbers, ~(np.floor(matrix[:, :20]) < matrix[:, :20]).any(axis=1))
    codes = [at for at in whole if wanted[at].role == "feature"]
    doubtful |= {at for at, n_padded in count(codes, pl.all().str.contains(r"^\s*0\d")) if n_padded}  # 007 beside 7
    columns |= {at: whole_if_possible(columns[at]) for at in codes}
    return {at: values for at, values in columns.items() if at not in doubtful}


def _plain_values(cells: pl.Series, want: Wanted) -> Array | None:
    """None if only text can hold both the values and the gaps."""
    if cells.dtype in (pl.Date, pl.Datetime):
        is_fine = getattr(cells.dtype, "time_unit", None) == "ns"
        return cells.cast(pl.Datetime("ns" if is_fine else "us")).to_numpy(writable=True)
    if cells.dtype.is_float() or cells.dtype == pl.Null:
        return cells.cast(pl.Float64).to_numpy(writable=True)
    if any(map(str.isdigit, "".join(want.missing))):  # with -999 as a gap, long ids would become floats
        return None
    if cells.dtype.is_integer() and (integers := cells.cast(pl.Int64, strict=False)).null_count() == cells.null_count():
        values = integers.to_numpy(writable=True)
        return None if cells.has_nulls() and (np.abs(values) >= EXACT_BELOW).any() else values
    if cells.dtype == pl.Boolean and not cells.has_nulls():
        return cells.to_numpy(writable=True)
    if cells.dtype == pl.String and want.role == "time" and cells.str.contains(r"^\d{4}-\d\d-\d\d").all():
        dates = parse_dates(cells, "dmy")
        return dates if np.isnat(dates).sum() == cells.null_count() else None
    return exact_integers(cells) if cells.dtype == pl.String and want.role == "key" else None


def _coded(columns: list[pl.Series]) -> Iterator[Coded]:
    """All at once, as each call of Polars costs more than a short column does."""
    stacked = pl.concat(columns).fill_null("")
    texts = stacked.unique().sort()
    levels = np.array(texts.to_list(), object)
    for codes in stacked.cast(pl.Enum(texts)).to_physical().to_numpy().reshape(len(columns), len(columns[0])):
        used, own = renumber(codes, len(levels))
        yield Coded(own.astype(np.int32), tuple(levels[used]))
