import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from heldout.inference import binomial

HITS = np.arange(101)


@pytest.mark.parametrize(("ends", "method"), [(binomial.wilson, "wilson"), (binomial.clopper_pearson, "beta")])
def test_intervals_equal_statsmodels(ends, method):
    assert np.array(ends(HITS / 100, 100, 0.9)) == approx(np.array(proportion_confint(HITS, 100, 0.1, method)))


def test_the_poisson_bound_applies_to_one_to_three_events_only():
    low, high = proportion_confint(HITS, 100, method="wilson")
    low[1:4] = stats.chi2.ppf(0.05, [2, 4, 6]) / 200
    high[[99, 98, 97]] = 1 - low[1:4]
    assert np.array(binomial.guarded_wilson(HITS / 100, 100, 0.95)) == approx(np.array([low, high]))


@pytest.mark.parametrize(("only_a", "only_b"), [(12, 4), (2, 9), (5, 5), (7, 0)])
def test_tangos_ends_are_the_roots_of_the_score_statistic(only_a, only_b):
    def score(difference):
        def loss(q):  # q is the chance that only b is right
            return -np.log([q + difference, q, 1 - 2 * q - difference]) @ [only_a, only_b, 50 - only_a - only_b]

        bounds = max(0, -difference), (1 - difference) / 2
        q = optimize.minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-10}).x
        return (only_a - only_b - 50 * difference) / np.sqrt(50 * (2 * q + difference * (1 - difference)))

    ends = [optimize.brentq(lambda d, z=z: score(d) - z, -0.9, 0.9) for z in stats.norm.ppf([0.975, 0.025])]
    statistic = np.sign(only_a - only_b) * mcnemar([[0, only_a], [only_b, 0]], False, False).statistic ** 0.5
    assert np.ravel(binomial.tango(*np.array([only_a, only_b, 50.0]), 0.95)) == approx([*ends, statistic], abs=1e-6)


@pytest.mark.parametrize(("only_a", "only_b"), [(12, 4), (0, 6), (5, 5), (0, 0)])
def test_exact_mcnemar_equals_statsmodels(only_a, only_b):
    assert binomial.exact_mcnemar(only_a, only_b) == approx(mcnemar([[0, only_a], [only_b, 0]]).pvalue)
