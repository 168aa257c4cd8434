"""ROC, precision-recall, calibration, threshold and net benefit plots."""

from dataclasses import replace
from functools import partial

import numpy as np

from heldout.analysis import curves
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.metrics.names import named_metric
from heldout.report.document import Axes, Figure, percent
from heldout.report.plots.lines import Line, chosen_lines, class_title, lines_figure
from heldout.report.plots.registry import PlotRequest, has_rows, plot
from heldout.report.plots.roc_space import ROC_AXES, hull_line, name_points
from heldout.report.plots.style import COLOURS, GREY, legend_below, point_style, reference_line, unit_axes
from heldout.report.verdict import without_baseline

_BY_THRESHOLD = {"recall": "-", "precision": "--", "specificity": "-.", "f1": ":"}
_MOST_BANDS, _MOST_CALIBRATED = 2, 3
_HISTOGRAM_HEIGHT = 0.2  # of the axes


def _has_curve(kind: str, study: Study) -> bool:
    return bool(study.models_with(curves.needed_metric(kind)))


def _has_roc_points(study: Study) -> bool:
    """One point is no plot."""
    labelling = without_baseline(study, study.models_with(named_metric("recall")))
    return study.task.positive is not None and len(labelling) > 1


def _banded(lines: list[Line]) -> list[Line]:
    """More bands would hide each other."""
    return lines if len(lines) <= _MOST_BANDS else lines[:1]


def _shade(ax: Axes, line: Line, x: Array, low: Array, high: Array) -> None:
    ax.fill_between(x, low, high, color=line.colour, alpha=0.15, lw=0)


def _band_note(banded: list[Line], lines: list[Line]) -> list[str]:
    owner = "" if banded == lines else " of the first"
    return [f"Shaded: the pointwise {percent(banded[0].study.level)} band{owner}."] if banded else []


@plot("roc", lambda study: _has_curve("roc", study) or _has_roc_points(study))
def roc(request: PlotRequest) -> Figure:
    lines = chosen_lines(request, "roc")
    ranked = [line for line in lines if line.has_scores]
    banded = [] if request.study.settings.is_published else _banded(ranked)  # the band is heldout's own
    labelled = [line for line in lines if not line.has_scores]

    def draw(ax: Axes) -> None:
        points = [_roc_line(ax, request, line, line in banded) for line in lines]
        if len({line.position for line in lines}) == 1 and len(lines) > 1:
            every = np.hstack(points)
            reference_line(ax, *hull_line(*every[:, np.isfinite(every).all(axis=0)]), "convex hull", "--")
        reference_line(ax, [0, 1], [0, 1], "chance")
        unit_axes(ax, *ROC_AXES)
        if labelled:
            single = np.hstack([point for line, point in zip(lines, points, strict=True) if line in labelled])
            name_points(ax, [line.subject for line in labelled], *single)

    notes = ["Nearer the top left is better.", *_band_note(banded, ranked)]
    notes += ["A model that gives only labels is a point, with its two intervals."] if labelled else []
    return lines_figure(request, lines, draw, "ROC curve" if ranked else "ROC space", *notes)


def _roc_line(ax: Axes, request: PlotRequest, line: Line, has_band: bool) -> Array:
    if not line.has_scores:
        return _roc_point(ax, line)
    columns = line.columns("roc")
    ax.plot(columns["fpr"], columns["tpr"], label=line.name_with(request, "AUC", "roc_auc"), color=line.colour)
    if has_band:
        _shade(ax, line, *curves.roc_band(line.study, line.model, line.position))
    return np.array([columns["fpr"], columns["tpr"]])


def _roc_point(ax: Axes, line: Line) -> Array:
    x, y = line.estimate("false_positive_rate"), line.estimate("recall")
    cross = [x.low, x.high, np.nan, x.value, x.value], [y.value, y.value, np.nan, y.low, y.high]
    ax.plot(*cross, color=line.colour, lw=1)
    ax.plot(x.value, y.value, linestyle="", **point_style(line.order))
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
            name = line.name_with(request, "AP", "average_precision")
            ax.plot(recall, precision, drawstyle="steps-pre", label=name, color=line.colour)
        if len({line.position for line in lines}) == 1:
            reference_line(ax, [0, 1], [precision[-1]] * 2, "chance")
        unit_axes(ax, "Recall", "Precision")

    return lines_figure(request, lines, draw, "Precision against recall")


@plot("calibration", lambda study: _has_curve("calibration", study) and has_rows(study))
def calibration(request: PlotRequest) -> Figure:
    lines = chosen_lines(request, "calibration")[:_MOST_CALIBRATED]
    smooth = [curves.smooth_calibration(line.study, line.model, line.position) for line in lines]
    banded = [line for line in _banded(lines) if np.isfinite(smooth[lines.index(line)]["low"]).any()]

    def draw(ax: Axes) -> None:
        for line, curve in zip(lines, smooth, strict=True):
            if line in banded:
                _shade(ax, line, curve["predicted"], curve["low"], curve["high"])
            marker = "o" if np.ptp(curve["predicted"]) == 0 else ""
            ax.plot(curve["predicted"], curve["observed"], marker=marker, label=line.name, color=line.colour)
        # A rare outcome's predictions fill only a corner of the unit square.
        reach = np.nan_to_num(np.concatenate([curve[name] for curve in smooth for name in ("predicted", "observed")]))
        top = min(1.0, max(1.1 * reach.max(), 1e-4))
        reference_line(ax, [0, top], [0, top], "perfect")
        _risk_histogram(ax, lines[0], top)
        ax.set(xlim=(-0.02 * top, 1.02 * top), xlabel="Predicted probability", ylabel="Observed share")
        ax.set_yticks([tick for tick in ax.get_xticks() if 0 <= tick <= top * 1.001])
        ax.set_ylim(-top * (_HISTOGRAM_HEIGHT + 0.05), 1.02 * top)
        legend_below(ax)

    whose = " of the first" * (len(lines) > 1)
    reading = ["On the dotted line, probabilities mean what they say.", *_band_note(banded, lines)]
    bars = f"Bars: the predictions{whose}, upwards for the class and downwards for the rest, each to its own scale."
    return lines_figure(request, lines, draw, "Calibration", *reading, bars, is_corrected=True)


def _risk_histogram(ax: Axes, line: Line, top: float) -> None:
    """Under the curve's zero, where it hides nothing."""
    bins, half = curves.risk_histogram(line.study, line.model, line.position), top * _HISTOGRAM_HEIGHT / 2
    middle = -half - 0.03 * top
    for name, sign, colour in (("positives", 1, line.colour), ("negatives", -1, GREY)):
        heights = middle + sign * half * bins[name] / max(bins[name].max(), 1e-300)
        ax.stairs(heights, bins["edges"], baseline=middle, fill=True, color=colour, alpha=0.7)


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
    benefits = [line.columns("net_benefit") for line in lines]
    banded = [line for line in _banded(lines) if np.isfinite(benefits[lines.index(line)]["low"]).any()]

    def draw(ax: Axes) -> None:
        for line, columns in zip(lines, benefits, strict=True):
            if line in banded:
                _shade(ax, line, columns["threshold"], columns["low"], columns["high"])
            ax.plot(columns["threshold"], columns["net_benefit"], label=line.name, color=line.colour)
        thresholds, treat_all = columns["threshold"], columns["treat_all"]
        reference_line(ax, thresholds, treat_all, "treat all", "--")
        ax.axhline(0, color=GREY, linewidth=1, label="treat none")
        share = max(treat_all[0] * (1 - thresholds[0]) + thresholds[0], 1e-4)  # of positives
        helps = thresholds[np.any([each["net_benefit"] > share / 50 for each in benefits], axis=0)]
        right = min(1.0, 1.25 * helps.max(initial=max(2 * share, 0.04)))
        ax.set(xlim=(0, right), ylim=(-share / 4, share * 1.2), xlabel="Risk threshold", ylabel="Net benefit")
        legend_below(ax)

    reading = "A model helps at the thresholds where it lies above both grey lines."
    return lines_figure(request, lines, draw, "Decision curve", reading, *_band_note(banded, lines), is_corrected=True)
