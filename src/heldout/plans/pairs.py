"""Leave-pair-out, the small-sample plan under which AUC is unbiased."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.data.resampling import PAIRS
from heldout.plans.base import Plan, require_count, require_units
from heldout.plans.splits import Splits
from heldout.plans.units import Units


@dataclass(frozen=True)
class LeavePairOut(Plan):
    """Tests pairs of rows, or of groups, from different classes.

    With more than `max_pairs` pairs it draws that many, using every unit about equally often and at least once.
    """

    name = "pairs"
    max_pairs: int = 1000

    def __post_init__(self) -> None:
        require_count("max_pairs", self.max_pairs, 1)

    def _splits(self, units: Units, rng: np.random.Generator) -> Splits:
        require_units(units, 3, "Leave-pair-out")
        kind = _kinds(units)
        pairs = _all_pairs(kind) if _pair_count(kind) <= self.max_pairs else _some_pairs(kind, self.max_pairs, rng)
        rows = np.split(stable_order(units.to_rows(np.arange(units.count)), units.count), np.cumsum(units.sizes)[:-1])
        tests = [np.sort(np.concatenate([rows[first], rows[second]])) for first, second in pairs]
        return Splits.of_tests(PAIRS, units.n_rows, tests, np.zeros(len(tests), dtype=np.intp))

    def _describe(self, units: Units, splits: Splits) -> str:
        total = _pair_count(_kinds(units))
        return f"leave-pair-out over {'all' if len(splits) == total else f'{len(splits):,} of'} {total:,} pairs"


def _kinds(units: Units) -> Array:
    """Two units pair up if their kinds differ. Any two do, unless each unit lies in one class."""
    pure = units.strata is not None and np.array_equal(units.to_rows(units.unit_strata), units.strata)
    return units.unit_strata if pure and np.ptp(units.unit_strata) else np.arange(units.count)


def _pair_count(kind: Array) -> int:
    return int(len(kind) ** 2 - (np.bincount(kind) ** 2).sum()) // 2


def _all_pairs(kind: Array) -> list[tuple[int, int]]:
    return [(first, second) for first in range(len(kind)) for second in np.flatnonzero(kind > kind[first]).tolist()]


def _some_pairs(kind: Array, wanted: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Again and again, pair the least used unit with its least used new partner."""
    uses = rng.random(len(kind))  # the fractions break ties at random
    partners: list[list[int]] = [[] for _ in kind]
    pairs: list[tuple[int, int]] = []
    while len(pairs) < wanted or uses.min() < 1:
        first = int(uses.argmin())
        open_to = np.where(kind == kind[first], np.inf, uses)
        open_to[partners[first]] = np.inf
        second = int(open_to.argmin())
        if np.isinf(open_to[second]):
            uses[first] = np.inf
            continue
        pairs.append((first, second))
        partners[first].append(second)
        partners[second].append(first)
        uses[[first, second]] = np.floor(uses[[first, second]]) + 1 + rng.random(2)
    return pairs
