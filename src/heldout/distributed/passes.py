"""The passes after the survey: one adds up tallies, and the next adds up each row's influence under those tallies."""

from collections.abc import Mapping, Sequence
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
    survey: Survey
    bins: dict[tuple[By, str | None, int], ScoreBins]  # for all rows or for segments, by model and class

    def tallies(self, given: Given, number: int, *, cuts: Sequence[By], metrics: Sequence[Metric]) -> dict[By, Totals]:
        (sample, outputs), totals = self.survey.coded(given), {}
        for by in cuts:
            if not len(subsets := Subsets(sample, Resampling()).cut(by)):
                continue
            by_model = {}
            for model, output in outputs.items():
                entries = self._entries(subsets, output)
                terms = (term for one in metrics if not one.unmet_need(sample.task, output) for term in one.terms)
                by_model[model] = sum_tallies(entries, terms, self._bins_of(by, model))
            groups = subsets.clusters[GROUP].sums(entries.full_weight) if GROUP in subsets.clusters else None
            totals[by] = Totals(subsets.sampling.n_rows, subsets.sampling.n, groups, by_model)
        return totals

    def influences(
        self,
        given: Given,
        number: int,
        *,
        questions: Sequence[Question],
        sums: Mapping[tuple[By, str | None], TallySums],
        ignores_groups: bool,
    ) -> dict[int, InfluenceSums]:
        (sample, outputs), answers = self.survey.coded(given), {}

        @cache
        def subsets_of(by: By) -> Subsets:
            return Subsets(sample, Resampling()).cut(by, ignores_groups=ignores_groups)

        @cache
        def tallied(by: By, model: str | None) -> tuple[Entries, SummedTallies]:
            return self._entries(subsets_of(by), outputs[model]), self.summed(sums[by, model], by, model)

        def linearized(question: Question, model: str | None) -> RowsLinearized:
            (metric, _, by, label), (entries, whole) = question, tallied(question.by, model)
            alone = linearize(metric, subsets_of(by), outputs[model], label, entries)
            return replace(alone, tallies=whole if label is None else whole.against_rest(label))

        for position, question in enumerate(questions):
            if len(subsets_of(question.by)):
                stat, *rival = (linearized(question, model) for model in question.models)
                stat = stat - rival[0] if rival else stat
                answers[position] = InfluenceSums(
                    stat.squares(), stat.moments(), None if stat.sampling.is_plain else stat.spread()
                )
        return answers

    def summed(self, sums: TallySums, by: By, model: str | None) -> SummedTallies:
        task, bins = self.survey.example.task, self._bins_of(by, model)
        return SummedTallies(task, sums, bins, n_test_sets=len(sums.weight))

    def _entries(self, subsets: Subsets, output: Output) -> Entries:
        return replace(subsets.entries(output), centre=self.survey.summary)

    def _bins_of(self, by: By, model: str | None) -> dict[int, ScoreBins]:
        wanted = ("segment" if by == "segment" else None, model)
        return {position: bins for (*key, position), bins in self.bins.items() if tuple(key) == wanted}
