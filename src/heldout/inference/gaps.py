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
from heldout.inference.mover import Margined, recovered_difference
from heldout.inference.quantiles import z_quantile
from heldout.inference.runs import n_runs
from heldout.inference.sampling import ROW, ClusterSums
from heldout.inference.settings import Settings


def gaps_between(
    stat: Linearized, own: Intervals, pairs: tuple[Array, Array], scale: GapScale, settings: Settings
) -> Differences:
    """`own` has each subset's interval. `pairs` has the positions of each pair's first and second subset."""
    level, between = settings.level, correlations(stat)
    with np.errstate(invalid="ignore", divide="ignore"):  # a value or an end may be 0 or infinite
        a, b = (Margined.between(own.value[at], own.low[at], own.high[at]) for at in pairs)
        shared = np.zeros(len(a.value)) if between is None else between[pairs]
        if (shared > 0).any() and not settings.is_published:
            a, b, shared = _as_paired(stat, (a, b), pairs, shared, level)
        df = np.minimum(*_degrees_of_freedom(stat, level)[np.array(pairs)])
        found = Differences(*recovered_difference(a, b, shared, df, level), f"MOVER on {own.method}")
        if scale == "difference":
            return found
        low, high = _least_ratio(a, b, shared), 1 / _least_ratio(b, a, shared)
        return found._replace(value=a.value / b.value, low=low, high=high)


def independent_gap(first: Intervals, second: Intervals, level: float, method: str) -> Differences:
    """Between values from two samples of independent rows."""
    with np.errstate(invalid="ignore", divide="ignore"):
        a, b = (Margined.between(*own[:3]) for own in (first, second))
        return Differences(*recovered_difference(a, b, np.zeros_like(a.value), np.inf, level), method)


def _as_paired(
    stat: Linearized, sides: tuple[Margined, Margined], pairs: tuple[Array, Array], shared: Array, level: float
) -> tuple[Margined, Margined, Array]:
    """Skew that two values share cancels in their gap, so the more they share, the nearer it comes to a paired t.

    Rows that the sample lacks may differ between them, which limits the correlation of counts.
    """
    z, inflation = z_quantile(level), stat.inflation(level)
    margins = z * np.sqrt(stat.variance * inflation.factor) * stat.reported_slope
    if stat.trials is not None or stat.metric.needs.endswith(("labels", "scores")):
        unseen = (z**2 * stat.mistake * inflation.of_unseen)[np.array(pairs)].max(axis=0)
        lessened = shared - unseen**2 / (2 * margins[np.array(pairs)].prod(axis=0))
        shared = np.where(shared > 0, lessened.clip(min=0), shared)
    a, b = (side.towards(margins[at], shared) for side, at in zip(sides, pairs, strict=True))
    return a, b, shared


def _least_ratio(top: Margined, bottom: Margined, correlation: Array) -> Array:
    """The R at which the interval of top − R × bottom starts at 0. It is a root of a quadratic, as Fieller's is."""
    square, constant = bottom.value**2 - bottom.up**2, top.value**2 - top.down**2
    middle = top.value * bottom.value - correlation * top.down * bottom.up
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
