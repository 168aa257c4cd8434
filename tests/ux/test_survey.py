"""Questionnaires, as survey tools export them."""

import json
from pathlib import Path

import openpyxl
import pytest
from survey_forms import LABELS, NUMBERED, WORDING, frame, save

from heldout import InputError, ux

ANSWERS = [4, 2, 4, 1, 4, 2, 5, 2, 4, 2]  # scores 80
NEUTRAL = [3] * 10


def scores(result, metric="sus"):
    return [row[metric] for row in result.to_dict()["scores"]]


@pytest.mark.parametrize(
    "header",
    [
        NUMBERED,
        WORDING,
        [f"SUS{at}" for at in range(1, 11)],
        [f"Q{at}" for at in range(1, 11)],
        [f"Q7_{at}" for at in range(1, 11)],
        [f"{at}. 질문" for at in range(1, 11)],
        [f"How confident are you that these fit? [{text}]" for text in WORDING],
    ],
)
def test_items_are_found_in_any_order(header):
    assert scores(ux.survey(frame(header, ANSWERS, NEUTRAL).iloc[:, ::-1])) == [80, 50]


@pytest.mark.parametrize("pattern", ["{label}", "{at} - {label}", "{label} ({at})", "{at}.0"])
def test_answers_as_labels(pattern):
    assert scores(ux.survey(frame(NUMBERED, [pattern.format(at=at, label=LABELS[at]) for at in ANSWERS]))) == [80]


def test_labels_in_another_language():
    labels = ["전혀 아니다", "아니다", "보통", "그렇다", "매우 그렇다"]
    assert scores(ux.survey(frame(NUMBERED, [labels[at - 1] for at in ANSWERS]), labels=labels)) == [80]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_qualtrics_export(cli, suffix):
    names = [
        "StartDate",
        "Status",
        "IPAddress",
        "ResponseId",
        "RecipientEmail",
        "Q1",
        *(f"Q2_{n}" for n in range(1, 11)),
    ]
    wording = ["Start Date", "Response Type", "IP Address", "Response ID", "Recipient Email", "Your age"]
    ids = [[json.dumps({"ImportId": name}) for name in names]] if suffix == ".csv" else []
    rows = [names, [*wording, *(f"Rate each - {text}" for text in WORDING)], *ids]
    for at, (status, answers) in enumerate(
        [("Survey Preview", [1] * 10), ("IP Address", ANSWERS), ("IP Address", NEUTRAL)]
    ):
        rows.append(["2026-01-01", status, "192.0.2.7", f"R_{at}", "p@example.org", 30, *(LABELS[n] for n in answers)])
    if suffix == ".csv":
        save("q.csv", rows)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save("q.xlsx")
    out = cli(f"ux survey q{suffix} --format json")[1]
    data = json.loads(out)
    assert [row["sus"] for row in data["scores"]] == [80, 50]
    assert data["left_out"][0]["places"][0].startswith("line 4" if suffix == ".csv" else "row 3")
    assert "192.0.2" not in out
    assert "example.org" not in out


@pytest.mark.parametrize(
    ("column", "ids"), [("Email Address", ["a1@example.org", "b2@example.org"]), ("Name", ["Aaa", "Bbb"])]
)
def test_names_and_addresses_stay_out(column, ids):
    result = ux.survey(frame([column, *WORDING], [ids[0], *ANSWERS], [ids[1], *NEUTRAL]))
    assert [row["participant"] for row in result.to_dict()["scores"]] == ["P1", "P2"]
    assert ids[0] not in json.dumps(result.to_dict()) + repr(result)


def test_a_blank_is_not_zero():
    result = ux.survey(frame(NUMBERED, ANSWERS, [None, *ANSWERS[1:]], [None, None, *ANSWERS[2:]], [None] * 10))
    assert scores(result) == pytest.approx([80, 29 / 9 * 25])
    assert [rows["places"] for rows in result.to_dict()["left_out"]] == [["row 3"], ["row 2"]]
    assert [check.code for check in result.checks] == ["prorated"]


def test_several_questionnaires_in_one_file():
    tlx = [
        "Mental Demand",
        "Physical Demand",
        "Temporal Demand",
        "How hard did you have to work to accomplish your level of performance?",
        "Frustration",
        "Performance",
    ]
    umux = ["The app's capabilities meet my requirements", "The app is easy to use"]
    header = [*WORDING, *umux, "Overall, how difficult or easy was the task?", *tlx]
    result = ux.survey(frame(header, [*ANSWERS, "Agree", "Somewhat agree", 6, 5, 0, 15, 0, 5, 100]))
    found = [result.estimate(name).value for name in ("sus", "umux_lite", "seq", "tlx", "tlx_performance")]
    assert found == pytest.approx([80, 75, 6, 125 / 6, 100])


def test_a_seq_column_for_each_task():
    result = ux.survey(frame(["seq_find", "seq_pay"], [7, 2], [6, None], [5, 4]))
    assert [result.estimate("seq", segment=name).value for name in ("seq_find", "seq_pay")] == [6, 3]
    assert result.estimate("seq").value == pytest.approx((4.5 + 6 + 4.5) / 3)


def test_other_scales(cli):
    save("t.csv", [[f"tlx_{at}" for at in range(1, 7)], [1, 21, 11, 11, 6, 16]])
    assert "--scale tlx=1-21" in cli("ux survey t.csv")[2]
    assert json.loads(cli("ux survey t.csv --scale 1-21 --format json")[1])["scores"][0]["tlx"] == 50
    assert scores(ux.survey(frame(NUMBERED, [at - 1 for at in ANSWERS]), scale=(0, 4))) == [80]


def test_items_that_are_already_reversed():
    data = frame(NUMBERED, [5] * 10, [4] * 10)
    assert [check.code for check in ux.survey(data).checks] == ["already-reversed"]
    assert scores(ux.survey(data, all_positive=True)) == [100, 75]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("6", "from 1 to 5 in 1 row (line 3)"),
        ("0", "(line 3)"),
        ("2.5", "(line 3)"),
        ("meh", '"meh" on line 3'),
        ("1 - Strongly agree", "does not fit"),
    ],
)
def test_bad_answers_are_named(cli, cell, message):
    save("s.csv", [NUMBERED, ANSWERS, [cell, *ANSWERS[1:]]])
    code, _, error = cli("ux survey s.csv")
    assert code == 2
    assert message in error


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (frame(NUMBERED[:9], ANSWERS[:9]), "no column for item 10"),
        (frame(["participant", *NUMBERED], ["P1", *ANSWERS], ["P1", *NEUTRAL]), "twice, on row 0 and row 1"),
        (frame(NUMBERED, ["Agree", "Somewhat agree"] * 5), "7-point"),
        (frame([f"Q{at}" for at in range(1, 12)], [3] * 11), "--items"),
        (
            frame([f"{side}_{name}" for side in ("raw", "scored") for name in NUMBERED], ANSWERS * 2),
            "could each be SUS item 1",
        ),
    ],
)
def test_doubtful_files_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        ux.survey(data)


def test_named_items(cli):
    Path("u.csv").write_text("a,b,c\n1,6,5\n")
    assert json.loads(cli("ux survey u.csv --items b,c --format json")[1])["scores"][0]["umux_lite"] == 75
