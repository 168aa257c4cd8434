"""The bootstrap: train on rows drawn with replacement, and test on the rest."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data.resampling import BOOTSTRAP
from heldout.errors import require_choice
from heldout.plans.base import Plan, require_count, require_units
from heldout.plans.given import checked_rows, require_whole_groups
from heldout.plans.splits import Splits
from heldout.plans.units import Units

_REDRAWS = 100


@dataclass(frozen=True)
class Bootstrap(Plan):
    """Draws rows, or groups, with replacement. `rule` is ".632+", ".632" or "oob".

    `resamples` replaces the random draws with your own: one array of row numbers each.
    """

    name = "bootstrap"
    n_repeats: int = 200
    rule: str = ".632+"
    resamples: Any = field(default=None, kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.resamples is not None:
            object.__setattr__(self, "resamples", list(self.resamples))
            object.__setattr__(self, "n_repeats", len(self.resamples))
        require_count("n_repeats", self.n_repeats, 1)
        require_choice("bootstrap rule", self.rule, (".632+", ".632", "oob"))

    def _splits(self, units: Units, rng: np.random.Generator) -> Splits:
        require_units(units, 3, "The bootstrap")
        if self.resamples is None:
            copies = [_draw(units, rng) for _ in range(self.n_repeats)]
        else:
            copies = [np.bincount(checked_rows(rows, units), minlength=units.n_rows) for rows in self.resamples]
        tests = [np.flatnonzero(drawn == 0) for drawn in copies]
        splits = Splits.of_tests(BOOTSTRAP, units.n_rows, tests, np.arange(len(tests)), partial(_drawn_rows, copies))
        if self.resamples is not None:
            require_whole_groups(splits, units)
        return splits

    def _describe(self, units: Units, splits: Splits) -> str:
        return f"{'out-of-bag' if self.rule == 'oob' else self.rule} bootstrap with {self.n_repeats:,} resamples"

    def _n_splits_without_data(self) -> int:
        return self.n_repeats


def _draw(units: Units, rng: np.random.Generator) -> Array:
    """Each row's number of copies. A draw that leaves nothing to test, or one class to learn, is drawn again."""
    for _ in range(_REDRAWS):
        copies = units.to_rows(np.bincount(rng.integers(units.count, size=units.count), minlength=units.count))
        if copies.min() == 0 and (units.strata is None or np.ptp(units.strata[copies > 0])):
            break
    return copies.astype(np.uint8)


def _drawn_rows(copies: list[Array], fold: int) -> Array:
    return np.repeat(np.arange(len(copies[fold])), copies[fold])
