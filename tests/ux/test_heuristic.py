"""A heuristic evaluation from the briefing to the debriefing, and problem discovery."""

import csv
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from heldout import InputError, ux
from heldout.ux.criteria import named_in, read_criteria
from heldout.ux.inspection.similarity import suggest

FINDINGS = {
    "A": [("Search button is hard to find", "6", "3"), ("No undo after deleting", "User control", "Major")],
    "B": [("Hard to find the search button", "H6", ""), ("결제 오류 메시지가 모호함", "9; 2", "4")],
    "C": [("Prices lack a currency", "", "1 - cosmetic")],
}
MATRIX = [list(map(int, row)) for row in ["1111", "1111", "1111", "0010", "1110", "1001", "1100"]]


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


def add(path, findings):
    with open(path, "a", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows(["", title, heuristic, "", severity, ""] for title, heuristic, severity in findings)


def fill(path, column, by_problem):
    rows = rows_of(path)
    with open(path, "w", encoding="utf-8-sig", newline="") as sheet:
        writer = csv.DictWriter(sheet, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(row | {column: by_problem.get(int(row["problem"]), "")} for row in rows)


@pytest.fixture
def study(cli):
    assert cli("ux heuristic brief study --evaluators A,B,C")[0] == 0
    for name, findings in FINDINGS.items():
        add(f"study/findings-{name}.csv", findings)
    return Path("study")


def test_brief_merge_and_debrief(cli, study):
    assert "Visibility of system status" in (study / "briefing.html").read_text()
    merged = json.loads(cli("ux heuristic merge study --format json")[1])
    assert [(one["problem"], one["suggested"]) for one in merged["suggestions"]] == [("3", "1")]
    assert (len(merged["problems"]), merged["checks"]) == (5, [])
    assert "unconfirmed-duplicates" in cli("ux heuristic debrief study")[1]

    fill(study / "problems.csv", "same_as", {3: "Yes"})
    cli("ux heuristic merge study")
    assert [(row["problem"], row["severity"]) for row in rows_of(study / "ratings-C.csv")] == [(n, "") for n in "1245"]
    for name, ratings in {
        "A": {1: 3, 2: 3, 4: 4, 5: 0},
        "B": {1: 2, 2: 2, 4: 4, 5: 3},
        "C": {1: 3, 4: 3, 5: 1},
    }.items():
        fill(study / f"ratings-{name}.csv", "severity", ratings)

    data = json.loads(cli("ux heuristic debrief study --format json")[1])
    problems = data["problems"]
    assert [(one["problem"], one["found_by"]) for one in problems] == [
        ("4", ["B"]),
        ("1", ["A", "B"]),
        ("2", ["A"]),
        ("5", ["C"]),
    ]
    assert [one["severity"] for one in problems] == pytest.approx([11 / 3, 8 / 3, 2.5, 4 / 3])
    assert problems[1]["heuristics"] == ["Recognition rather than recall"]
    assert (data["disputes"], data["checks"]) == (["5"], [])
    values = {one["metric"]: one["value"] for one in data["estimates"]}
    assert values["any_two_agreement"] == pytest.approx((1 / 3 + 0 + 0) / 3)
    assert values["discovery_rate"] == pytest.approx((5 / 12 / (1 + 3 / 4) + (5 / 12 - 1 / 3) * 2 / 3) / 2)


def test_filled_sheets_are_never_overwritten(study):
    ux.merge(study)
    fill(study / "problems.csv", "same_as", {3: 1})
    fill(study / "ratings-A.csv", "severity", {1: 4, 3: 2})
    fill(study / "ratings-B.csv", "comment", {2: "only a comment so far"})
    kept = {path: path.read_bytes() for path in study.glob("*.csv") if path.name != "ratings-C.csv"}
    ux.brief(study, "a,B,C,D")
    ux.merge(study)
    assert {path: path.read_bytes() for path in kept} == kept
    assert ux.debrief(study).to_dict()["problems"][0]["ratings"] == {"A": 3}


def test_late_findings_go_under_the_decisions_made(study):
    ux.merge(study)
    fill(study / "problems.csv", "same_as", {3: "#1", 5: "drop"})
    fill(study / "ratings-A.csv", "severity", {1: 4})
    add(study / "findings-C.csv", [("Deleting has no undo", "", "")])
    assert "unmerged-findings" in repr(ux.debrief(study))
    result = ux.merge(study)
    rows = rows_of(study / "problems.csv")
    assert [row["same_as"] for row in rows] == ["", "", "#1", "", "drop", ""]
    assert (rows[5]["problem"], rows[5]["suggested"]) == ("6", "2")
    assert [check.code for check in result.checks] == ["ratings-behind"]
    assert [row["problem"] for row in rows_of(study / "ratings-B.csv")] == ["1", "2", "4", "6"]


def test_text_survives_and_is_never_a_formula(cli):
    titles = ["=SUM(A1)", "+ 버튼", '-5 "off", <b>bold</b>', "@home\nsecond line", "'quoted'", "007", "NA", "$a$ _b_"]
    ux.brief("s", ["김"])
    add("s/findings-김.csv", [(title, "", "2") for title in [*titles, "''=kept"]])
    ux.merge("s")
    for path in ("s/problems.csv", "s/ratings-김.csv"):
        assert Path(path).read_bytes().startswith(b"\xef\xbb\xbf")
        assert not any(cell.startswith(tuple("=+-@")) for row in rows_of(path) for cell in row.values())
    assert [one["title"] for one in ux.debrief("s").to_dict()["problems"]] == [*titles, "'=kept"]


def test_a_sheet_saved_as_a_workbook(study):
    book = openpyxl.Workbook()
    for row in (["Title", "Severity"], ["Logo is blurred", 1]):
        book.active.append(row)
    ux.brief(study, "D")
    book.save(study / "findings-D.xlsx")
    assert ux.merge(study).to_dict()["evaluators"][-1] == {"evaluator": "D", "findings": 1}
    add(study / "findings-D.csv", [("Another", "", "")])
    with pytest.raises(InputError, match="both filled in"):
        ux.merge(study)


@pytest.mark.parametrize(
    ("sheet", "column", "value", "message"),
    [
        ("ratings-B", "severity", 5, "from 0 to 4 in 1 row (line 3)"),
        ("ratings-B", "severity", "high", '"high" on line 3'),
        ("problems", "same_as", 77, '"77" on line 3'),
        ("problems", "same_as", "yes", "points to no problem"),
    ],
)
def test_bad_cells_are_named(cli, study, sheet, column, value, message):
    ux.merge(study)
    fill(study / f"{sheet}.csv", column, {2: value})
    code, _, error = cli("ux heuristic debrief study")
    assert (code, message in error, sheet in error) == (2, True, True)


def test_ratings_of_a_renumbered_list_are_refused(study):
    ux.merge(study)
    fill(study / "ratings-A.csv", "severity", {3: 4})
    (study / "problems.csv").unlink()
    add(study / "findings-A.csv", [("Logo is blurred", "", "")])
    ux.merge(study)
    with pytest.raises(InputError, match="Correct the numbers"):
        ux.debrief(study)


def test_own_heuristics(cli):
    Path("own.txt").write_text("# Ours\n1. Trust: says what it does with data\n2. Speed\n")
    ux.brief("s", "A,B,C", heuristics="own.txt")
    assert "Nielsen&#x27;s ten" not in Path("s/briefing.html").read_text()
    add("s/findings-A.csv", [("Slow", "2", ""), ("Ugly", "Beauty", "")])
    assert '"Beauty" on line 3' in ux.merge("s").checks[1].message
    assert [one["heuristics"] for one in ux.debrief("s").to_dict()["problems"]] == [["Speed"], ["Beauty"]]
    assert cli("ux heuristic brief s --evaluators A --heuristics nielsen")[0] == 2


@pytest.mark.parametrize("names", ["A,a", "A,,B", "../A"])
def test_bad_evaluators_write_nothing(cli, names):
    assert (cli(f"ux heuristic brief s --evaluators {names}")[0], Path("s").exists()) == (2, False)


@pytest.mark.parametrize(
    ("cell", "numbers"),
    [
        ("4", [4]),
        ("#4, H10", [4, 10]),
        ("consistency & standards", [4]),
        ("Help users recognise, diagnose, and recover from errors", [9]),
        ("1 and 3", [1, 3]),
        ("11", []),
    ],
)
def test_heuristics_by_number_or_name(cell, numbers):
    nielsen = read_criteria("nielsen")
    assert named_in(cell, nielsen)[0] == [nielsen[at - 1].name for at in numbers]


def test_suggestions_work_in_other_scripts_and_over_many_rows():
    filler = [chr(0x4E00 + 2 * at) + chr(0x4E01 + 2 * at) for at in range(600)]
    titles = ["검색 버튼을 찾기 어렵다", *filler, "검색 버튼 찾기가 어려움", "!!!"]
    assert [(one.later, one.earlier) for one in suggest(titles, [""] * len(titles))] == [(601, 0)]


def layouts():
    wide = pd.DataFrame(MATRIX, [f"Issue {at}" for at in range(7)], ["P1", "P2", "P3", "P4"])
    long = wide.stack().rename_axis(["problem", "participant"]).loc[lambda marks: marks > 0].reset_index()
    return [
        wide.reset_index(drop=True),
        wide.map(lambda mark: "X" if mark else None).assign(Severity=1, Total=4).reset_index(names="Description"),
        wide.T.reset_index(names="participant"),
        long[["participant", "problem"]],
    ]


@pytest.mark.parametrize("data", layouts())
def test_discovery_in_each_layout(data):
    result = ux.problems(data)
    found = [result.estimate(name).value for name in ("discovery_rate", "share_found", "any_two_agreement")]
    assert found == pytest.approx([0.4866071, 0.9305297, 0.6230159])


def test_debrief_of_one_table():
    finders = [[f"E{at}" for at, mark in enumerate(row) if mark] for row in MATRIX]
    wide = pd.DataFrame({"Problem": list("abcdefg"), "Found by": finders, "Severity": [3, 1, 1, 4, 2, 2, 0]})
    long = wide.explode("Found by").rename(columns={"Found by": "Evaluator"})
    for data in (long, wide.assign(**{"Found by": list(map(", ".join, finders))})):
        result = ux.debrief(data)
        assert result.estimate("discovery_rate").value == pytest.approx(0.4866071)
        assert "".join(one["title"] for one in result.to_dict()["problems"]) == "daefbcg"


def test_an_unknown_mark_is_reported():
    [check] = ux.problems({"problem": ["a", "b"], "P1": [1, 1], "P2": [1, "n/a"], "P3": ["-", 0]}).checks
    assert (check.code, "1 row (row 1)" in check.message) == ("unknown-marks", True)


def test_a_matrix_marked_by_colour_is_said_to_be_empty(cli):
    Path("m.csv").write_text("problem,P1,P2\na,,\nb,,\n")
    code, _, error = cli("ux problems m.csv")
    assert (code, "colours" in error) == (2, True)


def test_what_is_no_person_or_problem_is_not_counted(cli):
    Path("m.csv").write_text("Problem,Aaa,Bbb,Ccc,Times found\na,1,1,0,2\nb,0,1,0,1\nTotal,1,2,0,3\n")
    out = cli("ux problems m.csv --format json")[1]
    assert (json.loads(out)["discovery"]["raw_rate"], "Aaa" in out) == (0.5, False)
    Path("m.csv").write_text("Problem,P1,P2,Gewicht\na,1,1,3\nb,0,1,1\n")
    assert "--people" in cli("ux problems m.csv")[2]
    assert json.loads(cli("ux problems m.csv --people P1,P2 --format json")[1])["n"] == 2


def test_an_encoding_is_not_forced_on_sheets_that_are_still_as_written(cli):
    ux.brief("s", "A,B")
    Path("s/findings-A.csv").write_bytes("title,severity\n결제 오류,3\n".encode("cp949"))
    assert cli("ux heuristic merge s --encoding cp949")[0] == 0
    assert "결제 오류" in cli("ux heuristic debrief s --encoding cp949")[1]


def test_a_folder_put_together_by_hand(tmp_path):
    (tmp_path / "monday.csv").write_text("Evaluator,Title\nE1,Slow\n")
    (tmp_path / "tuesday.csv").write_text("Evaluator,Title\ne1,Blurred\n")
    (tmp_path / "E2.csv").write_text("Title,Severity\nLoud,2\n")
    assert {one["evaluator"]: one["findings"] for one in ux.merge(tmp_path).to_dict()["evaluators"]} == {
        "E1": 2,
        "E2": 1,
    }
