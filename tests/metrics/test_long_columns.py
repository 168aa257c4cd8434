"""Long columns go through blocks, threads and packed sorts. The answers and the refusals must be the usual ones."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import heldout
from heldout import InputError, blocks, metrics
from heldout.metrics.names import REGISTRY
from heldout.metrics.tallies.sorting import falling_order

ROWS = 60_001
OF_NUMBERS = {
    metrics.mae: sk.mean_absolute_error,
    metrics.rmse: sk.root_mean_squared_error,
    metrics.r2: sk.r2_score,
    metrics.mape: sk.mean_absolute_percentage_error,
}
OF_SCORES = {
    metrics.roc_auc: sk.roc_auc_score,
    metrics.average_precision: sk.average_precision_score,
    metrics.brier: sk.brier_score_loss,
    metrics.log_loss: sk.log_loss,
}
TEXT_FORMS = {
    "pandas": pd.Series,
    "objects": lambda texts: pd.Series(texts, dtype=object),
    "categories": lambda texts: pd.Series(texts, dtype="category").cat.add_categories("unused"),
    "polars": lambda texts: pl.Series(texts.tolist()),
    "arrow": lambda texts: pa.chunked_array([texts[:70_000], texts[70_000:]], pa.string()),
}


@pytest.fixture(autouse=True)
def many_blocks_and_threads(monkeypatch):
    monkeypatch.setattr(blocks, "CELLS_AT_ONCE", 4096)
    monkeypatch.setattr("heldout.threads._FEWEST_FOR_THREADS", 10_000)


def scored(seed=0):
    rng = np.random.default_rng(seed)
    truth = 1 * (rng.random(ROWS) < 0.3)
    return truth, special.expit(1.5 * truth - 1 + rng.normal(size=ROWS)), rng.lognormal(size=ROWS)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: x,
        lambda x: x.astype(np.float32),
        lambda x: x.round(1),
        lambda x: 1e9 + x / 1e4,
        lambda x: 1 - np.exp(-30 - x),
        lambda x: np.where(x > 1, np.inf, np.where(x < -1, -np.inf, x)),
        lambda x: x.round() * 5e-324,
        lambda x: np.column_stack([x, x])[::-1, 0],
    ],
)
def test_the_order_is_that_of_a_plain_sort(make):
    scores = make(np.random.default_rng(1).normal(size=ROWS))
    order, falling = falling_order(scores)
    np.testing.assert_array_equal(np.sort(order), np.arange(ROWS))
    np.testing.assert_array_equal(scores[order], np.sort(scores)[::-1])
    np.testing.assert_array_equal(falling, scores[order])


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("decimals", [3, 15])
def test_two_classes_agree_with_scikit_learn(is_weighted, decimals):
    truth, scores, weight = scored()
    scores, options = scores.round(decimals), {"sample_weight": weight if is_weighted else None}
    result = heldout.score(truth, y_score=scores, **options)
    for ours, theirs in OF_SCORES.items():
        expected = approx(theirs(truth, scores, **options), rel=1e-11)
        assert ours(truth, scores, **options) == expected
        assert result.estimate(ours).value == expected
    expected = approx(sk.matthews_corrcoef(truth, scores >= 0.5, **options))
    assert metrics.mcc(truth, scores >= 0.5, **options) == expected
    table, (precision, recall, _) = result.curve("threshold"), sk.precision_recall_curve(truth, scores, **options)
    np.testing.assert_allclose([table.precision, table.recall], [precision[-2::-1], recall[-2::-1]])


def test_a_calibration_slope_that_starts_from_a_coarse_fit():
    truth, scores, weight = scored()
    model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    expected = model.fit(special.logit(scores)[:, None], truth, weight).coef_.item()
    assert metrics.calibration_slope(truth, scores, sample_weight=weight) == approx(expected, rel=1e-8)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.uint32])
def test_numbers_agree_with_scikit_learn(kind):
    _, noise, weight = scored()
    truth = np.sort(1e7 + 1000 * weight).astype(kind)
    predicted = (truth + 100 * noise).astype(kind)
    for ours, theirs in OF_NUMBERS.items():
        expected = theirs(truth.astype(float), predicted.astype(float), sample_weight=weight)
        assert ours(truth, predicted, sample_weight=weight) == approx(expected, rel=1e-10)


def test_many_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(2)
    truth = rng.integers(7, size=9000)
    counts = 1 + rng.integers(4, size=(9000, 7)) + np.eye(7)[truth]  # with many ties
    scores = counts / counts.sum(axis=1, keepdims=True)
    assert metrics.top_k_accuracy(truth, scores, k=2) == approx(sk.top_k_accuracy_score(truth, scores, k=2))
    assert metrics.roc_auc(truth, scores) == approx(sk.roc_auc_score(truth, scores, multi_class="ovr"))
    f1 = heldout.score(truth, y_score=scores).estimate("f1").value
    assert f1 == approx(sk.f1_score(truth, scores.argmax(axis=1), average="macro"))


@pytest.mark.parametrize("name", [name for name, metric in REGISTRY.items() if metric.is_built_in])
def test_no_metric_passes_over_a_bad_cell(name):
    truth, scores, weight = (column[:9000].astype(float) for column in scored())
    needs = REGISTRY[name].needs
    columns = [truth + (needs == "numbers"), scores.round() if needs == "labels" else scores, weight]
    faults = [(0, np.nan), (1, np.nan), (2, np.nan), (2, np.inf), (2, -1)]
    faults += {"numbers": [(0, np.inf), (1, -np.inf)], "probabilities": [(1, 1.5), (1, -0.5)]}.get(needs, [])
    for position, cell in faults:
        spoiled = [column.copy() for column in columns]
        spoiled[2][8500] = 0  # which must not hide it
        spoiled[position][8500] = cell
        with pytest.raises(InputError):
            getattr(metrics, name)(*spoiled[:2], sample_weight=spoiled[2])


def test_series_keep_their_guards():
    truth, scores, _ = map(pd.Series, scored())
    with pytest.raises(InputError, match="different orders"):
        metrics.mae(scores, scores[::-1])
    with pytest.raises(InputError, match="named after the class"):
        metrics.roc_auc(truth, scores.rename("proba_0"))
    with pytest.raises(InputError, match="empty"):
        metrics.accuracy(truth, truth.astype("Int64").mask(truth.index == 5))


def labels(names):
    rng = np.random.default_rng(3)
    truth = np.array(names, object)[rng.integers(len(names), size=110_000)]
    return truth, np.where(rng.random(len(truth)) < 0.7, truth, truth[::-1])


@pytest.mark.parametrize("form", [*TEXT_FORMS.values(), lambda texts: texts.astype(str)], ids=[*TEXT_FORMS, "numpy"])
def test_text_labels_that_a_sample_misses(form):
    truth, predicted = labels(["개", "cat", "guinea pig"])
    assert metrics.accuracy(form(truth), form(predicted)) == approx(np.mean(truth == predicted))
    truth[77], predicted[77], predicted[99_999] = "yak", "yak", "ant"
    recalls = [np.mean(predicted[truth == label] == label) for label in set(truth)]
    assert metrics.error_rate(form(truth), form(predicted)) == approx(np.mean(truth != predicted))
    assert heldout.score(form(truth), form(predicted)).estimate("balanced_accuracy").value == approx(np.mean(recalls))


@pytest.mark.parametrize("form", TEXT_FORMS.values(), ids=TEXT_FORMS)
def test_one_odd_cell_among_many_text_labels(form):
    truth, predicted = labels(["cat", "dog"])
    for cell, message in (("Cat", "Spell them alike"), (None, "empty in 1 row")):
        predicted[99_999] = cell
        with pytest.raises(InputError, match=message):
            metrics.accuracy(form(truth), form(predicted))
    truth[99_999], predicted[99_999] = "", "cat"
    with pytest.raises(InputError, match="y_true is empty in 1 row"):
        metrics.accuracy(form(truth), form(predicted))
    truth, predicted = labels(["yes", "no"])
    truth[5], predicted[5] = "yes", "yes"
    expected, truth[5] = np.mean(truth == predicted), "Yes"
    assert metrics.accuracy(form(truth), form(predicted)) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("kind", ["roc", "pr", "threshold", "net_benefit", "calibration", "smooth_calibration"])
def test_changing_a_curve_changes_no_later_one(kind):
    truth, scores, _ = (column[:500] for column in scored())
    result = heldout.score(truth, y_score=scores)
    curve = result.curve(kind)
    before = curve.copy()
    curve.loc[:, curve.select_dtypes("float").columns] = 0.0
    pd.testing.assert_frame_equal(result.curve(kind), before)
