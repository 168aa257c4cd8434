"""Agreement with R's rms, pROC and epiR. fixtures/clinical.R has the calls that gave these answers."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression

import heldout

R = json.loads((Path(__file__).parent / "fixtures" / "clinical.json").read_text())
X, Y, RISK = (np.array(R[name]) for name in ("x", "y", "risk"))


@pytest.mark.parametrize("score", ["risk", "points"])
@pytest.mark.parametrize("metric", ["recall_at_specificity", "specificity_at_recall"])
def test_points_on_the_roc_curve_are_procs_with_and_without_ties(score, metric):
    result = heldout.score(Y, y_score=R[score])
    assert [result.estimate(f"{metric}_{rate}").value for rate in R["rates"]] == approx(R["pROC"][score][metric])


@pytest.mark.parametrize("metric", ["lr_positive", "lr_negative"])
def test_published_likelihood_ratios_are_epirs(metric):
    found = heldout.score(Y, y_score=RISK, intervals="published").estimate(metric)
    assert [found.value, found.low, found.high] == approx(R["epiR"][metric], rel=1e-6)
    assert "Simel" in found.method


def test_published_predictive_values_are_bayes_rule_on_epirs_ratios():
    result, odds = heldout.score(Y, y_score=RISK, intervals="published"), 0.05 / 0.95
    ppv, npv = (result.estimate(name, prevalence=0.05) for name in ("ppv", "npv"))
    assert [ppv.value, ppv.low, ppv.high] == approx([1 - 1 / (1 + odds * lr) for lr in R["epiR"]["lr_positive"]])
    assert [npv.value, npv.high, npv.low] == approx([1 / (1 + odds * lr) for lr in R["epiR"]["lr_negative"]])


def test_calibration_is_that_of_rms():
    result = heldout.score(Y, y_score=RISK)
    assert {name: result.estimate(name).value for name in R["rms"]["val.prob"]} == approx(
        R["rms"]["val.prob"], rel=1e-5
    )
    assert result.estimate("roc_auc").value == approx(R["auc"])  # pROC's, as val.prob rounds the risks for its own
    ici = result.estimate("ici").value
    assert ici == approx(R["rms"]["ici"], rel=1e-6)
    assert ici == approx(R["rms"]["ici_by_default"], abs=5e-4)  # its knots lie between two rows
    assert ici == approx(R["rms"]["Eavg"], abs=0.01)  # by lowess


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize(
    ("kind", "model", "target"),
    [("logistic", LogisticRegression(C=np.inf, tol=1e-10), "y"), ("linear", LinearRegression(), "amount")],
)
def test_harrells_bootstrap_is_validate_of_rms(kind, model, target, shortcuts):
    plan = heldout.Bootstrap(rule="optimism", resamples=R["resamples"])
    result = heldout.evaluate(model, X, R[target], cv=plan, shortcuts=shortcuts, independent=True)
    assert {name: result.estimate(name).value for name in R["rms"][kind]} == approx(R["rms"][kind], rel=1e-4)
