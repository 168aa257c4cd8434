"""Every plan, with fitted models. The truth is what the model fitted to all rows scores on fresh ones."""

from functools import partial

import numpy as np
from scipy import stats

import heldout
from benchmarks.coverage.cells import Limit, control_limit, coverage, coverage_limits, ends, generator, split_controls
from benchmarks.coverage.learners import LEARNERS
from benchmarks.coverage.worlds import Gaussian, Table

REPETITIONS = 500
PLANS = {
    "5x10": heldout.KFold(10, 5),
    "2x5": heldout.KFold(5, 2),
    "10-fold": heldout.KFold(10),
    "loo": heldout.LeaveOneOut(),
    "pairs": heldout.LeavePairOut(max_pairs=100),
    "holdout": heldout.Holdout(),
    "20 holdouts": heldout.Holdout(0.2, 20),
    ".632+": heldout.Bootstrap(50),
    "oob": heldout.Bootstrap(50, "oob"),
    "rolling": heldout.Rolling(),
}


def true_scores(model, X, y, metrics):
    predicted = model.predict(X)
    if "rmse" in metrics:
        return {"rmse": np.sqrt(np.mean((y - predicted) ** 2)), "mae": np.mean(np.abs(y - predicted))}
    truths = {"accuracy": np.mean(predicted == y), "f1": 2 * np.sum(predicted & y) / (predicted.sum() + y.sum())}
    if "roc_auc" in metrics:
        scores = model.predict_proba(X)[:, 1]
        truths["roc_auc"] = (stats.rankdata(scores)[y == 1].mean() - (y.sum() + 1) / 2) / (len(y) - y.sum())
    return truths


def fit_all_rows(model, X, y, options):
    takes_weights = "sample_weight" in options and hasattr(model, "get_params")
    return model.fit(X, y, **({"sample_weight": options["sample_weight"]} if takes_weights else {}))


def t_over_folds(result):
    """The usual practice: the mean of the folds' scores ± t · sd / √folds."""
    found = result.predictions
    by_fold = (found.y_true == found.y_pred).groupby([found.repeat, found.fold]).mean()
    half = stats.t.ppf(0.975, len(by_fold) - 1) * by_fold.sem()
    return by_fold.mean(), by_fold.mean() - half, by_fold.mean() + half


def metrics_of(learner, plan):
    if learner in {"ridge", "regression tree"}:
        return ["rmse", "mae"]
    return ["accuracy", "roc_auc" if learner == "LDA" and plan != "loo" else "f1"]


def plan_cell(plan, learner, n, world, seed, repetitions=REPETITIONS):
    name = f"{plan}, {learner}, n={n}, {world}"
    rng, metrics = generator(seed, name), metrics_of(learner, plan)
    found, truths, usual = {metric: [] for metric in metrics}, [], {}
    for repetition in range(repetitions):
        if repetition % 25 == 0:
            fresh = world.fresh(rng)
        X, y, options = world.draw(rng, n)
        common = {"cv": PLANS[plan], "metrics": metrics, "random_state": repetition, "n_jobs": 1}
        result = heldout.evaluate(LEARNERS[learner](), X, y, **common, **options)
        for metric in metrics:
            found[metric].append(ends(result.estimate(metric)))
        truths.append(true_scores(fit_all_rows(LEARNERS[learner](), X, y, options), *fresh, metrics))
        if plan == "5x10" and "accuracy" in metrics and not options:
            usual.setdefault("t over 50 folds", []).append(t_over_folds(result))
        if plan == "5x10" and "accuracy" in metrics and "groups" in options:
            once = result.predictions.query("repeat == 0")
            usual.setdefault("rows as independent", []).append(
                ends(heldout.score(once.y_true, once.y_pred).estimate("accuracy"))
            )
    truth = {metric: np.array([one[metric] for one in truths]) for metric in metrics}
    outcomes = [coverage(name, metric, found[metric], truth[metric]) for metric in metrics]
    return outcomes + [coverage(name, f"control: {practice}", usual[practice], truth["accuracy"]) for practice in usual]


def numbers(signal, **options):
    return Gaussian(signal, regression=True, **options)


GRID = [
    ("5x10", "LDA", 50, Gaussian(0)),
    ("5x10", "LDA", 50, Gaussian(1.5)),
    ("5x10", "LDA", 200, Gaussian(0)),
    ("5x10", "LDA", 200, Gaussian(4)),
    ("5x10", "LDA", 100, Gaussian(1.5, prevalence=0.1)),
    ("5x10", "LDA", 1000, Gaussian(1.5)),
    ("5x10", "1-NN", 50, Gaussian(1.5)),
    ("5x10", "1-NN", 200, Gaussian(0)),
    ("5x10", "tree", 50, Gaussian(1.5)),
    ("5x10", "tree", 200, Gaussian(0)),
    ("5x10", "tree", 200, Gaussian(4)),
    ("5x10", "ridge", 50, numbers(1)),
    ("5x10", "ridge", 200, numbers(0)),
    ("5x10", "LDA", 200, Gaussian(1.5, group_size=20)),
    ("5x10", "LDA", 1000, Gaussian(1.5, group_size=33)),
    ("5x10", "1-NN", 200, Gaussian(1.5, group_size=5)),
    ("5x10", "ridge", 200, numbers(1, group_size=10)),
    ("5x10", "LDA", 200, Gaussian(1.5, weighted=True)),
    ("5x10", "LDA", 150, Table("high wages")),
    ("5x10", "tree", 150, Table("ideal diamonds")),
    ("5x10", "ridge", 200, Table("wages")),
    ("2x5", "tree", 1000, Gaussian(1.5)),
    ("2x5", "regression tree", 200, Table("diamond prices")),
    ("2x5", "LDA", 1000, Gaussian(1.5, group_size=10, weighted=True)),
    ("10-fold", "LDA", 200, Gaussian(0)),
    ("10-fold", "1-NN", 1000, Gaussian(1.5)),
    ("10-fold", "tree", 200, Gaussian(1.5)),
    ("loo", "LDA", 50, Gaussian(0)),
    ("loo", "1-NN", 50, Gaussian(4)),
    ("loo", "ridge", 50, numbers(1)),
    ("pairs", "LDA", 50, Gaussian(0)),
    ("pairs", "LDA", 50, Gaussian(1.5, prevalence=0.2)),
    ("holdout", "LDA", 50, Gaussian(1.5)),
    ("holdout", "tree", 200, Gaussian(1.5)),
    ("holdout", "tree", 1000, Gaussian(4)),
    ("holdout", "ridge", 200, numbers(1)),
    ("holdout", "LDA", 1000, Gaussian(1.5, group_size=20)),
    ("20 holdouts", "LDA", 200, Gaussian(0)),
    ("20 holdouts", "tree", 200, Gaussian(1.5)),
    ("20 holdouts", "ridge", 50, numbers(1)),
    (".632+", "LDA", 50, Gaussian(1.5)),
    (".632+", "1-NN", 200, Gaussian(1.5)),
    (".632+", "ridge", 50, numbers(1)),
    (".632+", "ridge", 50, Table("wages")),
    (".632+", "LDA", 200, Gaussian(1.5, group_size=10)),
    ("oob", "tree", 100, Gaussian(4)),
    ("oob", "LDA", 200, Gaussian(0)),
    ("rolling", "ridge", 200, numbers(1, autocorrelation=0.7)),
    ("rolling", "ridge", 1000, numbers(1, autocorrelation=0.9)),
    ("rolling", "LDA", 200, Gaussian(1.5)),
]


def plan_cells():
    return [partial(plan_cell, *cell) for cell in GRID]


def plan_limits(outcomes):
    outcomes, controls = split_controls(outcomes)
    limits = coverage_limits("every plan", outcomes, 91, 95, 98.5)
    limits.append(
        Limit(
            "every plan: median width / ideal", np.median([one.extras["width / ideal"] for one in outcomes]), most=1.25
        )
    )
    for part in (*PLANS, "tree"):
        own = [one for one in outcomes if one.cell.startswith(f"{part},") or f"{part}, n=" in one.cell]
        mean, width = np.mean([one.rate for one in own]), np.median([one.extras["width / ideal"] for one in own])
        worst = min(own, key=lambda one: one.rate)
        limits.append(
            Limit(
                f"{part}: upper bound of the worst ({worst.rate:.1f}; mean {mean:.1f}, width {width:.2f})",
                worst.most,
                91,
            )
        )
    return limits + [control_limit(practice, own, 91) for practice, own in controls.items()]
