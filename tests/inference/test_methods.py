"""The intervals of proportions, from their formulas in docs/intervals.md."""

import numpy as np
from inference.worked import ends, from_matrix
from pytest import approx
from statsmodels.stats.proportion import proportion_confint


def wilson(share, trials):
    return np.array(proportion_confint(share * trials, trials, method="wilson"))


def test_an_inflation_of_two_halves_the_counts():
    matrix, jaccard = [[50, 10], [16, 24]], wilson(24 / 50, 25)
    assert ends(from_matrix("recall", matrix), factor=2) == approx(wilson(24 / 40, 20))
    assert ends(from_matrix("f1", matrix), factor=2) == approx(2 * jaccard / (1 + jaccard))


def test_no_end_is_nearer_its_bound_than_that_of_a_perfect_score():
    assert ends(from_matrix("accuracy", [[500, 5], [0, 495]]), of_unseen=10)[0] == approx(wilson(1, 100)[0])
    assert ends(from_matrix("error_rate", [[500, 5], [0, 495]]), of_unseen=10)[1] == approx(wilson(0, 100)[1])
