"""Finds the column that puts rows in an order in which each resembles the one before."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, permutations

import numpy as np

from heldout.arrays import Array, is_sorted
from heldout.data.column_names import names_a_birth, names_a_time, names_a_year
from heldout.data.columns import is_text, to_numbers
from heldout.data.dates import depends_on_order, may_be_dates, parse_dates
from heldout.data.table import Coded
from heldout.dependence.keys import Columns, Key, Origin
from heldout.dependence.signals import Signal, Target, in_order_of
from heldout.words import quoted

_LEAST_CORRELATION = 0.2
_STANDARD_ERRORS = 3  # fewer than for subjects: columns of dates are few, and a series may be short
_FEWEST_TIMES = 10
_MOST_QUANTITIES = 5
_MOST_SERIES = 4  # side by side in one table. More are a panel of subjects.


@dataclass(frozen=True)
class Series:
    """An order in time that the rows follow.

    Attributes
    ----------
    time
        Each row's position among the distinct times.
    correlation
        None if there is no target or quantity to tell it by.
    is_clear
        The column holds dates, all there and in only one possible order.
    """

    origin: Origin
    time: Array
    correlation: float | None
    is_clear: bool

    @property
    def evidence(self) -> str:
        title = self.origin.title
        if self.correlation is None:
            return f"The rows may be a series by {title}, and there is no target or number to tell it by"
        return f"Rows that are neighbours by {title} resemble each other (correlation {self.correlation:.2f})"


def find_series(columns: Columns, keys: list[Key], target: Target, groups: Coded | None) -> Series | None:
    """With groups, only neighbours from different groups matter: the others stay on one side of each split."""
    times = [*_times(columns), *_years_with_periods(keys)]
    if not times:
        return None
    signals = [target] if target else _quantities(columns, [origin for origin, *_ in times])
    candidates = []
    for origin, moments, is_clear in times:
        known = np.flatnonzero(~np.isnan(moments))
        distinct, time = np.unique(moments, return_inverse=True)
        if len(distinct) < _FEWEST_TIMES:
            continue
        order = known[in_order_of(time[known])] if signals else known
        correlations = (_serial_correlation(signal, time, order, groups) for signal in signals)
        serial = [correlation for correlation in correlations if correlation is not None]
        if 2 * len(serial) >= len(signals):
            is_clear = is_clear and bool(signals) and len(known) == len(time)
            candidates.append(Series(origin, time, max(serial, default=None), is_clear))
    return max(candidates, key=lambda each: (each.is_clear, each.correlation or 0), default=None)


def _serial_correlation(signal: Signal, time: Array, order: Array, groups: Coded | None) -> float | None:
    """Between neighbours in time. None if it is slight, or chance explains it.

    A few series at different levels hide each other's drift, which their mean at each time still shows.
    """
    sizes = np.bincount(time)
    if groups is None and not signal.holds_classes and 1.5 <= sizes.mean() <= _MOST_SERIES:
        full = np.flatnonzero(sizes == np.median(sizes).round())
        means = np.bincount(time, np.nan_to_num(signal.values))[full] / sizes[full]
        likeness = Signal(means).likeness(np.arange(len(full) - 1), np.arange(1, len(full)))
        if likeness.exceeds(2 * _LEAST_CORRELATION, _STANDARD_ERRORS):
            return likeness.correlation
    first, second = order[:-1], order[1:]
    apart = slice(None) if groups is None else groups.codes[first] != groups.codes[second]
    likeness = signal.likeness(first[apart], second[apart])
    return likeness.correlation if likeness.exceeds(_LEAST_CORRELATION, _STANDARD_ERRORS) else None


def _quantities(columns: Columns, times: list[Origin]) -> list[Signal]:
    """The first few columns of numbers. One that only counts up would follow any order of time."""
    others = (column for origin, column in columns.items() if origin not in times)
    arrays = (column for column in others if isinstance(column, np.ndarray))
    varying = (array for array in arrays if array.dtype.kind in "iuf" and not is_sorted(array.astype(float)))
    return [Signal(column) for column in islice(varying, _MOST_QUANTITIES)]


def _times(columns: Columns) -> Iterator[tuple[Origin, Array, bool]]:
    for origin, column in columns.items():
        if names_a_birth(origin.name):
            continue
        if isinstance(column, Coded) and is_text(column):
            if (dates := _text_dates(column)) is not None:
                yield origin, *dates
        elif not isinstance(column, Coded) and column.dtype.kind == "M":
            yield origin, column, True
        elif names_a_time(origin.name) and _counts_periods(numbers := to_numbers(column, origin.name)):
            yield origin, numbers, False


def _years_with_periods(keys: list[Key]) -> Iterator[tuple[Origin, Array, bool]]:
    """A year and its month, quarter or week, if they give nearly each period one row."""
    timed = [key for key in keys if key.is_time and not key.is_text and not key.origin.is_index]
    for year, period in permutations(timed, 2):
        if names_a_year(year.name) and 0.75 <= len(year.codes) / (year.count * period.count) <= 1:
            periods = year.codes * len(year.codes) + period.codes
            if len(np.unique(periods)) == len(periods):
                first, second = quoted(year.name), quoted(period.name)
                title = f"columns {first} and {second}"
                origin = Origin(year.name, title, f"[{first}, {second}]", f"{first} --time {second}")
                yield origin, periods.astype(float), False


def _text_dates(column: Coded) -> tuple[Array, bool] | None:
    """The dates, and whether they can be put in only one order. 01/02/2024 may be in January or February."""
    if not may_be_dates(column.levels[:1]):
        return None
    readings = []
    for order in ("dmy", "mdy") if depends_on_order(column.levels[0]) else ("dmy",):
        if np.isnat(parse_dates(column.levels[:1], order, "all")).all():
            continue
        dates = parse_dates(column.levels, order, "all")
        if not np.isnat(dates).any():
            readings.append(np.append(dates, np.datetime64("NaT", "us"))[column.codes])
    for dates in readings:
        if is_sorted(dates.view(np.int64)):
            return dates, True
    return (readings[0], len(readings) == 1) if readings else None


def _counts_periods(numbers: Array) -> bool:
    """As the years of a series do. A duration has irregular values, and a year of birth comes in no order."""
    distinct, counts = np.unique(numbers, return_counts=True)
    if len(distinct) < _FEWEST_TIMES or np.isnan(distinct[-1]):
        return False
    steps = np.diff(distinct)
    is_regular = np.isclose(steps, np.median(steps), rtol=0.1).mean() > 0.75
    if counts.max() == 1:
        return bool(is_regular or is_sorted(numbers))
    return bool(is_regular and np.median(counts) >= 0.9 * counts.max() and is_sorted(numbers))
