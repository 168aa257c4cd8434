"""Rows in groups. Every test set has new groups, and the truth is over the rows of new groups."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.coverage.first.varied import scoring


def lognormal_sizes(count, median, sigma, rng):
    return np.ceil(rng.lognormal(np.log(median), sigma, count)).astype(int)


def geometric_sizes(count, mean, rng):
    return rng.geometric(1 / mean, count)


def uniform_sizes(count, least, most, rng):
    return rng.integers(least, most + 1, count)


def members(sizes):
    """Each row's group."""
    return np.repeat(np.arange(len(sizes)), sizes)


def _classified(y, margin, groups):
    """`margin` is the model's logit for the true class."""
    y_score = special.expit(np.where(y, margin, -margin))
    return {"y_true": y, "y_pred": (y_score >= 0.5).astype(int), "y_score": y_score, "groups": groups}


def sites(draw_sizes, rng):
    """Groups differ in prevalence and in difficulty, and a few are much harder than the rest."""
    sizes = draw_sizes(rng)
    groups = members(sizes)
    y = rng.binomial(1, rng.uniform(0.1, 0.5, len(sizes))[groups])
    ease = 2.6 - rng.gamma(2, 0.4, len(sizes))
    return _classified(y, rng.logistic(ease[groups]), groups)


def patients(draw_sizes, prevalence, rng):
    """Each group has one label, and the model tends to be right or wrong about all its rows together."""
    sizes = draw_sizes(rng)
    groups = members(sizes)
    y = rng.binomial(1, prevalence, len(sizes))
    ease = rng.logistic(np.where(y, 1.3, 2.1), 0.7)
    return _classified(y[groups], rng.logistic(ease[groups], 0.6), groups)


def speakers(draw_sizes, rng):
    """Four classes. Groups with more rows are easier, so the mean over rows is not the mean over groups."""
    sizes = draw_sizes(rng)
    groups = members(sizes)
    y = rng.choice(4, len(groups), p=[0.4, 0.3, 0.2, 0.1])
    ease = 0.4 * np.log(sizes) + rng.uniform(-0.6, 1.4, len(sizes))
    is_right = rng.logistic(ease[groups] - 0.3 * y) > 0
    return {"y_true": y, "y_pred": np.where(is_right, y, (y + rng.integers(1, 4, len(y))) % 4), "groups": groups}


def shops(draw_sizes, rng):
    """Each group has its own level, its own bias and its own spread of errors."""
    sizes = draw_sizes(rng)
    groups, count = members(sizes), len(sizes)
    predicted = rng.uniform(20, 30, count)[groups] + rng.uniform(-6, 6, len(groups))
    bias, spread = rng.gamma(5, 0.6, count) - 3, rng.uniform(0.6, 1.6, count)
    return {"y_true": predicted + rng.logistic(bias[groups], spread[groups]), "y_pred": predicted, "groups": groups}


def surveyed(draw, rng):
    """Survey weights, which vary mostly between groups."""
    rows = draw(rng)
    groups = rows["groups"]
    return rows | {
        "sample_weight": rng.lognormal(0, 0.7, groups.max() + 1)[groups] * rng.uniform(0.7, 1.3, len(groups))
    }


DESIGNS = [
    partial(scoring.coverage, *arguments)
    for arguments in [
        (
            "7 sites of 30 to 150 rows",
            partial(sites, partial(uniform_sizes, 7, 30, 150)),
            ["accuracy", "f1", "roc_auc", "brier"],
        ),
        (
            "25 sites of lognormal size",
            partial(sites, partial(lognormal_sizes, 25, 15, 1.1)),
            ["accuracy", "precision", "mcc", "roc_auc"],
        ),
        (
            "One label a group, 45 groups",
            partial(patients, partial(uniform_sizes, 45, 4, 24), 0.3),
            ["recall", "balanced_accuracy", "f1", "roc_auc"],
        ),
        (
            "One label a group, 300 small groups",
            partial(patients, partial(geometric_sizes, 300, 3), 0.1),
            ["recall", "precision", "average_precision", "log_loss"],
        ),
        (
            "4 classes, 40 groups, the larger easier",
            partial(speakers, partial(geometric_sizes, 40, 18)),
            ["accuracy", "f1", "kappa"],
        ),
        (
            "Regression, 9 groups of 10 to 60 rows",
            partial(shops, partial(uniform_sizes, 9, 10, 60)),
            ["mae", "rmse", "r2"],
        ),
        (
            "Regression, 70 groups of lognormal size",
            partial(shops, partial(lognormal_sizes, 70, 6, 1)),
            ["mae", "rmse", "r2", "mape"],
        ),
        (
            "Weights, 120 households",
            partial(surveyed, partial(sites, partial(uniform_sizes, 120, 1, 6))),
            ["accuracy", "recall", "roc_auc"],
        ),
        (
            "Weights, regression, 30 groups",
            partial(surveyed, partial(shops, partial(geometric_sizes, 30, 12))),
            ["mae", "rmse"],
        ),
    ]
]
