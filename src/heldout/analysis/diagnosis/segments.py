"""Gaps between a model's segments, and its value pooled over them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array, ratio
from heldout.data.sample import EMPTY_SEGMENT
from heldout.errors import InputError, require_choice
from heldout.estimate import Estimate, Precision
from heldout.hints import GapScale, Json
from heldout.inference.differences import Differences, holm
from heldout.inference.estimates import joined_notes
from heldout.inference.gaps import gaps_between
from heldout.inference.intervals import Intervals
from heldout.inference.pooling import pooling
from heldout.inference.published import NO_INTERVAL, NONE
from heldout.inference.quantiles import t_quantile
from heldout.inference.sampling import GROUP
from heldout.metrics.base import Metric
from heldout.segment_estimates import Gap, Pooled
from heldout.words import listing

_MOST_SEGMENTS = 2000


@dataclass(frozen=True)
class Gaps:
    """Some pairs of one model's segments. Each array has a value for each pair."""

    study: Study
    metric: Metric
    own: list[Estimate]  # of each segment
    scale: GapScale
    a: Array
    b: Array
    found: Differences
    p_adjusted: Array | None
    verdicts: Array

    @property
    def columns(self) -> Json:
        levels, found = np.array(self.study.levels(), dtype=object), self.found
        return {
            "a": levels[self.a],
            "b": levels[self.b],
            "metric": self.metric.name,
            "scale": self.scale,
            **dict(zip(("value", "low", "high", "p_value"), found, strict=False)),
            "p_adjusted": self.p_adjusted,
            "method": found.method,
            "verdict": self.verdicts,
        }

    @property
    def n_tested(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.found.p_value)))

    def clearest(self, most: int) -> list[Gap]:
        """Those with the smallest p-values, each with its higher segment first. If none has one, the first says why."""
        order = np.argsort(self.found.p_value, kind="stable")
        gaps = map(self.gap, order[: max(1, min(most, self.n_tested))].tolist())
        return [gap.reversed() if gap.difference.value < (self.scale == "ratio") else gap for gap in gaps]

    def gap(self, at: int) -> Gap:
        study, pair, found = self.study, [int(self.a[at]), int(self.b[at])], self.found
        own = [self.own[segment] for segment in pair]
        value, low, high, p_value = (float(numbers[at]) for numbers in found[:4])
        note = joined_notes(*dict.fromkeys(each.note for each in own if math.isnan(each.low) or not math.isnan(low)))
        difference = Estimate(value, low, high, study.level, found.method, sum(each.n for each in own), note)
        sampling = study.sampling("segment")
        units = float(sampling.unit_counts.get(GROUP, sampling.n)[pair].sum())
        error = float(ratio(high - low, 2 * t_quantile(study.level, units - 2)))
        a, b = (str(study.levels()[segment]) for segment in pair)
        return Gap(
            a,
            b,
            self.metric.name,
            difference,
            p_value,
            found.method,
            self.verdicts[at],
            p_adjusted=None if self.p_adjusted is None else float(self.p_adjusted[at]),
            precision=Precision(error, units) if self.scale == "difference" and self.p_adjusted is None else None,
            scale=self.scale,
        )


def segment_gaps(
    study: Study,
    metric: Metric,
    model: str,
    scale: GapScale,
    pair: tuple[int, int] | None = None,
    label: int | None = None,
) -> Gaps:
    """Of one pair of segments or, with Holm's correction, of all."""
    require_choice("scale of a gap", scale, get_args(GapScale))
    if scale == "ratio" and metric.bounds[0] < 0:
        raise InputError(f'{metric.name} can be negative, so a ratio would mean nothing. Use scale="difference".')
    estimates = study.estimates(metric, model, "segment", label)
    own = intervals_of(estimates)
    if len(own.value) < 2 or (pair is not None and pair[0] == pair[1]):
        raise InputError("A gap needs two different segments.")
    if pair is None and len(own.value) > _MOST_SEGMENTS:
        raise InputError(f"{len(own.value):,} segments have too many pairs. Use pooled, or gap for one pair.")
    a, b = np.triu_indices(len(own.value), 1) if pair is None else np.array(pair)[:, None]
    found = gaps_between(study.linearize(metric, model, "segment", label), own, (a, b), scale, study.settings)
    p_adjusted = holm(found.p_value) if pair is None else None
    is_clear = (found.p_value if p_adjusted is None else p_adjusted) < 1 - study.level
    if not isinstance(metric.best, str):  # on opposite sides of the ideal, a gap does not show which is closer
        is_clear &= (own.value[a] - metric.best) * (own.value[b] - metric.best) >= 0
    is_ahead = metric.utility(own.value[a]) > metric.utility(own.value[b])
    verdicts = np.array(["inconclusive", "worse", "better"], dtype=object)[is_clear * (1 + is_ahead)]
    return Gaps(study, metric, estimates, scale, a, b, found, p_adjusted, verdicts)


def intervals_of(estimates: list[Estimate]) -> Intervals:
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
    return Intervals(value, low, high, estimates[0].method)


def pooled(study: Study, metric: Metric, model: str) -> Pooled:
    levels, own = study.levels(), study.estimates(metric, model, "segment")
    is_defined = np.isfinite(intervals_of(own).value)
    kept = np.flatnonzero(is_defined & np.array([level != EMPTY_SEGMENT for level in levels]))
    if len(kept) < 2:
        raise InputError(f"Pooling needs two or more segments in which {metric.name} is defined, and there are not.")
    stat, whole = study.linearize(metric, model, "segment"), study.linearize(metric, model)
    notes, n = list(_left_out(study, metric, is_defined)), sum(own[at].n for at in kept)
    if (found := pooling(stat, whole, kept, study.settings)) is None:
        overall = study.estimate(metric, model)
        note = joined_notes(*notes, "no segment shows any variation to pool by, so this is the value on all rows")
        lacking: Json = dict.fromkeys(("tau2", "prediction_low", "prediction_high"), math.nan)
        return Pooled(
            **vars(replace(overall, note=note)), **lacking, metric=metric.name, scale="identity", n_segments=len(kept)
        )
    if found.method == NONE:
        notes.append(f'{NO_INTERVAL} no published method fits these segments; intervals="auto" gives one')
    (low, high), (least, most) = found.ends.tolist(), found.prediction.tolist()
    estimate = Estimate(found.value, low, high, study.level, found.method, n, joined_notes(*notes))
    spread: Json = {"tau2": found.tau2, "prediction_low": least, "prediction_high": most}
    return Pooled(**vars(estimate), **spread, metric=metric.name, scale=found.scale, n_segments=len(kept))


def _left_out(study: Study, metric: Metric, is_defined: Array) -> Iterator[str]:
    levels = zip(study.levels(), is_defined, strict=True)
    if undefined := [level for level, has_value in levels if not has_value and level != EMPTY_SEGMENT]:
        yield f"left out, as {metric.name} is undefined there: {listing(undefined, 3)}"
    if EMPTY_SEGMENT in study.levels():
        yield "left out: the rows without a segment"
