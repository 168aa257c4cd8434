"""Student's interval for the mean of scored values, with room for values that the sample lacks."""

import math

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import t_quantile, z_quantile
from heldout.inference.skewed import for_unseen_errors, stretches

SLIGHT_SKEW = 0.02
"""A skewness of the mean that costs no coverage. Up to it, the interval is the textbook one."""


def informative_rows(stat: Linearized) -> Array:
    """All rows, or those with gold values."""
    return np.asarray(stat.n * stat.sampling.over_repeats(stat.metric.informative_share(stat.tallies)))


def mean_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    least, most = stat.metric.bounds
    margin, stretch = _margin(stat, stat.n, 1, inflation, level)
    if math.isfinite(most - least):
        distances = np.minimum([value - least, most - value], stat.mistake * stat.n)
        down, up = _between_bounds(stat, stat.n, margin, stretch, distances, inflation, level)
        return value - down, value + up
    stretch = np.where(stretch > 1, stretch + np.nan_to_num(for_unseen_errors(stat)), 1)
    down, up = _if_any(margin, value) * stretch
    on_log_scale = (least == 0) & (stretch[0] == 1) & (stretch[1] > 1)
    return np.where(on_log_scale, value * np.exp(-np.abs(ratio(down, value))), value - down), value + up


def corrected_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """The gold values decide the degrees of freedom. The judge's weight costs one more, and adds to the variance."""
    (least, most), rows = stat.metric.bounds, informative_rows(stat)
    margin, stretch = _margin(stat, rows, 2, inflation, level)
    margin = margin * np.sqrt(1 + ratio(1, rows - 2))
    if math.isfinite(most - least):
        distances = np.maximum([value - least, most - value], stat.mistake * rows)
        down, up = _between_bounds(stat, rows, margin, stretch, distances, inflation, level)
    else:
        down, up = _if_any(margin, value) * stretch
    return value - down, value + up


def _margin(stat: Linearized, rows: Array, n_fitted: int, inflation: Inflation, level: float) -> tuple[Array, Array]:
    """Student's, and the factors on its lower and its upper side."""
    df = np.where(rows > n_fitted, rows - n_fitted, np.nan)
    margin = t_quantile(level, df) * np.sqrt(stat.variance * inflation.factor * rows / df)
    return margin, np.array(stretches(stat, inflation, SLIGHT_SKEW))


def _if_any(margin: Array, value: Array) -> Array:
    return np.where(margin > 1e-12 * np.abs(value), margin, np.nan)  # less is rounding


def _between_bounds(
    stat: Linearized, rows: Array, margin: Array, stretch: Array, distances: Array, inflation: Inflation, level: float
) -> Array:
    """The lower and the upper margin, if no value lies further from the mean than these distances.

    Wilson's interval asks how many more rows could lie at a bound. Asked of any values, that caps the stretch. And as
    many as Wilson's allows beside a perfect score may lie there unseen.
    """
    pull, pull_of_unseen = (ratio(z_quantile(level) ** 2 * factor, rows) for factor in inflation[:2])
    variance = stat.variance * rows
    lean = pull * (distances - ratio(variance, distances))
    wilson = (lean + np.sqrt(lean**2 + 4 * (1 + pull) * pull * variance)) / (2 * (1 + pull))
    seen = np.minimum(margin * stretch, np.fmax(wilson, margin))
    return np.asarray(np.maximum(seen, distances * pull_of_unseen / (1 + pull_of_unseen)))
