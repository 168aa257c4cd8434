"""The method of variance estimates recovery (Donner and Zou, 2012): a difference's margins from those of its parts."""

from typing import NamedTuple, Self

import numpy as np

from heldout.arrays import Array
from heldout.inference.quantiles import t_quantile, two_sided_p


class Margined(NamedTuple):
    """A value, and the margins below and above it."""

    value: Array
    down: Array
    up: Array

    @classmethod
    def between(cls, value: Array, low: Array, high: Array) -> Self:
        return cls(value, value - low, high - value)

    def towards(self, margin: Array, share: Array) -> "Margined":
        down, up = (np.where(share > 0, own + share * (margin - own), own) for own in (self.down, self.up))
        return Margined(self.value, down, up)


def recovered_margin(first: Array, second: Array, correlation: Array) -> Array:
    return np.asarray(np.sqrt((first - second) ** 2 + 2 * (1 - correlation) * first * second))


def recovered_difference(
    a: Margined, b: Margined, correlation: Array, df: Array | float, level: float
) -> tuple[Array, Array, Array, Array]:
    """a minus b, its two ends and its p-value."""
    gap = a.value - b.value
    below, above = recovered_margin(a.down, b.up, correlation), recovered_margin(a.up, b.down, correlation)
    with np.errstate(invalid="ignore", divide="ignore"):  # a margin may be 0 or infinite
        statistic = t_quantile(level, df) * gap / np.where(gap > 0, below, above)
    p_value = np.where(np.isnan(below + above), np.nan, np.where(gap == 0, 1, two_sided_p(statistic, df)))
    return gap, gap - below, gap + above, p_value
