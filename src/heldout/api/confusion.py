"""Measuring classifiers of which only the confusion matrices are known."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.typing import ArrayLike

from heldout import hints
from heldout.analysis.study import Study
from heldout.data.matrix import matrix_predictions
from heldout.hints import Label
from heldout.inference.in_memory import InMemory
from heldout.inference.settings import Settings, checked_level
from heldout.results.evaluation import Evaluation


def from_confusion(
    matrix: ArrayLike | hints.Frame,
    classes: Sequence[Label] | None = None,
    *,
    pos_label: Label | None = None,
    confidence_level: float = 0.95,
    intervals: hints.IntervalFamily = "auto",
) -> Evaluation:
    """Measure a classifier from its confusion matrix alone.

    Parameters
    ----------
    matrix : array-like or pandas.DataFrame
        A square table of counts, with the truth in the rows and the predictions in the columns, unless a
        frame's axes are named otherwise, such as "Prediction" and "Reference". A frame's totals are left out,
        with a note.
    classes : sequence, optional
        The classes in the matrix's order. By default a frame's labels, or else numbers from 0.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or else the
        rarer one.
    confidence_level : float, default 0.95
        The level of every interval.
    intervals : {"auto", "published"}, default "auto"
        "published" allows only intervals and tests that a paper can cite, and gives none where none fits the
        design. They can cover less often than heldout's own.

    Returns
    -------
    Evaluation
        Of one model, named "model", on independent rows. It gives every metric of labels, and none of scores.

    Raises
    ------
    InputError
        If the matrix is not square, holds shares in place of counts, or is an array that seems to hold its
        totals.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.from_confusion([[40, 10], [5, 45]], ["ill", "well"], pos_label="ill")
    >>> print(result.estimate("recall"))
    0.800 (95% CI 0.670 to 0.888)
    """
    settings = Settings(checked_level(confidence_level), intervals=intervals)
    predictions = matrix_predictions(matrix, classes, pos_label)
    return Evaluation(Study(InMemory(predictions), None, settings))
