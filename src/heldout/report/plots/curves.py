"""ROC, precision-recall, calibration, threshold and net benefit plots."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from heldout.analysis import curves
from heldout.analysis.study import Study
from heldout.metrics.curves import convex_hull
from heldout.metrics.names import REGISTRY
from heldout.report.document import Figure
from heldout.report.plots.lines import Line, Subject, has_rows, lines_caption, lines_title, plot
from heldout.report.plots.style import COLOURS, GREY, legend_below, point_style, reference_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SQUARE = (3.9, 3.7)
_BY_THRESHOLD = {"recall": "-", "precision": "--", "specificity": "-.", "f1": ":"}
_MOST_BANDS, _MOST_CALIBRATED = 2, 3


def _unit_axes(ax: "Axes", x: str, y: str) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x, ylabel=y)
    legend_below(ax)


def _has_curve(kind: str, study: Study) -> bool:
    return bool(study.models_with(curves.needed_metric(kind)))


@plot("roc", lambda study: _has_curve("roc", study) or study.task.positive is not None)
def roc(subject: Subject) -> Figure:
    study = subject.study
    lines = subject.lines("roc", REGISTRY["roc_auc"], with_labels_only=True)
    ranked = [line for line in lines if line.has_scores]
    banded = ranked if len(ranked) <= _MOST_BANDS else ranked[:1]
    has_hull = len({line.position for line in lines}) == 1

    def draw(ax: "Axes") -> None:
        points = [_roc_line(ax, line, line in banded) if line.has_scores else _roc_point(ax, line) for line in lines]
        if has_hull:
            fpr, tpr = np.concatenate(points, axis=1)
            fpr, tpr = fpr[np.isfinite(fpr + tpr)], tpr[np.isfinite(fpr + tpr)]
            corners = convex_hull(fpr, tpr)
            reference_line(ax, [0, *fpr[corners], 1], [0, *tpr[corners], 1], "convex hull", "--")
        reference_line(ax, [0, 1], [0, 1])
        _unit_axes(ax, "False positive rate (1 − specificity)", "True positive rate (recall)")

    owner = "" if banded == ranked else " of the first"
    notes = [f"Shaded: the pointwise {study.settings.level * 100:g}% band{owner}."] if banded else []
    notes += ["A model that gives only labels is one point."] if len(ranked) < len(lines) else []
    return Figure(
        " ".join([lines_caption("ROC curve", subject, lines), *notes]), draw, _SQUARE, lines_title(subject, lines)
    )


def _roc_line(ax: "Axes", line: Line, has_band: bool) -> list[np.ndarray]:
    columns, style = line.columns("roc"), line.style
    ax.plot(columns["fpr"], columns["tpr"], label=line.name_with("AUC", REGISTRY["roc_auc"]), **style)
    if has_band:
        ax.fill_between(*curves.roc_band(line.study, line.model, line.position), color=style["color"], alpha=0.15, lw=0)
    return [columns["fpr"], columns["tpr"]]


def _roc_point(ax: "Axes", line: Line) -> list[np.ndarray]:
    x, y = line.estimate(REGISTRY["false_positive_rate"]), line.estimate(REGISTRY["recall"])
    style = point_style(line.order)
    ax.plot(
        [x.low, x.high, np.nan, x.value, x.value], [y.value, y.value, np.nan, y.low, y.high], color=style["color"], lw=1
    )
    ax.plot(x.value, y.value, linestyle="", label=line.name, **style)
    return [np.array([x.value]), np.array([y.value])]


@plot("pr", partial(_has_curve, "pr"))
def precision_recall(subject: Subject) -> Figure:
    lines = subject.lines("pr", REGISTRY["average_precision"])

    def draw(ax: "Axes") -> None:
        for line in lines:
            columns = line.columns("pr")
            # Steps, as average precision counts them: a straight line between two points cannot be reached.
            recall, precision = np.r_[0, columns["recall"]], np.r_[columns["precision"][:1], columns["precision"]]
            name = line.name_with("AP", REGISTRY["average_precision"])
            ax.plot(recall, precision, drawstyle="steps-pre", label=name, **line.style)
        if len({line.position for line in lines}) == 1:
            reference_line(ax, [0, 1], [precision[-1]] * 2, "chance")
        _unit_axes(ax, "Recall", "Precision")

    return Figure(lines_caption("Precision against recall", subject, lines), draw, _SQUARE, lines_title(subject, lines))


@plot("calibration", lambda study: _has_curve("calibration", study) and has_rows(study))
def calibration(subject: Subject) -> Figure:
    lines = subject.lines("calibration", REGISTRY["roc_auc"])[:_MOST_CALIBRATED]

    def draw(ax: "Axes") -> None:
        for line in lines:
            bins, style = line.columns("calibration"), point_style(line.order)
            ax.vlines(bins["predicted"], bins["low"], bins["high"], color=style["color"], linewidth=1, alpha=0.5)
            ax.plot(bins["predicted"], bins["observed"], markersize=4, linewidth=1, label=line.name, **style)
        reference_line(ax, [0, 1], [0, 1], "perfect")
        _unit_axes(ax, "Predicted probability", "Observed share")

    level = f"{subject.study.settings.level * 100:g}%"
    caption = f"{lines_caption('Calibration', subject, lines)} Ten bins of equal width, with {level} intervals."
    return Figure(caption, draw, _SQUARE, lines_title(subject, lines))


@plot("threshold", partial(_has_curve, "threshold"))
def threshold(subject: Subject) -> Figure:
    line = subject.lines("threshold", REGISTRY["roc_auc"])[0]

    def draw(ax: "Axes") -> None:
        columns = line.columns("threshold")
        for colour, (name, dashes) in zip(COLOURS, _BY_THRESHOLD.items(), strict=False):
            ax.plot(columns["threshold"], columns[name], dashes, drawstyle="steps-post", label=name, color=colour)
        ax.set(ylim=(-0.02, 1.02), xlabel="Threshold: positive from this score up", ylabel="Value")
        legend_below(ax)

    warning = "A threshold picked from this plot will look better here than on new data."
    return Figure(
        f"{lines_caption('Metrics by threshold', subject, [line])} {warning}",
        draw,
        _SQUARE,
        lines_title(subject, [line], names_lines=False),
    )


@plot("net_benefit", partial(_has_curve, "net_benefit"))
def net_benefit(subject: Subject) -> Figure:
    found = subject.lines("net_benefit", REGISTRY["roc_auc"])
    lines = [line for line in found if line.position == found[0].position]

    def draw(ax: "Axes") -> None:
        for line in lines:
            columns = line.columns("net_benefit")
            ax.plot(columns["threshold"], columns["net_benefit"], label=line.name, **line.style)
        reference_line(ax, columns["threshold"], columns["treat_all"], "treat all", "--")
        ax.axhline(0, color=GREY, linewidth=1, label="treat none")
        top = max(columns["treat_all"][0] * 0.99 + 0.01, 0.01)  # the share of positives, which no model can exceed
        ax.set(xlim=(0, 1), ylim=(-top / 4, top * 1.08), xlabel="Risk threshold", ylabel="Net benefit")
        legend_below(ax)

    reading = "A model helps at the thresholds where it lies above both grey lines."
    return Figure(
        f"{lines_caption('Net benefit', subject, lines)} {reading}", draw, _SQUARE, lines_title(subject, lines)
    )
