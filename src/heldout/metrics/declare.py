"""Turns a formula over a tally, or a plain function, into a metric."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, get_args, overload

from heldout.errors import InputError, require_choice
from heldout.metrics.base import Best, Metric, Needs
from heldout.metrics.formulas import label_formula_facts, require_elementwise
from heldout.metrics.kinds import LabelMetric, SumsMetric
from heldout.metrics.probing import Described
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.ranked import Ranked
from heldout.metrics.tallies.sums import Sums

REGISTRY: dict[str, Metric] = {}
Formula = Callable[..., Any]


def declared(tally: Any, formula: Formula, name: str, **facts: Any) -> Metric:
    """A metric that is not registered by name."""
    facts = {"name": name, "formula": formula, **facts}
    if tally is Confusion:
        found = {} if _is_ours(formula) else label_formula_facts(formula, name)
        return LabelMetric(**{"needs": "labels", "interval": "confusion", **facts, **found})
    if tally is Ranked:
        return RankedMetric(**{"needs": "scores", **facts})
    if not isinstance(tally, Sums):
        raise InputError(f"A metric is a function, or is declared over Confusion, Ranked or Sums(...), not {tally!r}.")
    if not _is_ours(formula):
        require_elementwise(formula, name, len(tally.terms))
    return SumsMetric(**{"needs": "numbers", "tally": tally, **facts})


@overload
def metric(
    source: type[Confusion] | type[Ranked] | Sums, /, *, best: Best, **facts: Any
) -> Callable[[Formula], Metric]: ...
@overload
def metric(source: Formula, /, *, needs: Needs | None = None, best: Best | None = None) -> Described: ...
@overload
def metric(*, needs: Needs | None = None, best: Best | None = None) -> Callable[[Formula], Described]: ...


def metric(source: Any = None, /, *, best: Any = None, **facts: Any) -> Any:
    """Say what a plain function reads and which way is better, or declare a metric as one formula over a tally.

    Parameters
    ----------
    source
        A function of the truth and the predictions, which gets a bootstrap interval; leave it out to decorate one.
        Or the tally that the decorated formula reads: `Confusion`, `Ranked` or `Sums(...)`. Such a metric can be
        used by name, and gets the built-in intervals and tests.
    best
        "high", "low", or the ideal value, as 1 is for a ratio of observed to expected. heldout finds a plain
        function's by trying it, if it is left out.
    needs
        What the function's second parameter gets: "labels", "scores", "probabilities" or "numbers".
    **facts
        For a formula over a tally, more that is known of it, such as `bounds`.

    Examples
    --------
    >>> from heldout import score
    >>> from heldout.metrics import Confusion, metric, ratio
    >>> miss = metric(lambda truth, said: abs(truth - said).mean(), needs="probabilities", best="low")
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
    if facts.get("needs") is not None:
        require_choice("kind of prediction", facts["needs"], get_args(Needs))
    if is_plain:
        facts["best"] = best
        return partial(Described, **facts) if source is None else Described(source, **facts)

    def register(formula: Formula) -> Metric:
        name = formula.__name__
        if name in REGISTRY and is_built_in(REGISTRY[name]):
            raise InputError(f'There is a built-in metric called "{name}". Give yours another name.')
        REGISTRY[name] = declared(source, formula, name, best=best, **facts)
        return REGISTRY[name]

    return register


def is_built_in(candidate: Metric) -> bool:
    return _is_ours(candidate.formula)


def _is_ours(formula: Formula) -> bool:
    module = getattr(formula, "func", formula).__module__ or ""
    return module.startswith("heldout.metrics.") and module != __name__
