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
    """Models ranked within each of `n` data sets. Rank 1 is the best."""

    def plot(self, kind: Literal["critical_difference"] = "critical_difference", *, ax: "Axes | None" = None) -> "Axes":
        """Draw the critical-difference diagram, in which a bar joins the models that cannot be told apart."""
        require_choice("plot", kind, ["critical_difference"])
        return drawn(critical_difference(self), ax)

    @property
    def views(self) -> Views:
        return ranking_views(self)
