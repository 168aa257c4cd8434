"""Turns a user's plain function, or formula over a tally, into a metric.

A formula is tried when it is declared, as a slip in its axes would spoil intervals unseen.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, SupportsFloat, overload

import numpy as np

from heldout.data.task import TASKS
from heldout.errors import InputError, require_choice
from heldout.metrics.base import Best, Formula, Metric, Needs
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.names import register
from heldout.metrics.probing import Described
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.sums_kind import Sums, SumsMetric
from heldout.metrics.tallies.confusion import Confusion, full_matrix
from heldout.metrics.tallies.ranked import Ranked
from heldout.words import quoted

Tally = type[Confusion] | type[Ranked] | Sums
_MOST_CLASSES_TRIED = 20
_BATCH = (23, 29)
"""As replicates and segments lie side by side. Neither is a number of classes that is tried."""


@overload
def metric(source: Tally, /, *, best: Best, **facts: object) -> Callable[[Formula], Metric]: ...
@overload
def metric(
    source: Callable[..., SupportsFloat], /, *, needs: Needs | None = None, best: Best | None = None
) -> Described: ...
@overload
def metric(*, needs: Needs | None = None, best: Best | None = None) -> Callable[[Formula], Described]: ...
def metric(
    source: Tally | Formula | None = None, /, *, needs: object = None, best: Best | None = None, **facts: object
) -> Callable[[Formula], Metric | Described] | Described:
    """Say what a plain function reads and which way is better, or declare a metric as one formula over a tally.

    Parameters
    ----------
    source : callable, Confusion or Sums, optional
        A function of the truth and the predictions, which gets a bootstrap interval; leave it out to decorate one.
        Or the tally that the decorated formula reads: `Confusion`, which gives it `Margins`, or `Sums(...)`. Such a
        metric can be used by name, and gets the built-in intervals and tests.
    needs : {"labels", "scores", "probabilities", "numbers"}, optional
        What the metric reads of the predictions. heldout finds a plain function's by trying it.
    best : {"high", "low"} or float, optional
        Which way is better, or the ideal value, as 1 is for a ratio of observed to expected. A formula needs it.
    **facts : object
        For a formula over a tally, more that is known of it, such as its range, `bounds=(0, 1)`, and why it may have
        no value, `undefined="no row is positive"`.

    Returns
    -------
    callable
        The function with what was said of it, or else a decorator. Pass the result wherever heldout asks for a
        metric. One over a tally cannot be called as a function.

    Examples
    --------
    >>> from heldout import score
    >>> from heldout.metrics import Confusion, metric, ratio
    >>> miss = metric(lambda truth, risk: abs(truth - risk).mean(), needs="probabilities", best="low")
    >>> score([1, 1, 0, 0], y_score=[1, 0.5, 0.5, 0]).estimate(miss).value
    0.25
    >>> @metric(Confusion, best="high", bounds=(0, 1))
    ... def jaccard(c):
    ...     return ratio(c.tp, c.tp + c.fp + c.fn)
    >>> score([1, 1, 0, 0], [1, 0, 1, 0]).estimate(jaccard).value
    0.3333333333333333
    """
    is_plain = source is None or (callable(source) and source not in (Confusion, Ranked))
    if not (best in ("high", "low") or isinstance(best, Real) or (is_plain and best is None)):
        raise InputError(f'best must be "high", "low" or the ideal value, but it is {best!r}.')
    known: dict[str, Any] = {"best": best, **facts}
    if needs is not None:
        provided = {need: None for task in TASKS.values() for need in task.provides}
        require_choice("kind of prediction", needs, provided)
        known["needs"] = needs
    if is_plain:
        return Described(source, **known) if callable(source) else partial(Described, **known)

    def declare(formula: Formula) -> Metric:
        name = known["name"] = formula.__name__
        if source is Confusion:
            return register(_checked_label_metric(LabelMetric(formula=formula, **known)), name)
        if source is Ranked:
            return register(RankedMetric(formula=formula, **known), name)
        if isinstance(source, Sums):
            return register(_checked_sums_metric(SumsMetric(formula=formula, terms=source.terms, **known)), name)
        raise InputError(f"A metric is a function, or is declared over Confusion, Ranked or Sums(...), not {source!r}.")

    return declare


def _checked_label_metric(metric: LabelMetric) -> LabelMetric:
    """With the facts that its formula shows. It may be written for just one number of classes."""
    metric = replace(metric, nudges_singly=True)
    for size in (3, 2, *range(4, _MOST_CLASSES_TRIED)):
        counts = np.random.default_rng(0).integers(1, 50, (*_BATCH, size * size)).astype(np.float64)
        try:
            alone = metric.by_class(full_matrix(counts[0, 0], size).margins)
        except (ValueError, IndexError):
            continue
        try:
            together = metric.by_class(full_matrix(counts, size).margins)
        except (ValueError, IndexError, TypeError):
            together = np.empty(0)
        keeps_axes = together.shape in {(*_BATCH, 1, size), (*_BATCH, 1, 1)}
        if not keeps_axes or not np.allclose(together[0, 0], alone, equal_nan=True):
            raise InputError(
                f"The formula {quoted(metric.name)} must keep every axis of its counts, as segments and resamples lie "
                "along the first ones and classes along the last. Sum over classes with c.over_classes(...), and pass "
                "axis=-1, keepdims=True to other reductions."
            )
        return replace(metric, per_class=metric.per_class and together.shape[-1] > 1)
    return metric


def _checked_sums_metric(metric: SumsMetric) -> SumsMetric:
    means = np.random.default_rng(0).uniform(0.1, 0.9, (len(metric.terms), 5))
    with np.errstate(all="ignore"):
        together, alone = np.asarray(metric.formula(*means)), metric.formula(*means[:, :1])
    if together.shape != (5,) or not np.allclose(together[:1], alone, equal_nan=True):
        raise InputError(
            f"The formula {quoted(metric.name)} gets each term's mean, with one for each segment or resample side by "
            "side. It must work element by element, and not average them again."
        )
    return metric
