"""Wilson's interval, extended to metrics of labels and rankings that are not a single proportion."""

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import z_quantile
from heldout.inference.spread import independent_variance


def delong_variance(stat: Linearized) -> Array:
    """DeLong, DeLong and Clarke-Pearson (1988). Undefined with a single row of either class."""
    squares = stat.metric.squares_by_class(stat.tallies)
    if squares is None:
        return stat.variance
    positive = stat.task.positive or 0
    sizes = stat.tallies.class_totals("rows").T[[positive, 1 - positive]]
    unbiased = squares * ratio(sizes, sizes.round(6) - 1)
    return independent_variance(stat.sampling, stat.tallies, unbiased.sum(axis=0))


def bounded_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """Wilson's formula holds the variance, and 1 / n for what one mistake does. Here each is the metric's own.

    The interval holds those around the value and around its bias-corrected form.
    """
    variance = (delong_variance(stat) if stat.is_two_class_auc else stat.variance) * inflation.factor
    z, (least, most) = z_quantile(level), stat.metric.bounds
    span, mistake = most - least, z**2 * stat.mistake
    if not np.isfinite(span):  # the score interval of a count, on both sides
        unseen = mistake * np.maximum(inflation.factor, inflation.of_unseen)
        margin = unseen / 2 + np.sqrt(z**2 * variance + unseen**2 / 4)
        return value - margin, value + margin
    shares = ((np.array([value, value - stat.bias]) - least) / span).clip(0, 1)
    squared_margin, mistake = z**2 * variance / span**2, mistake / span
    # Groups and weights make mistakes come in clumps, but no larger than the variance shows.
    clump = np.fmin(mistake * inflation.factor, np.nan_to_num(ratio(squared_margin, shares[0] * (1 - shares[0]))))
    low, high = _wilson(shares, squared_margin, np.maximum(mistake * inflation.of_unseen, clump))
    return least + span * low, least + span * high


def _wilson(shares: Array, squared_margin: Array, unseen: Array) -> Ends:
    """`unseen` is Wilson's z² / n, which pulls the interval towards ½.

    The variance may show that mistakes are smaller than that, so the weaker pull that it implies is tried too. Far from
    both bounds, such a small variance rather means that a few rows happened to agree, and the margin makes up for it.
    """
    binomial = shares[0] * (1 - shares[0])
    pulls = np.array([unseen, np.fmin(unseen, ratio(squared_margin, binomial))])[:, None]
    half = np.sqrt(squared_margin + (unseen / 2 + 2 * binomial * (unseen - pulls)) ** 2)
    lows, highs = (shares + pulls / 2 - half) / (1 + pulls), (shares + pulls / 2 + half) / (1 + pulls)
    return lows.min(axis=(0, 1)), highs.max(axis=(0, 1))
