"""The table of segments."""

from heldout.analysis.comparisons import best_first
from heldout.analysis.study import Study
from heldout.report.document import Cell, Section, Strips, TableBlock
from heldout.report.metric_words import main_metrics, metric_title
from heldout.report.sections.cutting import cut_remarks, largest


def segment_section(study: Study, most: int, most_metrics: int = 4) -> Section:
    if not study.overview.segments:
        return Section("")
    levels, rows, lead = study.levels(), study.sampling("segment").n_rows, study.lead
    if len(study.models) == 1:
        title, shown = "By segment", main_metrics(study, study.models[0])[:most_metrics]
        columns = {metric_title(study, metric): (metric, study.models[0]) for metric in shown}
    else:
        title = f"By segment: {metric_title(study, lead)}"
        columns = {model: (lead, model) for model in best_first(study, lead)}
    estimates = [study.estimates(metric, model, "segment") for metric, model in columns.values()]
    body: list[list[Cell]] = [
        [str(levels[at]), f"{rows[at]:,.0f}", *(column[at] for column in estimates)] for at in largest(rows, most)
    ]
    overall = study.estimate(*next(iter(columns.values()))).value
    header = [study.overview.segmented_by or "", study.task.unit[1], *columns]
    table = TableBlock(header, body, strips=Strips(2, overall))
    return Section(title, [table, *cut_remarks(most, len(levels), "segments")])
