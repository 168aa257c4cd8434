"""Metrics of predicted numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio, spread_to, sum_by
from heldout.metrics.base import Constant, Metric, in_name, require_share
from heldout.metrics.names import FAMILIES
from heldout.metrics.plain import of_numbers, value_of
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import Entries, count_by
from heldout.words import counted

__all__ = ["mae", "mape", "mse", "pinball", "r2", "rmse", "wape"]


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


def _quantile(truth: Array, weight: Array | None, share: float = 0.5) -> Array:
    return np.asarray(np.quantile(truth, share, axis=0, weights=weight, method="inverted_cdf"))


_LOSS = SumsMetric(terms=(_absolute_error,), best="low", bounds=(0, np.inf), interval="loss")
_MAE = replace(_LOSS, title="MAE", no_information=_chance_absolute_error)


@of_numbers(
    replace(_MAE, best_constant=Constant("the median", _quantile), meaning="average miss, in the outcome's units")
)
def mae(mean: Array) -> Array:
    """Mean absolute error.

    Notes
    -----
    MAE = Σ |y_true − y_pred| / n, in the target's units. Lower is better. The constant that does best on it is
    the median. With `sample_weight`, the mean is weighted.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.

    References
    ----------
    .. [1] Hyndman, R. J. and Koehler, A. B. (2006). Another look at measures of forecast accuracy.
       International Journal of Forecasting 22(4), 679-688.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.mae([10, 20], [11, 13])  # (1 + 7) / 2
    4.0
    """
    return mean


def _squared_error(entries: Entries) -> Array:
    error = entries.truth - entries.predicted
    return np.asarray(np.square(error, out=error))


def _chance_squared_error(entries: Entries, share: Array) -> float:
    centre = share @ entries.truth
    return float(share @ (entries.truth - centre) ** 2 + share @ (entries.predicted - centre) ** 2)


_SQUARED_LOSS = replace(_LOSS, terms=(_squared_error,), squares_errors=True, no_information=_chance_squared_error)


@of_numbers(replace(_SQUARED_LOSS, title="MSE", meaning="average squared miss"))
def mse(mean: Array) -> Array:
    """Mean squared error.

    Notes
    -----
    MSE = Σ (y_true − y_pred)² / n, in the square of the target's units. Lower is better. A few large errors can
    decide it. With `sample_weight`, the mean is weighted.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.

    References
    ----------
    .. [1] Hyndman, R. J. and Koehler, A. B. (2006). Another look at measures of forecast accuracy.
       International Journal of Forecasting 22(4), 679-688.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.mse([10, 20], [11, 13])  # (1² + 7²) / 2
    25.0
    """
    return mean


@of_numbers(replace(_SQUARED_LOSS, title="RMSE", root=True, meaning="size of the misses; large ones count for more"))
def rmse(mean: Array) -> Array:
    """Root of the mean squared error.

    Notes
    -----
    RMSE = √(Σ (y_true − y_pred)² / n), in the target's units. Lower is better. A few large errors can decide
    it. With `sample_weight`, the mean is weighted.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.
    Under cross-validation the root is taken last, after pooling folds and averaging repeats.

    References
    ----------
    .. [1] Hyndman, R. J. and Koehler, A. B. (2006). Another look at measures of forecast accuracy.
       International Journal of Forecasting 22(4), 679-688.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.rmse([10, 20], [11, 13])  # √((1² + 7²) / 2)
    5.0
    """
    return mean


def _signed_error(entries: Entries) -> Array:
    return np.asarray(entries.truth - entries.predicted)


MEAN_ERROR = SumsMetric(terms=(_signed_error,), best=0.0)
"""Not for users. The skewness of its influence is that of the errors."""


def _deviation(entries: Entries) -> Array:
    """The truth less a nearby value, as raw sums of squares lose a target with a large offset."""
    if entries.centre is not None:
        return entries.truth - entries.centre
    test_set, size = entries.test_set, entries.n_test_sets
    counts = count_by(test_set, None, size, len(entries))
    means = ratio(sum_by(test_set, entries.truth, size), counts)
    return entries.truth - spread_to(test_set, means)


def _squared_deviation(entries: Entries) -> Array:
    return entries.term_values(_deviation) ** 2


def _chance_r2(entries: Entries, share: Array) -> float:
    variance = share @ (entries.truth - share @ entries.truth) ** 2
    return float(1 - ratio(_chance_squared_error(entries, share), variance))


_R2 = SumsMetric(
    terms=(_squared_error, _deviation, _squared_deviation), best="high", bounds=(-np.inf, 1), no_information=_chance_r2
)


@of_numbers(
    replace(
        _R2,
        title="R²",
        interval="r2",
        squares_errors=True,
        undefined="the truth does not vary",
        meaning="share of variation explained; 1 is best",
    )
)
def r2(error: Array, mean: Array, mean_square: Array) -> Array:
    """1 − MSE / variance of the truth. Under 0, the mean would predict better.

    Notes
    -----
    R² = 1 − Σ (y_true − y_pred)² / Σ (y_true − mean)², where the mean is that of these rows' truth. It is at
    most 1, has no lower bound, and is not the squared correlation. It is undefined if the truth does not vary.
    With `sample_weight`, both sums and the mean are weighted.

    In an `Evaluation`, it gets a skew-corrected t interval of 1 − R² by default, and models are compared by a
    paired t test. Under cross-validation it is computed from a repeat's pooled rows, and not fold by fold.

    References
    ----------
    .. [1] Kvålseth, T. O. (1985). Cautionary note about R². The American Statistician 39(4), 279-285.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.r2([0, 2, 4], [1, 2, 3])  # 1 − 2 / 8
    0.75
    """
    variance = mean_square - mean**2
    return 1 - ratio(error, np.where(variance > 1e-12 * mean_square, variance, 0))


def _relative_error(entries: Entries) -> Array:
    """0 where the truth is."""
    error, is_zero = _signed_error(entries), _is_zero(entries)
    error /= np.where(is_zero, np.inf, entries.truth) if is_zero.any() else entries.truth
    return np.asarray(np.abs(error, out=error))


def _is_zero(entries: Entries) -> Array:
    return np.asarray(entries.truth == 0)


def _count_zeros(_: Array, is_zero: Array) -> str:
    return f"the truth is 0 in {counted(int(is_zero.sum()), 'row')}, where a percentage error does not exist"


_MAPE = replace(_LOSS, terms=(_relative_error, _is_zero), explain=_count_zeros)


@of_numbers(
    replace(
        _MAPE, title="MAPE", undefined="the truth is 0 in some rows", meaning="average miss, as a share of the truth"
    )
)
def mape(mean: Array, share_of_zeros: Array) -> Array:
    """Mean absolute error relative to the truth, as a fraction.

    Notes
    -----
    MAPE = Σ (|y_true − y_pred| / |y_true|) / n, so 0.1 means 10%. Lower is better. It is undefined if the truth
    is 0 in any row, and truths near 0 can decide it. With `sample_weight`, the mean is weighted.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.

    References
    ----------
    .. [1] Hyndman, R. J. and Koehler, A. B. (2006). Another look at measures of forecast accuracy.
       International Journal of Forecasting 22(4), 679-688.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.mape([10, 20], [15, 15])  # (5/10 + 5/20) / 2
    0.375
    """
    return np.where(share_of_zeros > 0, np.nan, mean)


def _size_of_truth(entries: Entries) -> Array:
    return np.abs(entries.truth)


def _chance_wape(entries: Entries, share: Array) -> float:
    return float(ratio(_chance_absolute_error(entries, share), share @ _size_of_truth(entries)))


@of_numbers(
    replace(
        _LOSS,
        terms=(_absolute_error, _size_of_truth),
        no_information=_chance_wape,
        interval="ratio",
        title="WAPE",
        undefined="the truth is 0 in every row",
        meaning="total miss, as a share of the total truth",
    )
)
def wape(error: Array, size: Array) -> Array:
    """Sum of the absolute errors over that of the absolute truths, as a fraction.

    Notes
    -----
    WAPE = Σ |y_true − y_pred| / Σ |y_true|, so 0.1 means 10%. Lower is better. Unlike `mape`, it allows truths of 0,
    and small ones cannot decide it. With `sample_weight`, both sums are weighted.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.

    References
    ----------
    .. [1] Kolassa, S. and Schütz, W. (2007). Advantages of the MAD/Mean ratio over the MAPE. Foresight 6, 40-43.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.wape([0, 10, 30], [2, 12, 24])  # (2 + 2 + 6) / 40
    0.25
    """
    return ratio(error, size)


@dataclass(frozen=True)
class PinballLoss:
    quantile: float

    def __call__(self, entries: Entries) -> Array:
        error = _signed_error(entries)
        return np.asarray(
            np.maximum(self.quantile * error, np.multiply(error, self.quantile - 1, out=error), out=error)
        )

    def by_chance(self, entries: Entries, share: Array) -> float:
        mean_error = float(share @ _signed_error(entries))
        return _chance_absolute_error(entries, share) / 2 + (self.quantile - 0.5) * mean_error


@cache
def _pinball_at(quantile: float) -> Metric:
    require_share("The quantile", quantile, 0.9)
    number, loss = in_name(quantile), PinballLoss(float(quantile))
    return replace(
        _LOSS,
        name=f"pinball_{number}",
        key=f"pinball_{number}",
        terms=(loss,),
        interval="pinball",
        no_information=loss.by_chance,
        best_constant=Constant(f"the {number} quantile", partial(_quantile, share=quantile)),
        title=f"pinball loss at {number}",
        meaning="error of a predicted quantile; 0 is best",
        is_built_in=True,
    )


def pinball(y_true: ArrayLike, y_pred: ArrayLike, *, quantile: float, sample_weight: ArrayLike | None = None) -> float:
    """Mean pinball loss of a predicted quantile.

    Parameters
    ----------
    y_true : array-like
        The true values.
    y_pred : array-like
        The predicted quantile of each.
    quantile : float
        Which quantile was predicted, between 0 and 1.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value.

    Notes
    -----
    A prediction that is too low by e costs q·e, and one that is too high costs (1 − q)·e, so the true q quantile
    does best. At 0.5 it is half the MAE. Where a metric is named, write "pinball_0.9".

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.

    References
    ----------
    .. [1] Gneiting, T. and Raftery, A. E. (2007). Strictly proper scoring rules, prediction, and estimation.
       Journal of the American Statistical Association 102(477), 359-378.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.pinball([10, 20], [14, 12], quantile=0.75)  # (0.25·4 + 0.75·8) / 2
    3.5
    """
    return value_of(_pinball_at(quantile), y_true, y_pred, sample_weight=sample_weight)


FAMILIES["pinball_{}"] = _pinball_at
