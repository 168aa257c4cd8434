"""The same test rows, with only a share of each training set."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.plans.splits import Splits
from heldout.plans.units import Units


def shrunk_splits(splits: Splits, units: Units, shares: Sequence[float], seed: int) -> Iterator[Splits]:
    """For each share. A fold's smaller training sets lie within its larger ones, and hold whole groups or times."""
    trains = [splits.train(fold) for fold in range(len(splits))]
    if splits.design.follows_time:
        time = np.arange(units.n_rows) if units.time is None else units.time
        places = [np.unique_inverse(-time[train])[1] for train in trains]  # the latest rows come first
    else:
        rng = np.random.default_rng(seed)
        places = [_random_places(train, units, rng) for train in trains]
    for share in shares:
        pairs = zip(trains, places, strict=True)
        kept = [train[place < math.ceil(round(share * (place.max() + 1), 6))] for train, place in pairs]
        yield replace(splits, training_rows=kept.__getitem__)


def _random_places(train: Array, units: Units, rng: np.random.Generator) -> Array:
    """The place of each row's unit in an order that starts with every class, and then keeps them in proportion."""
    unit = units.of_row[train]
    present = rng.permutation(np.flatnonzero(np.bincount(unit)))
    stratum = units.unit_strata[present]
    sizes = np.bincount(stratum)
    turns = np.concatenate([np.arange(size) / size for size in sizes if size])
    place = np.empty(units.count, np.intp)
    place[present[stable_order(stratum, len(sizes))][np.argsort(turns, kind="stable")]] = np.arange(len(present))
    return np.asarray(place[unit])
