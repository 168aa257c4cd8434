"""Choosing among models, with an honest score for the winner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import get_args

from heldout import hints
from heldout.analysis.selection import SelectionStudy
from heldout.data.sample import RowOptions
from heldout.errors import InputError, require_choice
from heldout.hints import FilePath, Label, PerRow
from heldout.inference.settings import Settings, checked_level
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike, MetricsLike, led_by
from heldout.plans.base import to_seed
from heldout.results.selection import Selection, selection_of


@guarding()
def select(
    models: hints.Models | None,
    X: hints.FeaturesLike,
    y: PerRow,
    *,
    metric: MetricLike | None = None,
    method: hints.SelectionMethod | None = None,
    rule: hints.Rule = "best",
    race: hints.Racing = "auto",
    test: hints.TestRows | None = None,
    test_size: float | None = None,
    validation_size: float | None = None,
    cv: hints.CrossValidation = "auto",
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
    method : {"nested", "holdout", "bbc"}, optional
        Where the honest score comes from. By default "nested", which repeats the whole choice within each outer
        fold's training rows, with the other outer folds as its inner ones. "holdout" sets test rows aside
        first and uses them once, which suits large data. "bbc" (bootstrap bias correction) chooses and scores on
        resamples of the predictions, with no more fits, which suits slow models.
    rule : {"best", "one-se"}, default "best"
        "one-se" takes the first candidate within one standard error of the best, so list the simplest first.
    race : bool or "auto", default "auto"
        Whether "nested" stops fitting the candidates that can no longer win a fold. The final choice then runs the
        same race. "auto" races unless all candidates are of kinds that are quick to fit. False fits every
        candidate on every inner fold. A threshold rule, a rolling plan and a plain function as the metric have no race.
    test : table, path or tuple, optional
        Separate test rows: a table or file with the columns of `X` and the target, or a pair `(X_test, y_test)`.
        The method is then "holdout", with these rows in place of `test_size`.
    test_size : float or int, optional
        For "holdout": the share or number of rows that are set aside. By default 0.2.
    validation_size : float or int, optional
        For "holdout": the share or number of rows to choose on, in place of `cv`.
    cv : int, str, plan, splitter or iterable, default "auto"
        How rows are held out: a number of folds, a plan such as `KFold` or `Rolling`, a plan's name ("holdout",
        "5x10", "loo", "pairs", "segments", "bootstrap" or "rolling"), a scikit-learn splitter, or (train, test)
        pairs of row numbers. "auto" chooses by the data's size and time order, and the result says what it chose
        and why. With "nested" these are the outer folds, and "auto" takes fewer repeats than in `evaluate`.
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
    >>> selection.predict("examples/penguins.csv")[:2].tolist()
    ['Adelie', 'Adelie']
    """
    # scikit-learn takes a second to import, which `score` should not pay.
    from heldout.fitting.dataset import FitRequest
    from heldout.fitting.options import FitOptions, require_racing
    from heldout.fitting.problem import make_problem
    from heldout.fitting.selection import Selector

    method = method or ("nested" if test is None else "holdout")
    if test is not None and method != "holdout":
        raise InputError(f'test= (--test-file) is for the method "holdout", not for "{method}".')
    require_racing(race)
    require_choice("selection method", method, get_args(hints.SelectionMethod))
    require_choice("rule", rule, get_args(hints.Rule))
    if validation_size and method != "holdout":
        raise InputError(f'validation_size (--validation) is for the method "holdout", not for "{method}".')
    if test_size is not None and (method != "holdout" or test is not None):
        raise InputError('test_size is for method="holdout", without test=. Pass that method, or leave it out.')
    metrics = led_by(metric, metrics)
    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    rows = RowOptions(sample_weight, groups, by, time)
    request = FitRequest(X, y, rows, drop, pos_label, missing, independent, cv, test, params, classes)
    named, dataset = make_problem(models, request, metrics, task)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    selector = Selector(named, dataset, cv, metrics, rule, race, options, settings)
    with dataset.dependence.explained():
        choice = selector.choose(method, 0.2 if test_size is None else test_size, validation_size)
        return selection_of(SelectionStudy(choice, settings))
