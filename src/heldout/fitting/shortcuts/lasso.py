"""The lasso and the elastic net, by scikit-learn's own descent on cross-products that are updated for each fold.

Each penalty starts from 0, as a refit does, and so takes the same steps and stops at the same one. A path that started
each from the last would agree with refits only to the solver's tolerance.
"""

import warnings
from numbers import Real

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.shortcuts.base import FoldedMatrix, Served, Shortcut, has_defaults
from heldout.fitting.shortcuts.least_squares import scatters, with_target


def _accepts(model: Estimator) -> bool:
    if not is_plain(model, {"Lasso", "ElasticNet"}):
        return False
    settings = model.alpha, model.l1_ratio, model.tol, model.max_iter
    are_positive = all(isinstance(value, Real) and 0 < float(value) < np.inf for value in settings)
    free = "alpha", "l1_ratio", "tol", "max_iter", "random_state"
    return are_positive and model.l1_ratio <= 1 and has_defaults(model, *free)


def _serve(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    if data.X.shape[1] > len(data.X):
        return []
    Z, predicted, unsure = with_target(data), [], np.zeros((len(models), len(data.splits)), dtype=bool)
    for folds, means, scatter, is_flat in scatters(data, Z):
        coefficients = np.zeros((len(scatter), Z.shape[1], len(models)))
        for at, fold in enumerate(range(folds.start, folds.stop)):
            n_rows = round(data.train_sizes[fold])
            variances = scatter[at].diagonal()[:-1] / n_rows
            if is_flat[at] or data.drowned(variances).any():
                unsure[:, fold] = True
                continue
            scale = np.append(np.sqrt(variances) if data.scaled else np.ones_like(variances), 1)
            slopes, unsure[:, fold] = _descended(scatter[at] / np.outer(scale, scale), n_rows, models)
            slopes /= scale[:-1, None]
            coefficients[at, 1:-1] = slopes
            coefficients[at, 0] = data.truth.mean() + means[at, -1] - means[at, :-1] @ slopes
        predicted.append(data.applied(folds, Z, coefficients))
    by_model = np.ascontiguousarray(np.concatenate(predicted).T)
    return [Served(Output(values), folds) for values, folds in zip(by_model, unsure, strict=True)]


def _descended(scatter: Array, n_rows: int, models: list[Estimator]) -> tuple[Array, list[bool]]:
    """A column of slopes for each model, and whether it ran out of steps, which a refit must then warn of."""
    from sklearn.linear_model import enet_path

    gram, cross = np.ascontiguousarray(scatter[:-1, :-1]), np.ascontiguousarray(scatter[:-1, -1])
    # With the cross-products given, the solver reads only the shape of X and the length of y.
    X, y = np.broadcast_to(0.0, (n_rows, len(gram))), np.zeros(n_rows)
    y[0] = np.sqrt(max(scatter[-1, -1], 0))
    slopes, ran_out = [], []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for model in models:
            settings = {
                "l1_ratio": model.l1_ratio,
                "alphas": [model.alpha],
                "tol": model.tol,
                "max_iter": model.max_iter,
            }
            _, path, _, (steps,) = enet_path(
                X, y, precompute=gram, Xy=cross, check_input=False, return_n_iter=True, **settings
            )
            slopes.append(path)
            ran_out.append(steps >= model.max_iter)
    return np.hstack(slopes), ran_out


LASSO = Shortcut("descent on updated cross-products", _accepts, _serve)
