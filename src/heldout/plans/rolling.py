"""Rolling origin: train on the past, and test on what came next."""

from dataclasses import dataclass, field, replace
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
    """Test on consecutive windows of time, training on all that came before each.

    It never shuffles, or splits a timestamp. Without `time=`, the order of the rows is the time. Groups may recur in
    time, and only cluster the interval.

    Parameters
    ----------
    n_splits : int, default 5
        The number of test windows, of which the last ends with the data.
    gap : int, default 0
        The number of distinct times that are left out between the training rows and each window.
    test_size : int, optional
        The number of distinct times in a window. By default, that of all times over `n_splits + 1`, rounded down.
    max_train_size : int, optional
        The most distinct times to train on, which makes the training rows a sliding window. The model that `select` or
        `Evaluation.fit` returns is then fitted to as many of the latest times.
    random_state : int, optional
        It has no effect on the splits, as nothing in them is random.

    Examples
    --------
    >>> from heldout import Rolling
    >>> [(train.tolist(), test.tolist()) for train, test in Rolling(2, gap=1).split(range(7))]
    [([0, 1], [3, 4]), ([0, 1, 2, 3], [5, 6])]
    >>> [(train.tolist(), test.tolist()) for train, test in Rolling(2, max_train_size=2).split(range(7))]
    [([1, 2], [3, 4]), ([3, 4], [5, 6])]
    """

    name = "rolling"
    n_splits: int = 5
    gap: int = 0
    test_size: int | None = field(default=None, kw_only=True)
    max_train_size: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require_count("n_splits", self.n_splits, 1)
        require_count("gap", self.gap, 0)
        for option in ("test_size", "max_train_size"):
            if (size := getattr(self, option)) is not None:
                require_count(option, size, 1)

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        time = np.arange(units.n_rows) if units.time is None else np.unique_inverse(units.time)[1]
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
        ends = np.append(starts[:-1] - self.gap, n_times)  # the last is the final fit's
        spans = np.searchsorted(time[order], [ends - (self.max_train_size or n_times), ends]).T
        splits = Splits.of_tests(ROLLING, units.n_rows, tests, train=partial(_rows_in, order, spans))
        description = f"rolling origin with {counted(self.n_splits, 'test window')}"
        if self.gap:
            description += f", each after a gap of {self.gap}"
        if self.max_train_size is not None:
            splits = replace(splits, final_rows=_rows_in(order, spans, -1))
            description += f", training on the last {counted(self.max_train_size, 'time')} at most"
        return splits, description


def _rows_in(order: Array, spans: Array, fold: int) -> Array:
    return order[slice(*spans[fold])]
