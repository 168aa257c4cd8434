"""Populations to fit models to. Each takes `n` and `rng`, and gives a dict of arguments of `heldout.evaluate`."""

import numpy as np
from scipy import special

from benchmarks.coverage.first.varied import groups, series


def _skewed(shape, rng):
    """Gamma variates with mean 0 and variance 1."""
    return (rng.standard_gamma(4, shape) - 4) / 2


def markers(n, rng):
    """Six skewed, correlated markers that are equally good signs of a disease. A third of the rows have it."""
    y = rng.binomial(1, 1 / 3, n)
    return {"X": 0.9 * _skewed((n, 6), rng) + 0.45 * _skewed((n, 1), rng) + 0.75 * y[:, None], "y": y}


def rings(n, rng):
    """Three classes of unequal shares, in overlapping rings."""
    y = rng.choice(3, n, p=[0.45, 0.35, 0.2])
    radius, angle = 0.8 + y + rng.logistic(0, 0.22, n), rng.uniform(0, 2 * np.pi, n)
    return {"X": radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), "y": y}


def friedman(n, rng):
    """Friedman's first regression problem, with three useless features and logistic noise."""
    X = rng.random((n, 8))
    mean = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]
    return {"X": X, "y": rng.logistic(mean)}


def sparse(n, rng):
    """Sixty uniform features, of which eight matter less and less."""
    X = rng.uniform(-1, 1, (n, 60))
    return {"X": X, "y": rng.logistic(X[:, :8] @ np.geomspace(1.4, 0.25, 8), 0.55)}


def factors(n, rng):
    """Twelve exchangeable measurements of one skewed factor, which drives the target."""
    factor = _skewed(n, rng)
    return {"X": factor[:, None] + rng.uniform(-2, 2, (n, 12)), "y": factor + 0.6 * _skewed(n, rng)}


def spectra(n, rng):
    """Ten channels that mix five sources of falling strength."""
    sources = _skewed((n, 5), rng)
    mixing = np.cos(np.outer(np.arange(5), np.linspace(0, np.pi, 10))) * np.geomspace(2, 0.4, 5)[:, None]
    return {
        "X": sources @ mixing + rng.uniform(-0.7, 0.7, (n, 10)),
        "y": rng.logistic(sources @ [1, 0.6, 0.4, 0.2, 0.1], 0.5),
    }


def clinics(n, rng):
    """About `n` rows in groups of about ten, which shift both the features and the risk."""
    sizes = groups.geometric_sizes(n // 10, 10, rng)
    group = groups.members(sizes)
    X = rng.uniform(-1, 1, (len(sizes), 4))[group] + 0.8 * _skewed((len(group), 4), rng)
    logit = X @ [1.1, -0.8, 0.5, 0] + rng.logistic(-0.3, 0.5, len(sizes))[group]
    return {"X": X, "y": rng.binomial(1, special.expit(logit)), "groups": group}


def loads(n, rng):
    """A stationary series, with autoregressive features and errors."""
    X = np.column_stack([series.arma(n, [persistence], [], rng) for persistence in (0.8, 0.6, 0.3)])
    return {"X": X, "y": X @ [1, -0.7, 0.4] + series.arma(n, [0.45], [0.2], rng), "time": np.arange(n)}
