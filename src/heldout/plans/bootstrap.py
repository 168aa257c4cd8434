"""The bootstrap: train on rows drawn with replacement, and test on the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.data.resampling import BOOTSTRAP, PlanRecord
from heldout.errors import require_choice
from heldout.plans.base import Plan, require_count
from heldout.plans.given import checked_rows, require_whole_groups
from heldout.plans.splits import Splits
from heldout.plans.units import Units

BootstrapRule = Literal[".632+", ".632", "oob", "optimism"]
_REDRAWS = 100


@dataclass(frozen=True)
class Bootstrap(Plan):
    """Train on rows, or groups, drawn with replacement, and test on those that were not drawn.

    Parameters
    ----------
    n_repeats : int, default 200
        The number of resamples.
    rule : {".632+", ".632", "oob", "optimism"}, default ".632+"
        How the out-of-bag loss is mixed with the loss on the training rows; "oob" uses the first alone. The first two
        apply to mean losses: accuracy, error rate, MAE, MSE, RMSE, Brier and log loss. Other metrics use the
        out-of-bag rows, and say so. "optimism" is Harrell's bootstrap, for every metric: the value of a fit to all
        rows on those rows, less what each resample's fit gains on its own rows over the whole sample. It is refused
        for a model that memorises its rows, such as a forest.
    resamples : iterable of array-like, optional
        Your own draws in place of random ones, each an array of row numbers. They set `n_repeats`.
    random_state : int, optional
        The plan's own seed. Without one it uses the evaluation's, or 0 in `split`.

    References
    ----------
    Efron and Tibshirani (1997). Improvements on cross-validation: the .632+ bootstrap method.

    Harrell, Lee and Mark (1996). Multivariable prognostic models.

    Examples
    --------
    >>> from heldout import Bootstrap
    >>> plan = Bootstrap(resamples=[[0, 0, 2, 3], [1, 2, 2, 2]])
    >>> [test.tolist() for train, test in plan.split(range(4))]
    [[1], [0, 3]]
    """

    name = "bootstrap"
    n_repeats: int = 200
    rule: BootstrapRule = ".632+"
    resamples: Iterable[ArrayLike] | None = field(default=None, kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.resamples is not None:
            object.__setattr__(self, "resamples", draws := list(self.resamples))
            object.__setattr__(self, "n_repeats", len(draws))
        require_count("n_repeats", self.n_repeats, 1)
        require_choice("bootstrap rule", self.rule, get_args(BootstrapRule))

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        units.require(3, "The bootstrap")
        if self.resamples is None:
            copies = [_draw(units, rng) for _ in range(self.n_repeats)]
        else:
            draws = (checked_rows(rows, units) for rows in self.resamples)
            copies = [np.bincount(rows, minlength=units.n_rows) for rows in draws]
        tests = [np.flatnonzero(drawn == 0) for drawn in copies]
        splits = Splits.of_tests(BOOTSTRAP, units.n_rows, tests, train=partial(_drawn_rows, copies))
        if self.resamples is not None:
            require_whole_groups(splits, units)
        rule = {"oob": "out-of-bag", "optimism": "optimism-corrected"}.get(self.rule, self.rule)
        return splits, f"{rule} bootstrap with {self.n_repeats:,} resamples"

    def _record(self, description: str, seed: int) -> PlanRecord:
        return PlanRecord(self.name, description, {"n_repeats": self.n_repeats}, seed, self.rule)


def _draw(units: Units, rng: np.random.Generator) -> Array:
    """Each row's number of copies. A draw that leaves nothing to test, or one class to learn, is drawn again."""
    for _ in range(_REDRAWS):
        drawn = rng.integers(units.count, size=units.count)
        copies = units.to_rows(np.bincount(drawn, minlength=units.count))
        if copies.min() == 0 and (units.strata is None or np.ptp(units.strata[copies > 0])):
            break
    return copies.astype(np.uint8)


def _drawn_rows(copies: list[Array], fold: int) -> Array:
    return np.repeat(np.arange(len(copies[fold])), copies[fold])
