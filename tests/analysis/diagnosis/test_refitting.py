"""Permutation importance and learning curves."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from fitting.spies import LOG, Spy
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score, learning_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import heldout

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG = np.random.default_rng(0)
X = np.column_stack([RNG.normal(size=(600, 2)), RNG.integers(2, size=600), RNG.normal(size=600)])
NUMBERS = X @ [2, 0.7, 1.5, 0] + RNG.normal(size=600)
Y, CV = 1 * (NUMBERS > 1), KFold(3)
NUMBERED = np.column_stack([X[:, 0], np.arange(600)])


def mean_squared_error(y_true, y_pred, sample_weight=None):
    """A plain function. scikit-learn's would check its input anew in each of thousands of resamples."""
    return np.average((y_true - y_pred) ** 2, weights=sample_weight)


def values(table):
    return table.sort_values("feature").value.to_numpy()


@pytest.mark.parametrize(
    ("model", "y", "metric", "scoring", "tolerance"),
    [
        (LinearRegression(), NUMBERS, "mse", "neg_mean_squared_error", 0.25),
        (LinearRegression(), NUMBERS, "r2", "r2", 0.04),
        (LogisticRegression(), Y, "roc_auc", "roc_auc", 0.015),
        (RandomForestClassifier(10, random_state=0), Y, "accuracy", "accuracy", 0.015),
    ],
)
def test_importance_is_scikit_learns_over_the_same_folds(model, y, metric, scoring, tolerance):
    fits = [(clone(model).fit(X[train], y[train]), test) for train, test in CV.split(X)]
    found = [
        permutation_importance(fit, X[at], y[at], scoring=scoring, n_repeats=20, random_state=0) for fit, at in fits
    ]
    table = heldout.evaluate(model, X, y, cv=CV).importance(metric, n_repeats=20)
    np.testing.assert_allclose(
        values(table), np.mean([each.importances_mean for each in found], axis=0), atol=tolerance
    )
    assert table.feature[0] == "x0" and (table.low > 0).tolist() == [True, True, True, False]


@pytest.mark.filterwarnings("ignore::heldout.LeakWarning")
def test_the_interval_counts_a_row_as_a_donor_too():
    """For y = x, the loss is twice the variance of x, whose standard error is known."""
    x = np.random.default_rng(1).normal(size=(4000, 1))
    model = heldout.Fitted(LinearRegression().fit(x, x[:, 0]))
    (row,) = heldout.evaluate(model, x, x[:, 0], cv=2).importance("mse", n_repeats=30).itertuples()
    assert row.value - row.low == pytest.approx(1.96 * 2 * np.sqrt(2 / 4000), rel=0.08)


def test_every_container_gives_the_same():
    named = {f"x{at}": column for at, column in enumerate(X.T)}
    tables = [
        X,
        pd.DataFrame(named, index=np.arange(600)[::-1]),
        pl.DataFrame(named),
        pa.table(named),
        sparse.csr_array(X),
    ]
    first, *others = (
        values(heldout.evaluate(LinearRegression(), each, NUMBERS, cv=CV).importance()) for each in tables
    )
    np.testing.assert_allclose(others, [first] * 4, atol=1e-5)


def test_a_column_of_text_counts_whole():
    rows = pd.DataFrame({"colour": RNG.choice(list("rgb"), 600), "noise": X[:, 3]}).astype({"colour": "category"})
    encoded = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough"), LinearRegression()
    )
    result = heldout.evaluate({"own": encoded, "built in": "linear"}, rows, (rows.colour == "g") + X[:, 1] / 10, cv=CV)
    own, built_in = (result.importance("mse", model) for model in result.models)
    assert own.feature.tolist() == ["colour", "noise"] and own.value[0] == pytest.approx(2 * 2 / 9, abs=0.04)
    np.testing.assert_allclose(values(built_in), values(own), atol=1e-6)


def test_columns_that_hide_each_other_are_named_and_can_be_permuted_together():
    twins = {
        "cm": X[:, 0],
        "inches": X[:, 0] / 2.54 + X[:, 1] / 100,
        "size": np.where(X[:, 0] > 0, "l", "s"),
        "z": X[:, 3],
    }
    result = heldout.evaluate("knn", twins, X[:, 0] + X[:, 2], cv=CV)
    alone = result.importance("mse").set_index("feature")
    assert 'correlated with "inches" and "size"' in alone.note["cm"] and pd.isna(alone.note["z"])
    (together,) = result.importance("mse", features={"length": ["cm", "inches", "size"]}).itertuples()
    assert together.value > 1.3 * alone.value.sum() and together.note is None
    assert "hide each other" in str(result.diagnose(parts="importance"))


class Lagged(RegressorMixin, BaseEstimator):
    """Its prediction for a row depends on the others in the call."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, 0] + len(X) / 200


@pytest.mark.filterwarnings("ignore::heldout.LeakWarning")
def test_a_model_that_looks_across_rows_gets_each_copy_alone():
    table = heldout.evaluate(Lagged(), X, X[:, 0] + 1, cv=CV).importance("mae").set_index("feature")
    assert table.value["x0"] > 1 and table.value[1:].tolist() == table.high[1:].tolist() == [0, 0, 0]


@pytest.mark.parametrize("threshold", [0.9, "recall>=0.95"])
def test_permuted_rows_meet_the_same_threshold(threshold):
    result = heldout.evaluate("logistic", X[:, :1], Y, cv=5, threshold=threshold)
    guessing = result.estimate("selection_rate").value  # the recall of labels that have nothing to do with the truth
    expected = result.estimate("recall").value - guessing
    assert result.importance("recall", n_repeats=30).value[0] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    "options",
    [
        {"cv": "loo"},
        {"cv": heldout.Bootstrap(5)},
        {"cv": heldout.Holdout(0.3, 3), "sample_weight": RNG.random(600)},
        {"time": np.arange(600) // 3},
        {"groups": np.arange(600) // 60, "cv": "loo"},
        {"test": (X[::-1] + 0.01, NUMBERS[::-1])},
        {"cv": 3, "metrics": mean_squared_error},
        {"cv": 3, "n_jobs": 2},
    ],
)
@pytest.mark.xdist_group("processes")
def test_every_design_has_importance_and_a_curve(options):
    result = heldout.evaluate("linear", X, NUMBERS, **{"metrics": "mse"} | options)
    (top, *_), curve = result.importance().itertuples(), result.learning_curve(sizes=[0.04, 0.5])
    assert top.feature == "x0" and top.low < 2 * 2**2 * X[:, 0].var() < top.high
    assert (
        curve.n_train.is_monotonic_increasing and curve.value[0] > curve.value[2] and curve.low[2] < 1 < curve.high[2]
    )


def test_a_tuned_model_and_a_segment():
    tuned = heldout.Tuned(heldout.grid("knn", {"n_neighbors": [1, 15]}))
    result = heldout.evaluate(tuned, X, X[:, 0] * X[:, 2], cv=4, by=X[:, 2])
    inside, outside = (result.importance(features="x0", segment=segment).value[0] for segment in (1, 0))
    assert inside > 0.8 and abs(outside) < 0.1
    assert result.learning_curve(sizes=[0.3], segment=1).value[1] == result.estimate(None, segment=1).value


def test_a_curve_is_scikit_learns():
    model, shares = KNeighborsRegressor(), [0.1, 0.25, 0.5, 0.75, 1]
    options = {"cv": CV, "scoring": "neg_mean_absolute_error"}
    runs = [
        learning_curve(model, X, NUMBERS, train_sizes=shares, shuffle=True, random_state=seed, **options)
        for seed in range(5)
    ]
    curve = heldout.evaluate(model, X, NUMBERS, cv=CV).learning_curve("mae")
    assert curve.n_train.tolist() == runs[0][0].tolist()
    np.testing.assert_allclose(curve.value, -np.mean([run[2] for run in runs], axis=(0, 2)), rtol=0.06)
    assert curve.value[4] == pytest.approx(-cross_val_score(model, X, NUMBERS, **options).mean())


def trained_and_tested(**options):
    result = heldout.evaluate(Spy(), NUMBERED, Y, n_jobs=1, **options)
    result.checks  # noqa: B018 - they predict training rows
    LOG.clear()
    result.learning_curve(sizes=[0.2, 0.6])
    return list({id(spy): (spy.rows_, tested) for spy, tested in LOG}.values())


def test_smaller_training_sets_are_nested_and_hold_whole_groups():
    group = np.arange(600) // 10
    fits = trained_and_tested(groups=group, cv=3)
    assert sorted(len(trained) for trained, _ in fits) == [80] * 3 + [240] * 3
    for trained, tested in fits:
        assert set(np.bincount(group[trained])) <= {0, 10} and not set(group[trained]) & set(group[tested])
        assert all(
            set(trained) <= set(other) for other, same in fits if same[0] == tested[0] and len(other) > len(trained)
        )


def test_in_time_the_latest_rows_are_kept():
    for trained, tested in trained_and_tested(time=np.arange(600), cv=2):
        assert trained.tolist() == list(range(tested[0] - len(trained), tested[0])) and trained[0] > 0


def test_the_verdict_on_more_rows():
    def verdict(model, X, y):
        return heldout.evaluate(model, X, y, cv=5).learning_curve().attrs["verdict"]

    assert verdict("knn", X, X[:, 0] * X[:, 1]).startswith("More training rows should still help")
    assert verdict("linear", X, NUMBERS).startswith("More training rows would add little")
    assert verdict("tree", X[:60], Y[:60]).startswith("It is unclear")


def test_a_size_that_cannot_be_fitted_is_left_out():
    curve = heldout.evaluate(KNeighborsRegressor(50), X, NUMBERS, cv=CV).learning_curve()
    assert curve.n_train[0] == 100 and "no point at 10%" in curve.attrs["notes"][0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: heldout.score(Y, Y).importance(), "features and the models"),
        (lambda _: heldout.score(Y, Y).learning_curve(), "features and the models"),
        (
            lambda _: heldout.evaluate("logistic", ["a cat", "a dog"] * 9, [0, 1] * 9, independent=True).importance(),
            "columns",
        ),
        (lambda _: heldout.evaluate(heldout.Fitted(Lagged()), X, NUMBERS, cv=2).learning_curve(), "never refitted"),
        (lambda result: result.importance(features=["x9"]), 'no feature "x9"'),
        (lambda result: result.importance(features=[["x0", "x1"]]), "a name"),
        (lambda result: result.importance(features={"none": []}), "at least one"),
        (lambda result: result.importance(n_repeats=0), "n_repeats"),
        (lambda result: result.importance("calibration_slope"), "ideal value"),
        (lambda result: result.learning_curve(sizes=[900]), "about 400 rows"),
        (lambda result: result.learning_curve(sizes=5), "must list"),
    ],
)
def test_what_cannot_be_refitted(call, message):
    with pytest.raises(heldout.InputError, match=message):
        call(heldout.evaluate("logistic", X, Y, cv=3))


class Rounding(RegressorMixin, BaseEstimator):
    """It uses the first column. The last bit of a prediction depends on the batch, as in a matrix product."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        return 2 * X[:, 0] * (1 + 2e-16 * (len(X) > 200))


def test_rounding_is_no_importance():
    table = heldout.evaluate(Rounding(), X, NUMBERS, cv=CV).importance("mae").set_index("feature")
    assert table.loc["x3"].tolist() == [0, 0, 0, "no prediction changed"]


def test_a_column_that_is_constant_within_each_window_still_counts():
    season = np.tile(np.repeat([0.0, 1.0], 50), 6)
    rows, plan = np.column_stack([season, X[:, 3]]), heldout.Rolling(8, test_size=50)
    result = heldout.evaluate(LinearRegression(), rows, 2 * season + X[:, 1] / 10, cv=plan, independent=True)
    top = result.importance("mse").iloc[0]
    assert (top.feature, top.value) == ("x0", pytest.approx(2, abs=0.3))  # half of the rows are then off by 2


class Fickle(Rounding):
    """It uses the first column only if it was trained on row 0."""

    def fit(self, X, y):
        self.slope_ = 2 * (X[0, 1] == 0)
        return self

    def predict(self, X):
        return self.slope_ * X[:, 0]


def test_a_feature_that_some_fits_ignore_may_be_unused_or_used_in_full():
    found = heldout.evaluate(Fickle(), NUMBERED, NUMBERS, cv=CV, independent=True).importance("mse").iloc[0]
    assert found.low == 0 < found.value < 8 < found.high  # in full: 2 × slope² × variance
