"""Scores and probabilities of independent rows."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.coverage.first.varied import scoring


def anomalies(n, prevalence, rng):
    """Gamma scores, which are larger and more spread among the positives."""
    y = rng.binomial(1, prevalence, n)
    return {"y_true": y, "y_score": rng.gamma(np.where(y, 3.5, 2), np.where(y, 2.2, 1))}


def hidden_positives(n, rng):
    """Most positives stand far out, and one in seven looks just like a negative."""
    y = rng.binomial(1, 0.3, n)
    return {"y_true": y, "y_score": rng.gumbel(size=n) + 6 * y * (rng.random(n) > 1 / 7)}


def ratings(n, rng):
    """A reader's five-point scale, so that most pairs of scores are close or tied."""
    y = rng.binomial(1, 0.42, n)
    return {"y_true": y, "y_score": 1.0 + rng.binomial(4, np.where(y, 0.68, 0.3))}


def risks(n, shape, slope, shift, rng):
    """The true risks have a beta distribution. The model's logits are off by `shift`, and too large by 1 / `slope`."""
    risk = rng.beta(*shape, n)
    logit = np.clip(special.logit(risk) / slope + shift, -15, 15)
    return {"y_true": rng.binomial(1, risk), "y_score": special.expit(logit)}


def votes(n, rng):
    """The smoothed share of 25 trees that vote positive, which is too timid."""
    risk = rng.beta(0.6, 0.9, n)
    return {"y_true": rng.binomial(1, risk), "y_score": (rng.binomial(25, 0.12 + 0.7 * risk) + 0.5) / 26}


def softmax(n, concentration, temperature, rng):
    """The true probabilities have a Dirichlet distribution. A temperature under 1 makes the model overconfident."""
    probabilities = rng.dirichlet(concentration, n)
    y = rng.multinomial(1, probabilities).argmax(axis=1)
    return {"y_true": y, "y_score": special.softmax(np.log(probabilities + 1e-4) / temperature, axis=1)}


RANKING = ["roc_auc", "average_precision", "partial_auc"]
PROBABILITY = ["roc_auc", "brier", "log_loss", "calibration_slope"]
MULTICLASS = ["roc_auc", "average_precision", "brier", "log_loss"]

DESIGNS = [
    partial(scoring.coverage, *arguments)
    for arguments in [
        ("Gamma scores, 2.5% positive, n = 1500", partial(anomalies, 1500, 0.025), RANKING),
        ("Some positives hidden, n = 140", partial(hidden_positives, 140), RANKING),
        ("Five-point ratings, n = 70", partial(ratings, 70), RANKING),
        ("Calibrated risks, 12% positive, n = 700", partial(risks, 700, (0.9, 6.6), 1, 0), PROBABILITY),
        ("Overconfident and sharp, n = 300", partial(risks, 300, (0.2, 0.3), 0.55, 0), PROBABILITY),
        ("Risks too high, n = 85", partial(risks, 85, (1.2, 2), 0.85, 0.7), PROBABILITY),
        ("Timid votes, n = 220", partial(votes, 220), ["average_precision", "brier", "log_loss", "calibration_slope"]),
        ("3 classes, calibrated, n = 120", partial(softmax, 120, [0.7, 0.45, 0.25], 1), MULTICLASS),
        ("6 classes, overconfident, n = 500", partial(softmax, 500, np.geomspace(0.3, 0.05, 6), 0.6), MULTICLASS),
    ]
]
