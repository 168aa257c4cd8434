"""Paired comparisons of two models. An interval and its p-value always come from one method, so they agree."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import require_choice
from heldout.inference import binomial, bootstrap, suitability
from heldout.inference.defaults import delong_variance, trials
from heldout.inference.folds import corrected_t, fold_values, size_ratio
from heldout.inference.intervals import Settings, bootstrap_stretch, method_name, point_values
from heldout.inference.permutation import swapped_differences
from heldout.inference.quantiles import t_quantile, two_sided_p
from heldout.inference.scored import Paired, Scored
from heldout.metrics import labels
from heldout.metrics.base import Metric
from heldout.metrics.custom import CallableMetric
from heldout.metrics.kinds import LabelMetric, SumsMetric
from heldout.metrics.ranked_kind import RankedMetric

TESTS = ("auto", "mcnemar", "delong", "corrected-t", "permutation")
_SHARES_OF_THE_SAME_ROWS = {
    metric.formula
    for metric in (labels.accuracy, labels.error_rate, labels.recall, labels.specificity, labels.false_positive_rate)
}


@dataclass(frozen=True)
class Differences:
    """a minus b, for each part."""

    value: Array
    low: Array
    high: Array
    p_value: Array
    method: str


def differences(a: Scored, b: Scored, metric: Metric, settings: Settings, test: str = "auto") -> Differences:
    require_choice("test", test, TESTS)
    value = point_values(a, metric) - point_values(b, metric)
    if test == "corrected-t":
        suitability.require_random_folds(test, a.slices)
        by_fold = fold_values(a, metric) - fold_values(b, metric)
        if np.isnan(by_fold).any():
            raise suitability.refuse(test, f"{metric.name} is undefined in some folds")
        mean, low, high, p_value = np.array(corrected_t(by_fold, size_ratio(a.slices), settings.level))[:, None]
        return Differences(mean, low, high, p_value, "corrected resampled t")
    if test == "permutation":
        suitability.require_one_test_set(test, a.slices)
        null = swapped_differences(a, b, metric, settings.n_resamples, settings.seed)
        return _against_null(value, null, settings.level, f"permutation test over {a.slices.clusterings[0].noun}s")
    if test == "mcnemar":
        return _exact_mcnemar(a, b, metric, value, settings.level)
    if test == "delong":
        suitability.require_plain(test, a.slices)
        suitability.two_class_auc(test, metric, a.entries)
    if isinstance(metric, CallableMetric):
        first, second = bootstrap.paired_replicates([a, b], metric, settings.n_resamples, settings.seed)
        with np.errstate(invalid="ignore"):  # two infinite values have no difference
            null = (first - second - value) * bootstrap_stretch(a, metric, settings.level)
        return _against_null(value, null, settings.level, method_name("paired bootstrap", a))
    found = _by_influence(a, b, metric, value, settings.level)
    return replace(found, method=method_name(found.method, a))


def _by_influence(a: Scored, b: Scored, metric: Metric, value: Array, level: float) -> Differences:
    paired = _against_constant_scores(a, b, metric) or a.against(b, metric, level)
    variance = paired.variance
    # The bootstrap's rules are biased in ways that differ between models; their gap counts as uncertainty.
    gap = value - (metric.finished(a.values(metric)) - metric.finished(b.values(metric)))
    rows = _paired_trials(a, metric)
    if rows is not None and not np.nan_to_num(gap).any():
        only_a, only_b = _discordant(value, variance, rows) / paired.inflation
        return Differences(
            value,
            *binomial.tango(only_a, only_b, rows / paired.inflation, level),
            "McNemar's score test with Tango's interval",
        )
    one_row = _effect_of_one_row(a, metric) * paired.inflation
    variance = variance * paired.inflation + gap**2
    # A sample may lack the rows on which the models differ. Two such rows are allowed for, as Bonett and Price do.
    unseen = 2 * one_row**2
    variance = variance + unseen if isinstance(metric, LabelMetric) else np.where(variance > 0, variance, unseen)
    df = _degrees_of_freedom(a, metric)
    error = np.sqrt(variance * (1 + ratio(1, df)))
    half = t_quantile(level, df) * error
    p_value = np.where(value == 0, 1.0, two_sided_p(ratio(value, error), df))
    name = (
        "paired DeLong" if metric.interval == "auc" else "paired z" if isinstance(metric, LabelMetric) else "paired t"
    )
    return Differences(value, value - half, value + half, p_value + 0 * half, name)


def _against_constant_scores(a: Scored, b: Scored, metric: Metric) -> Paired | None:
    """Their AUC is 0.5 on any rows, so the variance is a's own, which its tally gives without ordering the rows."""
    if not (isinstance(metric, RankedMetric) and metric.interval == "auc") or metric.is_averaged(a.entries):
        return None
    is_constant = b.entries.scores is not None and b.entries.scores.strides[0] == 0 and len(b.entries) > 0
    if not (is_constant and a.slices.is_plain and (a.class_sizes > 1).all()):
        return None
    return Paired(delong_variance(a, metric), np.ones(a.slices.n_parts))


def _degrees_of_freedom(a: Scored, metric: Metric) -> Array:
    if isinstance(metric, SumsMetric):
        return a.n - 1
    if isinstance(metric, LabelMetric) or metric.interval == "auc":
        return np.full(len(a.n), np.inf)
    sizes = a.class_counts  # the other ranking metrics rest mostly on the smallest class
    return np.asarray(np.where(sizes > 0, sizes, np.inf).min(axis=0).clip(min=2) - 1)


def _paired_trials(a: Scored, metric: Metric) -> Array | None:
    return trials(a, metric) if metric.formula in _SHARES_OF_THE_SAME_ROWS else None


def _discordant(difference: Array, variance: Array, rows: Array) -> Array:
    """The rows that only a, and only b, gets: all that the mean and variance of a paired difference depend on."""
    both = variance * rows**2 + difference**2 * rows
    return np.asarray(np.array([both + difference * rows, both - difference * rows]).clip(min=0) / 2)


def _effect_of_one_row(a: Scored, metric: Metric) -> Array:
    """Roughly how far the metric moves if one row's prediction goes from right to wrong."""
    if isinstance(metric, SumsMetric):
        return ratio(np.abs(metric.finished(a.values(metric))), a.n)
    sizes = np.where(a.class_counts > 0, a.class_counts, np.inf)
    classes = np.isfinite(sizes).sum(axis=0)
    return ratio(np.sqrt((1 / sizes**2).sum(axis=0) / classes.clip(min=1)), classes / 2)


def _exact_mcnemar(a: Scored, b: Scored, metric: Metric, value: Array, level: float) -> Differences:
    suitability.require_plain("mcnemar", a.slices)
    rows = _paired_trials(a, metric)
    if rows is None:
        raise suitability.refuse("mcnemar", f"it is for accuracy, recall or specificity, not for this {metric.name}")
    only_a, only_b = _discordant(value, a.against(b, metric, level).variance, rows).round()
    low, high, _ = binomial.tango(only_a, only_b, rows, level)
    # Widened to the exact interval for the discordant rows, so that it holds 0 whenever the exact test does.
    discordant = only_a + only_b
    least, most = (
        (2 * np.array(binomial.clopper_pearson(ratio(only_a, discordant), discordant, level)) - 1) * discordant / rows
    )
    return Differences(
        value, np.fmin(low, least), np.fmax(high, most), binomial.exact_mcnemar(only_a, only_b), "exact McNemar"
    )


def _against_null(value: Array, null: Array, level: float, method: str) -> Differences:
    """From draws of the difference that chance alone would give."""
    sizes = np.sort(np.abs(null), axis=0) * (1 + 1e-12)
    count = (~np.isnan(sizes)).sum(axis=0)
    p_value = (1 + (sizes >= np.abs(value)).sum(axis=0)) / (1 + count)
    allowed = np.ceil(np.round((1 - level) * (1 + count), 9)).astype(int) - 1
    half = np.where(allowed > 0, np.take_along_axis(sizes, (count - allowed.clip(min=1))[None], axis=0)[0], np.inf)
    return Differences(value, value - half, value + half, p_value + 0 * value, method)


def holm(p_values: Array) -> Array:
    """Holm's adjustment. Undefined p-values stay so, and do not count as tests."""
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * remaining))
    return adjusted
