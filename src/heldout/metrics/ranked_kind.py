"""Metrics over the ranked tally. Beyond two classes, they average each class against the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, normalised, ratio, spread_to, sum_by
from heldout.data.task import Task
from heldout.metrics.base import Average, Metric, PairedTest, class_names, typical_effect
from heldout.metrics.tallies.draws import draw_ranked
from heldout.metrics.tallies.entries import Entries, Tallies
from heldout.metrics.tallies.ranked import Ranked, Slopes
from heldout.words import counted


@dataclass(frozen=True, kw_only=True)
class RankedMetric(Metric):
    """A formula over a Ranked tally, with its own slopes in each cell's positive and negative weight.

    Attributes
    ----------
    every_score
        Or else runs of negatives may share a cell.
    reads_only_pairs
        The formula needs no more than `concordant` and `pairs`.
    class_pairs
        Average each class against each other class, not against the rest.
    optimism
        Its bias in each block, had each row the weight 1.
    """

    reads_ranking = True

    slopes: Callable[[Ranked], Slopes]
    optimism: Callable[[Ranked], Array] | None = None
    needs: str = "scores"
    test: PairedTest = "t by class"
    every_score: bool = False
    reads_only_pairs: bool = False
    class_pairs: bool = False

    @property
    def averages(self) -> tuple[Average, ...]:
        return () if self.class_pairs or self.every_score or self.needs_two_classes else ("macro", "weighted")

    def is_averaged(self, task: Task) -> bool:
        return task.positive is None or self.average is not None

    def values(self, tallies: Tallies) -> Array:
        if not self.is_averaged(tallies.task):
            return self._two_class_values(tallies)
        values, shares = self.by_class(tallies)
        return np.asarray(np.where(shares > 0, values * shares, shares).sum(axis=-1))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        if not self.is_averaged(tallies.task):
            return self._two_class_influence(tallies, entries)
        values, shares = self.by_class(tallies)
        influence, steps = np.zeros(len(entries)), np.nan_to_num(shares * self.step_of_a_row(tallies))
        for position, problem in enumerate(self._problems(tallies)):
            of_class = self._two_class_influence(problem, entries.against_rest(position))
            share = spread_to(entries.test_set, steps[:, position])
            influence += np.nan_to_num(of_class) * share
        if self.class_pairs:  # each class weighs the same, so only differences within one matter
            bins, class_weights = entries.class_bins(), tallies.class_totals().ravel()
            influence /= class_weights[bins].clip(min=np.finfo(float).tiny)
            class_sums = sum_by(bins, entries.weighted(influence), shares.size)
            influence -= ratio(class_sums, class_weights)[bins]
        elif self.average == "weighted":
            above_average = np.nan_to_num(values - self.values(tallies)[:, None])
            weight = (tallies.class_totals() * (shares > 0)).sum(axis=-1, keepdims=True)
            influence += entries.of_own_classes(ratio(above_average, weight))
        return influence

    def is_within_classes(self, task: Task) -> bool:
        return self.needs == "scores" and self.average != "weighted"

    def bias(self, tallies: Tallies) -> Array:
        if (optimism := self.optimism) is None:
            return super().bias(tallies)
        row_weight = ratio(tallies.total_weight, tallies.class_totals("rows").sum(axis=-1))
        if not self.is_averaged(tallies.task):
            return np.asarray(row_weight * optimism(tallies.ranked()))
        by_class = np.stack([optimism(problem.ranked()) for problem in self._problems(tallies)], axis=-1)
        return np.asarray(row_weight * np.nansum(by_class * self.by_class(tallies)[1], axis=-1))

    def mistake(self, tallies: Tallies) -> Array:
        """That of a row which lands at random: it loses half its pairs, or its precision falls to the prevalence."""
        task, rows = tallies.task, tallies.class_totals()
        if self.is_averaged(task):
            lost = 0.5 if self.counts_pairs else 1
            return typical_effect(lost * ratio(self.by_class(tallies)[1], rows), rows)
        positives, negatives = rows[:, task.positive], rows[:, 1 - (task.positive or 0)]
        if not self.counts_pairs:
            return ratio(negatives, positives * tallies.total_weight)
        # Under a limit on the false positive rate, a negative does more harm, but less often.
        rows = np.column_stack([positives, negatives * np.sqrt(self.max_fpr)])
        return typical_effect(ratio([1 - self.max_fpr / 2, 0.5], rows), rows)

    def squares_by_class(self, tallies: Tallies) -> Array | None:
        if self.is_averaged(tallies.task):
            return None

        def compute() -> Array:
            tally = tallies.ranked(every_score=self.every_score)
            positive, negative = self.cell_slopes(tally, tallies)
            return np.array([tally.total(tally.pos * positive**2), tally.total(tally.neg * negative**2)])

        return tallies.memo((self, "squares by class"), compute)

    def replicates(self, tallies: Tallies, rows: int, total: int, rng: np.random.Generator) -> Array | None:
        if self.is_averaged(tallies.task):
            return None
        tally = tallies.ranked(every_score=self.every_score)
        return draw_ranked(self.formula, tally, rows, total, rng, by_runs=self.reads_only_pairs)

    def by_class(self, tallies: Tallies) -> tuple[Array, Array]:
        """Each class's value, and its share in the average."""

        def compute() -> tuple[Array, Array]:
            values = np.stack(list(map(self._two_class_values, self._problems(tallies))), axis=-1)
            return values, normalised(self.class_shares(tallies, values))

        return tallies.memo((self, "by class"), compute)

    def cell_slopes(self, tally: Ranked, tallies: Tallies) -> Slopes:
        return self.slopes(tally)

    def step_of_a_row(self, tallies: Tallies) -> Array | float:
        """The factor on each class's slopes."""
        return 1.0

    def class_shares(self, tallies: Tallies, values: Array) -> Array:
        """How much each class counts, given their values."""
        weights = tallies.class_totals()
        return weights if self.average == "weighted" else weights > 0

    def _problems(self, tallies: Tallies) -> Sequence[Tallies]:
        """Against equally weighted classes, one against the rest is the mean of one against each."""
        whole = tallies.memo(_balanced, lambda: _balanced(tallies)) if self.class_pairs else tallies
        return [whole.against_rest(position) for position in range(len(tallies.task.classes))]

    def _by_fold(self, tallies: Tallies) -> tuple[Ranked, Array] | None:
        return tallies.ranked_within_folds() if self.within_folds else None

    def _two_class_values(self, tallies: Tallies) -> Array:
        if (by_fold := self._by_fold(tallies)) is None:
            counts = tallies.pair_counts() if self.reads_only_pairs else tallies.ranked(every_score=self.every_score)
            return np.asarray(self.formula(counts))
        (tally, test_set), size = by_fold, tallies.n_test_sets
        weighted = np.nan_to_num(self.formula(tally)) * tally.pairs
        return ratio(sum_by(test_set, weighted, size), sum_by(test_set, tally.pairs, size))

    def _two_class_influence(self, tallies: Tallies, entries: Entries) -> Array:
        """Placements come from the whole test set: centred within small folds, they lose most of their variance."""
        tally, slot = tallies.ranked_with_slots(entries, every_score=self.every_score)
        positive, negative = self.cell_slopes(tally, tallies)
        return np.column_stack([negative, positive]).ravel()[slot]

    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        if self.is_averaged(tallies.task):
            if absent := class_names(tallies.task, ~tallies.class_totals()[test_sets].any(axis=0)):
                return f"left out of the average, as no row belongs there: class {absent}"
        elif by_fold := self._by_fold(tallies):
            tally, test_set = by_fold
            folds = slice(*np.searchsorted(test_set, [test_sets.start, test_sets.stop]))
            if unpaired := int(np.count_nonzero(tally.pairs[folds] == 0)):
                return f"{counted(unpaired, 'fold')} with only one class added no pairs"
        return None

    def why_undefined(self, tallies: Tallies, test_sets: slice) -> str:
        if ((tallies.class_totals()[test_sets] > 0).sum(axis=-1) == 1).any():
            return "the rows hold only one class"
        if self._by_fold(tallies.against_rest(tallies.task.positive or 0)):
            return "no test fold holds both a positive and a negative row; LeavePairOut gives such pairs"
        return self.undefined


def _balanced(entries: Tallies) -> Entries:
    assert isinstance(entries, Entries)
    inverse = np.nan_to_num(ratio(1, entries.class_totals()))
    return entries.reweighted(inverse.reshape(*inverse.shape[:-2], -1)[..., entries.class_bins()])
