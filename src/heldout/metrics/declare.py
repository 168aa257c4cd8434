"""Turns a user's plain function, or formula over a tally, into a metric."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, overload

from heldout.data.task import TASKS
from heldout.errors import InputError, require_choice
from heldout.metrics.base import Best, Formula, Metric, Needs
from heldout.metrics.formulas import checked_label_metric, checked_sums_metric
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.names import register
from heldout.metrics.probing import Described
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.ranked import Ranked
from heldout.metrics.tallies.sums import Sums

Tally = type[Confusion] | type[Ranked] | Sums


@overload
def metric(source: Tally, /, *, best: Best, **facts: object) -> Callable[[Formula], Metric]: ...
@overload
def metric(source: Callable[..., float], /, *, needs: Needs | None = None, best: Best | None = None) -> Described: ...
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
        Or the tally that the decorated formula reads: `Confusion` or `Sums(...)`. Such a metric can be used by name,
        and gets the built-in intervals and tests.
    needs : {"labels", "scores", "probabilities", "numbers"}, optional
        What the metric reads of the predictions. heldout finds a plain function's by trying it.
    best : {"high", "low"} or float, optional
        Which way is better, or the ideal value, as 1 is for a ratio of observed to expected. A formula needs it.
    **facts : object
        For a formula over a tally, more that is known of it, such as `bounds=(0, 1)`.

    Returns
    -------
    callable
        The function with what was said of it, or else a decorator. Pass the result wherever a metric is asked for.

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
        name = formula.__name__
        known.update(name=name, formula=formula)
        if source is Confusion:
            return register(checked_label_metric(LabelMetric(**known)), name)
        if source is Ranked:
            return register(RankedMetric(**known), name)
        if isinstance(source, Sums):
            return register(checked_sums_metric(SumsMetric(terms=source.terms, **known)), name)
        raise InputError(f"A metric is a function, or is declared over Confusion, Ranked or Sums(...), not {source!r}.")

    return declare
