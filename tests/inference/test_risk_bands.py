"""The smooth calibration curve, the histogram of risks and the band of the decision curve."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import special

import heldout
from heldout.analysis.curves import risk_histogram

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def cohort(n, centre=-1.0, true_log_odds=lambda x: x):
    rng = np.random.default_rng(n)
    log_odds = rng.normal(centre, 1.2, n)
    return 1 * (rng.random(n) < special.expit(true_log_odds(log_odds))), special.expit(log_odds)


def widths(result, kind):
    curve = result.curve(kind)
    return (curve.high - curve.low).to_numpy()


def test_few_positives_give_a_logistic_regression_with_walds_band():
    truth, risk = cohort(300, -5)
    curve = heldout.score(truth, y_score=risk).curve("smooth_calibration")
    fit = sm.GLM(truth, sm.add_constant(special.logit(risk)), family=sm.families.Binomial()).fit(tol=1e-12)
    wanted = fit.get_prediction(sm.add_constant(special.logit(curve.predicted.to_numpy()))).summary_frame()
    assert curve[["observed", "low", "high"]].to_numpy() == approx(wanted.drop(columns="mean_se").to_numpy(), rel=1e-4)
    assert risk.min() <= curve.predicted.min() < curve.predicted.max() <= risk.max()


def test_many_rows_show_a_bend():
    truth, risk = cohort(200_000, true_log_odds=lambda x: x + np.sin(2 * x))
    curve = heldout.score(truth, y_score=risk).curve("smooth_calibration").query("0.05 < predicted < 0.8")
    log_odds = special.logit(curve.predicted)
    assert list(curve.observed) == approx(list(special.expit(log_odds + np.sin(2 * log_odds))), abs=0.015)


@pytest.mark.parametrize("kind", ["smooth_calibration", "net_benefit"])
def test_bands_allow_for_groups_and_weights(kind):
    truth, risk = cohort(800)  # twice as many rows get no further knot
    plain, rows = widths(heldout.score(truth, y_score=risk), kind), np.repeat(np.arange(800), 2)
    grouped = widths(heldout.score(truth[rows], y_score=risk[rows], groups=rows), kind)
    assert np.median(grouped / plain) == approx(1, abs=0.1)
    weighted = widths(heldout.score(truth, y_score=risk, sample_weight=np.tile([100, 900], 400)), kind)
    assert np.median(weighted / plain) == approx(np.sqrt(41) / 5, rel=0.1)  # Kish's


def test_repeats_add_no_rows():
    truth, risk = cohort(400)
    result = heldout.evaluate("lda", special.logit(risk)[:, None], truth, cv="5x5", independent=True)
    once = heldout.score(truth, y_score=risk)
    assert np.median(widths(result, "net_benefit") / widths(once, "net_benefit")) == approx(1.1, abs=0.15)
    assert np.median(widths(result, "smooth_calibration")) > 0.9 * np.median(widths(once, "smooth_calibration"))
    assert risk_histogram(result.study, "lda", 1)["positives"].sum() == approx(truth.sum())


def test_partitions_have_bands_unless_rows_are_grouped(tmp_path):
    truth, risk = cohort(500)
    table = pd.DataFrame({"ill": truth, "risk": risk, "ward": np.arange(500) // 10})
    for at, part in enumerate((table[:200], table[200:])):
        part.to_parquet(tmp_path / f"{at}.parquet")
    options = {"y_score": "risk", "data": str(tmp_path / "*.parquet"), "independent": True}
    for kind in ("smooth_calibration", "net_benefit"):
        assert widths(heldout.score("ill", **options), kind) == approx(widths(heldout.score(truth, y_score=risk), kind))
        assert np.isnan(widths(heldout.score("ill", groups="ward", **options), kind)).all()


@pytest.mark.parametrize("centre", [-7, -1, 4])
def test_the_histogram_spans_the_risks(centre):
    truth, risk = cohort(5000, centre)
    found = risk_histogram(heldout.score(truth, y_score=risk).study, "model", 1)
    edges = found["edges"]
    assert edges[0] <= risk.min() < edges[1] < edges[-2] < risk.max() <= edges[-1]
    assert 20 <= len(edges) <= 52
    assert found["positives"] == approx(np.histogram(risk[truth == 1], edges)[0])
    assert found["negatives"] == approx(np.histogram(risk[truth == 0], edges)[0])


@pytest.mark.parametrize("risk", [[0.3] * 4, [1.0, 1, 0, 0], [0.0] * 4, [0.9, 0.8, 0.2, 0.1]])
def test_constant_and_perfect_risks_have_a_curve(risk):
    curve = heldout.score([1, 1, 0, 0], y_score=risk).curve("smooth_calibration")
    assert ((curve.low <= curve.observed) & (curve.observed <= curve.high)).all()
    assert (curve.high - curve.low).min() > 0.5
