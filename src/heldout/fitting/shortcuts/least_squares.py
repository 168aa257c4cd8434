"""Least squares and ridge, from cross-products that are updated for each fold."""

from collections.abc import Callable, Iterator
from functools import partial
from numbers import Real

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.shortcuts import base
from heldout.fitting.shortcuts.base import LEAST_KEPT, FoldedMatrix, Served, Shortcut, has_defaults
from heldout.threads import in_threads, thread_count

# Well clear of where LinearRegression discards a direction: 1e-6 of the largest singular value.
_WORST_UNSCALED_CONDITION = 1e11
_VALUES_IN_CACHE = 120_000
_HARMLESS_OFFSET = 2


def _accepts(model: Estimator) -> bool:
    if is_plain(model, {"Ridge"}):
        is_penalty = isinstance(model.alpha, Real) and 0 <= float(model.alpha) < np.inf
        return is_penalty and has_defaults(model, "alpha", "random_state", solver=["cholesky", "svd"])
    return is_plain(model, {"LinearRegression"}) and has_defaults(model, "n_jobs")


def _serve(data: FoldedMatrix, models: list[Estimator]) -> list[Served]:
    if data.X.shape[1] > len(data.X):
        return []
    penalties = np.array([getattr(model, "alpha", 0.0) for model in models], dtype=np.float64)
    # A penalty on features that each fold scales, or weighs, anew is not a change of rank one.
    same_penalty = not penalties.any() or (not data.scaled and data.weight is None)
    solve = _by_leverage if data.leaves_one_out and same_penalty else _by_fold
    predicted, unsure = solve(data, penalties)
    return [Served(Output(values), folds) for values, folds in zip(predicted, unsure, strict=True)]


def _condition(data: FoldedMatrix, scatter: Array, penalty: Array, n_rows: Array | int) -> tuple[Array, Array, Array]:
    """The penalised system with a unit diagonal, its scale, and how near it is to what cannot be trusted, at 1."""
    variance = np.diagonal(scatter, axis1=-2, axis2=-1).clip(min=1e-300)
    system, scale, condition = base.unit_diagonal(scatter + penalty[..., None] * np.eye(scatter.shape[-1]))
    risk = condition / base.WORST_CONDITION
    if not data.scaled and not penalty.any():
        unscaled = condition * variance.max(axis=-1) / variance.min(axis=-1)
        risk = np.maximum(risk, unscaled / _WORST_UNSCALED_CONDITION)
    return system, scale, np.where(data.drowned(variance / n_rows).any(axis=-1), np.inf, risk)


def with_target(data: FoldedMatrix) -> Array:
    """A column of ones, the centred features and the centred target."""
    Z = np.empty((len(data.X), data.X.shape[1] + 2))
    Z[:, 0], Z[:, -1] = 1, data.truth - data.truth.mean()
    np.subtract(data.X, data.centre, out=Z[:, 1:-1])
    return Z


def scatters(data: FoldedMatrix, Z: Array) -> Iterator[tuple[slice, Array, Array, Array]]:
    """For a batch of folds at a time: the training means, the products about them, and whether those lost digits."""
    for folds, products, whole in data.products(Z):
        total, rows = products[:, :1, :1], data.train_sizes[folds, None]
        means = products[:, 0, 1:] / total[:, 0]
        # Weights are rescaled to mean 1 within each training set.
        scatter = (products[:, 1:, 1:] / total - means[:, :, None] * means[:, None, :]) * rows[:, None]
        squares = np.diagonal(scatter, axis1=1, axis2=2)[:, :-1]
        has_digits = squares * total[:, 0] / rows > LEAST_KEPT * whole[1:-1]
        yield folds, means, scatter, np.asarray(~has_digits.all(axis=1))


def _by_fold(data: FoldedMatrix, penalties: Array) -> tuple[Array, Array]:
    y, width, Z = data.truth, data.X.shape[1], with_target(data)
    predicted, unsure = [], np.zeros((len(penalties), len(data.splits)), dtype=bool)
    for folds, means, scatter, is_flat in scatters(data, Z):
        rows, squares = data.train_sizes[folds, None], np.diagonal(scatter, axis1=1, axis2=2)[:, :-1]
        unsure[:, folds] = is_flat
        unit = squares / rows if data.scaled else np.ones_like(squares)
        coefficients = np.zeros((len(rows), width + 2, len(penalties)))
        safe = np.zeros(len(rows), dtype=bool)
        for position in np.argsort(penalties):
            of_features, penalty = scatter[:, :-1, :-1], penalties[position] * unit
            system = of_features + penalty[..., None] * np.eye(width)
            if not safe.all():  # a larger penalty only improves the condition
                safe = _condition(data, of_features, penalty, rows)[2] < 1
            system[~safe] = np.eye(width)
            slopes = np.linalg.solve(system, scatter[:, :-1, -1:])[..., 0]
            coefficients[:, 1:-1, position] = slopes
            coefficients[:, 0, position] = y.mean() + means[:, -1] - (slopes * means[:, :-1]).sum(axis=1)
            unsure[position, folds] |= ~safe
        predicted.append(data.applied(folds, Z, coefficients))
    return np.ascontiguousarray(np.concatenate(predicted).T), unsure


def _by_leverage(data: FoldedMatrix, penalties: Array) -> tuple[Array, Array]:
    """A row's residual without it is its residual with it, over 1 − its leverage."""
    X, y, weight = data.X, data.truth, data.row_weight
    centre = data.centre if data.weight is None else weight @ X / len(X)
    level = weight @ y / len(y)
    size = max(X.shape[1], _VALUES_IN_CACHE // X.shape[1])
    pieces = [slice(start, start + size) for start in range(0, len(X), size)]
    threads = thread_count(X.size)

    # Shifting the rows costs a pass over them, so it is done only if an offset would cost digits.
    spread = X[:: max(1, len(X) // 200)].std(axis=0)
    must_shift = (np.abs(centre) > _HARMLESS_OFFSET * spread).any()
    offset = np.zeros_like(centre) if must_shift else centre

    def shifted(rows: slice) -> Array:
        return X[rows] - centre if must_shift else X[rows]

    def products(rows: slice) -> Array:
        piece = shifted(rows)
        weighted = piece if data.weight is None else piece * weight[rows, None]
        return np.column_stack([piece.T @ weighted, (y[rows] - level) @ weighted])

    summed = np.sum(in_threads(products, pieces, threads), axis=0)
    scatter, cross = summed[:, :-1] - len(X) * np.outer(offset, offset), summed[:, -1]
    shape = len(penalties), len(X)
    predicted, unsure = np.zeros(shape), np.ones(shape, dtype=bool)
    for position, penalty in enumerate(penalties):
        system, scale, risk = _condition(data, scatter, np.full(len(scatter), penalty), len(X))
        if not risk < 1:
            continue
        whitener = np.linalg.inv(np.linalg.cholesky(system)).T / scale[:, None]
        solved = whitener @ (whitener.T @ np.column_stack([cross, offset]))
        measure = partial(_measured, shifted, whitener, solved)
        length, fitted, towards_offset = np.hstack(in_threads(measure, pieces, threads))
        distance = length - 2 * towards_offset + offset @ solved[:, 1]
        fitted -= offset @ solved[:, 0]
        slack = 1 - weight * (1 / len(X) + distance)
        unsure[position] = slack <= max(risk, LEAST_KEPT)
        predicted[position] = y - (y - level - fitted) / slack.clip(min=LEAST_KEPT)
    return predicted[:, data.splits.test_rows], unsure[:, data.splits.test_rows]


def _measured(shifted: Callable[[slice], Array], whitener: Array, solved: Array, rows: slice) -> Array:
    """Each row's squared length after whitening, and its products with `solved`."""
    piece, half = shifted(rows), len(whitener) // 2
    # The whitener is triangular, so its first columns need only the first features.
    left = piece[:, :half] @ whitener[:half, :half]
    right, products = np.hsplit(piece @ np.hstack([whitener[:, half:], solved]), [-2])
    return np.vstack([np.vecdot(left, left) + np.vecdot(right, right), products.T])


LEAST_SQUARES = Shortcut("updated cross-products", _accepts, _serve)
