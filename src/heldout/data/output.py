"""What one model predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, pick
from heldout.hints import Label


@dataclass(frozen=True)
class Output:
    """One value for each entry.

    Attributes
    ----------
    predicted
        Class positions, or numbers.
    scores
        Of the positive class, or a column for each class.
    apparent
        On all rows, from a fit to all rows.
    refitted
        For Harrell's bootstrap: on all rows, from each resample's fit, one resample after another.
    selected
        Each fold chose among candidates, which adds to the uncertainty.
    is_fixed
        One model gave it in every fold, as it was fitted beforehand.
    is_constant
        It is known to be the same for every entry.
    log_odds
        From logits: those of the positive class, or else of the true one. Probabilities round to 0 and 1.
    runs
        The names of the training runs, if there are several. Each has an entry for every row, one run after another.
    """

    predicted: Array | None = None
    scores: Array | None = None
    are_probabilities: bool = False
    apparent: "Output | None" = None
    selected: bool = False
    is_constant: bool = False
    log_odds: Array | None = None
    runs: tuple[Label, ...] = ()
    is_fixed: bool = False
    refitted: "Output | None" = None

    def __getitem__(self, entries: Array | slice | None) -> "Output":
        predicted, scores = pick(self.predicted, entries), pick(self.scores, entries)
        return Output(predicted, scores, self.are_probabilities, log_odds=pick(self.log_odds, entries))


def concatenated(outputs: Sequence[Output]) -> Output:
    """Several folds' outputs in one. Scores are kept only if every fold gave them, and of one kind."""
    if len(outputs) == 1:
        return outputs[0][None]
    predicted = np.concatenate([output.predicted for output in outputs])
    scores = [output.scores for output in outputs if output.scores is not None]
    if len(scores) < len(outputs):
        return Output(predicted)
    are_probabilities = all(output.are_probabilities for output in outputs)
    return Output(predicted, np.concatenate(scores), are_probabilities)
