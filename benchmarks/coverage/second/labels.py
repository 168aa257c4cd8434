"""Predicted labels of independent rows, in two to six classes."""

from functools import partial

import numpy as np

from benchmarks.coverage.first.varied import labels, scoring
from benchmarks.coverage.second import tables


def from_counts(counts):
    """A population's confusion matrix, with a row for each true class."""
    return np.divide(counts, np.sum(counts))


def graded(cuts, noise, shift):
    """Truth and prediction cut one uniform severity into grades. The model sees it with Laplace noise and a shift."""
    rng = np.random.default_rng(0)
    severity = rng.random(200_000)
    edges = [-np.inf, *cuts, np.inf]
    return from_counts(np.histogram2d(severity, rng.laplace(severity + shift, noise), [edges, edges])[0])


TRIAGE = from_counts([[46, 9], [5, 40]])
MODERATION = from_counts([[930, 14], [25, 31]])
DEFECTS = from_counts([[9790, 95], [9, 106]])
RETRIEVAL = from_counts([[9, 11], [4, 76]])
SENTIMENT = from_counts([[240, 38, 12], [66, 71, 63], [15, 45, 450]])
# Sitting and standing are taken for each other, and the other activities almost never for anything.
ACTIVITIES = from_counts(
    [[270, 3, 2, 0, 0], [5, 92, 3, 0, 0], [3, 4, 73, 0, 0], [0, 0, 0, 255, 45], [1, 0, 0, 29, 215]]
)

DESIGNS = [
    *(
        partial(labels.design, f"{name}, n = {n}", confusion, n, metrics)
        for name, confusion, n, metrics in [
            ("Triage, 45% positive", TRIAGE, 64, ["accuracy", "specificity", "f1", "mcc"]),
            ("Moderation, 5.6% positive", MODERATION, 650, ["precision", "recall", "f1", "kappa"]),
            ("Defects, 1.2% positive", DEFECTS, 4000, ["recall", "balanced_accuracy", "f2", "mcc"]),
            ("Moderation at a price", MODERATION, 650, ["cost(fn=10,fp=1)", "cost(fn=1,fp=20)"]),
            ("Defects at a price", DEFECTS, 4000, ["cost(fn=3,fp=1)", "cost(fn=100,fp=1)"]),
            ("Retrieval, 80% positive", RETRIEVAL, 130, ["precision", "specificity", "f1", "kappa"]),
            ("3 sentiments, neutral hard", SENTIMENT, 75, ["accuracy", "precision", "f1", "kappa"]),
            ("5 activities, two alike", ACTIVITIES, 320, ["balanced_accuracy", "f1", "f1_weighted", "mcc"]),
            (
                "6 grades",
                graded([0.3, 0.55, 0.75, 0.88, 0.96], 0.06, -0.03),
                1100,
                ["accuracy", "recall", "f1", "kappa"],
            ),
        ]
    ),
    partial(
        scoring.coverage,
        "Job lengths, 4 classes, n = 240",
        partial(tables.predictions, "job lengths", 240),
        ["balanced_accuracy", "precision", "f1", "mcc"],
    ),
]
