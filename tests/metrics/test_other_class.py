"""Of two classes, the negative one ranks the rows in reverse, though 1 − p rounds tiny probabilities to a tie."""

import numpy as np
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk

import heldout
from heldout import metrics
from heldout.data.task import TASKS
from heldout.metrics.tallies.entries import Entries


def overconfident(n_rows):
    """As from naive Bayes."""
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=n_rows)
    return truth, special.expit(20 * (truth + rng.normal(size=n_rows)) - 50), rng.lognormal(size=n_rows)


@pytest.mark.parametrize("n_rows", [200, 6000])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_tiny_probabilities_keep_their_order(n_rows, is_weighted):
    truth, scores, weight = overconfident(n_rows)
    options = {"sample_weight": weight if is_weighted else None}
    auc = sk.roc_auc_score(truth, scores, **options)
    assert metrics.roc_auc(truth, scores, average="macro", **options) == approx(auc)
    result = heldout.score(truth, y_score=scores, **options)
    positive, negative = result.estimate("roc_auc"), result.estimate("roc_auc", label=0)
    assert (negative.value, negative.low, negative.high) == approx((auc, positive.low, positive.high))
    precision = sk.average_precision_score(1 - truth, -scores, **options)
    assert result.estimate("average_precision", label=0).value == approx(precision)


def test_the_order_goes_with_the_scores_it_came_from():
    truth, scores, others = overconfident(200)
    negative, auc = Entries(TASKS["binary"]((0, 1), 1), truth, None, scores).against_rest(0), metrics.roc_auc.metric
    assert auc.values(negative.altered(fold=None)) == approx([sk.roc_auc_score(truth, scores)])
    assert auc.values(negative.altered(scores=others)) == approx([sk.roc_auc_score(1 - truth, others)])


def test_a_permutation_test_sees_the_order_of_large_logits():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=80)
    margins = {"a": truth + rng.normal(size=80), "b": 0.5 * truth + rng.normal(size=80)}
    shifted = {name: margin + 50 for name, margin in margins.items()}  # every probability rounds to 1
    plain, extreme = (
        result.compare("a", "b", "roc_auc", test="permutation").p_value
        for result in (heldout.score(truth, y_score=margins), heldout.score(truth, y_score=shifted, logits=True))
    )
    assert extreme == approx(plain)
