"""Intervals for what follows from the recall and the specificity together."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends, wilson_at
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import z_quantile
from heldout.inference.sampling import ROW, ClusterSums
from heldout.metrics.names import REGISTRY
from heldout.metrics.operating_points import OperatingPoint

_AROUND = np.linspace(0, 2 * np.pi, 721)[:-1, None]
_ACROSS = np.linspace(0, np.pi, 65)[:, None]


def both_rates(stat: Linearized) -> list[Linearized]:
    """The true and the false positive rate of the same predictions."""
    return [replace(stat, metric=REGISTRY[name]) for name in ("recall", "false_positive_rate")]


def combined_ends(formula: Callable[[Array, Array], Array], rates: Array, correlation: Array) -> Ends:
    """The formula's extremes on the ellipse that two intervals span. `rates` has each one's value, low and high.

    For a sum or a ratio, that is the method of variance estimates recovery (Donner and Zou, 2012).
    """
    first = np.cos(_AROUND)
    steps = first, correlation * first + np.sqrt(1 - correlation**2) * np.sin(_AROUND)
    points = [
        (value + step * np.where(step > 0, high - value, value - low)).clip(0, 1)
        for step, (value, low, high) in zip(steps, rates, strict=True)
    ]
    values = formula(*points)
    return np.fmin.reduce(values), np.fmax.reduce(values)


def correlation_of(tpr: Linearized, fpr: Linearized) -> Array:
    """Different rows give the two rates, so only groups or time tie them together."""
    if tpr.sampling.units == [ROW]:
        return np.zeros(tpr.sampling.n_subsets)
    first, second = tpr.spread().by_cluster, fpr.spread().by_cluster
    return np.asarray(np.min([_correlation(first[unit], second[unit]) for unit in first], axis=0))


def _correlation(first: ClusterSums, second: ClusterSums) -> Array:
    clusters, cluster = np.unique_inverse(first.keys // first.n_classes)
    subset = clusters // (first.stride // first.n_classes)
    a, b = np.bincount(cluster, first.sums), np.bincount(cluster, second.sums)
    both, of_a, of_b = (np.bincount(subset, products, first.n_subsets) for products in (a * b, a * a, b * b))
    return np.nan_to_num(ratio(both, np.sqrt(of_a * of_b))).clip(-1, 1)


def operating_point_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """The values that a score test of both rates accepts at some threshold.

    Part of z² goes to the fixed rate, which moves the threshold along the curve, and the rest to Wilson's interval.
    """
    metric, z = cast(OperatingPoint, stat.metric), z_quantile(level)
    factor = np.repeat(np.maximum(inflation.factor, inflation.of_unseen), stat.sampling.n_repeats)
    (measured, fixed), limit = metric.rows(stat.tallies), metric.formula.limit
    in_subset = ratio(np.repeat(stat.n, stat.sampling.n_repeats), (measured + fixed) * factor)
    limits = limit + z * np.cos(_ACROSS) * np.sqrt(ratio(limit * (1 - limit), fixed * in_subset))
    curves = metric.formula.curves(stat.tallies.ranked())
    heights = [np.interp(at, *curve, left=0) for at, curve in zip(limits.T, curves, strict=True)]
    shares = stat.sampling.over_repeats(np.transpose(heights)) + (value - stat.value)
    trials = stat.sampling.over_repeats(measured * in_subset)
    low, high = wilson_at(shares.clip(0, 1), ratio((z * np.sin(_ACROSS)) ** 2, trials))
    return low.min(axis=0), high.max(axis=0)
