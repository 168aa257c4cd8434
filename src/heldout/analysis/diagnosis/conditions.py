"""Cuts a column into a few bins, and lists the conditions on it, such as "age > 61", that a slice may have."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.columns import is_text, to_coded, to_numbers
from heldout.data.table import Coded, Column

_QUANTILES = (0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99)
N_BINS = len(_QUANTILES) + 2
"""Every column has so many, of which some may be unused. The last is for empty cells."""
_EMPTY = N_BINS - 1
_ROWS_FOR_QUANTILES = 5000
_FEWEST_DAYS = np.timedelta64(60, "D")


@dataclass(frozen=True, eq=False)
class Binning(ABC):
    """A condition is a run of bins, from a first to a last."""

    name: str
    column: Column

    @abstractmethod
    def bins(self, rows: Array | slice) -> Array: ...

    @property
    @abstractmethod
    def conditions(self) -> Sequence[tuple[int, int]]: ...

    @property
    def ranges(self) -> Sequence[tuple[int, int]]:
        """Conditions with two ends, which count as two."""
        return ()

    @abstractmethod
    def _words(self, first: int, last: int) -> str: ...

    def words(self, first: int, last: int) -> str:
        return f"{self.name} is empty" if first == _EMPTY else self._words(first, last)

    def holds(self, first: int, last: int) -> Array:
        bins = self.bins(slice(None))
        return np.asarray((first <= bins) & (bins <= last))


@dataclass(frozen=True, eq=False)
class _Levels(Binning):
    """A bin for each of the `shown` levels, and one for the others."""

    column: Coded
    shown: Array

    def bins(self, rows: Array | slice) -> Array:
        bin_of_code = np.full(len(self.column.levels) + 1, _EMPTY - 1, np.uint8)
        bin_of_code[self.shown], bin_of_code[-1] = np.arange(len(self.shown)), _EMPTY
        return np.asarray(bin_of_code[self.column.codes[rows]])

    @property
    def conditions(self) -> Sequence[tuple[int, int]]:
        return [(at, at) for at in (*range(len(self.shown)), _EMPTY)]

    def _words(self, first: int, last: int) -> str:
        return f"{self.name} = {self.column.levels[self.shown[first]]}"


@dataclass(frozen=True, eq=False)
class _Amounts(Binning):
    """Bin i has the values up to `edges[i]`. If the column has few values, `edges` has each of them."""

    column: Array
    edges: Array
    has_every_value: bool

    def bins(self, rows: Array | slice) -> Array:
        values = np.ascontiguousarray(self.column[rows])
        bins = np.zeros(len(values), np.uint8)
        for edge in self.edges[: self._last]:  # for so few edges, several times as fast as a search
            bins += (values > edge).view(np.uint8)
        if values.dtype.kind in "fM":
            bins[np.isnan(values)] = _EMPTY
        return bins

    @property
    def _last(self) -> int:
        return max(0, len(self.edges) - self.has_every_value)

    @property
    def conditions(self) -> Sequence[tuple[int, int]]:
        cuts = range(self._last)
        between = [(at, at) for at in cuts[1:]] if self.has_every_value else []
        return [*((0, at) for at in cuts), *((at + 1, self._last) for at in cuts), *between, (_EMPTY, _EMPTY)]

    @property
    def ranges(self) -> Sequence[tuple[int, int]]:
        return _inner_runs(self._last)

    def _words(self, first: int, last: int) -> str:
        if first == last and self.has_every_value:
            return f"{self.name} = {_text(self.edges[first])}"
        if last == self._last:
            return f"{self.name} > {_text(self.edges[first - 1])}"
        return (f"{_text(self.edges[first - 1])} < " if first else "") + f"{self.name} ≤ {_text(self.edges[last])}"


@cache
def _inner_runs(last: int) -> list[tuple[int, int]]:
    return [(first, end) for first in range(1, last) for end in range(first, last)]


def _text(edge: np.generic) -> str:
    if isinstance(edge, np.datetime64):
        return str(np.datetime_as_string(edge, "auto"))
    return np.format_float_positional(edge, trim="-") if isinstance(edge, np.floating) else str(edge)


def binning(name: str, column: Column, rows: Array, harm: Array, copies: Array) -> Binning:
    """It learns only from these rows. Of too many levels, it takes those in which their `harm` is clearest."""
    if isinstance(column, Coded) and not is_text(column) and len(column.levels) >= _EMPTY:
        column = to_numbers(column, name)
    if isinstance(column, Coded) or column.dtype.kind == "b":
        coded = column if isinstance(column, Coded) else to_coded(column)
        totals, sizes = (
            np.bincount(coded.codes[rows] + np.intp(1), of, len(coded.levels) + 1) for of in (harm, copies)
        )
        clarity = np.nan_to_num(ratio(totals, np.sqrt(sizes + 20)), nan=-np.inf)[1:]  # a few rows are never clear
        return _Levels(name, coded, np.argsort(-clarity, kind="stable")[: _EMPTY - 1])
    some = column[rows[:: 1 + len(rows) // _ROWS_FOR_QUANTILES]]
    some = np.sort(some[np.isfinite(some)])
    if len(distinct := np.unique(some)) <= _EMPTY and _has_only(column, distinct):
        return _Amounts(name, column, distinct, has_every_value=True)
    edges = np.unique(some[(np.array(_QUANTILES) * len(some)).astype(np.intp)]) if len(some) else some
    return _Amounts(name, column, _rounded(edges), has_every_value=False)


def _has_only(column: Array, values: Array) -> bool:
    """Or else "= 3" might also cover a rare 2.5."""
    return bool((np.isin(column, values) | np.isnan(column)).all())


def _rounded(edges: Array) -> Array:
    """As roughly as their neighbours allow, so that the words are short and still say exactly which rows."""
    if len(edges) < 2:
        return edges
    if edges.dtype.kind == "M":
        return np.unique(edges.astype("M8[D]" if edges[-1] - edges[0] > _FEWEST_DAYS else "M8[s]"))
    steps = np.diff(edges.astype(np.float64))
    nearest = np.minimum(np.append(steps, np.inf), np.append(np.inf, steps))
    pairs = zip(edges.tolist(), nearest.tolist(), strict=True)
    rounded = [round(edge, -math.floor(math.log10(step / 2))) if 0 < step < math.inf else edge for edge, step in pairs]
    return np.unique(np.array(rounded, dtype=edges.dtype if edges.dtype.kind == "f" else None) + 0)
