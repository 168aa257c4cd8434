"""Gaps between segments, pooling over sites, importance, learning curves and weak slices."""

from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.cells import Outcome, coverage, ends, false_winners, generator
from benchmarks.coverage.first.learners import LEARNERS
from benchmarks.coverage.first.plans import PLANS, samples, true_score
from benchmarks.coverage.first.worlds import Gaussian, Table

REPETITIONS, FITTED_REPETITIONS = 1000, 500
_FRESH_ROWS = 1_000_000


def _rows(rng, skill, prevalence=0.35):
    """Each row's skill separates the classes' scores, and shrinks the errors of its number."""
    y = 1 * (rng.random(len(skill)) < prevalence)
    score = special.expit(skill * (2 * y - 1) / 2 + rng.normal(size=len(skill)) - 0.2)
    return y, score, np.exp(-skill / 2) * rng.laplace(size=len(skill))


def _scored(rows, metric, **options):
    y, score, error = rows
    if metric in ("mae", "rmse"):
        return heldout.score(np.zeros(len(y)), error, task="regression", **options)
    return heldout.score(y, y_score=score, **options)


def _truth(rows, metric):
    y, score, error = rows
    called = score >= 0.5
    return {
        "accuracy": lambda: np.mean(called == y),
        "recall": lambda: called[y == 1].mean(),
        "selection_rate": called.mean,
        "f1": lambda: 2 * np.sum(called * y) / (called.sum() + y.sum()),
        "roc_auc": lambda: (score.argsort().argsort()[y == 1].mean() - (y.sum() - 1) / 2) / (len(y) - y.sum()),
        "brier": lambda: np.mean((y - score) ** 2),
        "mae": np.abs(error).mean,
        "rmse": lambda: np.sqrt(np.mean(error**2)),
    }[metric]()


def gap_design(sizes, skills, n_groups, spans, weighted, metrics, seed, repetitions=REPETITIONS):
    """Groups vary in skill. With `spans`, each has rows in both segments."""
    name = f"{sizes} rows, skills {skills}" + f", {n_groups} groups{' in both' * spans}" * bool(n_groups)
    name += ", weighted" * weighted
    rng, spread, segment = generator(seed, name), 0.9 * bool(n_groups), np.repeat([0, 1], sizes)
    fresh = [_rows(rng, skill + spread * rng.normal(size=_FRESH_ROWS)) for skill in skills]
    found = {(metric, scale): [] for metric in metrics for scale in ("difference", "ratio")}
    for _ in range(repetitions):
        group = rng.integers(max(1, n_groups), size=len(segment)) + (not spans) * n_groups * segment
        rows = _rows(rng, np.array(skills)[segment] + spread * rng.normal(size=2 * n_groups + 1)[group])
        weight = rng.lognormal(0, 0.7, len(segment)) if weighted else None
        for metric, scale in found:
            result = _scored(rows, metric, by=segment, groups=group if n_groups else None, sample_weight=weight)
            found[metric, scale].append(result.gap(metric, 0, 1, scale=scale))
    outcomes = []
    for (metric, scale), gaps in found.items():
        (a, b), estimates = (_truth(rows, metric) for rows in fresh), np.array([ends(gap.difference) for gap in gaps])
        if skills[0] == skills[1] and scale == "difference":
            outcomes.append(false_winners(name, metric, [gap.p_value for gap in gaps]))
        elif skills[0] != skills[1]:
            estimates[np.isinf(estimates).any(axis=1), 0] = np.nan  # such a ratio covers, but has no width
            truth = a - b if scale == "difference" else a / b
            outcomes.append(coverage(name, f"{scale} in {metric}", estimates.clip(max=100), truth))
    return outcomes


def _on_scale(metric):
    is_share = metric in ("accuracy", "recall", "f1", "roc_auc")
    return (special.logit, special.expit) if is_share else (np.log, np.exp)


def pooling_design(n_sites, rows, spread, visits, metrics, seed, repetitions=REPETITIONS):
    """Sites vary in skill and in size. A patient's visits share a skill, too."""
    name = f"{n_sites} sites of about {rows} rows, spread {spread}" + f", {visits} visits a patient" * (visits > 1)
    rng, of_patients = generator(seed, name), 0.8 * (visits > 1)
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    fresh = [
        _rows(shared := np.random.default_rng(1), 2 + spread * node + of_patients * shared.normal(size=_FRESH_ROWS))
        for node in nodes
    ]
    curves = {metric: _on_scale(metric)[0]([_truth(own, metric) for own in fresh]) for metric in metrics}
    found, new_site = {metric: [] for metric in metrics}, rng.normal(size=repetitions)
    for _ in range(repetitions):
        site = np.repeat(np.arange(n_sites), np.ceil(rows * rng.lognormal(-0.1, 0.5, n_sites) / visits).astype(int))
        patient = np.repeat(np.arange(len(site)), visits)
        skill = 2 + spread * rng.normal(size=n_sites)[site] + of_patients * rng.normal(size=len(site))
        drawn, options = _rows(rng, skill[patient]), {"by": site[patient], "groups": patient if visits > 1 else None}
        for metric in metrics:
            found[metric].append(_scored(drawn, metric, **options).pooled(metric))
    outcomes = []
    for metric, curve in curves.items():
        back = _on_scale(metric)[1]
        outcomes.append(coverage(name, metric, list(map(ends, found[metric])), back(curve @ weights / weights.sum())))
        if spread:
            predictions = [ends(pooled.prediction) for pooled in found[metric]]
            truths = back(np.interp(new_site, nodes, curve))
            outcomes.append(coverage(name, f"{metric} in a new site", predictions, truths))
    return outcomes


class Sloped:
    """Independent features of falling weight, of which the last has none."""

    def __init__(self, regression, group_size=1):
        self.regression, self.group_size = regression, group_size

    def __str__(self):
        return "falling slopes" + f" in groups of {self.group_size}" * (self.group_size > 1)

    def draw(self, rng, n, group_size=None):
        group = np.arange(n) // (group_size or self.group_size)
        X, noise = np.hsplit(0.8 * rng.normal(size=(n, 5)) + 0.6 * rng.normal(size=(n, 5))[group], [4])
        y = X @ [1.2, 0.5, 0.15, 0] + noise[:, 0]
        return X, y if self.regression else 1 * (y > 0.3), {"groups": group} if self.group_size > 1 else {}

    def fresh(self, rng):
        return self.draw(rng, 40_000, 1)[:2]


def _true_importance(metric, model, fresh, column, rng):
    X, y = fresh
    permuted = X.copy()
    permuted[:, column] = rng.permutation(X[:, column])
    loss = true_score(metric, model, X, y) - true_score(metric, model, permuted, y)
    return loss if metric in ("accuracy", "roc_auc", "r2") else -loss


def importance_design(learner, world, n, plan, metric, seed, repetitions=FITTED_REPETITIONS):
    """The truth is the loss on fresh rows of the model that is fitted to all rows or, in a hold-out, was tested."""
    name, found, truths = f"{learner}, {world}, n={n}, {plan}", [], []
    rng = generator(seed, name)
    for X, y, options, fresh in samples(name, world, n, seed, repetitions):
        result = heldout.evaluate(LEARNERS[learner](), X, y, cv=PLANS[plan], metrics=metric, **options)
        found.append(result.importance().set_index("feature").sort_index()[["value", "low", "high"]].to_numpy()[:4])
        train = np.setdiff1d(np.arange(n), result.predictions.row) if plan == "holdout" else np.arange(n)
        model = LEARNERS[learner]().fit(X[train], y[train])
        truths.append([_true_importance(metric, model, fresh, column, rng) for column in range(4)])
    found, truths = np.array(found), np.array(truths)
    return [coverage(name, f"{metric} of x{at}", found[:, at], truths[:, at]) for at in range(4)]


def learning_design(learner, world, n, plan, metric, seed, repetitions=FITTED_REPETITIONS):
    """The truth is the mean score on fresh rows of fits to so many of the rows."""
    name, found, truths = f"{learner}, {world}, n={n}, {plan}", [], []
    rng = generator(seed, name)
    for X, y, options, (fresh_X, fresh_y) in samples(name, world, n, seed, repetitions):
        result = heldout.evaluate(LEARNERS[learner](), X, y, cv=PLANS[plan], metrics=metric, **options)
        curve = result.learning_curve(sizes=[0.15, 0.5])[:2]
        found.append(curve[["value", "low", "high"]].to_numpy())
        parts = [[rng.permutation(n)[:size] for _ in range(20)] for size in curve.n_train]
        fits = [[LEARNERS[learner]().fit(X[rows], y[rows]) for rows in own] for own in parts]
        truths.append(
            [np.mean([true_score(metric, fit, fresh_X[:5000], fresh_y[:5000]) for fit in own]) for own in fits]
        )
    found, truths = np.array(found), np.array(truths)
    return [
        coverage(name, f"{metric} at {share}", found[:, at], truths[:, at]) for at, share in enumerate(("15%", "half"))
    ]


def slice_design(n, metric, group_size, planted_skill, seed, repetitions=REPETITIONS):
    """The planted slice, "shop = R and age > 61", holds a tenth of the rows. Elsewhere the skill is 2.5."""
    name = f"{n} rows" + f" in groups of {group_size}" * (group_size > 1) + f", skill {planted_skill} in the slice"
    rng, hits, group = generator(seed, name), 0, np.arange(n) // group_size
    for repetition in range(repetitions):
        table = {f"noise {at}": rng.normal(size=n)[group if at % 2 else slice(None)] for at in range(8)}
        table |= {"shop": rng.choice(list("PQRS"), n), "age": rng.integers(20, 90, n)[group]}
        is_planted = (table["shop"] == "R") & (table["age"] > 61)
        rows = _rows(rng, np.where(is_planted, planted_skill, 2.5) + 0.8 * (group_size > 1) * rng.normal(size=n)[group])
        options = {"data": table, "groups": group if group_size > 1 else None, "random_state": repetition}
        found = _scored(rows, metric, **options).slices(metric).slice
        hits += len(found) > 0 if planted_skill == 2.5 else found.str.contains("shop = R").any()
    return [Outcome("false winners" if planted_skill == 2.5 else "found", name, metric, int(hits), repetitions)]


_USUAL = ("accuracy", "recall", "roc_auc", "mae")
GAPS = [
    partial(gap_design, *design)
    for design in [
        ((200, 200), (2.0, 1.2), 0, False, False, (*_USUAL, "selection_rate", "f1", "brier", "rmse")),
        ((40, 600), (3.0, 2.0), 0, False, False, _USUAL),
        ((40, 600), (2.0, 2.0), 0, False, False, _USUAL),
        ((300, 300), (2.0, 1.2), 0, False, True, _USUAL),
        ((400, 400), (2.0, 1.2), 25, False, False, _USUAL),
        ((400, 400), (2.0, 1.2), 25, True, False, _USUAL),
        ((1500, 500), (2.0, 1.5), 10, True, False, _USUAL),
        ((1000, 1000), (2.0, 2.0), 12, True, False, _USUAL),
        ((150, 150), (2.0, 2.0), 100, True, True, _USUAL),
    ]
]
POOLING = [
    partial(pooling_design, *design)
    for design in [
        (5, 300, 0.4, 1, ("accuracy", "roc_auc", "mae")),
        (10, 200, 0.4, 1, ("accuracy", "recall", "f1", "roc_auc", "brier", "rmse")),
        (10, 200, 0.15, 1, ("accuracy", "roc_auc", "mae")),
        (12, 150, 0, 1, ("accuracy", "roc_auc", "mae")),
        (60, 30, 0.4, 1, ("accuracy", "recall", "roc_auc", "mae", "rmse")),
        (15, 200, 0.4, 5, ("accuracy", "roc_auc", "mae")),
    ]
]
IMPORTANCE = [
    partial(importance_design, *design)
    for design in [
        ("ridge", Sloped(True), 200, "10-fold", "rmse"),
        ("ridge", Sloped(True), 100, "5x10", "mae"),
        ("ridge", Sloped(True), 800, "holdout", "r2"),
        ("ridge", Sloped(True, 10), 300, "2x5", "rmse"),
        ("logistic", Sloped(False), 300, "2x5", "roc_auc"),
        ("logistic", Sloped(False), 300, "10-fold", "accuracy"),
        ("logistic", Sloped(False, 8), 400, "10-fold", "brier"),
        ("pruned tree", Sloped(False), 400, "2x5", "roc_auc"),
        ("regression tree", Sloped(True), 300, "10-fold", "mae"),
        ("ridge", Table("wages"), 300, "2x5", "mae"),
        ("LDA", Gaussian(1.5, weighted=True), 300, "10-fold", "accuracy"),
    ]
]
LEARNING = [
    partial(learning_design, *design)
    for design in [
        ("ridge", Gaussian(1.0, regression=True), 200, "10-fold", "mae"),
        ("logistic", Gaussian(1.5), 300, "2x5", "roc_auc"),
        ("tree", Gaussian(1.5), 300, "10-fold", "accuracy"),
    ]
]
SLICES = [
    partial(slice_design, *design)
    for design in [
        *((4000, metric, 1, 2.5) for metric in ("accuracy", "roc_auc", "rmse")),
        (300, "accuracy", 1, 2.5),
        (4000, "accuracy", 40, 2.5),
        (600, "mae", 20, 2.5),
        *((4000, metric, 1, 1.2) for metric in ("accuracy", "roc_auc", "rmse")),
        (4000, "accuracy", 10, 0.8),
    ]
]
