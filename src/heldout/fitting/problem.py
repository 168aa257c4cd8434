"""Settles the task from the options, the models and the metrics, before anything is fitted."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from heldout.data.output import Output
from heldout.data.task import Task, first_task, stated_task
from heldout.errors import InputError
from heldout.fitting.built_in import default_models
from heldout.fitting.dataset import Dataset, FitRequest, make_dataset
from heldout.fitting.models import BuiltIn, Candidates, common_type, named_models, takes_params
from heldout.fitting.nesting import Estimator, contents, feature_names, is_a, settings, walk
from heldout.fitting.params import FitParams
from heldout.hints import Models
from heldout.metrics.names import MetricsLike, find_metrics, implied_task, is_preset, listed_metrics


def make_problem(
    models: Models | None, request: FitRequest, metrics: MetricsLike | None, task: str = "auto"
) -> tuple[Candidates, Dataset]:
    """The named models and the checked data."""
    named = {} if models is None else named_models(models)
    stated = stated_task(task)
    implied = _agreed_task(stated, named, metrics)
    dataset = make_dataset(request, implied, stated is not None, partial(_is_picked, named))
    sample = dataset.sample
    # The models may give probabilities or other scores, so a metric needs only one of them.
    outputs = [Output(sample.truth, sample.truth, kind) for kind in (True, False)]
    listed = [] if metrics is None else listed_metrics(metrics)
    if any(map(is_preset, listed)) and not isinstance(metrics, Mapping):  # a preset keeps to what the models give
        metrics = [item for item in listed if not is_preset(item)] or None
    for metric in [] if metrics is None else find_metrics(metrics, sample):
        needs = [metric.unmet_need(sample.task, output) for output in outputs]
        if all(needs):
            raise InputError(f"Cannot compute {metric.name}: {needs[0]}.")
    named = named or named_models(default_models(dataset))
    if request.params is not None:
        dataset = _with_params(request.params, named, dataset)
    return named, dataset


def _with_params(params: Mapping[str, object], models: Candidates, dataset: Dataset) -> Dataset:
    """They are keywords for all of the user's own models that get fitted, or mappings of keywords by model."""
    if not isinstance(params, Mapping):
        raise InputError(
            f"params must be a mapping from each keyword of fit to its value, not {type(params).__name__}."
        )
    own = [name for name, model in models.items() if takes_params(model)]
    by_model = {name: value for name, value in params.items() if name in models and isinstance(value, Mapping)}
    shared = {name: value for name, value in params.items() if name not in by_model}
    if params and (not own or not by_model.keys() <= set(own)):
        raise InputError(
            "params go to the fit of your own estimators, and not to a built-in or a Fitted model. "
            "For weights, pass sample_weight= (--weight)."
        )
    n_given = dataset.first_test_row or len(dataset.sample) + dataset.provenance.n_dropped
    of_all = FitParams.of(shared, n_given)
    found = {name: FitParams.of({**shared, **by_model[name]}, n_given) if name in by_model else of_all for name in own}
    for each in {id(each): each for each in found.values()}.values():
        each.require_safe(dataset.X, dataset.sample.weight is not None)
    return replace(dataset, params=found)


def _agreed_task(stated: type[Task] | None, models: Candidates, metrics: MetricsLike | None) -> type[Task] | None:
    """None if only the target can tell."""
    kind, of_metrics = common_type(models), implied_task(metrics)
    of_models = first_task(lambda task: task.estimator_type == kind) if kind else None
    tasks = {"the metrics": of_metrics, "the models": of_models, "the task": stated}
    sources = {task.estimator_type: source for source, task in tasks.items() if task}
    if len(sources) == 2:
        classes, numbers = sources["classifier"], sources["regressor"]
        raise InputError(f"There is a conflict: classes are implied by {classes}, but regression by {numbers}.")
    return stated or of_metrics or of_models


def _is_picked(models: Candidates, column: str) -> bool:
    """Whether a user's model refers to a column: by its name, or by a position, which leaving out any could shift."""
    estimators = (model for model in models.values() if not isinstance(model, BuiltIn))
    return any(_picks(part, column) for model in estimators for part in walk(model))


def _picks(estimator: Estimator, column: str) -> bool:
    if is_a(estimator, "Fitted"):
        return not {column, column.replace(" ", "_")}.isdisjoint(feature_names(estimator.model))
    if is_a(estimator, "ColumnTransformer"):
        selections = (keys for _, _, keys in estimator.transformers if not callable(keys))
        keys = (key for keys in selections for key in np.asarray(keys, dtype=object).flat)
        return any(not isinstance(key, str) or key == column for key in keys)
    if is_a(estimator, "Pipeline", "FeatureUnion"):  # their texts name steps
        return False
    return column in (value for value in contents(settings(estimator)) if isinstance(value, str))
