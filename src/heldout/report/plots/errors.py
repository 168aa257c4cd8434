"""A regression's predictions against the truth, and its residuals."""

import numpy as np

from heldout.analysis import tables
from heldout.arrays import Array
from heldout.report.document import Axes, Figure
from heldout.report.plots.registry import PlotRequest, has_rows, plot
from heldout.report.plots.style import COLOURS, DASHED, SQUARE
from heldout.report.verdict import of_model

_MOST_POINTS = 3000


@plot("predicted", has_rows)
def predicted(request: PlotRequest) -> Figure:
    model = request.best_by("mae")

    def draw(ax: Axes) -> None:
        truth, predictions = tables.one_prediction_a_row(request.study, model)
        _cloud(ax, truth, predictions)
        left, right, bottom, top = ax.axis()
        low, high = min(left, bottom), max(right, top)
        ax.plot([low, high], [low, high], **DASHED)
        ax.set(xlim=(low, high), ylim=(low, high), xlabel="Actual", ylabel="Predicted")

    owner = of_model(request.study, model, ", for")
    caption = f"Predicted against actual{owner}. Perfect predictions lie on the line."
    return Figure(caption, draw, SQUARE, request.title(model))


@plot("residuals", has_rows)
def residuals(request: PlotRequest) -> Figure:
    model = request.best_by("mae")

    def draw(ax: Axes) -> None:
        truth, predictions = tables.one_prediction_a_row(request.study, model)
        _cloud(ax, predictions, truth - predictions)
        ax.axhline(0, **DASHED)
        ax.set(xlabel="Predicted", ylabel="Actual − predicted")

    reading = "A curve means a pattern that the model missed, and a funnel that its errors grow with the value."
    caption = f"Residuals{of_model(request.study, model, ', for')}. {reading}"
    return Figure(caption, draw, SQUARE, request.title(model))


def _cloud(ax: Axes, x: Array, y: Array) -> None:
    """Points or, if they would hide each other, their density, in which one outlier still shows."""
    from matplotlib.colors import LogNorm

    if len(x) <= _MOST_POINTS:
        alpha = float(np.clip(12 / np.sqrt(len(x)), 0.25, 0.8))
        ax.plot(x, y, "o", markersize=3.5, markeredgewidth=0, color=COLOURS[0], alpha=alpha)
        return
    counts, x_edges, y_edges = np.histogram2d(x, y, 100)
    cells = ax.pcolormesh(x_edges, y_edges, counts.T, norm=LogNorm(1), cmap="viridis", rasterized=True)
    ax.figure.colorbar(cells, ax=ax, label="Rows")
