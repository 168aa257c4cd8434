"""What a model's scores are is known at any depth: probabilities, margins, or margins between pairs of classes."""

import numpy as np
import pytest
from pytest import approx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from heldout import Tuned, evaluate

X, SPECIES = load_iris(return_X_y=True)
Y = (SPECIES == 1) * 1
TRAIN, TEST = next(StratifiedKFold(2).split(X, SPECIES))
PAIRS = SVC(kernel="linear", decision_function_shape="ovo")


def metrics_of(model, y):
    return evaluate(model, X, y, cv=[(TRAIN, TEST)], n_jobs=1).table().set_index("metric").value


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(PAIRS, {"C": [1]}),
        GridSearchCV(SVC(), {"decision_function_shape": ["ovo"]}),
        RFE(PAIRS, n_features_to_select=3),
        BaggingClassifier(make_pipeline(StandardScaler(), PAIRS), n_estimators=3, random_state=0),
        StackingClassifier([("logistic", LogisticRegression(max_iter=1000))], PAIRS),
        Tuned([PAIRS]),
    ],
    ids=["search", "set by the grid", "RFE", "bagging", "stacking", "Tuned"],
)
def test_margins_between_pairs_never_pose_as_those_of_classes(model):
    found = metrics_of(model, SPECIES)
    assert found["accuracy"] > 0.9
    assert found.get("roc_auc", 1) > 0.95


def test_a_margin_for_each_pair_of_two_classes_is_a_score():
    model = OneVsRestClassifier(PAIRS)
    margins = model.fit(X[TRAIN], SPECIES[TRAIN]).decision_function(X[TEST])
    want = np.mean([roc_auc_score(SPECIES[TEST] == label, margins[:, label]) for label in range(3)])
    assert metrics_of(model, SPECIES)["roc_auc"] == approx(want)


def raw(**settings):
    return XGBClassifier(objective="binary:logitraw", n_estimators=5, n_jobs=1, **settings)


SMALL = raw(learning_rate=0.01, base_score=0.5)


@pytest.mark.parametrize("booster", [raw(), SMALL], ids=["large margins", "margins from 0 to 1"])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        lambda model: make_pipeline(StandardScaler(), GridSearchCV(model, {}, cv=2)),
        lambda model: Tuned([model], "accuracy", cv=2),
        lambda model: VotingClassifier([("raw", model)], voting="soft"),
    ],
    ids=["bare", "search", "Tuned", "voting"],
)
def test_raw_margins_are_not_probabilities(wrap, booster):
    margins = booster.fit(X[TRAIN], Y[TRAIN]).predict(X[TEST], output_margin=True)
    assert (margins.min() > 0 and margins.max() < 1) == (booster is SMALL)
    found = metrics_of(wrap(booster), Y)
    assert found["roc_auc"] == approx(roc_auc_score(Y[TEST], margins), abs=0.01)
    assert not {"brier", "log_loss"} & set(found.index)


@pytest.mark.parametrize(
    "model", [CalibratedClassifierCV(raw()), StackingClassifier([("raw", raw())])], ids=["calibration", "stacking"]
)
def test_what_is_learnt_from_raw_margins_is_a_probability(model):
    want = brier_score_loss(Y[TEST], model.fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])[:, 1])
    assert evaluate(model, X, Y, cv=[(TRAIN, TEST)]).estimate("brier").value == approx(want)


def test_any_predict_proba_is_judged_by_what_it_gives():
    class Logits(LogisticRegression):
        def predict_proba(self, X):
            return np.outer(self.decision_function(X), [-1, 1])

    found = metrics_of(Logits(), Y)
    assert found["roc_auc"] == approx(cross_val_score(Logits(), X, Y, cv=[(TRAIN, TEST)], scoring="roc_auc")[0])
    assert "brier" not in found
