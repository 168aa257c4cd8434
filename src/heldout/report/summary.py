"""The sections that describe an evaluation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from heldout.analysis import tables
from heldout.analysis.comparisons import best_first
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.estimate import Comparison, p_cell
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY
from heldout.report.checks import checks_section
from heldout.report.document import Block, Bullets, Cell, Document, Paragraph, Section, TableBlock
from heldout.report.verdict import headline, plan_sentence, verdict
from heldout.words import counted, joined, listing

_MOST_MODELS_AS_COLUMNS = 6
_MOST_CLASSES_PRINTED = 30
_MOST_SEGMENTS_PRINTED = 60


def summary(study: Study) -> Document:
    """What `print` shows."""
    sections = [
        metrics_section(study),
        comparison_section(study),
        confusion_section(study),
        segment_section(study, _MOST_SEGMENTS_PRINTED),
        notes_section(study),
        checks_section(study),
    ]
    return Document(headline(study), [plan_sentence(study), verdict(study)], sections)


def level_text(study: Study) -> str:
    return f"{study.settings.level * 100:g}%"


def leading_model(study: Study, metric: Metric) -> str | None:
    """The best of the models that can give this metric."""
    return next(iter(best_first(study, metric)), None)


def largest(sizes: Array, most: int) -> list[int]:
    """The positions of the largest parts, in their own order."""
    return sorted(np.argsort(-sizes, kind="stable")[:most].tolist())


def _cell(study: Study, metric: Metric, model: str) -> Cell:
    return study.estimate(metric, model) if model in study.models_with(metric) else "n/a"


def metrics_section(study: Study) -> Section:
    names = [metric.name for metric in study.metrics]
    models = list(dict.fromkeys([*best_first(study, study.lead), *study.models]))
    cells = [[_cell(study, metric, model) for metric in study.metrics] for model in models]
    if len(models) <= _MOST_MODELS_AS_COLUMNS:
        table = TableBlock(
            ["", *models], [[name, *row] for name, row in zip(names, zip(*cells, strict=True), strict=True)]
        )
    else:
        table = TableBlock(["", *names], [[model, *row] for model, row in zip(models, cells, strict=True)])
    return Section(f"Metrics, with {level_text(study)} intervals", [table])


def comparison_rows(comparisons: Sequence[Comparison]) -> list[list[Cell]]:
    return [[f"{one.a} − {one.b}", one.difference, p_cell(one.p_adjusted or 0.0), one.verdict] for one in comparisons]


def comparison_section(study: Study) -> Section:
    found = standing(study).between_models
    if not found:
        return Section("")
    table = TableBlock(["", "difference", "p (Holm)", "the first is"], comparison_rows(found))
    return Section(f"Differences in {study.lead.name}", [table])


def count_format(counts: Array) -> str:
    return ",.0f" if np.array_equal(counts, np.floor(counts)) else ",.1f" if counts.max() >= 5 else ".3g"


def confusion_section(study: Study) -> Section:
    model = leading_model(study, REGISTRY["accuracy"])
    if model is None:
        return Section("")
    title = f"Confusion matrix{'' if len(study.models) == 1 else ' of ' + model} (rows: truth, columns: prediction)"
    classes = [str(label) for label in study.task.classes]
    if len(classes) > _MOST_CLASSES_PRINTED:
        return Section(title, [Paragraph(f"Too large to print, with {len(classes):,} classes; confusion() has it.")])
    counts = tables.confusion_counts(study, model)
    spec = count_format(counts)
    rows = [[label, *(format(count, spec) for count in row)] for label, row in zip(classes, counts, strict=True)]
    return Section(title, [TableBlock(["", *classes], rows), *count_remarks(study)])


def count_remarks(study: Study) -> list[Paragraph]:
    kinds = ["sums of weights"] if study.overview.is_weighted else []
    kinds += (
        ["means over the repeats"]
        if study.resampling.n_repeats > 1 or study.resampling.design.averages_rows_first
        else []
    )
    return [Paragraph(f"The counts are {joined(kinds)}.")] if kinds else []


def segment_section(study: Study, most: int) -> Section:
    if not study.overview.segments:
        return Section("")
    levels, rows = study.levels(), study.sampling("segment").n_rows
    if len(study.models) == 1:
        shown = list(dict.fromkeys([study.lead, *study.metrics]))[:4]
        columns = {metric.name: study.estimates(metric, study.models[0], "segment") for metric in shown}
    else:
        columns = {model: study.estimates(study.lead, model, "segment") for model in study.models_with(study.lead)}
    body: list[list[Cell]] = [
        [str(levels[part]), f"{rows[part]:,.0f}", *(column[part] for column in columns.values())]
        for part in largest(rows, most)
    ]
    blocks: list[Block] = [TableBlock([study.overview.segmented_by or "", "rows", *columns], body)]
    if len(levels) > most:
        blocks.append(
            Paragraph(f"These are the {most} largest of {len(levels):,} segments. The CSV and JSON have all.")
        )
    return Section("By segment" if len(study.models) == 1 else f"{study.lead.name} by segment", blocks)


def notes_section(study: Study, metrics: list[Metric] | None = None) -> Section:
    metrics, notes = metrics or study.metrics, list(study.provenance.notes)
    users = defaultdict(list)
    for model, shortcuts in (study.resampling.plan.shortcuts or {}).items():
        for shortcut in shortcuts:
            users[shortcut].append(model)
    if used := "; ".join(f"{shortcut} for {listing(models, 3)}" for shortcut, models in users.items()):
        notes.append(f"Exact shortcuts saved refitting: {used}.")
    if study.task.averages_classes and (averaged := tables.per_class(metrics)):
        notes.append(f"Macro averages over the classes: {joined(metric.name for metric in averaged)}.")
    notes += _notes_of_estimates(study, metrics)
    return Section("Notes", [Bullets(notes)] if notes else [])


def _notes_of_estimates(study: Study, metrics: list[Metric]) -> Iterator[str]:
    """Each note once for the metrics that have it in the same models."""
    by_note: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for metric in metrics:
        for model in study.models_with(metric):
            if (estimate := study.estimate(metric, model)).note:
                note = f"undefined, as {estimate.note}" if math.isnan(estimate.value) else estimate.note
                by_note[note][metric.name].append(model)
    for note, models_of in by_note.items():
        for models in dict.fromkeys(map(tuple, models_of.values())):
            names = joined(name for name in models_of if tuple(models_of[name]) == models)
            owners = listing(models, 3) if len(models) < 5 else counted(len(models), "model")
            yield f"{names}: {note}." if len(models) == len(study.models) else f"{names} of {owners}: {note}."
