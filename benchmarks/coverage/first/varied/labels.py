"""Predicted labels of independent rows, in two to six classes."""

from functools import partial

import numpy as np

from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import scoring, truths


def joint(shares, recalls, attraction):
    """The distribution of truth and prediction. A class's errors go to the others in proportion to `attraction`."""
    shares, recalls = np.asarray(shares), np.asarray(recalls)
    errors = attraction * (1 - np.eye(len(shares)))
    errors *= ((1 - recalls) / errors.sum(axis=1))[:, None]
    return (shares / shares.sum())[:, None] * (np.diag(recalls) + errors)


def binary(prevalence, recall, specificity):
    return joint([1 - prevalence, prevalence], [specificity, recall], 1)


def nominal(shares, recalls):
    """Errors go mostly to the common classes."""
    return joint(shares, recalls, np.asarray(shares))


def ordinal(shares, recalls):
    """Errors go mostly to the neighbouring grades, and more often up than down."""
    step = np.arange(len(shares)) - np.arange(len(shares))[:, None]
    return joint(shares, recalls, np.where(step > 0, 0.3, 0.15) ** np.abs(step))


def draw(confusion, n, rng):
    y_true, y_pred = np.divmod(rng.choice(confusion.size, n, p=confusion.ravel()), len(confusion))
    return {"y_true": y_true, "y_pred": y_pred}


def design(name, confusion, n, metrics, seed, repetitions=scoring.REPETITIONS):
    """Rows from a known confusion matrix, whose metrics are exact."""
    table = scoring.estimates(partial(draw, confusion, n), metrics, cells.generator(seed, name), repetitions)
    return [
        cells.coverage(name, metric, scoring.ends(table, metric), truths.of_confusion(metric, confusion))
        for metric in metrics
    ]


_COSTS = ["cost(fn=3,fp=1)", "cost(fn=10,fp=1)", "cost(fn=100,fp=1)", "cost(fn=1,fp=20)"]
DESIGNS = [
    partial(design, f"{name}, n = {n}", confusion, n, metrics)
    for name, confusion, n, metrics in [
        ("Pilot study, 36% positive", binary(0.36, 0.72, 0.88), 50, ["accuracy", "recall", "f1", "kappa"]),
        ("Screening, 8% positive", binary(0.08, 0.91, 0.77), 400, ["precision", "recall", "f2", "balanced_accuracy"]),
        ("Fraud, 0.7% positive", binary(0.007, 0.58, 0.998), 5000, ["precision", "f1", "f2", "mcc"]),
        ("Nearly perfect, 62% positive", binary(0.62, 0.99, 0.965), 250, ["accuracy", "precision", "f1", "mcc"]),
        ("Weak model, 22% positive", binary(0.22, 0.27, 0.87), 900, ["balanced_accuracy", "f1", "mcc", "kappa"]),
        *(
            (f"Costs, {prevalence:.0%} positive, recall {recall}", binary(prevalence, recall, 0.85), n, _COSTS)
            for prevalence in (0.05, 0.4)
            for recall in (0.6, 0.95)
            for n in (100, 1000)
        ),
        ("3 classes", nominal([55, 32, 13], [0.88, 0.74, 0.46]), 90, ["accuracy", "balanced_accuracy", "f1", "mcc"]),
        (
            "4 classes, one dominant",
            nominal([85, 8, 5, 2], [0.98, 0.7, 0.8, 0.5]),
            600,
            ["precision", "recall", "f2", "kappa"],
        ),
        (
            "5 grades",
            ordinal([12, 28, 34, 18, 8], [0.7, 0.52, 0.61, 0.48, 0.77]),
            180,
            ["accuracy", "precision", "f1", "kappa"],
        ),
        (
            "6 classes",
            nominal([33, 26, 19, 13, 6, 3], [0.97, 0.9, 0.94, 0.83, 0.88, 0.66]),
            2000,
            ["balanced_accuracy", "f1", "mcc"],
        ),
    ]
]
