"""The predictions of a model that ignores the features."""

from typing import Any

import numpy as np

from heldout.data.predictions import Output, Resampling
from heldout.data.sample import Sample, Target


def constant_baseline(sample: Sample, resampling: Resampling) -> Output:
    target = sample.target
    if resampling.design != "rolling" or resampling.train_sizes is None:
        return constant_output(target, _totals(sample), len(sample if resampling.row is None else resampling.row))
    # The mean of all rows would know the future, so each window's comes from the rows before it.
    order = np.arange(len(sample)) if sample.time is None else np.argsort(sample.time, kind="stable")
    windows = [constant_output(target, _totals(sample[order[:size]]), 1) for size in resampling.train_sizes]
    predicted = np.concatenate([window.predicted for window in windows])
    scores = np.concatenate([window.scores for window in windows]) if target.classes else None
    return Output(predicted, scores, bool(target.classes))[resampling.fold]


def _totals(sample: Sample) -> Any:
    target, weight = sample.target, sample.weight
    if target.classes:
        return np.bincount(target.values, weight, len(target.classes))
    return np.average(target.values, weights=weight)


def constant_output(target: Target, totals: Any, size: int) -> Output:
    """From the classes' totals: always the commonest, with their shares as probabilities. From a mean: always that."""
    if not target.classes:
        return Output(np.broadcast_to(totals, size))
    shares = totals / totals.sum()
    scores = shares if target.positive is None else shares[target.positive]
    commonest = np.full(size, shares.argmax(), dtype=np.int8 if len(shares) < 128 else np.int32)
    return Output(commonest, np.broadcast_to(scores, (size, *np.shape(scores))), are_probabilities=True)
