"""Metrics as plain functions that return a float, and the means to declare your own.

>>> from heldout import metrics
>>> metrics.roc_auc([0, 0, 1, 1], [50, 52, 51, 53])
0.75
"""

from heldout.arrays import ratio
from heldout.metrics import labels, probability, ranking, regression
from heldout.metrics.declare import metric
from heldout.metrics.kinds import Proportion
from heldout.metrics.plain import fbeta, label_function, number_function, partial_auc, score_function
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.sums import Sums

accuracy = label_function(labels.accuracy)
error_rate = label_function(labels.error_rate)
balanced_accuracy = label_function(labels.balanced_accuracy)
precision = label_function(labels.precision)
recall = label_function(labels.recall)
specificity = label_function(labels.specificity)
false_positive_rate = label_function(labels.false_positive_rate)
npv = label_function(labels.npv)
f1 = label_function(labels.f1)
mcc = label_function(labels.mcc)
kappa = label_function(labels.kappa)
sensitivity = true_positive_rate = tpr = recall
true_negative_rate = tnr = specificity
fpr = false_positive_rate
ppv = precision

roc_auc = score_function(ranking.roc_auc)
roc_auc_ovo = score_function(ranking.roc_auc_ovo)
average_precision = score_function(ranking.average_precision)
log_loss = score_function(probability.log_loss)
brier = score_function(probability.brier)
calibration_slope = score_function(probability.calibration_slope)
calibration_intercept = score_function(probability.calibration_intercept)

mae = number_function(regression.mae)
mse = number_function(regression.mse)
rmse = number_function(regression.rmse)
r2 = number_function(regression.r2)
mape = number_function(regression.mape)

__all__ = [
    "Confusion",
    "Proportion",
    "Sums",
    "accuracy",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "calibration_intercept",
    "calibration_slope",
    "error_rate",
    "f1",
    "false_positive_rate",
    "fbeta",
    "fpr",
    "kappa",
    "log_loss",
    "mae",
    "mape",
    "mcc",
    "metric",
    "mse",
    "npv",
    "partial_auc",
    "ppv",
    "precision",
    "r2",
    "ratio",
    "recall",
    "rmse",
    "roc_auc",
    "roc_auc_ovo",
    "sensitivity",
    "specificity",
    "tnr",
    "tpr",
    "true_negative_rate",
    "true_positive_rate",
]
