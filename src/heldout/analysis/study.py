"""Answers questions about one set of predictions, computing each thing once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from heldout.data.predictions import Predictions
from heldout.data.scores import require_fitting_threshold
from heldout.errors import InputError, unknown
from heldout.estimate import Estimate
from heldout.hints import Label
from heldout.inference.intervals import estimates, joined_notes
from heldout.inference.linearized import Linearized, needs_rows
from heldout.inference.sampling import Sampling
from heldout.inference.settings import Settings
from heldout.inference.source import PredictionSource
from heldout.inference.subsets import By
from heldout.metrics import names
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Memo, Tallies
from heldout.words import listing

if TYPE_CHECKING:
    from heldout.fitting.training import Training


class Study:
    """Predictions, with the metrics and settings that they are read with. A model of None is the constant baseline."""

    def __init__(
        self,
        source: PredictionSource,
        metrics: names.MetricsLike | None,
        settings: Settings,
        training: "Training | None" = None,
    ) -> None:
        self.source, self.settings = source, settings
        self.training = training  # the features and models, if they were fitted in this process
        self.task, self.outputs, self.models = source.example.task, source.outputs, list(source.outputs)
        self.overview, self.resampling, self.provenance = source.overview, source.resampling, source.provenance
        self.has_chosen_metrics = metrics is not None
        self.metrics, self.lead = names.shown_metrics(metrics, source.example, self.outputs, self.resampling.design)
        require_fitting_threshold(self.resampling.plan.threshold, self.outputs.values())
        self.memo = Memo()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "memo": Memo()}

    @property
    def predictions(self) -> Predictions:
        """The single rows, which a study of partitions lacks."""
        if self.source.predictions is None:
            raise needs_rows()
        return self.source.predictions

    @property
    def descriptions(self) -> Mapping[str, str]:
        """What each model is, if heldout fitted it."""
        return self.provenance.descriptions if self.training is None else self.training.descriptions

    @property
    def n_tested(self) -> int:
        """The number of rows that have a held-out prediction."""
        return int(self.sampling().n_rows[0])

    def metric(self, given: names.MetricLike | None) -> Metric:
        """None is the leading metric."""
        if given is None:
            return self.lead
        for metric in self.metrics:
            if given is metric.formula or (isinstance(given, str) and given == metric.name):
                return metric
        return names.find_metric(given, self.source.example)

    def model(self, given: str | None) -> str:
        """None is the only model."""
        if given is None and len(self.models) > 1:
            raise InputError(f"There are several models. Say which: {listing(self.models)}.")
        if given is not None and str(given) not in self.models:
            raise unknown("model", given, self.models)
        return self.models[0] if given is None else str(given)

    def models_with(self, metric: Metric) -> list[str]:
        return [model for model, output in self.outputs.items() if metric.unmet_need(self.task, output) is None]

    def require(self, metric: Metric, model: str) -> None:
        names.require_metric(metric, self.task, model, self.outputs[model])

    def levels(self, by: str = "segment") -> tuple[Label, ...]:
        """The segments or the groups."""
        if levels := self.overview.segments if by == "segment" else self.overview.groups:
            return levels
        option = "by= (--by)" if by == "segment" else "groups= (--group)"
        raise InputError(f"There are no {by}s. Pass {option} when evaluating or scoring.")

    def segment_position(self, segment: Label | None) -> int | None:
        if segment is None:
            return None
        levels = self.levels()
        if segment in levels:
            return levels.index(segment)
        if str(segment) in (texts := list(map(str, levels))):
            return texts.index(str(segment))
        raise unknown("segment", segment, levels)

    def sampling(self, by: By = None) -> Sampling:
        return self.source.sampling(by)

    def tallies(self, model: str) -> Tallies:
        return self.source.tallies(model, None)

    def linearize(self, metric: Metric, model: str | None, by: By = None, label: int | None = None) -> Linearized:
        if by in ("segment", "group"):
            self.levels(str(by))
        return self.source.linearize(metric, model, by, label)

    def estimates(self, metric: Metric, model: str, by: By = None, label: int | None = None) -> Sequence[Estimate]:
        """The default estimate of each subset."""

        def compute() -> list[Estimate]:
            stat = self.linearize(metric, model, by, label)
            noted = zip(estimates(stat, self.settings), stat.approximations(), strict=True)
            return [replace(one, note=joined_notes(one.note, note)) if note else one for one, note in noted]

        return self.memo((metric, model, by, label), compute)

    def estimate(self, metric: Metric, model: str, label: int | None = None) -> Estimate:
        return self.estimates(metric, model, None, label)[0]
