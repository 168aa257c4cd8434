"""Fits one clone to one training set."""

import inspect
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.fitting.features import take_rows
from heldout.fitting.models import Learner, final_step
from heldout.fitting.recoding import Recoded, needs_codes


def fold_seed(seed: int, fold: int) -> int:
    """The same for every model, so that a model's result does not depend on which others are run."""
    return int(np.random.SeedSequence([seed, fold]).generate_state(1)[0] >> 1)


def training_weights(sample: Sample, rows: Array) -> Array | None:
    """Rescaled to mean 1, so that a constant factor does not change how strongly a model is penalised."""
    if sample.weight is None:
        return None
    weight = sample.weight[rows]
    if not weight.any():
        raise InputError("every training row has weight 0")
    return np.asarray(weight / weight.mean())


def weight_parameters(estimator: Any) -> list[str]:
    """The keywords by which `fit` takes weights, such as "scale__sample_weight" in a pipeline."""
    if isinstance(estimator, Pipeline):
        return [f"{name}__{keyword}" for name, step in estimator.steps for keyword in weight_parameters(step)]
    if not hasattr(estimator, "fit"):
        return []
    parameters = inspect.signature(estimator.fit).parameters.values()
    named = any(parameter.name == "sample_weight" for parameter in parameters)
    inner = getattr(estimator, "estimator", None) or getattr(estimator, "regressor", None)
    if inner is None:
        return ["sample_weight"] if named else []
    if named:
        return ["sample_weight"] if "sample_weight" in weight_parameters(inner) else []
    return weight_parameters(inner) if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters) else []


def takes_weights(estimator: Any) -> bool:
    return bool(weight_parameters(final_step(estimator)))


def fit_rows(learner: Learner, sample: Sample, rows: Array, seed: int) -> Any:
    """A fitted clone, which has seen nothing but these rows."""
    estimator = learner.fresh(seed)
    weight = training_weights(sample, rows)
    keywords = (
        dict.fromkeys(weight_parameters(estimator), weight) if weight is not None and takes_weights(estimator) else {}
    )
    if sample.target.classes and needs_codes(estimator):
        estimator = Recoded(estimator)
    estimator.fit(take_rows(learner.X, rows), learner.y[rows], **keywords, **learner.checking)
    return estimator
