"""Metrics of predicted probabilities."""

from dataclasses import replace
from functools import partial

import numpy as np

from heldout.arrays import Array, ratio
from heldout.blocks import row_by_row
from heldout.metrics.plain import of_scores
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.spline import expit
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked, Slopes

__all__ = ["brier", "calibration_intercept", "calibration_slope", "log_loss"]

_NEWTON_STEPS, _COARSE_CELLS = 60, 5000


def _chance_of_truth(entries: Entries) -> Array:
    """The probability that each entry gave to its true class."""
    scores, positive = np.asarray(entries.scores), entries.task.positive
    if positive is None:
        return np.asarray(scores[np.arange(len(entries)), entries.truth], dtype=np.float64)
    chance = np.subtract(entries.truth != positive, scores, dtype=np.float64)
    return np.asarray(np.abs(chance, out=chance))


def _minus_log(chance: Array, precision: np.dtype[np.generic]) -> Array:
    """−log(chance), clipped as scikit-learn does, at the precision of the scores."""
    tiniest = float(np.finfo(precision.name).eps)
    clipped = np.clip(chance, tiniest, 1 - tiniest)
    return np.asarray(np.negative(np.log(clipped, out=clipped), out=clipped))


def _surprise(entries: Entries) -> Array:
    if (log_odds := entries.log_odds) is not None:
        is_other_class = entries.task.positive is not None and entries.truth != entries.task.positive
        return np.asarray(np.logaddexp(0, np.where(is_other_class, log_odds, -log_odds)))
    return _minus_log(_chance_of_truth(entries), np.asarray(entries.scores).dtype)


def _squared_miss(entries: Entries) -> Array:
    chance = _chance_of_truth(entries)
    if entries.task.positive is not None:
        return np.square(np.subtract(1, chance, out=chance), out=chance)
    assert entries.scores is not None
    others = np.einsum("ij,ij->i", entries.scores, entries.scores, dtype=np.float64) - chance**2
    return np.asarray((1 - chance) ** 2 + others.clip(min=0))


def _pairings(entries: Entries, share: Array) -> tuple[Array, Array]:
    """Each entry's probability of each class, and the classes' shares of the truth."""
    scores, task = np.asarray(entries.scores), entries.task
    if task.positive is not None:
        scores = np.column_stack([1 - scores, scores] if task.positive else [scores, 1 - scores])
    return scores, np.bincount(entries.truth, share, len(task.classes))


def _chance_log_loss(entries: Entries, share: Array) -> float:
    matrix, class_shares = _pairings(entries, share)
    return float(share @ _minus_log(matrix, matrix.dtype) @ class_shares)


def _chance_brier(entries: Entries, share: Array) -> float:
    matrix, class_shares = _pairings(entries, share)
    summed = 1 + share @ (matrix**2).sum(axis=1) - 2 * share @ matrix @ class_shares
    return float(summed if entries.task.positive is None else summed / 2)


_LOSS = SumsMetric(needs="probabilities", best="low", bounds=(0, np.inf))


@of_scores(
    replace(
        _LOSS,
        terms=(_surprise,),
        interval="log loss",
        no_information=_chance_log_loss,
        title="log loss",
        meaning="penalty for confident mistakes; 0 is best",
    )
)
def log_loss(mean: Array) -> Array:
    """Mean of −ln(probability given to the true class).

    Notes
    -----
    log loss = −Σ ln(p) / n, where p is the probability that a row gave to its true class. It is also called
    cross-entropy. Lower is better, and 0 is perfect. p is kept from 0 and 1 by the machine epsilon of the
    scores' type, so a certain mistake costs about 36 in float64. It needs probabilities, and takes no
    `average`.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.
    The upper end is raised to allow for one confident mistake that the sample may lack.

    References
    ----------
    .. [1] Gneiting, T. and Raftery, A. E. (2007). Strictly proper scoring rules, prediction, and estimation.
       Journal of the American Statistical Association 102(477), 359-378.

    Examples
    --------
    >>> from heldout import metrics
    >>> round(metrics.log_loss([1, 0], [0.5, 0.75]), 4)  # (ln 2 + ln 4) / 2
    1.0397
    """
    return mean


_BRIER = replace(_LOSS, terms=(_squared_miss,), bounds=(0, 2), interval="brier")


@of_scores(
    replace(_BRIER, title="Brier score", no_information=_chance_brier, meaning="error of probabilities; 0 is best")
)
def brier(mean: Array) -> Array:
    """Mean squared error of the probability. Beyond two classes it is summed over them, and reaches 2.

    Notes
    -----
    For two classes it is Σ (p − y)² / n, where p is the probability of the positive class and y is 1 or 0, so
    it lies from 0 to 1. Beyond two, each row's squares are summed over all classes, as Brier defined it. Lower
    is better. It needs probabilities, and takes no `average`.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.

    References
    ----------
    .. [1] Brier, G. W. (1950). Verification of forecasts expressed in terms of probability. Monthly Weather
       Review 78(1), 1-3.
    .. [2] Gneiting, T. and Raftery, A. E. (2007). Strictly proper scoring rules, prediction, and estimation.
       Journal of the American Statistical Association 102(477), 359-378.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.brier([1, 0], [0.5, 0.25])  # (0.5² + 0.25²) / 2
    0.15625
    """
    return mean


class _Recalibration:
    """A logistic regression of the truth on logit(score) in each block, by Newton's method.

    Starting from a flat line, and limiting each step, keeps overconfident scores from derailing the search.
    """

    def __init__(self, r: Ranked, fit_slope: bool) -> None:
        tiniest = np.finfo(float).eps
        chance = np.clip(r.scores.astype(np.float64), tiniest, 1 - tiniest)
        self.logit = row_by_row(lambda block: np.log(block / (1 - block)), chance)
        self.intercept = np.zeros_like(r.positives)
        self.slope = np.full_like(self.intercept, 0 if fit_slope else 1)
        if r.block is None and r.pos.shape[0] > 10 * _COARSE_CELLS and r.pos.ndim == 1:
            coarse = _Recalibration(_coarse(r), fit_slope)
            if np.isfinite(coarse.intercept + coarse.slope).all():
                self.intercept, self.slope = coarse.intercept, coarse.slope
        whole = r.pos + r.neg
        for _ in range(_NEWTON_STEPS):
            self._linearise(r, whole)
            residual = r.pos - whole * self.fitted
            step = ratio(r.total(residual * self.centred), self.spread) if fit_slope else 0.0
            shift = ratio(r.total(residual), self.curvature).clip(-3, 3) - step * self.centre
            self.intercept, self.slope = self.intercept + shift, self.slope + step
            moving = np.abs(shift) + np.abs(step) > 1e-10 * (1 + np.abs(self.slope))
            if not moving.any():
                break
        self.intercept[moving] = self.slope[moving] = np.nan

    def _linearise(self, r: Ranked, whole: Array) -> None:
        log_odds = r.per_cell(self.intercept) + r.per_cell(self.slope) * self.logit
        self.fitted = row_by_row(expit, log_odds)
        weight = whole * self.fitted * (1 - self.fitted)
        self.curvature = r.total(weight)
        self.centre = ratio(r.total(weight * self.logit), self.curvature)
        self.centred = self.logit - r.per_cell(self.centre)
        spread = r.total(weight * self.centred**2)
        self.spread = np.where(spread > 1e-20 * self.curvature, spread, 0)


def _coarse(r: Ranked) -> Ranked:
    """Runs of cells at their middle score. A fit to them leaves few steps for the fit to all."""
    edges = np.linspace(0, len(r.pos), _COARSE_CELLS + 1).astype(np.intp)
    pos, neg = (np.add.reduceat(weight, edges[:-1]) for weight in (r.pos, r.neg))
    return Ranked(pos, neg, r.scores[(edges[:-1] + edges[1:]) // 2])


def _calibration_slopes(r: Ranked, fit_slope: bool = True) -> Slopes:
    fit = _Recalibration(r, fit_slope)
    rise, run = (fit.centred, fit.spread) if fit_slope else (1, fit.curvature)
    lever = ratio(rise, r.per_cell(run))
    return lever * (1 - fit.fitted), -lever * fit.fitted


_CALIBRATION = RankedMetric(slopes=_calibration_slopes, needs="probabilities", best=1.0, every_score=True)


@of_scores(
    replace(
        _CALIBRATION,
        undefined="the probabilities are constant, or separate the classes perfectly",
        title="calibration slope",
        meaning="1 is ideal; under 1 is overconfident",
    )
)
def calibration_slope(r: Ranked) -> Array:
    """Slope of the truth on logit(probability). Under 1, the probabilities are too extreme.

    Notes
    -----
    It is b in the logistic regression logit P(y = 1) = a + b·logit(p), fitted by maximum likelihood, where
    logit(p) = ln(p / (1 − p)). The ideal is 1. Over 1, the probabilities are too timid. It is undefined if the
    rows hold only one class, or if the probabilities are constant or separate the classes perfectly.

    Beyond two classes, it is the mean over each class against the rest. It needs probabilities, and takes no
    `average`.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.
    The better model is the one closer to 1.

    References
    ----------
    .. [1] Cox, D. R. (1958). Two further applications of a model for binary regression. Biometrika 45(3-4),
       562-565.
    .. [2] Van Calster, B., McLernon, D. J., van Smeden, M., Wynants, L. and Steyerberg, E. W. (2019).
       Calibration: the Achilles heel of predictive analytics. BMC Medicine 17, 230.

    Examples
    --------
    >>> from heldout import metrics
    >>> truth = [1, 0, 0, 0, 1, 1, 1, 0]  # odds of 1/3 and 3, where the model says 1/9 and 9
    >>> round(metrics.calibration_slope(truth, [0.1] * 4 + [0.9] * 4), 4)  # ln 3 / ln 9
    0.5
    """
    return _Recalibration(r, fit_slope=True).slope


@of_scores(
    replace(
        _CALIBRATION,
        slopes=partial(_calibration_slopes, fit_slope=False),
        best=0.0,
        title="calibration intercept",
        meaning="0 is ideal; under 0, risks are too high",
    )
)
def calibration_intercept(r: Ranked) -> Array:
    """Intercept of the same regression with its slope held at 1. Under 0, the probabilities are too high.

    Notes
    -----
    It is a in the logistic regression logit P(y = 1) = a + logit(p), fitted by maximum likelihood, where
    logit(p) = ln(p / (1 − p)). That is the regression of `calibration_slope` with the slope fixed, and is also
    called calibration-in-the-large. The ideal is 0. Over 0, the probabilities are too low. It is undefined if
    the rows hold only one class.

    Beyond two classes, it is the mean over each class against the rest. It needs probabilities, and takes no
    `average`.

    In an `Evaluation`, it gets a skew-corrected t interval by default, and models are compared by a paired t test.
    The better model is the one closer to 0.

    References
    ----------
    .. [1] Cox, D. R. (1958). Two further applications of a model for binary regression. Biometrika 45(3-4),
       562-565.
    .. [2] Van Calster, B., McLernon, D. J., van Smeden, M., Wynants, L. and Steyerberg, E. W. (2019).
       Calibration: the Achilles heel of predictive analytics. BMC Medicine 17, 230.

    Examples
    --------
    >>> from heldout import metrics
    >>> round(metrics.calibration_intercept([1, 0], [0.8, 0.8]), 4)  # logit(0.5) − logit(0.8) = −ln 4
    -1.3863
    """
    return _Recalibration(r, fit_slope=False).intercept
