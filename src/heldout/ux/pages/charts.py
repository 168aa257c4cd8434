"""The charts that the usability documents share."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from heldout.estimate import Estimate
from heldout.report.document import Figure
from heldout.report.plots.forest import forest, forest_size
from heldout.report.plots.style import COLOURS, label
from heldout.ux.measures import Measured

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 25
_LONGEST_NAME = 30
_WIDTH = 3.5  # in inches, which leaves a phone room for the names


def _opening(sentence: str) -> str:
    """A sentence is known by its first words, where `label` would keep both ends."""
    words = textwrap.shorten(sentence, _LONGEST_NAME, placeholder="…")
    return words if len(words) > _LONGEST_NAME // 2 else sentence


def _size(n_names: int, n_series: int) -> tuple[float, float]:
    return _WIDTH, forest_size(max(2, n_names), n_series)[1]


def intervals(
    caption: str,
    series: Mapping[str, Sequence[Estimate | None]],
    names: Sequence[str],
    axis_label: str,
    bounds: tuple[float, float],
) -> Figure:
    """The axis spans the whole scale, where that has ends, so that a small gap looks small."""

    def draw(ax: "Axes") -> None:
        forest(ax, series, names, axis_label)
        low, high = (
            bound if abs(bound) < float("inf") else end for bound, end in zip(bounds, ax.get_xlim(), strict=True)
        )
        ax.set_xlim(low - (high - low) / 40, high + (high - low) / 40)

    return Figure(caption, draw, _size(len(names), len(series)))


def by_segment(measured: Measured, metric: str, caption: str) -> Figure:
    """The metric's segments, with a colour for each condition."""
    measure, segments = measured.measures[metric], measured.segments(metric)
    if len(segments) > _MOST_LINES:
        segments, caption = segments[:_MOST_LINES], f"{caption} The first {_MOST_LINES} are shown."
    factor = 100 if measure.kind == "rate" else 1

    def scaled(model: str | None, segment: str) -> Estimate | None:
        one = measured.estimates.get((metric, model, segment))
        return one and replace(one, value=one.value * factor, low=one.low * factor, high=one.high * factor)

    series = {str(model): [scaled(model, segment) for segment in segments] for model in measured.models()}
    axis, bounds = (f"{measure.title} (%)", (0, 100)) if factor == 100 else (measure.title, measure.bounds)
    return intervals(caption, series, segments, axis, bounds)


def severities(titles: Sequence[str], estimates: Sequence[Estimate]) -> Figure:
    return intervals("The most severe problems.", {"": estimates}, list(map(_opening, titles)), "Mean severity", (0, 4))


def bars(caption: str, counts: Mapping[str, int], axis_label: str) -> Figure:
    names = list(counts)[:_MOST_LINES]

    def draw(ax: "Axes") -> None:
        ax.bar_label(ax.barh(range(len(names)), [counts[name] for name in names], color=COLOURS[0]), padding=3)
        ax.set_yticks(range(len(names)), [label(_opening(name)) for name in names])
        ax.set(xlabel=axis_label, ylim=(len(names) - 0.4, -0.6), xlim=(0, max(1, *counts.values()) * 1.1))
        ax.locator_params(axis="x", integer=True)
        ax.tick_params(axis="y", length=0)

    return Figure(caption, draw, _size(len(names), 1))
