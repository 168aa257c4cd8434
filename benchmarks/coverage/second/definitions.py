"""Metrics from their definitions, without heldout, for the true values of a very large sample."""

import numpy as np
from scipy import special
from sklearn import metrics


def _mean(values, rows):
    return np.average(values, weights=rows.get("sample_weight"))


def _rates(rows):
    """The recall and the specificity of the predicted labels."""
    y, called = rows["y_true"], rows["y_pred"]
    return _mean(y * called, rows) / _mean(y, rows), _mean((1 - y) * (1 - called), rows) / _mean(1 - y, rows)


def _roc(rows):
    return metrics.roc_curve(rows["y_true"], rows["y_score"], sample_weight=rows.get("sample_weight"))[:2]


def lr_positive(rows):
    recall, specificity = _rates(rows)
    return recall / (1 - specificity)


def lr_negative(rows):
    recall, specificity = _rates(rows)
    return (1 - recall) / specificity


def ppv(rows, prevalence):
    return special.expit(special.logit(prevalence) + np.log(lr_positive(rows)))


def npv(rows, prevalence):
    return special.expit(-special.logit(prevalence) - np.log(lr_negative(rows)))


def kappa_linear(rows):
    return metrics.cohen_kappa_score(rows["y_true"], rows["y_pred"], weights="linear")


def kappa_quadratic(rows):
    return metrics.cohen_kappa_score(rows["y_true"], rows["y_pred"], weights="quadratic")


def recall_at_specificity(rows, specificity):
    false_positive_rates, recalls = _roc(rows)
    return np.interp(1 - specificity, false_positive_rates, recalls)


def specificity_at_recall(rows, recall):
    false_positive_rates, recalls = _roc(rows)
    return 1 - np.interp(recall, recalls, false_positive_rates)


def net_benefit(rows, threshold):
    gain = np.where(rows["y_true"], 1, -threshold / (1 - threshold))
    return _mean(gain * (rows["y_score"] >= threshold), rows)


def oe_ratio(rows):
    return _mean(rows["y_true"], rows) / _mean(rows["y_score"], rows)


def ici(rows):
    """`true_risk` is the chance of the outcome given the prediction alone."""
    return _mean(np.abs(rows["true_risk"] - rows["y_score"]), rows)


def pinball(rows, quantile):
    shortfall = rows["y_true"] - rows["y_pred"]
    return _mean(shortfall * (quantile - (shortfall < 0)), rows)


def wape(rows):
    return _mean(np.abs(rows["y_true"] - rows["y_pred"]), rows) / _mean(np.abs(rows["y_true"]), rows)


def roc_auc(rows):
    return metrics.roc_auc_score(rows["y_true"], rows["y_score"])


def brier(rows):
    return _mean((rows["y_true"] - rows["y_score"]) ** 2, rows)


def r2(rows):
    return metrics.r2_score(rows["y_true"], rows["y_pred"])


def logistic_coefficients(X, y, penalty=0.0):
    """The intercept and the slopes, by Newton's method."""
    X = np.column_stack([np.ones(len(X)), X])
    coefficients, ridge = np.zeros(X.shape[1]), np.diag(np.r_[0, np.full(X.shape[1] - 1, penalty)])
    for _ in range(25):
        risk = special.expit(X @ coefficients)
        step = np.linalg.solve(X.T * (risk * (1 - risk)) @ X + ridge, X.T @ (y - risk) - ridge @ coefficients)
        coefficients += step
        if np.abs(step).max() < 1e-3:
            break
    return coefficients


def calibration_slope(rows):
    return logistic_coefficients(special.logit(rows["y_score"]), rows["y_true"])[1]


PLAIN = (lr_positive, lr_negative, kappa_linear, kappa_quadratic, oe_ratio, ici, wape)
OF_A_NUMBER = (ppv, npv, recall_at_specificity, specificity_at_recall, net_benefit, pinball)
OF_FITS = (roc_auc, brier, r2, calibration_slope)
BY_NAME = {definition.__name__: definition for definition in (*PLAIN, *OF_A_NUMBER, *OF_FITS)}


def true_value(metric, rows):
    """A name may end in its number, as "pinball_0.9" does. That of "ppv" and "npv" is the prevalence."""
    if metric in BY_NAME:
        return BY_NAME[metric](rows)
    name, _, number = metric.rpartition("_")
    return BY_NAME[name](rows, float(number))
