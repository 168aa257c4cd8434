"""Reads values that are already scored, and finds or checks their range."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import Arguments
from heldout.data.columns import is_text, to_coded
from heldout.data.table import Coded, by_code
from heldout.data.task import Inputs
from heldout.errors import InputError, require_choice
from heldout.words import quoted

_WORDS = dict.fromkeys(("true", "yes", "pass", "passed", "correct", "right"), 1.0)
_WORDS |= dict.fromkeys(("false", "no", "fail", "failed", "incorrect", "wrong"), 0.0)
_GAPS = dict.fromkeys(("na", "n/a", "nan", "null", "none"), np.nan)
_HIGH_SHARE = 0.5


class ValueRange(NamedTuple):
    """A bound of None is infinite."""

    least: float | None
    most: float | None
    is_binary: bool


def value_columns(inputs: Inputs) -> tuple[tuple[str | None, ...], dict[str, list[str]]]:
    """The columns' names, if they have any that all models share, and each model's arguments in that order."""
    named = {name: inputs.arguments.matrices[str(model.predicted)] for name, model in inputs.models.items()}
    first = list(next(iter(named.values())).values())
    are_single = all(len(columns) == 1 for columns in named.values())
    if not are_single and not inputs.scale.names_metrics:
        raise InputError(
            "The values have several columns. For models, pass a mapping from name to column. For metrics, pass a "
            "list of column names with data=. For samples of each item, pass one row a sample, with item=."
        )
    are_shared = all(set(columns.values()) == set(first) for columns in named.values())
    if inputs.scale.names_metrics and not are_shared:
        raise InputError("Lists of columns name metrics, so each model's must have the same names.")
    if are_single:
        return (first[0] if are_shared else None,), {name: list(columns) for name, columns in named.items()}
    by_model = {}
    for name, columns in named.items():
        argument_of = {column: argument for argument, column in columns.items()}
        by_model[name] = [argument_of[column] for column in first]
    return tuple(first), by_model


def value_numbers(arguments: Arguments, argument: str) -> Array:
    """Words such as true and false, or pass and fail, are 1 and 0."""
    column = arguments[argument]
    if not isinstance(column, Coded) or not is_text(column):
        return arguments.numbers(argument).astype(np.float64, copy=False)
    column, words = to_coded(column), _WORDS | (_GAPS if argument.startswith("gold") else {})
    numbers = [_number(level, words) for level in column.levels]
    if None in numbers:
        where = arguments.where(column.codes == (stray := numbers.index(None)), argument)
        raise InputError(
            f"{arguments.title(argument)} must hold numbers, or words such as true and false, "
            f"but it holds {quoted(column.levels[stray])} in {where}."
        )
    return by_code(numbers, column.codes, np.nan)


def _number(text: str, words: Mapping[str, float]) -> float | None:
    """One file may write 0 and 1 where another has words."""
    word = text.strip().casefold()
    return float(word) if word in ("0", "1") else words.get(word)


def by_metric(option: str, given: object, names: Sequence[str], columns: Sequence[str | None]) -> list[Any]:
    """One setting for all metrics, or a mapping from a metric or its column to one. None where it says nothing."""
    if not isinstance(given, Mapping):
        return [given] * len(names)
    for key in given:
        require_choice(f"column of values for {option}", key, dict.fromkeys([*names, *filter(None, columns)]))
    return [given.get(name, given.get(column)) for name, column in zip(names, columns, strict=True)]


def value_range(values: Mapping[str, Array], stated: object, arguments: Arguments) -> ValueRange:
    """Of one metric, from each model's values. Shares that all lie near 0 could as well be costs or times."""
    given = [column[~np.isnan(column)] if name.startswith("gold") else column for name, column in values.items()]
    lowest, highest = min(one.min(initial=np.inf) for one in given), max(one.max(initial=-np.inf) for one in given)
    are_shares = lowest >= 0 and highest <= 1
    is_binary = bool(are_shares) and all(np.count_nonzero(one == 1) == np.count_nonzero(one > 0) for one in given)
    if stated is None:
        return ValueRange(
            0.0 if lowest >= 0 else None,
            1.0 if is_binary or (are_shares and highest >= _HIGH_SHARE) else None,
            is_binary,
        )
    least, most = _checked_bounds(stated)
    for argument, column in values.items():
        if (outside := (column < least) | (column > most)).any():
            raise InputError(
                f"{arguments.title(argument)} lies outside the bounds of {least:g} to {most:g} in "
                f"{arguments.where(outside, argument)}, where it is {column[outside.argmax()]:.10g}."
            )
    is_binary &= (least, most) == (0, 1)
    return ValueRange(None if math.isinf(least) else least, None if math.isinf(most) else most, is_binary)


def _checked_bounds(stated: Any) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        least, most = stated
        least, most = float(-np.inf if least is None else least), float(np.inf if most is None else most)
        if least < most and not isinstance(stated, str):
            return least, most
    raise InputError(f"bounds must be the least and the most that a value can be, such as (0, 10), not {stated!r}.")
