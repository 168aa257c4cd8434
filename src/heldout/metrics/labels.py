"""Metrics of predicted labels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.hints import Label
from heldout.metrics.base import Metric
from heldout.metrics.label_kind import LabelMetric, Proportion
from heldout.metrics.names import FAMILIES, REGISTRY
from heldout.metrics.plain import Averaging, of_labels, value_of
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.entries import Entries

__all__ = ["accuracy", "balanced_accuracy", "error_rate", "f1", "fbeta", "kappa", "mcc", "npv"]
__all__ += ["ppv", "precision", "recall", "selection_rate", "sensitivity", "tpr", "true_positive_rate"]
__all__ += ["false_positive_rate", "fpr", "specificity", "tnr", "true_negative_rate"]

_SHARE = LabelMetric(best="high", bounds=(0, 1))
_OF_ALL_ROWS = replace(_SHARE, per_class=False, test="mcnemar")
_OF_POSITIVES = replace(_SHARE, test="mcnemar", undefined="no row is of that class")
_OF_NEGATIVES = replace(_SHARE, test="mcnemar", undefined="every row is of that class")
_AGREEMENT = LabelMetric(best="high", bounds=(-1, 1), per_class=False)


def _chance_accuracy(entries: Entries, share: Array) -> float:
    size, predicted = len(entries.task.classes), np.asarray(entries.predicted)
    return float(np.bincount(entries.truth, share, size) @ np.bincount(predicted, share, size))


@of_labels(replace(_OF_ALL_ROWS, no_information=_chance_accuracy, meaning="share of predictions that are right"))
def accuracy(c: Margins) -> Proportion:
    """Share of the rows that were labelled rightly.

    Notes
    -----
    accuracy = right rows / all rows, which for two classes is (TP + TN) / n. It covers all classes together, so
    it takes no `average`. With a rare class, always predicting the common one scores high: see
    `balanced_accuracy`.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by McNemar's score test
    with Tango's interval.

    References
    ----------
    .. [1] Sokolova, M. and Lapalme, G. (2009). A systematic analysis of performance measures for classification
       tasks. Information Processing & Management 45(4), 427-437.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.accuracy(["cat", "dog", "dog", "fox"], ["cat", "dog", "cat", "fox"])  # 3 of 4
    0.75
    """
    return Proportion(c.over_classes(c.tp), c.n)


@of_labels(
    replace(
        _OF_ALL_ROWS,
        best="low",
        no_information=lambda *pairings: 1 - _chance_accuracy(*pairings),
        title="error rate",
        meaning="share of predictions that are wrong",
    )
)
def error_rate(c: Margins) -> Proportion:
    """Share of the rows that were labelled wrongly.

    Notes
    -----
    error rate = wrong rows / all rows = 1 − accuracy. Lower is better. It covers all classes together, so it
    takes no `average`.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by McNemar's score test
    with Tango's interval.

    References
    ----------
    .. [1] Sokolova, M. and Lapalme, G. (2009). A systematic analysis of performance measures for classification
       tasks. Information Processing & Management 45(4), 427-437.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.error_rate(["cat", "dog", "dog", "fox"], ["cat", "dog", "cat", "fox"])  # 1 of 4
    0.25
    """
    return Proportion(c.over_classes(c.fn), c.n)


@of_labels(
    replace(
        _SHARE,
        average="macro",
        true_classes_only=True,
        has_known_chance=True,
        title="balanced accuracy",
        meaning="accuracy if all classes count alike",
    )
)
def balanced_accuracy(c: Margins) -> Array:
    """Mean recall over the classes that occur.

    Notes
    -----
    The mean of TP / (TP + FN) over the K classes in `y_true`, which for two classes is (recall + specificity) /
    2. Guessing scores 1 / K, whatever the classes' sizes. A class with no row in `y_true` is left out, with a
    warning. It is an average already, so it takes no `average`.

    In an `Evaluation`, it gets an extended Wilson interval by default, and models are compared by a paired z test.

    References
    ----------
    .. [1] Brodersen, K. H., Ong, C. S., Stephan, K. E. and Buhmann, J. M. (2010). The balanced accuracy and its
       posterior distribution. Proceedings of the 20th International Conference on Pattern Recognition,
       3121-3124.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.balanced_accuracy([1, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0])  # (1/2 + 4/4) / 2
    0.75
    """
    return ratio(c.tp, c.actual)


@of_labels(
    replace(
        _SHARE,
        aliases=("ppv",),
        undefined="no row was predicted to be of that class",
        meaning="share of positive calls that are right",
    )
)
def precision(c: Margins) -> Proportion:
    """Share of the predicted positives that are right.

    Notes
    -----
    precision = TP / (TP + FP). It is undefined if no row was predicted positive. It is also called the positive
    predictive value: `ppv` is the same function.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by a paired z test. An average
    over classes gets an extended Wilson interval.

    References
    ----------
    .. [1] Altman, D. G. and Bland, J. M. (1994). Diagnostic tests 2: predictive values. BMJ 309, 102.
    .. [2] Sokolova, M. and Lapalme, G. (2009). A systematic analysis of performance measures for classification
       tasks. Information Processing & Management 45(4), 427-437.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.precision([1, 1, 1, 0, 0], [1, 1, 1, 1, 0])  # 3 of the 4 predicted positives
    0.75
    >>> metrics.precision(["cat", "dog", "dog", "fox"], ["cat", "dog", "fox", "fox"], average="weighted")
    0.875
    """
    return Proportion(c.tp, c.predicted)


@of_labels(
    replace(
        _OF_POSITIVES,
        aliases=("sensitivity", "true_positive_rate", "tpr"),
        meaning="share of real positives that it finds",
    )
)
def recall(c: Margins) -> Proportion:
    """Share of the actual positives that were found.

    Notes
    -----
    recall = TP / (TP + FN). It is undefined if no row is positive. `sensitivity`, `true_positive_rate` and
    `tpr` are the same function.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by McNemar's score test with
    Tango's interval. An average over classes gets an extended Wilson interval and a paired z test.

    References
    ----------
    .. [1] Altman, D. G. and Bland, J. M. (1994). Diagnostic tests 1: sensitivity and specificity. BMJ 308,
       1552.
    .. [2] Sokolova, M. and Lapalme, G. (2009). A systematic analysis of performance measures for classification
       tasks. Information Processing & Management 45(4), 427-437.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.recall([1, 1, 1, 1, 0], [1, 1, 1, 0, 0])  # 3 of the 4 positives
    0.75
    >>> metrics.sensitivity(["ill", "ill", "well"], ["ill", "well", "well"], pos_label="ill")
    0.5
    """
    return Proportion(c.tp, c.actual)


@of_labels(
    replace(_OF_NEGATIVES, aliases=("true_negative_rate", "tnr"), meaning="share of real negatives that it clears")
)
def specificity(c: Margins) -> Proportion:
    """Share of the actual negatives that were cleared.

    Notes
    -----
    specificity = TN / (TN + FP). It is undefined if no row is negative. `true_negative_rate` and `tnr` are the
    same function.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by McNemar's score test with
    Tango's interval. An average over classes gets an extended Wilson interval and a paired z test.

    References
    ----------
    .. [1] Altman, D. G. and Bland, J. M. (1994). Diagnostic tests 1: sensitivity and specificity. BMJ 308,
       1552.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.specificity([1, 0, 0, 0, 0], [1, 1, 0, 0, 0])  # 3 of the 4 negatives
    0.75
    """
    return Proportion(c.tn, c.tn + c.fp)


@of_labels(
    replace(
        _OF_NEGATIVES,
        best="low",
        aliases=("fpr",),
        title="false positive rate",
        meaning="share of real negatives that it flags",
    )
)
def false_positive_rate(c: Margins) -> Proportion:
    """Share of the actual negatives that were called positive: 1 − specificity.

    Notes
    -----
    false positive rate = FP / (FP + TN). Lower is better. It is undefined if no row is negative. `fpr` is the
    same function.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 1.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by McNemar's score test with
    Tango's interval. An average over classes gets an extended Wilson interval and a paired z test.

    References
    ----------
    .. [1] Fawcett, T. (2006). An introduction to ROC analysis. Pattern Recognition Letters 27(8), 861-874.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.false_positive_rate([1, 0, 0, 0, 0], [1, 1, 0, 0, 0])  # 1 of the 4 negatives
    0.25
    """
    return Proportion(c.fp, c.tn + c.fp)


@of_labels(
    replace(
        _SHARE,
        title="NPV",
        undefined="no row was called negative",
        meaning="share of negative calls that are right",
    )
)
def npv(c: Margins) -> Proportion:
    """Share of the predicted negatives that are right.

    Notes
    -----
    The negative predictive value is TN / (TN + FN). It is undefined if no row was predicted negative.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by a paired z test. An average
    over classes gets an extended Wilson interval.

    References
    ----------
    .. [1] Altman, D. G. and Bland, J. M. (1994). Diagnostic tests 2: predictive values. BMJ 309, 102.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.npv([1, 1, 0, 0, 0], [1, 0, 0, 0, 0])  # 3 of the 4 predicted negatives
    0.75
    """
    return Proportion(c.tn, c.tn + c.fn)


sensitivity = true_positive_rate = tpr = recall
true_negative_rate = tnr = specificity
fpr, ppv = false_positive_rate, precision


@of_labels(replace(_SHARE, is_neutral=True, title="selection rate", meaning="share of rows that it calls positive"))
def selection_rate(c: Margins) -> Proportion:
    """Share of the rows that were predicted positive, rightly or not.

    Notes
    -----
    selection rate = (TP + FP) / n. Its gap between two segments is the demographic parity difference or, as a
    ratio, the disparate impact. It says nothing of how good a model is: a verdict of "better" only means higher.
    Beyond two classes, name the class, as the macro average is the same for every model.

    In an `Evaluation`, it gets Wilson's interval by default, and models are compared by a paired z test.

    References
    ----------
    .. [1] Feldman, M. and others (2015). Certifying and removing disparate impact. KDD, 259-268.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.selection_rate([1, 1, 0, 0], [1, 0, 0, 0])  # 1 of the 4 rows
    0.25
    """
    return Proportion(c.predicted, np.broadcast_to(c.n, c.predicted.shape))


def _f_score(beta: float, c: Margins) -> Array:
    return ratio((1 + beta**2) * c.tp, beta**2 * c.actual + c.predicted)


@of_labels(
    replace(
        _SHARE,
        title="F1",
        interval="f1",
        undefined="no row is, or was predicted, of that class",
        meaning="precision and recall in one number",
    )
)
def f1(c: Margins) -> Array:
    """Harmonic mean of precision and recall.

    Notes
    -----
    F1 = 2·TP / (2·TP + FP + FN). It is undefined only if no row is positive and none was predicted so. `fbeta`
    weighs precision and recall unequally.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    In an `Evaluation`, it gets Wilson's interval for J = TP / (TP + FP + FN), mapped by 2J / (1 + J), by default,
    and models are compared by a paired z test. An average over classes gets an extended Wilson interval.

    References
    ----------
    .. [1] van Rijsbergen, C. J. (1979). Information Retrieval, 2nd edition. Butterworths.
    .. [2] Sokolova, M. and Lapalme, G. (2009). A systematic analysis of performance measures for classification
       tasks. Information Processing & Management 45(4), 427-437.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.f1([1, 1, 1, 0], [1, 0, 0, 0])  # 2·1 / (2·1 + 0 + 2)
    0.5
    """
    return _f_score(1, c)


@cache
def _f_beta(beta: float) -> Metric:
    if not 0 <= beta < math.inf:
        raise InputError(f"beta must be 0 or more, but it is {beta}.")
    if beta == 1:
        return REGISTRY["f1"]
    name, formula = f"f{beta:g}", partial(_f_score, beta)
    return replace(REGISTRY["f1"], name=name, key=name, title=name.upper(), formula=formula, interval="confusion")


FAMILIES["f{}"] = _f_beta


def fbeta(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float | None = None,
    alpha: float | None = None,
    average: Averaging = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Weighted harmonic mean of precision and recall. Give either `beta` or `alpha`.

    Parameters
    ----------
    y_true : array-like
        The true labels, or a one-hot matrix.
    y_pred : array-like
        The predicted labels.
    beta : float, optional
        How many times as much recall matters as precision: 0 or more. 0 gives precision, and 1 gives F1.
    alpha : float, optional
        The weight of precision, from 0 to 1. 0 gives recall, 0.5 gives F1, and 1 gives precision.
    average : {"macro", "weighted", "micro", "binary"}, optional
        How the classes' values are averaged. By default it is that of the positive class if there are two, and
        the macro average beyond two.
    pos_label : str or int, optional
        The positive one of two classes. By default the obvious one, as of yes and no, or else the rarer one.
    classes : sequence, optional
        All the classes, if some may not occur.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value. If it is undefined, NaN with an `UndefinedMetricWarning`.

    Raises
    ------
    InputError
        If both or neither of `beta` and `alpha` are given, or the one given is out of its range.

    Notes
    -----
    F = (1 + β²)·TP / ((1 + β²)·TP + β²·FN + FP) = 1 / (α/precision + (1 − α)/recall), where β² = (1 − α)/α. It
    is undefined if the first denominator is 0.

    Beyond two classes, each class stands against the rest and the values are macro-averaged, unless `average`
    says otherwise. In a macro or weighted average, a class whose value is undefined counts as 0.

    Where a metric is named, write β after the f, as in "f2" or "f0.5". In an `Evaluation`, it gets a Dirichlet
    interval by default, and models are compared by a paired z test. With β = 1 it is `f1`, and gets that one's
    interval.

    References
    ----------
    .. [1] van Rijsbergen, C. J. (1979). Information Retrieval, 2nd edition. Butterworths.
    .. [2] Manning, C. D., Raghavan, P. and Schütze, H. (2008). Introduction to Information Retrieval, chapter
       8. Cambridge University Press.

    Examples
    --------
    >>> from heldout import metrics
    >>> round(metrics.fbeta([1, 1, 1, 0], [1, 0, 0, 0], beta=2), 4)  # 5·1 / (5·1 + 4·2 + 0)
    0.3846
    >>> round(metrics.fbeta([1, 1, 1, 0], [1, 0, 0, 0], alpha=0.2), 4)  # the same weights
    0.3846
    """
    if (beta is None) == (alpha is None):
        raise InputError("fbeta takes either beta or alpha.")
    if alpha is not None and not 0 <= alpha <= 1:
        raise InputError(f"alpha must be from 0 to 1, but it is {alpha}.")
    if alpha:
        beta = math.sqrt((1 - alpha) / alpha)
    metric = REGISTRY["recall"] if beta is None else _f_beta(beta)
    return value_of(metric, y_true, y_pred, average, pos_label, classes, sample_weight)


def _beyond_chance(c: Margins, first: Array, second: Array) -> Array:
    """n² less the number of pairs on which two labellings agree by chance. It is exactly 0 for a single class."""
    others = c.n - second
    return c.over_classes(first * np.where(np.abs(others) < 1e-13 * c.n, 0, others))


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
