"""Dates and times as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

import numpy as np

from heldout.arrays import Array

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: number for number, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}

_YEAR, _DAY, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
# With points the year has four digits, or version 1.2.10 would be a date.
_DAY_AND_MONTH = r"(?P<first>\d\d?)(?:[/-]|\.(?=\d+\.\d{4}))(?P<second>\d\d?)[/.-]" + _YEAR
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})[/.年년-] ?(?P<month>\d\d?|[a-z]{3})[/.月월-] ?(?P<day>\d\d?)[.日일]?",
        _DAY_AND_MONTH,
        rf"{_WEEKDAY}{_DAY}\.?[ /-]?{_NAME},?[ /-]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[ -]{_DAY},?[ -]{_YEAR}",
    )
]
_STARTS_WITH_DAY_OR_MONTH = re.compile(_DAY_AND_MONTH)
_MONTH_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})(?:[/-]| ?m)(?P<month>\d\d?)",
        r"(?P<year>\d{4})[ /-](?P<month>[a-z]{3,9})",
        r"(?P<month>\d\d?|[a-z]{3,9})[ /-](?P<year>\d{4})",
        r"(?P<year>\d{4})[ /-]?q(?P<quarter>[1-4])",
        r"(?P<year>\d{4})[ /-]?w(?P<week>\d\d?)",
    )
]
_CLOCK = re.compile(
    r"(?:T|,? +)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", re.ASCII)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NOT_A_TIME = np.iinfo(np.int64).min


def parse_dates(texts: Sequence[str], order: str, *, months: bool = False) -> Array:
    """Each text's moment, in UTC if it names a zone, or NaT if it is not a date. With `months`, so is a period."""
    if all(map(_ISO.fullmatch, texts)):
        with suppress(ValueError):  # Some day does not exist. The loop below finds out which.
            return np.array(texts, "datetime64[us]")
    microseconds = [_microseconds(text, order, months) for text in texts]
    return np.array(microseconds, np.int64).view("datetime64[us]")


def depends_on_order(text: str) -> bool:
    """Whether the text starts like 01/02/2024."""
    return bool(_STARTS_WITH_DAY_OR_MONTH.match(text))


def _microseconds(text: str, order: str, months: bool) -> int:
    clock = _CLOCK.search(text)
    try:
        day = _day(text[: clock.start()] if clock else text, order, months)
        moment = datetime.combine(day, _time(*clock.groups("")) if clock else time(tzinfo=UTC))
    except ValueError:
        return _NOT_A_TIME
    return (moment - _EPOCH) // timedelta(microseconds=1)


@lru_cache(maxsize=2**14)
def _day(text: str, order: str, months: bool) -> date:
    spellings = _SPELLINGS + _MONTH_SPELLINGS if months else _SPELLINGS
    match = next(filter(None, (spelling.fullmatch(text) for spelling in spellings)), None)
    if match is None:
        raise ValueError(text)
    parts = match.groupdict()
    if "first" in parts:
        first, second = parts["first"], parts["second"]
        parts["day"], parts["month"] = (first, second) if order == "dmy" else (second, first)
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # As strptime does.
    if "quarter" in parts:
        return date(year, 3 * int(parts["quarter"]) - 2, 1)
    if "week" in parts:
        return date.fromisocalendar(year, int(parts["week"]), 1)
    month = _MONTH_NUMBERS.get(parts["month"].lower(), parts["month"])
    return date(year, int(month), int(parts.get("day", 1)))


def _time(hour: str, rest: str, half: str, zone: str) -> time:
    hours = int(hour) % 12 if half else int(hour)
    if half.lower() == "p":
        hours += 12
    offset = zone if zone.startswith(("+", "-")) else "Z"
    return time.fromisoformat(f"{hours:02}{rest}{offset}")
