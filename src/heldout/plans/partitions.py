"""Plans that partition the rows: hold-out, k-fold and leave-one-out."""

from dataclasses import dataclass, field

import numpy as np

from heldout.data.resampling import HOLDOUT, KFOLD, LEAVE_ONE_OUT
from heldout.errors import InputError
from heldout.plans.base import Plan, require_count, require_size, require_units, units_in
from heldout.plans.splits import Splits
from heldout.plans.units import Units, even_sizes


def _kind(stratify: bool, units: Units) -> str:
    return "stratified " if stratify and units.strata is not None else ""


@dataclass(frozen=True)
class Holdout(Plan):
    """Tests on a random share of the rows, once or several times."""

    name = "holdout"
    test_size: float = 1 / 3
    n_repeats: int = 1
    stratify: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        require_size("test_size", self.test_size)
        require_count("n_repeats", self.n_repeats, 1)

    def _splits(self, units: Units, rng: np.random.Generator) -> Splits:
        tested = units_in(self.test_size, units)
        require_units(units, tested + 1, f"A hold-out with test_size={self.test_size:g}")
        sizes = np.array([units.count - tested, tested])
        tests = [np.flatnonzero(units.assign(sizes, rng, stratify=self.stratify)) for _ in range(self.n_repeats)]
        return Splits.of_tests(HOLDOUT, units.n_rows, tests, np.arange(self.n_repeats))

    def _describe(self, units: Units, splits: Splits) -> str:
        share = len(splits.test_rows) / len(splits) / units.n_rows
        repeated = f", repeated {self.n_repeats} times" if self.n_repeats > 1 else ""
        return f"{_kind(self.stratify, units)}hold-out of {share:.0%} of the rows{repeated}"

    def _n_splits_without_data(self) -> int:
        return self.n_repeats


@dataclass(frozen=True)
class KFold(Plan):
    """Tests every row once a repeat. There are never more folds than groups."""

    name = "kfold"
    n_splits: int = 10
    n_repeats: int = 1
    stratify: bool = field(default=True, kw_only=True)
    shuffle: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        require_count("n_splits", self.n_splits, 2)
        require_count("n_repeats", self.n_repeats, 1)
        if self.n_repeats > 1 and not self.shuffle:
            raise InputError("Repeats without shuffling would all be the same. Set shuffle=True or n_repeats=1.")

    def _splits(self, units: Units, rng: np.random.Generator) -> Splits:
        require_units(units, self.n_splits if units.group is None else 2, f"{self.n_splits}-fold cross-validation")
        if self.n_splits >= units.count:
            return _each_unit_alone(units)
        sizes = even_sizes(units.count, self.n_splits)
        if self.shuffle:
            repeats = [units.assign(sizes, rng, stratify=self.stratify) for _ in range(self.n_repeats)]
        else:
            repeats = [units.to_rows(np.repeat(np.arange(self.n_splits), sizes))]
        return Splits.of_partitions(KFOLD, repeats, self.n_splits)

    def _describe(self, units: Units, splits: Splits) -> str:
        if self.n_splits >= units.count:
            return LeaveOneOut()._describe(units, splits)
        repeats = f"{self.n_repeats} × " if self.n_repeats > 1 else ""
        kind = _kind(self.stratify, units) if self.shuffle else "unshuffled "
        return f"{repeats}{kind}{self.n_splits}-fold cross-validation"

    def _n_splits_without_data(self) -> int:
        return self.n_splits * self.n_repeats


@dataclass(frozen=True)
class LeaveOneOut(Plan):
    """Tests each row, or each group, on its own."""

    name = "loo"

    def _splits(self, units: Units, rng: np.random.Generator) -> Splits:
        require_units(units, 2, "Leave-one-out")
        return _each_unit_alone(units)

    def _describe(self, units: Units, splits: Splits) -> str:
        return "leave-one-out cross-validation" if units.group is None else "leave-one-group-out cross-validation"


def _each_unit_alone(units: Units) -> Splits:
    design = LEAVE_ONE_OUT if units.count == units.n_rows else KFOLD
    return Splits.of_partitions(design, [units.to_rows(np.arange(units.count))], units.count)
