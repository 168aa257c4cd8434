"""Predictions in several files, and the truth in a file of its own."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

RNG = np.random.default_rng(0)
TRUTH = pd.DataFrame({"id": [f"case {n}" for n in range(90)], "y": RNG.integers(2, size=90)})
GUESSES = TRUTH.assign(y=RNG.random(90) + TRUTH["y"] / 2)
COMMAND = "score guesses.csv --truth truth.csv --id id --target y --format json"


@pytest.fixture
def score(cli):
    def run(options, truth=TRUTH, guesses=GUESSES):
        truth.to_csv("truth.csv", index=False)
        guesses.sample(frac=1, random_state=0).to_csv("guesses.csv", index=False)
        code, out, err = cli(f"{COMMAND} {options}")
        return err if code else json.loads(out)

    return run


def value(result, metric, segment=None):
    [found] = (one["value"] for one in result["estimates"] if (one["metric"], one["segment"]) == (metric, segment))
    return pytest.approx(found)


def test_a_submission_may_name_its_predictions_like_the_truth(score):
    assert value(score("--score y"), "roc_auc") == roc_auc_score(TRUTH["y"], GUESSES["y"])


def test_other_columns_come_from_either_file(score):
    weight, is_public = RNG.random(90), np.arange(90) < 40
    truth, guesses = TRUTH.assign(usage=np.where(is_public, "public", "private")), GUESSES.assign(w=weight)
    expected = roc_auc_score(TRUTH["y"][is_public], GUESSES["y"][is_public], sample_weight=weight[is_public])
    assert value(score("--score y --by usage --weight w", truth, guesses), "roc_auc", "public") == expected


def test_subjects_in_the_file_of_the_truth_are_found(score):
    assert "patient_id" in json.dumps(score("--score y", TRUTH.assign(patient_id=np.arange(90) // 3))["plan"])


def test_unmatched_ids_are_an_error_unless_they_are_dropped(score):
    message = score("--score y", guesses=GUESSES[5:])
    assert '"guesses.csv" lacks 5 ids of "truth.csv", such as "case 0" at line 2' in message
    result = score("--score y --missing drop", TRUTH[:80], GUESSES[5:])
    assert value(result, "roc_auc") == roc_auc_score(TRUTH["y"][5:80], GUESSES["y"][5:80])
    assert all(any(f"lacks {count} ids" in note for note in result["notes"]) for count in (5, 10))


def test_models_must_have_the_same_ids_even_if_rows_may_be_dropped(cli):
    TRUTH.assign(p=1).to_csv("a.csv", index=False)
    TRUTH.assign(p=1)[1:].to_csv("b.csv", index=False)
    code, _, err = cli("score a.csv b.csv --id id --target y --pred p --missing drop")
    assert (code, "same rows" in err) == (2, True)


def test_a_second_truth_must_agree(score):
    assert "disagree on the truth" in score("--pred p", guesses=TRUTH.assign(p=1, y=1))


def test_labels_are_spelled_alike_across_files(score):
    truth = TRUTH.assign(y=np.where(TRUTH["y"], "cat", "dog"))
    guesses = TRUTH.assign(y=np.where(GUESSES["y"] > 0.7, "Cat", "dog"))
    assert "--case fold" in score("--pred y", truth, guesses)
    expected = accuracy_score(TRUTH["y"], GUESSES["y"] > 0.7)
    assert value(score("--pred y --case fold", truth, guesses), "accuracy") == expected


@pytest.mark.parametrize(("first", "typed"), [("case 0", " case 0 "), ("caf\u00e9", "cafe\u0301")])
def test_ids_match_whatever_nobody_can_see(score, first, typed):
    truth, guesses = TRUTH.replace("case 0", first), GUESSES.replace("case 0", typed)
    assert value(score("--score y", truth, guesses), "roc_auc") == roc_auc_score(TRUTH["y"], GUESSES["y"])


@pytest.mark.parametrize(
    ("typed", "message"),
    [("case 1", "repeated, at line 2"), ("CASE 1", "--case keep"), ("", "empty at line 2"), ("NA", "--na-values")],
)
def test_doubtful_ids(score, typed, message):
    assert message in score("--score y", TRUTH.replace("case 0", typed))


def test_whole_numbers_match_across_formats(cli):
    TRUTH.assign(id=np.arange(90.0)).to_parquet("truth.csv")
    GUESSES.assign(id=range(90))[::-1].to_csv("guesses.csv", index=False)
    assert value(json.loads(cli(f"{COMMAND} --score y")[1]), "roc_auc") == roc_auc_score(TRUTH["y"], GUESSES["y"])


@pytest.mark.parametrize("rows", [np.arange(90), np.arange(90)[::-1], np.roll(np.arange(90), 1)])
def test_the_order_of_rows_changes_nothing(score, cli, rows):
    score("--score y")
    GUESSES.iloc[rows].to_csv("guesses.csv", index=False)
    assert value(json.loads(cli(f"{COMMAND} --score y")[1]), "roc_auc") == roc_auc_score(TRUTH["y"], GUESSES["y"])


@pytest.mark.parametrize(
    "columns",
    [
        {"y": TRUTH["y"] == 1},
        {"y": RNG.normal(size=90).astype(np.float32)},
        {"id": pd.date_range("2024-01-31", periods=90, freq="h")},
        {"id": pd.date_range("2024-01-31", periods=90, freq="h", tz="UTC")},
        {"id": pd.date_range("2024-01-31", periods=90)},
    ],
    ids=["booleans", "float32", "hours", "zoned hours", "days"],
)
def test_one_frame_joins_itself_across_formats(cli, columns):
    table = TRUTH.assign(**columns).assign(p=lambda table: table["y"])
    table.to_csv("a.csv", index=False)
    table[::-1].to_parquet("b.parquet", index=False)
    estimates = json.loads(cli("score a.csv b.parquet --id id --target y --pred p --format json")[1])["estimates"]
    perfect = {"accuracy": 1, "mae": 0}
    errors = [one["value"] - perfect[one["metric"]] for one in estimates if one["metric"] in perfect]
    assert errors == pytest.approx([0, 0], abs=1e-7)


def test_value_labels_meet_the_codes_of_another_file(cli):
    pyreadstat.write_sav(TRUTH, "truth.csv", variable_value_labels={"y": {0: "well", 1: "sick"}})
    GUESSES.assign(y=(GUESSES["y"] > 0.7).astype(int))[::-1].to_csv("guesses.csv", index=False)
    result = json.loads(cli(f"{COMMAND} --pred y")[1])
    assert value(result, "accuracy") == accuracy_score(TRUTH["y"], GUESSES["y"] > 0.7)


def test_the_truth_is_never_replaced(score):
    assert "would replace the input" in score("--score y --report truth.csv")


@pytest.mark.parametrize(
    "command",
    [
        "score 'a-*.csv' 'b-*.csv'",
        "score a-1.csv 'b-*.csv'",
        "score 'a-*.csv' b-1.csv",
        "gate 'a-*.csv' --baseline b-1.csv --metric accuracy",
    ],
)
def test_no_file_beside_a_pattern_is_left_out(cli, command):
    for name in ("a-1.csv", "b-1.csv"):
        TRUTH.assign(p=TRUTH["y"]).to_csv(name, index=False)
    code, _, message = cli(f"{command} --item id --target y --pred p")
    assert code == 2
    assert "does not go with other files" in message


@pytest.mark.parametrize("files", ["a.arff b.arff --id id", "a.arff b.arff --item id", "c.csv --truth a.arff --id id"])
def test_several_files_keep_the_weights_that_they_declare(cli, files):
    weight = np.where(np.arange(90) < 10, 9, 1)
    table = TRUTH.assign(id=np.arange(90), p=np.where(weight > 1, 1 - TRUTH["y"], TRUTH["y"]))
    header = "@relation r\n@attribute id numeric\n@attribute y {0,1}\n@attribute p {0,1}\n@data\n"
    rows = [f"{at},{y},{p},{{{weight[at]}}}\n" for at, y, p in table.to_numpy()]
    Path("a.arff").write_text(header + "".join(rows))
    Path("b.arff").write_text(header + "".join(rows[::-1]))
    table[::-1].to_csv("c.csv", index=False)
    code, printed, message = cli(f"score {files} --target y --pred p --metric accuracy --format json")
    assert code == 0, message
    expected = accuracy_score(table["y"], table["p"], sample_weight=weight)
    assert {round(one["value"], 9) for one in json.loads(printed)["estimates"]} == {round(expected, 9)}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("a.arff b.arff --id id", "disagree on the weights"),
        ("c.csv a.arff --id id", "instance weight"),
        ("c.csv a.arff --item id", "instance weight"),
        ("a.arff c.csv --item id", "instance weight"),
    ],
)
def test_weights_that_the_files_do_not_share_are_not_dropped(cli, files, cause):
    table = TRUTH.assign(id=np.arange(90), p=TRUTH["y"], w=1)
    header = "@relation r\n@attribute id numeric\n@attribute y {0,1}\n@attribute p {0,1}\n@attribute w real\n@data\n"
    for name, most in (("a.arff", 2), ("b.arff", 3)):
        rows = [f"{at},{y},{p},1,{{{1 + at % most}}}\n" for at, y, p, _ in table.to_numpy()]
        Path(name).write_text(header + "".join(rows))
    table.to_csv("c.csv", index=False)
    code, _, message = cli(f"score {files} --target y --pred p")
    assert code == 2
    assert cause in message
    assert cli(f"score {files} --target y --pred p --weight w")[0] == 0
