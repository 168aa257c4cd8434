"""Small inputs that evaluation tools get wrong, and textbook values."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import model_selection
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import heldout
from heldout import Bootstrap, InputError, LeaveOneOut, evaluate, from_confusion, metrics, score
from heldout.metrics.curves import convex_hull


def test_narrow_integers_do_not_wrap():
    truth, said = np.array([10, 200, 30], np.uint8), np.array([30, 100, 30], np.uint8)
    assert (metrics.mse(truth, said), metrics.mae(truth, said)) == approx((10400 / 3, 40))
    assert score(truth, said, task="regression").estimate("mse").value == approx(10400 / 3)


def test_large_counts_do_not_overflow():
    counts = np.array([450_000, 50_000, 50_000, 450_000], np.int32)
    truth, said = (np.repeat(np.array(cells, np.int8), counts) for cells in ([0, 0, 1, 1], [0, 1, 0, 1]))
    assert metrics.mcc(truth, said) == approx(0.8)
    assert from_confusion(counts.reshape(2, 2)).estimate("mcc").value == approx(0.8)


@pytest.mark.parametrize("seed", range(5))
def test_tied_scores_count_half_in_any_order(seed):
    order = np.random.default_rng(seed).permutation(6)
    truth, scores = np.array([1, 0, 1, 0, 1, 0])[order], np.array([0.9, 0.9, 0.5, 0.5, 0.5, 0.1])[order]
    assert metrics.roc_auc(truth, scores) == approx(11 / 18)
    assert score(truth, y_score=scores).estimate("roc_auc").value == approx(11 / 18)


def test_scores_that_are_not_probabilities_only_rank():
    result = score([0, 0, 1, 1], y_score=[50, 52, 51, 53])
    assert result.estimate("roc_auc").value == 0.75
    assert set(result.table().metric) == {"roc_auc", "average_precision"}
    with pytest.raises(InputError, match="probabilities"):
        result.estimate("log_loss")


def test_an_unnamed_score_asks_for_the_positive_class():
    truth, scores = ["fraud", "fraud", "ok", "ok"], [0.9, 0.8, 0.3, 0.1]
    with pytest.raises(InputError, match="pos_label"):
        score(truth, y_score=scores)
    assert score(truth, y_score=scores, pos_label="fraud").estimate("roc_auc").value == 1


def test_a_score_is_never_flipped():
    assert score([0, 0, 1, 1], y_score=[0.9, 0.6, 0.7, 0.1]).estimate("roc_auc").value == 0.25


def test_a_column_vector_is_not_broadcast():
    truth = np.array([0, 1, 1, 0])
    assert metrics.accuracy(truth, truth[:, None]) == 1
    assert metrics.mse(truth * 0.5, truth[:, None] * 0.5) == 0


def test_series_in_different_orders_are_refused():
    truth = pd.Series([0, 1, 1, 0])
    with pytest.raises(InputError, match="index"):
        score(truth, truth.iloc[::-1])


def test_score_columns_follow_the_declared_classes():
    classes = ["low", "mid", "high"]
    assert metrics.log_loss(classes, 0.1 + 0.7 * np.eye(3), classes=classes) == approx(-np.log(0.8))


def test_a_missing_score_is_named_or_counted():
    truth, scores = [0, 1, 0, 1, 0, 1, 0, 1], [0.1, 0.9, 0.2, 0.8, 0.3, np.nan, 0.4, 0.7]
    with pytest.raises(InputError, match=r"row 5\b"):
        score(truth, y_score=scores)
    result = score(truth, y_score=scores, missing="drop")
    assert result.n == 7
    assert "1 row" in " ".join(result.notes)


@pytest.mark.parametrize("weights", [[1, -1, 1, 1], [1, np.inf, 1, 1], [0, 0, 0, 0]])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(InputError, match="weight"):
        score([0, 1, 0, 1], [0, 1, 1, 1], sample_weight=weights)
    with pytest.raises(InputError, match="weight"):
        metrics.mae([0, 1, 0, 1], [0, 1, 1, 1], sample_weight=weights)


def test_weights_reach_both_fitting_and_scoring():
    halves = [(range(4), range(4, 8)), (range(4, 8), range(4))]
    result = evaluate(DummyClassifier(), np.zeros((8, 1)), [0, 0, 0, 1] * 2, sample_weight=[1, 1, 1, 9] * 2, cv=halves)
    assert result.estimate("accuracy").value == approx(0.75)


def test_precision_without_positive_predictions_is_undefined():
    result = score([1, 1, 0, 0], [0, 0, 0, 0])
    assert np.isnan(result.estimate("precision").value)
    assert "predicted" in result.estimate("precision").note
    assert result.estimate("f1").value == 0


def test_declared_classes_keep_their_place_in_the_matrix():
    assert score([0, 0, 0], [0, 0, 0], classes=[0, 1]).confusion().to_numpy().tolist() == [[3, 0], [0, 0]]


def test_a_class_that_never_occurs_is_left_out_of_the_mean():
    found = score([0, 1, 0, 1], [0, 1, 0, 1], classes=[0, 1, 2]).estimate("f1_macro")
    assert found.value == 1
    assert "left out" in found.note and "2" in found.note


def test_a_class_that_is_never_predicted_counts_as_zero():
    found = score([0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 1, 1]).estimate("precision")
    assert found.value == approx((1 + 0.5 + 0) / 3)
    assert 'counted as 0 for class "2"' in found.note


def test_mape_counts_the_zeros_that_undo_it():
    found = score([0, 1.5, 0, 0, 2.5], [1.0, 1.2, 1, 1, 2]).estimate("mape")
    assert np.isnan(found.value)
    assert "3" in found.note


def test_leave_one_out_pools_its_rows():
    result = evaluate(DummyRegressor(), np.zeros((4, 1)), [1, 2, 3, 6], cv=LeaveOneOut())
    found = [result.estimate(name).value for name in ("r2", "rmse", "mae")]
    assert found == approx([-7 / 9, np.sqrt(56 / 9), 2])


def test_scores_stay_with_their_classes_when_a_fold_lacks_one():
    y = np.repeat(["a", "b", "c"], 4)
    X = (np.repeat([0, 10, 20], 4) + np.tile([0, 0.1, 0.2, 0.3], 3))[:, None]
    rows = evaluate(GaussianNB(), X, y, cv=[([4, 5, 8, 9], [0, 1, 2, 3, 6, 7, 10, 11])]).predictions.set_index("row")
    assert (rows.score_a == 0).all()
    assert [*rows.score_b[[6, 7]], *rows.score_c[[10, 11]]] == approx([1] * 4)


def test_sorted_rows_are_shuffled():
    y = np.arange(100) + 0.5
    rows = evaluate(DummyRegressor(), y[:, None], y, cv=5).predictions
    assert (rows.groupby("fold").row.agg(np.ptp) > 50).all()


@pytest.mark.parametrize("as_generator", [False, True])
def test_models_share_the_folds_of_a_stateful_splitter(as_generator):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2
    cv = model_selection.KFold(4, shuffle=True, random_state=np.random.RandomState(0))
    rows = evaluate({"a": GaussianNB(), "b": GaussianNB()}, X, y, cv=cv.split(X) if as_generator else cv).predictions
    a, b = (part[["row", "fold", "y_score"]].to_numpy().tolist() for _, part in rows.groupby("model"))
    assert len(a) == 40
    assert a == b


def test_632_flatters_a_memoriser_and_632_plus_does_not():
    X, y = np.random.default_rng(0).normal(size=(100, 3)), np.arange(100) % 2
    oob, plain, plus = (
        evaluate(KNeighborsClassifier(1), X, y, cv=Bootstrap(20, rule), n_jobs=1).estimate("accuracy")
        for rule in ("oob", ".632", ".632+")
    )
    assert plain.value == approx(1 - 0.632 * (1 - oob.value))
    assert 0 <= plus.low < plus.value < plus.high <= 1
    assert plus.value < plain.value - 0.1


def test_a_perfect_result_still_has_an_interval():
    result = score([0, 1] * 10, [0, 1] * 10)
    assert result.estimate("accuracy").low == approx(0.8389, abs=5e-5)
    assert (result.table().low < result.table().high).all()


def test_a_high_auc_has_no_end_above_one():
    found = score([0, 0, 0, 0, 1, 0, 1, 1, 1, 1], y_score=np.arange(10) / 10).estimate("roc_auc")
    assert found.value == approx(0.96)
    assert found.low < found.value < found.high <= 1


def test_one_positive_gives_an_auc_without_an_interval():
    found = score([0, 0, 0, 1, 0], y_score=[0.1, 0.2, 0.3, 0.4, 0.5]).estimate("roc_auc")
    assert found.value == 0.75
    assert np.isnan([found.low, found.high]).all()
    assert found.note


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_632_plus_needs_no_table_of_row_pairs():
    y = np.random.default_rng(0).normal(size=8000)
    peak = peak_megabytes(lambda: evaluate(DummyRegressor(), y[:, None], y, cv=Bootstrap(5), n_jobs=1).table())
    assert peak < 8000**2 / 1e6


def test_many_classes_need_no_dense_matrix():
    truth = np.tile(np.arange(30_000), 2)
    said = np.where(np.arange(60_000) % 7, truth, np.roll(truth, 1))
    assert peak_megabytes(lambda: score(truth, said, task="multiclass").estimate("f1")) < 30_000**2 / 1e6 / 4


def test_textbook_confusion_matrix():
    result = from_confusion([[25, 5, 2], [3, 32, 4], [1, 0, 15]], ["sitting", "standing", "walking"])
    assert result.estimate("accuracy").value == approx(72 / 87)
    assert result.estimate("precision", label="sitting").value == approx(25 / 29)
    assert result.estimate("recall", label="sitting").value == approx(25 / 32)


def test_always_saying_no_is_accurate_and_finds_nothing():
    result = score([1] * 5 + [0] * 95, [0] * 100)
    assert (result.estimate("accuracy").value, result.estimate("recall").value) == approx((0.95, 0))


@pytest.mark.parametrize("alpha", [0.2, 0.5, 0.9])
def test_f_score_by_alpha_or_beta(alpha):
    truth, said = [1, 1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0]
    want = 1 / (alpha / (2 / 3) + (1 - alpha) / (2 / 4))
    assert metrics.fbeta(truth, said, alpha=alpha) == approx(want)
    assert metrics.fbeta(truth, said, beta=np.sqrt((1 - alpha) / alpha)) == approx(want)
    assert metrics.false_positive_rate(truth, said) == approx(1 / 3)


def test_only_the_dominant_classifier_is_on_the_hull():
    assert convex_hull(np.array([0.3, 0.5, 0.2]), np.array([0.4, 0.7, 0.6])).tolist() == [2]


def test_a_bootstrap_sample_holds_63_percent_of_the_rows():
    shares = [len(set(train)) / 2000 for train, _ in Bootstrap(20).split(np.zeros((2000, 1)))]
    assert np.mean(shares) == approx(0.632, abs=0.005)


@pytest.mark.parametrize("name", ["roc_auc", "partial_auc", "average_precision", "log_loss", "brier", "f1", "mcc"])
def test_a_wholly_wrong_result_has_an_interval_that_holds_it_or_a_reason(name):
    truth = np.arange(60) % 3 // 2
    found = score(truth, y_score=1.0 - truth).estimate(name)
    assert found.note if np.isnan(found.low) else found.low <= found.value <= found.high and found.low < found.high


def test_a_crosstab_of_integers_against_booleans_is_a_confusion_matrix():
    truth, said = np.array([0, 0, 1, 1, 1]), np.array([False, True, True, True, False])
    assert from_confusion(pd.crosstab(truth, said)).estimate("accuracy").value == approx(3 / 5)


@pytest.mark.parametrize(("common", "rare"), [("Y", "N"), ("positive", "negative"), ("Pos", "Neg")])
def test_an_obvious_positive_class_need_not_be_the_rarer(common, rare):
    assert score([common, common, common, rare], [common] * 4).positive == common


def test_a_percentage_is_not_a_threshold_for_probabilities():
    with pytest.raises(InputError, match=r"pass 0\.5"):
        score([0, 1], y_score=[0.2, 0.7], threshold=50)
    assert score([0, 1], y_score=[20, 70], threshold=50).estimate("accuracy").value == 1


def test_models_whose_long_names_start_alike_keep_their_own_predictions():
    right, wrong = "m" * 90 + "a", "m" * 90 + "b"
    result = heldout.score([0, 1, 0, 1], {right: [0, 1, 0, 1], wrong: [1, 0, 1, 0]})
    assert [result.estimate("accuracy", model).value for model in (right, wrong)] == [1, 0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: heldout.score([2, 2], y_score=[0.1, 0.2]), "only the class"),
        (lambda: heldout.from_confusion(5, classes=["a", "b"]), "must be square"),
        (lambda: heldout.score([1, 0], {"a": [1, 0], "b": [1, 1]}).comparisons("roc_auc"), "only labels"),
        (lambda: heldout.rank({"a": [1.5, 2], "b": [2.5, 3]}).estimate("c"), "no model"),
    ],
)
def test_odd_input_gets_an_error_that_names_the_cause(call, cause):
    with pytest.raises(heldout.InputError, match=cause):
        call()


@pytest.mark.usefixtures("example_folder")
def test_rounding_in_a_slope_is_not_taken_for_an_interval():
    hits = heldout.metrics.Sums(lambda entries: 2 * entries.truth * entries.predicted, lambda entries: entries.truth**2)
    share = heldout.metric(hits, best="high")(lambda both, truth: both / truth)
    values = np.random.default_rng(0).uniform(size=8)
    assert np.isnan(heldout.score(values, values).estimate(share).low)
