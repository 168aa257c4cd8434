"""The same test rows, with only a share of each training set."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.plans.splits import Splits
from heldout.plans.units import Units


def shrunk_splits(splits: Splits, units: Units, shares: Sequence[float], seed: int) -> Splits:
    """All folds once for each share, as further repeats, so that one run can spread them over its workers.

    A fold's smaller training sets lie within its larger ones, and hold whole groups or times.
    """
    trains = [splits.train(fold) for fold in range(len(splits))]
    if splits.design.follows_time:
        time = np.arange(units.n_rows) if units.time is None else units.time
        places = [np.unique_inverse(-time[train])[1] for train in trains]  # the latest rows come first
    else:
        rng = np.random.default_rng(seed)
        places = [_random_places(train, units, rng) for train in trains]
    kept = [
        train[place < math.ceil(round(share * (place.max() + 1), 6))]
        for share in shares
        for train, place in zip(trains, places, strict=True)
    ]
    folds = range(len(splits))
    repeats = [at * splits.n_repeats + repeat for at in range(len(shares)) for repeat in splits.repeat_of_fold]
    tests, names = list(map(splits.test, folds)) * len(shares), list(map(splits.name, folds)) * len(shares)
    return replace(Splits.of_tests(splits.design, splits.n_rows, tests, repeats, kept.__getitem__), names=names)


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
