"""The problems of a heuristic evaluation, with who found each and how everyone rated it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from heldout.errors import InputError
from heldout.ux.inspection import findings as written
from heldout.ux.inspection.findings import Finding
from heldout.ux.inspection.folder import Folder
from heldout.ux.inspection.listing import grouped, open_suggestions, read_listing
from heldout.ux.inspection.merge import unlisted
from heldout.ux.inspection.ratings import Rating, read_ratings
from heldout.ux.inspection.similarity import suggest
from heldout.ux.reading.account import Account
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import counted, joined, listing, quoted

_MOST_NAMED = 5


@dataclass(frozen=True)
class Problem:
    number: str
    title: str
    heuristic: str
    location: str
    fix: str
    found_by: list[str]
    ratings: dict[str, float]
    comments: list[str] = field(default_factory=list)
    other_titles: list[str] = field(default_factory=list)


def combined(number: str, findings: Sequence[Finding], ratings: Mapping[str, Rating] | None = None) -> Problem:
    """Without ratings, the problem has the severities that its finders gave it."""

    def distinct(role: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (getattr(one, role) for one in findings))))

    said = {one.evaluator: Rating(one.severity, "") for one in reversed(findings) if not np.isnan(one.severity)}
    said = said if ratings is None else dict(ratings)
    title, *other_titles = distinct("title")
    heuristic, location, fix = ("; ".join(distinct(role)) for role in ("heuristic", "location", "fix"))
    severities = {name: one.severity for name, one in said.items() if not np.isnan(one.severity)}
    comments = [one.comment for one in said.values() if one.comment]
    return Problem(number, title, heuristic, location, fix, distinct("evaluator"), severities, comments, other_titles)


def from_folder(study: Folder) -> list[Problem]:
    listed, account = read_listing(study), study.account
    if listed is None:
        raise InputError(f'{quoted(study.path)} has no problem list yet. Run "heldout ux heuristic merge" on it.')
    idle, findings = study.findings()
    if late := unlisted(listed, findings):
        account.warn("unmerged-findings", f"The list lacks {counted(len(late), 'finding')}. Run merge again.")
    if idle:
        account.warn("empty-sheets", f"{listing(idle)} wrote down no findings, and did not count among the finders.")
    listed.sheet.leave_out(np.array([not one.problem for one in listed.entries], bool), "Dropped in the problem list")
    if pairs := open_suggestions(listed.entries):
        _warn_of_duplicates(account, [(a.number, b.number) for a, b in pairs], 'Write "yes" or "no" under same_as.')
    spelling = {one.finding.evaluator.casefold(): one.finding.evaluator for one in listed.entries}
    sheets = {spelling.get(name.casefold(), name): rows for name, rows in read_ratings(study, listed.entries).items()}
    if not sheets:
        account.warn("not-rated", "No rating sheet is filled in, so each severity is only that of its finders.")
    elif silent := [name for name in spelling.values() if name not in sheets]:
        account.warn("not-rated", f"There are no ratings from {listing(silent)}.")
    problems, conflicts = [], []
    for number, members in grouped(listed.entries).items():
        given = {name: [rows[one.number] for one in members if one.number in rows] for name, rows in sheets.items()}
        ratings = {name: _as_one(rated) for name, rated in given.items() if rated}
        conflicts += [number] if any(len({one.severity for one in rated}) > 1 for rated in given.values()) else []
        problems.append(combined(number, [one.finding for one in members], ratings if sheets else None))
    if conflicts:
        account.notes.append(f"Where someone rated duplicates differently, their mean counts: {listing(conflicts)}.")
    return problems


def _as_one(ratings: Sequence[Rating]) -> Rating:
    severities = [one.severity for one in ratings if not np.isnan(one.severity)]
    comment = "; ".join(filter(None, (one.comment for one in ratings)))
    return Rating(float(np.mean(severities)) if severities else np.nan, comment)


def names_of(sheet: Sheet) -> tuple[str, str | None]:
    """The columns of the title and of the problem's number. A lone column headed "problem" is the title."""
    title, number = sheet.find("title", written.TITLE), sheet.find("problem", (*written.PROBLEM, "id|no|nr|number"))
    if title is None and number is None:
        raise sheet.lacks("the title", 'Name one "title"')
    is_worded = (
        number is not None and title is None and not all(re.search(r"\d|^$", one) for one in sheet.cells(number))
    )
    return title or str(number), None if is_worded else number


def from_findings(sheet: Sheet) -> list[Problem]:
    """Rows are one problem if they have the same problem number or, without numbers, the same title."""
    title, number = names_of(sheet)
    findings = written.read_findings(sheet, title)
    keys = sheet.required(number) if number else [plain_name(one.title) or one.title for one in findings]
    members = defaultdict(list)
    for key, one in zip(keys, findings, strict=True):
        members[key].append(one)
    advice = 'Remove one, or tell the problems apart in a column named "problem".'
    evaluators = np.array([one.evaluator for one in findings])
    sheet.refuse_repeats([np.unique(texts, return_inverse=True)[1] for texts in (keys, evaluators)], "finding", advice)
    problems = [combined(key if number else str(at), rows) for at, (key, rows) in enumerate(members.items(), 1)]
    if number:
        return problems
    sheet.account.notes.append("Findings with the same title were taken for one problem.")
    if alike := suggest([one.title for one in problems], [one.location for one in problems]):
        pairs = [(problems[one.later].number, problems[one.earlier].number) for one in alike]
        _warn_of_duplicates(sheet.account, pairs, 'Give them one title, or number the problems in a column "problem".')
    return problems


def _warn_of_duplicates(account: Account, pairs: Sequence[tuple[str, str]], advice: str) -> None:
    named = joined(f"{a} with {b}" for a, b in pairs[:_MOST_NAMED])
    account.warn(
        "unconfirmed-duplicates",
        f"{counted(len(pairs), 'pair')} of problems may be duplicates, such as {named}. They were counted apart, "
        f"which lowers agreement and the share found. {advice}",
    )
