"""Finds what in a model would draw from NumPy's global generator, which threads share, and gives it a seed."""

import inspect
from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any

from heldout.fitting import nesting
from heldout.fitting.nesting import Estimator, is_a
from heldout.plans.base import Plan
from heldout.plans.partitions import KFold

Place = tuple[Any, str | int]
"""An estimator or a splitter and the name of its parameter, or a grid's list of values and a position in it."""


def unseeded(estimator: Estimator) -> list[Place]:
    return [place for part in nesting.walk(estimator, _seeded_from_outside) for place in _places(part)]


def _seeded_from_outside(estimator: Estimator) -> list[Estimator]:
    return [] if is_a(estimator, "Tuned") else nesting.refitted_parts(estimator)


def _places(estimator: Estimator) -> Iterator[Place]:
    settings = nesting.settings(estimator)
    if settings.get("random_state", 0) is None:
        yield estimator, "random_state"
    elif is_a(estimator, "TargetEncoder") and _shuffles_without_seed(settings):
        yield estimator, "cv"
    if _takes_a_seed(settings.get("score_func")):
        yield estimator, "score_func"
    for splitter in filter(_is_unseeded_splitter, nesting.contents(settings)):
        yield splitter, "random_state"
    for grid in map(settings.get, nesting.GRIDS):
        for options in grid if isinstance(grid, list | tuple) else [grid]:
            yield from _unseeded_values(options)


def _unseeded_values(options: object) -> Iterator[Place]:
    for name, values in options.items() if isinstance(options, dict) else ():
        if name.rpartition("__")[2] == "random_state" and isinstance(values, list):
            yield from ((values, position) for position, value in enumerate(values) if value is None)


def _shuffles_without_seed(settings: dict[str, object]) -> bool:
    """From scikit-learn 1.9, TargetEncoder takes a seed only through a splitter."""
    has_no_seed = settings.get("random_state", "deprecated") == "deprecated"
    shuffles = isinstance(settings["cv"], Integral) and settings.get("shuffle") is not False
    return has_no_seed and shuffles


def _takes_a_seed(function: object) -> bool:
    """As `mutual_info_classif` does."""
    parameters = inspect.signature(function).parameters if inspect.isfunction(function) else {}
    return "random_state" in parameters and parameters["random_state"].default is None


def _is_unseeded_splitter(value: object) -> bool:
    if getattr(value, "random_state", 0) is not None or nesting.is_estimator(value) or isinstance(value, Plan):
        return False
    return hasattr(value, "split") and bool(getattr(value, "shuffle", True))


def set_seed(places: list[Place], seed: int) -> None:
    for owner, name in places:
        if isinstance(name, int):
            owner[name] = seed
        elif name == "cv":
            owner.cv = KFold(int(owner.cv), random_state=seed)
        elif name == "score_func":
            owner.score_func = partial(owner.score_func, random_state=seed)
        elif hasattr(owner, "set_params"):
            owner.set_params(random_state=seed)
        else:
            owner.random_state = seed
