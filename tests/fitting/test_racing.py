"""Nested selection on shared folds gives what scikit-learn gives, and a race saves fits without seeing test rows."""

import json
from collections import Counter

import numpy as np
import pytest
from fitting.spies import LOG, Spy
from joblib import parallel_config
from pytest import approx
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_classification, make_regression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import heldout
from heldout import InputError, KFold, Rolling, Tuned, evaluate, grid, select
from heldout.metrics import Confusion

N = 240
X, Y = make_classification(N, 6, n_informative=4, flip_y=0.1, random_state=0)
SVM, SETTINGS = make_pipeline(StandardScaler(), SVC()), {"svc__C": [0.01, 1, 100], "svc__gamma": [0.01, 0.2, 5]}
SVMS = grid(SVM, SETTINGS)
FITS = []


class Reader(ClassifierMixin, BaseEstimator):
    """Takes one column for its score, whatever it was fitted to. A row's number is its last feature.

    Workers cannot import this module, so it needs n_jobs=1.
    """

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y, sample_weight=None):
        self.classes_, self.rows_ = np.array([0, 1]), X[:, -1].astype(int)
        FITS.append((self.column, frozenset(self.rows_)))
        return self

    def decision_function(self, X):
        return X[:, self.column]

    def predict(self, X):
        return (X[:, self.column] > 0) * 1


def readable(signals, seed=0, n=N):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 2
    features = np.column_stack([rng.normal(size=(n, len(signals))) + np.outer(y - 0.5, signals), np.arange(n)])
    return {str(column): Reader(column) for column in range(len(signals))}, features, y


def share_right(y_true, y_pred):
    return np.mean(y_true == y_pred)


def by_row(result):
    return result.predictions.sort_values(["repeat", "row"]).y_pred.to_numpy()


def nested_by_scikit_learn(model, settings, X, y, splits, scoring):
    fold, predicted = np.empty(len(y), int), np.empty(len(y))
    for number, (_, test) in enumerate(splits):
        fold[test] = number
    for train, test in splits:
        search = GridSearchCV(model, settings, cv=PredefinedSplit(fold[train]), scoring=scoring)
        predicted[test] = search.fit(X[train], y[train]).predict(X[test])
    return predicted, GridSearchCV(model, settings, cv=splits, scoring=scoring).fit(X, y)


@pytest.mark.parametrize("n_folds", [4, 5, 6])
def test_shared_fits_give_scikit_learns_nested_predictions(n_folds):
    splits = list(KFold(n_folds).split(X, Y))
    predicted, search = nested_by_scikit_learn(SVM, SETTINGS, X, Y, splits, "accuracy")
    found = select(SVMS, X, Y, cv=splits, metric="accuracy", race=False, n_jobs=1)
    assert by_row(found.evaluation).tolist() == predicted.tolist()
    assert list(SVMS).index(found.chosen) == search.best_index_
    pairs = n_folds * (n_folds - 1) // 2
    assert (found.n_fits, found.n_fits_saved) == (9 * (n_folds + pairs), 9 * pairs)
    tuned = evaluate(Tuned(SVMS, "accuracy", race=False), X, Y, cv=splits, n_jobs=1)
    assert by_row(tuned).tolist() == predicted.tolist()
    assert tuned.fit().chosen_ == found.chosen
    assert f"took {9 * pairs} fits in place of {18 * pairs}" in tuned.notes[0]


def test_so_do_they_for_numbers_in_groups():
    features, y = make_regression(120, 4, noise=30, random_state=0)
    groups, settings = np.arange(120) // 3, {"C": [1, 30, 100, 1000]}
    splits = list(KFold(4).split(features, groups=groups))
    predicted, _ = nested_by_scikit_learn(SVR(), settings, features, y, splits, "neg_mean_squared_error")
    found = select(grid(SVR(), settings), features, y, cv=splits, groups=groups, race=False, n_jobs=1)
    assert by_row(found.evaluation) == approx(predicted)


@pytest.mark.parametrize("cv", [10, 5, 15, KFold(4, 2), "holdout"], ids=str)
@pytest.mark.parametrize("metric", ["roc_auc", "accuracy", "f1"])
def test_a_race_drops_the_hopeless_and_counts_its_fits(cv, metric):
    models, features, y = readable([0, 0, 3, 0, 0.3], n=450)
    FITS.clear()
    raced = select(models, features, y, cv=cv, metric=metric, n_jobs=1)
    assert len(FITS) == len(set(FITS)) == raced.n_fits + 1
    full = select(models, features, y, cv=cv, metric=metric, race=False, n_jobs=1)
    assert (raced.chosen, raced.wins, raced.estimate) == ("2", full.wins, full.estimate)
    assert raced.n_fits < 0.75 * full.n_fits
    assert raced.n_fits + raced.n_fits_saved == full.n_fits + full.n_fits_saved
    assert raced.candidates.table().equals(full.candidates.table())
    assert f"racing saved {full.n_fits - raced.n_fits}" in " ".join(raced.full_text().split())
    assert ("race" in raced.methods(), "race" in full.methods()) == (True, False)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"groups": np.arange(N) // 4},
        {"sample_weight": 1 + np.arange(N) % 5},
        {"threshold": heldout.cost(fn=3), "metric": "f1"},
        {"rule": "one-se"},
    ],
    ids=lambda options: next(iter(options), "rows"),
)
@pytest.mark.parametrize("tunes", [False, True])
def test_nothing_of_a_folds_rows_bears_on_its_winner_or_threshold(options, tunes):
    """The fold's labels are replaced, and so are the features of all but a few of its rows."""
    models, features, y = readable([1, 1.1, 0.9, 1.2, 0.2, 1])
    splits = list(KFold(6).split(features, y, options.get("groups")))
    options = {"metric": "roc_auc", "n_jobs": 1, "cv": splits} | options

    def predictions(features, y):
        if not tunes:
            return select(models, features, y, **options).evaluation.predictions
        rest = dict(options)
        return evaluate(
            Tuned(models, rest.pop("metric"), rule=rest.pop("rule", "best")), features, y, **rest
        ).predictions

    before = predictions(features, y)
    for fold, (_, test) in enumerate(splits[:3]):
        changed, labels = features.copy(), y.copy()
        changed[test[8:], fold] = 9 * (0.5 - y[test[8:]])
        labels[test] ^= 1
        is_kept = before.row.isin(test[:8])
        assert predictions(changed, labels)[is_kept][["y_score", "y_pred"]].equals(
            before[is_kept][["y_score", "y_pred"]]
        )


def test_no_fit_of_a_race_is_asked_about_a_group_that_it_has_seen():
    _, features, y = readable([1, 0])
    groups = np.arange(N) // 6
    splits = [(set(train), set(test)) for train, test in KFold(8).split(features, y, groups)]
    LOG.clear()
    select([Spy(random_state=seed) for seed in range(3)], features, y, groups=groups, cv=8, n_jobs=1)
    assert len(LOG) > 3 * 8 * 2
    for spy, rows in LOG:
        assert not set(groups[spy.rows_]) & set(groups[rows])
        assert set(rows) in [test for _, test in splits]


def test_the_final_choice_runs_the_same_race():
    """One candidate is useless on the first fold's rows, and perfect on all others."""
    models, features, y = readable([2, 0], n=600)
    splits = list(KFold(10).split(features, y))
    features[:, 1] = y - 0.5
    features[splits[0][1], 1] *= -1
    options = {"cv": splits, "metric": "accuracy", "n_jobs": 1}
    raced, full = (select(models, features, y, race=race, **options) for race in (True, False))
    assert (raced.chosen, full.chosen) == ("0", "1")
    assert '"1" is ahead over all folds' in raced.to_dict()["verdict"]


def test_one_se_keeps_an_earlier_candidate_in_the_race():
    models, features, y = readable([0, 2, 2], n=600)
    features[:, 1] = np.where(np.arange(600) % 150 == 0, 0.5 - y, features[:, 2])  # a little worse, never better
    found = select(models, features, y, cv=10, metric="accuracy", rule="one-se", n_jobs=1)
    assert found.wins == {"0": 0, "1": 10, "2": 0}


def test_the_winner_is_nearly_as_good_as_the_full_searchs():
    signals, lost = np.linspace(0.6, 1.4, 8), []
    for seed in range(8):
        models, features, y = readable(signals, seed, n=400)
        wins = [select(models, features, y, cv=10, race=race, n_jobs=1).wins for race in (False, True)]
        lost.append(signals @ np.subtract(*(list(each.values()) for each in wins)) / 10)
    assert np.mean(lost) < 0.03  # a signal's standard error is 0.1


@pytest.mark.parametrize(
    ("models", "options", "is_raced"),
    [
        (grid("ridge", {"alpha": [1, 1e6]}), {}, False),
        (grid("ridge", {"alpha": [1, 1e6]}), {"shortcuts": False}, False),
        (["tree", "knn", "logistic"], {}, False),
        (["tree", "knn", "logistic"], {"race": True}, True),
        (["tree", "svm"], {}, True),
        (["tree", "svm"], {"metric": heldout.metric(share_right, needs="labels", best="high")}, False),
        (["tree", "svm"], {"threshold": "f1"}, False),
        (["tree", "svm"], {"cv": "rolling"}, False),
    ],
)
def test_what_is_raced(models, options, is_raced):
    assert select(models, X, Y, **{"cv": 4, "n_jobs": 1} | options).to_dict()["raced"] == is_raced


def test_race_takes_only_its_three_values():
    with pytest.raises(InputError, match="race must be"):
        select(SVMS, X, Y, race="no")


def summary(**options):
    found = select(SVMS, X, Y, cv=6, **options)
    return found.chosen, found.wins, found.estimate, found.n_fits


@pytest.mark.xdist_group("processes")
def test_a_race_is_the_same_however_it_runs(tmp_path, capsys):
    from distributed import Client

    alone = summary(n_jobs=1)
    assert summary(n_jobs=2) == summary(shortcuts=False, n_jobs=1) == summary(checkpoint=tmp_path, n_jobs=2) == alone
    for path in sorted(tmp_path.iterdir())[::3]:
        path.unlink()
    assert summary(checkpoint=tmp_path, n_jobs=1) == alone
    capsys.readouterr()
    assert summary(checkpoint=tmp_path, n_jobs=1) == alone
    assert capsys.readouterr().err == f"Reusing {alone[-1]} fits from the checkpoint.\n"
    with (
        Client(processes=False, threads_per_worker=2, dashboard_address="127.0.0.1:0"),
        parallel_config(backend="dask"),
    ):
        assert summary() == alone


@pytest.mark.xdist_group("processes")
def test_workers_know_a_declared_metric_by_name(example_folder):
    @heldout.metric(Confusion, best="high")
    def found_share(c):
        return c.tp / c.n

    tuned = Tuned(["baseline", "lda"], metric="found_share", cv=2)
    assert evaluate(tuned, X, Y, cv=2, n_jobs=2).predictions.equals(evaluate(tuned, X, Y, cv=2, n_jobs=1).predictions)


@pytest.mark.parametrize("cv", [Rolling(5), Rolling(6, 3, test_size=10), Rolling(4, max_train_size=50)], ids=repr)
def test_windows_choose_on_earlier_windows(cv):
    """The best column changes halfway, so a choice that saw later rows would switch too soon."""
    models, features, y = readable([0, 0])
    features[:, 0], features[:, 1] = (
        np.where(np.arange(N) < 200, y - 0.5, 0.5 - y),
        np.where(np.arange(N) < 200, 0.5 - y, y - 0.5),
    )
    FITS.clear()
    found = select(models, features, y, cv=cv, metric="accuracy", n_jobs=1)
    predictions = found.evaluation.predictions
    first_late_window = predictions.fold[predictions.row == 200].item()
    assert (predictions.y_score == features[predictions.row, 0])[predictions.fold <= first_late_window].all()
    assert len(FITS) - 1 == found.n_fits <= 2 * 2 * cv.n_splits


def test_a_sliding_window_is_scikit_learns_and_reaches_the_final_fit():
    _, features, y = readable([1])
    plan, theirs = Rolling(4, 2, max_train_size=50), TimeSeriesSplit(4, gap=2, max_train_size=50)
    assert [[*map(list, pair)] for pair in plan.split(features)] == [
        [*map(list, pair)] for pair in theirs.split(features)
    ]
    assert select(Reader(), features, y, cv=plan, n_jobs=1).model.rows_.tolist() == list(range(N - 50, N))
    days = np.arange(N) // 10
    by_day = evaluate(Reader(), features, y, time=days, cv=Rolling(3, max_train_size=2), n_jobs=1)
    assert by_day.fit().rows_.min() == N - 20


def test_a_class_in_only_two_folds_is_never_left_out_of_a_fit():
    y = np.zeros(100, int)
    y[[*range(10), *range(20, 30)]] = 1
    found = select(grid(clone(SVM), {"svc__C": [1, 10]}), X[:100], y, cv=KFold(5, shuffle=False), metric="accuracy")
    assert (sum(found.wins.values()), "other outer folds" in found.methods()) == (5, False)


def test_a_threshold_rule_shares_its_fits_with_the_choice():
    models, features, y = readable([1, 2])
    FITS.clear()
    found = select(models, features, y, cv=5, threshold="f1", metric="f1", n_jobs=1)
    assert Counter(column for column, _ in FITS) == {0: 15, 1: 16}
    assert found.wins == {"0": 0, "1": 5}


def test_the_command_races_unless_told_not_to(cli, example_folder):
    command = "select examples/sonar.csv --target Class --grid svm:C=0.001,0.01,10 --cv 6 --format json"
    raced, full = (json.loads(cli(f"{command} {option}")[1]) for option in ("", "--no-race"))
    assert (raced["raced"], full["raced"], full["n_fits"], full["n_fits_saved"]) == (True, False, 63, 45)
    assert raced["n_fits"] < 63
