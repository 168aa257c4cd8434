"""A separate test table, a model in production, keywords for fit, and the model that ships."""

import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from pytest import approx
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import heldout
from heldout import FitError, Fitted, InputError, KFold, Tuned, evaluate, score, select

RNG = np.random.default_rng(0)
N = 300
ROWS, CODES = np.arange(N), RNG.choice(["07", "7", "A1"], N)
TABLE = pd.DataFrame({"a": RNG.normal(size=N), "code": CODES, "b": RNG.normal(size=N)})
TABLE["y"] = np.where(TABLE.a + 2 * (CODES == "07") + RNG.normal(size=N) > 0.7, "yes", "no")
TRAIN, TEST = TABLE[:200], TABLE[200:]
X, Y = TABLE[["a", "b"]].to_numpy(), (TABLE.y == "yes").to_numpy(int)
# With sparse output, scikit-learn 1.7.0 itself fails on a Polars table.
ENCODER = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["code"]), remainder="passthrough"
)
MODEL = make_pipeline(ENCODER, LogisticRegression())
REFERENCE = clone(MODEL).fit(TRAIN.drop(columns="y"), TRAIN.y)
FORMS = {
    "pandas": lambda table, _: table,
    "polars": lambda table, _: pl.from_pandas(table),
    "arrow": lambda table, _: pa.Table.from_pandas(table, preserve_index=False),
    "dict": lambda table, _: table.to_dict("list"),
    "csv": lambda table, path: (table.to_csv(f"{path}.csv", index=False), f"{path}.csv")[1],
}


@pytest.mark.parametrize("second", FORMS)
@pytest.mark.parametrize("first", FORMS)
def test_a_test_table_in_any_form(first, second, tmp_path):
    """Its columns come in another order and beside another, and its codes all look like numbers."""
    new = TEST[TEST.code != "A1"]
    test = FORMS[second](new[["y", "b", "code", "a"]].assign(remark="x"), tmp_path / "test")
    model = "logistic" if first == "arrow" else MODEL
    result = evaluate(model, FORMS[first](TRAIN, tmp_path / "train"), "y", test=test)
    expected = REFERENCE.predict_proba(new)[:, 1]
    assert result.predictions.y_score.to_numpy() == approx(expected, abs=0.08 if first == "arrow" else 1e-9)
    assert (result.n, result.predictions.row.tolist()) == (len(new), list(range(len(new))))
    assert result.table().equals(
        score(new.y, y_score={result.models[0]: result.predictions.y_score.to_numpy()}).table()
    )
    selection = select(model, FORMS[first](TRAIN, tmp_path / "train"), "y", cv=2)
    assert selection.predict_proba(test)[:, 1] == approx(result.predictions.y_score.to_numpy())


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame, np.ndarray.tolist])
def test_a_pair_of_test_arrays(container):
    result = evaluate(LogisticRegression(), container(X[:200]), Y[:200], test=(container(X[200:]), Y[200:]))
    reference = LogisticRegression().fit(X[:200], Y[:200])
    assert result.estimate("roc_auc").value == approx(roc_auc_score(Y[200:], reference.decision_function(X[200:])))
    assert result.fit().coef_ == approx(reference.coef_)


def test_the_model_that_is_fitted_is_the_one_that_was_tested(tmp_path):
    result = evaluate("forest", TRAIN, "y", test=TEST, threshold=heldout.cost(fn=5))
    assert result.fit().predict(TEST).tolist() == result.predictions.y_pred.tolist()
    flipped = evaluate("forest", TRAIN, "y", test=TEST.assign(y=TEST.y[::-1].to_numpy()), threshold=heldout.cost(fn=5))
    assert flipped.predictions.y_pred.equals(result.predictions.y_pred)
    result.save(tmp_path / "saved")
    assert heldout.load(tmp_path / "saved").to_dict() == result.to_dict()
    assert "separate test table, after one fit to 200 training rows" in result.methods()
    result.report(tmp_path / "page.html")


def test_groups_weights_segments_and_gaps_of_a_test_table():
    table = TABLE.assign(team=ROWS // 4, w=1 + ROWS % 3, y=TABLE.y.where(ROWS % 50 != 7))
    options = {"groups": "team", "sample_weight": "w", "by": "code", "missing": "drop"}
    result = evaluate("lda", table[:200], "y", test=table[200:], **options)
    tested = table[200:].iloc[result.predictions.row].assign(lda=result.predictions.y_score.to_numpy())
    assert len(tested) == 98
    assert (
        result.table("segment")
        .drop(columns="model")
        .equals(score("y", y_score="lda", data=tested, **options).table("segment").drop(columns="model"))
    )


def test_categories_keep_their_codes():
    train = TRAIN.astype({"code": pd.CategoricalDtype(["A1", "7", "07"])})
    test = TEST.assign(code=TEST.code.replace("7", "new")).astype({"code": "category"})
    model = LGBMClassifier(verbose=-1, n_estimators=10, min_data_per_group=1, n_jobs=1)
    expected = clone(model).fit(train.drop(columns="y"), train.y).predict_proba(test.drop(columns="y"))[:, 1]
    assert evaluate(model, train, "y", test=test).predictions.y_score.to_numpy() == approx(expected)
    assert select(model, train, "y", cv=2).predict_proba(test.astype({"code": str}))[:, 1] == approx(expected)


def test_select_chooses_without_the_test_table():
    selection = select({"model": MODEL, "guess": "baseline"}, TRAIN, "y", test=TEST, cv=3)
    assert (selection.method, selection.candidates.n, selection.estimate.n) == ("holdout", 200, 100)
    assert selection.estimate.value == approx(roc_auc_score(TEST.y, REFERENCE.decision_function(TEST)))
    assert select(MODEL, TRAIN, "y", test=TEST, validation_size=50).naive.n == 50


TEAMS, PATIENTS = TABLE.assign(team=ROWS % 30), TABLE.assign(patient_id=ROWS % 60)


@pytest.mark.parametrize(
    ("train", "test", "options", "message"),
    [
        (TEAMS[:200], TEAMS[200:], {"groups": "team"}, "share 30 groups"),
        (PATIENTS[:200], PATIENTS[200:], {}, "share 60 groups.*independent=True"),
        (TRAIN, TEST.drop(columns="b"), {}, 'lack columns.*"b"'),
        (TRAIN, TEST.drop(columns="y"), {}, 'lacks the column "y"'),
        (TRAIN, TEST.assign(b="tall"), {}, '"b" holds numbers in the training rows, but text'),
        (TRAIN, TEST.assign(y=Y[200:]), {}, '"y" holds text in the training rows, but numbers'),
        (TRAIN, TEST.assign(y=TEST.y.where(ROWS[200:] != 205)), {}, "row 5 of the test table"),
        (TRAIN, TEST.assign(code=TEST.code.str.lower()), {}, '"A1" in the training rows, but "a1"'),
        (TRAIN.assign(y=Y[:200]), TEST.assign(y=Y[200:] + 1), {}, 'also have "2"'),
        (TRAIN, TEST, {"cv": 5}, "leave out cv="),
        (TRAIN, TEST, {"sample_weight": ROWS[:200]}, "training rows only"),
        (TRAIN, X, {}, "a table like X"),
        (TRAIN, 0.2, {}, "a table like X"),
    ],
)
def test_mistaken_test_tables(train, test, options, message):
    with pytest.raises(InputError, match=message):
        evaluate("lda", train, "y", test=test, **options)


def test_a_pair_must_line_up():
    with pytest.raises(InputError, match="differ in their number of rows"):
        evaluate("lda", X[:200], Y[:201], test=(X[200:], Y[201:]))
    with pytest.raises(InputError, match="different orders"):
        evaluate("lda", TRAIN[["a"]], TRAIN.y, test=(TEST[["a"]], TEST.y[::-1]))


def test_test_rows_that_copy_or_precede_training_rows_are_a_leak():
    assert "duplicate-rows" in [check.code for check in evaluate("knn", TRAIN, "y", test=TABLE[150:]).checks]
    days = TEAMS.assign(day=ROWS)
    assert "time-order" in [
        check.code for check in evaluate("lda", days[100:], "y", test=days[:100], time="day").checks
    ]
    later = evaluate("lda", days[:200], "y", test=days[200:], time="day", groups="team")
    assert "time-order" not in [check.code for check in later.checks]


def test_select_finds_those_leaks_too():
    with pytest.warns(heldout.LeakWarning, match="duplicate-rows"):
        assert select("knn", TRAIN, "y", test=TABLE[150:], cv=3).estimate.n == 150
    days = TABLE.assign(day=ROWS)
    assert "time-order" in [check.code for check in select("lda", days[100:], "y", test=days[:100], time="day").checks]


def test_what_a_model_cannot_know_of_the_test_rows_is_noted():
    three = TABLE.assign(y=np.where(ROWS == 250, "rare", np.where(TABLE.b > 1, "maybe", TABLE.y)))
    notes = evaluate("lda", three[:200], "y", test=three[200:].assign(code="new", a=np.nan)).notes
    assert [
        any(words in note for note in notes) for words in ('"a" is empty', 'No value of column "code"', '"rare"')
    ] == [True] * 3


def test_case_can_be_folded_across_files(cli):
    TRAIN.replace({"yes": "ill", "no": "well"}).to_csv("train.csv", index=False)
    TEST.replace({"yes": "ill", "no": "well"}).to_csv("same.csv", index=False)
    TEST.replace({"yes": "Ill.", "no": "WELL", "A1": "a1"}).to_csv("other.csv", index=False)
    command = "evaluate train.csv --target y --model lda --test-file"
    assert "--case fold" in cli(f"{command} other.csv")[2]
    assert cli(f"{command} other.csv --case fold --format json") == cli(f"{command} same.csv --format json")
    assert "use --test-file" in cli("evaluate train.csv --target y --test same.csv")[2]


def test_a_rolling_plans_order_and_gap_hold_before_the_test_rows():
    model = make_pipeline(StandardScaler(), Ridge())
    selection = select(model, NUMBERED, X[:, 0], cv=heldout.Rolling(2, gap=40), method="holdout")
    assert (selection.model[0].mean_[0], selection.evaluation.predictions.row.min()) == (ROWS[:200].mean(), 240)
    with pytest.raises(InputError, match="test_size is for"):
        select(model, NUMBERED, X[:, 0], test_size=0.3)


@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1),
        CatBoostClassifier(10, verbose=0, allow_writing_files=False),
    ],
    ids=["LightGBM", "CatBoost"],
)
def test_boosters_get_their_columns_by_their_own_names(model):
    table, columns = TABLE.rename(columns={"a": "a in cm"}), ["b", "a in cm"]
    production = clone(model).fit(table[:200][columns], TRAIN.y)
    scores = evaluate(Fitted(production), table[200:], "y", cv=2).predictions.sort_values("row").y_score
    assert scores.to_numpy() == approx(production.predict_proba(table[200:][columns])[:, 1])
    with pytest.raises(FitError, match='not among the features: "b"'):
        evaluate(Fitted(production), table[200:], "y", cv=2, drop="b")


def test_a_built_in_model_knows_its_texts_when_they_come_as_numbers():
    model = select("lda", TRAIN, "y", cv=2).model
    sevens = TEST[TEST.code == "7"]
    assert model.predict_proba(sevens.assign(code=7)) == approx(model.predict_proba(sevens))


class NeverAgain:
    """A plain object, which knows nothing of scikit-learn."""

    def fit(self, X, y):
        raise AssertionError

    def predict(self, X):
        return (X[:, 0] > 0.3) * 1


@pytest.mark.parametrize("cv", [5, "auto", "loo", "holdout"])
@pytest.mark.parametrize("shortcuts", [True, False])
def test_a_fitted_model_scores_as_its_predictions_do(cv, shortcuts):
    result = evaluate({"old": Fitted(NeverAgain()), "new": "lda"}, X, Y, cv=cv, shortcuts=shortcuts, n_jobs=1)
    rows = result.predictions.row.unique()
    ours, expected = (
        result.estimate("accuracy", "old"),
        score(Y[rows], NeverAgain().predict(X[rows])).estimate("accuracy"),
    )
    assert (ours.value, ours.low, ours.high) == approx((expected.value, expected.low, expected.high), abs=1e-3)


def test_a_fitted_model_gets_its_own_columns_and_is_left_alone(tmp_path):
    production = LogisticRegression().fit(TRAIN[["b", "a"]], TRAIN.y)
    before = pickle.dumps(production)
    result = evaluate([Fitted(production), MODEL], TEST, "y", cv=4, sample_weight=1 + ROWS[200:] % 2)
    own = result.predictions.query("model == 'fitted LogisticRegression'").sort_values("row")
    assert own.y_score.to_numpy() == approx(production.predict_proba(TEST[["b", "a"]])[:, 1])
    assert pickle.dumps(production) == before
    assert (result.notes, "never refitted" in result.methods()) == ([], True)
    result.save(tmp_path / "saved")
    assert heldout.load(tmp_path / "saved").table().equals(result.table())
    kept = select({"old": Fitted(production), "guess": "baseline"}, TEST, "y", cv=4, threshold="f1")
    assert (
        kept.predict(TEST).tolist()
        == np.where(production.predict_proba(TEST[["b", "a"]])[:, 1] >= kept.threshold, "yes", "no").tolist()
    )


def test_a_fitted_model_must_be_one():
    for model, message in [(LogisticRegression(), "not fitted"), ("model.joblib", "predict method")]:
        with pytest.raises(InputError, match=message):
            Fitted(model)
    with pytest.raises(FitError, match='predicted "0"'):
        evaluate(Fitted(NeverAgain()), X, TABLE.y, cv=2)


class Marked(RegressorMixin, BaseEstimator):
    """Predicts the shift if its marks are its rows' numbers, which are its first feature."""

    def fit(self, X, y, marks=None, shift=0, used=()):
        assert np.array_equal(marks, np.asarray(X)[:, 0]) and not used
        if isinstance(used, list):
            used.append("state, as a callback keeps")
        self.shift_ = shift
        return self

    def predict(self, X):
        return np.full(len(X), self.shift_)


NUMBERED = np.column_stack([ROWS, X])
NESTINGS = {
    "alone": (Marked(), ""),
    "pipeline": (make_pipeline("passthrough", Marked()), "marked__"),
    "tuned": (Tuned([Marked(), Marked(), "baseline"]), ""),
    "tuned by itself": (Tuned([Marked(), Marked()], cv=2), ""),
    "search": (GridSearchCV(Marked(), {}, cv=2), ""),
}


@pytest.mark.parametrize("nesting", NESTINGS)
@pytest.mark.parametrize(
    "marks",
    [ROWS, ROWS.tolist(), pd.Series(ROWS, ROWS[::-1]), pl.Series(ROWS)],
    ids=lambda marks: type(marks).__module__,
)
def test_params_are_cut_to_each_fit(nesting, marks):
    model, prefix = NESTINGS[nesting]
    y = np.where(ROWS % 40 == 3, np.nan, 2.5 + X[:, 0] / 1e6 * (-1) ** ROWS)
    options = {"params": {f"{prefix}marks": marks, f"{prefix}shift": 2.5}, "missing": "drop", "groups": ROWS // 3}
    for method in ("nested", "holdout"):
        selection = select({"model": model, "other": "linear"}, NUMBERED, y, cv=4, method=method, n_jobs=1, **options)
        assert selection.candidates.predictions.query("model == 'model'").y_pred.to_numpy() == approx(2.5)
    assert evaluate(model, NUMBERED, y, cv=4, **options).fit().predict(NUMBERED[:1]) == approx(2.5)


def test_params_by_model_with_a_test_table_and_a_checkpoint(tmp_path):
    for shift in (1, 2):
        params = {"marks": ROWS[:200], "used": [], "b": {"shift": shift}}
        test = NUMBERED[200:], X[200:, 0]
        result = evaluate(
            {"a": Marked(), "b": Marked()}, NUMBERED[:200], X[:200, 0], test=test, params=params, checkpoint=tmp_path
        )
        assert result.predictions.groupby("model").y_pred.mean().tolist() == [0, shift]


@pytest.mark.parametrize("model", [Ridge(50), make_pipeline(StandardScaler(), Ridge(50))], ids=["alone", "pipeline"])
def test_weights_in_params_reach_the_fit_and_no_shortcut_skips_them(model):
    params, folds = (
        {"ridge__sample_weight" if hasattr(model, "steps") else "sample_weight": ROWS},
        list(KFold(3).split(X)),
    )
    result = evaluate(model, X, X[:, 0] + Y, cv=folds, params=params)
    expected = cross_val_predict(model, X, X[:, 0] + Y, cv=folds, params=params)
    assert result.predictions.sort_values("row").y_pred.to_numpy() == approx(expected)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("lda", {"params": {"verbose": 0}}, "not to a built-in"),
        (LGBMClassifier(), {"params": {"eval_set": [(X[:50], Y[:50])]}}, "EarlyStopped"),
        (LGBMClassifier(), {"params": {"sample_weight": ROWS}, "sample_weight": ROWS}, "already reaches"),
        (LogisticRegression(), {"params": {"epochs": 3}}, "epochs"),
    ],
)
def test_mistaken_params(model, options, message):
    with pytest.raises((InputError, FitError), match=message):
        evaluate(model, X, Y, cv=2, **options)


def test_fit_gives_the_model_of_all_rows(tmp_path):
    result = evaluate({"model": MODEL, "guess": "baseline"}, TRAIN, "y", cv=3)
    assert result.fit("model").predict_proba(TEST) == approx(REFERENCE.predict_proba(TEST))
    with pytest.raises(InputError, match="Say which"):
        result.fit()
    result.save(tmp_path / "saved")
    with pytest.raises(InputError, match="no features or models"):
        heldout.load(tmp_path / "saved").fit("model")


def test_predict_asks_for_what_it_lacks():
    selection = select(MODEL, TRAIN, "y", cv=2)
    assert selection.threshold is None
    for rows, message in [
        (TEST.drop(columns="a"), 'lack columns.*"a"'),
        (X, "named columns"),
        (TEST.assign(a=np.inf), "cannot predict.*inf"),
        (TEST.assign(code=["a1", "A1"] * 50), '"a1"'),
    ]:
        with pytest.raises((InputError, FitError), match=message):
            selection.predict(rows)
    with pytest.raises(InputError, match="no column names"):
        select("lda", X, Y, cv=2).predict(TEST)


def test_the_commands(cli):
    TRAIN.to_csv("train.csv", index=False)
    TEST.to_csv("test.csv", index=False)
    joblib.dump(REFERENCE, "old.joblib")
    rule = "'cost(fn=4,fp=1)'"
    options = f"train.csv --target y --model logistic --threshold {rule} --metric {rule},recall"
    code, out, _ = cli(
        f"evaluate {options} --test-file test.csv --fitted old.joblib --save-model new.joblib --format flat"
    )
    assert code == 0
    predicted = joblib.load("new.joblib").predict(TEST)
    cost = 4 * np.mean((TEST.y == "yes") & (predicted == "no")) + np.mean((TEST.y == "no") & (predicted == "yes"))
    assert json.loads(out)["logistic.cost"] == approx(cost)
    assert "logistic_minus_old.cost_p" in out or "old_minus_logistic.cost_p" in out
    for _ in range(2):
        assert cli(f"select {options} --predict test.csv --out scored.csv --save-model chosen.joblib")[0] == 0
    assert pd.read_csv("scored.csv").prediction.tolist() == joblib.load("chosen.joblib").predict(TEST).tolist()
    for taken in (
        "--predict test.csv --out test.csv",
        "--test-file test.csv --report test.csv",
        "--predict train.csv --out test.csv",
    ):
        assert cli(f"select {options} {taken}")[0] == 2
    assert len(pd.read_csv("test.csv").columns) == 4


def test_params_and_a_sliding_window_on_the_command_line(cli):
    pd.DataFrame({"n": ROWS * 1.5, "mark": ROWS * 1.5, "y": X[:, 0]}).to_csv("data.csv", index=False)
    Path("marked_model.py").write_text("from fitting.test_workflows import Marked")
    options = "--param shift=100 --param-column marks=mark --max-train-size 40 --independent --metric mae"
    result = json.loads(cli(f"evaluate data.csv --target y --model marked_model:Marked {options} --format json")[1])
    assert (result["plan"]["max_train_size"], result["estimates"][0]["value"]) == (40, approx(100, abs=0.5))
