"""The checks of values that are already scored: each fires where it should, and only there."""

import numpy as np
import pandas as pd
import pytest

from heldout import InputError, measure

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"q": np.arange(120) % 40, "v": RNG.random(120), "other": np.arange(120) // 40})


def codes(result):
    return {check.code for check in result.checks}


@pytest.mark.parametrize(
    ("column", "best", "fires"),
    [
        *[(name, {}, True) for name in ("latency", "latency_ms", "cost", "val_loss", "Error Rate", "perplexity")],
        ("latency", {"best": "low"}, False),
        ("time_to_failure", {"best": "high"}, False),
        *[(name, {}, False) for name in ("score", "accuracy", "glossary", "costume")],
    ],
)
def test_wrong_direction(column, best, fires):
    assert ("wrong-direction" in codes(measure(column, data={column: TABLE.v}, **best))) == fires


def test_wrong_direction_names_only_the_doubtful_column():
    table = {"score": TABLE.v, "cost": TABLE.v, "latency": TABLE.v}
    (check,) = measure(list(table), data=table, best={"cost": "low"}).checks
    assert [name in check.message for name in table] == [False, False, True]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("picked", ["random", "lowest", "highest", "all"])
def test_gold_not_random(picked, seed):
    rng = np.random.default_rng(seed)
    judged = rng.normal(size=400)
    key = {"random": rng.random(400), "lowest": judged, "highest": -judged, "all": np.zeros(400)}[picked]
    gold = np.where(key <= np.quantile(key, 0.1), judged + rng.normal(size=400), np.nan)
    assert ("gold-not-random" in codes(measure(judged, gold=gold))) == (picked in {"lowest", "highest"})


@pytest.mark.parametrize(
    ("column", "options", "fires"),
    [
        ("seed", {}, True),
        ("run_id", {}, True),
        ("seed", {"run": "seed"}, False),
        ("seed", {"independent": True}, False),
        ("epoch", {}, False),
    ],
)
def test_mixed_rows(column, options, fires):
    result = measure("v", data=TABLE.rename(columns={"other": column}), item="q", **options)
    assert ("mixed-rows" in codes(result)) == fires


def test_a_seed_that_is_the_same_within_each_item_mixes_nothing():
    assert "mixed-rows" not in codes(measure("v", data=TABLE.assign(seed=TABLE.q), item="q"))


def test_rows_of_several_models_are_not_taken_for_samples():
    table = TABLE.rename(columns={"other": "model_name"})
    with pytest.raises(InputError, match='model="model_name"'):
        measure("v", data=table, item="q")
    assert measure("v", data=table, item="q", independent=True).n == 40
