"""The documents of a heuristic evaluation's first two phases."""

import math
import shlex
from collections.abc import Sequence

from heldout.estimate import Estimate
from heldout.report.document import Block, Bullets, Document, Figure, Paragraph, Section, TableBlock
from heldout.ux.criteria import SEVERITIES, Criterion
from heldout.ux.methods.inspection import brief_methods, merge_methods
from heldout.ux.pages.charts import bars, discovery_curve
from heldout.ux.pages.common import one_line, shortened
from heldout.ux.pages.frame import Opening, files_section, framed
from heldout.ux.result import Pages, Result
from heldout.ux.stats.discovery import TYPICAL_RATE, share_found
from heldout.words import counted

_STEPS = (
    "Work alone, for one to two hours. Do not discuss what you see until everyone has finished.",
    "Go through the product twice: once to learn how it flows, then screen by screen against the heuristics.",
    "Write each problem on its own row of your sheet, findings-NAME.csv. Save it as CSV or as an Excel workbook.",
    "Afterwards you get everyone's problems in one list, and rate each alone. Then the team meets to agree on fixes.",
)
_COLUMNS = (
    "title: what goes wrong for the user, in one specific sentence. It is the only column that must be filled in.",
    "heuristic: the number or name of the one it breaks. Put a semicolon between several.",
    "location: the screen or the control.",
    "severity: your first impression, from 0 to 4.",
    "fix: what you would change, if you have an idea.",
    "evaluator: may stay blank, as the file's name says who you are.",
)
_SEVERITY_MEANINGS = (
    "you do not think that users will be troubled",
    "mend it if there is time to spare",
    "it slows or annoys users, but they get past it",
    "it often stops users, or costs them dearly",
    "it must be mended before release",
)
_CREDIT = "These are Jakob Nielsen's ten usability heuristics (1994), described in heldout's own words."


def briefing_page(
    heuristics: Sequence[Criterion], are_nielsens: bool, product: str | None, tasks: Sequence[str]
) -> Document:
    listed = [[one_line(f"{one.code}. {one.name}"), one_line(one.description)] for one in heuristics]
    scale = [f"{at}, {name}: {_SEVERITY_MEANINGS[at]}." for at, name in enumerate(SEVERITIES)]
    weighing = "Weigh how often users will meet the problem, how hard it hits, and whether they can learn around it."
    sections = [
        Section("What to do", [Bullets(_STEPS)]),
        Section("Tasks to try", [Bullets(tasks)] if tasks else []),
        Section(
            "Heuristics",
            [TableBlock(["Heuristic", "What to look for"], listed, 2), *([Paragraph(_CREDIT)] if are_nielsens else [])],
        ),
        Section("Your sheet", [Bullets(_COLUMNS)]),
        Section("Severity", [Paragraph(f"{weighing} The scale follows Nielsen's."), Bullets(scale)]),
    ]
    lead = "You are asked to inspect the product and write down whatever would get in its users' way."
    return Document(f"Heuristic evaluation{f' of {product}' if product else ''}: briefing", [lead], sections)


def _command(phase: str, result: Result) -> str:
    return f"heldout ux heuristic {phase} {shlex.quote(result.details['folder'])}"


def _brief(result: Result, full: bool) -> Document:
    steps = [
        "Give each evaluator briefing.html and their own sheet. They work apart.",
        f"Put the filled sheets back in the folder, and run: {_command('merge', result)}",
    ]
    answer = (
        f"With {counted(result.n, 'evaluator')}, expect to find about {share_found(TYPICAL_RATE, result.n):.0%} of the "
        f"problems, if each finds the usual {TYPICAL_RATE:.0%}."
    )
    title = f"Heuristic evaluation: a briefing on {counted(len(result.details['heuristics']), 'heuristic')}"
    return framed(result, Opening(title, [answer], steps), [files_section(result)], full)


def _merge(result: Result, full: bool) -> Document:
    details = result.details
    rows = [
        [
            one_line(f"#{one['problem']} {one['title']}"),
            one_line(f"#{one['suggested']} {one['suggested_title']}"),
        ]
        for one in details["suggestions"]
    ]
    steps = [
        'In problems.csv, fill in same_as: "yes" or "no" beside each suggestion, a problem\'s number for a duplicate '
        'that was missed, or "drop". Nothing is merged until you do.',
        f"To take the duplicates off the blank rating sheets, run again: {_command('merge', result)}",
        f"Have each evaluator rate every problem alone, then run: {_command('debrief', result)}",
    ]
    findings: list[Block] = [_findings(result)] if result.n > 1 else []
    counts = [[one["evaluator"], f"{one['findings']:,}"] for one in details["evaluators"]]
    duplicates = TableBlock(["Problem", "May be the same as"], rows, remarks=1)
    sections = [
        Section("What to do", [Bullets(steps)]),
        Section("Likely duplicates", shortened(duplicates, full) if rows else []),
        Section("Findings", [TableBlock(["Evaluator", "Findings"], counts, is_drawn=bool(findings)), *findings]),
        files_section(result),
    ]
    answer = (
        f"The list has {counted(len(details['problems']), 'problem')} from {counted(details['findings'], 'finding')}, "
        f"with {counted(len(rows), 'likely duplicate')} to decide."
    )
    first = "Decide the duplicates in problems.csv." if rows else "Read problems.csv for duplicates in other words."
    opening = Opening("Heuristic evaluation: the merged list", [answer], [first], counted(result.n, "evaluator"))
    return framed(result, opening, sections, full)


def _findings(result: Result) -> Figure:
    counts = {one["evaluator"]: one["findings"] for one in result.details["evaluators"]}
    return bars("Findings by evaluator.", counts, "Findings")


def _expected(result: Result) -> Figure:
    rate = Estimate(TYPICAL_RATE, math.nan, math.nan, math.nan, "assumed", 0)
    return discovery_curve("The share of the problems to expect.", rate, result.n)


BRIEF = Pages(_brief, lambda result: {"discovery": _expected(result)}, brief_methods)
MERGE = Pages(_merge, lambda result: {"findings": _findings(result)}, merge_methods)
