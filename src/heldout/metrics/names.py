"""Finds the metric that a name or a function stands for, and the metrics that a result shows."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import SupportsFloat, TypeAlias, get_args

from heldout.data.output import Output
from heldout.data.resampling import Design
from heldout.data.sample import Sample
from heldout.data.task import TASKS, Task, task_providing
from heldout.errors import InputError, unknown
from heldout.metrics.base import Average, Metric
from heldout.metrics.cost import written_cost
from heldout.metrics.probing import callable_metric
from heldout.metrics.rates_kind import at_prevalence
from heldout.words import quoted

MetricLike: TypeAlias = str | Metric | Callable[..., SupportsFloat]
"""A metric's name, a declared metric, or a function of the truth and the predictions."""
MetricsLike: TypeAlias = MetricLike | Iterable[MetricLike] | Mapping[str, MetricLike]

REGISTRY: dict[str, Metric] = {}
ALIASES: dict[str, str] = {}
FAMILIES: dict[str, Callable[[float], Metric]] = {}
"""Metrics with a number in their names, by a pattern such as "f{}"."""
PRESETS = ("default", "clinical")
"""Names that stand for several metrics."""

_NUMBER = r"(\d+(?:\.\d+)?)"
_FAIRNESS = {
    "demographic_parity": '"selection_rate"',
    "disparate_impact": '"selection_rate", as a ratio',
    "equal_opportunity": '"recall"',
    "equalized_odds": '"recall" and "false_positive_rate"',
    "predictive_parity": '"precision"',
}


def register(metric: Metric, name: str) -> Metric:
    if name in REGISTRY and REGISTRY[name].is_built_in:
        raise InputError(f'There is a built-in metric called "{name}". Give yours another name.')
    REGISTRY[name] = replace(metric, name=name, key=name)
    ALIASES.update(dict.fromkeys(metric.aliases, name))
    return REGISTRY[name]


def named_metric(name: str, task: Task | None = None) -> Metric:
    """Such as "recall", "sensitivity", "f0.5", "f1_macro" or "partial_auc_0.1". A task's own names come first."""
    if task is not None and isinstance(own := task.own_metric(name), Metric):
        return own
    if name in REGISTRY:
        return REGISTRY[name]
    if moved := re.fullmatch(f"(.+)_at_prevalence_{_NUMBER}", name):
        return at_prevalence(named_metric(moved[1], task), float(moved[2]))
    if name.partition("(")[0].strip() == "cost":
        return written_cost(name)
    if name in ALIASES:
        return renamed(ALIASES[name], name)
    for pattern, make in FAMILIES.items():
        if numbered := re.fullmatch(pattern.format(_NUMBER), name):
            return make(float(numbered[1]))
    if f"{name}_{{}}" in FAMILIES or name.endswith("_at_prevalence"):
        example = 0.1 if name.endswith(("benefit", "prevalence")) else 0.9
        raise InputError(f'{quoted(name)} needs a number in its name, as in "{name}_{example}".')
    stem, _, suffix = name.rpartition("_")
    if suffix in get_args(Average):
        return named_metric(stem).averaged(suffix)
    if "@" in name and (task is None or task.unit == Task.unit):
        raise InputError(f"{quoted(name)} is a metric of search, which needs query= (--query), or of measure.")
    if name in PRESETS:
        raise InputError(f"{quoted(name)} stands for several metrics, so it goes only in metrics= (--metrics).")
    if name in _FAIRNESS:
        raise InputError(
            f"{quoted(name)} is a gap between segments in {_FAIRNESS[name]}. Ask for that, with by= (--by)."
        )
    serving = [known for known, metric in REGISTRY.items() if task is None or metric.needs in task.provides]
    aliases = [alias for alias, known in ALIASES.items() if known in serving]
    raise unknown(
        "metric", name, dict.fromkeys([*serving, *aliases, *PRESETS, *(task.usual_metrics({}) if task else ())])
    )


def renamed(key: str, name: str, task: Task | None = None) -> Metric:
    """Pickled metrics name this function."""
    metric = named_metric(key, task)
    return metric if name == metric.name else replace(metric, name=name)


def in_prose(name: str, task: Task | None = None) -> str:
    """`Metric.in_words`, where only the name is at hand."""
    try:
        return named_metric(name, task).in_words
    except InputError:  # the name is the user's
        return name


def find_metric(given: MetricLike, sample: Sample) -> Metric:
    """A plain function is tried on rows like the sample's."""
    if isinstance(metric := _declared(given, sample.task), Metric):
        return in_task(metric, sample.task)
    if not callable(given):
        raise InputError(f"A metric is a name or a function, not {given!r}.")
    return callable_metric(given, sample)


def in_task(metric: Metric, task: Task) -> Metric:
    """A built-in metric that does not serve the task may have a namesake there, as f1 has for tags."""
    is_foreign = metric.is_built_in and metric.needs not in task.provides
    own = task.own_metric(metric.key) if is_foreign else None
    return own if isinstance(own, Metric) else metric


def _declared(given: MetricLike, task: Task | None = None) -> object:
    """heldout's own functions carry their metric."""
    return named_metric(given, task) if isinstance(given, str) else getattr(given, "metric", given)


def listed_metrics(given: MetricsLike) -> list[MetricLike]:
    if isinstance(given, Mapping):
        return list(given.values())
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def find_metrics(given: MetricsLike, sample: Sample) -> list[Metric]:
    metrics = [find_metric(item, sample) for item in listed_metrics(given)]
    if isinstance(given, Mapping):
        metrics = [replace(metric, name=str(name)) for name, metric in zip(given, metrics, strict=True)]
    by_name = {metric.name: metric for metric in metrics}
    if not metrics:
        raise InputError("metrics is empty. Name at least one, or leave it out for the defaults.")
    if len(by_name) < len(set(metrics)):
        raise InputError("Two of the metrics have the same name. Pass a mapping from name to metric.")
    return list(by_name.values())


def led_by(lead: MetricLike | None, given: MetricsLike | None) -> MetricsLike | None:
    """The metrics, with this one first."""
    if lead is None:
        return given
    if isinstance(given, Mapping):
        first = {name: item for name, item in given.items() if lead in (name, item)}
        lead_name = str(getattr(lead, "__name__", getattr(lead, "name", lead)))
        return {**(first or {lead_name: lead}), **given}
    return [lead, *(item for item in listed_metrics(given or []) if item != lead)]


def implied_task(given: MetricsLike | None) -> type[Task] | None:
    """The task that a user's metrics are for, if they agree."""
    try:
        declared = list(map(_declared, listed_metrics([] if given is None else given)))
    except InputError:  # the name may be a task's own
        return None
    needs = {need for item in declared if (need := getattr(item, "needs", None))}
    return task_providing(*needs) if needs and any(needs <= set(task.provides) for task in TASKS.values()) else None


def shown_metrics(
    given: MetricsLike | None, sample: Sample, outputs: Mapping[str, Output], design: Design
) -> tuple[list[Metric], Metric]:
    """The user's, or else those of the task's that some model gives, and the one that leads comparisons."""
    task, first = sample.task, next(iter(outputs))
    if given is None:
        usual = [named_metric(name, task) for name in task.usual_metrics(outputs)]
        shown = [metric for metric in usual if models_with(metric, task, outputs)]
        return shown, default_lead(task, outputs, design)
    if any(map(is_preset, listed := listed_metrics(given))) and not isinstance(given, Mapping):
        given = [
            name
            for item in listed
            for name in (_preset(str(item), task, outputs, design) if is_preset(item) else [item])
        ]
    metrics = find_metrics(given, sample)
    for metric in metrics:
        if not models_with(metric, task, outputs):
            require_metric(metric, task, first, outputs[first])
    return metrics, metrics[0]


def is_preset(given: MetricLike) -> bool:
    return isinstance(given, str) and given in PRESETS and given not in REGISTRY


def _preset(name: str, task: Task, outputs: Mapping[str, Output], design: Design) -> list[str]:
    """Those of its metrics that some model gives, after the one that would lead without it."""
    if not (names := task.usual_metrics(outputs) if name == "default" else task.clinical_metrics):
        raise InputError(f"The preset {quoted(name)} is for classes and for regression, not for {task.noun}.")
    given = [own for own in names if models_with(named_metric(own, task), task, outputs)]
    return [default_lead(task, outputs, design).name, *given]


def require_metric(metric: Metric, task: Task, model: str, output: Output) -> None:
    if need := metric.unmet_need(task, output):
        raise InputError(f"Cannot compute {metric.name} for {quoted(model)}: {need}.")


def default_lead(task: Task, outputs: Mapping[str, Output], design: Design) -> Metric:
    """The first of the task's that the most models give."""
    usual = task.usual_metrics(outputs)
    names = [name for name in task.lead_metrics(design.has_pairs) if name in usual] or list(usual)
    candidates = [named_metric(name, task) for name in names]
    return max(candidates, key=lambda metric: len(models_with(metric, task, outputs)))


def models_with(metric: Metric, task: Task, outputs: Mapping[str, Output]) -> list[str]:
    return [model for model, output in outputs.items() if metric.unmet_need(task, output) is None]
