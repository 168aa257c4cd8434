"""Decides whether a model may be released: pass or fail on evidence, and otherwise say that there is too little."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, Self

from heldout.analysis.comparisons import checked_margin, compare_subsets
from heldout.analysis.study import Study
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.inference.estimates import estimates
from heldout.inference.quantiles import z_quantile
from heldout.inference.settings import Settings
from heldout.inference.subsets import By
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricLike
from heldout.words import listing, printable, quoted

Outcome = Literal["pass", "fail", "inconclusive"]
_REQUIREMENT = re.compile(r"\s*([^<>=]*[^<>=\s])\s*(>=|<=|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
_RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_MOST_ROWS_WORTH_NAMING = 1e9
POWER = 0.8


@dataclass(frozen=True)
class Condition:
    """A bound on a model's metric or, if there is a baseline, on its difference from the baseline's."""

    metric: Metric
    relation: str
    bound: float
    baseline: str | None = None

    @classmethod
    def parse(cls, text: str, study: Study) -> Self:
        if (match := _REQUIREMENT.fullmatch(text)) is None:
            raise InputError(f"Cannot read the requirement {quoted(text)}. Write it like 'recall>=0.8', in quotes.")
        metric, bound = study.metric(match[1]), float(match[3])
        low, high = metric.bounds
        if not low <= bound <= high:
            raise InputError(f"{metric.name} lies from {low:g} to {high:g}, so {quoted(text)} decides nothing.")
        return cls(metric, match[2], bound)

    @classmethod
    def not_worse(cls, metric: Metric, baseline: str, margin: float) -> Self:
        if not isinstance(metric.best, str):
            raise InputError(f"Neither high nor low {metric.name} is better. Bound it with --require.")
        if margin >= (span := metric.bounds[1] - metric.bounds[0]):
            raise InputError(
                f"{metric.name} has a range of {span:g}, so a margin of {margin:g} decides nothing. "
                f"Give each metric its own, in its units, as in --margin {printable(metric.name)}=0.01."
            )
        if metric.best == "high":
            return cls(metric, ">=", 0 - margin, baseline)  # -margin could print as -0
        return cls(metric, "<=", margin, baseline)

    def __str__(self) -> str:
        less = "" if self.baseline is None else " − that of the baseline"
        return f"{self.metric.name}{less} {self.relation} {self.bound:g}"

    def meets(self, value: float) -> bool:
        return bool(_RELATIONS[self.relation](value, self.bound))

    def outcome(self, estimate: Estimate) -> Outcome:
        if math.isnan(estimate.low) or self.meets(estimate.low) != self.meets(estimate.high):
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
        """Roughly how many rows have an 80% chance to settle an inconclusive finding, if the value is the true one."""
        estimate, value, bound = self.estimate, self.estimate.value, self.condition.bound
        if self.outcome != "inconclusive" or value == bound or math.isnan(estimate.low):
            return None
        end = estimate.high if bound > value else estimate.low
        shrink = (end - value) / (bound - value)
        # An interval shrinks as 1/√n, but as 1/n where no row is wrong or no row differs.
        edges = self.condition.metric.bounds if self.condition.baseline is None else (0,)
        for_power = 1 + z_quantile(2 * POWER - 1) / z_quantile(estimate.level)
        rows = estimate.n * (shrink if value in edges else (shrink * for_power) ** 2)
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


def conditions_of(
    study: Study, require: Sequence[str], baseline: str | None, metrics: Sequence[MetricLike], margin: object
) -> list[Condition]:
    """The baseline is a bar on these metrics, or else on the usual ones, and on any that has a margin."""
    conditions = [Condition.parse(text, study) for text in require]
    if baseline is None:
        return conditions
    if doubtful := study.task.doubtful_directions:
        raise InputError(
            f"Say which way {listing(doubtful)} is better: best= (--lower-is-better COL, or --higher-is-better COL)."
        )
    given = margin.items() if isinstance(margin, Mapping) else [(None, margin)]
    margins = {name and study.metric(name).name: checked_margin(size) for name, size in given}
    are_columns = study.lead.needs == "values" and not study.has_chosen_metrics
    judged = list(map(study.metric, metrics)) or (study.metrics if are_columns else [study.lead])
    by_name = {metric.name: metric for metric in [*judged, *map(study.metric, filter(None, margins))]}
    usual = margins.get(None, 0.0)
    return conditions + [Condition.not_worse(one, baseline, margins.get(name, usual)) for name, one in by_name.items()]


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
    # Holm's step-down: each failure lets the remaining tests share the error rate among fewer.
    n_segments = sum(map(len, segments.values()))
    failed: dict[tuple[Condition, object], Judgement] = {}
    while (remaining := len(conditions) * n_segments - len(failed)) > 0:
        stricter, before = replace(study.settings, level=1 - (1 - study.level) / remaining), len(failed)
        for condition, cut in product(conditions, segments):
            measured = _measure(cut, model, condition, "segment", stricter)
            for place, estimate in zip(segments[cut], measured, strict=True):
                if condition.outcome(estimate) == "fail" and (condition, place) not in failed:
                    failed[condition, place] = Judgement(condition, estimate, "fail", place)
        if len(failed) == before:
            break
    return Decision(overall, list(failed.values()), n_segments)


def _measure(study: Study, model: str, condition: Condition, by: By, settings: Settings) -> list[Estimate]:
    if condition.baseline is None:
        return estimates(study.linearize(condition.metric, model, by), settings)
    pairs = compare_subsets(study, model, condition.baseline, condition.metric, by, settings, "auto", 0)
    return [pair.difference for pair in pairs]
