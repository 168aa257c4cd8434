"""The document of a study's plan."""

from functools import partial
from typing import TYPE_CHECKING

from heldout.hints import Json
from heldout.report.document import Block, Bullets, Document, Figure, Paragraph, Section, TableBlock
from heldout.report.plots.style import label, legend_below, point_style
from heldout.ux.pages.common import files_section, framed, shortened
from heldout.ux.result import Result
from heldout.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
    return {"completion": f"±{margin * 100:.0f} points", "sus": f"±{margin:.1f}", "time": f"×/÷ {1 + margin:.2f}"}[
        metric
    ]


def plan_document(result: Result, full: bool) -> Document:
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
        Section("Orders", _orders(result, full)),
        Section("Precision to expect", _precision(result)),
        Section("Sample sizes", [TableBlock(["Measure", "Margin", "People in each condition"], sizes)]),
        Section(
            "Problems to expect", [TableBlock(["A problem that hits", "Chance to see it", "People for 85%"], found)]
        ),
        Section("Which method suits", [Bullets([f"{one['method']}: {one['suits']}." for one in details["methods"]])]),
        files_section(result),
    ]
    meets = "one condition" if details["design"] == "between" else "every condition"
    lead = f"Each participant meets {meets}. Give out the rows in the order in which people come, not by choice."
    title = f"Plan for {counted(result.n, 'participant')} and {counted(len(details['conditions']), 'condition')}"
    return framed(result, title, [lead], sections, full)


def _orders(result: Result, full: bool) -> list[Block]:
    orders, conditions = result.details["orders"], result.details["conditions"]
    shown = {"Conditions": "order"} if len(conditions) > 1 else {}
    shown |= {"Tasks": "tasks"} if orders[0]["tasks"] else {}
    if not shown:
        return []
    rows = [[one["participant"], *(", ".join(one[key]) for key in shown.values())] for one in orders]
    blocks = shortened(TableBlock(["Participant", *shown], rows, 1 + len(shown)), full, 60)
    if len(orders[0]["order"]) > 1:
        charted = orders[:_MOST_CHARTED]
        size = (min(4.4, 1 + 0.5 * len(conditions)), 0.7 + 0.2 * len(charted))
        blocks.append(Figure("Who meets which condition when.", partial(_draw_orders, charted, conditions), size))
    return blocks


def _draw_orders(orders: list[Json], conditions: list[str], ax: "Axes") -> None:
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
    if details["detectable"]:
        sus, time = details["detectable"]
        text += (
            f" Two conditions are told apart four times in five if they truly differ by {sus['difference']:.1f} SUS "
            f"points, or by a factor of {time['ratio']:.2f} in time"
        )
        text += (
            "." if details["design"] == "between" else f", and a person's results correlate {assumed['correlation']}."
        )
    return [TableBlock(["Measure", f"Margin at {details['level'] * 100:g}%"], rows), Paragraph(text)]
