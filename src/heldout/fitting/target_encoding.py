"""Cross-fits scikit-learn's TargetEncoder on any folds. It takes none before 1.9, and none in time order."""

import numpy as np
from sklearn.base import clone

from heldout.arrays import Array
from heldout.data.columns import is_pandas
from heldout.fitting.features import FeatureData, take_rows
from heldout.fitting.nesting import Estimator
from heldout.plans.inner import Folds


def cross_encoded(encoder: Estimator, X: FeatureData, y: Array, folds: Folds) -> object:
    """Fits the encoder to all rows, and encodes each fold's test rows from its training rows alone.

    Rows that no fold tests, which are the earliest, get the target's mean, as an unseen category does.
    """
    encoder.fit(X, y)
    like = encoder.transform(X)
    targets = _numeric_targets(encoder, np.ravel(y))
    encoded = np.empty(like.shape)
    of_numbers = clone(encoder).set_params(target_type="continuous").set_output(transform="default")
    for position, target in enumerate(targets):
        columns = encoded[:, position :: len(targets)]
        columns[:] = target.mean()
        for train, test in folds:
            columns[test] = of_numbers.fit(take_rows(X, train), target[train]).transform(take_rows(X, test))
    if isinstance(like, np.ndarray):
        return encoded
    if is_pandas(like):
        return type(like)(encoded, index=like.index, columns=like.columns)
    return type(like)(encoded, schema=like.columns, orient="row")


def _numeric_targets(encoder: Estimator, y: Array) -> list[Array]:
    """One for each column that a feature turns into."""
    if encoder.target_type_ == "continuous":
        return [y.astype(np.float64)]
    classes = encoder.classes_[-1:] if encoder.target_type_ == "binary" else encoder.classes_
    return [(y == label).astype(np.float64) for label in classes]
