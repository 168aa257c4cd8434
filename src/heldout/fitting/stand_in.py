"""Takes the place of a nested estimator until it is fitted, to learn which rows it gets."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.metadata_routing import MetadataRequest

from heldout.arrays import Array, count_rows
from heldout.fitting.features import FeatureData, Labels
from heldout.fitting.nesting import Estimator

POSITIONS = "heldout_positions"
"""The `fit` keyword that holds each row's position among the rows of the estimator around."""
_OWN_ATTRIBUTES = ("stood_for", "fit_part", "asks_for_weights", "__class__")
_FIT_METHODS = ("fit", "fit_transform", "fit_resample", "fit_predict")


class StandIn:
    """Looks like its estimator, and turns into it once fitted, so that a fitted model holds only the user's classes.

    Metadata routing alone cannot do this. Stacking routes nothing to its folds, a sampler changes the rows but not
    their metadata, and a search routes by its first estimator and not by the one that the grid puts in its place.
    """

    def __init__(self, stood_for: Estimator, fit_part: Callable[..., object], asks_for_weights: bool) -> None:
        self.stood_for: Any = stood_for  # an estimator, or a Blank
        self.fit_part = fit_part  # takes the stand-in, the name of the method, and its arguments
        self.asks_for_weights = asks_for_weights

    def fit(self, X: FeatureData, y: Labels = None, sample_weight: Array | None = None, **keywords: object) -> Self:
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        self.fit_part(self, "fit", X, y, **weights, **keywords)
        return self

    def set_params(self, **parameters: object) -> Self:
        self.stood_for.set_params(**parameters)
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=type(self.stood_for).__name__)
        request.fit.add_request(param=POSITIONS, alias=True)
        if self.asks_for_weights:
            request.fit.add_request(param="sample_weight", alias=True)
        return request

    def __sklearn_clone__(self) -> "StandIn":
        return StandIn(clone(self.stood_for, safe=False), self.fit_part, self.asks_for_weights)

    def __sklearn_tags__(self) -> object:
        return self.stood_for.__sklearn_tags__()

    def __getattr__(self, name: str) -> Any:
        if name == "stood_for" or (name.startswith("__") and not name.startswith("__sklearn")):
            raise AttributeError(name)  # copying and pickling must see the stand-in itself
        attribute = getattr(self.stood_for, name)
        return partial(self.fit_part, self, name) if name in _FIT_METHODS else attribute

    def __setattr__(self, name: str, value: object) -> None:
        if name in _OWN_ATTRIBUTES:
            super().__setattr__(name, value)
        else:
            setattr(self.stood_for, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.stood_for, name)

    def __getitem__(self, key: Labels) -> object:
        return self.stood_for[key]

    def __repr__(self) -> str:
        return repr(self.stood_for)


def step_aside(stand_in: object) -> None:
    """Turns it into its estimator, wherever it is held. Where Python forbids that, it goes on passing calls along."""
    if isinstance(stand_in, StandIn):
        estimator = stand_in.stood_for
        with suppress(TypeError):
            stand_in.__class__ = type(estimator)
            stand_in.__dict__ = estimator.__dict__


class Blank:
    """Answers for the earliest rows, which nothing precedes, where every row needs an answer. None of them is used."""

    def __init__(self, n_classes: int) -> None:
        self.classes_ = np.arange(n_classes)

    def predict(self, X: FeatureData) -> Array:
        return np.zeros(count_rows(X))

    def predict_proba(self, X: FeatureData) -> Array:
        return np.full((count_rows(X), len(self.classes_)), 1 / len(self.classes_))

    def decision_function(self, X: FeatureData) -> Array:
        return self.predict(X) if len(self.classes_) == 2 else self.predict_proba(X)
