"""Logistic regression that is fitted to convergence. Its optimum is unique, so any path to it gives the same model."""

from numbers import Real

import numpy as np
from scipy import special
from scipy.linalg import lapack

from heldout.arrays import Array
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.shortcuts.base import FoldedMatrix, Served, Shortcut, has_defaults

_LOOSEST_TOLERANCE = 1e-11
_MOST_STEPS = 40
_MOST_WORK_A_STEP = 2e8  # beyond this, parallel refits are as quick
_SETTLED = 1e-11


def _accepts(model: Estimator) -> bool:
    if not is_plain(model, {"LogisticRegression"}) or model.solver != "newton-cholesky":
        return False
    is_tight = isinstance(model.tol, Real) and 0 < float(model.tol) <= _LOOSEST_TOLERANCE
    converges = is_tight and model.max_iter >= 100
    penalty = "C" if isinstance(model.C, Real) else "alpha"
    value = getattr(model, penalty, None)
    is_penalised = isinstance(value, Real) and float(value) > 0 and 1e-3 <= _strength(model) < np.inf
    free = (penalty, "solver", "tol", "max_iter", "random_state")
    return converges and is_penalised and has_defaults(model, *free)


def _strength(model: Estimator) -> float:
    """From scikit-learn 1.10, alpha takes the place of 1 / C."""
    return 1 / float(model.C) if isinstance(model.C, Real) else float(model.alpha)


def _serve(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    n_classes, (n_rows, width) = len(data.task.classes), data.X.shape
    n_logits = 1 if n_classes == 2 else n_classes
    if not data.scaled or n_classes < 2 or n_rows * (n_logits * (width + 1)) ** 2 > _MOST_WORK_A_STEP:
        return []
    variances, flat = data.variances(data.row_weight)
    typical = variances.mean(axis=0)
    Z = np.column_stack([data.centred / np.sqrt(typical), np.ones(n_rows)])
    members = np.eye(n_classes)[data.truth]
    lacks_a_class = (data.training_sums(members * data.row_weight[:, None]) < 1e-6).any(axis=1)
    served, targets = [], members[:, -n_logits:]
    for model in models:
        # Scaling the features in each fold is the same as scaling their penalties.
        penalties = np.column_stack([variances / typical * _strength(model), np.zeros(len(variances))])
        start = _optimum(Z, targets, data.row_weight, penalties.mean(axis=0), np.zeros((n_logits, width + 1)))
        if start is None:
            return []
        log_odds, unsure = np.zeros((len(data.fold), n_classes)), flat | lacks_a_class
        for fold in np.flatnonzero(~unsure).tolist():
            train = data.splits.train(fold)
            weight = np.bincount(train, minlength=n_rows) * data.row_weight
            optimum = _optimum(Z, targets, weight * len(train) / weight.sum(), penalties[fold], start)
            unsure[fold] = optimum is None
            if optimum is not None:
                log_odds[data.splits.entries(fold), -n_logits:] = Z[data.splits.test(fold)] @ optimum.T
        served.append(data.classified(log_odds, unsure))
    return served


def _optimum(Z: Array, members: Array, weight: Array, penalty: Array, start: Array) -> Array | None:
    """By Newton's method, keeping the Hessian while the steps shrink quickly. None if it does not settle."""
    coefficients, factor, last = start.copy(), None, np.inf
    for _ in range(_MOST_STEPS):
        logits = coefficients @ Z.T
        chances = special.expit(logits) if len(logits) == 1 else special.softmax(logits, axis=0)
        if factor is None:
            factor, failed = lapack.dpotrf(_hessian(Z, chances, weight, penalty))
            if failed:
                return None
        gradient = ((chances - members.T) * weight) @ Z + penalty * coefficients
        step = lapack.dpotrs(factor, gradient.ravel())[0]
        coefficients -= step.reshape(start.shape)
        size = np.abs(step).max()
        if size < _SETTLED:
            return coefficients
        if size > 1e-2 or size > last / 10:
            factor = None
        last = size
    return None


def _hessian(Z: Array, chances: Array, weight: Array, penalty: Array) -> Array:
    size, width = len(chances), Z.shape[1]
    if size == 1:
        hessian = (Z.T * (weight * chances[0] * (1 - chances[0]))) @ Z
    else:
        spread = ((chances * np.sqrt(weight))[:, None, :] * Z.T).reshape(size * width, -1)
        hessian = -(spread @ spread.T)
        for position, block in enumerate((spread * np.sqrt(weight) @ Z).reshape(size, width, width)):
            span = slice(position * width, (position + 1) * width)
            hessian[span, span] += block
        hessian[width - 1 :: width, width - 1 :: width] += 1  # pins the intercepts' common shift
    hessian.flat[:: size * width + 1] += np.tile(penalty, size)
    return np.asarray(hessian)


LOGISTIC = Shortcut("Newton steps from a nearby optimum", _accepts, _serve)
