"""Loads every plot into the registry, and draws one for a user."""

from heldout.report.document import Axes, Figure
from heldout.report.plots import confusion, curves, diagnosis, errors, estimates, splits  # noqa: F401
from heldout.report.plots.registry import PLOTS
from heldout.report.plots.style import finish, label

__all__ = ["PLOTS", "drawn"]


def drawn(figure: Figure, ax: "Axes | None") -> Axes:
    if ax is None:
        from matplotlib import pyplot

        width, height = figure.size
        ax = pyplot.subplots(figsize=(width + 1.6, height + 1.3), layout="constrained")[1]
    figure.draw(ax)
    if figure.title:
        ax.set_title(label(figure.title, 70), fontsize="medium")
    finish(ax)
    return ax
