"""Chooses among candidates, and chooses thresholds, from held-out predictions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data.predictions import Output
from heldout.errors import InputError, unknown
from heldout.inference.intervals import default_intervals, point_values, pooling_bias, why_undefined
from heldout.inference.scored import Scored
from heldout.inference.subsets import Subsets
from heldout.metrics import curves
from heldout.metrics.base import Metric
from heldout.metrics.custom import CallableMetric
from heldout.metrics.names import ALIASES
from heldout.metrics.tallies.ranked import Ranked, ranked
from heldout.words import quoted

RULES = ("best", "one-se")
_ONE_STANDARD_ERROR = 0.6826894921370859
_TO_MAXIMISE = ("youden", "f1", "mcc", "accuracy")
# What is held above a bound, and what is then made as high as it can be.
_TRADE_OFFS = {"recall": "specificity", "npv": "specificity", "specificity": "recall", "precision": "recall"}


@dataclass(frozen=True)
class Contest:
    """Candidates on the same slices."""

    candidates: dict[str, Scored]
    metric: Metric
    rule: str

    @classmethod
    def of(cls, slices: Subsets, outputs: Mapping[str, Output], metric: Metric, rule: str) -> "Contest":
        for name, output in outputs.items():
            if need := metric.unmet_need(slices.sample.target, output):
                raise InputError(f"Cannot choose by {metric.name}, which {quoted(name)} does not give: {need}.")
        return cls({name: Scored.of(slices, output) for name, output in outputs.items()}, metric, rule)

    def merits(self) -> Array:
        """By candidate and part."""
        return self.metric.merit([point_values(scored, self.metric) for scored in self.candidates.values()])

    def slack(self, merits: Array) -> Array:
        """How far behind the best a candidate may be in each part, and still win by being listed earlier."""
        slack = np.zeros(merits.shape[1])
        if self.rule == "one-se":
            if isinstance(self.metric, CallableMetric):
                raise InputError('The rule "one-se" needs a standard error, so declare the metric with heldout.metric.')
            best, scored = first_within(merits, slack), list(self.candidates.values())
            for position in np.unique(best):
                found = default_intervals(scored[position], self.metric, _ONE_STANDARD_ERROR)
                slack = np.where(best == position, np.nan_to_num(found.high - found.low) / 2, slack)
        return slack

    def winners(self) -> list[str]:
        """One for each part. A candidate whose score is undefined never wins."""
        merits = self.merits()
        if (hopeless := np.isnan(merits).all(axis=0)).any():
            first = next(iter(self.candidates.values()))
            reason = pooling_bias(first, self.metric) or why_undefined(first, self.metric, int(hopeless.argmax()))
            raise InputError(f"Cannot choose, as {self.metric.name} is undefined for every candidate: {reason}.")
        names = list(self.candidates)
        return [names[position] for position in first_within(merits, self.slack(merits))]


def first_within(merits: Array, slack: Array) -> Array:
    """The first candidate, along axis 0, that is within `slack` of the best. Rounding does not break ties."""
    best = np.fmax.reduce(merits, axis=0)
    return np.asarray((merits >= best - slack - 1e-12 * np.abs(best)).argmax(axis=0))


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
        found = re.fullmatch(r"\s*(\w+)\s*>=\s*(0?\.\d+|1(?:\.0*)?)\s*", text)
        bounded = ALIASES.get(found[1], found[1]) if found else None
        if not found or bounded not in _TRADE_OFFS:
            raise unknown("threshold rule", text, [*_TO_MAXIMISE, *(f"{name}>=0.9" for name in _TRADE_OFFS)])
        return cls(_TRADE_OFFS[bounded], bounded, float(found[2]))

    def thresholds(self, scored: Scored) -> list[float]:
        """One for each pool."""
        tally = ranked(scored.entries, every_score=True)
        assert tally.score is not None
        cuts: Any = [] if tally.block is None else np.searchsorted(tally.block, np.arange(1, tally.n_blocks))
        pools = zip(*(np.split(column, cuts) for column in (tally.pos, tally.neg, tally.score)), strict=True)
        return [
            self._threshold(Ranked(pos[pos + neg > 0], neg[pos + neg > 0], score[pos + neg > 0]))
            for pos, neg, score in pools
        ]

    def _threshold(self, tally: Ranked) -> float:
        if not tally.pos.any() or not tally.neg.any():
            raise InputError("Cannot choose a threshold, as the held-out rows of a training set hold only one class.")
        curve = curves.by_threshold(tally)
        merit = curve[self.maximised]
        if self.bounded is not None:
            # Where no threshold reaches the bound, the closest one is taken.
            shortfall = np.nan_to_num(self.bound - curve[self.bounded], nan=1).clip(min=0).round(12)
            merit = np.where(shortfall == shortfall.min(), merit + 1e-9 * np.nan_to_num(curve[self.bounded]), np.nan)
        best = int(first_within(merit, np.zeros(1)))
        score, *lower = curve["threshold"][best : best + 2].tolist()
        # Halfway to the next score labels these rows the same, and leaves most room for new ones.
        return float((score + lower[0]) / 2 if lower and (score + lower[0]) / 2 > lower[0] else score)
