"""Measuring classifiers of which only the confusion matrices are known."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import get_args

from numpy.typing import ArrayLike

from heldout import hints
from heldout.analysis.study import Study
from heldout.data.matrices import matrix_predictions
from heldout.errors import InputError, require_choice
from heldout.files import ReadOptions
from heldout.hints import FilePath, Label
from heldout.inference.settings import Settings, checked_level
from heldout.inference.unpaired import source_of
from heldout.inputs import guarding
from heldout.metrics.names import MetricsLike
from heldout.plans.base import to_seed
from heldout.results.evaluation import Evaluation


@guarding()
def from_confusion(
    matrix: ArrayLike | hints.Frame | FilePath | Mapping[str, object],
    classes: Sequence[Label] | None = None,
    *,
    pos_label: Label | None = None,
    truth_in: hints.MatrixAxis | None = None,
    metrics: MetricsLike | None = None,
    confidence_level: float = 0.95,
    intervals: hints.IntervalFamily = "auto",
    random_state: hints.Seed = 0,
) -> Evaluation:
    """Measure classifiers from their confusion matrices alone.

    Matrices do not say on which rows two models agree, so their comparisons are unpaired, and their test sets may
    differ. If you have the predictions for the same rows, `score` gives a paired test.

    Parameters
    ----------
    matrix : array-like, pandas.DataFrame, path or mapping
        A square table of counts or the path of a file that holds one, or a mapping from model name to those.
        Labels align the rows, the columns and the models. Labelled totals are left out, with a note.
    classes : sequence, optional
        The classes in the matrix's order. By default its labels, or else numbers from 0.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or else the
        rarer one.
    truth_in : {"rows", "columns"}, optional
        The axis that holds the truth. By default the names of the axes tell, such as "Prediction" and "Reference".
        Without those it is the rows of an array or a frame, as in scikit-learn, and a file needs it.
    metrics : str, callable, sequence or mapping, optional
        The metrics to show, as in `score`. The first leads comparisons. By default the usual ones of labels, led by
        "balanced_accuracy".
    confidence_level : float, default 0.95
        The level of every interval.
    intervals : {"auto", "published"}, default "auto"
        "published" allows only intervals and tests that a paper can cite, and gives none where none fits the
        design. They can cover less often than heldout's own.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of bootstrap intervals. None draws a fresh one.

    Returns
    -------
    Evaluation
        On independent rows. A single matrix is named "model". It gives every metric of labels, and none of scores.
        Its `n` is the size of each matrix or, if those differ, their sum.

    Raises
    ------
    InputError
        If a matrix is not square, holds shares in place of counts, or seems to hold totals without labels, or if
        the matrices' classes differ.

    See Also
    --------
    roc_space : Draw classifiers from their two rates alone.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.from_confusion([[40, 10], [5, 45]], ["ill", "well"], pos_label="ill")
    >>> print(result.estimate("recall"))
    0.800 (95% CI 0.670 to 0.888)

    Two models, on test sets of different sizes:

    >>> result = heldout.from_confusion({"A": [[60, 10], [14, 56]], "B": [[70, 10], [32, 48]]})
    >>> print(result.compare("A", "B", "recall").difference)
    0.200 (95% CI 0.052 to 0.334)
    """
    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    if truth_in is not None:
        require_choice("axis", truth_in, get_args(hints.MatrixAxis))
    given = matrix if isinstance(matrix, Mapping) else {"model": matrix}
    matrices = {str(model): _opened(one) for model, one in given.items()}
    if len(matrices) < max(1, len(given)):
        raise InputError("Give each model a name of its own and a matrix, as in {'A': [[40, 10], [5, 45]]}.")
    return Evaluation(Study(source_of(matrix_predictions(matrices, classes, pos_label, truth_in)), metrics, settings))


def _opened(matrix: object) -> object:
    if not isinstance(matrix, str | os.PathLike):
        return matrix
    from heldout.files.confusion import read_counts  # this imports Polars

    return read_counts(matrix, ReadOptions())
