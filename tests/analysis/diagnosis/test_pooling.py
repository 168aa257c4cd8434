"""Pooling over segments, and leaving one out at a time."""

import numpy as np
import pandas as pd
import pytest
from fitting.spies import LOG, Spy
from scipy import special, stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from statsmodels.stats.meta_analysis import combine_effects

import heldout

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sites(sizes, seed=0):
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(sizes)), sizes)
    return site, 1 * (rng.random(len(site)) < special.expit(rng.normal(1.5, 0.5, len(sizes)))[site])


@pytest.mark.parametrize(("intervals", "tolerance"), [("published", 1e-5), ("auto", 0.01)])
def test_accuracy_is_pooled_as_statsmodels_pools_its_logits(intervals, tolerance):
    sizes = np.arange(4, 14) * 200
    site, right = sites(sizes)
    share = np.bincount(site, right) / sizes
    expected = combine_effects(special.logit(share), 1 / ((sizes - 1) * share * (1 - share)), use_t=True)
    pooled = heldout.score(np.ones(len(site), int), right, by=site, intervals=intervals).pooled("accuracy")
    assert (pooled.scale, pooled.n_segments, pooled.n) == ("logit", 10, sizes.sum())
    assert pooled.tau2 == pytest.approx(expected.tau2, abs=tolerance)
    found = special.logit([pooled.value, pooled.low, pooled.high])
    assert found == pytest.approx([expected.mean_effect_re, *expected.conf_int(use_t=True)[3]], abs=tolerance)
    margin = stats.t.ppf(0.975, 8) * np.sqrt(expected.tau2 + expected.var_hksj_re)
    assert special.logit(pooled.prediction_high) == pytest.approx(expected.mean_effect_re + margin, abs=5 * tolerance)


def test_scored_values_are_pooled_as_they_are():
    rng = np.random.default_rng(2)
    values = rng.normal(rng.normal(50, 2, (8, 1)), 5, (8, 400))
    expected = combine_effects(values.mean(axis=1), stats.sem(values, axis=1) ** 2)
    pooled = heldout.measure(values.ravel(), by=np.repeat(list("abcdefgh"), 400)).pooled("mean")
    assert (pooled.value, pooled.tau2) == pytest.approx((expected.mean_effect_re, expected.tau2), rel=1e-3)


def test_rmse_is_pooled_on_its_log():
    errors = np.random.default_rng(0).normal(size=(6, 4000)) * 2.0 ** np.arange(6)[:, None]
    pooled = heldout.score(
        np.zeros(24_000), errors.ravel(), by=np.repeat(np.arange(6), 4000), task="regression"
    ).pooled()
    logs = np.log(errors.std(axis=1))
    assert (pooled.value, pooled.tau2) == pytest.approx((np.exp(logs.mean()), logs.var(ddof=1)), rel=0.01)


def test_perfect_and_undefined_sites():
    site, right = sites([30] * 8)
    truth, right = np.where(site == 7, 0, 1), np.where(site == 0, 1, right)
    pooled = heldout.score(truth, right, by=site).pooled("recall")
    assert (pooled.n_segments, pooled.note) == (7, 'left out, as recall is undefined there: "7"')
    assert 0 < pooled.prediction_low <= pooled.low < pooled.value < pooled.high <= pooled.prediction_high < 1
    perfect = heldout.score(truth, truth, by=site).pooled("accuracy")
    assert (perfect.value, perfect.high) == (1, 1) and perfect.low < 1 and "no segment shows" in perfect.note
    with pytest.raises(heldout.InputError, match="two or more"):
        heldout.score(truth, right, by=site == 7).pooled("recall")


def test_a_site_is_tested_by_a_fit_that_saw_none_of_its_patients():
    rng, row = np.random.default_rng(0), np.arange(120)
    site, patient = row // 30, np.where(row == 119, 0, row // 3)  # one patient also went to the last site
    LOG.clear()
    X, y = np.column_stack([rng.normal(size=120), row]), rng.integers(2, size=120)
    result = heldout.evaluate(Spy(), X, y, by=site, groups=patient, cv="segments", n_jobs=1)
    seen = {site[tested[0]]: (spy.rows_, tested) for spy, tested in LOG}
    for at, (trained, tested) in seen.items():
        assert tested.tolist() == row[site == at].tolist()
        assert trained.tolist() == row[~np.isin(patient, patient[tested])].tolist()
    assert len(seen) == 4 and "groups" in result.estimate("accuracy", segment=1).method
    assert not [check for check in result.checks if "leak" in check.code]


def test_leaving_segments_out_needs_some():
    with pytest.raises(heldout.InputError, match="by="):
        heldout.evaluate("lda", np.eye(20), [0, 1] * 10, cv="segments")


def clinics():
    rng = np.random.default_rng(3)
    site, dose = np.repeat([1, 2, 3, 40], 50), rng.normal(size=200)
    return pd.DataFrame({"site": site, "dose": dose, "y": dose + np.minimum(site, 3) + rng.normal(size=200)})


@pytest.mark.parametrize("by", ["site", clinics().site])
def test_the_site_that_is_left_out_is_no_feature(by):
    rows = clinics()
    expected = cross_val_predict(LinearRegression(), rows[["dose"]], rows.y, groups=rows.site, cv=LeaveOneGroupOut())
    result = heldout.evaluate(LinearRegression(), rows, "y", by=by, cv="segments", independent=True)
    assert result.predictions.sort_values("row").y_pred.tolist() == pytest.approx(expected)
    assert '"site" is not a feature' in " ".join(str(result).split())


def test_a_column_that_is_cut_into_quartiles_or_picked_stays_a_feature():
    options = {"cv": "segments", "independent": True}
    assert "dose" in set(heldout.evaluate("ridge", clinics(), "y", by="dose", **options).importance().feature)
    picking = make_pipeline(make_column_transformer(("passthrough", ["site", "dose"])), LinearRegression())
    assert "site" in set(heldout.evaluate(picking, clinics(), "y", by="site", **options).importance().feature)
