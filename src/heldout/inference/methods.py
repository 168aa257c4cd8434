"""The default interval of each kind of metric: its textbook form, with the counts divided by the inflation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heldout import special
from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends, guarded_wilson, wilson
from heldout.inference.dirichlet import dirichlet_ends
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import invert, t_quantile, z_quantile
from heldout.inference.spread import independent_variance
from heldout.metrics.base import IntervalKind

_FEWEST_FOR_LOG_SCALE_BRIER = 100


def _proportion(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    return guarded_wilson(value, ratio(np.asarray(stat.trials), inflation), level)


def _f1(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    """F1 is a rising function of the proportion TP / (TP + FP + FN)."""
    c = stat.tallies.confusion.margins
    rows = stat.counts((c.actual + c.fp)[..., stat.task.positive])
    low, high = guarded_wilson(value / (2 - value), rows / inflation, level)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def delong_variance(stat: Linearized) -> Array:
    """DeLong, DeLong and Clarke-Pearson (1988). Undefined with a single row of either class."""
    squares = stat.metric.squares_by_class(stat.tallies)
    if squares is None:
        return stat.variance
    positive = stat.task.positive or 0
    sizes = stat.tallies.class_totals("rows").T[[positive, 1 - positive]]
    unbiased = squares * ratio(sizes, sizes.round(6) - 1)
    return independent_variance(stat.sampling, stat.tallies, unbiased.sum(axis=0))


def smallest_class(sizes: Array) -> Array:
    """Of those that occur, along axis 0."""
    return np.asarray(np.where(sizes > 0, sizes, np.inf).min(axis=0))


def _few_rows_factor(sizes: Array) -> Array:
    """m / (m − 1) for the smallest class, whose few rows say little about how widely its scores spread."""
    return np.asarray(1 + 1 / np.maximum(smallest_class(sizes) - 1, 1))


def _auc(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    """The smallest interval that holds both DeLong's, on the logit scale, and Newcombe's (2006)."""
    z, n, sizes = z_quantile(level), stat.n / inflation, stat.class_counts / inflation
    occurs, is_weighted = sizes > 0, stat.metric.average == "weighted"
    shares = ratio(sizes, n) if is_weighted else ratio(occurs, occurs.sum(axis=0))
    # Each row is a positive once and a negative otherwise. With two classes this is 1 / (m·m0).
    per_pair = 2 * np.nansum(ratio(shares**2, sizes * (n - sizes)), axis=0)
    scale, others = z**2 * per_pair * _few_rows_factor(sizes), np.maximum(n / 2 - 1, 0)

    def accepts(auc: Array) -> Array:
        hanley_mcneil = auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
        return np.asarray((value - auc) ** 2 <= scale * hanley_mcneil)

    low, high = invert(accepts, value, (0, 1))
    variance, logit = delong_variance(stat) * inflation, special.logit(value)
    half = np.nan_to_num(z * ratio(np.sqrt(variance), value * (1 - value)))
    half = np.where(np.isfinite(variance), half, np.nan)
    delong_low, delong_high = special.expit([logit - half, logit + half])
    return np.minimum(low, delong_low), np.maximum(high, delong_high)


def _mean_over_positives(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    """Wilson's interval, with as many trials as give the observed variance, but no more than there are positives.

    The area up to a false positive rate rests on the negatives above that rate, of which there may be very few.
    """
    least, most = stat.metric.bounds
    span, task = most - least, stat.task
    share = ((value - least) / span).clip(0, 1)
    sizes, variance = stat.class_counts / inflation, stat.variance * inflation
    if stat.metric.is_averaged(task):
        positives = ratio((sizes > 0).sum(axis=0) ** 2, np.nansum(ratio(1, sizes), axis=0))
    else:
        positives = sizes[task.positive]
    matching = ratio(share * (1 - share) * span**2, np.where(variance > 1e-24, variance, 0))
    negatives = (stat.n / inflation - sizes[task.positive or 0]) * stat.metric.max_fpr
    trials = np.fmin(positives, matching) / _few_rows_factor(positives[None])
    low, high = wilson(share, trials * negatives / (negatives + 2), level)
    return least + low * span, least + high * span


def _t_half_width(stat: Linearized, inflation: Array, level: float) -> Array:
    """Heavy tails make the variance itself uncertain, so they cost degrees of freedom."""
    n = stat.n
    df = np.fmin(n - 1, ratio(2 * n, np.maximum(stat.kurtosis - 1, 0)))
    return np.asarray(t_quantile(level, df) * np.sqrt(stat.variance * inflation * ratio(n, n - 1)))


def _on_log_scale(value: Array, half: Array) -> Ends:
    """A smaller half-width is only the rounding in a numerical slope."""
    factor = np.exp(np.where(half > 1e-7, half, np.nan).clip(max=700))
    return value / factor, value * factor


def _loss(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    return _on_log_scale(value, ratio(_t_half_width(stat, inflation, level), stat.value))


def _r2(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    least, most = _on_log_scale(1 - value, ratio(_t_half_width(stat, inflation, level), 1 - value))
    return 1 - most, 1 - least


def _brier(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    n, top = stat.n / inflation, 2 if stat.task.positive is None else 1
    on_log_scale = np.array(_loss(stat, value, inflation, level))
    are_few = (n < _FEWEST_FOR_LOG_SCALE_BRIER) | np.isnan(on_log_scale[0])
    low, high = np.where(are_few, top * np.array(wilson(value / top, n, level)), on_log_scale)
    return low, np.minimum(high, top)


def _log_loss(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    """The upper end allows for one confident mistake that the sample happens to lack."""
    z, n = z_quantile(level), stat.n / inflation
    low, high = _loss(stat, value, inflation, level)
    mistake = np.log(2 * np.maximum(n, 1))
    error = np.sqrt(stat.variance * inflation + ratio(mistake, n) ** 2)
    guard = (n * value + mistake) / (n + 1) + z * error
    return np.where(np.isnan(low), value * n / (n + z**2), low), np.fmax(high, guard)


def _normal(stat: Linearized, value: Array, inflation: Array, level: float) -> Ends:
    half = _t_half_width(stat, inflation, level)
    half = np.where(half > 1e-9 * np.abs(value), half, np.nan)  # less is rounding in the slope
    return value - half, value + half


class Method(NamedTuple):
    """A default interval.

    Attributes
    ----------
    ends
        Around a value, given the inflation and the level. The bootstrap has none, as it reads resamples.
    construction
        What a paper must call it, if it is heldout's own.
    """

    name: str
    ends: Callable[[Linearized, Array, Array, float], Ends] | None
    construction: str | None = None


_AUC, _POSITIVES, _LOG_T = "logit DeLong with Newcombe", "Wilson over the positives", "log-scale t"
METHODS: dict[IntervalKind, Method] = {
    "proportion": Method("Wilson", _proportion),
    "f1": Method("Wilson on TP/(TP+FP+FN)", _f1),
    "confusion": Method("Dirichlet", dirichlet_ends, "Dirichlet"),
    "auc": Method(_AUC, _auc, _AUC),
    "over positives": Method(_POSITIVES, _mean_over_positives, _POSITIVES),
    "loss": Method(_LOG_T, _loss, _LOG_T),
    "r2": Method(f"{_LOG_T} on 1 − R²", _r2, _LOG_T),
    "brier": Method(f"{_LOG_T} (Wilson under 100 effective rows)", _brier, _LOG_T),
    "log loss": Method(f"{_LOG_T} with a guard for an unseen mistake", _log_loss, _LOG_T),
    "normal": Method("t on the influence", _normal),
    "bootstrap": Method("percentile bootstrap", None),
}


def default_method(stat: Linearized) -> Method:
    return METHODS[stat.metric.interval_for(stat.tallies)]
