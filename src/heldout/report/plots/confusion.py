"""The confusion matrix as a picture."""

import numpy as np

from heldout.arrays import Array
from heldout.hints import Json
from heldout.report.counts import count_remark, row_shares, shown_counts
from heldout.report.document import Axes, Figure
from heldout.report.plots.registry import PlotRequest, plot
from heldout.report.plots.style import label
from heldout.report.verdict import of_model

_MOST_CLASSES_NAMED, _MOST_CLASSES_WITH_ZEROS = 40, 8
_SLANTED: Json = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


@plot("confusion")
def confusion(request: PlotRequest) -> Figure:
    study, model = request.study, request.best_by("accuracy")
    size = len(study.task.classes)

    def draw(ax: Axes) -> None:
        counts = shown_counts(study, model)
        shares = row_shares(counts)
        ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
        ax.set(xlabel="Prediction", ylabel="Truth")
        if size <= _MOST_CLASSES_NAMED:
            names = [label(name, 24) for name in study.task.classes]
            is_crowded = size * max(len(name.encode()) for name in names) > 30 + 2 * size
            ax.set_xticks(range(size), names, **(_SLANTED if is_crowded else {}))
            ax.set_yticks(range(size), names)
            ax.tick_params(length=0, labelsize="medium" if size <= 24 else "x-small")
            _write_counts(ax, counts, shares)

    reading = "The darker a cell, the more of its row it holds."
    caption = f"Confusion matrix{of_model(study, model)}. {reading} {count_remark(study, model)}".rstrip()
    inches = min(7.5, 2.6 + 0.2 * size)
    return Figure(caption, draw, (inches, inches), request.title(model))


def _write_counts(ax: Axes, counts: Array, shares: Array) -> None:
    is_small = len(counts) <= _MOST_CLASSES_WITH_ZEROS
    small = "small" if len(counts) <= 16 else "xx-small"
    size = "medium" if is_small else small
    for row, column in np.argwhere((counts > 0) | is_small).tolist():
        text = _short(float(counts[row, column]), 7 if len(counts) <= 4 else 3)
        colour = "white" if shares[row, column] > 0.55 else "black"
        ax.text(column, row, text, ha="center", va="center", c=colour, size=size, in_layout=False)


def _short(count: float, digits: int) -> str:
    if count < 10 ** (digits - 2):
        return f"{count:.2g}" if count < 1 else f"{count:,.1f}".removesuffix(".0")
    if count < 10**digits:
        return f"{count:,.0f}"
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.0f}M"
