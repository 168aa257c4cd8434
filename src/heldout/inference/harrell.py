"""Harrell's optimism-corrected bootstrap: the apparent value, less what a resample's fit gains on its own rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, pick, ratio
from heldout.inference.linearized import RowsLinearized
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked


class Optimism(NamedTuple):
    """Each array has one value for each subset.

    Attributes
    ----------
    n_undefined
        The resamples in which the metric has no value, which are left out.
    """

    value: Array
    n_undefined: Array


def optimism(stat: RowsLinearized, in_sample: RowsLinearized) -> Optimism:
    """`stat` is of the out-of-bag rows, and `in_sample` of the same subsets under the fit to all rows."""
    copies = np.asarray(stat.resampling.copies)

    def compute() -> Optimism:
        both = _on_resample_and_sample(stat, in_sample)
        on_resample, on_sample = (stat.metric.values(entries).reshape(-1, len(copies)) for entries in both)
        is_defined = np.isfinite(on_resample) & np.isfinite(on_sample)
        gains = np.where(is_defined, on_resample, 0) - np.where(is_defined, on_sample, 0)
        return Optimism(ratio(gains.sum(axis=-1), is_defined.sum(axis=-1)), (~is_defined).sum(axis=-1))

    if stat.output.is_fixed:
        return Optimism(*np.zeros((2, stat.sampling.n_subsets)))
    return stat.tallies.memo((Optimism, stat.metric), compute)


def corrected_heights(stat: RowsLinearized, in_sample: RowsLinearized, heights: Callable[[Ranked], Array]) -> Array:
    """Of a curve of the scores, at points that `heights` fixes. `stat` must have one subset."""
    apparent = heights(in_sample.tallies.ranked(every_score=True).occupied())
    if stat.output.is_fixed:
        return apparent
    own, whole = (entries.ranked(every_score=True) for entries in _on_resample_and_sample(stat, in_sample))
    gains = [heights(own.occupied(at)) - heights(whole.occupied(at)) for at in range(own.n_blocks)]
    return np.asarray(apparent - np.mean(gains, axis=0))


def _on_resample_and_sample(stat: RowsLinearized, in_sample: RowsLinearized) -> list[Entries]:
    both = stat.tallies.memo("resampled", lambda: _resampled(stat, in_sample))
    return both if stat.label is None else [entries.against_rest(stat.label) for entries in both]


def _resampled(stat: RowsLinearized, in_sample: RowsLinearized) -> list[Entries]:
    """Every resample's predictions as a test set of its own: weighted as the rows were drawn, and as they are."""
    copies, subsets, refitted = np.asarray(stat.resampling.copies), in_sample.subsets, stat.output.refitted
    assert refitted is not None
    (count, n_rows), rows = copies.shape, subsets.row
    resample, row = np.repeat(np.arange(count), len(rows)), np.tile(rows, count)
    output = refitted[None if len(rows) == n_rows else resample * n_rows + row]
    whole = Entries(
        subsets.sample.task,
        subsets.sample.truth[row],
        output.predicted,
        output.scores,
        pick(subsets.sample.weight, row),
        test_set=resample if subsets.subset is None else np.tile(subsets.subset, count) * count + resample,
        n_test_sets=subsets.n_subsets * count,
    )
    return [replace(whole, count=copies[:, rows].ravel().astype(np.float64)), whole]
