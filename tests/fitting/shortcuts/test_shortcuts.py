"""A shortcut gives what refitting gives, or declines."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from heldout import Bootstrap, FitError, KFold, LeaveOneOut, Rolling, evaluate, grid, select
from heldout.fitting.shortcuts import finding

N = 30
REGRESSORS = [
    LinearRegression(),
    Ridge(),
    Ridge(1e-4),
    Lasso(0.05),
    ElasticNet(0.01, l1_ratio=0.3),
    KNeighborsRegressor(3),
    KNeighborsRegressor(4, weights="distance"),
    DummyRegressor(),
]
CLASSIFIERS = [
    LinearDiscriminantAnalysis(),
    GaussianNB(),
    KNeighborsClassifier(1),
    KNeighborsClassifier(4),
    KNeighborsClassifier(3, weights="distance"),
    LogisticRegression(solver="newton-cholesky", tol=1e-12),
    DummyClassifier(),
]
KINDS = [
    "plain",
    "collinear",
    "nearly collinear",
    "constant",
    "rare value",
    "tied",
    "badly scaled",
    "offset",
    "outlier",
    "wide",
    "one-row class",
    "float32",
]


def data(kind, n_classes, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 40 if kind == "wide" else 4))
    y = rng.permutation(N) % n_classes if n_classes else X[:, 0] + rng.normal(size=N)
    X[:, 1] += y
    if "collinear" in kind:
        X[:, 3] = X[:, 0] - X[:, 1] + (kind != "collinear") * 10 ** rng.uniform(-7, -1) * X[:, 3]
    X[:, 2] = {"constant": 0.1, "rare value": np.arange(N) == 7, "offset": X[:, 2] + 10 ** rng.uniform(3, 9)}.get(
        kind, X[:, 2]
    )
    X[5, 0] *= 10 ** rng.uniform(1, 7) if kind == "outlier" else 1
    X *= 10 ** rng.uniform(-5, 5, 4) if kind == "badly scaled" else 1
    if kind == "one-row class" and n_classes:
        y[3] = n_classes
    return X.round() if kind == "tied" else X.astype(np.float32) if kind == "float32" else X, y


def assert_same(quick, real):
    quick, real = quick.predictions, real.predictions
    numbers = real.select_dtypes("float").columns
    pd.testing.assert_frame_equal(quick.drop(columns=numbers), real.drop(columns=numbers))
    np.testing.assert_allclose(quick[numbers], real[numbers], rtol=1e-8, atol=1e-8)


def on_and_off(models, X, y, **options):
    quick = evaluate(models, X, y, n_jobs=1, **options)
    assert_same(quick, evaluate(models, X, y, n_jobs=1, shortcuts=False, **options))
    return quick.shortcuts


def check(kind, n_classes, design, seed):
    X, y = data(kind, n_classes, seed)
    models = CLASSIFIERS if n_classes else REGRESSORS
    models = [make_pipeline(StandardScaler(), model) for model in models] if seed % 2 else models
    weight = np.random.default_rng(seed).lognormal(size=N)
    options = {
        "loo": {"cv": LeaveOneOut()},
        "weighted loo": {"cv": LeaveOneOut(), "sample_weight": weight},
        "groups": {"cv": KFold(4), "groups": np.arange(N) // 3},
        "weighted bootstrap": {"cv": Bootstrap(4), "sample_weight": weight},
        "rolling": {"cv": Rolling(2, test_size=4)},
    }[design]
    return on_and_off(models, X, y, **options)


DESIGNS = ["loo", "weighted loo", "groups", "weighted bootstrap", "rolling"]


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_data(kind, n_classes, monkeypatch):
    monkeypatch.setattr(finding, "_matches_refit", lambda *_: True)  # the guards must hold without the self-check
    seed = KINDS.index(kind) + n_classes
    for position, design in enumerate(DESIGNS):
        if "loo" not in design or position == seed // 2 % 2:
            check(kind, n_classes, design, seed + position)


@pytest.mark.parametrize("scaled", [0, 1])
@pytest.mark.parametrize("n_classes", [0, 3])
@pytest.mark.parametrize("design", DESIGNS)
def test_plain_data_takes_the_shortcuts(design, n_classes, scaled):
    used = check("plain", n_classes, design, scaled)
    expected = (
        {"LinearDiscriminantAnalysis", "GaussianNB", "KNeighborsClassifier-2"}
        if n_classes
        else {"LinearRegression", "Ridge-1", "Lasso", "ElasticNet"}
    )
    assert expected | ({"LogisticRegression"} if scaled and n_classes else set()) <= set(used)


def test_large_data_is_checked_on_a_sample():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12_000, 20))
    assert len(on_and_off(grid(Ridge(), {"alpha": [1, 1000]}), X, X[:, 0] + rng.normal(size=len(X)), cv=3)) == 2


def test_a_shortcut_that_disagrees_with_a_refit_is_dropped(monkeypatch):
    real_predict = Ridge.predict
    monkeypatch.setattr(Ridge, "predict", lambda self, X: real_predict(self, X) + 1)
    assert on_and_off(Ridge(), *data("plain", 0, 0), cv=3) == {}


def test_subclasses_and_unknown_settings_decline():
    class Mine(Ridge):
        pass

    assert (
        on_and_off(
            [Mine(), Ridge(positive=True), Ridge(fit_intercept=False), Ridge(solver="lsqr")], *data("plain", 0, 0), cv=3
        )
        == {}
    )


@pytest.mark.parametrize(
    ("model", "size", "n_classes"),
    [
        (RandomForestClassifier(), "n_estimators", 3),
        (ExtraTreesRegressor(bootstrap=True, max_samples=0.5), "n_estimators", 0),
        (GradientBoostingClassifier(subsample=0.7), "n_estimators", 2),
        (HistGradientBoostingClassifier(min_samples_leaf=2), "max_iter", 3),
        (HistGradientBoostingRegressor(min_samples_leaf=2, early_stopping=True, n_iter_no_change=1), "max_iter", 0),
        (LGBMClassifier(min_child_samples=2, subsample=0.7, subsample_freq=1, verbose=-1, n_jobs=1), "n_estimators", 3),
        (make_pipeline(PCA(), LGBMClassifier(min_child_samples=2, verbose=-1)), "lgbmclassifier__n_estimators", 2),
        (LGBMRegressor(min_child_samples=2, colsample_bytree=0.5, verbose=-1), "n_estimators", 0),
        (XGBClassifier(subsample=0.7), "n_estimators", 3),
        (make_pipeline(PCA(), XGBClassifier(objective="binary:logitraw")), "xgbclassifier__n_estimators", 2),
        (XGBRegressor(num_parallel_tree=2, colsample_bytree=0.5), "n_estimators", 0),
    ],
)
def test_the_largest_ensemble_serves_the_smaller(model, size, n_classes):
    weight = 1.0 + np.arange(N) % 3
    X, y = data("plain", n_classes, 0)
    labels = np.array(["no", "yes", "maybe"])[y] if n_classes else y
    used = on_and_off(grid(model, {size: [4, 12, 2]}), X, labels, cv=3, sample_weight=weight)
    assert [names[-1] for names in used.values()] == ["the largest ensemble serving the smaller"] * 3


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(boosting_type="dart", min_child_samples=2, verbose=-1),
        LGBMRegressor(num_trees=7, min_child_samples=2, verbose=-1),
        XGBRegressor(booster="dart", rate_drop=0.5),
        XGBRegressor(booster="gblinear", updater="coord_descent"),
    ],
)
def test_boosters_whose_first_trees_depend_on_the_rest_decline(model):
    assert on_and_off(grid(model, {"n_estimators": [3, 9]}), *data("plain", 0, 0), cv=3) == {}


@pytest.mark.parametrize("kind", ["plain", "one-row class", "float32", "gaps", "text"])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_forest_grows_the_same_trees(kind, n_classes):
    X, y = data(kind, n_classes, 0)
    forest = (RandomForestClassifier if n_classes else RandomForestRegressor)(7, min_samples_leaf=2)
    models = {
        "own": forest,
        "scaled": make_pipeline(StandardScaler(), forest),
        "limited": clone(forest).set_params(max_samples=9),
    }
    X[3, 0] = np.nan if kind == "gaps" else X[3, 0]
    if kind == "text":
        X, models = (
            pd.DataFrame(X).assign(word=np.array(["a", "b"])[np.arange(N) % 2]),
            grid("forest", {"n_estimators": [7]}),
        )
    assert set(on_and_off(models, X, y, cv=Bootstrap(3))) == set(models) - {"limited"}


def test_a_lasso_that_runs_out_of_steps_is_refitted_and_warns():
    models = {"short": Lasso(1e-3, max_iter=2), "long": Lasso(0.1)}
    X, y = data("plain", 0, 0)
    assert list(on_and_off(models, X, y, cv=3)) == ["long"]
    assert "ConvergenceWarning" in evaluate(models, X, y, cv=3).notes[0]


CALLS = []


def counted_step(X):
    CALLS.append(len(X))
    return X


def test_shared_steps_are_fitted_once_a_fold():
    pipeline = make_pipeline(FunctionTransformer(counted_step), PCA(), StandardScaler(copy=False), LogisticRegression())
    models = grid(pipeline, {"pca__n_components": [2, 3], "logisticregression__C": [0.1, 1]})
    assert len(on_and_off(models, *data("plain", 2, 0), cv=3)) == 4
    assert CALLS.count(20) == 3 + 3 * len(models)


def test_a_failure_behind_shared_steps_names_its_model():
    models = grid(make_pipeline(PCA(), LogisticRegression()), {"logisticregression__C": [1, -1]})
    with pytest.raises(FitError, match=r"C=-1.*fold 1"):
        evaluate(models, *data("plain", 2, 0), cv=3)


@pytest.mark.parametrize("model", ["ridge", "knn"])
def test_inside_nested_selection(model):
    candidates = grid(model, {"alpha": [0.1, 10, 100]} if model == "ridge" else {"n_neighbors": [1, 3, 7]})
    run = partial(select, candidates, *data("plain", 0, 0), cv=3, groups=np.arange(N) // 2, n_jobs=1)
    quick, real = run(), run(shortcuts=False)
    assert (quick.chosen, quick.wins, len(quick.candidates.shortcuts)) == (real.chosen, real.wins, 3)
    assert_same(quick.evaluation, real.evaluation)


def test_logistic_penalties_of_any_strength():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=80)
    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-12))
    name = "alpha" if "alpha" in LogisticRegression().get_params() else "C"
    models = grid(model, {f"logisticregression__{name}": [1, 0.05, 20]})
    X = rng.normal(size=(80, 3)) + y[:, None]
    result, refitted = (evaluate(models, X, y, cv=4, shortcuts=on) for on in (True, False))
    assert all("Newton" in result.shortcuts[name][0] for name in models)
    np.testing.assert_allclose(result.predictions.y_score, refitted.predictions.y_score, atol=1e-8)


def test_a_warning_behind_shared_steps_is_its_own_models():
    models = grid(make_pipeline(StandardScaler(), LogisticRegression()), {"logisticregression__max_iter": [100, 1]})
    (note,) = evaluate(models, *data("plain", 2, 0), cv=3).notes
    assert 'max_iter=1)" warned in 3 fits' in note
