"""From a value for each row to estimates and comparisons that count people."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal, cast, get_args

import numpy as np

from heldout.analysis.comparisons import adjusted, verdict_of
from heldout.arrays import Array, ratio
from heldout.data.table import Coded
from heldout.errors import InputError, require_choice
from heldout.estimate import Comparison, Estimate
from heldout.ux.contrast import Contrast
from heldout.ux.design import StudyDesign
from heldout.ux.stats import differences, intervals, wilcoxon
from heldout.ux.stats.effects import RANK_BISERIAL
from heldout.ux.stats.intervals import UNBOUNDED, Bounds
from heldout.words import listing

TestName = Literal["t", "wilcoxon", "signed-rank", "rank-sum"]
Key = tuple[str, str | None, str | None]
"""A metric, a condition and a segment."""


@dataclass(frozen=True)
class Measure:
    """A rate has values of 0 and 1. A time is averaged on logs, and compared as a ratio."""

    name: str
    title: str
    kind: Literal["rate", "mean", "count", "time"] = "mean"
    best: Literal["high", "low"] = "high"
    bounds: Bounds = UNBOUNDED

    @property
    def shown_factor(self) -> int:
        """A rate is shown in percent."""
        return 100 if self.kind == "rate" else 1

    @property
    def shown_title(self) -> str:
        return f"{self.title} (%)" if self.kind == "rate" else self.title

    @property
    def in_a_sentence(self) -> str:
        name = self.title.partition(" (")[0]
        return name.lower() if name[1:].islower() else name


@dataclass
class Measured:
    """`values` has each unit's mean over all segments, by metric and condition, and `unit` says what a unit is."""

    measures: dict[str, Measure] = field(default_factory=dict)
    estimates: dict[Key, Estimate] = field(default_factory=dict)
    comparisons: list[Contrast] = field(default_factory=list)
    values: dict[tuple[str, str], Array] = field(default_factory=dict)
    unit: str = "participant"
    design: str = "between"  # or "within", or "within and between"

    def add(self, measure: Measure, found: Estimate, model: str | None = None, segment: str | None = None) -> None:
        self.measures[measure.name] = measure
        self.estimates[measure.name, model, segment] = found

    def models(self) -> list[str | None]:
        return list(dict.fromkeys(model for _, model, _ in self.estimates))

    def segments(self, metric: str) -> list[str]:
        return list(dict.fromkeys(part for name, _, part in self.estimates if name == metric and part is not None))


@dataclass(frozen=True)
class _Sample:
    """One mean for each unit that has a value, and the number of rows behind them."""

    units: Array
    means: Array
    n_rows: int


@dataclass(frozen=True)
class Analysis:
    """Collects the results of one study in `measured`. Values are NaN where a row has none."""

    design: StudyDesign
    level: float
    test: TestName = "t"
    measured: Measured = field(default_factory=Measured)

    def __post_init__(self) -> None:
        require_choice("test", self.test, get_args(TestName))
        self.measured.unit = self.design.unit
        names, n_paired = self.design.conditions.levels, len(self.design.paired)
        kinds = {"within": n_paired, "between": math.comb(len(names), 2) - n_paired}
        self.measured.design = " and ".join(kind for kind, count in kinds.items() if count)
        if self.test != "t" and len(names) < 2:
            raise InputError("--test compares conditions, but there is only one. Name their column with --by.")
        for pair in combinations(range(len(names)), 2):
            is_paired = pair in self.design.paired
            if self.test == ("rank-sum" if is_paired else "signed-rank"):
                who, other = ("the same", "--unpaired") if is_paired else ("different", "correct the ids")
                raise InputError(
                    f"The {self.test} test does not suit {listing(names[at] for at in pair)}, which have {who} "
                    f"{self.design.unit}s. Pass --test wilcoxon for the one that does or, if that is wrong, {other}."
                )

    def add(self, measure: Measure, values: Array, segments: Coded | None = None) -> None:
        """Estimates over all rows, and for each segment."""
        self.add_parts(measure, {None: values})
        if segments is not None:
            parts = {name: np.where(segments.codes == at, values, np.nan) for at, name in enumerate(segments.levels)}
            self.add_parts(measure, parts)

    def add_parts(
        self, measure: Measure, parts: Mapping[str, Array] | Mapping[None, Array], *, compare: bool = True
    ) -> None:
        """The parts' comparisons are one family for Holm's adjustment."""
        self.add_family([(measure, segment, values) for segment, values in parts.items()], compare=compare)

    def add_family(self, members: Sequence[tuple[Measure, str | None, Array]], *, compare: bool = True) -> None:
        """Each member is a measure, a segment and the values. Holm's method adjusts their comparisons together."""
        family: list[Comparison] = []
        conditions = self.design.conditions
        for measure, segment, values in members:
            is_time = measure.kind == "time"
            values = np.log(values) if is_time else values
            samples = [self._sample(values, conditions.codes == code) for code in range(len(conditions.levels))]
            for condition, sample in zip(conditions.levels, samples, strict=True):
                self.measured.add(measure, self._estimate(measure, sample), condition, segment)
                if segment is None:
                    self.measured.values[measure.name, condition] = np.exp(sample.means) if is_time else sample.means
            family += self._comparisons(measure, samples, segment) if compare else []
        self.measured.comparisons += cast(list[Contrast], adjusted(family, self.level))

    def _sample(self, values: Array, rows: Array) -> _Sample:
        rows = rows & ~np.isnan(values)
        people, means = _means(self.design.person[rows], values[rows])
        return _Sample(*_means(self.design.unit_of[people], means), int(rows.sum()))

    def _estimate(self, measure: Measure, sample: _Sample) -> Estimate:
        if measure.kind == "rate":
            return intervals.mean_rate(sample.means, sample.n_rows, self.level)
        if measure.kind == "time":
            return intervals.exponential(intervals.mean(sample.means, self.level, intervals.T_ON_LOGS))
        if measure.kind == "count":
            return intervals.mean_count(sample.means, sample.n_rows, self.level)
        return intervals.within(intervals.mean(sample.means, self.level), measure.bounds)

    def _comparisons(self, measure: Measure, samples: list[_Sample], segment: str | None) -> Iterator[Contrast]:
        """Each condition against those before it, as the first is mostly the one in use."""
        names = self.design.conditions.levels
        for b, a in combinations(range(len(samples)), 2):
            found, p_value, statistic, effect = self._test(
                measure, samples[a], samples[b], (b, a) in self.design.paired
            )
            sign = 1 if measure.best == "high" else -1
            verdict = verdict_of(found.low, found.high, sign * found.value)
            if effect and effect.name == RANK_BISERIAL:
                # With ties the shift's interval may reach 0 although the test rejects. `adjusted` then reads p alone.
                verdict = "better" if sign * effect.size.value > 0 else "worse"
            if is_ratio := measure.kind == "time":
                found = replace(intervals.exponential(found), method=f"ratio, {found.method} on logs")
            names_and_result = names[a], names[b], measure.name, found, p_value, found.method, verdict, segment
            yield Contrast(*names_and_result, is_ratio=is_ratio, statistic=statistic, effect=effect)

    def _test(self, measure: Measure, a: _Sample, b: _Sample, paired: bool) -> differences.Tested:
        first, second = a.means, b.means
        if paired:
            _, in_a, in_b = np.intersect1d(a.units, b.units, assume_unique=True, return_indices=True)
            first, second = first[in_a], second[in_b]
        if not len(first) or not len(second):
            return differences.Tested(
                intervals.without_interval(np.nan, self.level, "none", 0, "no values to compare"), np.nan
            )
        if measure.kind == "rate" and np.isin(np.append(first, second), (0, 1)).all():
            return (differences.mid_p_mcnemar if paired else differences.n_minus_one)(first, second, self.level)
        if self.test != "t":
            return (wilcoxon.signed_rank if paired else wilcoxon.rank_sum)(first, second, self.level)
        tested = (differences.paired_t if paired else differences.welch_t)(first, second, self.level)
        span = 1 if measure.kind == "rate" else measure.bounds[1] - measure.bounds[0]
        return tested._replace(difference=intervals.within(tested.difference, (-span, span)))


def _means(keys: Array, values: Array) -> tuple[Array, Array]:
    counts = np.bincount(keys)
    present = np.flatnonzero(counts)
    return present, ratio(np.bincount(keys, values)[present], counts[present])
