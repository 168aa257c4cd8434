"""SUS, UMUX-Lite, SEQ and raw NASA-TLX from a survey's export."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.errors import InputError, NoRowsError, require_choice
from heldout.files.table import FileTable
from heldout.hints import Json, TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.instruments import (
    INSTRUMENTS,
    SEQ,
    SUS,
    TLX,
    TLX_SCALES,
    Instrument,
    grade_records,
    item_points,
    scores_of,
)
from heldout.ux.laboratory import response_checks
from heldout.ux.laboratory.answers import read_answers
from heldout.ux.laboratory.items import SUS_SCORE, find_items
from heldout.ux.laboratory.people import Named, People, once_per_sitting, read_people, warn_of_groups
from heldout.ux.measures import Analysis, Measure
from heldout.ux.pages.laboratory import survey_document
from heldout.ux.reading import columns
from heldout.ux.reading.privacy import participant_codes
from heldout.ux.reading.sheet import Sheet
from heldout.ux.result import Result
from heldout.ux.stats.agreement import reliability
from heldout.words import listing

Scale = tuple[float, float]
_RELIABILITY = Measure("sus_alpha", "Cronbach's alpha")
_NOT_A_RESPONSE = frozenset({"survey preview", "survey test", "spam", "preview"})


@guarding()
def survey(
    data: TableLike | FileTable,
    *,
    by: str | None = None,
    group: str | None = None,
    session: str | None = None,
    paired: bool | None = None,
    participant: str | None = None,
    task: str | None = None,
    instrument: Literal["sus", "umux_lite", "seq", "tlx"] | None = None,
    items: Sequence[str] | None = None,
    scale: Scale | Mapping[str, Scale] | None = None,
    labels: Sequence[str] | None = None,
    all_positive: bool = False,
    confidence_level: float = 0.95,
) -> Result:
    """Score the SUS, UMUX-Lite, SEQ and raw NASA-TLX questionnaires in a survey, and compare conditions.

    Every interval and test first takes each person's mean.
    Columns that are not named are found by their usual names, in any case. Pass "" to say that there is none.

    Parameters
    ----------
    data : path, data frame or dict of columns
        A row for each response. Items are found by name ("sus_01"), by their English wording, or as a run such as "Q1"
        to "Q10". Answers are numbers, labels or both. Exports of Google Forms and Qualtrics need no options.
    by : str, optional
        The column of the condition. By default, one named like "condition", "design", "variant" or "version".
    group : str, optional
        The column of a team, site or household whose people are not independent. Intervals and tests then count groups.
    session : str, optional
        The column that tells a person's repeated responses apart.
    paired : bool, optional
        Whether an id in two conditions is one person. By default it is, and an InputError asks where the ids leave
        doubt: bare numbers that count from 1 in each condition, codes that count to different ends, or under half
        of the ids recurring.
    participant : str, optional
        The column of people's ids. Without one, each row is a different person.
    task : str, optional
        The column of the task that a response is about. Each task is then a segment.
    instrument : {"sus", "umux_lite", "seq", "tlx"}, optional
        The only questionnaire to score. By default, all that are found.
    items : sequence of str, optional
        One questionnaire's columns, in the order of its items. Without `instrument`, their number says which it is:
        10 for SUS, 2 for UMUX-Lite, 1 for SEQ and 6 for NASA-TLX.
    scale : (float, float) or dict of str to (float, float), optional
        The lowest and highest answer, such as (0, 4), or {"tlx": (1, 21)} where there are several questionnaires.
        Scores are converted to the usual scale: 1 to 5 for SUS, 1 to 7 for UMUX-Lite and SEQ, 0 to 100 for NASA-TLX.
    labels : sequence of str, optional
        The answers' own wording, from lowest to highest.
    all_positive : bool, default False
        Whether the SUS items are all worded positively, or are already reversed. Otherwise even items are reversed.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.

    Returns
    -------
    Result
        With the metrics "sus", "umux_lite" and "tlx" from 0 to 100 and "seq" from 1 to 7, as far as they were asked,
        each a mean with a t interval. SUS adds "sus_alpha" (Cronbach's), and NASA-TLX its six scales, such as
        "tlx_mental". The table "scores" has each response's, and "grades" the mean SUS on Sauro and Lewis's curve.

    Raises
    ------
    InputError
        If no questionnaire is found, an answer cannot be read or is off the scale, or a response appears twice.

    Notes
    -----
    A SUS response with one blank is scored from the other nine items. UMUX-Lite and NASA-TLX need every item.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.survey("examples/ux/survey.csv", by="condition")
    >>> print(study.estimate("sus", "redesign"))
    78.33 (95% CI 68.96 to 87.70)
    >>> study.compare("redesign", "current", "sus").verdict
    'better'
    """
    level, sheet = checked_level(confidence_level), Sheet(data)
    sheet.reserve(by, group, session, participant, task)
    found = find_items(sheet, instrument, items)
    ready_made = None if SUS.name in found or instrument or items else sheet.find("SUS score", SUS_SCORE)
    if not found and not ready_made:
        raise sheet.lacks("a questionnaire's items", "Name them in order with --items, and --instrument if need be")
    _keep_responses(sheet, [*(name for names in found.values() for name in names), *filter(None, [ready_made])])
    people = read_people(sheet, _ids(sheet, participant), Named(by, group, session, task), paired)
    if found:
        advice = "Remove one, or name what tells them apart with --by, --task or --session."
        sheet.refuse_repeats(people.attempts(), "participant", advice)
    analysis, scales = Analysis(people.design, level), checked_scales(scale, list(found))
    scores: dict[str, Array] = {}
    for name, names in found.items():
        one, ends = INSTRUMENTS[name], scales.get(name, INSTRUMENTS[name].scale)
        answers = read_answers(sheet, names, one, ends, labels or ())
        points = item_points(one, answers, ends, alternating=one is SUS and not all_positive)
        response_checks.check(sheet, one, answers, points, scale_given=name in scales, all_positive=all_positive)
        scores |= _score(sheet, analysis, people, one, dict(zip(names, points.T, strict=True)))
    if ready_made:
        scores[SUS.name] = once_per_sitting(sheet, ready_made, people)
        analysis.add(SUS.measure, scores[SUS.name])
    warn_of_groups(sheet, people.design)
    details = {"grades": grade_records(analysis.measured), "scores": _records(sheet, people, scores)}
    n = len(np.unique(people.design.person[~np.isnan(list(scores.values())).all(axis=0)]))
    if not n:
        raise NoRowsError(f"No response in {sheet.title} has enough answers for a score.")
    return Result("survey", n, sheet.finished(), survey_document, analysis.measured, details)


def _keep_responses(sheet: Sheet, items: list[str]) -> None:
    for name in sheet.matching("status|distribution channel") if sheet.wording else []:
        is_trial = np.array([cell.casefold() in _NOT_A_RESPONSE for cell in sheet.cells(name)])
        sheet.drop(is_trial, "Marked as a preview or as spam, so left out")
    sheet.drop(np.all([sheet.answers(name).codes < 0 for name in items], axis=0), "No answers, so left out")


def _ids(sheet: Sheet, typed: str | None) -> Coded:
    name = sheet.find("participant", (*columns.PARTICIPANT, *columns.ANY_ID), typed, "--participant")
    ids = Coded(np.full(len(sheet), -1), ()) if name is None else sheet.keys(name, may_be_blank=True)
    blank = ids.codes < 0
    if blank.any():
        rows = "Each row" if blank.all() else f"With no participant id, each of {sheet.where(blank)}"
        sheet.account.notes.append(f"{rows} was taken for a different person.")
    stand_ins = tuple(f"response {row + 1}" for row in np.flatnonzero(blank))
    return Coded(np.where(blank, len(ids.levels) + np.cumsum(blank) - 1, ids.codes), ids.levels + stand_ins)


def checked_scales(given: Scale | Mapping[str, Scale] | None, found: list[str]) -> Mapping[str, Scale]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) and len(found) != 1:
        raise InputError(f"Say which of {listing(found)} the scale is for, as in --scale tlx=1-21.")
    scales = given if isinstance(given, Mapping) else {found[0]: given}
    for name, ends in scales.items():
        require_choice("questionnaire in the data", name, found)
        if np.shape(ends) != (2,) or not ends[0] < ends[1]:
            raise InputError(f"A scale is its lowest and its highest answer, such as (1, 7), but got {ends!r}.")
    return scales


def _score(
    sheet: Sheet, analysis: Analysis, people: People, instrument: Instrument, items: dict[str, Array]
) -> dict[str, Array]:
    """Adds the instrument's estimates, and gives each row's score."""
    points, title = np.column_stack(list(items.values())), instrument.measure.title
    if instrument is SEQ and len(items) > 1:
        for name, values in items.items():
            sheet.leave_out(np.isnan(values), f"No answer in {listing([name])}, so left out of that task's SEQ")
        analysis.add(SEQ.measure, scores := scores_of(SEQ, points))
        analysis.add_parts(SEQ.measure, items)
        return {SEQ.name: scores}
    scores = scores_of(instrument, points)
    complete = ~np.isnan(points).any(axis=1)
    sheet.leave_out(np.isnan(scores), f"Too few {title} items answered, so left out of {title}")
    if (prorated := ~complete & ~np.isnan(scores)).any():
        sheet.account.warn("prorated", f"{title} was scored from the other nine items in {sheet.where(prorated)}.")
    analysis.add(instrument.measure, scores, people.tasks)
    if instrument is TLX:
        for measure, values in zip(TLX_SCALES, points.T, strict=True):
            analysis.add(measure, np.where(complete, values, np.nan), compare=False)
    if instrument is SUS:
        _add_reliability(analysis, points, complete)
    return {instrument.name: scores}


def _add_reliability(analysis: Analysis, points: Array, complete: Array) -> None:
    design = analysis.design
    for code, condition in enumerate(design.conditions.levels):
        rows = np.flatnonzero(complete & (design.conditions.codes == code))
        one_each = rows[np.unique(design.person[rows], return_index=True)[1]]
        analysis.measured.add(_RELIABILITY, reliability(points[one_each], analysis.level), condition)


def _records(sheet: Sheet, people: People, scores: dict[str, Array]) -> list[Json]:
    ids = Coded(people.ids.codes, tuple(participant_codes(people.ids.levels, sheet.account)))
    keys = {"participant": ids, "model": people.design.conditions, "segment": people.tasks, "session": people.sessions}
    return [
        {role: coded.levels[coded.codes[row]] for role, coded in keys.items() if coded}
        | {name: values[row] for name, values in scores.items()}
        for row in np.flatnonzero(~np.isnan(list(scores.values())).all(axis=0))
    ]
