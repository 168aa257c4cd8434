"""The one walk over the estimators inside an estimator, and what is known of how each kind treats its parts."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from functools import lru_cache
from numbers import Integral
from typing import Any, Protocol, TypeGuard
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

MODEL_LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "heldout")
GRIDS = ("param_grid", "param_distributions", "search_spaces")
STACKING = ("StackingClassifier", "StackingRegressor")
VOTING = ("VotingClassifier", "VotingRegressor")
BAGGING = ("BaggingClassifier", "BaggingRegressor")
CALIBRATION = "CalibratedClassifierCV"
# These score their estimator on folds. Only routing hands metadata to it and to the scorer.
ROUTED_SCORING = ("RFECV", "SequentialFeatureSelector", "TunedThresholdClassifierCV")
_COMPOSITES = ("Pipeline", "ColumnTransformer", "FeatureUnion", *VOTING)
_TARGET_WRAPPERS = ("OneVsRestClassifier", "OutputCodeClassifier", "TransformedTargetRegressor", "Recoded")
_ON_ALL_ROWS = (*_COMPOSITES, *_TARGET_WRAPPERS, "FixedThresholdClassifier", "SelectFromModel", "RFE")
# `get_params` reads the class's signature anew each time, which would take as long as a small fit.
_PARAMETER_NAMES: WeakKeyDictionary[type, list[str]] = WeakKeyDictionary()
_PLAIN = frozenset({str, int, float, bool, type(None)})
_signature = lru_cache(maxsize=256)(inspect.signature)


class Estimator(Protocol):
    """A model, a transformer or a sampler. Apart from `fit`, its attributes vary by library."""

    @property
    def fit(self) -> Callable[..., object]: ...

    def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: object) -> None: ...


class Passing(Enum):
    """How the parts of an estimator can learn which of its rows they are fitted to."""

    ALL_ROWS = auto()  # they get all of them, in order
    KEYWORD = auto()  # a `fit` keyword with one value a row is split along with the rows
    ROUTING = auto()  # the same, but only under scikit-learn's metadata routing
    UNKNOWN = auto()  # only by looking at the rows


def passing(estimator: Estimator) -> Passing:
    if is_a(estimator, *ROUTED_SCORING, *STACKING, *BAGGING, "OneVsOneClassifier"):
        return Passing.ROUTING if fit_takes_keywords(estimator) else Passing.UNKNOWN
    if is_a(estimator, CALIBRATION, "BaseSearchCV"):
        return Passing.KEYWORD if fit_takes_keywords(estimator) else Passing.UNKNOWN
    return Passing.ALL_ROWS if is_a(estimator, *_ON_ALL_ROWS) else Passing.UNKNOWN


def settings(estimator: Estimator) -> dict[str, object]:
    """Its own parameters. An object without `get_params` is copied whole, so all its attributes count."""
    kind = type(estimator)
    if getattr(kind, "get_params", None) is BaseEstimator.get_params:
        if kind not in _PARAMETER_NAMES:
            _PARAMETER_NAMES[kind] = list(estimator.get_params(deep=False))
        return {name: getattr(estimator, name) for name in _PARAMETER_NAMES[kind]}
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params(deep=False))
    return attributes(estimator)


def attributes(thing: object) -> dict[str, object]:
    return dict(getattr(thing, "__dict__", {}))


def contents(value: object) -> Iterator[object]:
    """What a parameter holds, however deep in lists, tuples and dicts."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim and value.dtype == object):
        for item in value:
            yield from contents(item)
    else:
        yield value


def parts(estimator: Estimator) -> list[Estimator]:
    """The estimators in its parameters: steps, members, the values of a grid and the candidates of `Tuned`."""
    values = [value for value in settings(estimator).values() if type(value) not in _PLAIN]
    return estimators_in(values) if values else []


def estimators_in(value: object) -> list[Estimator]:
    return list(filter(is_estimator, contents(value)))


def refitted_parts(estimator: Estimator) -> list[Estimator]:
    return [] if is_frozen(estimator) else parts(estimator)


def walk(estimator: Estimator, follow: Callable[[Estimator], list[Estimator]] = refitted_parts) -> Iterator[Estimator]:
    """The estimator and all that `follow` leads to from it, each once."""
    waiting, seen = [estimator], {}
    while waiting:
        current = waiting.pop()
        if id(current) not in seen:
            seen[id(current)] = current  # kept alive, so that no other object gets its id
            yield current
            waiting += reversed(follow(current))


def walk_as_far_as(estimator: Estimator, *names: str) -> Iterator[Estimator]:
    """As `walk`, but without going inside the estimators of these classes."""
    return walk(estimator, lambda owner: [] if is_a(owner, *names) else refitted_parts(owner))


def with_parts_replaced(value: object, replacement: Callable[[Estimator], object]) -> object:
    """A parameter's value, with each estimator in it replaced."""
    if is_estimator(value):
        return replacement(value)
    if type(value) is dict:
        return {key: with_parts_replaced(item, replacement) for key, item in value.items()}
    if type(value) is list or type(value) is tuple:
        return type(value)(with_parts_replaced(item, replacement) for item in value)
    return value


def final_step(estimator: Estimator) -> Estimator:
    return final_step(estimator.steps[-1][1]) if is_a(estimator, "Pipeline") else estimator


def is_estimator(value: object) -> TypeGuard[Estimator]:
    return callable(getattr(value, "fit", None)) and not isinstance(value, type)


def is_a(estimator: object, *names: str) -> bool:
    """`isinstance` by the name of a library's class, which spares importing it."""
    kind: type = estimator.__class__
    return not _library_classes(kind).isdisjoint(names)


@lru_cache(maxsize=256)
def _library_classes(kind: type) -> frozenset[str]:
    prefixes = tuple(f"{library}." for library in MODEL_LIBRARIES)
    return frozenset(base.__name__ for base in kind.__mro__ if base.__module__.startswith(prefixes))


def is_frozen(estimator: object) -> bool:
    return is_a(estimator, "FrozenEstimator", "Fitted")


def takes_context(estimator: object) -> bool:
    """heldout's own wrappers are told their rows, and split them themselves."""
    return is_a(estimator, "Tuned", "EarlyStopped")


def is_sampler(estimator: object) -> bool:
    return hasattr(estimator, "fit_resample") and not is_a(estimator, "Pipeline")


def is_search(estimator: object) -> bool:
    return not is_frozen(estimator) and any(hasattr(estimator, name) for name in GRIDS)


def tags(estimator: Estimator) -> Tags | None:
    """scikit-learn's tags, or None if the estimator, or a part that they depend on, has none."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:
        return None


def estimator_type(estimator: Estimator) -> str | None:
    return getattr(tags(estimator), "estimator_type", None)


def feature_names(fitted: object) -> list[str]:
    """Those that it was fitted with, if they were real names. LightGBM has an underscore for each space."""
    names = list(map(str, getattr(fitted, "feature_names_in_", getattr(fitted, "feature_names_", ()))))
    are_positions = all(name.removeprefix("Column_") == str(at) for at, name in enumerate(names))
    return [] if are_positions else names


def is_pairwise(estimator: Estimator) -> bool:
    """By scikit-learn's tag. Calibration and some ensembles do not pass it on, but do pass on the matrix."""
    if getattr(getattr(tags(estimator), "input_tags", None), "pairwise", False):
        return True
    if is_a(estimator, "Pipeline"):
        return any(map(is_pairwise, [step for _, step in estimator.steps if is_estimator(step)][:1]))
    inner = parts(estimator)
    return bool(inner) and all(map(is_pairwise, inner))


def is_predictor(estimator: Estimator) -> bool:
    """Whether it predicts a target. k-means has `predict` too, but serves as a transformer."""
    if estimator_type(estimator) in ("classifier", "regressor"):
        return True
    return hasattr(estimator, "predict") and not hasattr(estimator, "transform")


def fit_names_weights(estimator: Estimator) -> bool:
    return "sample_weight" in _fit_parameters(estimator)


def fit_takes_keywords(estimator: Estimator) -> bool:
    return any(taken.kind is taken.VAR_KEYWORD for taken in _fit_parameters(estimator).values())


def _fit_parameters(estimator: Estimator) -> Mapping[str, inspect.Parameter]:
    return _signature(getattr(estimator.fit, "__func__", estimator.fit)).parameters


def splits_its_rows(estimator: Estimator) -> bool:
    """Whether it has inner folds of its own."""
    if takes_context(estimator):
        return True
    if is_frozen(estimator) or not hasattr(estimator, "cv"):
        return False
    is_off = isinstance(estimator.cv, Integral) and int(estimator.cv) < 2
    return not is_off and not isinstance(estimator.cv, str)


def has_inner_folds(estimator: Estimator) -> bool:
    return any(map(splits_its_rows, walk(estimator)))
