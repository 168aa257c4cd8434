"""A cognitive walkthrough from steps to failures."""

import json
from pathlib import Path

import pandas as pd
import pytest

from heldout import InputError, ux

HEADER = "task,step,action,q1,q2,q3,q4,reason\n"


def test_from_steps_to_failures(cli):
    Path("steps.csv").write_text("Task,Step,Action\nPay,1,=Open the 장바구니\nPay,2,Press Pay\nPay,10,Wait\n")
    assert cli("ux walkthrough steps.csv --evaluators A,B")[0] == 0
    assert "Nothing is answered" in cli("ux walkthrough steps-answers.csv")[2]
    sheet = pd.read_csv("steps-answers.csv", dtype=str)
    assert sheet.action[0] == "'=Open the 장바구니"
    sheet[["q1", "q2", "q3", "q4"]] = "Yes"
    sheet.loc[1, ["q2", "reason"]] = "NO", "Below the fold"
    sheet.loc[5, ["q3", "q4"]] = "?", ""
    sheet[::-1].to_csv("steps-answers.csv", index=False)

    data = json.loads(cli("ux walkthrough steps-answers.csv --format json")[1])
    assert data["steps"][0]["action"] == "=Open the 장바구니"
    outcomes = [(one["outcome"], one["failed_questions"], one["disputed"]) for one in data["steps"]]
    assert outcomes == [("passes", [], False), ("fails", ["q2"], True), ("unsure", [], False)]
    assert [(one["yes"], one["no"], one["unsure"]) for one in data["questions"]] == [
        (6, 0, 0),
        (5, 1, 0),
        (5, 0, 1),
        (5, 0, 0),
    ]
    assert data["tasks"] == [{"task": "Pay", "steps": 3, "steps_failing": 1, "first_failure": "2"}]
    assert [check["code"] for check in data["checks"]] == ["blank-answers"]

    filled = Path("steps-answers.csv").read_bytes()
    assert (cli("ux walkthrough steps.csv --evaluators A,B")[0], Path("steps-answers.csv").read_bytes()) == (2, filled)


def test_a_sheet_from_each_evaluator(cli):
    for folder, answer in (("a", "n"), ("b", "y")):
        Path(folder).mkdir()
        Path(folder, "answers.csv").write_text(f"{HEADER}Pay,1,Open,y,{answer},y,y,\n")
    result = ux.walkthrough(["a/answers.csv", "b/answers.csv"])
    assert (result.n, result.estimate("step_failure").value) == (2, 0.5)
    assert [check.code for check in result.checks] == ["no-reason"]
    with pytest.raises(InputError, match="two sheets"):
        ux.walkthrough(["a/answers.csv", "a/answers.csv"])


def test_own_questions(cli):
    Path("two.txt").write_text("Will they know what to do?\nWill they see progress?\n")
    ux.walkthrough({"task": ["Pay"], "step": [1], "action": ["Open"]}, questions="two.txt", out="sheet.csv")
    answered = pd.read_csv("sheet.csv").assign(q1="yes", q2="no")
    assert ux.walkthrough(answered, questions="two.txt").to_dict()["questions"][1]["steps_failing"] == 1
    with pytest.raises(InputError, match="--questions"):
        ux.walkthrough(answered)


@pytest.mark.parametrize(
    ("row", "message"),
    [("Pay,2,Go,y,sort of,y,y,", '(line 3), such as "sort of"'), ("pay,1,Open,y,y,y,y,", "line 2 and line 3")],
)
def test_bad_rows_are_named(cli, row, message):
    Path("w.csv").write_text(f"{HEADER}Pay,1,Open,y,y,y,y,\n{row}\n")
    code, _, error = cli("ux walkthrough w.csv")
    assert (code, message in error) == (2, True)
