"""Estimates with their intervals, one line each."""

from collections.abc import Mapping, Sequence

import numpy as np

from heldout.estimate import Estimate
from heldout.report.document import Axes
from heldout.report.plots.style import label, legend_below, point_style

Name = str | tuple[str, ...]
"""Or its lines."""
_LONGEST_LINE = 40


def forest_size(n_names: int, n_series: int) -> tuple[float, float]:
    return 4.4, 0.5 + n_names * (0.16 + 0.12 * n_series)


def forest(ax: Axes, series: Mapping[str, Sequence[Estimate | None]], names: Sequence[Name], axis_label: str) -> None:
    """Each series has one estimate for each name. Several series get colours and a legend."""
    step = 0.7 / len(series)
    for position, (title, estimates) in enumerate(series.items()):
        ends = [(e.value, e.low, e.high) if e else (np.nan,) * 3 for e in estimates]
        value, low, high = np.array(ends).T
        place = np.arange(len(names)) + (position - (len(series) - 1) / 2) * step
        name, style = label(title) if len(series) > 1 else None, point_style(position)
        ax.hlines(place, low, high, color=style["color"], linewidth=1.5)
        ax.plot(value, place, linestyle="", markersize=4.5, label=name, **style)
    ax.set_yticks(range(len(names)), [_tick(name) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_xlabel(label(axis_label, 70))
    ax.locator_params(axis="x", nbins=5)
    ax.grid(axis="x", alpha=0.3)
    ax.tick_params(axis="y", length=0)
    legend_below(ax)


def n_lines(name: Name) -> int:
    return _tick(name).count("\n") + 1


def _tick(name: Name) -> str:
    return "\n".join(label(line, _LONGEST_LINE) for line in ([name] if isinstance(name, str) else name))
