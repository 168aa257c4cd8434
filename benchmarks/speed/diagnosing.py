"""Races of diagnosis. heldout's side includes its intervals, and each side includes any fits."""

from functools import cached_property, partial

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_validate, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import heldout
from benchmarks.speed.race import Race, close
from benchmarks.speed.validating import at_each_n_jobs

SCORERS = {"roc_auc": "roc_auc", "accuracy": "accuracy", "mae": "neg_mean_absolute_error"}
SHARES = [0.1, 0.25, 0.5, 0.75, 1.0]
RESAMPLES = 100  # few for a percentile, but 1,000 take fairlearn minutes


class Problem:
    """A model on five folds."""

    def __init__(self, name, model, metric, rows, columns, shape):
        rows, columns, self.model, self.metric = shape.rows(rows), shape.columns(columns), model, metric
        make = make_classification if is_classifier(model) else make_regression
        self.X, self.y = make(rows, columns, n_informative=5, random_state=shape.seed)
        self.splits = list(heldout.KFold(5, random_state=shape.seed).split(self.X, self.y))
        self.name = f"5-fold {name}, {rows:,} × {columns}"

    @cached_property
    def result(self):
        return self.evaluated()

    def importance(self, n_repeats):
        self.result.study.memo.clear()
        return self.result.importance(n_repeats=n_repeats)

    def evaluated(self):
        return heldout.evaluate(self.model, self.X, self.y, cv=self.splits, metrics=self.metric, independent=True)


def importances(problem):
    """Each side fits the five models. scikit-learn permutes five times, and so does heldout if it is told to."""
    X, y, scorer = problem.X, problem.y, SCORERS[problem.metric]

    def theirs(n_jobs):
        fits = cross_validate(problem.model, X, y, cv=problem.splits, return_estimator=True, n_jobs=n_jobs)
        folds = zip(fits["estimator"], problem.splits, strict=True)
        found = [
            permutation_importance(fit, X[test], y[test], scoring=scorer, n_jobs=n_jobs) for fit, (_, test) in folds
        ]
        return np.mean([each.importances_mean for each in found], axis=0)

    def agree(ours, theirs):
        """The two draw other permutations."""
        values = ours.set_index("feature").value[[f"x{at}" for at in range(len(theirs))]]
        np.testing.assert_allclose(values, theirs, atol=0.1 * theirs.max())

    peers = at_each_n_jobs("permutation_importance", theirs)
    for n_repeats, kind in ((None, "default"), (5, "five permutations")):
        ours = partial(problem.importance, n_repeats)
        yield Race(f"Importance ({kind}), {problem.name}", ours, peers, agree, lambda: problem.result)


def curve(problem):
    def theirs(n_jobs):
        options = {"train_sizes": SHARES, "cv": problem.splits, "scoring": SCORERS[problem.metric], "shuffle": True}
        return np.abs(learning_curve(problem.model, problem.X, problem.y, n_jobs=n_jobs, **options)[2].mean(axis=1))

    def agree(ours, theirs):
        np.testing.assert_allclose(ours.value.iloc[-1], theirs[-1], rtol=0.02)

    peers = at_each_n_jobs("learning_curve", theirs)
    return Race(f"Learning curve, {problem.name}", lambda: problem.evaluated().learning_curve(), peers, agree)


def gaps(shape):
    rng, n = np.random.default_rng(shape.seed), shape.rows(100_000)
    y, segment = 1 * (rng.random(n) < shape.prevalence), rng.choice(["east", "north", "south", "west"], n)
    predicted = np.where(rng.random(n) < 0.15 + 0.05 * (segment == "west"), 1 - y, y)

    def theirs():
        from fairlearn.metrics import MetricFrame

        options = {"n_boot": RESAMPLES, "ci_quantiles": [0.025, 0.975], "random_state": 0}
        frame = MetricFrame(metrics=recall_score, y_true=y, y_pred=predicted, sensitive_features=segment, **options)
        return frame.difference(), frame.difference_ci()

    return Race(
        f"Gaps in recall with intervals, {n:,} rows in 4 segments",
        lambda: heldout.score(y, predicted, by=segment).gaps("recall"),
        {f"fairlearn, {RESAMPLES:,} resamples": theirs},
        lambda ours, theirs: close(ours.value.abs().max(), theirs[0]),
    )


def slices(shape):
    """sliceline takes only categories, so every column has ten."""
    rng, n, width = np.random.default_rng(shape.seed), shape.rows(200_000), shape.columns(20)
    X = pd.DataFrame(rng.integers(10, size=(n, width)), columns=[f"c{at}" for at in range(width)])
    y, is_wrong = rng.integers(2, size=n), rng.random(n) < np.where((X.c2 == 3) & (X.c5 == 7), 0.8, 0.1)
    predicted = np.where(is_wrong, 1 - y, y)

    def theirs():
        from sliceline.slicefinder import Slicefinder

        (top,) = Slicefinder(alpha=0.99, k=1, max_l=2, verbose=False).fit(X, 1.0 * is_wrong).top_slices_
        return " and ".join(f"{name} = {level}" for name, level in zip(X, top, strict=True) if level is not None)

    return Race(
        f"Weak slices, {n:,} × {width}",
        lambda: heldout.score(y, predicted, data=X).slices().slice[0],
        {"sliceline": theirs},
        np.testing.assert_equal,
    )


def races(shape):
    logistic = make_pipeline(StandardScaler(), LogisticRegression())
    problems = [
        Problem("logistic", logistic, "roc_auc", 2000, 20, shape),
        Problem("logistic", logistic, "accuracy", 100_000, 20, shape),
        Problem("forest", RandomForestClassifier(random_state=0), "accuracy", 2000, 20, shape),
        Problem("boosting", HistGradientBoostingRegressor(random_state=0), "mae", 10_000, 15, shape),
        Problem("SVC", SVC(), "accuracy", 2000, 10, shape),
    ]
    for problem in problems:
        yield from importances(problem)
    yield from map(curve, problems)
    yield gaps(shape)
    yield slices(shape)
