"""Gaussian naive Bayes and the baselines, from means and variances that are updated for each fold."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from heldout.data.output import Output
from heldout.fitting.models import is_plain
from heldout.fitting.shortcuts.base import LEAST_KEPT, FoldedMatrix, Served, Shortcut, has_defaults, voted

_FARTHEST = 1e6  # beyond this log-likelihood, rounding reaches the probabilities


def _accepts_naive_bayes(model: Any) -> bool:
    if not is_plain(model, {"GaussianNB"}):
        return False
    return (
        isinstance(model.var_smoothing, Real)
        and float(model.var_smoothing) >= 0
        and has_defaults(model, ["var_smoothing"])
    )


def _naive_bayes(problem: FoldedMatrix, models: Sequence[Any]) -> list[Served] | None:
    if not problem.task.classes:
        return None
    X, fold, weight = problem.centred, problem.fold, problem.row_weight
    unweighted, unsure = problem.variances(np.ones(len(X)))
    scale = np.ones(1)
    if problem.scaled:
        scale, flat = (unweighted, unsure) if problem.weight is None else problem.variances(weight)
        unsure = unsure | flat
    floor = (unweighted / scale).max(axis=1, keepdims=True) * scale
    log_odds = np.empty((len(models), len(problem.task.classes), len(fold)))
    for position in range(len(problem.task.classes)):
        own = weight * (problem.truth == position)
        deviation = X - own @ X / own.sum().clip(min=1e-300)
        weighted = deviation * own[:, None]
        total = problem.training_sums(own)[:, None].clip(min=1e-300)
        mean = problem.training_sums(weighted) / total
        variance = problem.training_sums(weighted * deviation) / total - mean**2
        flat = (variance * total <= LEAST_KEPT * np.einsum("ij,ij->j", weighted, deviation)) | problem.drowned(variance)
        unsure = unsure | (flat | (variance <= 1e-8 * unweighted)).any(axis=1) | (total[:, 0] <= LEAST_KEPT * own.sum())
        squares = (deviation[problem.splits.test_rows] - mean[fold]) ** 2
        for model, result in zip(models, log_odds, strict=True):
            smoothed = np.where(flat, 1, variance) + model.var_smoothing * floor
            constant = np.log(total[:, 0]) - np.log(smoothed).sum(axis=1) / 2
            result[position] = constant[fold] - np.einsum("ij,ij->i", squares, (0.5 / smoothed)[fold])
    return [problem.classified(one.T, unsure | problem.folds_with(~(one.max(axis=0) > -_FARTHEST))) for one in log_odds]


def _accepts_baseline(model: Any) -> bool:
    return is_plain(model, {"DummyClassifier", "DummyRegressor"}) and has_defaults(model, ["random_state"])


def _baseline(problem: FoldedMatrix, models: Sequence[Any]) -> list[Served] | None:
    task, weight = problem.task, problem.row_weight
    if bool(task.classes) != all(is_plain(model, {"DummyClassifier"}) for model in models):
        return None
    total = problem.training_sums(weight).clip(min=1e-300)
    unsure = total <= LEAST_KEPT * weight.sum()
    if not task.classes:
        level = problem.truth.mean()
        means = level + problem.training_sums(weight * (problem.truth - level)) / total
        return [Served(Output(means[problem.fold]), unsure)] * len(models)
    sums = np.array([problem.training_sums(weight * (problem.truth == code)) for code in range(len(task.classes))]).T
    shares = (sums / total[:, None]).clip(min=0)
    if problem.weight is not None:  # sums of weights are rounded, so ties and absent classes are not exact
        unsure |= ((shares > shares.max(axis=1, keepdims=True) - 1e-9).sum(axis=1) > 1) | (shares < 1e-9).any(axis=1)
    return [Served(voted(shares[problem.fold], task), unsure)] * len(models)


NAIVE_BAYES = Shortcut("updated class means and variances", _accepts_naive_bayes, _naive_bayes)
BASELINE = Shortcut("updated totals", _accepts_baseline, _baseline)
