"""Verdicts rest on the right baseline, direction and positive class."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from heldout import InputError, evaluate, score, split

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=60)
X = RNG.normal(size=(60, 2)) + Y[:, None]


def test_the_unlisted_baseline_does_not_know_the_future():
    day = np.arange(60.0)
    rising = day + X[:, 0]
    result = evaluate("ridge", X, rising, time=day)
    errors = [rising[start : start + 10] - rising[:start].mean() for start in range(10, 60, 10)]
    difference = result.estimate("rmse").value - np.sqrt(np.mean(np.square(errors)))
    (message,) = (check.message for check in result.checks if check.code == "no-better-than-baseline")
    assert float(message.partition("in RMSE is ")[2].split()[0]) == approx(difference, abs=0.01)


def test_a_model_beats_chance_only_if_its_own_interval_does():
    for shift in np.linspace(0.2, 0.8, 25):
        result = score(Y, y_score=5 + X[:, 0] - Y + shift * Y)
        assert ("It beats" in result.to_dict()["verdict"]) == (result.estimate("roc_auc").low > 0.5)


def test_one_class_is_not_called_useless():
    verdict = score([1, 1, 1], [1, 1, 1]).to_dict()["verdict"]
    assert "only one class" in verdict
    assert "useless" not in verdict


def test_a_signed_error_is_best_at_zero():
    def bias(y_true, y_pred):
        return np.mean(y_pred - y_true)

    truth = np.arange(60) + 0.5
    models = {"low": truth - 20 + X[:, 0], "good": truth + X[:, 1], "high": truth + 20 + X[:, 0]}
    assert score(truth, models, metrics=bias).to_dict()["verdict"].startswith('"good" leads')


def test_a_function_gets_the_positive_class():
    assert score([1, 1, 1, 1, 2, 2], [1, 1, 1, 2, 2, 1]).estimate(recall_score, n_resamples=20).value == 0.5
    assert score(list("aaab"), list("aabb")).estimate(f1_score, n_resamples=20).value == approx(2 / 3)


def test_scikit_learns_auc_is_not_pooled_under_leave_one_out():
    found = evaluate("baseline", X, Y, cv="loo").estimate(roc_auc_score, n_resamples=20)
    assert np.isnan(found.value)
    assert "LeavePairOut" in found.note


def test_a_constant_result_has_no_interval_of_zero_width():
    found = evaluate("baseline", X, X[:, 0], cv="loo").estimate("r2")
    assert found.value == approx(1 - (60 / 59) ** 2)
    assert np.isnan(found.low)


def test_a_second_segment_column_does_not_hide_a_failure(cli):
    row = np.arange(2000)
    table = pd.DataFrame({"plan": row % 10 == 0, "state": row // 20, "y": 1 - (row % 7 == 0)})
    table.assign(said=table.y * ~(table.plan & (row % 20 == 0))).to_csv("new.csv", index=False)
    code, printed, _ = cli("gate new.csv --target y --pred said --require recall>=0.8 --by plan --by state")
    assert (code, "plan=True" in printed) == (1, True)


def test_a_key_of_two_columns():
    table = pd.DataFrame({"centre": np.arange(60) // 30, "id": np.arange(60) // 3 % 10, "x": X[:, 0], "y": Y})
    found = evaluate("lda", table, "y", groups=["centre", "id"], cv="loo").estimate("accuracy")
    assert found == evaluate("lda", X[:, :1], Y, groups=np.arange(60) // 3, cv="loo").estimate("accuracy")


def test_a_column_of_sentences_is_read():
    texts = [f"film number {row} was really quite {'great' if liked else 'dull'}" for row, liked in enumerate(Y)]
    table = pd.DataFrame({"review": texts, "noise": RNG.normal(size=60), "y": Y})
    assert evaluate("logistic", table, "y", cv=5).estimate("accuracy").value == 1


def test_shares_that_leave_nothing():
    with pytest.raises(InputError, match="nothing to train on"):
        split(X, test_size=0.7, validation_size=0.4)
