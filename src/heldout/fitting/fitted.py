"""A model that was fitted beforehand, such as the one in production."""

from __future__ import annotations

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from heldout.data.frames import FrameTable, is_frame
from heldout.errors import InputError
from heldout.fitting.nesting import estimator_type, feature_names
from heldout.fitting.wrapper import Wrapper
from heldout.hints import FeaturesLike, Predictor
from heldout.words import listing


class Fitted(Wrapper):
    """A model that is never refitted, to compare new models with on the same rows.

    By wrapping it, you vouch that it has seen none of those rows, nor their groups: heldout cannot tell. If it knows
    the names of its features, it is given only those columns, so that the other models may use more.

    Parameters
    ----------
    model : object
        Any fitted model with `predict`. With `predict_proba` or `decision_function`, it also gives scores.

    Raises
    ------
    InputError
        If it has no `predict`, or scikit-learn can tell that it is not fitted.

    Examples
    --------
    >>> import heldout
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> production = heldout.Fitted(GaussianNB().fit(X[:100], y[:100]))
    >>> result = heldout.evaluate({"new": "logistic", "production": production}, X[100:], y[100:], cv=5)
    >>> result.estimate("accuracy", "production").value == production.score(X[100:], y[100:])
    True
    """

    def __init__(self, model: Predictor) -> None:
        if isinstance(model, type) or not callable(getattr(model, "predict", None)):
            raise InputError(f"Fitted needs a model with a predict method, not {type(model).__name__}.")
        self.model: Any = model
        if type(model).__module__.startswith(("sklearn.", "lightgbm.sklearn", "xgboost.sklearn")):
            try:
                check_is_fitted(model)
            except NotFittedError:
                raise InputError(f"This {type(model).__name__} is not fitted. Pass it without Fitted.") from None

    @property
    def model_(self) -> Predictor:
        """The model itself."""
        model: Predictor = self.model
        return model

    def fit(self, X: FeaturesLike, y: ArrayLike | None = None) -> Self:
        """Do nothing.

        Parameters
        ----------
        X : array-like, table or list of str
            Not used.
        y : array-like, optional
            Not used.

        Returns
        -------
        Fitted
            Itself, unchanged.

        Examples
        --------
        >>> import heldout
        >>> from sklearn.dummy import DummyRegressor
        >>> heldout.Fitted(DummyRegressor().fit([[0]], [1.5])).fit([[0]], [99]).predict([[0]]).tolist()
        [1.5]
        """
        return self

    def _features(self, X: FeaturesLike) -> object:
        if not is_frame(X) or not (names := feature_names(self.model)):
            return X
        table = FrameTable(X)
        columns = {name.replace(" ", "_"): name for name in table.names} | {name: name for name in table.names}
        if absent := [name for name in names if name not in columns]:
            raise InputError(
                f"it needs columns that are not among the features: {listing(absent)}. Dropped columns, and those of "
                "the group, time and weight, are no features. If it needs one, give its predictions to heldout.score"
            )
        return table.select([columns[name] for name in names])

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        own = super().__sklearn_tags__()
        if not hasattr(self, "classes_") and estimator_type(self.model) is None:
            own.estimator_type = own.regressor_tags = None  # a plain object may predict either
        return own
