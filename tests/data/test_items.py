"""Long tables: rows are paired by item, whatever their order."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from heldout import InputError, measure, score

RNG = np.random.default_rng(0)
LONG = pd.MultiIndex.from_product([["b", "a"], range(3), range(40)], names=["system", "try", "q"]).to_frame(False)
LONG["y"] = RNG.integers(2, size=40)[LONG.q]
LONG["p"] = stats.norm.cdf(LONG.y - 0.5 + RNG.normal(size=240))
LONG["said"] = 1 * (LONG.p > 0.5)
LONG = LONG.sample(frac=1, random_state=0)
ONCE = LONG[LONG["try"] == 0]
KEYS = {"model": "system", "item": "q"}


def test_predictions_are_paired_by_item():
    result = score("y", "said", y_score="p", data=ONCE, **KEYS)
    right = ONCE.assign(right=ONCE.y == ONCE.said).pivot(index="q", columns="system", values="right")
    exact = stats.binomtest((right.a & ~right.b).sum(), (right.a != right.b).sum()).pvalue
    assert result.compare("a", "b", "accuracy", test="mcnemar").p_value == approx(exact)
    assert (result.n, result.models) == (40, list(ONCE.system.unique()))
    for name, own in ONCE.groupby("system"):
        assert result.estimate("roc_auc", name).value == approx(sk.roc_auc_score(own.y, own.p))
    back = result.predictions.merge(ONCE, left_on=["model", "item"], right_on=["system", "q"])
    assert (len(back), list(back.y_score)) == (80, list(back.p))


def test_an_items_samples_form_a_group():
    own = LONG[LONG.system == "a"]
    found = score("y", "said", data=LONG, **KEYS).estimate("accuracy", "a")
    grouped = score(own.y, own.said, groups=own.q).estimate("accuracy")
    assert (found.value, found.low, found.high) == approx(((own.y == own.said).mean(), grouped.low, grouped.high))


@pytest.mark.parametrize(
    ("name", "function", "column"), [("f1", sk.f1_score, "said"), ("roc_auc", sk.roc_auc_score, "p")]
)
def test_a_metric_is_the_mean_over_runs(name, function, column):
    table = LONG[(LONG.system == "a") | (LONG["try"] > 0)]
    result = score("y", "said", y_score="p", data=table, run="try", metrics=name, **KEYS)
    want = table.groupby(["system", "try"]).apply(lambda own: function(own.y, own[column]))
    assert dict(result.table("run").set_index(["model", "run"]).value) == approx(dict(want))
    assert dict(result.table().set_index("model").value) == approx(dict(want.groupby("system").mean()))


@pytest.mark.parametrize("call", [lambda **given: measure("p", **given), lambda **given: score("y", "said", **given)])
def test_an_item_that_a_model_lacks_is_refused_or_dropped_for_all(call):
    lacking = ONCE[(ONCE.system == "b") | (ONCE.q != 7)]
    with pytest.raises(InputError, match=r'Model "a" lacks 1 of the 40 items, such as "?7.*missing="drop"'):
        call(data=lacking, **KEYS)
    result = call(data=lacking, missing="drop", **KEYS)
    assert result.n == 39
    assert 7 not in set(result.predictions["item"])
    assert any("Dropped 1 item" in note for note in result.notes)


def test_an_empty_value_drops_its_item_for_all():
    table = ONCE.assign(p=ONCE.p.mask((ONCE.system == "a") & (ONCE.q < 3)))
    found = measure("p", data=table, missing="drop", **KEYS).table().set_index("model").value
    assert dict(found) == approx(dict(ONCE[ONCE.q >= 3].groupby("system").p.mean()))


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (ONCE.assign(q=ONCE.q + 100 * (ONCE.system == "a")), {"missing": "drop"}, "No item is shared"),
        (ONCE.assign(y=ONCE.said), {}, "more than one value of the truth"),
        (LONG[1:], {}, "more rows for some models"),
        (LONG[1:], {"run": "try"}, "Run .* of model .* lacks 1"),
        (ONCE, {"groups": "said"}, "more than one value"),
        (ONCE, {"by": "said"}, "more than one value"),
        (ONCE, {"sample_weight": "p"}, "more than one value"),
        (ONCE.assign(q=ONCE.q.mask(ONCE.q == 3)), {}, 'missing="drop"'),
    ],
)
def test_rows_that_cannot_be_paired_are_refused(table, options, cause):
    with pytest.raises(InputError, match=cause):
        score("y", "said", data=table, **KEYS, **options)


@pytest.mark.parametrize("ids", [(int, float), (int, str), (float, str)], ids=str)
def test_ids_pair_whatever_their_type(ids):
    tables = {name: own.astype({"q": kind}) for (name, own), kind in zip(ONCE.groupby("system"), ids, strict=True)}
    assert measure("p", data=tables, item="q").n == 40


def test_a_recurring_subject_groups_the_items():
    table = ONCE.assign(patient_id=ONCE.q // 4)
    found, grouped, apart = (
        measure("p", data=table, **KEYS, **options).estimate("mean", "a")
        for options in ({}, {"groups": "patient_id"}, {"independent": True})
    )
    assert found == grouped != apart
