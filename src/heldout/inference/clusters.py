"""The variance between groups or blocks of time: CR2, with the degrees of freedom of Bell and McCaffrey (2002)."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.inference.sampling import ClusterSums

_WHOLE = 1 - 1e-9


class ClusterVariance(NamedTuple):
    """Each array has one value for each subset.

    Attributes
    ----------
    has_one_label_each
        There are several classes, and no cluster holds two.
    """

    variance: Array
    df: Array
    has_one_label_each: Array


def cluster_variance(influence: ClusterSums, weight: ClusterSums, class_shares: Array | None) -> ClusterVariance:
    """Both sums are by cluster and class. `weight` is that of the rows that bear on the metric.

    A metric that is taken within each class has `class_shares`: by subset, each class's expected part of its variance.
    """
    n_subsets, n_classes = influence.n_subsets, influence.n_classes
    cluster_key, label = np.divmod(influence.keys, n_classes)
    starts_cluster = np.diff(cluster_key, prepend=-1) > 0
    cluster, subset = np.cumsum(starts_cluster) - 1, influence.keys // influence.stride
    owner, of_class = subset[starts_cluster], subset * n_classes + label

    def by_cluster(values: Array) -> Array:
        return np.bincount(cluster, values)

    leverage = _shares(by_cluster(weight.sums), owner)
    if class_shares is None:
        totals = _unshrunk(by_cluster(influence.sums), leverage)
    else:
        in_class = _shares(weight.sums, of_class)
        owed_to_class = in_class * np.bincount(of_class, influence.sums)[of_class]
        totals = by_cluster(_unshrunk(influence.sums - owed_to_class, in_class))
        totals += _unshrunk(by_cluster(owed_to_class), leverage)
        leverage = by_cluster(in_class * class_shares.ravel()[of_class])
    is_mixed = sum_by(subset, 1.0 * ~starts_cluster, n_subsets) > 0
    classes = np.bincount(of_class, minlength=n_subsets * n_classes).reshape(n_subsets, -1)
    has_one_label_each = ~is_mixed & (np.count_nonzero(classes, axis=-1) > 1)
    variance = sum_by(owner, totals**2, n_subsets)
    return ClusterVariance(variance, _degrees_of_freedom(leverage, owner, n_subsets), has_one_label_each)


def _shares(weights: Array, whole: Array) -> Array:
    return np.nan_to_num(ratio(weights, np.bincount(whole, weights)[whole]))


def _unshrunk(totals: Array, leverage: Array) -> Array:
    """A cluster pulls the value towards itself, which shrinks its own deviation. One that is alone shows none."""
    return np.asarray(totals / np.sqrt(np.where(leverage < _WHOLE, 1 - leverage, np.inf)))


def _degrees_of_freedom(leverage: Array, owner: Array, n_subsets: int) -> Array:
    """Satterthwaite's, in closed form. G equal clusters have G − 1, and a single one has none."""
    cross = ratio(leverage**2, np.where(leverage < _WHOLE, 1 - leverage, 0))
    own, crosses, squares = (sum_by(owner, terms, n_subsets) for terms in (leverage**2, cross, cross**2))
    return ratio(1, own + crosses**2 - squares)
