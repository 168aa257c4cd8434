"""The first screen of an evaluation, but for its verdict: what was predicted, from which rows, and how well."""

import math
from collections.abc import Iterator

import numpy as np

from heldout.analysis import tables
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.arrays import Array, pick
from heldout.data.labels import stated_positive
from heldout.inference.sampling import TIME_BLOCK
from heldout.metrics.base import Metric
from heldout.report.document import KeyNumber
from heldout.report.metric_words import main_metrics, meaning, metric_title, without_predictors
from heldout.report.verdict import of_model
from heldout.words import capitalised, counted, joined, listing, quoted

_MOST_NAMES, _MOST_FILES, _MOST_KEY_NUMBERS = 5, 3, 4


def headline(study: Study) -> str:
    return study.task.headline(listing(study.provenance.origin.targets, _MOST_FILES))


def facts(study: Study, *, is_brief: bool = False) -> dict[str, str]:
    plan, files = study.resampling.plan, file_names(study.provenance.origin.files)
    found = {
        "Data": ": ".join(filter(None, [files, rows_in_words(study)])),
        "Predictors": "" if is_brief else predictors(study, _MOST_NAMES),
        "Test": " ".join(_test(study)),
        "Positive": _positive_class(study),
        "Threshold": threshold_in_words(study),
        "Assumed": " ".join(plan.dependence),
    }
    return {heading: text for heading, text in found.items() if text}


def _positive_class(study: Study) -> str:
    """Unless the labels say it, as yes and no do."""
    classes, positive = study.task.classes, study.task.positive
    if positive is None or stated_positive(classes, None) is not None:
        return ""
    return f"{quoted(classes[positive])}. To look for {quoted(classes[1 - positive])}, pass pos_label= (--positive)."


def file_names(files: tuple[str, ...]) -> str:
    more = [f"{len(files) - _MOST_FILES:,} more files"] if len(files) > _MOST_FILES + 1 else files[_MOST_FILES:]
    return joined([*files[:_MOST_FILES], *more])


def predictors(study: Study, most: int) -> str:
    origin = study.provenance.origin
    return listing(origin.features, most) or (counted(origin.n_features, "column") if origin.n_features else "")


def rows_in_words(study: Study, *, is_past: bool = False) -> str:
    """It counts the rows that the numbers rest on, which are not all rows if the plan tests only some."""
    overview = study.overview
    if not study.source.is_paired and len({tuple(tables.class_rows(study, model)) for model in study.models}) > 1:
        return f"{_span([tables.class_rows(study, model).sum() for model in study.models])} rows for each model"
    rows = counted(study.n_tested, *("weighted " * overview.is_weighted + noun for noun in study.task.unit))
    if study.n_tested != overview.n_rows:
        rows += f" held out of {overview.n_rows:,}"
    if overview.groups:
        rows += f" in {counted(len(overview.groups), 'group')}"
    return rows + _classes_in_words(study, is_past)


def _classes_in_words(study: Study, is_past: bool) -> str:
    task = study.task
    if not task.is_categorical or not (sizes := tested_class_rows(study)).any():
        return ""
    if task.positive is None:
        return f", with {_span(sizes[sizes > 0].tolist())} in each class"
    events = int(sizes[task.positive])
    rows = counted(events, *("tested " * (study.n_tested != study.overview.n_rows) + noun for noun in task.unit))
    present, past = ("is", "was") if events == 1 else ("are", "were")
    verb = past if is_past else present
    return f"; {rows} ({_percentage(events / sizes.sum())}) {verb} {quoted(task.positive_class)}"


def _span(counts: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end(counts):,.0f}" for end in (min, max)))


def _percentage(share: float) -> str:
    """With the decimals that the rarer class needs."""
    rarer = min(share, 1 - share)
    return f"{share:.{max(0, -1 - math.floor(math.log10(rarer))) if rarer else 0}%}"


def tested_class_rows(study: Study, model: str | None = None) -> Array:
    if study.n_tested == study.overview.n_rows or (row := study.resampling.row) is None:
        return tables.class_rows(study, model)
    sample, tested = study.predictions.sample, np.unique(row)
    return study.task.summarise(sample.truth[tested], pick(sample.count, tested))


def _test(study: Study) -> Iterator[str]:
    plan = study.resampling.plan
    elsewhere = (
        ", with predictions made elsewhere" if plan.is_given and study.task.baseline and study.source.is_paired else ""
    )
    yield capitalised(f"{plan.description}{elsewhere}.")
    if TIME_BLOCK in study.sampling().units and not study.design.follows_time:
        yield "Intervals allow for errors that are alike when near in time."
    if study.has_runs:
        yield runs_sentence(study)
    if study.settings.is_published:
        yield "Intervals and tests are published ones only."


def threshold_in_words(study: Study) -> str:
    if isinstance(rule := study.resampling.plan.threshold, str):
        return f"Chosen within each training set, by the rule {quoted(rule)}."
    if (threshold := applied_threshold(study)) is None:
        return ""
    scored = [output for output in study.outputs.values() if output.scores is not None]
    kind = "probability" if all(output.are_probabilities for output in scored) else "score"
    call = "A tag is given" if study.task.positive is None else f"A row is called {quoted(study.task.positive_class)}"
    return f"{call} from a {kind} of {threshold:g}."


def runs_sentence(study: Study) -> str:
    counts = sorted({len(output.runs) for output in study.outputs.values()} - {0})
    number = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    sentence = f"Values are means over {number} training runs, and intervals allow for how runs differ."
    single = [model for model, output in study.outputs.items() if not output.runs]
    return f"{sentence} The only run of {listing(single, _MOST_NAMES)} is taken as it is." if single else sentence


def key_numbers(study: Study, model: str) -> list[KeyNumber]:
    return [
        KeyNumber(
            _opening_capital(metric_title(study, metric), metric) + of_model(study, model),
            study.estimate(metric, model),
            meaning(study, metric),
            _baseline_value(study, metric, model),
        )
        for metric in main_metrics(study, model)[:_MOST_KEY_NUMBERS]
    ]


def _opening_capital(title: str, metric: Metric) -> str:
    """Not for nDCG, or a name of the user's."""
    return capitalised(title) if metric.meaning and title.split()[0].islower() else title


def _baseline_value(study: Study, metric: Metric, model: str) -> str:
    value = without_predictors(study, metric, model)
    return value and f"Without predictors: {value}"
