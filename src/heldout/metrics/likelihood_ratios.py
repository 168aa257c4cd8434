"""Likelihood ratios: how far a test's result moves the odds."""

from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.metrics.plain import of_labels
from heldout.metrics.rates_kind import RatesMetric

__all__ = ["lr_negative", "lr_positive"]

_RATIO = RatesMetric(best="high", bounds=(0, np.inf), published_scale="log")


def _quotient(top: Array, bottom: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(top / bottom)


@of_labels(
    replace(
        _RATIO,
        title="positive likelihood ratio",
        meaning="a positive result multiplies the odds by it",
        undefined="no row was predicted positive",
    )
)
def lr_positive(tpr: Array, fpr: Array) -> Array:
    """Positive likelihood ratio: recall / (1 − specificity).

    Notes
    -----
    The odds of being positive after a positive result are LR+ times those before it, at any prevalence. 1 is
    useless, and higher is better. With true positives and no false one it is infinite, where scikit-learn gives
    NaN. It is for two classes, and takes no `average`.

    In an `Evaluation`, its interval combines Wilson's of both rates, so an infinite value has a lower end. Models
    are compared by a paired z test.

    References
    ----------
    .. [1] Simel, D. L., Samsa, G. P. and Matchar, D. B. (1991). Likelihood ratios with confidence: sample size
       estimation for diagnostic test studies. Journal of Clinical Epidemiology 44, 763-770.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.lr_positive([1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0])  # (1/2) / (1/4)
    2.0
    """
    return _quotient(tpr, fpr)


@of_labels(
    replace(
        _RATIO,
        best="low",
        title="negative likelihood ratio",
        meaning="a negative result multiplies the odds by it",
        undefined="no row was predicted negative",
    )
)
def lr_negative(tpr: Array, fpr: Array) -> Array:
    """Negative likelihood ratio: (1 − recall) / specificity.

    Notes
    -----
    The odds of being positive after a negative result are LR− times those before it, at any prevalence. 1 is
    useless, and 0 rules the class out. It is for two classes, and takes no `average`.

    In an `Evaluation`, its interval combines Wilson's of both rates, and models are compared by a paired z test.

    References
    ----------
    .. [1] Simel, D. L., Samsa, G. P. and Matchar, D. B. (1991). Likelihood ratios with confidence: sample size
       estimation for diagnostic test studies. Journal of Clinical Epidemiology 44, 763-770.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.lr_negative([1, 1, 1, 1, 0, 0], [1, 1, 1, 0, 1, 0])  # (1/4) / (1/2)
    0.5
    """
    return _quotient(1 - tpr, 1 - fpr)
