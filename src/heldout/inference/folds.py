"""The corrected resampled t of Nadeau and Bengio (2003), over the scores of single folds."""

import numpy as np

from heldout.arrays import Array
from heldout.inference.linearized import Linearized, linearize
from heldout.inference.quantiles import t_quantile, two_sided_p
from heldout.inference.sampling import refuse

NAME = "corrected resampled t"


def corrected_t(a: Linearized, level: float, b: Linearized | None = None) -> Array:
    """Of a, or of a minus b: the mean over folds, its two ends, and the p-value of its being 0, as one column."""
    resampling, design = a.resampling, a.resampling.design
    if not (design.partitions_rows or design.draws_test_rows) or resampling.n_folds < 2:
        plan = resampling.plan.description
        raise refuse("corrected-t", f"it is for k-fold or repeated hold-out, but the plan is {plan}")
    values = _fold_values(a) if b is None else _fold_values(a) - _fold_values(b)
    if np.isnan(values).any():
        raise refuse("corrected-t", f"{a.metric.name} is undefined in some folds")
    subsets, n_folds = a.from_rows.subsets, resampling.n_folds
    trained = np.asarray(resampling.train_sizes).mean()
    tested = len(subsets) / n_folds if subsets.chosen is None else len(subsets.sample) - trained
    mean, df = float(values.mean()), len(values) - 1
    error = float(np.sqrt(values.var(ddof=1) * (1 / len(values) + tested / trained)))
    half = float(t_quantile(level, df)) * error
    p_value = two_sided_p(mean / error, df) if error else float(mean == 0)
    return np.array([[mean], [mean - half], [mean + half], [p_value]])


def _fold_values(stat: Linearized) -> Array:
    by_fold = stat.from_rows.subsets.cut("fold")
    return linearize(stat.metric, by_fold, stat.output, stat.label).reported
