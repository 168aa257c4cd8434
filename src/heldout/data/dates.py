"""Dates and times as people write them: a list of formats, which Polars tries."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import numpy as np

from heldout.arrays import Array
from heldout.threads import claim_polars

if TYPE_CHECKING:
    import polars as pl

Periods = Literal["none", "named months", "all"]
"""Which periods stand for their first day. 2011-12 may be a season, so it is a month only where a date is certain."""

# A space in a format also matches none, and %B a short name.
_YEAR_FIRST = [f"%Y{mark}{month}{mark}%d" for mark in "-/." for month in ("%m", "%B")]
_YEAR_FIRST += ["%Y년%m월%d일", "%Y年%m月%d日"]
_NAMED = ["%d %B {year}", "%d. %B {year}", "%d-%B-{year}", "%d/%B/{year}", "%B %d {year}", "%B-%d-{year}"]
# With points the year has four digits, or version 1.2.10 would be a date.
_ORDERED = ["{0}/{1}/{year}", "{0}-{1}-{year}", "{0}.{1}.%Y"]
_ORDERS = {"dmy": ("%d", "%m"), "mdy": ("%m", "%d")}
_NAMED_MONTHS = [f"{form}|%d" for mark in " -/" for form in (f"%Y{mark}%B", f"%B{mark}%Y")]
_OTHER_PERIODS = ["%Y-%m|%d", "%Y/%m|%d", "%Y m%m|%d", "%m-%Y|%d", "%m/%Y|%d", "%G w%V|%u", "%G-w%V|%u"]
_PERIODS = {"none": [], "named months": _NAMED_MONTHS, "all": _NAMED_MONTHS + _OTHER_PERIODS}
_QUARTERS = {f"{mark}q{quarter}": f"m{3 * quarter - 2}" for quarter in (1, 2, 3, 4) for mark in ("", "-", "/")}
_CLOCKS = ["%T%.f", "%R", "%I:%M:%S%.f %p", "%I:%M %p"]
_CLOCK_SPELLINGS = {"utc": "z", "gmt": "z", "a.m.": "am", "p.m.": "pm", ",": "."}

_CLOCK_START = r"(?:t|,? +)(\d\d?:\d\d)"
_ORNAMENTS = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(\d)(?:st|nd|rd|th),?|(sep)t\b\.?|([a-z])[.,]+|(\d),( )|\.$"
_DAY_AND_MONTH = re.compile(r"\d\d?(?:[/-]\d\d?[/-]\d\d|\.\d\d?\.\d{4})")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", re.ASCII)
_YEAR = re.compile(r"\d{4}|[^\d.]\d\d\b")
_START = re.compile(r"\s*(?:\d|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)", re.I)


def parse_dates(texts: Sequence[str] | pl.Series, order: str, periods: Periods = "none") -> Array:
    """Each text's moment, in UTC if it names a zone, or NaT if it is not a date."""
    if isinstance(texts, Sequence) and all(map(_ISO.fullmatch, texts)):  # the usual case needs no import of Polars
        with suppress(ValueError):  # some day does not exist, and the formats find out which
            return np.array(texts, "datetime64[us]")
    claim_polars()
    import polars as pl

    text = pl.Series("text", texts, pl.String).to_frame().lazy().select(pl.all().str.to_lowercase())
    parts = text.select(pl.all().str.replace(_CLOCK_START, "\n$1").str.splitn("\n", 2)).unnest("text")
    day, clock = parts.collect(engine="streaming")
    days = day.drop_nulls().unique()  # few, even in a long log
    midnights = _midnights(days, order, periods).gather(day.cast(pl.Enum(days)).to_physical())
    return (midnights + _since_midnight(clock.fill_null("0:00:00"))).to_numpy(writable=True)


def may_be_dates(texts: Sequence[str]) -> bool:
    """False if no text starts like a date and has a year in it. That spares words and ids the import of Polars."""
    return any(_START.match(text) and _YEAR.search(text) for text in texts)


def depends_on_order(text: str) -> bool:
    """Whether the text starts like 01/02/2024."""
    return bool(_DAY_AND_MONTH.match(text))


def _midnights(days: pl.Series, order: str, periods: Periods) -> pl.Series:
    import polars as pl

    day = pl.col("day")
    forms = [form.format(*_ORDERS[order], year=year) for form in _ORDERED + _NAMED for year in ("%Y", "%y")]
    attempts = [(day, form) for form in _YEAR_FIRST + forms]
    attempts += [(day.str.replace_many(_QUARTERS) + "|1", form) for form in _PERIODS[periods]]
    bare = days.str.replace_all(_ORNAMENTS, "$1$2$3$4$5").to_frame("day")
    return bare.select(pl.coalesce(_date(text, form) for text, form in attempts)).to_series().cast(pl.Datetime("us"))


def _date(text: pl.Expr, form: str) -> pl.Expr:
    """Polars takes any number of digits for a year, and would find the year 31 in 31-jan-24."""
    import polars as pl

    date = text.str.to_date(form, strict=False)
    if form.startswith(("%Y", "%G")):
        return pl.when(text.str.contains(r"^\d{4}")).then(date)
    if "%Y" in form:
        return pl.when(date.dt.year() >= 1000).then(date)
    # Polars starts the century in 1970, and POSIX in 1969.
    date = pl.when(date.dt.year() == 2069).then(date.dt.offset_by("-100y")).otherwise(date)
    return pl.when(text.str.contains(r"\D\d\d$")).then(date)


def _since_midnight(clocks: pl.Series) -> pl.Series:
    import polars as pl

    clock = pl.col("clock").str.replace_many(_CLOCK_SPELLINGS)
    zoned = "1970-01-01 " + pl.when(clock.str.contains("[z+-]")).then(clock).otherwise(clock + "z")
    found = pl.repeat(None, len(clocks), dtype=pl.Int64, eager=True)
    for form in _CLOCKS:
        if found.has_nulls():
            moment = zoned.str.to_datetime(f"%F {form} %#z", time_unit="us", strict=False).to_physical()
            found = found.fill_null(clocks.to_frame("clock").lazy().select(moment).collect(engine="streaming")[:, 0])
    return found.cast(pl.Duration("us"))
