"""Metrics of predicted numbers."""

from dataclasses import replace

import numpy as np

from heldout.arrays import Array, ratio, spread_to, sum_by
from heldout.metrics.base import Constant
from heldout.metrics.plain import of_numbers
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import Entries, count_by
from heldout.words import counted

__all__ = ["mae", "mape", "mse", "r2", "rmse"]


def _absolute_error(entries: Entries) -> Array:
    error = entries.truth - entries.predicted
    return np.asarray(np.abs(error, out=error))


def _chance_absolute_error(entries: Entries, share: Array) -> float:
    """The mean distance between any truth and any prediction, from their two distribution functions."""
    values, zeros = np.concatenate([entries.truth, entries.predicted]), np.zeros_like(share)
    order = np.argsort(values)
    truths = np.cumsum(np.concatenate([share, zeros])[order])[:-1]
    predictions = np.cumsum(np.concatenate([zeros, share])[order])[:-1]
    return float(np.diff(values[order]) @ (truths * (1 - predictions) + predictions * (1 - truths)))


def _median(truth: Array, weight: Array | None) -> Array:
    return np.asarray(np.quantile(truth, 0.5, axis=0, weights=weight, method="inverted_cdf"))


_MEDIAN = Constant("the median", _median)
_LOSS = SumsMetric(terms=(_absolute_error,), best="low", bounds=(0, np.inf), interval="loss")


@of_numbers(replace(_LOSS, title="MAE", no_information=_chance_absolute_error, best_constant=_MEDIAN))
def mae(mean: Array) -> Array:
    """Mean absolute error."""
    return mean


def _squared_error(entries: Entries) -> Array:
    error = entries.truth - entries.predicted
    return np.asarray(np.square(error, out=error))


def _chance_squared_error(entries: Entries, share: Array) -> float:
    centre = share @ entries.truth
    return float(share @ (entries.truth - centre) ** 2 + share @ (entries.predicted - centre) ** 2)


_SQUARED_LOSS = replace(_LOSS, terms=(_squared_error,), squares_errors=True, no_information=_chance_squared_error)


@of_numbers(replace(_SQUARED_LOSS, title="MSE"))
def mse(mean: Array) -> Array:
    """Mean squared error."""
    return mean


@of_numbers(replace(_SQUARED_LOSS, title="RMSE", root=True))
def rmse(mean: Array) -> Array:
    """Root of the mean squared error."""
    return mean


def _deviation(entries: Entries) -> Array:
    """The truth less a nearby value, as raw sums of squares lose a target with a large offset."""
    if entries.centre is not None:
        return np.asarray(entries.truth - entries.centre)
    test_set, size = entries.test_set, entries.n_test_sets
    means = ratio(sum_by(test_set, entries.truth, size), count_by(test_set, None, size, len(entries)))
    return np.asarray(entries.truth - spread_to(test_set, means))


def _squared_deviation(entries: Entries) -> Array:
    return entries.term_values(_deviation) ** 2


_R2 = SumsMetric(terms=(_squared_error, _deviation, _squared_deviation), best="high", bounds=(-np.inf, 1))


@of_numbers(replace(_R2, title="R²", interval="r2", squares_errors=True, undefined="the truth does not vary"))
def r2(error: Array, mean: Array, mean_square: Array) -> Array:
    """1 − MSE / variance of the truth. Under 0, the mean would predict better."""
    variance = mean_square - mean**2
    return 1 - ratio(error, np.where(variance > 1e-12 * mean_square, variance, 0))


def _relative_error(entries: Entries) -> Array:
    return np.nan_to_num(ratio(_absolute_error(entries), np.abs(entries.truth)))


def _is_zero(entries: Entries) -> Array:
    return np.asarray(entries.truth == 0)


def _count_zeros(_: Array, is_zero: Array) -> str:
    return f"the truth is 0 in {counted(int(is_zero.sum()), 'row')}, where a percentage error does not exist"


_RELATIVE_LOSS = replace(_LOSS, terms=(_relative_error, _is_zero), explain=_count_zeros)


@of_numbers(replace(_RELATIVE_LOSS, title="MAPE", undefined="the truth is 0 in some rows"))
def mape(mean: Array, share_of_zeros: Array) -> Array:
    """Mean absolute error relative to the truth, as a fraction."""
    return np.where(share_of_zeros > 0, np.nan, mean)
