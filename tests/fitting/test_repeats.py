"""The automatic plan stops repeating costly fits once the predictions show that more would not matter."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from heldout import KFold, evaluate

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 2))
Y = X[:, 0] + RNG.normal(size=200)
FITS = []


class Unsteady(RegressorMixin, BaseEstimator):
    def __init__(self, wobble, random_state=None):
        self.wobble, self.random_state = wobble, random_state

    def fit(self, X, y):
        FITS.append(len(X))
        return self

    def predict(self, X):
        return X[:, 0] + np.random.default_rng(self.random_state).normal(0, self.wobble, len(X))


def test_a_steady_model_gets_two_repeats_which_are_those_of_the_plan_by_name():
    FITS.clear()
    result = evaluate([Unsteady(0.05), "knn"], X, Y, n_jobs=1)
    assert (len(FITS), result.plan["n_repeats"], result.plan["n_folds"]) == (20, 2, 20)
    assert "under a tenth of its margin" in result.plan["reason"]
    assert result.table().equals(evaluate([Unsteady(0.05), "knn"], X, Y, cv=KFold(10, 2), n_jobs=1).table())


def test_unsteady_models_quick_ones_and_named_plans_get_more():
    assert evaluate([Unsteady(0.05), Unsteady(3)], X, Y, n_jobs=1).plan["n_repeats"] > 2
    assert evaluate("ridge", X, Y).plan["n_repeats"] == evaluate("ridge", X, Y, shortcuts=False).plan["n_repeats"] == 5
    assert evaluate(Unsteady(0.05), X, Y, cv="5x10", n_jobs=1).plan["n_repeats"] == 5


def test_the_later_repeats_would_have_moved_it_little():
    moves = []
    for seed in range(12):
        stopped, whole = (evaluate(Unsteady(0.2), X, Y, cv=cv, random_state=seed, n_jobs=1) for cv in ("auto", "5x10"))
        estimate = stopped.estimate("rmse")
        moves.append((estimate.value - whole.estimate("rmse").value) / (estimate.high - estimate.low) * 2)
    assert 0 < np.sqrt(np.mean(np.square(moves))) < 0.1
