"""The documents of a cognitive walkthrough."""

from functools import partial
from typing import TYPE_CHECKING

from heldout.hints import Json
from heldout.report.document import Block, Bullets, Document, Figure, Paragraph, Section, TableBlock
from heldout.report.plots.style import COLOURS, label, legend_below
from heldout.ux.pages.charts import bars
from heldout.ux.pages.common import files_section, framed, one_line, shortened
from heldout.ux.result import Result
from heldout.words import counted, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CHARTED = 60
_MARKS = {"no": ("X", COLOURS[1], 9), "unsure": ("s", COLOURS[4], 7), "yes": ("o", COLOURS[0], 4)}


def _wording(question: Json) -> str:
    return one_line(question["description"] or question["name"])


def sheet_document(result: Result, full: bool) -> Document:
    details = result.details
    questions = [f"q{at}: {_wording(one)}" for at, one in enumerate(details["questions"], 1)]
    advice = "Picture a first-time user. At each step answer yes, no or unsure, and give a reason for each no."
    rows = [[one_line(step[key], full) for key in ("task", "step", "action")] for step in details["steps"]]
    sections = [
        Section("Questions", [Paragraph(advice), Bullets(questions), *map(Paragraph, details["credit"])]),
        Section("Steps", [TableBlock(["Task", "Step", "Action"], rows, 3)] if full else []),
        files_section(result),
        Section("Next", [Paragraph('Fill in the sheet, and run "heldout ux walkthrough" on it.')]),
    ]
    return framed(
        result, f"Cognitive walkthrough: an answer sheet for {counted(len(rows), 'step')}", [], sections, full
    )


def failures_document(result: Result, full: bool) -> Document:
    steps, questions = result.details["steps"], result.details["questions"]
    failing = [step for step in steps if step["outcome"] == "fails"]
    lead = f"At least one evaluator saw a failure at {len(failing):,} of {counted(len(steps), 'step')}."
    if failing:
        lead += f" The first is {quoted(one_line(failing[0]['action']))} ({_name(failing[0])})."
    tasks = [
        [one_line(one["task"], full), str(one["steps"]), str(one["steps_failing"]), one["first_failure"] or "-"]
        for one in result.details["tasks"]
    ]
    sections = [
        Section("Tasks", [TableBlock(["Task", "Steps", "Failing", "First failure at"], tasks)]),
        Section("Steps", _steps(result, full)),
        Section("Questions", _questions(questions)),
        Section("Reasons", [Bullets(reasons)] if (reasons := _reasons(steps, full)) else []),
    ]
    return framed(result, f"Cognitive walkthrough by {counted(result.n, 'evaluator')}", [lead], sections, full)


def _name(step: Json) -> str:
    return one_line(f"{step['task']}, step {step['step']}")


def _steps(result: Result, full: bool) -> list[Block]:
    steps, questions = result.details["steps"], result.details["questions"]
    rows = [
        [
            one_line(f"{_name(step)}: {step['action']}", full),
            step["outcome"] + (", disputed" if step["disputed"] else ""),
            ", ".join(step["failed_questions"] or step["unsure_questions"]) or "-",
            f"{step['evaluators_failing']}/{step['evaluators']}",
        ]
        for step in steps
        if full or step["outcome"] != "passes"
    ]
    charted = steps[:_MOST_CHARTED]
    size = (max(2.2, 0.75 * len(questions)), 0.6 + 0.24 * len(charted))
    chart = Figure("The worst answer at each step and question.", partial(_draw_grid, charted, questions), size)
    return [*shortened(TableBlock(["Step", "Outcome", "On", "Said no"], rows), full, 30), chart] if rows else []


def _draw_grid(steps: list[Json], questions: list[Json], ax: "Axes") -> None:
    worst = {
        (column, row): next((reply for reply in _MARKS if tally[reply]), None)
        for row, step in enumerate(steps)
        for column, tally in enumerate(step["answers"].values())
    }
    for reply, (marker, colour, size) in _MARKS.items():
        if places := [place for place, said in worst.items() if said == reply]:
            ax.plot(*zip(*places, strict=True), linestyle="", marker=marker, color=colour, markersize=size, label=reply)
    ax.set_xticks(range(len(questions)), [f"{one['question']}\n{label(one['name'], 10)}" for one in questions])
    ax.set_yticks(range(len(steps)), [label(_name(step)) for step in steps])
    ax.set(xlim=(-0.5, len(questions) - 0.5), ylim=(len(steps) - 0.5, -0.5))
    ax.tick_params(length=0)
    legend_below(ax)


def _questions(questions: list[Json]) -> list[Block]:
    rows = [
        [f"{one['question']}: {_wording(one)}", *(str(one[key]) for key in ("steps_failing", "no", "unsure", "yes"))]
        for one in questions
    ]
    counts = {f"{one['question']} {one['name']}": one["steps_failing"] for one in questions}
    table = TableBlock(["Question", "Steps failing", "No", "Unsure", "Yes"], rows)
    return [table, bars("Failing steps by question.", counts, "Steps")]


def _reasons(steps: list[Json], full: bool) -> list[str]:
    return [
        f"{_name(step)}: {one_line(one['reason'])}" + (f" ({one['evaluator']})" if one["evaluator"] else "")
        for step in steps
        for one in step["reasons"]
        if full or step["outcome"] != "passes"
    ]
