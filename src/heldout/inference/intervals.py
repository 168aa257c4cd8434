"""Estimates with intervals, by the default rule or by a named method."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import require_choice
from heldout.estimate import Estimate, formatted
from heldout.inference import bootstrap, folds
from heldout.inference.binomial import Ends, clopper_pearson, wilson
from heldout.inference.bounded import delong_variance
from heldout.inference.linearized import Linearized
from heldout.inference.methods import default_method
from heldout.inference.optimism import blend
from heldout.inference.quantiles import z_quantile
from heldout.inference.sampling import refuse
from heldout.inference.settings import Settings
from heldout.inference.spread import Inflation
from heldout.metrics.names import REGISTRY
from heldout.words import joined

IntervalName = Literal["auto", "wilson", "exact", "delong", "bootstrap", "bca", "corrected-t", "none"]
_HEAVY_KURTOSIS = 4.5  # normal errors have 3, and Laplace errors 6
_ENOUGH_LARGE_ERRORS = 500  # n / kurtosis is about the number of rows that decide the MSE
_FEW_ROWS_A_CLASS = 5


class Intervals(NamedTuple):
    """A value and its two ends for each subset."""

    value: Array
    low: Array
    high: Array
    method: str
    notes: Mapping[int, str] = {}


def estimates(stat: Linearized, settings: Settings, interval: IntervalName = "auto") -> list[Estimate]:
    """One estimate for each subset."""
    require_choice("interval", interval, get_args(IntervalName))
    values, lows, highs, method, notes = _intervals(stat, settings, interval)
    rows = np.column_stack([values, lows, highs, stat.sampling.n_rows]).tolist()
    results, bias = [], pooling_bias(stat)
    for subset, (value, low, high, n) in enumerate(rows):
        if bias or math.isnan(value):
            value = low = high = math.nan
            note: str | None = why_undefined(stat, subset)
        else:
            lacks_ends = math.isnan(low) and interval != "none"
            lack = _why_no_interval(stat, subset, value) if lacks_ends else None
            remark = stat.metric.remark(stat.tallies, stat.sampling.test_sets(subset))
            note = joined_notes(lack, remark, notes.get(subset))
        results.append(Estimate(value, low, high, settings.level, method, int(n), note))
    return results


def joined_notes(*notes: str | None) -> str | None:
    return "; ".join(filter(None, notes)) or None


def point_values(stat: Linearized) -> Array:
    """The value that is reported for each subset."""
    if pooling_bias(stat):
        return np.full(stat.sampling.n_subsets, np.nan)
    blended = blend(stat)
    rule = stat.resampling.plan.bootstrap_rule or "oob"
    return stat.metric.reported(stat.value if blended is None else blended.by_rule[rule])


def pooling_bias(stat: Linearized) -> str | None:
    if stat.metric.counts_pairs and not stat.resampling.design.has_pairs:
        return "leave-one-out never scores two rows with the same fit, and pooling them is biased; use LeavePairOut"
    return None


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


def _why_no_interval(stat: Linearized, subset: int, value: float) -> str:
    if math.isinf(value):
        return "no interval, as the value is infinite in every resample"
    for unit in stat.sampling.units:
        if stat.sampling.unit_counts[unit][subset] < 2:
            return f"no interval, as there is only one {unit}"
    sizes = stat.tallies.class_totals("rows") if stat.task.is_categorical else np.empty(0)
    if (sizes[stat.sampling.test_sets(subset)].round(6) == 1).any():
        return "no interval, as a class has only one row"
    return "no interval, as the rows show no variation to estimate one from"


def default_intervals(stat: Linearized, level: float) -> Intervals:
    """The bootstrap's rules err in opposite directions, so their interval holds those around each."""
    metric, method = stat.metric, default_method(stat)
    rule = stat.resampling.plan.bootstrap_rule or "oob"
    assert method.ends is not None
    value, centres, notes = stat.value, [stat.value], {}
    if blended := blend(stat):
        value = blended.by_rule[rule]
        centres += [value, blended.by_rule[".632+"]]
        named = [(name, metric.reported(values)) for name, values in blended.ingredients.items()]
        for subset in range(len(value)):
            notes[subset] = ", ".join(f"{name} {formatted(float(by[subset]))}" for name, by in named)
    elif rule != "oob":
        note = f"from the out-of-bag rows, as {rule} applies only to mean losses"
        notes = dict.fromkeys(range(len(value)), note)
    inflation = stat.inflation(level)
    ends = np.array([method.ends(stat, centre, inflation, level) for centre in centres])
    low, high = _with_a_group_wrong(stat, ends[:, 0].min(axis=0), ends[:, 1].max(axis=0), inflation, level)
    low, high = np.minimum(low.clip(min=metric.bounds[0]), value), np.maximum(high.clip(max=metric.bounds[1]), value)
    for subset, caution in _cautions(stat).items():
        notes[subset] = f"{notes[subset]}; {caution}" if subset in notes else caution
    value, low, high = map(metric.reported, (value, low, high))
    return Intervals(value, low, high, method_name(method.name, stat), notes)


def _with_a_group_wrong(stat: Linearized, low: Array, high: Array, inflation: Inflation, level: float) -> Ends:
    """Where each group has one label, a whole group can be wrong, which no number of right rows rules out."""
    metric, applies = stat.metric, inflation.has_one_label_each
    if not applies.any() or metric.needs not in ("labels", "scores") or metric.bounds[1] != 1:
        return low, high
    _, unseen = wilson(np.zeros(len(low)), inflation.df + 1, level)
    if metric.best == "high":
        return np.where(applies, np.minimum(low, 1 - unseen), low), high
    return low, np.where(applies, np.maximum(high, unseen), high)


def method_name(textbook: str, stat: Linearized) -> str:
    allowances = stat.sampling.allowances
    return f"{textbook}, allowing for {joined(allowances)}" if allowances else textbook


def has_heavy_tails(stat: Linearized) -> Array:
    """By the kurtosis of the model's errors, which the variance of their squares gives."""
    mse = replace(stat, metric=replace(REGISTRY["mse"], terms=stat.metric.terms[:1]))
    kurtosis = stat.tallies.memo(mse.metric, lambda: 1 + ratio(mse.variance * stat.n, mse.value**2))
    return kurtosis > np.maximum(_HEAVY_KURTOSIS, stat.n / _ENOUGH_LARGE_ERRORS)


def _cautions(stat: Linearized) -> dict[int, str]:
    """Where coverage is known to fall."""
    metric, task = stat.metric, stat.task
    if metric.squares_errors:
        caution = "a few huge errors dominate, so the interval may be too narrow; MAE is safer"
        applies = has_heavy_tails(stat)
    elif len(task.classes) > 2 and metric.is_averaged(task) and metric.needs == "labels":
        caution = "with so few rows a class, the interval may be too narrow"
        applies = stat.n <= _FEW_ROWS_A_CLASS * (stat.class_counts > 0).sum(axis=0)
    else:
        return {}
    return dict.fromkeys(np.flatnonzero(applies).tolist(), caution)


def _bootstrapped(stat: Linearized, settings: Settings, interval: IntervalName) -> Intervals:
    """By default the replicates are stretched about the value, so that they suit any design."""
    value, level = stat.reported, settings.level
    drawn = bootstrap.replicates(stat, settings.n_resamples, settings.seed)
    lost = enumerate(np.isnan(drawn).sum(axis=0))
    notes = {subset: f"undefined in {n:,} of {len(drawn):,} resamples" for subset, n in lost if n}
    over = f"bootstrap over {stat.sampling.units[0]}s"
    if interval == "bca":
        return Intervals(value, *bootstrap.bca_ends(stat.from_rows, drawn, level), f"BCa {over}", notes)
    if interval == "bootstrap":
        return Intervals(value, *bootstrap.percentile_ends(drawn, level), f"percentile {over}", notes)
    centre = np.where(np.isinf(value), 0, value)
    stretch = np.where(np.isinf(value), 1, bootstrap.stretch(stat, level))
    low, high = bootstrap.percentile_ends(centre + (drawn - centre) * stretch, level)
    low, high = np.where(high > low, [low, high], np.nan)
    return Intervals(value, low, high, method_name(default_method(stat).name, stat), notes)


def _intervals(stat: Linearized, settings: Settings, interval: IntervalName) -> Intervals:
    level = settings.level
    if interval == "auto" and stat.metric.interval != "bootstrap":
        return default_intervals(stat, level)
    if interval in {"bootstrap", "bca"}:
        stat.sampling.require_one_test_set(interval)
    if interval in {"auto", "bootstrap", "bca"}:
        return _bootstrapped(stat, settings, interval)
    value = point_values(stat)
    if interval == "none":
        return Intervals(value, np.full_like(value, np.nan), np.full_like(value, np.nan), "none")
    if interval == "corrected-t":
        mean, low, high, _ = np.clip(folds.corrected_t(stat, level), *stat.metric.bounds)
        return Intervals(mean, low, high, folds.NAME)
    if interval == "delong":
        stat.require_delong()
        half = z_quantile(level) * np.sqrt(delong_variance(stat))
        return Intervals(value, (value - half).clip(min=0), (value + half).clip(max=1), "DeLong")
    stat.sampling.require_plain(interval)
    if (trials := stat.trials) is None:
        raise refuse(interval, f"it is for a single proportion, and this {stat.metric.name} is not one")
    if interval == "wilson":
        return Intervals(value, *wilson(value, trials, level), "Wilson")
    return Intervals(value, *clopper_pearson(value, trials.round(), level), "Clopper-Pearson")
