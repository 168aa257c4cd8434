"""The decorator that turns a formula into a metric."""

from collections.abc import Callable
from typing import Any

from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.kinds import LabelMetric, SumsMetric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.tallies.confusion import Confusion
from heldout.tallies.ranked import Ranked
from heldout.tallies.sums import Sums

REGISTRY: dict[str, Metric] = {}


def declared(tally: Any, formula: Callable[..., Any], name: str, **facts: Any) -> Metric:
    """A metric that is not registered by name."""
    if tally is Confusion:
        return LabelMetric(**{"name": name, "formula": formula, "needs": "labels", "interval": "confusion", **facts})
    if tally is Ranked:
        return RankedMetric(**{"name": name, "formula": formula, "needs": "scores", **facts})
    if isinstance(tally, Sums):
        return SumsMetric(**{"name": name, "formula": formula, "needs": "numbers", "tally": tally, **facts})
    raise InputError(f"A metric is declared over Confusion, Ranked or Sums(...), not {tally!r}.")


def metric(tally: Any, *, best: Any, **facts: Any) -> Callable[[Callable[..., Any]], Metric]:
    """Declare a metric as one formula over a tally. It can then be used by name, and gets intervals and tests.

    >>> from heldout import score
    >>> from heldout.metrics import Confusion, metric, ratio
    >>> @metric(Confusion, best="high", bounds=(0, 1))
    ... def jaccard(c):
    ...     return ratio(c.tp, c.tp + c.fp + c.fn)
    >>> score([1, 1, 0, 0], [1, 0, 1, 0]).estimate(jaccard).value
    0.3333333333333333
    """

    def register(formula: Callable[..., Any]) -> Metric:
        name = formula.__name__
        if name in REGISTRY and is_built_in(REGISTRY[name]):
            raise InputError(f'There is a built-in metric called "{name}". Give yours another name.')
        REGISTRY[name] = declared(tally, formula, name, best=best, **facts)
        return REGISTRY[name]

    return register


def is_built_in(candidate: Metric) -> bool:
    module = getattr(candidate.formula, "func", candidate.formula).__module__ or ""
    return module.startswith("heldout.metrics.") and module != __name__
