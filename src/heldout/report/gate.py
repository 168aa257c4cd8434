"""A gate's decision, as a document and as data."""

import math

from heldout.analysis.gate import Decision, Judgement
from heldout.analysis.study import Study
from heldout.hints import Json
from heldout.report.checks import cautions, checks_section
from heldout.report.data import evaluation_data, strict
from heldout.report.document import Bullets, Cell, Document, Paragraph, Section, TableBlock
from heldout.report.page import page
from heldout.report.summary import level_text, metrics_section, notes_section
from heldout.report.verdict import headline
from heldout.report.views import Views
from heldout.words import counted

_TITLES = {"pass": "Gate passed", "fail": "Gate failed", "inconclusive": "Gate inconclusive"}


def gate_views(study: Study, decision: Decision) -> Views:
    def document(*sections: Section) -> Document:
        lead = [" ".join([f"{headline(study)}.", *study.resampling.plan.dependence])]
        own = [_conditions(study, decision), _segments(study, decision)]
        return Document(_TITLES[decision.outcome], lead, [*own, *sections])

    return Views(
        lambda: document(metrics_section(study), notes_section(study), checks_section(study)),
        lambda: document(*page(study).sections),
        lambda: _data(study, decision),
        rows="conditions",
        cautions=lambda: cautions(study),
    )


def _conditions(study: Study, decision: Decision) -> Section:
    rows: list[list[Cell]] = [[str(found.condition), found.estimate, found.outcome] for found in decision.overall]
    advice = [_advice(study, found) for found in decision.overall if found.outcome == "inconclusive"]
    return Section("Conditions", [TableBlock(["", f"value ({level_text(study)} interval)", ""], rows), Bullets(advice)])


def _advice(study: Study, found: Judgement) -> str:
    if math.isnan(found.estimate.low):
        return f"{found.condition} cannot be judged: {found.estimate.note}."
    if (rows := found.rows_to_decide) is None:
        more = " A --margin above 0 would let an equally good model pass." if found.condition.baseline else ""
        return f"{found.condition}: the value is at the bound, so more rows are unlikely to decide it.{more}"
    groups = round(rows * len(study.overview.groups) / study.overview.n_rows)
    in_groups = f", in about {groups:,} groups," if study.overview.groups else ""
    leaning = "pass" if found.condition.meets(found.estimate.value) else "fail"
    return (
        f"{found.condition}: about {rows:,} rows{in_groups} would decide it, as a {leaning}, if the value held. "
        f"There are {found.estimate.n:,} now."
    )


def _segments(study: Study, decision: Decision) -> Section:
    if not study.overview.segments:
        return Section("")
    tested = counted(decision.n_segments, "segment")
    if not decision.failed_segments:
        return Section("Segments", [Paragraph(f"Of {tested}, none fails after Holm's correction.")])
    rows: list[list[Cell]] = [
        [str(found.segment), str(found.condition), f"{found.estimate.n:,}", found.estimate]
        for found in decision.failed_segments
    ]
    table = TableBlock(
        [study.overview.segmented_by or "segment", "fails", "rows", "value (corrected interval)"], rows, labels=2
    )
    return Section("Segments", [Paragraph(f"Of {tested}, these fail after Holm's correction."), table])


def _data(study: Study, decision: Decision) -> Json:
    conditions = [
        {
            "condition": str(found.condition),
            "metric": found.condition.metric.name,
            "segment": found.segment,
            **vars(found.estimate),
            "outcome": found.outcome,
            "rows_to_decide": found.rows_to_decide,
        }
        for found in decision.overall + decision.failed_segments
    ]
    return evaluation_data(study) | strict({"gate": decision.outcome, "conditions": conditions})
