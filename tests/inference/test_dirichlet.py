import numpy as np
import pytest
from inference.worked import from_matrix
from pytest import approx
from scipy import stats

from heldout.inference.dirichlet import dirichlet_ends

MATRIX = np.array([[9, 2, 1], [3, 7, 0], [1, 1, 6]])


def ends(name, matrix, inflation=1.0, level=0.95):
    x = from_matrix(name, matrix)
    return np.ravel(dirichlet_ends(x, x.value, np.array([inflation]), level))


@pytest.mark.parametrize(("inflation", "level"), [(1, 0.95), (2, 0.8)])
def test_for_accuracy_the_two_pseudo_rows_give_clopper_and_pearsons_interval(inflation, level):
    right, wrong, tail = 22 / inflation, 8 / inflation, (1 - level) / 2
    want = [stats.beta.ppf(tail, right, wrong + 1), stats.beta.isf(tail, right + 1, wrong)]
    assert ends("accuracy", MATRIX, inflation, level) == approx(want, abs=0.012)  # the error of 2,000 draws


def test_mcc_has_the_quantiles_of_numpys_dirichlet_draws():
    def quantile(cells, share):
        tn, fp, fn, tp = np.random.default_rng(0).dirichlet(cells, 50_000).T
        return np.quantile((tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)), share)

    want = [quantile([12, 2.5, 1.5, 8], 0.025), quantile([12.5, 2, 1, 8.5], 0.975)]
    assert ends("mcc", [[12, 2], [1, 8]]) == approx(want, abs=0.02)


def test_the_upper_end_of_an_average_gains_twice_its_bias():
    def mean_f1(cells):
        draws = np.random.default_rng(0).gamma(cells, size=(5000, 12, 12))
        return np.mean(2 * draws.diagonal(axis1=1, axis2=2) / (draws.sum(axis=1) + draws.sum(axis=2)), axis=1)

    matrix = np.eye(12, dtype=int) + np.roll(np.eye(12, dtype=int), 1, axis=1)  # each class has an F1 of a half
    want = np.quantile(mean_f1(matrix + np.eye(12) / 12), 0.975) + 2 * (0.5 - mean_f1(matrix).mean())
    assert ends("f1_macro", matrix)[1] == approx(want, abs=0.02)


def test_the_order_of_the_classes_changes_no_draw():
    assert ends("f1_macro", MATRIX[::-1, ::-1]) == approx(ends("f1_macro", MATRIX))
