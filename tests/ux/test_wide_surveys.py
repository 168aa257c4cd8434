"""Questionnaires with one row for each person, and sheets in which people recur under unusual names."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from survey_forms import LABELS, NUMBERED, WORDING, frame, save

from heldout import InputError, ux
from heldout.report.paper import PaperFigure, paper_blocks

SCALES = ["Mental Demand", "Physical Demand", "Temporal Demand", "Performance", "Effort", "Frustration"]
RNG = np.random.default_rng(0)
OLD, NEW, THIRD = RNG.integers(1, 6, (3, 6, 10))
LOAD = RNG.integers(0, 21, (2, 6, 6)) * 5
BOTH = np.hstack([OLD, NEW])
TEN = range(1, 11)


def sus(answers):
    """Brooke's rule."""
    return 2.5 * ((answers[:, ::2] - 1).sum(axis=1) + (5 - answers[:, 1::2]).sum(axis=1))


def assert_paired(result, old, new, metric="sus", values=None):
    values = (sus(OLD), sus(NEW)) if values is None else values
    assert result.n == 6
    assert [result.estimate(metric, name).value for name in (old, new)] == pytest.approx(np.mean(values, axis=1))
    assert result.compare(new, old, metric).p_value == pytest.approx(stats.ttest_rel(*values).pvalue)


@pytest.mark.parametrize(
    ("pattern", "parts", "names"),
    [
        ("{part}_{at}", ("Q1", "Q2"), ("Q1", "Q2")),
        ("{part} [{text}]", ("Current", "New"), ("Current", "New")),
        ("Please rate design {part}. [{text}]", "AB", ("design A", "design B")),
        ("{text} [{part}]", ("Web", "Phone"), ("Web", "Phone")),
        ("{part}_sus_{at:02}", ("pre", "post"), ("pre", "post")),
        ("SUS{at}_{part}", ("old", "new"), ("old", "new")),
        ("SUS_{part}_{at}", ("old", "new"), ("old", "new")),
        ("{part}Q{at}", ("Old", "New"), ("Old", "New")),
        ("Q{at}_{part}", ("old", "new"), ("old", "new")),
        ("SUS{part}_{at}", "12", ("1", "2")),
        ("{text}{part}", ("", ".1"), ("block 1", "block 2")),
    ],
)
def test_blocks_are_paired_conditions(pattern, parts, names):
    header = [pattern.format(part=part, at=at, text=WORDING[at - 1]) for part in parts for at in TEN]
    assert_paired(ux.survey(frame(header, *BOTH)), *names)


def test_blocks_are_matched_by_name_and_not_by_place():
    data = frame([f"{part}_sus{at}" for part in ("old", "new") for at in TEN], *BOTH)
    assert_paired(ux.survey(data.sample(frac=1, axis=1, random_state=0)), "old", "new")


def test_google_forms_with_the_same_questions_in_two_sections(cli):
    rows = [[f"2026/03/0{at + 1} 9:15:00 AM GMT+1", *(LABELS[n] for n in row)] for at, row in enumerate(BOTH)]
    save("f.csv", [["Timestamp", *WORDING, *WORDING], *rows])
    assert_paired(ux.survey("f.csv", conditions="old,new"), "old", "new")
    assert json.loads(cli("ux survey f.csv --conditions old,new --format json")[1])["comparisons"][0]["a"] == "new"


def qualtrics(path, names, wording, rows):
    names, wording = ["ResponseId", *names], ["Response ID", *wording]
    ids = [json.dumps({"ImportId": name}) for name in names]
    save(path, [names, wording, ids, *([f"R_{at}", *row] for at, row in enumerate(rows))])
    return path


def test_qualtrics_names_the_conditions_in_its_second_row(tmp_path):
    names = [f"Q{block}_{at}" for block in (4, 7) for at in TEN] + [f"Q4_DO_{at}" for at in TEN]
    wording = [f"The {part} site - {text}" for part in ("current", "new") for text in WORDING]
    wording += [f"The current site - Display Order - {text}" for text in WORDING]
    rows = [[*(LABELS[n] for n in row), *TEN] for row in BOTH]
    assert_paired(ux.survey(qualtrics(tmp_path / "q.csv", names, wording, rows)), "current", "new")


def test_two_runs_that_ask_different_things_are_no_conditions(tmp_path):
    names = [f"Q{block}_{at}" for block in (1, 2) for at in TEN]
    with pytest.raises(InputError, match="--items"):
        ux.survey(qualtrics(tmp_path / "q.csv", names, [f"Frage - Aussage {at}" for at in range(20)], BOTH))


def test_people_who_each_saw_one_block_are_unpaired():
    data = frame([f"{part}_sus{at}" for part in ("old", "new") for at in TEN], *BOTH).astype(float)
    data.iloc[:3, 10:] = data.iloc[3:, :10] = np.nan
    want = stats.ttest_ind(sus(OLD)[:3], sus(NEW)[3:], equal_var=False).pvalue
    assert ux.survey(data).compare("new", "old", "sus").p_value == pytest.approx(want)


def test_several_questionnaires_share_their_conditions():
    header = [f"{part} [{text}]" for part in ("Old", "New") for text in WORDING]
    header += [f"{scale} ({part})" for part in ("new", "old") for scale in SCALES] + ["SEQ_old", "SEQ_new"]
    ease = np.array([[1, 2, 3, 4, 5, 6], [3, 2, 7, 7, 6, 7]])
    data = frame(header, *np.hstack([BOTH, LOAD[1], LOAD[0], ease.T])).assign(participant=range(1, 7))
    result = ux.survey(data)
    assert_paired(result, "Old", "New")
    assert_paired(result, "Old", "New", "tlx", LOAD.mean(axis=2))
    assert_paired(result, "Old", "New", "seq", ease)


def test_a_questionnaire_outside_the_blocks_is_not_copied_into_them():
    header = [*NUMBERED, *(f"{part} {scale}" for part in ("Old", "New") for scale in SCALES)]
    result = ux.survey(frame(header, *np.hstack([OLD, *LOAD])))
    assert "not-in-blocks" in [check.code for check in result.checks]
    assert "sus" not in set(result.table("estimates").metric)


def test_ready_made_scores_side_by_side():
    assert_paired(ux.survey({"SUS_old": sus(OLD), "SUS_new": sus(NEW)}), "old", "new")


def test_blocks_beside_a_column_of_conditions():
    data = frame([f"{part}_sus{at}" for part in ("pre", "post") for at in TEN], *BOTH).assign(condition=list("xxxyyy"))
    with pytest.raises(InputError, match='--by "" for the first'):
        ux.survey(data)
    assert_paired(ux.survey(data, by=""), "pre", "post")
    assert ux.survey(data, by="condition").estimate("sus", "y / post").value == pytest.approx(sus(NEW)[3:].mean())
    assert ux.survey(data, conditions="").estimate("sus", "x", segment="pre").value == pytest.approx(
        sus(OLD)[:3].mean()
    )


def test_unnamed_blocks_in_a_counterbalanced_order_are_asked_about():
    data = frame([f"Q{block}_{at}" for block in (1, 2) for at in TEN], *BOTH).assign(Order=["AB", "BA"] * 3)
    with pytest.raises(InputError, match="different orders"):
        ux.survey(data)
    assert_paired(ux.survey(data, conditions=["A", "B"]), "A", "B")


def test_a_bad_answer_is_named_by_its_own_column(cli):
    rows = BOTH.astype(object)
    rows[1, 12] = "meh"
    save("s.csv", [[f"Q{block}_{at}" for block in (1, 2) for at in TEN], *rows])
    assert 'Column "Q2_3" is not an answer from 1 to 5 in 1 row (first: "meh" on line 3' in cli("ux survey s.csv")[2]


@pytest.mark.parametrize("items", ["11-20", "Q11-Q20", "Q11..Q20", "'columns 11-20'", "11-15 --items 16-20"])
def test_a_range_of_items(cli, items):
    save("s.csv", [[f"Q{at}" for at in range(1, 21)], *BOTH])
    scores = json.loads(cli(f"ux survey s.csv --items {items} --format json")[1])["scores"]
    assert [row["sus"] for row in scores] == sus(NEW).tolist()


def test_a_range_that_could_count_columns_or_questions():
    data = frame(["age", *(f"Q{at}" for at in range(1, 21))], *np.hstack([OLD[:, :1], BOTH]))
    with pytest.raises(InputError, match='--items Q11-Q20 for the first, or --items "columns 11-20"'):
        ux.survey(data, items="11-20")
    assert_paired(ux.survey(data, items=["Q1-Q10", "columns 12-21"], conditions="old,new"), "old", "new")


def three_setups(who, what, ids=tuple("abcdef")):
    data = frame(NUMBERED, *OLD, *NEW, *THIRD)
    return data.assign(**{who: list(ids) * 3, what: np.repeat(["mouse", "pen", "touch"], 6)})


def test_first_names_and_setups_are_found():
    assert_paired(ux.survey(three_setups("First name", "Control Setup")), "mouse", "pen")


def test_namesakes_are_told_apart_by_their_last_names():
    data = three_setups("First name", "condition", "aabbcc").assign(**{"Last name": list("xyxyxy") * 3})
    assert_paired(ux.survey(data), "mouse", "pen")


@pytest.mark.parametrize("ids", ["abcdef", range(1, 7)])
@pytest.mark.parametrize("what", ["condition", "Steuerung"])
@pytest.mark.parametrize("more", [{}, {"Response ID": [f"R_{at}" for at in range(18)]}])
def test_people_under_an_unknown_name_are_asked_about(ids, what, more):
    data = three_setups("Wer", what, ids).assign(**more)
    with pytest.raises(InputError, match='--participant "Wer"'):
        ux.survey(data)
    assert ux.survey(data, participant="Wer", by=what, paired=True).n == 6
    assert ux.survey(data, participant="").n == 18


def test_people_are_asked_about_although_one_dropped_out():
    with pytest.raises(InputError, match='--participant "Wer"'):
        ux.survey(three_setups("Wer", "Steuerung").iloc[:-1])


def test_a_condition_under_an_unknown_name_is_suggested():
    with pytest.raises(InputError, match='--by "Steuerung"'):
        ux.survey(three_setups("participant", "Steuerung"))


def test_background_questions_are_not_taken_for_people():
    rng = np.random.default_rng(1)
    about = {"age": rng.integers(20, 60, 18), "gender": rng.choice(list("fmx"), 18), "skill": rng.integers(1, 6, 18)}
    assert ux.survey(frame(NUMBERED, *OLD, *NEW, *THIRD).assign(condition=list("ab") * 9, **about)).n == 18


def test_tlx_from_1_to_10_asks_for_the_scale():
    answers = [[1, 10, 4, 4, 7, 7]]
    with pytest.raises(InputError, match="--scale tlx=1-10, or --scale tlx=0-100"):
        ux.survey(frame(SCALES, *answers))
    assert ux.survey(frame(SCALES, *answers), scale=(1, 10)).estimate("tlx").value == pytest.approx(50)
    assert ux.survey(frame(SCALES, *answers), scale=(0, 100)).estimate("tlx").value == pytest.approx(5.5)
    assert ux.survey(frame([f"{name} (1-10)" for name in SCALES], *answers)).estimate("tlx").value == pytest.approx(50)


@pytest.mark.parametrize("answers", [[1, 2, 3, 4, 5, 5], ["Easy", "Very easy", "Difficult"]])
def test_seq_that_fits_five_points_asks_for_the_scale(answers):
    with pytest.raises(InputError, match="--scale seq=1-5"):
        ux.survey({"seq": answers})


def test_several_groups_make_one_key(cli):
    data = pd.DataFrame({"site": list("nnnnssss"), "team": [1, 1, 2, 2] * 2, "sus": [10, 20, 40, 50, 55, 65, 80, 100]})
    data.assign(participant=range(8)).to_csv("s.csv", index=False)
    found = json.loads(cli("ux survey s.csv --group site --group team --format json")[1])["estimates"][0]
    want = stats.ttest_1samp([15, 45, 60, 90], 0).confidence_interval()
    assert (found["n"], found["low"]) == (4, pytest.approx(want.low))


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [("TLX_{part}_{scale}", "12"), ("{scale} [{part}]", ("Mouse", "Pen")), ("{part} {scale}", "AB")],
)
def test_tlx_blocks(pattern, parts):
    header = [pattern.format(part=part, scale=scale) for part in parts for scale in SCALES]
    assert_paired(ux.survey(frame(header, *np.hstack(LOAD))), *parts, "tlx", LOAD.mean(axis=2))


def test_an_item_that_one_block_lacks_is_named():
    data = frame([f"{part} [{text}]" for part in ("Old", "New") for text in WORDING], *BOTH)
    with pytest.raises(InputError, match="fewer for item 4"):
        ux.survey(data.drop(columns=f"New [{WORDING[3]}]"))


@pytest.mark.parametrize(
    ("pattern", "parts", "given"),
    [
        ("SUS{at} {part}", ("L1", "L2"), ("L1", "L2")),
        ("{text} [Game {part}]", "12", ("Game 1", "Game 2")),
        ("Rate the {part} version [{text}]", ("Pen", "Touch"), ("Pen version", "Touch version")),
        ("{part} [{text}]", ("Pen", "Touch"), ("With pen", "With touch")),
    ],
)
def test_conditions_in_another_order_keep_their_own_columns(pattern, parts, given):
    header = [pattern.format(part=part, at=at, text=WORDING[at - 1]) for part in parts for at in TEN]
    assert_paired(ux.survey(frame(header, *BOTH), conditions=given[::-1]), *given)


def test_names_that_cross_the_blocks_numbers_are_a_question():
    data = frame([f"SUS{part}_{at}" for part in "12" for at in TEN], *BOTH)
    assert_paired(ux.survey(data, conditions="Design 1,Design 2"), "Design 1", "Design 2")
    with pytest.raises(InputError, match="Give those names"):
        ux.survey(data, conditions="Design 2,Design 1")


@pytest.mark.parametrize(
    "columns",
    [
        {"Arm of the study": ["AB", "BA"] * 3},
        {"Group": [1, 2] * 3},
        {"Just used": ["Pen", "Mouse"] * 3, "Just used.1": ["Mouse", "Pen"] * 3},
    ],
)
def test_unnamed_blocks_in_a_varying_order_are_a_question(columns):
    data = frame([f"{text}{part}" for part in ("", ".1") for text in WORDING], *BOTH).assign(**columns)
    with pytest.raises(InputError, match="different orders"):
        ux.survey(data)


@pytest.mark.parametrize("as_frame", [False, True])
def test_merged_cells_above_the_conditions_make_one_header(tmp_path, as_frame):
    rows = [[f"P{at}", *LOAD[:, at].T.ravel()] for at in range(6)]
    lines = [["Participant", *(cell for scale in SCALES for cell in (scale, ""))], ["", *["L1", "L2"] * 6], *rows]
    (path := tmp_path / "tlx.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    assert_paired(ux.survey(pd.read_csv(path) if as_frame else path), "L1", "L2", "tlx", LOAD.mean(axis=2))


def test_ease_of_each_task_under_two_conditions():
    ease = np.random.default_rng(1).integers(1, 8, (2, 2, 6))
    question = "{} - Task {}: Overall, how difficult or easy was the task?"
    data = {
        question.format(name, task + 1): ease[at, task] for at, name in enumerate(("Old", "New")) for task in (0, 1)
    }
    assert_paired(ux.survey(data), "Old", "New", "seq", ease.mean(axis=1))


def test_ranges_of_two_questionnaires_at_once():
    data = pd.DataFrame(np.hstack([OLD, LOAD[0], NEW, LOAD[1]]), columns=[f"c{at}" for at in range(1, 33)])
    result = ux.survey(data, items=["1-10", "11-16", "17-26", "27-32"], conditions="old,new")
    assert_paired(result, "old", "new")
    assert_paired(result, "old", "new", "tlx", LOAD.mean(axis=2))


def test_people_who_recur_over_two_crossed_columns_are_a_question():
    data = frame(NUMBERED, *np.random.default_rng(2).integers(1, 6, (16, 10)))
    data = data.assign(who=np.repeat(list("wxyz"), 4), voice=["soft", "hard"] * 8, game=["a", "a", "b", "b"] * 4)
    with pytest.raises(InputError, match='--participant "who"'):
        ux.survey(data, by="voice")


def test_a_printed_figure_names_each_lines_scale_and_condition():
    result = ux.survey(frame([f"{scale} [{part}]" for part in ("Pen", "Mouse") for scale in SCALES], *np.hstack(LOAD)))
    [section] = [one for one in result.views.page().sections if one.title == "Workload"]
    [figure] = [block for block in paper_blocks(section, "pdf") if isinstance(block, PaperFigure)]
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    text = subprocess.run(["pdftotext", "-", "-"], input=figure.data, capture_output=True, check=True).stdout.decode()
    assert {"Effort, Pen", "Effort, Mouse"} <= set(text.splitlines())
