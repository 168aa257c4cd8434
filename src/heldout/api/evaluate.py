"""Fitting models, and measuring them on held-out rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from heldout import hints
from heldout.analysis.study import Study
from heldout.data.sample import RowOptions
from heldout.errors import InputError
from heldout.hints import FilePath, Label, PerRow
from heldout.inference.in_memory import InMemory
from heldout.inference.settings import Settings, checked_level
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike, MetricsLike
from heldout.plans.base import to_seed
from heldout.results.evaluation import Evaluation


@guarding()
def evaluate(
    models: hints.Models | None,
    X: hints.FeaturesLike,
    y: PerRow,
    *,
    cv: hints.CrossValidation = "auto",
    test: hints.TestRows | None = None,
    metrics: MetricsLike | None = None,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    sample_weight: PerRow | None = None,
    by: PerRow | None = None,
    drop: str | Sequence[str] | None = None,
    classes: Sequence[Label] | None = None,
    pos_label: Label | None = None,
    threshold: float | MetricLike | None = None,
    params: Mapping[str, object] | None = None,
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
        "5x10", "loo", "pairs", "segments", "bootstrap" or "rolling"), a scikit-learn splitter, or (train, test)
        pairs of row numbers. "auto" chooses by the data's size and time order, and the result says what it chose
        and why. It stops repeating costly fits once more repeats would not matter.
    test : table, path or tuple, optional
        Separate test rows: a table or file with the columns of `X` and the target, or a pair `(X_test, y_test)`.
        Each model is then fitted once, to all of `X`, and there is no `cv`. Other per-row arguments must name
        columns that both tables have.
    metrics : str, callable, sequence or mapping, optional
        The metrics to show: names such as "f1" or "roc_auc" (see `heldout.metrics`), or functions of the truth
        and the predictions. A mapping gives them names of your own. The first leads comparisons. By default the
        usual ones for the task, led by "roc_auc" for scores of two classes, by "balanced_accuracy" for other
        classes and by "rmse" for numbers. "clinical" stands for those that a TRIPOD paper reports.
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
        crossed, and a column of many numbers is cut into quartiles.
    drop : str or list of str, optional
        Columns of `X` that are not features.
    classes : sequence, optional
        The classes from the lowest to the highest, for the weighted kappas. An ordered categorical needs none, and
        nor do evenly spaced numbers.
    pos_label : str, int or float, optional
        The positive one of two classes. By default the obvious one, as of 0 and 1 or yes and no, or else the
        rarer one.
    threshold : float, str or metric, optional
        The score from which a row is called positive, or a rule that chooses it within each training set: a
        `cost`, any metric of labels such as "f1", "youden", or a bound on recall, specificity, precision or npv,
        such as "recall>=0.9". By default each model gives its own labels.
    params : mapping, optional
        Keywords for the `fit` of your own estimators. A value that is as long as `X` is cut to each training set.
        Under a model's name, a mapping holds keywords for that model alone.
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
    from heldout.fitting.cross_predict import cross_predict, predict_test_rows
    from heldout.fitting.dataset import FitRequest
    from heldout.fitting.options import FitOptions
    from heldout.fitting.problem import make_problem

    if test is not None and not (isinstance(cv, str) and cv == "auto"):
        raise InputError(
            "With test= (--test-file), each model is fitted once, so leave out cv= (--cv) and its options."
        )
    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    rows = RowOptions(sample_weight, groups, by, time)
    request = FitRequest(X, y, rows, drop, pos_label, missing, independent, cv, test, params, classes)
    named, dataset = make_problem(models, request, metrics, task)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    with dataset.dependence.explained():
        if test is None:
            training = cross_predict(named, dataset, cv, options, metrics)
        else:
            training = predict_test_rows(named, dataset, options)
    return Evaluation(Study(InMemory(training.predictions), metrics, settings, training))
