"""Predicted numbers of independent rows."""

from functools import partial

import numpy as np

from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import scoring, truths
from benchmarks.coverage.second import tables

SQUARED = ["rmse", "r2"]
ALL = ["mae", "mape", *SQUARED]


def marks(n, rng):
    """Marks out of 100, whose beta errors shrink towards both ends of the scale."""
    share = rng.uniform(0.4, 0.9, n)
    return {"y_true": 100 * rng.beta(25 * share, 25 * (1 - share)), "y_pred": 100 * share}


def wind(n, rng):
    """Weibull speeds, from forecasts that run high."""
    forecast = rng.triangular(3, 6, 16, n)
    return {"y_true": 1 + 0.85 * forecast * rng.weibull(3, n), "y_pred": forecast}


def journeys(n, rng):
    """Inverse Gaussian delays, which skew the errors."""
    planned = rng.uniform(10, 45, n)
    return {"y_true": planned + rng.wald(6, 14, n), "y_pred": planned + 5}


def sensors(n, rng):
    """One reading in twelve is three times as noisy."""
    level = 50 + 20 * rng.beta(2, 2, n)
    return {"y_true": level, "y_pred": rng.normal(level, np.where(rng.random(n) < 1 / 12, 3, 1))}


def normal(n, rng):
    predicted = rng.laplace(100, 8, n)
    return {"y_true": rng.normal(predicted, 7), "y_pred": predicted}


def real_target(name, table, n, metrics, seed, repetitions=scoring.REPETITIONS):
    """A skewed real target, on which RMSE and R² may be flagged instead of covered."""
    found = scoring.estimates(partial(tables.predictions, table, n), metrics, cells.generator(seed, name), repetitions)

    def outcome(metric):
        cell = name, metric, scoring.ends(found, metric), truths.of_rows(metric, tables.predicted(table))
        is_squared = metric in SQUARED
        return cells.covered_or_flagged(*cell, scoring.notes(found, metric)) if is_squared else cells.coverage(*cell)

    return [outcome(metric) for metric in metrics]


def normal_errors(name, n, seed, repetitions=scoring.REPETITIONS):
    """Normal errors, which should seldom be flagged."""
    found = scoring.estimates(partial(normal, n), SQUARED, cells.generator(seed, name), repetitions)
    return [cells.false_flags(name, metric, scoring.notes(found, metric)) for metric in SQUARED]


DESIGNS = [
    partial(scoring.coverage, "Marks out of 100, n = 42", partial(marks, 42), ALL),
    partial(scoring.coverage, "Weibull wind speeds, n = 90", partial(wind, 90), ALL),
    partial(scoring.coverage, "Inverse Gaussian delays, n = 320", partial(journeys, 320), ALL),
    partial(scoring.coverage, "Some readings noisier, n = 600", partial(sensors, 600), ["mae", *SQUARED]),
    partial(real_target, "Computer prices, n = 70", "computer prices", 70, ALL),
    partial(real_target, "Doctor visits, n = 200", "doctor visits", 200, ["mae", *SQUARED]),
    partial(real_target, "Household spending, n = 1000", "household spending", 1000, ALL),
    partial(normal_errors, "Normal errors, n = 60", 60),
    partial(normal_errors, "Normal errors, n = 750", 750),
]
