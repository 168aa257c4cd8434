"""The passes after the survey: one adds up tallies, and the next adds up each row's influence under those tallies."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from heldout.arrays import Array, renumber, sum_by
from heldout.data.given import Given
from heldout.data.predictions import Predictions
from heldout.distributed.bins import ScoreBins
from heldout.distributed.survey import Survey
from heldout.inference.scored import Scored
from heldout.inference.spread import bearing_weights, squares_by_class
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.kinds import SumsMetric
from heldout.metrics.tallies.classes import class_sizes, class_squared_weights, class_weights
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.entries import Entries, count_by
from heldout.metrics.tallies.ranked import Ranked, use_ranked

Cut = str | int | None
"""All rows, "segment" for each segment, or one segment's position."""
Tallies = dict[Hashable, Any]


@dataclass(frozen=True)
class ByGroup:
    """Sums for each group of each part. They add, as a group's rows may lie in any partitions."""

    keys: Array
    sums: Array

    def __add__(self, other: "ByGroup") -> "ByGroup":
        keys, position = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        return ByGroup(keys, sum_by(position, np.hstack([self.sums, other.sums]), len(keys)))


class Question(NamedTuple):
    """Whose influence is wanted. With a rival, it is that on the difference."""

    metric: Metric
    model: str
    rival: str | None
    cut: Cut
    label: int | None


@dataclass(frozen=True)
class Passes:
    survey: Survey
    grids: dict[tuple[Cut, str, int], ScoreBins]  # by cut, model and class

    def tallies(self, given: Given, number: int, *, cuts: Sequence[Cut], metrics: Sequence[Metric]) -> dict[Any, Any]:
        predictions, found = self.survey.predictions(given), dict[Any, Any]()
        for cut in cuts:
            if not len(slices := _slices(predictions, cut)):
                continue
            for model, output in predictions.outputs.items():
                entries = self._entries(slices, predictions, model)
                own: Tallies = {"pool weight": entries.pool_weight}
                if entries.classes:
                    own |= {"class weights": class_weights(entries), "class sizes": class_sizes(entries)}
                    own["class squared weights"] = class_squared_weights(entries)
                    own |= {} if output.predicted is None else {"confusion": Confusion.of(entries)}
                for metric in metrics:
                    if isinstance(metric, SumsMetric) and metric.unmet_need(predictions.sample.target, output) is None:
                        own[metric.tally] = metric.tally.of(entries)
                for position, grid in self.grids_of(cut, model).items():
                    slots = _slots(entries.against_rest(position), grid)
                    own["slots", position] = count_by(
                        slots, entries.weight, 2 * len(grid) * entries.n_pools, len(slots)
                    )
                found[cut, model] = own
            found[cut] = slices.n_rows, slices.n_weighted_rows, self._by_group(slices, [bearing_weights(entries, None)])
        return found

    def influences(
        self, given: Given, number: int, *, questions: Sequence[Question], totals: dict[Any, Any]
    ) -> dict[int, Any]:
        predictions, found = self.survey.predictions(given), {}
        slices: dict[Cut, Subsets] = {}
        scored: dict[tuple[Cut, str], Scored] = {}

        def of(model: str, question: Question) -> Scored:
            cut = question.cut
            if (cut, model) not in scored:
                entries = self._entries(slices[cut], predictions, model)
                self.use(entries, totals[cut, model], cut, model)
                scored[cut, model] = Scored(slices[cut], predictions.outputs[model], entries)
            return scored[cut, model].of_class(question.label)

        for position, question in enumerate(questions):
            metric, model, rival, cut, _ = question
            if len(slices.setdefault(cut, _slices(predictions, cut))):
                own = of(model, question)
                influence = (
                    metric.cached_influence(own.entries)
                    if rival is None
                    else own.final_influence(metric) - of(rival, question).final_influence(metric)
                )
                found[position] = self._summed(own, metric, influence)
        return found

    def _summed(self, scored: Scored, metric: Metric, influence: Array) -> dict[str, Any]:
        entries = scored.entries
        weighted = influence if entries.weight is None else influence * entries.weight
        squares = weighted**2
        per_row = {"second": squares, "fourth": squares**2}
        sums: dict[str, Any] = {"by class": squares_by_class(entries, weighted * influence)}
        if not scored.slices.is_plain:
            bearing = bearing_weights(entries, metric.support(entries))
            per_row |= {"bearing": bearing, "bearing squared": bearing**2}
            sums["by group"] = self._by_group(scored.slices, [weighted, bearing])
        return sums | {name: sum_by(entries.pool, values, entries.n_pools) for name, values in per_row.items()}

    def _by_group(self, slices: Subsets, values: list[Array]) -> ByGroup | None:
        if slices.sample.groups is None or self.survey.groups is None:
            return None
        group, size = slices.sample.groups.codes[slices.row], len(self.survey.groups)
        keys, position = renumber(group if slices.part is None else slices.part * size + group, slices.n_parts * size)
        return ByGroup(keys, np.array([sum_by(position, own, len(keys)) for own in values]))

    def _entries(self, slices: Subsets, predictions: Predictions, model: str) -> Entries:
        entries = slices.entries(predictions.outputs[model])
        return entries if entries.classes else replace(entries, reference=self.survey.totals)

    def grids_of(self, cut: Cut, model: str) -> dict[int, ScoreBins]:
        kind = "segment" if cut == "segment" else None
        return {position: grid for (own, name, position), grid in self.grids.items() if (own, name) == (kind, model)}

    def use(self, entries: Entries, tallies: Tallies, cut: Cut, model: str) -> None:
        """Make one partition's entries, or none at all, answer with the tallies of all partitions."""
        entries.use(tallies)
        for position, grid in self.grids_of(cut, model).items():
            own, counts = entries.against_rest(position), tallies["slots", position]
            block = None if entries.n_pools == 1 else np.repeat(np.arange(entries.n_pools), len(grid))
            tally = Ranked(counts[1::2], counts[::2], np.tile(grid.scores, entries.n_pools), block, entries.n_pools)
            use_ranked(own, tally, lambda own=own, grid=grid: _slots(own, grid))  # type: ignore[misc]


def _slices(predictions: Predictions, cut: Cut) -> Subsets:
    sample, resampling = predictions.sample, predictions.resampling
    if cut is None or sample.segments is None:
        return Subsets(sample, resampling)
    if isinstance(cut, int):
        return Subsets.of_rows(sample, resampling, sample.segments.codes == cut)
    return Subsets.by_rows(sample, resampling, sample.segments.codes, len(sample.segments.levels))


def _slots(entries: Entries, grid: ScoreBins) -> Array:
    assert entries.scores is not None
    slots = grid.cells(entries.scores) if len(grid) > 1 else np.zeros(len(entries), dtype=np.intp)
    if entries.pool is not None:
        slots += entries.pool * len(grid)
    slots *= 2
    return np.asarray(slots + (entries.truth == entries.positive))
