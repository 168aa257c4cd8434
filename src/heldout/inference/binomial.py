"""Intervals and tests for proportions. Counts may be fractional."""

import numpy as np

from heldout import special
from heldout.arrays import Array, ratio
from heldout.inference.mover import recovered_margin
from heldout.inference.quantiles import invert, z_quantile

Ends = tuple[Array, Array]
_FEW_EVENTS = 3 + 1e-9


def wilson(share: Array, trials: Array | float, level: float) -> Ends:
    return wilson_at(share, ratio(z_quantile(level) ** 2, trials))


def wilson_at(share: Array, pseudo: Array) -> Ends:
    """`pseudo` is z² over the trials."""
    centre = (share + pseudo / 2) / (1 + pseudo)
    half = np.sqrt(pseudo * np.clip(share * (1 - share), 0, None) + pseudo**2 / 4) / (1 + pseudo)
    return np.minimum(centre - half, share).clip(min=0), np.maximum(centre + half, share).clip(max=1)


def guarded_wilson(share: Array, trials: Array, level: float) -> Ends:
    """Wilson's interval with Brown, Cai and DasGupta's Poisson bound for one to three hits or misses."""
    low, high = wilson(share, trials, level)

    def poisson_bound(events: Array) -> Array:
        few = (events > 0) & (events <= _FEW_EVENTS)
        if not few.any():
            return np.ones_like(events)
        bound = special.gammaincinv(np.where(few, events, 1), 1 - level)
        return np.where(few, ratio(bound, trials), 1)

    hits, misses = share * trials, (1 - share) * trials
    return np.minimum(low, poisson_bound(hits)), np.maximum(high, 1 - poisson_bound(misses))


def weighted_difference(gains: Array, losses: Array, price: Array | float, trials: Array | float, level: float) -> Ends:
    """For gains − price × losses, two shares of the same trials, from the ends of each by MOVER."""
    shares, trials = np.array([gains, losses]), np.broadcast_to(trials, np.shape(gains))
    low, high = guarded_wilson(shares, trials, level)
    correlation = -np.sqrt(np.nan_to_num(ratio(gains * losses, (1 - gains) * (1 - losses))).clip(0, 1))
    below = recovered_margin(gains - low[0], price * (high[1] - losses), correlation)
    above = recovered_margin(high[0] - gains, price * (losses - low[1]), correlation)
    return gains - price * losses - below, gains - price * losses + above


def clopper_pearson(share: Array, trials: Array, level: float) -> Ends:
    hits = np.clip(share * trials, 0, trials)
    low = special.betaincinv(hits, trials - hits + 1, (1 - level) / 2)
    high = special.betaincinv(hits + 1, trials - hits, (1 + level) / 2)
    return np.where(hits < 1e-9, 0.0, low), np.where(trials - hits < 1e-9, 1.0, high)


def tango(only_a: Array, only_b: Array, trials: Array, level: float) -> tuple[Array, Array, Array]:
    """Tango's interval for a difference of paired proportions, and the statistic of McNemar's score test."""
    z = z_quantile(level)

    def accepts(difference: Array) -> Array:
        linear = (2 * trials - only_a + only_b) * difference - only_a - only_b
        root = np.sqrt(np.abs(linear**2 + 8 * trials * only_b * difference * (1 - difference)))
        variance = (root - linear) / 2 + trials * difference * (1 - difference)
        return np.asarray((only_a - only_b - trials * difference) ** 2 <= z**2 * variance)

    gap, discordant = only_a - only_b, only_a + only_b
    statistic = np.where(discordant == 0, 0, ratio(gap, np.sqrt(discordant)))
    return *invert(accepts, ratio(gap, trials), (-1, 1)), statistic


def exact_mcnemar(only_a: Array, only_b: Array) -> Array:
    """The two-sided binomial p-value of the rows on which two models differ."""
    fewer, more = np.minimum(only_a, only_b), np.maximum(only_a, only_b)
    return np.where(more == 0, 1.0, np.minimum(1, 2 * special.betainc(more, fewer + 1, 0.5)))
