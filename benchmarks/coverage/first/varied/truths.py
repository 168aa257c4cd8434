"""The value of each metric in a population, from scikit-learn and NumPy alone."""

from functools import partial

import numpy as np
from scipy import special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression


def _binary_or_macro(function, y_true, y_pred, sample_weight):
    average = "binary" if y_true.max() == 1 else "macro"
    return function(y_true, y_pred, average=average, sample_weight=sample_weight)


def _calibration_slope(y_true, y_score, sample_weight):
    unpenalised = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-8)
    return unpenalised.fit(special.logit(y_score)[:, None], y_true, sample_weight).coef_.item()


def _cost(fn, fp, y_true, y_pred, sample_weight):
    return np.average(np.where(y_true, fn, fp) * (y_true != y_pred), weights=sample_weight)


OF_PREDICTIONS = {
    **{f"cost(fn={fn},fp={fp})": partial(_cost, fn, fp) for fn, fp in [(3, 1), (10, 1), (100, 1), (1, 20)]},
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "precision": partial(_binary_or_macro, metrics.precision_score),
    "recall": partial(_binary_or_macro, metrics.recall_score),
    "specificity": partial(metrics.recall_score, pos_label=0),
    "f1": partial(_binary_or_macro, metrics.f1_score),
    "f2": partial(_binary_or_macro, partial(metrics.fbeta_score, beta=2)),
    "f1_weighted": partial(metrics.f1_score, average="weighted"),
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "r2": metrics.r2_score,
    "mape": metrics.mean_absolute_percentage_error,
}
OF_SCORES = {
    "roc_auc": partial(metrics.roc_auc_score, multi_class="ovr"),
    "partial_auc": partial(metrics.roc_auc_score, max_fpr=0.2),
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "log_loss": metrics.log_loss,
    "calibration_slope": _calibration_slope,
}


def of_rows(metric, rows, model=None):
    """`rows` holds arguments of `heldout.score`. `model` names one of several."""
    function, said = (
        (OF_SCORES[metric], rows["y_score"]) if metric in OF_SCORES else (OF_PREDICTIONS[metric], rows["y_pred"])
    )
    return function(rows["y_true"], said if model is None else said[model], sample_weight=rows.get("sample_weight"))


def of_confusion(metric, joint):
    """Exact: each cell of the joint distribution is one row, weighted by its probability."""
    y_true, y_pred = np.indices(joint.shape).reshape(2, -1)
    return of_rows(metric, {"y_true": y_true, "y_pred": y_pred, "sample_weight": joint.ravel()})


def of_model(metric, model, rows):
    """`rows` holds arguments of `heldout.evaluate`."""
    if metric not in OF_SCORES:
        return of_rows(metric, {"y_true": rows["y"], "y_pred": model.predict(rows["X"])})
    probabilities = model.predict_proba(rows["X"])
    y_score = probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
    return of_rows(metric, {"y_true": rows["y"], "y_score": y_score})
