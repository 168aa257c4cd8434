"""The tallies that metrics read, and the held-out predictions in memory that fill them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, Self, TypeVar

import numpy as np

from heldout.arrays import Array, marked_cells, pick, product, renumber, stable_order, sum_by
from heldout.blocks import dot, taken
from heldout.data.task import Task
from heldout.metrics.tallies.confusion import Confusion, confusion_against_rest
from heldout.metrics.tallies.kernels import PairCounts, counted_densely
from heldout.metrics.tallies.ranked import (
    Ranked,
    RankedCells,
    complement,
    ranked_by_sorting,
    ranked_cells,
    slots_in,
    sorts_by_class,
)
from heldout.metrics.tallies.sorting import falling_order

T = TypeVar("T")
Term = Callable[["Entries"], Array]
"""Gives one number for each entry, such as its squared error."""


class SeveralTotals(ABC):
    """A term that fills several sums at once, such as one for each tag. It must be hashable."""

    @abstractmethod
    def __call__(self, entries: "Entries") -> Array:
        """The weighted sums, by test set and then along the last axis."""


ClassTotal = Literal["weight", "rows", "squared weight"]
_MOST_VALUES_KEPT = 5_000_000
"""A copy of the labels for each of many classes would dwarf the input."""


class Memo(dict[Hashable, object]):
    """Computes each thing once."""

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self:
            self[key] = compute()
        return self[key]  # type: ignore[return-value]


@dataclass(frozen=True, eq=False)
class Tallies(ABC):
    """Weighted sums over one model's entries. A test set is one repeat of one subset, and each has its own sums.

    If one class stands against the rest, `parent` holds the tallies of all classes, and `position` says which.
    """

    task: Task
    _: KW_ONLY
    n_test_sets: int = 1
    parent: Self | None = None
    position: int = 0
    memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @cached_property
    def total_weight(self) -> Array:
        return self.term_total(None) if self.parent is None else self.parent.total_weight

    @cached_property
    def confusion(self) -> Confusion:
        if self.parent is None:
            return self._confusion()
        tally = self.parent.confusion
        return tally if tally.n_classes == 2 else confusion_against_rest(tally, self.position)

    def class_totals(self, of: ClassTotal = "weight") -> Array:
        """By test set and true class. "rows" counts those with any weight."""
        if self.parent is None:
            return self.memo(of, lambda: self._class_totals(of))
        if (totals := self.parent.class_totals(of)).shape[-1] == 2:
            return totals
        rest = self.memo(of, lambda: np.delete(totals, self.position, axis=-1).sum(axis=-1))
        return np.stack([rest, totals[..., self.position]], axis=-1)

    def against_rest(self, position: int) -> Self:
        """The two-class problem of one class against all the others."""
        if position == self.task.positive:
            return self
        return self._child(self.task.against_rest(position), position)

    def pair_counts(self) -> Ranked | PairCounts:
        """As much of the ranked tally as counts pairs."""
        return self.ranked()

    def ranked_within_folds(self) -> tuple[Ranked, Array] | None:
        """With one block for each fold of each test set, and each block's test set. None without folds."""
        return None

    @abstractmethod
    def term_total(self, term: Term | None) -> Array:
        """Without a term, the total weight."""

    @abstractmethod
    def ranked(self, *, every_score: bool = False) -> Ranked:
        """Of two classes, with one block for each test set."""

    @abstractmethod
    def ranked_with_slots(self, entries: "Entries", *, every_score: bool) -> tuple[Ranked, Array]:
        """The same, and where some of its entries lie in it: at twice their cell, plus 1 for a positive."""

    @abstractmethod
    def _child(self, task: Task, position: int) -> Self: ...

    @abstractmethod
    def _confusion(self) -> Confusion: ...

    @abstractmethod
    def _class_totals(self, of: ClassTotal) -> Array: ...


@dataclass(frozen=True, eq=False)
class Entries(Tallies):
    """One model's held-out predictions, as flat arrays.

    Weights may have leading axes, which tallies keep: that is how bootstrap replicates are scored together.

    Attributes
    ----------
    share
        The part of its row's weight that an entry carries.
    count
        How many rows an entry is written for.
    centre
        A value near the truth, which all partitions must share.
    log_odds
        As in `Output`.
    other_scores
        Those of the other of two classes, if `scores` came from them. They keep an order that 1 − p rounds away.
    """

    truth: Array
    predicted: Array | None = None
    scores: Array | None = None
    row_weight: Array | None = None
    share: Array | None = None
    test_set: Array | None = None
    fold: Array | None = None
    centre: Array | None = None
    count: Array | None = None
    log_odds: Array | None = None
    other_scores: Array | None = None
    unweighted_memo: Memo = field(default_factory=Memo, repr=False)

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def weight(self) -> Array | None:
        return product(self.row_weight, self._rows)

    @property
    def _rows(self) -> Array | None:
        return product(self.share, self.count)

    @property
    def full_weight(self) -> Array:
        return np.ones(len(self)) if self.weight is None else self.weight

    def weighted(self, values: Array) -> Array:
        return values if self.weight is None else values * self.weight

    def total(self, values: Array) -> Array:
        """The weighted sum of one value an entry, in each test set."""
        if self.weight is not None and self.test_set is None:
            return (dot(self.weight, values) if self.weight.ndim == 1 else self.weight @ values)[..., None]
        return sum_by(self.test_set, self.weighted(values), self.n_test_sets)

    def total_by(self, entry: Array | None, bins: Array, size: int, values: Array | None = None) -> Array:
        """The weighted sums in `size` bins of each test set. `entry` has each value's entry, if not one each."""
        if self.test_set is not None:
            bins = pick(self.test_set, entry) * size + bins
        weight = self.weight if self.weight is None or entry is None else self.weight[..., entry]
        sums = count_by(bins, product(weight, values), self.n_test_sets * size, len(bins))
        return sums.reshape(*sums.shape[:-1], self.n_test_sets, size)

    def term_values(self, term: Term) -> Array:
        return self.unweighted_memo(term, lambda: np.asarray(term(self), dtype=np.float64))

    def term_total(self, term: Term | None) -> Array:
        if term is None:
            return count_by(self.test_set, self.weight, self.n_test_sets, len(self))
        if isinstance(term, SeveralTotals):
            return self.memo(term, lambda: term(self))
        return self.memo(term, lambda: self.total(self.term_values(term)))

    def by_test_set(self) -> list[Array]:
        """The positions of each test set's entries."""
        if self.test_set is None:
            return [np.arange(len(self))]
        ends = np.cumsum(np.bincount(self.test_set, minlength=self.n_test_sets))
        return np.split(stable_order(self.test_set, self.n_test_sets), ends[:-1])

    def reweighted(self, factor: Array) -> "Entries":
        """The same entries with their weights multiplied. Sorting and coding are not repeated."""
        weight = factor if self.row_weight is None else factor * self.row_weight
        return replace(self, row_weight=weight, parent=None)

    def altered(self, **changes: Any) -> Self:
        """A copy with other values, which shares nothing that was computed."""
        if "scores" in changes:
            changes.setdefault("other_scores", None)
        return replace(self, unweighted_memo=Memo(), parent=None, **changes)

    def class_bins(self) -> Array:
        """Each entry's position in a flattened array by test set and class."""
        truth = self.truth.astype(np.intp)
        return truth if self.test_set is None else self.test_set * len(self.task.classes) + truth

    def of_own_classes(self, values: Array) -> Array:
        """From values by test set and class, that of each entry's class, or the sum of those of its tags."""
        if self.truth.ndim == 1:
            return np.asarray(values.ravel()[self.class_bins()])
        entry, tag = self._true_tags
        return np.bincount(entry, values[0 if self.test_set is None else self.test_set[entry], tag], len(self))

    @property
    def _true_tags(self) -> tuple[Array, Array]:
        return self.unweighted_memo("true tags", lambda: marked_cells(self.truth))

    def by_class(self, values: Array | None) -> Array:
        """The sum of one value an entry, or else their number, by test set and class."""
        size = len(self.task.classes)
        if self.truth.ndim == 2:  # an entry has several tags
            return replace(self, row_weight=values, share=None, count=None).total_by(*self._true_tags, size)
        if values is None and self.test_set is None and size == 2:
            second = np.count_nonzero(self.truth)
            return np.array([[len(self) - second, second]], dtype=np.float64)
        sums = count_by(self.class_bins(), values, self.n_test_sets * size, len(self))
        return sums.reshape(*sums.shape[:-1], self.n_test_sets, size)

    def confusion_cells(self) -> tuple[Array, Array]:
        """The keys of the cells that occur, and each entry's position among them."""

        def compute() -> tuple[Array, Array]:
            size, keys = len(self.task.classes), self.class_bins()
            keys *= size
            keys += self.predicted
            return renumber(keys, self.n_test_sets * size**2)

        return self.unweighted_memo(Confusion, compute)

    def _child(self, task: Task, position: int) -> Self:
        key, two_classes = ("against rest", position), partial(self._two_classes, task, position)
        if self.truth.ndim == 2:  # a tag's tallies do not follow from those of all
            alone = self.unweighted_memo(key, two_classes)
            return self.memo(key, lambda: replace(alone, row_weight=self.row_weight))
        if self.scores is None and len(self) * len(self.task.classes) > _MOST_VALUES_KEPT:
            return replace(two_classes(), parent=self, position=position)
        shared = self.unweighted_memo(key, two_classes)
        return self.memo(key, lambda: replace(shared, row_weight=self.row_weight, parent=self, position=position))

    def _two_classes(self, task: Task, position: int) -> Self:
        if self.task.positive is not None:
            scores = None if self.scores is None else complement(self.scores)
            log_odds = None if self.log_odds is None else -self.log_odds
            return self.altered(task=task, scores=scores, log_odds=log_odds, other_scores=self.scores)

        def is_class(labels: Array) -> Array:
            flags = labels == position if labels.ndim == 1 else np.ascontiguousarray(labels[:, position])
            return np.asarray(flags.view(np.int8))

        predicted = None if self.predicted is None else is_class(self.predicted)
        scores = None if self.scores is None else self.scores[:, position]
        return self.altered(task=task, truth=is_class(self.truth), predicted=predicted, scores=scores, log_odds=None)

    @property
    def ranking(self) -> Array:
        """What puts the entries of two classes in order, without the ties of rounded probabilities."""
        if self.log_odds is not None:
            return self.log_odds
        return np.asarray(self.scores) if self.other_scores is None else -self.other_scores

    def ranked(self, *, every_score: bool = False) -> Ranked:
        if self._sorts_by_class(every_score):
            return self.memo(Ranked, lambda: ranked_by_sorting(self.truth == self.task.positive, self.ranking))
        return self.memo((Ranked, every_score), lambda: self._cells_by_test_set(every_score).tally(self.weight))

    def _sorts_by_class(self, every_score: bool) -> bool:
        return self.test_set is None and sorts_by_class(len(self), self.weight, every_score=every_score)

    def ranked_with_slots(self, entries: "Entries", *, every_score: bool) -> tuple[Ranked, Array]:
        tally = self.ranked(every_score=every_score)
        if self._sorts_by_class(every_score):
            is_positive = self.truth == self.task.positive
            return tally, self.memo(slots_in, lambda: slots_in(tally, is_positive, self._falling_order()[0]))
        return tally, self._cells_by_test_set(every_score).slot

    def _cells_by_test_set(self, every_score: bool) -> RankedCells:
        compute = partial(self._cells, self.test_set, self.n_test_sets, every_score)
        return self.unweighted_memo((RankedCells, every_score), compute)

    def ranked_within_folds(self) -> tuple[Ranked, Array] | None:
        if (fold := self.fold) is None:
            return None

        def blocks() -> tuple[RankedCells, Array]:
            n_folds = int(fold.max()) + 1
            keys = fold if self.test_set is None else self.test_set * n_folds + fold
            distinct, block = renumber(keys, self.n_test_sets * n_folds)
            return self._cells(block, len(distinct), every_score=False), distinct // n_folds

        cells, test_set = self.unweighted_memo("fold cells", blocks)
        return self.memo("within folds", lambda: cells.tally(product(self.row_weight, self.count))), test_set

    def _cells(self, block: Array | None, n_blocks: int, every_score: bool) -> RankedCells:
        order, falling = self._falling_order()
        if every_score and (self.log_odds is not None or self.other_scores is not None):
            falling = taken(np.asarray(self.scores), order)
        return ranked_cells(self.truth == self.task.positive, order, falling, block, n_blocks, every_score=every_score)

    def _falling_order(self) -> tuple[Array, Array]:
        return self.unweighted_memo(falling_order, lambda: falling_order(self.ranking))

    def _confusion(self) -> Confusion:
        size, predicted = len(self.task.classes), np.asarray(self.predicted)
        if self.test_set is None and (tally := counted_densely(self.truth, predicted, self.weight, size)):
            return tally
        keys, cell = self.confusion_cells()
        counts = count_by(cell, self.weight, len(keys), len(self))
        return Confusion(keys, counts, size, self.n_test_sets)

    def _class_totals(self, of: ClassTotal) -> Array:
        if of == "weight":
            return self.by_class(self.weight)
        if self.row_weight is None:
            return self.class_totals()
        if of == "squared weight":
            return self.by_class(self.weighted(self.row_weight))
        return self.by_class(product(1.0 * (self.row_weight > 0), self._rows))


def count_by(index: Array | None, weight: Array | None, size: int, length: int) -> Array:
    """The weight in each bin, where no weights means 1 each."""
    if weight is not None:
        return sum_by(index, weight, size)
    return np.asarray([length] if index is None else np.bincount(index, minlength=size), np.float64)
