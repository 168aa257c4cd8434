"""Which models and classes a plot shows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from heldout.analysis import curves
from heldout.analysis.comparisons import best_first
from heldout.analysis.standing import baseline_model
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.hints import Json
from heldout.inference.intervals import point_values
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY
from heldout.report.document import Figure
from heldout.report.plots.style import COLOURS, label
from heldout.words import quoted


@dataclass(frozen=True)
class Line:
    """One class of one model."""

    study: Study
    model: str
    position: int
    order: int  # picks the colour
    name: str

    @property
    def has_scores(self) -> bool:
        return self.study.outputs[self.model].scores is not None

    @property
    def style(self) -> Json:
        return {"color": COLOURS[self.order]}

    def columns(self, kind: str) -> dict[str, Array]:
        return curves.curve_columns(self.study, kind, self.model, self.position, thinned=True)

    def estimate(self, metric: Metric) -> Estimate:
        own = None if self.position == self.study.task.positive else self.position
        return self.study.estimate(metric, self.model, label=own)

    def name_with(self, abbreviation: str, metric: Metric) -> str:
        found = self.estimate(metric)
        if math.isnan(found.low):
            return self.name
        return "{}: {} {} ({} to {})".format(self.name, abbreviation, *found.texts())


@dataclass(frozen=True)
class Subject:
    """What was asked for. None leaves the choice to the plot."""

    study: Study
    model: str | None = None
    position: int | None = None
    metric: Metric | None = None

    def models(self, needed: Metric) -> list[str]:
        """Those that have what the metric needs, best first."""
        study = self.study
        able = [self.model] if self.model else best_first(study, needed)
        study.require(needed, (able or study.models)[0])
        return [model for model in able if model != baseline_model(self.study)] or able

    def title(self, model: str) -> str:
        return model if len(self.study.models) > 1 else ""

    def lines(self, kind: str, ordering: Metric, *, with_labels_only: bool = False) -> list[Line]:
        """One class of the best models or, if no class stands out, the hardest classes of the best model."""
        study = self.study
        if not study.task.classes:
            raise InputError(f"The {kind} plot needs classes, but the target was taken as {study.task.noun}.")
        models = self._with_labels_only(kind) if with_labels_only else self.models(curves.needed_metric(kind))
        position = study.task.positive if self.position is None else self.position
        if position is not None:
            # A model keeps its colour from plot to plot, while there are enough colours for all.
            order = [model for model in study.models if model != baseline_model(study)]
            order = [*order, *filter(None, [baseline_model(study)])] if len(study.models) <= len(COLOURS) else models
            return [Line(study, model, position, order.index(model), label(model)) for model in models[: len(COLOURS)]]
        classes = study.task.classes
        metric = ordering if models[0] in study.models_with(ordering) else REGISTRY["recall"]
        values = [point_values(study.linearize(metric, models[0], label=at))[0] for at in range(len(classes))]
        hardest = np.argsort(values, kind="stable")[: len(COLOURS)].tolist()
        return [Line(study, models[0], position, n, label(classes[position])) for n, position in enumerate(hardest)]

    def _with_labels_only(self, kind: str) -> list[str]:
        study, needed = self.study, curves.needed_metric(kind)
        if self.model:
            return [self.model]
        able = list(dict.fromkeys([*best_first(study, needed), *best_first(study, REGISTRY["recall"])]))
        return [model for model in able if model != baseline_model(self.study)] or able


Plot = Callable[[Subject], Figure]
PLOTS: dict[str, Plot] = {}
IS_SHOWN: dict[str, Callable[[Study], object]] = {}


def plot(name: str, shown_if: Callable[[Study], object] = bool) -> Callable[[Plot], Plot]:
    """Registers a plot, for users and tasks to name. A report leaves it out of a study that fails `shown_if`."""
    IS_SHOWN[name] = shown_if
    return lambda function: PLOTS.setdefault(name, function)


def has_rows(study: Study) -> bool:
    return study.source.predictions is not None


def lines_caption(title: str, subject: Subject, lines: list[Line]) -> str:
    study, classes = subject.study, subject.study.task.classes
    models, positions = {line.model for line in lines}, {line.position for line in lines}
    if len(models) == 1:
        title += f" of {quoted(lines[0].model)}" if len(study.models) > 1 else ""
    elif len(models) < sum(model != baseline_model(study) for model in study.models_with(REGISTRY["recall"])):
        title += f" of the {len(models)} best models"
    if len(positions) > 1:
        which = "each class" if len(positions) == len(classes) else f"the {len(positions)} hardest classes"
        title += f", {which} against the rest"
    elif len(classes) > 2:
        title += f", {quoted(classes[lines[0].position])} against the rest"
    return f"{title}{', pooled over the folds' if study.resampling.n_folds > 1 else ''}."


def lines_title(subject: Subject, lines: list[Line], *, names_lines: bool = True) -> str:
    """The model or the class that all lines share, unless the legend names it."""
    study, first = subject.study, lines[0]
    by_class = study.task.positive is None and subject.position is None
    model = subject.title(first.model) if by_class or not names_lines else ""
    has_own_class = first.position != study.task.positive and (not by_class or not names_lines)
    against_rest = f"{study.task.classes[first.position]} against the rest" if has_own_class else ""
    return ": ".join(filter(None, [model, against_rest]))
