import numpy as np
import pytest
from inference.worked import AMOUNTS, FORECAST, SCORES, WEIGHT, Y, bootstrapped
from pytest import approx
from scipy import special
from statsmodels.api import Logit, add_constant

from heldout.inference.optimism import blend


@pytest.mark.parametrize(
    ("name", "truth", "output", "loss"),
    [
        ("error_rate", Y, SCORES, lambda y, p: y != (p >= 0.5)),
        ("brier", Y, SCORES, lambda y, p: (y - p) ** 2),
        ("log_loss", Y, SCORES, lambda y, p: -np.log(np.where(y, p, 1 - p))),
        ("mae", AMOUNTS, FORECAST, lambda y, p: np.abs(y - p)),
        ("mse", AMOUNTS, FORECAST, lambda y, p: (y - p) ** 2),
    ],
)
def test_the_no_information_rate_is_the_mean_over_all_pairings(name, truth, output, loss):
    want = np.average(loss(truth[:, None], output), weights=np.outer(WEIGHT, WEIGHT))
    assert blend(bootstrapped(name, truth, output[::-1], output, weight=WEIGHT)).ingredients[
        "no-information"
    ] == approx([want])


@pytest.mark.parametrize(
    ("mistakes", "plus"),
    [
        (3, 0.1 + (0.3 - 0.1) * 0.632 / (1 - 0.368 * 0.5)),  # overfitted half way to the no-information rate of 0.5
        (7, 0.632 * 0.7 + 0.368 * 0.5),  # beyond it
        (0, 0.368 * 0.1),  # not at all
    ],
)
def test_the_rules_with_an_apparent_error_of_a_tenth(mistakes, plus):
    truth = np.arange(10) % 2
    outputs = truth ^ (np.arange(10) < mistakes), truth ^ (np.arange(10) < 1)
    want = {"oob": mistakes / 10, ".632": 0.368 * 0.1 + 0.632 * mistakes / 10, ".632+": plus}
    errors, accuracies = (blend(bootstrapped(name, truth, *outputs)).by_rule for name in ("error_rate", "accuracy"))
    for rule, error in want.items():
        assert [*errors[rule], *accuracies[rule]] == approx([error, 1 - error])


def test_r2_follows_the_rule_of_the_mse():
    mse, r2 = (blend(bootstrapped(name, AMOUNTS, FORECAST, FORECAST / 2 + AMOUNTS / 2)) for name in ("mse", "r2"))
    assert r2.by_rule[".632+"] == approx(1 - mse.by_rule[".632+"] / AMOUNTS.var())


@pytest.mark.parametrize("apparent", [0.8, 3])
def test_a_calibration_slope_moves_towards_the_apparent_one_but_not_past_1(apparent):
    logit = special.logit(SCORES)
    calibrated = logit * Logit(Y, add_constant(logit)).fit(disp=0).params[1]
    x = bootstrapped("calibration_slope", Y, special.expit(calibrated / 0.5), special.expit(calibrated / apparent))
    assert blend(x).by_rule[".632+"] == approx([0.632 * 0.5 + 0.368 * min(apparent, 1)])


def test_the_auc_has_no_blend():
    assert blend(bootstrapped("roc_auc", Y, SCORES, SCORES)) is None
