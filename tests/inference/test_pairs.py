"""All pairs at once give what each pair gives alone, and say how many rows a difference needs."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from heldout import InputError, measure, score

RNG = np.random.default_rng(0)
Y = 1 * (RNG.random((120, 3)) < 0.4)
Z = {name: skill * (2 * Y - 1) + RNG.normal(size=Y.shape) for name, skill in (("a", 1), ("b", 0.5), ("perfect", 20))}
Z |= {"twin": Z["a"], "nearly": Z["a"] + 1e-7 * RNG.normal(size=Y.shape), "constant": np.full(Y.shape, -1.0)}


def each(function):
    return {name: function(z) for name, z in Z.items()}


FIRST, CLASSES = each(lambda z: z[:, 0]), Y.argmax(axis=1)
RESULTS = {
    "values": (partial(measure, each(lambda z: np.exp(z[:, 0] / 4))), "mean"),
    "right or wrong": (partial(measure, each(lambda z: z[:, 0] > 0)), "mean"),
    "weights": (partial(measure, FIRST, sample_weight=RNG.random(120)), "mean"),
    "groups": (partial(measure, FIRST, groups=np.arange(120) // 4), "mean"),
    "runs": (partial(measure, FIRST, item=np.arange(120) // 3, run=np.arange(120) % 3), "mean"),
    "two classes": (
        partial(score, Y[:, 0], y_score=FIRST, logits=True),
        "accuracy recall precision f1 mcc balanced_accuracy roc_auc average_precision log_loss brier ece",
    ),
    "three classes": (partial(score, CLASSES, y_score=Z, logits=True), "f1 recall_micro roc_auc top_2_accuracy"),
    "numbers": (partial(score, Z["b"][:, 1], FIRST), "rmse mae r2"),
    "tags": (partial(score, Y, y_score=Z, logits=True), "f1_micro f1_macro f1_samples roc_auc roc_auc_micro"),
    "search": (partial(score, Y, y_score=Z, task="search"), "map precision@2"),
    "many rows": (partial(measure, each(lambda z: np.tile(z.ravel(), 13))), "mean"),
}


@pytest.mark.parametrize(("kind", "metric"), [(kind, one) for kind in RESULTS for one in RESULTS[kind][1].split()])
def test_all_pairs_equal_each_pair(kind, metric):
    result = RESULTS[kind][0]()
    table = result.comparisons(metric, all_pairs=True)
    assert len(table) == 15
    for row in table.itertuples():
        alone = result.compare(row.a, row.b, metric)
        want = alone.difference.value, alone.difference.low, alone.difference.high, alone.p_value
        assert (row.value, row.low, row.high, row.p_value) == approx(want, nan_ok=True), (row.a, row.b)
        assert row.method == alone.method
    tested = table.dropna(subset="p_value")
    assert list(tested.p_adjusted) == approx(multipletests(tested.p_value, method="holm")[1])


def test_beyond_eight_models_all_pairs_must_be_asked_for():
    result = measure(dict(zip("abcdefghij", RNG.normal(size=(10, 20)), strict=True)))
    assert (len(result.comparisons()), len(result.comparisons(all_pairs=True))) == (9, 45)


GAPS = stats.norm.ppf(np.arange(0.5, 200) / 200) + 0.2


def compared(gaps=GAPS, **options):
    return measure({"a": gaps, "b": 0 * gaps}, **options).compare("a", "b")


@pytest.mark.parametrize("intervals", ["auto", "published"])
@pytest.mark.parametrize(("size", "power", "level"), [(None, 0.8, 0.95), (-0.1, 0.9, 0.99), (0.7, 0.8, 0.95)])
def test_rows_needed_is_the_sample_size_of_a_paired_t_test(size, power, level, intervals):
    want = TTestPower().solve_power(abs(size or 0.2) / GAPS.std(ddof=1), alpha=1 - level, power=power)
    assert compared(confidence_level=level, intervals=intervals).rows_needed(size, power) == approx(want, abs=3.5)


@pytest.mark.parametrize("key", ["groups", "item"])
def test_rows_needed_counts_groups_or_items(key):
    want = TTestPower().solve_power(0.1 / GAPS.std(ddof=1), alpha=0.05, power=0.8)
    assert compared(np.repeat(GAPS, 5), **{key: np.arange(1000) // 5}).rows_needed(0.1) == approx(want, rel=0.02)


def test_rows_needed_on_gpqa_is_what_evalconfidence_reports():
    result = measure("score", data=Path(__file__).parents[2] / "examples/gpqa.csv", model="model_id", item="item_id")
    assert result.compare(*result.models).rows_needed(0.06, power=0.8) == 334


def test_more_rows_do_not_make_up_for_runs_that_differ():
    pair = compared(np.add.outer([-0.05, 0, 0.05], GAPS).ravel(), run=np.arange(600) // 200, item=np.arange(600) % 200)
    assert pair.rows_needed(0.2) > 2 * compared().rows_needed(0.2)
    with pytest.raises(InputError, match="more runs"):
        pair.rows_needed(0.1)


@pytest.mark.parametrize("arguments", [(0,), (np.nan,), ("0.1",), (0.1, 80), (0.1, 0.2), (0.1, 1)], ids=str)
def test_rows_needed_refuses_what_is_no_difference_or_power(arguments):
    with pytest.raises(InputError, match="must be"):
        compared().rows_needed(*arguments)
