"""Friedman's test and Nemenyi's comparisons of models over several data sets."""

from dataclasses import dataclass

import numpy as np

from heldout import special
from heldout.arrays import Array, ratio
from heldout.inference.permutation import mid_ranks


@dataclass(frozen=True)
class Friedman:
    """`statistic` and its `p_value` are corrected for ties."""

    mean_ranks: Array
    statistic: float
    p_value: float
    uncorrected_statistic: float
    iman_davenport_f: float
    iman_davenport_p: float
    critical_difference: float
    pair_p_values: Array


def friedman(utility: Array, level: float) -> Friedman:
    """`utility` has a row for each data set and a column for each model. The highest gets rank 1."""
    from scipy.stats import studentized_range  # slow to import, and needed nowhere else

    n, k = utility.shape
    ranks = np.apply_along_axis(mid_ranks, 1, -utility)
    means = ranks.mean(axis=0)
    between = n * ((means - (k + 1) / 2) ** 2).sum()
    statistic = float(np.nan_to_num(ratio(between, ranks.var(axis=1, ddof=1).mean())))
    uncorrected = float(12 * between / (k * (k + 1)))
    f = (n - 1) * uncorrected / (n * (k - 1) - uncorrected) if uncorrected < n * (k - 1) else np.inf
    error = np.sqrt(k * (k + 1) / (12 * n))
    p_value = float(special.chdtrc(k - 1, statistic))
    p_of_f = float(special.fdtrc(k - 1, (k - 1) * (n - 1), f))
    critical = float(studentized_range.ppf(level, k, np.inf) * error)
    of_pairs = studentized_range.sf(np.abs(means[:, None] - means) / error, k, np.inf)
    return Friedman(means, statistic, p_value, uncorrected, f, p_of_f, critical, of_pairs)
