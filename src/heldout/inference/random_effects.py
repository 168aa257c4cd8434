"""The random-effects model of meta-analysis, for values whose own variances are known."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from heldout import special
from heldout.arrays import Array
from heldout.inference.quantiles import invert, t_quantile

_NEWTON_STEPS = 100
_N_QUANTILES = 400


class RandomEffects(NamedTuple):
    """Each of `values` is a common mean, plus its own effect with the variance `tau2`, plus its sampling error."""

    values: Array
    variances: Array
    tau2: float

    @classmethod
    def fit(cls, values: Array, variances: Array) -> Self:
        """By Paule and Mandel's (1982) rule, under which Cochran's Q has its expected value."""
        return cls(values, variances, float(_tau2_at(values, variances, [len(values) - 1])[0]))

    @property
    def weights(self) -> Array:
        return 1 / (self.variances + self.tau2)

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def variance(self) -> float:
        """Of the mean. Under this rule, it is also Knapp and Hartung's (2003)."""
        return float(1 / self.weights.sum())

    @property
    def shrunk(self) -> Array:
        """The best guess of each true value."""
        return self.mean + self.tau2 * self.weights * (self.values - self.mean)

    @property
    def variances_of_shrunk(self) -> Array:
        return self.tau2 * self.weights * self.variances

    def margin(self, level: float, shared: float = 0) -> float:
        """`shared` is the variance of an error that all the values have in common."""
        return float(t_quantile(level, len(self.values) - 1) * np.sqrt(self.variance + shared))

    def textbook_prediction(self, level: float) -> Array:
        """Higgins, Thompson and Spiegelhalter's (2009). It is too narrow where the errors can hide τ²."""
        margin = t_quantile(level, len(self.values) - 2) * np.sqrt(self.tau2 + self.variance)
        return np.array([self.mean - margin, self.mean + margin])

    def prediction(self, level: float, shared: float = 0) -> Array:
        """A new true value's range over every τ² that Q allows, after Nagashima, Noma and Furukawa (2019)."""
        chances = (np.arange(_N_QUANTILES) + 0.5) / _N_QUANTILES
        tau2 = _tau2_at(self.values, self.variances, 2 * special.gammaincinv((len(self.values) - 1) / 2, chances))
        weights = 1 / (self.variances + tau2[:, None])
        means = weights @ self.values / weights.sum(axis=1)
        deviations = np.sqrt(tau2 + 1 / weights.sum(axis=1) + shared)

        def accepts(ends: Array) -> Array:
            below = special.ndtr((ends[:, None] - means) / deviations).mean(axis=1)
            return np.asarray(np.abs(2 * below - 1) < level)

        reach = 10 * deviations.max()
        return np.array(invert(accepts, np.asarray(self.mean), (self.mean - reach, self.mean + reach)))


def _tau2_at(values: Array, variances: Array, targets: ArrayLike) -> Array:
    """Where Q falls to each target, or else 0. Q is convex, so Newton's steps from 0 never overshoot."""
    targets = np.asarray(targets)
    tau2 = np.zeros(len(targets))
    for _ in range(_NEWTON_STEPS):
        weights = 1 / (variances + tau2[:, None])
        squares = weights * (values - (weights @ values / weights.sum(axis=1))[:, None]) ** 2
        excess = squares.sum(axis=1) - targets
        if not (is_above := excess > 1e-10 * targets).any():
            break
        tau2[is_above] += excess[is_above] / (weights * squares).sum(axis=1)[is_above]
    return tau2
