"""A random forest's own trees, grown without the copying and checking that take half of its time on a small table."""

import copy
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if

from heldout.arrays import Array
from heldout.data.sample import Sample
from heldout.fitting.costs import has_quick_steps
from heldout.fitting.features import FeatureData, float_matrix
from heldout.fitting.models import Learner, is_plain
from heldout.fitting.nesting import Estimator, final_step
from heldout.fitting.shortcuts.base import has_defaults, suits

LEAN_FOREST = "the same trees without repeated checks"
_FREE = ("n_estimators", "max_depth", "max_features", "max_leaf_nodes", "min_samples_leaf", "min_samples_split")
_LARGEST_SEED = np.iinfo(np.int32).max


def with_lean_forest(learner: Learner, sample: Sample) -> Learner | None:
    """None unless it is a plain forest, alone or behind quick steps."""
    estimator, forest = learner.estimator, final_step(learner.estimator)
    if not is_plain(forest, {"RandomForestClassifier", "RandomForestRegressor"}) or not suits(forest, sample):
        return None
    is_usual = has_defaults(forest, *_FREE, "n_jobs", "random_state", criterion=["entropy", "log_loss"])
    if (
        not is_usual
        or not isinstance(forest.random_state, Integral | None)
        or sample.weight is not None
        or learner.params
    ):
        return None
    if estimator is forest:
        return replace(learner, estimator=LeanForest(forest))
    if type(estimator) is not Pipeline or estimator.steps[-1][1] is not forest or not has_quick_steps(learner):
        return None
    pipeline = copy.copy(estimator)
    pipeline.steps = [*estimator.steps[:-1], (estimator.steps[-1][0], LeanForest(forest))]
    return replace(learner, estimator=pipeline)


class LeanForest(BaseEstimator):  # type: ignore[misc]
    """Draws the forest's seeds and rows in its order. Features with gaps, or sparse ones, go to the forest itself."""

    def __init__(self, forest: Estimator) -> None:
        self.forest = forest

    def fit(self, X: FeatureData, y: Array) -> Self:
        forest, matrix = self.forest, float_matrix(X, np.float32)
        self.trees_: list[Any] = []
        if is_classifier(forest):
            self.classes_, y = np.unique(y, return_inverse=True)
        if matrix is None:
            forest.fit(X, y)
            return self
        generator = np.random.RandomState(forest.random_state)
        seeds = [generator.randint(_LARGEST_SEED) for _ in range(forest.n_estimators)]
        tree = clone(forest.estimator).set_params(**{name: getattr(forest, name) for name in forest.estimator_params})
        tree.random_state = generator
        for seed in seeds:
            generator.seed(seed)
            draws = np.bincount(generator.randint(0, len(y), len(y)), minlength=len(y))
            generator.seed(seed)
            with config_context(skip_parameter_validation=bool(self.trees_), assume_finite=True):
                self.trees_.append(tree.fit(matrix, y, sample_weight=draws.astype(float), check_input=False).tree_)
        return self

    def _mean(self, X: FeatureData) -> Array:
        matrix = check_array(X, dtype=np.float32, ensure_all_finite="allow-nan")
        return np.asarray(sum(tree.predict(matrix) for tree in self.trees_) / len(self.trees_))

    @available_if(lambda lean: is_classifier(lean.forest))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: FeatureData) -> Array:
        return self._mean(X) if self.trees_ else np.asarray(self.forest.predict_proba(X))

    def predict(self, X: FeatureData) -> Array:
        if is_classifier(self.forest):
            return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
        return self._mean(X).ravel() if self.trees_ else np.asarray(self.forest.predict(X))
