"""Predictions that stay in their partitions, as a source for inference."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from heldout.data.given import ScoreRequest
from heldout.data.resampling import PlanRecord, Resampling
from heldout.dependence.finder import Dependence, subject_finding
from heldout.dependence.predictions import subject_of_partitions
from heldout.distributed.bins import ScoreBins
from heldout.distributed.partitions import Partitions, first_partition, requested_columns
from heldout.distributed.passes import Passes, Question, Totals
from heldout.distributed.summed import InfluenceSums, SummedLinearized, SummedTallies
from heldout.distributed.survey import MOST_CELLS, Survey, survey
from heldout.hints import TableLike
from heldout.inference.linearized import needs_rows
from heldout.inference.sampling import GROUP, ROW, Sampling
from heldout.inference.source import Overview, PredictionSource
from heldout.inference.subsets import By
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY, MetricsLike, shown_metrics
from heldout.metrics.tallies.entries import Memo
from heldout.words import counted

_CELLS_OF_ALL_SEGMENTS, _FEWEST_CELLS = 2**22, 256


class InPartitions(PredictionSource):
    """`metrics` says what is likely to be asked, so that few passes over the data answer all of it."""

    def __init__(
        self, data: TableLike, request: ScoreRequest, metrics: MetricsLike | None, seed: int, *, independent: bool
    ) -> None:
        self._partitions, seen, dependence = _surveyed(data, request, seed, independent)
        self.example, self.outputs = seen.example, seen.outputs
        by = request.rows.by if isinstance(request.rows.by, str) else None
        self.overview = Overview(seen.n_rows, seen.is_weighted, seen.groups, seen.segments, by)
        description = f"a fixed test set in {counted(len(self._partitions), 'partition')}"
        threshold = request.labelling.threshold
        plan = PlanRecord(description=description, threshold=None if threshold is None else float(threshold))
        self.resampling, self.provenance = Resampling(plan=dependence.in_plan(plan)), seen.provenance
        self._shown, self._lead = shown_metrics(metrics, self.example, self.outputs, self.resampling.design)
        self._passes, self._memo = Passes(replace(seen, samples={}), _bins(seen)), Memo()
        self._cuts: list[By] = [None, "segment"] if seen.segments else [None]
        self._totals = self._add_tallies(self._cuts)
        self._answers: dict[Question, InfluenceSums] = {}

    def _add_tallies(self, cuts: Sequence[By]) -> dict[By, Totals]:
        metrics = [metric for metric in dict.fromkeys([*self._shown, *REGISTRY.values()]) if metric.terms]
        return self._partitions.total(partial(self._passes.tallies, cuts=cuts, metrics=metrics))[0]

    def _totals_of(self, by: By) -> Totals:
        if by in ("fold", "group"):
            raise needs_rows(f"A table by {by}")
        if by not in self._totals:
            self._totals |= self._add_tallies([by])
        return self._totals[by]

    @property
    def _segments_lie_within_groups(self) -> bool:
        groups = self._totals["segment"].group_weights if self.overview.segments else None
        return groups is not None and len(groups.keys) == len(self.overview.segments)

    def sampling(self, by: By) -> Sampling:
        n_rows, n_with_weight, groups, by_model = self._totals_of(by)
        counts = {ROW: n_with_weight}
        if groups is not None and (by is None or not self._segments_lie_within_groups):
            counts[GROUP] = groups.n_positive
        return Sampling(self.resampling, self.overview.is_weighted, n_rows, counts, by_model[None].weight[:, None] > 0)

    def tallies(self, model: str | None, by: By) -> SummedTallies:
        return self._memo((model, by), lambda: self._passes.summed(self._totals_of(by).by_model[model], by, model))

    def linearize(self, metric: Metric, model: str | None, by: By, label: int | None) -> SummedLinearized:
        tallies, seen = self.tallies(model, by), self._passes.survey
        if metric.needs_rows or (model is None and metric.best_constant is not None):
            raise needs_rows(metric.name)
        tallies = tallies if label is None else tallies.against_rest(label)
        output = self.example.task.constant_output(seen.summary, 0) if model is None else self.outputs[model]
        return SummedLinearized(metric, tallies, self.sampling(by), output, label, model, partial(self._ask, by))

    def _ask(self, by: By, stat: SummedLinearized) -> InfluenceSums:
        asked = Question(
            stat.metric, (stat.model,) if stat.rival is None else (stat.model, stat.rival.model), by, stat.label
        )
        if asked not in self._answers:
            wanted = dict.fromkeys([asked, *self._likely_questions(asked)])
            questions = [one for one in wanted if one not in self._answers and not one.metric.needs_rows]
            sums = {(one.by, model): self._totals[one.by].by_model[model] for one in questions for model in one.models}
            work = partial(self._passes.influences, sums=sums, ignores_groups=self._segments_lie_within_groups)
            answers, _ = self._partitions.total(partial(work, questions=questions))
            self._answers |= {question: answers[position] for position, question in enumerate(questions)}
        return self._answers[asked]

    def _likely_questions(self, asked: Question) -> list[Question]:
        """A pass reads all the data, so it also answers what a summary is about to ask."""
        task, cuts = self.example.task, [asked.by] if isinstance(asked.by, int) else self._cuts
        metrics = [asked.metric, *self._shown]
        if self.sampling(None).is_plain:  # the tallies alone then give some intervals
            has_two_classes = task.positive is not None or asked.label is not None
            metrics = [metric for metric in metrics if metric.terms or (metric.reads_ranking and not has_two_classes)]
        singles = [(metric, (model,)) for metric in metrics for model in self._models_with(metric)]
        if asked.label is not None:
            return [Question(*single, asked.by, label) for single in singles for label in range(len(task.classes))]
        lead = self._lead if len(asked.models) == 1 else asked.metric
        pairs = [(lead, pair) for pair in combinations(self._models_with(lead), 2)]
        questions = [Question(metric, models, by) for metric, models in [*singles, *pairs] for by in cuts]
        return questions + [Question(lead, (model, None), None) for model in self._models_with(lead) if None in cuts]

    def _models_with(self, metric: Metric) -> list[str]:
        return [model for model, output in self.outputs.items() if not metric.unmet_need(self.example.task, output)]


def _surveyed(
    data: TableLike, request: ScoreRequest, seed: int, independent: bool
) -> tuple[Partitions, Survey, Dependence]:
    ungrouped, subject = Partitions(data, request), None
    if not independent and request.rows.groups is None:
        used = requested_columns(replace(request, rows=replace(request.rows, by=None)))
        subject = subject_of_partitions(first_partition(data), used)
    if subject is None:
        return ungrouped, survey(ungrouped, seed), Dependence()
    dependence = Dependence(subject.key, findings=(subject_finding(subject),))
    grouped = Partitions(data, replace(request, rows=replace(request.rows, groups=subject.key.origin.name)))
    with dependence.explained():
        seen = survey(grouped, seed)
    if len(seen.groups) == seen.n_rows:  # no subject recurs after all
        return ungrouped, replace(seen, groups=()), Dependence()
    return grouped, seen, dependence


def _bins(seen: Survey) -> dict[tuple[By, str | None, int], ScoreBins]:
    sizes: dict[By, int] = {None: MOST_CELLS}
    if seen.segments:
        sizes["segment"] = max(_FEWEST_CELLS, _CELLS_OF_ALL_SEGMENTS // max(1, len(seen.samples) * len(seen.segments)))
    bins: dict[tuple[By, str | None, int], ScoreBins] = {}
    for by, size in sizes.items():
        for (model, position), sample in seen.samples.items():
            bins[by, model, position] = sample.bins(size)
            bins[by, None, position] = ScoreBins(np.array([seen.summary[position] / seen.summary.sum()]), is_exact=True)
    return bins
