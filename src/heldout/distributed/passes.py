"""The passes after the survey: one adds up tallies, and the next adds up each row's influence under those tallies."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from heldout.arrays import Array
from heldout.data.given import Given
from heldout.data.output import Output
from heldout.data.resampling import Resampling
from heldout.distributed.bins import ScoreBins
from heldout.distributed.summed import InfluenceSums, SummedTallies, TallySums, sum_tallies
from heldout.distributed.survey import Survey
from heldout.inference.linearized import RowsLinearized, linearize
from heldout.inference.sampling import GROUP, ClusterSums
from heldout.inference.subsets import By, Subsets
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries

Bins = dict[tuple[By, str | None], dict[int, ScoreBins]]
Sums = dict[tuple[By, str | None], TallySums]


class Totals(NamedTuple):
    """What the first of these passes gives for one way to cut the rows. A model of None is the baseline."""

    n_rows: Array
    n_with_weight: Array
    group_weights: ClusterSums | None
    by_model: dict[str | None, TallySums]


class Question(NamedTuple):
    """Whose influence is wanted. With two models, it is that on their difference."""

    metric: Metric
    models: tuple[str | None, ...]
    by: By
    label: int | None = None


@dataclass(frozen=True)
class Passes:
    """`bins` are for all rows or for segments, and then by model and class."""

    survey: Survey
    bins: Bins

    def tallies(self, cuts: list[By], metrics: list[Metric], given: Given, number: int) -> dict[By, Totals]:
        sample, outputs = self.survey.coded(given)
        totals = {}
        for by in cuts:
            if not len(subsets := Subsets(sample, Resampling()).cut(by)):
                continue
            by_model, groups = {}, None
            for model, output in outputs.items():
                entries = self._entries(subsets, output)
                able = (metric for metric in metrics if not metric.unmet_need(sample.task, output))
                terms = (term for metric in able for term in metric.terms)
                by_model[model] = sum_tallies(entries, terms, self._bins_of(by, model))
            if GROUP in subsets.clusters:
                groups = subsets.clusters[GROUP].sums(entries.full_weight)
            totals[by] = Totals(subsets.sampling.n_rows, subsets.sampling.n, groups, by_model)
        return totals

    def influences(
        self, questions: list[Question], sums: Sums, ignores_groups: bool, given: Given, number: int
    ) -> dict[int, InfluenceSums]:
        sample, outputs = self.survey.coded(given)

        @cache
        def subsets_of(by: By) -> Subsets:
            return Subsets(sample, Resampling()).cut(by, ignores_groups=ignores_groups)

        @cache
        def tallied(by: By, model: str | None) -> tuple[Entries, SummedTallies]:
            entries = self._entries(subsets_of(by), outputs[model])
            return entries, self.summed(sums[by, model], by, model)

        def linearized(question: Question, model: str | None) -> RowsLinearized:
            metric, _, by, label = question
            entries, whole = tallied(by, model)
            alone = linearize(metric, subsets_of(by), outputs[model], label, entries)
            return replace(alone, tallies=whole if label is None else whole.against_rest(label))

        answers = {}
        for position, question in enumerate(questions):
            if len(subsets_of(question.by)):
                stat, *rival = (linearized(question, model) for model in question.models)
                stat = stat - rival[0] if rival else stat
                spread = None if stat.sampling.is_plain else stat.spread()
                answers[position] = InfluenceSums(stat.squares(), stat.moments(), spread)
        return answers

    def summed(self, sums: TallySums, by: By, model: str | None) -> SummedTallies:
        task, bins = self.survey.example.task, self._bins_of(by, model)
        return SummedTallies(task, sums, bins, n_test_sets=len(sums.weight))

    def _entries(self, subsets: Subsets, output: Output) -> Entries:
        return replace(subsets.entries(output), centre=self.survey.summary)

    def _bins_of(self, by: By, model: str | None) -> dict[int, ScoreBins]:
        return self.bins.get(("segment" if by == "segment" else None, model), {})
