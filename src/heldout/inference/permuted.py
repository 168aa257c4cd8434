"""What a metric loses when rows take some columns from other rows, with its interval.

A row bears on that loss twice: by its own prediction, and as the donor of another row's values. An interval that
forgets the second is too narrow for the features that matter most.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.output import Output
from heldout.estimate import Estimate
from heldout.inference import bootstrap
from heldout.inference.estimates import why_undefined
from heldout.inference.intervals import method_name
from heldout.inference.linearized import RowsLinearized, linearize
from heldout.inference.published import NO_INTERVAL, NONE
from heldout.inference.quantiles import t_quantile
from heldout.inference.settings import Settings
from heldout.inference.skewed import stretches
from heldout.inference.spread import independent_variance
from heldout.inference.subsets import Subsets

_SEEMS_TO_HARM = "shuffling it helped; refitting can cause that, so the interval reaches as far above 0"
_JACKKNIFE_BLOCKS = 20
_ROUNDING = 1e-6  # of the predictions' spread: a matrix product rounds differently in another batch of rows
# Of the usual allowance for refitting, a loss with this z gets half, and none gets under this share. Both were set on
# the first grid of the coverage benchmark.
_CLEAR_Z, _LEAST_SHARE = 1.5, 0.15


@dataclass(frozen=True, eq=False)
class _Loss(RowsLinearized):
    """Unweighted entries, whose influence on the loss is given with their weights in it."""

    given: Array

    @cached_property
    def influence(self) -> Array:
        return self.given

    @cached_property
    def variance(self) -> Array:
        return independent_variance(self.sampling, self.tallies, self.squares())


class PermutationLoss:
    """Compares one model's own output with those for permuted columns."""

    def __init__(self, own: RowsLinearized, donors: Array, settings: Settings) -> None:
        """`donors` has, for each permutation, the entry that each entry takes its values from."""
        self._own, self._donors, self._settings = own, donors, settings
        self._sign = float(own.metric.utility(1.0))

    def estimate(self, outputs: Sequence[Output]) -> Estimate:
        """From an output for each permutation. It is above 0 if the metric gets worse."""
        own, level = self._own, self._settings.level
        permuted = [linearize(own.metric, own.subsets, output) for output in outputs]
        mean = own.metric.reported(np.mean([stat.value for stat in permuted], axis=0))
        with np.errstate(invalid="ignore"):  # two infinite values have no difference
            value = float(self._sign * (own.reported - mean)[0]) + 0.0
        bare = Estimate(value, np.nan, np.nan, level, NONE, int(own.sampling.n_rows[0]))
        if not np.isfinite(value):
            undefined = next((stat for stat in (own, *permuted) if np.isnan(stat.value[0])), None)
            return replace(bare, note="the metric is infinite" if undefined is None else why_undefined(undefined, 0))
        if self._settings.is_published:
            return replace(bare, note=f'{NO_INTERVAL} no published method fits; intervals="auto" gives one')
        if not (share := self._share_of_fits_using(permuted)):
            return replace(bare, value=0.0, low=0.0, high=0.0, method="exact", note="no prediction changed")
        by_influence = own.metric.has_standard_error
        down, up = self._margins(permuted, value) if by_influence else self._jackknife_margins(permuted)
        low, high = value - down, value + up
        if share <= level and self._is_refitted:  # so the model that is kept may not use it, or use it in full
            low, high = np.minimum(low, 0).item(), high / share if high > 0 else high
        note = f"{NO_INTERVAL} there is only one {own.sampling.units[0]}" if np.isnan(low) else None
        # Folds lean away from their test rows, which makes a weak feature seem to do harm.
        if self._is_refitted and high < -value:
            note = _SEEMS_TO_HARM if high < 0 else None
            high = -value
        method = method_name("paired t over rows and their donors" if by_influence else "jackknife", own)
        return replace(bare, low=low, high=high, method=method, note=note)

    @property
    def _is_refitted(self) -> bool:
        return not (self._own.resampling.is_one_test_set or self._own.output.is_fixed)

    @property
    def _usual_factor(self) -> float:
        return bootstrap.refitting_factor(self._own) if self._is_refitted else 1

    def _share_of_fits_using(self, permuted: list[RowsLinearized]) -> float:
        """Of the entries: those whose fold had any prediction changed. Labels may change in rows that a fold lacks."""
        own = self._own
        if own.metric.needs == "labels":
            return 1.0
        before, rounding = _predictions(own), self._rounding
        is_kept = [np.isclose(_predictions(stat), before, rtol=1e-12, atol=rounding).all(axis=1) for stat in permuted]
        is_changed, fold = ~np.all(is_kept, axis=0), own.subsets.resampling.fold
        return float(is_changed.any() if fold is None else (np.bincount(fold, is_changed) > 0)[fold].mean())

    def _margins(self, permuted: list[RowsLinearized], value: float) -> tuple[float, float]:
        own, level, subsets = self._own, self._settings.level, self._unweighted
        at_own_rows, at_donors, counted_twice = np.zeros(len(own.entries)), np.zeros(len(own.entries)), 0.0
        for stat, donors in zip(permuted, self._donors, strict=True):
            lost = self._sign * own.entries.weighted(self._own_influence - stat.influence_as_reported()) / len(permuted)
            at_own_rows += lost
            at_donors += np.bincount(donors, lost, len(lost))
            counted_twice += float(lost @ lost) / own.sampling.n_repeats**2
        entries = subsets.entries(own.output)
        loss = _Loss(own.metric, entries, subsets.sampling, own.output, None, subsets, entries, at_own_rows + at_donors)
        inflation = loss.inflation(level)
        variance = loss.variance * inflation.of_sampling(level)
        variance = np.maximum(variance - counted_twice, variance / 2)  # once at its row, and once at its donor
        if own.metric.needs == "labels":  # it may change rows that the sample lacks
            variance = np.maximum(variance, 2 * own.mistake**2)
        df = np.minimum(inflation.df, loss.n - 1)
        margin = t_quantile(level, df) * np.sqrt(variance * self._refitting_factor(value, variance))
        down, up = stretches(loss, inflation)
        return float((margin * down)[0]), self._with_later_fits(float((margin * up)[0]), at_own_rows)

    def _with_later_fits(self, margin: float, influence: Array) -> float:
        """A rolling plan's early fits have learnt less than the final one, so the later half's upper end counts too."""
        resampling = self._own.subsets.resampling
        if not (self._is_refitted and resampling.design.follows_time) or resampling.fold is None:
            return margin
        is_late = resampling.fold >= np.median(resampling.fold)
        share = is_late.mean()
        return float(np.maximum(margin, influence[is_late].sum() / share + margin / np.sqrt(share)))

    def _refitting_factor(self, value: float, variance: Array) -> Array:
        """A weak feature's use is mostly the noise of each fit, and a strong one's hardly."""
        clarity = np.nan_to_num(ratio(max(value, 0) ** 2, variance * _CLEAR_Z**2))
        return np.asarray(1 + (self._usual_factor - 1) * np.maximum(1 / (1 + clarity), _LEAST_SHARE))

    @cached_property
    def _rounding(self) -> float:
        predictions = _predictions(self._own)
        return float(_ROUNDING * np.std(predictions, where=np.isfinite(predictions)))

    @cached_property
    def _own_influence(self) -> Array:
        return self._own.influence_as_reported()

    @cached_property
    def _unweighted(self) -> Subsets:
        subsets = self._own.subsets
        return (
            subsets if subsets.sample.weight is None else replace(subsets, sample=replace(subsets.sample, weight=None))
        )

    def _jackknife_margins(self, permuted: list[RowsLinearized]) -> tuple[float, float]:
        """For a plain function. A block of units is left out, along with the rows that it gave values to."""
        own = self._own
        n_blocks = min(own.subsets.resampled.size, _JACKKNIFE_BLOCKS)
        is_kept = own.subsets.resampled_unit % n_blocks != np.arange(n_blocks)[:, None]
        losses = np.zeros(n_blocks)
        for stat, donors in zip(permuted, self._donors, strict=True):
            weights = 1.0 * (is_kept & is_kept[:, donors])
            lost = bootstrap.reweighted_values(own, weights) - bootstrap.reweighted_values(stat, weights)
            losses += lost[:, 0] / len(permuted)
        variance = losses.var() * (n_blocks - 1) * self._usual_factor
        margin = float(t_quantile(self._settings.level, n_blocks - 1) * np.sqrt(variance))
        return margin, margin


def _predictions(stat: RowsLinearized) -> Array:
    """The scores, or else the numbers, with a row for each entry."""
    entries = stat.entries
    return np.asarray(entries.predicted if entries.scores is None else entries.scores).reshape(len(entries), -1)
