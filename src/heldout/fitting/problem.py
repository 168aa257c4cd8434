"""Settles the task from the options, the models and the metrics, before anything is fitted."""

from functools import partial
from typing import Any

from heldout.data.output import Output
from heldout.data.task import first_task, stated_task
from heldout.errors import InputError
from heldout.fitting.built_in import default_models
from heldout.fitting.dataset import Dataset, FitRequest, make_dataset
from heldout.fitting.models import BuiltIn, implies_classes, named_models
from heldout.fitting.picking import is_picked
from heldout.hints import Models
from heldout.metrics.names import MetricsLike, find_metrics, implied_task


def make_problem(
    models: Models | None, request: FitRequest, metrics: MetricsLike | None, task: str = "auto"
) -> tuple[dict[str, Any], Dataset]:
    """The named models and the checked data."""
    named = {} if models is None else named_models(models)
    stated, kind = stated_task(task), {True: "classifier", False: "regressor", None: None}[implies_classes(named)]
    of_models = None if kind is None else first_task(lambda task: task.estimator_type == kind)
    hints = {"the task": stated, "the models": of_models, "the metrics": implied_task(metrics)}
    sources = {hint.estimator_type: source for source, hint in reversed(hints.items()) if hint is not None}
    if len(sources) == 2:
        classes, numbers = sources["classifier"], sources["regressor"]
        raise InputError(f"There is a conflict: classes are implied by {classes}, but regression by {numbers}.")
    picks = partial(is_picked, [model for model in named.values() if not isinstance(model, BuiltIn)])
    implied = stated or hints["the metrics"] or of_models
    dataset = make_dataset(request, implied, is_task_stated=stated is not None, is_picked_by_a_model=picks)
    sample = dataset.sample
    for metric in [] if metrics is None else find_metrics(metrics, sample):
        needs = [metric.unmet_need(sample.task, Output(sample.truth, sample.truth, kind)) for kind in (True, False)]
        if all(needs):  # whatever kind of scores the models turn out to give
            raise InputError(f"Cannot compute {metric.name}: {needs[0]}.")
    return named or named_models(default_models(dataset)), dataset
