from itertools import product

import numpy as np
from inference.worked import AMOUNTS, ERRORS, FORECAST, SCORES, WEIGHT, N, Y, linearized
from pytest import approx
from scipy import stats

from heldout.inference.permutation import mid_ranks, swapped_differences


def test_mid_ranks_equal_scipys():
    assert mid_ranks(SCORES.round(1)) == approx(stats.rankdata(SCORES.round(1)))


def test_three_groups_can_swap_in_eight_equally_likely_ways():
    groups = np.arange(N) % 3
    a, b = (linearized("mae", AMOUNTS, output, groups=groups, weight=WEIGHT) for output in (FORECAST, np.zeros(N)))
    gains = np.bincount(groups, WEIGHT * (ERRORS - np.abs(AMOUNTS))) / WEIGHT.sum()
    values, counts = np.unique(swapped_differences(a, b, 4000, 0).round(10), return_counts=True)
    assert values == approx(sorted(gains @ signs for signs in product([-1, 1], repeat=3)))
    assert counts == approx(np.full(8, 500), rel=0.15)


def test_scores_are_swapped_as_ranks_so_their_scale_does_not_matter():
    a, b = (linearized("roc_auc", Y, scores) for scores in (SCORES, SCORES / 10))
    assert swapped_differences(a, b, 20, 0) == approx(np.zeros((20, 1)))
