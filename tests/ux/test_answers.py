"""What a result says first, its methods and its plots."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from rich.cells import cell_len
from statsmodels.stats.power import TTestPower

from heldout import InputError, ux

EXAMPLES = Path(__file__).parents[2] / "examples" / "ux"
LONG = "A name that is far longer than anyone would type, and that goes on well past the width of any terminal"
SECONDS = np.array([50, 80, 120, 65, 90, 200.0])
NOISE = np.array([1, -1, 2, -2, 3, -3])


def study(column, **conditions):
    sizes = list(map(len, conditions.values()))
    return {
        "participant": [f"P{at}" for size in sizes for at in range(size)],
        "condition": np.repeat(list(conditions), sizes),
        "task": ["pay"] * sum(sizes),
        column: np.concatenate(list(conditions.values())),
    }


def said(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize("order", [("Current", "New"), ("New", "Current")])
def test_the_headline_has_its_number(order):
    times = {"Current": SECONDS, "New": SECONDS * 0.54 * np.exp(NOISE / 10)}
    result = ux.tasks(study("time", **{name: times[name] for name in order}))
    assert "New takes 46% less time than Current (95% CI 31% to 58%; p = 0.001)." in said(result)


def test_an_unclear_lead_says_how_many_people_would_settle_it():
    gains = 4.2 + 4 * NOISE
    text = said(ux.survey(study("sus", Current=[60] * 6, New=60 + gains)))
    assert "New leads by 4.2 points, but these participants cannot separate it from Current" in text
    needed = TTestPower().solve_power(gains.mean() / gains.std(ddof=1), alpha=0.05, power=0.8)
    assert int(re.search(r"About (\d+) participants", text)[1]) == pytest.approx(needed, abs=1)


def test_of_three_conditions_the_leader_meets_both_others():
    text = said(ux.survey(study("sus", Mouse=50 - NOISE, Pen=70 + 2 * NOISE, Touch=np.full(6, 71))))
    assert "Touch scores 21.0 points higher than Mouse on SUS" in text
    assert "Touch leads by 1.00 points, but these participants cannot separate it from Pen" in text
    assert "Prefer" not in text


def test_measures_that_disagree_leave_the_choice_open():
    data = study("time", Current=SECONDS, New=SECONDS / 2 + NOISE) | {"errors": [0, 1, 0, 1, 0, 0, 4, 4, 5, 5, 4, 3]}
    assert "as New leads on time and Current leads on errors" in said(ux.tasks(data))


@pytest.mark.parametrize(("mean", "words"), [(85, "It is above"), (50, "It is below"), (68, "cannot separate it from")])
def test_one_sus_score_is_held_against_the_average(mean, words):
    assert f"{words} the average product's 68" in said(ux.survey({"sus": mean + 2.5 * NOISE}))


def test_wide_examples_give_what_the_long_ones_do():
    for analyse, name, metric in ((ux.tasks, "tasks", "time"), (ux.survey, "survey", "sus")):
        wide, long = (analyse(EXAMPLES / f"{name}{layout}.csv") for layout in ("-wide", ""))
        assert wide.compare("New", "Current", metric).p_value == pytest.approx(
            long.compare("redesign", "current", metric).p_value
        )


def events(**more):
    return {"participant": list("aabbcd"), "timestamp": ["2026-01-01"] * 6, "event": list("xyxxxy"), **more}


RESULTS = {
    "tasks": lambda: ux.tasks(EXAMPLES / "tasks.csv"),
    "ranked tasks": lambda: ux.tasks(EXAMPLES / "tasks.csv", test="wilcoxon"),
    "survey": lambda: ux.survey(EXAMPLES / "survey.csv"),
    "wide survey": lambda: ux.survey(EXAMPLES / "survey-wide.csv"),
    "field": lambda: ux.field(EXAMPLES / "events.csv", funnel="open,search,reserve", retention=[1, 7, 90]),
    "debrief": lambda: ux.debrief(EXAMPLES / "rated.csv"),
    "problems": lambda: ux.problems(EXAMPLES / "problems.csv"),
    "walkthrough": lambda: ux.walkthrough(EXAMPLES / "answers.csv"),
    "answer sheet": lambda: ux.walkthrough(EXAMPLES / "steps.csv", evaluators="E1,E2", out="sheet.csv"),
    "brief": lambda: ux.brief("study", "E1,E2"),
    "merge": lambda: ux.merge(shutil.copytree(EXAMPLES / "inspection", "filled")),
    "plan": lambda: ux.plan("A,B,C", tasks=[LONG, "pay"]),
    "bare plan": lambda: ux.plan(participants=2),
    "one person": lambda: ux.tasks({"participant": ["P1"], "task": ["pay"], "success": [1], "time": [5]}),
    "no spread": lambda: ux.survey(study("sus", A=[50] * 3, B=[50] * 3)),
    "nothing to compare": lambda: ux.tasks(study("time", A=SECONDS, B=[np.nan] * 6)),
    "no task": lambda: ux.tasks({"old_time": SECONDS, "new_time": SECONDS + NOISE}),
    "long names": lambda: ux.tasks(
        study("time", **{LONG: SECONDS, "새 디자인 " * 12: SECONDS + NOISE}) | {"task": [LONG] * 12}
    ),
    "five conditions": lambda: ux.survey(
        study("sus", **{name: 50 + at * (NOISE + 5) for at, name in enumerate("ABCDE")})
    ),
    "small log": lambda: ux.field(events(), retention=3),
    "log with values": lambda: ux.field(events(condition=list("AAAABB"), value=range(6)), funnel="y,x"),
    "unrated": lambda: ux.debrief({"evaluator": ["E1", "E1"], "title": [LONG, "b"]}),
}


@pytest.fixture(params=RESULTS)
def result(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return RESULTS[request.param]()


def test_every_result_fits_a_terminal_and_says_what_to_do(result):
    text = repr(result)
    assert [line for line in text.splitlines() if cell_len(line) > 80] == []
    assert "Next: " in text
    assert not re.search(r"\bnan\b|None|undefined|cannot be told", text)


def test_every_result_has_methods_that_list_what_they_cite(result):
    prose, _, listed = result.methods().partition("References:")
    citations = set(re.findall(r"(?<=[(;] |.\()[A-Z][^();]*?, \d{4}", prose))
    assert citations == {entry.partition(". ")[0] for entry in listed.strip().splitlines()}
    assert "The analysis used heldout" in prose


def test_every_result_draws_each_of_its_plots(result):
    with pytest.raises(InputError, match="Choose from") as error:
        result.plot("?")
    for kind in [None, *re.findall(r'"(\w+)"', str(error.value))]:
        ax = result.plot(kind, ax=Figure().subplots())
        assert ax.has_data()
        assert not any("…" in text.get_text() for text in ax.get_yticklabels())


def test_a_chart_wraps_a_long_title():
    ax = ux.debrief({"evaluator": ["E1"] * 2, "title": [LONG, "b"], "severity": [3, 1]}).plot(ax=Figure().subplots())
    assert ax.get_yticklabels()[0].get_text().split() == ["#1", *LONG.split()]


def test_a_page_has_no_chart_of_one_point(tmp_path):
    RESULTS["one person"]().report(tmp_path / "page.html")
    assert "<svg" not in (tmp_path / "page.html").read_text("utf-8")


def test_methods_name_only_the_tests_that_ran():
    usual, ranked = (RESULTS[name]().methods() for name in ("tasks", "ranked tasks"))
    assert ("paired t test" in usual, "Wilcoxon" in usual) == (True, False)
    assert ("paired t test" in ranked, "Wilcoxon signed-rank test" in ranked) == (False, True)
    assert "12 participants, in a within-subjects design" in usual


def test_the_first_screen_says_which_attempts_and_people_the_times_rest_on(tmp_path):
    ux.tasks(EXAMPLES / "tasks.csv").report(tmp_path / "tasks.html")  # one of 12 people never succeeds with "current"
    page = (tmp_path / "tasks.html").read_text()
    assert "Geometric means of the successful attempts" in page
    assert "Among the 11 participants with both values" in page
