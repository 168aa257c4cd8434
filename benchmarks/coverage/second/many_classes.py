"""Predicted labels in 15 to 150 classes. The truth is over all classes, whether or not a test set has them."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import distance

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import labels, scoring, truths

REPETITIONS = 1000
ROWS_A_CLASS, DIMENSIONS = 2000, 10
METRICS = ["f1", "precision", "balanced_accuracy", "f1_weighted"]


def broken_stick(classes):
    """The expected lengths of the pieces of a stick that is broken at random."""
    return np.cumsum(1 / np.arange(classes, 0, -1))[::-1]


def mandelbrot(classes, offset, exponent):
    return (offset + np.arange(1, classes + 1)) ** -exponent


def confusion(shares, spread, prior_weight):
    """A nearest-prototype classifier of embeddings. With a `prior_weight` of 0 it ignores how common a class is."""
    # The population is the same under every seed.
    rng, shares = np.random.default_rng(0), shares / shares.sum()
    prototypes, given_truth = rng.standard_normal((len(shares), DIMENSIONS)), []
    for prototype in prototypes:
        embeddings = prototype + spread * rng.uniform(0.7, 1.3) * rng.standard_t(8, (ROWS_A_CLASS, DIMENSIONS))
        costs = distance.cdist(embeddings, prototypes, "sqeuclidean") / (2 * spread**2) - prior_weight * np.log(shares)
        given_truth.append(np.bincount(costs.argmin(axis=1), minlength=len(shares)) / ROWS_A_CLASS)
    return shares[:, None] * given_truth


def ages(classes):
    """Years of age, of which the higher are rarer and harder. Errors go to nearby years, and most to round ones."""
    age = np.arange(classes)
    attraction = np.where(age % 5, 1, 3) * np.exp(-np.abs(age - age[:, None]) / (1 + age[:, None] / 15))
    return labels.joint(1.15 - (age / classes) ** 2, np.linspace(0.7, 0.25, classes), attraction)


def intents(classes):
    """A quarter of the rows are in a catch-all class, which draws most errors. Every sixth other class is hard."""
    rank = np.arange(1, classes)
    shares, recalls = rank**-0.5, np.where(rank % 6, 0.92, 0.35)
    return labels.joint(np.r_[shares.sum() / 3, shares], np.r_[0.7, recalls], np.r_[2 * classes, np.ones(classes - 1)])


def design(name, shares, spread, prior_weight, n, seed, repetitions=REPETITIONS):
    return from_joint(name, confusion(shares, spread, prior_weight), n, seed, repetitions)


def from_joint(name, joint, n, seed, repetitions=REPETITIONS):
    """Rows from the classifier's confusion matrix, whose metrics are exact."""
    rng = cells.generator(seed, name)
    # One call each, since a segment would know of classes that it lacks.
    test_sets = (labels.draw(joint, n, rng) for _ in range(repetitions))
    table = pd.concat(heldout.score(**rows, metrics=METRICS, task="classification").table() for rows in test_sets)
    true = {metric: truths.of_confusion(metric, joint) for metric in METRICS}
    return [cells.coverage(name, metric, scoring.ends(table, metric), true[metric]) for metric in METRICS]


DESIGNS = [
    partial(design, f"{len(shares)} classes, {name}, n = {n}", shares, spread, prior_weight, n)
    for name, shares, spread, prior_weight, n in [
        ("broken-stick shares", broken_stick(17), 0.85, 1, 300),
        ("equal shares, a weak model", np.ones(26), 1.25, 0, 210),
        ("half the rows in one", np.r_[39, np.linspace(1.7, 0.3, 39)], 0.7, 1, 1400),
        ("Mandelbrot shares, a model that ignores them", mandelbrot(58, 3, 1.4), 0.6, 0, 1000),
        ("shares 5 to 1, a strong model", np.linspace(5, 1, 90), 0.42, 1, 1500),
        ("Mandelbrot shares, a model that overuses them", mandelbrot(120, 8, 1.5), 0.65, 2, 2400),
        ("broken-stick shares", broken_stick(145), 0.55, 1, 5000),
    ]
]
DESIGNS += [
    partial(from_joint, "48 classes, years of age, n = 650", ages(48), 650),
    partial(from_joint, "72 classes, intents and a catch-all, n = 1100", intents(72), 1100),
]
