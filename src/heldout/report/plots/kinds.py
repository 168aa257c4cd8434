"""The plots by name, and drawing one for a user."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from heldout.report.document import Figure
from heldout.report.plots import confusion, curves, errors, estimates, splits
from heldout.report.plots.lines import Subject
from heldout.report.plots.style import finish, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOTS: dict[str, Callable[[Subject], Figure]] = {
    "confusion": confusion.confusion,
    "roc": curves.roc,
    "pr": curves.precision_recall,
    "calibration": curves.calibration,
    "threshold": curves.threshold,
    "net_benefit": curves.net_benefit,
    "predicted": errors.predicted,
    "residuals": errors.residuals,
    "forest": estimates.models_forest,
    "splits": splits.splits,
}


def drawn(figure: Figure, ax: "Axes | None") -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        width, height = figure.size
        ax = pyplot.subplots(figsize=(width + 1.6, height + 1.3), layout="constrained")[1]
    figure.draw(ax)
    if figure.title:
        ax.set_title(label(figure.title, 70), fontsize="medium")
    finish(ax)
    return ax
