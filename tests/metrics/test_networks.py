"""Logits, top-k accuracy and the expected calibration error."""

import numpy as np
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, metrics, score

RNG = np.random.default_rng(0)
Y = RNG.integers(8, size=200)
LOGITS = 2 * np.eye(8)[Y] + 2 * RNG.normal(size=(200, 8))
P = special.softmax(LOGITS, axis=1)


@pytest.mark.parametrize("weight", [None, RNG.lognormal(size=200)], ids=["plain", "weighted"])
@pytest.mark.parametrize("scores", [P, LOGITS.round()], ids=["distinct", "tied"])
@pytest.mark.parametrize("k", [1, 2, 5, 7])
def test_top_k_accuracy_is_scikit_learns(k, scores, weight):
    want = sk.top_k_accuracy_score(Y, scores, k=k, sample_weight=weight)
    assert metrics.top_k_accuracy(Y, scores, k=k, sample_weight=weight) == approx(want)
    assert score(Y, y_score=scores, sample_weight=weight).estimate(f"top_{k}_accuracy").value == approx(want)


def test_top_k_accuracy_is_a_proportion():
    found, right = score(Y, y_score=P).estimate("top_5_accuracy"), sk.top_k_accuracy_score(Y, P, k=5, normalize=False)
    assert (found.low, found.high) == approx(proportion_confint(right, 200, method="wilson"))


@pytest.mark.parametrize("n_bins", [1, 4, 15])
def test_ece_is_the_gap_of_scikit_learns_calibration_curve(n_bins):
    truth, chance = 1 * (Y == 0), (P[:, 0] * 8).round() / 8  # some lie on the edges of bins
    observed, said = calibration_curve(truth, chance, n_bins=n_bins)
    sizes = np.unique(np.ceil(chance * n_bins).clip(min=1), return_counts=True)[1]
    want = np.average(abs(observed - said), weights=sizes)
    assert metrics.ece(truth, chance, n_bins=n_bins) == approx(want)
    assert score(truth, y_score=chance).estimate(f"ece_{n_bins}").value == approx(want)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_logits_of_several_classes_go_through_a_softmax(dtype):
    logits = LOGITS.astype(dtype)
    chances, result = special.softmax(logits.astype(float), axis=1), score(Y, y_score=logits, logits=True)
    assert result.estimate("log_loss").value == approx(sk.log_loss(Y, chances))
    assert result.estimate("roc_auc").value == approx(sk.roc_auc_score(Y, chances, multi_class="ovr"))
    assert result.estimate("accuracy").value == approx(sk.accuracy_score(Y, logits.argmax(axis=1)))


@pytest.mark.parametrize("columns", [0, [0], [1, 0]], ids=["vector", "column", "two columns"])
def test_logits_of_two_classes(columns):
    truth, log_odds = 1 * (Y == 0), LOGITS[:, 0] - (LOGITS[:, 1] if columns == [1, 0] else 0)
    result = score(truth, y_score=LOGITS[:, columns], logits=True)
    assert result.estimate("log_loss").value == approx(sk.log_loss(truth, special.expit(log_odds)))
    assert result.estimate("f1").value == approx(sk.f1_score(truth, log_odds > 0))


@pytest.mark.filterwarnings("error")
def test_large_logits_keep_their_loss_and_their_order():
    want = -special.log_softmax(100 * LOGITS, axis=1)[np.arange(200), Y].mean()
    assert score(Y, y_score=100 * LOGITS, logits=True).estimate("log_loss").value == approx(want)
    truth, large = 1 * (Y == 0), 100 * LOGITS[:, 0]
    result = score(truth, y_score=large, logits=True)
    assert result.estimate("log_loss").value == approx(np.logaddexp(0, (1 - 2 * truth) * large).mean())
    assert result.estimate("roc_auc").value == approx(sk.roc_auc_score(truth, large))


def test_top_k_accuracy_of_large_logits():
    found = score(Y, y_score=300 * LOGITS, logits=True).estimate("top_5_accuracy").value
    assert found == approx(sk.top_k_accuracy_score(Y, LOGITS, k=5))


def test_a_class_that_is_masked_with_minus_infinity_has_no_chance():
    logits = np.where((np.arange(8) != Y[:, None]) & (LOGITS < -1), -np.inf, LOGITS)
    found = score(Y, y_score=logits, logits=True).estimate("log_loss").value
    assert found == approx(sk.log_loss(Y, special.softmax(logits, axis=1)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y_score": P, "logits": True}, "probabilities already"),
        ({"y_pred": Y, "logits": True}, "y_score"),
        ({"y_score": P, "metrics": "top_8_accuracy"}, "9 classes"),
        ({"y_score": P, "metrics": "top_0_accuracy"}, "whole number"),
        ({"y_score": P, "metrics": "ece_2.5"}, "whole number"),
        ({"y_pred": Y, "metrics": "top_2_accuracy"}, "scores"),
        ({"y_score": LOGITS, "metrics": "ece"}, "logits=True"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        score(Y, **options)
