"""Intervals for one group of people. Each function takes one value for each independent unit."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.quantiles import t_over_z, t_quantile, z_quantile

Bounds = tuple[float, float]
UNBOUNDED = (-np.inf, np.inf)
T, T_ON_LOGS, WALD = "t", "geometric mean, t on logs", "adjusted Wald"
T_OR_WALD, GAMMA = "t, widened to adjusted Wald", "gamma, for clumped counts"
TOO_FEW, NO_SPREAD = "too few for an interval", "no spread, so no interval"
_LEAST_SPREAD = 1e-9
_FEW_EVENTS = 5
_MOST_JACKKNIFE_GROUPS = 200


def without_interval(value: float, level: float, method: str, n: int, why: str) -> Estimate:
    return Estimate(float(value), np.nan, np.nan, level, method, n, why)


def within(found: Estimate, bounds: Bounds) -> Estimate:
    low, high = np.clip([found.low, found.high], *bounds).tolist()
    return replace(found, low=low, high=high)


def t_interval(value: float, error: float, df: float, level: float, method: str, n: int) -> Estimate:
    """A sample without spread does not show that the population has none, so it gets no interval."""
    if not df > 0:
        return without_interval(value, level, method, n, TOO_FEW)
    if not error > _LEAST_SPREAD * max(1, abs(value)):
        return without_interval(value, level, method, n, NO_SPREAD)
    half = float(t_quantile(level, df) * error)
    return Estimate(float(value), float(value - half), float(value + half), level, method, n)


def t_margin(sd: float, n: int | Array, level: float) -> Array:
    """Half the width that a mean's interval is expected to have."""
    return np.asarray(t_quantile(level, n - 1) * sd / np.sqrt(n))


def standard_error(values: Array) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


class Descriptives(NamedTuple):
    n: int
    mean: float
    sd: float
    q1: float
    median: float
    q3: float


def described(values: Array) -> Descriptives:
    sd = standard_error(values) * len(values) ** 0.5
    return Descriptives(len(values), float(values.mean()), sd, *np.quantile(values, [0.25, 0.5, 0.75]).tolist())


def mean(values: Array, level: float, method: str = T) -> Estimate:
    if not len(values):
        return without_interval(np.nan, level, method, 0, "no values")
    return t_interval(values.mean(), standard_error(values), len(values) - 1, level, method, len(values))


def exponential(found: Estimate) -> Estimate:
    """From logs back to a geometric mean or a ratio."""
    value, low, high = np.exp([found.value, found.low, found.high]).tolist()
    return replace(found, value=value, low=low, high=high)


def adjusted_wald(hits: float, trials: int, level: float) -> Estimate:
    """Agresti and Coull's interval.

    >>> print(adjusted_wald(4, 5, 0.95))
    0.800 (95% CI 0.360 to 0.980)
    """
    if not trials:
        return without_interval(np.nan, level, WALD, 0, "no values")
    z = z_quantile(level)
    centre = (hits + z**2 / 2) / (trials + z**2)
    half = z * np.sqrt(centre * (1 - centre) / (trials + z**2))
    return within(Estimate(float(hits / trials), centre - half, centre + half, level, WALD, trials), (0, 1))


def mean_rate(rates: Array, attempts: int, level: float) -> Estimate:
    """The mean of the units' success rates, which rest on so many attempts in all."""
    found = mean(rates, level)
    if attempts == len(rates) or (len(rates) > 1 and np.isnan(found.low)):
        return adjusted_wald(rates.sum(), len(rates), level)
    if len(rates) < 2 or min(found.value, 1 - found.value) * attempts >= _FEW_EVENTS:
        return within(found, (0, 1))
    # A handful of failures says little about how people differ, and t alone would be too narrow.
    floor = adjusted_wald(found.value * attempts, attempts, level)
    low, high = min(found.low, floor.low), max(found.high, floor.high)
    return within(replace(found, low=low, high=high, method=T_OR_WALD), (0, 1))


def mean_count(means: Array, attempts: int, level: float) -> Estimate:
    """The mean of the units' mean counts, which are skewed: the gamma interval of Fay and Feuer (1997).

    It is Poisson's exact one, for events that come in clumps of the size that the spread between units shows.
    """
    if len(means) < 2:
        return mean(means, level)
    value, variance = float(means.mean()), (standard_error(means) * t_over_z(level, np.array(len(means) - 1))) ** 2
    clump = max(float(variance) / value if value else 0, 1 / attempts)
    low = special.gammaincinv(value / clump, (1 - level) / 2) if value else 0.0
    high = special.gammaincinv(value / clump + 1, (1 + level) / 2)
    return Estimate(value, float(low * clump), float(high * clump), level, GAMMA, len(means))


def jackknife(statistic: Callable[[Array], float], rows: Array, level: float, method: str) -> Estimate:
    """A statistic of a matrix, with the interval from leaving out each row, or each of 200 groups of rows."""
    groups = min(len(rows), _MOST_JACKKNIFE_GROUPS)
    with np.errstate(invalid="ignore", divide="ignore"):
        value = statistic(rows) if len(rows) > 1 else np.nan
        if np.isnan(value):
            return without_interval(value, level, method, len(rows), "too few values, or no spread")
        if len(rows) < 3:
            return without_interval(value, level, method, len(rows), TOO_FEW)
        group = np.random.default_rng(0).permutation(len(rows)) % groups
        partial = np.array([statistic(rows[group != left_out]) for left_out in range(groups)])
    return t_interval(value, float(np.sqrt((groups - 1) * partial.var())), groups - 1, level, method, len(rows))
