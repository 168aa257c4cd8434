"""Fitted models under each plan. The truth is how the model that a user would keep does on fresh rows."""

from functools import partial

import heldout
from benchmarks.coverage.first.varied.fitting import Real, Simulated
from benchmarks.coverage.first.varied.plans import design, resampled, selected, thresholded
from benchmarks.coverage.second import populations, tables
from benchmarks.coverage.second.learners import (
    BoostedStumps,
    DecisionTable,
    KernelRidge,
    Lasso,
    Neighbours,
    PartialLeastSquares,
    Poisson,
    Probit,
    ShrunkenCentroids,
)

POPULATIONS = {
    **{name: Real(partial(tables.load, name)) for name in ("credit", "deaths", "food shares", "race times")},
    "questionnaire": Simulated(populations.questionnaire),
    "genes": Simulated(populations.genes),
    "waveforms": Simulated(populations.waveforms),
    "surface": Simulated(populations.surface),
    "batches": Simulated(populations.batches),
    "sales": Simulated(populations.sales),
    **{name: Real(partial(tables.load, name)) for name in ("cancellations", "achievement")},
    "genotypes": Simulated(populations.genotypes),
    "rentals": Simulated(populations.rentals),
    "vibrations": Simulated(populations.vibrations),
}
STUDIES = {
    "Default plan, probit": partial(resampled, Probit(), "auto"),
    "Default plan, decision table": partial(resampled, DecisionTable(), "auto"),
    "5-fold, shrunken centroids": partial(resampled, ShrunkenCentroids(0.12), 5),
    "10-fold, interpolating kernel ridge": partial(resampled, KernelRidge(0.01), 10),
    "3 × 4-fold, centroids": partial(resampled, ShrunkenCentroids(), "3x4"),
    "8-fold by group, partial least squares": partial(resampled, PartialLeastSquares(), 8),
    "Leave-one-out, kernel ridge": partial(resampled, KernelRidge(), "loo"),
    "10 hold-outs, partial least squares": partial(resampled, PartialLeastSquares(), heldout.Holdout(0.3, 10)),
    "Bootstrap, probit": partial(resampled, Probit(), "bootstrap"),
    "Rolling origin, partial least squares": partial(resampled, PartialLeastSquares(3), "rolling"),
    "5-fold, centroids at specificity 0.8": partial(thresholded, ShrunkenCentroids(), "specificity>=0.8"),
    "Nested choice of a classifier": partial(
        selected, {"table": DecisionTable(), "centroids": ShrunkenCentroids()}, "nested"
    ),
    "Bias-corrected choice of a penalty": partial(selected, {str(p): KernelRidge(p) for p in (0.03, 0.3, 3)}, "bbc"),
    "Race of 6 penalties": partial(selected, {str(p): KernelRidge(p) for p in (0.01, 0.03, 0.1, 0.3, 1, 3)}, "nested"),
    "Race of 5 neighbourhoods": partial(selected, {str(k): Neighbours(k) for k in (1, 3, 9, 19, 39)}, "nested"),
    "Race of 4 numbers of components": partial(
        selected, {str(count): PartialLeastSquares(count) for count in (1, 2, 3, 5)}, "nested"
    ),
    "5-fold, probit at the cheapest threshold": partial(thresholded, Probit(), "cost(fn=10,fp=1)"),
    "Default plan, boosted stumps": partial(resampled, BoostedStumps(), "auto"),
    "Default plan, 9 neighbours": partial(resampled, Neighbours(9), "auto"),
    "4 × 5-fold, lasso": partial(resampled, Lasso(), "4x5"),
    "Default plan, Poisson regression": partial(resampled, Poisson(), "auto"),
}

DESIGNS = [
    partial(design, f"{study}, {population}, n = {n}", POPULATIONS[population], n, STUDIES[study], metrics)
    for study, population, n, metrics in [
        ("Default plan, probit", "credit", 220, ["accuracy", "f1", "roc_auc", "log_loss"]),
        ("Default plan, decision table", "questionnaire", 120, ["accuracy", "roc_auc", "brier"]),
        ("5-fold, shrunken centroids", "genes", 70, ["balanced_accuracy", "roc_auc", "brier"]),
        ("10-fold, interpolating kernel ridge", "surface", 85, ["mae", "rmse", "r2"]),
        ("3 × 4-fold, centroids", "waveforms", 170, ["accuracy", "f1", "log_loss"]),
        ("8-fold by group, partial least squares", "batches", 240, ["mae", "rmse", "r2"]),
        ("Leave-one-out, kernel ridge", "race times", 40, ["mae", "rmse"]),
        ("10 hold-outs, partial least squares", "food shares", 400, ["mae", "rmse", "r2"]),
        ("Bootstrap, probit", "deaths", 190, ["accuracy", "roc_auc", "brier", "calibration_slope"]),
        ("Rolling origin, partial least squares", "sales", 260, ["mae", "rmse"]),
        ("5-fold, centroids at specificity 0.8", "questionnaire", 180, ["recall", "specificity", "precision"]),
        ("Nested choice of a classifier", "questionnaire", 100, ["accuracy"]),
        ("Bias-corrected choice of a penalty", "surface", 60, ["mae"]),
        ("Race of 6 penalties", "surface", 120, ["mae"]),
        ("Race of 5 neighbourhoods", "cancellations", 300, ["roc_auc"]),
        ("Race of 4 numbers of components", "batches", 240, ["rmse"]),
        ("5-fold, probit at the cheapest threshold", "credit", 400, ["cost(fn=10,fp=1)", "recall"]),
        ("Default plan, boosted stumps", "achievement", 150, ["mae", "rmse"]),
        ("Default plan, 9 neighbours", "cancellations", 160, ["accuracy", "roc_auc", "brier", "log_loss"]),
        ("4 × 5-fold, lasso", "genotypes", 90, ["mae", "rmse"]),
        ("Default plan, Poisson regression", "rentals", 600, ["mae", "rmse"]),
    ]
]
