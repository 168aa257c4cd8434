"""Task studies with one row for each person."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from survey_forms import save

from heldout import InputError, ux

RNG = np.random.default_rng(0)
SUCCESS = RNG.binomial(1, 0.8, (2, 2, 8))  # by condition, task and person
SECONDS = RNG.integers(20, 200, (2, 2, 8))


def columns(success, time, tasks, condition="", at=0):
    patterns = ((success, SUCCESS[at]), (time, SECONDS[at]))
    return {
        pattern.format(task=task, condition=condition): values[number]
        for pattern, values in patterns
        for number, task in enumerate(tasks)
    }


@pytest.mark.parametrize(
    ("success", "time", "tasks"),
    [
        ("{task}_success", "{task}_time_s", ("T1", "T2")),
        ("success_{task}", "time_{task}_s", ("1", "2")),
        ("{task}Completed", "{task}CompletionTime", ("Task1", "Task2")),
        ("{task} [Success (y/n)]", "{task} [Time on task (seconds)]", ("Task 1", "Task 2")),
        ("{task}: Did you complete the task?", "{task}: Time taken", ("Task 1", "Task 2")),
        ("{task} success", "{task} time", ("T1 Start a list", "T2 Pay")),
    ],
)
def test_columns_are_read_as_tasks(success, time, tasks):
    others = {"participant": range(1, 9), "Timestamp": ["2026-01-01"] * 8, "total_time": SECONDS[0].sum(axis=0)}
    result = ux.tasks(columns(success, time, tasks) | others)
    assert (result.n, result.details["attempts"], result.checks) == (8, 16, [])
    for at, task in enumerate(tasks):
        assert result.estimate("completion", segment=task).value == SUCCESS[0, at].mean()
        want = stats.gmean(SECONDS[0, at][SUCCESS[0, at] == 1])
        assert result.estimate("time", segment=task).value == pytest.approx(want)


def both(success, time, tasks, conditions):
    return columns(success, time, tasks, conditions[0]) | columns(success, time, tasks, conditions[1], 1)


def assert_paired(result, old, new):
    logs = np.log(SECONDS).mean(axis=1)
    found = result.compare(new, old, "time")
    assert found.difference.value == pytest.approx(np.exp(np.mean(logs[1] - logs[0])))
    assert (found.p_value, result.n) == (pytest.approx(stats.ttest_rel(*logs).pvalue), 8)


@pytest.mark.parametrize(
    ("success", "time", "tasks", "conditions"),
    [
        ("{condition}_{task}_success", "{condition}_{task}_time_s", ("T1", "T2"), ("Mouse", "Pen")),
        ("{task}_success_{condition}", "{condition}_{task}_time", ("T1", "T2"), ("A", "B")),
        ("{condition} {task} success", "{condition} {task} time", ("search", "pay"), ("Current", "New")),
    ],
)
def test_conditions_in_the_names_are_paired(success, time, tasks, conditions):
    result = ux.tasks(both(success, time, tasks, conditions) | {"id": range(1, 9)}, all_times=True)
    assert_paired(result, *conditions)
    assert result.estimate("completion", conditions[1], segment=tasks[0]).value == SUCCESS[1, 0].mean()


def test_conditions_in_a_column():
    halves = [pd.DataFrame(columns("{task}_success", "{task}_time", ("T1", "T2"), at=at)) for at in (0, 1)]
    data = pd.concat(halves).assign(design=np.repeat(["old", "new"], 8), participant=list("abcdefgh") * 2)
    assert_paired(ux.tasks(data, all_times=True), "old", "new")


def test_tasks_in_a_column():
    data = {"participant": list("abcdefgh") * 2, "task": np.repeat(["search", "pay"], 8)}
    assert_paired(ux.tasks(data | {"time_mouse": SECONDS[0].ravel(), "time_pen": SECONDS[1].ravel()}), "mouse", "pen")


def test_names_that_may_be_tasks_or_conditions_are_asked_about(cli):
    data = both("{condition}_{task}_success", "{condition}_{task}_time", ("search", "pay"), ("mouse", "pen"))
    pd.DataFrame(data).to_csv("t.csv", index=False)
    assert "may be tasks or conditions" in cli("ux tasks t.csv")[2]
    assert_paired(ux.tasks("t.csv", conditions="mouse,pen", all_times=True), "mouse", "pen")
    estimates = json.loads(cli("ux tasks t.csv --conditions '' --format json")[1])["estimates"]
    assert {one["segment"] for one in estimates} == {None, "mouse_search", "mouse_pay", "pen_search", "pen_pay"}


def test_each_column_has_its_own_unit():
    result = ux.tasks({"T1_time_s": [30, 120], "T2_time_min": [1, 4], "time_ms_T3": [1000, 4000]})
    assert [result.estimate("time", segment=task).value for task in ("T1", "T2", "T3")] == pytest.approx([60, 120, 2])


def test_other_words_for_the_measures():
    result = ux.tasks(
        {"T1_Erfolg": [1, 0], "T2_Erfolg": [1, 1], "T1_Fehler": [2, 4]}, success="Erfolg", errors="Fehler"
    )
    assert (result.estimate("completion").value, result.estimate("errors").value) == (0.75, 3)


def test_sus_counts_once_for_each_condition():
    data = both("{condition}_{task}_success", "{condition}_{task}_time", ("T1", "T2"), "AB")
    result = ux.tasks(data | {"A_SUS": [50, 60] * 4, "B_SUS": [70, 90] * 4})
    assert [(one.value, one.n) for one in (result.estimate("sus", name) for name in "AB")] == [(55, 8), (80, 8)]


def test_a_bad_cell_is_named_by_its_own_column(cli):
    save("t.csv", [["T1_time", "T2_time"], [5, 6], [7, -1]])
    assert 'Column "T2_time" of "t.csv" is negative in 1 row (line 3 for "T2")' in cli("ux tasks t.csv")[2]


def test_a_column_that_fits_no_task_is_reported():
    result = ux.tasks({"T1_success": [1, 0], "T2_success": [1, 1], "T1_critical_errors": [0, 1]})
    assert [check.code for check in result.checks] == ["not-in-blocks"]


def test_a_column_option_given_twice_is_refused(cli):
    save("t.csv", [["participant", "task", "a", "b"], ["P1", "pay", 5, 6]])
    code, _, error = cli("ux tasks t.csv --time a --time b")
    assert (code, "--time takes one column" in error) == (2, True)


def test_conditions_set_the_order_of_comparison():
    data = {"participant": list("abcd"), "task": [1] * 4, "design": list("xxyy"), "time": [1, 2, 3, 4]}
    assert ux.tasks(data, conditions="y,x").to_dict()["comparisons"][0]["a"] == "x"
    with pytest.raises(InputError, match='no condition "z"'):
        ux.tasks(data, conditions="z,x")


def test_people_who_recur_under_an_unknown_name_are_asked_about():
    data = {"Wer": list("abcd") * 2, "condition": list("xxxxyyyy"), "T1_time": SECONDS[0, 0], "T2_time": SECONDS[0, 1]}
    with pytest.raises(InputError, match='--participant "Wer"'):
        ux.tasks(data)
    assert ux.tasks(data, participant="Wer").n == 4


def test_a_task_may_be_lettered_or_spelled_in_two_ways():
    assert ux.tasks({"Task A success": [1, 0], "Task B success": [1, 1]}).estimate("completion").value == 0.75
    result = ux.tasks({"Task1_success": [1, 0], "Task2_success": [1, 1], "T01_errors": [2, 4]})
    assert result.estimate("errors", segment="Task1").value == 3


def test_a_study_of_one_task_needs_no_column_for_it():
    data = {"participant": list("ab"), "time": [2, 8]}
    with pytest.raises(InputError, match='--task ""'):
        ux.tasks(data)
    assert ux.tasks(data, task="").estimate("time").value == pytest.approx(4)


def test_a_measure_that_one_condition_lacks_for_a_task_is_reported():
    data = both("{condition}_{task}_success", "{condition}_{task}_time", ("T1", "T2"), "AB")
    del data["B_T2_time"]
    assert [check.code for check in ux.tasks(data).checks] == ["different-tasks"]


@pytest.mark.parametrize("timer", ["{task}_time_", "{task}_Timer_", "{task}_"])
def test_page_submit_is_the_time_of_a_qualtrics_timer(timer):
    data = columns("{task}_success", timer + "Page Submit", ("T1", "T2"))
    for click in ("First Click", "Last Click", "Click Count"):
        data |= {timer.format(task=task) + click: np.arange(1, 9) for task in ("T1", "T2")}
    found = ux.tasks(data).estimate("time", segment="T2").value
    assert found == pytest.approx(stats.gmean(SECONDS[0, 1][SUCCESS[0, 1] == 1]))
