"""What `Tuned`, `EarlyStopped` and `Fitted` share: each predicts with the fitted model that it holds."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from heldout.arrays import Array
from heldout.fitting.built_in import default_estimator
from heldout.fitting.models import BuiltIn, Candidates, common_type
from heldout.fitting.nesting import is_pairwise, parts
from heldout.hints import FeaturesLike


class Wrapper(BaseEstimator):  # type: ignore[misc]
    model_: Any

    def _candidates(self) -> Candidates:
        """The models that it may come to hold."""
        raise NotImplementedError

    def _features(self, X: FeaturesLike) -> object:
        return X

    def _has(self, method: str) -> bool:
        """Calibration and ensembles ask before the fit."""
        models = [self.model_] if hasattr(self, "model_") else self._candidates().values()
        built = (
            default_estimator(model.name, "classifier") if isinstance(model, BuiltIn) else model for model in models
        )
        return all(hasattr(estimator, method) for estimator in built)

    @property
    def classes_(self) -> ArrayLike:
        """The classes, in the order of the columns of its scores."""
        return np.asarray(self.model_.classes_)

    def predict(self, X: FeaturesLike) -> Array:
        """Predict with the model that it holds.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.

        Returns
        -------
        numpy.ndarray
            A class or a number for each row.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["baseline", "tree"]).fit(X, y)
        >>> tuned.predict([[2], [17]]).tolist()
        ['low', 'high']
        """
        return np.asarray(self.model_.predict(self._features(X)))

    @available_if(partial(_has, method="predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: FeaturesLike) -> Array:
        """Give probabilities. Before fitting, this exists only if every model that it may come to hold has it.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.

        Returns
        -------
        numpy.ndarray
            A row for each row of X, and a column for each of `classes_`.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["baseline", "tree"]).fit(X, y)
        >>> tuned.classes_.tolist(), tuned.predict_proba([[2]]).tolist()
        (['high', 'low'], [[0.0, 1.0]])
        """
        return np.asarray(self.model_.predict_proba(self._features(X)))

    @available_if(partial(_has, method="decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: FeaturesLike) -> Array:
        """Give margins. Before fitting, this exists only if every model that it may come to hold has it.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.

        Returns
        -------
        numpy.ndarray
            A column for each of `classes_` or, with two classes, one value a row that is positive for the second.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["ridge", "svm"]).fit(X, y)
        >>> (tuned.decision_function([[2], [17]]) > 0).tolist()
        [True, False]
        """
        return np.asarray(self.model_.decision_function(self._features(X)))

    def score(self, X: FeaturesLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the held model's own score, whatever metric it was chosen or stopped by.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.
        y : array-like
            Their true target.
        sample_weight : array-like, optional
            How much each row counts.

        Returns
        -------
        float
            For scikit-learn's models, the accuracy of a classifier or the R² of a regressor.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["baseline", "tree"]).fit(X, y)
        >>> tuned.score([[2], [17]], ["low", "low"])
        0.5
        """
        return float(self.model_.score(self._features(X), y, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = any(map(is_pairwise, parts(self)))
        if hasattr(self, "model_"):
            tags.estimator_type = "classifier" if hasattr(self, "classes_") else "regressor"
        else:
            tags.estimator_type = common_type(self._candidates())
        if tags.estimator_type == "classifier":
            tags.classifier_tags = ClassifierTags()
        elif tags.estimator_type == "regressor":
            tags.regressor_tags = RegressorTags()
        return tags


def given(**keywords: object) -> dict[str, object]:
    """Beside a context, these can only have come from the user's params, and so are the held model's."""
    return {name: value for name, value in keywords.items() if value is not None}
