"""The functions that users call."""

from collections.abc import Mapping, Sequence
from typing import get_args

from numpy.typing import ArrayLike

from heldout import hints
from heldout.analysis.ranking import rank_table
from heldout.analysis.saving import load_study
from heldout.analysis.selection import SelectionStudy
from heldout.analysis.study import Study
from heldout.data.given import Given, ScoreRequest
from heldout.data.matrix import matrix_predictions
from heldout.data.owning import detached
from heldout.data.predictions import Predictions
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, stated_task
from heldout.dependence.predictions import with_dependence
from heldout.errors import InputError, require_choice
from heldout.files.patterns import is_partitioned
from heldout.files.sources import as_table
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
    random_state: hints.Seed = 0,
    n_jobs: int | None = None,
    shortcuts: bool = True,
    checkpoint: FilePath | None = None,
) -> Evaluation:
    """Fit models on training rows and measure them on held-out rows, all on the same splits.

    With a table or a file as `X`, any per-row argument may be a column name.

    Parameters
    ----------
    models
        One model, a list or a mapping from name to model. Each is a scikit-learn-compatible estimator or a built-in
        name. None picks a baseline and a few good built-in models.
    X
        The features: an array, a sparse matrix, a list of texts, a table or a file's path.
    y
        The target: labels, numbers or a one-hot matrix.
    cv
        The plan: "auto", a number of folds, a plan or its name, a splitter, or (train, test) pairs.
    metrics
        Names or functions, of which the first leads. A mapping gives them names of your own.
    groups
        Rows with one value, such as a patient, stay on one side of each split and count as one unit.
    time
        The rows' order in time. Models then train on the past only.
    independent
        True says that rows are independent. Otherwise heldout looks for subjects, time order, copies and row
        numbers, acts on clear evidence, and asks about the rest.
    sample_weight
        How much each row counts, in fitting and in scoring.
    by
        Segments that are reported on their own too.
    drop
        Columns that are not features.
    pos_label
        The positive one of two classes.
    threshold
        The score from which a row is called positive, or a rule that chooses it within each training set.
    task
        "classification" or "regression", where the target does not tell.
    missing
        "drop" leaves out rows that lack a target, group, time or weight, and "error" refuses them.
    confidence_level
        Of every interval.
    random_state
        The seed of the splits, and of models that have none.
    n_jobs
        The number of parallel fits. None uses all cores when that pays. No result depends on it.
    shortcuts
        False refits even where an exact shortcut could work the predictions out.
    checkpoint
        A folder that keeps finished fits, from which an interrupted run resumes.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.evaluate("lda", "examples/sonar.csv", "Class", cv="loo")
    >>> round(result.estimate("accuracy").value * 208)
    157
    """
    # scikit-learn takes a second to import, which `score` should not pay.
    from heldout.fitting.cross_predict import FitOptions, cross_predict
    from heldout.fitting.dataset import FitRequest
    from heldout.fitting.problem import make_problem

    settings = Settings(checked_level(confidence_level), to_seed(random_state))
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
    random_state: hints.Seed = 0,
    n_jobs: int | None = None,
    shortcuts: bool = True,
    checkpoint: FilePath | None = None,
) -> Selection:
    """Choose among models, refit the winner, and estimate its score without the optimism of having picked it.

    The parameters that are not listed here are those of `evaluate`.

    Parameters
    ----------
    metric
        What to choose by. By default, the leading metric.
    method
        Where the honest score comes from: "nested", "holdout" or "bbc".
    rule
        "best", or "one-se" for the first candidate within one standard error of the best.
    test_size, validation_size
        For "holdout": the rows that are set aside, and those to choose on in place of `cv`, as shares or numbers.

    Examples
    --------
    >>> import heldout
    >>> heldout.select(["baseline", "lda"], "examples/penguins.csv", "species").chosen
    'lda'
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
    settings = Settings(checked_level(confidence_level), to_seed(random_state))
    rows = RowOptions(sample_weight, groups, by, time)
    request = FitRequest(X, y, rows, drop, pos_label, missing, independent, is_rolled=rolls(cv))
    named, dataset = make_problem(models, request, metrics, task)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    selector = Selector(named, dataset, cv, metrics, rule, options, settings)
    with dataset.dependence.explained():
        return selection_of(SelectionStudy(selector.choose(method, test_size, validation_size), settings))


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

    Parameters
    ----------
    X
        The rows: an array, a list, a table or a file's path. With a table, the others may be column names.
    y
        The target. Its classes get the same shares in each part.
    test_size, validation_size
        Shares of all rows, or numbers of rows.
    groups
        Rows with one value stay in one part.
    time
        The latest rows become the test rows.
    independent
        True says that rows are independent. Otherwise heldout looks for subjects, time order and copies, and says
        in the result's `notes` what it did about them.
    random_state
        The seed of the split.

    Examples
    --------
    >>> import heldout
    >>> [len(rows) for rows in heldout.split(range(100), test_size=0.2, validation_size=0.08)]
    [72, 8, 20]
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
    independent: bool = False,
    sample_weight: PerRow | None = None,
    by: PerRow | None = None,
    pos_label: Label | None = None,
    threshold: float | None = None,
    task: hints.TaskName = "auto",
    missing: hints.Missing = "error",
    confidence_level: float = 0.95,
    random_state: hints.Seed = 0,
) -> Evaluation:
    """Measure predictions that were made elsewhere.

    The parameters that are not listed here are those of `evaluate`.

    Parameters
    ----------
    y_true
        The truth: labels, numbers or a one-hot matrix.
    y_pred
        One model's predicted labels or numbers, or a mapping from model name to them.
    y_score
        The same for scores: one column for the positive class, or one for each class.
    data
        A table, a file, a pattern of files or a Dask frame. Any per-row argument may then be a column name.
    classes
        The class of each score column, unless the columns are named after them.
    folds
        The cross-validation fold that each prediction came from.
    independent
        True says that rows are independent. Otherwise a column or index that is named as subjects are, and whose
        values recur, groups the rows.
    threshold
        The score from which a row is called positive. For probabilities it is 0.5 by default.

    Examples
    --------
    >>> import heldout
    >>> heldout.score([1, 1, 0, 0], y_score=[0.9, 0.4, 0.6, 0.1]).estimate("roc_auc").value
    0.75
    """
    settings = Settings(checked_level(confidence_level), to_seed(random_state))
    may_guess = pos_label is not NEVER_GUESS
    labelling = Labelling(classes, pos_label if may_guess else None, threshold, may_guess)
    rows, kind = RowOptions(sample_weight, groups, by, folds=folds), stated_task(task) or implied_task(metrics)
    request = ScoreRequest(y_true, y_pred, y_score, rows, labelling, kind, missing)
    if data is not None and is_partitioned(data):
        from heldout.distributed.source import InPartitions

        source = InPartitions(data, request, metrics, settings.seed, independent=independent)
        return Evaluation(Study(source, metrics, settings))
    return Evaluation(Study(InMemory(_read_predictions(request, data, independent)), metrics, settings))


def _read_predictions(request: ScoreRequest, data: TableLike | None, independent: bool) -> Predictions:
    table = None if data is None else as_table(data)
    if data is not None and table is None:
        raise InputError(f"data must be a table or a file's path, not {type(data).__name__}.")
    given = Given(request, table)
    predictions = detached(given.predictions(), given.arguments.borrowed)
    if independent:
        return predictions
    used = [name for argument, name in given.arguments.own_names.items() if not argument.startswith("by")]
    return with_dependence(predictions, table, used, {"data": data, "y_true": request.y_true})


@guarding()
def load(path: FilePath) -> Evaluation:
    """Open a result that `Evaluation.save` wrote. Every analysis and report works from it, without refitting."""
    return Evaluation(load_study(path))


def from_confusion(
    matrix: ArrayLike | hints.Frame,
    classes: Sequence[Label] | None = None,
    *,
    pos_label: Label | None = None,
    confidence_level: float = 0.95,
) -> Evaluation:
    """Measure a classifier from its confusion matrix alone.

    Parameters
    ----------
    matrix
        Counts, with the truth in the rows unless a frame's axes are named otherwise.
    classes
        The classes in the matrix's order. By default a frame's labels, or else numbers from 0.
    pos_label
        The positive one of two classes.
    confidence_level
        Of every interval.
    """
    settings = Settings(checked_level(confidence_level))
    return Evaluation(Study(InMemory(matrix_predictions(matrix, classes, pos_label)), None, settings))


@guarding()
def rank(scores: TableLike | ArrayLike, *, higher_is_better: bool = True, confidence_level: float = 0.95) -> Ranking:
    """Rank models over several data sets, with Friedman's test and Nemenyi's comparisons.

    `scores` is a table or a file with one row a data set and one column a model. Columns of names are passed over.

    >>> import heldout
    >>> heldout.rank({"a": [0.9, 0.8, 0.7], "b": [0.6, 0.7, 0.8]}).best
    'a'
    """
    return Ranking(**vars(rank_table(scores, higher_is_better, checked_level(confidence_level))))
