"""The problem list, in which a person says which findings are one problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from heldout.errors import InputError
from heldout.ux.inspection import findings as written
from heldout.ux.inspection.findings import Finding
from heldout.ux.inspection.folder import PROBLEMS, Folder, only_one
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.marks import FOUND, YES_OR_NO
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

HEADER = ("problem", "title", "same_as", "suggested", "suggested_title", *written.HEADER[2:], "evaluator", "finding")
DROP = "drop"


@dataclass(frozen=True)
class Entry:
    """`problem` is the number of the entry that stands for this one's problem, or None if it was dropped."""

    number: str
    finding: Finding
    fingerprint: str
    suggested: str
    decision: str
    problem: str | None = None

    @property
    def is_open(self) -> bool:
        """Whether a suggestion still waits for a person."""
        return bool(self.suggested) and not self.decision


@dataclass(frozen=True)
class Listing:
    path: Path
    sheet: Sheet
    entries: list[Entry]


def read_listing(folder: Folder) -> Listing | None:
    versions = [_read(path, folder.sheet(path)) for path in folder.named(PROBLEMS)]
    decided = {one.path: one.entries for one in versions if any(entry.decision for entry in one.entries)}
    only_one(decided, [])
    return max(versions, key=lambda one: (one.path in decided, one.path.suffix != ".csv"), default=None)


def _read(path: Path, sheet: Sheet) -> Listing:
    own = {name: sheet.need(name, [plain_name(name)]) for name in ("problem", "title", "same_as")}
    own |= {name: column for name in ("suggested", "finding") if (column := sheet.find(name, [name]))}
    numbers = [plain_number(cell) for cell in sheet.cells(own["problem"])]
    sheet.refuse_repeats([sheet.keys(own["problem"]).codes], "problem number", "Give each row a number of its own.")
    cells = (sheet.cells(own.get(name)) for name in ("finding", "suggested", "same_as"))
    rows = zip(numbers, written.read_findings(sheet, own["title"]), *cells, strict=True)
    return Listing(path, sheet, _resolved([Entry(*row) for row in rows]))


def plain_number(text: str) -> str:
    return text.lstrip("#").removesuffix(".0")


def _resolved(entries: Sequence[Entry]) -> list[Entry]:
    numbers = {entry.number for entry in entries}
    target = {entry.number: _target(entry, numbers) for entry in entries}

    def standing_for(number: str) -> str | None:
        path = [number]
        while (step := target[path[-1]]) is not None and step not in path:
            path.append(step)
        # Entries that point at each other are one problem too.
        return step and min(path[path.index(step) :], key=lambda one: (len(one), one))

    return [replace(entry, problem=standing_for(entry.number)) for entry in entries]


def _target(entry: Entry, numbers: set[str]) -> str | None:
    said = plain_number(entry.decision)
    if said.casefold() == DROP:
        return None
    if said in numbers:
        return said
    if not said or YES_OR_NO.get(said.casefold()) == 0:
        return entry.number
    if FOUND.get(said.casefold()) and not said.isdigit() and plain_number(entry.suggested) in numbers:
        return plain_number(entry.suggested)
    raise InputError(
        f'Column "same_as" has {quoted(entry.decision)} on {entry.finding.place()}, which points to no '
        'problem. Write a problem\'s number, "yes" to accept a suggestion, "no" or "drop".'
    )


def grouped(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Each problem's entries, starting with the one that stands for it."""
    problems = {entry.number: [entry] for entry in entries if entry.problem == entry.number}
    for entry in entries:
        if entry.problem not in (None, entry.number):
            problems[str(entry.problem)].append(entry)
    return problems


def open_suggestions(entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    by_number = {entry.number: entry for entry in entries if entry.problem}
    pairs = ((entry, by_number.get(plain_number(entry.suggested))) for entry in entries if entry.is_open)
    return [(entry, other) for entry, other in pairs if other and other.problem != entry.problem]
