"""Deciding whether a column of text holds numbers or dates, and asking where it could be read in two ways."""

import re
from itertools import compress

import numpy as np

from heldout.arrays import Array
from heldout.data.dates import Periods, depends_on_order, may_be_dates, parse_dates
from heldout.errors import InputError
from heldout.files.numbers import EXACT_BELOW, WITH_UNIT, are_numbers, exact_integers, parse_numbers, whole_if_possible
from heldout.files.texts import Texts
from heldout.words import quoted

_MANY_VALUES = 20
_PROBE = 200
_ACCOUNTS_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$", re.MULTILINE)


def level_numbers(texts: Texts, decimal: str | None, comma_decimals: bool) -> Array:
    """Each level's number, or NaN. `comma_decimals` says that other cells of the file have decimal commas."""
    numbers = parse_numbers(texts.levels, decimal) if decimal else _by_fitting_mark(texts, comma_decimals)
    failed = list(compress(texts.levels, np.isnan(numbers)))
    # Only beside plain numbers are (5) and 5- negative. On their own they may be the names of classes.
    if 0 < len(failed) < len(numbers) and all(map(_ACCOUNTS_NEGATIVE.fullmatch, failed)):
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
    if measured and all(map(WITH_UNIT.fullmatch, texts.levels)):
        advice = f"Remove the unit, or pass --as-text {quoted(texts.name)}."
        raise texts.error(np.ones(len(texts.levels), bool), "has a number with a unit", advice)


def not_a(kind: str, texts: Texts, failed: Array, more_advice: str = "") -> InputError:
    advice = f"Correct it, or name it in --na-values if it means missing.{more_advice}"
    return texts.error(failed, f"is not a {kind}", advice)
