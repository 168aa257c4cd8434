"""Recipes that are trained a few times. The truth is exact, and is the mean over all seeds and items."""

from collections import namedtuple
from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.second.contests import alike, designs, named

# A run's skill is drawn about `level`, with the standard deviation `spread`.
Recipe = namedtuple("Recipe", "runs level spread")
DRIFT = 0.12


def _long(tables):
    """The keys of a long table, from a matrix of runs by items for each model."""
    run, item = np.hstack([np.indices(table.shape).reshape(2, -1) for table in tables])
    return {"model": np.repeat(list(named(tables)), [table.size for table in tables]), "run": run, "item": item}


def _noise(recipes, n, rng):
    """Standard normal, by run and item. Most of it is the item's or the recipe's, and a fifth is the run's own."""
    lasting = alike(recipes, n, 0.85, rng)
    return [
        np.sqrt(0.8) * row + np.sqrt(0.2) * rng.standard_normal((recipe.runs, n))
        for recipe, row in zip(recipes, lasting, strict=True)
    ]


def fine_tuned(n, recipes, rng):
    """Right or wrong answers of fine-tuned models. `level` is the accuracy, and `spread` is in probits."""
    tables = [
        noise < rng.normal(special.ndtri(level) * np.hypot(1, spread), spread, (runs, 1))
        for (runs, level, spread), noise in zip(recipes, _noise(recipes, n, rng), strict=True)
    ]
    return {"values": np.concatenate(tables, axis=None).astype(int), **_long(tables)}


def agents(n, recipes, rng):
    """Returns of reinforcement learners on test levels. Seeds are skewed, with a tail of runs that learn less."""
    tables = [
        (level + spread * (2 - rng.gamma(4, 0.5, (runs, 1)))) * np.exp(0.45 * noise - 0.45**2 / 2)
        for (runs, level, spread), noise in zip(recipes, _noise(recipes, n, rng), strict=True)
    ]
    return {"values": np.concatenate(tables, axis=None), **_long(tables)}


def its_level(recipe):
    return {"mean": recipe.level}


def classifiers(n, recipes, rng):
    """Binary classifiers. A run's skill is how far it parts the classes, and its threshold drifts too."""
    y = rng.binomial(1, 0.35, n)
    tables = [
        (y - 0.5) * rng.normal(level, spread, (runs, 1)) + rng.normal(0, DRIFT, (runs, 1)) + noise
        for (runs, level, spread), noise in zip(recipes, _noise(recipes, n, rng), strict=True)
    ]
    keys = _long(tables)
    return {"y_true": y[keys["item"]], "y_score": special.expit(2 * np.concatenate(tables, axis=None)), **keys}


def of_classifier(recipe):
    return {
        "accuracy": special.ndtr(recipe.level / np.sqrt(4 + recipe.spread**2 + 4 * DRIFT**2)),
        "roc_auc": special.ndtr(recipe.level / np.sqrt(2 + recipe.spread**2)),
    }


def with_auc(runs, auc, spread):
    """The recipe for classifiers whose mean ROC AUC is `auc`."""
    return Recipe(runs, special.ndtri(auc) * np.sqrt(2 + spread**2), spread)


def its_auc(recipe):
    """Recipes with unequal spreads cannot tie on both ROC AUC and accuracy, so a tie is judged on the first alone."""
    return {"roc_auc": of_classifier(recipe)["roc_auc"]}


DESIGNS = designs(
    heldout.measure,
    [
        (name, partial(draw, n), its_level, [Recipe(*a), Recipe(*b)])
        for name, draw, n, a, b in [
            ("2 runs each, small seed effects, equal recipes", fine_tuned, 400, (2, 0.82, 0.02), (2, 0.82, 0.02)),
            ("3 runs each, large seed effects", fine_tuned, 600, (3, 0.74, 0.14), (3, 0.7, 0.14)),
            ("2 unsteady runs or 5 steady, equal recipes", fine_tuned, 500, (2, 0.86, 0.15), (5, 0.86, 0.05)),
            ("5 agents each, large skewed seed effects", agents, 80, (5, 21, 2.8), (5, 18, 2)),
            ("10 unsteady runs or 3 steady, equal recipes", fine_tuned, 900, (10, 0.68, 0.12), (3, 0.68, 0.04)),
            ("4 unsteady agents or 12 steady, equal recipes", agents, 150, (4, 30, 4.5), (12, 30, 1.8)),
        ]
    ],
)
DESIGNS += designs(
    heldout.score,
    [
        (name, partial(classifiers, n), of_classifier, [Recipe(*a), Recipe(*b)])
        for name, n, a, b in [
            ("3 classifiers each, large seed effects, equal recipes", 400, (3, 1.7, 0.22), (3, 1.7, 0.22)),
            ("5 classifiers or 3, small seed effects", 250, (5, 2.1, 0.04), (3, 1.85, 0.04)),
            ("2 classifiers each, middling seed effects", 500, (2, 1.5, 0.1), (2, 1.3, 0.1)),
        ]
    ],
)
DESIGNS += designs(
    heldout.score,
    [
        (
            "3 unsteady classifiers or 8 steady, equal recipes",
            partial(classifiers, 700),
            its_auc,
            [with_auc(3, 0.84, 0.25), with_auc(8, 0.84, 0.07)],
        )
    ],
)
