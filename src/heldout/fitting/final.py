"""Fits the model that a user takes away: on all rows, for the user's own kind of table and labels."""

from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from heldout.fitting.cross_predict import FitOptions, Fitter
from heldout.fitting.dataset import Dataset
from heldout.fitting.job import Job, isolated
from heldout.fitting.models import BuiltIn, Learner, built_in_learner, own_learner
from heldout.fitting.pairwise import OnTrainingColumns
from heldout.plans.splits import ALL_ROWS, Splits


def final_learner(name: str, model: Any, dataset: Dataset) -> Learner:
    if isinstance(model, BuiltIn):
        return built_in_learner(name, model, dataset, for_new_data=True)
    return own_learner(name, model, dataset)


def final_model(name: str, model: Any, dataset: Dataset, options: FitOptions) -> Any:
    """With a threshold or a rule for one, the model's `predict` applies it."""
    learner, whole = final_learner(name, model, dataset), Splits.whole(len(dataset.sample))
    job = Job([learner], dataset.sample, whole, options.seed, dataset.features.size, options.shortcuts)
    with isolated(job), job.blaming(learner, ALL_ROWS):
        fitted = job.fit(learner, ALL_ROWS)
    fitted = fitted.fitted if isinstance(fitted, OnTrainingColumns) else fitted
    if options.threshold is None:
        return fitted
    threshold = Fitter.of({name: model}, dataset, options).thresholds(whole, [ALL_ROWS])[name][0]
    target = dataset.sample.task
    cut = FixedThresholdClassifier(
        FrozenEstimator(fitted), threshold=float(threshold), pos_label=target.classes[target.positive or 0]
    )
    cut.fit(learner.X, learner.y)
    cut.estimator = cut.estimator_ = fitted  # thawed, so that a clone of the model forgets its fit as any other does
    return cut
