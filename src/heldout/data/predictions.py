"""Held-out predictions: what fitting produces, and all that metrics, intervals and reports read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from heldout.arrays import Array, pick
from heldout.check import Check
from heldout.data.sample import Sample
from heldout.version import versions_in_use

Design = Literal["fixed", "holdout", "kfold", "loo", "pairs", "bootstrap", "rolling"]
"""How predictions were held out, which decides how folds combine and which interval applies."""


@dataclass(frozen=True)
class Resampling:
    """Which row and which fold each prediction belongs to. Predictions are called entries, as rows may recur."""

    design: Design = "fixed"
    row: Array | None = None  # None: entry i is row i
    fold: Array | None = None  # numbered through all repeats
    repeat_of_fold: Array = field(default_factory=lambda: np.zeros(1, dtype=np.intp))
    train_sizes: Array | None = None
    fold_names: tuple[Any, ...] | None = None
    plan: dict[str, Any] = field(default_factory=lambda: {"name": "test set", "description": "a fixed test set"})

    @property
    def n_folds(self) -> int:
        return len(self.repeat_of_fold)

    @property
    def n_repeats(self) -> int:
        return int(self.repeat_of_fold[-1]) + 1

    @cached_property
    def repeat(self) -> Array | None:
        """Each entry's repeat, if there are several."""
        return self.repeat_of_fold[self.fold] if self.n_repeats > 1 else None

    @property
    def is_given(self) -> bool:
        """Whether the predictions were made elsewhere."""
        return self.row is None or self.plan.get("name") == "given folds"

    @property
    def is_one_test_set(self) -> bool:
        """Whether one fitted model made all the predictions, each for a different row."""
        return self.design == "fixed" or (self.design in {"holdout", "rolling"} and self.n_folds == 1)

    @property
    def averages_rows_first(self) -> bool:
        """Whether rows are tested unequally often, so that a row's entries must share one row's weight."""
        return self.design in {"bootstrap", "pairs"}


@dataclass(frozen=True)
class Output:
    """What one model said of each entry."""

    predicted: Array | None = None  # class positions, or numbers
    scores: Array | None = None  # of the positive class, or a column a class
    are_probabilities: bool = False
    apparent: "Output | None" = None  # on all rows, from a fit to all rows
    selected: bool = False  # each fold chose among candidates, which adds to the uncertainty

    def __getitem__(self, entries: Any) -> "Output":
        return Output(pick(self.predicted, entries), pick(self.scores, entries), self.are_probabilities)


@dataclass(frozen=True)
class Predictions:
    """Several models' outputs for the same entries."""

    sample: Sample
    resampling: Resampling
    outputs: dict[str, Output]
    notes: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=versions_in_use)
    source: Any = None  # a fitting.Training, if the models were fitted in this process
    stored_checks: tuple[Check, ...] = ()  # what the checks that need a source found, once it is gone
    stored_descriptions: dict[str, str] = field(default_factory=dict)

    @property
    def descriptions(self) -> dict[str, str]:
        """What each model is, if heldout fitted it."""
        return self.stored_descriptions if self.source is None else dict(self.source.descriptions)
