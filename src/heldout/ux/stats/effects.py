"""Effect sizes, each with its interval."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.binomial import wilson
from heldout.inference.quantiles import invert, z_quantile

D_Z, HEDGES_G, RANK_BISERIAL = "d_z", "Hedges' g", "rank-biserial r"
NONCENTRAL, NONCENTRAL_WELCH = "noncentral t", "noncentral t, with Welch's error"
WILSON, NEWCOMBE = "Wilson, on the effective number of pairs", "Newcombe's score"


class Effect(NamedTuple):
    name: str
    size: Estimate

    def reversed(self) -> Self:
        found = self.size
        return self._replace(size=replace(found, value=-found.value, low=-found.high, high=-found.low))


def _noncentralities(t: float, df: float, level: float) -> Array:
    """Those under which the t that was seen lies in neither tail (Steiger and Fouladi, 1997)."""

    def accepts(shift: Array) -> Array:
        return np.asarray(np.abs(special.nctdtr(df, shift, t) - 0.5) <= level / 2)

    reach = 8 + 8 * abs(t) / np.sqrt(df)
    return np.array(invert(accepts, np.array(t), (t - reach, t + reach)))


def d_z(t: float, n: int, level: float) -> Effect:
    """The mean of n paired differences over their standard deviation, from their t statistic."""
    low, high = (_noncentralities(t, n - 1, level) / np.sqrt(n)).tolist()
    return Effect(D_Z, Estimate(float(t / np.sqrt(n)), low, high, level, NONCENTRAL, n))


def hedges_g(a: Array, b: Array, error: float, df: float, level: float) -> Effect:
    """The difference over the pooled standard deviation, without its small-sample bias.

    `error` and `df` are Welch's. Student's would cover too seldom where the smaller group has the wider spread.
    """
    n, difference = len(a) + len(b), float(a.mean() - b.mean())
    pooled = np.sqrt((len(a) * a.var() + len(b) * b.var()) / (n - 2))
    unbiased = np.exp(special.gammaln((n - 2) / 2) - special.gammaln((n - 3) / 2)) / np.sqrt((n - 2) / 2)
    low, high = (_noncentralities(difference / error, df, level) * error / pooled).tolist()
    return Effect(HEDGES_G, Estimate(float(unbiased * difference / pooled), low, high, level, NONCENTRAL_WELCH, n))


def _as_correlation(shares: Array, level: float, method: str, n: int) -> Effect:
    value, low, high = (2 * shares - 1).tolist()
    return Effect(RANK_BISERIAL, Estimate(value, low, high, level, method, n))


def paired_rank_biserial(ranks: Array, is_positive: Array, level: float) -> Effect:
    """The share of the ranks that favour a, less the share that favour b (Kerby, 2014).

    The first is a weighted proportion, so Wilson's interval applies, and stays open where everyone agrees.
    """
    share = ranks[is_positive].sum() / ranks.sum()
    ends = wilson(share, ranks.sum() ** 2 / (ranks**2).sum(), level)
    return _as_correlation(np.array([share, *ends]), level, WILSON, len(ranks))


def rank_biserial(share: float, n_a: int, n_b: int, level: float) -> Effect:
    """From the share of pairs in which a is higher, with Newcombe's (2006) fifth interval for that share."""
    others, z = (n_a + n_b) / 2 - 1, z_quantile(level)

    def accepts(true: Array) -> Array:
        variance = true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true))) / (n_a * n_b)
        return np.asarray((share - true) ** 2 <= z**2 * variance)

    return _as_correlation(np.array([share, *invert(accepts, np.array(share), (0, 1))]), level, NEWCOMBE, n_a + n_b)
