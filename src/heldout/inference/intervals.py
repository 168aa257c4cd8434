"""Estimates with intervals, by the default rule or by a named method."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from heldout.arrays import Array
from heldout.estimate import formatted
from heldout.inference import bootstrap, folds
from heldout.inference.binomial import Ends, clopper_pearson, wilson
from heldout.inference.bounded import delong_variance
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.methods import default_method
from heldout.inference.optimism import Blend, blend
from heldout.inference.quantiles import z_quantile
from heldout.inference.rates import both_rates, combined_ends, correlation_of
from heldout.inference.runs import run_variance
from heldout.inference.sampling import refuse
from heldout.inference.settings import Settings
from heldout.words import counted, joined

IntervalName = Literal["auto", "wilson", "exact", "delong", "bootstrap", "bca", "corrected-t", "none"]


class Intervals(NamedTuple):
    """A value and its two ends for each subset."""

    value: Array
    low: Array
    high: Array
    method: str
    notes: Mapping[int, str] = {}


def _rule(stat: Linearized) -> str:
    return stat.resampling.plan.bootstrap_rule or "oob"


def point_values(stat: Linearized) -> Array:
    """The value that is reported for each subset."""
    if pooling_bias(stat):
        return np.full(stat.sampling.n_subsets, np.nan)
    blended = blend(stat)
    return stat.metric.reported(stat.value if blended is None else blended.by_rule[_rule(stat)])


def pooling_bias(stat: Linearized) -> str | None:
    if stat.metric.counts_pairs and not stat.resampling.design.has_pairs:
        return "leave-one-out never scores two rows with the same fit, and pooling them is biased; use LeavePairOut"
    return None


def default_intervals(stat: Linearized, level: float) -> Intervals:
    """The bootstrap's rules err in opposite directions, so their interval holds those around each."""
    metric, method, rule = stat.metric, default_method(stat), _rule(stat)
    if metric.interval == "rates":
        return _of_rates(stat, level)
    assert method.ends is not None
    value, centres, inflation = stat.value, [stat.value], stat.inflation(level)
    if blended := blend(stat):
        value = blended.by_rule[rule]
        centres, inflation = blended.centres(rule), blended.allowing(inflation)
    ends = np.array([method.ends(stat, centre, inflation, level) for centre in centres])
    low, high = _with_a_group_wrong(stat, ends[:, 0].min(axis=0), ends[:, 1].max(axis=0), inflation, level)
    low, high = np.minimum(low.clip(min=metric.bounds[0]), value), np.maximum(high.clip(max=metric.bounds[1]), value)
    value, low, high = map(metric.reported, (value, low, high))
    return Intervals(value, low, high, method_name(method.name, stat), _bootstrap_notes(stat, blended))


def _of_rates(stat: Linearized, level: float) -> Intervals:
    """Each rate has its own interval, as the design inflates the variances of the two classes differently."""
    rates, value = both_rates(stat), point_values(stat)
    found = [default_intervals(rate, level) for rate in rates]
    low, high = combined_ends(stat.metric.formula, np.array([own[:3] for own in found]), correlation_of(*rates))
    name, notes = method_name(default_method(stat).name, stat), _bootstrap_notes(stat, blend(stat))
    return Intervals(value, np.minimum(low, value), np.maximum(high, value), name, notes)


def _bootstrap_notes(stat: Linearized, blended: Blend | None) -> dict[int, str]:
    rule, subsets = _rule(stat), range(stat.sampling.n_subsets)
    if blended is None:
        note = f"from the out-of-bag rows, as {rule} applies only to mean losses"
        return {} if rule == "oob" else dict.fromkeys(subsets, note)
    named = [(name, stat.metric.reported(values)) for name, values in blended.ingredients.items()]
    sizes = np.fmax.reduce(np.abs([by for _, by in named]))  # so that a fit's own 0 is not shown as its rounding
    notes = {at: ", ".join(f"{name} {formatted(float(by[at]), sizes[at])}" for name, by in named) for at in subsets}
    for subset, count in enumerate(() if blended.n_undefined is None else blended.n_undefined):
        notes[subset] += f"; undefined in {counted(int(count), 'resample')}" if count else ""
    return notes


def _with_a_group_wrong(stat: Linearized, low: Array, high: Array, inflation: Inflation, level: float) -> Ends:
    """Where each group has one label, a whole group can be wrong, which no number of right rows rules out."""
    reach, (least, most) = reach_of_a_group(stat, inflation, level), stat.metric.bounds
    if stat.metric.best == "high":
        return np.minimum(low, most - reach), high
    if stat.metric.best == "low":
        return low, np.maximum(high, least + reach)
    return low, high


def reach_of_a_group(stat: Linearized, inflation: Inflation, level: float) -> Array:
    """How far unseen wrong groups may move a metric of labels or rankings."""
    least, most = stat.metric.bounds
    applies = stat.metric.needs in ("labels", "scores") and np.isfinite(most - least)
    return inflation.whole_clusters(level) * (most - least if applies else 0)


def method_name(textbook: str, stat: Linearized) -> str:
    allowances = stat.sampling.allowances
    return f"{textbook}, allowing for {joined(allowances)}" if allowances else textbook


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
    if stat.resampling.plan.corrects_optimism and (blended := blend(stat)):
        shifts = np.array(blended.centres("optimism")) - value
        value, low, high = blended.by_rule["optimism"], low + shifts.min(axis=0), high + shifts.max(axis=0)
        notes = _bootstrap_notes(stat, blended)
    return Intervals(value, low, high, method_name(default_method(stat).name, stat), notes)


def intervals(stat: Linearized, settings: Settings, interval: IntervalName) -> Intervals:
    level = settings.level
    if interval == "auto":
        has_error = stat.metric.has_standard_error
        found = default_intervals(stat, level) if has_error else _bootstrapped(stat, settings, interval)
        if (runs := run_variance(stat)) is None:
            return found
        bounds = stat.metric.reported(np.clip(stat.metric.bounds, 0 if stat.metric.root else None, np.inf))
        low, high = np.clip(runs.widened(found.value, found.low, found.high, level), *bounds)
        return found._replace(low=low, high=high)
    if interval in {"bootstrap", "bca"}:
        stat.sampling.require_one_test_set(interval)
        return _bootstrapped(stat, settings, interval)
    value = point_values(stat)
    if interval == "none":
        return Intervals(value, np.full_like(value, np.nan), np.full_like(value, np.nan), "none")
    if interval == "corrected-t":
        mean, low, high, _ = np.clip(folds.named_corrected_t(stat, level), *stat.metric.bounds)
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
