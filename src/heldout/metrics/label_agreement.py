"""Agreement of predicted labels with the truth, beyond chance."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.plain import of_labels
from heldout.metrics.tallies.confusion import Margins, without_rounding

__all__ = ["kappa", "mcc"]

_AGREEMENT = LabelMetric(best="high", bounds=(-1, 1), per_class=False)


def _beyond_chance(c: Margins, first: Array, second: Array) -> Array:
    """n² less the number of pairs on which two labellings agree by chance. It is exactly 0 for a single class."""
    return c.over_classes(first * without_rounding(c.n - second, c.n))


def _covariance(c: Margins) -> Array:
    return c.over_classes(c.tp * c.n - c.actual * c.predicted)


@of_labels(
    replace(
        _AGREEMENT,
        title="MCC",
        undefined="the truth or the predictions hold only one class",
        meaning="1 is perfect, and 0 is guessing",
    )
)
def mcc(c: Margins) -> Array:
    """Matthews correlation between truth and prediction.

    Notes
    -----
    For two classes, MCC = (TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN)).

    For any number, it is (c·n − Σ t·p) / √((n² − Σ t²)(n² − Σ p²)), where c of the n rows are right, and t and
    p are each class's true and predicted counts. It lies from −1 to 1, and chance is 0. It takes no `average`.
    It is undefined if the truth or the predictions hold only one class, where scikit-learn gives 0.

    In an `Evaluation`, it gets an extended Wilson interval by default, and models are compared by a paired z test.

    References
    ----------
    .. [1] Matthews, B. W. (1975). Comparison of the predicted and observed secondary structure of T4 phage
       lysozyme. Biochimica et Biophysica Acta 405(2), 442-451.
    .. [2] Gorodkin, J. (2004). Comparing two K-category assignments by a K-category correlation coefficient.
       Computational Biology and Chemistry 28(5-6), 367-374.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.mcc([1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0])  # (3·3 − 1·1) / √(4·4·4·4)
    0.5
    """
    spreads = _beyond_chance(c, c.actual, c.actual) * _beyond_chance(c, c.predicted, c.predicted)
    return ratio(_covariance(c), np.sqrt(np.abs(spreads)))


@of_labels(
    replace(
        _AGREEMENT,
        title="Cohen's kappa",
        undefined="only one class occurs",
        meaning="agreement beyond chance; 1 is perfect",
    )
)
def kappa(c: Margins) -> Array:
    """Cohen's kappa: agreement beyond chance.

    Notes
    -----
    kappa = (accuracy − e) / (1 − e), where e = Σ t·p / n² is the accuracy expected by chance, from each class's
    true and predicted counts t and p. It is 1 for full agreement and 0 for chance. All mistakes count alike,
    also between ordered classes, and it takes no `average`. It is undefined if the truth and the predictions
    all hold one and the same class.

    In an `Evaluation`, it gets an extended Wilson interval by default, and models are compared by a paired z test.

    References
    ----------
    .. [1] Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological
       Measurement 20(1), 37-46.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.kappa([1, 1, 0, 0], [1, 0, 0, 0])  # (0.75 − 0.5) / (1 − 0.5)
    0.5
    """
    return ratio(_covariance(c), _beyond_chance(c, c.actual, c.predicted))
