"""Races of cross-validation. heldout's side includes making the splits and the intervals."""

import calendar

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, make_classification, make_regression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import heldout
from benchmarks.speed.race import Race, close

CATEGORIES = {"size": ["small", "medium", "large"], "weekday": list(calendar.day_name), "sign": list("ABCDEFGHIJKL")}
SIX_METRICS = ["accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc"]


def at_each_n_jobs(name, call):
    return {f"{name}, n_jobs={n_jobs}": lambda n_jobs=n_jobs: call(n_jobs) for n_jobs in (1, -1)}


def repeated_kfold(name, ours, theirs, shape):
    if shape.is_first:
        X, y = load_breast_cancer(return_X_y=True)
    else:
        X, y = make_classification(shape.rows(569), shape.columns(30), n_informative=8, random_state=shape.seed)
    return folds_race(
        f"5×10-fold {name}, six metrics", ours, theirs, X, y, heldout.KFold(10, 5, random_state=shape.seed), SIX_METRICS
    )


def folds_race(name, ours, theirs, X, y, plan, metrics):
    splits = list(plan.split(X, y))

    def evaluate():
        result = heldout.evaluate(ours, X, y, cv=plan, metrics=metrics)
        result.table()
        return result

    def validate(n_jobs):
        """In parallel folds, LightGBM's own threads would crowd each other for minutes."""
        model = clone(theirs).set_params(n_jobs=1) if n_jobs != 1 and isinstance(theirs, LGBMClassifier) else theirs
        return cross_validate(model, X, y, cv=splits, scoring=metrics, n_jobs=n_jobs)

    def agree(result, scores):
        by_fold = result.table("fold")
        for metric in metrics:
            close(by_fold[by_fold.metric == metric].value, scores[f"test_{metric}"])

    return Race(f"{name}, {X.shape[0]:,} × {X.shape[1]}", evaluate, at_each_n_jobs("cross_validate", validate), agree)


def frame_pipeline(name, model, shape):
    """A table with text columns and gaps, behind the steps that users put before a model."""
    rows, rng = shape.rows(20_000), np.random.default_rng(shape.seed)
    numbers, y = make_classification(rows, shape.columns(12), n_informative=6, random_state=shape.seed)
    X = pd.DataFrame(np.where(rng.random(numbers.shape) < 0.02, np.nan, numbers)).add_prefix("x")
    texts = {name: rng.choice(levels, rows) for name, levels in CATEGORIES.items()}
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(X)),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(texts)),
    )
    return two_by_five(f"{name} behind encoders", make_pipeline(steps, model), X.assign(**texts), y, shape)


def two_by_five(name, model, X, y, shape):
    plan = heldout.KFold(5, 2, random_state=shape.seed)
    return folds_race(f"2×5-fold {name}", model, model, X, y, plan, ["accuracy", "roc_auc"])


def held_out(result):
    return result.predictions.sort_values("row").y_pred.to_numpy()


def leave_one_out(name, model, shape):
    rows, columns = shape.rows(1000), shape.columns(20)
    if is_classifier(model):
        X, y = make_classification(rows, columns, n_informative=8, n_redundant=0, random_state=shape.seed)
    else:
        X, y = make_regression(rows, columns, noise=20, random_state=shape.seed)

    def evaluate():
        result = heldout.evaluate(model, X, y, cv="loo")
        result.estimate("accuracy" if is_classifier(model) else "rmse")
        return result

    peers = at_each_n_jobs(
        "cross_val_predict", lambda n_jobs: cross_val_predict(model, X, y, cv=LeaveOneOut(), n_jobs=n_jobs)
    )
    return Race(
        f"Leave-one-out {name}, {rows:,} × {columns}",
        evaluate,
        peers,
        lambda ours, theirs: close(held_out(ours), theirs),
    )


def ridge_leave_one_out(shape):
    X, y = make_regression(shape.rows(50_000), shape.columns(100), noise=20, random_state=shape.seed)
    return Race(
        f"Leave-one-out ridge, {len(X):,} × {X.shape[1]}",
        lambda: heldout.evaluate(Ridge(), X, y, cv="loo").estimate("mse").value,
        {"RidgeCV": lambda: -RidgeCV([1.0]).fit(X, y).best_score_},
    )


def races(shape):
    tree, forest = DecisionTreeClassifier(random_state=0), RandomForestClassifier(random_state=0)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-12))
    yield repeated_kfold("tree", tree, tree, shape)
    yield repeated_kfold("forest", forest, forest, shape)
    yield repeated_kfold("built-in logistic", "logistic", logistic, shape)
    yield frame_pipeline("logistic", LogisticRegression(), shape)
    yield frame_pipeline("histogram boosting", HistGradientBoostingClassifier(random_state=0), shape)
    table = make_classification(shape.rows(20_000), shape.columns(20), n_informative=8, random_state=shape.seed)
    yield two_by_five("LightGBM", LGBMClassifier(verbose=-1, random_state=0), *table, shape)
    yield leave_one_out("least squares", LinearRegression(), shape)
    yield leave_one_out("LDA", LinearDiscriminantAnalysis(), shape)
    yield leave_one_out("Gaussian naive Bayes", GaussianNB(), shape)
    yield leave_one_out("k-NN", KNeighborsClassifier(), shape)
    yield leave_one_out("k-NN behind a scaler", make_pipeline(StandardScaler(), KNeighborsClassifier()), shape)
    yield ridge_leave_one_out(shape)
