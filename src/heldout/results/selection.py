"""The Selection: what `select` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from heldout.analysis.checks import warn_of_leaks
from heldout.analysis.saving import save_study
from heldout.analysis.selection import SelectionStudy
from heldout.check import Check
from heldout.errors import require_choice
from heldout.estimate import Estimate
from heldout.hints import FilePath
from heldout.inputs import guarding
from heldout.report.methods import selection_methods
from heldout.report.plots.kinds import drawn
from heldout.report.selection import selection_forest, selection_verdict, selection_views
from heldout.report.views import Views
from heldout.results.base import Reported
from heldout.results.evaluation import Evaluation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from sklearn.base import BaseEstimator


@dataclass(frozen=True, repr=False)
class Selection(Reported):
    """The model to use, and what it will really score.

    chosen      the winner's name
    model       the winner, refitted and ready to predict
    candidates  every candidate on the same splits
    wins        how often each candidate won, across outer folds or bootstrap resamples
    evaluation  the predictions behind `estimate`, for other metrics and curves; None for method="bbc"
    """

    chosen: str
    model: "BaseEstimator"
    candidates: Evaluation
    wins: dict[str, int]
    evaluation: Evaluation | None
    metric: str
    method: str
    rule: str
    _study: SelectionStudy

    @property
    def estimate(self) -> Estimate:
        """The winner's score, free of the optimism of having been picked."""
        warn_of_leaks(self._study.candidates)
        return self._study.estimate

    @property
    def naive(self) -> Estimate:
        """The winner's own score among the candidates, which is optimistic."""
        warn_of_leaks(self._study.candidates)
        return self._study.naive

    @property
    def checks(self) -> list[Check]:
        """Leaks, which flatter every candidate, and what may mislead in the honest estimates."""
        return self._study.checks

    def methods(self) -> str:
        """A methods paragraph for a paper, written from what really ran."""
        return selection_methods(self._study)

    def plot(self, kind: Literal["forest"] = "forest", *, ax: "Axes | None" = None) -> "Axes":
        """Draw the honest estimate above the candidates' own. `evaluation.plot` has the other kinds."""
        require_choice("plot", kind, ["forest"])
        return drawn(selection_forest(self._study), ax)

    def save(self, path: FilePath) -> None:
        """Write the candidates' predictions, with the choice as a note. The fitted model is not in the file."""
        with guarding(self._inputs):
            save_study(self._study.candidates, path, (f"From a selection: {selection_verdict(self._study)}",))

    @property
    def views(self) -> Views:
        return selection_views(self._study)


def selection_of(study: SelectionStudy) -> Selection:
    choice, candidates = study.choice, Evaluation(study.candidates)
    honest, metric = None if study.honest is None else Evaluation(study.honest), study.candidates.lead.name
    return Selection(
        choice.chosen, choice.model, candidates, choice.wins, honest, metric, choice.method, choice.rule, study
    )
