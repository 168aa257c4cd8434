"""A `by` column of many numbers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import heldout

RNG = np.random.default_rng(0)
AGE, Y = RNG.integers(18, 90, 400), RNG.integers(2, size=400)


def segments(by, **options):
    return heldout.score(Y, Y, by=by, **options).predictions.segment


@pytest.mark.parametrize("values", [AGE, RNG.normal(size=400), 1e6 + RNG.random(400), AGE.astype(np.float32) / 7])
def test_quartiles_are_those_of_pandas(values):
    found = segments(values)
    assert found.str[1].astype(int).tolist() == (pd.qcut(values, 4, labels=False) + 1).tolist()
    assert found.nunique() == 4


def test_a_quartile_is_named_by_its_values():
    result = heldout.score([1] * 40, [1] * 10 + [0] * 30, data={"age": np.arange(30, 70)}, by="age")
    assert result.table("segment").segment[:4].tolist() == [
        f"Q{q + 1}: {30 + 10 * q} to {39 + 10 * q}" for q in range(4)
    ]
    assert result.estimate("accuracy", segment="Q1").value == 1
    assert "quartiles" in result.notes[0]


@pytest.mark.parametrize(
    "by",
    [
        np.arange(400) % 40,
        np.arange(400) % 40 + 1.0,
        pd.Series(AGE, name="hospital"),
        pd.Series(AGE + 1900, name="year"),
        pd.Series(AGE, name="zip"),
        pd.Series(AGE, dtype="category"),
        AGE.astype(str),
        AGE % 20 * 1.5,
    ],
)
def test_codes_and_few_values_stay_apart(by):
    assert segments(by).nunique() == len(set(by))


def test_a_file_and_a_frame_with_gaps_are_cut_alike(tmp_path):
    ages = [None, *map(int, AGE[1:])]
    pl.DataFrame({"age": ages, "bmi": AGE / 3.3}).write_csv(path := tmp_path / "rows.csv")
    for name in ("age", "bmi"):
        expected = segments(name, data=pd.read_csv(path)).tolist()
        assert segments(name, data=path).tolist() == segments(name, data=pl.read_csv(path)).tolist() == expected
    assert segments("age", data=path)[0] == "(empty)"
    assert segments(["age", "bmi"], data=path)[1].startswith("age=Q")


def test_as_text_keeps_every_value(cli):
    pd.DataFrame({"y": Y, "p": Y, "age": AGE}).to_csv("rows.csv", index=False)
    assert "Q1" in cli("score rows.csv --target y --pred p --by age")[1]
    assert "Q1" not in cli("score rows.csv --target y --pred p --by age --as-text age")[1]


def test_a_stray_word_is_a_question_among_amounts_and_a_code_among_codes(cli):
    typed = ["12a", *AGE[1:]]
    pd.DataFrame({"y": Y, "p": Y, "age": typed, "store_id": typed}).to_csv("rows.csv", index=False)
    code, _, message = cli("score rows.csv --target y --pred p --by age")
    assert code == 2 and '"12a"' in message
    assert "12a" in set(segments("store_id", data="rows.csv"))
