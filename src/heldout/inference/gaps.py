"""Differences and ratios between the subsets of one model, from their own intervals by MOVER (Donner and Zou, 2012).

The margins of the two add as squares, less what groups that lie in both make them share. So a gap inherits all that
those intervals allow for. For two independent proportions, it is Newcombe's (1998) hybrid score interval.
"""

import numpy as np

from heldout.arrays import Array, ratio
from heldout.hints import GapScale
from heldout.inference.differences import Differences
from heldout.inference.intervals import Intervals
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import t_quantile, two_sided_p
from heldout.inference.runs import n_runs
from heldout.inference.sampling import ROW, ClusterSums


def gaps_between(stat: Linearized, own: Intervals, a: Array, b: Array, scale: GapScale, level: float) -> Differences:
    """`own` has each subset's interval. `a` and `b` have the positions of each pair's subsets."""
    between = correlations(stat)
    shared = np.zeros(len(a)) if between is None else between[a, b]
    with np.errstate(invalid="ignore", divide="ignore"):  # a value or an end may be 0 or infinite
        value, down, up = own.value, own.value - own.low, own.high - own.value
        gap, below, above = value[a] - value[b], _margin(down[a], up[b], shared), _margin(up[a], down[b], shared)
        df = _degrees_of_freedom(stat, level)
        df = np.minimum(df[a], df[b])
        statistic = t_quantile(level, df) * gap / np.where(gap > 0, below, above)
        p_value = np.where(np.isnan(below + above), np.nan, np.where(gap == 0, 1, two_sided_p(statistic, df)))
        method = f"MOVER on {own.method}"
        if scale == "difference":
            return Differences(gap, gap - below, gap + above, p_value, method)
        low = _least_ratio(value[a], down[a], value[b], up[b], shared)
        high = 1 / _least_ratio(value[b], down[b], value[a], up[a], shared)
        return Differences(value[a] / value[b], low, high, p_value, method)


def _margin(first: Array, second: Array, correlation: Array) -> Array:
    return np.asarray(np.sqrt((first - second) ** 2 + 2 * (1 - correlation) * first * second))


def _least_ratio(top: Array, down: Array, bottom: Array, up: Array, correlation: Array) -> Array:
    """The R at which the interval of top − R × bottom starts at 0. It is a root of a quadratic, as Fieller's is."""
    square, middle, constant = bottom**2 - up**2, top * bottom - correlation * down * up, top**2 - down**2
    root = constant / (middle + np.sqrt((middle**2 - square * constant).clip(min=0)))
    return np.where(constant <= 0, 0, root)


def _degrees_of_freedom(stat: Linearized, level: float) -> Array:
    """They shape the tail of the p-value, which agrees with the interval whatever they are."""
    of_units = np.min(list(stat.sampling.unit_counts.values()), axis=0) - 1
    df = np.fmin(stat.inflation(level).df, of_units) if stat.metric.has_standard_error else of_units
    return np.asarray(np.maximum(df, 1))


def correlations(stat: Linearized) -> Array | None:
    """Between the values of each two subsets, through the groups or times that they share. None stands for 0.

    A plain function has no influence to find them from, and runs add a variance that they do not apply to.
    """
    if stat.sampling.units == [ROW] or not stat.metric.has_standard_error or n_runs(stat) > 1:
        return None
    return np.asarray(np.min(list(map(_through_clusters, stat.spread().by_cluster.values())), axis=0))


def _through_clusters(influence: ClusterSums) -> Array:
    from scipy import sparse

    subset, place = np.divmod(influence.keys, influence.stride)
    shape = influence.n_subsets, influence.stride // influence.n_classes
    totals = sparse.csr_array((influence.sums, (subset, place // influence.n_classes)), shape)
    products = (totals @ totals.T).toarray()
    deviations = np.sqrt(products.diagonal())
    is_rounding = deviations < 1e-9 * np.sqrt(influence.squares)  # the classes of each cluster cancel
    deviations = np.where(is_rounding, 0, deviations)
    return np.nan_to_num(ratio(products, np.outer(deviations, deviations))).clip(-1, 1)
