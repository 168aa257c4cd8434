"""Nearest neighbours: one query serves every k and, under leave-one-out, every fold."""

from numbers import Integral

import numpy as np
from sklearn.neighbors import NearestNeighbors

from heldout.arrays import Array, sum_by
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.shortcuts.base import FoldedMatrix, Served, Shortcut, are_tied, batches, has_defaults, voted

_ROUNDING = 1e-11  # of a squared distance from dot products, relative to the squared lengths
_SPARE_NEIGHBOURS = 4


def _accepts(model: Estimator) -> bool:
    if not is_plain(model, {"KNeighborsClassifier", "KNeighborsRegressor"}):
        return False
    is_count = isinstance(model.n_neighbors, Integral) and int(model.n_neighbors) > 0
    allowed = {"weights": ["distance"], "algorithm": ["brute", "kd_tree", "ball_tree"], "metric": ["euclidean"]}
    return is_count and has_defaults(model, "n_neighbors", "n_jobs", "leaf_size", **allowed)


def _longest(X: Array) -> float:
    return float(np.einsum("ij,ij->i", X, X).max())


def _votes(model: Estimator, squared: Array, truth: Array, task: Task, rounding: float) -> tuple[Output, Array]:
    """From each row's neighbours, nearest first. Also the rows where rounding or a tie could change the answer."""
    k = model.n_neighbors
    unsure = squared[:, k] - squared[:, k - 1] <= rounding
    weights = np.ones((len(truth), k))
    if model.weights == "distance":
        unsure |= squared[:, 0] <= rounding * 1e5
        weights = 1 / np.sqrt(squared[:, :k].clip(min=1e-300))
    if not task.is_categorical:
        return Output((truth[:, :k] * weights).sum(axis=1) / weights.sum(axis=1)), unsure
    size = len(task.classes)
    cells = truth[:, :k] + size * np.arange(len(truth))[:, None]
    totals = sum_by(cells.ravel(), weights.ravel(), len(truth) * size).reshape(-1, size)
    shares = totals / weights.sum(axis=1)[:, None]
    if model.weights == "distance":
        unsure |= are_tied(shares)
    return voted(shares, task), unsure


def in_one_fold(models: dict[str, Estimator], train: Array, truth: Array, test: Array, task: Task) -> dict[str, Output]:
    """Without the models whose k falls among tied distances."""
    most = max(model.n_neighbors for model in models.values()) + 1
    if most > len(train):
        return {}
    distance, neighbour = NearestNeighbors().fit(train).kneighbors(test, most)
    rounding = _ROUNDING * max(_longest(train), _longest(test))
    squared, truth = distance**2, truth[neighbour]
    votes = {name: _votes(model, squared, truth, task, rounding) for name, model in models.items()}
    return {name: output for name, (output, unsure) in votes.items() if not unsure.any()}


def _leaving_one_out(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    most, rows = max(model.n_neighbors for model in models) + 1, data.splits.test_rows
    if not data.leaves_one_out or most >= len(data.X):
        return []
    if data.scaled:
        squared, neighbour, unsure, longest = _scaled_neighbours(data, most)
    else:
        distance, neighbour = NearestNeighbors().fit(data.centred).kneighbors(None, most)
        squared, neighbour, unsure, longest = distance[rows] ** 2, neighbour[rows], False, _longest(data.X)
    votes = (_votes(model, squared, data.truth[neighbour], data.task, _ROUNDING * longest) for model in models)
    return [Served(output, tied | unsure) for output, tied in votes]


def _scaled_neighbours(data: FoldedMatrix, most: int) -> tuple[Array, Array, Array | bool, float]:
    """Each fold scales the features a little differently, so spare neighbours are fetched and measured again."""
    variances, unsure = data.variances(data.row_weight)
    typical, rows = np.median(variances, axis=0), data.splits.test_rows
    X, stretch = data.centred / np.sqrt(typical), typical / variances
    fetched = min(len(X) - 1, 2 * most + _SPARE_NEIGHBOURS)
    distance, neighbour = (array[rows] for array in NearestNeighbors().fit(X).kneighbors(None, fetched))
    pieces = []
    for folds in batches(len(rows), fetched * X.shape[1]):
        squares = (X[neighbour[folds]] - X[rows[folds], None]) ** 2
        pieces.append(np.einsum("fkp,fp->fk", squares, stretch[folds]))
    squared = np.concatenate(pieces)
    order = np.argsort(squared, axis=1)[:, :most]
    squared, neighbour = np.take_along_axis(squared, order, 1), np.take_along_axis(neighbour, order, 1)
    if fetched < len(X) - 1:  # no row that was not fetched can be nearer than this
        squared[:, -1] = np.minimum(squared[:, -1], distance[:, -1] ** 2 * stretch.min(axis=1))
        unsure = unsure | (squared[:, -1] <= squared[:, -2])
    return squared, neighbour, unsure, _longest(data.X / np.sqrt(typical)) * float(stretch.max())


NEIGHBOURS = Shortcut("one neighbour query", _accepts, _leaving_one_out)
