"""Predicted numbers of independent rows."""

from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import scoring, tables, truths

SQUARED = ["rmse", "r2"]


def bounded(n, rng):
    """Triangular errors, from a model that runs a little low."""
    predicted = rng.uniform(40, 90, n)
    return {"y_true": predicted + rng.triangular(-12, 2, 14, n), "y_pred": predicted}


def peaks(n, rng):
    """Gumbel errors, as of daily maxima."""
    predicted = 20 + rng.gamma(4, 3, n)
    return {"y_true": predicted + rng.gumbel(-1.5, 3, n), "y_pred": predicted}


def durations(n, rng):
    """Errors that are skewed, and proportional to the prediction."""
    predicted = rng.uniform(5, 60, n)
    return {"y_true": predicted * rng.gamma(7, 1 / 7, n), "y_pred": predicted}


def demand(n, rng):
    """Overdispersed counts, with many zeros."""
    mean = rng.gamma(2, 2, n)
    return {"y_true": rng.negative_binomial(4, 4 / (4 + mean)).astype(float), "y_pred": mean}


def normal(n, rng):
    predicted = rng.uniform(-3, 3, n)
    return {"y_true": rng.normal(predicted + 0.2), "y_pred": predicted}


def real_target(name, load, n, metrics, seed, repetitions=scoring.REPETITIONS):
    """A boosted model is fitted to every third row of a real table, and the other rows are the population."""
    X, y = load()["X"], load()["y"].astype(float)
    trains = np.arange(len(y)) % 3 == 0
    model = HistGradientBoostingRegressor(max_iter=40, max_depth=4, random_state=0).fit(X[trains], y[trains])
    population = {"y_true": y[~trains], "y_pred": model.predict(X[~trains])}
    table = scoring.estimates(partial(tables.sample, population, n), metrics, cells.generator(seed, name), repetitions)
    outcomes = []
    for metric in metrics:
        cell = name, metric, scoring.ends(table, metric), truths.of_rows(metric, population)
        is_squared = metric in SQUARED
        outcomes.append(
            cells.covered_or_flagged(*cell, scoring.notes(table, metric)) if is_squared else cells.coverage(*cell)
        )
    return outcomes


def normal_errors(name, n, seed, repetitions=scoring.REPETITIONS):
    """Normal errors, which should seldom be flagged."""
    table = scoring.estimates(partial(normal, n), SQUARED, cells.generator(seed, name), repetitions)
    return [cells.false_flags(name, metric, scoring.notes(table, metric)) for metric in SQUARED]


DESIGNS = [
    partial(scoring.coverage, "Triangular errors, n = 35", partial(bounded, 35), ["mae", "mape", *SQUARED]),
    partial(scoring.coverage, "Gumbel errors, n = 120", partial(peaks, 120), ["mae", "mape", *SQUARED]),
    partial(scoring.coverage, "Proportional gamma errors, n = 250", partial(durations, 250), ["mae", "mape", *SQUARED]),
    partial(scoring.coverage, "Overdispersed counts, n = 800", partial(demand, 800), ["mae", *SQUARED]),
    partial(real_target, "Hotel rates, n = 80", tables.hotel_rates, 80, ["mae", "mape", *SQUARED]),
    partial(real_target, "Flight delays, n = 300", tables.flight_delays, 300, ["mae", *SQUARED]),
    partial(real_target, "Check times, n = 600", tables.check_times, 600, ["mae", "mape", *SQUARED]),
    partial(normal_errors, "Normal errors, n = 45", 45),
    partial(normal_errors, "Normal errors, n = 400", 400),
]
