"""Predictions that stay in their partitions, as a source for inference."""

from dataclasses import replace
from functools import partial
from itertools import combinations, product

import numpy as np

from heldout.data.given import ScoreRequest
from heldout.data.naming import file_titles
from heldout.data.resampling import PlanRecord, Resampling
from heldout.dependence.finder import Dependence, subject_finding
from heldout.dependence.predictions import subject_of_partitions
from heldout.distributed.bins import ScoreBins
from heldout.distributed.partitions import Partitions, first_partition, requested_columns
from heldout.distributed.passes import Bins, Passes, Question, Totals
from heldout.distributed.patterns import Pattern
from heldout.distributed.summed import InfluenceSums, SummedLinearized, SummedTallies
from heldout.distributed.survey import MOST_CELLS, Survey, survey
from heldout.hints import TableLike
from heldout.inference.linearized import needs_rows
from heldout.inference.sampling import GROUP, ROW, Sampling
from heldout.inference.source import Overview, PredictionSource
from heldout.inference.subsets import By
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY, MetricsLike, models_with, shown_metrics
from heldout.metrics.regression import MEAN_ERROR
from heldout.metrics.sums_kind import SumsMetric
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
        stated = request.labelling.threshold
        threshold = None if stated is None else float(stated)
        plan = dependence.in_plan(PlanRecord(description=description, threshold=threshold))
        origin = replace(seen.provenance.origin, files=file_titles(data.paths if isinstance(data, Pattern) else ()))
        self.resampling, self.provenance = Resampling(plan=plan), replace(seen.provenance, origin=origin)
        self._shown, self._lead = shown_metrics(metrics, self.example, self.outputs, self.resampling.design)
        self._passes, self._memo = Passes(replace(seen, samples={}), _bins(seen)), Memo()
        self._cuts: list[By] = [None, "segment"] if seen.segments else [None]
        usual = (metric for metric in REGISTRY.values() if isinstance(metric, SumsMetric))
        self._tallied = [metric for metric in dict.fromkeys([*self._shown, *usual, MEAN_ERROR]) if metric.terms]
        self._totals = self._add_tallies(self._cuts)
        self._answers: dict[Question, InfluenceSums] = {}

    def _add_tallies(self, cuts: list[By]) -> dict[By, Totals]:
        return self._partitions.total(partial(self._passes.tallies, cuts, self._tallied))[0]

    def _totals_of(self, by: By) -> Totals:
        if by in ("fold", "group"):
            raise needs_rows(f"A table by {by}")
        if by not in self._totals:
            self._totals |= self._add_tallies([by])
        return self._totals[by]

    @property
    def _one_group_a_segment(self) -> bool:
        groups = self._totals["segment"].group_weights if self.overview.segments else None
        return groups is not None and len(groups.keys) == len(self.overview.segments)

    def sampling(self, by: By) -> Sampling:
        n_rows, n_with_weight, groups, by_model = self._totals_of(by)
        counts = {ROW: n_with_weight}
        if groups is not None and (by is None or not self._one_group_a_segment):
            counts[GROUP] = groups.n_positive
        has_weight = by_model[None].weight[:, None] > 0
        return Sampling(self.resampling, self.overview.is_weighted, n_rows, counts, has_weight)

    def tallies(self, model: str | None, by: By) -> SummedTallies:
        sums = self._totals_of(by).by_model[model]
        return self._memo((model, by), lambda: self._passes.summed(sums, by, model))

    def linearize(self, metric: Metric, model: str | None, by: By, label: int | None) -> SummedLinearized:
        is_of_one_class = metric.terms and label not in (None, self.example.task.positive)
        if metric.needs_rows or is_of_one_class or (model is None and metric.best_constant is not None):
            raise needs_rows(metric.name)
        if not set(metric.terms) <= {term for known in self._tallied for term in known.terms}:
            self._tallied.append(metric)
            self._totals, self._memo = self._add_tallies(list(self._totals)), Memo()
        tallies, summary = self.tallies(model, by), self._passes.survey.summary
        tallies = tallies if label is None else tallies.against_rest(label)
        output = self.example.task.constant_output(summary, 0) if model is None else self.outputs[model]
        ask = partial(self._ask, by)
        return SummedLinearized(metric, tallies, self.sampling(by), output, label, model, ask)

    def _ask(self, by: By, stat: SummedLinearized) -> InfluenceSums:
        models = (stat.model,) if stat.rival is None else (stat.model, stat.rival.model)
        asked = Question(stat.metric, models, by, stat.label)
        if asked not in self._answers:
            wanted = dict.fromkeys([asked, *self._likely_questions(asked)])
            new = [item for item in wanted if item not in self._answers and not item.metric.needs_rows]
            sums = {(cut, name): self._totals[cut].by_model[name] for _, names, cut, _ in new for name in names}
            work = partial(self._passes.influences, new, sums, self._one_group_a_segment)
            answers, _ = self._partitions.total(work)
            self._answers |= {question: answers[at] for at, question in enumerate(new)}
        return self._answers[asked]

    def _likely_questions(self, asked: Question) -> list[Question]:
        """A pass reads all the data, so it also answers what a summary is about to ask."""
        task, metrics = self.example.task, [asked.metric, *self._shown]
        if self.sampling(None).is_plain:  # the tallies alone then give some intervals
            many_classes = task.positive is None and asked.label is None
            metrics = [metric for metric in metrics if metric.terms or (metric.reads_ranking and many_classes)]
        singles = [(metric, (model,)) for metric in metrics for model in self._models_with(metric)]
        if asked.label is not None:
            labels = range(len(task.classes))
            return [Question(*single, asked.by, label) for single in singles for label in labels]
        lead = self._lead if len(asked.models) == 1 else asked.metric
        able, cuts = self._models_with(lead), [asked.by] if isinstance(asked.by, int) else self._cuts
        pairs = [(lead, pair) for pair in combinations(able, 2)]
        questions = [Question(*topic, by) for topic in [*singles, *pairs] for by in cuts]
        return questions + [Question(lead, (model, None), None) for model in able if None in cuts]

    def _models_with(self, metric: Metric) -> list[str]:
        return models_with(metric, self.example.task, self.outputs)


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
    rows = replace(request.rows, groups=subject.key.origin.name)
    grouped = Partitions(data, replace(request, rows=rows))
    with dependence.explained():
        seen = survey(grouped, seed)
    if len(seen.groups) == seen.n_rows:  # no subject recurs after all
        return ungrouped, replace(seen, groups=()), Dependence()
    return grouped, seen, dependence


def _bins(seen: Survey) -> Bins:
    sizes: dict[By, int] = {None: MOST_CELLS}
    if seen.segments:
        n_tallies = max(1, len(seen.samples) * len(seen.segments))
        sizes["segment"] = max(_FEWEST_CELLS, _CELLS_OF_ALL_SEGMENTS // n_tallies)
    bins: Bins = {}
    for (by, size), (model, position) in product(sizes.items(), seen.samples):
        share = np.array([seen.summary[position] / seen.summary.sum()])
        bins.setdefault((by, model), {})[position] = seen.samples[model, position].bins(size)
        bins.setdefault((by, None), {})[position] = ScoreBins(share, is_exact=True)
    return bins
