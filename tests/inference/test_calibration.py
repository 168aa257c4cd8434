"""The interval and the test of the expected calibration error allow for its bias."""

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from heldout import score

TRIALS, N = 300, 200
BY = np.repeat(np.arange(TRIALS), N)
RNG = np.random.default_rng(0)
CHANCE, DRAW = RNG.uniform(0.2, 0.8, TRIALS * N), RNG.random(TRIALS * N)


@pytest.mark.parametrize("gap", [0, 0.05, 0.2])
def test_coverage(gap):
    table = score(CHANCE + gap > DRAW, y_score=CHANCE, by=BY, metrics="ece").table("segment")
    assert (table.low > gap).mean() < 0.04
    assert (table.high < gap).mean() < 0.04


def test_coverage_with_copies_in_groups():
    rows = np.repeat(np.arange(TRIALS * N // 3), 4)
    result = score((CHANCE > DRAW)[rows], y_score=CHANCE[rows], by=BY[rows], groups=rows, metrics="ece")
    assert (result.table("segment").low > 0).mean() < 0.05


def test_a_clear_gap_has_no_bias_to_allow_for():
    truth = np.arange(2000) % 2
    found = score(truth, y_score=np.full(2000, 0.8)).estimate("ece")
    assert (found.low, found.high) == approx(0.8 - np.flip(proportion_confint(1000, 2000)), abs=2e-4)


def test_a_model_that_is_sure_and_right_may_have_unseen_mistakes():
    truth = np.arange(50) % 2
    found = score(truth, y_score=1.0 * truth).estimate("ece")
    assert (found.value, found.low, found.high) == approx((0, *proportion_confint(0, 50, method="wilson")))


def test_of_two_calibrated_models_the_one_that_fills_fewer_bins_does_not_win():
    models = {"fine": CHANCE, "coarse": np.full(TRIALS * N, 0.5)}
    table = score(CHANCE > DRAW, y_score=models, by=BY, metrics="ece").comparisons(by="segment")
    assert table.value.mean() > 0.04
    assert (table.p_value < 0.05).mean() < 0.05


def test_no_published_interval_allows_for_the_bias():
    found = score((CHANCE > DRAW)[:N], y_score=CHANCE[:N], intervals="published").estimate("ece")
    assert np.isnan(found.low)
    assert "bias" in found.note
