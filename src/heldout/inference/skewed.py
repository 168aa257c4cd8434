"""Student's interval for losses and other smooth metrics, stretched on the side to which the rows are skewed.

A sample that lacks the few large losses has a low mean and a low variance at once, so a plain t misses on that side.
"""

from typing import cast

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import t_quantile, z_quantile
from heldout.metrics.regression import PinballLoss

_PER_SKEWNESS = 1.5  # twice the Cornish-Fisher term, as the samples that miss show the least skewness
_SMALL_SAMPLE_ROWS = 8.5  # Hazen's correction of a sample's skewness
_PER_KURTOSIS = 20
_FOR_A_FAR_TAIL = 0.3


def stretches(stat: Linearized, inflation: Inflation, slight: float = 0) -> tuple[Array, Array]:
    """The factors on the lower and on the upper margin. So much of the estimate's skewness as is `slight` is let pass.

    A few clusters cannot show their own skewness, so they are taken to have that of the rows.
    """
    skewness = stat.shape.skewness * (1 + ratio(_SMALL_SAMPLE_ROWS, stat.n))
    of_estimate = ratio(np.abs(skewness), np.sqrt(stat.n))
    most = 1 if np.isfinite(stat.metric.bounds).all() else 2  # as a half-normal has, and an exponential
    of_clusters = np.minimum(np.abs(skewness), most) / np.sqrt(inflation.df + 1)
    of_estimate = np.fmax(of_estimate, of_clusters * inflation.between)
    stretch = 1 + _PER_SKEWNESS * np.maximum(of_estimate - slight, 0)
    return np.where(skewness < 0, stretch, 1), np.where(skewness > 0, stretch, 1)


def _margin(stat: Linearized, inflation: Inflation, level: float) -> Array:
    n = stat.n
    return np.asarray(t_quantile(level, n - 1) * np.sqrt(stat.variance * inflation.factor * ratio(n, n - 1)))


def _relative(margin: Array, size: Array) -> Array:
    """A smaller one is only the rounding in a numerical slope."""
    relative = ratio(margin, size)
    return np.where(relative > 1e-7, relative.clip(max=700), np.nan)


def smooth_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    margin, (down, up) = _margin(stat, inflation, level), stretches(stat, inflation)
    margin = np.where(margin > 1e-9 * np.abs(value), margin, np.nan)  # less is rounding in the slope
    return value - margin * down, value + margin * up


def loss_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """The lower end is on the log scale, which keeps it above 0."""
    margin, (_, up) = _relative(_margin(stat, inflation, level), stat.value), stretches(stat, inflation)
    if stat.metric.needs == "numbers" and not stat.metric.squares_errors:
        up = up + for_unseen_errors(stat)
    return value * np.exp(-margin), value * (1 + margin * up)


def ratio_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """For a loss over a total that is uncertain too, which puts the upper end on the log scale as well."""
    margin, (down, up) = _relative(_margin(stat, inflation, level), stat.value), stretches(stat, inflation)
    return value * np.exp(-margin * down), value * (np.exp(margin) + margin * (up - 1 + for_unseen_errors(stat)))


def pinball_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """The few rows beyond an outer quantile make most of the loss, and the sample may lack three of them.

    Those may lie twice as far out as the ones seen. The few rows also explain a high kurtosis. At the median, this is
    the interval of the MAE.
    """
    quantile = cast(PinballLoss, stat.metric.terms[0]).quantile
    tail = min(quantile, 1 - quantile)
    margin, (_, up) = _relative(_margin(stat, inflation, level), stat.value), stretches(stat, inflation)
    unseen = ratio(-np.log1p(-level) * (1 - 2 * tail) * inflation.of_unseen, stat.n * tail)
    above = np.hypot(margin * (up + 2 * tail * for_unseen_errors(stat)), unseen + unseen.clip(max=_FOR_A_FAR_TAIL))
    return value * np.exp(-margin), value * (1 + above)


def for_unseen_errors(stat: Linearized) -> Array:
    """A tail that is heavier than a gamma distribution's hints at errors beyond all those seen."""
    of_gamma = 3 + 6 * ratio(stat.variance * stat.n, stat.value**2)
    return ratio(_PER_KURTOSIS * (stat.shape.kurtosis - of_gamma), stat.n).clip(0, 1)


def r2_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """1 − R² is a ratio, so both its ends are on the log scale. A test set of m rows overstates it by about 3 / m."""
    margin, (down, up) = _relative(_margin(stat, inflation, level), 1 - stat.value), stretches(stat, inflation)
    of_small_sets = 3 * (ratio(1, stat.shape.rows_a_test_set) - ratio(1, stat.n)).clip(0, 1 / 4)
    most, least = np.exp(margin) + margin * (down - 1), (1 - of_small_sets) * np.exp(-margin * up)
    return 1 - (1 - value) * most, 1 - (1 - value) * least


def brier_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    worst, of_guessing = (2, 1 - 1 / len(stat.task.classes)) if stat.task.positive is None else (1, 1 / 4)
    low, high = _with_unseen_mistakes(stat, value, inflation, level, worst * (1 - value / of_guessing))
    return low, np.minimum(high, worst)


def log_loss_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """A mistake that n rows may well lack had a chance of about 1 / 2n."""
    skill = 1 - value / np.log(len(stat.task.classes))
    return _with_unseen_mistakes(stat, value, inflation, level, np.log(2 * np.maximum(stat.n, 1)) * skill)


def _with_unseen_mistakes(stat: Linearized, value: Array, inflation: Inflation, level: float, cost: Array) -> Ends:
    """The sample may lack the confident mistakes, which cost more the further the model is from guessing."""
    z, rows = z_quantile(level), stat.n / inflation.of_unseen
    rows = np.where(inflation.has_one_label_each, np.minimum(rows, inflation.df + 1), rows)  # a group errs as one
    low, high = loss_ends(stat, value, inflation, level)
    unseen = cost.clip(min=0) * (z**2 / 2) / (rows + z**2)
    least = np.where(np.isnan(low), value * rows / (rows + z**2), low)
    return least, value + np.hypot(np.where(np.isnan(high), value - least, high - value), unseen)
