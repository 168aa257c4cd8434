"""Metrics over the sums tally. Their influence is the formula's numerical slope."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.arrays import Array, ratio, spread_to
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries, Tallies, Term

_STEP = 1e-5


class Sums:
    """The tally of a metric that is a formula over means, as the RMSE is.

    Parameters
    ----------
    *terms : callable
        Each gets the entries, with their arrays `truth`, `predicted` and `scores`, and gives one number for each.
        The formula gets the terms' weighted means, in this order.

    Examples
    --------
    >>> from heldout import score
    >>> from heldout.metrics import Sums, metric
    >>> @metric(Sums(lambda entries: entries.predicted - entries.truth), best=0)
    ... def bias(mean_error):
    ...     return mean_error
    >>> score([1.5, 2.0, 4.5], [2.0, 2.5, 5.0]).estimate(bias).value
    0.5
    """

    def __init__(self, *terms: Term) -> None:
        self.terms = terms


@dataclass(frozen=True, kw_only=True)
class SumsMetric(Metric):
    """A formula over the weighted means of a few terms, which it gets in this order.

    Attributes
    ----------
    explain
        Says why it is undefined, given the terms' values.
    """

    needs: str = "numbers"
    explain: Callable[..., str] | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """0.1.0 saved the terms inside a `tally`."""
        vars(self).update(state, terms=state["tally"].terms if "tally" in state else state["terms"])

    def _means(self, tallies: Tallies) -> list[Array]:
        return [ratio(tallies.term_total(term), tallies.total_weight) for term in self.terms]

    def values(self, tallies: Tallies) -> Array:
        return np.asarray(self.formula(*self._means(tallies)))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        means, weight, influence = self._means(tallies), tallies.total_weight, None
        for position, (term, mean) in enumerate(zip(self.terms, means, strict=True)):
            values = entries.term_values(term)
            size = np.abs(mean) if values.min() >= 0 else ratio(entries.total(np.abs(values)), weight)
            before, after = means[:position], means[position + 1 :]
            above = self.formula(*before, mean + _STEP * size, *after)
            below = self.formula(*before, mean - _STEP * size, *after)
            slope = np.nan_to_num(ratio(above - below, 2 * _STEP * size * weight))
            change = values - spread_to(entries.test_set, mean)
            change *= spread_to(entries.test_set, slope)
            influence = change if influence is None else np.add(influence, change, out=influence)
        return np.asarray(influence)

    def trials(self, tallies: Tallies) -> Array | None:
        return tallies.total_weight if self.interval == "proportion" else None

    def why_undefined(self, tallies: Tallies, test_sets: slice) -> str:
        if self.explain is None or not isinstance(tallies, Entries):
            return self.undefined
        first = tallies.by_test_set()[test_sets.start]
        return self.explain(*(tallies.term_values(term)[first] for term in self.terms))
