"""What is read from values that are already scored: a column, and pass@k."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.metrics.mean_kind import MeanMetric
from heldout.metrics.tallies.entries import Entries
from heldout.words import counted


@dataclass(frozen=True)
class InColumn:
    """One column of the entries' values."""

    position: int

    def __call__(self, entries: Entries) -> Array:
        return np.asarray(entries.predicted)[:, self.position]


@dataclass(frozen=True)
class PassAt:
    """The chance that k of an item's samples, drawn without replacement, hold a right one (Chen et al., 2021)."""

    k: int
    share_right: InColumn
    n_samples: InColumn

    def __call__(self, entries: Entries) -> Array:
        n = self.n_samples(entries)
        wrong, all_wrong = np.round(n * (1 - self.share_right(entries))), np.ones(len(n))
        for drawn in range(self.k):
            all_wrong *= (wrong - drawn).clip(min=0) / (n - drawn)
        return 1 - all_wrong


@dataclass(frozen=True, kw_only=True)
class PassMetric(MeanMetric):
    def unmet_need(self, task: Task, output: Output) -> str | None:
        term = cast(PassAt, self.terms[0])
        n_samples = np.asarray(output.predicted)[:, term.n_samples.position]
        if short := int(np.count_nonzero(n_samples < term.k)):
            return f"it needs {term.k} samples of each item, and {counted(short, 'item has', 'items have')} fewer"
        return None
