"""Races over grids of candidates. Neither side refits the winner, and heldout's includes every interval."""

from functools import partial

import numpy as np
from sklearn.base import is_classifier
from sklearn.datasets import make_classification, make_regression
from sklearn.decomposition import KernelPCA
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import Lasso, LassoCV, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import heldout
from benchmarks.speed.race import Race, close
from benchmarks.speed.validating import at_each_n_jobs


def grid_race(name, model, parameters, data, shape):
    (X, y), plan = data, heldout.KFold(10, random_state=shape.seed)
    splits = list(plan.split(X, y))
    metric, scoring = ("accuracy", "accuracy") if is_classifier(model) else ("mse", "neg_mean_squared_error")

    def evaluate():
        return heldout.evaluate(heldout.grid(model, parameters), X, y, cv=plan, metrics=metric).table().value

    def search(n_jobs):
        found = GridSearchCV(model, parameters, cv=splits, scoring=scoring, refit=False, n_jobs=n_jobs).fit(X, y)
        by_fold = [found.cv_results_[f"split{fold}_test_score"] for fold in range(len(splits))]
        return np.abs(np.average(by_fold, axis=0, weights=[len(test) for _, test in splits]))

    return Race(f"{name}, 10-fold, {len(X):,} × {X.shape[1]}", evaluate, at_each_n_jobs("GridSearchCV", search), close)


def lasso_race(shape):
    """`LassoCV` starts each penalty from the last, so it agrees with refits only to the solver's tolerance."""
    X, y = make_regression(shape.rows(3000), shape.columns(200), n_informative=40, noise=50, random_state=shape.seed)
    plan, alphas = heldout.KFold(10, random_state=shape.seed), np.logspace(1.5, -1.5, 20)
    splits = list(plan.split(X))

    def evaluate():
        return heldout.evaluate(heldout.grid(Lasso(), {"alpha": alphas}), X, y, cv=plan, metrics="mse").table().value

    def path(n_jobs):
        by_fold = LassoCV(alphas=alphas, cv=splits, n_jobs=n_jobs).fit(X, y).mse_path_
        return np.average(by_fold, axis=1, weights=[len(test) for _, test in splits])

    name = f"20 lasso penalties, 10-fold, {len(X):,} × {X.shape[1]}"
    return Race(name, evaluate, at_each_n_jobs("LassoCV", path), partial(np.testing.assert_allclose, rtol=1e-2))


def races(shape):
    def classes(rows):
        return make_classification(shape.rows(rows), shape.columns(20), n_informative=8, random_state=shape.seed)

    numbers = make_regression(shape.rows(50_000), shape.columns(100), noise=20, random_state=shape.seed)
    sizes, costly = (
        {"n_estimators": [20, 40, 60, 80, 100]},
        make_pipeline(KernelPCA(20, kernel="rbf", random_state=0), LogisticRegression()),
    )
    yield grid_race("20 ridge penalties", Ridge(), {"alpha": np.logspace(-3, 4, 20)}, numbers, shape)
    yield lasso_race(shape)
    yield grid_race("k = 1..30 neighbours", KNeighborsClassifier(), {"n_neighbors": range(1, 31)}, classes(2000), shape)
    yield grid_race("Five sizes of a forest", RandomForestClassifier(random_state=0), sizes, classes(600), shape)
    yield grid_race("Five sizes of boosting", GradientBoostingClassifier(random_state=0), sizes, classes(600), shape)
    yield grid_race(
        "Five candidates behind kernel PCA",
        costly,
        {"logisticregression__C": [0.1, 1, 3, 10, 30]},
        classes(1000),
        shape,
    )
