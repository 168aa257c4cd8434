"""Folds share training rows, so their errors are not independent. This says by how much the variance grows."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.resampling import Resampling
from heldout.inference.sampling import Clusters

# For each unit of instability. All these figures were set on the first grid of the coverage benchmark.
_SLOPE, _SLOPE_OF_LABELS, _SLOPE_OF_SELECTED_LABELS = 1.5, 0.7, 3
# Where no repeats measure c. 2 is the most that pairs of rows can give, each by training the other's model.
_FOR_LOSSES, _FOR_RANKINGS_AND_CHOICES, _FOR_LABELS_TESTED_ONCE, _FOR_ROLLING = 2, 2.5, 1.7, 1.25


class Shifts(NamedTuple):
    """How the influence varies with the split: sums of squares over one repeat, for each subset.

    Attributes
    ----------
    of_folds
        Of the folds' totals.
    in_concert
        The part of that which the units of a fold share, beyond what each does alone.
    """

    of_folds: Array
    in_concert: Array


def shifts_between_repeats(resampling: Resampling, units: Clusters, influence: Array) -> Shifts:
    n_repeats, n_folds = resampling.n_repeats, resampling.n_folds
    cell = np.asarray(units.of_entry) * n_repeats + resampling.repeat
    totals = np.bincount(cell, influence, units.size * n_repeats).reshape(-1, n_repeats)
    shifts, fold = totals - totals.mean(axis=1, keepdims=True), np.zeros(totals.size, np.intp)
    fold[cell] = np.asarray(resampling.fold)
    if units.subset is not None:
        fold += np.repeat(units.subset, n_repeats) * n_folds
    by_fold = np.bincount(fold, shifts.ravel(), units.n_subsets * n_folds).reshape(-1, n_folds)
    of_folds = (by_fold**2).sum(axis=-1) / (n_repeats - 1)
    alone = units.by_subset((shifts**2).sum(axis=1)) / (n_repeats - 1) * (1 - n_repeats / n_folds)
    return Shifts(of_folds, of_folds - alone)


def measured_factor(resampling: Resampling, needs: str, selected: bool, shifts: Shifts, variance: Array) -> Array:
    """The factor c under repeated k-fold, for a metric that reads what `needs` says.

    Repeats show what one fold does to the fits of the others, and there are k − 1 folds in each training set. Shifts
    that units make alone, as when labels flip or rows change leaves, overstate that, and count by their root. Those
    in concert count in full, but of labels they cannot be told from noise.

    `selected` says that each fold chose among candidates, whose true scores differ by more than flips show.
    """
    other_folds = resampling.n_folds / resampling.n_repeats - 1
    instability, in_concert = other_folds * np.nan_to_num(ratio(shifts, variance))
    if needs == "labels":
        return np.asarray(np.sqrt(1 + instability * (_SLOPE_OF_SELECTED_LABELS if selected else _SLOPE_OF_LABELS)))
    return np.asarray(np.sqrt(1 + _SLOPE * instability) + _SLOPE * in_concert.clip(min=0))


def assumed_factor(resampling: Resampling, needs: str, selected: bool) -> float:
    """The factor c where no repeats measure it."""
    if resampling.is_one_test_set or resampling.design.repeats_are_runs:
        return 1.0
    if resampling.design.follows_time and not selected:
        return _FOR_ROLLING
    chose_threshold = needs == "labels" and isinstance(resampling.plan.threshold, str)
    if needs == "scores" or selected or chose_threshold:
        return _FOR_RANKINGS_AND_CHOICES
    return _FOR_LABELS_TESTED_ONCE if needs == "labels" and resampling.n_repeats == 1 else _FOR_LOSSES
