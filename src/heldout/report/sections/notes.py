"""The notes on how the data were read, and on single estimates."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from heldout.analysis.study import Study
from heldout.analysis.tables import per_class
from heldout.metrics.base import Metric
from heldout.report.document import Bullets, Section
from heldout.report.metric_words import metric_title
from heldout.words import counted, joined, listing

IsShown = Callable[[Metric, str], bool]


def notes_section(study: Study, is_shown: IsShown | None = None) -> Section:
    """`is_shown` keeps it to the numbers that a summary has."""
    metrics = [each for each in study.metrics if not is_shown or any(is_shown(each, model) for model in study.models)]
    notes = list(study.provenance.notes)
    if study.task.averages_classes and per_class(metrics):
        notes.append("A macro value is the mean over the classes, which all count alike.")
    notes += _notes_of_estimates(study, metrics, is_shown or (lambda *_: True))
    return Section("Notes", [Bullets(notes)] if notes else [], is_folded=not study.provenance.notes)


def shortcuts_in_words(study: Study) -> list[str]:
    users = defaultdict(list)
    for model, shortcuts in (study.resampling.plan.shortcuts or {}).items():
        for shortcut in shortcuts:
            users[shortcut].append(model)
    used = "; ".join(f"{name} for {listing(models, 3)}" for name, models in users.items())
    return [f"Exact shortcuts saved refitting: {used}."] if used else []


def _notes_of_estimates(study: Study, metrics: Sequence[Metric], is_shown: IsShown) -> Iterator[str]:
    """Each note once for the metrics that have it in the same models."""
    by_note: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for metric in metrics:
        for model in study.models_with(metric):
            if is_shown(metric, model) and (note := (estimate := study.estimate(metric, model)).note):
                note = f"undefined, as {note}" if math.isnan(estimate.value) else note
                by_note[note][metric_title(study, metric)].append(model)
    for note, models_of in by_note.items():
        for models in dict.fromkeys(map(tuple, models_of.values())):
            names = joined(name for name in models_of if tuple(models_of[name]) == models)
            owners = listing(models, 3) if len(models) < 5 else counted(len(models), "model")
            whose = "" if len(models) == len(study.models) else f" of {owners}"
            yield f"{names}{whose}: {note}."
