"""The one rule for every design: how much groups, time, weights and refitting inflate a textbook variance."""

from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, normalised, ratio
from heldout.inference.quantiles import t_over_z, z_quantile
from heldout.inference.refitting import assumed_factor, measured_factor
from heldout.inference.sampling import ROW, TIME_BLOCK, Sampling
from heldout.inference.spread import Spread, independent_variance, unit_variance
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Tallies


class Inflation(NamedTuple):
    """Each array has one value for each subset.

    Attributes
    ----------
    factor
        F, by which the textbook variance is multiplied, or the textbook counts divided. It includes (t / z)².
    of_unseen
        F for mistakes that the sample lacks. The design alone sets it, so it is the same for a perfect model.
    df
        Those of that t. Infinite for independent rows.
    between
        From 0 to 1: how far the clusters, and not their rows, give the estimate its shape.
    has_one_label_each
        No cluster holds two classes.
    of_refitting
        The part of `factor` that allows for refitting.
    """

    factor: Array
    of_unseen: Array
    df: Array
    between: Array
    has_one_label_each: Array
    of_refitting: Array

    def of_sampling(self, level: float) -> Array:
        """The factor on the variance from groups, time and weights alone."""
        return ratio(self.factor, self.of_refitting * t_over_z(level, self.df) ** 2)

    def whole_clusters(self, level: float) -> Array:
        """The share of the clusters that may be wrong throughout though none was, if each has one label. Or else 0."""
        squared_z = z_quantile(level) ** 2
        return np.where(self.has_one_label_each, squared_z / (self.df + 1 + squared_z), 0)


def no_inflation(n_subsets: int) -> Inflation:
    ones = np.ones(n_subsets)
    return Inflation(ones, ones, np.full(n_subsets, np.inf), np.zeros(n_subsets), np.zeros(n_subsets, bool), ones)


def inflation(
    spread: Spread,
    sampling: Sampling,
    tallies: Tallies,
    metric: Metric,
    level: float,
    selected: bool,
    *,
    is_fixed: bool = False,
) -> Inflation:
    """With both groups and time, that of whichever gives the larger factor. A fixed model was never refitted."""
    independent = independent_variance(sampling, tallies, spread.squares_by_class.sum(axis=-1))
    if tallies.task.is_categorical:  # less is rounding, as in the ranks of a perfect model
        independent = np.where(independent > 1e-24, independent, 0)
    floor, floor_of_unseen = _floors(spread, sampling, tallies, metric)
    resampling, within_classes, by_unit = sampling.resampling, metric.is_within_classes(tallies.task), []
    for unit in sampling.units:
        variance, df, has_one_label_each = unit_variance(spread, sampling, tallies, unit, within_classes=within_classes)
        observed = np.nan_to_num(ratio(variance, independent))
        effect, few_units = np.maximum(floor, observed), 1 if unit == ROW else t_over_z(level, df) ** 2
        if unit == TIME_BLOCK:  # what makes the rows of a block alike also reaches into the next
            others_in_block = ratio(sampling.n, sampling.unit_counts[unit]) - 1
            correlation = np.nan_to_num(ratio(effect / floor - 1, others_in_block)).clip(0, 1)
            factor = np.maximum(floor, observed * (1 + correlation) * few_units)
            of_unseen, between = floor_of_unseen, np.sqrt(correlation)
        else:
            factor, of_unseen = effect * few_units, floor_of_unseen * few_units
            between = (unit != ROW) * (1 - floor / effect)
        if (shifts := spread.shifts.get(unit)) is None:
            refitting = np.full_like(factor, 1 if is_fixed else assumed_factor(resampling, metric.needs, selected))
        else:
            refitting = measured_factor(resampling, metric.needs, selected, shifts, effect * independent)
        by_unit.append(Inflation(factor * refitting, of_unseen, df, between, has_one_label_each, refitting))
    largest = np.argmax([each.factor for each in by_unit], axis=0)
    return Inflation(*(np.choose(largest, part) for part in zip(*by_unit, strict=True)))


def _floors(spread: Spread, sampling: Sampling, tallies: Tallies, metric: Metric) -> Array:
    """Kish's design effect of the weights within each class, as the few errors seen may just be light rows.

    First by the classes that those errors lie in, and then by the classes that errors could lie in.
    """
    floors, possible = np.ones((2, sampling.n_subsets)), spread.bearing_by_class
    if possible is not None:
        if metric.is_within_classes(tallies.task):
            possible = np.nan_to_num(ratio(1, possible))
        seen = np.where(spread.squares_by_class.any(axis=-1, keepdims=True), spread.squares_by_class, possible)
        typical = np.nan_to_num(ratio(tallies.class_totals("squared weight"), tallies.class_totals()))
        mean_weight = ratio(tallies.total_weight, tallies.class_totals("rows").sum(axis=-1))
        by_test_set = ratio((normalised(np.array([seen, possible])) * typical).sum(axis=-1), mean_weight)
        floors = np.nan_to_num(sampling.over_repeats(by_test_set), nan=1)
    elif sampling.is_weighted and (typical_weight := metric.weights_effect(tallies)) is not None:
        mean_weight = ratio(sampling.over_repeats(tallies.total_weight), sampling.n)
        floors[:] = np.nan_to_num(ratio(sampling.over_repeats(typical_weight), mean_weight), nan=1)
        floors[0] = floors[0] if metric.interval == "proportion" else 1
    if (kept := spread.kept_by_averaging) is not None:
        # Influences that cancel exactly show too few rows, not certainty.
        floors[0] *= np.where(kept > 1e-9, kept, 1)
    return floors
