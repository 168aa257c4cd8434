"""Declares a built-in metric, and gives it a plain function such as `heldout.metrics.f1`."""

import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from heldout.data.given import Given, ScoreRequest
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, task_providing
from heldout.errors import InputError, UndefinedMetricWarning
from heldout.hints import Label
from heldout.metrics.base import Average, Formula, Metric
from heldout.metrics.names import register
from heldout.metrics.tallies.entries import Entries

F = TypeVar("F", bound=Callable[..., float])
Averaging = Average | Literal["binary"] | None


class LabelFunction(Protocol):
    def __call__(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        average: Averaging = None,
        pos_label: Label | None = None,
        classes: Sequence[Label] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Parameters
        ----------
        y_true : array-like
            The true labels, or a one-hot matrix.
        y_pred : array-like
            The predicted labels.
        average : {"macro", "weighted", "micro", "binary"}, optional
            How a metric of one class is averaged over all. By default it is that of the positive class if there are
            two, and the macro average beyond two. A metric of all classes together takes none.
        pos_label : str or int, optional
            The positive one of two classes. By default the obvious one, as of yes and no, or else the rarer one.
        classes : sequence, optional
            All the classes, if some may not occur.
        sample_weight : array-like, optional
            How much each row counts.
        """


class ScoreFunction(Protocol):
    def __call__(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        average: Averaging = None,
        pos_label: Label | None = None,
        classes: Sequence[Label] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Parameters
        ----------
        y_true : array-like
            The true labels, or a one-hot matrix.
        y_score : array-like
            The positive class's score, or a column for each class.
        average : {"macro", "weighted", "binary"}, optional
            How a ranking metric of one class against the rest is averaged over all. By default it is that of the
            positive class if there are two, and the macro average beyond two. Other metrics take none.
        pos_label : str or int, optional
            The class that a single column of scores stands for, unless that is obvious, as of yes and no.
        classes : sequence, optional
            The class of each column of scores, unless the columns are named after them.
        sample_weight : array-like, optional
            How much each row counts.
        """


class NumberFunction(Protocol):
    def __call__(self, y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
        """Parameters
        ----------
        y_true : array-like
            The true values.
        y_pred : array-like
            The predicted values.
        sample_weight : array-like, optional
            How much each row counts.
        """


def of_labels(facts: Metric) -> Callable[[Formula], LabelFunction]:
    """Decorates the formula of a metric of `y_pred` and classes."""

    def function(
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        average: Averaging = None,
        pos_label: Label | None = None,
        classes: Sequence[Label] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        return value_of(vars(function)["metric"], y_true, y_pred, average, pos_label, classes, sample_weight)

    return lambda formula: _declare(function, LabelFunction.__call__, facts, formula)


def of_scores(facts: Metric) -> Callable[[Formula], ScoreFunction]:
    """Decorates the formula of a metric of `y_score`."""

    def function(
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        average: Averaging = None,
        pos_label: Label | None = None,
        classes: Sequence[Label] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        return value_of(vars(function)["metric"], y_true, y_score, average, pos_label, classes, sample_weight)

    return lambda formula: _declare(function, ScoreFunction.__call__, facts, formula)


def of_numbers(facts: Metric) -> Callable[[Formula], NumberFunction]:
    """Decorates the formula of a metric of `y_pred` that has no options."""

    def function(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
        return value_of(vars(function)["metric"], y_true, y_pred, sample_weight=sample_weight)

    return lambda formula: _declare(function, NumberFunction.__call__, facts, formula)


def _declare(function: F, signature: Callable[..., float], facts: Metric, formula: Formula) -> F:
    """The function takes the formula's name and docstring, with the parameters that its kind shares."""
    name = function.__name__ = function.__qualname__ = formula.__name__
    function.__module__ = "heldout.metrics"
    summary, _, rest = (inspect.getdoc(formula) or "").partition("\n\n")
    returns = "Returns\n-------\nfloat\n    The value. If it is undefined, NaN with an `UndefinedMetricWarning`."
    function.__doc__ = "\n\n".join([summary, inspect.getdoc(signature) or "", returns, rest])
    vars(function)["metric"] = register(replace(facts, formula=formula, is_built_in=True), name)
    return function


def value_of(
    metric: Metric,
    y_true: ArrayLike,
    output: ArrayLike,
    average: Averaging = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    has_no_options = average is pos_label is classes is sample_weight is None
    if has_no_options and type(y_true) is np.ndarray and type(output) is np.ndarray:
        fits_a_kernel = y_true.ndim == 1 and y_true.shape == output.shape and y_true.dtype.kind in "biu"
        if fits_a_kernel and (quick := metric.quick_value(y_true, output)) is not None:
            return quick
    if average is not None and average != "binary":
        metric = metric.averaged(average)
    y_pred, y_score = (None, output) if metric.needs in {"scores", "probabilities"} else (output, None)
    rows, labelling = RowOptions(sample_weight), Labelling(classes, pos_label)
    predictions = Given(
        ScoreRequest(y_true, y_pred, y_score, rows, labelling, task_providing(metric.needs))
    ).predictions()
    sample, (model, *others) = predictions.sample, predictions.outputs.values()
    if others:
        raise InputError("A plain metric function takes one model's predictions. Use heldout.score for several.")
    if need := metric.unmet_need(sample.task, model):
        raise InputError(f"Cannot compute {metric.name}: {need}.")
    entries, whole = Entries(sample.task, sample.truth, model.predicted, model.scores, sample.weight), slice(0, 1)
    value = float(metric.reported(metric.values(entries))[0])
    if math.isnan(value):
        warnings.warn(f"{metric.name} is undefined: {metric.why_undefined(entries, whole)}.", UndefinedMetricWarning, 3)
    elif remark := metric.remark(entries, whole):
        warnings.warn(f"{metric.name}: {remark}.", UndefinedMetricWarning, 3)
    return value
