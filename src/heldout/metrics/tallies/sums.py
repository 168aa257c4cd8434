"""The sums tally: the weighted sums of a few terms."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, ratio, spread_to
from heldout.metrics.tallies.entries import Entries

Term = Callable[[Entries], Array]
_STEP = 1e-5


@dataclass(frozen=True)
class Totals:
    """The total weight and each term's weighted sum, in each pool."""

    weight: Array
    sums: tuple[Array, ...]

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.weight + other.weight, tuple(map(np.add, self.sums, other.sums)))

    @property
    def means(self) -> list[Array]:
        return [ratio(total, self.weight) for total in self.sums]


class Sums:
    """Declares the terms that a formula needs. Each term gives one number an entry; the formula gets their means."""

    def __init__(self, *terms: Term) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sums) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self.terms)

    def values(self, entries: Entries) -> list[Array]:
        return [_term_values(entries, term) for term in self.terms]

    def of(self, entries: Entries) -> Totals:
        return entries.tallied(
            self, lambda: Totals(entries.pool_weight, tuple(map(entries.total, self.values(entries))))
        )

    def influence(self, entries: Entries, formula: Callable[..., Array]) -> Array:
        """How the formula's value in an entry's pool changes with that entry's weight."""
        totals = self.of(entries)
        means = totals.means
        influence: Array | None = None
        for position, values in enumerate(self.values(entries)):
            size = np.abs(means[position]) if values.min() >= 0 else ratio(entries.total(np.abs(values)), totals.weight)
            above, below = (
                formula(*means[:position], means[position] + step, *means[position + 1 :])
                for step in (_STEP * size, -_STEP * size)
            )
            slope = np.nan_to_num(ratio(above - below, 2 * _STEP * size * totals.weight))
            change = values - spread_to(entries.pool, means[position])
            change *= spread_to(entries.pool, slope)
            influence = change if influence is None else np.add(influence, change, out=influence)
        assert influence is not None
        return influence


def _term_values(entries: Entries, term: Term) -> Array:
    return entries.prepared(term, lambda: np.asarray(term(entries), dtype=np.float64))
