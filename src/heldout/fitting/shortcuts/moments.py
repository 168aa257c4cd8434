"""Gaussian naive Bayes and the baselines, from means and variances that are updated for each fold."""

from numbers import Real

import numpy as np

from heldout.data.output import Output
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.shortcuts.base import LEAST_KEPT, FoldedMatrix, Served, Shortcut, are_tied, has_defaults, voted

_FARTHEST = 1e6  # beyond this log-likelihood, rounding reaches the probabilities


def _accepts_naive_bayes(model: Estimator) -> bool:
    if not is_plain(model, {"GaussianNB"}):
        return False
    is_valid = isinstance(model.var_smoothing, Real) and float(model.var_smoothing) >= 0
    return is_valid and has_defaults(model, "var_smoothing")


def _naive_bayes(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    X, fold, weight = data.centred, data.fold, data.row_weight
    unweighted, unsure = data.variances(np.ones(len(X)))
    scale = np.ones(1)
    if data.scaled:
        scale, flat = (unweighted, unsure) if data.weight is None else data.variances(weight)
        unsure = unsure | flat
    floor = (unweighted / scale).max(axis=1, keepdims=True) * scale
    log_odds = np.empty((len(models), len(data.task.classes), len(fold)))
    for position in range(len(data.task.classes)):
        in_class = weight * (data.truth == position)
        deviation = X - in_class @ X / in_class.sum().clip(min=1e-300)
        total, mean, variance, flat = data.moments(deviation, in_class)
        is_flat = (flat | (variance <= 1e-8 * unweighted)).any(axis=1)
        unsure = unsure | is_flat | (total <= LEAST_KEPT * in_class.sum())
        squares = (deviation[data.splits.test_rows] - mean[fold]) ** 2
        for model, result in zip(models, log_odds, strict=True):
            smoothed = variance + model.var_smoothing * floor
            constant = np.log(total) - np.log(smoothed).sum(axis=1) / 2
            result[position] = constant[fold] - np.einsum("ij,ij->i", squares, (0.5 / smoothed)[fold])
    too_far = (data.folds_with(~(odds.max(axis=0) > -_FARTHEST)) for odds in log_odds)
    return [data.classified(odds.T, unsure | far) for odds, far in zip(log_odds, too_far, strict=True)]


def _accepts_baseline(model: Estimator) -> bool:
    return is_plain(model, {"DummyClassifier", "DummyRegressor"}) and has_defaults(model, "random_state")


def _baseline(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    task, weight = data.task, data.row_weight
    total = data.training_sums(weight).clip(min=1e-300)
    unsure = total <= LEAST_KEPT * weight.sum()
    if not task.is_categorical:
        level = data.truth.mean()
        means = level + data.training_sums(weight * (data.truth - level)) / total
        return [Served(Output(means[data.fold]), unsure)] * len(models)
    in_classes = (weight * (data.truth == code) for code in range(len(task.classes)))
    sums = np.array(list(map(data.training_sums, in_classes))).T
    shares = (sums / total[:, None]).clip(min=0)
    if data.weight is not None:  # rounded sums of weights blur ties and absent classes
        unsure |= are_tied(shares, 1e-9) | (shares < 1e-9).any(axis=1)
    return [Served(voted(shares[data.fold], task), unsure)] * len(models)


NAIVE_BAYES = Shortcut("updated class means and variances", _accepts_naive_bayes, _naive_bayes)
BASELINE = Shortcut("updated totals", _accepts_baseline, _baseline)
