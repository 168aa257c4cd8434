"""Nadeau and Bengio's corrected resampled t, over the scores of single folds."""

import numpy as np

from heldout.arrays import Array
from heldout.data.predictions import Resampling
from heldout.inference.quantiles import t_quantile, two_sided_p
from heldout.inference.scored import Scored
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric


def fold_values(scored: Scored, metric: Metric) -> Array:
    slices = scored.slices
    by_fold = Subsets(
        slices.sample,
        Resampling(row=slices.resampling.row),
        slices.resampling.fold,
        slices.resampling.n_folds,
        slices.chosen,
    )
    return metric.finished(Scored.of(by_fold, scored.output).of_class(scored.label).values(metric))


def corrected_t(values: Array, test_per_train: float, level: float) -> tuple[float, float, float, float]:
    """The mean, its interval, and the p-value of its being 0."""
    mean, df = float(values.mean()), len(values) - 1
    error = float(np.sqrt(values.var(ddof=1) * (1 / len(values) + test_per_train)))
    half = float(t_quantile(level, df)) * error
    p_value = float(two_sided_p(mean / error, df)) if error else float(mean == 0)
    return mean, mean - half, mean + half, p_value


def size_ratio(slices: Subsets) -> float:
    """Test rows for each training row."""
    assert slices.resampling.train_sizes is not None
    trained = float(slices.resampling.train_sizes.mean())
    tested = len(slices) / slices.resampling.n_folds if slices.chosen is None else len(slices.sample) - trained
    return tested / trained
