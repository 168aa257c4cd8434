"""Precomputed kernels, categories that are numbers, and the names of a built-in model's features."""

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from pytest import approx
from scipy import sparse
from sklearn.decomposition import KernelPCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from heldout import InputError, Tuned, evaluate, grid, select
from heldout.fitting.built_in import CLASSES

N = 90
RNG = np.random.default_rng(0)
X = RNG.normal(size=(N, 3))
Y = (X[:, 0] + RNG.normal(size=N) > 0) * 1
FOLDS = list(KFold(3, shuffle=True, random_state=0).split(X))
KERNEL, DISTANCES = X @ X.T, pairwise_distances(X)
ON_KERNEL = SVC(kernel="precomputed")


def held_out(result, column="y_pred"):
    return result.predictions.sort_values("row")[column].to_numpy()


@pytest.mark.parametrize(
    ("model", "matrix"),
    [
        (ON_KERNEL, KERNEL),
        (ON_KERNEL, pd.DataFrame(KERNEL)),
        (KNeighborsClassifier(metric="precomputed"), DISTANCES),
        (KNeighborsClassifier(metric="precomputed"), sparse.csr_matrix(DISTANCES + 1)),
        (GridSearchCV(ON_KERNEL, {"C": [0.1, 1]}), KERNEL),
        (make_pipeline(KernelPCA(2, kernel="precomputed"), LogisticRegression()), KERNEL),
    ],
    ids=["kernel", "frame", "distances", "sparse", "search", "pipeline"],
)
def test_a_precomputed_matrix_is_split_as_scikit_learn_splits_it(model, matrix):
    plain = matrix.to_numpy() if isinstance(matrix, pd.DataFrame) else matrix
    result = evaluate(model, matrix, Y, cv=FOLDS)
    assert held_out(result).tolist() == cross_val_predict(model, plain, Y, cv=FOLDS).tolist()
    assert result.checks is not None  # some of which predict the training rows


@pytest.mark.parametrize(
    "run",
    [
        lambda models, X: select(models, X, Y, cv=FOLDS).evaluation,
        lambda models, X: select(models, X, Y, method="holdout", cv=3, threshold="f1").evaluation,
        lambda models, X: evaluate(Tuned(models), X, Y, cv=FOLDS),
        lambda models, X: evaluate(models, X, np.where(np.arange(N) == 5, np.nan, Y), cv=3, missing="drop"),
    ],
    ids=["nested", "holdout", "Tuned", "a dropped row"],
)
def test_a_linear_kernel_gives_what_its_features_give(run):
    on_kernel, on_features = (
        run(grid(SVC(kernel=kernel, tol=1e-9), {"C": [0.01, 1]}), matrix).predictions
        for kernel, matrix in [("precomputed", KERNEL), ("linear", X)]
    )
    assert on_kernel.y_score.to_numpy() == approx(on_features.y_score.to_numpy(), abs=1e-4)


def test_a_matrix_that_is_not_square_asks():
    with pytest.raises(InputError, match="a column for each row"):
        evaluate(ON_KERNEL, X, Y)


@pytest.mark.parametrize("levels", [[1, 2, 3], [0.5, 10, 2]], ids=["integers", "floats"])
def test_a_category_of_numbers_is_a_category(levels):
    codes = np.arange(N) % 3
    table, y = pd.DataFrame({"zone": pd.Categorical(np.array(levels)[codes])}), np.array([0, 10, 1.0])[codes]
    assert held_out(evaluate("linear", table, y, cv=FOLDS)) == approx(y)  # which no line through the levels fits
    model = select("linear", table, y, cv=FOLDS).model
    assert model.predict(pd.DataFrame({"zone": levels})) == approx([0, 10, 1])


TABLE = pd.DataFrame({"size": X[:, 0], "side": np.where(X[:, 1] > 0, "right", "left")})
TEXTS = [f"{'good' if label else 'bad'} film" for label in Y]


@pytest.mark.parametrize("name", CLASSES)
def test_every_built_in_model_names_its_features(name):
    y = Y if "classifier" in CLASSES[name] else X[:, 2]
    model = select(name, TABLE, y, cv=[FOLDS[0]], n_jobs=1).model
    want = ["size", "side=left", "side=right"]
    assert list(model.get_feature_names_out()) == list(model[:-1].get_feature_names_out()) == want


@pytest.mark.parametrize("name", ["tree", "naive-bayes"])
@pytest.mark.parametrize(
    ("features", "want"),
    [(X, ["x0", "x1", "x2"]), (sparse.csr_array(X), ["x0", "x1", "x2"]), (TEXTS, ["bad", "film", "good"])],
    ids=["array", "sparse", "texts"],
)
def test_features_without_columns_have_names_too(name, features, want):
    with sklearn.config_context(transform_output="pandas"):
        assert list(select(name, features, Y, cv=FOLDS).model.get_feature_names_out()) == want


def test_the_built_in_logistic_model_is_penalised_and_says_so(tmp_path):
    chosen = select("logistic", TABLE, Y, cv=FOLDS)
    assert "penalised logistic regression (L2 penalty, C = 1)" in chosen.methods()
    encoded = np.column_stack([X[:, 0], OneHotEncoder(sparse_output=False).fit_transform(TABLE[["side"]])])
    want = LogisticRegression(C=1, tol=1e-10).fit(StandardScaler().fit_transform(encoded), Y)
    joblib.dump(chosen.model, tmp_path / "model.joblib")
    assert joblib.load(tmp_path / "model.joblib")[-1].coef_ == approx(want.coef_, abs=1e-5)
