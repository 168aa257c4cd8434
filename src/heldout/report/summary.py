"""The sections that describe an evaluation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from heldout.analysis import tables
from heldout.analysis.comparisons import best_first
from heldout.analysis.leaderboard import shown_leaderboard
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.estimate import Comparison, p_cell
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric
from heldout.report.checks import checks_section
from heldout.report.diagnosis import diagnosis_sections
from heldout.report.document import Bullets, Cell, Document, Paragraph, Section, TableBlock, percent
from heldout.report.verdict import headline, plan_sentence, verdict
from heldout.words import counted, joined, listing

_MOST_MODELS_AS_COLUMNS = 6
_MOST_CLASSES_PRINTED = 30
_MOST_SEGMENTS_PRINTED = 60


def summary(study: Study) -> Document:
    """What `print` shows."""
    sections = [
        metrics_section(study),
        leaderboard_section(study),
        comparison_section(study),
        confusion_section(study),
        segment_section(study, _MOST_SEGMENTS_PRINTED),
        *diagnosis_sections(study),
        notes_section(study),
        checks_section(study),
    ]
    return Document(headline(study), [plan_sentence(study), verdict(study)], sections)


def level_text(study: Study) -> str:
    return percent(study.settings.level)


def most_accurate(study: Study) -> str | None:
    """The model whose confusion matrix is shown, if any gives labels."""
    return next(iter(best_first(study, named_metric("accuracy"))), None)


def largest(sizes: Array, most: int) -> list[int]:
    """The positions of the largest sizes, in their own order."""
    return sorted(np.argsort(-sizes, kind="stable")[:most].tolist())


def _cell(study: Study, metric: Metric, model: str) -> Cell:
    return study.estimate(metric, model) if study.gives(model, metric) else "n/a"


def metrics_section(study: Study) -> Section:
    names = [metric.name for metric in study.metrics]
    models = list(dict.fromkeys([*best_first(study, study.lead), *study.models]))
    cells = [[_cell(study, metric, model) for metric in study.metrics] for model in models]
    rows = [[model, *row] for model, row in zip(models, cells, strict=True)]
    table = TableBlock(["", *names], rows)
    if len(models) <= _MOST_MODELS_AS_COLUMNS:
        table = TableBlock(["", *models], list(zip(names, *cells, strict=True)))
    return Section(f"Metrics, with {level_text(study)} intervals", [table])


def leaderboard_section(study: Study) -> Section:
    if not (places := shown_leaderboard(study)):
        return Section("")
    rows: list[list[Cell]] = [[place.model, str(place.rank or "n/a"), place.rank_range] for place in places]
    title = f"Ranks by {study.lead.name}, with {level_text(study)} ranges that hold for all models at once"
    return Section(title, [TableBlock(["", "rank", "range"], rows)])


def comparisons_table(comparisons: Sequence[Comparison], correction: str) -> TableBlock:
    rows: list[list[Cell]] = [
        [f"{pair.a} − {pair.b}", pair.difference, p_cell(pair.p_adjusted or 0.0), pair.verdict] for pair in comparisons
    ]
    return TableBlock(["", "difference", f"p ({correction})", "the first is"], rows)


def comparison_section(study: Study) -> Section:
    if not (comparisons := standing(study).between_models):
        return Section("")
    return Section(f"Differences in {study.lead.name}", [comparisons_table(comparisons, "Holm")])


def count_format(counts: Array) -> str:
    if np.array_equal(counts, np.floor(counts)):
        return ",.0f"
    return ",.1f" if counts.max() >= 5 else ".3g"


def confusion_section(study: Study) -> Section:
    if (model := most_accurate(study)) is None:
        return Section("")
    owner = f" of {model}" if len(study.models) > 1 else ""
    title = f"Confusion matrix{owner} (rows: truth, columns: prediction)"
    classes = [str(label) for label in study.task.classes]
    if len(classes) > _MOST_CLASSES_PRINTED:
        where = "; confusion() has it" if len(classes) <= tables.MOST_CLASSES_IN_A_MATRIX else ""
        excuse = f"Too large to print, with {len(classes):,} classes{where}."
        return Section(title, [Paragraph(excuse)])
    counts = tables.confusion_counts(study, model)
    spec = count_format(counts)
    rows = [[label, *(format(n, spec) for n in counts[at])] for at, label in enumerate(classes)]
    return Section(title, [TableBlock(["", *classes], rows), *count_remarks(study, model)])


def count_remarks(study: Study, model: str) -> list[Paragraph]:
    kinds = ["sums of weights"] if study.overview.is_weighted else []
    kinds += ["means over the runs"] if study.outputs[model].runs else []
    if study.resampling.n_repeats > 1 or study.resampling.design.averages_rows_first:
        kinds.append("means over the repeats")
    return [Paragraph(f"The counts are {joined(kinds)}.")] if kinds else []


def segment_section(study: Study, most: int) -> Section:
    if not study.overview.segments:
        return Section("")
    levels, rows, lead = study.levels(), study.sampling("segment").n_rows, study.lead
    if len(study.models) == 1:
        title, shown = "By segment", list(dict.fromkeys([lead, *study.metrics]))[:4]
        columns = {metric.name: (metric, study.models[0]) for metric in shown}
    else:
        title = f"{lead.name} by segment"
        columns = {model: (lead, model) for model in study.models_with(lead)}
    estimates = [study.estimates(metric, model, "segment") for metric, model in columns.values()]
    body: list[list[Cell]] = [
        [str(levels[at]), f"{rows[at]:,.0f}", *(column[at] for column in estimates)] for at in largest(rows, most)
    ]
    table = TableBlock([study.overview.segmented_by or "", study.task.unit[1], *columns], body)
    return Section(title, [table, *cut_remarks(most, len(levels), "segments")])


def cut_remarks(most: int, total: int, noun: str) -> list[Paragraph]:
    text = f"These are the {most} largest of {total:,} {noun}. The CSV and JSON have all."
    return [Paragraph(text)] if total > most else []


def notes_section(study: Study, metrics: list[Metric] | None = None) -> Section:
    metrics, notes = metrics or study.metrics, list(study.provenance.notes)
    users = defaultdict(list)
    for model, shortcuts in (study.resampling.plan.shortcuts or {}).items():
        for shortcut in shortcuts:
            users[shortcut].append(model)
    if used := "; ".join(f"{name} for {listing(models, 3)}" for name, models in users.items()):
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
            if note := (estimate := study.estimate(metric, model)).note:
                note = f"undefined, as {note}" if math.isnan(estimate.value) else note
                by_note[note][metric.name].append(model)
    for note, models_of in by_note.items():
        for models in dict.fromkeys(map(tuple, models_of.values())):
            names = joined(name for name in models_of if tuple(models_of[name]) == models)
            owners = listing(models, 3) if len(models) < 5 else counted(len(models), "model")
            whose = "" if len(models) == len(study.models) else f" of {owners}"
            yield f"{names}{whose}: {note}."
