"""SUS, UMUX-Lite, SEQ and raw NASA-TLX from a survey's export."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.errors import NoRowsError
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
from heldout.ux.laboratory.answers import Scale, checked_scales, read_answers
from heldout.ux.laboratory.blocks import by_condition, stack_blocks
from heldout.ux.laboratory.items import find_items, find_scores
from heldout.ux.laboratory.people import (
    Named,
    People,
    condition_names,
    once_per_sitting,
    read_people,
    refuse_repeats,
    warn_of_groups,
)
from heldout.ux.measures import Analysis, Measure, TestName
from heldout.ux.pages.laboratory import SURVEY
from heldout.ux.reading import columns
from heldout.ux.reading.headers import differing_parts
from heldout.ux.reading.privacy import participant_codes
from heldout.ux.reading.sheet import Sheet
from heldout.ux.result import Result
from heldout.ux.stats.agreement import reliability
from heldout.words import listing

_RELIABILITY = Measure("sus_alpha", "Cronbach's alpha")
_READY_MADE = "SUS score"


@guarding()
def survey(
    data: TableLike | FileTable,
    *,
    by: str | Sequence[str] | None = None,
    conditions: str | Sequence[str] | None = None,
    group: str | Sequence[str] | None = None,
    session: str | None = None,
    paired: bool | None = None,
    test: TestName = "t",
    participant: str | Sequence[str] | None = None,
    task: str | None = None,
    instrument: Literal["sus", "umux_lite", "seq", "tlx"] | None = None,
    items: str | Sequence[str] | None = None,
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
        A row may hold several blocks of one questionnaire, which are then paired conditions.
    by : str or sequence of str, optional
        The column of the condition. By default, one named like "condition", "design", "variant" or "version". With
        several, each combination is a condition.
    conditions : str or sequence of str, optional
        The conditions, as a list or as "old,new". Each is compared with those before it. Blocks of columns whose
        names do not tell are named from left to right. "" says that the blocks are tasks.
    group : str or sequence of str, optional
        The column of a team, site or household whose people are not independent. Intervals and tests then count groups.
        Several columns make one key.
    session : str, optional
        The column that tells a person's repeated responses apart.
    paired : bool, optional
        Whether an id in two conditions is one person. By default it is, and an InputError asks where the ids leave
        doubt: bare numbers that count from 1 in each condition, codes that count to different ends, or under half
        of the ids recurring.
    test : {"t", "wilcoxon", "signed-rank", "rank-sum"}, default "t"
        How conditions are compared. "t" is the paired or Welch's t test, with d_z or Hedges' g. "wilcoxon" is the
        signed-rank test for the same people and the rank-sum (Mann-Whitney) test for different ones, with Hodges and
        Lehmann's shift and the rank-biserial correlation. Those two names also check that the design suits.
        An outcome of yes or no for each person keeps its own test.
    participant : str or sequence of str, optional
        The column of people's ids, or several that make one key. Without one, each row is a different person, and an
        InputError asks if another column's values recur as ids do.
    task : str, optional
        The column of the task that a response is about. Each task is then a segment.
    instrument : {"sus", "umux_lite", "seq", "tlx"}, optional
        The only questionnaire to score. By default, all that are found.
    items : str or sequence of str, optional
        One questionnaire's columns, in the order of its items. Without `instrument`, their number says which it is:
        10 for SUS, 2 for UMUX-Lite, 1 for SEQ and 6 for NASA-TLX, or a multiple for several blocks. "11-20",
        "Q1_1-Q1_10" and "Q1_*" each stand for several columns.
    scale : (float, float) or dict of str to (float, float), optional
        The lowest and highest answer, such as (0, 4), or {"tlx": (1, 21)} where there are several questionnaires.
        Scores are converted to the usual scale: 1 to 5 for SUS, 1 to 7 for UMUX-Lite and SEQ, 0 to 100 for NASA-TLX.
        Without it, an InputError asks where all answers would fit a shorter scale.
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
        "tlx_mental", whose comparisons are adjusted together by Holm's method.
        The table "scores" has each response's, and "grades" the mean SUS on Sauro and Lewis's curve.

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
    named = Named(participant, by, group, session, task, condition_names(conditions))
    sheet.reserve(*named.columns())
    sheet.drop_previews()
    found, ready_made = _columns(sheet, named, instrument, columns.listed(items))
    people = read_people(sheet, named, paired)
    if found:
        advice = "Remove one, or name what tells them apart with --by, --task or --session."
        refuse_repeats(sheet, people, "participant", advice)
    analysis, scales = Analysis(people.design, level, test), checked_scales(scale, list(found))
    scores: dict[str, Array] = {}
    for name, names in found.items():
        one = INSTRUMENTS[name]
        answers, ends = read_answers(sheet, names, one, scales.get(name), labels or ())
        points = item_points(one, answers, ends, alternating=one is SUS and not all_positive)
        response_checks.check(sheet, one, points, all_positive=all_positive)
        scores |= _score(sheet, analysis, people, one, dict(zip(names, points.T, strict=True)))
    if ready_made:
        scores[SUS.name] = once_per_sitting(sheet, ready_made, people)
        analysis.add(SUS.measure, scores[SUS.name])
    warn_of_groups(sheet, people.design)
    details: Json = {"grades": grade_records(analysis.measured), "scores": _records(sheet, people, scores)}
    details["all_positive"] = all_positive
    n = len(np.unique(people.design.person[~np.isnan(list(scores.values())).all(axis=0)]))
    if not n:
        raise NoRowsError(f"No response in {sheet.title} has enough answers for a score.")
    return Result("survey", n, sheet.finished(), SURVEY, analysis.measured, details)


def _columns(
    sheet: Sheet, named: Named, instrument: str | None, typed: list[str]
) -> tuple[dict[str, list[str]], str | None]:
    """Each instrument's items, and any column of ready-made SUS scores. The sheet then has a row for each response."""
    items = find_items(sheet, instrument, typed)
    roles = {name: f"{INSTRUMENTS[name].measure.title} items" for name in items}
    found = {roles[name]: blocks for name, blocks in items.items()}
    if SUS.name not in items and not instrument and not typed:
        used = [name for blocks in items.values() for names in blocks.values() for name in names]
        found |= {_READY_MADE: scores} if (scores := find_scores(sheet, used)) else {}
    if len(found) == 1 and SEQ.name in items:
        found = {roles[SEQ.name]: by_condition(sheet, items[SEQ.name][""], named)}
    if not found:
        raise sheet.lacks("a questionnaire's items", "Name them in order with --items, and --instrument if need be")
    stacked = stack_blocks(sheet, found, named)
    sheet.drop_unanswered([name for names in stacked.values() for name in names])
    ready_made = stacked[_READY_MADE][0] if _READY_MADE in stacked else None
    return {name: stacked[role] for name, role in roles.items() if role in stacked}, ready_made


def _score(
    sheet: Sheet, analysis: Analysis, people: People, instrument: Instrument, items: dict[str, Array]
) -> dict[str, Array]:
    """Adds the instrument's estimates, and gives each row's score."""
    points, title = np.column_stack(list(items.values())), instrument.measure.title
    if instrument is SEQ and len(items) > 1:
        for name, values in items.items():
            sheet.leave_out(np.isnan(values), f"No answer in {listing([name])}, so left out of that task's SEQ")
        analysis.add(SEQ.measure, scores := scores_of(SEQ, points))
        analysis.add_parts(
            SEQ.measure, dict(zip(differing_parts(list(items)), points.T, strict=True)) if sheet.blocks else items
        )
        return {SEQ.name: scores}
    scores = scores_of(instrument, points)
    complete = ~np.isnan(points).any(axis=1)
    sheet.leave_out(np.isnan(scores), f"Too few {title} items answered, so left out of {title}")
    if (prorated := ~complete & ~np.isnan(scores)).any():
        sheet.account.warn("prorated", f"{title} was scored from the other nine items in {sheet.where(prorated)}.")
    analysis.add(instrument.measure, scores, people.tasks)
    if instrument is TLX:
        scales = np.where(complete, points.T, np.nan)
        analysis.add_family([(measure, None, values) for measure, values in zip(TLX_SCALES, scales, strict=True)])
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
