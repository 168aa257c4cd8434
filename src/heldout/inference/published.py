"""Published intervals and tests, each as its paper gives it, and which of them fits a design."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from heldout import special
from heldout.arrays import Array, is_constant_within, pick, ratio
from heldout.data.resampling import Resampling
from heldout.inference import binomial, bootstrap, folds
from heldout.inference.bounded import delong_variance
from heldout.inference.differences import Differences, against_null, discordant
from heldout.inference.intervals import Intervals, point_values
from heldout.inference.linearized import Linearized, RowsLinearized
from heldout.inference.methods import f1_trials
from heldout.inference.quantiles import t_quantile, two_sided_p, z_quantile
from heldout.inference.references import Reference
from heldout.inference.sampling import GROUP, ROW, TIME_BLOCK
from heldout.inference.settings import Settings
from heldout.inference.spread import unit_variance

Compute = TypeVar("Compute")
_Interval = Callable[[Linearized, Settings], tuple[Array, ...]]
_Test = Callable[[Linearized, Linearized, Settings], tuple[Array, ...]]
_MEANS = ("loss", "brier", "log loss")
_CORRECTED_T = (Reference.NADEAU_BENGIO, Reference.BOUCKAERT_FRANK)
_LINEARISED = {
    ROW: ("the linearised variance", (Reference.BINDER,)),
    GROUP: ("the CR2 variance over groups", (Reference.BELL_MCCAFFREY,)),
    TIME_BLOCK: ("the CR2 variance over ten blocks of time", (Reference.CARLSTEIN, Reference.BELL_MCCAFFREY)),
}
_RESAMPLED = {ROW: (), GROUP: (Reference.DAVISON_HINKLEY,), TIME_BLOCK: (Reference.CARLSTEIN,)}
NONE, NO_INTERVAL = "none published", "no interval, as"


class Published(NamedTuple, Generic[Compute]):
    """`compute` gives the value and the two ends, and for a test the p-value."""

    title: str
    references: tuple[Reference, ...]
    compute: Compute

    @property
    def name(self) -> str:
        return f"{self.title} ({'; '.join(reference.citation for reference in self.references)})"


def unfit_design(stat: Linearized) -> str | None:
    """What no published method here fits, if that is so."""
    resampling, design, units = stat.resampling, stat.resampling.design, stat.sampling.units
    if len(units) > 1:
        return "rows that depend on each other both in groups and in time"
    if not is_over_folds(stat.resampling):
        if not (resampling.is_one_test_set or design.follows_time):
            return resampling.plan.description
        is_from_sums = _is_mean(stat) or (stat.sampling.is_plain and _has_own_formula(stat))
        return None if is_from_sums or isinstance(stat, RowsLinearized) else "this metric in partitions"
    if TIME_BLOCK in units:
        return "random folds of rows that depend on each other in time"
    return "folds that split the groups" if GROUP in units and _splits_groups(stat.from_rows) else None


def is_over_folds(resampling: Resampling) -> bool:
    """Then the published value is the mean of the folds' own."""
    design = resampling.design
    return (design.partitions_rows or design.draws_test_rows) and resampling.n_folds > 1


def _splits_groups(stat: RowsLinearized) -> bool:
    resampling, groups = stat.resampling, stat.subsets.sample.groups
    assert groups is not None and resampling.fold is not None
    in_repeat = pick(groups.codes, resampling.row) + len(groups.levels) * resampling.repeat_of_fold[resampling.fold]
    return not is_constant_within(resampling.fold, in_repeat)


def _is_mean(stat: Linearized) -> bool:
    return stat.trials is not None or stat.metric.interval in _MEANS


def _has_own_formula(stat: Linearized) -> bool:
    return stat.is_two_class_auc or stat.metric.interval_for(stat.tallies) == "f1"


def published_interval(stat: Linearized) -> Published[_Interval] | None:
    if unfit_design(stat):
        return None
    if is_over_folds(stat.resampling):
        return Published(
            folds.NAME, _CORRECTED_T, lambda stat, settings: tuple(folds.corrected_t(stat, settings.level)[:3])
        )
    unit, is_plain = stat.sampling.units[0], stat.sampling.is_plain
    variance, sources = _LINEARISED[unit]
    if stat.trials is not None:
        if is_plain:
            return Published("Wilson", (Reference.WILSON,), _wilson)
        return Published(f"Korn-Graubard with {variance}", (Reference.KORN_GRAUBARD, *sources), _korn_graubard)
    if _is_mean(stat):
        if is_plain:
            return Published("t with Hall's transformation", (Reference.HALL,), _hall)
        return Published(f"t with {variance}", sources, _linearised_t)
    if is_plain and stat.is_two_class_auc:
        return Published("DeLong on the logit scale", (Reference.DELONG, Reference.QIN_HOTILOVAC), _logit_delong)
    if is_plain and _has_own_formula(stat):
        return Published("Wilson on TP/(TP+FP+FN)", (Reference.WILSON, Reference.LAM), _wilson_for_f1)
    return Published(f"BCa bootstrap over {unit}s", (Reference.EFRON, *_RESAMPLED[unit]), _bca)


def published_test(stat: Linearized) -> Published[_Test] | None:
    if unfit_design(stat):
        return None
    if is_over_folds(stat.resampling):
        return Published(
            folds.NAME, _CORRECTED_T, lambda a, b, settings: tuple(folds.corrected_t(a, settings.level, b))
        )
    unit, is_plain = stat.sampling.units[0], stat.sampling.is_plain
    if is_plain and stat.trials is not None and stat.metric.test == "mcnemar":
        return Published("McNemar's score test with Tango's interval", (Reference.TANGO,), _tango)
    if is_plain and stat.is_two_class_auc:
        return Published("paired DeLong", (Reference.DELONG,), _paired_delong)
    if is_plain and stat.metric.interval in _MEANS and not stat.metric.root:
        return Published("paired t", (Reference.STUDENT,), _paired_t)
    if _is_mean(stat) or not isinstance(stat, RowsLinearized):
        return Published(f"paired t with {_LINEARISED[unit][0]}", _LINEARISED[unit][1], _paired_t)
    return Published(f"paired bootstrap over {unit}s", (Reference.HALL_WILSON, *_RESAMPLED[unit]), _paired_bootstrap)


def published_intervals(stat: Linearized, settings: Settings) -> Intervals:
    pooled = _pooled_value(stat)
    if (method := published_interval(stat)) is None:
        lacking = np.full_like(pooled, np.nan)
        return Intervals(pooled, lacking, lacking, NONE, dict.fromkeys(range(len(pooled)), _none_fits(stat)))
    value, low, high = method.compute(stat, settings)
    in_some_folds = f"{NO_INTERVAL} {folds.NAME} needs a value in every fold; the value is pooled over the folds"
    notes = dict.fromkeys(np.flatnonzero(np.isnan(value)).tolist(), in_some_folds)
    low, high = np.where(high > low, np.clip([low, high], *stat.metric.bounds), np.nan)
    return Intervals(np.where(np.isnan(value), pooled, value), low, high, method.name, notes)


def published_differences(a: Linearized, b: Linearized, settings: Settings) -> Differences:
    pooled = _pooled_value(a) - _pooled_value(b)
    if (method := published_test(a)) is None:
        lacking = np.full_like(pooled, np.nan)
        return Differences(pooled, lacking, lacking, lacking, NONE)
    value, low, high, p_value = method.compute(a, b, settings)
    low, high, p_value = np.where(high > low, [low, high, p_value], np.nan)
    return Differences(np.where(np.isnan(value), pooled, value), low, high, p_value, method.name)


def _pooled_value(stat: Linearized) -> Array:
    """The bootstrap's correction of a calibration is heldout's own."""
    return point_values(stat) if isinstance(stat.metric.best, str) else stat.reported


def _none_fits(stat: Linearized) -> str:
    return f'{NO_INTERVAL} no published method fits {unfit_design(stat)}; intervals="auto" gives heldout\'s own'


def _wilson(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    return stat.value, *binomial.wilson(stat.value, np.asarray(stat.trials), settings.level)


def _wilson_for_f1(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    low, high = binomial.wilson(stat.value / (2 - stat.value), f1_trials(stat), settings.level)
    return stat.value, 2 * low / (1 + low), 2 * high / (1 + high)


def _logit_delong(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    value = stat.value
    half = z_quantile(settings.level) * ratio(np.sqrt(delong_variance(stat)), value * (1 - value))
    return value, *special.expit(special.logit(value) + np.array([-half, half]))


def _hall(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    """Hall's cubic transformation of the t statistic is monotone, so each quantile maps back to one end."""
    n, skew = stat.n, ratio(stat.shape.skewness, np.sqrt(stat.n))
    quantiles = np.outer([1, -1], t_quantile(settings.level, n - 1))
    root = np.cbrt(1 + skew * (quantiles - skew / 6))
    statistics = 3 * (quantiles - skew / 6) / (root**2 + root + 1)
    ends = stat.value - statistics * np.sqrt(stat.variance * ratio(n, n - 1))
    return stat.reported, *stat.metric.reported(ends.clip(min=0))


def _design_variance(stat: Linearized) -> tuple[Array, Array]:
    """With its degrees of freedom."""
    n, unit = stat.n, stat.sampling.units[0]
    if stat.sampling.is_plain:
        return stat.variance * ratio(n, n - 1), n - 1
    variance, df, _ = unit_variance(stat.spread(), stat.sampling, stat.tallies, stat.metric, unit)
    return (variance * ratio(n, n - 1), n - 1) if unit == ROW else (variance, df)


def _korn_graubard(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    """Clopper and Pearson's interval on the effective number of rows, which is never above their real number."""
    value, rows, level, (variance, df) = stat.value, stat.rows_that_bear, settings.level, _design_variance(stat)
    for_df = ratio(t_quantile(level, rows - 1), t_quantile(level, df)) ** 2
    effective = np.minimum(rows, np.where(variance > 0, ratio(value * (1 - value), variance), rows) * for_df)
    return value, *binomial.clopper_pearson(value, effective, level)


def _linearised_t(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    variance, df = _design_variance(stat)
    half = t_quantile(settings.level, df) * np.sqrt(variance)
    return stat.reported, *stat.metric.reported((stat.value + np.array([-half, half])).clip(min=0))


def _bca(stat: Linearized, settings: Settings) -> tuple[Array, ...]:
    drawn = bootstrap.replicates(stat, settings.n_resamples, settings.seed)
    return stat.reported, *bootstrap.bca_ends(stat.from_rows, drawn, settings.level)


def _tango(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    value, rows = a.value - b.value, np.asarray(a.trials)
    only_a, only_b = discordant(value, (a - b).variance, rows)
    low, high, statistic = binomial.tango(only_a, only_b, rows, settings.level)
    return value, low, high, two_sided_p(statistic)


def _wald(value: Array, variance: Array, df: Array | float, level: float) -> tuple[Array, ...]:
    half = t_quantile(level, df) * np.sqrt(variance)
    return value, value - half, value + half, two_sided_p(ratio(value, np.sqrt(variance)), df)


def _paired_delong(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    return _wald(a.value - b.value, (a - b).variance, np.inf, settings.level)


def _paired_t(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    return _wald(a.reported - b.reported, *_design_variance(a - b), settings.level)


def _paired_bootstrap(a: Linearized, b: Linearized, settings: Settings) -> tuple[Array, ...]:
    value = a.reported - b.reported
    return against_null(value, bootstrap.centred_differences(a, b, settings), settings.level, "")[:4]
