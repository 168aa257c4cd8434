"""`intervals="published"`. R's values are from clubSandwich 0.5.8 and survey 4.1.1."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from inference.worked import AMOUNTS, ERRORS, FORECAST, RIVAL, SCORES, N, Y, Z, around, delong
from pytest import approx
from scipy import optimize, special, stats
from sklearn.metrics import balanced_accuracy_score, matthews_corrcoef
from statsmodels.stats.proportion import proportion_confint

import heldout

ROW = np.arange(N)
UNEQUAL = np.repeat(np.arange(1, 7), [20, 2, 3, 5, 4, 6])
X = np.column_stack([SCORES, RIVAL])


def published(*arguments, **options):
    return heldout.score(*arguments, intervals="published", **options)


def ends(estimate):
    return [estimate.low, estimate.high]


def test_a_proportion_has_wilsons_interval_even_with_one_miss():
    found = heldout.from_confusion([[20, 1], [0, 19]], intervals="published").estimate("accuracy")
    assert ends(found) == approx(proportion_confint(39, 40, method="wilson"))
    assert found.method == "Wilson (Wilson, 1927)"


def test_the_auc_has_delongs_variance_on_the_logit_scale():
    (auc,), variance = delong(Y, SCORES)
    want = special.expit(around(special.logit(auc), Z * variance**0.5 / (auc * (1 - auc))))
    assert ends(published(Y, y_score=SCORES).estimate("roc_auc")) == approx(want)


def test_a_mean_loss_has_halls_transformation():
    skewness, error = stats.skew(ERRORS), stats.sem(ERRORS)

    def transformed(mean):
        s = (ERRORS.mean() - mean) / error / np.sqrt(N)
        return np.sqrt(N) * (s + skewness * s**2 / 3 + skewness**2 * s**3 / 27 + skewness / (6 * N))

    want = [optimize.brentq(lambda mean, t=t: transformed(mean) - t, -9, 9) for t in stats.t.ppf([0.975, 0.025], N - 1)]
    assert ends(published(AMOUNTS, FORECAST).estimate("mae")) == approx(want)


def test_other_metrics_have_the_bca_bootstrap():
    truth, labels = np.tile(Y, 5), np.tile(1 * (SCORES >= 0.5), 5)

    def mcc(truth, labels, axis):
        return np.mean(stats.zscore(truth, axis) * stats.zscore(labels, axis), axis)

    want = stats.bootstrap((truth, labels), mcc, paired=True, n_resamples=4000, random_state=0).confidence_interval
    found = published(truth, labels).estimate("mcc")
    assert [found.value, *ends(found)] == approx([matthews_corrcoef(truth, labels), *want], abs=0.015)


def test_unequal_groups_equal_clubsandwich():
    errors = ROW * 7 % 11 + 2.0 * (UNEQUAL % 3)
    result = published(np.zeros(N), {"a": errors, "b": 4.0 + ROW % 5}, groups=UNEQUAL, task="regression")
    assert ends(result.estimate("mae", "a")) == approx([5.542832564, 8.257167436])
    assert result.compare("a", "b", "mae").p_value == approx(0.1871293213)


@pytest.mark.parametrize(
    ("is_right", "design", "want"),
    [
        (ROW * 7 % 11 + UNEQUAL > 5, {"sample_weight": 1 + ROW % 4}, [0.5602860411, 0.875307644]),
        (ROW * 7 % 11 + ROW // 5 > 6, {"groups": ROW // 5}, [0.4248712162, 0.8682534256]),
    ],
)
def test_proportions_with_weights_or_groups_equal_svyciprop(is_right, design, want):
    assert ends(published(Y, np.where(is_right, Y, 1 - Y), **design).estimate("accuracy")) == approx(want)


def test_losses_are_compared_by_paired_t():
    want = stats.ttest_rel(ERRORS, np.abs(AMOUNTS))
    found = published(AMOUNTS, {"a": FORECAST, "b": np.zeros(N)}).compare("a", "b", "mae")
    assert [*ends(found.difference), found.p_value] == approx([*want.confidence_interval(), want.pvalue])


def test_folds_give_the_corrected_t_in_each_segment():
    result = published(AMOUNTS, FORECAST, folds=ROW % 5, by=ROW // 20, metrics="rmse")
    by_fold = np.sqrt(np.mean(ERRORS.reshape(2, 4, 5) ** 2, axis=1))
    half = stats.t.ppf(0.975, 4) * np.sqrt(by_fold.var(axis=1, ddof=1) * (1 / 5 + 1 / 4))
    want = by_fold.mean(axis=1)[:, None] + np.outer(half, [0, -1, 1])
    assert result.table("segment")[["value", "low", "high"]].to_numpy() == approx(want.clip(min=0))
    assert ends(result.estimate("rmse", segment=1)) == approx(want[1, 1:].clip(min=0))


def test_a_metric_that_a_fold_lacks_keeps_its_pooled_value_and_says_why():
    found = published(np.sort(Y), Y, folds=ROW // 10).estimate("recall")
    assert [found.value, found.low] == approx([Y[25:].mean(), np.nan], nan_ok=True)
    assert "needs a value, and every class, in each fold" in found.note


def test_an_average_over_classes_that_some_folds_lack_is_pooled_and_the_paragraph_says_so():
    truth = np.where(ROW < 2, 2, Y)
    result = published(truth, np.where(ROW % 3, truth, 0), folds=ROW % 4, metrics=["accuracy", "balanced_accuracy"])
    found = result.estimate("balanced_accuracy")
    want = balanced_accuracy_score(truth, np.where(ROW % 3, truth, 0))
    assert [found.value, found.low] == approx([want, np.nan], nan_ok=True)
    assert "for accuracy. Those values are means over the folds." in result.methods()
    assert "no published interval for balanced accuracy" in result.methods()


def test_a_perfect_score_without_variation_has_no_interval_and_says_why():
    result = published(Y, y_score={"a": SCORES + Y, "b": RIVAL + Y}, sample_weight=1.1**ROW)
    for found in (result.estimate("average_precision", "a"), result.compare("a", "b", "roc_auc").difference):
        assert np.isnan(found.low)
        assert "no variation" in found.note


def test_the_paragraph_counts_the_blocks_of_time():
    assert "cut into 4 blocks" in published(AMOUNTS, FORECAST, time=ROW // 10).methods()


@pytest.mark.parametrize(
    "result",
    [
        lambda: heldout.evaluate(["lda", "knn"], X, Y, cv=heldout.Bootstrap(10), intervals="published"),
        lambda: heldout.evaluate(["lda", "knn"], X, Y, cv="loo", intervals="published"),
        lambda: published(Y, y_score={"a": SCORES, "b": RIVAL}, groups=ROW % 8, time=ROW),
        lambda: published(Y, y_score={"a": SCORES, "b": RIVAL}, groups=ROW % 8, folds=ROW % 5),
        lambda: published(Y, y_score={"a": SCORES, "b": RIVAL}, folds=UNEQUAL),
    ],
    ids=["bootstrap", "loo", "groups and time", "split groups", "unequal folds"],
)
def test_where_none_fits_it_says_so(result):
    result = result()
    assert result.table().low.isna().all()
    assert result.comparisons().verdict.eq("inconclusive").all()
    assert "no published method fits" in result.estimate("accuracy", result.models[0]).note
    assert "No published method fits" in result.methods()
    assert "could not be tested against" in " ".join(str(result).split())


@pytest.mark.parametrize("design", [{}, {"groups": ROW % 8}, {"time": ROW}, {"folds": Y.argsort().argsort() % 4}])
def test_the_whole_result_cites_its_methods_and_survives_saving(design, tmp_path):
    published(Y, y_score={"a": SCORES, "b": RIVAL}, **design).save(tmp_path / "saved")
    result = heldout.load(tmp_path / "saved")
    paragraph, references = result.methods().split("References:")
    for method in {*result.table().method, *result.comparisons().method}:
        assert method in paragraph
        assert all(citation in references for citation in method[method.rindex(" (") + 2 : -1].split("; "))
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert not any(text in page for text in ("heldout's own", "heldout&#x27;s own"))
    assert not re.search("ROC curve[^<]*Shaded", page)
    assert result.curve("roc").tpr_low.isna().all()


@pytest.mark.parametrize(("method", "cited"), [("nested", "Nadeau"), ("holdout", "DeLong"), ("bbc", "Tsamardinos")])
def test_a_selection_cites_its_interval(method, cited):
    truth, features = np.tile(Y, 3), np.tile(X, (3, 1)) + np.random.default_rng(0).normal(0, 0.3, (3 * N, 2))
    found = heldout.select(["lda", "knn"], features, truth, method=method, cv=4, intervals="published")
    assert cited in found.estimate.method
    assert cited in found.methods().split("References:")[1]


def test_the_command_line_and_the_gate_take_it(cli):
    pd.DataFrame({"y": [0, 1] * 20, "p": [0, 1] * 19 + [1, 1]}).to_csv("new.csv", index=False)
    code, output, _ = cli(
        "gate new.csv --target y --pred p --require 'accuracy>=0.8' --intervals published --format json"
    )
    data = json.loads(output)
    assert (code, data["intervals"]) == (0, "published")
    assert data["conditions"][0]["high"] == approx(proportion_confint(39, 40, method="wilson")[1])


def test_an_unknown_kind_is_refused():
    with pytest.raises(heldout.InputError, match="published"):
        heldout.score(Y, Y, intervals="publish")
