"""Fitted models under each plan. The truth is how the model that a user would keep does on fresh rows."""

from functools import partial

import numpy as np

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import fitting, populations, tables, truths
from benchmarks.coverage.first.varied.fitting import Real, Simulated
from benchmarks.coverage.first.varied.learners import (
    ForwardSelection,
    Huber,
    NaiveBayes,
    Parzen,
    PrincipalComponents,
    Stump,
)


def resampled(learner, cv, rows, metrics, rng):
    """The model that is kept is fitted to all rows."""
    result = heldout.evaluate(learner, **fitting.arguments(rows, rng), cv=cv, metrics=metrics)
    return [result.estimate(metric) for metric in metrics], fitting.fitted(learner, rows)


def held_out(learner, rows, metrics, rng):
    """The model that is kept is the one that was tested."""
    result = heldout.evaluate(learner, **fitting.arguments(rows, rng), cv="holdout", metrics=metrics)
    tested = result.predictions["row"].to_numpy()
    training = {key: np.delete(column, tested, axis=0) for key, column in rows.items()}
    return [result.estimate(metric) for metric in metrics], fitting.fitted(learner, training)


def thresholded(learner, rule, rows, metrics, rng):
    """The model that is kept is the one from `select`, whose threshold the rule chose on all rows."""
    arguments = fitting.arguments(rows, rng) | {"cv": 5, "threshold": rule, "metrics": metrics}
    result = heldout.evaluate(learner, **arguments)
    return [result.estimate(metric) for metric in metrics], heldout.select(learner, **arguments).model


def selected(candidates, method, rows, metrics, rng):
    """The model that is kept is the winner, and only the metric that chose it is estimated."""
    (metric,) = metrics
    selection = heldout.select(candidates, **fitting.arguments(rows, rng), metric=metric, method=method)
    return [selection.estimate], fitting.fitted(candidates[selection.chosen], rows)


def design(name, population, n, study, metrics, seed, repetitions=fitting.REPETITIONS):
    """`study` gives the estimates and the model that they are for, so each repetition has its own truth."""
    rng, found, true = cells.generator(seed, name), [], []
    for _ in range(repetitions):
        estimates, model = study(population.sample(n, rng), metrics, rng)
        fresh = population.fresh(n, rng)
        found.append([cells.ends(estimate) for estimate in estimates])
        true.append([truths.of_model(metric, model, fresh) for metric in metrics])
    found, true = np.array(found), np.array(true)
    return [cells.coverage(name, metric, found[:, i], true[:, i]) for i, metric in enumerate(metrics)]


COMPONENTS = {f"{count} components": PrincipalComponents(count) for count in (1, 2, 4, 8)}
CLASSIFIERS = {"stump": Stump(), "first three": NaiveBayes(slice(3)), "last three": NaiveBayes(slice(3, 6))}

DESIGNS = [
    partial(design, f"{name}, n = {n}", population, n, study, metrics)
    for name, population, n, study, metrics in [
        (
            "Default plan, naive Bayes, health insurance",
            Real(tables.insurance),
            250,
            partial(resampled, NaiveBayes(), "auto"),
            ["accuracy", "f1", "roc_auc", "brier"],
        ),
        (
            "Default plan, stump",
            Simulated(populations.markers),
            110,
            partial(resampled, Stump(), "auto"),
            ["accuracy", "balanced_accuracy", "brier"],
        ),
        (
            "10-fold, forward selection of 5 features in 60",
            Simulated(populations.sparse),
            90,
            partial(resampled, ForwardSelection(5), 10),
            ["mae", "rmse", "r2"],
        ),
        (
            "5-fold, naive Bayes, groups of about 10",
            Simulated(populations.clinics),
            300,
            partial(resampled, NaiveBayes(), 5),
            ["accuracy", "roc_auc", "log_loss"],
        ),
        (
            "Leave-one-out, principal components",
            Simulated(populations.spectra),
            45,
            partial(resampled, PrincipalComponents(4), "loo"),
            ["mae", "rmse"],
        ),
        (
            "15 hold-outs, Parzen windows, 3 classes",
            Simulated(populations.rings),
            130,
            partial(resampled, Parzen(0.3), heldout.Holdout(0.25, n_repeats=15)),
            ["accuracy", "f1", "kappa"],
        ),
        (
            "One hold-out, Huber",
            Simulated(populations.friedman),
            180,
            partial(held_out, Huber()),
            ["mae", "rmse", "r2"],
        ),
        (
            "Bootstrap, Huber, delivery times",
            Real(tables.deliveries),
            140,
            partial(resampled, Huber(), "bootstrap"),
            ["mae", "rmse"],
        ),
        (
            "Bootstrap, naive Bayes",
            Simulated(populations.markers),
            80,
            partial(resampled, NaiveBayes(), "bootstrap"),
            ["accuracy", "roc_auc", "brier"],
        ),
        (
            "Rolling origin, Huber, ARMA errors",
            Simulated(populations.loads),
            320,
            partial(resampled, Huber(), "rolling"),
            ["mae", "rmse"],
        ),
        (
            "5-fold, Youden's threshold, naive Bayes",
            Simulated(populations.markers),
            160,
            partial(thresholded, NaiveBayes(), "youden"),
            ["recall", "specificity", "balanced_accuracy"],
        ),
        (
            "Nested choice of the number of components",
            Simulated(populations.spectra),
            100,
            partial(selected, COMPONENTS, "nested"),
            ["rmse"],
        ),
        (
            "Choice of a classifier, bootstrap bias correction",
            Simulated(populations.markers),
            150,
            partial(selected, CLASSIFIERS, "bbc"),
            ["accuracy"],
        ),
    ]
]
