"""The document of a study's plan."""

from functools import partial

import numpy as np

from heldout.hints import Json
from heldout.report.document import (
    Axes,
    Block,
    Bullets,
    Document,
    Figure,
    KeyNumber,
    Section,
    TableBlock,
    percent,
)
from heldout.report.plots.style import COLOURS, label, legend_below, point_style
from heldout.ux.methods.plan import plan_methods
from heldout.ux.pages.charts import mark_this_study
from heldout.ux.pages.common import aside, shortened
from heldout.ux.pages.frame import Opening, files_section, framed
from heldout.ux.result import Pages, Result
from heldout.ux.stats.intervals import t_margin
from heldout.words import counted

METHODS = [
    {"method": method, "suits": suits}
    for method, suits in {
        "Heuristic evaluation": "any stage from sketches on, with 3 to 5 evaluators and no users; it finds many "
        "problems cheaply, and some false alarms",
        "Cognitive walkthrough": "asking whether a first-time user can work out a given task, before anything is built",
        "Laboratory study": "comparing designs on set tasks; it controls the conditions, but is not everyday use",
        "Questionnaire": "tracking how a product feels against norms; it does not say what to fix",
        "Field study": "learning what people do over weeks in their own setting; it seldom shows why",
    }.items()
]
_TITLES = {"completion": "Completion", "sus": "SUS", "time": "Time"}
_MOST_CHARTED = 24


def _margin(metric: str, margin: float) -> str:
    texts = {"completion": f"±{margin * 100:.0f} points", "sus": f"±{margin:.1f}", "time": f"×/÷ {1 + margin:.2f}"}
    return texts[metric]


def _document(result: Result, full: bool) -> Document:
    details = result.details
    sizes = [
        [_TITLES[one["metric"]], _margin(one["metric"], one["margin"]), f"{one['people']:,}"]
        for one in details["sample_sizes"]
    ]
    found = [
        [f"{one['rate']:.0%} of users", f"{one['share_found']:.0%}", str(one["people_for_85"])]
        for one in details["discovery"]
    ]
    sections = [
        Section("Precision to expect", _precision(result)),
        Section("Orders", _orders(result, full)),
        Section("Sample sizes", [TableBlock(["Measure", "Margin", "People in each condition"], sizes)]),
        Section(
            "Problems to expect", [TableBlock(["A problem that hits", "Chance to see it", "People for 85%"], found)]
        ),
        Section(
            "Which method suits",
            [Bullets([f"{one['method']}: {one['suits']}." for one in details["methods"]])],
            is_folded=full,
        ),
        files_section(result),
    ]
    return framed(result, _opening(result), sections, full)


def _opening(result: Result) -> Opening:
    details, people = result.details, counted(result.n, "participant")
    margins = {one["metric"]: _margin(one["metric"], one["margin"]) for one in details["precision"]}
    answer = [
        f"With {people}, expect to know SUS to {margins['sus']} points, and completion to {margins['completion']}."
    ]
    facts = {}
    if details["detectable"]:
        sus, time = details["detectable"]
        answer.append(
            f"Four times in five, the study will show a true difference of {sus['difference']:.1f} SUS points, or of "
            f"{1 - 1 / time['ratio']:.0%} less time."
        )
        facts["Design"] = f"Each participant meets {'one' if details['design'] == 'between' else 'every'} condition."
    steps = ["If these margins are too wide, take a larger size from the table."]
    steps += ["Give out the orders as people come, not by choice."] * bool(_orders(result, False))
    keys = [KeyNumber(_TITLES[metric], margin, "the margin of error to expect") for metric, margin in margins.items()]
    title = f"Plan for {people} and {counted(len(details['conditions']), 'condition')}"
    return Opening(title, answer, steps, "", facts, keys)


def _orders(result: Result, full: bool) -> list[Block]:
    orders, conditions = result.details["orders"], result.details["conditions"]
    shown = {"Conditions": "order"} if len(conditions) > 1 else {}
    shown |= {"Tasks": "tasks"} if orders[0]["tasks"] else {}
    if not shown:
        return []
    rows = [[one["participant"], *(", ".join(one[key]) for key in shown.values())] for one in orders]
    return shortened(TableBlock(["Participant", *shown], rows, remarks=len(shown)), full, 60)


def _plots(result: Result) -> dict[str, Figure]:
    orders, conditions = result.details["orders"][:_MOST_CHARTED], result.details["conditions"]
    plots = {"precision": Figure("The margin of SUS, by the study's size.", partial(_draw_margins, result), (3.5, 2.2))}
    if len(orders[0]["order"]) > 1:
        size = (min(4.4, 1 + 0.5 * len(conditions)), 0.7 + 0.2 * len(orders))
        plots["orders"] = Figure("Who meets which condition when.", partial(_draw_orders, orders, conditions), size)
    return plots


def _draw_margins(result: Result, ax: Axes) -> None:
    details, each = result.details, result.details["per_condition"]
    sizes = np.arange(min(4, each), max(40, 2 * each) + 1)
    ax.plot(sizes, t_margin(details["assumed"]["sus_sd"], sizes, details["level"]), color=COLOURS[0])
    ax.set(xlabel="People in each condition", ylabel="Margin of SUS (±)", ylim=(0, None))
    mark_this_study(ax, each)


def _draw_orders(orders: list[Json], conditions: list[str], ax: Axes) -> None:
    for at, name in enumerate(conditions):
        places = [one["order"].index(name) + 1 for one in orders]
        ax.plot(places, range(len(orders)), linestyle="", markersize=7, label=label(name), **point_style(at))
    ax.set_xticks(range(1, len(conditions) + 1))
    ax.set_yticks(range(len(orders)), [one["participant"] for one in orders])
    ax.set(xlabel="Place in the session", xlim=(0.5, len(conditions) + 0.5), ylim=(len(orders) - 0.4, -0.6))
    legend_below(ax)


def _precision(result: Result) -> list[Block]:
    details, assumed = result.details, result.details["assumed"]
    rows = [[_TITLES[one["metric"]], _margin(one["metric"], one["margin"])] for one in details["precision"]]
    text = (
        f"With {details['per_condition']:,} people in each condition. This takes completion at 50%, and standard "
        f"deviations of {assumed['sus_sd']:g} for SUS and {assumed['log_time_sd']:g} for log times."
    )
    if details["detectable"] and details["design"] == "within":
        text += f" For differences, a person's results are taken to correlate {assumed['correlation']}."
    table = TableBlock(["Measure", f"Margin at {percent(details['level'])}"], rows)
    return [table, *aside(text), _plots(result)["precision"]]


PLAN = Pages(_document, _plots, plan_methods)
