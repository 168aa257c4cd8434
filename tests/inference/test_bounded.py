"""The extended Wilson interval, from its formula in docs/intervals.md."""

from functools import partial

import numpy as np
import pytest
from inference.worked import SCORES, N, Y, Z, delong, ends, from_matrix, jackknife, linearized, slopes
from pytest import approx
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from heldout.inference.bounded import delong_variance
from heldout.metrics import Confusion, metric

_RNG = np.random.default_rng(5)
TRUTH = np.repeat(np.arange(12), [30, 15, 9, 6, 4, 3, 2, 2, 2, 1, 1, 1])
GUESS = np.where((_RNG.random(76) < 0.3) & (TRUTH < 7), _RNG.integers(4, size=76), TRUTH)


def extended(value, variance, mistake, bias=0):
    found, binomial = [], value * (1 - value)
    for pull in Z**2 * np.array([mistake, min(mistake, variance / binomial) if binomial else mistake]):
        half = np.hypot(Z * variance**0.5, Z**2 * mistake / 2 + 2 * binomial * (Z**2 * mistake - pull))
        found += [(centre + pull / 2 + side) / (1 + pull) for centre in (value, value - bias) for side in (-half, half)]
    return np.array([min(found), max(found)])


def test_of_a_proportion_it_is_wilsons():
    """With equal classes and equal errors, kappa is twice the accuracy less 1."""
    want = 2 * np.array(proportion_confint(80, 100, method="wilson")) - 1
    assert ends(from_matrix("kappa", [[40, 10], [10, 40]])) == approx(want, abs=1e-4)


def test_delongs_variance_equals_that_from_all_pairs_with_ties():
    assert delong_variance(linearized("roc_auc", Y, SCORES.round(1))) == approx([delong(Y, SCORES.round(1))[1]])


@pytest.mark.parametrize("scores", [SCORES, 1.0 * Y], ids=["usual", "perfect"])
def test_the_auc_has_delongs_variance_and_a_mistake_costs_half_a_row(scores):
    (auc,), variance = delong(Y, scores)
    mistake = (1 / 15**2 + 1 / 25**2) / (1 / 15 + 1 / 25) / 2
    assert ends(linearized("roc_auc", Y, scores)) == approx(extended(auc, variance, mistake))


def test_a_negative_does_more_harm_to_a_partial_auc():
    rows = np.array([15, 25 * 0.2**0.5])
    effects = np.array([0.9, 0.5]) / rows
    assert linearized("partial_auc", Y, SCORES).mistake == approx([rows @ effects**3 / (rows @ effects**2)])


def test_clumped_mistakes_count_for_more_as_far_as_the_variance_shows():
    (auc,), variance = delong(Y, SCORES)
    clump = 9 * variance / (auc * (1 - auc))
    assert ends(linearized("roc_auc", Y, SCORES), factor=9) == approx(extended(auc, 9 * variance, clump))


def test_average_precision_allows_for_each_positive_counting_itself():
    scores = SCORES + np.arange(N) / 1e5
    above = scores >= scores[Y == 1, None]
    bias = np.mean((1 - above @ Y / above.sum(axis=1)) / above.sum(axis=1))
    variance = np.sum(slopes(sk.average_precision_score, Y, scores, np.ones(N)) ** 2)
    want = extended(sk.average_precision_score(Y, scores), variance, 25 / N / 15, bias)
    assert ends(linearized("average_precision", Y, scores)) == approx(want, rel=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize(("name", "function"), [("f1", sk.f1_score), ("precision", sk.precision_score)])
def test_a_macro_average_has_the_variance_and_bias_of_the_jackknife(name, function):
    function = partial(function, average="macro", zero_division=0)
    losses, x = jackknife(function, TRUTH, GUESS), linearized(name, TRUTH, GUESS)
    bias = -losses.sum() / ((9 + 1) / (12 + 1)) ** 2  # 9 of the 12 classes have several rows
    assert [*x.variance, *x.bias] == approx([len(losses) * losses.var(), bias])
    assert ends(x) == approx(extended(function(TRUTH, GUESS), *x.variance, *x.mistake, bias))


def test_balanced_accuracy_has_the_unbiased_variance_of_a_stratified_mean():
    recalls, sizes = np.array([2 / 3, 3 / 4, 1 / 2]), np.array([3, 4, 10])
    x = from_matrix("balanced_accuracy", [[2, 1, 0], [0, 3, 1], [2, 3, 5]])
    assert x.variance == approx([np.sum(recalls * (1 - recalls) / (sizes - 1)) / 9])
    effects, rows = np.r_[1 / sizes, 2 / (17 - sizes)] / 3, np.r_[sizes, sizes]  # misses, and false alarms
    assert x.mistake == approx([rows @ effects**3 / (rows @ effects**2)], rel=1e-4)


def test_a_formula_without_bounds_gets_the_score_interval_of_a_count():
    @metric(Confusion, best="low")
    def misses_a_row(c):
        return c.fn / c.n

    variance, unseen = 0.04 * 0.96 / 1000, Z**2 / 1000
    margin = unseen / 2 + np.sqrt(Z**2 * variance + unseen**2 / 4)
    assert ends(from_matrix(misses_a_row, [[480, 20], [40, 460]])) == approx([0.04 - margin, 0.04 + margin], rel=1e-3)
