"""The mean of a judge's values, corrected by gold values for some of the rows."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from heldout.arrays import Array, ratio, spread_to
from heldout.metrics.base import IntervalKind, Metric, PairedTest
from heldout.metrics.mean_kind import own_weight
from heldout.metrics.tallies.entries import Entries, SeveralTotals, Tallies, Term

_LEAST_GOLD_IN_A_SUBSET = 3


@dataclass(frozen=True)
class GoldTotals(SeveralTotals):
    """The sums that PPI++ needs, of a judge's values and of gold values that are NaN in most rows."""

    judged: Term
    gold: Term

    def __call__(self, entries: Entries) -> Array:
        judged, gold = entries.term_values(self.judged), entries.term_values(self.gold)
        has_gold, gold = 1.0 * ~np.isnan(gold), np.nan_to_num(gold)
        row = np.nan_to_num(ratio(1, own_weight(entries))) if own_weight(entries).ndim == 1 else np.ones(len(gold))
        terms = (has_gold, gold, has_gold * judged, gold * judged, judged, judged**2, row, row * has_gold)
        return np.stack(list(map(entries.total, terms)), axis=-1)


class _Correction(NamedTuple):
    """By test set. The means are of the rows with gold values, but for `judged_elsewhere`."""

    share: Array
    trust: Array  # λ
    gold: Array
    judged: Array
    judged_elsewhere: Array


@dataclass(frozen=True, kw_only=True)
class CorrectedMean(Metric):
    """PPI++ (Angelopoulos, Duchi and Zrnic, 2023): the gold mean, moved by how the judge rates all other rows."""

    interval: IntervalKind = "ppi"
    test: PairedTest = "t of gold"
    is_binary: bool = False
    undefined: str = f"fewer than {_LEAST_GOLD_IN_A_SUBSET} of these items have a gold value"

    def _correction(self, tallies: Tallies) -> _Correction:
        totals, weight = np.moveaxis(tallies.term_total(self.terms[0]), -1, 0), tallies.total_weight
        of_gold, gold, judged, both, of_all, squares, n_rows, n_gold = totals
        of_gold = np.where(n_gold.round() < _LEAST_GOLD_IN_A_SUBSET, np.nan, of_gold)
        share, has_others = ratio(of_gold, weight), n_rows.round() > n_gold.round()
        elsewhere = np.where(has_others, ratio(of_all - judged, weight - of_gold), 0)
        gold, judged, mean_square = gold / of_gold, judged / of_gold, ratio(squares, weight)
        variance = (mean_square - ratio(of_all, weight) ** 2) * ratio(n_rows, n_rows - 1)
        varies = has_others & (variance > 1e-12 * mean_square)
        trust = np.where(varies, ratio((both / of_gold - gold * judged) * (1 - share), variance), 0).clip(0, 1)
        return _Correction(share, trust, gold, judged, elsewhere)

    def values(self, tallies: Tallies) -> Array:
        c = self._correction(tallies)
        return np.asarray((c.gold + c.trust * (c.judged_elsewhere - c.judged)).clip(*self.bounds))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        totals = cast(GoldTotals, self.terms[0])
        judged, gold = entries.term_values(totals.judged), entries.term_values(totals.gold)
        c = _Correction(*(spread_to(entries.test_set, part) for part in self._correction(tallies)))
        with_gold = ratio(gold - c.gold - c.trust * (judged - c.judged), c.share)
        without = ratio(c.trust * (judged - c.judged_elsewhere), 1 - c.share)
        return ratio(np.where(np.isnan(gold), without, with_gold), spread_to(entries.test_set, tallies.total_weight))

    def informative_share(self, tallies: Tallies) -> Array:
        return self._correction(tallies).share

    def mistake(self, tallies: Tallies) -> Array:
        """A judge of right and wrong may err in a way that the gold values happen to lack."""
        return ratio(1.0 * self.is_binary, self.informative_share(tallies) * tallies.total_weight)
