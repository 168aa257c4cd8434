"""Completion, time, errors and ease, by task and condition."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from heldout.arrays import Array
from heldout.errors import NoRowsError
from heldout.files.table import FileTable
from heldout.hints import TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.instruments import SEQ, SUS, grade_records, item_points
from heldout.ux.keys import crossed, one_level
from heldout.ux.laboratory.answers import Scale, checked_scales, read_answers
from heldout.ux.laboratory.people import (
    Named,
    People,
    condition_names,
    once_per_sitting,
    read_people,
    refuse_repeats,
    warn_of_groups,
)
from heldout.ux.laboratory.task_columns import find_measures
from heldout.ux.measures import Analysis, Measure, Measured, TestName
from heldout.ux.pages.laboratory import TASKS
from heldout.ux.reading import columns
from heldout.ux.reading.durations import read_seconds
from heldout.ux.reading.marks import SUCCESS
from heldout.ux.reading.sheet import Sheet
from heldout.ux.result import Result
from heldout.words import joined, listing

COMPLETION = Measure("completion", "Completion", "rate", bounds=(0, 1))
TIME = Measure("time", "Time (s)", "time", "low")
ERRORS = Measure("errors", "Errors", "count", "low", (0, np.inf))
_IMPLAUSIBLY_FAST = 0.05  # of the task's median time
_MOST_SESSIONS = 12


@guarding()
def tasks(
    data: TableLike | FileTable,
    *,
    by: str | Sequence[str] | None = None,
    conditions: str | Sequence[str] | None = None,
    group: str | Sequence[str] | None = None,
    session: str | None = None,
    paired: bool | None = None,
    test: TestName = "t",
    all_times: bool = False,
    participant: str | Sequence[str] | None = None,
    task: str | None = None,
    success: str | None = None,
    time: str | None = None,
    errors: str | None = None,
    seq: str | None = None,
    success_values: str | Sequence[str] | None = None,
    time_unit: Literal["s", "ms", "min", "days", "m:ss", "h:mm:ss"] | None = None,
    scale: Scale | Mapping[str, Scale] | None = None,
    confidence_level: float = 0.95,
) -> Result:
    """Estimate completion, time, errors and ease in a laboratory study, by task and condition.

    Every interval and test first takes each person's mean.
    Columns that are not named are found by their usual names, in any case. Pass "" to say that there is none.

    Parameters
    ----------
    data : path, data frame or dict of columns
        A row for each attempt at a task, with the participant, the task, and success or time. A column of ready-made
        SUS scores is used too. A blank is never 0. Or a row for each person, with columns such as "T1_success" and
        "New_T1_time_s". `success`, `time`, `errors` and `seq` then give the word that their columns share.
    by : str or sequence of str, optional
        The column of the condition. By default, one named like "condition", "design", "variant" or "version". With
        several, each combination is a condition.
    conditions : str or sequence of str, optional
        The conditions, as a list or as "old,new". Each is compared with those before it. In column names such as
        "old_search_time", they tell the condition from the task. "" says that such names hold only tasks.
    group : str or sequence of str, optional
        The column of a team, site or household whose people are not independent. Intervals and tests then count groups.
        Several columns make one key.
    session : str, optional
        The column that tells a person's repeated attempts apart. Up to 12 sessions also get results of their own.
    paired : bool, optional
        Whether an id in two conditions is one person. By default it is, and an InputError asks where the ids leave
        doubt: bare numbers that count from 1 in each condition, codes that count to different ends, or under half
        of the ids recurring.
    test : {"t", "wilcoxon", "signed-rank", "rank-sum"}, default "t"
        How conditions are compared. "t" is the paired or Welch's t test, with d_z or Hedges' g. "wilcoxon" is the
        signed-rank test for the same people and the rank-sum (Mann-Whitney) test for different ones, with Hodges and
        Lehmann's shift and the rank-biserial correlation. Those two names also check that the design suits.
        An outcome of yes or no for each person keeps its own test.
    all_times : bool, default False
        Whether the times of failed attempts count too. Without them, a design that fails its slowest users can look
        fast.
    participant : str or sequence of str, optional
        The column of people's ids, or several that make one key.
    task : str, optional
        The column of the tasks. Each task is a segment.
    success : str, optional
        The column of outcomes: yes/no, 1/0, pass/fail and the like.
    time : str, optional
        The column of times: numbers, or texts such as "1:05", "0:01:05" and "1m 5s".
    errors : str, optional
        The column that counts the errors in each attempt.
    seq : str, optional
        The column of answers to the Single Ease Question.
    success_values : str or sequence of str, optional
        The outcomes that count as success, in any case. All others fail.
    time_unit : {"s", "ms", "min", "days", "m:ss", "h:mm:ss"}, optional
        The unit of plain numbers: by default the one in the column's name, or else seconds. The last two say what was
        typed where a spreadsheet may have turned 1:05 into 1:05:00. Results are always in seconds.
    scale : (float, float), optional
        The lowest and highest SEQ answer, if not 1 and 7. Scores are converted to that scale. Without it, an
        InputError asks where no answer is above 5.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.

    Returns
    -------
    Result
        With the metrics "completion", "time", "errors", "seq" and "sus", as far as the table has them. Time is a
        geometric mean, and conditions are compared by its ratio.

    Raises
    ------
    InputError
        If a needed column is not found, a cell cannot be read, or an attempt appears twice. The message gives the line.

    Notes
    -----
    With one attempt each, completion has an adjusted Wald interval, and the N−1 test or, for the same people, mid-p
    McNemar. All else has t intervals, and Welch's or the paired t test. Holm's method adjusts the p-values within each
    metric, once over all tasks and once task by task.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.tasks("examples/ux/tasks.csv", by="condition")
    >>> print(study.estimate("completion", "redesign", segment="Renew a loan"))
    0.750 (95% CI 0.462 to 0.917)
    >>> print(study.compare("redesign", "current", "time").difference)
    0.720 (95% CI 0.576 to 0.900)
    """
    level, sheet = checked_level(confidence_level), Sheet(data)
    named = Named(participant, by, group, session, task, condition_names(conditions))
    sheet.reserve(*named.columns())
    sheet.drop_previews()
    found = find_measures(sheet, named, {"success": success, "time": time, "errors": errors, "SEQ": seq})
    people = _people(sheet, named, paired)
    values: dict[Measure, Array] = {}
    if name := found.get("success"):
        values[COMPLETION] = _successes(sheet, name, success_values)
    if name := found.get("time"):
        successes = None if all_times else values.get(COMPLETION)
        values[TIME] = _times(sheet, read_seconds(sheet, name, time_unit), successes, people)
    if name := found.get("errors"):
        values[ERRORS] = _errors(sheet, name)
    if name := found.get("SEQ"):
        values[SEQ.measure] = _ease(sheet, name, scale)
    if name := found.get("SUS score"):
        values[SUS.measure] = once_per_sitting(sheet, name, people)
    return _result(sheet, people, values, level, test, all_times or COMPLETION not in values)


def _people(sheet: Sheet, named: Named, paired: bool | None) -> People:
    people = read_people(sheet, named, paired)
    if not sheet.blocks:
        if not (who := columns.listed(sheet.account.columns.get("participant"))):
            raise sheet.lacks("the participant", "Name it with --participant")
        sheet.keys(who[0])  # refuses a blank
        may_number_rows = named.participant is None and columns.plain_name(who[0]) == "id"
        if may_number_rows and len(people.ids.levels) == len(sheet) and people.tasks and len(people.tasks.levels) > 1:
            advice = 'No "id" recurs, so it may number the rows. Name one with --participant'
            raise sheet.lacks("the participant", advice)
    advice = "Remove one, or name what tells them apart with --by (a condition) or --session (a repeat)."
    refuse_repeats(sheet, people, "attempt", advice)
    return people


def _result(
    sheet: Sheet, people: People, values: dict[Measure, Array], level: float, test: TestName, all_times: bool
) -> Result:
    values = {measure: column for measure, column in values.items() if not np.isnan(column).all()}
    if not values:
        raise NoRowsError(f"No row of {sheet.title} has an outcome or a time that can be used.")

    def measured(rows: Array) -> Measured:
        analysis = Analysis(people.design, level, test)
        for measure, column in values.items():
            analysis.add(measure, np.where(rows, column, np.nan), None if measure is SUS.measure else people.tasks)
        return analysis.measured

    sessions = {}
    people_return = (
        people.sessions and crossed(people.design.person, people.sessions.codes).max() >= people.design.n_people
    )
    if people.sessions and people_return and len(people.sessions.levels) <= _MOST_SESSIONS:
        sessions = {name: measured(people.sessions.codes == code) for code, name in enumerate(people.sessions.levels)}
    warn_of_groups(sheet, people.design)
    overall = measured(np.ones(len(sheet), bool))
    _warn_of_other_tasks(sheet, overall)
    details = {"attempts": len(sheet), "all_times": all_times, "grades": grade_records(overall)}
    return Result("tasks", people.design.n_people, sheet.finished(), TASKS, overall, details, sessions)


def _successes(sheet: Sheet, name: str, success_values: str | Sequence[str] | None) -> Array:
    if success_values:
        given = [success_values] if isinstance(success_values, str) else success_values
        outcomes, wanted = sheet.answers(name), {str(value).strip().casefold() for value in given}
        is_success = np.array([level.casefold() in wanted for level in outcomes.levels], bool)
        failures = listing(np.array(outcomes.levels)[~is_success]) or "none"
        sheet.account.notes.append(f"Outcomes that count as failure: {failures}.")
        values = outcomes.spread(is_success.astype(float))
    else:
        advice = "Correct it, or list the outcomes that count as success with --success-values."
        values = sheet.labelled(name, SUCCESS, "a success or a failure, such as yes or no", advice)
    sheet.leave_out(np.isnan(values), "No outcome, so left out of completion")
    return values


def _times(sheet: Sheet, seconds: Array, successes: Array | None, people: People) -> Array:
    counts = np.ones(len(sheet), bool) if successes is None else successes == 1
    if successes is None:
        sheet.account.notes.append("Times are geometric means of all attempts.")
    else:
        sheet.account.notes.append(
            f"Times are geometric means of successful attempts, without the other {np.sum(~counts):,}. "
            "Pass --all-times to count those too."
        )
    sheet.leave_out(counts & np.isnan(seconds), "No time, so left out of time")
    sheet.leave_out(counts & (seconds == 0), "A time of 0, so left out of time")
    seconds = np.where(counts & (seconds > 0), seconds, np.nan)
    task_of = (people.tasks or one_level(len(sheet))).codes
    usual = np.full(task_of.max() + 1, np.nan)
    for code in np.unique(task_of[seconds > 0]):
        usual[code] = np.nanmedian(seconds[task_of == code])
    if (hasty := seconds < _IMPLAUSIBLY_FAST * usual[task_of]).any():
        message = f"The time is under a twentieth of the task's median in {sheet.where(hasty)}. They were kept."
        sheet.account.warn("implausible-times", f"{message} Blank them if the task was skipped.")
    return seconds


def _errors(sheet: Sheet, name: str) -> Array:
    advice = "Write how many there were, with 0 for none."
    counts = sheet.values(name, lambda _: np.nan, "a count", advice)
    sheet.refuse(name, (counts < 0) | (counts % 1 > 0), "is not a count", advice)
    sheet.leave_out(np.isnan(counts), "No error count, so left out of errors (a blank is not 0)")
    return counts


def _ease(sheet: Sheet, name: str, scale: Scale | Mapping[str, Scale] | None) -> Array:
    answers, ends = read_answers(sheet, [name], SEQ, checked_scales(scale, [SEQ.name]).get(SEQ.name))
    sheet.leave_out(np.isnan(answers[:, 0]), "No SEQ answer, so left out of SEQ")
    return item_points(SEQ, answers, ends, alternating=False)[:, 0]


def _warn_of_other_tasks(sheet: Sheet, measured: Measured) -> None:
    """Where a task has values in one condition and none in another."""
    has_values = defaultdict(set)
    for (metric, _, task), found in measured.estimates.items():
        has_values[metric, task].add(found.n > 0)
    uneven = [key for key, seen in has_values.items() if key[1] is not None and len(seen) > 1]
    if uneven:
        names = joined(dict.fromkeys(measured.measures[metric].in_a_sentence for metric, _ in uneven))
        sheet.account.warn(
            "different-tasks",
            f"Not every condition has {names} for task {listing(dict.fromkeys(task for _, task in uneven))}, so a "
            "difference over all tasks may be due to the tasks. Compare task by task.",
        )
