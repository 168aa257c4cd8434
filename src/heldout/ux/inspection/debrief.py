"""The last phase of a heuristic evaluation: ranked problems, disputes, agreement and what is still unfound."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import NoRowsError
from heldout.estimate import Estimate
from heldout.files import ReadOptions, open_table
from heldout.files.table import FileTable
from heldout.hints import Json, TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.criteria import NIELSEN, Criterion, named_in, read_criteria
from heldout.ux.inspection import wide
from heldout.ux.inspection.folder import Folder
from heldout.ux.inspection.inventory import Problem, from_findings, from_folder
from heldout.ux.inspection.problems import add_discovery
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.inspection import DEBRIEF
from heldout.ux.reading.account import Account
from heldout.ux.reading.privacy import evaluator_codes
from heldout.ux.reading.sheet import Sheet
from heldout.ux.result import Result
from heldout.ux.stats.agreement import severity_agreement
from heldout.ux.stats.intervals import t_interval, within, without_interval
from heldout.words import listing

_AGREEMENT = [
    Measure("krippendorff_ordinal", "Krippendorff's alpha, ordinal"),
    Measure("krippendorff_interval", "Krippendorff's alpha, interval"),
    Measure("kendall_w", "Kendall's W"),
    Measure("icc_2_1", "ICC(2,1), one evaluator"),
    Measure("icc_2_k", "ICC(2,k), their mean"),
]
_DISPUTED_RANGE = 2


@guarding()
def debrief(
    source: TableLike | FileTable,
    *,
    heuristics: TableLike | Sequence[str] | None = None,
    confidence_level: float = 0.95,
    reading: ReadOptions | None = None,
) -> Result:
    """Rank the problems of a heuristic evaluation, and estimate agreement and the share of problems found.

    Problems are ranked by mean severity, from 0 to 4, and then by their number of finders. Ratings that are 2 or more
    apart are a dispute. Until a rating sheet is filled in, a problem has the severities that its finders gave it.

    Parameters
    ----------
    source : path, data frame or dict of columns
        A folder that `merge` has been through, or one table. With a row for each finding, it has `evaluator` and
        `title`, and rows are one problem if they share a `problem` number or, without one, a title. With a row for
        each problem, it has `title`, then `found_E1`, `found_E2`... or one `found by` list, and `severity_E1`,
        `severity_E2`... or one `severity`.
    heuristics : "nielsen", path, data frame or list of str, optional
        The list that the findings cite, as `brief` takes it. By default, the folder's own, or else Nielsen's ten.
        What does not fit the list is kept as written.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.
    reading : heldout.files.ReadOptions, optional
        How to read files whose contents leave doubt. It takes the options of `heldout.read`.

    Returns
    -------
    Result
        With the tables "problems" (ranked), "disputes", "heuristics" and "evaluators". Where a problem has several
        ratings, the metrics are "krippendorff_ordinal", "krippendorff_interval", "kendall_w", "icc_2_1" and "icc_2_k".
        With two or more finders, it also has the metrics of `problems`.

    Raises
    ------
    InputError
        If there are no problems, or a cell cannot be read.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.debrief("examples/ux/rated.csv")
    >>> study.table("problems")[["title", "severity", "n_found"]].head(2).round(1)
                                                 title  severity  n_found
    0  Error 409 appears when a loan cannot be renewed       4.0        2
    1                 Renew button is hidden in a menu       3.3        3
    >>> print(study.estimate("krippendorff_ordinal"))
    0.576 (95% CI 0.125 to 1.000)
    """
    level, reading = checked_level(confidence_level), reading or ReadOptions()
    criteria = read_criteria(NIELSEN if heuristics is None else heuristics)
    finders: list[str] = []
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):
        study = Folder(Path(source), reading)
        problems, account = from_folder(study), study.account
        criteria = study.heuristics() if heuristics is None else criteria
    else:
        sheet = Sheet(open_table(source, reading) if isinstance(source, str | os.PathLike) else source)
        problems, finders = wide.from_wide(sheet) if wide.is_wide(sheet) else (from_findings(sheet), [])
        account = sheet.finished()
    if not problems:
        raise NoRowsError("The problem list has no problems.")
    finders = finders or list(dict.fromkeys(name for one in problems for name in one.found_by))
    return _result(problems, finders, criteria, account, level)


def _result(
    problems: list[Problem], finders: list[str], criteria: list[Criterion], account: Account, level: float
) -> Result:
    everyone = list(dict.fromkeys([*finders, *(name for one in problems for name in one.ratings)]))
    code = dict(zip(everyone, evaluator_codes(everyone, account), strict=True))
    found = np.array([[name in one.found_by for name in finders] for one in problems], bool)
    ratings = np.array([[one.ratings.get(name, np.nan) for name in everyone] for one in problems])
    measured = Measured()
    details: Json = {}
    claimed = np.count_nonzero(found, axis=1) > 0
    if finders:
        account.leave_out(
            ~claimed, "No finder, so left out of discovery", lambda row: f"problem {problems[row].number}"
        )
    if len(finders) > 1:
        details["discovery"] = add_discovery(measured, found[claimed], level, account)
    else:
        account.warn("few-evaluators", "Agreement on the problems, and the share found, need two or more finders.")
    if ((~np.isnan(ratings)).sum(axis=1) > 1).any():
        estimates = severity_agreement(ratings, level)
        for measure in _AGREEMENT:
            measured.add(measure, estimates[measure.name])
    if unrated := [one.number for one in problems if not one.ratings]:
        account.warn("unrated-problems", f"Problems without a severity are ranked last: {listing(unrated)}.")
    records = _ranked(problems, _severities(ratings, level), _cited(problems, criteria), code)
    details |= {
        "problems": records,
        "level": level,
        "disputes": [one["problem"] for one in records if one["disputed"]],
        "heuristics": _by_heuristic(records),
        "evaluators": [_evaluator(code[name], name, problems) for name in everyone if name],
    }
    return Result("debrief", len(details["evaluators"]), account, DEBRIEF, measured, details, {}, "problems")


def _severities(ratings: Array, level: float) -> list[Estimate]:
    """Three or four ratings say little about their own spread, so it is pooled over the problems."""
    counts = (~np.isnan(ratings)).sum(axis=1)
    means, df = ratio(np.nansum(ratings, axis=1), counts), np.maximum(counts - 1, 0).sum()
    errors = np.sqrt(ratio(ratio(np.nansum((ratings - means[:, None]) ** 2), df), counts))
    method = "t, spread pooled over problems"
    return [
        within(t_interval(mean, error, df, level, method, n), (0, 4))
        if n
        else without_interval(np.nan, level, method, 0, "not rated")
        for mean, error, n in zip(means.tolist(), errors.tolist(), counts.tolist(), strict=True)
    ]


def _cited(problems: Sequence[Problem], criteria: list[Criterion]) -> dict[str, list[str]]:
    """The heuristics in each cell. Where many are not from the list, the team has its own, and all stay as written."""
    parts = {cell: named_in(cell, criteria) for cell in {one.heuristic: None for one in problems}}
    known, strange = ({name for pair in parts.values() for name in pair[side]} for side in (0, 1))
    if len(strange) > max(1, len(known) / 4):
        parts = {cell: named_in(cell, []) for cell in parts}
    spelling: dict[str, str] = {}
    return {
        cell: list(dict.fromkeys(spelling.setdefault(name.casefold(), name) for name in (*listed, *others)))
        for cell, (listed, others) in parts.items()
    }


def _ranked(
    problems: list[Problem], severities: list[Estimate], cited: dict[str, list[str]], code: dict[str, str]
) -> list[Json]:
    def urgency(row: int) -> tuple[float, int]:
        return -round(np.nan_to_num(severities[row].value, nan=-1), 9), -len(problems[row].found_by)

    records = []
    for rank, row in enumerate(sorted(range(len(problems)), key=urgency), 1):
        one, severity = problems[row], severities[row]
        names = {"rank": rank, "problem": one.number, "title": one.title}
        ends = {"severity": severity.value, "low": severity.low, "high": severity.high, "n_ratings": severity.n}
        about = {"heuristics": cited[one.heuristic], "location": one.location, "fix": one.fix}
        opinions = {
            "n_found": len(one.found_by),
            "found_by": [code[name] for name in one.found_by],
            "ratings": {code[name] or "team": one.ratings[name] for name in code if name in one.ratings},
            "disputed": bool(np.ptp(list(one.ratings.values()) or [0]) >= _DISPUTED_RANGE),
        }
        records.append(names | ends | opinions | about | {"comments": one.comments, "other_titles": one.other_titles})
    return records


def _mean(values: Sequence[float]) -> float:
    return float(ratio(np.nansum(values), np.count_nonzero(~np.isnan(values))))


def _by_heuristic(records: list[Json]) -> list[Json]:
    severities = defaultdict(list)
    for one in records:
        for name in one["heuristics"] or [None]:
            severities[name].append(one["severity"])
    order = sorted(severities, key=lambda name: (name is None, -len(severities[name])))
    return [
        {"heuristic": name, "problems": len(severities[name]), "severity": _mean(severities[name])} for name in order
    ]


def _evaluator(code: str, name: str, problems: list[Problem]) -> Json:
    ratings = [one.ratings[name] for one in problems if name in one.ratings]
    found = [len(one.found_by) for one in problems if name in one.found_by]
    counts = {"found": len(found), "found_alone": found.count(1), "rated": len(ratings)}
    return {"evaluator": code, **counts, "severity": _mean(ratings)}
