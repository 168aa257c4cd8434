import numpy as np
import pytest
from inference.worked import AMOUNTS, ERRORS, FORECAST, SCORES, WEIGHT, N, Y, kfold, linearized, slopes
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

CASES = {
    "f1": (sk.f1_score, Y, (SCORES >= 0.5).astype(int)),
    "mcc": (sk.matthews_corrcoef, Y, (SCORES >= 0.5).astype(int)),
    "roc_auc": (sk.roc_auc_score, Y, SCORES),
    "average_precision": (sk.average_precision_score, Y, SCORES),
    "log_loss": (sk.log_loss, Y, SCORES),
    "rmse": (sk.root_mean_squared_error, AMOUNTS, FORECAST),
    "r2": (sk.r2_score, AMOUNTS, FORECAST),
}


@pytest.mark.parametrize("name", CASES)
def test_influence_is_the_infinitesimal_jackknife(name):
    function, truth, output = CASES[name]
    truth, output, weight = truth[:12], output[:12], WEIGHT[:12]
    x = linearized(name, truth, output, weight=weight)
    assert x.metric.reported(x.value) == approx([function(truth, output, sample_weight=weight)])
    influence = x.influence_as_reported() if name == "rmse" else x.influence
    assert influence == approx(slopes(function, truth, output, weight), abs=1e-5)


def test_a_mean_has_the_textbook_variance_and_kurtosis_in_each_segment():
    x = linearized("mae", AMOUNTS, FORECAST, segments=np.arange(N) // 20)
    assert x.variance == approx(ERRORS.reshape(2, 20).var(axis=1) / 20)
    assert x.shape.skewness == approx(stats.skew(ERRORS.reshape(2, 20), axis=1))
    assert x.shape.kurtosis == approx(stats.kurtosis(ERRORS.reshape(2, 20), axis=1, fisher=False))


def test_with_weights_the_kurtosis_is_that_of_weight_times_influence():
    terms = WEIGHT * (ERRORS - np.average(ERRORS, weights=WEIGHT))
    assert linearized("mae", AMOUNTS, FORECAST, weight=WEIGHT).shape.kurtosis == approx(
        [stats.kurtosis(terms, fisher=False)]
    )


def test_repeats_never_add_rows():
    x = linearized("recall", Y, np.tile(SCORES, 3), kfold(4, 3))
    assert [*x.trials, *x.class_counts.ravel()] == approx([15, 25, 15])
    assert x.variance == approx([np.var(SCORES[Y == 1] >= 0.5) / 15])


def test_a_difference_has_the_variance_of_the_paired_differences():
    a, b = (linearized("mae", AMOUNTS, forecast) for forecast in (FORECAST, np.zeros(N)))
    assert (a - b).variance == approx([np.var(ERRORS - np.abs(AMOUNTS)) / N])
