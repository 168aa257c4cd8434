"""Which models and classes a plot of curves shows, and how it names them."""

import math
from dataclasses import dataclass

import numpy as np

from heldout.analysis import curves
from heldout.analysis.comparisons import best_first
from heldout.analysis.standing import baseline_model
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.inference.intervals import point_values
from heldout.metrics.names import named_metric
from heldout.report.document import cell_text
from heldout.report.plots.registry import PlotRequest, of_model, without_baseline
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
    def colour(self) -> str:
        return COLOURS[self.order]

    def columns(self, kind: str) -> dict[str, Array]:
        return curves.curve_columns(self.study, kind, self.model, self.position, thinned=True)

    def estimate(self, metric: str) -> Estimate:
        position = None if self.position == self.study.task.positive else self.position
        return self.study.estimate(named_metric(metric), self.model, label=position)

    def name_with(self, abbreviation: str, metric: str) -> str:
        if math.isnan((estimate := self.estimate(metric)).low):
            return self.name
        return f"{self.name}: {abbreviation} {cell_text(estimate)}"


def chosen_lines(request: PlotRequest, kind: str, hardest_by: str = "roc_auc") -> list[Line]:
    """One class of the best models or, if no class stands out, the hardest classes of the best model."""
    study, task, most = request.study, request.study.task, len(COLOURS)
    if not task.classes:
        raise InputError(f"The {kind} plot needs classes, but the target was taken as {task.noun}.")
    needed = curves.needed_metric(kind)
    if kind == "roc":  # a model that gives only labels is still a point
        able = list(dict.fromkeys(best_first(study, needed) + best_first(study, named_metric("recall"))))
        models = [request.model] if request.model else without_baseline(study, able) or able
    else:
        models = request.models_by(needed)
    position = task.positive if request.position is None else request.position
    if position is not None:
        # A model keeps its colour from plot to plot, while there are enough colours for all.
        baseline_last = sorted(study.models, key=lambda model: model == baseline_model(study))
        order = baseline_last if len(study.models) <= most else models
        return [Line(study, name, position, order.index(name), label(name)) for name in models[:most]]
    best, classes = models[0], task.classes
    metric = named_metric(hardest_by)
    if best not in study.models_with(metric):
        metric = named_metric("recall")
    values = [point_values(study.linearize(metric, best, label=at))[0] for at in range(len(classes))]
    hardest = np.argsort(values, kind="stable")[:most].tolist()
    return [Line(study, best, at, order, label(classes[at])) for order, at in enumerate(hardest)]


def lines_caption(title: str, lines: list[Line]) -> str:
    study, classes = lines[0].study, lines[0].study.task.classes
    models, positions = {line.model for line in lines}, {line.position for line in lines}
    if len(models) == 1:
        title += of_model(study, lines[0].model)
    elif len(models) < len(without_baseline(study, study.models_with(named_metric("recall")))):
        title += f" of the {len(models)} best models"
    if (count := len(positions)) > 1:
        which = "each class" if count == len(classes) else f"the {count} hardest classes"
        title += f", {which} against the rest"
    elif len(classes) > 2:
        title += f", {quoted(classes[lines[0].position])} against the rest"
    return f"{title}{', pooled over the folds' if study.resampling.n_folds > 1 else ''}."


def lines_title(request: PlotRequest, line: Line, *, names_lines: bool = True) -> str:
    """The model or the class that all lines share with this one, unless the legend names it."""
    task = request.study.task
    by_class = task.positive is None and request.position is None
    names = [request.title(line.model)] if by_class or not names_lines else []
    if line.position != task.positive and not (by_class and names_lines):
        names.append(f"{task.classes[line.position]} against the rest")
    return ": ".join(filter(None, names))
