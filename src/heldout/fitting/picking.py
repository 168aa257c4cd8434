"""Tells whether a user's model refers to a column, so that leaving the column out would break it."""

from collections.abc import Iterable

import numpy as np

from heldout.fitting.nesting import Estimator, contents, is_a, settings, walk


def is_picked(models: Iterable[Estimator], column: str) -> bool:
    """By its name in any parameter, or by a position, which leaving out any column could shift."""
    return any(_picks(part, column) for model in models for part in walk(model))


def _picks(estimator: Estimator, column: str) -> bool:
    if is_a(estimator, "ColumnTransformer"):
        return any(_selects(selection, column) for _, _, selection in estimator.transformers)
    if is_a(estimator, "Pipeline", "FeatureUnion"):  # their texts name steps
        return False
    return any(isinstance(value, str) and value == column for value in contents(settings(estimator)))


def _selects(selection: object, column: str) -> bool:
    if callable(selection):
        return False
    keys = np.asarray(selection, dtype=object).ravel()
    return any(not isinstance(key, str) or key == column for key in keys)
