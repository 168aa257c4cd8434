"""The same metrics with fitted models, and Harrell's bootstrap. The truth is that of the model fitted to all rows."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.cells import coverage, false_winners
from benchmarks.coverage.first import clinical
from benchmarks.coverage.first.learners import LEARNERS, Logistic
from benchmarks.coverage.first.plans import PLANS, REPETITIONS, numbers, samples, true_score
from benchmarks.coverage.first.worlds import FRESH_ROWS, Table

_PLANS = PLANS | {"optimism": heldout.Bootstrap(50, "optimism")}
_USUAL = ["roc_auc", "brier", "calibration_slope", "accuracy", "recall"]


class Screening(Logistic):
    """For a rare outcome, which no row would have by a threshold of 0.5."""

    def predict(self, X):
        return 1 * (self.predict_proba(X)[:, 1] >= 0.08)


_LEARNERS = LEARNERS | {"screening": Screening}


@dataclass(frozen=True)
class Patients:
    """Five features set the log odds. Fresh rows come with their risks, which tell more than their outcomes do."""

    signal: float
    intercept: float = -0.7
    columns: int = 6
    group_size: int = 1

    def __str__(self):
        groups = f", groups of {self.group_size}" if self.group_size > 1 else ""
        return f"signal {self.signal}, intercept {self.intercept}, {self.columns} features{groups}"

    def _rows(self, rng, n, size):
        group = np.arange(n) // size
        X, luck = rng.normal(size=(n, self.columns)), rng.normal(size=n)
        if self.group_size > 1:
            X, luck = (
                0.8 * X + 0.6 * rng.normal(size=X.shape)[group],
                0.9 * luck + 0.19**0.5 * rng.normal(size=n)[group],
            )
        risk = special.expit(self.intercept + self.signal * X[:, :5].sum(axis=1) / np.sqrt(5))
        return X, 1 * (special.ndtr(luck) < risk), risk, {"groups": group} if size > 1 else {}

    def draw(self, rng, n):
        X, y, _, options = self._rows(rng, n, self.group_size)
        return X, y, options

    def fresh(self, rng):
        return self._rows(rng, FRESH_ROWS, 1)[:3]


def _true_risk_values(model, X, risk):
    """The ICI is that of the mean risk among the rows with about the same prediction."""
    predicted = model.predict_proba(X)[:, 1]
    truths = clinical.true_values(predicted, risk, model.predict(X))
    gaps = (risk - predicted)[np.argsort(predicted)].reshape(50, -1).mean(axis=1)
    return truths | {"ici": np.abs(gaps).mean()}


def _truths(plan, model, fresh):
    X, y = fresh[:2]
    if not hasattr(model, "predict_proba"):
        error = y - model.predict(X)
        own = {
            "pinball_0.9": np.maximum(0.9 * error, -0.1 * error).mean(),
            "wape": np.abs(error).sum() / np.abs(y).sum(),
        }
        return own | {name: true_score(name, model, X, y) for name in ("rmse", "mae", "r2") if plan == "optimism"}
    usual = [
        name for name in _USUAL if plan == "optimism" and (name != "calibration_slope" or isinstance(model, Logistic))
    ]
    own = _true_risk_values(model, X, fresh[2]) if isinstance(model, Logistic) else {}
    return {name: true_score(name, model, X, y) for name in usual} | own


def fitted_design(plan, learner, n, world, seed, repetitions=REPETITIONS):
    """A sample on which the model is refused for memorising gives no interval, and is left out."""
    design = f"{plan}, {learner}, n={n}, {world}"

    def runs():
        for X, y, options, fresh in samples(design, world, n, seed, repetitions):
            with suppress(heldout.InputError):
                result = heldout.evaluate(_LEARNERS[learner](), X, y, cv=_PLANS[plan], **options)
                yield result, _truths(plan, _LEARNERS[learner]().fit(X, y), fresh)

    return clinical.outcomes(design, runs())


def corrected_bands_design(n, world, seed, repetitions=REPETITIONS):
    """The calibration and decision curves under Harrell's bootstrap, at two risks."""
    design, risks, found, truths = f"optimism, curves, n={n}, {world}", np.array([0.2, 0.5]), [], []
    for X, y, options, (fresh, _, risk) in samples(design, world, n, seed, repetitions):
        with suppress(heldout.InputError):
            result = heldout.evaluate(_LEARNERS["logistic"](), X, y, cv=_PLANS["optimism"], **options)
            smooth, benefit = result.curve("smooth_calibration"), result.curve("net_benefit")
            of_smooth = [np.interp(risks, smooth.predicted, smooth[end]) for end in ("observed", "low", "high")]
            of_benefit = [np.interp(risks, benefit.threshold, benefit[end]) for end in ("net_benefit", "low", "high")]
            found.append(np.hstack([of_smooth, of_benefit]))
            predicted = _LEARNERS["logistic"]().fit(X, y).predict_proba(fresh)[:, 1]
            near = [risk[np.abs(predicted - t) < 0.02].mean() for t in risks]
            truths.append(near + [np.mean((predicted >= t) * (risk - (1 - risk) * t / (1 - t))) for t in risks])
    names = [f"{curve} at {t}" for curve in ("calibration", "net benefit") for t in risks]
    return [coverage(design, *cell) for cell in zip(names, np.moveaxis(found, 2, 0), np.transpose(truths), strict=True)]


def equal_models_design(plan, n, world, seed, repetitions=REPETITIONS):
    """Each model has two of the features that matter, and they share a third."""
    design = f"equal models, {plan}, n={n}, {world}"
    metrics = ["roc_auc", "brier"] * (plan == "optimism") + clinical.OF_LABELS + clinical.OF_SCORES
    models, found = {"a": Logistic([0, 1, 4]), "b": Logistic([2, 3, 4])}, []
    for X, y, options, _ in samples(design, world, n, seed, repetitions):
        result = heldout.evaluate(models, X, y, cv=_PLANS[plan], **options)
        found.append([result.compare("a", "b", metric).p_value for metric in metrics])
    return [false_winners(design, *cell) for cell in zip(metrics, np.transpose(found), strict=True)]


_CROSS_VALIDATED = [
    ("2x5", "logistic", 150, Patients(1.5)),
    ("2x5", "screening", 1500, Patients(1.2, intercept=-3)),
    ("10-fold", "logistic", 400, Patients(1.5)),
    ("2x5", "logistic", 600, Patients(1.5, group_size=20)),
    ("2x5", "ridge", 200, Table("wages")),
]
_CORRECTED = [
    ("logistic", 100, Patients(1.5, columns=10)),
    ("logistic", 150, Patients(1.5, columns=25)),
    ("logistic", 300, Patients(0.5, columns=10)),
    ("logistic", 1000, Patients(1.5)),
    ("screening", 1000, Patients(1.2, intercept=-3.5)),
    ("logistic", 300, Patients(6)),
    ("logistic", 400, Patients(1.5, group_size=10)),
    ("best features", 200, Patients(1.5, columns=50)),
    ("least squares", 50, numbers(1, columns=10)),
    ("least squares", 500, numbers(1)),
    ("ridge", 200, numbers(1, group_size=10)),
    ("ridge", 200, Table("wages")),
]
CROSS_VALIDATED = [
    *(partial(fitted_design, *design) for design in _CROSS_VALIDATED),
    partial(equal_models_design, "2x5", 300, Patients(1.5)),
]
OPTIMISM = [
    *(partial(fitted_design, "optimism", *design) for design in _CORRECTED),
    partial(corrected_bands_design, 120, Patients(1.5, columns=10)),
    partial(corrected_bands_design, 600, Patients(1.5)),
    partial(equal_models_design, "optimism", 300, Patients(1.5)),
]
