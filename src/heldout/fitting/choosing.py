"""Chooses among candidates, and chooses thresholds, from held-out predictions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.errors import InputError, unknown
from heldout.inference.estimates import why_undefined
from heldout.inference.intervals import default_intervals, point_values
from heldout.inference.linearized import RowsLinearized, linearize
from heldout.inference.subsets import Subsets
from heldout.metrics import curves
from heldout.metrics.base import Metric
from heldout.metrics.names import ALIASES
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked
from heldout.words import quoted

_ONE_STANDARD_ERROR = 0.6826894921370859
_TO_MAXIMISE = ("youden", "f1", "mcc", "accuracy")
# What is held above a bound, and what is then made as high as it can be.
_TRADE_OFFS = {"recall": "specificity", "npv": "specificity", "specificity": "recall", "precision": "recall"}


@dataclass(frozen=True)
class Contest:
    """Candidates on the same subsets."""

    candidates: dict[str, RowsLinearized]
    metric: Metric
    rule: str

    @classmethod
    def of(cls, subsets: Subsets, outputs: Mapping[str, Output], metric: Metric, rule: str) -> "Contest":
        for name, output in outputs.items():
            if need := metric.unmet_need(subsets.sample.task, output):
                raise InputError(f"Cannot choose by {metric.name}, which {quoted(name)} does not give: {need}.")
        candidates = {name: linearize(metric, subsets, output) for name, output in outputs.items()}
        return cls(candidates, metric, rule)

    def utilities(self) -> Array:
        """By candidate and subset."""
        return self.metric.utility(list(map(point_values, self.candidates.values())))

    def slack(self, utilities: Array) -> Array:
        """How far behind the best a candidate may be in each subset, and still win by being listed earlier."""
        slack = np.zeros(utilities.shape[1])
        if self.rule == "one-se":
            if self.metric.interval == "bootstrap":
                raise InputError('The rule "one-se" needs a standard error, so declare the metric with heldout.metric.')
            best, candidates = first_within(utilities, slack), list(self.candidates.values())
            for position in np.unique(best):
                ends = default_intervals(candidates[position], _ONE_STANDARD_ERROR)
                slack = np.where(best == position, np.nan_to_num(ends.high - ends.low) / 2, slack)
        return slack

    def winners(self) -> list[str]:
        """One for each subset. A candidate whose score is undefined never wins."""
        utilities = self.utilities()
        if (hopeless := np.isnan(utilities).all(axis=0)).any():
            first = next(iter(self.candidates.values()))
            reason = why_undefined(first, int(hopeless.argmax()))
            raise InputError(f"Cannot choose, as {self.metric.name} is undefined for every candidate: {reason}.")
        names = list(self.candidates)
        return [names[position] for position in first_within(utilities, self.slack(utilities))]


def first_within(utilities: Array, slack: Array) -> Array:
    """The first candidate, along axis 0, that is within `slack` of the best. Rounding does not break ties."""
    best = np.fmax.reduce(utilities, axis=0)
    return np.asarray((utilities >= best - slack - 1e-12 * np.abs(best)).argmax(axis=0))


@dataclass(frozen=True)
class ThresholdRule:
    """Makes one column of the threshold curve as high as it can be, perhaps while another stays above a bound."""

    maximised: str
    bounded: str | None = None
    bound: float = 0.0

    @classmethod
    def parse(cls, text: str) -> "ThresholdRule":
        if text in _TO_MAXIMISE:
            return cls(text)
        match = re.fullmatch(r"\s*(\w+)\s*>=\s*(0?\.\d+|1(?:\.0*)?)\s*", text)
        bounded = ALIASES.get(match[1], match[1]) if match else None
        if not match or bounded not in _TRADE_OFFS:
            raise unknown("threshold rule", text, [*_TO_MAXIMISE, *(f"{name}>=0.9" for name in _TRADE_OFFS)])
        return cls(_TRADE_OFFS[bounded], bounded, float(match[2]))

    def thresholds(self, entries: Entries) -> list[float]:
        """One for each test set."""
        tally = entries.ranked(every_score=True)
        return [self._threshold(tally.occupied(block)) for block in range(tally.n_blocks)]

    def _threshold(self, tally: Ranked) -> float:
        if not tally.pos.any() or not tally.neg.any():
            raise InputError("Cannot choose a threshold, as the held-out rows of a training set hold only one class.")
        curve = curves.by_threshold(tally)
        utility = curve[self.maximised]
        if self.bounded is not None:
            # Where no threshold reaches the bound, the closest one is taken.
            shortfall = np.nan_to_num(self.bound - curve[self.bounded], nan=1).clip(min=0).round(12)
            utility = utility + 1e-9 * np.nan_to_num(curve[self.bounded])
            utility[shortfall > shortfall.min()] = np.nan
        best = int(first_within(utility, np.zeros(1)))
        score, *lower = curve["threshold"][best : best + 2].tolist()
        # Halfway to the next score labels these rows the same, and leaves most room for new ones.
        if lower and (halfway := (score + lower[0]) / 2) > lower[0]:
            return float(halfway)
        return float(score)
