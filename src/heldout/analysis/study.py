"""Answers questions about one set of predictions, computing each thing once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any, TypeVar

from heldout.analysis.baseline import constant_baseline
from heldout.arrays import is_constant_within
from heldout.data.predictions import Output, Predictions
from heldout.data.scores import require_fitting_threshold
from heldout.data.table import Coded
from heldout.errors import InputError, unknown
from heldout.estimate import Estimate
from heldout.inference.intervals import Settings, estimates
from heldout.inference.scored import Scored
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.names import default_lead, default_metrics, find_metric, find_metrics
from heldout.metrics.tallies.entries import remember
from heldout.words import listing, quoted

T = TypeVar("T")
_MOST_ENTRIES_CACHED = 20_000_000


def checked_level(level: Any) -> float:
    if not isinstance(level, Real) or not 0.5 <= float(level) < 1:
        raise InputError(f"The confidence level must be from 0.5 up to 1, such as 0.95, but it is {level!r}.")
    return float(level)


class Study:
    """Predictions, with the metrics and settings that they are to be read with."""

    holds_rows = True

    def __init__(self, predictions: Predictions, metrics: Any, settings: Settings) -> None:
        self.predictions, self.settings = predictions, settings
        self.sample, self.resampling, self.target = (
            predictions.sample,
            predictions.resampling,
            predictions.sample.target,
        )
        self.models = list(predictions.outputs)
        outputs = predictions.outputs.values()
        self.has_chosen_metrics = metrics is not None
        if metrics is None:
            self.metrics = default_metrics(self.target, outputs)
            self.lead = default_lead(self.target, outputs, has_pairs=self.resampling.design != "loo")
        else:
            self.metrics = find_metrics(metrics, self.target)
            self.lead = self.metrics[0]
        for metric in self.metrics:
            if not self.models_with(metric):
                self.require(metric, self.models[0])
        require_fitting_threshold(self.resampling.plan.get("threshold"), outputs)
        self._memory: dict[Hashable, Any] = {}
        self._scored: dict[Any, Scored] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_memory": {}, "_scored": {}}

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        return remember(self._memory, key, compute)

    def metric(self, given: Any) -> Metric:
        """None is the leading metric."""
        if given is None:
            return self.lead
        known = (
            metric
            for metric in self.metrics
            if given is metric.formula or (isinstance(given, str) and given == metric.name)
        )
        return next(known, None) or find_metric(given, self.target)

    def model(self, given: Any) -> str:
        """None is the only model."""
        if given is None and len(self.models) > 1:
            raise InputError(f"There are several models. Say which: {listing(self.models)}.")
        if given is not None and str(given) not in self.models:
            raise unknown("model", given, self.models)
        return self.models[0] if given is None else str(given)

    def output(self, model: str | None) -> Output:
        """None is the constant baseline."""
        return self._constant_baseline if model is None else self.predictions.outputs[model]

    def models_with(self, metric: Metric) -> list[str]:
        return [model for model in self.models if metric.unmet_need(self.target, self.output(model)) is None]

    def require(self, metric: Metric, model: str) -> None:
        if need := metric.unmet_need(self.target, self.output(model)):
            raise InputError(f"Cannot compute {metric.name} for {quoted(model)}: {need}.")

    def partition(self, by: str) -> Coded:
        """The segments or the groups."""
        parts = self.sample.segments if by == "segment" else self.sample.groups
        if parts is None:
            option = "by= (--by)" if by == "segment" else "groups= (--group)"
            raise InputError(f"There are no {by}s. Pass {option} when evaluating or scoring.")
        return parts

    def segment_position(self, segment: Any) -> int:
        levels = self.partition("segment").levels
        for known, wanted in ((levels, segment), ([str(level) for level in levels], str(segment))):
            if wanted in known:
                return known.index(wanted)
        raise unknown("segment", segment, levels)

    def slices(self, by: str | int | None) -> Subsets:
        """All rows; cut by "segment", "group" or "fold"; or the one segment at this position."""
        return self.remembered((Subsets, by), lambda: self._cut(by))

    def _cut(self, by: str | int | None) -> Subsets:
        if by is None:
            return Subsets(self.sample, self.resampling)
        if by == "fold":
            return Subsets.by_fold(self.sample, self.resampling)
        parts = self.partition("segment" if isinstance(by, int) else by)
        # One group's own result is about that group's rows, so they are the units.
        sample = replace(self.sample, groups=None) if self._lie_within_groups(parts) else self.sample
        if isinstance(by, int):
            return Subsets.of_rows(sample, self.resampling, parts.codes == by)
        return Subsets.by_rows(sample, self.resampling, parts.codes, len(parts.levels))

    def _lie_within_groups(self, parts: Coded) -> bool:
        return self.sample.groups is not None and is_constant_within(self.sample.groups.codes, parts.codes)

    @cached_property
    def n_tested(self) -> int:
        """The number of rows that have a held-out prediction."""
        return len(self.sample) if self.resampling.row is None else int(self.slices(None).n_rows[0])

    def scored(self, model: str | None, by: str | int | None = None) -> Scored:
        if (model, by) not in self._scored:
            slices = self.slices(by)
            if sum(len(scored.entries) for scored in self._scored.values()) > _MOST_ENTRIES_CACHED:
                self._scored.clear()
            self._scored[model, by] = Scored.of(slices, self.output(model))
        return self._scored[model, by]

    def estimates(
        self, metric: Metric, model: str | None, by: str | int | None = None, label: int | None = None
    ) -> Sequence[Estimate]:
        """The default estimate of each part."""
        key = (metric, model, by, label)
        return self.remembered(key, lambda: estimates(self.scored(model, by).of_class(label), metric, self.settings))

    @cached_property
    def _constant_baseline(self) -> Output:
        return constant_baseline(self.sample, self.resampling)
