"""Rolling origin: train on the past, and test on what came next."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from heldout.arrays import Array
from heldout.data.resampling import ROLLING
from heldout.errors import InputError
from heldout.plans.base import Plan, require_count
from heldout.plans.splits import Splits
from heldout.plans.units import Units
from heldout.words import counted


@dataclass(frozen=True)
class Rolling(Plan):
    """Tests on consecutive windows of time, training on all that came before each.

    `gap` and `test_size` count distinct times. Without `time=`, the order of the rows is the time.
    """

    name = "rolling"
    n_splits: int = 5
    gap: int = 0
    test_size: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require_count("n_splits", self.n_splits, 1)
        require_count("gap", self.gap, 0)
        if self.test_size is not None:
            require_count("test_size", self.test_size, 1)

    def _splits(self, units: Units, rng: np.random.Generator) -> Splits:
        time = np.arange(units.n_rows) if units.time is None else np.unique(units.time, return_inverse=True)[1]
        n_times = int(time.max()) + 1
        window = self.test_size or n_times // (self.n_splits + 1)
        starts = n_times - window * np.arange(self.n_splits, -1, -1)
        if window == 0 or starts[0] - self.gap < 1:
            raise InputError(
                f"With {counted(n_times, 'distinct time')}, {counted(self.n_splits, 'rolling split')} and a gap of "
                f"{self.gap} leave nothing to train on. Use fewer splits, or a smaller gap or test_size."
            )
        order = np.argsort(time, kind="stable")
        tests = np.split(order, np.searchsorted(time[order], starts))[1:-1]
        past = partial(_first_rows, order, np.searchsorted(time[order], starts - self.gap))
        return Splits.of_tests(ROLLING, units.n_rows, tests, np.zeros(self.n_splits, dtype=np.intp), past)

    def _describe(self, units: Units, splits: Splits) -> str:
        gap = f", each after a gap of {self.gap}" if self.gap else ""
        return f"rolling origin with {counted(self.n_splits, 'test window')}{gap}"

    def _n_splits_without_data(self) -> int:
        return self.n_splits


def _first_rows(order: Array, counts: Array, fold: int) -> Array:
    return order[: counts[fold]]
