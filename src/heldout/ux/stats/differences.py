"""Two conditions, a minus b, each with an interval and a p-value."""

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.binomial import exact_mcnemar
from heldout.inference.quantiles import two_sided_p, z_quantile
from heldout.ux.stats.intervals import standard_error, t_interval, within

Tested = tuple[Estimate, float]


def _t_test(value: float, error: float, df: float, level: float, method: str, n: int) -> Tested:
    found = t_interval(value, error, df, level, method, n)
    return found, np.nan if np.isnan(found.low) else float(two_sided_p(value / error, df))


def paired_t(a: Array, b: Array, level: float) -> Tested:
    return _t_test(float(np.mean(a - b)), standard_error(a - b), len(a) - 1, level, "paired t", len(a))


def welch_t(a: Array, b: Array, level: float) -> Tested:
    variances = np.array([standard_error(a), standard_error(b)]) ** 2
    with np.errstate(invalid="ignore", divide="ignore"):
        df = variances.sum() ** 2 / (variances**2 / [len(a) - 1, len(b) - 1]).sum()
    df = 1 if variances.sum() == 0 else df
    return _t_test(a.mean() - b.mean(), np.sqrt(variances.sum()), df, level, "Welch's t", len(a) + len(b))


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
    return _rate_difference(value, rates[0] - rates[1], variance, level, "N-1 test", n), p_value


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
    found = _rate_difference(float(np.mean(a - b)), centre, variance, level, "mid-p McNemar", len(a))
    return found, float(p_value) if discordant else 1.0
