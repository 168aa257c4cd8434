"""The documents of a debriefing and of problem discovery."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from heldout.estimate import Estimate
from heldout.hints import Json
from heldout.report.document import Block, Cell, Document, Figure, Paragraph, Section, TableBlock
from heldout.report.plots.style import COLOURS, GREY, legend_below
from heldout.ux.pages.charts import bars, severities
from heldout.ux.pages.common import Percent, Rounded, cell, framed, one_line, shortened
from heldout.ux.result import Result
from heldout.words import counted, joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DISCOVERY = ("share_found", "problems_unfound", "problems_total", "discovery_rate", "any_two_agreement")
_MAJOR = 3
_MOST_CHARTED = 15


def debrief_document(result: Result, full: bool) -> Document:
    problems = result.details["problems"]
    severe = sum(one["severity"] >= _MAJOR for one in problems)
    lead = [
        f"Of {counted(len(problems), 'problem')}, {severe:,} reached a mean severity of 3 (major) or more, and "
        f"{len(result.details['disputes']):,} had ratings 2 or more apart.",
        *_share_found(result),
    ]
    sections = [
        Section("Problems, worst first (severity from 0 to 4)", _ranking(result, full)),
        Section("Disputes", _disputes(problems, full)),
        Section("Heuristics", _heuristics(result, full)),
        Section("Evaluators", _evaluators(result)),
        Section("Agreement on severity", _agreement(result)),
        Section("Discovery", _discovery(result)),
        Section("Details", _details(problems) if full else []),
    ]
    return framed(result, f"Heuristic evaluation by {counted(result.n, 'evaluator')}", lead, sections, full)


def problems_document(result: Result, full: bool) -> Document:
    problems = result.details["problems"]
    rows: list[list[Cell]] = [
        [one_line(one["problem"], full), str(one["people"]), _share(one, result)] for one in problems
    ]
    times = Counter(one["people"] for one in problems)
    spread = {counted(count, "person", "people"): times[count] for count in sorted(times)}
    chart = bars("Problems, by how many people met them.", spread, "Problems")
    sections = [
        Section("Discovery", [*_discovery(result), chart]),
        Section(
            "Problems, commonest first", shortened(TableBlock(["Problem", "People", "Share of users"], rows), full)
        ),
    ]
    title = f"Problem discovery: {counted(len(problems), 'problem')}, {counted(result.n, 'person', 'people')}"
    return framed(result, title, _share_found(result), sections, full)


def _share_found(result: Result) -> list[str]:
    if "discovery" not in result.details:
        return []
    share, unfound = cell(result.measured, "share_found"), result.estimate("problems_unfound")
    left = f"about {unfound.value:,.0f} ({unfound.low:,.0f} to {unfound.high:,.0f})"
    return [f"The study has probably found {share} of the problems, which leaves {left}."]


def _share(problem: Json, result: Result) -> Estimate:
    return Percent(problem["share"], problem["low"], problem["high"], result.details["level"], "", result.n)


def _severity(problem: Json, result: Result) -> Estimate:
    level = result.details["level"]
    return Rounded(problem["severity"], problem["low"], problem["high"], level, "", problem["n_ratings"])


def _name(problem: Json, full: bool = True) -> str:
    return one_line(f"#{problem['problem']} {problem['title']}", full)


def _number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.1f}"


def _ranking(result: Result, full: bool) -> list[Block]:
    problems = result.details["problems"]
    rows: list[list[Cell]] = [
        [_name(one, full), _severity(one, result) if one["n_ratings"] else "-", str(one["n_found"])] for one in problems
    ]
    blocks = shortened(TableBlock(["Problem", "Severity", "Found by"], rows), full)
    if not (worst := [one for one in problems[:_MOST_CHARTED] if one["n_ratings"]]):
        return blocks
    return [severities(list(map(_name, worst)), [_severity(one, result) for one in worst]), *blocks]


def _disputes(problems: list[Json], full: bool) -> list[Block]:
    disputed = sorted((one for one in problems if one["disputed"]), key=lambda one: -np.ptp([*one["ratings"].values()]))
    names = list(dict.fromkeys(name for one in problems for name in one["ratings"]))
    rows = [
        [_name(one, full), *(f"{one['ratings'][name]:g}" if name in one["ratings"] else "-" for name in names)]
        for one in disputed
    ]
    advice = Paragraph("Ratings 2 or more apart, widest first. Talk these through at the debriefing.")
    return [advice, *shortened(TableBlock(["Problem", *names], rows), full, 6)] if rows else []


def _heuristics(result: Result, full: bool) -> list[Block]:
    listed = {one_line(one["heuristic"] or "none given", full): one for one in result.details["heuristics"]}
    if not any(one["heuristic"] for one in listed.values()):
        return []
    rows = [[name, str(one["problems"]), _number(one["severity"])] for name, one in listed.items()]
    chart = bars("Problems by heuristic.", {name: one["problems"] for name, one in listed.items()}, "Problems")
    return [*shortened(TableBlock(["Heuristic", "Problems", "Mean severity"], rows), full), chart]


def _evaluators(result: Result) -> list[Block]:
    rows = [
        [one["evaluator"], *(str(one[key]) for key in ("found", "found_alone", "rated")), _number(one["severity"])]
        for one in result.details["evaluators"]
    ]
    return [TableBlock(["Evaluator", "Found", "Found alone", "Rated", "Mean severity"], rows)] if rows else []


def _agreement(result: Result) -> list[Block]:
    measured = result.measured
    rows = [
        [measure.title, cell(measured, name), str(result.estimate(name).n)]
        for name, measure in measured.measures.items()
        if name not in _DISCOVERY
    ]
    reading = "1 is perfect agreement. With alpha under 0.67, trust the mean rating and not any single one."
    return [TableBlock(["Measure", "Value", "Problems"], rows), Paragraph(reading)] if rows else []


def _discovery(result: Result) -> list[Block]:
    if not (counts := result.details.get("discovery")):
        return []
    rows = [[result.measured.measures[name].title, cell(result.measured, name)] for name in _DISCOVERY]
    needed = joined(f"{one['people']} for {one['share']:.0%}" for one in counts["people_needed"])
    text = (
        f"{counts['seen_once']:,} of {counted(counts['problems'], 'problem')} came from one person only. The rate is "
        f"adjusted for that, after Lewis: unadjusted it is {counts['raw_rate']:.0%}, and would claim "
        f"{counts['raw_share_found']:.0%} found. People needed in all: {needed}."
    )
    caption = "The share of the problems that a study of each size would find, with its interval."
    chart = Figure(caption, partial(_draw_discovery, result.estimate("discovery_rate"), counts["people"]), (4.4, 2.8))
    return [TableBlock(["Measure", "Value"], rows), Paragraph(text), chart]


def _draw_discovery(rate: Estimate, people: int, ax: "Axes") -> None:
    sizes = np.arange(max(15, 2 * people) + 1)
    value, low, high = (100 * (1 - (1 - end) ** sizes) for end in (rate.value, rate.low, rate.high))
    ax.fill_between(sizes, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
    ax.plot(sizes, value, color=COLOURS[0])
    ax.axvline(people, color=GREY, linestyle=":", label="this study")
    ax.set(xlabel="People", ylabel="Problems found (%)", xlim=(0, sizes[-1]), ylim=(0, 101))
    ax.locator_params(axis="x", integer=True)
    legend_below(ax)


def _details(problems: list[Json]) -> list[Block]:
    keys = {
        "heuristics": "Heuristic",
        "location": "Where",
        "fix": "Fix",
        "comments": "Comments",
        "other_titles": "Also worded",
    }
    used = [key for key in keys if any(one[key] for one in problems)]
    texts = ([one[key] if isinstance(one[key], str) else "; ".join(one[key]) for key in used] for one in problems)
    rows = [[_name(one), *map(one_line, row)] for one, row in zip(problems, texts, strict=True)]
    return [TableBlock(["Problem", *(keys[key] for key in used)], rows, 1 + len(used))] if used else []
