"""Which published interval and test fit a design and a metric, and where they are from."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from heldout.arrays import Array, is_constant_within, pick
from heldout.data.resampling import Resampling
from heldout.inference import folds, textbook
from heldout.inference.differences import Differences
from heldout.inference.intervals import Intervals, point_values
from heldout.inference.linearized import Linearized, RowsLinearized
from heldout.inference.references import Reference, citations
from heldout.inference.sampling import GROUP, ROW, TIME_BLOCK
from heldout.inference.settings import Settings
from heldout.metrics.rates_kind import RatesMetric

Compute = TypeVar("Compute")
_Interval = Callable[[Linearized, Settings], tuple[Array, ...]]
_Test = Callable[[Linearized, Linearized, Settings], tuple[Array, ...]]
_MEANS = ("loss", "pinball", "brier", "log loss")
_CORRECTED_T = (Reference.NADEAU_BENGIO, Reference.BOUCKAERT_FRANK)
_MOST_UNEVEN = 2  # the corrected t takes the folds to be alike
_MOST_ROWS_RESAMPLED = 100_000
_VARIANCES: dict[str, tuple[str, tuple[Reference, ...]]] = {
    ROW: ("the linearised variance", ()),
    GROUP: ("the CR2 variance over groups", (Reference.BELL_MCCAFFREY,)),
    TIME_BLOCK: ("the CR2 variance over blocks of time", (Reference.CARLSTEIN, Reference.BELL_MCCAFFREY)),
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
        return f"{self.title} ({citations(*self.references)})"


def unfit_design(stat: Linearized) -> str | None:
    """What no published method here fits, if that is so."""
    resampling, design, units = stat.resampling, stat.resampling.design, stat.sampling.units
    if design.repeats_are_runs:
        return "several training runs"
    if stat.metric.interval == "ece":
        return "a calibration error, whose estimate has an upward bias"
    if len(units) > 1:
        return "rows that depend on each other both in groups and in time"
    if not is_over_folds(resampling):
        return None if resampling.is_one_test_set or design.follows_time else resampling.plan.description
    if TIME_BLOCK in units:
        return "folds of rows that depend on each other in time"
    if GROUP in units and _splits_groups(stat.from_rows):
        return "folds that split the groups"
    sizes = resampling.train_sizes
    tested = None if sizes is None else stat.from_rows.subsets.sample.n_rows - sizes
    is_uneven = tested is not None and tested.max() > _MOST_UNEVEN * tested.min()
    return "folds of very unequal sizes" if is_uneven else None


def is_over_folds(resampling: Resampling) -> bool:
    """Then the published value is the mean of the folds' own."""
    design = resampling.design
    return (design.partitions_rows or design.draws_test_rows) and resampling.n_folds > 1


def _splits_groups(stat: RowsLinearized) -> bool:
    resampling, groups = stat.resampling, stat.subsets.sample.groups
    assert groups is not None and resampling.fold is not None
    in_repeat = pick(groups.codes, resampling.row) + len(groups.levels) * resampling.repeat_of_fold[resampling.fold]
    return not is_constant_within(resampling.fold, in_repeat)


def _is_resampled(stat: Linearized) -> bool:
    """The bootstrap is too narrow over few clusters and too slow over many rows, but a plain function has no other."""
    is_small = isinstance(stat, RowsLinearized) and stat.subsets.sample.n_rows <= _MOST_ROWS_RESAMPLED
    return not stat.metric.has_standard_error or (stat.sampling.is_plain and is_small)


def _linearised(stat: Linearized) -> tuple[str, tuple[Reference, ...]]:
    """What the variance is called, and its sources. Only a mean needs no linearising."""
    variance, sources = _VARIANCES[stat.sampling.units[0]]
    is_mean = stat.trials is not None or stat.metric.interval in (*_MEANS, "mean")
    return variance, sources if is_mean and sources else (Reference.BINDER, *sources)


def _prediction_powered(stat: Linearized, compute: Compute) -> Published[Compute]:
    variance, sources = _linearised(stat)
    return Published(f"PPI++ with {variance}", (Reference.ANGELOPOULOS, *sources), compute)


def published_interval(stat: Linearized) -> Published[_Interval] | None:
    if unfit_design(stat):
        return None
    if is_over_folds(stat.resampling):
        return Published(folds.NAME, _CORRECTED_T, lambda stat, settings: tuple(_over_folds(stat, None, settings)[:3]))
    unit, is_plain = stat.sampling.units[0], stat.sampling.is_plain
    variance, sources = _linearised(stat)
    if stat.trials is not None:
        if is_plain:
            return Published("Wilson", (Reference.WILSON,), textbook.wilson)
        return Published(f"Korn-Graubard with {variance}", (Reference.KORN_GRAUBARD, *sources), textbook.korn_graubard)
    if isinstance(stat.metric, RatesMetric) and (scale := stat.metric.published_scale):
        title, paper = f"Wald on the {scale} scale", Reference.SIMEL if scale == "log" else Reference.MERCALDO
        if is_plain:
            return Published(title, (paper,), textbook.on_own_scale)
        return Published(f"{title} with {variance}", (paper, *sources), textbook.on_own_scale)
    if stat.metric.interval == "ppi":
        return _prediction_powered(stat, textbook.prediction_powered)
    if is_plain and stat.metric.interval == "mean":
        return Published("t", (Reference.STUDENT,), textbook.linearised_t)
    if is_plain and stat.metric.interval in _MEANS:
        return Published("t with Hall's transformation", (Reference.HALL,), textbook.hall)
    if is_plain and stat.is_two_class_auc:
        return Published(
            "DeLong on the logit scale", (Reference.DELONG, Reference.QIN_HOTILOVAC), textbook.logit_delong
        )
    if is_plain and stat.metric.interval_for(stat.tallies) == "f1":
        return Published("Wilson on TP/(TP+FP+FN)", (Reference.WILSON, Reference.LAM), textbook.wilson_for_f1)
    if _is_resampled(stat):
        return Published(f"BCa bootstrap over {unit}s", (Reference.EFRON, *_RESAMPLED[unit]), textbook.bca)
    return Published(f"t with {variance}", sources, textbook.linearised_t)


def published_test(stat: Linearized) -> Published[_Test] | None:
    if unfit_design(stat):
        return None
    if is_over_folds(stat.resampling):
        return Published(folds.NAME, _CORRECTED_T, lambda a, b, settings: tuple(_over_folds(a, b, settings)))
    unit, is_plain = stat.sampling.units[0], stat.sampling.is_plain
    if is_plain and stat.trials is not None and stat.metric.test == "mcnemar":
        return Published("McNemar's score test with Tango's interval", (Reference.TANGO,), textbook.tango)
    if is_plain and stat.is_two_class_auc:
        return Published("paired DeLong", (Reference.DELONG,), textbook.paired_delong)
    if stat.metric.interval == "ppi":
        return _prediction_powered(stat, textbook.paired_prediction_powered)
    if is_plain and stat.metric.interval in (*_MEANS, "mean") and not stat.metric.root:
        return Published("paired t", (Reference.STUDENT,), textbook.paired_t)
    if stat.metric.root or not _is_resampled(stat):
        variance, sources = _linearised(stat)
        return Published(f"paired t with {variance}", sources, textbook.paired_t)
    return Published(
        f"centred, unstudentised paired bootstrap over {unit}s",
        (Reference.HALL_WILSON, *_RESAMPLED[unit]),
        textbook.paired_bootstrap,
    )


def _over_folds(a: Linearized, b: Linearized | None, settings: Settings) -> Array:
    """An average over the classes of a fold that lacks some is another metric."""
    found = folds.corrected_t(a, settings.level, b)
    return np.where(folds.lack_a_class(a.from_rows), np.nan, found) if a.metric.is_averaged(a.task) else found


def _is_wide(low: Array, high: Array) -> Array:
    """Less is rounding, and a sample without spread does not show that the population has none."""
    return np.asarray(high - low > 1e-12 * np.maximum(np.abs(low), np.abs(high)))


def published_intervals(stat: Linearized, settings: Settings) -> Intervals:
    pooled = _pooled_value(stat)
    if (method := published_interval(stat)) is None:
        lacking = np.full_like(pooled, np.nan)
        return Intervals(pooled, lacking, lacking, NONE, dict.fromkeys(range(len(pooled)), _none_fits(stat)))
    value, low, high = method.compute(stat, settings)
    in_some_folds = (
        f"{NO_INTERVAL} {folds.NAME} needs a value, and every class, in each fold; the value is pooled over the folds"
    )
    notes = dict.fromkeys(np.flatnonzero(np.isnan(value)).tolist(), in_some_folds)
    low, high = np.where(_is_wide(low, high), np.clip([low, high], *stat.metric.bounds), np.nan)
    return Intervals(np.where(np.isnan(value), pooled, value), low, high, method.name, notes)


def published_differences(a: Linearized, b: Linearized, settings: Settings) -> Differences:
    of_a = _pooled_value(a)
    pooled = of_a - _pooled_value(b)
    if (method := published_test(a)) is None or unfit_design(b):
        lacking = np.full_like(pooled, np.nan)
        return Differences(pooled, lacking, lacking, lacking, NONE)
    value, low, high, p_value = method.compute(a, b, settings)
    low, high, p_value = np.where(_is_wide(low + of_a, high + of_a), [low, high, p_value], np.nan)
    return Differences(np.where(np.isnan(value), pooled, value), low, high, p_value, method.name)


def _pooled_value(stat: Linearized) -> Array:
    """The .632 rules' correction of a calibration is heldout's own."""
    is_published = isinstance(stat.metric.best, str) or stat.resampling.plan.corrects_optimism
    return point_values(stat) if is_published else stat.reported


def _none_fits(stat: Linearized) -> str:
    return f'{NO_INTERVAL} no published method fits {unfit_design(stat)}; intervals="auto" gives heldout\'s own'
