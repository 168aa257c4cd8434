import numpy as np
import pytest
from pytest import approx
from scipy import stats

from heldout.inference.friedman import friedman


def test_four_data_sets_with_a_tie():
    utility = np.array([[9, 5, 1], [8, 6, 2], [4, 7, 3], [6, 2, 2]])
    test = friedman(utility, 0.95)
    assert test.mean_ranks == approx(np.array([5, 7.5, 11.5]) / 4)
    assert (test.statistic, test.p_value) == approx(tuple(stats.friedmanchisquare(*utility.T)))
    chi2 = 12 / (4 * 3 * 4) * (5**2 + 7.5**2 + 11.5**2) - 3 * 4 * 4
    f = 3 * chi2 / (4 * 2 - chi2)
    assert (test.uncorrected_statistic, test.iman_davenport_f) == approx((chi2, f))
    assert test.iman_davenport_p == approx(stats.f.sf(f, 2, 6))


@pytest.mark.parametrize(("k", "level", "q"), [(3, 0.95, 2.343), (4, 0.95, 2.569), (5, 0.9, 2.459)])
def test_the_critical_difference_follows_nemenyis_table(k, level, q):
    critical = friedman(np.eye(14, k), level).critical_difference
    assert critical / np.sqrt(k * (k + 1) / (6 * 14)) == approx(q, abs=1e-3)


def test_nemenyis_test_of_two_models_is_the_normal_sign_test():
    utility = np.repeat([[1, 0], [0, 1]], [12, 4], axis=0)
    assert friedman(utility, 0.95).pair_p_values[0, 1] == approx(2 * stats.norm.sf((12 - 4) / 16**0.5))
