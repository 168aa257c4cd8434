"""The truth is how much worse the model that a user would keep does on fresh rows, with one column permuted."""

from functools import partial

import numpy as np

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import fitting, truths
from benchmarks.coverage.second.learners import (
    BoostedStumps,
    DecisionTable,
    Lasso,
    Neighbours,
    PartialLeastSquares,
    Poisson,
    Probit,
    ShrunkenCentroids,
)
from benchmarks.coverage.second.plans import POPULATIONS

LOWER_IS_BETTER = {"mae", "rmse", "brier", "log_loss"}


def true_losses(metric, model, fresh, columns, rng):
    intact, losses = truths.of_model(metric, model, fresh), []
    X = fresh["X"].copy()
    for column in columns:
        X[:, column] = rng.permutation(X[:, column])
        losses.append(truths.of_model(metric, model, fresh | {"X": X}) - intact)
        X[:, column] = fresh["X"][:, column]
    return np.round(losses, 12) * (1 if metric in LOWER_IS_BETTER else -1)


def _fresh(population, n, rng):
    """A real table is written out several times, so that one permutation of it adds little error."""
    rows = population.fresh(n, rng)
    copies = max(1, round(fitting.FRESH_ROWS_A_ROW * n / len(rows["y"])))
    return {key: np.repeat(rows[key], copies, axis=0) for key in ("X", "y")}


def _kept(learner, cv, rows, result):
    """The model that was tested in a single hold-out, and otherwise the one fitted to all rows."""
    if cv == "holdout":
        rows = {key: np.delete(column, result.predictions["row"].to_numpy(), axis=0) for key, column in rows.items()}
    return fitting.fitted(learner, rows)


def design(name, population, n, learner, cv, metric, columns, seed, repetitions=fitting.REPETITIONS):
    """`columns` maps the position of each column that is permuted to its description."""
    rng, features, found, true = cells.generator(seed, name), [f"x{column}" for column in columns], [], []
    for _ in range(repetitions):
        rows = population.sample(n, rng)
        result = heldout.evaluate(learner, **fitting.arguments(rows, rng), cv=cv, metrics=[metric])
        table = result.importance(metric, features=features).set_index("feature")
        found.append(table.loc[features, ["value", "low", "high"]].to_numpy(float))
        true.append(true_losses(metric, _kept(learner, cv, rows, result), _fresh(population, n, rng), columns, rng))
    found, true = np.array(found), np.array(true)
    return [
        cells.coverage(f"{name}, {described}", metric, found[:, i], true[:, i])
        for i, described in enumerate(columns.values())
    ]


DESIGNS = [
    partial(design, f"{study}, {population}, n = {n}", POPULATIONS[population], n, learner, cv, metric, columns)
    for study, population, n, learner, cv, metric, columns in [
        ("Default plan, probit", "deaths", 200, Probit(), "auto", "roc_auc", {0: "age", 1: "light chains", 3: "sex"}),
        (
            "Default plan, boosted stumps",
            "achievement",
            150,
            BoostedStumps(),
            "auto",
            "rmse",
            {0: "education", 1: "tuition", 2: "distance"},
        ),
        (
            "5-fold, lasso",
            "genotypes",
            120,
            Lasso(),
            5,
            "mae",
            {0: "strong", 25: "weak", 1: "useless but linked to the strong one"},
        ),
        (
            "10-fold, shrunken centroids",
            "genes",
            90,
            ShrunkenCentroids(0.12),
            10,
            "brier",
            {0: "strong", 9: "weak", 40: "useless"},
        ),
        (
            "6-fold by group, partial least squares",
            "batches",
            240,
            PartialLeastSquares(3),
            6,
            "rmse",
            {0: "strong", 3: "weak", 4: "useless"},
        ),
        (
            "Hold-out, probit",
            "credit",
            450,
            Probit(),
            "holdout",
            "accuracy",
            {0: "seniority", 3: "price", 4: "records"},
        ),
        ("Hold-out, Poisson regression", "rentals", 240, Poisson(), "holdout", "r2", {0: "one of six alike"}),
        ("3 × 5-fold, boosted stumps", "surface", 130, BoostedStumps(), "3x5", "mae", {0: "one of four alike"}),
        (
            "4-fold, decision table",
            "genes",
            110,
            DecisionTable(),
            4,
            "roc_auc",
            {0: "strong", 5: "weak", 60: "useless"},
        ),
        ("Rolling origin, lasso", "sales", 160, Lasso(), "rolling", "rmse", {1: "strong", 2: "weak", 3: "useless"}),
        (
            "4-fold, 15 neighbours",
            "cancellations",
            90,
            Neighbours(15),
            4,
            "log_loss",
            {0: "tenure", 1: "monthly charges"},
        ),
        (
            "Rolling origin, partial least squares",
            "sales",
            220,
            PartialLeastSquares(2),
            "rolling",
            "mae",
            {0: "promotion", 2: "weak", 3: "useless"},
        ),
        (
            "4-fold, boosted stumps",
            "genotypes",
            90,
            BoostedStumps(),
            4,
            "r2",
            {0: "strong", 15: "moderate", 67: "useless"},
        ),
        (
            "5-fold, probit",
            "vibrations",
            160,
            Probit(),
            5,
            "brier",
            {0: "first of eight alike", 7: "last of eight alike"},
        ),
    ]
]
