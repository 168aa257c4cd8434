"""Binds score columns to classes, tells probabilities from other scores, and turns scores into labels."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data import labels
from heldout.data.arguments import Arguments
from heldout.data.predictions import Output
from heldout.data.sample import Target
from heldout.errors import InputError
from heldout.words import counted, listing, quoted

_ROUNDING_PER_CLASS = 0.005


def class_named_by(arguments: Arguments, argument: str, classes: tuple[Any, ...]) -> int | None:
    name = arguments.own_name(argument)
    return None if name is None else labels.find_class(name, classes)


def bound_columns(arguments: Arguments, columns: list[str], target: Target, declared: bool) -> dict[int, str]:
    """For each class whose scores are kept, the argument that holds them. With two classes that is the positive one."""
    classes = target.classes
    if len(columns) < 2 and (target.positive is not None or not columns):
        return dict(zip([target.positive or 0], columns, strict=False))
    if len(columns) != len(classes):
        raise InputError(
            f"There are {counted(len(classes), 'class', 'classes')} ({listing(classes)}) but "
            f"{counted(len(columns), 'score column')}. Pass one column a class (--proba), "
            "and name them all in classes= if some do not occur."
        )
    named = [class_named_by(arguments, column, classes) for column in columns]
    if set(named) == set(range(len(classes))):
        columns = [columns[named.index(position)] for position in range(len(classes))]
    elif not declared and isinstance(classes[0], str) and labels.stated_positive(classes, None) is None:
        raise InputError(
            f"It is unclear which score column belongs to which of the classes {listing(classes)}. Name the columns "
            "after the classes, or give their order with classes= (--classes), such as classes=model.classes_. "
            "If each column is a model of its own, pass a mapping from name to column (repeat --score)."
        )
    return dict(enumerate(columns)) if target.positive is None else {target.positive: columns[target.positive]}


def bound_scores(arguments: Arguments, columns: list[str], target: Target, declared: bool) -> tuple[Array, bool]:
    """One model's scores in the order of the classes, and whether they are probabilities."""
    kept = list(bound_columns(arguments, columns, target, declared).values())
    if len(columns) == 1 and target.positive is not None:
        return _as_probabilities(arguments.numbers(columns[0], finite=False))
    ordered = list(dict.fromkeys([*kept, *columns]))
    matrix, in_range = _as_probabilities(np.array([arguments.numbers(column, finite=False) for column in ordered]).T)
    sum_to_one = in_range and np.abs(matrix.sum(axis=1) - 1).max() <= min(0.1, _ROUNDING_PER_CLASS * len(columns))
    if not sum_to_one:
        arguments.notes.append("The score columns are not probabilities that sum to 1, so they count as rankings.")
    return (matrix if target.positive is None else matrix[:, 0]), bool(sum_to_one)


def _as_probabilities(scores: Array) -> tuple[Array, bool]:
    """The scores, and whether they lie in [0, 1]. An overshoot by rounding is put right."""
    overshoot = max(-scores.min(), scores.max() - 1)
    return (
        (scores.clip(0, 1), True) if 0 < overshoot <= 4 * np.finfo(scores.dtype).eps else (scores, bool(overshoot <= 0))
    )


def require_threshold(threshold: Any) -> None:
    if isinstance(threshold, str):
        raise InputError(
            f"threshold must be a number here, not {quoted(threshold)}: a rule fitted to the rows being scored would "
            'flatter them. evaluate() fits rules on training rows, and curve("threshold") shows every choice.'
        )
    if threshold is not None and (not isinstance(threshold, Real) or np.isnan(float(threshold))):
        raise InputError(f"threshold must be a number, but it is {threshold!r}.")


def require_fitting_threshold(threshold: Any, outputs: Iterable[Output]) -> None:
    is_percentage = isinstance(threshold, Real) and 2 < float(threshold) <= 100
    if is_percentage and any(output.are_probabilities for output in outputs):
        raise InputError(
            f"The threshold is {threshold:g}, but the scores are probabilities, so no row would be positive. "
            f"For {threshold:g}%, pass {threshold / 100:g}."
        )


def labels_from_scores(scores: Array, target: Target, threshold: Any) -> Array:
    """The likeliest class or, with two classes, the positive one wherever `score >= threshold`."""
    require_threshold(threshold)
    if target.positive is None:
        if threshold is not None:
            raise InputError(f"A threshold needs two classes, but there are {len(target.classes)}.")
        return np.asarray(scores.argmax(axis=1))
    called_positive = scores >= (0.5 if threshold is None else float(threshold))
    return (called_positive if target.positive else ~called_positive).view(np.int8)
