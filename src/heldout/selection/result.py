"""The Selection: what `select` returns."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from heldout.analysis.checks import leak_checks, warn_of_leaks
from heldout.analysis.result import Evaluation
from heldout.analysis.saving import save_study
from heldout.check import Check
from heldout.errors import require_choice
from heldout.estimate import Estimate
from heldout.inputs import Input, guarding
from heldout.reported import Reported

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from heldout.report.views import Views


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
    model: Any
    _estimate: Estimate
    candidates: Evaluation
    wins: dict[str, int]
    evaluation: Evaluation | None
    metric: str
    method: str
    rule: str

    @property
    def estimate(self) -> Estimate:
        """The winner's score, free of the optimism of having been picked."""
        warn_of_leaks(self.candidates._study)
        return self._estimate

    @property
    def naive(self) -> Estimate:
        """The winner's own score among the candidates, which is optimistic."""
        warn_of_leaks(self.candidates._study)
        return self._naive

    @property
    def _naive(self) -> Estimate:
        study = self.candidates._study
        return study.estimates(study.lead, self.chosen)[0]

    @property
    def checks(self) -> list[Check]:
        """Leaks, which flatter every candidate, and what may mislead in the honest estimates."""
        if self.evaluation is None:
            return self.candidates.checks
        return leak_checks(self.candidates._study) + self.evaluation.checks

    def methods(self) -> str:
        """A methods paragraph for a paper, written from what really ran."""
        from heldout.report.methods import selection_methods

        return selection_methods(self)

    def plot(self, kind: str = "forest", *, ax: "Axes | None" = None) -> "Axes":
        """Draw the honest estimate above the candidates' own. `evaluation.plot` has the other kinds."""
        from heldout.report.plots.kinds import drawn
        from heldout.report.selection import selection_forest

        require_choice("plot", kind, ["forest"])
        return drawn(selection_forest(self), ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the candidates' predictions, with the choice as a note. The fitted model is not in the file."""
        from heldout.report.selection import selection_verdict

        with guarding(self._inputs):
            save_study(self.candidates._study, path, (f"From a selection: {selection_verdict(self)}",))

    def _remember(self, inputs: frozenset[Input]) -> None:
        super()._remember(inputs)
        for part in filter(None, (self.candidates, self.evaluation)):
            part._remember(inputs)

    def _views(self) -> "Views":
        from heldout.report.selection import selection_views

        return selection_views(self)
