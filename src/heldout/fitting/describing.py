"""Any estimator in words, for a methods paragraph."""

import math
import re

from sklearn.pipeline import Pipeline

from heldout.fitting.encoding import TableEncoder
from heldout.fitting.nesting import Estimator, is_a, is_estimator
from heldout.words import joined

_LONGEST_DESCRIPTION = 200
_ENCODING = ("median imputation", "encoding of text")
_IN_WORDS = {
    "Dummy": "a constant prediction",
    "LinearRegression": "a linear regression",
    "Ridge": "a ridge model",
    "Lasso": "a lasso",
    "LinearDiscriminantAnalysis": "a linear discriminant analysis",
    "GaussianNB": "a naive Bayes model",
    "KNeighbors": "a nearest-neighbour model",
    "DecisionTree": "a decision tree",
    "RandomForest": "a random forest",
    **dict.fromkeys(("HistGradientBoosting", "GradientBoosting", "LGBM", "XGB", "CatBoost"), "boosted trees"),
    **dict.fromkeys(("SVC", "SVR", "LinearSVC", "LinearSVR"), "a support vector machine"),
    "MLP": "a neural network",
}


def described(estimator: Estimator) -> str:
    """Its steps, with the settings that are not defaults."""
    if isinstance(estimator, Pipeline):
        *before, last = [described(step) for _, step in estimator.steps if hasattr(step, "fit")] or ["Pipeline"]
        steps = [part for step in before for part in (_ENCODING if step == joined(_ENCODING) else [step])]
        return f"{last}, after {joined(steps)}" if steps else last
    if isinstance(estimator, TableEncoder):
        return joined(_ENCODING)
    if is_a(estimator, "Fitted"):
        return f"{described(estimator.model)}, fitted beforehand to other rows and never refitted"
    if is_a(estimator, "EarlyStopped"):
        model = described(estimator.model) if is_estimator(estimator.model) else "histogram gradient boosting"
        size = estimator.validation_size
        rows = f"{size:.0%}" if size < 1 else f"{size:,}"
        return f"{model}, stopped after {estimator.patience} rounds without gain on {rows} of its training rows"
    call, kind = _call(estimator), re.sub("(Classifier|Regressor)$", "", type(estimator).__name__)
    if call == "StandardScaler":
        return "standardisation"
    is_logistic = kind == "LogisticRegression" and hasattr(estimator, "C")
    if not (words := _logistic_regression(estimator) if is_logistic else _IN_WORDS.get(kind)):
        return call
    return f"{words}, as {call}" if "(" in words + call else f"{words} ({call})"


def _call(estimator: Estimator) -> str:
    if not hasattr(estimator, "get_params"):
        return type(estimator).__name__
    text = re.sub(r" at 0x\w+", "", " ".join(repr(estimator).split())).removesuffix("()")
    if len(text) <= _LONGEST_DESCRIPTION:
        return text
    values = estimator.get_params(deep=False).items()  # XGBoost also prints each setting that is not set
    shown = (f"{name}={value!r}" for name, value in values if isinstance(value, str | int | float))
    return f"{type(estimator).__name__}({', '.join(shown)}, …)"


def _logistic_regression(estimator: Estimator) -> str:
    """scikit-learn penalises it by default, which a statistician would not assume."""
    penalty = getattr(estimator, "penalty", "deprecated")
    if penalty is None or math.isinf(estimator.C):
        return "a logistic regression"
    if penalty == "deprecated":  # from scikit-learn 1.8, l1_ratio alone decides
        penalty = {None: "l2", 0: "l2", 1: "l1"}.get(estimator.l1_ratio, "elasticnet")
    kind = "elastic net" if penalty == "elasticnet" else penalty.upper()
    return f"a penalised logistic regression ({kind} penalty, C = {estimator.C:g})"
