"""Deciding whether a column of text holds numbers or dates, and asking where it could be read in two ways."""

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.files.dates import parse_dates
from heldout.files.numbers import EXACT_BELOW, has_unit, is_plain_integer, parse_numbers, plain, whole_if_possible
from heldout.files.texts import Texts
from heldout.words import quoted

_MANY_VALUES = 20
_PROBE = 200


def level_numbers(texts: Texts, decimal: str | None, comma_decimals: bool) -> Array:
    """Each level's number, or NaN. `comma_decimals` says that other cells of the file have decimal commas."""
    if decimal:
        return parse_numbers(texts.levels, decimal)
    by_point = parse_numbers(texts.levels, ".")
    if not comma_decimals and "," not in "".join(texts.levels):
        return by_point
    by_comma = parse_numbers(texts.levels, ",")
    point_fits, comma_fits = (int(texts.counts[~np.isnan(values)].sum()) for values in (by_point, by_comma))
    if point_fits != comma_fits:
        return by_point if point_fits > comma_fits else by_comma
    differ = np.abs(np.nan_to_num(by_point) - np.nan_to_num(by_comma)) > 0
    if not differ.any() or (comma_decimals and "." not in "".join(texts.levels)):
        return by_comma
    raise texts.error(
        differ, "has a point or comma that may mark decimals or thousands", "Pass --decimal . or --decimal ,"
    )


def level_dates(texts: Texts, order: str | None, *, months: bool) -> Array:
    """Each level's moment, or NaT."""
    if order:
        return parse_dates(texts.levels, order, months=months)
    day_first = parse_dates(texts.levels, "dmy", months=months)
    month_first = parse_dates(texts.levels, "mdy", months=months)
    day_fits, month_fits = (int(texts.counts[~np.isnat(values)].sum()) for values in (day_first, month_first))
    if day_fits != month_fits:
        return day_first if day_fits > month_fits else month_first
    differ = day_first.view(np.int64) != month_first.view(np.int64)
    if differ.any() and 2 * day_fits > texts.counts.sum():
        advice = "Pass --date-order dmy if the day comes first, or --date-order mdy if the month does."
        raise texts.error(differ, "has a date whose day and month could be either way round", advice)
    return day_first


def may_be_dates(texts: Texts) -> bool:
    """Whether some of a spread of levels are dates, which spares free text a full attempt."""
    probe = texts.levels[:: len(texts.levels) // _PROBE + 1]
    return any(not np.isnat(parse_dates(probe, order)).all() for order in ("dmy", "mdy"))


def exact_numbers(texts: Texts, numbers: Array) -> Array | None:
    """The rows' numbers, as integers if all are whole, or None if a long integer would be rounded."""
    huge = [texts.levels[level] for level in np.flatnonzero(np.abs(numbers) >= EXACT_BELOW)]
    if not any((plain(text, ".") or "").lstrip("+-").isdigit() for text in huge):
        return texts.spread(whole_if_possible(numbers))
    if texts.codes.min() >= 0 and all(map(is_plain_integer, texts.levels)):
        return texts.spread(np.array(texts.levels, np.int64))
    return None


def all_fit(texts: Texts, failed: Array, kind: str) -> bool:
    """Whether no level failed to be a `kind`. A few strays are an error, for they would turn the column into text."""
    if not failed.any():
        return True
    strays, rows = int(texts.counts[failed].sum()), int(texts.counts.sum())
    few_rows = strays <= max(2, rows // 10)
    few_words = (~failed).sum() > max(_MANY_VALUES, 10 * failed.sum())
    if 2 * strays < rows and (few_rows or few_words):
        raise not_a(kind, texts, failed, may_be_text=True)
    return False


def refuse_amounts(texts: Texts) -> None:
    """Raise if the column is measurements with their unit, which as text would each be a class of their own."""
    measured = len(texts.levels) > _MANY_VALUES or any("." in level or "," in level for level in texts.levels)
    if measured and all(map(has_unit, texts.levels)):
        advice = f"Remove the unit, or pass --as-text {quoted(texts.name)}."
        raise texts.error(np.ones(len(texts.levels), bool), "has a number with a unit", advice)


def not_a(kind: str, texts: Texts, failed: Array, *, may_be_text: bool = False) -> InputError:
    """The error for cells that are not a `kind`."""
    as_text = f" If the column is text, pass --as-text {quoted(texts.name)}." if may_be_text else ""
    return texts.error(
        failed, f"is not a {kind}", f"Correct it, or name it in --na-values if it means missing.{as_text}"
    )
