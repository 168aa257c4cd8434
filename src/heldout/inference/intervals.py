"""Estimates with intervals, by the default rule or by a named method."""

from dataclasses import dataclass, field

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import require_choice
from heldout.estimate import Estimate
from heldout.inference import binomial, bootstrap, suitability
from heldout.inference.defaults import Evidence, default_method, delong_variance, trials
from heldout.inference.folds import corrected_t, fold_values, size_ratio
from heldout.inference.optimism import blend
from heldout.inference.quantiles import t_quantile, z_quantile
from heldout.inference.scored import Scored
from heldout.inference.spread import refitting_factor
from heldout.metrics import regression
from heldout.metrics.base import Metric
from heldout.metrics.custom import CallableMetric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.words import joined

INTERVALS = ("auto", "wilson", "exact", "delong", "bootstrap", "bca", "corrected-t", "none")
_HEAVY_KURTOSIS = 12  # normal errors have 3, and Laplace errors 6
_FEW_ROWS_A_CLASS = 5


@dataclass(frozen=True)
class Settings:
    level: float = 0.95
    seed: int = 0
    n_resamples: int = 2000


@dataclass
class Intervals:
    """A value and its two ends for each part."""

    value: Array
    low: Array
    high: Array
    method: str
    notes: dict[int, str] = field(default_factory=dict)


def estimates(scored: Scored, metric: Metric, settings: Settings, interval: str = "auto") -> list[Estimate]:
    """One estimate for each part."""
    require_choice("interval", interval, INTERVALS)
    if interval == "auto":
        found = (
            _bootstrap_for_any_design(scored, metric, settings)
            if isinstance(metric, CallableMetric)
            else default_intervals(scored, metric, settings.level)
        )
    else:
        found = _named(scored, metric, settings, interval)
    if biased := pooling_bias(scored, metric):
        found.value = found.value * np.nan
    undefined = 0 * np.where(np.isinf(found.value), 0, found.value)
    rows = zip(
        found.value.tolist(),
        (found.low + undefined).tolist(),
        (found.high + undefined).tolist(),
        scored.slices.n_rows.tolist(),
        strict=True,
    )
    results = []
    for part, (value, low, high, n) in enumerate(rows):
        if value != value:
            note: str | None = biased or why_undefined(scored, metric, part)
        else:
            lacking = _why_no_interval(scored, part, value) if low != low and interval != "none" else None
            remarks = (lacking, metric.remark(scored.entries, scored.slices.pools(part)), found.notes.get(part))
            note = "; ".join(filter(None, remarks)) or None
        results.append(Estimate(value, low, high, settings.level, found.method, int(n), note))
    return results


def point_values(scored: Scored, metric: Metric) -> Array:
    """The value that is reported for each part."""
    blended = blend(scored, metric)
    value = scored.values(metric) if blended is None else blended.by_rule[scored.slices.resampling.plan["rule"]]
    return metric.finished(value) * (np.nan if pooling_bias(scored, metric) else 1)


def pooling_bias(scored: Scored, metric: Metric) -> str | None:
    if scored.slices.resampling.design == "loo" and metric.counts_pairs:
        return "leave-one-out never scores two rows with the same fit, and pooling them is biased; use LeavePairOut"
    return None


def why_undefined(scored: Scored, metric: Metric, part: int) -> str:
    slices = scored.slices
    if not slices.tested[part].any():
        return "none of these rows was tested, or none has any weight"
    reason = metric.why_undefined(scored.entries, slices.pools(part))
    if slices.n_repeats > 1:
        failed = int((np.isnan(metric.values(scored.entries)[slices.pools(part)]) & slices.tested[part]).sum())
        reason += f" in {failed} of {slices.n_repeats} repeats" if failed < slices.n_repeats else ""
    return reason


def _why_no_interval(scored: Scored, part: int, value: float) -> str:
    slices = scored.slices
    if np.isinf(value):
        return "no interval, as the value is infinite in every resample"
    for clusters in slices.clusterings:
        if slices.cluster_counts[clusters.noun][part] < 2:
            return f"no interval, as there is only one {clusters.noun}"
    if scored.entries.classes and (scored.class_sizes[slices.pools(part)].round(6) == 1).any():
        return "no interval, as a class has only one row"
    return "no interval, as the rows show no variation to estimate one from"


def default_intervals(scored: Scored, metric: Metric, level: float) -> Intervals:
    name, method = default_method(scored, metric)
    evidence, value = Evidence(scored, metric, level), scored.values(metric)
    centres, notes = [value], {}
    rule = scored.slices.resampling.plan.get("rule", "oob")
    if blended := blend(scored, metric):
        # The rules err in opposite directions, so the interval holds those around both.
        value = blended.by_rule[rule]
        centres += [value, blended.by_rule[".632+"]]
        notes = {part: blended.parts(metric, part) for part in range(len(value))}
    elif rule != "oob":
        notes = dict.fromkeys(range(len(value)), f"from the out-of-bag rows, as {rule} applies only to mean losses")
    ends = [method(evidence, centre) for centre in centres]
    low = np.minimum(np.min([low for low, _ in ends], axis=0).clip(min=metric.bounds[0]), value)
    high = np.maximum(np.max([high for _, high in ends], axis=0).clip(max=metric.bounds[1]), value)
    for part, caution in _cautions(evidence).items():
        notes[part] = f"{notes[part]}; {caution}" if part in notes else caution
    value, low, high = map(metric.finished, (value, low, high))
    return Intervals(value, low, high, method_name(name, scored), notes)


def method_name(textbook: str, scored: Scored) -> str:
    allowed = suitability.allowances(scored.slices)
    return f"{textbook}, allowing for {joined(allowed)}" if allowed else textbook


def has_heavy_tails(scored: Scored) -> Array:
    """By the kurtosis of the errors, which the variance of their squares gives."""
    mse = regression.mse
    kurtosis = scored.entries.tallied(
        "kurtosis", lambda: 1 + ratio(scored.variance(mse) * scored.n, scored.values(mse) ** 2)
    )
    return np.asarray(kurtosis > _HEAVY_KURTOSIS)


def _cautions(evidence: Evidence) -> dict[int, str]:
    """Where coverage is known to fall."""
    metric, scored = evidence.metric, evidence.scored
    if metric.squares_errors:
        heavy = np.flatnonzero(has_heavy_tails(scored))
        return dict.fromkeys(
            heavy.tolist(), "a few huge errors dominate, so the interval may be too narrow; MAE is safer"
        )
    is_average = (
        len(scored.entries.classes) > 2 and (metric.averages or metric.average) and not isinstance(metric, RankedMetric)
    )
    if is_average:
        sparse = np.flatnonzero(scored.n <= _FEW_ROWS_A_CLASS * (scored.class_counts > 0).sum(axis=0))
        return dict.fromkeys(sparse.tolist(), "with so few rows a class, the interval may be too narrow")
    return {}


def _bootstrap_for_any_design(scored: Scored, metric: Metric, settings: Settings) -> Intervals:
    value = metric.finished(scored.values(metric))
    drawn = bootstrap.replicates(scored, metric, settings.n_resamples, settings.seed)
    centre = np.where(np.isinf(value), 0, value)
    stretch = np.where(np.isinf(value), 1, bootstrap_stretch(scored, metric, settings.level))
    low, high = bootstrap.percentile_ends(centre + (drawn - centre) * stretch, settings.level)
    flat = np.where(high > low, 0, np.nan)
    return Intervals(
        value, low + flat, high + flat, method_name("percentile bootstrap", scored), _undefined_draws(drawn)
    )


def bootstrap_stretch(scored: Scored, metric: Metric, level: float) -> Array:
    """Resampling rows sees neither the refitting nor that a variance from few units is uncertain."""
    slices = scored.slices
    units = slices.cluster_counts[slices.clusterings[0].noun]
    few_units = t_quantile(level, units - 1) / z_quantile(level) * np.sqrt(units / np.maximum(units - 1, 1))
    return np.asarray(few_units * np.sqrt(refitting_factor(slices.resampling, metric.needs, scored.output.selected)))


def _undefined_draws(drawn: Array) -> dict[int, str]:
    lost = np.isnan(drawn).sum(axis=0)
    return {int(part): f"undefined in {lost[part]:,} of {len(drawn):,} resamples" for part in np.flatnonzero(lost)}


def _named(scored: Scored, metric: Metric, settings: Settings, interval: str) -> Intervals:
    value, level = point_values(scored, metric), settings.level
    if interval == "none":
        return Intervals(value, value * np.nan, value * np.nan, "none")
    if interval == "corrected-t":
        suitability.require_random_folds(interval, scored.slices)
        mean, low, high, _ = corrected_t(fold_values(scored, metric), size_ratio(scored.slices), level)
        if np.isnan(mean):
            raise suitability.refuse(interval, f"{metric.name} is undefined in some folds")
        clipped = np.clip([[mean], [low], [high]], *metric.bounds)
        return Intervals(clipped[0], clipped[1], clipped[2], "corrected resampled t")
    if interval in {"bootstrap", "bca"}:
        suitability.require_one_test_set(interval, scored.slices)
        drawn = bootstrap.replicates(scored, metric, settings.n_resamples, settings.seed)
        ends = (
            bootstrap.bca_ends(scored, metric, drawn, level)
            if interval == "bca"
            else bootstrap.percentile_ends(drawn, level)
        )
        name = f"{'BCa' if interval == 'bca' else 'percentile'} bootstrap over {scored.slices.clusterings[0].noun}s"
        return Intervals(value, *ends, name, _undefined_draws(drawn))
    suitability.require_plain(interval, scored.slices)
    if interval == "delong":
        half = z_quantile(level) * np.sqrt(
            delong_variance(scored, suitability.two_class_auc(interval, metric, scored.entries))
        )
        return Intervals(value, (value - half).clip(min=0), (value + half).clip(max=1), "DeLong")
    rows = trials(scored, metric)
    if rows is None:
        raise suitability.refuse(interval, f"it is for a single proportion, and this {metric.name} is not one")
    if interval == "wilson":
        return Intervals(value, *binomial.wilson(value, rows, level), "Wilson")
    return Intervals(value, *binomial.clopper_pearson(value, rows.round(), level), "Clopper-Pearson")
