"""A pointwise confidence band for a ROC curve."""

import numpy as np

from heldout.arrays import Array
from heldout.inference.binomial import wilson

_RATES = np.linspace(0, 1, 201)
_ANGLES = np.linspace(0, np.pi / 2, 9)[:, None]


def band_around(fpr: Array, tpr: Array, negatives: float, positives: float, level: float) -> tuple[Array, Array, Array]:
    """The outline of the ellipses that Wilson's intervals of both rates span around each point of the curve.

    Its height is then that of the usual variance, var(TPR) + slope² var(FPR), with no slope to estimate.
    """
    along = np.linspace(0, 2, 400)  # tied scores leave long straight stretches
    x, y = np.interp(along, fpr + tpr, fpr), np.interp(along, fpr + tpr, tpr)
    left, right = wilson(x, negatives, level)
    low, high = wilson(y, positives, level)
    lowest = 1 - _highest(1 - x, 1 - y, 1 - right, 1 - low)[::-1]
    return _RATES, lowest, _highest(x, y, left, high)


def _highest(x: Array, y: Array, left: Array, high: Array) -> Array:
    """At each rate, the highest that the ellipses reach there or before, as a ROC curve never falls."""
    xs = (x + (left - x) * np.cos(_ANGLES)).ravel()
    ys = (y + (high - y) * np.sin(_ANGLES)).ravel()
    order = np.argsort(xs)
    return np.interp(_RATES, xs[order], np.maximum.accumulate(ys[order]))
