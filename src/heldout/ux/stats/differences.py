"""Two conditions, a minus b, each with an interval and a p-value."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.binomial import exact_mcnemar
from heldout.inference.quantiles import two_sided_p, z_quantile
from heldout.ux.stats import effects
from heldout.ux.stats.intervals import standard_error, t_interval, within

PAIRED_T, WELCH_T, N_MINUS_ONE, MCNEMAR = "paired t", "Welch's t", "N-1 test", "mid-p McNemar"


class Statistic(NamedTuple):
    """`centre` is its value when neither condition leads."""

    name: str
    value: float
    centre: float = 0.0
    df: float | None = None

    def reversed(self) -> Self:
        return self._replace(value=2 * self.centre - self.value)

    def __str__(self) -> str:
        if self.df is None:
            return f"{self.name} = {self.value:,.1f}".removesuffix(".0")
        return f"{self.name}({round(self.df, 1):.10g}) = {self.value:z.2f}"


class Tested(NamedTuple):
    difference: Estimate
    p_value: float
    statistic: Statistic | None = None
    effect: effects.Effect | None = None


def _t_test(found: Estimate, error: float, df: float, effect: Callable[[float], effects.Effect]) -> Tested:
    if np.isnan(found.low):
        return Tested(found, np.nan)
    t = found.value / error
    return Tested(found, float(two_sided_p(t, df)), Statistic("t", t, df=df), effect(t))


def paired_t(a: Array, b: Array, level: float) -> Tested:
    n, error = len(a), standard_error(a - b)
    found = t_interval(float(np.mean(a - b)), error, n - 1, level, PAIRED_T, n)
    return _t_test(found, error, n - 1, lambda t: effects.d_z(t, n, level))


def welch_t(a: Array, b: Array, level: float) -> Tested:
    variances = np.array([standard_error(a), standard_error(b)]) ** 2
    with np.errstate(invalid="ignore", divide="ignore"):
        df = float(variances.sum() ** 2 / (variances**2 / [len(a) - 1, len(b) - 1]).sum())
    error = float(np.sqrt(variances.sum()))
    found = t_interval(a.mean() - b.mean(), error, df if error else 1, level, WELCH_T, len(a) + len(b))
    return _t_test(found, error, df, lambda _: effects.hedges_g(a, b, error, df, level))


def _rate_difference(value: float, centre: float, variance: float, level: float, method: str, n: int) -> Estimate:
    half = z_quantile(level) * np.sqrt(variance)
    return within(Estimate(float(value), centre - half, centre + half, level, method, n), (-1, 1))


def n_minus_one(a: Array, b: Array, level: float) -> Tested:
    """Two rates of different people: Campbell's N−1 test, with Agresti and Caffo's adjusted Wald interval."""
    hits, trials = np.array([a.sum(), b.sum()]), np.array([len(a), len(b)])
    n, value = int(trials.sum()), a.mean() - b.mean()
    pooled = hits.sum() / n
    null_variance = pooled * (1 - pooled) * (1 / trials).sum() * n / (n - 1)
    p_value = float(two_sided_p(value / np.sqrt(null_variance))) if null_variance else 1.0
    added = z_quantile(level) ** 2 / 4
    rates = (hits + added) / (trials + 2 * added)
    variance = (rates * (1 - rates) / (trials + 2 * added)).sum()
    return Tested(_rate_difference(value, rates[0] - rates[1], variance, level, N_MINUS_ONE, n), p_value)


def mid_p_mcnemar(a: Array, b: Array, level: float) -> Tested:
    """Two rates of the same people: McNemar's mid-p test, with Agresti and Min's adjusted Wald interval."""
    only_a, only_b = np.count_nonzero([a > b, b > a], axis=1)
    discordant = only_a + only_b
    observed = np.exp(-special.betaln(only_a + 1, only_b + 1) - np.log(discordant + 1) - discordant * np.log(2))
    p_value = 1 - observed / 2 if only_a == only_b else exact_mcnemar(only_a, only_b) - observed
    added = z_quantile(level) ** 2 / 8
    trials = len(a) + 4 * added
    centre = (only_a - only_b) / trials
    variance = ((discordant + 2 * added) / trials - centre**2) / trials
    found = _rate_difference(float(np.mean(a - b)), centre, variance, level, MCNEMAR, len(a))
    return Tested(found, float(p_value) if discordant else 1.0)
