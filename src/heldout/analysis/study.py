"""Answers questions about one set of predictions, computing each thing once."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from heldout.analysis.findings import Diagnosis
from heldout.data.labels import class_position
from heldout.data.predictions import Predictions
from heldout.data.resampling import Resampling
from heldout.data.scores import require_fitting_threshold
from heldout.data.table import Column
from heldout.errors import InputError, NeedsRowsError, unknown
from heldout.estimate import Estimate
from heldout.hints import Label
from heldout.inference.estimates import estimates, joined_notes
from heldout.inference.linearized import Linearized, needs_rows
from heldout.inference.sampling import Sampling
from heldout.inference.settings import Settings
from heldout.inference.source import PredictionSource
from heldout.inference.subsets import By, Subsets
from heldout.metrics.base import Metric
from heldout.metrics.decisions import net_benefit_at
from heldout.metrics.names import (
    MetricLike,
    MetricsLike,
    find_metric,
    listed_metrics,
    models_with,
    named_metric,
    require_metric,
    shown_metrics,
)
from heldout.metrics.tallies.entries import Memo, Tallies
from heldout.words import listing

if TYPE_CHECKING:
    from heldout.fitting.training import Training


class Study:
    """Predictions, with the metrics and settings that they are read with. A model of None is the constant baseline.

    Attributes
    ----------
    training
        The features and the models, if they were fitted in this process.
    columns
        Reads what else is known of the sample's rows, if that is at hand: all columns, or at least those named.
    diagnosis
        What reports show beside the estimates, if it was asked for.
    """

    def __init__(
        self,
        source: PredictionSource,
        metrics: MetricsLike | None,
        settings: Settings,
        training: "Training | None" = None,
        columns: Callable[[Sequence[str] | None], dict[str, Column]] | None = None,
    ) -> None:
        self.columns = columns if training is None else training.dataset.columns_of_tested_rows
        self.diagnosis: Diagnosis | None = None
        self.source, self.settings, self.training = source, settings, training
        self.task, self.overview = source.example.task, source.overview
        self.outputs, self.models = source.outputs, list(source.outputs)
        self.resampling, self.provenance = source.resampling, source.provenance
        self.level, self.design = settings.level, source.resampling.design
        self.has_chosen_metrics = metrics is not None
        self.metrics, self.lead = shown_metrics(metrics, source.example, self.outputs, self.design)
        rule = self.resampling.plan.threshold
        if metrics is None and isinstance(rule, str) and rule.startswith("cost("):  # its prices were given to be met
            self.metrics.append(find_metric(rule, source.example))
        if isinstance(rule, float) and 0 < rule < 1 and metrics is not None and "clinical" in listed_metrics(metrics):
            benefit = net_benefit_at(rule)  # a threshold that was stated is the risk from which one acts
            if self.models_with(benefit) and benefit not in self.metrics:
                self.metrics.append(benefit)
        require_fitting_threshold(rule, self.outputs.values())
        self.memo = Memo()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "memo": Memo()}

    def with_diagnosis(self, diagnosis: Diagnosis | None) -> "Study":
        diagnosed = copy.copy(self)
        diagnosed.diagnosis, diagnosed.memo = diagnosis, self.memo
        return diagnosed

    @property
    def predictions(self) -> Predictions:
        """The single rows, which a study of partitions lacks."""
        if self.source.predictions is None:
            raise self.lacks_rows()
        return self.source.predictions

    def lacks_rows(self, what: str = "This") -> NeedsRowsError:
        if self.provenance.from_matrices:
            return NeedsRowsError(
                f"{what} needs the single rows, which a confusion matrix lacks. Score the predictions."
            )
        return needs_rows(what)

    @property
    def one_for_each_sample(self) -> list[str]:
        """Of the models that share their rows, the first."""
        return self.models[:1] if self.source.is_paired else self.models

    @property
    def descriptions(self) -> Mapping[str, str]:
        """What each model is, if heldout fitted it."""
        return (self.provenance if self.training is None else self.training).descriptions

    @property
    def n_tested(self) -> int:
        """The number of rows that have a held-out prediction."""
        return int(self.sampling().n_rows[0])

    def metric(self, asked: MetricLike | None) -> Metric:
        """None is the leading metric."""
        if asked is None:
            return self.lead
        for metric in self.metrics:
            if asked is metric.formula or (isinstance(asked, str) and asked == metric.name):
                return metric
        return find_metric(asked, self.source.example)

    def model(self, name: str | None) -> str:
        """None is the only model."""
        if name is None and len(self.models) > 1:
            raise InputError(f"There are several models. Say which: {listing(self.models)}.")
        if name is not None and str(name) not in self.models:
            raise unknown("model", name, self.models)
        return self.models[0] if name is None else str(name)

    def gives(self, model: str, metric: Metric) -> bool:
        return metric.unmet_need(self.task, self.outputs[model]) is None

    def able_metrics(self, model: str, names: Iterable[str]) -> Iterator[Metric]:
        """Those of these names that the model can give."""
        metrics = (named_metric(name, self.task) for name in names)
        return (metric for metric in metrics if self.gives(model, metric))

    def models_with(self, metric: Metric) -> list[str]:
        return models_with(metric, self.task, self.outputs)

    def require(self, metric: Metric, model: str, label: int | None = None) -> None:
        task = self.task.against_rest(label) if label is not None and metric.needs_two_classes else self.task
        require_metric(metric, task, model, self.outputs[model])

    def require_of_any(self, metric: Metric) -> None:
        """If no model can give the metric, the first says why."""
        self.require(metric, (self.models_with(metric) or self.models)[0])

    def levels(self, by: str = "segment") -> tuple[Label, ...]:
        """The segments or the groups."""
        if levels := self.overview.segments if by == "segment" else self.overview.groups:
            return levels
        option = "by= (--by)" if by == "segment" else "groups= (--group)"
        raise InputError(f"There are no {by}s. Pass {option} when evaluating or scoring.")

    def class_position(self, label: Label | None) -> int | None:
        if label is not None and not self.task.classes:
            raise InputError(f"label picks a class, but the target was taken as {self.task.noun}.")
        return None if label is None else class_position(label, self.task.classes)

    def class_of(self, metric: Metric, label: Label | None) -> int | None:
        """The position of a class that this metric is to score against the rest."""
        position = self.class_position(label)
        if label is not None and metric.average and metric.averages:
            raise InputError(f"{metric.name} is an average over classes, so it takes no label.")
        if label is not None and metric.of_one_class() is None:
            raise InputError(f"{metric.name} has no value for one class against the rest, so it takes no label.")
        return position

    def segment_position(self, segment: Label | None) -> int | None:
        return None if segment is None else self.segment_named(segment)

    def segment_named(self, segment: Label) -> int:
        levels = self.levels()
        if segment in levels:
            return levels.index(segment)
        if str(segment) in (texts := list(map(str, levels))):
            return texts.index(str(segment))
        if len(quartiles := [text for text in texts if text.startswith(f"{segment}: ")]) == 1:  # "Q1" is enough
            return texts.index(quartiles[0])
        raise unknown("segment", segment, levels)

    def sampling(self, by: By = None) -> Sampling:
        return self.source.sampling(by)

    def resampling_of(self, model: str) -> Resampling:
        """With the model's own runs, if it has several."""
        return self.resampling.with_runs(self.outputs[model].runs, len(self.source.example))

    def subsets_of(self, model: str) -> Subsets:
        """All of the model's entries."""
        return Subsets(self.predictions.sample, self.resampling_of(model))

    @property
    def has_runs(self) -> bool:
        return any(output.runs for output in self.outputs.values())

    def tallies(self, model: str) -> Tallies:
        return self.source.tallies(model, None)

    def linearize(self, metric: Metric, model: str | None, by: By = None, label: int | None = None) -> Linearized:
        if label is not None:
            metric = metric.of_one_class() or metric
        if by in ("segment", "group"):
            self.levels(str(by))  # which refuses if there are none
        return self.source.linearize(metric, model, by, label)

    def estimates(self, metric: Metric, model: str, by: By = None, label: int | None = None) -> list[Estimate]:
        """The default estimate of each subset."""

        def compute() -> list[Estimate]:
            stat = self.linearize(metric, model, by, label)
            noted = zip(estimates(stat, self.settings), stat.approximations(), strict=True)
            return [replace(raw, note=joined_notes(raw.note, note)) if note else raw for raw, note in noted]

        return self.memo((metric, model, by, label), compute)

    def estimate(self, metric: Metric, model: str, label: int | None = None) -> Estimate:
        return self.estimates(metric, model, None, label)[0]
