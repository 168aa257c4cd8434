"""The document of a field study."""

from collections.abc import Sequence

from heldout.hints import Json
from heldout.report.document import Block, Cell, Document, Figure, KeyNumber, Section, TableBlock
from heldout.ux.measures import Measured
from heldout.ux.methods.field import field_methods
from heldout.ux.pages import headlines
from heldout.ux.pages.charts import by_person, measure_plots, shows_a_spread
from heldout.ux.pages.common import by_condition, cell, one_line, overall_rows, shortened, side_by_side, value_text
from heldout.ux.pages.comparisons import comparison_sections, descriptives_section
from heldout.ux.pages.frame import Opening, framed
from heldout.ux.result import Pages, Result
from heldout.words import counted, quoted

_PER_PERSON = ("events", "active_days", "sessions", "session_minutes", "value")
_BY_KIND = ("reach", "events_of_kind", "value_of_kind")


def _present(measured: Measured, metrics: Sequence[str]) -> list[str]:
    return [name for name in metrics if name in measured.measures]


def _document(result: Result, full: bool) -> Document:
    measured = result.measured
    overall = overall_rows(measured, _present(measured, ("conversion", *_PER_PERSON)))
    dots = [by_person(measured, name) for name in ("events", "session_minutes") if shows_a_spread(measured, name)]
    sections = [
        Section("Per participant", [side_by_side(measured, "Measure", overall)]),
        *comparison_sections(measured, "Step or day", full),
        Section("Funnel", _funnel(result)),
        Section("Retention", _retention(result)),
        Section("Events", shortened(_kinds(measured), full, 16), is_folded=not full and bool(_funnel(result))),
        Section(f"Each {measured.unit}", dots),
        descriptives_section(measured),
    ]
    return framed(result, _opening(result), sections, full)


def _opening(result: Result) -> Opening:
    measured, details = result.measured, result.details
    model, *others = measured.models()
    observed = [day for day in measured.segments("retention") if measured.estimates["retention", model, day].n]
    topics: list[headlines.Topic] = [(name, None) for name in _present(measured, ["conversion"])]
    topics += [("retention", day) for day in observed[-1:]]
    topics += [(name, None) for name in _present(measured, ["active_days", "events", "value"])]
    if others:
        answer, keys = headlines.answer(measured, topics), headlines.key_differences(measured, topics)
        steps = ["Unless the conditions were assigned at random, a difference may be due to who chose them."]
    else:
        first, *rest = (_statement(result, *topic) for topic in topics)
        answer, steps = [first, " ".join(rest)], []
        keys = [
            KeyNumber(", ".join(filter(None, [measured.measures[name].title, day])), cell(measured, name, model, day))
            for name, day in topics
        ]
    span = f"from {details['first_day']} to {details['last_day']}"
    data = f"{counted(result.n, 'participant')}, {counted(details['events'], 'event')} {span}"
    title = "Field study: " + ("conversion and activity" if details["funnel"] else "activity")
    return Opening(title, answer, [*_leak(result), *steps], data, headlines.design_facts(measured), keys)


def _statement(result: Result, metric: str, day: str | None) -> str:
    found = cell(result.measured, metric, result.measured.models()[0], day)
    if metric == "conversion":
        first, last = (quoted(result.details["funnel"][at]["step"]) for at in (0, -1))
        return f"Of those who do {first}, {found} go on to {last}."
    return {
        "retention": f"Retention on {day} is {found}.",
        "active_days": f"The average participant has {found} active days.",
        "events": f"They make {value_text(found)} events each.",
        "value": f"Their mean value is {value_text(found)}.",
    }[metric]


def _leak(result: Result) -> list[str]:
    """The step at which the funnel loses most."""
    if not result.details["funnel"]:
        return ["Pass --funnel with the events that lead to a goal, to see where people stop."]
    measured = result.measured
    shares = {key: one.value for key, one in measured.estimates.items() if key[0] == "funnel_step" and one.value < 1}
    if not shares:
        return []
    metric, model, step = min(shares, key=shares.__getitem__)
    where = headlines.with_condition(measured, model)
    share = value_text(cell(measured, metric, model, step))
    return [f"Look into step {quoted(step)}{where}, which only {share} reach from the one before."]


def _cells(measured: Measured, model: str | None, segment: str, metrics: Sequence[str]) -> list[Cell]:
    return [cell(measured, metric, model, segment) for metric in metrics]


def _kinds(measured: Measured) -> TableBlock:
    metrics = _present(measured, _BY_KIND)
    rows = [
        [one_line(kind), one_line(str(model)), *_cells(measured, model, kind, metrics)]
        for kind in measured.segments("reach")
        for model in measured.models()
    ]
    return by_condition(["Event", "Condition", *(measured.measures[name].title for name in metrics)], rows, 2)


def _row(measured: Measured, one: Json, segment: str, metrics: Sequence[str], people: int) -> list[Cell]:
    return [one_line(segment), one_line(one["model"]), *_cells(measured, one["model"], segment, metrics), f"{people:,}"]


def _funnel(result: Result) -> list[Block]:
    metrics = ("funnel", "funnel_step")
    rows = [_row(result.measured, one, one["step"], metrics, one["people"]) for one in result.details["funnel"]]
    return [by_condition(["Step", "Condition", "Reached", "Of the step before", "People"], rows, 2)] if rows else []


def _retention(result: Result) -> list[Block]:
    metrics, days = ("retention", "rolling_retention"), result.details["retention"]
    rows = [_row(result.measured, one, f"day {one['day']}", metrics, one["eligible"]) for one in days]
    return [by_condition(["When", "Condition", "Active on the day", "On it or later", "n"], rows, 2)] if rows else []


def _plots(result: Result) -> dict[str, Figure]:
    metrics = _present(result.measured, ("funnel", "retention", *_PER_PERSON, *_BY_KIND))
    return measure_plots(result.measured, metrics, "")


FIELD = Pages(_document, _plots, field_methods)
