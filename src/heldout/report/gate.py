"""A gate's decision, as a document and as data."""

import math

from heldout.analysis.gate import POWER, Decision, Judgement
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

_OUTCOMES = {"pass": "passed", "fail": "failed", "inconclusive": "inconclusive"}


def gate_views(study: Study, decision: Decision) -> Views:
    def document(*sections: Section) -> Document:
        lead = [" ".join([f"{headline(study)}.", *study.resampling.plan.dependence])]
        decided = [_conditions(study, decision), _segments(study, decision)]
        return Document(f"Gate {_OUTCOMES[decision.outcome]}", lead, [*decided, *sections])

    return Views(
        lambda: document(metrics_section(study), notes_section(study), checks_section(study)),
        lambda: document(*page(study).sections),
        lambda: _data(study, decision),
        rows="conditions",
        cautions=lambda: cautions(study),
    )


def _conditions(study: Study, decision: Decision) -> Section:
    rows: list[list[Cell]] = [[str(judged.condition), judged.estimate, judged.outcome] for judged in decision.overall]
    advice = [_advice(study, judged) for judged in decision.overall if judged.outcome == "inconclusive"]
    table = TableBlock(["", f"value ({level_text(study)} interval)", ""], rows)
    return Section("Conditions", [table, Bullets(advice)])


def _advice(study: Study, judgement: Judgement) -> str:
    condition, estimate, overview = judgement.condition, judgement.estimate, study.overview
    if math.isnan(estimate.low):
        return f"{condition} cannot be judged: {estimate.note}."
    if study.has_runs:
        return f"{condition}: more runs, or else more {study.task.unit[1]}, may decide it."
    if (rows := judgement.rows_to_decide) is None:
        text = f"{condition}: the value is at the bound, so more rows are unlikely to decide it."
        hint = " A --margin above 0 would let an equally good model pass."
        return text + hint if condition.baseline else text
    groups = round(rows * len(overview.groups) / overview.n_rows)
    in_groups = f", in about {groups:,} groups," if overview.groups else ""
    leaning = "pass" if condition.meets(estimate.value) else "fail"
    return (
        f"{condition}: about {rows:,} {study.task.unit[1]}{in_groups} would decide it, as a {leaning}, "
        f"with a chance of {POWER:.0%} if the value is the true one. There are {estimate.n:,} now."
    )


def _segments(study: Study, decision: Decision) -> Section:
    if not study.overview.segments:
        return Section("")
    tested = counted(decision.n_segments, "segment")
    if not decision.failed_segments:
        return Section("Segments", [Paragraph(f"Of {tested}, none fails after Holm's correction.")])
    rows: list[list[Cell]] = [
        [str(judged.segment), str(judged.condition), f"{judged.estimate.n:,}", judged.estimate]
        for judged in decision.failed_segments
    ]
    header = [study.overview.segmented_by or "segment", "fails", "rows", "value (corrected interval)"]
    opening = Paragraph(f"Of {tested}, these fail after Holm's correction.")
    return Section("Segments", [opening, TableBlock(header, rows, labels=2)])


def condition_records(decision: Decision) -> list[Json]:
    return [
        {
            "condition": str(judged.condition),
            "metric": judged.condition.metric.name,
            "segment": judged.segment,
            **vars(judged.estimate),
            "outcome": judged.outcome,
            "rows_to_decide": judged.rows_to_decide,
        }
        for judged in decision.overall + decision.failed_segments
    ]


def _data(study: Study, decision: Decision) -> Json:
    return evaluation_data(study) | strict({"gate": decision.outcome, "conditions": condition_records(decision)})
