"""Names the models that a user passed, and pairs each with the form of the data that it takes."""

import copy
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.fitting import built_in
from heldout.fitting.dataset import Dataset
from heldout.fitting.features import float_matrix
from heldout.fitting.nesting import final_step, is_a, is_search, parts, settings, splits_its_rows, walk
from heldout.fitting.pairwise import is_pairwise, square_matrix
from heldout.fitting.prefitted import clones_its_own_way, require_no_memory, require_unfitted
from heldout.fitting.recoding import needs_codes
from heldout.fitting.seeding import Place, set_seed, unseeded
from heldout.fitting.weights import takes_weights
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
    is_pairwise: bool = False  # X is a kernel or distances, with a column for each row

    # What follows is asked in every fold, and each answer takes a walk over the estimator.
    @cached_property
    def takes_weights(self) -> bool:
        return takes_weights(self.estimator)

    @cached_property
    def has_inner_folds(self) -> bool:
        return any(map(splits_its_rows, self._nested))

    @cached_property
    def selects(self) -> bool:
        """Whether the model chooses among candidates inside its training set."""
        return any(is_search(part) or is_a(part, "Tuned") for part in self._nested)

    @cached_property
    def needs_codes(self) -> bool:
        return needs_codes(self.estimator)

    @cached_property
    def starts_processes(self) -> bool:
        """Searches and ensembles of other estimators do. Forests and boosters use threads."""
        return any(_runs_in_parallel(part) and (splits_its_rows(part) or bool(parts(part))) for part in self._nested)

    @cached_property
    def _nested(self) -> list[Any]:
        return list(walk(self.estimator))

    @cached_property
    def _unseeded(self) -> list[Place]:
        return unseeded(self.estimator)

    def single_threaded(self) -> "Learner":
        """For parallel fits, where a model's own threads would only compete for the same cores."""
        if not any(map(_runs_in_parallel, self._nested)):
            return self
        estimator = copy.deepcopy(self.estimator)
        for part in filter(_runs_in_parallel, walk(estimator)):
            part.set_params(n_jobs=1)
        return replace(self, estimator=estimator)

    @property
    def checking(self) -> dict[str, Any]:
        return {"check_input": False} if self.unchecked else {}

    def fresh(self, seed: int) -> Any:
        """An unfitted copy, with this seed wherever it had none."""
        fresh, places = copy.deepcopy((self.estimator, self._unseeded))
        set_seed(places, seed)
        return fresh


def _runs_in_parallel(estimator: Any) -> bool:
    own = settings(estimator) if hasattr(estimator, "set_params") else {}
    takes_all = is_a(estimator, "LGBMModel")  # even where n_jobs is None
    return "n_jobs" in own and own["n_jobs"] != 1 and bool(own["n_jobs"] or takes_all)


def is_plain(estimator: Any, names: Collection[str]) -> bool:
    """Whether this is exactly one of scikit-learn's classes of these names, and not a subclass."""
    return type(estimator).__name__ in names and type(estimator).__module__.startswith("sklearn.")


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
    if isinstance(model, str):
        return model
    return model.name if isinstance(model, BuiltIn) else type(final_step(model)).__name__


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
    if hasattr(model, "fit"):
        require_unfitted(name, model)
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


def own_learner(name: str, model: Any, dataset: Dataset) -> Learner:
    """For a user's estimator, on the user's own X and labels."""
    estimator = clone(model, safe=False)
    if any(map(clones_its_own_way, walk(estimator))):
        estimator = copy.deepcopy(estimator)  # the clone of a frozen part is the user's own object
    if is_pairwise(estimator):
        return Learner(name, estimator, square_matrix(name, dataset), dataset.labels, False, is_pairwise=True)
    require_no_memory(name, estimator, dataset.features.given, len(dataset.sample))
    return Learner(name, estimator, dataset.features.given, dataset.labels, False)


def built_in_learner(name: str, model: BuiltIn, dataset: Dataset, *, for_new_data: bool = False) -> Learner:
    parameters = copy.deepcopy(model.parameters)
    fits_codes = not for_new_data and "class_weight" not in parameters
    y = dataset.sample.truth if fits_codes else dataset.labels
    estimator = built_in.built_in(model.name, parameters, dataset, for_new_data=for_new_data)
    if is_pairwise(last := final_step(estimator)):  # which must not be scaled
        return Learner(name, last, square_matrix(name, dataset), y, fits_codes, is_pairwise=True)
    X = dataset.features.given if for_new_data else dataset.features.prepared
    return Learner(name, estimator, X, y, fits_codes)


def make_learner(name: str, model: Any, dataset: Dataset) -> Learner:
    is_built_in = isinstance(model, BuiltIn)
    learner = built_in_learner(name, model, dataset) if is_built_in else own_learner(name, model, dataset)
    is_tree = is_plain(learner.estimator, SINGLE_TREES) and learner.estimator.criterion != "poisson"
    if is_tree and (ready := float_matrix(learner.X, np.float32)) is not None:
        return replace(learner, X=ready, unchecked=True)
    return learner
