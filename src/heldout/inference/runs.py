"""Training runs as a second source of variance, beside the rows.

The rows' margin and that of the runs add as squares, each with its own t (Banerjee, 1961). That is exact where either
source is all there is, and cautious between, even with two runs.
"""

from typing import NamedTuple

import numpy as np

from heldout import special
from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import invert, two_sided_p, z_quantile

_LARGEST_Z = 37


class RunVariance(NamedTuple):
    """Of one model's value, or of a difference. Each array has one value for each subset.

    Attributes
    ----------
    between
        The variance of the mean of the runs' values.
    counted
        The part of it that the rows' variance holds already, as runs err on different rows.
    df
        Those of `between`, by Welch's rule.
    """

    between: Array
    counted: Array
    df: Array

    def squared_margin(self, z: Array | float) -> Array:
        """What the runs add, at the level that has this normal quantile."""
        t = special.stdtrit(self.df, special.ndtr(np.negative(z)))
        return np.asarray(np.maximum(t**2 * self.between - np.square(z) * self.counted, 0))

    def widened(self, value: Array, low: Array, high: Array, level: float) -> Ends:
        more = self.squared_margin(z_quantile(level))
        return value - np.sqrt((value - low) ** 2 + more), value + np.sqrt((high - value) ** 2 + more)

    def p_value(self, value: Array, low: Array, high: Array, level: float) -> Array:
        """That of the level at which the widened interval reaches 0, given the ends from the rows alone."""
        error = np.where(value > 0, value - low, high - value) / z_quantile(level)

        def excludes_zero(z: Array) -> Array:
            return np.asarray((z * error) ** 2 + self.squared_margin(z) < value**2)

        return two_sided_p(invert(excludes_zero, np.zeros_like(value), (0, _LARGEST_Z))[1])


def n_runs(stat: Linearized) -> int:
    return stat.sampling.n_repeats if stat.resampling.design.repeats_are_runs else 1


def run_variance(*models: Linearized) -> RunVariance | None:
    """The runs of different models are independent. A model with one run is taken as it is."""
    if not (parts := [_of_model(stat) for stat in models if n_runs(stat) > 1]):
        return None
    between, counted, df = np.swapaxes(parts, 0, 1)
    welch = ratio(between.sum(axis=0) ** 2, (between**2 / df).sum(axis=0))
    # The model with fewer runs may look steady by chance, and Welch's rule would then go by the other alone.
    most = df.min(axis=0) * (1 + np.sqrt(df.min(axis=0) / df.max(axis=0)))
    return RunVariance(between.sum(axis=0), counted.sum(axis=0), np.fmin(welch, most) if parts[1:] else df[0])


def _of_model(stat: Linearized) -> RunVariance:
    count, metric = n_runs(stat), stat.metric
    values = metric.reported(metric.values(stat.tallies)).reshape(-1, count)
    with np.errstate(invalid="ignore"):  # infinite values have no variance
        between = values.var(axis=1, ddof=1) / count
    counted = np.zeros_like(between)
    if metric.has_standard_error:
        of_one_run = stat.variance * stat.reported_slope**2
        counted = np.nan_to_num(of_one_run * (1 - np.asarray(stat.spread().kept_by_averaging)) / (count - 1))
    return RunVariance(between, counted, np.full_like(between, count - 1))
