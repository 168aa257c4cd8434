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
from heldout.inference.references import Reference, citations
from heldout.inference.runs import run_variance
from heldout.inference.settings import Settings
from heldout.inference.textbook import design_variance
from heldout.metrics.base import Metric

_REFERENCES = (Reference.PAULE_MANDEL, Reference.KNAPP_HARTUNG, Reference.HIGGINS)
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
    lean
        The skew of the likelihood on this scale: its third derivative, over minus its second.
    """

    name: str
    forth: Callable[[Array], Array]
    back: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    spread: Callable[[Array], Array]
    lean: Callable[[Array], Array]


class Pooling(NamedTuple):
    """Each pair of ends is a lower and an upper one."""

    value: float
    ends: Array
    prediction: Array
    tau2: float
    scale: str
    method: str


_IDENTITY = Link("identity", np.asarray, np.asarray, np.ones_like, np.ones_like, np.zeros_like)
_LOG = Link("log", np.log, np.exp, np.asarray, np.square, np.ones_like)


def _link_of(metric: Metric) -> Link:
    least, most = metric.bounds
    span = most - least
    if metric.interval in ("mean", "ppi"):
        return _IDENTITY
    if least == 0 and (np.isinf(span) or metric.interval == "brier"):
        return _LOG
    if np.isinf(span):
        return _IDENTITY

    def binomial(x: Array) -> Array:
        return np.asarray((x - least) * (most - x) / span)

    return Link(
        "logit",
        forth=lambda x: special.logit((x - least) / span),
        back=lambda y: least + span * special.expit(y),
        slope=binomial,
        spread=binomial,
        lean=lambda x: 2 * (x - least) / span - 1,
    )


def pooling(stat: Linearized, whole: Linearized, kept: Array, settings: Settings) -> Pooling | None:
    """Of the `kept` subsets, before any root. `whole` is the same on all rows. None if none shows any variation."""
    link, level, power = _link_of(stat.metric), settings.level, 1 + stat.metric.root
    if settings.is_published:
        return _published(stat, kept, link, level)
    values = point_values(stat)[kept] ** power
    variances, of_refitting = (by_subset[kept] for by_subset in _variances(stat, settings))
    if (dispersions := _dispersions(stat, kept, ratio(variances, link.spread(values)))) is None:
        return None
    model, correction = _quasi_likelihood_fit(values, dispersions, link)
    parts = model.weights * model.variance * np.sqrt(model.variances)  # of the mean's error
    shared = float(np.nansum(parts**2 * (of_refitting - 1)))  # the subsets' fits had nearly the same training rows
    shared += correction**2  # which is only approximate
    if (between := correlations(stat)) is not None:
        between = between[np.ix_(kept, kept)]
        shared += max(0, float(parts @ between @ parts - parts**2 @ between.diagonal()))
    if (runs := run_variance(whole)) is not None:
        shared += float((runs.between * (power / link.slope(whole.reported)) ** 2)[0])
    ends = model.mean + np.array([-1, 1]) * model.margin(level, shared)
    prediction = model.prediction(level, shared)
    prediction = np.array([min(prediction[0], ends[0]), max(prediction[1], ends[1])])
    return _transformed(stat.metric, link, model, ends, prediction, method_name("random effects", stat))


def _transformed(metric: Metric, link: Link, model: RandomEffects, ends: Array, new: Array, method: str) -> Pooling:
    """The log of a root is half the log, so its τ² is a quarter."""
    with np.errstate(over="ignore"):
        numbers = metric.reported(link.back(np.array([model.mean, *ends, *new])).clip(*metric.bounds))
    tau2 = model.tau2 / 4 if metric.root and link is _LOG else model.tau2
    return Pooling(float(numbers[0]), numbers[1:3], numbers[3:], tau2, link.name, method)


def _variances(stat: Linearized, settings: Settings) -> tuple[Array, Array]:
    """Of each subset's value from sampling alone, and the factor that refitting puts on it."""
    if not stat.metric.has_standard_error:
        drawn = np.ma.masked_invalid(bootstrap.replicates(stat, settings.n_resamples, settings.seed))
        factor = bootstrap.refitting_factor(stat)
        return drawn.var(axis=0).filled(np.nan), np.full(stat.sampling.n_subsets, factor)
    inflation = stat.inflation(settings.level)
    return stat.variance * inflation.of_sampling(settings.level), inflation.of_refitting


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


def _quasi_likelihood_fit(values: Array, dispersions: Array, link: Link) -> tuple[RandomEffects, float]:
    """Breslow and Clayton's (1993): each value is put on the scale around its shrunken self, so a perfect one fits.

    A second-order term takes away the bias that this has for many small subsets. Its mean comes back too.
    """
    centres, unsure = link.forth(0.8 * values + 0.2 * values.mean()), np.zeros(len(values))
    for _ in range(_STEPS):
        expected = link.back(centres)
        slopes, correction = link.slope(expected), link.lean(expected) * np.minimum(unsure, 1) / 2
        on_scale = centres + (values - expected) / slopes + correction
        model = RandomEffects.fit(on_scale, dispersions * link.spread(expected) / slopes**2)
        centres, unsure = model.shrunk - correction * model.tau2 * model.weights, model.variances_of_shrunk
    return model, float(np.average(correction, weights=model.weights))


def _published(stat: Linearized, kept: Array, link: Link, level: float) -> Pooling:
    """The two-stage method, for subsets that share no unit, and that each have one fit and a variance."""
    values, lacking, between = stat.value[kept], np.full(2, np.nan), correlations(stat)
    none = Pooling(float(stat.reported[kept].mean()), lacking, lacking, np.nan, link.name, NONE)
    shares_units = between is not None and np.count_nonzero(between) > np.count_nonzero(between.diagonal())
    if shares_units or not (stat.metric.has_standard_error and _has_one_fit_each(stat)):
        return none
    if not ((variances := ratio(design_variance(stat)[0][kept], link.slope(values) ** 2)) > 0).all():
        return none
    model = RandomEffects.fit(link.forth(values), variances)
    ends = model.mean + np.array([-1, 1]) * model.margin(level)
    method = f"random effects ({citations(*_REFERENCES)})"
    return _transformed(stat.metric, link, model, ends, model.textbook_prediction(level), method)


def _has_one_fit_each(stat: Linearized) -> bool:
    """As in one test set, and when each subset is left out in turn."""
    fold = stat.resampling.fold
    return fold is None or is_constant_within(fold, np.asarray(stat.from_rows.subsets.subset))
