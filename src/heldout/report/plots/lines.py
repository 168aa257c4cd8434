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
from heldout.metrics.names import named_metric
from heldout.report.counts import class_values
from heldout.report.document import Draw, Figure, cell_text
from heldout.report.plots.registry import PlotRequest
from heldout.report.plots.style import COLOURS, SQUARE, label
from heldout.report.verdict import of_model, without_baseline
from heldout.words import quoted


@dataclass(frozen=True)
class Line:
    """One class of one model."""

    study: Study
    model: str
    position: int
    order: int  # picks the colour
    subject: object  # the model or the class, whichever tells the lines apart

    @property
    def name(self) -> str:
        return label(self.subject)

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

    def name_with(self, request: PlotRequest, abbreviation: str, metric: str) -> str:
        if request.is_beside_tables or math.isnan((estimate := self.estimate(metric)).low):
            return self.name
        return f"{self.name}: {abbreviation} {cell_text(estimate)}"


def chosen_lines(request: PlotRequest, kind: str, hardest_by: str = "roc_auc") -> list[Line]:
    """One class of the best models or, if no class stands out, the hardest classes of the best model."""
    study, task, most = request.study, request.study.task, len(COLOURS)
    if task.classes and not task.is_categorical:
        raise InputError("A curve needs one class a row. Score one tag's columns by themselves.")
    if not task.classes:
        raise InputError(f"The {kind} plot needs classes, but the target was taken as {task.noun}.")
    needed, recall = curves.needed_metric(kind), named_metric("recall")
    if kind == "roc":  # a model that gives only labels is still a point
        able = dict.fromkeys(best_first(study, needed) + best_first(study, recall))
        models = [request.model] if request.model else list(able)
    else:
        models = request.ranked(needed)
    models = without_baseline(study, models)
    position = task.positive if request.position is None else request.position
    if position is not None:
        # A model keeps its colour from plot to plot, while there are enough colours for all.
        baseline_last = sorted(study.models, key=lambda model: model == baseline_model(study))
        order = baseline_last if len(study.models) <= most else models
        return [Line(study, name, position, order.index(name), name) for name in models[:most]]
    best, classes = models[0], task.classes
    metric = named_metric(hardest_by)
    metric = metric if study.gives(best, metric) else recall
    hardest = np.argsort(class_values(study, metric, best), kind="stable")[:most].tolist()
    return [Line(study, best, at, order, classes[at]) for order, at in enumerate(hardest)]


def lines_figure(
    request: PlotRequest, lines: list[Line], draw: Draw, name: str, *notes: str, is_corrected: bool = False
) -> Figure:
    """Its title names the model or the class that all lines share, unless the legend does.

    `is_corrected` says that Harrell's bootstrap corrects this kind of curve.
    """
    study, task, first = request.study, request.study.task, lines[0]
    models, n_classes = {line.model for line in lines}, len({line.position for line in lines})
    if len(models) == 1:
        name += of_model(study, first.model)
    elif len(models) < len(without_baseline(study, study.models_with(named_metric("recall")))):
        name += f" of the {len(models)} best models"
    if n_classes > 1:
        which = "each class" if n_classes == len(task.classes) else f"the {n_classes} hardest classes"
        name += f", {which} against the rest"
    elif len(task.classes) > 2:
        name += f", {quoted(task.classes[first.position])} against the rest"
    if study.resampling.plan.corrects_optimism and is_corrected:
        name += ", corrected for optimism."
    elif study.resampling.plan.bootstrap_rule:
        name += ", from the out-of-bag rows alone."
    else:
        name += ", pooled over the folds." if study.resampling.n_folds > 1 else "."
    by_class = task.positive is None and request.position is None
    title = request.title(first.model) if by_class else class_title(first)
    return Figure(" ".join([name, *notes]), draw, SQUARE, title)


def class_title(line: Line) -> str:
    task = line.study.task
    return "" if line.position == task.positive else f"{task.classes[line.position]} against the rest"
