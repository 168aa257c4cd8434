"""Metrics of predicted numbers."""

import numpy as np

from heldout.arrays import Array, ratio, spread_to, sum_by
from heldout.metrics.declare import metric
from heldout.metrics.tallies.entries import Entries, count_by
from heldout.metrics.tallies.sums import Sums
from heldout.words import counted

_NOT_NEGATIVE = (0, np.inf)


def _absolute_error(entries: Entries) -> Array:
    error = entries.truth - entries.predicted
    return np.asarray(np.abs(error, out=error))


def _squared_error(entries: Entries) -> Array:
    error = entries.truth - entries.predicted
    return np.asarray(np.square(error, out=error))


def _deviation(entries: Entries) -> Array:
    """The truth less a nearby value, as raw sums of squares lose a target with a large offset."""
    if entries.reference is not None:
        return entries.truth - entries.reference
    sizes = count_by(entries.pool, None, entries.n_pools, len(entries))
    centre = ratio(sum_by(entries.pool, entries.truth, entries.n_pools), sizes)
    return np.asarray(entries.truth - spread_to(entries.pool, centre))


def _squared_deviation(entries: Entries) -> Array:
    return np.asarray(entries.prepared(_deviation, lambda: _deviation(entries)) ** 2)


def _relative_error(entries: Entries) -> Array:
    return np.nan_to_num(ratio(_absolute_error(entries), np.abs(entries.truth)))


def _is_zero(entries: Entries) -> Array:
    return np.asarray(entries.truth == 0)


def _count_zeros(_: Array, is_zero: Array) -> str:
    return f"the truth is 0 in {counted(int(is_zero.sum()), 'row')}, where a percentage error does not exist"


_SQUARED_ERROR = Sums(_squared_error)


@metric(Sums(_absolute_error), best="low", bounds=_NOT_NEGATIVE, interval="loss")
def mae(mean: Array) -> Array:
    """Mean absolute error."""
    return mean


@metric(_SQUARED_ERROR, best="low", bounds=_NOT_NEGATIVE, interval="loss", squares_errors=True)
def mse(mean: Array) -> Array:
    """Mean squared error."""
    return mean


@metric(_SQUARED_ERROR, best="low", bounds=_NOT_NEGATIVE, interval="loss", root=True, squares_errors=True)
def rmse(mean: Array) -> Array:
    """Root of the mean squared error."""
    return mean


@metric(
    Sums(_squared_error, _deviation, _squared_deviation),
    best="high",
    bounds=(-np.inf, 1),
    interval="r2",
    squares_errors=True,
    undefined="the truth does not vary",
)
def r2(error: Array, mean: Array, mean_square: Array) -> Array:
    """1 − MSE / variance of the truth. Under 0, the mean would predict better."""
    variance = mean_square - mean**2
    return 1 - ratio(error, np.where(variance > 1e-12 * mean_square, variance, 0))


@metric(
    Sums(_relative_error, _is_zero),
    best="low",
    bounds=_NOT_NEGATIVE,
    interval="loss",
    explain=_count_zeros,
    undefined="the truth is 0 in some rows",
)
def mape(mean: Array, share_of_zeros: Array) -> Array:
    """Mean absolute error relative to the truth, as a fraction."""
    return np.where(share_of_zeros > 0, np.nan, mean)
