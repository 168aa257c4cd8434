"""How predictions were held out: the design, the plan as it ran, and each entry's row and fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from heldout.arrays import Array
from heldout.hints import Json, Label


@dataclass(frozen=True)
class Design:
    """What intervals and checks must know of a kind of plan.

    Attributes
    ----------
    always_refits
        Or else a single split is simply a test set.
    has_pairs
        One fit scores several rows, so that their scores compare.
    partitions_rows
        Each repeat deals all rows into random folds.
    draws_test_rows
        Each repeat tests a random share of the rows.
    averages_rows_first
        Rows are tested unequally often, so a row's entries share its weight.
    repeats_are_runs
        Each repeat is another training run of one model, on the same test set.
    """

    name: str
    always_refits: bool = True
    has_pairs: bool = True
    partitions_rows: bool = False
    draws_test_rows: bool = False
    averages_rows_first: bool = False
    follows_time: bool = False
    repeats_are_runs: bool = False


FIXED = Design("fixed", always_refits=False)
HOLDOUT = Design("holdout", always_refits=False, draws_test_rows=True)
KFOLD = Design("kfold", partitions_rows=True)
LEAVE_ONE_OUT = Design("loo", has_pairs=False)
PAIRS = Design("pairs", averages_rows_first=True)
BOOTSTRAP = Design("bootstrap", averages_rows_first=True)
ROLLING = Design("rolling", always_refits=False, follows_time=True)
RUNS = Design("runs", always_refits=False, repeats_are_runs=True)
DESIGNS = {design.name: design for design in (FIXED, HOLDOUT, KFOLD, LEAVE_ONE_OUT, PAIRS, BOOTSTRAP, ROLLING)}
TEST_SET, TEST_TABLE, GIVEN_FOLDS = "test set", "test table", "given folds"
_RENAMED = {"random_state": "seed", "rule": "bootstrap_rule", "groups": "grouped_by", "time": "ordered_by"}
_KEYS = ("name", "description", "design", "n_folds", "reason", "threshold", "shortcuts", *_RENAMED)


@dataclass(frozen=True)
class PlanRecord:
    """The plan as it ran. Users see it as `to_dict` gives it.

    Attributes
    ----------
    options
        Its own arguments, such as `n_splits`.
    design
        None unless the splits came from `cv`.
    reason
        Why it was chosen, if heldout chose it.
    shortcuts
        By model.
    grouped_by, ordered_by, findings, remedy
        What was done unasked, why, and how to undo it.
    """

    name: str = TEST_SET
    description: str = "a fixed test set"
    options: Mapping[str, float | None] = field(default_factory=dict)
    seed: int | None = None
    bootstrap_rule: str | None = None
    design: str | None = None
    n_folds: int | None = None
    reason: str | None = None
    threshold: float | str | None = None
    shortcuts: Mapping[str, list[str]] | None = None
    grouped_by: str | None = None
    ordered_by: str | None = None
    findings: tuple[str, ...] = ()
    remedy: str = ""

    @property
    def is_given(self) -> bool:
        """Whether the predictions were made elsewhere."""
        return self.name in (TEST_SET, GIVEN_FOLDS)

    @property
    def corrects_optimism(self) -> bool:
        """Whether it is Harrell's bootstrap."""
        return self.bootstrap_rule == "optimism"

    @property
    def dependence(self) -> list[str]:
        return [*self.findings, self.remedy] if self.findings else []

    def to_dict(self) -> Json:
        plan = _without_none(name=self.name, random_state=self.seed) | dict(self.options)
        plan |= _without_none(rule=self.bootstrap_rule, description=self.description)
        if self.design is not None:
            plan |= {"design": self.design, "n_folds": self.n_folds, "reason": self.reason}
        if self.is_given:
            plan |= _without_none(threshold=self.threshold)
        plan |= _without_none(groups=self.grouped_by, time=self.ordered_by)
        if self.findings:
            plan["dependence"] = self.dependence
        return plan | _without_none(threshold=self.threshold, shortcuts=self.shortcuts)

    @classmethod
    def from_dict(cls, plan: Json) -> "PlanRecord":
        options = dict(plan)
        *findings, remedy = options.pop("dependence", [""])
        facts = {_RENAMED.get(key, key): options.pop(key) for key in _KEYS if key in options}
        return cls(options=options, findings=tuple(findings), remedy=remedy, **facts)


def _without_none(**facts: object) -> Json:
    return {key: value for key, value in facts.items() if value is not None}


@dataclass(frozen=True)
class Resampling:
    """The row and the fold of each entry. An entry is one held-out prediction, and a row may have several.

    Attributes
    ----------
    row
        None if entry i is row i.
    fold
        Numbered through all repeats.
    copies
        For Harrell's bootstrap: how often each resample that left any row out drew each row.
    """

    design: Design = FIXED
    row: Array | None = None
    fold: Array | None = None
    repeat_of_fold: Array = field(default_factory=lambda: np.zeros(1, dtype=np.intp))
    train_sizes: Array | None = None
    fold_names: tuple[Label, ...] | None = None
    plan: PlanRecord = field(default_factory=PlanRecord)
    copies: Array | None = None

    @property
    def n_folds(self) -> int:
        return len(self.repeat_of_fold)

    @property
    def n_repeats(self) -> int:
        return int(self.repeat_of_fold[-1]) + 1

    @property
    def pools_folds(self) -> bool:
        """Whether a repeat has several folds."""
        return self.n_folds > self.n_repeats

    @cached_property
    def repeat(self) -> Array | None:
        """Each entry's repeat, if there are several."""
        return self.repeat_of_fold[self.fold] if self.n_repeats > 1 else None

    def with_runs(self, runs: tuple[Label, ...], n_rows: int) -> "Resampling":
        """That of a model which has these runs."""
        if not runs:
            return self
        repeats = np.arange(len(runs))
        row, fold = np.tile(np.arange(n_rows), len(runs)), np.repeat(repeats, n_rows)
        return Resampling(RUNS, row, fold, repeats, fold_names=runs, plan=self.plan)

    @property
    def is_one_test_set(self) -> bool:
        """Whether one fitted model made all the predictions, each for a different row."""
        return self.n_folds == 1 and not self.design.always_refits
