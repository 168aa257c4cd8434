"""Chooses among candidates from held-out predictions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.errors import InputError
from heldout.inference.estimates import why_undefined
from heldout.inference.intervals import default_intervals, point_values
from heldout.inference.linearized import RowsLinearized, linearize
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.words import quoted

_ONE_STANDARD_ERROR = 0.6826894921370859


@dataclass(frozen=True)
class Contest:
    """Candidates on the same subsets. With `places`, each is on only these of them."""

    candidates: dict[str, RowsLinearized]
    metric: Metric
    rule: str
    places: Mapping[str, Array] | None = None

    @classmethod
    def of(cls, subsets: Subsets, outputs: Mapping[str, Output], metric: Metric, rule: str) -> "Contest":
        return cls({name: entered(name, metric, subsets, output) for name, output in outputs.items()}, metric, rule)

    def _everywhere(self, name: str, values: Array) -> Array:
        """A candidate's values, with NaN for the subsets that it is not on."""
        if self.places is None:
            return values
        placed = np.full(len(self.places[name]), np.nan)
        placed[self.places[name]] = values
        return placed

    def by_candidate(self, values_of: Callable[[RowsLinearized], Array]) -> Array:
        """And by subset."""
        return np.array([self._everywhere(name, values_of(stat)) for name, stat in self.candidates.items()])

    def utilities(self) -> Array:
        return self.metric.utility(self.by_candidate(point_values))

    def slack(self, utilities: Array) -> Array:
        """How far behind the best a candidate may be in each subset, and still win by being listed earlier."""
        slack = np.zeros(utilities.shape[1])
        if self.rule == "one-se":
            if not self.metric.has_standard_error:
                raise InputError('The rule "one-se" needs a standard error, so declare the metric with heldout.metric.')
            best, names = first_within(utilities, slack), list(self.candidates)
            for position in np.unique(best):
                ends = default_intervals(self.candidates[names[position]], _ONE_STANDARD_ERROR)
                margins = self._everywhere(names[position], (ends.high - ends.low) / 2)
                slack = np.where(best == position, np.nan_to_num(margins), slack)
        return slack

    def winners(self) -> list[str]:
        """One for each subset. A candidate whose score is undefined never wins."""
        utilities = self.utilities()
        if np.isnan(utilities).all(axis=0).any():
            first = next(stat for stat in self.candidates.values() if np.isnan(point_values(stat)).any())
            reason = why_undefined(first, int(np.isnan(point_values(first)).argmax()))
            raise InputError(f"Cannot choose, as {self.metric.name} is undefined for every candidate: {reason}.")
        names = list(self.candidates)
        return [names[position] for position in first_within(utilities, self.slack(utilities))]


def entered(name: str, metric: Metric, subsets: Subsets, output: Output) -> RowsLinearized:
    if need := metric.unmet_need(subsets.sample.task, output):
        raise InputError(f"Cannot choose by {metric.name}, which {quoted(name)} does not give: {need}.")
    return linearize(metric, subsets, output)


def first_within(utilities: Array, slack: Array) -> Array:
    """The first candidate, along axis 0, that is within `slack` of the best. Rounding does not break ties."""
    best = np.fmax.reduce(utilities, axis=0)
    return np.asarray((utilities >= best - slack - 1e-12 * np.abs(best)).argmax(axis=0))
