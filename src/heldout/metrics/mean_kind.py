"""Metrics that are the mean of one value a row, such as an item's score or a query's nDCG."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.arrays import Array, ratio, spread_to
from heldout.hints import Json
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries, Tallies, Term


def own_weight(entries: Entries) -> Array:
    return np.ones(len(entries)) if entries.row_weight is None else entries.row_weight


@dataclass(frozen=True, kw_only=True)
class MeanMetric(Metric):
    """The weighted mean of the first term. Make one with `mean_of`."""

    def _mean(self, tallies: Tallies, position: int = 0) -> Array:
        return ratio(tallies.term_total(self.terms[position]), tallies.total_weight)

    def values(self, tallies: Tallies) -> Array:
        return self._mean(tallies)

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        change = entries.term_values(self.terms[0]) - spread_to(entries.test_set, self._mean(tallies))
        change *= spread_to(entries.test_set, ratio(1, tallies.total_weight))
        return np.asarray(change)

    def trials(self, tallies: Tallies) -> Array | None:
        return tallies.total_weight if self.interval == "proportion" else None

    def weights_effect(self, tallies: Tallies) -> Array:
        return self._mean(tallies, 1)

    def mistake(self, tallies: Tallies) -> Array:
        least, most = self.bounds
        reach = np.abs(self.values(tallies)) if math.isinf(most - least) else most - least
        return ratio(self._mean(tallies, 2) if self.terms[2:] else reach, tallies.total_weight)


def mean_of(
    term: Term,
    name: str,
    *,
    is_binary: bool = False,
    reach: Term | None = None,
    kind: type[MeanMetric] = MeanMetric,
    **facts: Any,
) -> Metric:
    """`reach` gives the most that a row's value could be, if that falls short of the upper bound."""
    methods = (
        {"interval": "proportion", "test": "mcnemar"} if is_binary else {"interval": "mean", "test": "t of values"}
    )
    terms = (term, own_weight, *filter(None, [reach]))
    usual: Json = {"best": "high", "bounds": (0, 1), **methods}
    return kind(name=name, key=name, terms=terms, **(usual | facts))
