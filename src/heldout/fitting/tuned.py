"""A model that picks among candidates inside its training set, and grids of candidates."""

from collections.abc import Mapping
from itertools import product
from typing import Any, Self, get_args

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if

from heldout.data.sample import RowOptions
from heldout.errors import InputError, require_choice, unknown
from heldout.fitting.built_in import classifier
from heldout.fitting.choosing import Contest
from heldout.fitting.cross_predict import FitOptions, Fitter
from heldout.fitting.dataset import Dataset, FitRequest
from heldout.fitting.features import Features
from heldout.fitting.final import final_model
from heldout.fitting.models import BuiltIn, implies_classes, named_models, own_name
from heldout.fitting.nesting import parts
from heldout.fitting.pairwise import is_pairwise
from heldout.fitting.problem import make_problem
from heldout.fitting.rows import Rows
from heldout.hints import Rule
from heldout.metrics.names import default_lead, find_metric
from heldout.plans.splits import ALL_ROWS, Splits


def grid(estimator: Any, parameters: Any) -> dict[str, Any]:
    """A named model for each combination of parameters, in the order given.

    Parameters
    ----------
    estimator
        An estimator, or the name of a built-in model.
    parameters
        A mapping from each parameter's name to a list of its values, or a list of such mappings.

    >>> from sklearn.linear_model import Ridge
    >>> list(grid(Ridge(), {"alpha": [10, 1]}))
    ['Ridge(alpha=10)', 'Ridge(alpha=1)']
    """
    (base,) = named_models(estimator).values()
    models: dict[str, Any] = {}
    for options in [parameters] if isinstance(parameters, Mapping) else parameters:
        for name, values in options.items():
            if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
                raise InputError(f"The grid needs a list of values for {name}, but it has {values!r}.")
            if not isinstance(base, BuiltIn) and name not in base.get_params():
                raise unknown("parameter", name, base.get_params())
        for values in product(*options.values()):
            setting = {
                name: value.item() if isinstance(value, np.generic) else value
                for name, value in zip(options, values, strict=True)
            }
            label = f"{own_name(base)}({', '.join(f'{name}={_short(value)}' for name, value in setting.items())})"
            label += f" #{len(models) + 1}" if label in models else ""
            is_built_in = isinstance(base, BuiltIn)
            models[label] = (
                BuiltIn(base.name, base.parameters | setting)
                if is_built_in
                else clone(base).set_params(**clone(setting, safe=False))
            )
    return models


def _short(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else getattr(value, "__name__", " ".join(str(value).split()))


def _chosen_model_has(method: str) -> Any:
    """Before the choice, all candidates must have it. Calibration and ensembles ask at that time."""

    def has_method(tuned: "Tuned") -> bool:
        models = [tuned.model_] if hasattr(tuned, "model_") else named_models(tuned.models).values()
        return all(hasattr(classifier(one.name) if isinstance(one, BuiltIn) else one, method) for one in models)

    return available_if(has_method)


class Tuned(BaseEstimator):  # type: ignore[misc]
    """Cross-validates `models` on its training rows, and refits the winner.

    Under `evaluate` and `select`, groups, time and weights reach its folds by themselves. After fitting, `chosen_`
    is the winner's name and `model_` the refitted model.

    Parameters
    ----------
    models
        The candidates, as `select` takes them.
    metric
        What to choose by. None takes the metric that `evaluate` would lead with.
    cv
        The plan within the training rows. "auto" is five folds, three above 20,000 rows, or three rolling windows.
    rule
        "best", or "one-se" for the first candidate within one standard error of the best.
    random_state
        Seeds the folds, and the candidates that have no seed.
    """

    def __init__(
        self, models: Any, metric: Any = None, cv: Any = "auto", rule: str = "best", random_state: int | None = None
    ) -> None:
        self.models = models
        self.metric = metric
        self.cv = cv
        self.rule = rule
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        context: Rows | None = None,
    ) -> Self:
        """Choose and refit. `sample_weight`, `groups` and `time` are as in `evaluate`, which alone passes `context`."""
        require_choice("rule", self.rule, get_args(Rule))
        if context is None:
            request = FitRequest(X, y, RowOptions(sample_weight, groups, time=time))
            models, dataset = make_problem(self.models, request, self.metric)
            options = FitOptions(self.random_state or 0)
        else:
            models, dataset = named_models(self.models), Dataset(Features.of(X), context.as_sample(y))
            options = FitOptions(self.random_state or 0, n_jobs=1, shortcuts=context.shortcuts)
        slices, outputs = Fitter.of(models, dataset, options).inner(
            Splits.whole(len(dataset.sample)), [ALL_ROWS], self.cv
        )
        metric = (
            default_lead(dataset.sample.task, outputs, slices.resampling.design)
            if self.metric is None
            else find_metric(self.metric, dataset.sample)
        )
        (self.chosen_,) = Contest.of(slices, outputs, metric, self.rule).winners()
        self.model_ = final_model(self.chosen_, models[self.chosen_], dataset, options)
        return self

    @property
    def classes_(self) -> Any:
        return self.model_.classes_

    def predict(self, X: Any) -> Any:
        return self.model_.predict(X)

    @_chosen_model_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.model_.predict_proba(X)

    @_chosen_model_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self.model_.decision_function(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        return self.model_.score(X, y, sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = any(map(is_pairwise, parts(self)))
        has_classes = (
            hasattr(self, "classes_") if hasattr(self, "model_") else implies_classes(named_models(self.models))
        )
        if has_classes:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        elif has_classes is not None:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
