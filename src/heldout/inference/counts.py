"""Intervals for weighted counts of rows: net benefit, and observed over expected positives."""

from typing import cast

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends, weighted_difference
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import z_quantile
from heldout.metrics.decisions import Benefit


def _means(stat: Linearized) -> list[Array]:
    totals = map(stat.tallies.term_total, stat.metric.terms)
    return [stat.sampling.over_repeats(ratio(total, stat.tallies.total_weight)) for total in totals]


def benefit_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    (tp, fp), odds = _means(stat), cast(Benefit, stat.metric.formula).odds
    low, high = weighted_difference(tp, fp, odds, ratio(stat.n, inflation.factor), level)
    return low + value - stat.value, high + value - stat.value


def count_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """The score interval of a count, with the variance and the skew that the rows show.

    A rare outcome leans fully upwards, as a Poisson count does. Where the model errs both ways, it leans to neither.
    """
    z, expected = z_quantile(level), _means(stat)[1] * stat.n
    unseen = ratio(z**2 * np.maximum(inflation.factor, inflation.of_unseen), expected)
    lean = (stat.shape.skewness * np.sqrt(ratio(stat.variance, stat.n)) * expected).clip(-1, 1)
    centre = value + np.where(stat.value == 0, 1, lean) * unseen / 2
    half = np.sqrt(z**2 * stat.variance * inflation.factor + unseen**2 / 4)
    return centre - half, centre + half
