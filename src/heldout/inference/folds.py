"""The corrected resampled t of Nadeau and Bengio (2003), over the scores of single folds."""

import numpy as np

from heldout.arrays import Array
from heldout.inference import suitability
from heldout.inference.linearized import Linearized, RowsLinearized, linearize
from heldout.inference.quantiles import t_quantile, two_sided_p

NAME = "corrected resampled t"


def corrected_t(a: Linearized, level: float, b: Linearized | None = None) -> Array:
    """Of a, or of a minus b: the mean over folds, its two ends, and the p-value of its being 0, as one column."""
    suitability.require_random_folds("corrected-t", a.sampling)
    values = _fold_values(a.from_rows) - (0 if b is None else _fold_values(b.from_rows))
    if np.isnan(values).any():
        raise suitability.refuse("corrected-t", f"{a.metric.name} is undefined in some folds")
    mean, df = float(values.mean()), len(values) - 1
    error = float(np.sqrt(values.var(ddof=1) * (1 / len(values) + _size_ratio(a.from_rows))))
    half = float(t_quantile(level, df)) * error
    p_value = float(two_sided_p(mean / error, df)) if error else float(mean == 0)
    return np.array([[mean], [mean - half], [mean + half], [p_value]])


def _fold_values(stat: RowsLinearized) -> Array:
    return linearize(stat.metric, stat.subsets.cut("fold"), stat.output, stat.label).reported


def _size_ratio(stat: RowsLinearized) -> float:
    """Test rows for each training row."""
    subsets, resampling = stat.subsets, stat.resampling
    trained = float(np.asarray(resampling.train_sizes).mean())
    tested = len(subsets) / resampling.n_folds if subsets.chosen is None else len(subsets.sample) - trained
    return tested / trained
