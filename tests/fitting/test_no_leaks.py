"""Spies record every row that they see, to prove that no test row or group reaches fitting, tuning or thresholds."""

import numpy as np
import pytest
from pytest import approx
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import heldout
from heldout import Bootstrap, Holdout, KFold, LeaveOneOut, LeavePairOut, Rolling, Tuned, evaluate, grid, select

N = 48
ROWS = np.arange(N)
Y, GROUPS, WEIGHTS = ROWS % 2, ROWS // 4, 1.0 + ROWS
X = np.column_stack([ROWS, Y + np.random.default_rng(0).normal(size=N)])
PLANS = [
    Holdout(n_repeats=2),
    KFold(3, 2),
    KFold(4, 2),
    LeaveOneOut(),
    LeavePairOut(6),
    Bootstrap(4, "oob"),
    Bootstrap(3),
    Rolling(2),
]
LOG = []


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, sharpness=1.0):
        self.sharpness = sharpness

    def fit(self, X, y, sample_weight=None):
        self.classes_, self.rows_, self.weights_ = np.array([0, 1]), X[:, 0].astype(int), sample_weight
        return self

    def predict_proba(self, X):
        LOG.append((self.rows_, X[:, 0].astype(int), self.weights_))
        chance = 1 / (1 + np.exp(self.sharpness * (0.5 - X[:, 1])))
        return np.column_stack([1 - chance, chance])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


class Pass(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.fitted_ = True
        return self

    def transform(self, X):
        return X


TUNERS = {
    "Tuned": lambda: Tuned(grid(Spy(), {"sharpness": [1, -1]}), "accuracy"),
    "Tuned in a pipeline": lambda: make_pipeline(Pass(), Tuned([Spy(), Spy(-1)], "accuracy", cv=2)),
    "search": lambda: GridSearchCV(Spy(), {"sharpness": [1, -1]}, cv=3),
    "search with a splitter": lambda: GridSearchCV(Spy(), {"sharpness": [1]}, cv=StratifiedKFold(2)),
    "search over a pipeline": lambda: GridSearchCV(make_pipeline(Pass(), Spy()), {"spy__sharpness": [1, -1]}, cv=2),
    "search in a pipeline": lambda: make_pipeline(Pass(), GridSearchCV(Spy(), {"sharpness": [1, -1]}, cv=2)),
}


@pytest.fixture(autouse=True)
def empty_log():
    LOG.clear()


def assert_sealed(plan, groups):
    """Every fit predicted only unseen units, and all inner work stayed within one outer training set."""
    unit = ROWS if groups is None or isinstance(plan, Rolling) else groups
    outer = [(set(train), set(test)) for train, test in plan.split(X, Y, groups)]
    if isinstance(plan, Bootstrap):
        outer.append((set(ROWS), set(ROWS)))  # the apparent error
    inner_fits = dict.fromkeys(range(len(outer)), 0)
    for train, test, _ in LOG:
        if (set(train), set(test)) in outer:
            continue
        assert not set(unit[train]) & set(unit[test])
        assert not isinstance(plan, Rolling) or train.max() < test.min()
        homes = [fold for fold, (known, _) in enumerate(outer) if {*train, *test} <= known]
        assert homes
        inner_fits.update(dict.fromkeys(homes, 1))
    assert sum(inner_fits.values()) >= len(outer) - isinstance(plan, Bootstrap)


@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
@pytest.mark.parametrize("plan", PLANS, ids=repr)
class TestEveryPlan:
    @pytest.mark.parametrize("tuner", TUNERS)
    def test_tuning(self, plan, groups, tuner):
        evaluate(TUNERS[tuner](), X, Y, cv=plan, groups=groups, n_jobs=1)
        assert_sealed(plan, groups)

    def test_threshold_rule(self, plan, groups):
        evaluate(Spy(), X, Y, cv=plan, groups=groups, threshold="youden", n_jobs=1)
        assert_sealed(plan, groups)

    def test_nested_selection(self, plan, groups):
        select([Spy(), Spy(-1)], X, Y, cv=plan, groups=groups, metric="accuracy", n_jobs=1)
        assert_sealed(plan, groups)


@pytest.mark.parametrize("options", [{"threshold": "f1"}, {}], ids=["threshold", "selection"])
def test_a_folds_own_labels_cannot_change_its_predictions(options):
    folds = list(KFold(3).split(X, Y))
    flipped = Y.copy()
    flipped[folds[0][1]] ^= 1
    results = (select([Spy(), Spy(-1)], X, y, cv=folds, metric="accuracy", n_jobs=1, **options) for y in (Y, flipped))
    before, after = (result.evaluation.predictions.query("fold == 0").y_pred.tolist() for result in results)
    assert before == after


@pytest.mark.parametrize("validation_size", [None, 0.2])
@pytest.mark.parametrize("options", [{}, {"groups": GROUPS}, {"time": ROWS}], ids=["rows", "groups", "time"])
def test_holdout_selection_touches_the_test_rows_only_at_the_end(options, validation_size):
    found = select(
        [Spy(), Spy(-1)], X, Y, method="holdout", validation_size=validation_size, threshold="f1", n_jobs=1, **options
    )
    test_rows = found.evaluation.predictions.row.to_numpy()
    unit = options.get("groups", ROWS)
    assert not any(set(unit[train]) & set(unit[test_rows]) for train, _, _ in LOG)
    touching = [(train, test) for train, test, _ in LOG if set(test) & set(test_rows)]
    assert {(len(train), tuple(test)) for train, test in touching} == {(N - len(test_rows), tuple(test_rows))}
    assert "time" not in options or test_rows.min() == N - len(test_rows)


@pytest.mark.parametrize("tuner", TUNERS)
def test_weights_reach_the_inner_fits(tuner):
    evaluate(TUNERS[tuner](), X, Y, cv=2, sample_weight=WEIGHTS, n_jobs=1)
    assert len(LOG) > 4
    for train, _, weights in LOG:
        assert weights / weights.sum() == approx(WEIGHTS[train] / WEIGHTS[train].sum())


@pytest.mark.parametrize("tuner", ["Tuned", "search", "search over a pipeline"])
def test_weights_decide_the_inner_choice(tuner):
    # The feature points the wrong way on most rows, but the right way on the rows that carry the weight.
    heavy = ROWS % 8 < 2
    features = np.column_stack([ROWS, np.where(heavy, Y, 1 - Y)])
    result = evaluate(TUNERS[tuner](), features, Y, cv=2, sample_weight=np.where(heavy, 100, 1), n_jobs=1)
    assert result.estimate("accuracy").value == approx(100 / 103)


def test_a_group_splitter_inside_a_search_gets_the_groups():
    evaluate(GridSearchCV(Spy(), {"sharpness": [1]}, cv=GroupKFold(2)), X, Y, cv=KFold(3), groups=GROUPS, n_jobs=1)
    assert_sealed(KFold(3), GROUPS)


def test_copies_in_a_bootstrap_sample_do_not_flatter_the_inner_score():
    scores = []

    class Search(GridSearchCV):
        def fit(self, X, y):
            scores.append(super().fit(X, y).best_score_)
            return self

    rng = np.random.default_rng(0)
    search = Search(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=5)
    evaluate(search, rng.normal(size=(400, 5)), rng.integers(2, size=400), cv=heldout.Bootstrap(8, "oob"), n_jobs=1)
    assert np.mean(scores) == approx(0.5, abs=0.06)
