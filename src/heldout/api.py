"""The functions that users call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, get_args

from numpy.typing import ArrayLike

from heldout import hints
from heldout.analysis.ranking import rank_table
from heldout.analysis.saving import load_study
from heldout.analysis.selection import SelectionStudy
from heldout.analysis.study import Study
from heldout.data.frames import to_frame
from heldout.data.given import Given, ScoreRequest
from heldout.data.matrix import matrix_predictions
from heldout.data.owning import detached
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, stated_task
from heldout.dependence.predictions import with_dependence
from heldout.distributed.patterns import is_partitioned
from heldout.errors import InputError, require_choice
from heldout.files import ReadOptions, as_table, open_table
from heldout.hints import FilePath, Label, PerRow, TableLike
from heldout.inference.in_memory import InMemory
from heldout.inference.settings import Settings, checked_level
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike, MetricsLike, implied_task, led_by
from heldout.plans.base import given_units, to_seed
from heldout.plans.choice import rolls
from heldout.plans.three_way import Split, three_way
from heldout.results.evaluation import Evaluation
from heldout.results.ranking import Ranking
from heldout.results.selection import Selection, selection_of

if TYPE_CHECKING:
    import pandas as pd

NEVER_GUESS = object()
"""As the pos_label of `score`: ask for the positive class where the rarer one would be taken."""


@guarding()
def evaluate(
    models: hints.Models | None,
    X: hints.FeaturesLike,
    y: PerRow,
    *,
    cv: hints.CrossValidation = "auto",
    metrics: MetricsLike | None = None,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    sample_weight: PerRow | None = None,
    by: PerRow | None = None,
    drop: str | Sequence[str] | None = None,
    pos_label: Label | None = None,
    threshold: float | str | None = None,
    task: hints.TaskName = "auto",
    missing: hints.Missing = "error",
    confidence_level: float = 0.95,
    intervals: hints.IntervalFamily = "auto",
    random_state: hints.Seed = 0,
    n_jobs: int | None = None,
    shortcuts: bool = True,
    checkpoint: FilePath | None = None,
) -> Evaluation:
    """Fit models on training rows and measure them on held-out rows, all on the same splits.

    With a table or a file as `X`, any per-row argument may be a column name. The target, group, time, weight
    and `drop` columns are never features.

    Parameters
    ----------
    models : estimator, str, sequence, mapping or None
        One model, a list of them, or a mapping from name to model. Each is a scikit-learn-compatible estimator
        or a built-in name: "baseline", "linear", "ridge", "logistic", "lda", "naive-bayes", "knn", "tree",
        "forest", "boosting" or "svm". Built-in models fill gaps, encode text and scale within each training
        set. None picks a baseline and a few built-in models that suit the data.
    X : array-like, sparse matrix, table or path
        The features: an array, a tensor, a sparse matrix, a list of texts, a pandas, Polars or Arrow table, a
        mapping from name to column, or a file's path.
    y : array-like or str
        The target: labels, numbers or a one-hot matrix.
    cv : int, str, plan, splitter or iterable, default "auto"
        How rows are held out: a number of folds, a plan such as `KFold` or `Rolling`, a plan's name ("holdout",
        "5x10", "loo", "pairs", "bootstrap" or "rolling"), a scikit-learn splitter, or (train, test) pairs of
        row numbers. "auto" chooses by the data's size and time order, and the result says what it chose and
        why.
    metrics : str, callable, sequence or mapping, optional
        The metrics to show: names such as "f1" or "roc_auc" (see `heldout.metrics`), or functions of the truth
        and the predictions. A mapping gives them names of your own. The first leads comparisons. By default the
        usual ones for the task, led by "roc_auc" for scores of two classes, by "balanced_accuracy" for other
        classes and by "rmse" for numbers.
    groups : array-like, str or list of str, optional
        Rows with one value, such as a patient, stay on one side of each split, and count as one unit in
        intervals. A list of columns is one key. Under a rolling plan, groups may recur in time.
    time : array-like, str or list of str, optional
        Each row's time. Models then train on the past only. Of a list of columns, such as year and month, the
        first counts most.
    independent : bool, default False
        True says that rows are independent. Otherwise heldout looks for subjects, time order, copies and row
        numbers, acts on clear evidence, and asks about the rest.
    sample_weight : array-like or str, optional
        How much each row counts, in fitting and in scoring. A model that takes no weights is fitted without,
        and a note says so.
    by : array-like, str or list of str, optional
        Each row's segment, such as its region. Segments are reported on their own too. Several columns are
        crossed.
    drop : str or list of str, optional
        Columns of `X` that are not features.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or else the
        rarer one.
    threshold : float or str, optional
        The score from which a row is called positive, or a rule that chooses it within each training set:
        "youden", "f1", "mcc", "accuracy", or a bound on recall, specificity, precision or npv, such as
        "recall>=0.9". By default each model gives its own labels.
    task : {"auto", "classification", "binary", "multiclass", "regression"}, default "auto"
        The kind of problem. "auto" takes text, booleans and whole numbers with up to 20 values for classes,
        unless the models or metrics say otherwise, and raises an error that asks if it is in doubt.
    missing : {"error", "drop"}, default "error"
        "drop" leaves out, and counts, rows that lack a target, group, time or weight. "error" refuses them.
    confidence_level : float, default 0.95
        The level of every interval. Tests are judged at 1 minus this.
    intervals : {"auto", "published"}, default "auto"
        "published" allows only intervals and tests that a paper can cite, and gives none where none fits the
        design. They can cover less often than heldout's own.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of the splits, of resampling, and of models that have none. None draws a fresh one.
    n_jobs : int, optional
        The number of parallel fits. By default all cores when that pays, or what `joblib.parallel_config` says.
        No result depends on it.
    shortcuts : bool, default True
        False refits even where an exact shortcut could work the predictions out.
    checkpoint : str or path-like, optional
        A folder that keeps the predictions of finished fits. An interrupted run resumes from it, with the
        identical result.

    Returns
    -------
    Evaluation
        The held-out predictions. Print it for a summary, or ask it for estimates, comparisons, plots and
        reports.

    Raises
    ------
    InputError
        If the data or the options cannot be used. The message says what to do.
    FitError
        If a model fails to fit or predict.

    See Also
    --------
    select : Choose the best model, refit it, and score it without the optimism of the choice.
    score : Measure predictions that were made elsewhere.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.evaluate("lda", "examples/sonar.csv", "Class", cv="loo")
    >>> round(result.estimate("accuracy").value * 208)
    157

    Your own estimators and arrays, beside a baseline:

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> result = heldout.evaluate({"bayes": GaussianNB(), "guess": "baseline"}, X, y, cv=5)
    >>> result.compare("bayes", "guess", "accuracy").verdict
    'better'
    """
    # scikit-learn takes a second to import, which `score` should not pay.
    from heldout.fitting.cross_predict import FitOptions, cross_predict
    from heldout.fitting.dataset import FitRequest
    from heldout.fitting.problem import make_problem

    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    rows = RowOptions(sample_weight, groups, by, time)
    request = FitRequest(X, y, rows, drop, pos_label, missing, independent, is_rolled=rolls(cv))
    named, dataset = make_problem(models, request, metrics, task)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    with dataset.dependence.explained():
        training = cross_predict(named, dataset, cv, options)
    return Evaluation(Study(InMemory(training.predictions), metrics, settings, training))


@guarding()
def select(
    models: hints.Models | None,
    X: hints.FeaturesLike,
    y: PerRow,
    *,
    metric: MetricLike | None = None,
    method: hints.SelectionMethod = "nested",
    rule: hints.Rule = "best",
    test_size: float = 0.2,
    validation_size: float | None = None,
    cv: hints.CrossValidation = "auto",
    metrics: MetricsLike | None = None,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    sample_weight: PerRow | None = None,
    by: PerRow | None = None,
    drop: str | Sequence[str] | None = None,
    pos_label: Label | None = None,
    threshold: float | str | None = None,
    task: hints.TaskName = "auto",
    missing: hints.Missing = "error",
    confidence_level: float = 0.95,
    intervals: hints.IntervalFamily = "auto",
    random_state: hints.Seed = 0,
    n_jobs: int | None = None,
    shortcuts: bool = True,
    checkpoint: FilePath | None = None,
) -> Selection:
    """Choose among models, refit the winner, and estimate its score without the optimism of having picked it.

    With a table or a file as `X`, any per-row argument may be a column name. The target, group, time, weight
    and `drop` columns are never features.

    Parameters
    ----------
    models : estimator, str, sequence, mapping or None
        The candidates: one model, a list, or a mapping from name to model, such as `grid` makes. Each is a
        scikit-learn-compatible estimator or a built-in name: "baseline", "linear", "ridge", "logistic", "lda",
        "naive-bayes", "knn", "tree", "forest", "boosting" or "svm". Built-in models fill gaps, encode text and
        scale within each training set. None picks a baseline and a few built-in models that suit the data.
    X : array-like, sparse matrix, table or path
        The features: an array, a tensor, a sparse matrix, a list of texts, a pandas, Polars or Arrow table, a
        mapping from name to column, or a file's path.
    y : array-like or str
        The target: labels, numbers or a one-hot matrix.
    metric : str or callable, optional
        What to choose by. It is put first among `metrics`. By default the one that leads them.
    method : {"nested", "holdout", "bbc"}, default "nested"
        Where the honest score comes from. "nested" repeats the whole choice within each outer fold's training
        rows, at about six times the fits of one evaluation. "holdout" sets test rows aside first and uses them
        once, which suits large data. "bbc" (bootstrap bias correction) chooses and scores on resamples of the
        predictions, with no more fits, which suits slow models.
    rule : {"best", "one-se"}, default "best"
        "one-se" takes the first candidate within one standard error of the best, so list the simplest first.
    test_size : float or int, default 0.2
        For "holdout": the share or number of rows that are set aside.
    validation_size : float or int, optional
        For "holdout": the share or number of rows to choose on, in place of `cv`.
    cv : int, str, plan, splitter or iterable, default "auto"
        How rows are held out: a number of folds, a plan such as `KFold` or `Rolling`, a plan's name ("holdout",
        "5x10", "loo", "pairs", "bootstrap" or "rolling"), a scikit-learn splitter, or (train, test) pairs of
        row numbers. "auto" chooses by the data's size and time order, and the result says what it chose and
        why. With "nested" these are the outer folds, and "auto" takes fewer repeats than in `evaluate`.
    metrics : str, callable, sequence or mapping, optional
        The metrics to show: names such as "f1" or "roc_auc" (see `heldout.metrics`), or functions of the truth
        and the predictions. A mapping gives them names of your own. The first leads comparisons. By default the
        usual ones for the task, led by "roc_auc" for scores of two classes, by "balanced_accuracy" for other
        classes and by "rmse" for numbers.
    groups : array-like, str or list of str, optional
        Rows with one value, such as a patient, stay on one side of each split, and count as one unit in
        intervals. A list of columns is one key. Under a rolling plan, groups may recur in time.
    time : array-like, str or list of str, optional
        Each row's time. Models then train on the past only. Of a list of columns, such as year and month, the
        first counts most.
    independent : bool, default False
        True says that rows are independent. Otherwise heldout looks for subjects, time order, copies and row
        numbers, acts on clear evidence, and asks about the rest.
    sample_weight : array-like or str, optional
        How much each row counts, in fitting and in scoring. A model that takes no weights is fitted without,
        and a note says so.
    by : array-like, str or list of str, optional
        Each row's segment, such as its region. Segments are reported on their own too. Several columns are
        crossed.
    drop : str or list of str, optional
        Columns of `X` that are not features.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or else the
        rarer one.
    threshold : float or str, optional
        The score from which a row is called positive, or a rule that chooses it within each training set:
        "youden", "f1", "mcc", "accuracy", or a bound on recall, specificity, precision or npv, such as
        "recall>=0.9". By default each model gives its own labels.
    task : {"auto", "classification", "binary", "multiclass", "regression"}, default "auto"
        The kind of problem. "auto" takes text, booleans and whole numbers with up to 20 values for classes,
        unless the models or metrics say otherwise, and raises an error that asks if it is in doubt.
    missing : {"error", "drop"}, default "error"
        "drop" leaves out, and counts, rows that lack a target, group, time or weight. "error" refuses them.
    confidence_level : float, default 0.95
        The level of every interval. Tests are judged at 1 minus this.
    intervals : {"auto", "published"}, default "auto"
        "published" allows only intervals and tests that a paper can cite, and gives none where none fits the
        design. They can cover less often than heldout's own.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of the splits, of resampling, and of models that have none. None draws a fresh one.
    n_jobs : int, optional
        The number of parallel fits. By default all cores when that pays, or what `joblib.parallel_config` says.
        No result depends on it.
    shortcuts : bool, default True
        False refits even where an exact shortcut could work the predictions out.
    checkpoint : str or path-like, optional
        A folder that keeps the predictions of finished fits. An interrupted run resumes from it, with the
        identical result.

    Returns
    -------
    Selection
        The winner's name in `chosen`, the refitted winner in `model`, and the score to report in `estimate`.

    Raises
    ------
    InputError
        If the data or the options cannot be used. The message says what to do.
    FitError
        If a model fails to fit or predict.

    See Also
    --------
    grid : Make candidates from a model and values of its settings.
    Tuned : A model that chooses among candidates within its training set.

    Examples
    --------
    >>> import heldout
    >>> selection = heldout.select(["baseline", "lda"], "examples/penguins.csv", "species", cv=5)
    >>> selection.chosen, round(selection.estimate.value, 2)
    ('lda', 0.99)
    >>> new_rows = heldout.read("examples/penguins.csv").drop(columns="species").head(2)
    >>> selection.model.predict(new_rows).tolist()
    ['Adelie', 'Adelie']
    """
    from heldout.fitting.cross_predict import FitOptions
    from heldout.fitting.dataset import FitRequest
    from heldout.fitting.problem import make_problem
    from heldout.fitting.selection import Selector

    require_choice("selection method", method, get_args(hints.SelectionMethod))
    require_choice("rule", rule, get_args(hints.Rule))
    if validation_size and method != "holdout":
        raise InputError(f'validation_size (--validation) is for the method "holdout", not for "{method}".')
    metrics = led_by(metric, metrics)
    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    rows = RowOptions(sample_weight, groups, by, time)
    request = FitRequest(X, y, rows, drop, pos_label, missing, independent, is_rolled=rolls(cv))
    named, dataset = make_problem(models, request, metrics, task)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    selector = Selector(named, dataset, cv, metrics, rule, options, settings)
    with dataset.dependence.explained():
        choice = selector.choose(method, test_size, validation_size)
        return selection_of(SelectionStudy(choice, settings))


def split(
    X: hints.FeaturesLike,
    y: PerRow | None = None,
    *,
    test_size: float = 0.2,
    validation_size: float = 0.0,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    random_state: hints.Seed = 0,
) -> Split:
    """Row numbers for training, validation and testing: stratified by `y`, with whole `groups`, or in `time` order.

    With a table or a file as `X`, any per-row argument may be a column name.

    Parameters
    ----------
    X : array-like, table or path
        The rows: an array, a list, a table or a file's path.
    y : array-like or str, optional
        The target. Its classes get the same shares in each part, as nearly as groups allow.
    test_size : float or int, default 0.2
        The share of all rows, or the number of rows, to test on.
    validation_size : float or int, default 0.0
        The share of all rows, or the number of rows, to validate on. By default there are none.
    groups : array-like, str or list of str, optional
        Rows with one value, such as a patient, stay in one part, so the sizes are approximate. A list of
        columns is one key.
    time : array-like, str or list of str, optional
        Each row's time. The earliest rows train and the latest test, and rows of one time stay together. Of a
        list of columns, the first counts most.
    independent : bool, default False
        True says that rows are independent. Otherwise heldout looks for subjects, time order and copies, and
        says in the result's `notes` what it did about them.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of the split. None draws a fresh one.

    Returns
    -------
    Split
        A named tuple of the arrays `train`, `validation` and `test`: positions from 0, in rising order.

    Raises
    ------
    InputError
        If the sizes leave nothing to train on, or a split by time would cut a group in two.

    Examples
    --------
    >>> import heldout
    >>> [len(rows) for rows in heldout.split(range(100), test_size=0.2, validation_size=0.08)]
    [72, 8, 20]
    >>> table = {"year": [2024, 2021, 2025, 2022, 2023], "sales": [7, 3, 9, 4, 6]}
    >>> train, _, test = heldout.split(table, time="year", test_size=2)
    >>> train.tolist(), test.tolist()
    ([1, 3, 4], [0, 2])
    """
    units, dependence = given_units(as_table(X), X, y, groups, time, independent=independent)
    with dependence.explained():
        parts = three_way(units, test_size, validation_size, to_seed(random_state))
    parts.notes = tuple(dependence.sentences)
    return parts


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


def read(
    path: FilePath,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    case: Literal["keep", "fold"] | None = None,
    na_values: Sequence[str] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    decimal: Literal[".", ","] | None = None,
    separator: str | None = None,
    header_line: int | None = None,
    as_text: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a table from a file as a pandas frame, in which each column is numbers, dates or text.

    Titles above the header and empty rows are skipped. Where the file could be read in two ways, an InputError names
    the option that settles it.

    Parameters
    ----------
    path : path
        A CSV, TSV, Parquet, Feather, JSON, JSON Lines, Excel, OpenDocument, ARFF, NumPy, Stata or SPSS file, gzipped or
        not. The contents decide the format. "-" is standard input. A path is never taken as a pattern or a URL.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 1. By default, the one visible sheet that has a table.
    encoding : str, optional
        Such as "cp949". By default it is guessed from the first 200 kB, and the guess can be wrong for a legacy
        encoding with little text.
    case : {"keep", "fold"}, optional
        Whether "Cat" and "cat" are two values or one. The same goes for a final full stop, double spaces and
        full-width letters. Folding keeps the commonest spelling.
    na_values : sequence of str, optional
        Exactly the texts that mean missing, besides the empty cell. By default "NA", "n/a", "NaN", "null", "?" and the
        like are missing among numbers or dates, and kept among text.
    date_order : {"dmy", "mdy"}, optional
        Whether 01/02/2024 has the day or the month first. By default, one day above 12 settles it for its column.
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,234 that could be read either way.
    separator : str, optional
        One character, or "tab". A space stands for any run of spaces. Comma, semicolon, tab and "|" are found unasked.
    header_line : int, optional
        The line, from 1, that holds the column names. By default it is found.
    as_text : sequence of str, default ()
        Columns that stay text although they look like numbers or dates.

    Returns
    -------
    pandas.DataFrame
        The file's columns, in order. Times that were written as text are in UTC.

    Raises
    ------
    InputError
        If the file cannot be read or leaves doubt, a row has too few or too many cells, or a column of numbers or dates
        holds a stray word.

    Examples
    --------
    >>> import heldout
    >>> heldout.read("examples/penguins.csv")[["species", "bill_length_mm", "body_mass_g"]].head(2)
      species  bill_length_mm  body_mass_g
    0  Adelie            39.1       3750.0
    1  Adelie            39.5       3800.0

    A file with decimal commas, and dates that could have the day or the month first:

    >>> from pathlib import Path
    >>> _ = Path("doses.csv").write_text("day;dose\\n01/02/2024;0,5\\n03/02/2024;1,25\\n")
    >>> heldout.read("doses.csv", date_order="dmy")
             day  dose
    0 2024-02-01  0.50
    1 2024-02-03  1.25
    """
    options = ReadOptions(sheet, encoding, case, na_values, date_order, decimal, separator, header_line, as_text)
    table = open_table(path, options)
    return to_frame(table.read(dict.fromkeys(table.names, "feature")), copy=False)


@guarding()
def load(path: FilePath) -> Evaluation:
    """Open a result that `Evaluation.save` wrote. Every analysis and report works from it, without refitting.

    Parameters
    ----------
    path : str or path-like
        A file from `Evaluation.save`, `Selection.save` or the command line's ``--save``. It holds no pickle, so
        opening it runs no code.

    Returns
    -------
    Evaluation
        The saved result or, of a selection, that of its candidates. Metrics of your own are left out, with a
        note: pass them to `Evaluation.estimate` again.

    Raises
    ------
    InputError
        If the file is not a saved result, is damaged, or has the format of a later release.

    Examples
    --------
    >>> import heldout
    >>> heldout.score([1, 1, 0, 0], [1, 0, 0, 0]).save("result.heldout")
    >>> heldout.load("result.heldout").estimate("accuracy").value
    0.75
    """
    return Evaluation(load_study(path))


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


@guarding()
def rank(scores: TableLike | ArrayLike, *, higher_is_better: bool = True, confidence_level: float = 0.95) -> Ranking:
    """Rank models over several data sets, with Friedman's test and Nemenyi's comparisons.

    Parameters
    ----------
    scores : table, path or array-like
        One row for each data set and one column for each model, with at least two of each and no gaps. Columns
        that name or number the rows, such as "dataset" or "split", are passed over. An array's columns are
        called "model 1", "model 2" and so on.
    higher_is_better : bool, default True
        False for scores such as an error or a loss.
    confidence_level : float, default 0.95
        The level of the critical difference and of every interval. Tests are judged at 1 minus this.

    Returns
    -------
    Ranking
        The mean ranks, the test of whether they differ at all, and the comparisons of pairs.

    Raises
    ------
    InputError
        If a score is missing, there are too few models or data sets, or a row or a column seems to be a summary
        of the others.

    References
    ----------
    .. [1] Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine
       Learning Research 7, 1-30.

    Examples
    --------
    >>> import heldout
    >>> ranking = heldout.rank({"a": [0.9, 0.8, 0.7, 0.9], "b": [0.6, 0.7, 0.8, 0.5]})
    >>> ranking.best, ranking.mean_ranks
    ('a', {'a': 1.25, 'b': 1.75})
    >>> ranking.compare("a", "b").verdict
    'inconclusive'
    """
    return Ranking(**vars(rank_table(scores, higher_is_better, checked_level(confidence_level))))
