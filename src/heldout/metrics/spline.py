"""A smooth calibration curve: the logistic regression of the truth on a restricted cubic spline of logit(score)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from heldout import special
from heldout.arrays import Array, ratio
from heldout.metrics.tallies.ranked import Ranked

_MOST_CELLS, _MOST_KNOTS = 2000, 15
_LEAST_CHANCE = 1e-12
_NEWTON_STEPS, _HALVINGS = 60, 30
_RIDGE = 1e-12  # for each unit of weight, which keeps the fit finite where the classes are separated


def expit(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(np.minimum(-log_odds, 700))))


def quantiles(rising: Array, weight: Array, shares: Array) -> Array:
    """The first values at which the running weight reaches each share of the whole."""
    running = np.cumsum(weight)
    return np.asarray(rising[np.searchsorted(running, shares * running[-1] * (1 - 1e-12))])


@dataclass(frozen=True)
class Risks:
    """The weight of positives and negatives at each predicted probability, from the lowest up.

    Attributes
    ----------
    limits
        Predictions of 0 and 1 have no logit, so they count as halfway to the nearest other one.
    """

    chance: Array
    logit: Array
    pos: Array
    neg: Array
    limits: tuple[float, float]

    @classmethod
    def of(cls, r: Ranked) -> Self:
        """From one block's occupied cells."""
        chance = r.scores[::-1].astype(np.float64)
        inner = chance[np.searchsorted(chance, 0, side="right") : np.searchsorted(chance, 1)]
        least, most = (inner[0], inner[-1]) if len(inner) else (0.5, 0.5)
        limits = max(least / 2, _LEAST_CHANCE), min((1 + most) / 2, 1 - _LEAST_CHANCE)
        return cls(chance, _logit(chance, limits), r.pos[::-1], r.neg[::-1], limits)

    @property
    def weight(self) -> Array:
        return np.asarray(self.pos + self.neg)

    def logit_of(self, chance: Array) -> Array:
        return _logit(chance, self.limits)

    def of_rows(self, rows: float) -> Self:
        """With weights that add up to so many rows."""
        scale = rows / self.weight.sum()
        return replace(self, pos=self.pos * scale, neg=self.neg * scale)

    def pooled(self) -> "Risks":
        """Narrow cells at their mean logit, so that a fit takes as long for millions of rows as for thousands."""
        logit, half = self.logit, _MOST_CELLS // 2
        if len(logit) <= _MOST_CELLS:
            return self
        evenly_spaced = np.searchsorted(logit, np.linspace(logit[0], logit[-1], half, endpoint=False))
        starts = np.union1d(evenly_spaced, np.arange(half) * len(logit) // half)
        pos, neg, weight = np.add.reduceat(self.pos, starts), np.add.reduceat(self.neg, starts), self.weight
        chance, logit = (np.add.reduceat(weight * each, starts) / (pos + neg) for each in (self.chance, logit))
        return Risks(chance, logit, pos, neg, self.limits)


def _logit(chance: Array, limits: tuple[float, float]) -> Array:
    chance = np.clip(chance.astype(np.float64, copy=False), *limits)
    return np.asarray(np.log(chance / (1 - chance)))


class Spline:
    """The maximum likelihood fit. Two knots give a straight line, and one a constant.

    Attributes
    ----------
    heights
        The log odds at the knots, which are the coefficients.
    covariance
        Theirs, if each unit of weight is an independent row.
    """

    def __init__(self, risks: Risks, knots: Array) -> None:
        self.knots = np.unique(knots)
        self._to_heights = np.linalg.inv(_truncated_powers(self.knots, self.knots))
        basis, weight = self.basis(risks.logit), risks.weight
        total = weight.sum()
        ridge, identity = _RIDGE * total, np.eye(len(self.knots))

        def loss(heights: Array) -> float:
            log_odds = basis @ heights
            return float(weight @ np.logaddexp(0, log_odds) - risks.pos @ log_odds + ridge * heights @ heights / 2)

        heights = np.full(len(self.knots), np.log((risks.pos.sum() + ridge) / (risks.neg.sum() + ridge)))
        least = loss(heights)
        for _ in range(_NEWTON_STEPS):
            fitted = expit(basis @ heights)
            self.covariance = np.linalg.pinv((basis.T * (weight * fitted * (1 - fitted))) @ basis + ridge * identity)
            slope = basis.T @ (risks.pos - weight * fitted) - ridge * heights
            step = self.covariance @ slope
            if step @ slope < 1e-13 * total:
                heights = heights + step
                break
            for _ in range(_HALVINGS):
                if (lower := loss(heights + step)) <= least:
                    heights, least = heights + step, lower
                    break
                step /= 2
        self.heights = heights

    def basis(self, logit: Array) -> Array:
        return np.asarray(_truncated_powers(logit, self.knots) @ self._to_heights)

    def log_odds(self, logit: Array) -> Array:
        return np.asarray(self.basis(logit) @ self.heights)

    def variance(self, logit: Array) -> Array:
        """That of the log odds."""
        basis = self.basis(logit)
        return np.asarray(((basis @ self.covariance) * basis).sum(axis=-1).clip(min=0))


def fitting_knots(risks: Risks) -> Array:
    """Where both classes occur, and more of them as such rows grow, so that the bias stays inside the band."""
    fitted = expit(Spline(risks, risks.logit[[0, -1]]).log_odds(risks.logit))
    information = risks.weight * fitted * (1 - fitted)
    total = information.sum()
    count = min(round(1.6 * total**0.22), _MOST_KNOTS)
    if count < 3:
        return risks.logit[[0, -1]]
    outermost = special.ndtri(min(3 / total, 0.1))
    knots = quantiles(risks.logit, information, special.ndtr(np.linspace(outermost, -outermost, count)))
    return knots if knots[0] < knots[-1] else risks.logit[[0, -1]]


def _truncated_powers(logit: Array, knots: Array) -> Array:
    """Cubic between the knots and straight beyond them (Harrell, 2015, section 2.4.5)."""
    if len(knots) == 1:
        return np.ones((len(logit), 1))
    x, knots = ((values - knots[0]) / (knots[-1] - knots[0]) for values in (logit, knots))
    beyond = (np.minimum(x, 1)[:, None] - knots[:-1]).clip(min=0)
    cubes = ratio(beyond**2 * (beyond + 3 * (x - 1).clip(min=0)[:, None]), 1 - knots[:-1])
    return np.column_stack([np.ones_like(x), x, cubes[:, :-1] - cubes[:, -1:]])
