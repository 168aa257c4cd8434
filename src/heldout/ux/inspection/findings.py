"""What evaluators wrote down, one finding on each row."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from heldout.arrays import Array
from heldout.ux.criteria import SEVERITIES
from heldout.ux.reading import columns
from heldout.ux.reading.sheet import Sheet

HEADER = ("evaluator", "title", "heuristic", "location", "severity", "fix")
TITLE = (r"title", r"(?:problem|issue|finding) (?:title|name|description)|summary", r"description")
PROBLEM = (r"(?:problem|issue|prob|finding) (?:id|no|nr|number|code)", r"problem|issue|prob|finding")
HEURISTIC = (r"(?:violated )?heuristics?(?: violated| s)?|principle|guideline",)
LOCATION = (r"location|where|screen|page",)
SEVERITY = (r"(?:severity|sev)(?: rating| score)?(?: 0 (?:to )?4)?", r"rating")
FIX = (r"(?:suggested |proposed )?(?:fix|solution|recommendation)s?|suggestion",)
_SEVERITY_WORDS = {name: float(value) for value, name in enumerate(SEVERITIES)} | {
    "catastrophe": 4.0,
    "no problem": 0.0,
}


@dataclass(frozen=True)
class Finding:
    evaluator: str
    title: str
    heuristic: str
    location: str
    severity: float
    fix: str
    place: Callable[[], str] = field(repr=False)  # finding a line takes a pass over the file


def read_severities(sheet: Sheet, name: str | None) -> Array:
    """From 0 to 4, written as a number, a word or both. A blank is NaN."""
    if name is None:
        return np.full(len(sheet), np.nan)

    def from_words(text: str) -> float:
        numbered = re.fullmatch(r"(\d)\W+[^\W\d]\D*|[^\W\d]\D*\((\d)\)", text)
        words = re.sub(r"(?<!no)(?<!a) (?:usability )?problem$|^usability ", "", columns.plain_name(text))
        return float(numbered[1] or numbered[2]) if numbered else _SEVERITY_WORDS.get(words, np.nan)

    expected, advice = "a severity from 0 to 4", "Correct it, or leave it blank."
    values = sheet.values(name, from_words, expected, advice)
    sheet.refuse(name, (values < 0) | (values > 4), f"is not {expected}", advice)
    return values


def read_particulars(sheet: Sheet) -> list[list[str]]:
    """The cells of the heuristic, the location and the fix, which are blank where there is no such column."""
    roles = {"heuristic": HEURISTIC, "location": LOCATION, "fix": FIX}
    return [sheet.cells(sheet.find(role, patterns)) for role, patterns in roles.items()]


def read_findings(sheet: Sheet, title: str, owner: str | None = None) -> list[Finding]:
    """`owner` is the evaluator whose sheet it is, who need not repeat their name."""
    evaluator = (sheet.find if owner else sheet.need)("evaluator", columns.EVALUATOR)
    if owner:
        others = [sheet.cells(name) for name in sheet.free()]
        written = np.array([any(row) for row in zip(*others, sheet.cells(title), strict=True)], bool)
        if not written.any():
            return []
        sheet.drop(~written, f"Nothing but a name in {sheet.title}, so left out")
    names = _evaluators(sheet, evaluator, owner)
    heuristics, locations, fixes = read_particulars(sheet)
    severities = read_severities(sheet, sheet.find("severity", SEVERITY)).tolist()
    places = [partial(sheet.locate, row) for row in range(len(sheet))]
    rows = zip(names, sheet.required(title), heuristics, locations, severities, fixes, places, strict=True)
    return [Finding(*row) for row in rows]


def _evaluators(sheet: Sheet, column: str | None, owner: str | None) -> list[str]:
    if column is None:
        return [str(owner)] * len(sheet)
    keys = sheet.keys(column, may_be_blank=owner is not None)
    # A sheet with one name on it is its owner's, however they spelled that name.
    if owner and len(keys.levels) <= 1:
        return [owner] * len(sheet)
    return [keys.levels[code] if code >= 0 else str(owner) for code in keys.codes]


def fingerprints(findings: Sequence[Finding]) -> list[str]:
    """A code for each finding that stays the same when rows are added or moved."""
    seen: Counter[str] = Counter()
    codes = []
    for one in findings:
        text = "\n".join((one.evaluator, one.title, one.location)).casefold()
        seen[text] += 1
        codes.append("f" + hashlib.sha256(f"{text}\n{seen[text]}".encode(errors="replace")).hexdigest()[:10])
    return codes


def with_known_spelling(findings: Sequence[Finding], evaluators: Sequence[str]) -> list[Finding]:
    known = {name.casefold(): name for name in evaluators}
    return [replace(one, evaluator=known.setdefault(one.evaluator.casefold(), one.evaluator)) for one in findings]
