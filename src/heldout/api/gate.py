"""Deciding whether a model may be released."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from heldout import hints
from heldout.analysis.gate import conditions_of, decide
from heldout.api.given import is_table
from heldout.api.measure import measure
from heldout.api.score import NEVER_GUESS
from heldout.api.score import score as score_predictions
from heldout.errors import InputError
from heldout.hints import Json, PerRow
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike, listed_metrics
from heldout.results.evaluation import Evaluation
from heldout.results.gate import Gate
from heldout.words import listing, quoted

NEW, OLD = "new", "old"


@guarding()
def gate(
    new: Evaluation | hints.TableLike | ArrayLike,
    baseline: hints.TableLike | ArrayLike | None = None,
    *,
    require: str | Sequence[str] = (),
    margin: float | Mapping[str, float] | None = None,
    metrics: MetricLike | Sequence[MetricLike] | None = None,
    model: str | None = None,
    value: str | Sequence[str] | None = None,
    target: PerRow | None = None,
    pred: PerRow | None = None,
    score: PerRow | None = None,
    item: PerRow | None = None,
    **options: object,
) -> Gate:
    """Pass or fail a model on evidence, or say that there is too little. It is the twin of ``heldout gate``.

    A condition passes if its whole interval meets it, and fails if none of it does. A segment can only fail.

    Parameters
    ----------
    new : Evaluation, table, path or array-like
        A result that holds the model to release. Or that model's table or file, of values or predictions, or an
        array of its values.
    baseline : str, table, path or array-like, optional
        The model that it must not be worse than: its name in the result, or else given as `new` is.
    require : str or list of str, optional
        Bounds that it must meet, such as "recall>=0.8".
    margin : float or mapping, optional
        How much worse than the baseline is still acceptable, in the metric's units. A mapping gives each metric its
        own, and has them judged. By default 0.
    metrics : str, callable or sequence, optional
        The metrics on which it must not be worse. By default every column of values, or else the leading metric.
    model : str, optional
        In a result with more models than it and the baseline, the name of the one to release.
    value : str or list of str, optional
        The tables' columns of values, as `measure` takes them.
    target : str or list of str, optional
        The tables' column of the truth, if they hold predictions.
    pred : str or list of str, optional
        Their column of predicted labels or numbers.
    score : str or list of str, optional
        Their column of scores, or one for each class.
    item : str or list of str, optional
        The column that pairs the rows of the two tables.
    **options : object
        Further arguments of `measure` or, with `target`, of `score`, such as `best`, `groups` and `by`.

    Returns
    -------
    Gate
        The decision, which is true only for a pass.

    Raises
    ------
    InputError
        If there is no condition, it is unclear which model is meant, or the data cannot be used.

    See Also
    --------
    measure : Measure values that are already scored.
    score : Measure predictions against the truth.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.measure("score", data="examples/gpqa.csv", model="model_id", item="item_id")
    >>> heldout.gate(result, baseline="openai/gpt-5.4-mini-2026-03-17", margin=0.01).outcome
    'pass'
    """
    bounds = [require] if isinstance(require, str) else list(require)
    judged = [] if metrics is None else listed_metrics(metrics)
    require_conditions(bounds, baseline is not None, margin is not None)
    if isinstance(new, Evaluation):
        if options or any(given is not None for given in (value, target, pred, score, item)):
            raise InputError("A result has its columns and options already. Pass those to measure or score.")
        if not isinstance(baseline, str | None):
            raise InputError("With a result, baseline is the name of one of its models. Measure both together.")
        study = new.study
        old = None if baseline is None else study.model(baseline)
        others = [name for name in study.models if name != old]
        name = study.model(others[0] if model is None and len(others) == 1 else model)
        if name == old:
            raise InputError(f"{quoted(name)} cannot be its own baseline.")
        return Gate(new, decide(study, name, conditions_of(study, bounds, old, judged, margin or 0.0)))
    if mistaken := [name for name in ("data", "y_true", "y_pred", "y_score", "values") if name in options]:
        raise InputError(
            f"gate takes no {listing(mistaken)}. Pass it a result of score or measure, or a table and then the names "
            "of its columns as target, pred, score or value."
        )
    if model is not None:
        raise InputError("model names one of a result's models. For a long table, pass the result of measure or score.")
    if baseline is not None and is_table(new) != is_table(baseline):
        raise InputError("Give new and baseline alike: both as tables or files, or both as arrays of values.")
    if not is_table(new) and any(name is not None for name in (value, target, pred, score)):
        raise InputError("value, target, pred and score name columns, so new must be a table or a file.")
    given: Any = new if baseline is None else {NEW: new, OLD: baseline}
    passed: Json = {**options, "item": item, "metrics": judged or None}
    if target is not None:
        passed.setdefault("pos_label", NEVER_GUESS)
        evaluate = partial(score_predictions, target, pred, y_score=score, data=given, **passed)
    else:
        evaluate = partial(measure, value, data=given, **passed) if is_table(new) else partial(measure, given, **passed)
    return judge(evaluate, bounds, baseline is not None, judged, margin)


def require_conditions(require: Sequence[str], has_baseline: bool, has_margin: bool) -> None:
    if not require and not has_baseline:
        raise InputError("There is nothing to check. Pass require= (--require), baseline= (--baseline) or both.")
    if has_margin and not has_baseline:
        raise InputError("A margin is the distance from a baseline. Pass baseline= (--baseline) too.")


def judge(
    evaluate: partial[Evaluation],
    require: Sequence[str],
    has_baseline: bool,
    metrics: Sequence[MetricLike],
    margin: object,
) -> Gate:
    """`evaluate` gives the new model, and after it any baseline."""
    result, by = evaluate(), evaluate.keywords.get("by")
    study = result.study
    if len(study.models) > 1 + has_baseline:
        raise InputError(f"A gate judges one model, but there are {listing(study.models)}. Name one set of columns.")
    conditions = conditions_of(study, require, study.models[1] if has_baseline else None, metrics, margin or 0.0)
    # Crossed segments may each be too small to show a failure that one column's segments show.
    columns = by if isinstance(by, list | tuple) and evaluate.keywords.get("data") is not None else ()
    are_crossed = all(isinstance(name, str) for name in columns) and len(set(columns)) == len(columns) > 1
    by_column = [evaluate(by=column).study for column in columns] if are_crossed else []
    return Gate(result, decide(study, study.models[0], conditions, by_column))
