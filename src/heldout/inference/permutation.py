"""The differences that chance gives when two models swap their predictions for random rows or groups."""

import numpy as np

from heldout.arrays import Array
from heldout.inference.bootstrap import unit_weights
from heldout.inference.linearized import RowsLinearized
from heldout.metrics.tallies.entries import Entries


def swapped_differences(a: RowsLinearized, b: RowsLinearized, total: int, seed: int) -> Array:
    """By permutation and subset. Both models' entries are stacked, and weights of 0 and 1 do the swapping."""
    rng, metric = np.random.default_rng(seed), a.metric
    both = _stacked(a.entries, b.entries, as_ranks=metric.needs == "scores")

    def value(from_a: Array) -> Array:
        weights = np.hstack([from_a, 1 - from_a])
        return metric.reported(metric.values(both.reweighted(weights)))

    def kept_shares(size: int, units: int) -> Array:
        if (copies := a.subsets.resampled.copies) is None:
            return rng.integers(2, size=(size, units))
        return np.asarray(rng.binomial(copies.astype(np.int64), 0.5, (size, units)) / copies)

    batches = unit_weights(a.subsets, total, kept_shares)
    return np.concatenate([value(kept) - value(1 - kept) for kept in batches])


def _stacked(a: Entries, b: Entries, *, as_ranks: bool) -> Entries:
    """Two models' scores can be swapped only on a common scale, which their ranks give."""
    columns = {}
    for name in ("truth", "predicted", "scores", "row_weight", "count", "test_set"):
        pair = [getattr(a, name), getattr(b, name)]
        if name == "scores" and as_ranks:
            pair = [np.apply_along_axis(mid_ranks, 0, _order_of(entries), a.count) for entries in (a, b)]
        columns[name] = None if any(values is None for values in pair) else np.concatenate(pair)
    return a.altered(**columns, log_odds=None)


def _order_of(entries: Entries) -> Array:
    scores = np.asarray(entries.scores)
    return entries.ranking if scores.ndim == 1 else scores


def mid_ranks(values: Array, copies: Array | None = None) -> Array:
    """Ranks from 1, with tied values sharing their mean rank."""
    position = np.unique_inverse(values)[1]
    counts = np.bincount(position, copies)
    return (np.cumsum(counts) - (counts - 1) / 2)[position]
