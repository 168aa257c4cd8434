"""Folds share training rows, so their errors are not independent. This says by how much the variance grows."""

import numpy as np

from heldout.arrays import Array
from heldout.data.resampling import Resampling
from heldout.inference.sampling import Clusters

_PER_FLIP, _PER_FLIP_AFTER_SELECTION = 0.7, 3
# Where no repeats measure it. 2 is the most that pairs of rows can give, each by training the other's model.
_OF_LOSSES, _OF_RANKINGS, _OF_LABELS_TESTED_ONCE, _OF_ROLLING = 2, 2.5, 1.7, 1.25


def between_folds(resampling: Resampling, clusters: Clusters, influence: Array) -> Array:
    """By subset: how much a fold's total influence varies with the split, summed over the folds of one repeat."""
    n_repeats, n_folds = resampling.n_repeats, resampling.n_folds
    cluster, fold = np.asarray(clusters.of_entry), np.asarray(resampling.fold)
    if clusters.subset is not None:
        fold = clusters.subset[cluster] * n_folds + fold
    usual = np.bincount(cluster, influence) / np.bincount(cluster).clip(min=1)
    shifts = np.bincount(fold, influence - usual[cluster], clusters.n_subsets * n_folds).reshape(-1, n_folds)
    return np.asarray((shifts**2).sum(axis=-1) / (n_repeats - 1))


def refitting_factor(
    resampling: Resampling, needs: str, selected: bool, instability: Array | None = None
) -> Array | float:
    """The factor c, for a metric that reads what `needs` says. `instability` is `between_folds` over the variance.

    Repeats show what one fold does to the fits of the others, and there are k − 1 folds in each training set. A label
    flips with the sign of a score, so the share of labels that flip goes with the root of the model's instability.
    `selected` says that each fold chose among candidates, whose true scores differ by more than flips show.
    """
    if resampling.is_one_test_set:
        return 1.0
    if instability is not None:
        of_training_set = (resampling.n_folds / resampling.n_repeats - 1) * instability
        if needs != "labels":
            return 1 + of_training_set
        return np.sqrt(1 + of_training_set * (_PER_FLIP_AFTER_SELECTION if selected else _PER_FLIP))
    if resampling.design.follows_time and not selected:
        return _OF_ROLLING
    if needs == "scores" or selected or (needs == "labels" and isinstance(resampling.plan.threshold, str)):
        return _OF_RANKINGS
    return _OF_LABELS_TESTED_ONCE if needs == "labels" and resampling.n_repeats == 1 else _OF_LOSSES
