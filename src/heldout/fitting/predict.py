"""Asks a fitted model for its predictions, once, and binds them to the classes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.output import Output, concatenated
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.fitting import margins
from heldout.fitting.features import take_rows
from heldout.fitting.models import Learner, is_plain
from heldout.fitting.pairwise import OnTrainingColumns
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.words import listing

_TOLERANCE = 1e-8
# scikit-learn's classifiers whose `predict` is just the likeliest class of `predict_proba`.
_LIKELIEST_CLASS = frozenset(
    {
        "DecisionTreeClassifier",
        "ExtraTreeClassifier",
        "RandomForestClassifier",
        "ExtraTreesClassifier",
        "KNeighborsClassifier",
    }
)


def predict_rows(fitted: Any, learner: Learner, rows: Array, task: Task) -> Output:
    X = take_rows(learner.X, rows)
    if isinstance(fitted, OnTrainingColumns):
        fitted, X = fitted.fitted, X[:, fitted.columns]
    return predict(fitted, learner, X, len(rows), task)


def predict(fitted: Any, learner: Learner, X: Any, n_rows: int, task: Task) -> Output:
    fits_codes = learner.fits_codes
    while type(fitted) is Pipeline:
        for _, step in fitted.steps[:-1]:
            X = X if step is None or isinstance(step, str) else step.transform(X)
        fitted = fitted.steps[-1][1]
    if not task.classes:
        return Output(
            _finite(_one_per_row(fitted.predict(X, **learner.checking), n_rows).astype(np.float64), "predictions")
        )
    known = getattr(fitted, "classes_", None)
    columns = np.arange(len(task.classes)) if known is None else _positions(np.asarray(known), task, fits_codes)
    scores, are_probabilities = _scores(fitted, X, n_rows, learner.checking)
    if scores is not None and is_plain(fitted, _LIKELIEST_CLASS):
        predicted = columns[scores.argmax(axis=1)]
    else:
        predicted = _positions(_one_per_row(fitted.predict(X), n_rows), task, fits_codes)
    if scores is None or (scores.shape[1] != len(columns) and not are_probabilities):
        return Output(predicted)
    return Output(predicted, bound_scores(scores, columns, task, are_probabilities), are_probabilities)


def _scores(fitted: Any, X: Any, n_rows: int, checking: dict[str, Any]) -> tuple[Array | None, bool]:
    if hasattr(fitted, "predict_proba"):
        said = np.asarray(fitted.predict_proba(X, **checking), dtype=np.float64).reshape(n_rows, -1)
        _finite(said, "probabilities")
        if is_plain(fitted, _LIKELIEST_CLASS) or margins.are_probabilities(fitted, said):
            return said, True
        return None if margins.are_scrambled(fitted) else said, False
    if hasattr(fitted, "decision_function"):
        said = _finite(np.asarray(fitted.decision_function(X), dtype=np.float64).reshape(n_rows, -1), "scores")
        if said.shape[1] == 1:
            return np.hstack([-said, said]), False
        if not margins.are_of_pairs(fitted):
            return said, False
    return None, False


def bound_scores(scores: Array, columns: Array, task: Task, are_probabilities: bool) -> Array:
    """A class that the training rows lacked keeps its column, with the lowest score there is."""
    if scores.shape[1] != len(columns):
        raise InputError(f"it gave {scores.shape[1]} columns of probabilities for {len(columns)} classes")
    matrix = np.full((len(scores), len(task.classes)), 0.0 if are_probabilities else -np.inf)
    matrix[:, columns] = scores
    return matrix if task.positive is None else matrix[:, task.positive]


def _positions(said: Array, task: Task, fits_codes: bool) -> Array:
    if fits_codes:
        return said
    labels, position = said.tolist(), task.positions
    if strangers := set(labels) - position.keys():
        raise InputError(
            f"it predicted {listing(sorted(map(str, strangers)), 3)}, but the classes are {listing(position)}"
        )
    return np.fromiter(map(position.__getitem__, labels), np.int8 if len(position) < 128 else np.int32, len(labels))


def _one_per_row(said: Any, n_rows: int) -> Array:
    values = np.asarray(said)
    if values.size != n_rows:
        raise InputError(f"it gave predictions of shape {values.shape} for {n_rows} rows")
    return values.reshape(n_rows)


def _finite(values: Array, what: str) -> Array:
    if not np.isfinite(values).all():
        raise InputError(f"some of its {what} are NaN or infinite")
    return values


def agree(real: Output, other: Output) -> bool:
    """Whether another output says what a real fit said, up to rounding."""
    same_scores = real.scores is None or (other.scores is not None and _close(real.scores, other.scores))
    return same_scores and _close(real.predicted, other.predicted)


def _close(real: Any, other: Any) -> bool:
    if real.shape != other.shape:
        return False
    differ = real != other  # a class that the training rows lacked has an infinite score in both
    real, other = real[differ].astype(np.float64), other[differ]
    return bool(np.isfinite(real).all() and (np.abs(real - other) <= _TOLERANCE * np.maximum(1, np.abs(real))).all())


def assembled(splits: Splits, by_fold: Mapping[int, Output], served: Output | None) -> Output:
    """One output for all entries, from the folds that were fitted and, for the others, from a shortcut."""
    pieces, done = [], 0
    for fold in sorted(set(by_fold) - {ALL_ROWS}):
        entries = splits.entries(fold)
        pieces += [by_fold[fold]] if served is None else [served[done : entries.start], by_fold[fold]]
        done = entries.stop
    return replace(concatenated(pieces if served is None else [*pieces, served[done:]]), apparent=by_fold.get(ALL_ROWS))
