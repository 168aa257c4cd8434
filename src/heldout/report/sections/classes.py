"""The confusion matrix, and how each class fares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis import tables
from heldout.analysis.study import Study
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric
from heldout.report.counts import class_values, count_format, count_remark, row_shares, shown_counts
from heldout.report.document import Block, Cell, Paragraph, Section, Strips, TableBlock, cell_parts
from heldout.report.opening import tested_class_rows
from heldout.report.sections.cutting import cut_remarks, largest
from heldout.report.sections.metrics import ordered_models
from heldout.report.text_table import full_width
from heldout.report.verdict import leader, of_model

MOST_CLASSES_IN_A_TABLE = 12
_MOST_CLASSES_BESIDE_INTERVALS, _MOST_MISTAKES = 3, 10
_WIDTH_IN_BRIEF, _WIDTH = 80, 140  # in letters
_MOST_CLASSES_SEARCHED = 200  # as each costs a pass over the rows
_OF_A_MATRIX = ("recall", "precision")


def labelling_model(study: Study) -> str | None:
    """The model whose confusion matrix is shown, if any gives labels."""
    able = study.models_with(named_metric("accuracy")) if study.task.is_categorical else []
    return next((model for model in (leader(study), *ordered_models(study)) if model in able), None)


def matrix_section(study: Study, *, is_brief: bool = False, most: int = MOST_CLASSES_IN_A_TABLE) -> Section:
    """With each class's recall and precision. `is_brief` drops their intervals where a terminal has no room."""
    if (model := labelling_model(study)) is None:
        return Section("")
    classes, title = list(map(str, study.task.classes)), "Confusion matrix" + of_model(study, model)
    if len(classes) > most:
        return _commonest_mistakes(study, model)
    counts, metrics = shown_counts(study, model), [named_metric(name, study.task) for name in _OF_A_MATRIX]
    spec, is_bare = count_format(study, counts), is_brief and len(classes) > _MOST_CLASSES_BESIDE_INTERVALS
    rows: list[list[Cell]] = []
    for at, name in enumerate(classes):
        estimates = _of_class(study, model, metrics, at)
        rates = [cell_parts(each)[0] for each in estimates] if is_bare else estimates
        rows.append([name, *(format(count, spec) for count in counts[at]), *rates])
    shades = row_shares(counts).tolist()
    table = TableBlock(["", *classes, *_OF_A_MATRIX], rows, shades=shades)
    if full_width(table) > (_WIDTH_IN_BRIEF if is_brief else _WIDTH) and max(map(len, classes)) > len("(10)"):
        table = _with_numbered_classes(table)
    return Section(f"{title} (rows: truth, columns: prediction)", [table, *_count_remarks(study, model)])


def _with_numbered_classes(table: TableBlock) -> TableBlock:
    """Long names then stand only once, and no longer over their columns."""
    numbers = [f"({number})" for number in range(1, len(table.rows) + 1)]
    rows = [[f"{number} {name}", *rest] for number, (name, *rest) in zip(numbers, table.rows, strict=True)]
    return replace(table, header=["", *numbers, *_OF_A_MATRIX], rows=rows)


def _of_class(study: Study, model: str, metrics: Sequence[Metric], at: int) -> list[Cell]:
    return [study.estimate(metric, model, label=None if at == study.task.positive else at) for metric in metrics]


def _count_remarks(study: Study, model: str) -> list[Block]:
    return [Paragraph(text, is_aside=True)] if (text := count_remark(study, model)) else []


def _commonest_mistakes(study: Study, model: str) -> Section:
    mistakes = tables.commonest_mistakes(study, model, _MOST_MISTAKES)
    spec = count_format(study, np.array([count for _, _, count in mistakes]))
    rows = [[str(truth), str(predicted), format(count, spec)] for truth, predicted, count in mistakes]
    table = TableBlock(["truth", "prediction", "count"], [row for row in rows if row[2] != "0"], labels=2)
    blocks = [table, *_count_remarks(study, model)] if table.rows else []
    return Section("The commonest mistakes" + of_model(study, model), blocks)


def classes_section(study: Study, most: int, *, beside_matrix: bool) -> Section:
    """Of the largest classes. `beside_matrix` leaves out what a matrix's table has."""
    if study.task.positive is not None or not tables.shows_classes(study) or not (found := _class_metrics(study)):
        return Section("")
    model, metrics = found
    if beside_matrix and not (metrics := [metric for metric in metrics if metric.key not in _OF_A_MATRIX]):
        return Section("")
    table = _class_table(study, model, metrics[:5], largest(tables.class_rows(study, model), most))
    cut = cut_remarks(most, len(study.task.classes), "classes")
    return Section("By class" + of_model(study, model, ", for"), [table, *cut], is_folded=study.task.is_categorical)


def weakest_classes_section(study: Study, most: int) -> Section:
    """For a terminal, where a matrix has no room."""
    size = len(study.task.classes)
    if not tables.shows_classes(study) or size > _MOST_CLASSES_SEARCHED or (model := labelling_model(study)) is None:
        return matrix_section(study)
    metrics = [named_metric(name, study.task) for name in _OF_A_MATRIX]
    recalls = class_values(study, metrics[0], model)
    table = _class_table(study, model, metrics, np.argsort(recalls, kind="stable")[:most].tolist())
    return Section(f"The {most} hardest of {size:,} classes" + of_model(study, model, ", for"), [table])


def _class_metrics(study: Study) -> tuple[str, list[Metric]] | None:
    """Of the best model that gives any."""
    for model in (leader(study), *ordered_models(study)):
        if metrics := [metric for metric in tables.class_metrics(study) if study.gives(model, metric)]:
            return model, metrics
    return None


def _class_table(study: Study, model: str, metrics: Sequence[Metric], shown: Sequence[int]) -> TableBlock:
    classes, sizes = study.task.classes, tested_class_rows(study, model)
    rows = [[str(classes[at]), f"{sizes[at]:,.0f}", *_of_class(study, model, metrics, at)] for at in shown]
    titles = [metric.in_words.removeprefix(f"{metric.average} ") for metric in metrics]  # a class is no average
    return TableBlock(["", "rows", *titles], rows, strips=Strips(2))
