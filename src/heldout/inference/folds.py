"""The corrected resampled t of Nadeau and Bengio (2003), over the scores of single folds."""

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.linearized import Linearized, RowsLinearized
from heldout.inference.quantiles import t_quantile, two_sided_p
from heldout.inference.sampling import refuse
from heldout.metrics.tallies.entries import Entries

NAME = "corrected resampled t"


def named_corrected_t(a: Linearized, level: float, b: Linearized | None = None) -> Array:
    """As `corrected_t`, but refuses what that does not fit."""
    resampling, design = a.resampling, a.resampling.design
    if not (design.partitions_rows or design.draws_test_rows) or resampling.n_folds < 2:
        plan = resampling.plan.description
        raise refuse("corrected-t", f"it is for k-fold or repeated hold-out, but the plan is {plan}")
    if np.isnan((found := corrected_t(a, level, b))[0]).any():
        raise refuse("corrected-t", f"{a.metric.name} is undefined in some folds")
    return found


def corrected_t(a: Linearized, level: float, b: Linearized | None = None) -> Array:
    """Of a, or of a minus b, for each subset: the mean over folds, its two ends, and the p-value of its being 0."""
    values = _fold_values(a.from_rows) if b is None else _fold_values(a.from_rows) - _fold_values(b.from_rows)
    subsets, n_folds = a.from_rows.subsets, a.resampling.n_folds
    trained = np.asarray(a.resampling.train_sizes).mean()
    is_whole = subsets.chosen is None and subsets.sample.count is None
    tested = len(subsets) / n_folds if is_whole else subsets.sample.n_rows - trained
    mean, error = values.mean(axis=-1), np.sqrt(values.var(axis=-1, ddof=1) * (1 / n_folds + tested / trained))
    half = t_quantile(level, n_folds - 1) * error
    p_value = np.where(error == 0, mean == 0, two_sided_p(ratio(mean, error), n_folds - 1))
    return np.array([mean, mean - half, mean + half, p_value])


def lack_a_class(stat: RowsLinearized) -> Array:
    """For each subset, whether some fold lacks a class that another has."""
    has_class = _by_fold(stat).class_totals().reshape(stat.subsets.n_subsets, stat.resampling.n_folds, -1) > 0
    return np.asarray((has_class.any(axis=1) != has_class.all(axis=1)).any(axis=-1))


def _fold_values(stat: RowsLinearized) -> Array:
    """By subset and fold."""
    return stat.metric.reported(stat.metric.values(_by_fold(stat))).reshape(-1, stat.resampling.n_folds)


def _by_fold(stat: RowsLinearized) -> Entries:
    subsets, fold, n_folds = stat.subsets, np.asarray(stat.resampling.fold), stat.resampling.n_folds
    test_set = fold if subsets.subset is None else subsets.subset * n_folds + fold
    return stat.entries.altered(test_set=test_set, n_test_sets=subsets.n_subsets * n_folds, fold=None)
