"""Critical values and root finding for two-sided intervals."""

from collections.abc import Callable

import numpy as np

from heldout import special
from heldout.arrays import Array

_HALVINGS = 44


def z_quantile(level: float) -> float:
    return float(special.ndtri((1 + level) / 2))


def t_quantile(level: float, df: Array | float) -> Array:
    """NaN without any degree of freedom."""
    return np.asarray(special.stdtrit(np.where(df > 0, df, np.nan), (1 + level) / 2))


def t_over_z(level: float, df: Array) -> Array:
    """How much wider an interval gets because a variance from few units is uncertain itself."""
    return t_quantile(level, df) / z_quantile(level)


def two_sided_p(statistic: Array | float, df: Array | float = np.inf) -> Array:
    return np.asarray(2 * special.stdtr(np.where(df > 0, df, np.nan), -np.abs(statistic)))


def invert(accepts: Callable[[Array], Array], estimate: Array, bounds: tuple[float, float]) -> tuple[Array, Array]:
    """The ends of the stretch around the estimate where a test accepts, by bisection."""
    inside = np.array([estimate, estimate], dtype=np.float64)
    step = np.array([bounds[0] - estimate, bounds[1] - estimate])
    for _ in range(_HALVINGS):
        step /= 2
        inside += step * accepts(inside + step)
    return inside[0], inside[1]
