"""The documents of a cognitive walkthrough."""

from collections import Counter
from functools import partial

from heldout.hints import Json
from heldout.report.document import (
    Axes,
    Block,
    Bullets,
    Document,
    Figure,
    KeyNumber,
    Paragraph,
    Section,
    TableBlock,
)
from heldout.report.plots.style import COLOURS, label, legend_below
from heldout.ux.methods.inspection import sheet_methods, walkthrough_methods
from heldout.ux.pages.charts import bars, size_for
from heldout.ux.pages.common import one_line, shortened
from heldout.ux.pages.frame import Opening, files_section, framed
from heldout.ux.result import Pages, Result
from heldout.words import counted

_MOST_CHARTED = 60
_MARKS = {"no": ("X", COLOURS[1], 9), "unsure": ("s", COLOURS[4], 7), "yes": ("o", COLOURS[0], 4)}


def _wording(question: Json) -> str:
    return one_line(question["description"] or question["name"])


def _sheet(result: Result, full: bool) -> Document:
    details = result.details
    questions = [f"q{at}: {_wording(one)}" for at, one in enumerate(details["questions"], 1)]
    advice = "Picture a first-time user. At each step answer yes, no or unsure, and give a reason for each no."
    rows = [[one_line(step[key]) for key in ("task", "step", "action")] for step in details["steps"]]
    sections = [
        Section("Questions", [Paragraph(advice), Bullets(questions), *map(Paragraph, details["credit"])]),
        Section("Steps", [TableBlock(["Task", "Step", "Action"], rows, 2, 1)] if full else []),
        files_section(result),
    ]
    asked = f"{counted(len(questions), 'question')} at each of {counted(len(rows), 'step')}"
    answer = f"The sheet asks {counted(result.n, 'evaluator')} {asked}."
    steps = ['Fill in the sheet, and run "heldout ux walkthrough" on it.']
    return framed(result, Opening("Cognitive walkthrough: an answer sheet", [answer], steps), sections, full)


def _failures(result: Result, full: bool) -> Document:
    steps, questions = result.details["steps"], result.details["questions"]
    tasks = [
        [one_line(one["task"]), str(one["steps"]), str(one["steps_failing"]), one["first_failure"] or "-"]
        for one in result.details["tasks"]
    ]
    sections = [
        Section("Tasks", [TableBlock(["Task", "Steps", "Failing", "First failure at"], tasks)]),
        Section("Steps that do not pass", _steps(result, full)),
        Section("Every step", [_grid(result)] if len(steps) > 1 else []),
        Section("Questions", _questions(questions)),
        Section("Reasons", [Bullets(reasons)] if (reasons := _reasons(steps, full)) else []),
    ]
    return framed(result, _opening(result), sections, full)


def _opening(result: Result) -> Opening:
    steps, tasks = result.details["steps"], result.details["tasks"]
    failing = [step for step in steps if step["outcome"] == "fails"]
    n_open = sum(step["outcome"] in ("unsure", "unanswered") for step in steps)
    n_tasks = sum(one["steps_failing"] > 0 for one in tasks)
    listed, all_tasks = counted(len(steps), "step"), counted(len(tasks), "task")
    answer = [f"No evaluator expects a first-time user to fail at any of {listed}."]
    advice = ["Try the tasks with users."]
    if failing:
        worst = max(failing, key=lambda step: step["evaluators_failing"])
        answer = [
            f"A first-time user may fail at {len(failing):,} of {listed}, in {n_tasks:,} of {all_tasks}.",
            f'The likeliest failure is at "{one_line(worst["action"])}" ({_name(worst)}), where '
            f"{worst['evaluators_failing']:,} of {counted(worst['evaluators'], 'evaluator')} saw one.",
        ]
        advice = ["Fix each task's first failure first, as it keeps users from the later steps."]
    keys = [
        KeyNumber("Steps that fail", f"{len(failing):,} of {len(steps):,}", "at least one evaluator said no"),
        KeyNumber("Disputed", f"{sum(step['disputed'] for step in steps):,}", "another said yes to the same question"),
        KeyNumber("Left open", f"{n_open:,}", "unsure or unanswered"),
    ]
    data = f"{listed} in {all_tasks}, {counted(result.n, 'evaluator')}"
    return Opening("Cognitive walkthrough: where users would fail", answer, advice, data, {}, keys)


def step_name(task: str, step: str) -> str:
    return f"{task}, step {step}"


def _name(step: Json) -> str:
    return one_line(step_name(step["task"], step["step"]))


def _steps(result: Result, full: bool) -> list[Block]:
    steps = result.details["steps"]
    rows = [
        [
            one_line(f"{_name(step)}: {step['action']}"),
            step["outcome"] + (", disputed" if step["disputed"] else ""),
            ", ".join(step["failed_questions"] or step["unsure_questions"]) or "-",
            f"{step['evaluators_failing']}/{step['evaluators']}",
        ]
        for step in steps
        if step["outcome"] != "passes"
    ]
    return shortened(TableBlock(["Step", "Outcome", "On", "Said no"], rows), full, 30) if rows else []


def _grid(result: Result) -> Figure:
    steps, questions = result.details["steps"][:_MOST_CHARTED], result.details["questions"]
    size = (max(2.2, 0.75 * len(questions)), size_for(list(map(_name, steps)))[1])
    cut = f", for the first {_MOST_CHARTED} steps" * (len(result.details["steps"]) > _MOST_CHARTED)
    return Figure(f"The worst answer at each step and question{cut}.", partial(_draw_grid, steps, questions), size)


def _draw_grid(steps: list[Json], questions: list[Json], ax: Axes) -> None:
    worst = {
        (column, row): next((reply for reply in _MARKS if tally[reply]), None)
        for row, step in enumerate(steps)
        for column, tally in enumerate(step["answers"].values())
    }
    for reply, (marker, colour, size) in _MARKS.items():
        if places := [place for place, said in worst.items() if said == reply]:
            ax.plot(*zip(*places, strict=True), linestyle="", marker=marker, color=colour, markersize=size, label=reply)
    ax.set_xticks(range(len(questions)), [f"{one['question']}\n{label(one['name'], 12)}" for one in questions])
    ax.set_yticks(range(len(steps)), [label(_name(step)) for step in steps])
    ax.set(xlim=(-0.5, len(questions) - 0.5), ylim=(len(steps) - 0.5, -0.5))
    ax.tick_params(length=0)
    legend_below(ax)


def _questions(questions: list[Json]) -> list[Block]:
    rows = [
        [f"{one['question']}: {_wording(one)}", *(str(one[key]) for key in ("steps_failing", "no", "unsure", "yes"))]
        for one in questions
    ]
    return [TableBlock(["Question", "Steps failing", "No", "Unsure", "Yes"], rows)]


def _reasons(steps: list[Json], full: bool) -> list[str]:
    return [
        f"{_name(step)}: {one_line(one['reason'])}" + (f" ({one['evaluator']})" if one["evaluator"] else "")
        for step in steps
        for one in step["reasons"]
        if full or step["outcome"] != "passes"
    ]


def _sheet_plots(result: Result) -> dict[str, Figure]:
    return {"steps": bars("Steps by task.", Counter(step["task"] for step in result.details["steps"]), "Steps")}


def _failure_plots(result: Result) -> dict[str, Figure]:
    counts = {f"{one['question']} {one['name']}": one["steps_failing"] for one in result.details["questions"]}
    return {"answers": _grid(result), "questions": bars("Failing steps by question.", counts, "Failing steps")}


ANSWER_SHEET = Pages(_sheet, _sheet_plots, sheet_methods)
FAILURES = Pages(_failures, _failure_plots, walkthrough_methods)
