"""Each default interval, from its formula in docs/intervals.md. An inflation of 2 halves the counts."""

import numpy as np
import pytest
from inference.worked import (
    AMOUNTS,
    ERRORS,
    FORECAST,
    SCORES,
    N,
    Y,
    Z,
    around,
    delong,
    from_matrix,
    linearized,
    recalibrated,
    slopes,
)
from pytest import approx
from scipy import optimize, special, stats
from sklearn.metrics import average_precision_score
from statsmodels.stats.proportion import proportion_confint

from heldout.inference.bounded import delong_variance
from heldout.inference.methods import default_method


def ends(x, inflation=2.0):
    return np.ravel(default_method(x).ends(x, x.value, np.array([inflation]), 0.95))


def wilson(share, trials):
    return np.array(proportion_confint(share * trials, trials, method="wilson"))


def t_half_width(terms):
    """Of a mean, with an inflation of 2."""
    n = len(terms)
    df = min(n - 1, 2 * n / (stats.kurtosis(terms, fisher=False) - 1))
    return stats.t.ppf(0.975, df) * stats.sem(terms) * 2**0.5


def on_log_scale(losses):
    return losses.mean() * np.exp(around(0, t_half_width(losses) / losses.mean()))


def test_proportions_and_f1():
    matrix, jaccard = [[50, 10], [16, 24]], wilson(24 / 50, 25)
    assert ends(from_matrix("recall", matrix)) == approx(wilson(24 / 40, 20))
    assert ends(from_matrix("f1", matrix)) == approx(2 * jaccard / (1 + jaccard))


def test_delongs_variance_equals_that_from_all_pairs_with_ties():
    assert delong_variance(linearized("roc_auc", Y, SCORES.round(1))) == approx([delong(Y, SCORES.round(1))[1]])


@pytest.mark.parametrize(
    "scores", [SCORES, 1.0 * Y, np.where(Y, np.arange(N) % 3 > 0, SCORES)], ids=["usual", "perfect", "spread positives"]
)
def test_the_auc_interval_holds_newcombes_and_logit_delongs(scores):
    (auc,), variance = delong(Y, scores)
    positives, negatives = 15 / 2, 25 / 2

    def excess(theta):
        spread = theta * (1 - theta) * (1 + (20 / 2 - 1) * ((1 - theta) / (2 - theta) + theta / (1 + theta)))
        return (auc - theta) ** 2 - positives / (positives - 1) * Z**2 * spread / (positives * negatives)

    candidates = [optimize.brentq(excess, bound, auc - 1e-9) for bound in (0, 1)]
    if auc < 1:
        candidates += [*special.expit(around(special.logit(auc), Z * np.sqrt(2 * variance) / (auc * (1 - auc))))]
    assert ends(linearized("roc_auc", Y, scores)) == approx([min(candidates), max(candidates)])


@pytest.mark.parametrize(("name", "least", "negatives"), [("average_precision", 0, 25), ("partial_auc", 4 / 9, 5)])
def test_a_perfect_ranking_has_the_positives_as_trials_less_a_discount(name, least, negatives):
    trials = (15 - 1) * negatives / (negatives + 2)
    assert ends(linearized(name, Y, 1.0 * Y), 1) == approx(least + (1 - least) * wilson(1, trials))


def test_average_precision_has_as_many_trials_as_give_its_variance():
    scores = np.where(np.arange(N) == Y.argmin(), 1, 0.5 * Y + np.arange(N) / 100)  # one negative outscores all
    value = average_precision_score(Y, scores)
    matching = value * (1 - value) / np.sum(slopes(average_precision_score, Y, scores, np.ones(N)) ** 2)
    assert matching < 15
    want = wilson(value, matching * 14 / 15 * 25 / 27)
    assert ends(linearized("average_precision", Y, scores), 1) == approx(want, rel=1e-5)


def test_losses_and_r2_are_on_the_log_scale():
    assert ends(linearized("mae", AMOUNTS, FORECAST)) == approx(on_log_scale(ERRORS))
    squares = (AMOUNTS - AMOUNTS.mean()) ** 2
    half = t_half_width(ERRORS**2 / np.mean(ERRORS**2) - squares / squares.mean())  # the delta method for a log ratio
    unexplained = np.mean(ERRORS**2) / squares.mean()
    assert ends(linearized("r2", AMOUNTS, FORECAST)) == approx(1 - unexplained * np.exp([half, -half]))


def test_brier_is_wilsons_under_100_effective_rows():
    truth, scores = np.tile(Y, 5), np.tile(SCORES, 5)
    x, losses = linearized("brier", truth, scores), (truth - scores) ** 2
    assert ends(x, 200 / 100) == approx(on_log_scale(losses))
    assert ends(x, 200 / 99) == approx(wilson(losses.mean(), 99))


def test_log_loss_allows_for_one_unseen_mistake():
    losses, n = -np.log(np.where(Y, SCORES, 1 - SCORES)), N / 2
    guard = (n * losses.mean() + np.log(2 * n)) / (n + 1) + Z * np.hypot(losses.std() / n**0.5, np.log(2 * n) / n)
    assert ends(linearized("log_loss", Y, SCORES)) == approx([on_log_scale(losses)[0], guard])


def test_the_calibration_intercept_has_a_t_interval_on_its_sandwich_error():
    intercept, terms = recalibrated(SCORES)
    assert ends(linearized("calibration_intercept", Y, SCORES)) == approx(around(intercept, t_half_width(terms)))
