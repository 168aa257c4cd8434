"""Forest plots of an evaluation, and the critical-difference diagram of a ranking."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from heldout.analysis.leaderboard import leaderboard
from heldout.analysis.ranking import MeanRanks
from heldout.estimate import Estimate
from heldout.hints import Json
from heldout.report.document import Axes, Figure, percent
from heldout.report.plots.forest import Name, forest, forest_size, n_lines
from heldout.report.plots.registry import PlotRequest, plot
from heldout.report.plots.style import COLOURS, DASHED, label

MOST_LINES = 40
_BESIDE_THE_LINE: Json = {"textcoords": "offset points", "annotation_clip": False, "va": "center"}


def forest_figure(
    caption: str, series: Mapping[str, Sequence[Estimate]], names: Sequence[Name], axis: str, mark: float | None = None
) -> Figure:
    """`mark` is a value to draw a line at."""
    level = next(iter(series.values()))[0].level

    def draw(ax: Axes) -> None:
        forest(ax, series, names, f"{axis}, with {percent(level)} intervals")
        if mark is not None:
            ax.axvline(mark, **DASHED)

    height = 2 * max(map(n_lines, names)) - 1
    return Figure(caption, draw, forest_size(len(names), max(len(series), height)))


@plot("forest")
def models_forest(request: PlotRequest) -> Figure:
    study, metric = request.study, request.metric or request.study.lead
    models = request.ranked(metric)
    if len(models) == 1 and request.metric is None:
        scale = metric.best, metric.bounds[1]
        alike = [other for other in study.metrics if (other.best, other.bounds[1]) == scale]
        alike = [other for other in alike if study.gives(models[0], other)]
        estimates = [study.estimate(other, models[0], label=request.position) for other in alike]
        names = [other.in_words for other in alike]
        return forest_figure("The metrics that share a scale.", {"": estimates}, names, "Value")
    names = models[:MOST_LINES]
    estimates = [study.estimate(metric, model, label=request.position) for model in names]
    which = "The models" if names == models else f"The {MOST_LINES} best models"
    caption = f"{which}, best first. Two can differ although their intervals overlap: judge by their difference."
    return forest_figure(caption, {"": estimates}, names, metric.in_words)


@plot("leaderboard")
def leaderboard_figure(request: PlotRequest) -> Figure:
    metric = request.metric or request.study.lead
    request.ranked(metric)  # which refuses a metric that no model gives
    places = leaderboard(request.study, metric)
    shown = places[:MOST_LINES]
    which = "The models" if shown == places else f"The {MOST_LINES} best of {len(places):,} models"
    caption = f"{which}, with the ranks that each may have. These ranges hold for all models at once."
    series, names = {"": [place.estimate for place in shown]}, [place.model for place in shown]
    values = forest_figure(caption, series, names, metric.in_words)

    def draw(ax: Axes) -> None:
        values.draw(ax)
        ranks = ax.secondary_yaxis("right")
        ranks.set_ticks(range(len(shown)), [f"rank {place.rank_range}" for place in shown])
        ranks.tick_params(length=0)

    return replace(values, draw=draw)


def critical_difference(ranking: MeanRanks) -> Figure:
    """After Demšar (2006)."""
    ranks, cliques = ranking.mean_ranks, ranking.cliques
    count, left = len(ranks), (len(ranks) + 1) // 2
    under_bars = 0.7 + 0.45 * len(cliques)

    def draw(ax: Axes) -> None:
        margin = (count - 1) * 0.04
        for order, (model, rank) in enumerate(ranks.items()):
            if order < left:
                depth, edge, side, shift = under_bars + order, 1 - margin, "right", -4
            else:
                depth, edge, side, shift = under_bars + (count - 1 - order), count + margin, "left", 4
            ax.plot([rank, rank, edge], [0, depth, depth], color="black", lw=0.8, clip_on=False)
            name = f"{label(model)} ({rank:.2f})"
            ax.annotate(name, (edge, depth), (shift, 0), ha=side, **_BESIDE_THE_LINE)
        for order, clique in enumerate(cliques, 1):
            ends, heights = [ranks[clique[0]], ranks[clique[-1]]], [0.45 * order] * 2
            ax.plot(ends, heights, color=COLOURS[0], lw=3, solid_capstyle="round", clip_on=False)
        ticks = range(1, count + 1, 1 + count // 16)
        ax.set(xlim=(1, count), ylim=(under_bars + left - 0.5, 0), yticks=[], xticks=ticks)
        ax.set_xlabel(f"Mean rank (critical difference {ranking.critical_difference:.2f})")
        ax.xaxis.set(ticks_position="top", label_position="top")
        ax.spines[["left", "bottom"]].set_visible(False)
        ax.axhline(0, color="black", linewidth=1.5)

    caption = "Critical-difference diagram. The data sets cannot separate models that a bar joins."
    return Figure(caption, draw, (4.2, 0.3 * (under_bars + left)))
