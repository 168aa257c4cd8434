"""ROC, precision-recall, calibration, threshold and net benefit plots."""

from dataclasses import replace
from functools import partial

import numpy as np

from heldout.analysis import curves
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.metrics.curves import convex_hull
from heldout.report.document import Axes, Figure, percent
from heldout.report.plots.lines import Line, chosen_lines, class_title, lines_figure
from heldout.report.plots.registry import PlotRequest, has_rows, plot
from heldout.report.plots.style import COLOURS, GREY, legend_below, point_style, reference_line

_BY_THRESHOLD = {"recall": "-", "precision": "--", "specificity": "-.", "f1": ":"}
_MOST_BANDS, _MOST_CALIBRATED = 2, 3


def _unit_axes(ax: Axes, x: str, y: str) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x, ylabel=y)
    legend_below(ax)


def _has_curve(kind: str, study: Study) -> bool:
    return bool(study.models_with(curves.needed_metric(kind)))


@plot("roc", lambda study: _has_curve("roc", study) or study.task.positive is not None)
def roc(request: PlotRequest) -> Figure:
    lines = chosen_lines(request, "roc")
    ranked = [line for line in lines if line.has_scores]
    banded = ranked if len(ranked) <= _MOST_BANDS else ranked[:1]
    if request.study.settings.is_published:  # the band is heldout's own
        banded = []

    def draw(ax: Axes) -> None:
        points = np.hstack([_roc_line(ax, line, line in banded) for line in lines])
        if len({line.position for line in lines}) == 1:
            fpr, tpr = points[:, np.isfinite(points).all(axis=0)]
            corners = convex_hull(fpr, tpr)
            reference_line(ax, [0, *fpr[corners], 1], [0, *tpr[corners], 1], "convex hull", "--")
        reference_line(ax, [0, 1], [0, 1])
        _unit_axes(ax, "False positive rate (1 − specificity)", "True positive rate (recall)")

    owner = "" if banded == ranked else " of the first"
    level = percent(request.study.settings.level)
    notes = [f"Shaded: the pointwise {level} band{owner}."] if banded else []
    notes += ["A model that gives only labels is one point."] if len(ranked) < len(lines) else []
    return lines_figure(request, lines, draw, "ROC curve", *notes)


def _roc_line(ax: Axes, line: Line, has_band: bool) -> Array:
    if not line.has_scores:
        return _roc_point(ax, line)
    columns, colour = line.columns("roc"), line.colour
    ax.plot(columns["fpr"], columns["tpr"], label=line.name_with("AUC", "roc_auc"), color=colour)
    if has_band:
        band = curves.roc_band(line.study, line.model, line.position)
        ax.fill_between(*band, color=colour, alpha=0.15, lw=0)
    return np.array([columns["fpr"], columns["tpr"]])


def _roc_point(ax: Axes, line: Line) -> Array:
    x, y = line.estimate("false_positive_rate"), line.estimate("recall")
    cross = [x.low, x.high, np.nan, x.value, x.value], [y.value, y.value, np.nan, y.low, y.high]
    ax.plot(*cross, color=line.colour, lw=1)
    ax.plot(x.value, y.value, linestyle="", label=line.name, **point_style(line.order))
    return np.array([[x.value], [y.value]])


@plot("pr", partial(_has_curve, "pr"))
def precision_recall(request: PlotRequest) -> Figure:
    lines = chosen_lines(request, "pr", hardest_by="average_precision")

    def draw(ax: Axes) -> None:
        for line in lines:
            columns = line.columns("pr")
            # Steps, as in average precision: a straight line between points cannot be reached.
            recall = np.r_[0, columns["recall"]]
            precision = np.r_[columns["precision"][:1], columns["precision"]]
            name = line.name_with("AP", "average_precision")
            ax.plot(recall, precision, drawstyle="steps-pre", label=name, color=line.colour)
        if len({line.position for line in lines}) == 1:
            reference_line(ax, [0, 1], [precision[-1]] * 2, "chance")
        _unit_axes(ax, "Recall", "Precision")

    return lines_figure(request, lines, draw, "Precision against recall")


@plot("calibration", lambda study: _has_curve("calibration", study) and has_rows(study))
def calibration(request: PlotRequest) -> Figure:
    lines = chosen_lines(request, "calibration")[:_MOST_CALIBRATED]

    def draw(ax: Axes) -> None:
        for line in lines:
            bins, style = line.columns("calibration"), point_style(line.order)
            ax.vlines(bins["predicted"], bins["low"], bins["high"], line.colour, lw=1, alpha=0.5)
            ax.plot(bins["predicted"], bins["observed"], ms=4, lw=1, label=line.name, **style)
        reference_line(ax, [0, 1], [0, 1], "perfect")
        _unit_axes(ax, "Predicted probability", "Observed share")

    reading = f"Ten bins of equal width, with {percent(request.study.settings.level)} intervals."
    return lines_figure(request, lines, draw, "Calibration", reading)


@plot("threshold", partial(_has_curve, "threshold"))
def threshold(request: PlotRequest) -> Figure:
    line = chosen_lines(request, "threshold")[0]

    def draw(ax: Axes) -> None:
        columns = line.columns("threshold")
        for colour, (name, dashes) in zip(COLOURS, _BY_THRESHOLD.items(), strict=False):
            ax.step(columns["threshold"], columns[name], dashes, where="post", label=name, color=colour)
        ax.set(ylim=(-0.02, 1.02), xlabel="Threshold: positive from this score up", ylabel="Value")
        legend_below(ax)

    warning = "A threshold picked from this plot will look better here than on new data."
    figure = lines_figure(request, [line], draw, "Metrics by threshold", warning)
    names = request.title(line.model), class_title(line)  # the legend names neither
    return replace(figure, title=": ".join(filter(None, names)))


@plot("net_benefit", partial(_has_curve, "net_benefit"))
def net_benefit(request: PlotRequest) -> Figure:
    every = chosen_lines(request, "net_benefit")
    lines = [line for line in every if line.position == every[0].position]

    def draw(ax: Axes) -> None:
        for line in lines:
            columns = line.columns("net_benefit")
            ax.plot(columns["threshold"], columns["net_benefit"], label=line.name, color=line.colour)
        reference_line(ax, columns["threshold"], columns["treat_all"], "treat all", "--")
        ax.axhline(0, color=GREY, linewidth=1, label="treat none")
        top = max(columns["treat_all"][0] * 0.99 + 0.01, 0.01)  # the share of positives
        ax.set(xlim=(0, 1), ylim=(-top / 4, top * 1.08), xlabel="Risk threshold", ylabel="Net benefit")
        legend_below(ax)

    reading = "A model helps at the thresholds where it lies above both grey lines."
    return lines_figure(request, lines, draw, "Net benefit", reading)
