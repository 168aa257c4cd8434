"""Metrics over the ranked tally. Beyond two classes, they average each class against the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, ratio, spread_to, sum_by
from heldout.metrics.base import Average, Metric
from heldout.metrics.tallies.classes import class_bins, class_weights
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked, ranked, ranked_with_slots, ranked_within_folds
from heldout.words import counted, listing


@dataclass(frozen=True, kw_only=True)
class RankedMetric(Metric):
    """A formula over a Ranked tally, with its own slopes in each cell's positive and negative weight."""

    slopes: Callable[[Ranked], tuple[Array, Array]]
    within_folds: bool = False  # count only pairs within a fold, as scores of different fits need not compare
    every_score: bool = False
    class_pairs: bool = False  # average each class against each other class, not against the rest

    @property
    def averages(self) -> tuple[Average, ...]:
        return () if self.class_pairs or self.every_score else ("macro", "weighted")

    def is_averaged(self, entries: Entries) -> bool:
        return entries.positive is None or self.average is not None

    def values(self, entries: Entries) -> Array:
        if not self.is_averaged(entries):
            return self._two_class_values(entries)
        values, shares = self._by_class(entries)
        return np.asarray(np.where(shares > 0, values * shares, shares).sum(axis=-1))

    def influence(self, entries: Entries) -> Array:
        if not self.is_averaged(entries):
            return self._two_class_influence(entries)
        values, shares = self._by_class(entries)
        shares = np.nan_to_num(shares)
        problems = self._problems(entries)
        influence = np.zeros(len(entries))
        for position, problem in enumerate(problems):
            influence += np.nan_to_num(self._two_class_influence(problem)) * spread_to(
                entries.pool, shares[:, position]
            )
        own_class = class_bins(entries)
        if self.class_pairs:  # each class weighs the same, so only differences within a class matter
            influence /= class_weights(entries).ravel()[own_class].clip(min=np.finfo(float).tiny)
            weighted = influence if entries.weight is None else influence * entries.weight
            influence -= ratio(sum_by(own_class, weighted, shares.size), class_weights(entries).ravel())[own_class]
        elif self.average == "weighted":
            influence += ratio(values - self.values(entries)[:, None], entries.pool_weight[:, None]).ravel()[own_class]
        return influence

    def variance(self, entries: Entries) -> Array:
        if self.is_averaged(entries):
            return super().variance(entries)
        return np.asarray(np.add(*self.variance_by_class(entries)))

    def variance_by_class(self, entries: Entries) -> tuple[Array, Array]:
        """The positives' and the negatives' parts of the variance, from the cells alone."""
        tally = ranked(entries, every_score=self.every_score)
        positive, negative = self.slopes(tally)
        return tally.total(tally.pos * positive**2), tally.total(tally.neg * negative**2)

    def class_shares(self, entries: Entries) -> Array:
        """Each class's share in the average, in each pool."""
        weights = class_weights(entries)
        share = weights if self.average == "weighted" else weights > 0
        return ratio(share, share.sum(axis=-1, keepdims=True))

    def _by_class(self, entries: Entries) -> tuple[Array, Array]:
        def compute() -> tuple[Array, Array]:
            values = np.stack([self._two_class_values(problem) for problem in self._problems(entries)], axis=-1)
            return values, self.class_shares(entries)

        return entries.tallied((self, "by class"), compute)

    def _problems(self, entries: Entries) -> list[Entries]:
        if self.class_pairs:
            # Against equally weighted classes, one against the rest is the mean of one against each.
            inverse = np.nan_to_num(ratio(1, class_weights(entries)))
            original = entries
            flat = inverse.reshape(*inverse.shape[:-2], -1)
            entries = entries.tallied("balanced", lambda: original.reweighted(flat[..., class_bins(original)]))
        return [entries.against_rest(position) for position in range(len(entries.classes))]

    def _two_class_values(self, entries: Entries) -> Array:
        if not self.within_folds or entries.fold is None:
            return np.asarray(self.formula(ranked(entries, every_score=self.every_score)))
        tally, pool = ranked_within_folds(entries)
        weighted = np.nan_to_num(self.formula(tally)) * tally.pairs
        return ratio(sum_by(pool, weighted, entries.n_pools), sum_by(pool, tally.pairs, entries.n_pools))

    def _two_class_influence(self, entries: Entries) -> Array:
        # Placements come from the whole pool: centred within small folds, they lose most of their variance.
        tally, slot = ranked_with_slots(entries, every_score=self.every_score)
        positive, negative = self.slopes(tally)
        return np.asarray(np.column_stack([negative, positive]).ravel()[slot])

    def remark(self, entries: Entries, pools: slice) -> str | None:
        if self.is_averaged(entries):
            absent = np.flatnonzero((class_weights(entries)[pools] == 0).all(axis=0))
            names = listing([entries.classes[position] for position in absent], most=3)
            return f"left out of the average, as no row belongs there: class {names}" if len(absent) else None
        if self.within_folds and entries.fold is not None:
            tally, pool = ranked_within_folds(entries)
            own = slice(*np.searchsorted(pool, [pools.start, pools.stop]))
            if unpaired := int(np.count_nonzero(tally.positives[own] * tally.negatives[own] == 0)):
                return f"{counted(unpaired, 'fold')} with only one class added no pairs"
        return None

    def why_undefined(self, entries: Entries, pools: slice) -> str:
        if ((class_weights(entries)[pools] > 0).sum(axis=-1) == 1).any():
            return "the rows hold only one class"
        if self.within_folds and entries.fold is not None:
            return "no test fold holds both a positive and a negative row; LeavePairOut gives such pairs"
        return self.undefined
