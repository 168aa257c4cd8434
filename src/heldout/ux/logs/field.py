"""From a log of events to measures of each participant, funnels and retention."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from numbers import Integral
from typing import Literal

import numpy as np

from heldout.arrays import Array
from heldout.data.dates import depends_on_order, parse_dates
from heldout.data.table import Coded
from heldout.errors import InputError, unknown
from heldout.files.table import FileTable
from heldout.hints import Json, TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.design import find_design
from heldout.ux.keys import crossed
from heldout.ux.logs.events import DAY, Events, read_events
from heldout.ux.logs.journeys import Journeys, journey_order
from heldout.ux.measures import Analysis, Measure, TestName
from heldout.ux.pages.field import FIELD
from heldout.ux.reading.account import Account
from heldout.ux.reading.columns import Columns
from heldout.ux.reading.privacy import participant_codes
from heldout.ux.result import Result
from heldout.words import counted, quoted

_POSITIVE = (0, np.inf)
_PER_PERSON = {
    "events": Measure("events", "Events", bounds=_POSITIVE),
    "active_days": Measure("active_days", "Active days", bounds=_POSITIVE),
    "sessions": Measure("sessions", "Sessions", bounds=_POSITIVE),
    "session_minutes": Measure("session_minutes", "Session minutes", bounds=_POSITIVE),
    "value": Measure("value", "Value"),
}
_REACH = Measure("reach", "People who did it", "rate")
_FREQUENCY = Measure("events_of_kind", "Times a person", "count", bounds=_POSITIVE)
_VALUE_OF_KIND = Measure("value_of_kind", "Mean value")
_FUNNEL = Measure("funnel", "Reached", "rate")
_STEP = Measure("funnel_step", "Of the step before", "rate")
_CONVERSION = Measure("conversion", "Conversion", "rate")
_RETENTION = Measure("retention", "Retention", "rate")
_ROLLING = Measure("rolling_retention", "Retention on it or later", "rate")
_MOST_KINDS = 30


@guarding()
def field(
    data: TableLike | FileTable,
    *,
    funnel: str | Sequence[str] | None = None,
    retention: int | Sequence[int] | None = None,
    by: str | Sequence[str] | None = None,
    group: str | Sequence[str] | None = None,
    paired: bool | None = None,
    test: TestName = "t",
    participant: str | None = None,
    timestamp: str | None = None,
    event: str | None = None,
    value: str | None = None,
    session_gap: float = 30,
    utc_offset: float = 0,
    end: str | date | None = None,
    time_unit: Literal["s", "ms", "us", "ns", "days"] | None = None,
    confidence_level: float = 0.95,
) -> Result:
    """Estimate activity, funnels and retention from a log of events, and compare conditions.

    Every interval and test counts people, not events. A verdict of "better" means more, which a log cannot show to be
    good. Columns that are not named are found by their usual names, in any case. Pass "" to say that there is none.

    Parameters
    ----------
    data : path, data frame or dict of columns
        A row for each event, with the participant, a timestamp and the event's name. Rows that lack one are left out.
    funnel : str or sequence of str, optional
        Two or more events that lead to a goal, in order, as a list or as "open,search,buy". Other events may come
        between them, and steps with one timestamp count as in order.
    retention : int or sequence of int, optional
        Calendar days after each person's first, from 1. A person counts only if that day is not after `end`.
    by : str or sequence of str, optional
        The column of the condition. By default, one named like "condition", "design" or "variant". With several, each
        combination is a condition.
    group : str or sequence of str, optional
        The column of a team, site or household whose people are not independent. Intervals and tests then count groups.
        Several columns make one key.
    paired : bool, optional
        Whether an id in two conditions is one person. By default it is, and an InputError asks where the ids leave
        doubt: bare numbers that count from 1 in each condition, codes that count to different ends, or under half
        of the ids recurring.
    test : {"t", "wilcoxon", "signed-rank", "rank-sum"}, default "t"
        How conditions are compared. "t" is the paired or Welch's t test, with d_z or Hedges' g. "wilcoxon" is the
        signed-rank test for the same people and the rank-sum (Mann-Whitney) test for different ones, with Hodges and
        Lehmann's shift and the rank-biserial correlation. Those two names also check that the design suits.
        An outcome of yes or no for each person keeps its own test.
    participant : str, optional
        The column of people's ids.
    timestamp : str, optional
        The column of times: dates, Unix times or a spreadsheet's day numbers.
    event : str, optional
        The column of the events' names.
    value : str, optional
        A column of numbers to average, such as a price.
    session_gap : float, default 30
        A pause of more than this many minutes ends a session.
    utc_offset : float, default 0
        The hours, from -24 to 24, by which the zone whose midnight ends a day is ahead of UTC.
    end : str or date, optional
        The last day of observation, such as "2024-01-31". By default, that of the last event.
    time_unit : {"s", "ms", "us", "ns", "days"}, optional
        The unit of timestamps that are numbers, where "days" are a spreadsheet's. By default their size tells.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.

    Returns
    -------
    Result
        With the tables "participants", "funnel" and "retention", and these metrics:

        - "events", "active_days", "sessions", "session_minutes" and "value", as means over people.
        - "reach", "events_of_kind" and "value_of_kind", with a segment for each of the 30 commonest events.
        - "funnel" (a share of everyone) and "funnel_step" (of the step before), with a segment for each step, and
          "conversion" (of those who took the first step, who reached the last).
        - "retention" (active on the day) and "rolling_retention" (on it or later), with segments such as "day 7".

    Raises
    ------
    InputError
        If a needed column is not found, a timestamp cannot be read, or the funnel names an event that never occurs.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.field("examples/ux/events.csv", funnel=["open", "search", "reserve"], retention=[1, 7])
    >>> print(study.estimate("conversion", "redesign"))
    0.567 (95% CI 0.392 to 0.726)
    >>> print(study.estimate("retention", "redesign", segment="day 7"))
    0.250 (95% CI 0.117 to 0.452)
    """
    level, source = checked_level(confidence_level), Columns(data)
    days, account = _checked_days(retention), source.account
    if not session_gap > 0 or not abs(utc_offset) <= 24:
        raise InputError("The session gap must be above 0 minutes, and the UTC offset within 24 hours.")
    named = {"participant": participant, "timestamp": timestamp, "event": event, "value": value}
    events = read_events(source, named, by, group, time_unit)
    steps = _funnel_steps(funnel, events.kinds)
    journeys, order = _journeys(events, steps, round(utc_offset * DAY / 24))
    firsts = order[journeys.starts]
    ids, conditions = events.ids[firsts], events.conditions[firsts]
    design = find_design(ids, conditions, events.groups and events.groups[firsts], paired, account)
    analysis = Analysis(design, level, test)
    each = journeys.activity(session_gap)
    values = None if events.values is None or np.isnan(events.values).all() else events.values[order]
    each |= {} if values is None else {"value": journeys.mean(values)}
    for name, column in each.items():
        analysis.add(_PER_PERSON[name], column)
    _add_kinds(analysis, journeys, events.kinds.levels, values, account)
    _warn(account, journeys, each["events"])
    last_day = _last_day(end, journeys)
    details = {
        "events": len(order),
        "first_day": str(np.datetime64(int(journeys.days.min()), "D")),
        "last_day": str(np.datetime64(last_day, "D")),
        "session_gap": session_gap,
        "utc_offset": utc_offset,
        "funnel": _add_funnel(analysis, each, journeys, steps, events.kinds.levels),
        "retention": _add_retention(analysis, journeys, days, last_day, account),
    }
    details["participants"] = _participants(ids, conditions, each, account)
    return Result("field", analysis.design.n_people, source.finished(), FIELD, analysis.measured, details)


def _checked_days(retention: int | Sequence[int] | None) -> list[int]:
    days = [] if retention is None else np.ravel(retention).tolist()
    if not all(isinstance(day, Integral) and 0 < int(day) < 100_000 for day in days):
        raise InputError(f"Retention takes whole days from 1, such as 1,7, but got {retention!r}.")
    return sorted(set(days))


def _funnel_steps(funnel: str | Sequence[str] | None, kinds: Coded) -> list[int]:
    names = [str(name).strip() for name in (funnel.split(",") if isinstance(funnel, str) else funnel or [])]
    if len(names) == 1:
        raise InputError(f"A funnel needs two or more events, as in open,search,buy, but got {quoted(names[0])}.")
    code = {name.casefold(): at for at, name in enumerate(kinds.levels)}
    for name in names:
        if name.casefold() not in code:
            raise unknown("event", name, kinds.levels)
    return [kinds.levels.index(name) if name in kinds.levels else code[name.casefold()] for name in names]


def _journeys(events: Events, steps: list[int], offset: int) -> tuple[Journeys, Array]:
    journey = crossed(events.ids.codes, events.conditions.codes, *([events.groups.codes] if events.groups else []))
    ranks = np.arange(len(events.kinds.levels)) + len(steps)
    ranks[steps[::-1]] = np.arange(len(steps))[::-1]
    order = journey_order(journey, events.times, ranks[events.kinds.codes])
    return Journeys(journey[order], events.times[order] + offset, events.kinds.codes[order]), order


def _last_day(end: str | date | None, journeys: Journeys) -> int:
    latest = int(journeys.days.max())
    if end is None:
        return latest
    [moment] = parse_dates([str(end)], "dmy")
    if np.isnat(moment) or depends_on_order(str(end)):
        raise InputError(f"The end {quoted(end)} is not a date such as 2024-01-31.")
    return int(moment.astype("datetime64[D]").astype(np.int64))


def _add_kinds(
    analysis: Analysis, journeys: Journeys, names: Sequence[str], values: Array | None, account: Account
) -> None:
    commonest = np.argsort(-np.bincount(journeys.kinds), stable=True)
    if len(commonest) > _MOST_KINDS:
        account.notes.append(f"Of {len(commonest):,} kinds of event, the {_MOST_KINDS} commonest are shown one by one.")
    for kind in commonest[:_MOST_KINDS]:
        rows = journeys.kinds == kind
        counts = journeys.count(rows)
        analysis.add_parts(_REACH, {names[kind]: (counts > 0).astype(float)}, compare=False)
        analysis.add_parts(_FREQUENCY, {names[kind]: counts}, compare=False)
        if values is not None and not np.isnan(values[rows]).all():
            means = journeys.mean(np.where(rows, values, np.nan))
            analysis.add_parts(_VALUE_OF_KIND, {names[kind]: means}, compare=False)


def _add_funnel(
    analysis: Analysis, each: dict[str, Array], journeys: Journeys, steps: list[int], kinds: Sequence[str]
) -> list[Json]:
    if not steps:
        return []
    depths = each["funnel_depth"] = journeys.depths(steps)
    names = [kinds[kind] + (f" (step {at + 1})" if kind in steps[:at] else "") for at, kind in enumerate(steps)]
    reached = {name: (depths > at).astype(float) for at, name in enumerate(names)}
    onward = {name: np.where(depths >= at, reached[name], np.nan) for at, name in enumerate(names) if at}
    analysis.add_parts(_FUNNEL, reached)
    analysis.add_parts(_STEP, onward, compare=False)
    analysis.add(_CONVERSION, np.where(depths > 0, reached[names[-1]], np.nan))
    return _counts(analysis, [{"step": name, "people": column} for name, column in reached.items()])


def _add_retention(
    analysis: Analysis, journeys: Journeys, days: list[int], last_day: int, account: Account
) -> list[Json]:
    retained = {day: journeys.retained(day, last_day) for day in days}
    analysis.add_parts(_RETENTION, {f"day {day}": on for day, (on, _) in retained.items()})
    analysis.add_parts(_ROLLING, {f"day {day}": later for day, (_, later) in retained.items()}, compare=False)
    for day, (on, _) in retained.items():
        if recent := int(np.isnan(on).sum()):
            people = counted(recent, "participant")
            account.notes.append(f"Day {day} retention leaves out {people} whose day {day} is after the log's end.")
    rows = [
        {"day": day, "eligible": ~np.isnan(on), "on": on, "on_or_after": later} for day, (on, later) in retained.items()
    ]
    return _counts(analysis, rows)


def _counts(analysis: Analysis, rows: list[dict[str, object]]) -> list[Json]:
    """Each row once for each condition, with its arrays summed over that condition's people."""
    conditions = analysis.design.conditions

    def total(cell: object, code: int) -> object:
        return int(np.nansum(cell[conditions.codes == code])) if isinstance(cell, np.ndarray) else cell

    return [
        {"model": name} | {key: total(cell, code) for key, cell in row.items()}
        for row in rows
        for code, name in enumerate(conditions.levels)
    ]


def _warn(account: Account, journeys: Journeys, counts: Array) -> None:
    if repeats := journeys.n_repeats():
        message = f"The same participant, timestamp and event come again in {counted(repeats, 'row')}. All were kept."
        account.warn("repeated-events", f"{message} If the logger sent them twice, counts of events are too high.")
    if len(counts) >= 10 and 3 * counts.max() > counts.sum():
        message = f"One participant made {counts.max() / counts.sum():.0%} of the events, and sways the mean counts."
        account.warn("dominant-participant", f"{message} Check that it is no test account or robot.")


def _participants(ids: Coded, conditions: Coded, each: dict[str, Array], account: Account) -> list[Json]:
    codes = np.array(participant_codes(ids.levels, account), object)[ids.codes]
    table = {"participant": codes, "model": np.array(conditions.levels, object)[conditions.codes], **each}
    return [dict(zip(table, row, strict=True)) for row in zip(*(one.tolist() for one in table.values()), strict=True)]
