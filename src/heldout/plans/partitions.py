"""Plans that partition the rows: hold-out, k-fold and leave-one-out."""

from dataclasses import dataclass, field

import numpy as np

from heldout.data.resampling import HOLDOUT, KFOLD, LEAVE_ONE_OUT
from heldout.errors import InputError
from heldout.plans.base import Plan, require_count, require_size
from heldout.plans.splits import Splits
from heldout.plans.units import Units, even_sizes


def _kind(stratify: bool, units: Units) -> str:
    return "stratified " if stratify and units.strata is not None else ""


@dataclass(frozen=True)
class Holdout(Plan):
    """Test on a random share of the rows, once or several times.

    Parameters
    ----------
    test_size : float or int, default 1/3
        A share of the rows, which is rounded up, or a number of rows. Groups stay whole, so it is then met roughly.
    n_repeats : int, default 1
        The number of random splits.
    stratify : bool, default True
        Whether each class gets the same share of the training and the test rows.
    random_state : int, optional
        The plan's own seed. Without one it uses the evaluation's, or 0 in `split`.

    Examples
    --------
    >>> from heldout import Holdout
    >>> [(len(train), len(test)) for train, test in Holdout(0.2, n_repeats=2).split(range(50))]
    [(40, 10), (40, 10)]
    """

    name = "holdout"
    test_size: float = 1 / 3
    n_repeats: int = 1
    stratify: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        require_size("test_size", self.test_size)
        require_count("n_repeats", self.n_repeats, 1)

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        tested = units.count_for(self.test_size)
        units.require(tested + 1, f"A hold-out with test_size={self.test_size:g}")
        sizes = np.array([units.count - tested, tested])
        sides = (units.assign(sizes, rng, stratify=self.stratify) for _ in range(self.n_repeats))
        splits = Splits.of_tests(HOLDOUT, units.n_rows, list(map(np.flatnonzero, sides)))
        share = len(splits.test_rows) / len(splits) / units.n_rows
        repeated = f", repeated {self.n_repeats} times" if self.n_repeats > 1 else ""
        return splits, f"{_kind(self.stratify, units)}hold-out of {share:.0%} of the rows{repeated}"


@dataclass(frozen=True)
class KFold(Plan):
    """Deal the rows, or groups, into folds, and test on each fold in turn.

    Parameters
    ----------
    n_splits : int, default 10
        The number of folds. There are never more folds than groups.
    n_repeats : int, default 1
        How often the rows are dealt afresh. Each repeat tests every row once.
    stratify : bool, default True
        Whether each class gets the same share of every fold.
    shuffle : bool, default True
        False cuts the rows into consecutive folds, which are not stratified and cannot be repeated.
    random_state : int, optional
        The plan's own seed. Without one it uses the evaluation's, or 0 in `split`.

    Examples
    --------
    >>> from heldout import KFold, evaluate
    >>> evaluate("lda", "examples/sonar.csv", "Class", cv=KFold(5, n_repeats=2)).plan["description"]
    '2 × stratified 5-fold cross-validation'
    """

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

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        name = f"{self.n_splits}-fold cross-validation"
        units.require(self.n_splits if units.group is None else 2, name)
        if self.n_splits >= units.count:
            return _each_unit_alone(units)
        sizes = even_sizes(units.count, self.n_splits)
        if not self.shuffle:
            folds = units.to_rows(np.repeat(np.arange(self.n_splits), sizes))
            return Splits.of_partitions(KFOLD, [folds], self.n_splits), f"unshuffled {name}"
        repeats = [units.assign(sizes, rng, stratify=self.stratify) for _ in range(self.n_repeats)]
        times = f"{self.n_repeats} × " if self.n_repeats > 1 else ""
        splits = Splits.of_partitions(KFOLD, repeats, self.n_splits)
        return splits, f"{times}{_kind(self.stratify, units)}{name}"


@dataclass(frozen=True)
class LeaveOneOut(Plan):
    """Test each row, or each group, on its own.

    A fold of one row holds no pair to rank, so the AUC is undefined. `LeavePairOut` gives it.

    Parameters
    ----------
    random_state : int, optional
        It has no effect on the splits, as nothing in them is random.

    Examples
    --------
    >>> from heldout import LeaveOneOut
    >>> [test.tolist() for train, test in LeaveOneOut().split(range(4), groups=["a", "a", "b", "c"])]
    [[0, 1], [2], [3]]
    """

    name = "loo"

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        units.require(2, "Leave-one-out")
        return _each_unit_alone(units)


def _each_unit_alone(units: Units) -> tuple[Splits, str]:
    design = LEAVE_ONE_OUT if units.count == units.n_rows else KFOLD
    splits = Splits.of_partitions(design, [units.of_row], units.count)
    name = "leave-one-out" if units.group is None else "leave-one-group-out"
    return splits, f"{name} cross-validation"
