"""What every metric offers to intervals and tests."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from heldout.arrays import Array
from heldout.data.predictions import Output
from heldout.data.sample import Target
from heldout.metrics.tallies.entries import Entries

Needs = Literal["labels", "scores", "probabilities", "numbers"]
Best = Literal["high", "low"] | float  # a number is an ideal value, as 1 is for a calibration slope
Average = Literal["macro", "weighted", "micro"]


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    """A formula, the tally that it reads, and what is known about its values."""

    name: str
    formula: Callable[..., Any]
    needs: Needs
    best: Best
    bounds: tuple[float, float] = (-np.inf, np.inf)
    interval: str = "normal"  # a key of inference.defaults.METHODS
    undefined: str = "its formula has no value on these rows"
    root: bool = False  # reported as the square root of the formula's value, taken after averaging repeats
    average: Average | None = None
    known_as: str | None = None  # its own name, if the user gave it another
    squares_errors: bool = False  # so that a few huge errors can decide it
    counts_pairs: bool = False  # compares the scores of a positive and a negative row, which needs one fit for both

    @abstractmethod
    def values(self, entries: Entries) -> Array:
        """The formula's value in each pool."""

    @abstractmethod
    def influence(self, entries: Entries) -> Array:
        """The slope of that value in each entry's weight."""

    def variance(self, entries: Entries) -> Array:
        """The weighted sum of squared influences in each pool."""
        return entries.total(self.cached_influence(entries) ** 2)

    def cached_influence(self, entries: Entries) -> Array:
        """`influence`, remembered until another metric's is asked for, which bounds the memory held."""
        last: dict[Metric, Array] = entries.tallied("last influence", dict)
        if self not in last:
            last.clear()
            last[self] = np.nan_to_num(self.influence(entries), copy=False)
        return last[self]

    def support(self, entries: Entries) -> Array | None:
        """Which entries the value is a share of, if not all."""
        return None

    def remark(self, entries: Entries, pools: slice) -> str | None:
        """What a reader must know about the value in these pools, such as a class that was left out."""
        return None

    def why_undefined(self, entries: Entries, pools: slice) -> str:
        return self.undefined

    @property
    def averages(self) -> tuple[Average, ...]:
        """The ways to average it over classes. None for a metric of all classes together."""
        return ()

    def finished(self, values: Any) -> Array:
        return np.sqrt(values) if self.root else np.asarray(values)

    def merit(self, values: Any) -> Array:
        """The values on a scale where higher is better."""
        if isinstance(self.best, str):
            return np.asarray(values if self.best == "high" else np.negative(values))
        return np.asarray(-np.abs(np.subtract(values, self.best)))

    def unmet_need(self, target: Target, output: Output) -> str | None:
        """Why this model's predictions cannot give the metric, if they cannot."""
        if (self.needs == "numbers") != (target.task == "regression"):
            wanted, found = ("classes", "regression") if target.task == "regression" else ("regression", "classes")
            return f"it is a metric for {wanted}, and the target was taken as {found} (see task=)"
        if self.needs == "labels" and output.predicted is None:
            return "it needs labels, and scores outside [0, 1] give none without a threshold"
        if self.needs in {"scores", "probabilities"} and output.scores is None:
            return f"it needs {self.needs}, and there are only labels"
        if self.needs == "probabilities" and not output.are_probabilities:
            return "it needs probabilities, and these scores are not"
        return None
