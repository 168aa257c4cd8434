import numpy as np
import pytest
from inference.worked import (
    AMOUNTS,
    FORECAST,
    GROUPS,
    SCORES,
    Y,
    Z,
    around,
    bootstrapped,
    delong,
    from_matrix,
    linearized,
)
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from heldout.inference.estimates import estimates, has_heavy_tails
from heldout.inference.settings import Settings


def numbers(x, interval="auto", level=0.95):
    (estimate,) = estimates(x, Settings(level), interval)
    return np.array([estimate.value, estimate.low, estimate.high])


@pytest.mark.parametrize(("interval", "method"), [("auto", "wilson"), ("wilson", "wilson"), ("exact", "beta")])
def test_precision_counts_only_the_predicted_positives(interval, method):
    x = from_matrix("precision", [[50, 10], [16, 24]])
    assert numbers(x, interval, 0.9) == approx([24 / 34, *proportion_confint(24, 34, 0.1, method)])


def test_delongs_interval():
    (auc,), variance = delong(Y, SCORES)
    assert numbers(linearized("roc_auc", Y, SCORES), "delong") == approx([auc, *around(auc, Z * variance**0.5)])


def test_under_the_bootstrap_the_interval_also_holds_that_around_the_632_plus_value():
    truth = np.arange(100) % 2
    x = bootstrapped("error_rate", truth, truth ^ (np.arange(100) < 30), truth ^ (np.arange(100) < 10), "oob")
    plus, trials = 0.1 + (0.3 - 0.1) * 0.632 / (1 - 0.368 * 0.5), 100 / 2
    (low, _), (_, high) = (proportion_confint(error * trials, trials, method="wilson") for error in (plus, 0.3))
    assert numbers(x) == approx([0.3, low, high])


def test_rmse_and_its_ends_are_the_roots_of_those_of_mse():
    mse, rmse = (numbers(linearized(name, AMOUNTS, FORECAST, groups=GROUPS)) for name in ("mse", "rmse"))
    assert rmse == approx(np.sqrt(mse))


@pytest.mark.parametrize(("kurtosis", "large", "is_heavy"), [(4, 10, False), (5, 10, True), (5, 600, False)])
def test_tails_are_heavy_if_few_rows_give_a_kurtosis_above_four_and_a_half(kurtosis, large, is_heavy):
    errors = np.tile(np.eye(kurtosis)[0], large)  # one error in k rows gives a kurtosis of k about 0
    assert has_heavy_tails(linearized("rmse", errors, 0 * errors)) == [is_heavy]


@pytest.mark.parametrize(("rows", "is_few"), [(5, True), (6, False)])
def test_five_rows_a_class_are_too_few_for_an_average(rows, is_few):
    (estimate,) = estimates(from_matrix("f1", 1 + (rows - 3) * np.eye(3, dtype=int)), Settings())
    assert ("so few rows a class" in str(estimate.note)) == is_few


@pytest.mark.parametrize(("errors", "is_flagged"), [(stats.expon(-1), True), (stats.norm(), False)])
def test_skewed_errors_are_flagged_even_without_a_huge_one(errors, is_flagged):
    (estimate,) = estimates(linearized("rmse", errors.ppf(np.linspace(0.01, 0.95, 60)), np.zeros(60)), Settings())
    assert ("too narrow" in str(estimate.note)) == is_flagged


def test_a_class_within_one_group_has_no_interval():
    (estimate,) = estimates(from_matrix("recall", [[3, 1], [1, 3]], groups=[0, 0, 1, 1, 2, 2, 2, 2]), Settings())
    assert estimate.note == "no interval, as one group holds all the rows that bear on it"


def test_a_single_group_has_a_value_but_no_interval():
    (estimate,) = estimates(from_matrix("accuracy", [[3, 1], [1, 3]], groups=[0] * 8), Settings())
    assert [estimate.value, estimate.low, estimate.high] == approx([0.75, np.nan, np.nan], nan_ok=True)
    assert (estimate.method, estimate.note) == (
        "Wilson, allowing for groups",
        "no interval, as there is only one group",
    )
