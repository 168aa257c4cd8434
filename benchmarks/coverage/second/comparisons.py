"""Model a against model b: false winners, coverage of the difference, and power."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.coverage.first.varied import comparisons, fitting
from benchmarks.coverage.second import groups
from benchmarks.coverage.second.learners import (
    BoostedStumps,
    DecisionTable,
    KernelRidge,
    Neighbours,
    PartialLeastSquares,
    Poisson,
    ShrunkenCentroids,
)
from benchmarks.coverage.second.plans import POPULATIONS


def quantised(n, rng):
    """Four classes. Each model errs on the same 14% of the rows, and on another 2% that the other gets right."""
    y, luck = rng.choice(4, n, p=[0.45, 0.25, 0.2, 0.1]), rng.random(n)
    wrong = (y + rng.integers(1, 4, n)) % 4
    errs = {"a": luck < 0.16, "b": (luck > 0.02) & (luck < 0.18)}
    return {"y_true": y, "y_pred": {model: np.where(errs[model], wrong, y) for model in errs}}


def crossing(n, rng):
    """Two ROC curves that cross, each with an area of 5 / 6. Scores are correlated through a Gaussian copula."""
    y = rng.binomial(1, 0.25, n)
    a, b = special.ndtr(0.8 * rng.standard_normal(n) + 0.6 * rng.standard_normal((2, n)))
    return {"y_true": y, "y_score": {"a": -np.log1p(-a) * (1 + 4 * y), "b": 10 * b ** (1 / (1 + 4 * y))}}


def skewed(n, rng):
    """Both MAEs are 1, but the sizes of a's errors are half-normal, and those of b's are lognormal."""
    y, shared = rng.uniform(20, 40, n), rng.standard_normal(n)
    size = rng.lognormal(-(0.8**2) / 2, 0.8, n)
    return {"y_true": y, "y_pred": {"a": y + shared * np.sqrt(np.pi / 2), "b": y + np.sign(shared) * size}}


def claims(n, noise_b, rng):
    """Skewed amounts. Each model has their mean times a noise of its own, whose sigma is 0.2 for model a."""
    mean = rng.uniform(1, 6, n)
    y_pred = {"a": mean * rng.lognormal(0, 0.2, n), "b": mean * rng.lognormal(0, noise_b, n)}
    return {"y_true": mean * rng.wald(1, 3, n), "y_pred": y_pred}


def scanners(sizes, count, size, handicap, rng):
    """Each model reads some groups better than others. With no handicap for b, they are exchangeable."""
    group = sizes(count, size, rng)
    y, shared, risks = rng.binomial(1, 0.4, len(group)), rng.laplace(0, 0.8, len(group)), {}
    for model, lost in {"a": 0, "b": handicap}.items():
        skill = groups.each(partial(rng.triangular, 0.3, 1.6, 2), group) - lost
        risks[model] = special.expit((2 * y - 1) * skill + rng.normal(shared, 0.5))
    y_pred = {model: (risk >= 0.5).astype(int) for model, risk in risks.items()}
    return {"y_true": y, "y_pred": y_pred, "y_score": risks, "groups": group}


EQUAL = [
    ("Models that seldom disagree, n = 550", partial(quantised, 550), ["accuracy", "f1", "kappa"]),
    ("Crossing ROC curves, n = 150", partial(crossing, 150), ["roc_auc"]),
    ("Equal MAE, one of skewed losses, n = 90", partial(skewed, 90), ["mae"]),
    ("Equal on skewed amounts, n = 240", partial(claims, 240, 0.2), ["mae", "rmse", "mape"]),
    ("Equal over 11 groups", partial(scanners, groups.overdispersed, 11, 45, 0), ["accuracy", "roc_auc", "log_loss"]),
    ("Equal over 40 groups of Pareto size", partial(scanners, groups.power_law, 40, 4, 0), ["f1", "brier"]),
]
UNEQUAL = [
    ("Unequal on skewed amounts, n = 330", partial(claims, 330, 0.33), ["mae", "rmse", "r2"]),
    ("Unequal over 24 groups", partial(scanners, groups.overdispersed, 24, 16, 0.3), ["accuracy", "mcc", "roc_auc"]),
]
ON_ODD, ON_EVEN = slice(0, None, 2), slice(1, None, 2)
CENTROIDS = ShrunkenCentroids(columns=ON_ODD), ShrunkenCentroids(columns=ON_EVEN)
LINES = PartialLeastSquares(1, ON_ODD), PartialLeastSquares(1, ON_EVEN)
EQUAL_LEARNERS = [
    ("Default plan, centroids on odd or even items", "questionnaire", 110, *CENTROIDS, "auto", ["accuracy", "roc_auc"]),
    ("5-fold, linear in odd or even settings", "surface", 160, *LINES, 5, ["mae", "rmse"]),
]
UNEQUAL_LEARNERS = [
    (
        "Default plan, centroids or a table",
        "questionnaire",
        170,
        ShrunkenCentroids(),
        DecisionTable(),
        "auto",
        "roc_auc",
    ),
    ("10-fold, kernel ridge or linear", "surface", 75, KernelRidge(0.3), PartialLeastSquares(), 10, "rmse"),
    ("2 × 5-fold, all features or half", "credit", 260, ShrunkenCentroids(), CENTROIDS[0], "2x5", "brier"),
]
NEIGHBOURS = Neighbours(3, ON_ODD), Neighbours(3, ON_EVEN)
STUMPS = BoostedStumps(columns=ON_ODD), BoostedStumps(columns=ON_EVEN)
EQUAL_UNSTABLE = [
    ("Default plan, 3 neighbours on odd or even sensors", "vibrations", 130, *NEIGHBOURS, "auto", ["roc_auc", "brier"]),
    ("Default plan, boosted stumps on odd or even conditions", "rentals", 100, *STUMPS, "auto", ["mae", "rmse"]),
]
UNEQUAL_UNSTABLE = [
    ("Default plan, 15 neighbours or 3", "cancellations", 180, Neighbours(15), Neighbours(3), "auto", "brier"),
    ("Default plan, Poisson regression or boosted stumps", "rentals", 120, Poisson(), BoostedStumps(), "auto", "rmse"),
]


def _fitted(runner, name, population, n, *rest, **options):
    name = f"{name}, {population}, n = {n}"
    return partial(runner, name, POPULATIONS[population], n, *rest, **options)


DESIGNS = [
    *(partial(comparisons.equal_on_test_set, *design) for design in EQUAL),
    *(partial(comparisons.unequal_on_test_set, *design) for design in UNEQUAL),
    *(_fitted(comparisons.equal_learners, *design) for design in EQUAL_LEARNERS),
    *(_fitted(comparisons.unequal_learners, *design) for design in UNEQUAL_LEARNERS),
    *(_fitted(comparisons.equal_learners, *design, repetitions=fitting.REPETITIONS) for design in EQUAL_UNSTABLE),
    *(_fitted(comparisons.unequal_learners, *design, repetitions=fitting.REPETITIONS) for design in UNEQUAL_UNSTABLE),
]
