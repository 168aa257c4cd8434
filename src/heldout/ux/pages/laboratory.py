"""The documents of task studies and of questionnaires."""

import math
from collections.abc import Sequence

from heldout.estimate import Estimate
from heldout.report.document import Block, Cell, Document, Figure, KeyNumber, Section, TableBlock
from heldout.ux.instruments import INSTRUMENTS, SUS, TLX, TLX_SCALES
from heldout.ux.measures import Key, Measured
from heldout.ux.methods.laboratory import survey_methods, tasks_methods
from heldout.ux.pages import headlines
from heldout.ux.pages.charts import by_person, intervals, measure_plots, shows_a_spread
from heldout.ux.pages.common import aside, cell, on_one_scale, one_line, overall_rows, side_by_side
from heldout.ux.pages.comparisons import comparison_sections, descriptives_section
from heldout.ux.pages.frame import Opening, framed
from heldout.ux.result import Pages, Result
from heldout.words import counted, joined, quoted

_AVERAGE_SUS = 68
_MEANINGS = {
    "completion": "the share of attempts that succeed",
    "time": "a typical attempt, as a geometric mean",
    "errors": "in one attempt",
    "sus": f"0 to 100, and {_AVERAGE_SUS} is average",
    "umux_lite": "0 to 100",
    "seq": "1 (very difficult) to 7 (very easy)",
    "tlx": "0 to 100, and lower means less workload",
}
_STATEMENTS = {
    "completion": "Participants complete {} of their attempts.",
    "time": "A typical attempt takes {} seconds.",
    "errors": "An attempt has {} errors on average.",
    "sus": "SUS is {}.",
    "umux_lite": "UMUX-Lite is {}, on a scale from 0 to 100.",
    "seq": "Ease is rated {}, on a scale from 1 to 7.",
    "tlx": "Workload on Raw TLX is {}, on a scale from 0 to 100.",
}


def _metrics(result: Result) -> list[str]:
    order = INSTRUMENTS if result.task == "survey" else result.measured.measures
    return [name for name in order if name in result.measured.measures]


def _document(result: Result, full: bool) -> Document:
    measured, metrics = result.measured, _metrics(result)
    scales = [
        f"{measured.measures[name].title} runs from {_MEANINGS[name]}." for name in metrics if name in INSTRUMENTS
    ]
    dots = [by_person(measured, name) for name in metrics if shows_a_spread(measured, name)]
    table = side_by_side(measured, "Measure", overall_rows(measured, metrics))
    sections = [
        Section("All tasks" if result.task == "tasks" else "Scores", [table, *aside(*scales)]),
        *comparison_sections(measured, "Task", full),
        _grades(result),
        _workload(measured, full),
        *_by_task(measured, metrics, full),
        *_by_session(result, metrics),
        Section(f"Each {measured.unit}", dots),
        descriptives_section(measured),
    ]
    return framed(result, _opening(result, metrics), sections, full)


def _opening(result: Result, metrics: list[str]) -> Opening:
    measured, topics = result.measured, [(name, None) for name in metrics]
    titles = joined(measured.measures[name].in_a_sentence for name in metrics)
    data = counted(result.n, "participant")
    if result.task == "tasks":
        title, data = f"Task study: {titles}", f"{data}, {counted(result.details['attempts'], 'attempt')}"
    else:
        title, data = f"Questionnaires: {titles}", f"{data}, {counted(len(result.details['scores']), 'response')}"
    if len(measured.models()) > 1:
        first, *others = headlines.answer(measured, topics)
        answer = [first, " ".join([*others, *_clear_scales(measured)]).strip()]
        steps, keys = headlines.comparison_steps(measured, topics), headlines.key_differences(measured, topics)
    else:
        first, *others = (_statement(result, name) for name in metrics)
        answer, steps, keys = [first, " ".join(others)], [], [_key_number(result, name) for name in metrics]
    steps += _weakest(measured)
    steps = steps or ["Keep this as the baseline, and measure the next design in the same way."]
    facts = headlines.design_facts(measured)
    if "time" in metrics:
        facts["Times"] = f"Geometric means of {'all' if result.details['all_times'] else 'the successful'} attempts"
    return Opening(title, answer, steps, data, facts, keys)


def _grade(result: Result) -> str:
    return next(f"grade {one['grade']}" for one in result.details["grades"] if one["segment"] is None)


def _statement(result: Result, metric: str) -> str:
    found = cell(result.measured, metric, result.measured.models()[0])
    if isinstance(found, str):
        return f"No response gives {result.measured.measures[metric].in_a_sentence}."
    if metric == "time" and not math.isnan(found.low):
        value, _, interval = str(found).partition(" ")
        return f"A typical attempt takes {value} seconds {interval}."
    text = _STATEMENTS[metric].format(found)
    if metric != SUS.name:
        return text
    if found.low > _AVERAGE_SUS:
        against = "It is above"
    elif found.high < _AVERAGE_SUS:
        against = "It is below"
    else:
        against = f"These {result.measured.unit}s cannot separate it from"
    return f"{text.removesuffix('.')}, which is {_grade(result)}. {against} the average product's {_AVERAGE_SUS}."


def _key_number(result: Result, metric: str) -> KeyNumber:
    measured = result.measured
    found = cell(measured, metric, measured.models()[0])
    rival = _grade(result) if metric == SUS.name and not isinstance(found, str) else ""
    return KeyNumber(measured.measures[metric].title, found, _MEANINGS[metric], rival)


def _clear_scales(measured: Measured) -> list[str]:
    """The TLX scales on which two conditions differ. The tables tell those of more."""
    if TLX.name not in measured.measures or len(measured.models()) != 2:
        return []
    lower: dict[str, list[str]] = {}
    for scale in TLX_SCALES:
        for one in headlines.telling(measured, (scale.name, None)):
            if one.verdict == "better":
                lower.setdefault(headlines.condition_name(measured, one.a), []).append(scale.in_a_sentence)
    said = joined(f"{name} does better on {joined(scales)}" for name, scales in lower.items())
    return [f"Of the six TLX scales, {said}." if lower else "No single TLX scale separates them."]


def _weakest(measured: Measured) -> list[str]:
    """The task that most people fail with the best design or, for one condition, the heaviest part of the workload."""
    rates = {key: one.value for key, one in measured.estimates.items() if key[0] == "completion" and key[2] and one.n}
    best = max(rates, key=lambda key: measured.estimates[key[0], key[1], None].value, default=None)
    rates = {key: rate for key, rate in rates.items() if best and key[1] == best[1]}
    if len(measured.segments("completion")) > 1 and min(rates.values(), default=1) < 1:
        metric, model, task = min(rates, key=rates.__getitem__)
        where = headlines.with_condition(measured, model)
        return [
            f"Look into task {quoted(task)}{where}, where completion is lowest: {cell(measured, metric, model, task)}."
        ]
    model, *others = measured.models()
    if TLX.name in measured.measures and not others and measured.estimates[TLX.name, model, None].n:
        scale = max(TLX_SCALES, key=lambda one: measured.estimates[one.name, model, None].value)
        return [f"Look into {scale.in_a_sentence}, the highest TLX scale: {cell(measured, scale.name, model)}."]
    return []


def _by_task(measured: Measured, metrics: Sequence[str], full: bool) -> list[Section]:
    """A lone task would repeat the table of all. A screenful has room only if there is nothing to compare."""
    is_folded = not full and len(measured.models()) > 1
    rows = {name: [(task, name, task) for task in measured.segments(name)] for name in metrics}
    return [
        Section(
            f"{measured.measures[name].title} by task",
            [on_one_scale(measured, "Task", rows[name], full)],
            is_folded=is_folded,
        )
        for name in metrics
        if len(rows[name]) > 1
    ]


def _by_session(result: Result, metrics: Sequence[str]) -> list[Section]:
    if not result.sessions:
        return []
    overall: dict[Key, Estimate] = {
        (metric, model, name): found
        for name, measured in result.sessions.items()
        for (metric, model, task), found in measured.estimates.items()
        if task is None
    }
    measures = result.measured.measures
    rows = [(f"{measures[metric].title}, {name}", metric, name) for metric in metrics for name in result.sessions]
    sections = [Section("By session", [side_by_side(Measured(measures, overall), "Measure, session", rows)])]
    for name, measured in result.sessions.items():
        rows = [(f"{measures[one].title}, {task}", one, task) for one in metrics for task in measured.segments(one)]
        table = side_by_side(measured, "Measure, task", rows)
        sections.append(Section(f"Session {name}, by task", [table] if rows else [], is_folded=True))
    return sections


def _grades(result: Result) -> Section:
    measured = result.measured
    grades = [one for one in result.details["grades"] if one["segment"] is None and one["grade"]]
    has_alpha = "sus_alpha" in measured.measures
    rows: list[list[Cell]] = [
        [
            one_line(one["model"]),
            f"{one['grade']} ({one['low']} to {one['high']})" if one["low"] else one["grade"],
            *([cell(measured, "sus_alpha", one["model"])] if has_alpha else []),
        ]
        for one in grades
    ]
    table = TableBlock(["Condition", "Grade", *(["Cronbach's alpha"] if has_alpha else [])], rows)
    if len(measured.models()) == 1:
        table = TableBlock(table.header[1:], [row[1:] for row in rows], 0)
    blocks: list[Block] = [table, *aside("Grades follow Sauro and Lewis's curve, from F to A+.")]
    return Section("SUS grades", blocks if grades else [])


def _workload(measured: Measured, full: bool) -> Section:
    if TLX.name not in measured.measures:
        return Section("Workload")
    table = on_one_scale(measured, "TLX scale", overall_rows(measured, [scale.name for scale in TLX_SCALES]), full)
    return Section("Workload", [table, *aside("Performance runs from perfect (0) to failure (100).")])


def _plots(result: Result) -> dict[str, Figure]:
    measured = result.measured
    plots = measure_plots(measured, _metrics(result), "_by_task")
    if TLX.name in measured.measures:
        models = measured.models()
        series = {str(model): [measured.estimates[scale.name, model, None] for scale in TLX_SCALES] for model in models}
        plots["tlx_scales"] = intervals(series, [scale.title for scale in TLX_SCALES], "Workload", TLX.measure.bounds)
    return plots


TASKS = Pages(_document, _plots, tasks_methods)
SURVEY = Pages(_document, _plots, survey_methods)
