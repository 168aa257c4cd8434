"""What all plans share: seeds, option checks and scikit-learn's splitter interface."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.data.resampling import PlanRecord
from heldout.data.sample import RowOptions
from heldout.data.table import Table
from heldout.dependence.finder import Dependence
from heldout.dependence.splitting import RowsToSplit
from heldout.errors import InputError
from heldout.hints import FeaturesLike, PerRow, Seed
from heldout.plans.splits import Splits
from heldout.plans.units import Units
from heldout.words import counted

if TYPE_CHECKING:
    from sklearn.utils.metadata_routing import MetadataRequest


@dataclass(frozen=True)
class Plan(ABC):
    """A way to hold rows out. Every plan also works as `cv=` in scikit-learn."""

    name: ClassVar[str]
    random_state: int | None = field(default=None, kw_only=True)

    @abstractmethod
    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        """The splits, and a phrase that describes them."""

    def _record(self, description: str, seed: int) -> PlanRecord:
        options = {name: value for name, value in vars(self).items() if name != "random_state"}
        return PlanRecord(self.name, description, options, seed)

    def make(self, units: Units, seed: int) -> tuple[Splits, PlanRecord]:
        """Make the splits in the form that heldout fits on. For the row numbers alone, use `split`.

        Parameters
        ----------
        units : heldout.plans.units.Units
            The number of rows, with any classes, groups and times.
        seed : int
            Used unless the plan has a `random_state`.

        Returns
        -------
        splits : heldout.plans.splits.Splits
            The training and test rows of each fold.
        record : heldout.data.resampling.PlanRecord
            The plan as it ran, from which a result's `plan` is made.

        Examples
        --------
        >>> from heldout import KFold
        >>> from heldout.plans.units import Units
        >>> splits, record = KFold(5).make(Units(20), seed=0)
        >>> len(splits), record.description
        (5, '5-fold cross-validation')
        """
        seed = seed if self.random_state is None else to_seed(self.random_state)
        splits, description = self._splits(units, np.random.default_rng(seed))
        if units.group is not None and not splits.design.follows_time:
            description += f", keeping each of {counted(units.count, 'group')} whole"
        return splits, self._record(description, seed)

    def split(
        self, X: FeaturesLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Give the training and test rows of each fold, as scikit-learn's splitters do.

        A plan without a `random_state` uses 0 here. Unlike `evaluate`, this looks for no subjects or time order.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            The features. Only their number of rows counts.
        y : array-like, optional
            The target. If it holds classes, a plan that stratifies does so by them.
        groups : array-like, optional
            Rows with one value stay on one side of each split, except under `Rolling`.

        Returns
        -------
        iterator of (ndarray, ndarray)
            Each fold's training and test rows, as positions from 0.

        Examples
        --------
        >>> from heldout import KFold
        >>> [(train.tolist(), test.tolist()) for train, test in KFold(2, shuffle=False).split(range(4))]
        [([2, 3], [0, 1]), ([0, 1], [2, 3])]
        """
        return iter(self._split_data(X, y, groups))

    def get_n_splits(
        self, X: FeaturesLike | None = None, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> int:
        """Count the folds, over all repeats.

        Parameters
        ----------
        X : array-like, sparse matrix or table, optional
            The features. `LeaveOneOut` and `LeavePairOut` cannot count without data.
        y : array-like, optional
            The target. If it holds classes, a plan that stratifies does so by them.
        groups : array-like, optional
            Rows with one value stay on one side of each split, except under `Rolling`.

        Returns
        -------
        int
            The number of pairs that `split` gives. With few groups, that may be fewer than the plan asks for.

        Examples
        --------
        >>> from heldout import KFold
        >>> KFold(10, 5).get_n_splits()
        50
        >>> KFold(10).get_n_splits(range(6), groups=[1, 1, 2, 2, 3, 3])
        3
        """
        if X is not None or y is not None or groups is not None:
            return len(self._split_data(X, y, groups))
        if counts := [vars(self)[name] for name in ("n_splits", "n_repeats") if name in vars(self)]:
            return int(math.prod(counts))
        raise InputError(f"The number of {self.name} splits depends on the data. Pass X.")

    def _split_data(self, X: object, y: ArrayLike | None, groups: ArrayLike | None) -> Splits:
        is_one_column = y is not None and (np.ndim(y) == 1 or np.shape(y)[1:] == (1,))
        units, _ = given_units(None, X, y if is_one_column else None, groups, None, independent=True)
        return self.make(units, 0)[0]

    def get_metadata_routing(self) -> MetadataRequest:
        """Ask scikit-learn's metadata routing for `groups`.

        Returns
        -------
        sklearn.utils.metadata_routing.MetadataRequest
            The request, which is that of `GroupKFold`.

        Examples
        --------
        >>> from heldout import KFold
        >>> KFold().get_metadata_routing().split.requests
        {'groups': True}
        """
        from sklearn.model_selection import GroupKFold

        return GroupKFold().get_metadata_routing()


def given_units(
    table: Table | None, X: object, y: object, groups: PerRow | None, time: PerRow | None, *, independent: bool
) -> tuple[Units, Dependence]:
    """The units of a user's data, and what was found that ties its rows together."""
    rows = RowsToSplit(table, X, y, RowOptions(groups=groups, time=time))
    dependence = Dependence() if independent else rows.dependence()
    coded = dependence.groups or rows.groups()
    times = rows.times if dependence.series is None else dependence.series.time
    return Units(rows.n_rows, rows.strata, None if coded is None else coded.codes, times), dependence


def to_seed(random_state: Seed) -> int:
    """A `random_state` as one whole number, so that every use of it is repeatable. None draws a fresh one."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    require_count("random_state", random_state, 0)
    return int(random_state)


def require_count(option: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{option} must be a whole number of at least {least}, but it is {value!r}.")


def require_size(option: str, size: object) -> None:
    is_count = isinstance(size, Integral) and int(size) >= 1
    if not is_count and not (isinstance(size, Real) and 0 < float(size) < 1):
        raise InputError(f"{option} must be a share between 0 and 1, or a number of rows, but it is {size!r}.")
