"""Lets a classifier that accepts only the labels 0, 1, 2, ... learn any labels."""

from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from heldout.arrays import Array
from heldout.fitting.features import FeatureData
from heldout.fitting.nesting import STACKING, VOTING, Estimator, is_a, walk_as_far_as


def needs_codes(estimator: Estimator) -> bool:
    """XGBoost refuses other labels, and also a training set that skips a class."""
    recoders = ("Recoded", "Tuned", "EarlyStopped", "Fitted", *STACKING, *VOTING)
    return any(is_a(part, "XGBModel") for part in walk_as_far_as(estimator, *recoders))


def _estimator_has(method: str) -> Callable[["Recoded"], bool]:
    return lambda recoded: hasattr(recoded.estimator, method)


class Recoded(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `estimator` in place on the labels' sorted positions, and predicts the labels themselves."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    @classmethod
    def already_fitted(cls, estimator: Estimator, classes: Array) -> Self:
        recoded = cls(estimator)
        recoded.classes_ = classes
        return recoded

    def fit(self, X: FeatureData, y: Array, **keywords: object) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator.fit(X, codes, **keywords)
        return self

    def predict(self, X: FeatureData) -> Array:
        return np.asarray(self.classes_[self.estimator.predict(X)])

    @available_if(_estimator_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: FeatureData) -> Array:
        return np.asarray(self.estimator.predict_proba(X))

    @available_if(_estimator_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: FeatureData) -> Array:
        return np.asarray(self.estimator.decision_function(X))

    def __getattr__(self, name: str) -> object:
        """What was learnt, such as `feature_importances_`, is the estimator's."""
        if name.endswith("_") and not name.startswith("_") and name != "classes_":
            return getattr(self.estimator, name)
        raise AttributeError(name)
