"""The documents of a debriefing and of problem discovery."""

import numpy as np

from heldout.estimate import Estimate
from heldout.hints import Json
from heldout.report.document import (
    Block,
    Cell,
    Document,
    Figure,
    KeyNumber,
    Section,
    Strips,
    TableBlock,
)
from heldout.ux.methods.inspection import debrief_methods, problems_methods
from heldout.ux.pages.charts import bars, discovery_curve, intervals
from heldout.ux.pages.common import Rounded, as_percent, aside, cell, one_line, shortened
from heldout.ux.pages.frame import Opening, framed
from heldout.ux.result import Pages, Result
from heldout.words import counted, joined

_DISCOVERY = ("share_found", "problems_unfound", "problems_total", "discovery_rate", "any_two_agreement")
_MAJOR = 3
_WORTH_FINDING = 0.9


def _debrief(result: Result, full: bool) -> Document:
    problems = result.details["problems"]
    sections = [
        Section("Problems, worst first (severity from 0 to 4)", _ranking(result, full)),
        Section("Disputes", _disputes(problems, full)),
        Section("Heuristics", _heuristics(result, full), is_folded=not full),
        Section("Evaluators", _evaluators(result), is_folded=not full),
        Section("Agreement on severity", _agreement(result)),
        Section("Discovery", _discovery(result), is_folded=not full),
        Section("Details", _details(problems), is_folded=True),
    ]
    return framed(result, _debrief_opening(result), sections, full)


def _debrief_opening(result: Result) -> Opening:
    problems, n_disputes = result.details["problems"], len(result.details["disputes"])
    worst, n_major = problems[0], sum(one["severity"] >= _MAJOR for one in problems)
    listed = counted(len(problems), "problem")
    answer, steps = f"The list has {listed}, and none is rated.", ["Have each evaluator rate every problem alone."]
    keys = [KeyNumber("Problems", f"{len(problems):,}")]
    if worst["n_ratings"]:
        answer = (
            f"Of {listed}, {n_major:,} {'is' if n_major == 1 else 'are'} major or worse. The worst is "
            f'"{one_line(worst["title"])}", with a mean severity of {worst["severity"]:.1f} out of 4.'
        )
        steps = [f"Fix {'the ' + counted(n_major, 'major problem') if n_major else 'the worst problem'} first."]
        steps += [f"Talk through the {counted(n_disputes, 'disputed rating')}."] * bool(n_disputes)
        keys.append(KeyNumber("Major or worse", f"{n_major:,}", "a mean severity of 3 or more"))
    keys += _discovery_keys(result)[:1]
    if "krippendorff_ordinal" in result.measured.measures:
        alpha = cell(result.measured, "krippendorff_ordinal")
        keys.append(KeyNumber("Agreement on severity", alpha, "Krippendorff's alpha, where 1 is perfect"))
    data = f"{listed}, {counted(result.n, 'evaluator')}" if result.n else listed
    return Opening("Heuristic evaluation: problems by severity", [answer, _share_found(result)], steps, data, {}, keys)


def _problems(result: Result, full: bool) -> Document:
    problems, counts = result.details["problems"], result.details["discovery"]
    rows: list[list[Cell]] = [[one_line(one["problem"]), str(one["people"]), _share(one, result)] for one in problems]
    table = TableBlock(["Problem", "People", "Share of users"], rows, strips=Strips(2))
    sections = [Section("Problems, commonest first", shortened(table, full)), Section("Discovery", _discovery(result))]
    people = counted(result.n, "person", "people")
    commonest = f'The commonest is "{one_line(problems[0]["problem"])}", met by {problems[0]["people"]:,} of {people}.'
    steps = ["Fix the commonest problems first."] + [
        f"To find {one['share']:.0%} of the problems, test {one['people'] - result.n:,} more."
        for one in counts["people_needed"]
        if one["share"] == _WORTH_FINDING and (one["people"] or 0) > result.n
    ]
    data = f"{counted(len(problems), 'problem')}, {people}"
    opening = Opening("Problem discovery", [_share_found(result), commonest], steps, data, {}, _discovery_keys(result))
    return framed(result, opening, sections, full)


def _share_found(result: Result) -> str:
    if "discovery" not in result.details:
        return ""
    share, unfound = cell(result.measured, "share_found"), result.estimate("problems_unfound")
    left = f"about {unfound.value:,.0f} ({unfound.low:,.0f} to {unfound.high:,.0f})"
    return f"The study has probably found {share} of the problems, which leaves {left}."


def _discovery_keys(result: Result) -> list[KeyNumber]:
    measured, names = result.measured, ("share_found", "problems_unfound", "discovery_rate")
    return [
        KeyNumber(measured.measures[name].title, cell(measured, name)) for name in names if name in measured.measures
    ]


def _share(problem: Json, result: Result) -> Estimate:
    return as_percent(
        Estimate(problem["share"], problem["low"], problem["high"], result.details["level"], "", result.n)
    )


def _severity(problem: Json, result: Result) -> Estimate:
    level = result.details["level"]
    return Rounded(problem["severity"], problem["low"], problem["high"], level, "", problem["n_ratings"])


def _name(problem: Json) -> str:
    return one_line(f"#{problem['problem']} {problem['title']}")


def _number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.1f}"


def _ranking(result: Result, full: bool) -> list[Block]:
    problems = result.details["problems"]
    rows: list[list[Cell]] = [
        [_name(one), _severity(one, result) if one["n_ratings"] else "-", str(one["n_found"])] for one in problems
    ]
    return shortened(TableBlock(["Problem", "Severity", "Found by"], rows, strips=Strips(1, _MAJOR)), full)


def _disputes(problems: list[Json], full: bool) -> list[Block]:
    disputed = sorted((one for one in problems if one["disputed"]), key=lambda one: -np.ptp([*one["ratings"].values()]))
    names = list(dict.fromkeys(name for one in problems for name in one["ratings"]))
    rows = [
        [_name(one), *(f"{one['ratings'][name]:g}" if name in one["ratings"] else "-" for name in names)]
        for one in disputed
    ]
    table = TableBlock(["Problem", *names], rows)
    return [*shortened(table, full, 6), *aside("Ratings 2 or more apart, widest first.")] if rows else []


def _heuristics(result: Result, full: bool) -> list[Block]:
    listed = {one_line(one["heuristic"] or "none given"): one for one in result.details["heuristics"]}
    if not any(one["heuristic"] for one in listed.values()):
        return []
    rows = [[name, str(one["problems"]), _number(one["severity"])] for name, one in listed.items()]
    return shortened(TableBlock(["Heuristic", "Problems", "Mean severity"], rows), full)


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
    return [TableBlock(["Measure", "Value", "Problems"], rows), *aside(reading)] if rows else []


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
    return [TableBlock(["Measure", "Value"], rows), *aside(text), _curve(result)]


def _curve(result: Result) -> Figure:
    caption = "The share of the problems that a study of each size would find, with its interval."
    return discovery_curve(caption, result.estimate("discovery_rate"), result.details["discovery"]["people"])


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
    return [TableBlock(["Problem", *(keys[key] for key in used)], rows, remarks=len(used))] if used else []


def _debrief_plots(result: Result) -> dict[str, Figure]:
    plots = {}
    if rated := [one for one in result.details["problems"] if one["n_ratings"]]:
        series = {"": [_severity(one, result) for one in rated]}
        plots["severity"] = intervals(series, list(map(_name, rated)), "Mean severity", (0, 4))
    counts = {one_line(one["heuristic"] or "none given"): one["problems"] for one in result.details["heuristics"]}
    plots["heuristics"] = bars("Problems by heuristic.", counts, "Problems")
    return plots | ({"discovery": _curve(result)} if "discovery" in result.details else {})


def _problems_plots(result: Result) -> dict[str, Figure]:
    problems = result.details["problems"]
    series, names = {"": [_share(one, result) for one in problems]}, [one_line(one["problem"]) for one in problems]
    return {"discovery": _curve(result), "frequency": intervals(series, names, "Share of users (%)", (0, 100))}


DEBRIEF = Pages(_debrief, _debrief_plots, debrief_methods)
DISCOVERY = Pages(_problems, _problems_plots, problems_methods)
