"""Asks a fitted model for its predictions, once, tells what kind its scores are, and binds them to the classes."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from heldout.arrays import Array, code_type
from heldout.data.columns import to_coded
from heldout.data.output import Output
from heldout.data.scores import column_kind, matrix_kind
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.fitting import nesting
from heldout.fitting.features import FeatureData
from heldout.fitting.models import Learner, is_plain
from heldout.fitting.nesting import Estimator, attributes, estimators_in, is_a, walk
from heldout.hints import Label
from heldout.words import listing

OutputPart = Literal["predicted", "scores"]
_XGBOOST_PROBABILITIES = ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")
_LIGHTGBM_PROBABILITIES = ("binary", "cross_entropy", "xentropy", "multiclass", "softmax")
# Their scores are their own work, whatever their parts give.
_SCORING_ANEW = ("AdaBoostClassifier", "BaseForest", "BaseGradientBoosting", "OneVsOneClassifier")
_TOLERANCE = 1e-8
_FEW_LABELS = 500
# scikit-learn's classifiers whose `predict` is just the likeliest class of `predict_proba`.
_VOTERS = ("DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees", "KNeighbors")
_LIKELIEST_CLASS = {f"{stem}Classifier" for stem in _VOTERS}


def predict(fitted: Estimator, learner: Learner, X: FeatureData, n_rows: int, only: OutputPart | None = None) -> Output:
    """A classifier is asked for its labels and its scores, or for `only` one of them."""
    task = learner.task
    while type(fitted) is Pipeline:
        for _, step in fitted.steps[:-1]:
            X = X if step is None or isinstance(step, str) else step.transform(X)
        fitted = fitted.steps[-1][1]
    if not task.is_categorical:
        numbers = _shaped(fitted.predict(X, **learner.checking), n_rows, *learner.y.shape[1:])
        return Output(_finite(numbers, "predictions"))
    known = getattr(fitted, "classes_", None)
    columns = np.arange(len(task.classes)) if known is None else _positions(np.asarray(known), learner)
    scores, are_probabilities = (None, False) if only == "predicted" else _scores(fitted, X, n_rows, learner.checking)
    if only == "scores":
        predicted = None
    elif scores is not None and _predicts_highest(fitted, scores, are_probabilities):
        predicted = columns[scores.argmax(axis=1)]
    else:
        predicted = _positions(_shaped(fitted.predict(X), n_rows), learner)
    if scores is None or (scores.shape[1] != len(columns) and not are_probabilities):
        return Output(predicted)
    return Output(predicted, _by_class(scores, columns, task, are_probabilities), are_probabilities)


def _predicts_highest(fitted: Estimator, scores: Array, are_probabilities: bool) -> bool:
    """Whether its `predict` would only work the scores out again, and take the highest."""
    if is_plain(fitted, {"SVC"}):
        return not are_probabilities and len(fitted.classes_) == 2 and bool(scores.all())
    if is_a(fitted, "LeanForest"):
        return True
    is_lightgbm = is_plain(fitted, {"LGBMClassifier"}, "lightgbm")
    return is_plain(fitted, _LIKELIEST_CLASS) or (is_lightgbm and are_probabilities)


def _scores(fitted: Estimator, X: FeatureData, n_rows: int, checking: dict[str, bool]) -> tuple[Array | None, bool]:
    if hasattr(fitted, "predict_proba"):
        scores = _finite(fitted.predict_proba(X, **checking), "probabilities").reshape(n_rows, -1)
        if is_plain(fitted, _LIKELIEST_CLASS) or _are_probabilities(fitted, scores):
            return scores, True
        return (None if _are_scrambled(fitted) else scores), False
    if hasattr(fitted, "decision_function"):
        scores = _finite(fitted.decision_function(X), "scores").reshape(n_rows, -1)
        if scores.shape[1] == 1:
            return np.hstack([-scores, scores]), False
        if not _are_of_pairs(fitted):
            return scores, False
    return None, False


def _by_class(scores: Array, columns: Array, task: Task, are_probabilities: bool) -> Array:
    """A class that the training rows lacked keeps its column, with the lowest score there is."""
    if scores.shape[1] != len(columns):
        raise InputError(f"it gave {scores.shape[1]} columns of probabilities for {len(columns)} classes")
    matrix = np.full((len(scores), len(task.classes)), 0.0 if are_probabilities else -np.inf)
    matrix[:, columns] = scores
    return matrix if task.positive is None else matrix[:, task.positive]


def _positions(predicted: Array, learner: Learner) -> Array:
    if learner.fits_codes:
        return predicted
    if predicted.dtype.kind in "biu" and len(predicted) > _FEW_LABELS:  # far quicker than a Python loop
        distinct = to_coded(predicted)
        return np.asarray(_positions_of(list(distinct.levels), learner)[distinct.codes])
    return _positions_of(predicted.tolist(), learner)


def _positions_of(labels: list[Label], learner: Learner) -> Array:
    positions = learner.task.positions
    if strangers := sorted(map(str, set(labels) - positions.keys())):
        raise InputError(f"it predicted {listing(strangers, 3)}, but the classes are {listing(positions)}")
    return np.fromiter(map(positions.__getitem__, labels), code_type(len(positions)), len(labels))


def _shaped(predicted: ArrayLike, *shape: int) -> Array:
    """Axes of length 1 may come and go."""
    values = np.asarray(predicted)
    if list(values.squeeze().shape) != [size for size in shape if size != 1]:
        raise InputError(f"it gave predictions of shape {values.shape} for {shape[0]} rows")
    return values.reshape(shape)


def _finite(output: ArrayLike, what: str) -> Array:
    values = np.array(output, dtype=np.float64)
    if not np.isfinite(values).all():
        raise InputError(f"some of its {what} are NaN or infinite")
    return values


def agree(real: Output, other: Output) -> bool:
    """Whether another output is that of a real fit, up to rounding."""
    return _close(real.scores, other.scores) and _close(real.predicted, other.predicted)


def _close(real: Array | None, other: Array | None) -> bool:
    if real is None or other is None or real.shape != other.shape:
        return real is None
    differ = real != other  # a class that the training rows lacked has an infinite score in both
    real, other = real[differ].astype(np.float64), other[differ]
    is_near = np.abs(real - other) <= _TOLERANCE * np.maximum(1, np.abs(real))
    return bool(np.isfinite(real).all() and is_near.all())


def _are_probabilities(fitted: Estimator, scores: Array) -> bool:
    """Of what `predict_proba` gave. Margins may look like probabilities, so the model's objective counts too."""
    rounded = scores.astype(np.float32)  # as many models compute them
    kind = matrix_kind(rounded) if scores.shape[1] > 1 else column_kind(rounded)
    return kind == "probabilities" and not _gives_margins(fitted)


def _are_scrambled(fitted: Estimator) -> bool:
    """One-vs-rest divides its members' probabilities by their sum, which leaves margins in no order."""
    dividers = (source for source in walk(fitted, _scoring_parts) if is_a(source, "OneVsRestClassifier"))
    return any(len(divider.estimators_) > 1 and _gives_margins(divider) for divider in dividers)


def _are_of_pairs(fitted: Estimator) -> bool:
    """Whether `decision_function` has a column for each pair of classes. With three, the shape does not show it."""
    sources = walk(fitted, _scoring_parts)
    of_pairs = (source for source in sources if attributes(source).get("decision_function_shape") == "ovo")
    return any(len(getattr(source, "classes_", ())) > 2 for source in of_pairs)


def _gives_margins(fitted: Estimator) -> bool:
    return any(map(_has_raw_objective, walk(fitted, _scoring_parts)))


def _has_raw_objective(fitted: Estimator) -> bool:
    if is_a(fitted, "XGBClassifier"):
        return isinstance(fitted.objective, str) and fitted.objective not in _XGBOOST_PROBABILITIES
    return is_a(fitted, "LGBMClassifier") and fitted.objective not in (None, *_LIGHTGBM_PROBABILITIES)


def _scoring_parts(fitted: Estimator) -> list[Estimator]:
    """The fitted estimators whose scores reach its own, such as the winner of a search."""
    if is_a(fitted, nesting.CALIBRATION, *_SCORING_ANEW):
        return []
    if is_a(fitted, "Pipeline"):
        return [fitted.steps[-1][1]]
    if is_a(fitted, *nesting.STACKING):
        return [fitted.final_estimator_] if hasattr(fitted, "final_estimator_") else []
    held = {name: value for name, value in attributes(fitted).items() if _may_hold_estimators(value)}
    learnt = [value for name, value in held.items() if name.endswith("_") and name != "best_params_"]
    return estimators_in(learnt) or estimators_in(held)


def _may_hold_estimators(value: object) -> bool:
    """Spares a look through the data that some models keep."""
    if isinstance(value, list | tuple):
        return bool(estimators_in(value[:3]))
    return nesting.is_estimator(value)
