"""Linear discriminant analysis, from class means and a pooled scatter that are updated for each fold."""

from functools import cache

import numpy as np

from heldout.arrays import Array
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.shortcuts import base
from heldout.fitting.shortcuts.base import LEAST_KEPT, FoldedMatrix, Served, Shortcut, has_defaults

# Clear of 1e-4 of the largest, under which scikit-learn discards a direction between class means.
_FLATTEST_MEANS = 2e-4
_MOST_REFITS = 0.02


def _accepts(model: Estimator) -> bool:
    return is_plain(model, {"LinearDiscriminantAnalysis"}) and has_defaults(model, "store_covariance")


@cache
def _spends_a_row_a_class(kind: type) -> bool:
    """Whether the installed version divides the scatter by n − classes, or by n."""
    return bool(kind().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).coef_[0, 0] < 3)


def _serve(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    n_classes = len(data.task.classes)
    if n_classes + data.X.shape[1] >= len(data.X):
        return []
    members = np.eye(n_classes)[data.truth]
    sizes = members.sum(axis=0)
    means = members.T @ data.centred / sizes[:, None].clip(min=1)
    within = data.centred - means[data.truth]
    counts = data.training_sums(members)
    solved = _by_leverage(data, members, means, within) if data.leaves_one_out else None
    if solved is None or solved[1].mean() > _MOST_REFITS:  # by fold, the guards are exact
        solved = _by_fold(data, members, means, within)
    closeness, unsure = solved
    rows = data.train_sizes - n_classes * _spends_a_row_a_class(models[0].__class__)
    log_odds = closeness * rows[data.fold, None] + np.log(counts.clip(min=0.5))[data.fold]
    return [data.classified(log_odds, unsure | (counts < 0.5).any(axis=1))] * len(models)


def _spreads(white_means: Array, counts: Array) -> tuple[Array, Array]:
    """The largest and the smallest extent of the class means, in the directions that they can span."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    centred = white_means - (shares[..., None] * white_means).sum(axis=-2, keepdims=True)
    values = np.linalg.svd(np.sqrt(shares)[..., None] * centred, compute_uv=False)
    return values[..., 0], values[..., min(counts.shape[-1] - 1, white_means.shape[-1]) - 1]


def _whiteners(data: FoldedMatrix, scatter: Array) -> tuple[Array, Array]:
    """Matrices that turn the scatter into the identity, and how near each is to what cannot be trusted, at 1."""
    system, scale, condition = base.unit_diagonal(scatter)
    is_drowned = data.drowned(scale**2 / len(data.X)).any(axis=-1)
    risk = np.where(is_drowned, np.inf, condition / base.WORST_CONDITION)
    system = np.where(risk[..., None, None] < 1, system, np.eye(scale.shape[-1]))
    scale = np.where(risk[..., None] < 1, scale, 1)
    return np.linalg.inv(np.linalg.cholesky(system)).mT / scale[..., None], risk


def _by_fold(data: FoldedMatrix, members: Array, means: Array, within: Array) -> tuple[Array, Array]:
    size, closeness, unsure = len(means), [], []
    with_one = np.column_stack([data.centred, np.ones(len(within))])
    for folds, products, whole in data.products(np.hstack([members, within])):
        counts = np.diagonal(products[:, :size, :size], axis1=1, axis2=2).clip(min=0.5)
        sums = products[:, :size, size:]
        scatter = products[:, size:, size:] - sums.mT @ (sums / counts[..., None])
        whiteners, risk = _whiteners(data, scatter)
        white_means = (means + sums / counts[..., None]) @ whiteners
        widest, flattest = _spreads(white_means, counts)
        lost = (np.diagonal(scatter, axis1=1, axis2=2) <= LEAST_KEPT * whole[size:]).any(axis=1)
        unsure.append(lost | ~(risk < 1) | (flattest <= _FLATTEST_MEANS * widest))
        offsets = -(white_means**2).sum(axis=-1)[:, None] / 2
        coefficients = np.concatenate([whiteners @ white_means.mT, offsets], axis=1)
        closeness.append(data.applied(folds, with_one, coefficients))
    return np.concatenate(closeness), np.concatenate(unsure)


def _by_leverage(data: FoldedMatrix, members: Array, means: Array, within: Array) -> tuple[Array, Array] | None:
    """Leaving a row out changes the scatter by one outer product, which Sherman and Morrison's formula inverts."""
    whitener, risk = _whiteners(data, within.T @ within)
    if not risk < 1:
        return None
    truth, sizes = data.truth, members.sum(axis=0)
    deviation, white_means = within @ whitener, means @ whitener
    stretch = (sizes / (sizes - 1).clip(min=0.5))[truth, None]
    length = np.einsum("ij,ij->i", deviation, deviation)[:, None]
    slack = (1 - stretch * length).clip(min=LEAST_KEPT)
    towards = deviation @ white_means.T
    # Each row's offset from each class mean, times its deviation.
    along = length + (towards * members).sum(axis=1, keepdims=True) - towards
    apart = ((white_means[:, None] - white_means) ** 2).sum(axis=-1)[truth]
    squared = np.where(members, stretch**2 * length, 2 * along - length + apart)
    distance = squared + stretch * np.where(members, stretch * length, along) ** 2 / slack
    widest, flattest = _spreads(white_means, sizes)
    # How far one row can move the means' extents.
    shift = 2 * stretch * np.sqrt(length / sizes[truth, None] / len(truth))
    narrowest = (flattest / 2 - shift) * np.sqrt(slack)
    flat = (narrowest <= _FLATTEST_MEANS * (widest + shift)) & (len(means) > 2)
    rows = data.splits.test_rows
    return -distance[rows] / 2, (flat | (slack <= max(risk, LEAST_KEPT)))[rows, 0]


DISCRIMINANT = Shortcut("updated class means and scatter", _accepts, _serve)
