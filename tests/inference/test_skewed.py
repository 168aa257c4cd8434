"""The skew-corrected t interval, from its formulas in docs/intervals.md."""

import numpy as np
import pytest
from inference.worked import AMOUNTS, ERRORS, FORECAST, SCORES, N, Y, Z, ends, linearized, recalibrated, stretch
from pytest import approx
from scipy import stats

from heldout.data.resampling import HOLDOUT, Resampling


def margin(terms, factor=1):
    return stats.t.ppf(0.975, len(terms) - 1) * stats.sem(terms) * factor**0.5


def of_loss(losses, up, factor=1):
    mean, half = losses.mean(), margin(losses, factor)
    return np.array([mean * np.exp(-half / mean), mean + half * up])


def test_a_loss_is_on_the_log_scale_below_and_stretched_above():
    want = of_loss(ERRORS**2, stretch(ERRORS**2)[1], 2)
    assert ends(linearized("mse", AMOUNTS, FORECAST), factor=2) == approx(want)


@pytest.mark.parametrize("largest", [3, 6, 12])
def test_a_tail_heavier_than_a_gammas_stretches_it_further(largest):
    errors = np.r_[np.linspace(0.1, 2, 999), largest]
    excess = stats.kurtosis(errors) - 6 * stats.variation(errors) ** 2
    up = stretch(errors)[1] + np.clip(20 * excess / 1000, 0, 1)
    assert ends(linearized("mae", errors, np.zeros(1000))) == approx(of_loss(errors, up))


def test_few_clusters_are_taken_to_be_skewed():
    assert stats.skew(ERRORS**2) > 2
    want = of_loss(ERRORS**2, 1 + 1.5 * 0.9 * 2 / np.sqrt(4 + 1), 10)
    assert ends(linearized("mse", AMOUNTS, FORECAST), factor=10, df=4, between=0.9) == approx(want)


def test_r2_is_on_the_log_scale_of_what_it_leaves_unexplained():
    squares = (AMOUNTS - AMOUNTS.mean()) ** 2
    terms = ERRORS**2 / np.mean(ERRORS**2) - squares / squares.mean()  # the delta method for a log ratio
    half, (less, more) = margin(terms), stretch(terms)
    factors = np.array([np.exp(half) + half * (more - 1), np.exp(-half * less)])
    assert ends(linearized("r2", AMOUNTS, FORECAST)) == approx(1 - np.mean(ERRORS**2) / squares.mean() * factors)


def test_r2_from_small_test_sets_allows_for_their_bias():
    tens = Resampling(HOLDOUT, np.arange(N), np.arange(N) // 10, np.arange(4))
    x = linearized("r2", AMOUNTS, FORECAST, tens)
    assert 1 - ends(x, factor=1e-9)[1] == approx((1 - x.value[0]) * (1 - 3 * (1 / 10 - 1 / N)), rel=1e-3)


@pytest.mark.parametrize("name", ["brier", "log_loss"])
def test_probabilities_allow_for_unseen_confident_mistakes(name):
    chances = np.where(Y, SCORES, 1 - SCORES)
    losses, worst, of_guessing = ((1 - chances) ** 2, 1, 1 / 4)
    if name == "log_loss":
        losses, worst, of_guessing = -np.log(chances), np.log(2 * N), np.log(2)
    low, high = of_loss(losses, stretch(losses)[1])
    unseen = worst * (1 - losses.mean() / of_guessing) * Z**2 / 2 / (N + Z**2)
    assert ends(linearized(name, Y, SCORES)) == approx([low, losses.mean() + np.hypot(high - losses.mean(), unseen)])


def test_the_calibration_intercept_has_a_stretched_t_interval_on_its_sandwich_error():
    intercept, terms = recalibrated(SCORES)
    want = intercept + margin(terms) * stretch(terms) * [-1, 1]
    assert ends(linearized("calibration_intercept", Y, SCORES)) == approx(want)
