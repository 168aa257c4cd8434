"""The documents of a heuristic evaluation's first two phases."""

import shlex
from collections.abc import Sequence

from heldout.report.document import Bullets, Document, Paragraph, Section, TableBlock
from heldout.ux.criteria import SEVERITIES, Criterion
from heldout.ux.pages.charts import bars
from heldout.ux.pages.common import files_section, framed, one_line, shortened
from heldout.ux.result import Result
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


def brief_document(result: Result, full: bool) -> Document:
    steps = [
        "Give each evaluator briefing.html and their own sheet. They work apart.",
        f"Put the filled sheets back in the folder, and run: {_command('merge', result)}",
    ]
    title = (
        f"Briefing for {counted(result.n, 'evaluator')}, with {counted(len(result.details['heuristics']), 'heuristic')}"
    )
    return framed(result, title, [], [files_section(result), Section("Next", [Bullets(steps)])], full)


def merge_document(result: Result, full: bool) -> Document:
    details = result.details
    rows = [
        [
            one_line(f"#{one['problem']} {one['title']}", full),
            one_line(f"#{one['suggested']} {one['suggested_title']}", full),
        ]
        for one in details["suggestions"]
    ]
    steps = [
        'In problems.csv, fill in same_as: "yes" or "no" beside each suggestion, a problem\'s number for a duplicate '
        'that was missed, or "drop". Nothing is merged until you do.',
        f"To take the duplicates off the blank rating sheets, run again: {_command('merge', result)}",
        f"Have each evaluator rate every problem alone, then run: {_command('debrief', result)}",
    ]
    counts = {one["evaluator"]: one["findings"] for one in details["evaluators"]}
    table = TableBlock(["Evaluator", "Findings"], [[name, f"{count:,}"] for name, count in counts.items()])
    sections = [
        Section("Findings", [table, bars("Findings by evaluator.", counts, "Findings")]),
        Section(
            "Likely duplicates", shortened(TableBlock(["Problem", "May be the same as"], rows, 2), full) if rows else []
        ),
        files_section(result),
        Section("Next", [Bullets(steps)]),
    ]
    listed = counted(len(details["problems"]), "problem")
    lead = f"The list has {listed}, with {counted(len(rows), 'suggestion')} to decide."
    title = f"Merge of {counted(details['findings'], 'finding')} from {counted(result.n, 'evaluator')}"
    return framed(result, title, [lead], sections, full)
