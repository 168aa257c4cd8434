"""How far predicted risks are from the truth: in all, and along the calibration curve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics.base import Metric
from heldout.metrics.plain import of_scores
from heldout.metrics.spline import Risks, Spline, expit, fitting_knots, quantiles
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import Entries, Tallies
from heldout.metrics.tallies.ranked import Ranked

__all__ = ["ici", "oe_ratio"]

_KNOTS = np.array([0.05, 0.35, 0.65, 0.95])  # Harrell's, for four


def _happened(entries: Entries) -> Array:
    return np.asarray(entries.truth == entries.task.positive)


def _risk(entries: Entries) -> Array:
    return np.asarray(entries.scores)


@of_scores(
    SumsMetric(
        terms=(_happened, _risk),
        needs="probabilities",
        needs_two_classes=True,
        best=1.0,
        bounds=(0, np.inf),
        interval="count",
        title="O/E ratio",
        meaning="1 is ideal; under 1, risks are too high",
        undefined="every probability is 0",
    )
)
def oe_ratio(observed: Array, expected: Array) -> Array:
    """Observed positives over expected ones, which are the sum of the probabilities. Under 1, those are too high.

    Notes
    -----
    O/E = Σ y / Σ p, where p is the probability of the positive class and y is 1 or 0. The ideal is 1. It is for two
    classes, and takes no `average`.

    In an `Evaluation`, it gets a score interval by default, which holds with few positives or none. Models are
    compared by a paired t test, and the better one is that closer to 1.

    References
    ----------
    .. [1] Van Calster, B., McLernon, D. J., van Smeden, M., Wynants, L. and Steyerberg, E. W. (2019).
       Calibration: the Achilles heel of predictive analytics. BMC Medicine 17, 230.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.oe_ratio([1, 0, 0, 0], [0.75, 0.5, 0.5, 0.25])  # 1 / 2
    0.5
    """
    return ratio(observed, expected)


class _Curve(NamedTuple):
    """The calibration curve of one test set, at its pooled cells."""

    risks: Risks
    spline: Spline
    fitted: Array

    @property
    def shares(self) -> Array:
        return np.asarray(self.risks.weight / self.risks.weight.sum())

    @property
    def gaps(self) -> Array:
        return np.asarray(self.fitted - self.risks.chance)


def _curve(r: Ranked) -> _Curve | None:
    if not len(r.pos):
        return None
    exact = Risks.of(r)
    risks, distinct = exact.pooled(), len(exact.logit)
    knots = exact.logit if distinct <= len(_KNOTS) else quantiles(exact.logit, exact.weight, _KNOTS)
    if len(np.unique(knots)) < min(3, distinct):  # most rows share one probability
        knots = np.append(knots, exact.logit[[0, -1]])
    return _fitted(risks, knots)


def _fitted(risks: Risks, knots: Array) -> _Curve:
    spline = Spline(risks, knots)
    return _Curve(risks, spline, expit(spline.log_odds(risks.logit)))


@dataclass(frozen=True, kw_only=True)
class CalibrationIndex(Metric):
    """Its formula gets the cells' shares of the rows, and their gaps from the calibration curve."""

    reads_ranking = True

    def _curves(self, tallies: Tallies) -> list[_Curve | None]:
        """By replicate, if there are any, and then by test set."""

        def fit() -> Iterator[_Curve | None]:
            tally = tallies.ranked(every_score=True)
            for pos, neg in zip(np.atleast_2d(tally.pos), np.atleast_2d(tally.neg), strict=True):
                one = replace(tally, pos=pos, neg=neg)
                yield from (_curve(one.occupied(block)) for block in range(tally.n_blocks))

        return tallies.memo(_Curve, lambda: list(fit()))

    def values(self, tallies: Tallies) -> Array:
        values = [np.nan if one is None else self.formula(one.shares, one.gaps) for one in self._curves(tallies)]
        return np.reshape(values, tallies.total_weight.shape)

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        """A row counts by its own gap, and by how it bends the curve."""
        influence, scores, happened = np.zeros(len(entries)), _risk(entries), _happened(entries)
        for curve, rows in zip(self._curves(tallies), entries.by_test_set(), strict=True):
            if curve is not None:
                risks, spline, fitted = curve
                pull = (curve.shares * np.sign(curve.gaps) * fitted * (1 - fitted)) @ spline.basis(risks.logit)
                basis = spline.basis(risks.logit_of(scores[rows]))
                own = expit(basis @ spline.heights)
                direct = (np.abs(own - scores[rows]) - self.formula(curve.shares, curve.gaps)) / risks.weight.sum()
                influence[rows] = direct + basis @ (spline.covariance @ pull) * (happened[rows] - own)
        return influence

    def bias(self, tallies: Tallies) -> Array:
        """Four knots may miss bends that many rows can show. This is the value less that from more knots."""
        bias, rows = np.zeros(tallies.n_test_sets), tallies.class_totals("rows").sum(axis=-1)
        for test_set, curve in enumerate(self._curves(tallies)):
            if curve is not None and len(knots := fitting_knots(curve.risks.of_rows(rows[test_set]))) > len(_KNOTS):
                closer = _fitted(curve.risks, knots)
                bias[test_set] = self.formula(curve.shares, curve.gaps) - self.formula(closer.shares, closer.gaps)
        return bias

    def by_bin(self, tallies: Tallies) -> tuple[Array, Array]:
        """By test set and cell: its part of the mean gap, and the variance of that for a single row."""
        curves = self._curves(tallies)
        parts = np.zeros((2, len(curves), max((len(one.fitted) for one in curves if one), default=1)))
        for test_set, curve in enumerate(curves):
            if curve is not None:
                risks, spline, fitted = curve
                variance = (fitted * (1 - fitted)) ** 2 * spline.variance(risks.logit) * risks.weight.sum()
                parts[:, test_set, : len(fitted)] = curve.shares * curve.gaps, curve.shares**2 * variance
        return parts[0], parts[1]


@of_scores(
    CalibrationIndex(
        needs="probabilities",
        needs_two_classes=True,
        best="low",
        bounds=(0, 1),
        interval="ece",
        test="debiased z",
        title="ICI",
        meaning="mean gap between predicted and real risk",
    )
)
def ici(shares: Array, gaps: Array) -> Array:
    """Integrated calibration index: the mean gap between the probability and a smooth calibration curve.

    Notes
    -----
    ICI = Σ |c(p) − p| / n. The curve c is a logistic regression of the truth on a restricted cubic spline of
    logit(p), with knots at its 5th, 35th, 65th and 95th percentiles. That is ``lrm(y ~ rcs(qlogis(p), 4))`` in R's
    rms. Its ``val.prob`` smooths by lowess, so its Eavg differs a little. The ICI is for two classes, and takes no
    `average`.

    Chance alone bends the curve, so the value is too high in small samples. In an `Evaluation`, its interval reaches
    down by that bias.

    References
    ----------
    .. [1] Austin, P. C. and Steyerberg, E. W. (2019). The Integrated Calibration Index (ICI) and related metrics for
       quantifying the calibration of logistic regression models. Statistics in Medicine 38(21), 4051-4065.

    Examples
    --------
    >>> from heldout import metrics
    >>> truth = [1, 0, 0, 0, 1, 1, 1, 0]  # shares of 0.25 and 0.75
    >>> round(metrics.ici(truth, [0.1] * 4 + [0.9] * 4), 4)
    0.15
    """
    return np.asarray(shares @ np.abs(gaps))
