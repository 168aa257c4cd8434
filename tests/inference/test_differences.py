import numpy as np
from inference import worked
from inference.worked import AMOUNTS, ERRORS, FORECAST, RIVAL, SCORES, N, Y, Z, around, delong, kfold, linearized
from pytest import approx
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from heldout.inference.binomial import tango
from heldout.inference.bootstrap import resampled_weights
from heldout.inference.differences import differences, holm
from heldout.inference.settings import Settings

A_RIGHT, B_RIGHT = ((scores >= 0.5) == Y for scores in (SCORES, RIVAL))
ONLY_A, ONLY_B = np.sum(A_RIGHT & ~B_RIGHT), np.sum(B_RIGHT & ~A_RIGHT)


def compared(name, truth=Y, outputs=(SCORES, RIVAL), resampling=None, test="auto"):
    """The difference, its two ends and the p-value."""
    a, b = (linearized(name, truth, output, resampling) for output in outputs)
    return np.ravel(differences(a, b, Settings(), test)[:4])


def z_test(difference, variance):
    return [difference, *around(difference, Z * variance**0.5), 2 * stats.norm.sf(abs(difference) / variance**0.5)]


def test_accuracy_is_compared_on_the_discordant_rows_which_refitting_discounts():
    counts = np.array([ONLY_A, ONLY_B, N])
    assert compared("accuracy") == approx(np.hstack([(ONLY_A - ONLY_B) / N, *tango(*counts, 0.95)]))
    assert compared("accuracy", resampling=kfold(4))[1:] == approx(np.ravel(tango(*counts / 1.7, 0.95)))


def test_exact_mcnemar_holds_the_exact_interval_of_the_discordant_rows():
    _, low, high, p_value = compared("accuracy", outputs=(Y, np.where(np.arange(N) < 5, 1 - Y, Y)), test="mcnemar")
    assert p_value == approx(mcnemar([[35, 5], [0, 0]]).pvalue)
    assert low == approx((2 * 0.025 ** (1 / 5) - 1) * 5 / N)
    assert high > 5 / N


def test_paired_delong_equals_that_from_all_pairs():
    aucs, covariance = delong(Y, SCORES, RIVAL)
    assert compared("roc_auc") == approx(z_test(aucs[0] - aucs[1], [1, -1] @ covariance @ [1, -1]))


def test_paired_z_adds_two_unseen_rows():
    gains = [(1.0 * A_RIGHT - B_RIGHT)[np.equal(Y, label)] for label in (0, 1)]
    variance = sum(gain.var() / len(gain) for gain in gains) / 4
    one_row_squared = (1 / 25**2 + 1 / 15**2) / 2
    assert compared("balanced_accuracy") == approx(z_test(sum(map(np.mean, gains)) / 2, variance + 2 * one_row_squared))


def test_rmse_is_compared_by_paired_t_on_the_delta_method():
    terms = [squares / (2 * squares.mean() ** 0.5) + squares.mean() ** 0.5 / 2 for squares in (ERRORS**2, AMOUNTS**2)]
    want = stats.ttest_rel(*terms)
    assert compared("rmse", AMOUNTS, (FORECAST, np.zeros(N)))[1:] == approx([*want.confidence_interval(), want.pvalue])


def test_the_smaller_class_sets_the_degrees_of_freedom_of_a_metric_of_scores():
    (first, of_first), (second, of_second) = map(worked.recalibrated, (SCORES, RIVAL))
    error = np.sqrt(np.var(of_first - of_second) / N * 15 / 14)
    assert compared("calibration_intercept")[1:3] == approx(around(first - second, stats.t.ppf(0.975, 14) * error))


def test_the_gap_between_bootstrap_rules_counts_as_uncertainty():
    a, b = (worked.bootstrapped("mae", AMOUNTS, FORECAST, fitted, ".632") for fitted in (FORECAST, AMOUNTS))
    gap = 0.368 * ERRORS.mean()  # out of bag, the models are the same
    want = [gap, *around(gap, stats.t.ppf(0.975, N - 1) * gap * np.sqrt(N / (N - 1)))]
    assert np.ravel(differences(a, b, Settings())[:3]) == approx(want)


def test_a_plain_function_is_compared_on_centred_and_stretched_resamples():
    gains = ERRORS - np.abs(AMOUNTS)
    weights = np.concatenate(list(resampled_weights(linearized("mae", AMOUNTS, FORECAST).subsets, 2000, 0)))
    null = np.abs(weights @ gains / N - gains.mean()) * stats.t.ppf(0.975, N - 1) / Z * np.sqrt(N / (N - 1))
    ends = around(gains.mean(), np.quantile(null, 0.95, method="higher"))
    p_value = (1 + np.sum(null >= abs(gains.mean()))) / 2001
    assert compared(worked.plain_mae, AMOUNTS, (FORECAST, np.zeros(N)))[1:] == approx([*ends, p_value])


def test_a_permutation_p_value_counts_the_observed_difference_too():
    assert compared("mae", AMOUNTS, (AMOUNTS, AMOUNTS + 1), test="permutation")[3] == approx(1 / 2001)


def test_holm_leaves_undefined_p_values_out_of_the_count():
    adjusted = holm(np.array([0.04, 0.01, np.nan, 0.6, 0.035, 0.7]))
    assert adjusted == approx([4 * 0.035, 5 * 0.01, np.nan, 1, 4 * 0.035, 1], nan_ok=True)


def test_paired_delong_on_many_tied_rows_equals_that_from_all_pairs():
    """Long columns are ranked in another way."""
    rng = np.random.default_rng(0)
    truth = (rng.random(5000) < 0.1).astype(int)
    outputs = [(rng.random(5000) + signal * truth).round(digits) / 2 for signal, digits in ((0.3, 1), (0.33, 3))]
    aucs, covariance = delong(truth, *outputs)
    variance = covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]
    assert compared("roc_auc", truth, outputs) == approx(z_test(aucs[0] - aucs[1], variance))
