"""The interval of the calibration errors, which chance alone keeps above 0."""

import math
from typing import cast

import numpy as np

from heldout.arrays import Array, ratio
from heldout.inference.binomial import Ends
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized
from heldout.inference.quantiles import z_quantile
from heldout.metrics.networks import CalibrationError
from heldout.metrics.risks import CalibrationIndex

_BIAS_AT_NO_GAP = 2 / math.sqrt(math.pi)


def calibration_bias(stat: Linearized, inflation: Inflation) -> Array:
    """Each bin's term has a mean that is at least its bias, whatever its true gap, and is exact where it has none."""
    gaps, variances = cast(CalibrationError | CalibrationIndex, stat.metric).by_bin(stat.tallies)
    rows = np.repeat(ratio(stat.n, np.fmax(inflation.factor, 1)), stat.sampling.n_repeats)
    errors = np.sqrt(ratio(variances, rows[:, None]))
    by_bin = _BIAS_AT_NO_GAP * errors * np.exp(-(ratio(gaps, errors).clip(-40, 40) ** 2) / 2)
    return stat.sampling.over_repeats(np.nansum(by_bin, axis=-1))


def calibration_ends(stat: Linearized, value: Array, inflation: Inflation, level: float) -> Ends:
    """The value is never too low but by chance, so only the lower end moves by the bias. Mistakes may be unseen."""
    z = z_quantile(level)
    unseen = z**2 / (ratio(stat.n, inflation.of_unseen) + z**2)
    margin = np.sqrt(z**2 * stat.variance * inflation.factor + unseen**2)
    least, most = np.minimum(value, value - stat.bias), np.maximum(value, value - stat.bias)
    return least - calibration_bias(stat, inflation) - margin, most + margin
