"""Intervals for fits to parts of the training sets, each of which has luck of its own."""

from dataclasses import replace

import numpy as np

from heldout.estimate import Estimate
from heldout.inference.linearized import RowsLinearized
from heldout.inference.quantiles import z_quantile
from heldout.inference.runs import RunVariance

_FEWEST_DF = 4  # with two or three folds, Student's t would turn any difference between them into a vast margin


def with_luck_of_fits(estimate: Estimate, shrunk: RowsLinearized, whole: RowsLinearized) -> Estimate:
    """Widens an interval by how much more the folds differ than their rows explain.

    The folds' fits to whole training sets share most rows, so the contrast with them holds what each part adds.
    """
    fold, n_folds = shrunk.resampling.fold, shrunk.resampling.n_folds
    if fold is None or n_folds < 2 or not shrunk.metric.has_standard_error or shrunk.resampling.design.follows_time:
        return estimate
    contrast, n_repeats = shrunk - whole, shrunk.sampling.n_repeats
    terms = contrast.entries.weighted(contrast.influence) / n_repeats
    between = np.bincount(fold, terms, n_folds).var(ddof=1) * n_folds
    variance = ((estimate.high - estimate.low) / (2 * z_quantile(estimate.level))) ** 2
    of_refitting = variance * (1 - 1 / shrunk.inflation(estimate.level).of_refitting)  # it has that already
    df = max(n_folds - 1, _FEWEST_DF)
    luck = RunVariance(np.array([max(0, between - terms @ terms)]), of_refitting, np.array([df]))
    value, low, high = np.array([[estimate.value], [estimate.low], [estimate.high]])
    low, high = luck.widened(value, low, high, estimate.level)
    return replace(estimate, low=float(low[0]), high=float(high[0]))
