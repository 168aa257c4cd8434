"""Measuring predictions that were made elsewhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from heldout import hints
from heldout.analysis.study import Study
from heldout.data.given import Given, ScoreRequest
from heldout.data.matrix import matrix_predictions
from heldout.data.owning import detached
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, stated_task
from heldout.dependence.predictions import with_dependence
from heldout.distributed.patterns import is_partitioned
from heldout.errors import InputError
from heldout.files import as_table
from heldout.hints import Label, PerRow, TableLike
from heldout.inference.in_memory import InMemory
from heldout.inference.settings import Settings, checked_level
from heldout.inputs import guarding
from heldout.metrics.names import MetricsLike, implied_task
from heldout.plans.base import to_seed
from heldout.results.evaluation import Evaluation

if TYPE_CHECKING:
    pass


NEVER_GUESS = object()
"""As the pos_label of `score`: ask for the positive class where the rarer one would be taken."""


@guarding()
def score(
    y_true: PerRow,
    y_pred: PerRow | Mapping[str, PerRow] | None = None,
    *,
    y_score: PerRow | Mapping[str, PerRow] | None = None,
    data: TableLike | None = None,
    classes: Sequence[Label] | None = None,
    folds: PerRow | None = None,
    metrics: MetricsLike | None = None,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    sample_weight: PerRow | None = None,
    count: PerRow | None = None,
    by: PerRow | None = None,
    pos_label: Label | None = None,
    threshold: float | None = None,
    task: hints.TaskName = "auto",
    missing: hints.Missing = "error",
    confidence_level: float = 0.95,
    intervals: hints.IntervalFamily = "auto",
    random_state: hints.Seed = 0,
) -> Evaluation:
    """Measure predictions that were made elsewhere.

    Give `y_pred`, `y_score` or both. With `data`, any per-row argument may be a column name.

    Parameters
    ----------
    y_true : array-like or str
        The truth: labels, numbers or a one-hot matrix.
    y_pred : array-like, str or mapping, optional
        One model's predicted labels or numbers, or a mapping from model name to them. By default, labels follow
        from `y_score` where they can.
    y_score : array-like, str, list of str or mapping, optional
        One model's scores, or a mapping from model name to them: one column for the positive class, or one for
        each class. Scores from 0 to 1, in one column or in several that sum to 1, are probabilities. Other
        scores only rank the rows, and give no log loss, Brier score or calibration.
    data : table or path, optional
        A pandas, Polars or Arrow table, a mapping from name to column, or a file's path. A Dask frame or a
        pattern of files, such as "part-*.csv", is tallied a partition at a time, so it need not fit in memory.
        What needs the single rows, such as `folds`, `time` or `Evaluation.save`, is then refused.
    classes : sequence, optional
        The class of each score column, unless the columns are named after them. By default, unnamed columns
        follow the sorted classes if those are numbers or like no and yes.
    folds : array-like, str or list of str, optional
        The cross-validation fold that each prediction came from, so that intervals allow for refitting. A list
        of columns is one key. By default the rows are one test set of one fitted model.
    metrics : str, callable, sequence or mapping, optional
        The metrics to show: names such as "f1" or "roc_auc" (see `heldout.metrics`), or functions of the truth
        and the predictions. A mapping gives them names of your own. The first leads comparisons. By default the
        usual ones for the task, led by "roc_auc" for scores of two classes, by "balanced_accuracy" for other
        classes and by "rmse" for numbers.
    groups : array-like, str or list of str, optional
        Rows with one value, such as a patient, count as one unit in intervals and tests. A list of columns is
        one key.
    time : array-like, str or list of str, optional
        Each row's time, if errors that are near in time may be alike. Intervals and tests then count ten blocks
        of time as their units. Of a list of columns, the first counts most.
    independent : bool, default False
        True says that rows are independent. Otherwise a column or index that is named as subjects are, and
        whose values recur, groups the rows.
    sample_weight : array-like or str, optional
        How much each row matters. Weights add no rows.
    count : array-like or str, optional
        How many rows each row stands for, as in a table of totals. The result is that of the rows written out.
    by : array-like, str or list of str, optional
        Each row's segment, such as its region. Segments are reported on their own too. Several columns are
        crossed.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or the class
        that the score column is named after, or for plain labels the rarer one. One unnamed score column with
        other labels needs it.
    threshold : float, optional
        The score from which a row is called positive. For probabilities it is 0.5 by default. Another single
        column of scores gives no labels without it.
    task : {"auto", "classification", "binary", "multiclass", "regression"}, default "auto"
        The kind of problem. "auto" takes text, booleans and whole numbers with up to 20 values for classes,
        unless the metrics or predictions say otherwise, and raises an error that asks if it is in doubt.
    missing : {"error", "drop"}, default "error"
        "drop" leaves out, and counts, rows that lack a target, prediction, group or weight. "error" refuses
        them.
    confidence_level : float, default 0.95
        The level of every interval. Tests are judged at 1 minus this.
    intervals : {"auto", "published"}, default "auto"
        "published" allows only intervals and tests that a paper can cite, and gives none where none fits the
        design. They can cover less often than heldout's own.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of bootstrap intervals and permutation tests. None draws a fresh one.

    Returns
    -------
    Evaluation
        The predictions. Print it for a summary, or ask it for estimates, comparisons, plots and reports.

    Raises
    ------
    InputError
        If the data or the options cannot be used, or it is unclear which class a score stands for. The message
        says what to do.

    See Also
    --------
    evaluate : Fit models, and measure them on held-out rows.
    from_confusion : Measure a classifier from its confusion matrix alone.

    Examples
    --------
    >>> import heldout
    >>> heldout.score([1, 1, 0, 0], y_score=[0.9, 0.4, 0.6, 0.1]).estimate("roc_auc").value
    0.75

    Two models on the same rows:

    >>> result = heldout.score([1, 1, 0, 0] * 25, {"new": [1, 1, 0, 0] * 25, "old": [1, 0, 0, 0] * 25})
    >>> result.compare("new", "old", "accuracy").verdict
    'better'

    Columns of a file, by segment:

    >>> result = heldout.score("churned", y_score="score", data="examples/churn_new.csv", by="region")
    >>> print(result.estimate("roc_auc", segment="north"))
    0.969 (95% CI 0.950 to 0.981)
    """
    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    may_guess = pos_label is not NEVER_GUESS
    labelling = Labelling(classes, pos_label if may_guess else None, threshold, may_guess)
    rows = RowOptions(sample_weight, groups, by, time, folds, count)
    kind = stated_task(task) or implied_task(metrics)
    request = ScoreRequest(y_true, y_pred, y_score, rows, labelling, kind, missing)
    if data is not None and is_partitioned(data):
        from heldout.distributed.source import InPartitions

        source = InPartitions(data, request, metrics, settings.seed, independent=independent)
        return Evaluation(Study(source, metrics, settings))
    table = None if data is None else as_table(data)
    if data is not None and table is None:
        raise InputError(f"data must be a table or a file's path, not {type(data).__name__}.")
    given = Given(request, table)
    predictions = detached(given.predictions(), given.arguments.borrowed)
    if not independent:
        names = given.arguments.own_names
        used = [name for argument, name in names.items() if not argument.startswith("by")]
        predictions = with_dependence(predictions, table, used, {"data": data, "y_true": y_true})
    return Evaluation(Study(InMemory(predictions), metrics, settings))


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
