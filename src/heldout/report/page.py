"""The whole report of an evaluation. The answer comes first, then the evidence, and details are folded away."""

from collections.abc import Sequence
from functools import partial

from heldout.analysis import tables
from heldout.analysis.study import Study
from heldout.report import summary
from heldout.report.advice import next_step
from heldout.report.data import evaluation_data
from heldout.report.diagnosis import diagnosis_sections
from heldout.report.document import Document, Section
from heldout.report.methods import methods_of
from heldout.report.opening import facts, headline, key_numbers
from heldout.report.plots.kinds import PLOTS
from heldout.report.plots.registry import IS_SHOWN, PlotRequest
from heldout.report.sections import classes
from heldout.report.sections.checks import cautions, checks_section, clean_checks
from heldout.report.sections.metrics import metrics_section
from heldout.report.sections.models import models_section, other_pairs_section
from heldout.report.sections.notes import notes_section
from heldout.report.sections.segments import segment_section
from heldout.report.sections.splits import splits_section
from heldout.report.verdict import leader, verdict
from heldout.report.views import Views

_MOST_CLASSES_DRAWN, _PLOTS_IN_A_ROW = 300, 3
_MOST_MODELS_BESIDE_MEANINGS = 4


def evaluation_views(study: Study) -> Views:
    return Views(
        partial(summary.summary, study),
        partial(page, study),
        partial(evaluation_data, study),
        cautions=partial(cautions, study),
        full=partial(summary.everything, study),
    )


def page(study: Study) -> Document:
    sections = [
        checks_section(study),
        models_section(study),
        *detail_sections(study),
        *diagnosis_sections(study, is_page=True),
        notes_section(study),
        methods_of(study, shown_plots(study)).section,
        other_pairs_section(study),
        splits_section(study),
    ]
    lead, found = [verdict(study), next_step(study)], facts(study) | clean_checks(study)
    return Document(headline(study), lead, folded_last(sections), found, key_numbers(study, leader(study)))


def folded_last(sections: Sequence[Section]) -> list[Section]:
    return sorted(sections, key=lambda section: section.is_folded)


def detail_sections(study: Study) -> list[Section]:
    model, size = classes.labelling_model(study), len(study.task.classes)
    has_table = size <= classes.MOST_CLASSES_IN_A_TABLE
    is_drawn = model is not None and not has_table and size <= _MOST_CLASSES_DRAWN
    figures = [PLOTS[kind](PlotRequest(study, is_beside_tables=True)) for kind in shown_plots(study)]
    return [
        Section("Confusion matrix", [PLOTS["confusion"](PlotRequest(study, model))] if is_drawn else []),
        classes.matrix_section(study),
        metrics_section(study, _MOST_MODELS_BESIDE_MEANINGS),
        classes.classes_section(study, summary.MOST_ROWS, beside_matrix=model is not None and has_table),
        segment_section(study, summary.MOST_ROWS),
        Section(study.task.plots_title, figures[:_PLOTS_IN_A_ROW]),
        Section(f"More {study.task.plots_title.lower()}", figures[_PLOTS_IN_A_ROW:], is_folded=True),
    ]


def shown_plots(study: Study) -> list[str]:
    if not study.sampling().tested.any() or (study.task.has_vocabulary and not tables.shows_classes(study)):
        return []
    return [kind for kind in study.task.plots if IS_SHOWN[kind](study)]
