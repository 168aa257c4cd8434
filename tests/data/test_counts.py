"""`count=`: a table of totals gives the result of its rows written out."""

import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import mean_absolute_error
from statsmodels.stats.proportion import proportion_confint

import heldout

_RNG = np.random.default_rng(0)
TOTALS = pd.DataFrame({"y": _RNG.integers(2, size=60), "n": _RNG.integers(0, 30, 60), "amount": _RNG.normal(size=60)})
TOTALS = TOTALS.assign(
    a=(0.25 * TOTALS.y + 0.7 * _RNG.random(60) + 0.02).round(2),
    b=_RNG.uniform(0.1, 0.9, 60).round(1),
    kind=_RNG.choice(list("uvwx"), 60),
    guess=_RNG.choice(list("uvwx"), 60),
    weight=_RNG.lognormal(size=60),
    site=np.arange(60) % 7,
    part=np.arange(60) % 3,
    day=np.arange(60) // 2,
)
WRITTEN_OUT = TOTALS.loc[TOTALS.index.repeat(TOTALS.n)].reset_index(drop=True)
TASKS = {
    "binary": {"y_true": "y", "y_score": {"a": "a", "b": "b"}},
    "multiclass": {"y_true": "kind", "y_pred": "guess"},
    "regression": {"y_true": "amount", "y_pred": ["a", "b"]},
}
DESIGNS = [{}, {"sample_weight": "weight"}, {"groups": "site"}, {"by": "part"}, {"folds": "part"}, {"time": "day"}]


def both(**options):
    options["independent"] = True
    return heldout.score(data=TOTALS, count="n", **options), heldout.score(data=WRITTEN_OUT, **options)


def numbers(table):
    return table.select_dtypes("number").to_numpy(float)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("task", TASKS)
def test_the_whole_result_is_that_of_the_rows_written_out(task, design, tmp_path):
    counted, written = both(**TASKS[task], **design)
    counted.save(tmp_path / "saved")
    by = "segment" if "by" in design else None
    for result in (counted, heldout.load(tmp_path / "saved")):
        assert numbers(result.table(by)) == approx(numbers(written.table(by)), rel=1e-5, abs=1e-9, nan_ok=True)
        assert str(result) == str(written)


@pytest.mark.parametrize(
    "ask",
    [
        lambda result: result.estimate("mae", "a", interval="bca"),
        lambda result: result.estimate(lambda truth, guess: mean_absolute_error(truth, guess), "a", n_resamples=500),
        lambda result: result.compare("a", "b", "mae", test="permutation").difference,
    ],
)
def test_resampling_draws_the_copies(ask):
    counted, written = map(ask, both(**TASKS["regression"]))
    assert (counted.low, counted.high) == approx((written.low, written.high), abs=0.12 * (written.high - written.low))


def test_partitions_give_the_same():
    found = heldout.score(**TASKS["binary"], data=dd.from_pandas(TOTALS, 3), count="n", groups="site")
    assert numbers(found.table()) == approx(numbers(both(**TASKS["binary"], groups="site")[1].table()), rel=1e-5)


def test_trillions_of_rows_are_not_written_out(tmp_path):
    counts = np.array([9e12, 1e11, 2e11, 7e11])
    result = heldout.score([0, 0, 1, 1], y_score=[0.1, 0.8, 0.1, 0.8], count=counts)
    found = result.estimate("recall")
    assert (result.n, found.low, found.high) == approx((1e13, *proportion_confint(7e11, 9e11, method="wilson")), 1e-12)
    assert result.estimate("roc_auc", interval="bootstrap").low == approx(result.estimate("roc_auc").low)
    result.report(tmp_path / "page.html")


def test_the_counts_decide_which_classes_exist_and_which_is_rarer():
    result = heldout.score(["cat", "cat", "dog", "fox"], ["cat", "dog", "dog", "fox"], count=[2, 1, 50, 0])
    assert (result.classes, result.positive, list(result.predictions["count"])) == (["cat", "dog"], "cat", [2, 1, 50])


@pytest.mark.parametrize(
    ("count", "cause"),
    [([1, 0.5], "not whole.*sample_weight"), ([1, -1], "negative"), ([0, 0], "0 in every row"), ([1, None], "empty")],
)
def test_what_is_no_count_is_refused(count, cause):
    with pytest.raises(heldout.InputError, match=cause):
        heldout.score([0, 1], [0, 1], count=count)


def test_dropped_rows_are_counted_with_their_copies():
    result = heldout.score([1, 1, 0, 0], [1, None, 0, 1], count=[3, 100, 4, 5], missing="drop")
    assert "left out 100 rows" in result.methods()


def test_a_function_without_weights_is_not_given_billions_of_rows():
    with pytest.raises(heldout.InputError, match="sample_weight parameter"):
        heldout.score([0.5, 1.5], [1, 1.1], count=[1e10, 1e10]).estimate(lambda truth, guess: np.mean(truth - guess))


def test_files_must_agree_on_their_counts(cli):
    for name, more in (("new.csv", 0), ("old.csv", 1)):
        TOTALS.assign(id=range(60), n=TOTALS.n + more).to_csv(name, index=False)
    code, _, message = cli("score new.csv old.csv --id id --target y --score a --count n --independent")
    assert (code, "disagree on the counts" in message) == (2, True)


def test_the_command_line_takes_counts_and_times(cli):
    TOTALS.to_csv("totals.csv", index=False)
    output = cli("score totals.csv --target y --score a --count n --time day --independent --format json")[1]
    want = both(y_true="y", y_score="a", time="day")[1].estimate("accuracy")
    assert json.loads(output)["estimates"][0]["low"] == approx(want.low)
