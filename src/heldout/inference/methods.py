"""The default interval of each kind of metric: its textbook form, with the counts divided by the inflation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference import skewed
from heldout.inference.binomial import Ends, guarded_wilson, wilson
from heldout.inference.bounded import bounded_ends
from heldout.inference.calibration import calibration_ends
from heldout.inference.counts import benefit_ends, count_ends
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.means import corrected_ends, mean_ends
from heldout.inference.rates import operating_point_ends
from heldout.metrics.base import IntervalKind


def _of_trials(share: Array, trials: Array, inflation: Inflation, level: float) -> Ends:
    """No end is nearer its bound than that of a perfect score, which cannot say how heavy a wrong row would be."""
    low, high = guarded_wilson(share, ratio(trials, inflation.factor), level)
    _, unseen = wilson(np.zeros_like(share), ratio(trials, inflation.of_unseen), level)
    return np.minimum(low, 1 - unseen), np.maximum(high, unseen)


def _proportion(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    return _of_trials(value, np.asarray(stat.trials), inflation, level)


def f1_trials(stat: Linearized) -> Array:
    c = stat.tallies.confusion.margins
    return stat.counts((c.actual + c.fp)[..., stat.task.positive])


def _f1(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """F1 is a rising function of the proportion TP / (TP + FP + FN)."""
    low, high = _of_trials(value / (2 - value), f1_trials(stat), inflation, level)
    return 2 * low / (1 + low), 2 * high / (1 + high)


class Method(NamedTuple):
    """A default interval.

    Attributes
    ----------
    ends
        Around a value, given the inflation and the level. The bootstrap has none, as it reads resamples, and
        nor has a metric of two rates, which reads their intervals.
    construction
        What a paper must call it, if it is heldout's own.
    """

    name: str
    ends: Callable[[Linearized, Array, Inflation, float], Ends] | None
    construction: str | None = None


_BOUNDED, _LOG_T, _DEBIASED = "extended Wilson", "skew-corrected t", "debiased z"
_JOINT, _OF_A_COUNT = "two-rate score", "extended Poisson score"
_MOVER = "MOVER on two Wilson intervals"
METHODS: dict[IntervalKind, Method] = {
    "proportion": Method("Wilson", _proportion),
    "f1": Method("Wilson on TP/(TP+FP+FN)", _f1),
    "confusion": Method(_BOUNDED, bounded_ends, _BOUNDED),
    "auc": Method(_BOUNDED, bounded_ends, _BOUNDED),
    "over positives": Method(_BOUNDED, bounded_ends, _BOUNDED),
    "loss": Method(_LOG_T, skewed.loss_ends, _LOG_T),
    "ratio": Method(_LOG_T, skewed.ratio_ends, _LOG_T),
    "pinball": Method(_LOG_T, skewed.pinball_ends, _LOG_T),
    "r2": Method(_LOG_T, skewed.r2_ends, _LOG_T),
    "brier": Method(_LOG_T, skewed.brier_ends, _LOG_T),
    "log loss": Method(_LOG_T, skewed.log_loss_ends, _LOG_T),
    "normal": Method(_LOG_T, skewed.smooth_ends, _LOG_T),
    "mean": Method(_LOG_T, mean_ends, _LOG_T),
    "ppi": Method(f"PPI++ with a {_LOG_T}", corrected_ends, _LOG_T),
    "ece": Method(_DEBIASED, calibration_ends, _DEBIASED),
    "rates": Method(_MOVER, None),
    "operating point": Method(_JOINT, operating_point_ends, _JOINT),
    "benefit": Method(_MOVER, benefit_ends),
    "count": Method(_OF_A_COUNT, count_ends, _OF_A_COUNT),
    "bootstrap": Method("percentile bootstrap", None),
}


def default_method(stat: Linearized) -> Method:
    return METHODS[stat.metric.interval_for(stat.tallies)]
