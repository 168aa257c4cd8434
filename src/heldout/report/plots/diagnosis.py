"""A plot for each part of a diagnosis."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from heldout.analysis.diagnosis.parts import DiagnosisRequest, diagnosed
from heldout.analysis.findings import Diagnosis
from heldout.estimate import Estimate
from heldout.metrics.names import in_prose
from heldout.report.document import Axes, Figure, percent
from heldout.report.plots.estimates import forest_figure
from heldout.report.plots.registry import Plot, PlotRequest, plot
from heldout.report.plots.style import COLOURS, label

MOST_SHOWN = 20
_LONGEST_NAME, _JOINT = 30, re.compile(" (?=and |[−/] )")


class NamedEstimates(NamedTuple):
    """Some named estimates on one axis. `mark` is a value to compare them with."""

    names: list[str]
    estimates: list[Estimate]
    axis: str
    mark: float | None
    caption: str

    def figure(self) -> Figure:
        """A slice's two conditions, or a gap's two segments, take a line each if they are long."""
        names = [name if len(name) <= _LONGEST_NAME else tuple(_JOINT.split(name, maxsplit=1)) for name in self.names]
        return forest_figure(self.caption, {"": self.estimates}, names, self.axis, self.mark)


def gap_lines(diagnosis: Diagnosis, most: int = MOST_SHOWN) -> NamedEstimates:
    gaps = (diagnosis.gaps or [])[:most]
    is_ratio = gaps[0].scale == "ratio"
    names = [f"{gap.a} {'/' if is_ratio else '−'} {gap.b}" for gap in gaps]
    which = "The gaps" if len(gaps) >= diagnosis.n_gaps else f"The {len(gaps)} clearest of {diagnosis.n_gaps:,} gaps"
    caption = f"{which}. Each interval is for its pair alone, without Holm's correction."
    axis = f"{'Ratio of' if is_ratio else 'Difference in'} {in_prose(diagnosis.metric)}"
    return NamedEstimates(names, [gap.difference for gap in gaps], axis, float(is_ratio), caption)


def pooled_lines(diagnosis: Diagnosis, most: int = 2 * MOST_SHOWN) -> NamedEstimates:
    assert diagnosis.pooled is not None
    pooled, segments = diagnosis.pooled, diagnosis.segments
    largest = sorted(segments, key=lambda name: -segments[name].n)[:most]
    names = [name for name in segments if name in largest]
    which = "Each segment" if len(names) == len(segments) else f"The {len(names)} largest segments"
    caption = f"{which}, the typical one (the line), and the range that a new one should lie in."
    estimates = [*map(segments.__getitem__, names), pooled, pooled.prediction]
    return NamedEstimates(
        [*names, "typical segment", "new segment"], estimates, in_prose(diagnosis.metric), pooled.value, caption
    )


def slice_lines(diagnosis: Diagnosis) -> NamedEstimates:
    assert diagnosis.slices is not None
    metric, found, *_ = diagnosis.slices
    caption = "Each slice on the rows that confirmed it, which the search had not seen."
    names, estimates = [each.words for each in found], [each.estimate for each in found]
    outside = "all other rows" if len(found) == 1 else "all but the first slice"
    return NamedEstimates(
        [*names, outside], [*estimates, found[0].rest], in_prose(metric), found[0].rest.value, caption
    )


def importance_lines(diagnosis: Diagnosis, most: int = MOST_SHOWN) -> NamedEstimates:
    every = diagnosis.importance or []
    which = "each feature" if len(every) <= most else f"each of the top {most} of {len(every):,} features"
    caption = f"How much worse {in_prose(diagnosis.metric)} gets on held-out rows when {which} is shuffled."
    names, losses = [each.feature for each in every[:most]], [each.loss for each in every[:most]]
    return NamedEstimates(names, losses, f"Loss in {in_prose(diagnosis.metric)}", 0, caption)


def learning_lines(diagnosis: Diagnosis) -> NamedEstimates:
    assert diagnosis.learning_curve is not None
    points = diagnosis.learning_curve.points
    caption = "The same held-out rows, after fits to growing parts of each training set."
    return NamedEstimates(
        [f"{n:,}" for n, _ in points], [estimate for _, estimate in points], in_prose(diagnosis.metric), None, caption
    )


def slices_figure(diagnosis: Diagnosis) -> Figure:
    if diagnosis.slices and diagnosis.slices.found:
        return slice_lines(diagnosis).figure()

    def draw(ax: Axes) -> None:
        ax.text(0.5, 0.5, "No weak slice was confirmed.", ha="center", va="center", transform=ax.transAxes)
        ax.set_axis_off()

    return Figure("No weak slice was confirmed.", draw, (4.4, 0.5))


def worst_figure(diagnosis: Diagnosis) -> Figure:
    rows = diagnosis.worst or []
    losses = np.array([row["loss"] for row in rows])

    def draw(ax: Axes) -> None:
        longest = 1.1 * losses[np.isfinite(losses)].max(initial=1e-9)  # stands in for an infinite loss
        ax.barh(range(len(rows)), np.minimum(losses, longest), color=COLOURS[0])
        names = [label(row.get("item", row.get("query", f"row {row['row']}"))) for row in rows]
        ax.set_yticks(range(len(rows)), names)
        ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel="Loss")
        ax.tick_params(axis="y", length=0)

    return Figure("The rows with the largest loss.", draw, (4.4, 0.5 + 0.18 * len(rows)))


def learning_figure(diagnosis: Diagnosis) -> Figure:
    assert diagnosis.learning_curve is not None
    points = diagnosis.learning_curve.points

    def draw(ax: Axes) -> None:
        n_train, value, low, high = np.array([(n, each.value, each.low, each.high) for n, each in points]).T
        ax.fill_between(n_train, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
        ax.plot(n_train, value, "o-", color=COLOURS[0], markersize=4.5)
        axis = f"{in_prose(diagnosis.metric)}, with {percent(points[0].estimate.level)} intervals"
        ax.set(xlim=(0, None), xlabel="Training rows", ylabel=label(axis, 45))
        ax.grid(alpha=0.3)

    return Figure(learning_lines(diagnosis).caption, draw, (4.4, 3.0))


FIGURES: dict[str, Callable[[Diagnosis], Figure]] = {
    "gaps": lambda diagnosis: gap_lines(diagnosis).figure(),
    "pooled": lambda diagnosis: pooled_lines(diagnosis).figure(),
    "slices": slices_figure,
    "worst": worst_figure,
    "importance": lambda diagnosis: importance_lines(diagnosis).figure(),
    "learning_curve": learning_figure,
}


def _plot_of(part: str) -> Plot:
    def figure(request: PlotRequest) -> Figure:
        """From the result's own diagnosis, unless another model or metric is asked for."""
        own, metric = request.study.diagnosis, request.metric
        is_asked = own and request.model in (None, own.model) and (metric is None or metric.name == own.metric)
        if own is None or not is_asked or getattr(own, part) is None:
            own = diagnosed(request.study, DiagnosisRequest(metric, request.model, [part]))
        return replace(FIGURES[part](own), title=request.title(own.model))

    return figure


for _name in (*FIGURES, "gap"):
    plot(_name)(_plot_of("gaps" if _name == "gap" else _name))
