"""Curves, named intervals and tests, against scikit-learn, SciPy and statsmodels."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.multitest import multipletests

from heldout import InputError, score

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=150)
A, B = (special.expit(signal * (Y - 0.5) + RNG.normal(size=150)) for signal in (1.6, 1.0))
NUMBERS = RNG.normal(size=150)
NEAR, FAR = (NUMBERS + spread * RNG.laplace(size=150) for spread in (1, 1.15))


@pytest.mark.parametrize("weight", [None, RNG.lognormal(size=150)], ids=["plain", "weighted"])
def test_roc_and_precision_recall_curves(weight):
    scores = A.round(1)
    result = score(Y, y_score=scores, sample_weight=weight)
    want = sk.roc_curve(Y, scores, sample_weight=weight, drop_intermediate=False)
    assert result.curve("roc")[["fpr", "tpr", "threshold"]].to_numpy() == approx(np.column_stack(want))
    precision, recall, cuts = sk.precision_recall_curve(Y, scores, sample_weight=weight)
    want = np.column_stack([precision[:-1], recall[:-1], cuts])[::-1]
    assert result.curve("pr")[["precision", "recall", "threshold"]].to_numpy() == approx(want)


def test_calibration_threshold_and_net_benefit_curves():
    scores = A.round(1)
    result = score(Y, y_score=scores)
    want = np.column_stack(calibration_curve(Y, scores, n_bins=10))
    assert result.curve("calibration")[["observed", "predicted"]].to_numpy() == approx(want)
    cuts = result.curve("threshold")
    assert list(cuts.f1) == approx([sk.f1_score(Y, scores >= cut) for cut in np.unique(scores)[::-1]])
    benefit = result.curve("net_benefit")
    want = [np.mean((scores >= cut) * (Y - (1 - Y) * cut / (1 - cut))) for cut in benefit.threshold]
    assert list(benefit.net_benefit) == approx(want)


def auc(truth, scores, axis=-1):
    m = truth.sum(axis)
    return ((stats.rankdata(scores, axis=axis) * truth).sum(axis) - m * (m + 1) / 2) / (m * (truth.shape[axis] - m))


def rmse(truth, said, axis=-1):
    return np.sqrt(((truth - said) ** 2).mean(axis))


def f1(truth, scores, axis=-1):
    return 2 * (truth * (scores >= 0.5)).sum(axis) / (truth + (scores >= 0.5)).sum(axis)


@pytest.mark.parametrize(("interval", "method"), [("bootstrap", "percentile"), ("bca", "BCa")])
@pytest.mark.parametrize(("name", "statistic"), [("roc_auc", auc), ("f1", f1), ("rmse", rmse)])
def test_bootstrap_intervals_equal_scipys(interval, method, name, statistic):
    data, result = ((NUMBERS, NEAR), score(NUMBERS, NEAR)) if name == "rmse" else ((Y, A), score(Y, y_score=A))
    want = stats.bootstrap(data, statistic, paired=True, method=method, n_resamples=10_000, random_state=0)
    found = result.estimate(name, interval=interval, n_resamples=10_000)
    # The difference between two such random ends has a standard deviation of about 0.04 standard errors.
    assert (found.low, found.high) == approx(tuple(want.confidence_interval), abs=0.16 * want.standard_error)


def test_permutation_test_equals_scipys():
    def difference(a, b, axis):
        return rmse(NUMBERS, a, axis) - rmse(NUMBERS, b, axis)

    want = stats.permutation_test((NEAR, FAR), difference, permutation_type="samples", random_state=0)
    found = score(NUMBERS, {"a": NEAR, "b": FAR}).compare("a", "b", "rmse", test="permutation", n_resamples=10_000)
    assert found.difference.value == approx(want.statistic)
    assert found.p_value == approx(want.pvalue, abs=0.025)


def test_permuting_accuracy_approaches_the_exact_sign_test():
    a, b = (A >= 0.5) == Y, (B >= 0.5) == Y
    found = score(Y, y_score={"a": A, "b": B}).compare("a", "b", "accuracy", test="permutation", n_resamples=10_000)
    assert found.p_value == approx(stats.binomtest((a & ~b).sum(), (a ^ b).sum()).pvalue, abs=0.02)


def test_holm_equals_statsmodels():
    rng = np.random.default_rng(1)
    table = score(NUMBERS, {f"m{k}": NUMBERS + (1 + k / 6) * rng.normal(size=150) for k in range(5)}).comparisons()
    significant, adjusted, *_ = multipletests(table.p_value, method="holm")
    assert list(table.p_adjusted) == approx(adjusted)
    assert list(table.verdict != "inconclusive") == list(significant)


@pytest.mark.parametrize("name", ["accuracy", "f1", "roc_auc", "log_loss"])
def test_identical_models_have_a_p_value_of_one(name):
    found = score(Y, y_score={"a": A, "b": A}).compare("a", "b", name)
    assert (found.difference.value, found.p_value, found.verdict) == (0, 1, "inconclusive")


def test_verdicts_follow_the_direction_of_the_metric():
    result = score(NUMBERS, {"good": NEAR, "bad": NEAR + 3})
    assert [result.compare("good", "bad", name).verdict for name in ("mae", "r2")] == ["better", "better"]
    assert result.compare("bad", "good", "mae").verdict == "worse"
    assert result.compare("bad", "good", "mae", margin=10).verdict == "equivalent"


@pytest.mark.parametrize(("name", "interval"), [("accuracy", "wilson"), ("accuracy", "exact"), ("roc_auc", "delong")])
def test_methods_for_independent_rows_refuse_groups(name, interval):
    with pytest.raises(InputError, match="groups"):
        score(Y, y_score=A, groups=np.arange(150) // 5).estimate(name, interval=interval)
