"""What a study's metrics are called and what they mean, and which of them come first."""

import math
from contextlib import suppress

from heldout.analysis.standing import baseline_model
from heldout.analysis.study import Study
from heldout.analysis.tables import per_class
from heldout.errors import NeedsRowsError
from heldout.estimate import formatted
from heldout.inference.intervals import point_values
from heldout.metrics.base import Metric
from heldout.metrics.names import in_prose
from heldout.words import quoted

_MOST_MAIN = 6


def metric_title(study: Study, metric: Metric | str) -> str:
    if isinstance(metric, str):
        own = next((each for each in study.metrics if each.name == metric), None)
        return in_prose(metric, study.task) if own is None else metric_title(study, own)
    return f"macro {metric.in_words}" if study.task.averages_classes and per_class([metric]) else metric.in_words


def meaning(study: Study, metric: Metric) -> str:
    """With the classes' own names, as a reader may not know which one is called positive."""
    task, text = study.task, metric.meaning
    if task.positive is not None and len(task.classes) == 2:
        yes, no = quoted(task.classes[task.positive]), quoted(task.classes[1 - task.positive])
        names = {"real positives": f"{yes} rows", "real negatives": f"{no} rows", "positive calls": f"{yes} calls"}
        names["negative calls"] = f"{no} calls"
    else:
        names = {"real positives": "a class", "real negatives": "other classes", "positive calls": "its calls"}
    return next((text.replace(term, name) for term, name in names.items() if term in text), text)


def main_metrics(study: Study, model: str) -> list[Metric]:
    """The leading one comes first. All that the user asked for are main."""
    named = {metric.name: metric for metric in study.metrics}
    usual = [named[name] for name in study.task.main_metrics if name in named] or study.metrics[:_MOST_MAIN]
    rules = [metric for metric in study.metrics if metric.key == study.resampling.plan.threshold]
    main = dict.fromkeys([study.lead, *(study.metrics if study.has_chosen_metrics else usual), *rules])
    return [metric for metric in main if study.gives(model, metric)]


def without_predictors(study: Study, metric: Metric, model: str) -> str:
    """What a constant answer scores, or else "".

    One class's precision or recall has none, as a constant can make either perfect. Nor has a calibration, as the
    mean is calibrated.
    """
    if not isinstance(metric.best, str) or (metric.needs == "labels" and per_class([metric])):
        return ""
    if study.task.baseline is None or model == (baseline := baseline_model(study)):
        return ""
    with suppress(NeedsRowsError):
        if baseline and study.gives(baseline, metric):
            value = study.estimate(metric, baseline).value
        else:
            rows = study.source.of_model(model)
            value = float(point_values(rows.linearize(metric, None, None, None))[0]) if metric.is_built_in else math.nan
        if math.isfinite(value):
            return formatted(value, max(abs(value), 0.1) if metric.bounds[1] == 1 else None)
    return ""
