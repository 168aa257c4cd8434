"""A learning curve: the same test rows, after fits to growing parts of each training set."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from heldout.analysis.diagnosis.refitting import refits_of, saved_diagnosis
from heldout.analysis.findings import CurvePoint, LearningCurve
from heldout.analysis.study import Study
from heldout.data.output import Output
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.inference.estimates import chosen_differences, estimates
from heldout.inference.learning import with_luck_of_fits
from heldout.inference.linearized import RowsLinearized, linearize
from heldout.inference.settings import Settings
from heldout.metrics.base import Metric
from heldout.plans.base import require_size
from heldout.words import quoted

if TYPE_CHECKING:
    from heldout.fitting.refits import Refits

RISING, FALLING, FLAT, UNCLEAR = "rising", "falling", "flat", "unclear"
SMALL_GAIN = 0.05
"""As a share of what there is to gain. A curve is flat only if doubling the rows surely gained less."""
_SHARES = (0.1, 0.25, 0.5, 0.75)
_FEWEST_ROWS = 10


def learning_curve(
    study: Study, metric: Metric, model: str, sizes: Sequence[float] | None = None, segment: int | None = None
) -> LearningCurve:
    if sizes is None and segment is None and (saved := saved_diagnosis(study, metric, model).learning_curve):
        return saved
    key = learning_curve, metric, model, repr(sizes), segment
    return study.memo(key, lambda: _fitted_curve(study, metric, model, sizes, segment))


def _fitted_curve(
    study: Study, metric: Metric, model: str, sizes: Sequence[float] | None, segment: int | None
) -> LearningCurve:
    refits, settings = refits_of(study, metric, model), study.settings
    if refits.learner.is_fixed:
        raise InputError(f"{quoted(model)} is never refitted, so it has no learning curve.")
    subsets, most = refits.subsets.cut(segment), refits.mean_train_size
    whole, notes = linearize(metric, subsets, refits.whole_output), list[str]()
    shrunk = _shrunk_outputs(refits, _shares(sizes, most), notes)
    by_size = {round(n): linearize(metric, subsets, output) for n, output in shrunk if round(n) < round(most)}
    if not by_size:
        raise InputError(" ".join(["No smaller training set could be fitted, so there is no curve.", *notes[-1:]]))
    if not refits.has_own_splits:
        notes.append(f"The curve is from {subsets.resampling.plan.description}, which takes far fewer fits.")
    points = [CurvePoint(n_train, _of_shrunk(stat, whole, settings)) for n_train, stat in by_size.items()]
    points.append(CurvePoint(round(most), estimates(whole, settings)[0]))
    half = min(by_size, key=lambda n_train: abs(math.log(2 * n_train / most)))
    gain = _gain(whole, by_size[half], settings)
    outlook = _outlook(gain, metric, points[-1].estimate.value, math.log2(most / half))
    return LearningCurve(points, list(by_size).index(half), gain, outlook, notes)


def _shrunk_outputs(refits: "Refits", shares: list[float], notes: list[str]) -> list[tuple[float, Output]]:
    """A model may fail on very few rows. The smallest share is then left out, with a note."""
    for first, share in enumerate(shares):
        try:
            return refits.shrunk_outputs(shares[first:])
        except InputError as error:
            notes.append(f"There is no point at {share:.0%} of the training rows. {error}")
    return []


def _shares(sizes: Sequence[float] | None, most: float) -> list[float]:
    """Below 1, and rising."""
    if sizes is None:
        return [share for share in _SHARES if share * most >= _FEWEST_ROWS] or [0.5]
    if not np.iterable(sizes) or isinstance(sizes, str):
        raise InputError(
            f"sizes must list shares or numbers of training rows, such as [0.2, 0.5], but it is {sizes!r}."
        )
    sizes = [size for size in sizes if size != 1]
    for size in sizes:
        require_size("Each of sizes", size)
        if size > math.ceil(most):
            raise InputError(f"A training set has about {most:,.0f} rows, so none can have {size:,}.")
    return sorted({share for size in sizes if (share := size if size < 1 else size / most) < 1})


def _of_shrunk(shrunk: RowsLinearized, whole: RowsLinearized, settings: Settings) -> Estimate:
    (estimate,) = estimates(shrunk, settings)
    if settings.is_published:
        return estimate
    wider, (least, most) = with_luck_of_fits(estimate, shrunk, whole), shrunk.metric.bounds
    return replace(wider, low=max(wider.low, least), high=min(wider.high, most))


def _gain(whole: RowsLinearized, shrunk: RowsLinearized, settings: Settings) -> Estimate:
    """Above 0 if the whole training sets do better."""
    a, b = (whole, shrunk) if whole.metric.best == "high" else (shrunk, whole)
    found = chosen_differences(a, b, settings)
    value, low, high = np.ravel([found.value, found.low, found.high]).tolist()
    gain = Estimate(value, low, high, settings.level, found.method, int(whole.sampling.n_rows[0]))
    return gain if settings.is_published else with_luck_of_fits(gain, shrunk, whole)


def _outlook(gain: Estimate, metric: Metric, value: float, doublings: float) -> str:
    if gain.high < 0:
        return FALLING
    best = metric.bounds[metric.best == "high"]
    to_gain = abs(best - value) if math.isfinite(best) else abs(value)
    if gain.high <= SMALL_GAIN * to_gain * doublings or to_gain == gain.value == 0:
        return FLAT
    return RISING if gain.low > 0 else UNCLEAR
