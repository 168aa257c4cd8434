"""Tells what a fitted model's scores are, where the name of the method that gave them does not."""

import numpy as np

from heldout.arrays import Array
from heldout.data.scores import column_kind, matrix_kind
from heldout.fitting.nesting import (
    CALIBRATION,
    STACKING,
    Estimator,
    attributes,
    estimators_in,
    is_a,
    is_estimator,
    walk,
)

_XGBOOST_PROBABILITIES = ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")
_LIGHTGBM_PROBABILITIES = ("binary", "cross_entropy", "xentropy", "multiclass", "softmax")
# Their scores are their own work, whatever their parts give.
_SCORING_ANEW = (CALIBRATION, "AdaBoostClassifier", "BaseForest", "BaseGradientBoosting", "OneVsOneClassifier")


def are_probabilities(fitted: Estimator, scores: Array) -> bool:
    """Of what `predict_proba` gave. Margins may look like probabilities, so the model's objective counts too."""
    rounded = scores.astype(np.float32)  # as many models compute them
    kind = matrix_kind(rounded) if scores.shape[1] > 1 else column_kind(rounded)
    return kind == "probabilities" and not _gives_margins(fitted)


def are_scrambled(fitted: Estimator) -> bool:
    """One-vs-rest divides its members' probabilities by their sum, which leaves margins in no order."""
    dividers = (source for source in walk(fitted, _scoring_parts) if is_a(source, "OneVsRestClassifier"))
    return any(len(divider.estimators_) > 1 and _gives_margins(divider) for divider in dividers)


def are_of_pairs(fitted: Estimator) -> bool:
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
    if is_a(fitted, *_SCORING_ANEW):
        return []
    if is_a(fitted, "Pipeline"):
        return [fitted.steps[-1][1]]
    if is_a(fitted, *STACKING):
        return [fitted.final_estimator_] if hasattr(fitted, "final_estimator_") else []
    held = {name: value for name, value in attributes(fitted).items() if _may_hold_estimators(value)}
    learnt = [value for name, value in held.items() if name.endswith("_") and name != "best_params_"]
    return estimators_in(learnt) or estimators_in(held)


def _may_hold_estimators(value: object) -> bool:
    """Spares a look through the data that some models keep."""
    if isinstance(value, list | tuple):
        return bool(estimators_in(value[:3]))
    return is_estimator(value)
