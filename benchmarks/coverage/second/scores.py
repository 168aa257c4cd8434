"""Scores and probabilities of independent rows."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.coverage.first.varied import scoring
from benchmarks.coverage.second import tables


def assay(n, rng):
    """Log-logistic concentrations, which are reported as the limit of detection when they are under it."""
    y = rng.binomial(1, 0.38, n)
    return {"y_true": y, "y_score": np.exp(rng.logistic(1.5 * y, 0.45 + 0.2 * y)).clip(min=0.8)}


def similarities(n, rng):
    """Matching pairs score high, with a long tail towards the others."""
    y = rng.binomial(1, 0.15, n)
    return {"y_true": y, "y_score": 100 * np.where(y, rng.beta(6, 2, n), rng.beta(2.5, 6.5, n))}


def alerts(n, rng):
    """The number of rules that fire on a transaction, which is mostly none."""
    y = rng.binomial(1, 0.015, n)
    return {"y_true": y, "y_score": rng.poisson(np.where(y, 2.4, 0.45)).astype(float)}


def wrong_link(n, rng):
    """The risk follows a complementary log-log curve, and the model's logistic one is too flat."""
    x = rng.triangular(-3, -1, 2, n)
    return {"y_true": rng.binomial(1, -np.expm1(-np.exp(x))), "y_score": special.expit(0.8 * x + 0.2)}


def mislabelled(n, rng):
    """A confident model that is calibrated, except that 3% of the labels are wrong."""
    risk = special.expit(rng.uniform(-8, 8, n))
    return {"y_true": rng.binomial(1, 0.03 + 0.94 * risk), "y_score": risk}


def network(n, rng):
    """Five classes. The true one's logit leads by an exponential margin, so that some rows are plain guesses."""
    y = rng.choice(5, n, p=[0.32, 0.26, 0.2, 0.14, 0.08])
    logits = rng.gumbel(size=(n, 5)) + rng.exponential(4, (n, 1)) * np.eye(5)[y]
    return {"y_true": y, "y_score": special.softmax(1.2 * logits, axis=1)}


RANKING = ["roc_auc", "average_precision", "partial_auc"]
PROBABILITY = ["roc_auc", "brier", "log_loss", "calibration_slope"]
MIXED = ["roc_auc", "average_precision", "brier", "log_loss"]

DESIGNS = [
    partial(scoring.coverage, f"{name}, n = {n}", partial(draw, n), metrics)
    for name, draw, n, metrics in [
        ("Assay with a limit of detection", assay, 60, RANKING),
        ("Similarities, 15% positive", similarities, 260, RANKING),
        ("Counts of alerts, 1.5% positive", alerts, 3000, RANKING),
        ("Wrong link", wrong_link, 110, PROBABILITY),
        ("Confident, with wrong labels", mislabelled, 400, PROBABILITY),
        ("5 classes, exponential margins", network, 200, MIXED),
        ("Churn", partial(tables.predictions, "churn"), 350, MIXED),
        ("Credit", partial(tables.predictions, "credit"), 900, ["partial_auc", "log_loss", "calibration_slope"]),
        ("Job lengths, 4 classes", partial(tables.predictions, "job lengths"), 450, MIXED),
    ]
]
