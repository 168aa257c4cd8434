"""Forest plots of an evaluation, and the critical-difference diagram of a ranking."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from heldout.analysis.comparisons import best_first
from heldout.analysis.ranking import MeanRanks
from heldout.estimate import Comparison, Estimate
from heldout.hints import Json
from heldout.report.document import Figure
from heldout.report.plots.forest import forest, forest_size
from heldout.report.plots.lines import Subject, plot
from heldout.report.plots.style import COLOURS, GREY, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LINES = 40


def forest_figure(
    caption: str, series: Mapping[str, Sequence[Estimate]], names: Sequence[str], axis: str, mark: float | None = None
) -> Figure:
    """`mark` is a value to draw a line at."""
    level = next(iter(series.values()))[0].level

    def draw(ax: "Axes") -> None:
        forest(ax, series, names, f"{axis}, with {level * 100:g}% intervals")
        if mark is not None:
            ax.axvline(mark, color=GREY, linestyle="--", linewidth=1)

    return Figure(caption, draw, forest_size(len(names), len(series)))


@plot("forest")
def models_forest(subject: Subject) -> Figure:
    study = subject.study
    metric = subject.metric or study.lead
    models = [subject.model] if subject.model else best_first(study, metric)
    study.require(metric, (models or study.models)[0])
    if len(models) == 1 and subject.metric is None:
        able = [one for one in study.metrics if models[0] in study.models_with(one)]
        alike = [one for one in able if one.best == metric.best and one.bounds[1] == metric.bounds[1]]
        found = [study.estimate(one, models[0], label=subject.position) for one in alike]
        return forest_figure("The metrics that share a scale.", {"": found}, [one.name for one in alike], "Value")
    found = [study.estimate(metric, model, label=subject.position) for model in models[:MOST_LINES]]
    which = "The models" if len(models) <= MOST_LINES else f"The {MOST_LINES} best models"
    caption = f"{which}, best first. Two can differ although their intervals overlap: judge by their difference."
    return forest_figure(caption, {"": found}, models[:MOST_LINES], metric.name)


def differences_forest(comparisons: Sequence[Comparison]) -> Figure:
    shown = comparisons[:MOST_LINES]
    names = [f"{one.a} − {one.b}" for one in shown]
    caption = "The differences. Each interval is for its pair alone, without Holm's correction."
    return forest_figure(caption, {"": [one.difference for one in shown]}, names, f"Difference in {shown[0].metric}", 0)


def critical_difference(ranking: MeanRanks) -> Figure:
    """After Demšar (2006)."""
    ranks, cliques = ranking.mean_ranks, ranking.cliques
    count, left = len(ranks), (len(ranks) + 1) // 2
    under_bars = 0.7 + 0.45 * len(cliques)

    def draw(ax: "Axes") -> None:
        margin = (count - 1) * 0.04
        for order, (model, rank) in enumerate(ranks.items()):
            is_left = order < left
            depth, edge = (
                under_bars + (order if is_left else count - 1 - order),
                1 - margin if is_left else count + margin,
            )
            ax.plot([rank, rank, edge], [0, depth, depth], color="black", linewidth=0.8, clip_on=False)
            place: Json = {
                "xytext": (-4 if is_left else 4, 0),
                "textcoords": "offset points",
                "annotation_clip": False,
            }
            ax.annotate(
                f"{label(model)} ({rank:.2f})", (edge, depth), ha="right" if is_left else "left", va="center", **place
            )
        for order, clique in enumerate(cliques):
            ends = [ranks[clique[0]], ranks[clique[-1]]]
            ax.plot(
                ends, [0.45 * (order + 1)] * 2, color=COLOURS[0], linewidth=3, solid_capstyle="round", clip_on=False
            )
        ax.set(
            xlim=(1, count), ylim=(under_bars + left - 0.5, 0), yticks=[], xticks=range(1, count + 1, 1 + count // 16)
        )
        ax.set_xlabel(f"Mean rank (critical difference {ranking.critical_difference:.2f})")
        ax.xaxis.set(ticks_position="top", label_position="top")
        ax.spines[["left", "bottom"]].set_visible(False)
        ax.axhline(0, color="black", linewidth=1.5)

    caption = "Critical-difference diagram. Models that a bar joins cannot be told apart."
    return Figure(caption, draw, (4.2, 0.3 * (under_bars + left)))
