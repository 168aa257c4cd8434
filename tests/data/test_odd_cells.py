"""Cells in memory that once became classes, or changed what a matrix was taken for."""

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from heldout import InputError, metrics, score


def test_an_empty_label_is_a_gap():
    truth, predicted = ["no", "yes", "", "yes"], ["no", "yes", "no", "no"]
    with pytest.raises(InputError, match="empty in 1 row") as raised:
        metrics.f1(truth, predicted)
    assert "heldout.score" in raised.value.__notes__[0]
    result = score(truth, predicted, missing="drop")
    assert list(result.classes) == ["no", "yes"]
    assert result.estimate("accuracy").value == approx(2 / 3)


@pytest.mark.parametrize("label", [np.inf, -np.inf])
def test_an_infinite_label_is_refused(label):
    with pytest.raises(InputError, match="y_pred is infinite in 1 row"):
        metrics.f1([0, 1, 0, 1], [0, 1, label, 1])


def test_probabilities_with_the_rounding_of_single_precision():
    rng = np.random.default_rng(0)
    truth, chances = np.arange(90) % 3, rng.dirichlet([1, 1, 1], 90)
    chances[0] = 0.5, 0.5, 0
    expected = roc_auc_score(truth, chances, multi_class="ovr")
    chances[0, 2] = -6e-8
    assert metrics.roc_auc(truth, chances) == approx(expected)


def test_arrow_categories_of_numbers_are_numbers():
    assert metrics.mae(pa.array([1.5, 2.0]).dictionary_encode(), [1, 2]) == 0.25
    assert metrics.accuracy(pa.array([0, 1]).dictionary_encode(), [0, 0]) == 0.5
