"""How `evaluate` fits models: on which rows, with which inputs, and to what result."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from scipy import sparse
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_validate
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import heldout
from heldout import Bootstrap, Holdout, KFold, LeaveOneOut, LeavePairOut, Rolling, evaluate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 3))
NUMBERS = X[:, 0] * 2 + RNG.normal(size=90)
Y = (NUMBERS > 0.5) * 1
SPLITS = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, Y))


def held_out(result, column="y_score"):
    return result.predictions.sort_values("row")[column].to_numpy()


def test_the_number_of_jobs_changes_nothing():
    model = DecisionTreeClassifier(splitter="random", max_depth=3)
    one, two = (evaluate(model, X, Y, cv=KFold(3, 2), n_jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.predictions, two.predictions)
    pd.testing.assert_frame_equal(one.table(), two.table())
    assert not one.predictions.equals(evaluate(model, X, Y, cv=KFold(3, 2), random_state=1).predictions)


def test_a_failing_fit_names_the_model_and_the_fold():
    class Fragile(GaussianNB):
        def fit(self, features, y):
            if X[SPLITS[1][1][0], 0] not in features[:, 0]:
                raise ArithmeticError("out of luck")
            return super().fit(features, y)

    # Tables number the second fold 1. A message that counts from 1 must show that it does.
    with pytest.raises(heldout.FitError, match=r"(?s)fragile.*fold (1\b|2 of 3).*out of luck"):
        evaluate({"sound": GaussianNB(), "fragile": Fragile()}, X, Y, cv=SPLITS, n_jobs=1)


def test_the_users_model_and_data_are_unchanged():
    model, features = make_pipeline(StandardScaler(copy=False), DecisionTreeClassifier()), X.copy()
    before = [dict(vars(step)) for step in model]
    evaluate(model, features, Y, cv=Bootstrap(3), sample_weight=Y + 1)
    assert [vars(step) for step in model] == before
    assert np.array_equal(features, X)


@pytest.mark.parametrize(
    ("model", "y", "scorers"),
    [
        (GaussianNB(), Y, {"f1": "f1", "roc_auc": "roc_auc", "log_loss": "neg_log_loss", "mcc": "matthews_corrcoef"}),
        (GaussianNB(), np.digitize(NUMBERS, [-1, 1]), {"f1": "f1_macro", "roc_auc": "roc_auc_ovr"}),
        (LinearRegression(), NUMBERS, {"r2": "r2", "rmse": "neg_root_mean_squared_error"}),
    ],
)
def test_fold_rows_equal_cross_validate(model, y, scorers):
    plan = KFold(3, 2, random_state=4)
    folds = evaluate(model, X, y, cv=plan, metrics=list(scorers)).table("fold")
    want = cross_validate(model, X, y, cv=plan, scoring=scorers)
    for name, scorer in scorers.items():
        sign = -1 if scorer.startswith("neg_") else 1
        assert list(folds.value[folds.metric == name]) == approx(sign * want[f"test_{name}"])


def test_labels_are_pooled_and_auc_counts_pairs_within_folds():
    result = evaluate(GaussianNB(), X, Y, cv=KFold(7, 2))
    f1, auc = [], []
    for _, rows in result.predictions.groupby("repeat"):
        folds = [fold for _, fold in rows.groupby("fold")]
        pairs = [fold.y_true.sum() * (1 - fold.y_true).sum() for fold in folds]
        auc.append(np.average([sk.roc_auc_score(fold.y_true, fold.y_score) for fold in folds], weights=pairs))
        f1.append(sk.f1_score(rows.y_true, rows.y_pred))
    assert (result.estimate("f1").value, result.estimate("roc_auc").value) == approx((np.mean(f1), np.mean(auc)))


def test_auc_under_leave_one_out_points_to_pairs():
    found = evaluate(GaussianNB(), X[:20], Y[:20], cv=LeaveOneOut()).estimate("roc_auc")
    assert np.isnan(found.value)
    assert "LeavePairOut" in found.note


def test_preprocessing_sees_training_rows_only():
    seen = []

    class Spy(TransformerMixin, BaseEstimator):
        def fit(self, features, y=None):
            seen.append(sorted(features[:, 0]))
            return self

        def transform(self, features):
            return features

    evaluate(make_pipeline(Spy(), GaussianNB()), X, Y, cv=SPLITS, n_jobs=1)
    assert sorted(seen) == sorted(sorted(X[train, 0]) for train, _ in SPLITS)


def test_built_in_models_scale_inside_the_training_rows():
    want = cross_val_predict(make_pipeline(StandardScaler(), KNeighborsClassifier()), X, Y, cv=SPLITS)
    assert np.array_equal(held_out(evaluate("knn", X, Y, cv=SPLITS), "y_pred"), want)


@pytest.mark.parametrize("factor", [1, 1000])
def test_weights_reach_the_steps_of_a_pipeline(factor):
    weight, want = np.random.default_rng(1).lognormal(size=90), np.zeros(90)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    found = evaluate(model, X, Y, cv=SPLITS, sample_weight=weight * factor)
    for train, test in SPLITS:
        routed = {f"{step}__sample_weight": weight[train] / weight[train].mean() for step in model.named_steps}
        want[test] = model.fit(X[train], Y[train], **routed).predict_proba(X[test])[:, 1]
    assert held_out(found) == approx(want)


def test_a_model_that_takes_no_weights_is_reported():
    assert "weight" in " ".join(evaluate(KNeighborsClassifier(), X, Y, cv=SPLITS, sample_weight=Y + 1).notes)


@pytest.mark.parametrize(
    ("make", "kind"), [(pd.DataFrame, pd.DataFrame), (pl.DataFrame, pl.DataFrame), (pa.table, pa.Table)]
)
def test_a_pipeline_gets_the_users_kind_of_table_without_role_columns(make, kind):
    seen = set()

    def numbers(table):
        names = table.column_names if isinstance(table, pa.Table) else list(table.columns)
        seen.add((type(table), *names))
        return np.column_stack([table[name].to_numpy() for name in names])

    table = make({"a": X[:, 0], "y": Y, "b": X[:, 1], "id": np.arange(90), "c": X[:, 2], "note": ["x"] * 90})
    model = make_pipeline(FunctionTransformer(numbers), GaussianNB())
    result = evaluate(model, table, "y", groups="id", drop="note", cv=SPLITS, n_jobs=1)
    assert seen == {(kind, "a", "b", "c")}
    assert held_out(result) == approx(cross_val_predict(GaussianNB(), X, Y, cv=SPLITS, method="predict_proba")[:, 1])


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, list])
def test_sparse_matrices_and_texts(kind):
    texts = [f"{'good' if a > 0 else 'bad'} {'long' if b > 0 else 'short'} film" for a, b, _ in X]
    model = make_pipeline(CountVectorizer(), MultinomialNB()) if kind is list else MultinomialNB()
    features = texts if kind is list else kind(np.abs(X))
    want = cross_val_predict(model, features, Y, cv=SPLITS, method="predict_proba")[:, 1]
    assert held_out(evaluate(model, features, Y, cv=SPLITS)) == approx(want)
    assert evaluate("lda", features, Y, cv=SPLITS).estimate("accuracy").n == 90


@pytest.mark.parametrize(
    ("names", "y", "metric", "least"),
    [
        (["ridge", "logistic", "lda", "naive-bayes", "knn", "tree", "forest", "boosting", "svm"], Y, "roc_auc", 0.65),
        (["linear", "ridge", "knn", "tree", "forest", "boosting", "svm"], NUMBERS, "r2", 0.1),
    ],
)
def test_built_in_models_learn_from_text_columns_and_empty_cells(names, y, metric, least):
    table = pd.DataFrame({"x": X[:, 0], "side": np.where(X[:, 0] > 0, "right", "left"), "y": y})
    table.loc[::11, "x"], table.loc[::13, "side"] = np.nan, None
    found = evaluate(["baseline", *names], table, "y", cv=Holdout(), metrics=metric, n_jobs=1).table()
    values = found.set_index("model").value
    assert values["baseline"] < least < values[names].min()


def test_a_plain_function_is_a_metric():
    def worst_miss(y_true, y_pred):
        return np.abs(y_true - y_pred).max()

    result = evaluate(["linear", "baseline"], X, NUMBERS, cv=SPLITS, metrics=[worst_miss])
    want = sk.max_error(NUMBERS, cross_val_predict(LinearRegression(), X, NUMBERS, cv=SPLITS))
    assert result.estimate(worst_miss, "linear", n_resamples=50).value == approx(want)


@pytest.mark.usefixtures("example_folder")  # which forgets the metric afterwards
def test_a_declared_metric_gets_an_interval():

    @heldout.metric(heldout.metrics.Confusion, best="high", bounds=(0, 1))
    def overlap(c):
        return heldout.metrics.ratio(c.tp, c.tp + c.fp + c.fn)

    found = evaluate(GaussianNB(), X, Y, cv=SPLITS).estimate(overlap)
    assert found.value == approx(sk.jaccard_score(Y, cross_val_predict(GaussianNB(), X, Y, cv=SPLITS)))
    assert 0 < found.low < found.value < found.high < 1


@pytest.mark.parametrize("rule", ["oob", ".632", ".632+"])
@pytest.mark.parametrize(
    ("metric", "tree", "y", "method", "loss"),
    [
        ("error_rate", DecisionTreeClassifier, Y, "predict", lambda y, said: 1.0 * (y != said)),
        ("brier", DecisionTreeClassifier, Y, "predict_proba", lambda y, said: (y - said) ** 2),
        ("mae", DecisionTreeRegressor, NUMBERS, "predict", lambda y, said: np.abs(y - said)),
        ("mse", DecisionTreeRegressor, NUMBERS, "predict", lambda y, said: (y - said) ** 2),
    ],
)
def test_bootstrap_rules_equal_brute_force(rule, metric, tree, y, method, loss):
    model, resamples = tree(max_depth=3, random_state=0), np.sort(np.random.default_rng(2).integers(90, size=(15, 90)))

    def said(rows):
        return getattr(model.fit(X[rows], y[rows]), method)(X).reshape(90, -1)[:, -1]

    losses = np.array([np.where(np.isin(np.arange(90), rows), np.nan, loss(y, said(rows))) for rows in resamples])
    oob, fitted = pd.DataFrame(losses).mean().mean(), said(np.arange(90))
    apparent, chance = loss(y, fitted).mean(), loss(y[:, None], fitted).mean()
    plain, capped = 0.368 * apparent + 0.632 * oob, min(oob, chance)
    rate = max(0, (capped - apparent) / (chance - apparent))
    want = {"oob": oob, ".632": plain, ".632+": plain + (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)}
    result = evaluate(model, X, y, cv=Bootstrap(rule=rule, resamples=resamples), n_jobs=1)
    assert result.estimate(metric).value == approx(want[rule])


@pytest.mark.parametrize("plan", [Holdout(), Holdout(0.3, 3), KFold(3, 2), LeavePairOut(45), Bootstrap(8), Rolling(3)])
@pytest.mark.parametrize("groups", [None, np.arange(90) // 3], ids=["rows", "groups"])
def test_every_plan_gives_intervals_that_hold_the_value(plan, groups):
    table = evaluate(GaussianNB(), X, Y, cv=plan, groups=groups, n_jobs=1).table()
    assert ((table.low <= table.value) & (table.value <= table.high) & (table.low < table.high)).all(), table
