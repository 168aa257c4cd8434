"""The differences that chance gives when two models swap their predictions for random rows or groups."""

from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.inference.bootstrap import unit_weights
from heldout.inference.scored import Scored
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries


def swapped_differences(a: Scored, b: Scored, metric: Metric, total: int, seed: int) -> Array:
    """By permutation and part. Both models' entries are stacked, and weights of 0 and 1 do the swapping."""
    rng = np.random.default_rng(seed)
    both = _stacked(a.entries, b.entries, as_ranks=metric.needs == "scores")

    def value(from_a: Array) -> Array:
        return metric.finished(metric.values(both.reweighted(np.hstack([from_a, 1 - from_a]))))

    batches = unit_weights(a.slices, total, lambda size, units: rng.integers(2, size=(size, units)))
    return np.concatenate([value(kept) - value(1 - kept) for kept in batches])


def _stacked(a: Entries, b: Entries, *, as_ranks: bool) -> Entries:
    if as_ranks:  # two models' scores can be swapped only on a common scale
        a, b = (
            replace(entries, scores=np.apply_along_axis(mid_ranks, 0, np.asarray(entries.scores))) for entries in (a, b)
        )
    pairs = {
        name: (getattr(a, name), getattr(b, name)) for name in ("truth", "predicted", "scores", "row_weight", "pool")
    }
    return a.altered(
        **{name: None if x is None or y is None else np.concatenate([x, y]) for name, (x, y) in pairs.items()}
    )


def mid_ranks(values: Array) -> Array:
    """Ranks from 1, with tied values sharing their mean rank."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[position])
