"""Metrics of predicted labels that are shares of rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics.label_kind import LabelMetric, Proportion
from heldout.metrics.plain import of_labels
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.entries import Entries

__all__ = ["accuracy", "balanced_accuracy", "error_rate", "npv"]
__all__ += ["ppv", "precision", "recall", "selection_rate", "sensitivity", "tpr", "true_positive_rate"]
__all__ += ["false_positive_rate", "fpr", "specificity", "tnr", "true_negative_rate"]

SHARE = LabelMetric(best="high", bounds=(0, 1))
_OF_ALL_ROWS = replace(SHARE, per_class=False, test="mcnemar", reads_only_matches=True)
_OF_POSITIVES = replace(SHARE, test="mcnemar", undefined="no row is of that class")
_OF_NEGATIVES = replace(SHARE, test="mcnemar", undefined="every row is of that class")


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
        SHARE,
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
        SHARE,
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
        SHARE,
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


@of_labels(replace(SHARE, is_neutral=True, title="selection rate", meaning="share of rows that it calls positive"))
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
