"""The charts that the usability documents share."""

from collections.abc import Mapping, Sequence

import numpy as np

from heldout.estimate import Estimate
from heldout.report.document import Axes, Figure
from heldout.report.plots.forest import forest, forest_size, n_lines
from heldout.report.plots.style import COLOURS, GREY, label, legend_below, point_style
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.common import shown

_MOST_LINES = 25
_MOST_DOTS = 2000
_WIDTH = 3.5  # in inches, which leaves a phone room for the names
_LINE_OF_TEXT = 0.15  # in inches


def size_for(names: Sequence[str], n_series: int = 1) -> tuple[float, float]:
    """Every name gets the room of the one that wraps most."""
    for_text = 0.5 + len(names) * (max(map(n_lines, names), default=1) + 0.5) * _LINE_OF_TEXT
    return _WIDTH, max(forest_size(max(2, len(names)), n_series)[1], for_text)


def _axis(measure: Measure) -> tuple[str, tuple[float, float]]:
    return measure.shown_title, (0, 100) if measure.kind == "rate" else measure.bounds


def _span(ax: Axes, bounds: tuple[float, float]) -> None:
    """The axis spans the whole scale, where that has ends, so that a small gap looks small."""
    low, high = np.where(np.isfinite(bounds), bounds, ax.get_xlim())
    ax.set_xlim(low - (high - low) / 40, high + (high - low) / 40)


def intervals(
    series: Mapping[str, Sequence[Estimate | None]], names: Sequence[str], axis_label: str, bounds: tuple[float, float]
) -> Figure:
    def draw(ax: Axes) -> None:
        forest(
            ax, {title: estimates[:_MOST_LINES] for title, estimates in series.items()}, names[:_MOST_LINES], axis_label
        )
        _span(ax, bounds)

    return Figure(axis_label, draw, size_for(names[:_MOST_LINES], len(series)), _cut(names))


def _cut(names: Sequence[str]) -> str:
    return f"The first {_MOST_LINES} of {len(names):,}" if len(names) > _MOST_LINES else ""


def by_segment(measured: Measured, metric: str) -> Figure:
    """The metric's segments, with a colour for each condition."""
    measure, segments = measured.measures[metric], measured.segments(metric)
    found = {model: [measured.estimates.get((metric, model, part)) for part in segments] for model in measured.models()}
    series = {str(model): [one and shown(measure, one) for one in estimates] for model, estimates in found.items()}
    return intervals(series, segments, *_axis(measure))


def by_person(measured: Measured, metric: str) -> Figure:
    """A dot for each unit, under the estimate of its condition."""
    measure, models = measured.measures[metric], list(map(str, measured.models()))
    axis_label, bounds = _axis(measure)

    def draw(ax: Axes) -> None:
        rng = np.random.default_rng(0)
        for place, model in enumerate(models):
            values = rng.permutation(measured.values[metric, model])[:_MOST_DOTS] * measure.shown_factor
            found, style = shown(measure, measured.estimates[metric, model, None]), point_style(place)
            ax.plot(values, place + rng.uniform(0.12, 0.36, len(values)), ".", color=style["color"], alpha=0.45)
            ax.hlines(place - 0.1, found.low, found.high, color=style["color"], linewidth=2)
            ax.plot(found.value, place - 0.1, markersize=6, **style)
        ax.set_yticks(range(len(models)), [label(model, 16) if len(models) > 1 else "" for model in models])
        ax.set(ylim=(len(models) - 0.4, -0.5), xlabel=axis_label)
        _span(ax, (0, np.inf) if measure.kind == "time" else bounds)
        ax.grid(axis="x", alpha=0.3)
        ax.tick_params(axis="y", length=0)

    is_sample = any(len(measured.values[metric, model]) > _MOST_DOTS for model in models)
    whom = f"up to {_MOST_DOTS:,} {measured.unit}s, drawn at random" if is_sample else f"each {measured.unit}"
    return Figure(f"{measure.title}: a dot for {whom}.", draw, (_WIDTH - 0.5, 0.6 + 0.55 * len(models)))


def shows_a_spread(measured: Measured, metric: str) -> bool:
    """Two values or fewer, such as yes and no, make no picture."""
    values = [values for (name, _), values in measured.values.items() if name == metric]
    return bool(values) and len(np.unique(np.concatenate(values))) > 2


def measure_plots(measured: Measured, metrics: Sequence[str], suffix: str) -> dict[str, Figure]:
    """Each metric by person and by segment, as far as it has them, and the effect sizes."""
    plots = {}
    for metric in metrics:
        if is_overall := any(name == metric for name, _ in measured.values):
            plots[metric] = by_person(measured, metric)
        if len(measured.segments(metric)) > is_overall:
            plots[metric + suffix * is_overall] = by_segment(measured, metric)
    return plots | _effects(measured)


def _effects(measured: Measured) -> dict[str, Figure]:
    sized = [one for one in measured.comparisons if one.effect and one.segment is None]
    if not sized:
        return {}
    metrics = list(dict.fromkeys(one.metric for one in sized))
    sizes = {(f"{one.a} − {one.b}", one.metric): one.effect_size for one in sized}
    series = {pair: [sizes.get((pair, metric)) for metric in metrics] for pair, _ in sizes}
    axis_label = " or ".join(dict.fromkeys(str(one.effect_name) for one in sized))
    names = [measured.measures[metric].title for metric in metrics]

    def draw(ax: Axes) -> None:
        ax.axvline(0, color=GREY, linewidth=1)
        forest(ax, series, names, axis_label)

    return {
        "effects": Figure("Effect sizes.", draw, size_for(names, len(series)), next(iter(series)) * (len(series) == 1))
    }


def bars(caption: str, counts: Mapping[str, int], axis_label: str) -> Figure:
    names = list(counts)[:_MOST_LINES]

    def draw(ax: Axes) -> None:
        ax.bar_label(ax.barh(range(len(names)), [counts[name] for name in names], color=COLOURS[0]), padding=3)
        ax.set_yticks(range(len(names)), [label(name, 40) for name in names])
        ax.set(xlabel=axis_label, ylim=(len(names) - 0.4, -0.6), xlim=(0, max([1, *counts.values()]) * 1.1))
        ax.locator_params(axis="x", integer=True)
        ax.tick_params(axis="y", length=0)

    return Figure(caption, draw, size_for(names), _cut(list(counts)))


def discovery_curve(caption: str, rate: Estimate, people: int) -> Figure:
    """The share of the problems that studies of each size find, if one person finds `rate` of them."""

    def draw(ax: Axes) -> None:
        sizes = np.arange(max(15, 2 * people) + 1)
        value, low, high = (100 * (1 - (1 - end) ** sizes) for end in (rate.value, rate.low, rate.high))
        ax.fill_between(sizes, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
        ax.plot(sizes, value, color=COLOURS[0])
        ax.set(xlabel="People", ylabel="Problems found (%)", xlim=(0, sizes[-1]), ylim=(0, 101))
        mark_this_study(ax, people)

    return Figure(caption, draw, (_WIDTH, 2.4))


def mark_this_study(ax: Axes, people: int) -> None:
    ax.axvline(people, color=GREY, linestyle=":", label="this study")
    ax.locator_params(axis="x", integer=True)
    legend_below(ax)
