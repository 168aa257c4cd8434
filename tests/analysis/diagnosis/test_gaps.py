"""Gaps between segments."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from scipy import stats
from sklearn.metrics import f1_score, recall_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import heldout

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG = np.random.default_rng(0)
SITE, Y, WEIGHT = RNG.choice(list("abc"), 900), RNG.integers(2, size=900), RNG.random(900)
SAID = np.where(RNG.random(900) < 0.1 + 0.2 * (SITE == "c"), 1 - Y, Y)
RESULT = heldout.score(Y, SAID, by=SITE)


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize("weight", [None, WEIGHT])
@pytest.mark.parametrize(
    ("name", "function"), [("recall", recall_score), ("f1", f1_score), ("selection_rate", fair.selection_rate)]
)
def test_values_are_fairlearns(name, function, weight):
    frame = fair.MetricFrame(
        metrics=function, y_true=Y, y_pred=SAID, sensitive_features=SITE, sample_params={"sample_weight": weight}
    )
    result = heldout.score(Y, SAID, by=SITE, sample_weight=weight)
    ratios = result.gaps(name, scale="ratio").value
    assert result.gaps(name).value.abs().max() == pytest.approx(frame.difference())
    assert np.minimum(ratios, 1 / ratios).min() == pytest.approx(frame.ratio())


def counts(site):
    return (Y == SAID)[site == SITE].sum(), (site == SITE).sum()


def test_independent_proportions_get_newcombes_interval():
    expected = confint_proportions_2indep(*counts("a"), *counts("c"), method="newcomb")
    assert ends(RESULT.gap("accuracy", "a", "c").difference)[1:] == pytest.approx(expected)


def test_a_ratio_is_donner_and_zous():
    (a, b), (low, _), (_, high) = (
        [np.divide(*counts(site)) for site in "ac"],
        *(proportion_confint(*counts(site), method="wilson") for site in "ac"),
    )
    least = (a * b - np.sqrt((a * b) ** 2 - low * high * (2 * a - low) * (2 * b - high))) / (high * (2 * b - high))
    gap = RESULT.gap("accuracy", "a", "c", scale="ratio")
    assert gap.difference.low == pytest.approx(least)
    score = confint_proportions_2indep(*counts("a"), *counts("c"), compare="ratio", method="score")
    assert ends(gap.difference)[1:] == pytest.approx(score, abs=0.005)
    assert ends(gap.reversed().difference) == pytest.approx(
        ends(RESULT.gap("accuracy", "c", "a", scale="ratio").difference)
    )


def test_people_in_both_segments_give_nearly_the_paired_t():
    rng = np.random.default_rng(1)
    before = rng.normal(size=40)
    after = before + rng.normal(0.1, 0.2, 40)
    by, person = np.repeat(["before", "after"], 40), np.tile(np.arange(40), 2)
    paired = heldout.measure(np.append(before, after), by=by, groups=person).gap("mean", "after", "before")
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert ends(paired.difference)[1:] == pytest.approx(expected, abs=0.005)
    assert heldout.measure(np.append(before, after), by=by).gap("mean", "after", "before").verdict == "inconclusive"


def test_the_same_few_mistakes_in_both_segments_prove_no_equality():
    right = np.tile([0, *[1] * 29], 2)
    gap = heldout.score(np.ones(60, int), right, by=np.repeat([0, 1], 30), groups=np.tile(np.arange(30), 2))
    assert gap.gap("accuracy", 0, 1).difference.high > 0.1


def test_the_table_is_corrected_by_holm_and_agrees_with_its_intervals():
    table = RESULT.gaps("accuracy")
    np.testing.assert_allclose(table.p_adjusted, multipletests(table.p_value, method="holm")[1])
    assert ((table.low > 0) | (table.high < 0)).tolist() == (table.p_value < 0.05).tolist()
    assert table.verdict[1:].tolist() == ["better", "better"]
    assert (table.verdict != "inconclusive").tolist() == (table.p_adjusted < 0.05).tolist()
    assert RESULT.gaps("error_rate").verdict.tolist() == table.verdict.tolist()


def test_counts_and_partitions_give_the_same_gaps(tmp_path):
    rows = pd.DataFrame({"y": Y, "said": SAID, "site": SITE, "ward": np.arange(900) % 30})
    counted = rows.value_counts(["y", "said", "site"]).reset_index()
    numbers = ["value", "low", "high", "p_value"]
    of_counts = heldout.score("y", "said", data=counted, by="site", count="count").gaps("f1")
    np.testing.assert_allclose(of_counts[numbers], RESULT.gaps("f1")[numbers])
    for part in range(2):
        rows[part::2].to_csv(tmp_path / f"part-{part}.csv", index=False)
    whole, parts = (
        heldout.score("y", "said", data=data, by="site", groups="ward") for data in (rows, tmp_path / "part-*.csv")
    )
    np.testing.assert_allclose(parts.gaps("f1")[numbers], whole.gaps("f1")[numbers])
    assert parts.pooled("f1").high == pytest.approx(whole.pooled("f1").high)


def test_one_class_of_several_and_a_plain_function():
    truth, said = np.array(list("xyz"))[np.arange(900) % 3], np.array(list("xyz"))[(np.arange(900) + (SAID != Y)) % 3]
    gap = heldout.score(truth, said, by=SITE).gap("selection_rate", "a", "c", label="z")
    assert gap.difference.value == pytest.approx((said[SITE == "a"] == "z").mean() - (said[SITE == "c"] == "z").mean())
    own = RESULT.gap(lambda y_true, y_pred: np.mean(y_true == y_pred), "a", "c").difference
    assert ends(own) == pytest.approx(ends(RESULT.gap("accuracy", "a", "c").difference), abs=0.01)


def test_an_undefined_segment_has_no_gap_and_says_why():
    result = heldout.score([1, 0, 1, 0, 0, 0], [1, 0, 0, 0, 1, 0], by=list("aaaabb"))
    assert "no row is of that class" in str(result.gap("recall", "a", "b"))
    assert result.gaps("recall").verdict.tolist() == ["inconclusive"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: heldout.score(Y, SAID).gaps(), "by="),
        (lambda: RESULT.gap("recall", "a", "a"), "two different"),
        (lambda: RESULT.gap("recall", "a", "d"), 'no segment "d"'),
        (lambda: RESULT.gaps("mcc", scale="ratio"), "can be negative"),
        (lambda: RESULT.gaps(scale="odds"), "scale"),
        (lambda: RESULT.gaps("roc_auc"), "needs scores"),
    ],
)
def test_what_cannot_be_answered(call, message):
    with pytest.raises(heldout.InputError, match=message):
        call()


def test_an_undefined_gap_is_not_counted_as_tested():
    result = heldout.score(np.where(SITE == "c", 0, Y), SAID, by=SITE)
    assert "could not be compared" in str(result.gap("recall", "a", "c"))
    gaps = result.diagnose("recall", parts="gaps").to_dict()["diagnosis"]["gaps"]
    assert [{gap["a"], gap["b"]} for gap in gaps] == [{"a", "b"}]


def test_a_fairness_criterion_names_its_metric():
    with pytest.raises(heldout.InputError, match="selection_rate"):
        RESULT.gaps("demographic_parity")


def test_the_model_that_selects_most_is_not_taken_for_the_best():
    result = heldout.score(Y, {"always": np.ones(900, int), "good": SAID}, by=SITE)
    diagnosis = result.diagnose("selection_rate").to_dict()["diagnosis"]
    assert diagnosis["model"] == "good"
    assert {each["metric"] for each in diagnosis["slices"]} == {"accuracy"}
