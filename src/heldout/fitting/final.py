"""Fits the model that a user takes away: on all rows, for the user's own kind of table and labels."""

from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from heldout.fitting.built_in import built_in
from heldout.fitting.cross_predict import FitOptions, Fitter
from heldout.fitting.dataset import Dataset
from heldout.fitting.job import Job, isolated
from heldout.fitting.models import BuiltIn, Learner
from heldout.plans.splits import ALL_ROWS, Splits


def final_learner(name: str, model: Any, dataset: Dataset) -> Learner:
    is_built_in = isinstance(model, BuiltIn)
    estimator = (
        built_in(model.name, model.parameters, dataset, for_new_data=True) if is_built_in else clone(model, safe=False)
    )
    return Learner(name, estimator, dataset.features.given, dataset.labels, fits_codes=False)


def final_model(name: str, model: Any, dataset: Dataset, options: FitOptions) -> Any:
    """With a threshold or a rule for one, the model's `predict` applies it."""
    learner, whole = final_learner(name, model, dataset), Splits.whole(len(dataset.sample))
    job = Job([learner], dataset.sample, whole, options.seed, dataset.features.size, options.shortcuts)
    with isolated(job), job.blaming(learner, ALL_ROWS):
        fitted = job.fit(learner, ALL_ROWS)
    if options.threshold is None:
        return fitted
    threshold = Fitter.of({name: model}, dataset, options).thresholds(whole, [ALL_ROWS])[name][0]
    target = dataset.sample.target
    cut = FixedThresholdClassifier(
        FrozenEstimator(fitted), threshold=float(threshold), pos_label=target.classes[target.positive or 0]
    )
    return cut.fit(learner.X, learner.y)
