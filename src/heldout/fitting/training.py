"""The features and models behind a result, kept for the checks that need them and for the final fit."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.data.predictions import Predictions
from heldout.errors import FitError
from heldout.fitting.dataset import Dataset
from heldout.fitting.describing import described
from heldout.fitting.features import FeatureData
from heldout.fitting.final import FinalModel, final_model
from heldout.fitting.fitter import Fitter
from heldout.fitting.job import Fit, Hook, Job, fit_fold, isolated
from heldout.fitting.models import BuiltIn, named_models
from heldout.fitting.nesting import Estimator, is_a, walk
from heldout.fitting.new_rows import like_features
from heldout.fitting.thresholds import Cut, ThresholdRule, cut
from heldout.plans.splits import Splits
from heldout.words import printable

MOST_MODELS_KEPT = 6
_MOST_TRAINING_ROWS = 2000
_BAGGED = ("BaseForest", "BaseBagging", "XGBRFClassifier", "XGBRFRegressor")


class FirstFits(Hook):
    """Keeps the first fold's fits that happen to be made in this process, so that a check need not refit them."""

    needs_every_fit = False

    def __init__(self) -> None:
        self.fits: dict[str, Fit] = {}

    def observe(self, fit: Fit) -> None:
        if fit.fold == 0:
            self.fits[fit.learner.name] = fit

    def __reduce__(self) -> tuple[object, ...]:
        """No model is sent to another process."""
        return FirstFits, ()


@dataclass(frozen=True, eq=False)
class Training:
    predictions: Predictions
    fitter: Fitter
    job: Job
    cuts: Mapping[str, Mapping[int, Cut]]  # as in `Run`
    set_aside: tuple[Dataset, Splits] | None = None  # all rows, if a selection tests on some that it kept out of these

    @property
    def dataset(self) -> Dataset:
        return self.fitter.dataset

    @property
    def first_fits(self) -> dict[str, Fit]:
        return next((hook.fits for hook in self.job.hooks if isinstance(hook, FirstFits)), {})

    def final_model(self, name: str) -> FinalModel:
        return final_model(self.fitter, name, self.splits, self.predictions.outputs)

    def predicted(self, method: Callable[[FeatureData], ArrayLike], new: object) -> Array:
        """What a final model's method gives for new rows."""
        features = like_features(new, self.dataset.X)
        try:
            return np.asarray(method(features))
        except (ValueError, TypeError) as error:
            cause = (str(error) or type(error).__name__).splitlines()[0]
            raise FitError(f"The model cannot predict the new rows: {printable(cause)}") from error

    @property
    def splits(self) -> Splits:
        return self.job.splits

    @property
    def descriptions(self) -> dict[str, str]:
        return {learner.name: described(learner.estimator) for learner in self.job.learners}

    def has_bagged_trees(self, name: str) -> bool:
        """Forests fit their training rows by design, and averaging keeps that from doing harm."""
        return any(map(_is_or_tunes_a_forest, walk(self.job.only([name]).learners[0].estimator)))

    def on_training_rows(self, name: str) -> tuple[Array, Output]:
        """Some of the first fold's training rows, and what that fold's model and threshold predict for them."""
        job, (learner,) = self.job, self.job.only([name]).learners
        rows = np.random.default_rng(0).permutation(np.unique(self.splits.train(0)))[:_MOST_TRAINING_ROWS]
        with isolated(job), job.blaming(learner, 0), warnings.catch_warnings(action="ignore"):
            fit = self.first_fits.get(name) or fit_fold(job, learner, 0)
            output = fit.predict(rows)
        if (rule := self.fitter.threshold) is None:
            return rows, output
        threshold = self.cuts[name][0].threshold if isinstance(rule, ThresholdRule) else rule
        return rows, cut(name, output, threshold, learner.task.positive)


def _is_or_tunes_a_forest(estimator: Estimator) -> bool:
    if not is_a(estimator, "Tuned"):
        return is_a(estimator, *_BAGGED)
    models = named_models(estimator.models).values()
    return any(isinstance(model, BuiltIn) and model.name == "forest" for model in models)
