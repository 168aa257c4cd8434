"""A result keeps its data, and its words never call a good model useless or a coin flip good."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import special, stats
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit

import heldout
from heldout import InputError, Rolling, evaluate, from_confusion, rank, score
from heldout.data.given import Given, ScoreRequest

RNG = np.random.default_rng(0)
N = 400
Y = RNG.integers(2, size=N)
X = RNG.normal(size=(N, 3)) + 0.7 * Y[:, None] * [1, 0, 0]
RISK = special.expit(-3.1 + 1.05 * RNG.normal(size=3000))
EVENT = 1 * (RNG.random(3000) < RISK)


def verdict(result):
    return result.to_dict()["verdict"]


def messages(result):
    return {check.code: check.message for check in result.checks}


def test_a_reused_array_changes_no_result():
    truth, predicted, kept = np.zeros(50), np.linspace(0.5, 1.5, 50), []
    for _ in range(3):
        predicted /= 2
        kept.append(score(truth + 1e-9, predicted))
    assert [one.estimate("mae").value for one in kept] == approx([0.5, 0.25, 0.125])


@pytest.mark.parametrize("wrap", [lambda own: pd.DataFrame(own, copy=False), pl.DataFrame, dict])
def test_no_argument_of_score_is_kept(wrap):
    rng = np.random.default_rng(1)
    columns = {"y": Y.astype(np.int8), "s": special.expit(X[:, 0]), "w": 1 + rng.random(N)}
    columns |= {"g": np.arange(N) // 4, "b": np.arange(N) % 3, "f": np.arange(N) // 100}
    options = {"y_score": "s", "sample_weight": "w", "groups": "g", "by": "b", "folds": "f"}
    expected = score("y", data={name: values.copy() for name, values in columns.items()}, **options).to_dict()
    result = score("y", data=wrap(columns), **options)
    for values in columns.values():
        rng.shuffle(values)
    assert result.to_dict() == expected


@pytest.mark.parametrize("wrap", [np.asarray, lambda own: pd.DataFrame(own, copy=False), pl.from_numpy])
def test_checks_read_the_features_as_they_were(wrap):
    rng = np.random.default_rng(1)
    features, truth = np.asfortranarray(np.column_stack([X, Y + X[:, 0] / 100])), Y.astype(np.int8)
    result = evaluate("lda", wrap(features), truth, cv=3)
    rng.shuffle(features)
    rng.shuffle(truth)
    assert "target-leak" in messages(result)
    assert (result.predictions.sort_values("row").y_true == Y).all()


def test_the_plan_that_is_handed_out_is_a_copy():
    result = evaluate("lda", X, Y, cv=3)
    result.plan["shortcuts"].clear()
    assert result.shortcuts


def test_files_that_changed_are_not_read_again(tmp_path):
    table = pd.DataFrame({"y": X[:, 0], "said": X[:, 1]})
    table.to_csv(tmp_path / "a.csv", index=False)
    result = score("y", "said", data=tmp_path / "*.csv")
    table[:10].to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="has changed"):
        result.estimate("mae")


def test_plain_functions_copy_nothing():
    said = X[:, 0].copy()
    assert Given(ScoreRequest(X[:, 1], said)).predictions().outputs["model"].predicted is said


@pytest.mark.parametrize("lead", ["specificity", "accuracy", "precision", "f1", "balanced_accuracy", "log_loss"])
def test_a_good_model_beats_the_baseline_whatever_leads(lead):
    result = score(EVENT, y_score=RISK / 3, metrics=lead)
    assert "It beats" in verdict(result)
    assert "no-better-than-baseline" not in messages(result)


@pytest.mark.parametrize("lead", ["recall", "f1", "specificity", "npv", "f2"])
def test_a_coin_flip_does_not(lead):
    for share in (0.2, 0.8):
        truth, flips = 1 * (np.arange(N) < share * N), np.arange(N) % 2
        assert "beats" not in verdict(score(truth, flips, metrics=lead))


def test_a_fitted_baseline_is_judged_alike():
    result = evaluate(["baseline", "logistic"], special.logit(RISK)[:, None], EVENT, cv=3, metrics="specificity")
    assert "It beats the baseline" in verdict(result)


def test_a_constant_median_does_not_beat_the_baseline_and_a_good_median_does():
    rng = np.random.default_rng(1)
    level = rng.normal(size=2000)
    costs = 3 * level + 30 * (rng.random(2000) < 0.1) * rng.lognormal(2, 1, 2000)
    assert "beats" not in verdict(score(costs, np.full(2000, np.median(costs)), metrics="mae"))
    assert "It beats" in verdict(score(costs, 3 * level, metrics="mae"))


def test_a_rare_class_under_leave_one_out():
    result = evaluate("logistic", special.logit(RISK[:1500])[:, None], EVENT[:1500], cv="loo")
    assert "useless" not in str(result)


def test_an_old_model_named_baseline_is_a_model():
    result = score(Y, y_score={"baseline": X[:, 0], "new": X[:, 0] + X[:, 1] / 100})
    assert "no-better-than-baseline" not in messages(result)


def test_the_threshold_is_shown_and_named_as_the_cause():
    result = score(EVENT, y_score=RISK)
    assert "cause is the threshold of 0.5" in messages(result)["accuracy-paradox"]
    assert "useless" not in str(result)
    assert '"1" from a probability of 0.5' in " ".join(str(score(Y, y_score=special.expit(X[:, 0]))).split())


@pytest.mark.parametrize(
    "model",
    [
        "forest",
        ExtraTreesClassifier(10),
        BaggingClassifier(),
        GridSearchCV(ExtraTreesClassifier(5), {"max_features": [1]}, cv=2),
    ],
    ids=str,
)
def test_forests_always_fit_their_training_rows(model):
    assert "overfitting" not in messages(evaluate(model, X, Y, cv=2))


def test_one_model_has_no_other_comparisons():
    for shift in np.linspace(0.2, 0.8, 25):
        assert "other comparisons" not in str(score(Y[:60], y_score=5 + X[:60, 1] + shift * Y[:60]).checks)
    with pytest.raises(InputError, match=r'table\(by="segment"\)'):
        score(Y, Y, by=np.arange(N) % 2).comparisons(by="segment")


def test_few_periods_are_blamed_for_a_wide_interval():
    result = evaluate("lda", X, Y, time=2000 + np.arange(N) % 5, cv=Rolling(2))
    message = messages(result)["no-better-than-baseline"]
    assert "only 2 periods" in message
    assert "features" not in message.partition("roc_auc")[2]


def test_only_tested_rows_are_counted():
    result = evaluate("lda", X[:200], Y[:200], cv=PredefinedSplit(np.where(np.arange(200) < 40, 0, -1)))
    assert f"40 rows held out of 200; {Y[:40].sum()} tested rows" in str(result)
    assert "were 40 rows held out" in result.methods()


@pytest.mark.parametrize("name", ["a.csv", "*.csv"])
def test_a_group_that_is_a_segment_has_its_own_interval(tmp_path, name):
    table = pd.DataFrame({"clinic": np.arange(N) // 100, "y": Y, "said": np.where(np.arange(N) % 5, Y, 1 - Y)})
    table.to_csv(tmp_path / "a.csv", index=False)
    result = score("y", "said", data=tmp_path / name, groups="clinic", by="clinic", metrics="accuracy")
    wilson = tuple(stats.binomtest(80, 100).proportion_ci(method="wilson"))
    assert result.table(by="segment")[["low", "high"]].to_numpy() == approx(np.tile(wilson, (4, 1)))
    assert result.estimate("accuracy", segment=2).low == approx(wilson[0])


TRUTH = pd.Series(np.repeat(["no", "yes"], [60, 40]), name="Truth")
SAID = pd.Series(np.repeat(["no", "yes"], [80, 20]), name="Prediction")  # half of the 40 are found


@pytest.mark.parametrize(
    "matrix",
    [
        pd.crosstab(SAID, TRUTH),
        pd.crosstab(SAID.rename("y_pred"), TRUTH.rename("outcome")),
        pd.crosstab(SAID.rename("test"), TRUTH.rename("Reference")),
        pd.crosstab(SAID.rename("predict"), TRUTH.rename("type")),
        pd.DataFrame([[60, 20], [0, 20]], ["Predicted no", "Predicted yes"], ["Actual no", "Actual yes"]),
        pd.DataFrame([[60, 0], [20, 20]], [0, 1], ["0", "1"]),
        pd.crosstab(TRUTH, SAID, margins=True, margins_name="Sum"),
        pd.crosstab(SAID, TRUTH, margins=True, margins_name="합계"),
        pd.crosstab(TRUTH, SAID, margins=True, margins_name="Gesamt")[:-1],
    ],
)
def test_crosstabs(matrix):
    result = from_confusion(matrix)
    assert (result.n, result.estimate("recall").value) == (100, 0.5)


def test_margins_without_names_are_a_question_and_a_class_may_be_named_total():
    with pytest.raises(InputError, match="sums of the others"):
        from_confusion([[60, 0, 60], [20, 20, 40], [80, 20, 100]])
    names = ["None", "Partial", "Total"]
    assert from_confusion(pd.DataFrame(np.eye(3) * 9 + 1, names, names)).n == 36


@pytest.mark.parametrize(
    "column", [{"split": range(8)}, {"seed": [42, 7, 1, 99, 3, 5, 11, 0]}, {"k": [1, 2, 3, 4] * 2}], ids=str
)
def test_a_counter_is_no_model(column):
    scores = {"a": np.linspace(0.8, 0.9, 8), **column, "b": np.linspace(0.7, 0.75, 8)}
    assert rank(pd.DataFrame(scores)).mean_ranks == {"a": 1, "b": 2}


def test_sizes_among_scores_are_a_question():
    with pytest.raises(InputError, match='"size"'):
        rank({"a": [0.9, 0.8, 0.7], "size": [150, 2000, 340], "b": [0.6, 0.7, 0.8]})


@pytest.mark.parametrize("matrix", [[[30, 20], [14, 26]], [[9, 2], [2, 9]], [[9, 2, 0], [0, 9, 2], [1, 1, 9]]])
@pytest.mark.parametrize("metric", ["balanced_accuracy", "mcc", "f2"])
def test_the_order_of_classes_changes_no_interval(matrix, metric):
    names = np.array(list("abc"))[: len(matrix)]
    ends = []
    for order in (np.arange(len(names)), np.roll(np.arange(len(names)), 1)):
        options = {"pos_label": "a"} if len(names) == 2 else {}
        found = from_confusion(np.array(matrix)[np.ix_(order, order)], names[order], **options).estimate(metric)
        ends.append((found.low, found.high))
    assert ends[0] == approx(ends[1], abs=1e-12)


@pytest.mark.parametrize(("size", "rows"), [("20", 20), ("20%", 80), ("0.2", 80)])
def test_sizes_on_the_command_line(cli, size, rows):
    pd.DataFrame({"x": X[:, 0], "y": Y}).to_csv("a.csv", index=False)
    assert cli(f"split a.csv --out parts --test {size}")[0] == 0
    assert len(pd.read_csv("parts/test.csv")) == rows


def test_everyday_names_and_formats():
    result = from_confusion([[45, 15], [10, 30]])
    assert [result.estimate(name).value for name in ("tpr", "fpr", "tnr")] == [0.75, 0.25, 0.75]
    assert heldout.metrics.fpr([0, 0, 1], [1, 0, 1]) == 0.5
    assert f"{result.estimate('tpr'):.2f} {result.estimate('tpr'):.0%}" == "0.75 75%"
    assert f"{result.estimate('tpr')}".startswith("0.750 (95% CI")
    assert [evaluate("lda", X[:30], Y[:30], cv=cv).plan["n_folds"] for cv in ("loocv", "LOO", "3-fold")] == [30, 30, 3]


@pytest.mark.parametrize("groups", [np.arange(N) % 6, np.arange(N) % 10])
def test_a_perfect_model_on_few_groups_beats_the_baseline(groups):
    assert "It beats" in verdict(score(Y, y_score=Y + X[:, 1] / 100, groups=groups))


def test_summaries_are_not_ranked():
    scores = pd.DataFrame(np.random.default_rng(1).uniform(0.7, 0.9, (5, 3)), columns=list("abc"))
    for table in (pd.concat([scores, scores.agg(["mean", "std"])]), scores.assign(mean=scores.mean(axis=1))):
        with pytest.raises(InputError, match="Remove it"):
            rank(table)
    assert rank(scores.assign(std=scores.std(axis=1), fit_time=0.1)).models == list("abc")
