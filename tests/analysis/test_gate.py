"""`heldout gate`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

COLUMNS = "--target y --pred p --id id"


def save(name, rows, wrong, **columns):
    """Alternating classes, with the rows in `wrong` mislabelled. The file is shuffled."""
    truth = np.arange(rows) % 2
    predicted = truth.copy()
    predicted[wrong] ^= 1
    table = pd.DataFrame({"id": np.arange(rows), "y": truth, "p": predicted, **columns})
    table.sample(frac=1, random_state=len(name)).to_csv(name, index=False)
    return table


@pytest.mark.parametrize(
    ("offset", "relation", "code"), [(-1, ">=", 0), (0, ">=", 3), (1, ">=", 1), (1, "<=", 0), (-1, "<", 1)]
)
def test_a_requirement_is_judged_on_the_whole_interval(cli, offset, relation, code):
    save("new.csv", 200, slice(30))
    low, high = proportion_confint(170, 200, method="wilson")
    bound = {-1: low - 0.001, 0: low + 0.001, 1: high + 0.001}[offset]
    assert cli(f"gate new.csv {COLUMNS} --require 'accuracy{relation}{bound}'")[0] == code


def test_one_failure_outweighs_passes_and_doubts(cli):
    save("new.csv", 200, slice(30))
    assert cli(f"gate new.csv {COLUMNS} --require 'recall>=0.5' --require 'f1>=0.85' --require 'accuracy>0.99'")[0] == 1


def test_an_undefined_metric_never_passes(cli):
    save("new.csv", 200, slice(1, None, 2))
    code, out, _ = cli(f"gate new.csv {COLUMNS} --require 'precision>=0.1'")
    assert code == 3
    assert "no row was predicted" in out


def test_the_rows_named_decide_it_four_times_in_five(cli):
    save("new.csv", 200, slice(30))
    rows = json.loads(cli(f"gate new.csv {COLUMNS} --require 'accuracy>=0.82' --format json")[1])["conditions"][0][
        "rows_to_decide"
    ]
    hits = np.arange(rows + 1)
    passes = proportion_confint(hits, rows, method="wilson")[0] >= 0.82
    assert 0.75 < stats.binom.pmf(hits[passes], rows, 0.85).sum() < 0.92


@pytest.mark.parametrize(
    ("wrong", "margin", "code"), [(50, 0, 0), (100, 0.01, 0), (100, 0, 3), (105, 0.005, 3), (200, 0.01, 1)]
)
def test_not_worse_than_the_baseline(cli, wrong, margin, code):
    save("new.csv", 1000, slice(wrong))
    save("older.csv", 1000, slice(100))
    assert cli(f"gate new.csv --baseline older.csv {COLUMNS} --metric accuracy --margin {margin}")[0] == code


def test_errors_are_better_when_lower(cli):
    truth, noise = np.random.default_rng(0).normal(size=(2, 300))
    for name, size in (("good.csv", 0.5), ("bad.csv", 1)):
        pd.DataFrame({"id": range(300), "y": truth, "p": truth + size * noise}).to_csv(name, index=False)
    assert cli(f"gate good.csv --baseline bad.csv {COLUMNS}")[0] == 0
    assert cli(f"gate bad.csv --baseline good.csv {COLUMNS} --margin 0.1")[0] == 1


@pytest.mark.parametrize(("wrong", "code"), [(19, 0), (40, 1)])
def test_a_segment_fails_only_after_correction(cli, wrong, code):
    # On its own, 81 of 100 would fail a bound of 0.88; as one of 20 segments it does not.
    assert proportion_confint(81, 100, method="wilson")[1] < 0.88 < proportion_confint(81, 100, 0.05 / 20, "wilson")[1]
    save("new.csv", 2000, slice(wrong), site=np.arange(2000) // 100)
    assert cli(f"gate new.csv {COLUMNS} --require 'accuracy>=0.88' --by site")[0] == code


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[1:], "lacks 1 id"),
        (lambda table: table.assign(id=table.id.replace(3, 4)), "is repeated"),
        (lambda table: table.assign(y=1 - table.y), "disagree on the truth"),
    ],
)
def test_files_must_describe_the_same_rows(cli, spoil, message):
    spoil(save("new.csv", 50, slice(5))).to_csv("old.csv", index=False)
    code, _, error = cli(f"gate new.csv --baseline old.csv {COLUMNS}")
    assert code == 2
    assert message in error


def test_the_positive_class_is_never_guessed(cli):
    pd.DataFrame({"y": ["ok"] * 30 + ["fraud"] * 10, "p": ["ok"] * 40}).to_csv("new.csv", index=False)
    command = "gate new.csv --target y --pred p --require 'recall>=0.5'"
    assert "--positive" in cli(command)[2]
    assert [cli(f"{command} --positive {label}")[0] for label in ("ok", "fraud")] == [0, 1]
