"""The tables of metrics."""

from collections.abc import Sequence

from heldout.analysis.comparisons import best_first
from heldout.analysis.study import Study
from heldout.metrics.base import Metric
from heldout.report.document import Block, Cell, Section, TableBlock, percent
from heldout.report.metric_words import main_metrics, meaning, metric_title, without_predictors
from heldout.report.verdict import leader, of_model

_MOST_MODELS_AS_COLUMNS = 6


def with_intervals(study: Study, title: str) -> str:
    return f"{title}, with {percent(study.level)} intervals"


def metric_cell(study: Study, metric: Metric, model: str) -> Cell:
    return study.estimate(metric, model) if study.gives(model, metric) else "n/a"


def ordered_models(study: Study) -> list[str]:
    return list(dict.fromkeys([*best_first(study, study.lead), *study.models]))


def main_metrics_section(study: Study) -> Section:
    model = leader(study)
    if _is_in_the_models_table(study, metrics := main_metrics(study, model)):
        return Section("")
    title = "Main metrics" + of_model(study, model)
    return Section(with_intervals(study, title), _tables(study, [model], metrics, 1))


def metrics_section(study: Study, most_beside_meanings: int = 1) -> Section:
    """With more models than `most_beside_meanings`, the meanings follow the table."""
    if _is_in_the_models_table(study, study.metrics):
        return Section("")
    blocks = _tables(study, ordered_models(study), study.metrics, most_beside_meanings)
    return Section(with_intervals(study, "Metrics"), blocks)


def _is_in_the_models_table(study: Study, metrics: Sequence[Metric]) -> bool:
    return len(study.models) > 1 and list(metrics) == [study.lead]


def _meaning(study: Study, metric: Metric, model: str) -> str:
    """A net benefit says nothing without that of treating all rows, or none."""
    rival = without_predictors(study, metric, model) if metric.interval == "benefit" else ""
    return meaning(study, metric) + (rival and f"; {rival} without predictors")


def _tables(study: Study, models: list[str], metrics: Sequence[Metric], most_beside_meanings: int) -> list[Block]:
    titles = [metric_title(study, each) for each in metrics]
    meanings = [_meaning(study, each, models[0]) for each in metrics]
    cells = [[metric_cell(study, metric, model) for metric in metrics] for model in models]
    header = ["", *(models if len(models) > 1 else [""]), ""]
    table = TableBlock(header, list(zip(titles, *cells, meanings, strict=True)), remarks=1, has_meanings=True)
    if len(models) <= most_beside_meanings and any(meanings):
        return [table]
    by_metric, *note = table.with_meanings_below()
    by_model = TableBlock(["", *titles], [[model, *row] for model, row in zip(models, cells, strict=True)])
    return [by_metric if len(models) <= _MOST_MODELS_AS_COLUMNS else by_model, *note]
