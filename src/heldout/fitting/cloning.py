"""Makes sure that each fold's copy of a model starts afresh: with no earlier fit, and with a seed.

An earlier fit may have seen the test rows, so a model that holds one is refused. What has no seed would draw from
NumPy's global generator, which threads share.
"""

import copy
import inspect
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from heldout.errors import InputError
from heldout.fitting import nesting
from heldout.fitting.features import FeatureData, take_rows
from heldout.fitting.nesting import Estimator, attributes, contents, is_a, is_estimator, is_predictor, parts, walk
from heldout.plans.base import Plan
from heldout.plans.partitions import KFold
from heldout.words import quoted

Place = tuple[Any, str | int]
"""An estimator or a splitter and the name of its parameter, or a grid's list of values and a position in it."""
_AS_A_STEP = "Make that estimator a step"
_ROWS_TO_TRY = 2
_MOST_ITEMS_IN_A_SETTING = 10
_INSTEAD = "If it has not seen these rows, wrap it in heldout.Fitted, or give its predictions to heldout.score."


def cloned(model: Estimator) -> Estimator:
    """scikit-learn refuses to clone CatBoost with a list or a dict among its settings, as that copies them."""
    if any(is_a(part, "CatBoost") for part in walk(model)):
        settings = {name: nesting.with_parts_replaced(value, cloned) for name, value in nesting.settings(model).items()}
        model = type(model)(**copy.deepcopy(settings))
    else:
        model = clone(model, safe=False)
    return model


def require_unfitted(name: str, model: Estimator) -> None:
    for part in walk(model):
        for what, remedy in _earlier_fits(part):
            raise _refusal(name, what, remedy)


def _earlier_fits(estimator: Estimator) -> Iterator[tuple[str, str]]:
    """What holds an earlier fit in this estimator itself, and the remedy."""
    kind, settings = type(estimator).__name__, nesting.settings(estimator)
    cv = settings.get("cv")
    if is_a(estimator, "Fitted"):  # the user vouches for it
        return
    if nesting.is_frozen(estimator):
        for frozen in filter(_learns_the_target, walk(estimator.estimator, parts)):
            remedy = "Pass it without FrozenEstimator, so that each fold refits it"
            if not is_predictor(frozen):
                remedy += ", or transform X beforehand if it was fitted to other rows"
            yield f"a frozen {type(frozen).__name__}", remedy
    elif settings.get("prefit") is True or (isinstance(cv, str) and cv == "prefit"):
        yield f"a prefit {kind}", 'Leave out "prefit", so that each fold refits its estimator'
    elif clones_its_own_way(estimator) and _learns_the_target(estimator) and _is_fitted(clone(estimator, safe=False)):
        yield f"a fitted {kind}", _remedy(estimator)
    for value in contents(settings):
        if inspect.ismethod(value) and _is_fitted_to_a_target(value.__self__):
            yield f"a method of a fitted {type(value.__self__).__name__}", _AS_A_STEP
        for held in filter(_is_fitted_to_a_target, _held_by(value)):
            yield f"a function that uses a fitted {type(held).__name__}", _AS_A_STEP
    for network in filter(_is_network, settings.values()):
        if is_predictor(estimator) and any(key.endswith("_") and key[0] != "_" for key in attributes(estimator)):
            yield f"a {type(network).__name__} that its fit has trained", "Pass a new network"


def _is_fitted_to_a_target(value: object) -> bool:
    return is_estimator(value) and _learns_the_target(value) and _is_fitted(value)


def _is_network(value: object) -> bool:
    return hasattr(value, "state_dict") and not isinstance(value, type)


def _held_by(function: object) -> list[object]:
    """What a function refers to outside itself."""
    if isinstance(function, partial):
        return [*function.args, *function.keywords.values(), *_held_by(function.func)]
    if inspect.isfunction(function):
        with suppress(ValueError):  # a variable of its closure has no value yet
            outside = inspect.getclosurevars(function)
            return [*outside.nonlocals.values(), *outside.globals.values(), *(function.__defaults__ or ())]
    return []


def require_no_memory(name: str, model: Estimator, X: FeatureData, n_rows: int) -> None:
    """An object without `get_params` may keep its fit under any name. It has one if it has state and can predict."""
    for part in walk(model, lambda owner: [] if is_a(owner, "Fitted") else list(filter(is_predictor, parts(owner)))):
        if is_a(part, "Fitted"):
            continue
        if not hasattr(part, "get_params") and _has_state(part) and _predicts(part, X, n_rows):
            raise _refusal(name, f"a fitted {type(part).__name__}", _remedy(part))
        if trained := next(filter(_only_predicts, contents(nesting.settings(part))), None):
            raise _refusal(name, f"a fitted {type(trained).__name__}", "Train it inside `fit`")


def _refusal(name: str, what: str, remedy: str) -> InputError:
    return InputError(
        f"The model {quoted(name)} holds {what}, which would keep its earlier fit and may have seen the test rows. "
        f"{remedy}. {_INSTEAD}"
    )


def _remedy(estimator: Estimator) -> str:
    if hasattr(estimator, "get_params"):
        return "Pass an unfitted one"
    return "Pass an unfitted one, or give its class get_params, as scikit-learn's BaseEstimator does"


def _learns_the_target(estimator: Estimator) -> bool:
    """Embeddings, scalers and other transformers that never see a target may stay as they are."""
    target_tags = getattr(nesting.tags(estimator), "target_tags", None)
    is_filter = is_a(estimator, "_BaseFilter")  # as SelectKBest, whose target is optional
    is_supervised = is_filter or getattr(target_tags, "required", False)
    return is_predictor(estimator) or (is_supervised and not parts(estimator))


def clones_its_own_way(estimator: Estimator) -> bool:
    """Whether its clone may be more than a new object with the same parameters."""
    cloning = getattr(type(estimator), "__sklearn_clone__", BaseEstimator.__sklearn_clone__)
    return cloning is not BaseEstimator.__sklearn_clone__ or not hasattr(estimator, "get_params")


def _is_fitted(estimator: Estimator) -> bool:
    """By scikit-learn's convention for learnt attributes, in it or in an estimator that it holds."""
    held = walk(estimator, lambda owner: nesting.estimators_in(attributes(owner)))
    return any(map(_has_learnt, filter(_learns_the_target, held)))


def _has_learnt(estimator: Estimator) -> bool:
    if hasattr(estimator, "__sklearn_is_fitted__"):
        return estimator.__sklearn_is_fitted__() and not parts(estimator)
    return any(_is_learnt(name, value) for name, value in attributes(estimator).items())


def _is_learnt(name: str, value: object) -> bool:
    is_empty = value is None or (isinstance(value, list | dict) and not value)
    return name.endswith("_") and not name.startswith("__") and name != "classes_" and not is_empty


def _has_state(estimator: Estimator) -> bool:
    """More than settings: an array, a long list or dict, or an attribute that a new object of its class lacks."""
    state = {name: value for name, value in attributes(estimator).items() if name != "classes_"}
    if any(getattr(value, "shape", ()) for value in contents(state)):
        return True
    sizes = [len(value) for value in state.values() if isinstance(value, Mapping | list | set)]
    if max(sizes, default=0) > _MOST_ITEMS_IN_A_SETTING:
        return True
    try:
        new = attributes(type(estimator)())
    except Exception:
        return False
    gained = {name for name, value in state.items() if value is not None and new.get(name) is None}
    return bool(gained - inspect.signature(type(estimator)).parameters.keys())


def _only_predicts(value: object) -> bool:
    """As a trained booster, or the result of a statsmodels fit, does."""
    return callable(getattr(value, "predict", None)) and not is_estimator(value) and not isinstance(value, type)


def _predicts(estimator: Estimator, X: FeatureData, n_rows: int) -> bool:
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        copy.deepcopy(estimator).predict(take_rows(X, np.arange(min(n_rows, _ROWS_TO_TRY))))
        return True
    return False


def unseeded(estimator: Estimator) -> list[Place]:
    """`Tuned` seeds its candidates itself."""
    return [place for part in nesting.walk_as_far_as(estimator, "Tuned") for place in _places(part)]


def _places(estimator: Estimator) -> Iterator[Place]:
    settings = nesting.settings(estimator)
    if settings.get("random_state", 0) is None:
        yield estimator, "random_state"
    elif is_a(estimator, "TargetEncoder") and _shuffles_without_seed(settings):
        yield estimator, "cv"
    if _takes_a_seed(settings.get("score_func")):
        yield estimator, "score_func"
    for splitter in filter(_is_unseeded_splitter, contents(settings)):
        yield splitter, "random_state"
    for grid in map(settings.get, nesting.GRIDS):
        for options in grid if isinstance(grid, list | tuple) else [grid]:
            for name, values in options.items() if isinstance(options, dict) else ():
                if name.rpartition("__")[2] == "random_state" and isinstance(values, list):
                    yield from ((values, at) for at, value in enumerate(values) if value is None)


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
    if getattr(value, "random_state", 0) is not None or is_estimator(value) or isinstance(value, Plan):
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
