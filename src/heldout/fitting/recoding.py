"""Lets a classifier that accepts only the labels 0, 1, 2, ... learn any labels."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from heldout.arrays import Array
from heldout.fitting.models import final_step


def needs_codes(estimator: Any) -> bool:
    """XGBoost refuses other labels, and also a training set that skips a class."""
    last = final_step(estimator)
    inner = getattr(last, "estimator", None)
    return type(last).__module__.startswith("xgboost") or (inner is not None and needs_codes(inner))


class Recoded(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `estimator` in place on the labels' sorted positions, and predicts the labels themselves."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **keywords: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator.fit(X, codes, **keywords)
        return self

    def predict(self, X: Any) -> Array:
        return np.asarray(self.classes_[self.estimator.predict(X)])

    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.estimator.predict_proba(X))

    def __getattr__(self, name: str) -> Any:
        """What was learnt, such as `feature_importances_`, is the estimator's."""
        if name.endswith("_") and not name.startswith("_") and name != "classes_":
            return getattr(self.estimator, name)
        raise AttributeError(name)
