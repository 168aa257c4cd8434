"""Numbers and dates as people write them, with a question where a column could be read in two ways."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.data.dates import Periods, depends_on_order, may_be_dates, parse_dates
from heldout.errors import InputError
from heldout.files.texts import Texts
from heldout.words import quoted

EXACT_BELOW = 2**53  # floats hold every whole number below this
# Only widths and spaces are evened out: NFKC on the whole text would make 102 of 10².
_EVENED = {chr(0xFEE0 + ord(sign)): sign for sign in "0123456789+-.,"} | {"−": "-", "’": " ", "'": " "}
_EVENED |= dict.fromkeys("\xa0\u2007\u2009\u202f\u3000", " ")
_MAY_BE_A_NUMBER = re.compile(r"^[^\w\n]*+(?:\d|inf)", re.IGNORECASE | re.MULTILINE)
_DECIMAL_COMMA = re.compile(r"\s*-?(?:0,\d+|[\d.]*\d,(?:\d\d?|\d{4,}))\s*")
_WITH_UNIT = re.compile(r"[-(]?[$€£¥₩₹] ?-?\d[\d.,]*\)?|-?\d[\d.,]*(?: ?[%$€£°]\w?| [^\W\d]{1,5}(?:/\w+)?|[kcm]?[gm])")
_FEW_GRADES, _MANY_VALUES, _PROBE = 6, 20, 200
_ACCOUNTS_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")


def parse_numbers(texts: Sequence[str], decimal: str) -> Array:
    """Polars' strict cast, once the marks between thousands are gone. NaN is not a number."""
    if not _MAY_BE_A_NUMBER.search("\n".join(texts)):  # which spares a wide table thousands of calls
        return np.full(len(texts), np.nan)
    other = "," if decimal == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{other} ]\d{{3}})+|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    even = pl.lit(pl.Series(texts, dtype=pl.String)).str.strip_chars().str.replace_many(_EVENED)
    is_sound = even.str.contains(rf"^([^{other} ]*|[+-]?({grouped})([{decimal}]\d*)?)$")
    plain = pl.when(is_sound).then(even.str.replace_many({other: "", " ": "", decimal: "."}))
    return pl.select(plain.cast(pl.Float64, strict=False)).to_series().to_numpy(writable=True)


def are_numbers(texts: Sequence[str]) -> Array:
    """Whether each text is a number under either decimal mark."""
    return np.asarray(~np.isnan(np.fmin(parse_numbers(texts, "."), parse_numbers(texts, ","))))


def exact_integers(texts: Sequence[str] | pl.Series) -> Array | None:
    """The texts as 64-bit integers, if each would print as exactly its text."""
    for part in (pl.Series(texts[:10], dtype=pl.String), pl.Series(texts, dtype=pl.String)):
        integers = part.cast(pl.Int64, strict=False)
        if integers.has_nulls() or not integers.cast(pl.String).equals(part):
            return None
    return integers.to_numpy(writable=True)


def shows_decimal_comma(cells: Sequence[str]) -> bool:
    """Whether any cell is a number whose comma cannot be between thousands."""
    return "," in "".join(cells) and any(map(_DECIMAL_COMMA.fullmatch, cells))


def whole_if_possible(values: Array) -> Array:
    """Floats as integers if that loses nothing."""
    if not max(-values.min(initial=0), values.max(initial=0)) < EXACT_BELOW or (values[:20] % 1).any():
        return values
    return integers if np.array_equal(integers := values.astype(np.int64), values) else values


def level_numbers(texts: Texts, decimal: str | None, comma_decimals: bool) -> Array:
    """Each level's number, or NaN. `comma_decimals` says that other cells of the file have decimal commas."""
    numbers = parse_numbers(texts.levels, decimal) if decimal else _by_fitting_mark(texts, comma_decimals)
    failed = list(compress(texts.levels, np.isnan(numbers)))
    # Beside plain numbers, (2.5) and 2.5- are negative. A few such as (1) or 2- may as well be footnotes or grades.
    are_amounts = len(failed) > _FEW_GRADES or re.search("[.,]", "".join(failed))
    if are_amounts and len(failed) < len(numbers) and all(map(_ACCOUNTS_NEGATIVE.fullmatch, failed)):
        signed = tuple(_ACCOUNTS_NEGATIVE.sub(r"-\1\2", level) for level in texts.levels)
        return level_numbers(Texts(texts.name, texts.codes, signed, texts.locate), decimal, comma_decimals)
    if failed and are_numbers(failed[:_PROBE]).all() and are_numbers(failed).all():
        problem = f'does not fit the decimal mark "{decimal}"' if decimal else "mixes decimal points and commas"
        advice = f"Use one mark throughout and name it with --decimal, or pass --as-text {quoted(texts.name)}."
        raise texts.error(np.isnan(numbers), problem, advice)
    return numbers


def _by_fitting_mark(texts: Texts, comma_decimals: bool) -> Array:
    by_point, written = parse_numbers(texts.levels, "."), "".join(texts.levels)
    if not comma_decimals and "," not in written:
        return by_point
    by_comma = parse_numbers(texts.levels, ",")
    point_fits, comma_fits = (int(texts.counts[~np.isnan(values)].sum()) for values in (by_point, by_comma))
    if point_fits != comma_fits:
        return by_point if point_fits > comma_fits else by_comma
    differ = (by_point < by_comma) | (by_point > by_comma)
    if differ.any() and 2 * point_fits > texts.counts.sum() and not (comma_decimals and "." not in written):
        advice = 'Pass --decimal "." or --decimal "," to say which is the decimal mark.'
        raise texts.error(differ, "has a mark that may separate decimals or thousands", advice)
    return by_comma


def level_dates(texts: Texts, order: str | None, periods: Periods = "none") -> Array:
    """Each level's moment, or NaT."""
    if not any(map(depends_on_order, texts.levels)):
        return parse_dates(texts.levels, "dmy", periods)
    readings = {each: parse_dates(texts.levels, each, periods) for each in ("dmy", "mdy")}
    day_first, month_first = readings.values()
    day_fits, month_fits = (int(texts.counts[~np.isnat(values)].sum()) for values in readings.values())
    dates = readings[order or ("dmy" if day_fits >= month_fits else "mdy")]
    is_date = ~np.isnat(day_first) | ~np.isnat(month_first)
    if 2 * texts.counts[is_date].sum() <= texts.counts.sum():
        return dates  # mostly not dates, so their order is not what is wrong
    if (swapped := is_date & np.isnat(dates)).any():
        advice = "Write all dates in one order, and name it with --date-order dmy or --date-order mdy."
        raise texts.error(swapped, "has day and month the other way round", advice)
    differ = day_first.view(np.int64) != month_first.view(np.int64)
    if order is None and day_fits == month_fits and differ.any():
        advice = "Pass --date-order dmy if the day comes first, or --date-order mdy if the month does."
        raise texts.error(differ, "has a date whose day and month could be either way round", advice)
    return dates


def has_dates(texts: Texts) -> bool:
    """Whether some of a spread of levels are dates, which spares free text a full attempt."""
    probe = texts.levels[:: len(texts.levels) // _PROBE + 1]
    readings = (parse_dates(probe, order, "named months") for order in ("dmy", "mdy"))
    return may_be_dates(probe) and not all(np.isnat(dates).all() for dates in readings)


def exact_numbers(texts: Texts, numbers: Array) -> Array | None:
    """The rows' numbers, as integers if all are whole, or None if a long integer would be rounded."""
    huge = compress(texts.levels, np.abs(numbers) >= EXACT_BELOW)
    if not any(re.fullmatch(r"[^.a-zA-Z]+", text) for text in huge):
        return texts.spread(whole_if_possible(numbers))
    integers = exact_integers(texts.levels) if texts.codes.min() >= 0 else None
    return None if integers is None else texts.spread(integers)


def all_fit(texts: Texts, failed: Array, kind: str) -> bool:
    """Whether no level failed to be a `kind`. A few strays are an error, for they would turn the column into text."""
    strays, rows = int(texts.counts[failed].sum()), int(texts.counts.sum())
    few_rows = strays <= max(2, rows // 10)
    few_words = (~failed).sum() > max(_MANY_VALUES, 10 * failed.sum())
    if failed.any() and 2 * strays < rows and (few_rows or few_words):
        raise not_a(kind, texts, failed, f" If the column is text, pass --as-text {quoted(texts.name)}.")
    return not failed.any()


def refuse_amounts(texts: Texts) -> None:
    """Raise if the column is measurements with their unit, which as text would each be a class of their own."""
    measured = len(texts.levels) > _MANY_VALUES or any("." in level or "," in level for level in texts.levels)
    if measured and all(map(_WITH_UNIT.fullmatch, texts.levels)):
        advice = f"Remove the unit, or pass --as-text {quoted(texts.name)}."
        raise texts.error(np.ones(len(texts.levels), bool), "has a number with a unit", advice)


def not_a(kind: str, texts: Texts, failed: Array, more_advice: str = "") -> InputError:
    advice = f"Correct it, or name it in --na-values if it means missing.{more_advice}"
    return texts.error(failed, f"is not a {kind}", advice)
