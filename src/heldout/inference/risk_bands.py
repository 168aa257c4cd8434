"""Pointwise bands for the curves of predicted risks: calibration and net benefit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.inference.binomial import Ends, weighted_difference
from heldout.inference.linearized import Linearized, RowsLinearized
from heldout.inference.quantiles import z_quantile
from heldout.inference.runs import run_variance
from heldout.inference.settings import Settings
from heldout.metrics.base import Metric
from heldout.metrics.curves import treated_shares
from heldout.metrics.decisions import net_benefit_at
from heldout.metrics.spline import Risks, Spline, expit, fitting_knots, quantiles
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.ranked import Ranked

_POINTS, _MOST_ANCHORS = 100, 7
_ROWS_BEYOND = 3  # a curve says nothing of the last few predictions at either end
_BENEFIT_ANCHORS = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9])


def benefit_band(stat: Linearized, tally: Ranked, thresholds: Array, settings: Settings) -> Ends:
    """`stat` is any metric of the model, and `tally` has its scores, pooled over repeats."""
    factors = _factors(stat, _BENEFIT_ANCHORS, lambda threshold: net_benefit_at(float(threshold)), settings)
    rows = stat.n[0] / np.interp(thresholds, _BENEFIT_ANCHORS, factors.max(axis=0))
    odds = thresholds / (1 - thresholds)
    return weighted_difference(*treated_shares(tally, thresholds), odds, rows, settings.level)


def calibration_curve(stat: Linearized, tally: Ranked, settings: Settings) -> dict[str, Array]:
    """The spline, with Wald's band on the log odds. The arguments are those of `benefit_band`."""
    risks = Risks.of(tally).pooled().of_rows(stat.n[0])
    spline = Spline(risks, fitting_knots(risks))
    beyond = min(_ROWS_BEYOND / stat.n[0], 0.02)
    least, most = quantiles(tally.scores[::-1], (tally.pos + tally.neg)[::-1], np.array([beyond, 1 - beyond]))
    predicted = np.unique(np.linspace(float(least), float(most), _POINTS))
    logit = risks.logit_of(predicted)
    anchors = np.unique(np.quantile(spline.knots, np.linspace(0, 1, min(len(spline.knots), _MOST_ANCHORS))))
    factors = _factors(stat, anchors, _height_at(stat, risks, spline), settings)[0]
    margin = z_quantile(settings.level) * np.sqrt(spline.variance(logit) * np.interp(logit, anchors, factors))
    log_odds = spline.log_odds(logit)
    with np.errstate(invalid="ignore"):  # where there is no band
        low, high = expit(log_odds - margin), expit(log_odds + margin)
    return {"predicted": predicted, "observed": expit(log_odds), "low": low, "high": high}


def _height_at(stat: Linearized, risks: Risks, spline: Spline) -> Callable[[float], Metric]:
    """Gives a mean whose influence is, but for a constant, that of the curve's log odds at one logit."""
    kept: dict[str, Array] = {}

    def metric(logit: float) -> Metric:
        if not kept:
            entries, midpoints = stat.from_rows.entries, (risks.logit[1:] + risks.logit[:-1]) / 2
            cell = np.searchsorted(midpoints, risks.logit_of(np.asarray(entries.scores)))
            residual = (entries.truth == entries.task.positive) - expit(spline.log_odds(risks.logit))[cell]
            kept.update(cell=cell, residual=residual)
        lever = spline.basis(risks.logit) @ spline.covariance @ spline.basis(np.array([logit]))[0]
        return SumsMetric(terms=(lambda _: lever[kept["cell"]] * kept["residual"],), needs="probabilities", best=0.0)

    return metric


def _factors(stat: Linearized, anchors: Array, metric_at: Callable[[float], Metric], settings: Settings) -> Array:
    """The inflation of the variance, and of unseen mistakes, at a few points. Each takes a pass over the rows."""
    if stat.sampling.is_plain:
        return np.ones((2, len(anchors)))
    if settings.is_published or not isinstance(stat, RowsLinearized):
        return np.full((2, len(anchors)), np.nan)
    factors, level = [], settings.level
    for anchor in anchors:
        entries = stat.entries.altered()  # so that the terms are not kept
        point = replace(stat, metric=metric_at(anchor), tallies=entries, entries=entries)
        inflation = point.inflation(level)
        factor, margin = inflation.factor, z_quantile(level) * np.sqrt(point.variance * inflation.factor)
        if (runs := run_variance(point)) is not None and margin[0] > 0:
            factor = factor * (runs.widened(0 * margin, -margin, margin, level)[1] / margin) ** 2
        factors.append([factor[0], inflation.of_unseen[0]])
    return np.transpose(factors)
