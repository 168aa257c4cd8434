"""Pointwise bands for the curves of predicted risks: calibration and net benefit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.inference.binomial import weighted_difference
from heldout.inference.linearized import Linearized, RowsLinearized
from heldout.inference.optimism import corrected_curve
from heldout.inference.quantiles import z_quantile
from heldout.inference.runs import run_variance
from heldout.inference.settings import Settings
from heldout.metrics.base import Metric
from heldout.metrics.curves import net_benefit, treated_shares
from heldout.metrics.decisions import net_benefit_at
from heldout.metrics.spline import Risks, Spline, expit, fitting_knots, quantiles
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.ranked import Ranked

_POINTS, _MOST_ANCHORS = 100, 7
_ROWS_BEYOND = 3  # a curve says nothing of the last few predictions at either end
_BENEFIT_ANCHORS = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9])


def benefit_curve(stat: Linearized, tally: Ranked, settings: Settings) -> dict[str, Array]:
    """`stat` is any metric of the model, and `tally` has its scores, pooled over repeats."""
    columns = net_benefit(tally)
    thresholds = columns["threshold"]
    factors = _factors(stat, _BENEFIT_ANCHORS, lambda threshold: net_benefit_at(float(threshold)), settings)
    rows = stat.n[0] / np.interp(thresholds, _BENEFIT_ANCHORS, factors.max(axis=0))
    odds = thresholds / (1 - thresholds)
    ends = weighted_difference(*treated_shares(tally, thresholds), odds, rows, settings.level)
    found = np.array([columns["net_benefit"], *ends])
    value, low, high = corrected_curve(stat, lambda own: net_benefit(own)["net_benefit"], found)
    return columns | {"net_benefit": value, "low": low, "high": high}


def calibration_curve(stat: Linearized, tally: Ranked, settings: Settings) -> dict[str, Array]:
    """The spline, with Wald's band on the log odds. The arguments are those of `benefit_curve`."""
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
        found = expit(np.array([log_odds, log_odds - margin, log_odds + margin]))

    def heights(own: Ranked) -> Array:
        return expit(Spline(Risks.of(own).pooled(), spline.knots).log_odds(logit))

    observed, low, high = corrected_curve(stat, heights, found).clip(0, 1)
    return {"predicted": predicted, "observed": observed, "low": low, "high": high}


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
