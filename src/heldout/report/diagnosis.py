"""A diagnosis, as sections of a document and as data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from heldout.analysis.findings import Diagnosis, Importance, LearningCurve, Slices
from heldout.analysis.study import Study
from heldout.estimate import Estimate, formatted, p_cell
from heldout.hints import Json
from heldout.report import diagnosis_words as words
from heldout.report.document import Block, Bullets, Cell, Paragraph, Section, Strips, TableBlock
from heldout.report.plots import diagnosis as plots
from heldout.report.plots.diagnosis import NamedEstimates
from heldout.report.verdict import of_model
from heldout.segment_estimates import Gap
from heldout.words import capitalised, joined

_MOST_LINES_PRINTED, _WORST_PRINTED, _WORST_ON_A_PAGE = 8, 5, 10
_TITLES = {
    "gaps": "Gaps between segments",
    "pooled": "Pooled over segments",
    "slices": "Weak slices",
    "worst": "Worst rows",
    "importance": "Importance of features",
    "learning_curve": "Learning curve",
}


def diagnosis_sections(study: Study, *, is_page: bool = False) -> list[Section]:
    if (diagnosis := study.diagnosis) is None:
        return []
    sections, owner = [], of_model(study, diagnosis.model, ", for")
    for part, (sentence, *remarks) in sentences(diagnosis).items():
        shown = list(_shown(diagnosis, part, is_page))
        blocks = [Paragraph(sentence), *shown, *(Paragraph(remark, is_aside=True) for remark in remarks)]
        sections.append(Section(_TITLES[part] + owner, blocks))
    by_reason = defaultdict(list)
    for part, reason in diagnosis.left_out.items():
        by_reason[reason].append(_TITLES[part].lower())
    reasons = [f"{capitalised(joined(titles))}: {reason}" for reason, titles in by_reason.items()]
    return [*sections, Section("Not diagnosed", [Bullets(reasons)] if reasons else [], is_folded=True)]


def sentences(diagnosis: Diagnosis) -> dict[str, list[str]]:
    """For each part that was made: what it found, and then any remarks."""
    metric, said = diagnosis.metric, {}
    if diagnosis.gaps:
        said["gaps"] = [words.gaps_sentence(diagnosis.gaps, diagnosis.n_gaps)]
    if pooled := diagnosis.pooled:
        remarks = [f"Note: {pooled.note}."] if pooled.note and pooled.low <= pooled.high else []
        said["pooled"] = [words.pooled_sentence(pooled), *remarks]
    if diagnosis.slices:
        said["slices"] = [words.slices_sentence(diagnosis.slices)]
    if diagnosis.worst:
        said["worst"] = ["These rows had the largest loss, so look at them first for wrong labels. Rows count from 0."]
    if importance := diagnosis.importance:
        said["importance"] = [words.importance_sentence(importance, metric), *words.stand_ins_sentence(importance)]
    if curve := diagnosis.learning_curve:
        said["learning_curve"] = [words.learning_sentence(curve, metric), *curve.notes]
    return said


def _shown(diagnosis: Diagnosis, part: str, is_page: bool) -> Iterator[Block]:
    if part == "worst":
        yield _worst_table((diagnosis.worst or [])[: _WORST_ON_A_PAGE if is_page else _WORST_PRINTED])
    elif part == "gaps" and diagnosis.n_gaps == 1:  # its sentence says it all
        return
    elif part != "slices" or (diagnosis.slices and diagnosis.slices.found):
        lines, header, more = _lines(diagnosis, part, plots.MOST_SHOWN if is_page else _MOST_LINES_PRINTED)
        columns: Mapping[str, Sequence[Cell]] = {lines.axis: lines.estimates, **more}
        rows = list(zip(lines.names, *columns.values(), strict=True))
        table = TableBlock([header, *columns], rows, strips=Strips(1, lines.mark))
        if is_page and part == "learning_curve":
            yield from (plots.FIGURES[part](diagnosis), replace(table, is_drawn=True))
        else:
            yield from (table, Paragraph(lines.caption, is_aside=True)) if is_page else (table,)


def _lines(diagnosis: Diagnosis, part: str, most: int) -> tuple[NamedEstimates, str, dict[str, list[str]]]:
    """With what its names are, and the columns that a figure does not show."""
    if part == "gaps":
        p_values = [
            p_cell(gap.p_value if gap.p_adjusted is None else gap.p_adjusted) for gap in (diagnosis.gaps or [])[:most]
        ]
        return plots.gap_lines(diagnosis, most), "", {"p (Holm)": p_values}
    if part == "slices" and diagnosis.slices:
        sizes = [f"{each.estimate.n:,} of {each.n:,}" for each in diagnosis.slices.found]
        return plots.slice_lines(diagnosis), "", {"rows tested": [*sizes, ""]}
    if part == "pooled":
        return plots.pooled_lines(diagnosis, most), "", {}
    if part == "importance":
        every = len(diagnosis.importance or ())
        return plots.importance_lines(diagnosis, most), f"top {most} of {every:,}" if every > most else "", {}
    return plots.learning_lines(diagnosis), "training rows", {}


def _worst_table(rows: list[Json]) -> TableBlock:
    names = [name for name in rows[0] if not name.startswith("score_")]

    def cell(value: object) -> str:
        return formatted(value) if isinstance(value, float) else str(value)

    return TableBlock(names, [[cell(row[name]) for name in names] for row in rows])


def diagnosis_data(diagnosis: Diagnosis) -> Json:
    """A part that was not made is None."""
    pooled, slices, curve = diagnosis.pooled, diagnosis.slices, diagnosis.learning_curve
    return {
        "model": diagnosis.model,
        "metric": diagnosis.metric,
        "sentences": {part: " ".join(said) for part, said in sentences(diagnosis).items()},
        "gaps": diagnosis.gaps and list(map(_gap_record, diagnosis.gaps)),
        "pooled": pooled and vars(pooled),
        "slices": slices and slice_records(slices),
        "worst": diagnosis.worst,
        "importance": diagnosis.importance and importance_records(diagnosis.importance),
        "learning_curve": curve and curve_records(curve),
        "left_out": diagnosis.left_out,
    }


def _ends(estimate: Estimate) -> Json:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _gap_record(gap: Gap) -> Json:
    tested = {name: getattr(gap, name) for name in ("p_value", "p_adjusted", "method", "verdict")}
    return {"a": gap.a, "b": gap.b, "metric": gap.metric, "scale": gap.scale, **_ends(gap.difference), **tested}


SLICE_COLUMNS = ("slice", "n", "value", "low", "high", "p_adjusted", "rest", "n_confirming", "metric")


def slice_records(slices: Slices) -> list[Json]:
    rows = (
        (text, n, *_ends(own).values(), p_adjusted, rest.value, own.n, slices.metric)
        for text, n, own, rest, p_adjusted in slices.found
    )
    return [dict(zip(SLICE_COLUMNS, row, strict=True)) for row in rows]


def importance_records(importances: list[Importance]) -> list[Json]:
    return [{"feature": each.feature, **_ends(each.loss), "note": words.importance_note(each)} for each in importances]


def curve_records(curve: LearningCurve) -> list[Json]:
    return [{"n_train": n_train, **_ends(estimate)} for n_train, estimate in curve.points]
