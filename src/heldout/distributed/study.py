"""A Study whose rows stay in their partitions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from heldout.analysis.baseline import constant_output
from heldout.analysis.study import Study
from heldout.arrays import Array, ratio
from heldout.data.predictions import Output, Predictions, Resampling
from heldout.data.sample import Sample
from heldout.data.table import Coded
from heldout.dependence.finder import Dependence, subject_finding
from heldout.dependence.predictions import subject_of_partitions
from heldout.distributed.bins import ScoreBins
from heldout.distributed.partitions import Partitions, column_names, first_partition
from heldout.distributed.passes import Cut, Passes, Question
from heldout.distributed.scored import NoRows, SummedScored, SummedSlices, needs_rows
from heldout.distributed.survey import MOST_CELLS, Survey, survey
from heldout.estimate import Estimate
from heldout.inference.intervals import Settings
from heldout.metrics.base import Metric
from heldout.metrics.declare import REGISTRY
from heldout.metrics.kinds import LabelMetric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import ranked
from heldout.words import counted

_CELLS_OF_ALL_SEGMENTS, _FEWEST_CELLS = 2**22, 256
_BASELINE = ""


class PartitionedStudy(Study):
    holds_rows = False

    @classmethod
    def of(
        cls,
        data: Any,
        columns: Mapping[str, Any],
        missing: str,
        reading: dict[str, Any],
        metrics: Any,
        settings: Settings,
        independent: bool,
    ) -> "PartitionedStudy":
        partitions, dependence = Partitions(data, columns, missing), Dependence()
        if not independent and columns["groups"] is None:
            used = column_names([columns[name] for name in columns if name != "by" and columns[name] is not None])
            if (subject := subject_of_partitions(first_partition(data), used)) is not None:
                dependence = Dependence(subject.key, findings=(subject_finding(subject),))
                partitions = Partitions(data, {**columns, "groups": subject.key.origin.name}, missing)
        with dependence.explained():
            found, notes, dropped = survey(partitions, columns, reading, settings.seed)
        if dependence.subject is not None and len(found.groups or ()) == found.n_rows:  # no subject recurs after all
            partitions, dependence, found = (
                Partitions(data, columns, missing),
                Dependence(),
                replace(found, groups=None),
            )
        notes += [f"Dropped {counted(dropped, 'row')} (in all partitions) with missing values."] if dropped else []
        by = columns["by"] if isinstance(columns["by"], str) else None
        return cls(partitions, found, notes, metrics, settings, by, reading["threshold"], dependence)

    def __init__(
        self,
        partitions: Partitions,
        found: Survey,
        notes: list[str],
        metrics: Any,
        settings: Settings,
        by: str | None,
        threshold: Any,
        dependence: Dependence,
    ) -> None:
        absent: Any = NoRows(found.n_rows)
        groups, segments = (levels and Coded(absent, tuple(levels)) for levels in (found.groups, found.segments))
        sample = Sample(
            replace(found.target, values=absent),
            absent if found.is_weighted else None,
            groups or None,
            segments or None,
            segmented_by=by,
        )
        plan: dict[str, Any] = {
            "name": "test set",
            "description": f"a fixed test set in {counted(len(partitions), 'partition')}",
        }
        plan |= {} if threshold is None else {"threshold": float(threshold)}
        outputs = {name: output[:0] for name, output in found.kinds.items()}
        super().__init__(
            Predictions(sample, Resampling(plan=dependence.in_plan(plan)), outputs, tuple(notes)), metrics, settings
        )
        self._partitions, self._baseline = partitions, constant_output(found.target, found.totals, 0)
        self._passes = Passes(found.for_workers(), self._grids(found))
        self._cuts: list[Cut] = [None, "segment"] if segments else [None]
        self._totals: dict[Any, Any] = {}
        self._answers: dict[Question, dict[str, Any]] = {}
        self._add_tallies(self._cuts)

    def _grids(self, found: Survey) -> dict[tuple[Cut, str, int], ScoreBins]:
        each = max(_FEWEST_CELLS, _CELLS_OF_ALL_SEGMENTS // max(1, len(found.samples) * len(found.segments or ())))
        sizes: dict[Cut, int] = {None: MOST_CELLS, "segment": each} if found.segments else {None: MOST_CELLS}
        grids = {(cut, *key): sample.grid(size) for cut, size in sizes.items() for key, sample in found.samples.items()}
        for position in {position for _, position in found.samples}:
            grids |= {
                (cut, _BASELINE, position): ScoreBins(np.array([found.totals[position] / found.totals.sum()]), True)
                for cut in sizes
            }
        return grids

    def _add_tallies(self, cuts: Sequence[Cut]) -> None:
        metrics = list(dict.fromkeys([*self.metrics, *REGISTRY.values()]))
        self._totals |= self._partitions.total(partial(self._passes.tallies, cuts=cuts, metrics=metrics))[0]

    def output(self, model: str | None) -> Output:
        return super().output(model) if model else self._baseline

    def _cut(self, by: Cut) -> SummedSlices:
        if by in ("fold", "group"):
            raise needs_rows(f"A table by {by}")
        n_parts = len(self.partition(by).levels) if isinstance(by, str) else 1
        if by not in self._totals:
            self._add_tallies([by])
        weights = self._totals[by, _BASELINE]["pool weight"]
        sample, (n_rows, n_weighted, groups) = self.sample, self._totals[by]
        if by is not None and self._lie_within_groups(self.partition("segment")):
            sample, groups = replace(sample, groups=None), None
        return SummedSlices(sample, self.resampling, n_parts=n_parts).summed((n_rows, n_weighted, groups), weights)

    def _lie_within_groups(self, parts: Coded) -> bool:
        *_, groups_of_segments = self._totals["segment"]
        return groups_of_segments is not None and len(groups_of_segments.keys) == len(parts.levels)

    def scored(self, model: str | None, by: Cut = None) -> SummedScored:
        def make() -> SummedScored:
            slices, name, output = self.slices(by), model or _BASELINE, self.output(model)
            nothing = np.empty(0, dtype=np.int8)
            pool = None if slices.n_parts == 1 else nothing.astype(np.intp)
            entries = Entries.of(replace(self.target, values=nothing), output, pool=pool, n_pools=slices.n_parts)
            self._passes.use(entries, self._totals[by, name], by, name)
            return SummedScored(slices, output, entries, model=name, ask=partial(self._ask, by))

        return self.remembered(("scored", model, by), make)

    def _ask(self, cut: Cut, metric: Metric, model: str, rival: str | None, label: int | None) -> dict[str, Any]:
        asked = Question(metric, model, rival, cut, label)
        if asked not in self._answers:
            questions = [
                one for one in dict.fromkeys([asked, *self._likely_questions(asked)]) if one not in self._answers
            ]
            totals = {
                (one.cut, name): self._totals[one.cut, name]
                for one in questions
                for name in (one.model, one.rival)
                if name is not None
            }
            found, _ = self._partitions.total(partial(self._passes.influences, questions=questions, totals=totals))
            self._answers |= {question: found[position] for position, question in enumerate(questions)}
        return self._answers[asked]

    def _likely_questions(self, asked: Question) -> list[Question]:
        """A pass reads all the data, so it also answers what a summary is about to ask."""
        cuts = [asked.cut] if isinstance(asked.cut, int) else self._cuts
        is_plain, two_classes = self.sample.has_plain_rows, self.target.positive is not None or asked.label is not None
        labels = [None] if asked.label is None else list(range(len(self.target.classes)))
        singles = [
            Question(metric, model, None, cut, label)
            for metric in dict.fromkeys([asked.metric, *self.metrics])
            if _can_be_summed(metric)
            and not (
                is_plain and (isinstance(metric, LabelMetric) or (isinstance(metric, RankedMetric) and two_classes))
            )
            for model in self.models_with(metric)
            for cut in (cuts if asked.label is None else [asked.cut])
            for label in labels
        ]
        lead = self.lead if asked.rival is None else asked.metric
        if asked.label is not None or not _can_be_summed(lead):
            return singles
        models = self.models_with(lead)
        pairs = [Question(lead, a, b, cut, None) for a, b in combinations(models, 2) for cut in cuts]
        return singles + pairs + [Question(lead, model, _BASELINE, None, None) for model in models if None in cuts]

    def estimates(
        self, metric: Metric, model: str | None, by: Cut = None, label: int | None = None
    ) -> Sequence[Estimate]:
        found = super().estimates(metric, model, by, label)
        if not isinstance(metric, RankedMetric):
            return found
        bounds = self.remembered(("error bound", model, by, label), lambda: self._error_bounds(model, by, label))
        subject = "the value" if metric.interval == "auc" else "the AUC"
        notes = (
            f"scores were pooled into cells, which moves {subject} by at most {bound:.1e}" if bound > 0 else None
            for bound in bounds
        )
        return [
            replace(one, note="; ".join(filter(None, (one.note, note))) or None)
            for one, note in zip(found, notes, strict=True)
        ]

    def _error_bounds(self, model: str | None, by: Cut, label: int | None) -> Array:
        """A pair within one cell counts half, and may really count 0 or 1."""
        entries, bounds = self.scored(model, by).entries, []
        for position, grid in self._passes.grids_of(by, model or _BASELINE).items():
            if label in (None, position) or self.target.positive is not None:
                tally = ranked(entries.against_rest(position))
                unordered = tally.total(tally.pos * tally.neg * np.tile(grid.mixes_scores, entries.n_pools))
                bounds.append(
                    np.nan_to_num(ratio(unordered, 2 * tally.pairs)) * 1.05
                )  # rounding must not understate it
        return np.asarray(np.max(bounds, axis=0))


def _can_be_summed(metric: Metric) -> bool:
    return metric.interval != "bootstrap" and not (isinstance(metric, RankedMetric) and metric.class_pairs)
