"""What all plans share: seeds, option checks and scikit-learn's splitter interface."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import Arguments
from heldout.data.columns import to_coded
from heldout.data.labels import holds_classes
from heldout.data.resampling import PlanRecord
from heldout.data.sample import RowOptions, SampleArguments
from heldout.data.table import Table
from heldout.data.task import task_providing
from heldout.dependence.finder import Dependence
from heldout.dependence.splitting import dependence_to_split_by
from heldout.errors import InputError
from heldout.plans.splits import Splits
from heldout.plans.units import Units
from heldout.words import counted


@dataclass(frozen=True)
class Plan(ABC):
    """A way to hold rows out. Every plan also works as `cv=` in scikit-learn."""

    name: ClassVar[str]
    random_state: int | None = field(default=None, kw_only=True)

    @abstractmethod
    def _splits(self, units: Units, rng: np.random.Generator) -> Splits: ...

    @abstractmethod
    def _describe(self, units: Units, splits: Splits) -> str: ...

    def make(self, units: Units, seed: int) -> tuple[Splits, PlanRecord]:
        """The splits and their description. The plan's own seed, if it has one, replaces `seed`."""
        seed = seed if self.random_state is None else to_seed(self.random_state)
        splits = self._splits(units, np.random.default_rng(seed))
        description = self._describe(units, splits)
        if units.group is not None and not splits.design.follows_time:
            description += f", keeping each of {counted(units.count, 'group')} whole"
        options = {option.name: getattr(self, option.name) for option in fields(self) if option.repr}
        del options["random_state"]
        rule = options.pop("rule", None)
        return splits, PlanRecord(self.name, description, options, seed, rule)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """The train and test rows of each fold. A plan without a `random_state` uses 0 here."""
        return iter(self.make(_units(X, y, groups), 0)[0])

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds, over all repeats."""
        if X is None and y is None and groups is None:
            return self._n_splits_without_data()
        return len(self.make(_units(X, y, groups), 0)[0])

    def _n_splits_without_data(self) -> int:
        raise InputError(f"The number of {self.name} splits depends on the data. Pass X.")

    def get_metadata_routing(self) -> Any:
        """Asks scikit-learn's metadata routing for `groups`."""
        from sklearn.model_selection import GroupKFold

        return GroupKFold().get_metadata_routing()


def _units(X: Any, y: Any, groups: Any) -> Units:
    labels = y if np.ndim(y) == 1 or np.shape(y)[1:] == (1,) else None
    return given_units(None, X, labels, groups, None, independent=True)[0]


def given_units(
    table: Table | None, X: Any, y: Any, groups: Any, time: Any, *, independent: bool
) -> tuple[Units, Dependence]:
    """The units of a user's data, and what was found that ties its rows together."""
    arguments = Arguments(table)
    arguments.add("y", y, "label")
    sample_arguments = SampleArguments(arguments, RowOptions(groups=groups, time=time))
    if table is not None and not arguments.column_names:
        arguments.add("the table", table.names[0], "feature", may_be_empty=True)
    arguments.load(beside=X if table is None else None)
    sample = sample_arguments.sample(task_providing("numbers")(), np.empty(arguments.n_given))
    strata = to_coded(arguments["y"]).codes if "y" in arguments and holds_classes(arguments["y"]) else None
    found = Dependence() if independent else dependence_to_split_by(X, y, arguments, sample)
    return replace(Units.of(found.applied_to(sample)), strata=strata), found


def to_seed(random_state: Any) -> int:
    """A `random_state` as one whole number, so that every use of it is repeatable. None draws a fresh one."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    require_count("random_state", random_state, 0)
    return int(random_state)


def require_count(option: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{option} must be a whole number of at least {least}, but it is {value!r}.")


def require_size(option: str, size: Any) -> None:
    is_count = isinstance(size, Integral) and int(size) >= 1
    if not is_count and not (isinstance(size, Real) and 0 < float(size) < 1):
        raise InputError(f"{option} must be a share between 0 and 1, or a number of rows, but it is {size!r}.")


def units_in(size: float, units: Units) -> int:
    """How many units a share, or a number of rows, stands for. Shares round up, as in scikit-learn."""
    share = size / units.n_rows if size >= 1 else size
    return math.ceil(round(share * units.count, 6))


def require_units(units: Units, least: int, purpose: str) -> None:
    if units.count < least:
        raise InputError(f"{purpose} needs at least {least} {units.noun}s, but there are {units.count}.")
