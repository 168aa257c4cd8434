"""A cognitive walkthrough: from steps to an answer sheet, and from answers to failures."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from heldout.errors import InputError
from heldout.files.table import FileTable
from heldout.hints import FilePath, TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.criteria import SHIPPED, Criterion, read_criteria
from heldout.ux.inspection.failures import NO, UNSURE, YES, Answer, failures
from heldout.ux.pages.walkthrough import ANSWER_SHEET
from heldout.ux.reading import columns
from heldout.ux.reading.account import Account
from heldout.ux.reading.marks import YES_OR_NO
from heldout.ux.reading.sheet import Sheet
from heldout.ux.result import Result
from heldout.ux.sheets import distinct_names, write_new_sheet
from heldout.words import counted, listing

_SHIPPED_QUESTIONS = SHIPPED / "walkthrough.csv"
_CREDIT = "The questions follow Wharton, Rieman, Lewis and Polson (1994), in heldout's own words."
_UNSURE = ("unsure", "not sure", "maybe", "?", "u", "uncertain", "unclear", "don't know", "partly")
_MEANINGS = {text: YES if value else NO for text, value in YES_OR_NO.items()} | dict.fromkeys(_UNSURE, UNSURE)
_STEP = (r"steps?(?: (?:id|no|nr|number))?",)
_ACTION = (r"(?:correct |user |expected )?actions?", r"(?:step )?description")
_REASON = (r"reasons?|why", r"notes?|comments?|story|explanation")
_QUESTION = re.compile(r"(?:q|question) 0*(\d+)(?: .*)?")


@dataclass(frozen=True)
class _Steps:
    sheet: Sheet
    answers: list[Answer]


@guarding()
def walkthrough(
    data: TableLike | FileTable | Sequence[TableLike | FileTable],
    *,
    evaluators: str | Sequence[str] | None = None,
    out: FilePath | None = None,
    questions: TableLike | Sequence[str] | None = None,
    confidence_level: float = 0.95,
) -> Result:
    """Write the answer sheet of a cognitive walkthrough or, given answers, find the steps at which users would fail.

    A step fails if anyone answers no to a question, and is disputed if someone else answers yes to that question.

    Parameters
    ----------
    data : path, data frame, dict of columns, or a list of them
        Steps, with the columns `task`, `step` and `action`. Or one or more filled sheets, which also have yes, no or
        unsure under `q1` to `q4`, and perhaps `evaluator` and `reason`.
    evaluators : str or sequence of str, optional
        Who gets rows on the answer sheet, as a list or as "E1,E2". Only for steps without answers.
    out : path, optional
        The .csv file for the answer sheet. Only for steps without answers. By default it is NAME-answers.csv beside
        the file of steps, so a frame needs it.
    questions : path, data frame or list of str, optional
        Replaces the four questions, which follow Wharton, Rieman, Lewis and Polson. A table of `name` and
        `description`, or a list or a .txt file with one on each line. Pass the same when the answers are analysed.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.

    Returns
    -------
    Result
        For steps, the tables "steps", "questions" and "files". For answers, the tables "steps", "questions" and
        "tasks", and the metric "step_failure": the share of evaluators who saw a failure, with a segment such as
        "Renew a loan, step 2" for each step.

    Raises
    ------
    InputError
        If `out` is there with other contents, `out` or `evaluators` comes with answers, or an answer cannot be read.

    Examples
    --------
    >>> from heldout import ux
    >>> ux.walkthrough("examples/ux/steps.csv", evaluators=["E1", "E2"], out="answers.csv").table("files")
              path   action
    0  answers.csv  written

    Once such a sheet is filled in:

    >>> study = ux.walkthrough("examples/ux/answers.csv")
    >>> print(study.estimate("step_failure", segment="Reserve a book, step 3"))
    0.500 (95% CI 0.095 to 0.905)
    """
    level, account = checked_level(confidence_level), Account()
    asked = read_criteria(_SHIPPED_QUESTIONS if questions is None else questions)
    sources = list(data) if isinstance(data, list | tuple) else [data]
    if not sources:
        raise InputError("The list of answer sheets is empty.")
    parts = [_read(Sheet(one, account), asked, owner) for one, owner in zip(sources, _owners(sources), strict=True)]
    account.unused = list(dict.fromkeys(name for part in parts for name in part.sheet.free()))
    is_blank = [not any(any(one.replies) for one in part.answers) for part in parts]
    if not all(is_blank):
        if evaluators or out:
            raise InputError(
                "The steps are already answered, so no sheet is written. Leave out --evaluators and --out."
            )
        if blank := [part.sheet.title for part, is_so in zip(parts, is_blank, strict=True) if is_so]:
            account.warn("empty-sheets", f"There are no answers in {', '.join(blank)}.")
        return failures([one for part in parts for one in part.answers], asked, account, level)
    if len(parts) > 1 or ("answers" in account.columns and not evaluators and not out):
        raise InputError(f"Nothing is answered in {parts[0].sheet.title} yet. Write yes, no or unsure under q1 and on.")
    return _write(parts[0], asked, evaluators, out or _beside(sources[0]))


def _path(source: object) -> Path | None:
    if isinstance(source, FileTable):
        return next(iter(source.paths), None)
    return Path(source) if isinstance(source, str | os.PathLike) and source != "-" else None


def _owners(sources: Sequence[object]) -> list[str]:
    """Who answered, for sheets that do not say: the file's name, or its path where two names are alike."""
    if len(sources) == 1:
        return [""]
    paths = [_path(source) or Path(f"E{at}") for at, source in enumerate(sources, 1)]
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else list(map(str, paths))


def _beside(source: object) -> Path:
    if (path := _path(source)) is None:
        raise InputError("These steps have no answers yet. Say where to write the answer sheet with out= (--out).")
    return path.with_name(f"{path.stem}-answers.csv")


def _read(sheet: Sheet, asked: list[Criterion], owner: str) -> _Steps:
    task, step = (sheet.keys(sheet.need(role, names)) for role, names in (("task", columns.TASK), ("step", _STEP)))
    actions = sheet.cells(sheet.need("action", _ACTION))
    steps = [
        (task.levels[t], step.levels[s], action) for t, s, action in zip(task.codes, step.codes, actions, strict=True)
    ]
    who = [owner] * len(sheet)
    if (column := sheet.find("evaluator", columns.EVALUATOR)) and any(sheet.cells(column)):
        keys = sheet.keys(column)
        who = [keys.levels[code] for code in keys.codes]
    advice = 'Remove one, or say who answered in a column "evaluator".'
    sheet.refuse_repeats([task.codes, step.codes, np.unique(who, return_inverse=True)[1]], "step", advice)
    replies = zip(*_replies(sheet, asked), strict=True)
    rows = zip(who, steps, replies, sheet.cells(sheet.find("reason", _REASON)), strict=True)
    return _Steps(sheet, [Answer(name, *where, answers, reason) for name, where, answers, reason in rows])


def _replies(sheet: Sheet, asked: list[Criterion]) -> list[list[str]]:
    numbered: dict[int, list[str]] = defaultdict(list)
    for name in sheet.free():
        if match := _QUESTION.fullmatch(columns.plain_name(name)):
            numbered[int(match[1])] += [] if re.search("reason|note|comment|why", name[:16], re.I) else [name]
    for at, one in enumerate(asked, 1):
        for text in filter(None, map(columns.plain_name, (one.name, one.description))):
            if at not in numbered and (names := sheet.matching(re.escape(text))):
                numbered[at] = names
    if not numbered:
        return [[""] * len(sheet)] * len(asked)
    names = [name for _, found in sorted(numbered.items()) for name in found]
    if sorted(numbered) != list(range(1, len(asked) + 1)) or len(names) != len(asked):
        raise InputError(
            f"There are {counted(len(asked), 'question')}, but {sheet.title} has the columns {listing(names)}. "
            "Name them q1, q2 and so on, and pass your own questions with --questions."
        )
    sheet.take("answers", names)
    replies = []
    for name in names:
        cells = [cell.casefold().rstrip(".!").replace("’", "'") for cell in sheet.cells(name)]
        cells = [
            cell if cell in _MEANINGS or code >= 0 else ""
            for cell, code in zip(cells, sheet.answers(name).codes, strict=True)
        ]
        strange = np.array([bool(cell) and cell not in _MEANINGS for cell in cells])
        sheet.refuse(name, strange, "is not yes, no or unsure", 'Correct it, and put the reason under "reason".')
        replies.append([_MEANINGS.get(cell, "") for cell in cells])
    return replies


def _write(part: _Steps, asked: list[Criterion], evaluators: str | Sequence[str] | None, out: FilePath) -> Result:
    listed = list(dict.fromkeys(one.evaluator for one in part.answers))
    names = distinct_names(evaluators, "evaluators") if evaluators else listed
    steps = list(dict.fromkeys((one.task, one.step, one.action) for one in part.answers))
    header = ["evaluator", "task", "step", "action", *(f"q{at}" for at in range(1, len(asked) + 1)), "reason"]
    rows = [[name, *step, *[""] * (len(asked) + 1)] for name in names for step in steps]
    details = {
        "questions": [asdict(one) for one in asked],
        "credit": [_CREDIT] if asked == read_criteria(_SHIPPED_QUESTIONS) else [],
        "steps": [dict(zip(("task", "step", "action"), step, strict=True)) for step in steps],
        "files": write_new_sheet(Path(out), header, rows),
    }
    return Result("walkthrough sheet", len(names), part.sheet.account, ANSWER_SHEET, details=details, csv_rows="steps")
