"""Pools one model's subsets as random effects, on a scale where the metric has no bound."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heldout import special
from heldout.arrays import Array, is_constant_within, ratio
from heldout.inference import bootstrap
from heldout.inference.gaps import correlations
from heldout.inference.intervals import method_name, point_values
from heldout.inference.linearized import Linearized
from heldout.inference.published import NONE
from heldout.inference.random_effects import RandomEffects
from heldout.inference.references import Reference
from heldout.inference.runs import run_variance
from heldout.inference.settings import Settings
from heldout.inference.textbook import design_variance
from heldout.metrics.base import Metric

REFERENCES = (Reference.PAULE_MANDEL, Reference.KNAPP_HARTUNG, Reference.HIGGINS)
_ROWS_BEHIND_THE_USUAL = 30  # how far a subset's own dispersion is drawn towards that of all
_STEPS = 12


class Link(NamedTuple):
    """A scale to pool on.

    Attributes
    ----------
    slope
        Of `back`, given the metric's value.
    spread
        How the variance of a value grows with it, as p (1 − p) does for a share.
    """

    name: str
    forth: Callable[[Array], Array]
    back: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    spread: Callable[[Array], Array]


class Pooling(NamedTuple):
    """Each pair of ends is a lower and an upper one."""

    value: float
    ends: Array
    prediction: Array
    tau2: float
    scale: str
    method: str


def link_of(metric: Metric) -> Link:
    least, most = metric.bounds
    span = most - least
    if metric.interval in ("mean", "ppi") or not np.isfinite(least):
        return Link("identity", np.asarray, np.asarray, np.ones_like, np.ones_like)
    if not np.isfinite(span) or metric.interval == "brier":
        return Link("log", lambda x: np.log(x - least), lambda y: least + np.exp(y), lambda x: x - least, np.square)

    def binomial(x: Array) -> Array:
        return np.asarray((x - least) * (most - x) / span)

    return Link(
        "logit", lambda x: special.logit((x - least) / span), lambda y: least + span * special.expit(y), *[binomial] * 2
    )


def pooling(stat: Linearized, whole: Linearized, kept: Array, settings: Settings) -> Pooling | None:
    """Of the `kept` subsets. `whole` is the same on all rows. None if no subset shows any variation."""
    link, level, values = link_of(stat.metric), settings.level, point_values(stat)[kept]
    if settings.is_published:
        return _published(stat, kept, link, settings)
    variances, of_refitting = (by_subset[kept] for by_subset in _variances(stat, settings))
    if (dispersions := _dispersions(stat, kept, ratio(variances, link.spread(values)))) is None:
        return None
    model = _quasi_likelihood_fit(values, dispersions, link)
    parts = model.weights * model.variance * np.sqrt(model.variances)  # of the mean's error
    shared = float(np.nansum(parts**2 * (of_refitting - 1)))  # the subsets' fits had nearly the same training rows
    if (between := correlations(stat)) is not None:
        between = between[np.ix_(kept, kept)]
        shared += max(0, float(parts @ between @ parts - parts**2 @ between.diagonal()))
    if (runs := run_variance(whole)) is not None:
        shared += float(runs.between[0] / link.slope(link.back(np.asarray(model.mean))) ** 2)
    ends = model.mean + np.array([-1, 1]) * model.margin(level, shared)
    prediction = model.prediction(level, shared)
    prediction = np.array([min(prediction[0], ends[0]), max(prediction[1], ends[1])])
    return _transformed(stat.metric, link, model, ends, prediction, method_name("random effects", stat))


def _transformed(metric: Metric, link: Link, model: RandomEffects, ends: Array, new: Array, method: str) -> Pooling:
    with np.errstate(over="ignore"):
        value, ends, new = (link.back(each).clip(*metric.bounds) for each in (np.array([model.mean]), ends, new))
    return Pooling(float(value[0]), ends, new, model.tau2, link.name, method)


def _as_reported(stat: Linearized, variance: Array) -> Array:
    return variance * ratio(0.5, stat.reported) ** 2 if stat.metric.root else variance


def _variances(stat: Linearized, settings: Settings) -> tuple[Array, Array]:
    """Of each subset's reported value from sampling alone, and the factor that refitting puts on it."""
    if not stat.metric.has_standard_error:
        drawn = np.ma.masked_invalid(bootstrap.replicates(stat, settings.n_resamples, settings.seed))
        factor = bootstrap.refitting_factor(stat)
        return drawn.var(axis=0).filled(np.nan), np.full(stat.sampling.n_subsets, factor)
    inflation = stat.inflation(settings.level)
    return _as_reported(stat, stat.variance * inflation.of_sampling(settings.level)), inflation.of_refitting


def _dispersions(stat: Linearized, kept: Array, own: Array) -> Array | None:
    """A small subset's variance hangs on its own luck, which would weigh the lucky ones up. So it borrows from all."""
    rows = stat.n if stat.trials is None else stat.trials
    if stat.trials is None and stat.task.is_categorical and stat.metric.is_within_classes(stat.task):
        rows = ratio(1, np.nansum(ratio(1, stat.class_counts), axis=0))
    units = np.min([rows, *stat.sampling.unit_counts.values()], axis=0)[kept]
    is_known = np.isfinite(own) & (own > 0)
    if not is_known.any():
        return None
    a_row, trust = np.where(is_known, own * rows[kept], 0), np.where(is_known, units, 0)
    usual = np.average(a_row, weights=trust)
    return np.asarray((trust * a_row + _ROWS_BEHIND_THE_USUAL * usual) / (trust + _ROWS_BEHIND_THE_USUAL) / rows[kept])


def _quasi_likelihood_fit(values: Array, dispersions: Array, link: Link) -> RandomEffects:
    """Breslow and Clayton's (1993): each value is put on the scale around its shrunken self, so a perfect one fits."""
    centres = link.forth(0.8 * values + 0.2 * values.mean())
    for _ in range(_STEPS):
        expected = link.back(centres)
        slopes = link.slope(expected)
        model = RandomEffects.fit(
            centres + (values - expected) / slopes, dispersions * link.spread(expected) / slopes**2
        )
        centres = model.shrunk
    return model


def _published(stat: Linearized, kept: Array, link: Link, settings: Settings) -> Pooling:
    """The two-stage method, for one test set whose subsets share no unit, and each have a variance."""
    values, lacking = stat.reported[kept], np.full(2, np.nan)
    none = Pooling(float(values.mean()), lacking, lacking, np.nan, link.name, NONE)
    if not (stat.metric.has_standard_error and _has_one_fit_each(stat)):
        return none
    between = correlations(stat)
    shares_units = between is not None and np.count_nonzero(between) > np.count_nonzero(between.diagonal())
    variances = ratio(_as_reported(stat, design_variance(stat)[0])[kept], link.slope(values) ** 2)
    if shares_units or not (variances > 0).all():
        return none
    model, level = RandomEffects.fit(link.forth(values), variances), settings.level
    ends = model.mean + np.array([-1, 1]) * model.margin(level)
    method = f"random effects ({'; '.join(reference.citation for reference in REFERENCES)})"
    return _transformed(stat.metric, link, model, ends, model.textbook_prediction(level), method)


def _has_one_fit_each(stat: Linearized) -> bool:
    """As in one test set, and when each subset is left out in turn."""
    fold = stat.resampling.fold
    return fold is None or is_constant_within(fold, np.asarray(stat.from_rows.subsets.subset))
