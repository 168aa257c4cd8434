"""The Selection: what `select` returns."""

from dataclasses import dataclass
from typing import Any

from heldout.estimate import Estimate
from heldout.evaluation.result import Evaluation


@dataclass(frozen=True, repr=False)
class Selection:
    """The model to use, and what it will really score.

    chosen      the winner's name
    model       the winner, refitted and ready to predict
    estimate    its score, free of the optimism of having been picked
    candidates  every candidate on the same splits
    wins        how often each candidate won, across outer folds or bootstrap resamples
    evaluation  the predictions behind `estimate`, for other metrics and curves; None for method="bbc"
    """

    chosen: str
    model: Any
    estimate: Estimate
    candidates: Evaluation
    wins: dict[str, int]
    evaluation: Evaluation | None
    metric: str
    method: str
    rule: str

    @property
    def naive(self) -> Estimate:
        """The winner's own score among the candidates, which is optimistic."""
        return self.candidates.estimate(self.metric, self.chosen)

    def to_dict(self) -> dict[str, Any]:
        from heldout.report.selection import selection_data

        return selection_data(self)

    def __repr__(self) -> str:
        from heldout.report.selection import selection_document
        from heldout.report.text import as_text

        return as_text(selection_document(self))
