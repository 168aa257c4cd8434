"""From a value for each row to estimates and comparisons that count people."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np

from heldout.analysis.comparisons import adjusted, verdict_of
from heldout.arrays import Array, ratio
from heldout.data.table import Coded
from heldout.estimate import Comparison, Estimate
from heldout.ux.design import StudyDesign
from heldout.ux.stats import differences, intervals
from heldout.ux.stats.intervals import UNBOUNDED, Bounds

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
    def in_a_sentence(self) -> str:
        name = self.title.partition(" (")[0]
        return name.lower() if name[1:].islower() else name


class Ratio(Comparison):
    """`difference` holds a over b."""

    def _opposite(self, difference: float) -> float:
        return 1 / difference

    def __str__(self) -> str:
        return super().__str__().replace(f"difference {self.difference}", f"ratio {self.difference}")


@dataclass
class Measured:
    measures: dict[str, Measure] = field(default_factory=dict)
    estimates: dict[Key, Estimate] = field(default_factory=dict)
    comparisons: list[Comparison] = field(default_factory=list)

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
    measured: Measured = field(default_factory=Measured)

    def add(self, measure: Measure, values: Array, segments: Coded | None = None, *, compare: bool = True) -> None:
        """Estimates over all rows, and for each segment."""
        self.add_parts(measure, {None: values}, compare=compare)
        if segments is not None:
            parts = {name: np.where(segments.codes == at, values, np.nan) for at, name in enumerate(segments.levels)}
            self.add_parts(measure, parts, compare=compare)

    def add_parts(
        self, measure: Measure, parts: Mapping[str, Array] | Mapping[None, Array], *, compare: bool = True
    ) -> None:
        """The parts' comparisons are one family for Holm's adjustment."""
        family: list[Comparison] = []
        conditions = self.design.conditions
        for segment, values in parts.items():
            values = np.log(values) if measure.kind == "time" else values
            samples = [self._sample(values, conditions.codes == code) for code in range(len(conditions.levels))]
            for condition, sample in zip(conditions.levels, samples, strict=True):
                self.measured.add(measure, self._estimate(measure, sample), condition, segment)
            family += self._comparisons(measure, samples, segment) if compare else []
        self.measured.comparisons += adjusted(family, self.level)

    def _sample(self, values: Array, rows: Array) -> _Sample:
        rows = rows & ~np.isnan(values)
        people, means = _means(self.design.person[rows], values[rows])
        return _Sample(*_means(self.design.unit_of[people], means), int(rows.sum()))

    def _estimate(self, measure: Measure, sample: _Sample) -> Estimate:
        if measure.kind == "rate":
            return intervals.mean_rate(sample.means, sample.n_rows, self.level)
        if measure.kind == "time":
            return intervals.exponential(intervals.mean(sample.means, self.level, "geometric mean, t on logs"))
        if measure.kind == "count":
            return intervals.mean_count(sample.means, sample.n_rows, self.level)
        return intervals.within(intervals.mean(sample.means, self.level), measure.bounds)

    def _comparisons(self, measure: Measure, samples: list[_Sample], segment: str | None) -> Iterator[Comparison]:
        """Each condition against those before it, as the first is mostly the one in use."""
        names = self.design.conditions.levels
        for b, a in combinations(range(len(samples)), 2):
            found, p_value = self._test(measure, samples[a], samples[b], (b, a) in self.design.paired)
            verdict = verdict_of(found.low, found.high, found.value if measure.best == "high" else -found.value)
            if measure.kind == "time":
                found = replace(intervals.exponential(found), method=f"ratio, {found.method} on logs")
            kind = Ratio if measure.kind == "time" else Comparison
            yield kind(names[a], names[b], measure.name, found, p_value, found.method, verdict, segment)

    def _test(self, measure: Measure, a: _Sample, b: _Sample, paired: bool) -> differences.Tested:
        first, second = a.means, b.means
        if paired:
            _, in_a, in_b = np.intersect1d(a.units, b.units, assume_unique=True, return_indices=True)
            first, second = first[in_a], second[in_b]
        if not len(first) or not len(second):
            return intervals.without_interval(np.nan, self.level, "none", 0, "no values to compare"), np.nan
        if measure.kind == "rate" and np.isin(np.append(first, second), (0, 1)).all():
            return (differences.mid_p_mcnemar if paired else differences.n_minus_one)(first, second, self.level)
        found, p_value = (differences.paired_t if paired else differences.welch_t)(first, second, self.level)
        span = 1 if measure.kind == "rate" else measure.bounds[1] - measure.bounds[0]
        return intervals.within(found, (-span, span)), p_value


def _means(keys: Array, values: Array) -> tuple[Array, Array]:
    counts = np.bincount(keys)
    present = np.flatnonzero(counts)
    return present, ratio(np.bincount(keys, values)[present], counts[present])
