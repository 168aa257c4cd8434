"""Estimates and comparisons by the methods that the settings ask for, with notes on what they lack."""

import math
from dataclasses import replace
from typing import get_args

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import require_choice
from heldout.estimate import Estimate
from heldout.inference.differences import Differences, TestName, differences
from heldout.inference.intervals import IntervalName, Intervals, intervals, pooling_bias
from heldout.inference.linearized import Linearized
from heldout.inference.published import NO_INTERVAL, published_differences, published_intervals
from heldout.inference.settings import Settings
from heldout.metrics.names import REGISTRY
from heldout.metrics.regression import MEAN_ERROR

_HEAVY_KURTOSIS = 4.5  # normal errors have 3, and Laplace errors 6
_ENOUGH_LARGE_ERRORS = 500  # n / kurtosis is about the number of rows that decide the MSE
_SKEWED, _BEYOND_CHANCE = 0.5, 6 * 2.2**2  # the skewness of n normal errors has a variance of under 6 / n
_VERY_SKEWED, _ROWS_PER_SQUARED_SKEWNESS = 2, 25  # an exponential's, and Cochran's rule
_FEW_ROWS_A_CLASS = 5
MANY_SINGLES = 0.1  # the share of classes that have one row


def chosen_intervals(stat: Linearized, settings: Settings, interval: IntervalName = "auto") -> Intervals:
    require_choice("interval", interval, get_args(IntervalName))
    if interval == "auto" and settings.is_published:
        return published_intervals(stat, settings)
    return intervals(stat, settings, interval)


def chosen_differences(a: Linearized, b: Linearized, settings: Settings, test: TestName = "auto") -> Differences:
    require_choice("test", test, get_args(TestName))
    if test == "auto" and settings.is_published:
        return published_differences(a, b, settings)
    return differences(a, b, settings, test)


def estimates(stat: Linearized, settings: Settings, interval: IntervalName = "auto") -> list[Estimate]:
    """One estimate for each subset."""
    values, lows, highs, method, notes = chosen_intervals(stat, settings, interval)
    rows = np.column_stack([values, lows, highs, stat.sampling.n_rows]).tolist()
    results, bias = [], pooling_bias(stat)
    cautions = _cautions(stat) if interval == "auto" else {}
    for subset, (value, low, high, n) in enumerate(rows):
        if bias or math.isnan(value):
            value = low = high = math.nan
            note: str | None = why_undefined(stat, subset)
        else:
            is_explained = interval == "none" or notes.get(subset, "").startswith(NO_INTERVAL)
            lacks_ends = math.isnan(low) and not is_explained
            lack = _why_no_interval(stat, subset, value, settings.level) if lacks_ends else None
            remark = stat.metric.remark(stat.tallies, stat.sampling.test_sets(subset))
            note = joined_notes(lack, remark, notes.get(subset), None if math.isnan(low) else cautions.get(subset))
        results.append(Estimate(value, low, high, settings.level, method, int(n), note))
    return results


def joined_notes(*notes: str | None) -> str | None:
    return "; ".join(filter(None, notes)) or None


def why_undefined(stat: Linearized, subset: int) -> str:
    tested, test_sets = stat.sampling.tested[subset], stat.sampling.test_sets(subset)
    if bias := pooling_bias(stat):
        return bias
    if not tested.any():
        return "none of these rows was tested, or none has any weight"
    reason = stat.metric.why_undefined(stat.tallies, test_sets)
    if len(tested) == 1:
        return reason
    failed = np.count_nonzero(np.isnan(stat.metric.values(stat.tallies)[test_sets]) & tested)
    return f"{reason} in {failed} of {len(tested)} repeats" if failed < len(tested) else reason


def _why_no_interval(stat: Linearized, subset: int, value: float, level: float) -> str:
    if math.isinf(value):
        return f"no interval, as the value is infinite{'' if stat.metric.has_standard_error else ' in every resample'}"
    for unit in stat.sampling.units:
        if stat.sampling.unit_counts[unit][subset] < 2:
            return f"no interval, as there is only one {unit}"
    if stat.metric.has_standard_error and np.isnan(stat.inflation(level).df[subset]):
        return f"no interval, as one {stat.sampling.units[0]} holds all the rows that bear on it"
    sizes = stat.tallies.class_totals("rows") if stat.task.is_categorical else np.empty(0)
    if (sizes[stat.sampling.test_sets(subset)].round(6) == 1).any():
        return "no interval, as a class has only one row"
    if stat.metric.interval in ("mean", "ppi"):
        return "no interval, as the values show no variation to estimate one from; bounds= would give one"
    return "no interval, as the rows show no variation to estimate one from"


def has_heavy_tails(stat: Linearized) -> Array:
    """By the kurtosis of the model's errors, which the variance of their squares gives."""
    mse = replace(stat, metric=replace(REGISTRY["mse"], terms=stat.metric.terms[:1]))
    kurtosis = stat.tallies.memo(mse.metric, lambda: 1 + ratio(mse.variance * stat.n, mse.value**2))
    return kurtosis > np.maximum(_HEAVY_KURTOSIS, stat.n / _ENOUGH_LARGE_ERRORS)


def _has_skewed_errors(stat: Linearized) -> Array:
    """A small sample that lacks the huge errors often still shows the skew of the tail that they lie in."""
    is_small = stat.n < _HEAVY_KURTOSIS * _ENOUGH_LARGE_ERRORS
    if not is_small.any() or stat.metric.needs != MEAN_ERROR.needs or stat.sampling.is_weighted:
        return np.zeros_like(is_small)
    skewness = replace(stat, metric=MEAN_ERROR).shape.skewness
    return np.asarray(is_small & (np.abs(skewness) > np.maximum(_SKEWED, np.sqrt(ratio(_BEYOND_CHANCE, stat.n)))))


def _cautions(stat: Linearized) -> dict[int, str]:
    """Where coverage is known to fall."""
    metric, task = stat.metric, stat.task
    if metric.squares_errors:
        caution = "a few huge errors can decide it, so the interval may be too narrow; MAE is safer"
        applies = has_heavy_tails(stat) | _has_skewed_errors(stat)
    elif len(task.classes) > 2 and metric.is_averaged(task) and metric.needs in ("labels", "scores"):
        caution = "with so few rows a class, the interval may be too narrow"
        rows = stat.sampling.over_repeats(stat.tallies.class_totals("rows").T)
        classes, singles = (rows > 0).sum(axis=0), ((rows > 0) & (rows < 1.5)).sum(axis=0)
        applies = (stat.n <= _FEW_ROWS_A_CLASS * classes) | (singles > np.maximum(1, MANY_SINGLES * classes))
    elif metric.interval == "mean" and np.isinf(metric.bounds).any():
        caution = "a few huge values can decide it, so the interval may be too narrow"
        skewness = np.abs(stat.shape.skewness)
        applies = (skewness > _VERY_SKEWED) & (stat.n < _ROWS_PER_SQUARED_SKEWNESS * skewness**2)
    elif own := metric.caution(stat.tallies):
        caution, applies = own[0], stat.sampling.over_repeats(own[1]) > 0
    else:
        return {}
    return dict.fromkeys(np.flatnonzero(applies).tolist(), caution)
