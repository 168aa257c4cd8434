"""Nearest neighbours: one query serves every k and, under leave-one-out, every fold."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from heldout.arrays import Array, sum_by
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.fitting.models import is_plain
from heldout.fitting.shortcuts.base import FoldedMatrix, Served, Shortcut, batches, has_defaults, voted

_ROUNDING = 1e-11  # in a squared distance that is computed from dot products, relative to the squared lengths
_SPARE_NEIGHBOURS = 4


def accepts(model: Any) -> bool:
    if not is_plain(model, {"KNeighborsClassifier", "KNeighborsRegressor"}):
        return False
    allowed = {"weights": ["distance"], "algorithm": ["brute", "kd_tree", "ball_tree"], "metric": ["euclidean"]}
    is_count = isinstance(model.n_neighbors, Integral) and int(model.n_neighbors) > 0
    return is_count and has_defaults(model, ["n_neighbors", "n_jobs", "leaf_size"], allowed)


def _longest(X: Array) -> float:
    return float(np.einsum("ij,ij->i", X, X).max())


def _votes(model: Any, squared: Array, said: Array, task: Task, rounding: float) -> tuple[Output, Array]:
    """From each row's neighbours, nearest first. Also the rows where rounding or a tie could change the answer."""
    k = model.n_neighbors
    unsure = squared[:, k] - squared[:, k - 1] <= rounding
    weights = np.ones((len(said), k))
    if model.weights == "distance":
        unsure |= squared[:, 0] <= rounding * 1e5
        weights = 1 / np.sqrt(squared[:, :k].clip(min=1e-300))
    if not task.classes:
        return Output((said[:, :k] * weights).sum(axis=1) / weights.sum(axis=1)), unsure
    size = len(task.classes)
    cells = said[:, :k] + size * np.arange(len(said))[:, None]
    shares = sum_by(cells.ravel(), weights.ravel(), len(said) * size).reshape(-1, size) / weights.sum(axis=1)[:, None]
    if model.weights == "distance":
        unsure |= (shares > shares.max(axis=1, keepdims=True) - 1e-7).sum(axis=1) > 1
    return voted(shares, task), unsure


def _suits(models: Sequence[Any], task: Task, n_rows: int) -> bool:
    right_kind = all(is_plain(model, {"KNeighborsClassifier"}) == bool(task.classes) for model in models)
    return right_kind and max(model.n_neighbors for model in models) < n_rows


def in_one_fold(models: Sequence[Any], train: Array, truth: Array, test: Array, task: Task) -> list[Output | None]:
    """None for a model whose k falls among tied distances."""
    if not _suits(models, task, len(train)):
        return [None] * len(models)
    distance, neighbour = NearestNeighbors().fit(train).kneighbors(test, max(model.n_neighbors for model in models) + 1)
    rounding = _ROUNDING * max(_longest(train), _longest(test))
    squared, said = distance**2, truth[neighbour]
    found = (_votes(model, squared, said, task, rounding) for model in models)
    return [None if unsure.any() else output for output, unsure in found]


def _leaving_one_out(problem: FoldedMatrix, models: Sequence[Any]) -> list[Served] | None:
    if not problem.leaves_one_out or not _suits(models, problem.task, len(problem.X) - 1):
        return None
    most, rows = max(model.n_neighbors for model in models) + 1, problem.splits.test_rows
    if problem.scaled:
        squared, neighbour, unsure, longest = _scaled_neighbours(problem, most)
    else:
        distance, neighbour = NearestNeighbors().fit(problem.centred).kneighbors(None, most)
        squared, neighbour, unsure, longest = distance[rows] ** 2, neighbour[rows], False, _longest(problem.X)
    found = (_votes(model, squared, problem.truth[neighbour], problem.task, _ROUNDING * longest) for model in models)
    return [Served(output, tied | unsure) for output, tied in found]


def _scaled_neighbours(problem: FoldedMatrix, most: int) -> tuple[Array, Array, Any, float]:
    """Each fold scales the features a little differently, so spare neighbours are fetched and measured again."""
    variances, unsure = problem.variances(problem.row_weight)
    typical, rows = np.median(variances, axis=0), problem.splits.test_rows
    X, stretch = problem.centred / np.sqrt(typical), typical / variances
    fetched = min(len(X) - 1, 2 * most + _SPARE_NEIGHBOURS)
    distance, neighbour = (found[rows] for found in NearestNeighbors().fit(X).kneighbors(None, fetched))
    squared = np.concatenate(
        [
            np.einsum("fkp,fp->fk", (X[neighbour[folds]] - X[rows[folds], None]) ** 2, stretch[folds])
            for folds in batches(len(rows), fetched * X.shape[1])
        ]
    )
    order = np.argsort(squared, axis=1)[:, :most]
    squared, neighbour = np.take_along_axis(squared, order, 1), np.take_along_axis(neighbour, order, 1)
    if fetched < len(X) - 1:  # no row that was not fetched can be nearer than this
        squared[:, -1] = np.minimum(squared[:, -1], distance[:, -1] ** 2 * stretch.min(axis=1))
        unsure = unsure | (squared[:, -1] <= squared[:, -2])
    return squared, neighbour, unsure, _longest(problem.X / np.sqrt(typical)) * float(stretch.max())


NAME = "one neighbour query"
NEIGHBOURS = Shortcut(NAME, accepts, _leaving_one_out)
