"""Precomputed kernels and distances, whose columns are rows too."""

from typing import Any

import numpy as np
from scipy import sparse

from heldout.errors import InputError
from heldout.fitting.dataset import Dataset
from heldout.fitting.nesting import Estimator, is_a, is_estimator, parts, tags
from heldout.words import quoted


def is_pairwise(estimator: Estimator) -> bool:
    """By scikit-learn's tag. Calibration and some ensembles do not pass it on, but do pass on the matrix."""
    if getattr(getattr(tags(estimator), "input_tags", None), "pairwise", False):
        return True
    if is_a(estimator, "Pipeline"):
        return any(map(is_pairwise, [step for _, step in estimator.steps if is_estimator(step)][:1]))
    inner = parts(estimator)
    return bool(inner) and all(map(is_pairwise, inner))


def square_matrix(name: str, dataset: Dataset) -> Any:
    """Where rows were dropped or set aside, their columns go too."""
    X, kept = dataset.X, dataset.sample.source_rows
    X = X if sparse.issparse(X) else np.asarray(X)
    if X.ndim == 2 and X.shape[0] < X.shape[1] and kept is not None and kept.max() < X.shape[1]:
        return X[:, kept]
    if X.ndim != 2 or X.shape[0] != X.shape[1]:
        raise InputError(
            f"The model {quoted(name)} takes a precomputed kernel or distances, so X needs a column for each row, "
            f"but its shape is {X.shape}. Pass the square matrix, or give the model a kernel or metric to compute."
        )
    return X
