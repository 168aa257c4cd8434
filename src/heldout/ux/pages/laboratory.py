"""The documents of task studies and of questionnaires."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from heldout.estimate import Estimate
from heldout.report.document import Block, Cell, Document, Figure, Paragraph, Section, TableBlock
from heldout.report.plots.style import label, point_style
from heldout.ux.instruments import INSTRUMENTS, SUS, TLX, TLX_SCALES
from heldout.ux.measures import Key, Measure, Measured
from heldout.ux.pages.charts import by_segment, intervals
from heldout.ux.pages.common import cell, estimate_table, framed
from heldout.ux.pages.comparisons import comparison_section, verdicts
from heldout.ux.result import Result
from heldout.words import counted, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCALES = {
    "sus": "SUS runs from 0 to 100, and 68 is average.",
    "umux_lite": "UMUX-Lite runs from 0 to 100.",
    "seq": "SEQ runs from 1 (very difficult) to 7 (very easy).",
    "tlx": "Raw TLX runs from 0 to 100, and lower means less workload.",
}


def tasks_document(result: Result, full: bool) -> Document:
    measured, metrics = result.measured, list(result.measured.measures)
    sections = [
        Section("All tasks", [estimate_table(measured, metrics), *_legend(metrics)]),
        _grades(result),
        _by_task(measured, metrics),
        comparison_section(measured, "Task", full),
        *_by_session(result, metrics, full),
    ]
    title = f"Task study: {counted(result.n, 'participant')}, {counted(result.details['attempts'], 'attempt')}"
    return framed(result, title, [*_headline(measured, metrics), *_hardest(measured)], sections, full)


def survey_document(result: Result, full: bool) -> Document:
    measured = result.measured
    metrics = [name for name in INSTRUMENTS if name in measured.measures]
    charts = [_scores_chart(result, measured.measures[name]) for name in metrics]
    sections = [
        Section("Scores", [estimate_table(measured, metrics), *_legend(metrics), *charts]),
        _grades(result),
        _workload(measured),
        _by_task(measured, metrics),
        comparison_section(measured, "Task", full),
    ]
    title = f"Questionnaires: {counted(result.n, 'participant')}"
    return framed(result, title, _headline(measured, metrics), sections, full)


def _headline(measured: Measured, metrics: Sequence[str]) -> list[str]:
    model, *others = measured.models()
    if others:
        return verdicts(measured)
    return [f"{'; '.join(f'{measured.measures[name].title}: {cell(measured, name, model)}' for name in metrics)}."]


def _hardest(measured: Measured) -> list[str]:
    rates = {key: one.value for key, one in measured.estimates.items() if key[0] == "completion" and key[2] and one.n}
    if len(measured.segments("completion")) < 2 or min(rates.values()) == 1:
        return []
    metric, model, task = min(rates, key=rates.__getitem__)
    where = f" under {quoted(model)}" if len(measured.models()) > 1 else ""
    return [f"Completion was lowest for task {quoted(task)}{where}: {cell(measured, metric, model, task)}."]


def _legend(metrics: Sequence[str]) -> list[Block]:
    said = [_SCALES[name] for name in metrics if name in _SCALES]
    return [Paragraph(" ".join(said))] if said else []


def _by_task(measured: Measured, metrics: Sequence[str]) -> Section:
    metrics = [name for name in metrics if measured.segments(name)]
    if not metrics:
        return Section("By task")
    tasks = list(dict.fromkeys(task for name in metrics for task in measured.segments(name)))
    charts = [
        by_segment(measured, name, f"{measured.measures[name].title.partition(' (')[0]} by task.") for name in metrics
    ]
    return Section("By task", [estimate_table(measured, metrics, tasks, "Task"), *charts])


def _by_session(result: Result, metrics: Sequence[str], full: bool) -> list[Section]:
    if not result.sessions:
        return []
    overall: dict[Key, Estimate] = {
        (metric, model, name): found
        for name, measured in result.sessions.items()
        for (metric, model, task), found in measured.estimates.items()
        if task is None
    }
    table = estimate_table(Measured(result.measured.measures, overall), metrics, list(result.sessions), "Session")
    sections = [Section("By session", [table])]
    for name, measured in result.sessions.items() if full else ():
        tables_only = [block for block in _by_task(measured, metrics).blocks if isinstance(block, TableBlock)]
        sections.append(Section(f"Session {name}, by task", tables_only))
    return sections


def _grades(result: Result) -> Section:
    measured = result.measured
    grades = [one for one in result.details["grades"] if one["segment"] is None and one["grade"]]
    if not grades:
        return Section("SUS grades")
    has_alpha = "sus_alpha" in measured.measures
    rows: list[list[Cell]] = [
        [
            one["model"],
            cell(measured, SUS.name, one["model"]),
            f"{one['grade']} ({one['low']} to {one['high']})" if one["low"] else one["grade"],
            *([cell(measured, "sus_alpha", one["model"])] if has_alpha else []),
        ]
        for one in grades
    ]
    table = TableBlock(["Condition", "SUS", "Grade", *(["Cronbach's alpha"] if has_alpha else [])], rows)
    return Section("SUS grades", [table, Paragraph("Grades follow Sauro and Lewis's curve, from F to A+.")])


def _workload(measured: Measured) -> Section:
    if TLX.name not in measured.measures:
        return Section("Workload")
    models, names = measured.models(), [scale.title for scale in TLX_SCALES]
    rows = [[scale.title, *(cell(measured, scale.name, model) for model in models)] for scale in TLX_SCALES]
    series = {str(model): [measured.estimates[scale.name, model, None] for scale in TLX_SCALES] for model in models}
    caption = "The six TLX scales. Performance runs from perfect to failure."
    figure = intervals(caption, series, names, "Workload", TLX.measure.bounds)
    return Section("Workload", [TableBlock(["TLX scale", *map(str, models)], rows), figure])


def _scores_chart(result: Result, measure: Measure) -> Figure:
    models = result.measured.models()

    def draw(ax: "Axes") -> None:
        jitter = np.random.default_rng(0)
        for place, model in enumerate(models):
            scores = [one[measure.name] for one in result.details["scores"] if one["model"] == model]
            found, style = result.estimate(measure.name, model), point_style(place)
            heights = place + jitter.uniform(0.12, 0.36, len(scores))
            ax.plot(scores, heights, ".", color=style["color"], alpha=0.4, clip_on=False, rasterized=len(scores) > 2000)
            ax.hlines(place - 0.1, found.low, found.high, color=style["color"], linewidth=2)
            ax.plot(found.value, place - 0.1, markersize=6, clip_on=False, **style)
        ax.set_yticks(range(len(models)), [label(model) for model in models])
        ax.set(xlim=measure.bounds, ylim=(len(models) - 0.4, -0.5), xlabel=measure.title)
        ax.grid(axis="x", alpha=0.3)
        ax.tick_params(axis="y", length=0)

    caption = f"Mean {measure.title} with its interval, and a dot for each response."
    return Figure(caption, draw, (4.4, 0.7 + 0.6 * len(models)))
