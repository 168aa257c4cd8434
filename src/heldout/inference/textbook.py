"""Intervals and tests exactly as their papers give them. Each gives the value, its two ends and any p-value."""

from dataclasses import replace

import numpy as np

from heldout import special
from heldout.arrays import Array, ratio
from heldout.inference import binomial, bootstrap
from heldout.inference.bounded import delong_variance
from heldout.inference.differences import against_null, discordant, wald
from heldout.inference.linearized import Linearized
from heldout.inference.methods import f1_trials
from heldout.inference.quantiles import t_quantile, two_sided_p, z_quantile
from heldout.inference.sampling import ROW
from heldout.inference.settings import Settings
from heldout.inference.spread import unit_variance


def wilson(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    return stat.value, *binomial.wilson(stat.value, np.asarray(stat.trials), settings.level)


def wilson_for_f1(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    low, high = binomial.wilson(stat.value / (2 - stat.value), f1_trials(stat), settings.level)
    return stat.value, 2 * low / (1 + low), 2 * high / (1 + high)


def logit_delong(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    value = stat.value
    half = z_quantile(settings.level) * ratio(np.sqrt(delong_variance(stat)), value * (1 - value))
    return value, *special.expit(special.logit(value) + np.array([-half, half]))


def hall(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    """Hall's cubic transformation of the t statistic is monotone, so each quantile maps back to one end."""
    n, skew = stat.n, ratio(stat.shape.skewness, np.sqrt(stat.n))
    quantiles = np.outer([1, -1], t_quantile(settings.level, n - 1))
    root = np.cbrt(1 + skew * (quantiles - skew / 6))
    statistics = 3 * (quantiles - skew / 6) / (root**2 + root + 1)
    ends = stat.value - statistics * np.sqrt(stat.variance * ratio(n, n - 1))
    return stat.reported, *stat.metric.reported(ends.clip(min=0))


def design_variance(stat: Linearized) -> tuple[Array, Array]:
    """With its degrees of freedom."""
    metric = stat.metric.by_slopes()
    stat = replace(stat, metric=metric, rival=stat.rival and replace(stat.rival, metric=metric))
    n, unit = stat.n, stat.sampling.units[0]
    if stat.sampling.is_plain:
        return stat.variance * ratio(n, n - 1), n - 1
    variance, df, _ = unit_variance(stat.spread(), stat.sampling, stat.tallies, unit)
    return (variance * ratio(n, n - 1), n - 1) if unit == ROW else (variance, df)


def _large_sample_variance(stat: Linearized) -> tuple[Array, Array | float]:
    return (stat.variance, np.inf) if stat.sampling.is_plain else design_variance(stat)


def korn_graubard(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    """Clopper and Pearson's interval on the effective number of rows, which is never above their real number."""
    value, rows, level, (variance, df) = stat.value, stat.rows_that_bear, settings.level, design_variance(stat)
    for_df = ratio(t_quantile(level, rows - 1), t_quantile(level, df)) ** 2
    effective = np.minimum(rows, np.where(variance > 0, ratio(value * (1 - value), variance), rows) * for_df)
    return value, *binomial.clopper_pearson(value, effective, level)


def linearised_t(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    variance, df = design_variance(stat)
    half = t_quantile(settings.level, df) * np.sqrt(variance)
    return stat.reported, *stat.metric.reported((stat.value + np.array([-half, half])).clip(min=stat.metric.bounds[0]))


def on_own_scale(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    """The delta method on the log of a likelihood ratio, or on the logit of a predictive value."""
    variance, df = _large_sample_variance(stat)
    value, is_share = stat.value, np.isfinite(stat.metric.bounds[1])
    inner = np.where((value > 0) & (value < stat.metric.bounds[1]), value, np.nan)
    half = t_quantile(settings.level, df) * np.sqrt(variance) / (inner * (1 - inner) if is_share else inner)
    margins = np.array([-half, half])
    return value, *(special.expit(special.logit(inner) + margins) if is_share else inner * np.exp(margins))


def prediction_powered(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    return wald(stat.value, *_large_sample_variance(stat), settings.level)[:3]


def paired_prediction_powered(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    return wald(a.value - b.value, *_large_sample_variance(a - b), settings.level)


def bca(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    drawn = bootstrap.replicates(stat, settings.n_resamples, settings.seed)
    return stat.reported, *bootstrap.bca_ends(stat.from_rows, drawn, settings.level)


def tango(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    value, rows = a.value - b.value, np.asarray(a.trials)
    only_a, only_b = discordant(value, (a - b).variance, rows)
    low, high, statistic = binomial.tango(only_a, only_b, rows, settings.level)
    return value, low, high, two_sided_p(statistic)


def paired_delong(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    return wald(a.value - b.value, (a - b).variance, np.inf, settings.level)


def paired_t(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    return wald(a.reported - b.reported, *design_variance(a - b), settings.level)


def paired_bootstrap(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    value = a.reported - b.reported
    return against_null(value, bootstrap.centred_differences(a, b, settings), settings.level, "")[:4]
