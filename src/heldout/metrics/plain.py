"""Declares a built-in metric, and gives it a plain function such as `heldout.metrics.f1`."""

from __future__ import annotations

import inspect
import math
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Concatenate, Literal, ParamSpec

from numpy.typing import ArrayLike

from heldout.blocks import by_column
from heldout.data.given import Given, ScoreRequest
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, task_providing
from heldout.errors import InputError, UndefinedMetricWarning
from heldout.hints import Label
from heldout.metrics.base import SCORE_NEEDS, Average, Formula, Metric
from heldout.metrics.names import in_task, register
from heldout.metrics.ordinary import ordinary_value
from heldout.metrics.tallies.entries import Entries

P = ParamSpec("P")
Averaging = Average | Literal["binary", "samples"] | None
_RETURNS = "Returns\n-------\nfloat\n    The value. If it is undefined, NaN with an `UndefinedMetricWarning`."


def declarer(
    template: Callable[Concatenate[Metric, P], float],
) -> Callable[[Metric], Callable[[Formula], Callable[P, float]]]:
    """Makes a decorator for formulas, which takes a metric's facts, registers it and gives its plain function.

    That function has the template's parameters, and the formula's name and docstring with theirs put in.
    """

    def declare(facts: Metric, formula: Formula) -> Callable[P, float]:
        metric = register(replace(facts, formula=formula, is_built_in=True), formula.__name__)

        def function(*arguments: P.args, **options: P.kwargs) -> float:
            try:
                return template(metric, *arguments, **options)
            except TypeError:
                signature.bind(*arguments, **options)  # so that a wrong call's message does not name the template
                raise

        summary, _, rest = (inspect.getdoc(formula) or "").partition("\n\n")
        function.__doc__ = "\n\n".join([summary, inspect.getdoc(template) or "", _RETURNS, rest])
        function.__name__ = function.__qualname__ = metric.name
        function.__module__ = "heldout.metrics"
        signature = inspect.signature(partial(template, metric))
        vars(function).update(metric=metric, __signature__=signature)
        return function

    return lambda facts: partial(declare, facts)


@declarer
def of_labels(
    metric: Metric,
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
        The true labels, or a one-hot matrix. With several tags a row, a matrix of 0 and 1 or lists of tags.
    y_pred : array-like
        The predicted labels.
    average : {"macro", "weighted", "micro", "binary", "samples"}, optional
        How a metric of one class is averaged over all. By default it is that of the positive class if there are
        two, and the macro average beyond two. A metric of all classes together takes none. "samples"
        is for tags, and averages over the rows.
    pos_label : str or int, optional
        The positive one of two classes. By default the obvious one, as of yes and no, or else the rarer one.
    classes : sequence, optional
        All the classes, if some may not occur.
    sample_weight : array-like, optional
        How much each row counts.
    """
    return value_of(metric, y_true, y_pred, average, pos_label, classes, sample_weight)


@declarer
def of_ordered_labels(
    metric: Metric,
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Parameters
    ----------
    y_true : array-like
        The true grades: evenly spaced numbers, an ordered categorical, or labels that `classes` orders.
    y_pred : array-like
        The predicted grades.
    classes : sequence, optional
        All the grades, from the lowest to the highest, whether they occur or not. Each counts as one step.
    sample_weight : array-like, optional
        How much each row counts.
    """
    return value_of(metric, y_true, y_pred, classes=classes, sample_weight=sample_weight)


@declarer
def of_scores(
    metric: Metric,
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
    return value_of(metric, y_true, y_score, average, pos_label, classes, sample_weight)


@declarer
def of_numbers(
    metric: Metric, y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Parameters
    ----------
    y_true : array-like
        The true values.
    y_pred : array-like
        The predicted values.
    sample_weight : array-like, optional
        How much each row counts.
    """
    return value_of(metric, y_true, y_pred, sample_weight=sample_weight)


def value_of(
    metric: Metric,
    y_true: ArrayLike,
    output: ArrayLike,
    average: Averaging = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    may_be_ordinary = average in (None, "binary") and classes is None
    if may_be_ordinary and (value := ordinary_value(metric, y_true, output, pos_label, sample_weight)) is not None:
        return value
    rows, labelling = RowOptions(sample_weight), Labelling(classes, pos_label)
    y_pred, y_score = (None, output) if metric.needs.endswith(SCORE_NEEDS) else (output, None)
    request = ScoreRequest(y_true, y_pred, y_score, rows, labelling, task_providing(metric.needs))
    try:
        predictions = Given(request).predictions()
    except InputError as error:
        error.add_note(f"Options that {metric.name} lacks, such as missing= and task=, belong to heldout.score.")
        raise
    sample, (model, *others) = predictions.sample, predictions.outputs.values()
    if others:
        raise InputError("A plain metric function takes one model's predictions. Use heldout.score for several.")
    if average is not None and average != "binary":
        own = sample.task.own_metric(f"{metric.key}_{average}")
        metric = own if isinstance(own, Metric) else metric.averaged(average)
    metric = in_task(metric, sample.task)
    if need := metric.unmet_need(sample.task, model):
        raise InputError(f"Cannot compute {metric.name}: {need}.")
    scores = model.scores
    if metric.reads_ranking and scores is not None and not scores.flags.f_contiguous and scores.ndim == 2:
        scores = by_column(scores)
    entries = Entries(sample.task, sample.truth, model.predicted, scores, sample.weight)
    value = float(metric.reported(metric.values(entries))[0])
    if math.isnan(value):
        _warn(f"{metric.name} is undefined: {metric.why_undefined(entries, slice(0, 1))}.")
    elif remark := metric.remark(entries, slice(0, 1)):
        _warn(f"{metric.name}: {remark}.")
    return value


def _warn(message: str) -> None:
    """At the caller's line."""
    frames = traceback.walk_stack(inspect.currentframe())
    is_ours = [frame.f_globals.get("__name__", "").startswith("heldout.") for frame, _ in frames]
    warnings.warn(message, UndefinedMetricWarning, stacklevel=is_ours.index(False) + 1)
