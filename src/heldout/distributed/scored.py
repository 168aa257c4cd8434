"""Subsets and Scored that answer from sums over partitions, so that intervals and tests need no changes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.errors import NeedsRowsError
from heldout.inference.scored import Paired, Scored
from heldout.inference.spread import Spread, design_effect, independent_variance, inflation, least_inflation
from heldout.inference.subsets import Clusters, Subsets
from heldout.metrics.base import Metric
from heldout.metrics.custom import CallableMetric
from heldout.metrics.ranked_kind import RankedMetric


def needs_rows(what: str = "This") -> NeedsRowsError:
    return NeedsRowsError(
        f"{what} needs all rows at once, and a result from partitions holds only their sums. Score one table."
    )


class NoRows:
    """Stands for a column that stayed in its partitions."""

    def __init__(self, length: int) -> None:
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise needs_rows()

    def __getitem__(self, _: Any) -> Array:
        raise needs_rows()


class SummedSlices(Subsets):
    def summed(self, counts: tuple[Array, Array, Any], weights: Array) -> "SummedSlices":
        n_rows, n_weighted, groups = counts
        known = {"row": n_weighted}
        if groups is not None:
            known["group"] = sum_by(self.part_of(groups.keys), 1.0 * (groups.sums[0] > 0), self.n_parts)
        unit = Clusters(None, None, 0, list(known)[-1])
        vars(self).update(
            n_rows=n_rows,
            n_weighted_rows=n_weighted,
            cluster_counts=known,
            clusterings=[unit],
            tested=weights[:, None] > 0,
        )
        return self

    def part_of(self, keys: Array) -> Array:
        assert self.sample.groups is not None
        return keys // len(self.sample.groups.levels)

    def __len__(self) -> int:
        raise needs_rows()

    @property
    def row(self) -> Array:
        raise needs_rows()


@dataclass(frozen=True, eq=False)
class SummedScored(Scored):
    """Its entries are empty, and hold the tallies of all partitions."""

    model: str = field(kw_only=True)
    ask: Callable[[Metric, str, str | None, int | None], dict[str, Any]] = field(kw_only=True)

    def values(self, metric: Metric) -> Array:
        if isinstance(metric, CallableMetric) or (isinstance(metric, RankedMetric) and metric.class_pairs):
            raise needs_rows(metric.name)
        return super().values(metric)

    def variance(self, metric: Metric) -> Array:
        if isinstance(metric, RankedMetric) and not metric.is_averaged(self.entries):
            return super().variance(metric)
        return self._variance(self.ask(metric, self.model, None, self.label))

    def kurtosis(self, metric: Metric) -> Array:
        sums = self.ask(metric, self.model, None, self.label)
        return ratio(sums["fourth"] * self.slices.n_rows, sums["second"] ** 2)

    def inflation(self, metric: Metric, level: float) -> Array:
        if self.slices.is_plain:
            return np.ones(self.slices.n_parts)
        return self._from_sums(self.ask(metric, self.model, None, self.label), level)

    def against(self, other: Scored, metric: Metric, level: float) -> Paired:
        assert isinstance(other, SummedScored)
        sums = self.ask(metric, self.model, other.model, self.label)
        return Paired(
            self._variance(sums), np.ones(self.slices.n_parts) if self.slices.is_plain else self._from_sums(sums, level)
        )

    def _variance(self, sums: dict[str, Any]) -> Array:
        return independent_variance(self.slices, self.entries, sums["by class"].sum(axis=-1))

    def _from_sums(self, sums: dict[str, Any], level: float) -> Array:
        slices, independent = self.slices, self._variance(sums)
        groups = None if slices.sample.groups is None else sums["by group"]
        assert isinstance(slices, SummedSlices)
        observed, bearing = sums["second"], sums["bearing squared"]
        if groups is not None:
            observed, bearing = sum_by(slices.part_of(groups.keys), groups.sums**2, slices.n_parts)
        least = np.where(
            independent == 0,
            design_effect(slices, self.entries, bearing, sums["bearing"]),
            least_inflation(slices, self.entries, sums["by class"]),
        )
        units = slices.cluster_counts[slices.clusterings[0].noun]
        return inflation(Spread(independent, observed, None, least, units, groups is not None), 1.0, level)
