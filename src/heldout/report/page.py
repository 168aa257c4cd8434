"""The whole report of an evaluation: its summary's sections, with figures and the rest."""

from dataclasses import replace
from functools import partial

import numpy as np

from heldout.analysis import tables
from heldout.analysis.comparisons import best_first
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.report import summary
from heldout.report.checks import cautions, checks_section
from heldout.report.data import evaluation_data
from heldout.report.diagnosis import diagnosis_sections
from heldout.report.document import Block, Cell, Document, Paragraph, Section, TableBlock
from heldout.report.methods import methods_paragraph
from heldout.report.plots.estimates import MOST_LINES, differences_forest, forest_figure
from heldout.report.plots.kinds import PLOTS
from heldout.report.plots.registry import IS_SHOWN, PlotRequest, of_model
from heldout.report.verdict import headline, plan_sentence, verdict
from heldout.report.views import Views
from heldout.words import counted

_MOST_TABLE_ROWS, _MOST_MISTAKES = 200, 10
_MOST_CLASSES_DRAWN, _MOST_CLASSES_IN_A_TABLE = 300, 8


def evaluation_views(study: Study) -> Views:
    return Views(
        partial(summary.summary, study),
        partial(page, study),
        partial(evaluation_data, study),
        cautions=partial(cautions, study),
    )


def page(study: Study) -> Document:
    differences = standing(study).between_models
    figures = [differences_forest(differences)] if differences else []
    sections = [
        checks_section(study, even_if_none=True),
        with_blocks(summary.metrics_section(study), PLOTS["forest"](PlotRequest(study))),
        _leaderboard(study),
        with_blocks(summary.comparison_section(study), *figures),
        *detail_sections(study),
        *diagnosis_sections(study, is_page=True),
        splits_section(study),
        summary.notes_section(study),
        Section("Methods", [Paragraph(methods_paragraph(study))]),
    ]
    return Document(headline(study), [verdict(study)], sections)


def with_blocks(section: Section, *blocks: Block) -> Section:
    return replace(section, blocks=[*section.blocks, *blocks])


def detail_sections(study: Study) -> list[Section]:
    return [_confusion(study), _classes(study), _segments(study), _curves(study)]


def _leaderboard(study: Study) -> Section:
    section = summary.leaderboard_section(study)
    return with_blocks(section, PLOTS["leaderboard"](PlotRequest(study))) if section.blocks else section


def _confusion(study: Study) -> Section:
    size, model = len(study.task.classes), summary.most_accurate(study)
    if model is None:
        return Section("")
    section = summary.confusion_section(study)
    if size > _MOST_CLASSES_IN_A_TABLE:
        mistakes = tables.commonest_mistakes(study, model, _MOST_MISTAKES)
        spec = summary.count_format(np.array([count for _, _, count in mistakes]))
        rows = [[str(truth), str(predicted), format(n, spec)] for truth, predicted, n in mistakes]
        table = TableBlock(["truth", "prediction", "count"], rows, labels=2)
        listed: list[Block] = [Paragraph("The commonest mistakes:"), table] if rows else []
        section = replace(section, blocks=[*listed, *summary.count_remarks(study, model)])
    if size > _MOST_CLASSES_DRAWN:
        return section
    return with_blocks(section, PLOTS["confusion"](PlotRequest(study, model)))


def _classes(study: Study) -> Section:
    if not tables.shows_classes(study) or not (metrics := tables.class_metrics(study)):
        return Section("")
    model = best_first(study, metrics[0])[0]
    metrics = [metric for metric in metrics if study.gives(model, metric)][:5]
    classes, sizes = study.task.classes, tables.class_rows(study, model)
    rows: list[list[Cell]] = []
    for at in summary.largest(sizes, _MOST_TABLE_ROWS):
        estimates = [study.estimate(metric, model, label=at) for metric in metrics]
        rows.append([str(classes[at]), f"{sizes[at]:,.0f}", *estimates])
    table = TableBlock(["", "rows", *(metric.name for metric in metrics)], rows)
    title = "By class" + of_model(study, model, ", for")
    return Section(title, [table, *summary.cut_remarks(_MOST_TABLE_ROWS, len(classes), "classes")])


def _segments(study: Study) -> Section:
    if not study.overview.segments:
        return Section("")
    levels, lead, models = study.levels(), study.lead, best_first(study, study.lead)[:3]
    shown = summary.largest(study.sampling("segment").n_rows, MOST_LINES)
    series = {name: [study.estimates(lead, name, "segment")[at] for at in shown] for name in models}
    which = "The segments" if len(shown) == len(levels) else f"The {len(shown)} largest segments"
    caption = f"{which}. The line is the overall value{of_model(study, models[0])}."
    names, overall = [str(levels[at]) for at in shown], study.estimate(lead, models[0]).value
    figure = forest_figure(caption, series, names, lead.name, overall)
    return with_blocks(summary.segment_section(study, _MOST_TABLE_ROWS), figure)


def _curves(study: Study) -> Section:
    if not study.sampling().tested.any() or (study.task.has_vocabulary and not tables.shows_classes(study)):
        return Section("")
    kinds = [kind for kind in study.task.plots if IS_SHOWN[kind](study)]
    return Section(study.task.plots_title, [PLOTS[kind](PlotRequest(study)) for kind in kinds])


def splits_section(study: Study) -> Section:
    resampling, text, n_folds = study.resampling, plan_sentence(study), study.resampling.n_folds
    if resampling.train_sizes is not None:
        low, high = int(resampling.train_sizes.min()), int(resampling.train_sizes.max())
        rows = counted(high, "row") if low == high else f"{low:,} to {counted(high, 'row')}"
        splits = "The split" if n_folds == 1 else f"Each of the {n_folds:,} splits"
        text += f" {splits} trained on {rows}."
    figures = [] if resampling.fold is None else [PLOTS["splits"](PlotRequest(study))]
    return Section("How the data was split", [Paragraph(text), *figures])
