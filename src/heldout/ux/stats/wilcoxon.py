"""Wilcoxon's two tests, a minus b, with Hodges and Lehmann's estimate of the shift.

As in R's `wilcox.test`, p is exact for under 50 values without ties or zeros. Otherwise it is from the normal
approximation, corrected for ties and for continuity.
"""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.permutation import mid_ranks
from heldout.inference.quantiles import two_sided_p, z_quantile
from heldout.ux.stats import effects
from heldout.ux.stats.differences import Statistic, Tested
from heldout.ux.stats.intervals import NO_SPREAD, TOO_FEW, without_interval

SIGNED_RANK, RANK_SUM = "Wilcoxon signed-rank", "Wilcoxon rank-sum"
_FEWEST_FOR_NORMAL = 50
_DECIMALS = 9  # so that rounding in a person's mean does not break a tie


def signed_rank(a: Array, b: Array, level: float) -> Tested:
    """Differences of 0 are left out of the test, but not out of the estimate."""
    differences, n = np.sort((a - b).round(_DECIMALS)), len(a)
    halves = differences / 2
    walsh_average = partial(_nth_sum, halves, halves, is_triangle=True)
    null = _signed_rank_null(n) if n < _FEWEST_FOR_NORMAL else None
    outside = _n_outside(null, n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24, level)
    shift = _shift(walsh_average, n * (n + 1) // 2, outside, level, SIGNED_RANK, n)
    if not len(differences := differences[differences != 0]):
        return Tested(shift, np.nan)
    ranks = mid_ranks(np.abs(differences))
    statistic = Statistic("V", float(ranks[differences > 0].sum()), float(ranks.sum() / 2))
    p_value = _p_value(statistic, (ranks**2).sum() / 4, null if len(np.unique(ranks)) == n else None)
    return Tested(shift, p_value, statistic, effects.paired_rank_biserial(ranks, differences > 0, level))


def rank_sum(a: Array, b: Array, level: float) -> Tested:
    """Its statistic is Mann and Whitney's U for a."""
    a, b = np.sort(a.round(_DECIMALS)), np.sort(b.round(_DECIMALS))
    n, pairs = len(a) + len(b), len(a) * len(b)
    null = _rank_sum_null(len(a), len(b)) if max(len(a), len(b)) < _FEWEST_FOR_NORMAL else None
    outside = _n_outside(null, pairs / 2, pairs * (n + 1) / 12, level)
    shift = _shift(partial(_nth_sum, a, -b[::-1], is_triangle=False), pairs, outside, level, RANK_SUM, n)
    ranks = mid_ranks(np.append(a, b))
    if not np.ptp(ranks):
        return Tested(shift, np.nan)
    statistic = Statistic("U", float(ranks[: len(a)].sum() - len(a) * (len(a) + 1) / 2), pairs / 2)
    p_value = _p_value(statistic, pairs / n * ranks.var(ddof=1), null if len(np.unique(ranks)) == n else None)
    return Tested(shift, p_value, statistic, effects.rank_biserial(statistic.value / pairs, len(a), len(b), level))


@cache
def _signed_rank_null(n: int) -> Array:
    """The chance of each sum of positive ranks or less."""
    ways = np.zeros(n * (n + 1) // 2 + 1)
    ways[0] = 1
    for rank in range(1, n + 1):
        ways[rank:] = ways[rank:] + ways[:-rank]
    return np.cumsum(ways) / 2.0**n


@cache
def _rank_sum_null(n_a: int, n_b: int) -> Array:
    """The chance of each U or less. `ways[k, u]` counts how k values of a can be above u values of b in all."""
    ways = np.zeros((n_a + 1, n_a * n_b + 1))
    ways[:, 0] = 1
    for above in range(1, n_b + 1):
        for k in range(1, n_a + 1):
            ways[k, above:] += ways[k - 1, :-above]
    return np.asarray(np.cumsum(ways[-1]) / ways[-1].sum())


def _p_value(statistic: Statistic, variance: float, null: Array | None) -> float:
    distance = abs(statistic.value - statistic.centre)
    if null is not None:
        return min(1.0, 2 * float(null[round(statistic.centre - distance)]))
    return float(two_sided_p(max(0, distance - 0.5) / math.sqrt(variance)))


def _n_outside(null: Array | None, centre: float, variance: float, level: float) -> int:
    """How many values of the statistic the test rejects in each tail, were there no ties."""
    if null is not None:
        return int(np.searchsorted(null, (1 - level) / 2))
    return max(0, math.floor(centre + 0.5 - z_quantile(level) * math.sqrt(variance)))


def _shift(nth: Callable[[int], float], count: int, outside: int, level: float, method: str, n: int) -> Estimate:
    """The median of the pairs' values, and the two between which the test accepts."""
    value = (nth((count + 1) // 2) + nth(count // 2 + 1)) / 2
    if not outside or nth(1) == nth(count):
        return without_interval(value, level, method, n, NO_SPREAD if outside else TOO_FEW)
    return Estimate(value, nth(outside), nth(count + 1 - outside), level, method, n)


def _nth_sum(a: Array, b: Array, rank: int, *, is_triangle: bool) -> float:
    """The sum of this rank, from 1, among all a[i] + b[j] or those with i ≤ j. Both are sorted.

    Bisection needs no table of the pairs, which a log's many people would make too large.
    """
    skipped = np.arange(len(a)) if is_triangle else np.zeros(len(a), np.intp)

    def reached(limit: float) -> Array:
        return np.asarray(np.maximum(np.searchsorted(b, limit - a, "right"), skipped))

    low, high = a[0] + b[0] - 1, a[-1] + b[-1] + 1
    while high - low > 10.0**-_DECIMALS / 4 and low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if (reached(middle) - skipped).sum() >= rank else (middle, high)
    has_any = (last := reached(high)) > skipped
    return round(float(np.max(a[has_any] + b[last[has_any] - 1])), _DECIMALS + 1) + 0.0
