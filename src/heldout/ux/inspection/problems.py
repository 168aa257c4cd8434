"""How much of a product's problems a study has found, from a matrix of problems by people."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.files.table import FileTable
from heldout.hints import Json, TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.inspection import findings as written
from heldout.ux.inspection.wide import finder_columns, read_marks
from heldout.ux.keys import crossed
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.inspection import DISCOVERY
from heldout.ux.reading import columns
from heldout.ux.reading.account import Account
from heldout.ux.reading.privacy import participant_codes
from heldout.ux.reading.sheet import Sheet
from heldout.ux.result import Result
from heldout.ux.stats import discovery as model
from heldout.ux.stats.agreement import agreement
from heldout.ux.stats.intervals import adjusted_wald

_MEASURES = [
    Measure("share_found", "Share of the problems found", "rate"),
    Measure("problems_unfound", "Problems still unfound"),
    Measure("problems_total", "Problems in all"),
    Measure("discovery_rate", "Share that one person finds", "rate"),
    Measure("any_two_agreement", "Any-two agreement", "rate"),
]
_TARGETS = (0.8, 0.85, 0.9, 0.95)
_SUMS = re.compile(r"(?:totals?|sum|count|mean|average)(?: problems| found)?:?", re.IGNORECASE)
_PERSON = (*columns.PARTICIPANT, *columns.EVALUATOR)
_ABOUT_A_PROBLEM = (
    r"(?:.* )?(?:impact|severity|sev|rating|priority|criticality|total|sum|count|times|frequency|freq|"
    r"percent|proportion|mean|average|"
    r"category|type|task|notes?|comments?|description|heuristics?|location|screen|page|fix|recommendation)(?: .*)?"
)


@guarding()
def problems(
    data: TableLike | FileTable,
    *,
    people: Sequence[str] | None = None,
    transpose: bool = False,
    confidence_level: float = 0.95,
) -> Result:
    """Estimate how many of a product's problems a study has found, from who met which problem.

    Parameters
    ----------
    data : path, data frame or dict of columns
        A row for each problem and a column for each person, marked with 1 or x. A list with the columns `participant`
        and `problem` works too. There, someone who met no problem needs a row with the problem blank.
    people : sequence of str, optional
        The columns that hold the marks. By default, all that do not describe a problem.
    transpose : bool, default False
        Whether rows are people and columns are problems. A column named like "participant" says so too.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.

    Returns
    -------
    Result
        With the tables "problems" and "people", and the metrics "discovery_rate" (the share of problems that one
        person finds), "share_found", "problems_total", "problems_unfound" and "any_two_agreement".
        ``details["discovery"]`` has the unadjusted rate, and the people needed to find 80% to 95% of the problems.

    Raises
    ------
    InputError
        If there are fewer than two people, or a mark cannot be read.

    Notes
    -----
    The rate has Lewis's adjustment for small samples, and n people find the share 1 − (1 − rate)ⁿ. That takes all
    problems to be equally easy to find, so the intervals are widened to Chao's, which does not. Where many problems
    are very rare, even the upper end for their number can be too low.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.problems("examples/ux/problems.csv")
    >>> print(study.estimate("share_found"))
    0.851 (95% CI 0.274 to 1.000)
    >>> study.table("problems")[["problem", "people"]].head(2)
                                problem  people
    0  Renew button is hidden in a menu       5
    1  No sign that a search is running       4
    """
    level, sheet = checked_level(confidence_level), Sheet(data)
    person = None if people else sheet.find("participant", _PERSON)
    if person and (problem := sheet.find("problem", (*written.PROBLEM, *written.TITLE))):
        titles, names, found = _from_pairs(sheet, problem, person)
    elif person or transpose:
        names, titles, marks = _from_matrix(sheet, person or sheet.need("participant", (), sheet.names[0]), people)
        found = marks.T
    else:
        title = sheet.find("problem", (*written.TITLE, *written.PROBLEM, "id|no|name")) or _first_if_names(sheet)
        titles, names, found = _from_matrix(sheet, title, people)
    if (unmet := np.count_nonzero(found, axis=1) == 0).any():
        sheet.account.leave_out(unmet, "Nobody met the problem, so left out", lambda row: f"problem {titles[row]}")
        titles, found = [title for title, gone in zip(titles, unmet, strict=True) if not gone], found[~unmet]
    if len(names) < 2:
        raise InputError(f"Discovery needs two or more people, but {sheet.title} has {len(names)}.")
    measured, codes = Measured(), participant_codes(names, sheet.account)
    if codes != names and not (person or transpose):
        sheet.account.columns["marks"] = codes
    details = {
        "discovery": add_discovery(measured, found, level, sheet.account),
        "people": [{"participant": code, "found": n} for code, n in zip(codes, found.sum(axis=0), strict=True)],
        "problems": _frequencies(titles, found, level),
        "level": level,
    }
    return Result("problems", len(names), sheet.finished(), DISCOVERY, measured, details)


def _first_if_names(sheet: Sheet) -> str | None:
    first = sheet.names[0]
    return sheet.need("problem", (), first) if len(set(sheet.cells(first)) - {"", "0", "1", "x"}) > 1 else None


def _from_matrix(sheet: Sheet, title: str | None, typed: Sequence[str] | None) -> tuple[list[str], list[str], Array]:
    """The rows' names, the columns' names and the marks."""
    if title:
        sheet.drop(np.array([bool(_SUMS.fullmatch(cell)) for cell in sheet.cells(title)]), "Sums, so left out")
        sheet.refuse_repeats([sheet.keys(title).codes], "name", "Keep one row for each, or make the names differ.")
    named = {name: name for name in map(sheet.resolve, typed)} if typed else finder_columns(sheet) or _marked(sheet)
    if not named:
        raise sheet.lacks("the people", "Name their columns with --people")
    sheet.take("marks", list(named.values()))
    rows = sheet.cells(title) if title else [str(number) for number in range(1, len(sheet) + 1)]
    return rows, list(named), read_marks(sheet, list(named.values()))


def _marked(sheet: Sheet) -> dict[str, str]:
    """All columns but those that describe a problem by their name, or by holding sentences."""
    about = {*sheet.matching(_ABOUT_A_PROBLEM), *(n for p in (*written.PROBLEM, "id|no") for n in sheet.matching(p))}

    def is_prose(name: str) -> bool:
        cells = list(filter(None, sheet.cells(name)))
        return 2 * sum(len(cell) > len("found") for cell in cells) > len(cells)

    spacers = [name for name in sheet.matching(r"column \d+|unnamed \d+") if not any(sheet.cells(name))]
    names = [name for name in sheet.free() if name not in {*about, *spacers} and not is_prose(name)]
    counts = {name: sheet.texts(name).spread(sheet.level_numbers(sheet.texts(name))) > 1 for name in names}
    if 0 < len(counting := [name for name in names if counts[name].any()]) < len(names) / 2:
        advice = "Correct it or, if the column is no person, name the people's columns with --people."
        sheet.refuse(counting[0], counts[counting[0]], "is above 1, unlike the other columns,", advice)
    return {name: name for name in names}


def _from_pairs(sheet: Sheet, problem: str, person: str) -> tuple[list[str], list[str], Array]:
    who, what = sheet.keys(person), sheet.keys(problem, may_be_blank=True)
    mark = sheet.find("marks", ["found|met|seen|hit|observed|occurred"])
    met = (what.codes >= 0) & (read_marks(sheet, [mark])[:, 0] if mark else True)
    if not met.any():
        raise InputError(f"No row of {sheet.title} names a problem.")
    if repeats := met.sum() - crossed(who.codes[met], what.codes[met]).max() - 1:
        sheet.account.notes.append(f"{repeats:,} of the rows repeat a person's problem, which counts once.")
    sheet.account.notes.append("Someone who met no problem counts only if they have a row, with the problem blank.")
    found = np.zeros((len(what.levels), len(who.levels)), bool)
    found[what.codes[met], who.codes[met]] = True
    return list(what.levels), list(who.levels), found


def _frequencies(titles: list[str], found: Array, level: float) -> list[Json]:
    counts = found.sum(axis=1)
    shares = {count: adjusted_wald(count, found.shape[1], level) for count in set(counts.tolist())}
    ends = {count: {"share": one.value, "low": one.low, "high": one.high} for count, one in shares.items()}
    return [
        {"problem": titles[row], "people": counts[row], **ends[counts[row]]} for row in np.argsort(-counts, stable=True)
    ]


def add_discovery(measured: Measured, found: Array, level: float, account: Account) -> Json:
    """Adds the estimates of discovery and agreement, and gives the counts behind them."""
    estimates = model.discovery(found, level) | {"any_two_agreement": agreement(found, level)}
    for measure in _MEASURES:
        measured.add(measure, estimates[measure.name])
    (known, people), once = found.shape, int(np.sum(found.sum(axis=1) == 1))
    if 4 * once > 3 * known:
        account.warn(
            "little-overlap",
            f"{once:,} of the {known:,} problems were found by one person only. Either many are still unfound, or "
            "duplicates were not merged.",
        )
    rate = estimates["discovery_rate"].value
    return {
        "problems": known,
        "people": people,
        "seen_once": once,
        "raw_rate": found.mean(),
        "raw_share_found": model.share_found(found.mean(), people),
        "people_needed": [{"share": share, "people": model.people_needed(rate, share)} for share in _TARGETS],
    }
