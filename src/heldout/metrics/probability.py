"""Metrics of predicted probabilities."""

from functools import partial

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics.declare import metric
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked
from heldout.metrics.tallies.sums import Sums

_NEWTON_STEPS = 60
_TINIEST = float(np.finfo(np.float64).eps)


def _chance_of_truth(entries: Entries) -> Array:
    """The probability that each entry gave to its true class."""
    assert entries.scores is not None
    if entries.positive is None:
        return np.asarray(entries.scores[np.arange(len(entries)), entries.truth], dtype=np.float64)
    chance = np.subtract(entries.truth != entries.positive, entries.scores, dtype=np.float64)
    return np.asarray(np.abs(chance, out=chance))


def surprise(chance: Array, precision: np.dtype[np.generic]) -> Array:
    """−log(chance), clipped as scikit-learn does, at the precision of the scores."""
    tiniest = float(np.finfo(precision.name).eps)
    clipped = np.clip(chance, tiniest, 1 - tiniest)
    return np.asarray(np.negative(np.log(clipped, out=clipped), out=clipped))


def _surprise(entries: Entries) -> Array:
    assert entries.scores is not None
    return surprise(_chance_of_truth(entries), entries.scores.dtype)


def _squared_miss(entries: Entries) -> Array:
    chance = _chance_of_truth(entries)
    if entries.positive is not None:
        return np.asarray(np.square(np.subtract(1, chance, out=chance), out=chance))
    assert entries.scores is not None
    others = np.einsum("ij,ij->i", entries.scores, entries.scores, dtype=np.float64) - chance**2
    return np.asarray((1 - chance) ** 2 + others.clip(min=0))


@metric(Sums(_surprise), best="low", bounds=(0, np.inf), needs="probabilities", interval="log loss")
def log_loss(mean: Array) -> Array:
    """Mean of −ln(probability given to the true class)."""
    return mean


@metric(Sums(_squared_miss), best="low", bounds=(0, 2), needs="probabilities", interval="brier")
def brier(mean: Array) -> Array:
    """Mean squared error of the probability. Beyond two classes it is summed over them, and reaches 2."""
    return mean


class _Recalibration:
    """A logistic regression of the truth on logit(score) in each block, by Newton's method."""

    def __init__(self, r: Ranked, fit_slope: bool) -> None:
        assert r.score is not None
        chance = np.clip(r.score.astype(np.float64), _TINIEST, 1 - _TINIEST)
        self.r, self.fit_slope, self.logit = r, fit_slope, np.log(chance) - np.log1p(-chance)
        # Starting from a flat line, and limiting each step, keeps overconfident scores from derailing the search.
        self.intercept = np.zeros_like(r.positives)
        self.slope = self.intercept + (not fit_slope)
        for _ in range(_NEWTON_STEPS):
            self._linearise()
            residual = r.pos - (r.pos + r.neg) * self.fitted
            step = ratio(r.total(residual * self.centred), self.spread) if fit_slope else 0 * self.slope
            shift = ratio(r.total(residual), self.curvature).clip(-3, 3) - step * self.centre
            self.intercept, self.slope = self.intercept + shift, self.slope + step
            moving = np.abs(shift) + np.abs(step) > 1e-10 * (1 + np.abs(self.slope))
            if not moving.any():
                break
        self.intercept[moving] = self.slope[moving] = np.nan

    def _linearise(self) -> None:
        r = self.r
        self.fitted = 0.5 + 0.5 * np.tanh((r.per_cell(self.intercept) + r.per_cell(self.slope) * self.logit) / 2)
        weight = (r.pos + r.neg) * self.fitted * (1 - self.fitted)
        self.curvature = r.total(weight)
        self.centre = ratio(r.total(weight * self.logit), self.curvature)
        self.centred = self.logit - r.per_cell(self.centre)
        spread = r.total(weight * self.centred**2)
        self.spread = np.where(spread > 1e-20 * self.curvature, spread, 0)

    def slopes(self) -> tuple[Array, Array]:
        per_cell = self.r.per_cell
        lever = ratio(self.centred, per_cell(self.spread)) if self.fit_slope else ratio(1, per_cell(self.curvature))
        return lever * (1 - self.fitted), -lever * self.fitted


def _calibration_slopes(fit_slope: bool, r: Ranked) -> tuple[Array, Array]:
    return _Recalibration(r, fit_slope).slopes()


@metric(
    Ranked,
    best=1.0,
    needs="probabilities",
    every_score=True,
    slopes=partial(_calibration_slopes, True),
    undefined="the probabilities are constant, or separate the classes perfectly",
)
def calibration_slope(r: Ranked) -> Array:
    """Slope of the truth on logit(probability). Under 1, the probabilities are too extreme."""
    return _Recalibration(r, fit_slope=True).slope


@metric(Ranked, best=0.0, needs="probabilities", every_score=True, slopes=partial(_calibration_slopes, False))
def calibration_intercept(r: Ranked) -> Array:
    """Intercept of the same regression with its slope held at 1. Under 0, the probabilities are too high."""
    return _Recalibration(r, fit_slope=False).intercept
