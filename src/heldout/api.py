"""The functions that users call."""

import os
from typing import Any

from heldout.analysis.ranking import Ranking, rank_table
from heldout.analysis.result import Evaluation
from heldout.analysis.saving import load_study
from heldout.analysis.study import Study, checked_level
from heldout.data.given import Given
from heldout.data.matrix import matrix_predictions
from heldout.data.owning import detached
from heldout.data.sample import require_task, wants_classes
from heldout.dependence.predictions import with_dependence
from heldout.errors import InputError, require_choice
from heldout.files.patterns import is_partitioned
from heldout.files.sources import as_table
from heldout.inference.intervals import Settings
from heldout.metrics import names
from heldout.plans.base import given_units, to_seed
from heldout.plans.choice import rolls
from heldout.plans.three_way import Split, three_way
from heldout.reported import remembers_inputs
from heldout.selection.result import Selection


@remembers_inputs
def evaluate(
    models: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = "auto",
    metrics: Any = None,
    groups: Any = None,
    time: Any = None,
    independent: bool = False,
    sample_weight: Any = None,
    by: Any = None,
    drop: Any = None,
    pos_label: Any = None,
    threshold: float | str | None = None,
    task: str = "auto",
    missing: str = "error",
    confidence_level: float = 0.95,
    random_state: Any = 0,
    n_jobs: int | None = None,
    shortcuts: bool = True,
    checkpoint: str | os.PathLike[str] | None = None,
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
    from heldout.fitting.problem import make_problem

    settings = Settings(checked_level(confidence_level), to_seed(random_state))
    per_row = {"groups": groups, "time": time, "sample_weight": sample_weight, "by": by}
    reading = {"drop": drop, "pos_label": pos_label, "missing": missing, "independent": independent}
    named, dataset = make_problem(models, X, y, metrics, task, is_rolled=rolls(cv), **reading, **per_row)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    with dataset.dependence.explained():
        predictions = cross_predict(named, dataset, cv, options)
    return Evaluation(Study(predictions, metrics, settings))


@remembers_inputs
def select(
    models: Any,
    X: Any,
    y: Any,
    *,
    metric: Any = None,
    method: str = "nested",
    rule: str = "best",
    test_size: float = 0.2,
    validation_size: float | None = None,
    cv: Any = "auto",
    metrics: Any = None,
    groups: Any = None,
    time: Any = None,
    independent: bool = False,
    sample_weight: Any = None,
    by: Any = None,
    drop: Any = None,
    pos_label: Any = None,
    threshold: float | str | None = None,
    task: str = "auto",
    missing: str = "error",
    confidence_level: float = 0.95,
    random_state: Any = 0,
    n_jobs: int | None = None,
    shortcuts: bool = True,
    checkpoint: str | os.PathLike[str] | None = None,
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
    from heldout.fitting.choosing import RULES
    from heldout.fitting.cross_predict import FitOptions
    from heldout.fitting.problem import make_problem
    from heldout.selection.methods import METHODS, Selector

    require_choice("selection method", method, METHODS)
    require_choice("rule", rule, RULES)
    if validation_size and method != "holdout":
        raise InputError(f'validation_size (--validation) is for the method "holdout", not for "{method}".')
    metrics = names.led_by(metric, metrics)
    settings = Settings(checked_level(confidence_level), to_seed(random_state))
    per_row = {"groups": groups, "time": time, "sample_weight": sample_weight, "by": by}
    reading = {"drop": drop, "pos_label": pos_label, "missing": missing, "independent": independent}
    named, dataset = make_problem(models, X, y, metrics, task, is_rolled=rolls(cv), **reading, **per_row)
    options = FitOptions(settings.seed, n_jobs, threshold, shortcuts, progress=True, checkpoint=checkpoint)
    selector = Selector(named, dataset, cv, metrics, rule, options, settings)
    with dataset.dependence.explained():
        if method == "holdout":
            return selector.holdout(test_size, validation_size)
        return selector.nested() if method == "nested" else selector.bbc()


def split(
    X: Any,
    y: Any = None,
    *,
    test_size: float = 0.2,
    validation_size: float = 0.0,
    groups: Any = None,
    time: Any = None,
    independent: bool = False,
    random_state: Any = 0,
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


@remembers_inputs
def score(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    classes: Any = None,
    folds: Any = None,
    metrics: Any = None,
    groups: Any = None,
    independent: bool = False,
    sample_weight: Any = None,
    by: Any = None,
    pos_label: Any = None,
    threshold: float | None = None,
    task: str = "auto",
    missing: str = "error",
    confidence_level: float = 0.95,
    random_state: Any = 0,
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
    has_classes = wants_classes(task)
    if has_classes is None and metrics is not None:
        has_classes = names.implies_classes(metrics)
    reading = {"classes": classes, "pos_label": pos_label, "threshold": threshold, "has_classes": has_classes}
    columns = {"y_pred": y_pred, "y_score": y_score, "groups": groups, "sample_weight": sample_weight, "by": by}
    if is_partitioned(data):
        from heldout.distributed.study import PartitionedStudy

        study: Study = PartitionedStudy.of(
            data, {"y_true": y_true, "folds": folds, **columns}, missing, reading, metrics, settings, independent
        )
    else:
        table = None if data is None else as_table(data)
        if data is not None and table is None:
            raise InputError(f"data must be a table or a file's path, not {type(data).__name__}.")
        given = Given(y_true, table=table, folds=folds, missing=missing, **columns)
        predictions = detached(given.predictions(**reading), given.arguments.borrowed)
        if not independent:
            used = [name for argument, name in given.arguments.own_names.items() if not argument.startswith("by")]
            predictions = with_dependence(predictions, table, used, {"data": data, "y_true": y_true})
        study = Study(predictions, metrics, settings)
    require_task(task, study.target)
    return Evaluation(study)


@remembers_inputs
def load(path: str | os.PathLike[str]) -> Evaluation:
    """Open a result that `Evaluation.save` wrote. Every analysis and report works from it, without refitting."""
    return Evaluation(load_study(path))


def from_confusion(
    matrix: Any, classes: Any = None, *, pos_label: Any = None, confidence_level: float = 0.95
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
    return Evaluation(Study(matrix_predictions(matrix, classes, pos_label), None, settings))


@remembers_inputs
def rank(scores: Any, *, higher_is_better: bool = True, confidence_level: float = 0.95) -> Ranking:
    """Rank models over several data sets, with Friedman's test and Nemenyi's comparisons.

    `scores` is a table or a file with one row a data set and one column a model. Columns of names are passed over.

    >>> import heldout
    >>> heldout.rank({"a": [0.9, 0.8, 0.7], "b": [0.6, 0.7, 0.8]}).best
    'a'
    """
    return rank_table(scores, higher_is_better, checked_level(confidence_level))
