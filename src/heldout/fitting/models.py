"""Names the models that a user passed, and pairs each with the form of the data that it takes."""

import copy
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.fitting import built_in
from heldout.fitting.dataset import Dataset
from heldout.fitting.features import float_matrix
from heldout.words import quoted

SINGLE_TREES = frozenset({"DecisionTreeClassifier", "DecisionTreeRegressor"})


@dataclass(frozen=True)
class BuiltIn:
    """A built-in model with some of its parameters set."""

    name: str
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Learner:
    """An unfitted estimator, with the X and y that it is to be fitted on."""

    name: str
    estimator: Any
    X: Any
    y: Array
    fits_codes: bool  # y holds positions in the classes, not the user's labels
    unchecked: bool = False  # X was checked and converted once, so the estimator need not do it in every fold

    @cached_property
    def _unseeded(self) -> list[str]:
        parameters = self.estimator.get_params() if hasattr(self.estimator, "get_params") else {}
        return [
            name for name, value in parameters.items() if name.rpartition("__")[2] == "random_state" and value is None
        ]

    def single_threaded(self) -> "Learner":
        """For parallel fits, where a model's own threads would only compete for the same cores."""
        parameters = self.estimator.get_params() if hasattr(self.estimator, "get_params") else {}
        takes_all = type(final_step(self.estimator)).__module__.startswith("lightgbm")  # even where n_jobs is None
        own = [name for name, value in parameters.items() if name.endswith("n_jobs") and (value or takes_all)]
        return (
            replace(self, estimator=copy.deepcopy(self.estimator).set_params(**dict.fromkeys(own, 1))) if own else self
        )

    @property
    def checking(self) -> dict[str, Any]:
        return {"check_input": False} if self.unchecked else {}

    def fresh(self, seed: int) -> Any:
        """An unfitted copy, with this seed wherever it had none."""
        fresh = copy.deepcopy(self.estimator)
        return fresh.set_params(**dict.fromkeys(self._unseeded, seed)) if self._unseeded else fresh


def is_plain(estimator: Any, names: Collection[str]) -> bool:
    """Whether this is exactly one of scikit-learn's classes of these names, and not a subclass."""
    return type(estimator).__name__ in names and type(estimator).__module__.startswith("sklearn.")


def final_step(estimator: Any) -> Any:
    return final_step(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def named_models(models: Any) -> dict[str, Any]:
    """One model, a list or a mapping, as a mapping whose built-in names have become BuiltIn."""
    if isinstance(models, Mapping):
        names, listed = [str(name) for name in models], list(models.values())
    else:
        listed = list(models) if isinstance(models, list | tuple) else [models]
        names = _numbered([own_name(model) for model in listed])
    if not listed:
        raise InputError("There are no models to evaluate.")
    if len(set(names)) < len(names):
        raise InputError("Two models have the same name.")
    return {name: _checked(name, model) for name, model in zip(names, listed, strict=True)}


def own_name(model: Any) -> str:
    return (
        model
        if isinstance(model, str)
        else model.name
        if isinstance(model, BuiltIn)
        else type(final_step(model)).__name__
    )


def _numbered(names: list[str]) -> list[str]:
    total, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name}-{seen[name]}" if total[name] > 1 else name)
    return numbered


def _checked(name: str, model: Any) -> Any:
    if isinstance(model, str | BuiltIn):
        model = BuiltIn(model) if isinstance(model, str) else model
        built_in.implies_classes(model.name)
        return model
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Pass an instance of it: {model.__name__}().")
    if not hasattr(model, "fit") or not hasattr(type(model), "predict"):
        raise InputError(f"The model {quoted(name)} has no fit and predict methods. The order is (models, X, y).")
    return model


def implies_classes(models: Mapping[str, Any]) -> bool | None:
    """Whether the models are classifiers or regressors, if they say."""
    kinds = {kind: name for name, model in models.items() if (kind := _predicts_classes(model)) is not None}
    if len(kinds) == 2:
        raise InputError(f"{quoted(kinds[True])} is a classifier, but {quoted(kinds[False])} is a regressor.")
    return next(iter(kinds), None)


def _predicts_classes(model: Any) -> bool | None:
    if isinstance(model, BuiltIn):
        return built_in.implies_classes(model.name)
    if not hasattr(model, "__sklearn_tags__"):
        return None
    return True if is_classifier(model) else False if is_regressor(model) else None


def make_learner(name: str, model: Any, dataset: Dataset) -> Learner:
    if isinstance(model, BuiltIn):
        estimator, X = built_in.built_in(model.name, model.parameters, dataset), dataset.features.prepared
        fits_codes = "class_weight" not in model.parameters
    else:
        estimator, X, fits_codes = clone(model, safe=False), dataset.features.given, False
    y = dataset.sample.target.values if fits_codes else dataset.labels
    if (
        is_plain(estimator, SINGLE_TREES)
        and estimator.criterion != "poisson"
        and (ready := float_matrix(X, np.float32)) is not None
    ):
        return Learner(name, estimator, ready, y, fits_codes, unchecked=True)
    return Learner(name, estimator, X, y, fits_codes)
