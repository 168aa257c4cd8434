"""Harrell's bootstrap against a plain loop, and its refusal of models that memorise."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import heldout
from heldout import Bootstrap, InputError
from heldout.cli.main import main

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 5))
Y = 1 * (RNG.random(150) < special.expit(X[:, 0] + X[:, 1] - 0.5))
DRAWS = RNG.integers(150, size=(30, 150))
PLAN = Bootstrap(rule="optimism", resamples=DRAWS)
LDA = LinearDiscriminantAnalysis()


def evaluated(model, y=Y, **options):
    return heldout.evaluate(model, X, y, **{"cv": PLAN, "independent": True, "n_jobs": 1} | options)


def by_a_loop(model, measure, among=None):
    def value(train, rows):
        rows = rows if among is None else rows[among[rows]]
        return measure(Y[rows], clone(model).fit(X[train], Y[train]).predict_proba(X[rows])[:, 1])

    everyone = np.arange(150)
    return value(everyone, everyone) - np.mean([value(rows, rows) - value(rows, everyone) for rows in DRAWS])


@pytest.mark.parametrize("model", [LDA, GaussianNB(), KNeighborsClassifier(25)], ids=lambda one: type(one).__name__)
def test_every_kind_of_metric_is_corrected_as_a_loop_does(model):
    result = evaluated(model, threshold=0.3)
    measures = {
        "roc_auc": sk.roc_auc_score,
        "log_loss": sk.log_loss,
        "f1": lambda truth, risk: sk.f1_score(truth, risk >= 0.3),
        sk.average_precision_score: sk.average_precision_score,
    }
    for metric, measure in measures.items():
        found = result.estimate(metric, n_resamples=50)
        assert found.value == approx(by_a_loop(model, measure))
        assert found.low < found.value < found.high
        assert "apparent" in found.note


def test_segments_classes_and_ratios_are_corrected_too():
    is_high = X[:, 2] > 0
    result = evaluated(LDA, by=np.where(is_high, "high", "low"))
    wanted = by_a_loop(LDA, sk.brier_score_loss, is_high)
    assert result.estimate("brier", segment="high").value == approx(wanted)
    assert result.table("segment").set_index(["metric", "segment"]).value["brier", "high"] == approx(wanted)
    recall, specificity = (by_a_loop(LDA, lambda y, risk, c=c: np.mean((risk[y == c] > 0.5) == c)) for c in (1, 0))
    assert result.estimate("recall", label=0).value == approx(specificity)
    assert result.estimate("lr_positive").value == approx(recall / (1 - specificity))


def test_saving_and_published_methods_keep_the_value(tmp_path):
    result = evaluated(LDA, metrics="clinical")
    result.save(tmp_path / "result.heldout")
    pd.testing.assert_frame_equal(heldout.load(tmp_path / "result.heldout").table(), result.table())
    published = evaluated(LDA, metrics="clinical", intervals="published")
    assert list(published.table().value) == approx(list(result.table().value))
    for text in (result.methods(), published.methods()):
        assert "Harrell" in text
        assert "Tibshirani" not in text


def test_a_choice_among_one_is_that_models_value():
    chosen = heldout.select([LDA], X, Y, cv=PLAN, independent=True)
    assert chosen.estimate.value == approx(by_a_loop(LDA, sk.roc_auc_score))


def test_a_threshold_rule_sees_no_row_that_its_fit_has_seen():
    plans = PLAN, Bootstrap(rule="oob", resamples=DRAWS)
    corrected, out_of_bag = (evaluated(LDA, cv=plan, threshold="youden") for plan in plans)
    pd.testing.assert_frame_equal(corrected.predictions, out_of_bag.predictions)


def test_a_fitted_model_has_no_optimism():
    model = clone(LDA).fit(X[::-1] + 1, Y)
    wanted = sk.roc_auc_score(Y, model.predict_proba(X)[:, 1])
    assert evaluated(heldout.Fitted(model)).estimate("roc_auc").value == approx(wanted)


class Notebook(ClassifierMixin, BaseEstimator):
    """Looks rows up, and guesses the first class for new ones."""

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), dict(zip(X[:, 0], y, strict=True))
        return self

    def predict(self, X):
        return np.array([self.seen_.get(key, 0) for key in X[:, 0]])


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(10),
        make_pipeline(StandardScaler(), KNeighborsClassifier(1)),
        KNeighborsClassifier(15, weights="distance"),
        DecisionTreeClassifier(),
        GradientBoostingClassifier(n_estimators=15, learning_rate=1, max_depth=4),
        SVC(gamma=5, C=100),
        Notebook(),
        "tree",
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_that_memorises_is_refused(model):
    with pytest.raises(InputError, match=r'"greedy" memorises its training rows.*cv="5x10"'):
        evaluated({"plain": LDA, "greedy": model})


def test_a_forest_of_numbers_is_refused():
    with pytest.raises(InputError, match="memorises its training rows: its MAE is"):
        evaluated(RandomForestRegressor(10), X[:, 0] + X[::-1, 1])


def test_models_that_cannot_memorise_are_not_refused():
    assert len(evaluated([LogisticRegression(), DecisionTreeClassifier(max_depth=1), "baseline"]).models) == 3
    assert evaluated(LinearRegression(), X @ np.arange(5.0)).estimate("r2").value == approx(1)


def test_the_command_line_has_the_rule(tmp_path, capsys):
    pd.DataFrame(X, columns=list("abcde")).assign(ill=Y).to_csv(path := tmp_path / "rows.csv", index=False)
    command = f"evaluate {path} --target ill --bootstrap-rule optimism --repeats 20 --independent --model".split()
    assert main([*command, "lda"]) == 0
    assert "optimism-corrected bootstrap" in capsys.readouterr().out.lower()
    assert main([*command, "tree"]) != 0
    assert "memorises" in capsys.readouterr().err


def test_the_decision_curve_and_the_matrix_are_corrected_as_the_table_is():
    def benefit(truth, risk):
        return np.mean((risk >= 0.3) * (truth - (1 - truth) * 3 / 7))

    result = evaluated(LDA, threshold=0.3)
    point = result.curve("net_benefit").query("abs(threshold - 0.3) < 1e-9").iloc[0]
    assert point.low < point.net_benefit == approx(by_a_loop(LDA, benefit))
    assert point.high > point.net_benefit
    found = by_a_loop(LDA, lambda truth, risk: sk.recall_score(truth, risk >= 0.3)) * Y.sum()
    assert re.search(rf"^1 +{round(Y.sum() - found)} +{round(found)} ", str(result), re.MULTILINE)


def test_the_calibration_curve_is_corrected_and_captions_say_which_curves_are(tmp_path):
    rng = np.random.default_rng(1)
    noise, rare = rng.normal(size=(150, 2)), 1 * (np.arange(150) < 7)  # so few that the curve is a straight line
    model = LogisticRegression(C=0.1)
    result = heldout.evaluate(model, noise + rare[:, None] / 2, rare, cv=PLAN, independent=True, n_jobs=1)
    curve, features = result.curve("smooth_calibration"), noise + rare[:, None] / 2

    def heights(train, rows):
        logit = clone(model).fit(features[train], rare[train]).decision_function(features[rows])
        line = LogisticRegression(C=np.inf, tol=1e-10, max_iter=10_000).fit(logit[:, None], rare[rows])
        return line.predict_proba(special.logit(curve.predicted.to_numpy())[:, None])[:, 1]

    everyone = np.arange(150)
    gains = np.mean([heights(rows, rows) - heights(rows, everyone) for rows in DRAWS], axis=0)
    assert list(curve.observed) == approx(list((heights(everyone, everyone) - gains).clip(0, 1)), abs=1e-3)
    result.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Calibration, corrected for optimism." in page
    assert "ROC curve, from the out-of-bag rows alone." in page


@pytest.mark.parametrize("rule", ["optimism", ".632+"])
def test_the_noise_of_resampled_fits_is_not_called_miscalibration(rule):
    codes_if_calibrated = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        features = rng.standard_t(3, size=(150, 9))
        truth = 1 * (rng.random(150) < special.expit(0.6 * features[:, 0] - 0.8))
        result = heldout.evaluate("logistic", features, truth, cv=Bootstrap(40, rule), independent=True, n_jobs=1)
        slope, intercept = result.estimate("calibration_slope"), result.estimate("calibration_intercept")
        if slope.high >= 1 and intercept.low <= 0 <= intercept.high:
            codes_if_calibrated.append([check.code for check in result.checks])
    assert codes_if_calibrated
    assert all("miscalibrated" not in codes for codes in codes_if_calibrated)
