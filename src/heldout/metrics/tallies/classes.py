"""How much of each true class each pool holds."""

import numpy as np

from heldout.arrays import Array
from heldout.metrics.tallies.entries import Entries, count_by


def class_bins(entries: Entries) -> Array:
    """Each entry's position in a flattened array by pool and class."""
    truth = entries.truth.astype(np.intp)
    return truth if entries.pool is None else entries.pool * len(entries.classes) + truth


def by_class(entries: Entries, values: Array | None) -> Array:
    """The sum of one value an entry, or else their number, by pool and class."""
    size = len(entries.classes)
    if values is None and entries.pool is None and size == 2:
        second = np.count_nonzero(entries.truth)
        return np.array([[len(entries) - second, second]], dtype=np.float64)
    sums = count_by(class_bins(entries), values, entries.n_pools * size, len(entries))
    return sums.reshape(*sums.shape[:-1], entries.n_pools, size)


def _against_rest(totals: Array, position: int) -> Array:
    return np.stack([np.delete(totals, position, axis=-1).sum(axis=-1), totals[..., position]], axis=-1)


def class_weights(entries: Entries) -> Array:
    def compute() -> Array:
        known = entries.inherited(class_weights, _against_rest)
        return by_class(entries, entries.weight) if known is None else known

    return entries.tallied("class weights", compute)


def class_sizes(entries: Entries) -> Array:
    """In rows, whatever their weights, without those of weight 0."""

    def compute() -> Array:
        if (known := entries.inherited(class_sizes, _against_rest)) is not None:
            return known
        if entries.row_weight is None:
            return class_weights(entries)
        return by_class(entries, (entries.row_weight > 0) * (1.0 if entries.share is None else entries.share))

    return entries.tallied("class sizes", compute)


def class_squared_weights(entries: Entries) -> Array:
    def compute() -> Array:
        if (known := entries.inherited(class_squared_weights, _against_rest)) is not None:
            return known
        if entries.row_weight is None:
            return class_weights(entries)
        return by_class(entries, entries.row_weight * entries.weight)

    return entries.tallied("class squared weights", compute)
