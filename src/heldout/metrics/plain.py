"""Builds the plain functions, such as `heldout.metrics.f1`, from the declared metrics."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from heldout.data.given import Given
from heldout.errors import InputError, UndefinedMetricWarning
from heldout.metrics import labels, ranking
from heldout.metrics.base import Metric
from heldout.metrics.kinds import LabelMetric
from heldout.metrics.names import averaged
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.kernels import binary_counts, pair_counts


class LabelFunction(Protocol):
    def __call__(
        self,
        y_true: Any,
        y_pred: Any,
        *,
        average: str | None = None,
        pos_label: Any = None,
        classes: Any = None,
        sample_weight: Any = None,
    ) -> float: ...


class ScoreFunction(Protocol):
    def __call__(
        self,
        y_true: Any,
        y_score: Any,
        *,
        average: str | None = None,
        pos_label: Any = None,
        classes: Any = None,
        sample_weight: Any = None,
    ) -> float: ...


class NumberFunction(Protocol):
    def __call__(self, y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float: ...


def _checked_value(
    metric: Metric, y_true: Any, average: str | None = None, classes: Any = None, pos_label: Any = None, **per_row: Any
) -> float:
    metric = metric if average in (None, "binary") else averaged(metric, average)
    predictions = Given(y_true, **per_row).predictions(classes, pos_label, has_classes=metric.needs != "numbers")
    sample, (output, *others) = predictions.sample, predictions.outputs.values()
    if others:
        raise InputError("A plain metric function takes one model's predictions. Use heldout.score for several.")
    if need := metric.unmet_need(sample.target, output):
        raise InputError(f"Cannot compute {metric.name}: {need}.")
    entries = Entries.of(sample.target, output, row_weight=sample.weight)
    value = float(metric.finished(metric.values(entries))[0])
    if math.isnan(value):
        warnings.warn(
            f"{metric.name} is undefined: {metric.why_undefined(entries, slice(0, 1))}.", UndefinedMetricWarning, 3
        )
    elif remark := metric.remark(entries, slice(0, 1)):
        warnings.warn(f"{metric.name}: {remark}.", UndefinedMetricWarning, 3)
    return value


def _are_bare(y_true: Any, said: Any, kinds: str) -> bool:
    """Whether a kernel can take these arrays as they are. It checks their values as it counts."""
    if type(y_true) is not np.ndarray or type(said) is not np.ndarray:
        return False
    return y_true.ndim == 1 and y_true.shape == said.shape and y_true.dtype.kind in "biu" and said.dtype.kind in kinds


def _labelled(function: Callable[..., float], metric: Metric) -> Any:
    function.__name__ = function.__qualname__ = metric.name
    function.__module__ = "heldout.metrics"
    function.__doc__ = metric.formula.__doc__
    function.__dict__["metric"] = metric
    return function


def label_function(metric: Metric) -> LabelFunction:
    def function(
        y_true: Any,
        y_pred: Any,
        *,
        average: str | None = None,
        pos_label: Any = None,
        classes: Any = None,
        sample_weight: Any = None,
    ) -> float:
        no_options = average is pos_label is classes is sample_weight is None
        counts = binary_counts(y_true, y_pred) if no_options and _are_bare(y_true, y_pred, "biu") else None
        if counts is not None and counts.all():  # with an empty cell there may be something to explain
            assert isinstance(metric, LabelMetric)
            return float(metric.of_margins(Confusion.of_two_classes(counts).margins, 1)[0, 0])
        options = {"pos_label": pos_label, "classes": classes, "sample_weight": sample_weight}
        return _checked_value(metric, y_true, average, y_pred=y_pred, **options)

    labelled: LabelFunction = _labelled(function, metric)
    return labelled


def score_function(metric: Metric) -> ScoreFunction:
    def function(
        y_true: Any,
        y_score: Any,
        *,
        average: str | None = None,
        pos_label: Any = None,
        classes: Any = None,
        sample_weight: Any = None,
    ) -> float:
        counts_pairs = metric is ranking.roc_auc and average is pos_label is classes is sample_weight is None
        if counts_pairs and _are_bare(y_true, y_score, "f") and (counts := pair_counts(y_true, y_score)):
            return float(metric.formula(counts))
        options = {"pos_label": pos_label, "classes": classes, "sample_weight": sample_weight}
        return _checked_value(metric, y_true, average, y_score=y_score, **options)

    labelled: ScoreFunction = _labelled(function, metric)
    return labelled


def number_function(metric: Metric) -> NumberFunction:
    def function(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
        return _checked_value(metric, y_true, y_pred=y_pred, sample_weight=sample_weight)

    labelled: NumberFunction = _labelled(function, metric)
    return labelled


def fbeta(y_true: Any, y_pred: Any, *, beta: float | None = None, alpha: float | None = None, **options: Any) -> float:
    """The F score 1 / (α/precision + (1 − α)/recall). Give either `alpha` or `beta`, where β² = (1 − α)/α.

    >>> round(fbeta([1, 1, 1, 0], [1, 0, 0, 0], beta=2), 4)
    0.3846
    """
    if (beta is None) == (alpha is None):
        raise InputError("fbeta takes either beta or alpha.")
    if alpha is not None and not 0 <= alpha <= 1:
        raise InputError(f"alpha must be from 0 to 1, but it is {alpha}.")
    if alpha == 0:
        return label_function(labels.recall)(y_true, y_pred, **options)
    weight = beta if alpha is None else math.sqrt((1 - alpha) / alpha)
    return label_function(labels.f_beta(weight))(y_true, y_pred, **options)


def partial_auc(y_true: Any, y_score: Any, *, max_fpr: float = ranking.DEFAULT_MAX_FPR, **options: Any) -> float:
    """Area under the ROC curve up to `max_fpr`, on McClish's scale, where chance is 0.5."""
    return score_function(ranking.partial_auc_to(max_fpr))(y_true, y_score, **options)


partial_auc.__dict__["metric"] = ranking.partial_auc
