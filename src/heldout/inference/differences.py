"""Paired comparisons of two models. An interval and its p-value always come from one method, so they agree."""

from collections.abc import Callable
from typing import Literal, NamedTuple, cast

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference import binomial, bootstrap, folds
from heldout.inference.bounded import delong_variance
from heldout.inference.calibration import calibration_bias
from heldout.inference.inflation import Inflation
from heldout.inference.intervals import method_name, point_values, reach_of_a_group
from heldout.inference.linearized import Linearized
from heldout.inference.means import SLIGHT_SKEW, informative_rows
from heldout.inference.permutation import swapped_differences
from heldout.inference.quantiles import t_over_z, t_quantile, two_sided_p
from heldout.inference.runs import n_runs, run_variance
from heldout.inference.sampling import refuse
from heldout.inference.settings import Settings
from heldout.inference.skewed import stretches
from heldout.metrics.base import PairedTest
from heldout.metrics.operating_points import OperatingPoint

_ROUNDING = 1e-13
TestName = Literal["auto", "mcnemar", "delong", "corrected-t", "permutation"]


class Differences(NamedTuple):
    """a minus b, for each subset. `error` is the standard error from the sampled units, if the method has one."""

    value: Array
    low: Array
    high: Array
    p_value: Array
    method: str
    error: Array | None = None


def differences(a: Linearized, b: Linearized, settings: Settings, test: TestName = "auto") -> Differences:
    if n_runs(b) > n_runs(a):  # the contrast is laid out as its first model is
        found = differences(b, a, settings, test)
        return found._replace(value=-found.value, low=-found.high, high=-found.low)
    found = _over_rows(a, b, settings, test)
    if (runs := run_variance(a, b)) is None:
        return found
    ends = found.value, found.low, found.high, settings.level
    low, high = runs.widened(*ends)
    p_value = np.where(np.isnan(low), np.nan, np.maximum(found.p_value, runs.p_value(*ends)))
    return found._replace(low=low, high=high, p_value=p_value)


def _over_rows(a: Linearized, b: Linearized, settings: Settings, test: TestName) -> Differences:
    with np.errstate(invalid="ignore"):  # two infinite values have no difference
        value = point_values(a) - point_values(b)
    level, total, seed = settings.level, settings.n_resamples, settings.seed
    if test == "corrected-t":
        mean, low, high, p_value = folds.named_corrected_t(a, level, b)
        return Differences(mean, low, high, p_value, folds.NAME)
    if test == "permutation":
        a.sampling.require_one_test_set(test)
        null = swapped_differences(a.from_rows, b.from_rows, total, seed)
        return against_null(value, null, level, f"permutation test over {a.sampling.units[0]}s")
    if test == "mcnemar":
        return _exact_mcnemar(a, b, value, level)
    if test == "delong":
        a.require_delong()
        variance = (a - b).variance
        variance = np.where(variance > 0, variance, 2 * a.mistake**2)
        return Differences(*wald(value, variance, np.inf, level), "paired DeLong")
    if a.metric.test != "bootstrap":
        inflation = (a - b).inflation(level)
        with np.errstate(invalid="ignore"):  # an infinite value has no slope, and so no test
            found = _by_influence(a, b, np.where(np.isinf(value), np.nan, value), inflation, level)
        reach = reach_of_a_group(a, inflation, level)
        low = np.where(value <= 0, np.minimum(found.low, -reach), found.low)
        high = np.where(value >= 0, np.maximum(found.high, reach), found.high)
        return found._replace(value=value, low=low, high=high)
    null = bootstrap.centred_differences(a, b, settings) * bootstrap.stretch(a, level)
    return against_null(value, null, level, method_name("paired bootstrap", a))


def wald(value: Array, variance: Array, df: Array | float, level: float) -> tuple[Array, Array, Array, Array]:
    """A difference, its two ends and its p-value."""
    half = t_quantile(level, df) * np.sqrt(variance)
    return value, value - half, value + half, np.where(value == 0, 1, two_sided_p(ratio(value, np.sqrt(variance)), df))


def _df_of_smallest_class(a: Linearized) -> Array:
    """Of those that occur."""
    return np.asarray(np.where(a.class_counts > 0, a.class_counts, np.inf).min(axis=0).clip(min=2) - 1)


def _rows_beyond_threshold(a: Linearized) -> Array:
    """The few rows that a fixed rate lets be wrong are all that shows how the threshold varies."""
    crossing, positive = cast(OperatingPoint, a.metric).formula, a.task.positive or 0
    rows = a.class_counts[positive if crossing.fixes_recall else 1 - positive]
    return np.asarray(rows * min(crossing.limit, 1 - crossing.limit)).clip(min=1)


class Wald(NamedTuple):
    """A test of the difference over its standard error.

    Attributes
    ----------
    one_row
        Roughly how far the metric moves if one prediction goes wrong.
    has_floor
        The models may differ on rows that the sample lacks, so the variance is at least that of two such rows.
    is_discrete
        The models differ on few rows, which are counted as McNemar's test does.
    is_skewed
        The side to which the rows' differences are skewed is stretched, beyond so much as is `slight`.
    n_fitted
        How many numbers were fitted to the rows, which makes their differences look smaller.
    bias
        How much too high a model's value is, if that can differ between equally good ones.
    """

    name: str
    one_row: Callable[[Linearized], Array] = lambda a: a.mistake
    df: Callable[[Linearized], Array | float] = lambda a: np.inf
    has_floor: Callable[[Linearized], bool] = lambda a: a.metric.needs.endswith(("labels", "scores"))
    is_discrete: bool = False
    is_skewed: bool = False
    slight: float = 0
    n_fitted: int = 1
    bias: Callable[[Linearized, Inflation], Array] | None = None


_OF_LABELS = Wald("paired z", is_discrete=True, is_skewed=True)
PAIRED_TESTS: dict[PairedTest, Wald] = {
    "mcnemar": _OF_LABELS,  # where the value is not a single proportion
    "z": _OF_LABELS,
    "z of counts": _OF_LABELS._replace(has_floor=lambda _: True),
    "delong": Wald("paired DeLong"),
    "t": Wald("skew-corrected paired t", lambda a: ratio(np.abs(a.reported), a.n), lambda a: a.n - 1, is_skewed=True),
    "t of values": Wald(
        "skew-corrected paired t", df=lambda a: a.n - 1, has_floor=lambda _: False, is_skewed=True, slight=SLIGHT_SKEW
    ),
    "t of gold": Wald(
        "PPI++ with a paired t",
        df=lambda a: informative_rows(a) - 3,
        has_floor=lambda _: True,
        is_skewed=True,
        slight=SLIGHT_SKEW,
        n_fitted=3,
    ),
    "debiased z": Wald("debiased paired z", bias=calibration_bias),
    "t by tail": Wald("paired t", df=_rows_beyond_threshold),
    "t by class": Wald("paired t", df=_df_of_smallest_class),
}


def _by_influence(a: Linearized, b: Linearized, value: Array, inflation: Inflation, level: float) -> Differences:
    """The metric's own test from `PAIRED_TESTS`, or McNemar's for a single proportion.

    Constant scores have an AUC of 0.5 on any rows, so against them the variance is a's own, which needs no pass over
    the rows. The bootstrap's rules are biased in ways that differ between models, so their gap counts as uncertainty.
    """
    contrast = a - b
    is_against_chance = a.is_two_class_auc and b.output.is_constant and a.sampling.is_plain
    has_own_variance = is_against_chance and (a.tallies.class_totals("rows") > 1).all()
    variance = delong_variance(a) if has_own_variance else contrast.variance
    gap = value - (a.reported - b.reported)
    has_whole_rows = a.metric.test == "mcnemar" and n_runs(a) == 1  # a row's mean over runs is not right or wrong
    if has_whole_rows and a.trials is not None and not np.nan_to_num(gap).any():
        only_a, only_b = discordant(value, variance, a.trials) / inflation.factor
        low, high, statistic = binomial.tango(only_a, only_b, a.trials / inflation.factor, level)
        name = method_name("McNemar's score test with Tango's interval", a)
        error = _without_t(np.sqrt(variance * inflation.factor), inflation, level)
        return Differences(value, low, high, _p_value(statistic, np.inf, inflation, level), name, error)
    test = PAIRED_TESTS[a.metric.test]
    variance = variance * inflation.factor + gap**2
    unseen = 2 * (test.one_row(a) * inflation.of_unseen) ** 2
    if test.is_discrete:  # about 0, as in McNemar's test
        variance = variance + ratio(value**2 * inflation.factor, a.n)
    rounding = (_ROUNDING * a.reported) ** 2
    variance = np.where(variance > (np.fmax(unseen, rounding) if test.has_floor(a) else rounding), variance, unseen)
    variance = np.where((variance == 0) & (value != 0), np.nan, variance)
    df = test.df(a)
    error = np.sqrt(variance * (1 + ratio(test.n_fitted, df)))
    down, up = stretches(contrast, inflation, test.slight) if test.is_skewed else (1, 1)
    if test.is_discrete:  # more rows may differ than did, but the test about 0 needs no stretch
        down, up = np.where(value < 0, down, 1), np.where(value > 0, up, 1)
    half = t_quantile(level, df) * error
    centre = value if test.bias is None else value - test.bias(a, inflation) + test.bias(b, inflation)
    least, most = np.minimum(value, centre), np.maximum(value, centre)
    nearest = np.clip(0, least, most)
    statistic = np.where(nearest == 0, 0, ratio(nearest, error * np.where(value > 0, down, up)))
    p_value = np.where(np.isfinite(half), _p_value(statistic, df, inflation, level), np.nan)
    name, error = method_name(test.name, a), _without_t(error, inflation, level)
    return Differences(value, least - half * down, most + half * up, p_value, name, error)


def _without_t(error: Array, inflation: Inflation, level: float) -> Array:
    """The factor also allowed for few clusters, which is no part of the variance."""
    return ratio(error, t_over_z(level, inflation.df))


def _p_value(statistic: Array, df: Array | float, inflation: Inflation, level: float) -> Array:
    """The factor allowed for few clusters at this level only, so the tail is read from their own t distribution."""
    of_clusters = two_sided_p(statistic * ratio(t_quantile(level, inflation.df), t_quantile(level, df)), inflation.df)
    return np.where(np.isinf(inflation.df), two_sided_p(statistic, df), of_clusters)


def discordant(difference: Array, variance: Array, rows: Array) -> Array:
    """The rows that only a, and only b, gets: all that the mean and variance of a paired difference depend on."""
    total, gap = variance * rows**2 + difference**2 * rows, difference * rows
    return np.maximum([total + gap, total - gap], 0) / 2


def _exact_mcnemar(a: Linearized, b: Linearized, value: Array, level: float) -> Differences:
    """Tango's interval is widened to the exact one for the discordant rows, to hold 0 whenever the exact test does."""
    a.sampling.require_plain("mcnemar")
    if a.metric.test != "mcnemar" or (rows := a.trials) is None:
        raise refuse("mcnemar", f"it is for accuracy, recall or specificity, not for this {a.metric.name}")
    only_a, only_b = discordant(value, (a - b).variance, rows).round()
    low, high, _ = binomial.tango(only_a, only_b, rows, level)
    differing = only_a + only_b
    shares_of_a = np.array(binomial.clopper_pearson(ratio(only_a, differing), differing, level))
    least, most = (2 * shares_of_a - 1) * differing / rows
    p_value = binomial.exact_mcnemar(only_a, only_b)
    return Differences(value, np.fmin(low, least), np.fmax(high, most), p_value, "exact McNemar")


def against_null(value: Array, null: Array, level: float, method: str) -> Differences:
    """From draws of the difference that chance alone would give."""
    sizes = np.sort(np.abs(null), axis=0) * (1 + 1e-12)
    count = (~np.isnan(sizes)).sum(axis=0)
    p_value = (1 + (sizes >= np.abs(value)).sum(axis=0)) / (1 + count)
    allowed = np.ceil(np.round((1 - level) * (1 + count), 9)).astype(int) - 1
    critical = np.take_along_axis(sizes, (count - allowed.clip(min=1))[None], axis=0)[0]
    half = np.where(allowed > 0, critical, np.inf)
    p_value = np.where(np.isfinite(value), p_value, np.nan)
    return Differences(value, value - half, value + half, p_value, method)


def holm(p_values: Array) -> Array:
    """Holm's adjustment. Undefined p-values stay so, and do not count as tests."""
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * remaining))
    return adjusted
