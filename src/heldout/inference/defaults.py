"""The default interval of each kind of metric: its textbook form, with the counts divided by the inflation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends, guarded_wilson, wilson
from heldout.inference.dirichlet import dirichlet_ends
from heldout.inference.quantiles import invert, t_quantile, z_quantile
from heldout.inference.scored import Scored
from heldout.inference.spread import independent_variance
from heldout.metrics.base import Metric
from heldout.metrics.kinds import LabelMetric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.confusion import Confusion

_FEWEST_FOR_LOG_SCALE_BRIER = 100


@dataclass(frozen=True)
class Evidence:
    """What an interval is made from."""

    scored: Scored
    metric: Metric
    level: float

    @cached_property
    def inflation(self) -> Array:
        return self.scored.inflation(self.metric, self.level)

    @cached_property
    def variance(self) -> Array:
        return self.scored.variance(self.metric) * self.inflation

    @cached_property
    def kurtosis(self) -> Array:
        return self.scored.kurtosis(self.metric)

    @property
    def n(self) -> Array:
        """The effective number of rows."""
        return self.scored.n / self.inflation

    @property
    def z(self) -> float:
        return z_quantile(self.level)


def trials(scored: Scored, metric: Metric) -> Array | None:
    """The number of rows that a proportion is a share of. None if the metric is not one."""
    if not isinstance(metric, LabelMetric):
        return None
    weights = metric.trials(Confusion.of(scored.entries).margins, scored.entries.positive)
    return None if weights is None else scored.counts(weights)


def _proportion(e: Evidence, value: Array) -> Ends:
    return guarded_wilson(value, ratio(trials(e.scored, e.metric), e.inflation), e.level)


def _f1(e: Evidence, value: Array) -> Ends:
    """F1 is a rising function of the proportion TP / (TP + FP + FN)."""
    c = Confusion.of(e.scored.entries).margins
    rows = e.scored.counts((c.actual + c.fp)[..., e.scored.entries.positive])
    low, high = guarded_wilson(value / (2 - value), rows / e.inflation, e.level)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def _confusion(e: Evidence, value: Array) -> Ends:
    assert isinstance(e.metric, LabelMetric)
    return dirichlet_ends(e.scored, e.metric, np.where(np.isnan(value), np.nan, e.inflation), e.level)


def delong_variance(scored: Scored, metric: RankedMetric) -> Array:
    """Undefined with a single row of either class."""
    if metric.is_averaged(scored.entries):
        return scored.variance(metric)
    positive = scored.entries.positive or 0
    sizes = scored.class_sizes.T[[positive, 1 - positive]]
    squares = (np.array(metric.variance_by_class(scored.entries)) * ratio(sizes, sizes.round(6) - 1)).sum(axis=0)
    return independent_variance(scored.slices, scored.entries, squares)


def _few_rows_factor(sizes: Array) -> Array:
    """m / (m − 1) for the smallest class, whose few rows say little about how widely its scores spread."""
    return np.asarray(1 + 1 / np.maximum(np.where(sizes > 0, sizes, np.inf).min(axis=0) - 1, 1))


def _auc(e: Evidence, value: Array) -> Ends:
    """The smallest interval that holds both DeLong's, on the logit scale, and Newcombe's."""
    assert isinstance(e.metric, RankedMetric)
    variance = delong_variance(e.scored, e.metric) * e.inflation
    half = np.nan_to_num(e.z * ratio(np.sqrt(variance), value * (1 - value)))
    sizes = e.scored.class_counts / e.inflation
    shares = ratio(sizes, e.n) if e.metric.average == "weighted" else ratio(sizes > 0, (sizes > 0).sum(axis=0))
    # Each row is a positive once and a negative otherwise. With two classes this is 1 / (m·m0).
    per_pair = 2 * np.nansum(ratio(shares**2, sizes * (e.n - sizes)), axis=0)
    scale, others = e.z**2 * per_pair * _few_rows_factor(sizes), np.maximum(e.n / 2 - 1, 0)

    def accepts(auc: Array) -> Array:
        hanley_mcneil = auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
        return np.asarray((value - auc) ** 2 <= scale * hanley_mcneil)

    low, high = invert(accepts, value, (0, 1))
    logit, undefined = special.logit(value), 0 * variance
    return np.minimum(low, special.expit(logit - half)) + undefined, np.maximum(
        high, special.expit(logit + half)
    ) + undefined


def _mean_over_positives(e: Evidence, value: Array) -> Ends:
    """Wilson's interval, with as many trials as give the observed variance, but no more than there are positives."""
    assert isinstance(e.metric, RankedMetric)
    least, most = e.metric.bounds
    share = ((value - least) / (most - least)).clip(0, 1)
    sizes = e.scored.class_counts / e.inflation
    if e.metric.is_averaged(e.scored.entries):
        positives = ratio((sizes > 0).sum(axis=0) ** 2, np.nansum(ratio(1, sizes), axis=0))
    else:
        positives = sizes[e.scored.entries.positive]
    matching = ratio(share * (1 - share) * (most - least) ** 2, np.where(e.variance > 1e-24, e.variance, 0))
    # The area up to a false positive rate rests on the negatives above that rate, of which there may be very few.
    negatives = (e.n - sizes[e.scored.entries.positive or 0]) * (1 - 2 * least) / (1 - least)
    rows = np.fmin(positives, matching) / _few_rows_factor(positives[None]) * negatives / (negatives + 2)
    low, high = wilson(share, rows, e.level)
    return least + low * (most - least), least + high * (most - least)


def _t_half_width(e: Evidence) -> Array:
    """Heavy tails make the variance itself uncertain, so they cost degrees of freedom."""
    rows = e.scored.n
    df = np.fmin(rows - 1, ratio(2 * rows, np.maximum(e.kurtosis - 1, 0)))
    return np.asarray(t_quantile(e.level, df) * np.sqrt(e.variance * ratio(rows, rows - 1)))


def _loss(e: Evidence, value: Array) -> Ends:
    observed = e.scored.values(e.metric)
    return _on_log_scale(value, ratio(_t_half_width(e), observed))


def _on_log_scale(value: Array, half: Array) -> Ends:
    """A smaller half-width is only the rounding in a numerical slope."""
    factor = np.exp(np.where(half > 1e-7, half, np.nan).clip(max=700))
    return value / factor, value * factor


def _r2(e: Evidence, value: Array) -> Ends:
    least, most = _on_log_scale(1 - value, ratio(_t_half_width(e), 1 - value))
    return 1 - most, 1 - least


def _brier(e: Evidence, value: Array) -> Ends:
    top = 2 if e.scored.entries.positive is None else 1
    on_log_scale = np.array(_loss(e, value))
    few = (e.n < _FEWEST_FOR_LOG_SCALE_BRIER) | np.isnan(on_log_scale[0])
    low, high = np.where(few, top * np.array(wilson(value / top, e.n, e.level)), on_log_scale)
    return low, np.minimum(high, top)


def _log_loss(e: Evidence, value: Array) -> Ends:
    """The upper end allows for one confident mistake that the sample happens to lack."""
    low, high = _loss(e, value)
    mistake = np.log(2 * np.maximum(e.n, 1))
    guard = (e.n * value + mistake) / (e.n + 1) + e.z * np.sqrt(e.variance + ratio(mistake, e.n) ** 2)
    return np.where(np.isnan(low), value * e.n / (e.n + e.z**2), low), np.fmax(high, guard)


def _normal(e: Evidence, value: Array) -> Ends:
    half = _t_half_width(e)
    half = np.where(half > 0, half, np.nan)
    return value - half, value + half


Method = Callable[[Evidence, Array], Ends]
METHODS: dict[str, tuple[str, Method]] = {
    "proportion": ("Wilson", _proportion),
    "f1": ("Wilson on TP/(TP+FP+FN)", _f1),
    "confusion": ("Dirichlet", _confusion),
    "auc": ("logit DeLong with Newcombe", _auc),
    "average precision": ("Wilson over the positives", _mean_over_positives),
    "partial auc": ("Wilson over the positives", _mean_over_positives),
    "loss": ("log-scale t", _loss),
    "r2": ("log-scale t on 1 − R²", _r2),
    "brier": ("log-scale t (Wilson under 100 effective rows)", _brier),
    "log loss": ("log-scale t with a guard for an unseen mistake", _log_loss),
    "normal": ("t on the influence", _normal),
}


def default_method(scored: Scored, metric: Metric) -> tuple[str, Method]:
    if trials(scored, metric) is not None:
        return METHODS["proportion"]
    if isinstance(metric, LabelMetric) and metric.averaging(scored.entries.positive):
        return METHODS["confusion"]
    return METHODS[metric.interval]
