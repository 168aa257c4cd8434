"""Task studies, as people keep them."""

import datetime
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from heldout import InputError, ux

EXAMPLE = Path(__file__).parents[2] / "examples" / "ux" / "tasks.csv"
SECONDS = [55, 65, 75, 62, 45, 135]
GEOMETRIC_MEAN = (68.2411, 46.0051, 101.2245)


def study(**columns):
    n = len(next(iter(columns.values())))
    return {"participant": [f"P{at}" for at in range(n)], "task": ["pay"] * n, **columns}


def triple(found):
    return pytest.approx((found.value, found.low, found.high), rel=1e-5)


def test_completion_from_words_in_any_case_with_a_blank():
    result = ux.tasks(study(Success=["Yes", " PASS", "true", "1", "fail", "", "n/a"]))
    assert triple(result.estimate("completion", segment="pay")) == (0.8, 0.359631, 0.979679)
    assert result.to_dict()["left_out"][0]["places"] == ["row 5", "row 6"]


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time", SECONDS),
        ("Time on task (m:ss)", ["0:55", "1:05", "01:15", "62", "0:00:45", "2:15.0"]),
        ("duration", ["55s", "1m 5s", "1 min 15 sec", "62 s", "0.75 min", "2'15\""]),
        ("time_ms", [1000 * one for one in SECONDS]),
        ("Time (min)", [one / 60 for one in SECONDS]),
        ("time", pd.to_timedelta(SECONDS, "s")),
    ],
)
def test_times(name, times):
    assert triple(ux.tasks(study(**{name: times})).estimate("time")) == GEOMETRIC_MEAN


def test_times_are_of_successes_unless_all_are_asked_for():
    data = study(time=[*SECONDS, 600], success=[1] * 6 + [0])
    assert triple(ux.tasks(data).estimate("time")) == GEOMETRIC_MEAN
    assert ux.tasks(data, all_times=True).estimate("time").value == pytest.approx(stats.gmean([*SECONDS, 600]))


def test_minutes_that_a_spreadsheet_took_for_hours(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Participant", "Task", "Time"])
    for at, seconds in enumerate(SECONDS):
        book.active.append([at + 1, 1, datetime.time(*divmod(seconds, 60))])
    book.save(tmp_path / "times.xlsx")
    with pytest.raises(InputError, match="--time-unit m:ss"):
        ux.tasks(tmp_path / "times.xlsx")
    assert triple(ux.tasks(tmp_path / "times.xlsx", time_unit="m:ss").estimate("time")) == GEOMETRIC_MEAN


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("P2,a,partly,5,0", 'such as yes or no in 1 row (first: "partly" on line 3'),
        ("P2,a,0.5,5,0", "(line 3)"),
        ("P2,a,yes,1:75,0", '"1:75" on line 3'),
        ("P2,a,yes,-4,0", "is negative in 1 row (line 3)"),
        ("P2,a,yes,4,1.5", "is not a count in 1 row (line 3)"),
        ("p1,A,no,5,0", "same attempt appears twice, on line 2 and line 3"),
        (",a,no,5,0", "is empty in 1 row (line 3)"),
    ],
)
def test_bad_rows_are_named(cli, row, message):
    Path("t.csv").write_text(f"participant,task,success,time,errors\nP1,a,yes,4,0\n{row}\n")
    code, out, error = cli("ux tasks t.csv")
    assert (code, out) == (2, "")
    assert message in error


def test_own_words_for_success():
    result = ux.tasks(
        study(outcome=["Direct", "indirect", "gave up", "partial"]), success_values=["direct", "Indirect"]
    )
    assert result.estimate("completion").value == 0.5


def test_one_word_for_success_is_not_read_letter_by_letter():
    result = ux.tasks(study(outcome=["Direct", "direct", "direct", "d"]), success_values="direct")
    assert result.estimate("completion").value == 0.75


def two_conditions(first, second):
    ids = [*first, *second]
    success = [at < 10 for at in range(len(first))] + [at < 4 for at in range(len(second))]
    conditions = ["old"] * len(first) + ["new"] * len(second)
    return {"participant": ids, "task": ["pay"] * len(ids), "condition": conditions, "success": success}


@pytest.mark.parametrize(
    "ids",
    [
        (range(1, 13), range(1, 13)),
        ([f"P{at}" for at in range(1, 13)], [f"P{at}" for at in range(1, 14)]),
        (range(1, 13), range(12, 25)),
    ],
)
def test_doubtful_ids_are_asked_about(ids):
    with pytest.raises(InputError, match=r"--paired .* --unpaired"):
        ux.tasks(two_conditions(*ids))


def test_different_people_are_unpaired():
    told = ux.tasks(two_conditions(range(1, 13), range(1, 14)), paired=False)
    for result in (told, ux.tasks(two_conditions(range(12), range(20, 33)))):
        found = result.compare("old", "new", "completion")
        assert (found.p_value, found.verdict, result.n) == (pytest.approx(0.0095483, rel=1e-5), "better", 25)
        assert result.compare("new", "old", "completion").verdict == "worse"


def test_recurring_ids_are_paired_by_id_and_not_by_order():
    frame = pd.read_csv(EXAMPLE).sample(frac=1, random_state=0)
    means = frame.pivot_table("seq", "participant", "condition")
    result = ux.tasks(frame)
    want = stats.ttest_rel(means["redesign"], means["current"])
    assert result.compare("redesign", "current", "seq").p_value == pytest.approx(want.pvalue)
    assert any("paired" in note for note in result.to_dict()["notes"])


def test_someone_who_met_one_condition_is_reported():
    frame = pd.read_csv(EXAMPLE).query("participant != 'P05' or condition == 'current'")
    result = ux.tasks(frame)
    assert result.compare("redesign", "current", "seq").difference.n == 11
    assert [check.code for check in result.checks] == ["incomplete-pairs"]


def test_a_faster_design_is_better_by_a_ratio():
    times = np.random.default_rng(0).lognormal([[4], [3]], 0.3, (2, 8))
    result = ux.tasks(study(condition=np.repeat(["old", "new"], 8), time=times.ravel()))
    found = result.compare("new", "old", "time")
    want = stats.ttest_ind(*np.log(times[::-1]), equal_var=False).confidence_interval()
    assert triple(found.difference) == (stats.gmean(times[1]) / stats.gmean(times[0]), *np.exp(want))
    assert (found.verdict, "ratio 0." in str(found)) == ("better", True)


def test_files_and_frames_agree(cli):
    printed = json.loads(cli(f"ux tasks {EXAMPLE} --format json")[1])
    for frame in (pd.read_csv(EXAMPLE), pl.read_csv(EXAMPLE)):
        assert ux.tasks(frame).to_dict() == printed


def test_a_planned_sheet_can_be_filled_and_analysed(cli):
    command = "ux plan --conditions A,B --tasks x,y --participants 4 --out sheet.csv"
    assert cli(command)[0] == cli(command)[0] == 0
    pd.read_csv("sheet.csv").assign(success="yes").to_csv("sheet.csv", index=False)
    filled = Path("sheet.csv").read_bytes()
    assert (cli(command)[0], Path("sheet.csv").read_bytes()) == (2, filled)
    assert ux.tasks("sheet.csv").estimate("completion", "B", segment="y").n == 4


def test_slips_in_a_name_make_no_new_task():
    result = ux.tasks(study(task=["Pay bill", "pay  bill", "Pay bill.", "Ｐａｙ bill"], success=[1, 1, 0, 1]))
    assert result.estimate("completion", segment="Pay bill").n == 4


def test_row_numbers_are_not_taken_for_people():
    with pytest.raises(InputError, match="may number the rows"):
        ux.tasks({"ID": [1, 2, 3, 4], "who": list("aabb"), "task": list("xyxy"), "success": [1, 0, 1, 1]})
