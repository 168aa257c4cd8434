"""Which rows each fold trained on and tested."""

import numpy as np

from heldout.analysis.roles import ROLES, row_roles
from heldout.errors import InputError
from heldout.report.document import Axes, Figure
from heldout.report.plots.registry import PlotRequest, plot
from heldout.report.plots.style import COLOURS, legend_below

_MOST_FOLDS, _MOST_ROWS = 20, 400
_COLOURS = ("#a9d3ee", COLOURS[1], "#e8e8e8")


@plot("splits")
def splits(request: PlotRequest) -> Figure:
    study, resampling = request.study, request.study.resampling
    if resampling.fold is None:
        raise InputError("There are no splits to plot, as the predictions came from one fixed test set.")
    sample, shown = study.predictions.sample, min(resampling.n_folds, _MOST_FOLDS)
    order = "as given" if sample.groups is None else "by group"
    order = order if sample.time is None else "in time order"

    def draw(ax: Axes) -> None:
        from matplotlib.colors import ListedColormap

        roles = row_roles(study, shown, _MOST_ROWS)
        extent = (0, len(sample), shown + 0.5, 0.5)
        ax.imshow(roles, ListedColormap(_COLOURS), aspect="auto", interpolation="none", vmin=0, vmax=2, extent=extent)
        ax.hlines(np.arange(1, shown) + 0.5, 0, len(sample), color="white", linewidth=1.5)
        for role in np.unique(roles).tolist():
            ax.fill_between([], [], color=_COLOURS[role], label=ROLES[role])
        ax.set(xlabel=f"Rows, {order}", ylabel="Split", yticks=range(1, shown + 1, 2 if shown > 10 else 1))
        legend_below(ax)

    which = "The rows of each split"
    if shown < resampling.n_folds:
        which = f"The first {shown} of {resampling.n_folds:,} splits"
    sampled = f", on a sample of {_MOST_ROWS} or so rows" if len(sample) > _MOST_ROWS else ""
    return Figure(f"{which}{sampled}.", draw, (6.2, 0.6 + 0.13 * shown))
