"""Names the models that a user passed, and pairs each with the form of the data that it takes."""

import copy
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import get_args

import numpy as np
from scipy import sparse

from heldout.arrays import Array
from heldout.data.task import EstimatorType, Task
from heldout.errors import InputError, unknown
from heldout.fitting import cloning, nesting
from heldout.fitting.built_in import CLASSES, built_in
from heldout.fitting.dataset import Dataset
from heldout.fitting.features import FeatureData, float_matrix, take_rows
from heldout.fitting.nesting import Estimator, final_step, is_a, is_pairwise, splits_its_rows, walk
from heldout.fitting.params import FitParams
from heldout.fitting.recoding import needs_codes
from heldout.fitting.weights import takes_weights
from heldout.metrics.names import REGISTRY
from heldout.words import quoted

SINGLE_TREES = frozenset({"DecisionTreeClassifier", "DecisionTreeRegressor"})


@dataclass(frozen=True)
class BuiltIn:
    """A built-in model with some of its parameters set."""

    name: str
    parameters: dict[str, object] = field(default_factory=dict)


Candidate = BuiltIn | Estimator
Candidates = Mapping[str, Candidate]


@dataclass(eq=False)
class Learner:
    """An unfitted estimator, with the X and y that it is to be fitted on.

    Attributes
    ----------
    fits_codes
        Whether y holds positions in the classes, and not the user's labels.
    unchecked
        Whether X was checked and converted once for all folds.
    is_pairwise
        Whether X is a kernel or distances, with a column for each row.
    """

    name: str
    estimator: Estimator
    X: FeatureData
    y: Array
    task: Task
    fits_codes: bool
    unchecked: bool = False
    is_pairwise: bool = False
    params: FitParams = field(default_factory=FitParams)

    def __post_init__(self) -> None:
        """These are asked in every fold, and each takes a walk over the estimator."""
        nested = list(walk(self.estimator))
        self.has_inner_folds = any(map(splits_its_rows, nested))
        self.selects = any(nesting.is_search(part) or is_a(part, "Tuned") for part in nested)
        self.is_fixed = is_a(self.estimator, "Fitted")
        self.needs_codes = self.task.is_categorical and needs_codes(self.estimator)
        self.checking = {"check_input": False} if self.unchecked else {}
        self._parallel = list(filter(_runs_in_parallel, nested))
        # Forests and boosters use threads, but searches and ensembles of other estimators do not.
        self.starts_processes = any(splits_its_rows(part) or nesting.parts(part) for part in self._parallel)
        # A wrapper's inner fits take their own turns, perhaps on other threads.
        self.takes_turns = any(map(_shares_a_generator, nested)) and not any(map(nesting.takes_context, nested))
        self._unseeded = cloning.unseeded(self.estimator)

    @cached_property
    def takes_weights(self) -> bool:
        return takes_weights(self.estimator)

    def single_threaded(self) -> "Learner":
        """For parallel fits, where a model's own threads would only compete for the same cores."""
        if not self._parallel:
            return self
        estimator = copy.deepcopy(self.estimator)
        for part in filter(_runs_in_parallel, walk(estimator)):
            part.set_params(n_jobs=1)
        return replace(self, estimator=estimator)

    def features(self, rows: Array, train: Array) -> FeatureData:
        """These rows of X, for a model that is fitted to `train`."""
        X: FeatureData = take_rows(self.X, rows, train if self.is_pairwise else None)
        return X

    def fresh(self, seed: int) -> Estimator:
        """An unfitted copy, with this seed wherever it had none."""
        fresh, places = copy.deepcopy((self.estimator, self._unseeded))
        cloning.set_seed(places, seed)
        return fresh


def _shares_a_generator(estimator: Estimator) -> bool:
    """liblinear and libsvm each draw from one generator for the whole process, whatever their `random_state`."""
    if nesting.is_a(estimator, "LogisticRegression", "LogisticRegressionCV"):
        return bool(estimator.solver == "liblinear")
    if nesting.is_a(estimator, "SVC", "NuSVC"):
        return estimator.probability is True
    return nesting.is_a(estimator, "LinearSVC", "LinearSVR")


def _runs_in_parallel(estimator: Estimator) -> bool:
    n_jobs = nesting.settings(estimator).get("n_jobs", 1) if hasattr(estimator, "set_params") else 1
    takes_all = is_a(estimator, "LGBMModel")  # even where n_jobs is None
    return n_jobs != 1 and bool(n_jobs or takes_all)


def is_plain(estimator: object, names: Collection[str], library: str = "sklearn") -> bool:
    """Whether this is exactly one of the library's classes of these names, and not a subclass."""
    return type(estimator).__name__ in names and type(estimator).__module__.startswith(f"{library}.")


def named_models(models: object) -> Candidates:
    """One model, a list or a mapping, as a mapping whose built-in names have become BuiltIn."""
    if isinstance(models, Mapping):
        names, listed = [str(name) for name in models], list(models.values())
    else:
        listed = list(models) if isinstance(models, list | tuple) else [models]
        names = [own_name(model) for model in listed]
        total, numbers = Counter(names), {name: count(1) for name in names}
        names = [f"{name}-{next(numbers[name])}" if total[name] > 1 else name for name in names]
    if not listed:
        raise InputError("There are no models to evaluate.")
    if len(set(names)) < len(names):
        raise InputError("Two models have the same name.")
    return {name: _checked(name, model) for name, model in zip(names, listed, strict=True)}


def takes_params(model: Candidate) -> bool:
    """A user's keywords for `fit` are not meant for a built-in model, or for one that is never fitted."""
    return not isinstance(model, BuiltIn) and not is_a(model, "Fitted")


def own_name(model: Candidate | str) -> str:
    if isinstance(model, str):
        return model
    if isinstance(model, BuiltIn):
        return model.name
    last = final_step(model)
    if is_a(last, "Fitted", "EarlyStopped"):
        return f"{'fitted' if is_a(last, 'Fitted') else 'early-stopped'} {own_name(last.model)}"
    return type(last).__name__


def _checked(name: str, model: Candidate | str) -> Candidate:
    model = BuiltIn(model) if isinstance(model, str) else model
    if isinstance(model, BuiltIn):
        if model.name not in CLASSES:
            raise unknown("built-in model", model.name, CLASSES)
        return model
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Pass an instance of it: {model.__name__}().")
    if hasattr(model, "fit"):
        cloning.require_unfitted(name, model)
    if not hasattr(model, "fit") or not hasattr(type(model), "predict"):
        raise InputError(f"The model {quoted(name)} has no fit and predict methods. The order is (models, X, y).")
    return model


def common_type(models: Candidates) -> str | None:
    """The estimator type of those models that have just one."""
    names = {_only_type(model): name for name, model in models.items()}
    if "classifier" in names and "regressor" in names:
        classifier, regressor = quoted(names["classifier"]), quoted(names["regressor"])
        raise InputError(f"{classifier} is a classifier, but {regressor} is a regressor.")
    return next((kind for kind in names if kind in get_args(EstimatorType)), None)


def _only_type(model: Candidate) -> str | None:
    if not isinstance(model, BuiltIn):
        return nesting.estimator_type(model)
    kind, *others = CLASSES[model.name]
    return None if others else kind


def make_learner(name: str, model: Candidate, dataset: Dataset, *, for_new_data: bool = False) -> Learner:
    """A user's estimator gets the user's own X and labels, and so does any model that is `for_new_data`."""
    X, fits_codes = dataset.X, False
    if isinstance(model, BuiltIn):
        estimator = built_in(model.name, copy.deepcopy(model.parameters), dataset, for_new_data)
        if is_pairwise(last := final_step(estimator)):  # which must not be scaled
            estimator = last
        if not for_new_data:
            X, fits_codes = dataset.prepared[1], "class_weight" not in model.parameters
    else:
        estimator = cloning.cloned(model)
        if any(map(cloning.clones_its_own_way, walk(estimator))):
            estimator = copy.deepcopy(estimator)  # the clone of a frozen part is the user's own
        if not for_new_data:
            _resolve_declared_metrics(estimator)
    y = dataset.sample.truth if fits_codes else dataset.labels
    params = (
        dataset.params.get(name, FitParams()).at(dataset.sample.source_rows) if takes_params(model) else FitParams()
    )
    learner = Learner(name, estimator, X, y, dataset.sample.task, fits_codes, params=params)
    if is_pairwise(estimator):
        return replace(learner, X=_square_matrix(name, dataset), is_pairwise=True)
    if not isinstance(model, BuiltIn):
        cloning.require_no_memory(name, estimator, X, len(y))
    is_tree = is_plain(estimator, SINGLE_TREES) and estimator.criterion != "poisson"
    if is_tree and not for_new_data and (ready := float_matrix(X, np.float32)) is not None:
        return replace(learner, X=ready, unchecked=True)
    return learner


def _resolve_declared_metrics(estimator: Estimator) -> None:
    """A worker does not know the names of the metrics that the user's script declared."""
    for part in walk(estimator):
        if is_a(part, "Tuned") and isinstance(part.metric, str):
            declared = REGISTRY.get(part.metric)
            part.metric = part.metric if declared is None or declared.is_built_in else declared


def _square_matrix(name: str, dataset: Dataset) -> Array:
    """Where rows were dropped or set aside, their columns go too."""
    X: Array = dataset.X if sparse.issparse(dataset.X) else np.asarray(dataset.X)
    kept = dataset.sample.source_rows
    if X.ndim == 2 and X.shape[0] < X.shape[1] and kept is not None and kept.max() < X.shape[1]:
        return X[:, kept]
    if dataset.first_test_row is not None:
        raise InputError(
            f"The model {quoted(name)} takes a precomputed kernel or distances, which test= cannot. "
            "Pass the square matrix of all rows, with cv=[(training_rows, test_rows)]."
        )
    if X.ndim != 2 or X.shape[0] != X.shape[1]:
        raise InputError(
            f"The model {quoted(name)} takes a precomputed kernel or distances, so X needs a column for each row, "
            f"but its shape is {X.shape}. Pass the square matrix, or give the model a kernel or metric to compute."
        )
    return X
