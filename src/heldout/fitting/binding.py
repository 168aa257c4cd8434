"""Hands a training set's weights, groups and time order to whatever inside a model needs them."""

import inspect
from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.fitting.models import final_step
from heldout.plans.base import Plan
from heldout.plans.choice import make_splits
from heldout.plans.inner import inner_plan
from heldout.plans.rolling import Rolling
from heldout.plans.units import Units

# These need every row predicted once, which folds in time order cannot give.
_NEED_A_PARTITION = frozenset({"StackingClassifier", "StackingRegressor"})


def fit_keywords(estimator: Any, parameter: str) -> list[str]:
    """The keywords by which a `fit` parameter reaches those who take it, such as "scale__sample_weight"."""
    if isinstance(estimator, Pipeline):
        return [f"{name}__{keyword}" for name, step in estimator.steps for keyword in fit_keywords(step, parameter)]
    if not hasattr(estimator, "fit"):
        return []
    parameters = inspect.signature(estimator.fit).parameters.values()
    named = any(one.name == parameter for one in parameters)
    inner = _wrapped(estimator)
    if inner is None:
        return [parameter] if named else []
    if is_search(estimator):
        return [parameter] if parameter == "sample_weight" and takes_weights(inner) else []
    if named:
        return [parameter] if parameter in fit_keywords(inner, parameter) else []
    return fit_keywords(inner, parameter) if any(one.kind is one.VAR_KEYWORD for one in parameters) else []


def _wrapped(estimator: Any) -> Any:
    return next(
        (inner for name in ("estimator", "regressor") if hasattr(inner := getattr(estimator, name, None), "fit")), None
    )


def takes_weights(estimator: Any) -> bool:
    return bool(fit_keywords(final_step(estimator), "sample_weight"))


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")


def _is_tuned(estimator: Any) -> bool:
    return type(estimator).__module__ == "heldout.fitting.tuned"


def selects(estimator: Any) -> bool:
    """Whether the model chooses among candidates inside its training set."""
    return any(is_search(step) or _is_tuned(step) for step in steps_on_all_rows(estimator))


def steps_on_all_rows(estimator: Any) -> Iterator[Any]:
    """The model and those parts of it that get the same rows as it does."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            if hasattr(step, "fit_resample"):
                return
            yield from steps_on_all_rows(step)
    elif type(estimator).__name__ == "TransformedTargetRegressor":
        yield from steps_on_all_rows(estimator.regressor)
    elif type(estimator).__name__ in {"VotingClassifier", "VotingRegressor"}:
        yield from (step for _, member in estimator.estimators for step in steps_on_all_rows(member))
    else:
        yield estimator


class WeightedPipeline(Pipeline):  # type: ignore[misc]
    """Takes a plain `sample_weight`, so that a search object gives the weights to its scorer as well as to the fit."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **keywords: Any) -> Self:
        routed = {} if sample_weight is None else dict.fromkeys(fit_keywords(self, "sample_weight"), sample_weight)
        super().fit(X, y, **routed, **keywords)
        return self


def _splits_its_rows(step: Any) -> bool:
    cv = getattr(step, "cv", "absent")
    return _is_tuned(step) or (not isinstance(cv, str) and (hasattr(step, "predict") or _wrapped(step) is not None))


def has_inner_folds(estimator: Any) -> bool:
    return any(map(_splits_its_rows, steps_on_all_rows(estimator)))


def bind_inner_folds(estimator: Any, sample: Sample, y: Array, seed: int) -> None:
    """Replace each inner `cv` of an unfitted clone by folds that respect the training sample's groups and time."""
    units = Units.of(sample)
    for step in filter(_splits_its_rows, steps_on_all_rows(estimator)):
        if _is_tuned(step) and isinstance(step.cv, str) and step.cv == "auto":
            continue
        if sample.weight is not None and is_search(step) and type(step.estimator) is Pipeline:
            step.estimator = WeightedPipeline(step.estimator.steps, memory=step.estimator.memory)
        own = Units(units.n_rows, units.strata, units.group) if type(step).__name__ in _NEED_A_PARTITION else units
        if own.group is not None or own.time is not None:
            step.cv = _respectful_folds(step.cv, own, y, seed)


def _respectful_folds(cv: Any, units: Units, y: Array, seed: int) -> list[tuple[Array, Array]]:
    """The user's own splitter if it respects the rows, or else as many folds that do."""
    n_splits = int(cv) if isinstance(cv, Integral) else getattr(cv, "n_splits", None)
    if hasattr(cv, "split") and (units.time is None or isinstance(cv, Rolling) or not isinstance(cv, Plan)):
        try:
            splits, _ = make_splits(cv, units, seed, np.empty((len(y), 0)), y)
        except InputError:
            pass  # it cuts groups, or needs sorted times
        else:
            if units.time is None or splits.design == "rolling":
                return list(splits)
    return list(inner_plan(units, n_splits).make(units, seed)[0])
