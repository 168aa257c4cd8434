"""Test sets in time order. Each process is stationary, and the truth is its long-run value."""

from functools import partial

import numpy as np
from scipy import signal, special

from benchmarks.coverage.first.varied import scoring

BURN_IN = 300


def arma(n, ar, ma, rng):
    """A stationary series with logistic shocks and variance 1."""
    numerator, denominator = np.r_[1, ma], np.r_[1, -np.asarray(ar, dtype=float)]
    impulse = signal.lfilter(numerator, denominator, signal.unit_impulse(BURN_IN))
    shocks = rng.logistic(0, np.sqrt(3) / np.pi, BURN_IN + n)
    return signal.lfilter(numerator, denominator, shocks)[BURN_IN:] / np.linalg.norm(impulse)


def _forecasts(errors, rng):
    predicted = 15 + 2 * arma(len(errors), [0.5], [], rng)
    return {"y_true": predicted + errors, "y_pred": predicted, "time": np.arange(len(errors))}


def forecasts(n, ar, ma, rng):
    """ARMA errors."""
    return _forecasts(arma(n, ar, ma, rng), rng)


def volatile(n, rng):
    """Errors that are uncorrelated, but whose sizes come in calm and rough spells."""
    return _forecasts(np.exp(0.35 * arma(n, [0.93], [], rng)) * rng.standard_normal(n), rng)


def panel(days, rows_a_day, rng):
    """Several rows at each time, which share a persistent shock."""
    day = np.repeat(np.arange(days), rows_a_day)
    errors = 0.7 * arma(days, [0.6], [], rng)[day] + rng.logistic(0, 0.5, len(day))
    return _forecasts(errors, rng) | {"time": day}


def _classified(risk, y):
    return {"y_true": y, "y_pred": (risk >= 0.5).astype(int), "y_score": risk, "time": np.arange(len(y))}


def events(n, persistence, rng):
    """Both the model's risk and what it overlooks are autoregressive."""
    logit = 1.8 * arma(n, [persistence], [], rng) - 1
    overlooked = 1.7 * arma(n, [persistence], [], rng)
    return _classified(special.expit(logit), (logit + overlooked > 0).astype(int))


def regimes(n, rng):
    """A Markov chain switches, every 40 rows on average, between an easy regime and a hard one."""
    is_hard = (rng.integers(2) + np.cumsum(rng.random(n) < 1 / 40)) % 2
    y = rng.binomial(1, 0.35, n)
    return _classified(special.expit((2 * y - 1) * rng.logistic(np.where(is_hard, 1, 2.8))), y)


DESIGNS = [
    partial(scoring.coverage, *arguments)
    for arguments in [
        ("Independent errors, n = 150", partial(forecasts, 150, [], []), ["mae", "rmse", "mape"]),
        ("ARMA(1, 1) errors, n = 96", partial(forecasts, 96, [0.5], [0.3]), ["mae", "rmse", "r2"]),
        ("Forecasts 7 steps ahead, n = 365", partial(forecasts, 365, [], [1] * 6), ["mae", "rmse", "mape"]),
        (
            "Errors with a weekly echo, n = 730",
            partial(forecasts, 730, [0.4, 0, 0, 0, 0, 0, 0.4], []),
            ["mae", "rmse", "r2"],
        ),
        ("Stochastic volatility, n = 1000", partial(volatile, 1000), ["mae", "rmse"]),
        ("12 rows on each of 60 days", partial(panel, 60, 12), ["mae", "rmse", "r2"]),
        ("Independent events, n = 300", partial(events, 300, 0), ["accuracy", "f1", "roc_auc"]),
        ("Persistent events, n = 600", partial(events, 600, 0.8), ["accuracy", "recall", "roc_auc", "brier"]),
        ("Easy and hard regimes, n = 1200", partial(regimes, 1200), ["accuracy", "f1", "log_loss"]),
    ]
]
