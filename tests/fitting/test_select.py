"""`select`, `grid`, `Tuned` and threshold rules."""

import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_curve
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import heldout
from benchmarks.coverage.first.selection import NearerMean, selection_design
from heldout import FitError, InputError, KFold, Tuned, evaluate, grid, select

PENGUINS = Path("examples/penguins.csv").resolve()
X, Y = make_classification(240, 6, n_informative=3, weights=[0.75], random_state=0)


def test_the_choice_is_that_of_a_grid_search():
    folds, values = list(KFold(6).split(X, Y)), {"n_neighbors": [1, 5, 15, 45]}
    search = GridSearchCV(KNeighborsClassifier(), values, cv=folds).fit(X, Y)
    found = select(grid(KNeighborsClassifier(), values), X, Y, cv=folds, metric="accuracy")
    assert found.model.n_neighbors == search.best_params_["n_neighbors"]
    assert found.naive.value == approx(search.best_score_)
    assert (found.model.predict(X) == search.predict(X)).all()
    assert sum(found.wins.values()) == 6


@pytest.mark.parametrize("method", ["nested", "holdout", "bbc"])
def test_useless_candidates_score_chance(method):
    honest, *naive = selection_design(method, "useless", 50, 5, 6 if method == "nested" else 20)
    assert abs(honest.bias) < 0.09
    assert all(outcome.bias > 0.12 for outcome in naive)


def test_one_se_takes_the_first_that_is_close_enough():
    y = np.arange(200) % 2
    features = np.column_stack([np.where(np.arange(200) < wrong, 1 - y, y) for wrong in (60, 22, 20)]).astype(float)
    models = {"poor": NearerMean(0), "close": NearerMean(1), "best": NearerMean(2)}
    assert [select(models, features, y, metric="accuracy", rule=rule).chosen for rule in ("best", "one-se")] == [
        "best",
        "close",
    ]


def test_an_undefined_score_never_wins():
    assert select({"never": DummyClassifier(), "real": "lda"}, X, Y, metric="precision", cv=3).chosen == "real"
    with pytest.raises(InputError, match="undefined for every candidate"):
        select([DummyClassifier(), DummyClassifier()], X, Y, metric="precision", cv=3)


def test_errors_are_minimised():
    target = X @ np.arange(6)
    assert select(grid(Ridge(), {"alpha": [1e4, 0.1]}), X, target, cv=3).chosen == "Ridge(alpha=0.1)"


def test_tuned_is_a_scikit_learn_model():
    tuned = Tuned(grid(LogisticRegression(), {"C": [1e-6, 1]}), metric="log_loss")
    assert tuned.fit(X, Y).chosen_ == "LogisticRegression(C=1)"
    assert cross_val_score(tuned, X, Y, scoring="roc_auc") == approx(
        cross_val_score(LogisticRegression(), X, Y, scoring="roc_auc")
    )


def test_youden_equals_scikit_learn_when_scores_need_no_fit():
    class Given(DummyClassifier):
        def predict_proba(self, X):
            return np.column_stack([1 - X[:, 0], X[:, 0]])

    scores = np.random.default_rng(0).beta(2 + 2 * Y, 4)[:, None]
    fpr, tpr, thresholds = roc_curve(Y, scores[:, 0], drop_intermediate=False)
    for rule, at in (("youden", np.argmax(tpr - fpr)), ("recall>=0.9", np.argmax(tpr >= 0.9))):
        model = select(Given(), scores, Y, threshold=rule, cv=3).model
        assert (model.predict(scores) == (scores[:, 0] >= thresholds[at])).all()


def test_a_recall_rule_holds_on_new_rows():
    features, y = make_classification(3000, weights=[0.85], class_sep=0.6, random_state=1)
    assert evaluate("logistic", features, y, threshold="recall>=0.9").estimate("recall").value == approx(0.9, abs=0.03)


def test_many_models_are_pointed_to_select():
    assert "heldout.select" in str(evaluate(grid("knn", {"n_neighbors": [1, 3, 5, 7]}), X, Y, cv=3))
    assert "heldout.select" not in str(evaluate(["lda", "knn"], X, Y, cv=3))


def test_the_saved_model_predicts_from_a_raw_table(cli):
    code, out, _ = cli(
        f"select {PENGUINS} --target species --grid knn:n_neighbors=3,150 --cv 3 --save-model m.joblib --format json"
    )
    assert (code, json.loads(out)["chosen"]) == (0, "knn(n_neighbors=3)")
    table = pd.read_csv(PENGUINS)
    assert (joblib.load("m.joblib").predict(table.drop(columns="species")) == table.species).mean() > 0.98


@pytest.mark.parametrize(("message", "shown"), [("too few\nrows", "too few"), ("", "ValueError")])
def test_a_failure_on_new_rows_is_told_in_one_line(message, shown):
    class Fussy(DummyClassifier):
        def predict(self, X):
            if len(X) == 1:
                raise ValueError(message)
            return super().predict(X)

    with pytest.raises(FitError, match=f"cannot predict the new rows: {shown}$"):
        select([Fussy()], X, Y, cv=3, n_jobs=1).predict(X[:1])


def test_a_grid_names_a_mistyped_parameter():
    with pytest.raises(InputError, match='Did you mean "alpha"'):
        heldout.grid(Ridge(), {"alpah": [1]})
