"""A user's own metric gets what it is meant to read, and right intervals and tests."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics as sk
from sklearn.svm import LinearSVC

import heldout
from heldout import InputError, evaluate, score
from heldout.metrics import Confusion, Sums, metric, ratio
from heldout.metrics.names import REGISTRY

RNG = np.random.default_rng(0)
N = 200
Y = RNG.integers(2, size=N)
MARGIN = 2 * Y - 1 + 1.5 * RNG.normal(size=N)
CHANCE = special.expit(MARGIN)
LABELS = 1 * (CHANCE > 0.5)
WORDS = np.array(["no", "yes"])[Y]


@pytest.fixture(autouse=True)
def own_registry():
    before = set(REGISTRY)
    yield
    for name in set(REGISTRY) - before:
        del REGISTRY[name]


def value(function, truth=Y, **options):
    return score(truth, **(options or {"y_score": CHANCE})).estimate(function, n_resamples=20).value


def gini(y_true, y_pred_proba):
    return 2 * sk.roc_auc_score(y_true, y_pred_proba) - 1


def old_log_loss(y_true, y_pred):
    """As scikit-learn named the parameters up to 1.8."""
    return sk.log_loss(y_true, y_pred)


@pytest.mark.parametrize("truth", [Y, WORDS], ids=["numbers", "words"])
@pytest.mark.parametrize(
    "function", [gini, old_log_loss, sk.log_loss, lambda a, b: sk.roc_auc_score(a, b), sk.average_precision_score]
)
def test_a_function_of_scores_gets_scores(function, truth):
    assert value(function, truth) == approx(function(Y, CHANCE))


@pytest.mark.parametrize(
    "function", [sk.accuracy_score, sk.f1_score, lambda a, b: np.mean(a == b), lambda a, b: np.mean(a == (b > 0.5))]
)
def test_a_function_of_labels_gets_labels(function):
    assert value(function) == approx(function(Y, LABELS))


def test_hinge_loss_gets_a_decision_function():
    assert value(sk.hinge_loss, y_pred=LABELS, y_score=MARGIN) == approx(sk.hinge_loss(Y, MARGIN))
    held = evaluate(LinearSVC(), MARGIN[:, None], Y, cv=2, metrics=sk.hinge_loss)
    expected = sk.hinge_loss(held.predictions.y_true, held.predictions.y_score)
    assert held.estimate(None, n_resamples=20).value == approx(expected)
    with pytest.raises(InputError, match="decision function"):
        value(sk.hinge_loss)


def miss(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)


def test_a_function_that_runs_on_either_is_a_question():
    with pytest.raises(InputError, match=r"heldout\.metric"):
        value(miss)
    assert value(miss, y_pred=LABELS) == approx(np.mean(Y != LABELS))
    assert value(heldout.metric(miss, needs="labels")) == approx(np.mean(Y != LABELS))
    assert value(heldout.metric(needs="probabilities", best="low")(miss)) == approx(sk.brier_score_loss(Y, CHANCE))


def test_best_is_taken_as_said():
    models = {"good": LABELS, "bad": 1 - LABELS}
    upside_down = heldout.metric(sk.accuracy_score, needs="labels", best="low")
    assert score(Y, models).compare("good", "bad", upside_down, n_resamples=100).verdict == "worse"


@pytest.mark.parametrize("facts", [{"needs": "probs"}, {"best": "max"}])
def test_unknown_facts_are_refused(facts):
    with pytest.raises(InputError, match=r"probabilities|high"):
        heldout.metric(miss, **facts)


def oe(y_true, y_score, pos_label):
    return np.sum(y_true == pos_label) / np.sum(y_score)


def test_a_function_of_scores_gets_the_positive_class():
    assert value(oe, WORDS) == approx(Y.sum() / CHANCE.sum())
    assert value(oe, WORDS, y_score=1 - CHANCE, pos_label="no") == approx((1 - Y).sum() / (1 - CHANCE).sum())
    assert value(partial(oe, pos_label="yes"), WORDS) == approx(Y.sum() / CHANCE.sum())
    with pytest.raises(InputError, match="pos_label"):
        value(partial(oe, pos_label="no"), WORDS)


def test_a_ratio_is_best_at_1():
    result = score(Y, y_score={"halved": CHANCE / 2, "right": CHANCE}, metrics=oe)
    assert result.compare("right", "halved", n_resamples=200).verdict == "better"


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_formula_that_sums_by_itself_gets_the_right_test(n_classes):
    @metric(Confusion, best="high", bounds=(0, 1))
    def hit_rate(c):
        return ratio(c.tp.sum(axis=-1, keepdims=True), c.n)

    truth, row = np.arange(N) % n_classes, np.arange(N)
    wrong = {"a": row < 30, "b": (row >= 20) & (row < 70)}  # 20 rows only a gets wrong, and 40 only b
    result = score(truth, {name: (truth + mask) % n_classes for name, mask in wrong.items()})
    found = result.compare("a", "b", hit_rate)
    assert found.difference.value == approx(0.1)
    assert found.p_value == approx(stats.binomtest(20, 60).pvalue, abs=0.005)


def test_the_worst_classs_recall_has_that_classs_test():
    @metric(Confusion, best="high", bounds=(0, 1))
    def worst_recall(c):
        return ratio(c.tp, c.actual).min(axis=-1, keepdims=True)

    truth, row = np.arange(600) // 200, np.arange(600)
    wrong = {"a": row < 30, "b": (row >= 20) & (row < 70)}
    found = score(truth, {name: (truth + mask) % 3 for name, mask in wrong.items()}).compare("a", "b", worst_recall)
    assert found.p_value == approx(stats.binomtest(20, 60).pvalue, abs=0.005)


@pytest.mark.parametrize("formula", [lambda c: c.tp.sum() / c.n.sum(), lambda c: c.tp.sum(axis=-1) / c.n[..., 0]])
def test_a_formula_that_loses_an_axis_is_refused(formula):
    with pytest.raises(InputError, match="keep every axis"):
        metric(Confusion, best="high")(formula)


def test_a_formula_that_averages_means_again_is_refused():
    with pytest.raises(InputError, match="element by element"):
        metric(Sums(lambda entries: entries.truth), best="low")(lambda mean: np.mean(mean))


@pytest.mark.parametrize(("metrics", "fires"), [({"error": "rmse"}, True), ({"rmse": "mae"}, False)])
def test_a_name_does_not_change_the_check_for_heavy_tails(metrics, fires):
    rng = np.random.default_rng(1)
    result = score(MARGIN + 50 * (np.arange(N) == 0), MARGIN + rng.normal(size=N), metrics=metrics)
    assert ("heavy-tails" in [check.code for check in result.checks]) == fires
    assert ("huge errors" in (result.estimate(None).note or "")) == fires


@pytest.mark.parametrize("function", [gini, lambda y_true, y_score: sk.roc_auc_score(y_true, y_score)])
def test_no_kind_of_auc_is_pooled_under_leave_one_out(function):
    result = evaluate("lda", MARGIN[:40, None], Y[:40], cv="loo")
    assert "LeavePairOut" in result.estimate(function, n_resamples=20).note
    assert np.isfinite(result.estimate(sk.brier_score_loss, n_resamples=20).value)


@pytest.mark.parametrize("false_positives", [1, 0])
def test_a_likelihood_ratio_that_resamples_make_infinite(false_positives):
    def likelihood_ratio(y_true, y_pred):
        return np.mean(y_pred[y_true == 1] == 1) / np.mean(y_pred[y_true == 0] == 1)

    truth = np.repeat([0, 1], 50)
    said = np.repeat([1, 0, 1, 0], [false_positives, 50 - false_positives, 40, 10])
    with np.errstate(divide="ignore"):
        found = score(truth, said).estimate(likelihood_ratio, n_resamples=500)
    if false_positives:
        # Three or more false positives are drawn in 8% of resamples, and none in 37%.
        assert (found.value, found.high) == (approx(40), np.inf)
        assert 8 < found.low < 16
    else:
        assert "infinite" in found.note


def test_parameters_in_pytorchs_order():
    assert value(lambda preds, target: sk.recall_score(target, preds)) == approx(sk.recall_score(Y, LABELS))
    assert value(lambda logits, labels: sk.roc_auc_score(labels, logits), y_score=MARGIN) == approx(
        gini(Y, MARGIN) / 2 + 0.5
    )


def test_a_function_that_requires_weights():
    def hits(y_true, y_pred, sample_weight):
        return np.average(y_true == y_pred, weights=sample_weight)

    assert value(hits, y_pred=LABELS, sample_weight=CHANCE) == approx(
        sk.accuracy_score(Y, LABELS, sample_weight=CHANCE)
    )
