"""What every interval and test must do, whatever the data."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

import heldout

LABELS = ["accuracy", "balanced_accuracy", "precision", "recall", "f1", "f2", "mcc", "kappa"]
SCORES = ["roc_auc", "average_precision", "partial_auc"]
N = 400
DESIGNS = {
    "rows": {},
    "equal groups": {"groups": np.arange(N) % 10},
    "one large group": {"groups": np.where(np.arange(N) % 2, np.arange(N) % 19, 19)},
    "time": {"time": np.arange(N)},
    "weights": {"sample_weight": np.random.default_rng(0).lognormal(0, 0.7, N)},
    "folds": {"folds": np.arange(N) % 5},
}


def with_growing_errors(truth, order, metrics, **design):
    """The ends, by metric, number of errors and side. Each model is wrong on one more of the rows in `order`."""
    classes, models = truth.max() + 1, {}
    for count in range(len(order) + 1):
        models[str(count)] = np.where(np.isin(np.arange(len(truth)), order[:count]), (truth + 1) % classes, truth)
    sureness = np.linspace(0.2, 0.9, len(truth))
    scores = {name: 0.5 + (labels - 0.5) * sureness for name, labels in models.items()} if classes == 2 else None
    table = heldout.score(truth, models, y_score=scores, metrics=metrics, **design).table()
    return np.array([table[table.metric == metric][["low", "high"]] for metric in metrics])


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.1), (0.4, 0.3, 0.2, 0.1)])
@pytest.mark.parametrize("seed", range(3))
def test_on_independent_rows_fewer_errors_never_lower_the_lower_end(shares, seed):
    rng = np.random.default_rng(seed)
    truth, metrics = rng.choice(len(shares), N, p=shares), LABELS + ["roc_auc"] * (len(shares) == 2)
    changes = np.diff(with_growing_errors(truth, rng.permutation(N)[:25], metrics), axis=1)
    assert changes[..., 0].max() <= 1e-9
    assert changes[[metrics.index(name) for name in ("accuracy", "kappa")]].max() <= 1e-9


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("order", [np.arange(20) * 41 % N, np.arange(20) * 10], ids=["spread", "in one group"])
def test_no_model_has_a_higher_end_than_a_perfect_one(design, order):
    found = with_growing_errors(np.random.default_rng(1).integers(2, size=N), order, LABELS + SCORES, **DESIGNS[design])
    assert (found.clip(max=1) <= found[:, :1] + 1e-9).all()


@pytest.mark.parametrize("order", [np.arange(30), np.arange(30) * 10], ids=["in turn", "in one group"])
def test_in_ten_groups_each_error_lowers_both_ends_of_accuracy(order):
    truth = np.random.default_rng(1).integers(2, size=2000)
    (found,) = with_growing_errors(truth, order, ["accuracy"], groups=np.arange(2000) % 10)
    assert (np.diff(found, axis=0) < 0).all()
    assert found[0, 0] > 0.99


def test_where_each_group_has_one_label_a_whole_group_may_be_wrong():
    groups = np.arange(N) // 10
    accuracy, kappa = with_growing_errors(groups % 2, np.arange(3) * 10, ["accuracy", "kappa"], groups=groups)
    least = proportion_confint(40, 40, method="wilson")[0]
    assert (accuracy[:, 0], kappa[:, 0]) == (approx(least), approx(2 * least - 1))
    result = heldout.score(groups % 2, y_score=dict.fromkeys("ab", groups % 2 * 1.0), groups=groups)
    assert result.compare("a", "b", "accuracy").difference.low == approx(least - 1)
    assert result.estimate("brier", "a").high == approx((1 - least) / 2)


@pytest.mark.parametrize("metric", SCORES)
def test_a_slightly_worse_ranking_is_no_nearer_to_equivalent_than_the_same_one(metric):
    scores = np.linspace(0.02, 0.98, 40)
    models = {"old": scores, "same": scores, "worse": scores[np.r_[:19, 20, 19, 21:40]]}
    result = heldout.score(np.repeat([0, 1], 20), y_score=models)
    assert result.compare("worse", "old", metric).difference.low < result.compare("same", "old", metric).difference.low


@pytest.mark.parametrize("design", DESIGNS)
def test_the_order_of_classes_and_rows_changes_nothing(design):
    rng = np.random.default_rng(2)
    truth = rng.choice(6, N, p=np.array([40, 30, 20, 7, 2, 1]) / 100)
    scores = special.softmax(rng.normal(size=(N, 6)) + 2 * np.eye(6)[truth], axis=1)
    rows, classes = rng.permutation(N), rng.permutation(6)
    metrics = [*LABELS, "f1_weighted", "roc_auc", "average_precision", "log_loss", "brier"]
    shuffled = {name: values[rows] for name, values in DESIGNS[design].items()}
    first = heldout.score(truth, y_score=scores, metrics=metrics, **DESIGNS[design])
    second = heldout.score(
        classes[truth][rows], y_score=scores[rows][:, classes.argsort()], metrics=metrics, **shuffled
    )
    assert second.table()[["low", "high"]].to_numpy() == approx(first.table()[["low", "high"]].to_numpy(), abs=1e-7)


@pytest.mark.parametrize("intervals", ["auto", "published"])
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_an_interval_excludes_zero_just_when_its_p_value_is_small(design, level, intervals):
    rng = np.random.default_rng(3)
    truth = rng.integers(2, size=N)
    scores = {f"{gap:.1f}": special.expit(gap * (truth - 0.5) + rng.normal(size=N)) for gap in np.linspace(1, 2, 6)}
    result = heldout.score(truth, y_score=scores, confidence_level=level, intervals=intervals, **DESIGNS[design])
    for metric in ("accuracy", "f1", "roc_auc", "log_loss"):
        table = result.comparisons(metric)
        excludes = (table.low > 0) | (table.high < 0)
        assert list(excludes) == list(table.p_value < 1 - level)
        assert 0 < excludes.sum() < len(table)


def test_with_equal_groups_cr2_is_the_usual_cluster_robust_variance():
    rng, groups = np.random.default_rng(4), np.arange(N) % 10
    truth, is_right = rng.integers(2, size=N), rng.random(N) < rng.uniform(0.5, 0.95, 10)[groups]
    error = OLS(1.0 * is_right, np.ones(N)).fit(cov_type="cluster", cov_kwds={"groups": groups}).bse[0]
    trials = is_right.var() / (error * stats.t.ppf(0.975, 9) / stats.norm.ppf(0.975)) ** 2
    found = heldout.score(truth, np.where(is_right, truth, 1 - truth), groups=groups).estimate("accuracy")
    assert (found.low, found.high) == approx(proportion_confint(is_right.mean() * trials, trials, method="wilson"))
