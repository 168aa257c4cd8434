import numpy as np
from inference import worked
from inference.worked import AMOUNTS, ERRORS, FORECAST, RIVAL, SCORES, N, Y, Z, around, delong, kfold, linearized
from pytest import approx
from scipy import stats
from sklearn.metrics import f1_score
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
    for resampling, factor in ((None, 1), (kfold(4), 1.7)):
        low, high, statistic = tango(*counts / factor, 0.95)
        want = [(ONLY_A - ONLY_B) / N, low, high, 2 * stats.norm.sf(abs(statistic))]
        assert compared("accuracy", resampling=resampling) == approx(want)


def test_the_p_value_over_few_groups_is_from_their_t_distribution():
    a, b = (linearized("accuracy", Y, output, groups=np.arange(N) % 4) for output in (Y, RIVAL))
    gains = 1.0 * ~B_RIGHT
    effect = max(1, gains.reshape(10, 4).mean(axis=0).var(ddof=1) / 4 / (gains.var() / N))
    assert differences(a, b, Settings()).p_value == approx([2 * stats.t.sf(np.sqrt(gains.sum() / effect), 3)])


def test_exact_mcnemar_holds_the_exact_interval_of_the_discordant_rows():
    _, low, high, p_value = compared("accuracy", outputs=(Y, np.where(np.arange(N) < 5, 1 - Y, Y)), test="mcnemar")
    assert p_value == approx(mcnemar([[35, 5], [0, 0]]).pvalue)
    assert low == approx((2 * 0.025 ** (1 / 5) - 1) * 5 / N)
    assert high > 5 / N


def test_paired_delong_equals_that_from_all_pairs():
    aucs, covariance = delong(Y, SCORES, RIVAL)
    assert compared("roc_auc") == approx(z_test(aucs[0] - aucs[1], [1, -1] @ covariance @ [1, -1]))


def test_paired_z_takes_its_variance_about_zero_and_stretches_only_the_far_side():
    labels = [1 * (scores >= 0.5) for scores in (SCORES, RIVAL)]
    gain = f1_score(Y, labels[0]) - f1_score(Y, labels[1])
    terms = np.subtract(*(worked.slopes(f1_score, Y, each, np.ones(N)) for each in labels))
    _, low, high, p_value = z_test(gain, np.sum(terms**2) + gain**2 / N)
    assert gain > 0
    assert compared("f1") == approx([gain, low, gain + (high - gain) * worked.stretch(terms)[1], p_value], rel=1e-4)


def test_models_that_never_differ_may_on_two_unseen_rows():
    a_row = (1 / 25**3 + 1 / 15**3) / (1 / 25**2 + 1 / 15**2) / 2
    assert compared("balanced_accuracy", outputs=(SCORES, SCORES)) == approx(z_test(0, 2 * a_row**2), rel=1e-4)


def test_rmse_is_compared_by_a_stretched_paired_t_on_the_delta_method():
    terms = [squares / (2 * squares.mean() ** 0.5) + squares.mean() ** 0.5 / 2 for squares in (ERRORS**2, AMOUNTS**2)]
    gains = np.subtract(*terms)
    errors = stats.sem(gains) * worked.stretch(gains)
    ends = gains.mean() + stats.t.ppf(0.975, N - 1) * errors * [-1, 1]
    p_value = 2 * stats.t.sf(abs(gains.mean()) / errors[int(gains.mean() < 0)], N - 1)
    assert compared("rmse", AMOUNTS, (FORECAST, np.zeros(N)))[1:] == approx([*ends, p_value])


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
