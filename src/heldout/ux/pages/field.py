"""The document of a field study."""

from collections.abc import Sequence

from heldout.report.document import Block, Cell, Document, Paragraph, Section
from heldout.ux.measures import Measured
from heldout.ux.pages.charts import by_segment
from heldout.ux.pages.common import cell, estimate_table, framed, one_line, shortened, with_second_label
from heldout.ux.pages.comparisons import comparison_section, verdicts
from heldout.ux.result import Result
from heldout.words import counted, quoted

_PER_PERSON = ("events", "active_days", "sessions", "session_minutes", "value")
_BY_KIND = ("reach", "events_of_kind", "value_of_kind")


def field_document(result: Result, full: bool) -> Document:
    measured, details = result.measured, result.details
    each, by_kind = ([name for name in names if name in measured.measures] for names in (_PER_PERSON, _BY_KIND))
    kinds = estimate_table(measured, by_kind, measured.segments("reach"), "Event")
    sections = [
        Section("Per participant", [estimate_table(measured, each)]),
        Section("Funnel", _funnel(result)),
        Section("Retention", _retention(result)),
        Section("Events", [*shortened(kinds, full, 16), by_segment(measured, "reach", "People who did each thing.")]),
        comparison_section(measured, "At", full),
    ]
    lead = [f"The log has {counted(details['events'], 'event')} from {details['first_day']} to {details['last_day']}."]
    if details["funnel"] and len(measured.models()) == 1:
        first, last = (quoted(details["funnel"][at]["step"]) for at in (0, -1))
        lead.append(
            f"Of those who did {first}, {cell(measured, 'conversion', measured.models()[0])} went on to {last}."
        )
    title = f"Field study: {counted(result.n, 'participant')}"
    return framed(result, title, [*lead, *verdicts(measured)], sections, full)


def _row(measured: Measured, name: str, model: str, people: int, segment: str, metrics: Sequence[str]) -> list[Cell]:
    return [name, model, f"{people:,}", *(cell(measured, metric, model, segment) for metric in metrics)]


def _funnel(result: Result) -> list[Block]:
    measured, metrics = result.measured, ("funnel", "funnel_step")
    steps = result.details["funnel"]
    rows = [_row(measured, one_line(one["step"]), one["model"], one["people"], one["step"], metrics) for one in steps]
    if not rows:
        return []
    header = ["Step", "Condition", "People", *(measured.measures[name].title for name in metrics)]
    table = with_second_label(header, rows, is_needed=len(measured.models()) > 1)
    whole = "; ".join(f"{model}: {cell(measured, 'conversion', model)}" for model in measured.models())
    conversion = [Paragraph(f"Conversion from the first step to the last. {whole}.")] if table.labels > 1 else []
    return [table, *conversion, by_segment(measured, "funnel", "People who took each step, after all those before it.")]


def _retention(result: Result) -> list[Block]:
    measured, metrics = result.measured, ("retention", "rolling_retention")
    days = result.details["retention"]
    rows = [
        _row(measured, str(one["day"]), one["model"], one["eligible"], f"day {one['day']}", metrics) for one in days
    ]
    if not rows:
        return []
    header = ["Day", "Condition", "Observed", "Active on the day", "On it or later"]
    table = with_second_label(header, rows, is_needed=len(measured.models()) > 1)
    return [table, by_segment(measured, "retention", "People active so many days after their first.")]
