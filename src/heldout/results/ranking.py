"""The Ranking: what `rank` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from heldout.analysis.ranking import MeanRanks
from heldout.errors import require_choice
from heldout.report.plots.estimates import critical_difference
from heldout.report.plots.kinds import drawn
from heldout.report.ranking import ranking_views
from heldout.report.views import Views
from heldout.results.base import Reported

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Ranking(MeanRanks, Reported):
    """Models ranked within each of `n` data sets. Rank 1 is the best.

    `rank` returns it: do not construct one. Print it for a summary.

    Attributes
    ----------
    models : list of str
        The models' names, in the order of the columns.
    n : int
        The number of data sets.
    level : float
        The confidence level, such as 0.95.
    other_columns : tuple of str
        The columns that were not taken for models, such as those that name or number the rows.
    mean_ranks : dict of str to float
        Each model's mean rank, best first.
    best : str
        The model with the lowest mean rank.
    statistic : float
        Friedman's chi-square, corrected for ties.
    p_value : float
        Friedman's p-value, for the hypothesis that all models rank alike.
    critical_difference : float
        Nemenyi's gap between mean ranks, from which two models differ.
    comparisons : list of Comparison
        Every pair of models.
    cliques : list of list of str
        The longest runs of models that cannot be told apart.

    Notes
    -----
    `test` and `views` are heldout's own, and are not stable: they may change in any release.

    Examples
    --------
    >>> import heldout
    >>> scores = {"a": [0.9, 0.8, 0.7, 0.9], "b": [0.8, 0.7, 0.6, 0.7], "c": [0.7, 0.6, 0.5, 0.6]}
    >>> ranking = heldout.rank(scores)
    >>> ranking.mean_ranks
    {'a': 1.0, 'b': 2.0, 'c': 3.0}
    >>> round(ranking.p_value, 3), round(ranking.critical_difference, 2)
    (0.018, 1.66)
    >>> ranking.cliques
    [['a', 'b'], ['b', 'c']]
    """

    def plot(self, kind: Literal["critical_difference"] = "critical_difference", *, ax: "Axes | None" = None) -> "Axes":
        """Draw the critical-difference diagram, in which a bar joins the models that cannot be told apart.

        Parameters
        ----------
        kind : {"critical_difference"}, default "critical_difference"
            What to draw. There is only this kind.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. Their `figure` can be saved.

        Examples
        --------
        >>> import heldout
        >>> scores = {"a": [0.9, 0.8, 0.7, 0.9], "b": [0.8, 0.7, 0.6, 0.7], "c": [0.7, 0.6, 0.5, 0.6]}
        >>> ranking = heldout.rank(scores)
        >>> ranking.plot().figure.savefig("ranks.png")
        """
        require_choice("plot", kind, ["critical_difference"])
        return drawn(critical_difference(self), ax)

    @property
    def views(self) -> Views:
        return ranking_views(self)
