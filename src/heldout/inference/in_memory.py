"""Predictions in memory as a source for inference."""

from functools import cached_property

import numpy as np

from heldout.arrays import is_constant_within
from heldout.data.output import Output, concatenated
from heldout.data.predictions import Predictions
from heldout.data.sample import Sample
from heldout.inference.linearized import Linearized, linearize
from heldout.inference.sampling import Sampling
from heldout.inference.source import Overview, PredictionSource
from heldout.inference.subsets import By, Subsets
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries

_MOST_ENTRIES_CACHED = 20_000_000


class InMemory(PredictionSource):
    def __init__(self, predictions: Predictions) -> None:
        sample = self.example = predictions.sample
        self.predictions, self.outputs = predictions, predictions.outputs
        self.resampling, self.provenance = predictions.resampling, predictions.provenance
        groups, segments = (() if key is None else key.levels for key in (sample.groups, sample.segments))
        is_weighted = sample.weight is not None
        self.overview = Overview(sample.n_rows, is_weighted, groups, segments, sample.segmented_by)
        self._subsets: dict[tuple[By, int], Subsets] = {}
        self._entries: dict[tuple[str | None, By], Entries] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return InMemory, (self.predictions,)  # without what was computed

    def subsets(self, by: By, model: str | None = None) -> Subsets:
        """Models with as many runs share them."""
        runs = () if model is None else self.outputs[model].runs
        if (by, len(runs)) not in self._subsets:
            groups = self.example.groups
            key = groups if by == "group" else self.example.segments
            is_within_groups = False
            if by is not None and groups is not None and key is not None:
                is_within_groups = is_constant_within(groups.codes, key.codes)
            whole = Subsets(self.example, self.resampling.with_runs(runs, len(self.example)))
            self._subsets[by, len(runs)] = whole.cut(by, ignores_groups=is_within_groups)
        return self._subsets[by, len(runs)]

    def sampling(self, by: By) -> Sampling:
        return self.subsets(by).sampling

    def tallies(self, model: str | None, by: By) -> Entries:
        if (model, by) not in self._entries:
            if sum(map(len, self._entries.values())) > _MOST_ENTRIES_CACHED:
                self._entries.clear()
            self._entries[model, by] = self.subsets(by, model).entries(self._output(model))
        return self._entries[model, by]

    def linearize(self, metric: Metric, model: str | None, by: By, label: int | None) -> Linearized:
        sample, subsets = self.example, self.subsets(by, model)
        if model is None and metric.best_constant is not None:
            best = metric.best_constant.of(sample.truth, sample.weight_of_copies)
            constant = sample.task.constant_output(best, len(self.subsets(None)))
            return linearize(metric, subsets, constant)
        return linearize(metric, subsets, self._output(model), label, self.tallies(model, by))

    def _output(self, model: str | None) -> Output:
        return self._baseline if model is None else self.outputs[model]

    @cached_property
    def _baseline(self) -> Output:
        """In time order the mean of all rows would know the future, so each window's comes from the rows before it."""
        sample, resampling = self.example, self.resampling
        if not resampling.design.follows_time or resampling.train_sizes is None:
            return _constant(sample, len(self.subsets(None)))
        order = np.arange(len(sample)) if sample.time is None else sample.time.argsort(kind="stable")
        windows = [_constant(sample[order[:size]], 1) for size in resampling.train_sizes]
        return concatenated(windows)[resampling.fold]


def _constant(sample: Sample, size: int) -> Output:
    return sample.task.constant_output(sample.task.summarise(sample.truth, sample.weight_of_copies), size)
