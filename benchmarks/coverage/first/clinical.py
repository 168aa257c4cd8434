"""The metrics of clinical papers, on predictions whose true risks are known."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.cells import coverage, ends, false_winners, generator

_POPULATION = 2_000_000
_PREVALENCE = 0.05
CALIBRATIONS = {
    "calibrated": lambda x: x,
    "overconfident": lambda x: 0.6 * x - 0.5,
    "bent": lambda x: 0.8 * x + 0.6 * np.sin(1.2 * x),
}
OF_LABELS = ["lr_positive", "lr_negative", *(f"{name}_at_prevalence_{_PREVALENCE}" for name in ("ppv", "npv", "f1"))]
OF_SCORES = ["recall_at_specificity_0.9", "specificity_at_recall_0.9", "net_benefit_0.1", "oe_ratio", "ici"]


def true_values(predicted, risk, called):
    """On a population of rows, each with its predicted and its true risk, and whether it was called positive."""
    order = np.argsort(-predicted)
    curve = [np.cumsum(np.append(0, share[order])) / share.sum() for share in (1 - risk, risk)]
    tpr, fpr = risk @ called / risk.sum(), (1 - risk) @ called / (1 - risk).sum()
    tp, fn = _PREVALENCE * tpr, _PREVALENCE * (1 - tpr)
    fp, tn = (1 - _PREVALENCE) * fpr, (1 - _PREVALENCE) * (1 - fpr)
    of_labels = tpr / fpr, (1 - tpr) / (1 - fpr), tp / (tp + fp), tn / (tn + fn), 2 * tp / (2 * tp + fp + fn)
    of_scores = (
        np.interp(0.1, *curve),
        1 - np.interp(0.9, *curve[::-1]),
        np.mean((predicted >= 0.1) * (risk - (1 - risk) / 9)),
        risk.sum() / predicted.sum(),
        np.abs(risk - predicted).mean(),
    )
    return dict(zip(OF_LABELS + OF_SCORES, (*of_labels, *of_scores), strict=True))


def _in_groups(rng, n, size, share):
    """Standard normal values, of whose variance this share lies between groups."""
    shared = rng.normal(size=n)[np.arange(n) // size]
    return np.sqrt(share) * shared + np.sqrt(1 - share) * rng.normal(size=n) if size > 1 else shared


@dataclass(frozen=True)
class Cohort:
    """The predicted log odds are normal. Groups differ in their patients, and in their outcomes beyond that."""

    centre: float
    spread: float
    calibration: str = "calibrated"
    group_size: int = 1
    weighted: bool = False

    def __str__(self):
        design = [f"groups of {self.group_size}"] * (self.group_size > 1) + ["weighted"] * self.weighted
        return ", ".join([f"log odds {self.centre} ± {self.spread}", self.calibration, *design])

    def risk(self, predicted):
        return special.expit(CALIBRATIONS[self.calibration](special.logit(predicted)))

    @property
    def threshold(self):
        return float(special.expit(self.centre + self.spread / 2))

    def quantile(self, share):
        return special.expit(self.centre + self.spread * special.ndtri(share))

    def draw(self, rng, n):
        """The truth, the predictions and the options of `score`."""
        while True:
            predicted = special.expit(self.centre + self.spread * _in_groups(rng, n, self.group_size, 0.3))
            truth = 1 * (special.ndtr(_in_groups(rng, n, self.group_size, 0.2)) < self.risk(predicted))
            if 2 <= truth.sum() <= n - 2:
                break
        options = {"groups": np.arange(n) // self.group_size} if self.group_size > 1 else {"independent": True}
        return truth, predicted, options | ({"sample_weight": rng.lognormal(0, 0.8, n)} if self.weighted else {})

    @cache  # noqa: B019 - there are few cohorts
    def truths(self):
        predicted = self.quantile((np.arange(_POPULATION) + 0.5) / _POPULATION)
        return true_values(predicted, self.risk(predicted), predicted >= self.threshold)


def _finite_width(design, metric, found, truth):
    """Every repetition counts for the coverage, but one with an infinite end has no width."""
    found = np.asarray(found, dtype=float)
    with np.errstate(invalid="ignore"):
        outcome = coverage(design, metric, found, truth)
    finite = np.isfinite(found).all(axis=1)
    of_finite = coverage(design, metric, found[finite], np.broadcast_to(truth, finite.shape)[finite])
    outcome.width, outcome.bias = of_finite.width, of_finite.bias
    return outcome


def outcomes(design, runs):
    """`runs` gives each repetition's result, and its truth by metric."""
    found, truths = {}, {}
    for result, truth in runs:
        for metric in truth:
            found.setdefault(metric, []).append(ends(result.estimate(metric)))
            truths.setdefault(metric, []).append(truth[metric])
    return [_finite_width(design, metric, found[metric], np.array(truths[metric])) for metric in found]


def cohort_design(n, cohort, seed, repetitions=1000):
    design = f"n={n}, {cohort}"
    rng = generator(seed, design)

    def run():
        truth, predicted, options = cohort.draw(rng, n)
        return heldout.score(truth, y_score=predicted, threshold=cohort.threshold, **options), cohort.truths()

    return outcomes(design, (run() for _ in range(repetitions)))


def bands_design(n, cohort, seed, repetitions=1000):
    """The smooth calibration curve at three quantiles of the predictions, and the decision curve at two thresholds."""
    design, shares, thresholds = f"n={n}, {cohort}", np.array([0.1, 0.5, 0.9]), np.array([0.07, 0.25])
    rng, points, found = generator(seed, design), cohort.quantile(shares), []
    for _ in range(repetitions):
        truth, predicted, options = cohort.draw(rng, n)
        result = heldout.score(truth, y_score=predicted, **options)
        smooth, benefit = result.curve("smooth_calibration"), result.curve("net_benefit")
        of_smooth = [np.interp(points, smooth.predicted, smooth[column]) for column in ("observed", "low", "high")]
        of_benefit = [np.interp(thresholds, benefit.threshold, benefit[end]) for end in ("net_benefit", "low", "high")]
        found.append(np.hstack([of_smooth, of_benefit]))
    population = cohort.quantile((np.arange(_POPULATION) + 0.5) / _POPULATION)
    risk = cohort.risk(population)
    benefits = [np.mean((population >= t) * (risk - (1 - risk) * t / (1 - t))) for t in thresholds]
    names = [*(f"calibration at quantile {share}" for share in shares), *(f"net benefit at {t}" for t in thresholds)]
    cells = zip(names, np.moveaxis(found, 2, 0), [*cohort.risk(points), *benefits], strict=True)
    return [coverage(design, *cell) for cell in cells]


def equal_models_design(n, cohort, seed, repetitions=1000):
    """Two models see the same log odds through noise of their own."""
    design = f"equal models, n={n}, {cohort}"
    rng, p_values = generator(seed, design), {metric: [] for metric in OF_LABELS + OF_SCORES}
    for _ in range(repetitions):
        truth, predicted, options = cohort.draw(rng, n)
        noisy = {name: special.expit(special.logit(predicted) + rng.normal(0, 0.4 * cohort.spread, n)) for name in "ab"}
        result = heldout.score(truth, y_score=noisy, threshold=cohort.threshold, **options)
        for metric, found in p_values.items():
            found.append(result.compare("a", "b", metric).p_value)
    return [false_winners(design, metric, found) for metric, found in p_values.items()]


def _grades(rng, n, shares, noise, slips, group_size):
    """The truth, and two raters who see it through equal noise and now and then slip to any grade."""
    cuts, severity = special.ndtri(np.cumsum(shares)[:-1]), _in_groups(rng, n, group_size, 0.3)
    seen = [cuts.searchsorted(severity + noise * _in_groups(rng, n, group_size, 0.3)) for _ in "ab"]
    return cuts.searchsorted(severity), [
        np.where(rng.random(n) < slips, rng.integers(len(shares), size=n), one) for one in seen
    ]


def grades_design(n, shares, noise, slips, group_size, seed, repetitions=1000):
    design = f"n={n}, grades {shares}, noise {noise}, slips {slips}, groups of {group_size}"
    rng, size = generator(seed, design), len(shares)
    truth, (said, _) = _grades(rng, _POPULATION, shares, noise, slips, 1)
    cells = np.bincount(truth * size + said, minlength=size**2).reshape(size, size) / _POPULATION
    steps, by_chance = np.abs(np.subtract.outer(range(size), range(size))), np.outer(cells.sum(1), cells.sum(0))
    powers = {"kappa_linear": 1, "kappa_quadratic": 2}
    truths = {
        name: 1 - (cells * steps**power).sum() / (by_chance * steps**power).sum() for name, power in powers.items()
    }
    options = {"groups": np.arange(n) // group_size} if group_size > 1 else {"independent": True}
    draws = (_grades(rng, n, shares, noise, slips, group_size) for _ in range(repetitions))
    results = [
        heldout.score(y, dict(zip("ab", said, strict=True)), classes=range(size), **options) for y, said in draws
    ]
    return _of_two_equal_models(design, results, truths)


def _of_two_equal_models(design, results, truths):
    found = [
        coverage(design, name, [ends(one.estimate(name, "a")) for one in results], truths[name]) for name in truths
    ]
    return found + [
        false_winners(design, name, [one.compare("a", "b", name).p_value for one in results]) for name in truths
    ]


def _demand(rng, n, kind, group_size):
    """The truth, and two equally good forecasts of its 0.9 quantile."""
    level, shock = np.exp(0.7 * _in_groups(rng, n, group_size, 0.3)), _in_groups(rng, n, group_size, 0.3)
    truth, quantile = {
        "normal": lambda: (10 + level + shock, 11.28 + level),
        "lognormal": lambda: (level * np.exp(0.5 * shock), 1.9 * level),
        "mostly zero": lambda: (1.0 * rng.poisson(0.4 * level), 0.4 * level + 0.8 * np.sqrt(level)),
    }[kind]()
    return truth, {name: quantile * np.exp(rng.normal(0, 0.03, n)) for name in "ab"}


def forecast_design(n, kind, group_size, seed, repetitions=1000):
    design = f"n={n}, {kind} demand, groups of {group_size}"
    rng = generator(seed, design)
    truth, forecasts = _demand(rng, _POPULATION, kind, 1)
    error = truth - forecasts["a"]
    truths = {"pinball_0.9": np.maximum(0.9 * error, -0.1 * error).mean(), "wape": np.abs(error).sum() / truth.sum()}
    options = {"groups": np.arange(n) // group_size} if group_size > 1 else {"independent": True}
    results = [
        heldout.score(*_demand(rng, n, kind, group_size), task="regression", **options) for _ in range(repetitions)
    ]
    return _of_two_equal_models(design, results, truths)


_COHORTS = [
    (60, Cohort(-0.7, 1.5)),
    (300, Cohort(-1.5, 1.3, "overconfident")),
    (300, Cohort(-1.5, 1.3, "bent")),
    (5000, Cohort(-1.5, 1.3)),
    (5000, Cohort(-1.5, 1.3, "bent")),
    (1000, Cohort(-4.5, 1.2)),
    (20_000, Cohort(-4.5, 1.2, "overconfident")),
    (200, Cohort(-2, 6)),
    (2000, Cohort(-2, 6)),
    (400, Cohort(-1.5, 1.3, group_size=40)),
    (1000, Cohort(-1.5, 1.3, "overconfident", group_size=20)),
    (500, Cohort(-1.5, 1.3, weighted=True)),
]
_EVEN, _MOSTLY_MILD = (0.25, 0.25, 0.25, 0.25), (0.6, 0.2, 0.1, 0.07, 0.03)
_GRADES = [
    (40, _EVEN, 0.7, 0, 1),
    (100, _MOSTLY_MILD, 0.5, 0.05, 1),
    (100, _EVEN, 0.1, 0.02, 1),
    (300, _MOSTLY_MILD, 0.1, 0, 1),
    (3000, _MOSTLY_MILD, 0.7, 0.05, 1),
    (100, (0.3, 0.4, 0.3), 5, 0.5, 1),
    (400, _EVEN, 0.7, 0.02, 20),
]
_FORECASTS = [
    (n, kind, size) for n, size in ((50, 1), (2000, 1), (600, 20)) for kind in ("normal", "lognormal", "mostly zero")
]
RISKS = [
    *(partial(cohort_design, *design) for design in _COHORTS),
    *(partial(equal_models_design, *_COHORTS[at]) for at in (0, 1, 5, 7, 9)),
]
BANDS = [partial(bands_design, *design) for design in _COHORTS]
GRADES = [partial(grades_design, *design) for design in _GRADES]
FORECASTS = [partial(forecast_design, *design) for design in _FORECASTS]
