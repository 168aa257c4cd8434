"""Loads every plot into the registry, and draws one for a user."""

from typing import TYPE_CHECKING

from heldout.report.document import Figure
from heldout.report.plots import confusion, curves, errors, estimates, splits  # noqa: F401
from heldout.report.plots.registry import IS_SHOWN, PLOTS
from heldout.report.plots.style import finish, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["IS_SHOWN", "PLOTS", "drawn"]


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
