"""Tallies and influence that were added up over partitions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, get_args

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.task import Task
from heldout.distributed.bins import ScoreBins
from heldout.inference.linearized import Linearized, Moments
from heldout.inference.spread import Spread
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.entries import ClassTotal, Entries, Tallies, Term, count_by
from heldout.metrics.tallies.ranked import Ranked, complement


class TallySums(NamedTuple):
    """One model's tallies in a form that adds. `by_slot` has each class that has scores."""

    weight: Array
    confusion: Confusion | None
    by_class: dict[ClassTotal, Array]
    by_term: dict[Term, Array]
    by_slot: dict[int, Array]


def sum_tallies(entries: Entries, terms: Iterable[Term], bins: dict[int, ScoreBins]) -> TallySums:
    confusion, by_class, by_slot = None, {}, {}
    if entries.task.is_categorical:
        confusion = None if entries.predicted is None else entries.confusion
        by_class = {total: entries.class_totals(total) for total in get_args(ClassTotal)}
    for position, cells in bins.items():
        slots, size = cells.slots(entries.against_rest(position)), 2 * len(cells) * entries.n_test_sets
        by_slot[position] = count_by(slots, entries.weight, size, len(slots))
    by_term = {term: entries.term_total(term) for term in terms}
    return TallySums(entries.total_weight, confusion, by_class, by_term, by_slot)


@dataclass(frozen=True, eq=False)
class SummedTallies(Tallies):
    """Of two classes, only the positive one has `bins`."""

    sums: TallySums
    bins: dict[int, ScoreBins]

    def term_total(self, term: Term | None) -> Array:
        return self.sums.weight if term is None else self.sums.by_term[term]

    @property
    def _scored(self) -> int:
        position = self.task.positive if self.parent is None else self.position
        return 0 if position is None else position

    def ranked(self, *, every_score: bool = False) -> Ranked:
        return self.memo(Ranked, self._ranked)

    def _ranked(self) -> Ranked:
        if self.parent is not None and self.position not in self.bins:  # the negative class
            tally = self.parent.ranked()
            cells, scores = _reversed_cells(tally), complement(tally.scores)
            return replace(tally, pos=tally.neg[cells], neg=tally.pos[cells], score=scores[cells])
        bins, counts = self.bins[self._scored], self.sums.by_slot[self._scored]
        size = self.n_test_sets
        block = None if size == 1 else np.repeat(np.arange(size), len(bins))
        return Ranked(counts[1::2], counts[::2], np.tile(bins.scores, size), block, size)

    def ranked_with_slots(self, entries: Entries, *, every_score: bool) -> tuple[Ranked, Array]:
        tally = self.ranked()
        if self._scored in self.bins or entries.parent is None:
            return tally, entries.memo(ScoreBins, lambda: self.bins[self._scored].slots(entries))
        cell, is_positive = np.divmod(self.bins[1 - self.position].slots(entries.parent), 2)
        return tally, 2 * _reversed_cells(tally)[cell] + 1 - is_positive

    def auc_error_bounds(self) -> Array:
        """A pair within one cell counts half, and may really count 0 or 1."""
        whole = self if self.parent is None else self.parent
        bounds, is_one_class = [], whole is not self and self.position in self.bins
        for position in [self.position] if is_one_class else self.bins:
            tally = whole.against_rest(position).ranked()
            is_mixed = np.tile(self.bins[position].mixes_scores, self.n_test_sets)
            unsure = tally.total(tally.pos * tally.neg * is_mixed)
            bounds.append(np.nan_to_num(ratio(unsure, 2 * tally.pairs)))
        return np.asarray(np.max(bounds, axis=0) * 1.05)  # the note must not round it down

    def _child(self, task: Task, position: int) -> Self:
        return self.memo(position, lambda: replace(self, task=task, parent=self, position=position))

    def _confusion(self) -> Confusion:
        assert self.sums.confusion is not None
        return self.sums.confusion

    def _class_totals(self, of: ClassTotal) -> Array:
        return self.sums.by_class[of]


def _reversed_cells(tally: Ranked) -> Array:
    return np.arange(len(tally.pos)).reshape(tally.n_blocks, -1)[:, ::-1].ravel()


class InfluenceSums(NamedTuple):
    """What a `Linearized` of one partition gives, in a form that adds. A plain design needs no `spread`."""

    squares: Array
    moments: Moments
    spread: Spread | None


@dataclass(frozen=True, eq=False)
class SummedLinearized(Linearized):
    """To `ask` may take a pass over the data."""

    tallies: SummedTallies
    model: str | None
    ask: Callable[["SummedLinearized"], InfluenceSums]

    def squares(self) -> Array:
        return self.ask(self).squares

    def moments(self) -> Moments:
        return self.ask(self).moments

    def spread(self) -> Spread:
        spread = self.ask(self).spread
        assert spread is not None
        return spread

    def approximations(self) -> list[str | None]:
        if not self.metric.reads_ranking:
            return super().approximations()
        moved = "the value" if self.metric.test == "delong" else "the AUC"
        bounds = self.tallies.memo("error bounds", self.tallies.auc_error_bounds)
        note = f"scores were pooled into cells, which moves {moved} by at most"
        return [f"{note} {bound:.1e}" if bound > 0 else None for bound in bounds]
