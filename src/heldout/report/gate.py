"""A gate's decision, as a document and as data."""

import math

from heldout.analysis.checks import run_checks
from heldout.analysis.gate import POWER, Condition, Decision, Judgement
from heldout.analysis.study import Study
from heldout.hints import Json
from heldout.report import summary
from heldout.report.advice import advice
from heldout.report.data import evaluation_data, strict
from heldout.report.document import Cell, Document, Paragraph, Section, TableBlock
from heldout.report.metric_words import meaning, metric_title
from heldout.report.opening import facts, headline
from heldout.report.page import page
from heldout.report.sections.checks import cautions, checks_section
from heldout.report.sections.metrics import with_intervals
from heldout.report.sections.notes import notes_section
from heldout.report.views import Views
from heldout.words import counted, listing, quoted

_OUTCOMES = {"pass": "passed", "fail": "failed", "inconclusive": "inconclusive"}
_RELATIONS = {">=": "at least", ">": "above", "<=": "at most", "<": "under"}


def gate_views(study: Study, decision: Decision) -> Views:
    def document(*sections: Section) -> Document:
        lead = [_verdict(study, decision), _next_step(study, decision)]
        decided = [_conditions(study, decision), _segments(study, decision)]
        found = {"Task": headline(study), **facts(study, is_brief=True)}
        return Document(f"Gate {_OUTCOMES[decision.outcome]}", lead, [*decided, *sections], found)

    judged = {each.condition.metric for each in decision.overall}
    return Views(
        lambda: document(notes_section(study, lambda metric, _: metric in judged), checks_section(study), summary.MORE),
        lambda: document(*page(study).sections),
        lambda: _data(study, decision),
        rows="conditions",
        cautions=lambda: cautions(study),
        full=lambda: document(*summary.everything(study).sections),
    )


def _in_words(study: Study, condition: Condition) -> str:
    title, bound = metric_title(study, condition.metric), condition.bound
    if condition.baseline is None:
        return f"{title} {_RELATIONS[condition.relation]} {bound:g}"
    slack = f" by more than {abs(bound):g}" if bound else ""
    return f"{title} not worse than that of {quoted(condition.baseline)}{slack}"


def _verdict(study: Study, decision: Decision) -> str:
    unclear = f"These {study.task.unit[1]} cannot tell whether the model meets"
    openings = {"fail": "The model clearly fails", "inconclusive": unclear, "pass": "The model clearly meets"}
    sentences, overall = [], ""
    if failed := dict.fromkeys(each.segment for each in decision.failed_segments):
        sentences = [f"The model clearly fails in {'segments' if len(failed) > 1 else 'segment'} {listing(failed)}."]
        overall = f", over all {study.task.unit[1]}"
    for outcome, opening in openings.items():
        if met := [_in_words(study, each.condition) for each in decision.overall if each.outcome == outcome]:
            which = "this condition" if len(met) == 1 else "these conditions"
            sentences.append(f"{opening} {which}{overall}: {'; '.join(met)}.")
    return " ".join(sentences)


def _next_step(study: Study, decision: Decision) -> str:
    if decision.outcome == "inconclusive":
        unclear = (judged for judged in decision.overall if judged.outcome == "inconclusive")
        return advice(["Do not release it on this evidence.", *(_advice(study, judged) for judged in unclear)])
    step = "Nothing in these conditions holds it back." if decision.outcome == "pass" else "Do not release it."
    return advice([step], run_checks(study))


def _conditions(study: Study, decision: Decision) -> Section:
    rows: list[list[Cell]] = [[str(judged.condition), judged.estimate, judged.outcome] for judged in decision.overall]
    metrics = dict.fromkeys(judged.condition.metric for judged in decision.overall)
    glossary = " ".join(f"{metric.name}: {text}." for metric in metrics if (text := meaning(study, metric)))
    rule = "A condition passes if its whole interval meets it, and fails if none of it does."
    table = TableBlock(["", "value", "outcome"], rows, remarks=1)
    return Section(with_intervals(study, "Conditions"), [table, Paragraph(f"{rule} {glossary}".strip(), is_aside=True)])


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
