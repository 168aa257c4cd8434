"""Populations to fit models to. Each takes `n` and `rng`, and gives a dict of arguments of `heldout.evaluate`."""

import numpy as np
from scipy import special

from benchmarks.coverage.second import groups, series


def questionnaire(n, rng):
    """Ten exchangeable five-point items that measure one trait, which drives the outcome."""
    trait = rng.triangular(-2.5, 0, 2.5, n)
    X = rng.binomial(4, special.expit(0.7 * trait)[:, None], (n, 10)) - 2.0
    return {"X": X, "y": rng.binomial(1, special.expit(1.5 * trait - 0.6))}


def genes(n, rng):
    """Eighty features with Laplace noise, of which ten differ a little between the classes."""
    y = rng.binomial(1, 0.45, n)
    return {"X": rng.laplace(0, 0.7, (n, 80)) + np.outer(y, np.r_[np.linspace(0.8, 0.3, 10), np.zeros(70)]), "y": y}


def waveforms(n, rng):
    """Three classes, each a random blend of two of three triangular waves, with noise."""
    waves = (3 - np.abs(np.arange(11) - np.array([[3], [5], [7]]))).clip(min=0)
    y, blend = rng.choice(3, n, p=[0.42, 0.33, 0.25]), rng.random((n, 1))
    return {"X": blend * waves[y] + (1 - blend) * waves[(y + 1) % 3] + rng.normal(0, 0.8, (n, 11)), "y": y}


def surface(n, rng):
    """A smooth response to four exchangeable settings, with noise that grows with it."""
    X = rng.triangular(-2.5, 0, 2.5, (n, 4))
    mean = np.tanh(X).sum(axis=1) + 0.25 * (X**2).sum(axis=1)
    return {"X": X, "y": rng.normal(mean, 0.5 + 0.5 * special.expit(mean))}


def batches(n, rng):
    """About `n` rows in groups of about eight, which shift both the features and the target."""
    group = groups.overdispersed(n // 8, 8, rng)
    X = rng.laplace(0, 0.5, (n // 8, 6))[group] + rng.normal(0, 0.8, (len(group), 6))
    shift = rng.uniform(-1, 1, n // 8)[group]
    return {"X": X, "y": rng.normal(X @ np.linspace(0.8, -0.2, 6) + shift, 0.8), "groups": group}


def sales(n, rng):
    """A stationary series, driven by promotions, prices that hold for a while and shocks that die away."""
    promotion, price = series.spells(rng.binomial(1, 0.3, n), 4, rng), series.spells(rng.uniform(-1.5, 1.5, n), 8, rng)
    X = np.column_stack([promotion, price, rng.standard_normal((n, 2))])
    return {"X": X, "y": X @ [1.5, -0.8, 0.4, 0] + series.shot_noise(n, 3, 0.55, rng), "time": np.arange(n)}


def genotypes(n, rng):
    """Seventy allele counts in linked blocks of five. One in each block affects the trait, by less and less."""
    X = np.where(rng.random((n, 14, 5)) < 0.7, rng.binomial(2, 0.3, (n, 14, 1)), rng.binomial(2, 0.3, (n, 14, 5)))
    X = X.reshape(n, 70) - 0.6
    return {"X": X, "y": rng.normal(X[:, ::5] @ (0.9 * (-0.8) ** np.arange(14)))}


def rentals(n, rng):
    """Overdispersed counts, whose mean is log-linear in six exchangeable conditions."""
    X = 4 * rng.beta(2, 3, (n, 6)) - 1.6
    return {"X": X, "y": rng.poisson(np.exp(2.5 + 0.16 * X.sum(axis=1)) * rng.gamma(14, 1 / 14, n)).astype(float)}


def vibrations(n, rng):
    """Eight exchangeable sensors. A fault, in 35% of the rows, raises each one's reading by a factor of its own."""
    y = rng.binomial(1, 0.35, n)
    return {"X": rng.rayleigh(1 + y[:, None] * rng.random((n, 8))), "y": y}
