"""Leave-pair-out, the small-sample plan under which AUC is unbiased."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.resampling import PAIRS
from heldout.plans.base import Plan, require_count
from heldout.plans.splits import Splits
from heldout.plans.units import Units

_Pairs = list[tuple[int, int]]


@dataclass(frozen=True)
class LeavePairOut(Plan):
    """Test pairs of rows, or of groups, from different classes.

    One fit scores both rows of a pair, so the AUC is unbiased even in a small sample. Without classes, or if a group
    holds several, any two make a pair.

    Parameters
    ----------
    max_pairs : int, default 1000
        If there are more pairs, this many are drawn, using every row or group about equally often. More are drawn if
        it takes more to test each once.
    random_state : int, optional
        The plan's own seed. Without one it uses the evaluation's, or 0 in `split`.

    Examples
    --------
    >>> from heldout import LeavePairOut
    >>> [test.tolist() for train, test in LeavePairOut().split(range(4), [0, 0, 1, 1])]
    [[0, 2], [0, 3], [1, 2], [1, 3]]
    """

    name = "pairs"
    max_pairs: int = 1000

    def __post_init__(self) -> None:
        require_count("max_pairs", self.max_pairs, 1)

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        units.require(3, "Leave-pair-out")
        kind = _kinds(units)
        total = int(len(kind) ** 2 - (np.bincount(kind) ** 2).sum()) // 2
        pairs = _all_pairs(kind) if total <= self.max_pairs else _some_pairs(kind, self.max_pairs, rng)
        alone = Splits.of_partitions(PAIRS, [units.of_row], units.count)
        tests = [np.sort(np.concatenate([alone.test(a), alone.test(b)])) for a, b in pairs]
        splits = Splits.of_tests(PAIRS, units.n_rows, tests)
        share = "all" if len(pairs) == total else f"{len(pairs):,} of"
        return splits, f"leave-pair-out over {share} {total:,} pairs"


def _kinds(units: Units) -> Array:
    """Two units pair up if their kinds differ. Any two do, unless each unit lies in one class."""
    is_pure = units.strata is not None and is_constant_within(units.strata, units.of_row)
    return units.unit_strata if is_pure and np.ptp(units.unit_strata) else np.arange(units.count)


def _all_pairs(kind: Array) -> _Pairs:
    return [(a, b) for a in range(len(kind)) for b in np.flatnonzero(kind > kind[a]).tolist()]


def _some_pairs(kind: Array, wanted: int, rng: np.random.Generator) -> _Pairs:
    """Again and again, pair the least used unit with its least used new partner."""
    uses = rng.random(len(kind))  # the fractions break ties at random
    partners: list[list[int]] = [[] for _ in kind]
    pairs: _Pairs = []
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
