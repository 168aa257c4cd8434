"""`measure`: each way to lay out values gives what pandas, SciPy and statsmodels give."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, measure

GPQA = Path(__file__).parents[2] / "examples" / "gpqa.csv"
RNG = np.random.default_rng(0)
WIDE = pd.DataFrame(RNG.normal(size=(60, 1)) + RNG.normal([0.5, 0], 0.5, (60, 2)), columns=["new", "old"])
LONG = WIDE.reset_index(names="q").melt("q", var_name="system", value_name="v")
COSTS = pd.DataFrame({"right": RNG.random(60) < 0.7, "latency": RNG.gamma(3, size=60), "stars": RNG.integers(1, 6, 60)})
SAMPLES = pd.DataFrame({"q": np.repeat(np.arange(30), RNG.integers(4, 8, 30))})
SAMPLES["v"] = 1 * (RNG.random(len(SAMPLES)) < RNG.random(30)[SAMPLES.q])


def ends(estimate):
    return estimate.low, estimate.high


def files(folder):
    for name, rows in LONG.sample(frac=1, random_state=0).groupby("system"):
        rows[["q", "v"]].to_csv(folder / f"{name}.csv", index=False)
    return [folder / "new.csv", folder / "old.csv"]


KEYS = {"model": "system", "item": "q"}
LAYOUTS = {
    "arrays": lambda _, **more: measure({name: WIDE[name].to_numpy() for name in WIDE}, **more),
    "columns": lambda _, **more: measure({"new": "new", "old": "old"}, data=WIDE, **more),
    "long": lambda _, **more: measure("v", data=LONG.sample(frac=1, random_state=1), **KEYS, **more),
    "long polars": lambda _, **more: measure("v", data=pl.from_pandas(LONG), **KEYS, **more),
    "long arrays": lambda _, **more: measure(LONG.v, model=LONG.system, item=LONG.q, **more),
    "key of two columns": lambda _, **more: measure(
        "v", data=LONG.assign(a=LONG.q // 7, b=LONG.q % 7), model="system", item=["a", "b"], **more
    ),
    "tables": lambda _, **more: measure("v", data=dict(list(LONG.groupby("system"))), item="q", **more),
    "files": lambda folder, **more: measure("v", data=files(folder), item="q", **more),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_students_t(layout, tmp_path):
    result, paired = LAYOUTS[layout](tmp_path, intervals="published"), stats.ttest_rel(WIDE.new, WIDE.old)
    assert (result.task, result.n, sorted(result.models)) == ("values", 60, ["new", "old"])
    for name in WIDE:
        found = result.estimate("mean", name)
        assert found.value == approx(WIDE[name].mean())
        assert ends(found) == approx(tuple(stats.ttest_1samp(WIDE[name], 0).confidence_interval()))
    found = result.compare("new", "old")
    assert ends(found.difference) == approx(tuple(paired.confidence_interval()))
    assert (found.p_value, found.verdict) == (approx(paired.pvalue), "better")


@pytest.mark.parametrize(
    "words", [(0, 1), (False, True), ("fail", "pass"), ("FALSE", " True"), ("incorrect", "correct"), ("0", "yes")]
)
def test_right_and_wrong_get_wilsons_interval(words):
    found = measure([words[1]] * 37 + [words[0]] * 13).estimate("mean")
    assert (found.value, *ends(found)) == approx((0.74, *proportion_confint(37, 50, method="wilson")))


def test_named_methods_for_right_and_wrong():
    result = measure({"a": [1] * 32 + [0] * 18, "b": [0] * 12 + [1] * 23 + [0] * 15})
    assert ends(result.estimate("mean", "a", interval="exact")) == approx(proportion_confint(32, 50, method="beta"))
    exact = stats.binomtest(12, 15).pvalue
    assert result.compare("a", "b", test="mcnemar").p_value == approx(exact)
    assert result.compare("a", "b", test="permutation").p_value == approx(exact, abs=0.012)


@pytest.mark.parametrize(("interval", "method"), [("bootstrap", "percentile"), ("bca", "BCa")])
def test_bootstrap_intervals_are_scipys(interval, method):
    want = stats.bootstrap(
        [COSTS.latency], np.mean, method=method, random_state=np.random.default_rng(0)
    ).confidence_interval
    assert ends(measure(COSTS.latency).estimate("mean", interval=interval)) == approx(tuple(want), abs=0.05)


@pytest.mark.parametrize("name", ["wilson", "exact", "delong", "corrected-t"])
def test_an_interval_that_does_not_fit_is_refused(name):
    with pytest.raises(InputError, match=name):
        measure(WIDE.new).estimate("mean", interval=name)


def test_an_items_samples_are_averaged_and_count_once():
    means, result = SAMPLES.groupby("q").v.mean(), measure("v", data=SAMPLES, item="q", intervals="published")
    found = result.estimate("mean")
    assert (found.value, found.n) == (approx(means.mean()), 30)
    assert ends(found) == approx(tuple(stats.ttest_1samp(means, 0).confidence_interval()))
    assert any("4 to 7 samples" in note for note in result.notes)
    assert list(result.predictions.samples) == list(SAMPLES.groupby("q").size())


@pytest.mark.parametrize("k", [1, 2, 4])
def test_pass_at_k_is_the_share_of_draws_that_hold_a_right_sample(k):
    want = SAMPLES.groupby("q").v.agg(lambda own: np.mean([any(draw) for draw in combinations(own, k)]))
    found = measure("v", data=SAMPLES, item="q", intervals="published").estimate(f"pass@{k}")
    assert found.value == approx(want.mean())
    assert ends(found) == approx(np.clip(stats.ttest_1samp(want, 0).confidence_interval(), 0, 1))


def test_pass_at_k_of_one_of_several_columns():
    result = measure(["v", "w"], data=SAMPLES.assign(w=1 - SAMPLES.v), item="q")
    want = SAMPLES.groupby("q").v.agg(lambda own: np.mean([not all(draw) for draw in combinations(own, 2)]))
    assert result.estimate("pass@2:w").value == approx(want.mean())
    with pytest.raises(InputError, match="pass@2:v"):
        result.estimate("pass@2")


@pytest.mark.parametrize(
    ("data", "item", "name", "cause"),
    [
        (SAMPLES, "q", "pass@5", "5 samples of each item"),
        (SAMPLES, None, "pass@2", "item="),
        (SAMPLES.assign(v=SAMPLES.v / 2), "q", "pass@2", "0 or 1"),
        (SAMPLES, "q", "pass@0", "pass@0"),
        (SAMPLES, "q", "accuracy", "accuracy"),
    ],
)
def test_a_metric_that_the_values_cannot_give(data, item, name, cause):
    with pytest.raises(InputError, match=cause):
        measure("v", data=data, item=item).estimate(name)


def test_gpqa_gives_the_figures_that_evalconfidence_reports():
    result = measure("score", data=GPQA, model="model_id", item="item_id", intervals="published")
    nano, pair = result.estimate("mean", result.models[0]), result.compare(*result.models)
    error = (nano.high - nano.value) / stats.t.ppf(0.975, 197)
    assert (nano.value, error, pair.p_value) == approx((0.6758, 0.0276, 0.0363), abs=5e-5)
    assert (pair.difference.value, *ends(pair.difference)) == approx((0.059, 0.004, 0.113), abs=5e-4)


def test_several_columns_are_metrics_with_their_own_direction_and_bounds():
    slower = COSTS.assign(latency=COSTS.latency * 2, stars=COSTS.stars.clip(upper=3))
    tables = {"a": COSTS.reset_index(), "b": slower.reset_index()}
    result = measure(list(COSTS), data=tables, item="index", best={"latency": "low"}, bounds={"stars": (1, 5)})
    table = result.table().set_index(["model", "metric"]).value
    assert (dict(table["a"]), dict(table["b"])) == (approx(dict(COSTS.mean())), approx(dict(slower.mean())))
    assert [result.compare("a", "b", name).verdict for name in COSTS] == ["inconclusive", "better", "better"]
    assert result.compare("a", "b").metric == "right"
    with pytest.raises(InputError, match="Name the metric"):
        result.estimate("mean", "a")


@pytest.mark.parametrize(("best", "verdict", "first"), [("high", "better", "new"), ("low", "worse", "old")])
def test_best_turns_verdicts_and_ranks_but_not_differences(best, verdict, first):
    result = measure(dict(WIDE), best=best)
    pair = result.compare("new", "old")
    assert (pair.verdict, result.leaderboard().model[0]) == (verdict, first)
    assert pair.difference.value == approx((WIDE.new - WIDE.old).mean())


def test_assumed_bounds_are_noted():
    assert any("bounds=" in note for note in measure([0.2, 0.9, 0.7]).notes)
    assert not measure([0.2, 0.9, 0.7], bounds=(0, 1)).notes
    assert not measure([0.2, 1.9, 0.7]).notes


@pytest.mark.parametrize("options", [{}, {"sample_weight": "w"}, {"groups": "g"}], ids=str)
def test_partitions_give_what_the_whole_table_gives(options, tmp_path):
    table = COSTS.assign(w=np.arange(60) % 3 + 1.0, g=np.arange(60) % 20, part=np.arange(60) % 2)
    table = table.sort_values("stars")  # so that each partition has another range
    for at in range(3):
        table[20 * at : 20 * at + 20].to_parquet(tmp_path / f"part-{at}.parquet")
    parts, whole = (
        measure(list(COSTS), data=data, by="part", **options) for data in (str(tmp_path / "part-*.parquet"), table)
    )
    weight = table.w if "sample_weight" in options else None
    assert list(parts.table().value) == approx([np.average(table[name], weights=weight) for name in COSTS])
    for by in (None, "segment"):
        pd.testing.assert_frame_equal(parts.table(by), whole.table(by), rtol=1e-6)


def test_an_items_rows_may_lie_in_any_partition():
    frames = pytest.importorskip("dask.dataframe")
    result = measure("v", data=frames.from_pandas(LONG, npartitions=3), **KEYS, intervals="published")
    assert result.compare("new", "old").p_value == approx(stats.ttest_rel(WIDE.new, WIDE.old).pvalue)


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (None, {}, "nothing to measure"),
        (None, {"data": COSTS}, "Name the column"),
        ([], {}, "no rows|empty"),
        ([1, np.nan, 0], {}, 'missing="drop"'),
        ([1, np.inf, 0], {}, "infinite"),
        (["pass", "maybe"], {}, '"maybe"'),
        ({"a": [1, 0], "b": [1, 0, 1]}, {}, "3"),
        (WIDE.to_numpy(), {}, "several columns"),
        ([1, 6, 3], {"bounds": (1, 5)}, "outside the bounds of 1 to 5.*it is 6"),
        ([1, -1, 3], {"bounds": (0, None)}, "outside the bounds"),
        *[([1, 2], {"bounds": bounds}, "bounds must be") for bounds in [(5, 1), (1, 1), 5, "15", (0, np.nan)]],
        *[([1, 2], {"best": best}, "best") for best in ["lower", True, False]],
        (list(COSTS), {"data": COSTS, "best": {"latancy": "low"}}, '"latency"'),
        ("v", {"data": LONG, "model": "system"}, "item="),
        ("v", {"data": [WIDE, WIDE], "item": "q"}, "map each model"),
        ("v", {"data": {"a": LONG, "b": LONG}}, "item="),
    ],
)
def test_bad_input_is_refused_with_its_cause(values, options, cause):
    with pytest.raises(InputError, match=cause):
        measure(values, **options)


@pytest.mark.parametrize("by", [None, "subject"])
def test_a_subject_of_words_is_a_topic(by):
    table = {"right": np.arange(60) % 3 > 0, "subject": np.repeat(["anatomy", "law", "virology"], 20)}
    assert measure("right", data=table, by=by).estimate("mean").method == "Wilson"
