"""The libraries that have each metric, or that are a line or two from it. A metric may have none."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars_ds
import rapidstats.metrics as rapid
import scors
import statsmodels.api as sm
from scipy import special, stats
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from benchmarks.speed.samples import ManyClasses, Numbers, TwoClasses


class Peer(NamedTuple):
    name: str
    call: Callable
    takes_weights: bool = True


def sklearn(function, reads="predicted", then=float, **options):
    def call(sample):
        return then(function(sample.truth, getattr(sample, reads), sample_weight=sample.weight, **options))

    return Peer("scikit-learn", call)


def rapidstats(function, reads):
    return Peer("rapidstats", lambda sample: function(sample.truth, getattr(sample, reads)), takes_weights=False)


def of_polars(query, then=float, **options):
    expression = query("truth", "output", **options)
    return Peer("polars-ds", lambda sample: then(sample.frame.select(expression).item()), takes_weights=False)


def of_counts(field, *others, then=float, beta=1.0):
    def call(sample):
        return then(getattr(rapid.confusion_matrix(sample.truth, sample.predicted, beta, sample.weight), field))

    return [Peer("rapidstats", call), *others]


def of_ranks(name, **options):
    """scors wants bytes for the truth."""

    def by_scors(sample):
        return getattr(scors, name)(sample.flags.view(np.uint8), sample.scores, weights=sample.weight, **options)

    def by_rapidstats(sample):
        return getattr(rapid, name)(sample.flags, sample.scores, sample.weight)

    by_sklearn = sklearn(getattr(sk, f"{name}_score"), "scores", **options)
    return [Peer("scors", by_scors), *([] if options else [Peer("rapidstats", by_rapidstats)]), by_sklearn]


def macro(function, **options):
    return [sklearn(function, average="macro", **options)]


def of_matrices(formula):
    """The mean over classes, of their tn, fp, fn and tp."""
    return [sklearn(sk.multilabel_confusion_matrix, then=lambda cells: formula(*cells.reshape(-1, 4).T).mean())]


def on_the_curve(read):
    return [sklearn(sk.roc_curve, "scores", then=lambda curve: read(*curve[:2]), drop_intermediate=False)]


def net_benefit(sample):
    cells = rapid.confusion_matrix(sample.truth, sample.scores >= 0.2, sample_weight=sample.weight)
    return (cells.tp - cells.fp / 4) / (cells.tp + cells.fp + cells.tn + cells.fn)


def calibration_error(happened, chance, weight):
    weight = np.ones(len(chance)) if weight is None else weight
    sums = stats.binned_statistic(-chance, weight * (happened - chance), "sum", np.arange(-10, 1) / 10).statistic
    return np.abs(sums).sum() / weight.sum()


def top_label_error(sample):
    return calibration_error(sample.truth == sample.scores.argmax(axis=1), sample.scores.max(axis=1), sample.weight)


def calibration_slope(sample):
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-9)
    return model.fit(special.logit(sample.scores)[:, None], sample.truth, sample.weight).coef_.item()


def calibration_intercept(sample):
    ones, offset = np.ones(sample.rows), special.logit(sample.scores)
    return sm.GLM(sample.truth, ones, sm.families.Binomial(), offset, var_weights=sample.weight).fit().params.item()


OF_ANY_CLASSES = {
    "kappa": [sklearn(sk.cohen_kappa_score)],
    "kappa_linear": [sklearn(sk.cohen_kappa_score, weights="linear")],
    "kappa_quadratic": [sklearn(sk.cohen_kappa_score, weights="quadratic")],
}
PEERS = {
    TwoClasses: {
        "accuracy": of_counts("acc", sklearn(sk.accuracy_score)),
        "error_rate": of_counts("acc", sklearn(sk.zero_one_loss), then=lambda share: 1 - share),
        "balanced_accuracy": of_counts("balanced_accuracy", sklearn(sk.balanced_accuracy_score)),
        "precision": of_counts("precision", sklearn(sk.precision_score)),
        "recall": of_counts("tpr", sklearn(sk.recall_score)),
        "specificity": of_counts("tnr"),
        "false_positive_rate": of_counts("fpr"),
        "npv": of_counts("npv"),
        "selection_rate": of_counts("ppr"),
        "f1": of_counts("fbeta", sklearn(sk.f1_score)),
        "f2": of_counts("fbeta", beta=2.0),
        "mcc": of_counts("mcc", sklearn(sk.matthews_corrcoef)),
        "lr_positive": of_counts("plr"),
        "lr_negative": of_counts("nlr"),
        **OF_ANY_CLASSES,
        "roc_auc": of_ranks("roc_auc"),
        "average_precision": of_ranks("average_precision"),
        "partial_auc_0.1": of_ranks("roc_auc", max_fpr=0.1),
        "recall_at_specificity_0.9": on_the_curve(lambda fpr, tpr: np.interp(0.1 + 1e-13, fpr, tpr)),
        "specificity_at_recall_0.9": on_the_curve(lambda fpr, tpr: 1 - np.interp(0.9 - 1e-13, tpr, fpr)),
        "log_loss": [of_polars(polars_ds.query_log_loss), sklearn(sk.log_loss, "scores")],
        "brier": [
            rapidstats(rapid.brier_loss, "scores"),
            of_polars(polars_ds.query_l2),
            sklearn(sk.brier_score_loss, "scores"),
        ],
        "net_benefit_0.2": [Peer("rapidstats", net_benefit)],
        "ece_10": [Peer("SciPy", lambda sample: calibration_error(sample.truth, sample.scores, sample.weight))],
        "calibration_slope": [Peer("scikit-learn", calibration_slope)],
        "calibration_intercept": [Peer("statsmodels", calibration_intercept)],
        "oe_ratio": [],
        "ici": [],
    },
    Numbers: {
        "mae": [of_polars(polars_ds.query_l1), sklearn(sk.mean_absolute_error)],
        "mse": [
            rapidstats(rapid.mean_squared_error, "predicted"),
            of_polars(polars_ds.query_l2),
            sklearn(sk.mean_squared_error),
        ],
        "rmse": [
            rapidstats(rapid.root_mean_squared_error, "predicted"),
            of_polars(polars_ds.query_l2, then=np.sqrt),
            sklearn(sk.root_mean_squared_error),
        ],
        "r2": [rapidstats(rapid.r2, "predicted"), of_polars(polars_ds.query_r2), sklearn(sk.r2_score)],
        "mape": [of_polars(polars_ds.query_mape), sklearn(sk.mean_absolute_percentage_error)],
        "wape": [of_polars(polars_ds.query_mape, weighted=True)],
        "pinball_0.9": [sklearn(sk.mean_pinball_loss, alpha=0.9)],
    },
    ManyClasses: {
        "accuracy": [sklearn(sk.accuracy_score)],
        "error_rate": [sklearn(sk.zero_one_loss)],
        "balanced_accuracy": [sklearn(sk.balanced_accuracy_score)],
        "precision": macro(sk.precision_score),
        "recall": macro(sk.recall_score),
        "specificity": of_matrices(lambda tn, fp, fn, tp: tn / (tn + fp)),
        "npv": of_matrices(lambda tn, fp, fn, tp: tn / (tn + fn)),
        "f1": macro(sk.f1_score),
        "mcc": [sklearn(sk.matthews_corrcoef)],
        **OF_ANY_CLASSES,
        "roc_auc": [sklearn(sk.roc_auc_score, "scores", multi_class="ovr")],
        "roc_auc_ovo": [sklearn(sk.roc_auc_score, "scores", multi_class="ovo")._replace(takes_weights=False)],
        "average_precision": [sklearn(sk.average_precision_score, "scores")],
        "top_3_accuracy": [sklearn(sk.top_k_accuracy_score, "scores", k=3)],
        "log_loss": [sklearn(sk.log_loss, "scores")],
        "brier": [sklearn(sk.brier_score_loss, "scores")],
        "ece_10": [Peer("SciPy", top_label_error)],
    },
}
