"""What a terminal shows of an evaluation: a screenful, or everything."""

from collections.abc import Sequence

from heldout.analysis.study import Study
from heldout.metrics.base import Metric
from heldout.report.advice import next_step
from heldout.report.diagnosis import diagnosis_sections
from heldout.report.document import Document, Paragraph, Section
from heldout.report.metric_words import main_metrics
from heldout.report.opening import facts, headline
from heldout.report.sections import classes
from heldout.report.sections.checks import checks_section, clean_checks
from heldout.report.sections.metrics import main_metrics_section, metrics_section, ordered_models
from heldout.report.sections.models import models_section, other_pairs_section
from heldout.report.sections.notes import notes_section
from heldout.report.sections.segments import segment_section
from heldout.report.sections.splits import splits_section
from heldout.report.verdict import leader, verdict

MOST_MODELS_IN_BRIEF, MOST_ROWS = 10, 200
MORE = Section("", [Paragraph("For every table, use --all, or full_text() in Python.")])
_MOST_SEGMENTS_IN_BRIEF, _MOST_CLASSES_IN_BRIEF, _MOST_CLASSES_PRINTED = 20, 8, 30


def summary(study: Study) -> Document:
    """What `print` shows. Metrics, segments and diagnoses that were asked for are always in it."""
    is_asked = study.has_chosen_metrics and len(study.metrics) > 1 and len(study.models) <= MOST_MODELS_IN_BRIEF
    best, models = leader(study), ordered_models(study)[:MOST_MODELS_IN_BRIEF]
    main = main_metrics(study, best)

    def is_shown(metric: Metric, model: str) -> bool:
        return is_asked or (model == best and metric in main) or (model in models and metric is study.lead)

    sections = [
        metrics_section(study) if is_asked else main_metrics_section(study),
        models_section(study, MOST_MODELS_IN_BRIEF),
        *brief_details(study),
        *diagnosis_sections(study),
        notes_section(study, is_shown),
        checks_section(study),
        MORE,
    ]
    return _document(study, sections, is_brief=True)


def brief_details(study: Study) -> list[Section]:
    has_room = len(study.task.classes) <= classes.MOST_CLASSES_IN_A_TABLE
    return [
        classes.matrix_section(study, is_brief=True)
        if has_room
        else classes.weakest_classes_section(study, _MOST_CLASSES_IN_BRIEF),
        segment_section(study, _MOST_SEGMENTS_IN_BRIEF, most_metrics=2),
    ]


def everything(study: Study) -> Document:
    sections = [
        metrics_section(study),
        models_section(study),
        other_pairs_section(study),
        *full_details(study),
        *diagnosis_sections(study),
        splits_section(study),
        notes_section(study),
        checks_section(study),
    ]
    return _document(study, sections, is_brief=False)


def full_details(study: Study) -> list[Section]:
    has_matrix = classes.labelling_model(study) is not None and len(study.task.classes) <= _MOST_CLASSES_PRINTED
    return [
        classes.matrix_section(study, most=_MOST_CLASSES_PRINTED),
        classes.classes_section(study, MOST_ROWS, beside_matrix=has_matrix),
        segment_section(study, MOST_ROWS),
    ]


def _document(study: Study, sections: Sequence[Section], *, is_brief: bool) -> Document:
    found = facts(study, is_brief=is_brief) | clean_checks(study)
    return Document(headline(study), [verdict(study), next_step(study)], sections, found)
