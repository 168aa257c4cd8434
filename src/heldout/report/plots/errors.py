"""A regression's predictions against the truth, and its residuals."""

from typing import TYPE_CHECKING

import numpy as np

from heldout.analysis import tables
from heldout.arrays import Array
from heldout.metrics.names import REGISTRY
from heldout.report.document import Figure
from heldout.report.plots.lines import Subject, has_rows, plot
from heldout.report.plots.style import COLOURS, GREY
from heldout.words import quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 3000


@plot("predicted", has_rows)
def predicted(subject: Subject) -> Figure:
    model = subject.models(REGISTRY["mae"])[0]

    def draw(ax: "Axes") -> None:
        truth, predictions = tables.one_prediction_a_row(subject.study, model)
        _cloud(ax, truth, predictions)
        low, high = min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])
        ax.plot([low, high], [low, high], color=GREY, linestyle="--", linewidth=1)
        ax.set(xlim=(low, high), ylim=(low, high), xlabel="Actual", ylabel="Predicted")

    return Figure(
        _caption("Predicted against actual", subject, model, "Perfect predictions lie on the line."),
        draw,
        (3.9, 3.7),
        subject.title(model),
    )


@plot("residuals", has_rows)
def residuals(subject: Subject) -> Figure:
    model = subject.models(REGISTRY["mae"])[0]

    def draw(ax: "Axes") -> None:
        truth, predictions = tables.one_prediction_a_row(subject.study, model)
        _cloud(ax, predictions, truth - predictions)
        ax.axhline(0, color=GREY, linestyle="--", linewidth=1)
        ax.set(xlabel="Predicted", ylabel="Actual − predicted")

    reading = "A curve means a pattern that the model missed, and a funnel that its errors grow with the value."
    return Figure(_caption("Residuals", subject, model, reading), draw, (3.9, 3.7), subject.title(model))


def _caption(title: str, subject: Subject, model: str, reading: str) -> str:
    return f"{title}{f', for {quoted(model)}' if len(subject.study.models) > 1 else ''}. {reading}"


def _cloud(ax: "Axes", x: Array, y: Array) -> None:
    """Points or, if they would hide each other, their density, in which one outlier still shows."""
    from matplotlib.colors import LogNorm

    if len(x) <= _MOST_POINTS:
        alpha = float(np.clip(12 / np.sqrt(len(x)), 0.25, 0.8))
        ax.plot(x, y, "o", markersize=3.5, markeredgewidth=0, color=COLOURS[0], alpha=alpha)
        return
    counts, x_edges, y_edges = np.histogram2d(x, y, 100)
    cells = ax.pcolormesh(x_edges, y_edges, counts.T, norm=LogNorm(1), cmap="viridis", rasterized=True)
    ax.figure.colorbar(cells, ax=ax, label="Rows")
