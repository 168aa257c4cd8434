"""Measuring predictions that were made elsewhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from heldout import hints
from heldout.api.given import Data, evaluation_of
from heldout.data.given import ScoreRequest
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, stated_task
from heldout.errors import InputError
from heldout.hints import Label, PerRow
from heldout.inference.settings import Settings, checked_level
from heldout.inputs import guarding
from heldout.metrics.names import MetricsLike, implied_task
from heldout.plans.base import to_seed
from heldout.results.evaluation import Evaluation

NEVER_GUESS = object()
"""As the pos_label of `score`: ask for the positive class where the rarer one would be taken."""


@guarding()
def score(
    y_true: PerRow,
    y_pred: PerRow | Mapping[str, PerRow] | None = None,
    *,
    y_score: PerRow | Mapping[str, PerRow] | None = None,
    data: Data | None = None,
    model: PerRow | None = None,
    item: PerRow | None = None,
    run: PerRow | None = None,
    query: PerRow | None = None,
    logits: bool = False,
    ignore: Label | None = None,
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
        The truth: labels, numbers or a one-hot matrix. With several tags a row, a matrix of 0 and 1 or lists of tags.
        With `query`, each document's grade. Labels may come as sequences of tokens, each of which is then a group.
    y_pred : array-like, str or mapping, optional
        One model's predicted labels or numbers, or a mapping from model name to them. By default, labels follow
        from `y_score` where they can.
    y_score : array-like, str, list of str or mapping, optional
        One model's scores, or a mapping from model name to them: one column for the positive class, or one for
        each class. Scores from 0 to 1, in one column or in several that sum to 1, are probabilities. Other
        scores only rank the rows, and give no log loss, Brier score or calibration.
    data : table, path, list or mapping, optional
        A pandas, Polars or Arrow table, a mapping from name to column, or a file's path. A Dask frame or a
        pattern of files, such as "part-*.csv", is tallied a partition at a time, so it need not fit in memory.
        What needs the single rows, such as `folds`, `time` or `Evaluation.save`, is then refused. A list of paths,
        or a mapping from name to table or path, has one for each model, and needs `item`.
    model : array-like, str or list of str, optional
        Each row's model, in a long table. It needs `item`.
    item : array-like, str or list of str, optional
        What each row is a prediction for, which pairs the rows of models and runs. An item's repeated samples count
        once together. With `query`, the document's id, by which ties are ordered as in trec_eval.
    run : array-like, str or list of str, optional
        Each row's training run or seed. A metric is then the mean over a model's runs, and intervals and tests allow
        for how they differ. It needs `item`.
    query : array-like, str or list of str, optional
        The query that each row's document was ranked for, which makes the task search. A grade above 0 is relevant.
        A document with an empty score was not found.
    logits : bool, default False
        True says that `y_score` holds logits. A softmax turns them into probabilities, or a sigmoid if there is one
        column or a row has several tags.
    ignore : int or str, optional
        A true label that marks padding, such as -100. Those rows are left out, and counted.
    classes : sequence, optional
        The class of each score column, unless the columns are named after them. By default, unnamed columns
        follow the sorted classes if those are numbers or like no and yes. For the weighted kappas, all the
        grades from the lowest to the highest, unless the truth is an ordered categorical.
    folds : array-like, str or list of str, optional
        The cross-validation fold that each prediction came from, so that intervals allow for refitting. A list
        of columns is one key. By default the rows are one test set of one fitted model.
    metrics : str, callable, sequence or mapping, optional
        The metrics to show: names such as "f1" or "roc_auc" (see `heldout.metrics`), or functions of the truth
        and the predictions. A mapping gives them names of your own. The first leads comparisons. By default the
        usual ones for the task, led by "roc_auc" for scores of two classes, by "balanced_accuracy" for other
        classes and by "rmse" for numbers. "clinical" stands for those that a TRIPOD paper reports.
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
        crossed, and a column of many numbers is cut into quartiles.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or the class
        that the score column is named after, or for plain labels the rarer one. One unnamed score column with
        other labels needs it.
    threshold : float, optional
        The score from which a row is called positive. For probabilities it is 0.5 by default. Another single
        column of scores gives no labels without it.
    task : {"auto", "classification", "binary", "multiclass", "regression", "multilabel", "search"}, default "auto"
        The kind of problem. "auto" takes text, booleans and whole numbers with up to 20 values for classes,
        unless the metrics or predictions say otherwise, and raises an error that asks if it is in doubt.
    missing : {"error", "drop"}, default "error"
        "drop" leaves out, and counts, rows that lack a target, prediction, group or weight, and for all models the
        items that any lacks. "error" refuses them.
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
    measure : Measure values that are already scored.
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
    labelling = Labelling(classes, pos_label if may_guess else None, threshold, may_guess, logits, ignore)
    rows = RowOptions(sample_weight, groups, by, time, folds, count, model, item, run, query)
    if y_true is None:
        raise InputError("y_true is None. Pass the true values, or the name of their column.")
    stated = stated_task(task)
    if query is not None and stated is not None and "ranks" not in stated.provides:
        raise InputError(
            f'query= (--query) is for search, but the task is "{task}". For rows that belong together, pass groups=.'
        )
    kind = stated or implied_task(metrics)
    request = ScoreRequest(y_true, y_pred, y_score, rows, labelling, kind, missing, stated is not None)
    return evaluation_of(request, data, metrics, settings, independent=independent)
