"""Predicted labels in 15 to 150 classes. The truth is over all classes, whether or not a test set has them."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import labels, scoring, truths

REPETITIONS = 1000
METRICS = ["f1", "precision", "balanced_accuracy", "f1_weighted"]


def geometric(classes, ratio):
    """The commonest class is `ratio` times as common as the rarest."""
    return np.geomspace(ratio, 1, classes)


def lognormal(classes, sigma):
    return stats.lognorm.isf((np.arange(classes) + 0.5) / classes, sigma)


def head_and_tail(head, tail, ratio):
    return np.repeat([ratio, 1.0], [head, tail])


def confusion(shares, typical_recall, slope):
    """Recall's logit rises by `slope` with the log of a class's share. Errors favour common and related classes."""
    # The population is the same under every seed.
    rng, classes = np.random.default_rng(len(shares)), len(shares)
    commonness = np.log(shares) - np.log(shares).mean()
    recalls = special.expit(special.logit(typical_recall) + slope * commonness + rng.logistic(0, 0.35, classes))
    family = rng.integers(classes // 4, size=classes)
    return labels.joint(shares, recalls, np.sqrt(shares) * np.where(family == family[:, None], 20, 1))


def design(name, shares, typical_recall, slope, n, seed, repetitions=REPETITIONS):
    """Rows from a large known confusion matrix."""
    rng, joint = cells.generator(seed, name), confusion(shares, typical_recall, slope)
    # One call each: a segment would learn from the others of classes that it lacks, which a user's test set cannot.
    table = pd.concat(
        heldout.score(**labels.draw(joint, n, rng), metrics=METRICS, task="classification").table()
        for _ in range(repetitions)
    )
    return [
        cells.coverage(name, metric, scoring.ends(table, metric), truths.of_confusion(metric, joint))
        for metric in METRICS
    ]


DESIGNS = [
    partial(design, f"{len(shares)} classes, {name}, n = {n}", shares, typical_recall, slope, n)
    for name, shares, typical_recall, slope, n in [
        ("shares 12 to 1", geometric(15, 12), 0.75, 0.5, 180),
        ("4 of them common", head_and_tail(4, 18, 15), 0.6, 0.7, 500),
        ("lognormal shares, a strong model", lognormal(35, 0.9), 0.94, 0.4, 800),
        ("shares 60 to 1", geometric(46, 60), 0.65, 0.6, 2200),
        ("equal shares", np.ones(77), 0.86, 0, 770),
        ("lognormal shares, a weak model", lognormal(100, 0.7), 0.42, 0.5, 1200),
        ("lognormal shares", lognormal(150, 1.1), 0.78, 0.5, 4500),
    ]
]
