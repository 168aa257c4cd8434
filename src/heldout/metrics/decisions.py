"""Net benefit: what acting on the predicted risks gains."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import Entries


@dataclass(frozen=True)
class _Treated:
    """Whether an entry has at least this risk, and is positive or else negative."""

    threshold: float
    is_positive: bool

    def __call__(self, entries: Entries) -> Array:
        is_treated = np.asarray(entries.scores) >= self.threshold
        return np.asarray(is_treated & ((entries.truth == entries.task.positive) == self.is_positive))


@dataclass(frozen=True)
class Benefit:
    """A class, so that equal thresholds make equal metrics."""

    odds: float

    def __call__(self, true_positives: Array, false_positives: Array) -> Array:
        return true_positives - self.odds * false_positives


@cache
def net_benefit_at(threshold: float) -> Metric:
    if not 0 < threshold < 1:
        raise InputError(f"The risk threshold must lie between 0 and 1, such as 0.1, but it is {threshold:g}.")
    name, odds = f"net_benefit_{threshold:g}", threshold / (1 - threshold)
    return SumsMetric(
        name=name,
        key=name,
        formula=Benefit(odds),
        terms=(_Treated(threshold, is_positive=True), _Treated(threshold, is_positive=False)),
        needs="probabilities",
        best="high",
        bounds=(-odds, 1),
        is_built_in=True,
    )
