"""The metrics of clinical papers: their names, their edge cases and their intervals."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

import heldout
from heldout import InputError
from heldout.cli.main import main
from heldout.metrics.names import named_metric

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG = np.random.default_rng(0)
RISK = special.expit(RNG.normal(-1, 1.5, 600))
OTHER = special.expit(special.logit(RISK) + RNG.normal(size=600))
Y = 1 * (RNG.random(600) < RISK)
TABLE = pd.DataFrame({"ill": Y, "a": RISK, "b": OTHER, "ward": np.arange(600) // 20, "weight": RNG.uniform(1, 3, 600)})
NEW = ["lr_positive", "lr_negative", "kappa_linear", "recall_at_specificity_0.9", "specificity_at_sensitivity_0.9"]
NEW += ["net_benefit_0.1", "oe_ratio", "ici", "ppv_at_prevalence_0.00001", "cost(fn=5,fp=1)_at_prevalence_0.1"]
OF_RISKS = ["roc_auc", "calibration_slope", "calibration_intercept", "oe_ratio", "ici", "brier"]
OF_LABELS = ["sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative"]


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


def shown(result):
    return list(result.table().metric.unique())


def scored(data=TABLE, **options):
    return heldout.score("ill", y_score={"a": "a", "b": "b"}, data=data, **{"independent": True} | options)


def test_a_ratios_interval_is_donner_and_zous_from_wilsons():
    found = heldout.from_confusion([[80, 20], [10, 40]]).estimate("lr_positive")
    (top_low, top_high), (low, high) = (
        proportion_confint(40, 50, method="wilson"),
        proportion_confint(20, 100, method="wilson"),
    )
    top, bottom = 0.8, 0.2
    least = top * bottom - math.sqrt((top * bottom) ** 2 - top_low * high * (2 * top - top_low) * (2 * bottom - high))
    most = top * bottom + math.sqrt((top * bottom) ** 2 - top_high * low * (2 * top - top_high) * (2 * bottom - low))
    assert ends(found) == approx((4, least / (high * (2 * bottom - high)), most / (low * (2 * bottom - low))), rel=1e-4)


def test_no_false_positive_gives_an_infinite_ratio_with_a_lower_end(tmp_path):
    truth = [1] * 40 + [0] * 60
    models = {"strict": [1] * 30 + [0] * 70, "also": [1] * 20 + [0] * 80, "lax": [1] * 50 + [0] * 50}
    result = heldout.score(truth, models, metrics=["lr_positive", "ppv_at_prevalence_0.05"])
    found = result.estimate("lr_positive", "strict")
    assert found.value == found.high == math.inf
    assert 0.6 / proportion_confint(0, 60, method="wilson")[1] < found.low < 0.75 / 0.06
    for rival in ("also", "lax"):
        assert result.compare("strict", rival).verdict == "inconclusive"
    assert "inf" in str(result)
    result.report(tmp_path / "result.json")
    json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    result.report(tmp_path / "result.html")


def test_a_ratio_under_repeats_is_that_of_the_mean_rates():
    result = heldout.evaluate("lda", TABLE[["b"]][:80], Y[:80], cv="3x5", independent=True)
    recall, specificity, ratio = (result.estimate(name).value for name in ("recall", "specificity", "lr_positive"))
    assert ratio == approx(recall / (1 - specificity))


def test_predictive_values_follow_bayes_rule():
    result = heldout.from_confusion([[90, 10], [20, 80]])
    assert result.estimate("ppv", prevalence=0.05).value == approx(0.04 / (0.04 + 0.095))
    assert result.estimate("npv", prevalence=0.05).value == approx(0.855 / (0.855 + 0.01))
    assert result.estimate("accuracy", prevalence=0.05).value == approx(0.895)
    assert result.estimate("recall", prevalence=0.05) == result.estimate("recall")
    assert result.estimate("ppv", label=0, prevalence=0.95).value == approx(0.855 / (0.855 + 0.01))


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("ppv", {"prevalence": 5}, "between 0 and 1, such as 0.05"),
        ("brier", {"prevalence": 0.1}, "cannot be moved to another prevalence"),
        ("average_precision", {"prevalence": 0.1}, "cannot be moved to another prevalence"),
        ("ppv_at_prevalence_0.1", {"prevalence": 0.2}, "states a prevalence already"),
        ("net_benefit", {}, 'as in "net_benefit_0.1"'),
        ("recall_at_specificity_90", {}, "between 0 and 1, such as 0.9"),
        ("lr_positive_macro", {}, "has no .macro. average"),
        ("clinical", {}, "stands for several metrics"),
    ],
)
def test_what_cannot_be_meant_is_refused(metric, options, message):
    with pytest.raises(InputError, match=message):
        scored().estimate(metric, "a", **options)


@pytest.mark.parametrize(
    "metric",
    ["lr_positive", "ppv_at_prevalence_0.1", "oe_ratio", "ici", "net_benefit_0.2", "recall_at_specificity_0.9"],
)
def test_beyond_two_classes_one_stands_against_the_rest(metric):
    scores = special.softmax(np.random.default_rng(1).normal(size=(300, 3)), axis=1)
    truth = (np.random.default_rng(2).random((300, 1)) > scores.cumsum(axis=1)).sum(axis=1)
    result = heldout.score(truth, y_score=scores)
    with pytest.raises(InputError, match="it is for two classes, and there are 3"):
        result.estimate(metric)
    alone = heldout.score(truth == 2, scores.argmax(axis=1) == 2, y_score=scores[:, 2])
    assert ends(result.estimate(metric, label=2)) == approx(ends(alone.estimate(metric)))


def test_the_variance_of_a_weighted_kappa_is_fleiss_cohen_and_everitts():
    matrix = np.array([[50, 12, 3], [9, 30, 10], [2, 8, 25]])
    study = heldout.from_confusion(matrix).study
    for weights in ("linear", "quadratic"):
        stat = study.linearize(named_metric(f"kappa_{weights}"), "model")
        assert stat.variance[0] == approx(cohens_kappa(matrix, wt=weights).var_kappa)


@pytest.mark.parametrize("metric", ["recall_at_specificity_0.9", "specificity_at_recall_0.9"])
def test_the_variance_of_a_point_on_the_roc_curve_counts_the_threshold(metric):
    n, shift, cut = 20_000, 1.5, stats.norm.ppf(0.9)
    truth = np.arange(2 * n) % 2
    study = heldout.score(truth, y_score=np.random.default_rng(0).normal(size=2 * n) + shift * truth).study
    height, slope = stats.norm.sf(cut - shift), stats.norm.pdf(cut - shift) / stats.norm.pdf(cut)
    binormal = (height * (1 - height) + slope**2 * 0.09) / n
    assert study.linearize(named_metric(metric), "model").variance[0] == approx(binormal, rel=0.2)


def test_few_positives_cannot_show_where_a_high_recall_lies():
    truth = np.arange(500) < 10  # all ten lie above a threshold of recall 0.9 in 35% of samples
    assert heldout.score(truth, y_score=-np.arange(500)).estimate("specificity_at_recall_0.9").low == 0


def test_one_risk_for_all_gives_wilsons_interval():
    result, (low, high) = (
        heldout.score(np.arange(200) < 14, y_score=np.full(200, 0.1)),
        proportion_confint(14, 200, method="wilson"),
    )
    assert ends(result.estimate("net_benefit_0.1")) == approx([p - (1 - p) / 9 for p in (0.07, low, high)])
    assert ends(result.estimate("oe_ratio")) == approx((0.7, low / 0.1, high / 0.1), rel=0.02)


def test_no_positive_leaves_room_for_about_four():
    found = heldout.score(np.zeros(500, int), y_score=np.full(500, 0.01)).estimate("oe_ratio")
    assert ends(found) == approx((0, 0, 1.96**2 / 5), abs=1e-3)


def test_the_pinball_loss_at_the_median_is_half_the_mae():
    result = heldout.score(RISK, OTHER)
    assert ends(result.estimate("pinball_0.5")) == approx(np.divide(ends(result.estimate("mae")), 2))


def test_a_quantile_model_is_held_against_the_constant_quantile():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    result = heldout.score(x + 2 * noise, x + 2 * stats.norm.ppf(0.95), metrics="pinball_0.95")
    assert "no-better-than-baseline" not in [check.code for check in result.checks]


@pytest.mark.parametrize("metric", NEW)
def test_a_metric_survives_saving_and_pickling(metric, tmp_path):
    result = scored(metrics=[metric], groups="ward")
    result.save(tmp_path / "result.heldout")
    for copy in (heldout.load(tmp_path / "result.heldout"), pickle.loads(pickle.dumps(result))):
        pd.testing.assert_frame_equal(copy.table(), result.table())
    assert 10 < len(result.study.lead.meaning) <= 52
    assert result.study.lead.title


@pytest.mark.parametrize("metric", NEW)
@pytest.mark.parametrize("design", [{}, {"groups": "ward", "sample_weight": "weight"}], ids=["plain", "clustered"])
def test_partitions_and_published_methods_give_intervals_and_tests(metric, design, tmp_path):
    for at, part in enumerate((TABLE[:250], TABLE[250:])):
        part.to_parquet(tmp_path / f"part-{at}.parquet")
    whole, parted = (scored(data, metrics=[metric], **design) for data in (TABLE, str(tmp_path / "part-*.parquet")))
    assert ends(parted.estimate(metric, "a")) == approx(ends(whole.estimate(metric, "a")), rel=1e-5)
    assert parted.compare("a", "b").p_value == approx(whole.compare("a", "b").p_value, rel=1e-4)
    published = scored(metrics=[metric], intervals="published", **design)
    found = published.estimate(metric, "a")
    if metric == "ici":
        assert "no published method fits" in found.note
    else:
        assert found.low < found.value < found.high
        assert 0 < published.compare("a", "b").p_value <= 1


@pytest.mark.parametrize("metric", NEW)
def test_copies_of_a_row_in_one_group_add_nothing(metric):
    alone = scored().estimate(metric, "a")
    copied = scored(TABLE.assign(ward=range(600)).loc[np.repeat(range(600), 5)], groups="ward").estimate(metric, "a")
    assert copied.high - copied.low == approx(alone.high - alone.low, rel=0.2)


def test_the_preset_keeps_to_what_the_predictions_allow():
    assert shown(heldout.score(Y, y_score=RISK, metrics="clinical")) == OF_RISKS + OF_LABELS
    assert shown(heldout.score(Y, RISK > 0.5, metrics="clinical")) == ["balanced_accuracy", *OF_LABELS]
    assert shown(heldout.score(Y, y_score=RISK + 5, metrics=["clinical", "partial_auc"])) == ["roc_auc", "partial_auc"]
    assert shown(heldout.score(RISK, OTHER, metrics="clinical")) == ["rmse", "mae", "r2"]


def test_the_preset_has_the_net_benefit_at_a_stated_threshold():
    result = heldout.score(Y, y_score=RISK, threshold=0.2, metrics="clinical")
    assert shown(result) == [*OF_RISKS, *OF_LABELS, "net_benefit_0.2"]


def test_fitting_and_choosing_take_the_preset():
    options = {"cv": 3, "metrics": "clinical", "independent": True}
    assert shown(heldout.evaluate("lda", TABLE[["a"]], Y, **options)) == OF_RISKS + OF_LABELS
    assert heldout.select(["baseline", "lda"], TABLE[["a"]], Y, **options).chosen == "lda"


def test_the_command_line_takes_the_preset_and_a_prevalence(tmp_path, capsys):
    TABLE[["ill", "a"]].to_csv(path := tmp_path / "risks.csv", index=False)
    common, out = [str(path), "--target", "ill", "--score", "a", "--prevalence", "5%"], tmp_path / "out.heldout"

    def metrics(*arguments):
        assert main(["score", *arguments, "--save", str(out)]) == 0
        return shown(heldout.load(out))

    moved = ["ppv_at_prevalence_0.05", "npv_at_prevalence_0.05"]
    assert metrics(*common, "--metrics", "clinical") == OF_RISKS + OF_LABELS + moved
    assert metrics(*common, "--metric", "f1,recall") == ["f1_at_prevalence_0.05", "recall"]
    assert metrics(*common)[:2] + metrics(*common)[-2:] == ["roc_auc", "accuracy", *moved]
    (counts := tmp_path / "counts.csv").write_text("truth,no,yes\nno,90,10\nyes,20,80\n")
    assert metrics("--confusion", str(counts), "--truth-in", "rows", "--prevalence", "0.05")[-2:] == moved
    assert main(["gate", *common, "--require", "ppv>=0.5"]) != 0
    assert "ppv_at_prevalence_0.05>=0.5" in capsys.readouterr().err
    assert main(["gate", *common[:-2], "--require", "ppv_at_prevalence_0.05>=0.1"]) == 0
