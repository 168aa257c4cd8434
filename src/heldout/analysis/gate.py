"""Decides whether a model may be released: pass or fail on evidence, and otherwise say that there is too little."""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from heldout.analysis.comparisons import compare_subsets
from heldout.analysis.study import Study
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.inference.intervals import estimates
from heldout.inference.settings import Settings
from heldout.inference.subsets import By
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric
from heldout.words import quoted

Outcome = Literal["pass", "fail", "inconclusive"]
_REQUIREMENT = re.compile(r"\s*([\w.]+)\s*(>=|<=|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
_RELATIONS: dict[str, Callable[[float, float], bool]]
_RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_MOST_ROWS_WORTH_NAMING = 1e9


@dataclass(frozen=True)
class Condition:
    """A bound on a model's metric or, if there is a baseline, on its difference from the baseline's."""

    metric: Metric
    relation: str
    bound: float
    baseline: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Condition":
        found = _REQUIREMENT.fullmatch(text)
        if found is None:
            raise InputError(f"Cannot read the requirement {quoted(text)}. Write it like 'recall>=0.8', in quotes.")
        metric, bound = named_metric(found[1]), float(found[3])
        if not metric.bounds[0] <= bound <= metric.bounds[1]:
            low, high = metric.bounds
            raise InputError(f"{metric.name} lies from {low:g} to {high:g}, so {quoted(text)} decides nothing.")
        return cls(metric, found[2], bound)

    @classmethod
    def not_worse(cls, metric: Metric, baseline: str, margin: float) -> "Condition":
        if not isinstance(metric.best, str):
            raise InputError(f"Neither high nor low {metric.name} is better. Bound it with --require.")
        return cls(metric, ">=", 0 - margin, baseline) if metric.best == "high" else cls(metric, "<=", margin, baseline)

    def __str__(self) -> str:
        subject = self.metric.name if self.baseline is None else f"{self.metric.name} − that of the baseline"
        return f"{subject} {self.relation} {self.bound:g}"

    def meets(self, value: float) -> bool:
        return _RELATIONS[self.relation](value, self.bound)

    def outcome(self, estimate: Estimate) -> Outcome:
        if math.isnan(estimate.low):
            return "inconclusive"
        if self.meets(estimate.low) != self.meets(estimate.high):
            return "inconclusive"
        return "pass" if self.meets(estimate.low) else "fail"


@dataclass(frozen=True)
class Judgement:
    condition: Condition
    estimate: Estimate
    outcome: Outcome
    segment: object = None

    @property
    def rows_to_decide(self) -> int | None:
        """Roughly how many rows would settle an inconclusive finding, if the value stayed as it is."""
        found, bound = self.estimate, self.condition.bound
        if self.outcome != "inconclusive" or found.value == bound or math.isnan(found.low):
            return None
        shrink = ((found.high if bound > found.value else found.low) - found.value) / (bound - found.value)
        # An interval shrinks as 1/√n, but as 1/n where no row is wrong or no row differs.
        edges = self.condition.metric.bounds if self.condition.baseline is None else (0,)
        rows = found.n * (shrink if found.value in edges else shrink**2)
        step = 10 ** max(0, math.floor(math.log10(rows)) - 1)
        return math.ceil((rows + 1) / step) * step if rows < _MOST_ROWS_WORTH_NAMING else None


@dataclass(frozen=True)
class Decision:
    overall: list[Judgement]
    failed_segments: list[Judgement]
    n_segments: int

    @property
    def outcome(self) -> Outcome:
        outcomes = {finding.outcome for finding in self.overall + self.failed_segments}
        return max(outcomes, key=("pass", "inconclusive", "fail").index)


def decide(study: Study, model: str, conditions: Sequence[Condition], others: Sequence[Study] = ()) -> Decision:
    """`others` hold the same predictions, cut into other segments."""
    overall = []
    for condition in conditions:
        for name in filter(None, (model, condition.baseline)):
            study.require(condition.metric, name)
        estimate = _measure(study, model, condition, None, study.settings)[0]
        overall.append(Judgement(condition, estimate, condition.outcome(estimate)))
    segments: dict[Study, Sequence[object]] = {}
    for other in others:
        segments[other] = [f"{other.overview.segmented_by}={level}" for level in other.levels()]
    if study.overview.segments:
        segments[study] = study.levels()
    failed = _failed_segments(segments, model, conditions, study.settings)
    return Decision(overall, failed, sum(map(len, segments.values())))


def _measure(study: Study, model: str, condition: Condition, by: By, settings: Settings) -> Sequence[Estimate]:
    if condition.baseline is None:
        return estimates(study.linearize(condition.metric, model, by), settings)
    found = compare_subsets(study, model, condition.baseline, condition.metric, by, settings=settings)
    return [comparison.difference for comparison in found]


def _failed_segments(
    segments: Mapping[Study, Sequence[object]], model: str, conditions: Sequence[Condition], settings: Settings
) -> list[Judgement]:
    """Holm's step-down on intervals: each failure lets the remaining tests share the error rate among fewer."""
    failed: dict[tuple[Condition, object], Judgement] = {}
    while (remaining := len(conditions) * sum(map(len, segments.values())) - len(failed)) > 0:
        stricter, before = replace(settings, level=1 - (1 - settings.level) / remaining), len(failed)
        for condition, (study, names) in product(conditions, segments.items()):
            for segment, estimate in zip(names, _measure(study, model, condition, "segment", stricter), strict=True):
                if condition.outcome(estimate) == "fail":
                    failed.setdefault((condition, segment), Judgement(condition, estimate, "fail", segment))
        if len(failed) == before:
            break
    return list(failed.values())
