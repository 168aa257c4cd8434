"""Any metric of labels is a threshold rule, and a cost is both."""

import pickle

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import heldout
from heldout import InputError, KFold, cost, evaluate, score, select

RNG = np.random.default_rng(0)
Y = (RNG.random(200) < 0.3) * 1
X, WEIGHTS = RNG.normal(size=(200, 2)) + Y[:, None], RNG.lognormal(size=200)
FOLDS = list(KFold(5).split(X, Y))
SCORES = cross_val_predict(LogisticRegression(), X, Y, cv=FOLDS, method="predict_proba")


def mean_cost(y, predicted, fn=10, fp=1, sample_weight=None):
    return np.average(np.where(y, fn, fp) * (y != predicted), weights=sample_weight)


RULES = {
    "kappa": reference.cohen_kappa_score,
    "f2": lambda y, predicted: reference.fbeta_score(y, predicted, beta=2),
    "f1_macro": lambda y, predicted: reference.f1_score(y, predicted, average="macro"),
    "error_rate": reference.accuracy_score,
    heldout.metrics.mcc: reference.matthews_corrcoef,
    cost(fn=10): lambda y, predicted: -mean_cost(y, predicted),
    "cost(fp=2.5)": lambda y, predicted: -mean_cost(y, predicted, 1, 2.5),
}


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("rule", RULES, ids=lambda rule: getattr(rule, "__name__", getattr(rule, "key", rule)))
def test_the_threshold_that_ships_is_the_best_on_held_out_scores(rule, positive):
    selection = select(LogisticRegression(), X, Y, cv=FOLDS, threshold=rule, pos_label=positive)
    y, scores = positive == Y, SCORES[:, positive]
    best = max(RULES[rule](y, scores >= threshold) for threshold in scores)
    assert RULES[rule](y, scores >= selection.threshold) == approx(best)
    of_all = LogisticRegression().fit(X, Y).predict_proba(X)[:, positive]
    assert (selection.predict(X) == positive).tolist() == (of_all >= selection.threshold).tolist()
    assert selection.to_dict()["threshold"] == selection.threshold


def test_calling_nobody_can_cost_least():
    result = evaluate("logistic", X[::-1], Y, cv=4, threshold=cost(fp=500))
    assert result.confusion()[1].sum() <= 3
    assert "cost" in result.table().metric.tolist()


class Plain:
    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, 0], X[:, 0]])

    def predict(self, X):
        return (X[:, 0] > 0.5) * 1


def test_weights_decide_the_threshold_of_a_plain_object():
    scores = SCORES[:, 1]
    selection = select(Plain(), scores[:, None], Y, cv=4, threshold=cost(fn=10), sample_weight=WEIGHTS)
    least = min(mean_cost(Y, scores >= threshold, sample_weight=WEIGHTS) for threshold in scores)
    assert mean_cost(Y, selection.predict(scores[:, None]), sample_weight=WEIGHTS) == approx(least)


def test_a_cost_is_a_metric_that_survives_saving(tmp_path):
    predicted, price = SCORES[:, 1] > 0.4, cost(fn=7.5, fp=2)
    result = score(
        Y,
        {"model": predicted * 1, "all": np.ones(200, int)},
        metrics=price,
        sample_weight=WEIGHTS,
        by=np.arange(200) % 2,
    )
    assert result.estimate("cost", "model").value == approx(mean_cost(Y, predicted, 7.5, 2, WEIGHTS))
    assert result.estimate(cost(fn=3), "model").value == approx(mean_cost(Y, predicted, 3, 1, WEIGHTS))
    result.save(tmp_path / "saved")
    assert heldout.load(tmp_path / "saved").to_dict() == result.to_dict()
    assert pickle.loads(pickle.dumps(price)) == price


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cost(fn=-1), "at least 0"),
        (lambda: cost(fn=0, fp=0), "both 0"),
        (lambda: score(Y, Y, metrics="cost"), "Write them like"),
        (lambda: score(Y, Y, metrics="cost(fn=1,fn=2)"), "Write them like"),
        (lambda: score([0, 1, 2], [0, 1, 1], metrics=cost()), "two classes"),
        (lambda: score(Y, y_score=SCORES[:, 1], threshold=cost()), "flatter"),
        (lambda: evaluate("lda", X, Y, threshold="roc_auc"), "No threshold changes roc_auc"),
        (lambda: evaluate("lda", X, Y, threshold="kapa"), 'Did you mean "kappa"'),
        (lambda: evaluate("lda", X, Y, threshold=reference.f1_score), "plain function"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_bound_that_cannot_be_kept_is_said():
    y, scores = np.arange(200) % 2, (np.arange(200)[:, None] // 2 + 1) / 200  # each score has one row of each class
    selection = select(Plain(), scores, y, cv=KFold(4, shuffle=False), threshold="precision>=0.9", independent=True)
    assert "No threshold reached precision>=0.9" in selection.to_dict()["verdict"]
    assert "bound in 4 of 4 training sets" in selection.candidates.notes[-1]
    assert "bound" not in " ".join(evaluate("lda", X, Y, cv=4, threshold="recall>=0.9").notes)
