"""Folds can be asked for in batches, and hooks take part in every fit, however the work is run."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest
from fitting.spies import LOG, Coefficients, Spy
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from heldout import Bootstrap, Tuned, grid
from heldout.data import task as tasks
from heldout.fitting.cross_predict import cross_predict
from heldout.fitting.dataset import FitRequest
from heldout.fitting.fitter import Fitter
from heldout.fitting.job import Hook
from heldout.fitting.options import FitOptions
from heldout.fitting.problem import make_problem
from heldout.plans.splits import ALL_ROWS
from heldout.tasks.regression import Regression

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=60)
X = RNG.normal(size=(60, 3)) + Y[:, None]
NUMBERED = np.column_stack([X, np.arange(60)])
NUMBERS = X @ [1, 2, 3] + RNG.normal(size=60)
CV = KFold(5, shuffle=True, random_state=0)
SCALED_KNN = make_pipeline(StandardScaler(), KNeighborsClassifier(weights="distance"))
MODELS = {
    "lda": "lda",
    "logistic": "logistic",
    "unseeded": Spy(),
    "tuned": Tuned(grid("tree", {"max_depth": [1, 3]}), cv=2),
    **grid(RandomForestClassifier(), {"n_estimators": [2, 3, 4]}),
    **grid(SCALED_KNN, {"kneighborsclassifier__n_neighbors": [3, 7]}),
}


def started(models, X=X, y=Y, cv=CV, hooks=(), apparent=False, task="auto", **options):
    named, dataset = make_problem(models, FitRequest(X, y), None, task)
    fitter = Fitter.of(named, dataset, FitOptions(**{"n_jobs": 1} | options))
    return fitter.start(fitter.plan(cv)[0], hooks, apparent=apparent)


def assert_same(output, expected):
    np.testing.assert_array_equal(output.predicted, expected.predicted)
    np.testing.assert_array_equal(output.scores, expected.scores)


@pytest.mark.xdist_group("processes")
@pytest.mark.parametrize(
    ("options", "n_jobs"),
    [({}, 1), ({}, 2), ({"shortcuts": False}, 1), ({"threshold": 0.3}, 1), ({"threshold": "youden"}, 1)],
    ids=str,
)
def test_batches_give_what_asking_at_once_gives(options, n_jobs):
    whole = started(MODELS, **options)
    expected, splits = whole.outputs(), whole.job.splits
    assert len(whole.fitter.log.shortcuts) == (7 if options.get("shortcuts", True) else 0)
    run, names = started(MODELS, n_jobs=n_jobs, **options), list(MODELS)
    for folds, models in [([4, 1], names), ([0], names[::2]), ([0], names[1::2]), ([2, 3], names[-1:])]:
        entries = np.r_[*(splits.entries(fold) for fold in sorted(folds))]
        outputs = run.outputs(folds, models)
        assert list(outputs) == models
        for name in models:
            assert_same(outputs[name], expected[name][entries])


def test_the_apparent_fit_comes_with_any_batch():
    options = {"cv": Bootstrap(4), "apparent": True, "threshold": "f1"}
    expected, run = started(["lda", "tree"], **options).outputs(), started(["lda", "tree"], **options)
    assert run.outputs([1])["lda"].apparent is None
    for name, output in run.outputs([ALL_ROWS, 2]).items():
        assert_same(output, expected[name][run.job.splits.entries(2)])
        assert_same(output.apparent, expected[name].apparent)


@pytest.mark.parametrize("cv", [CV, LeaveOneOut()])
def test_a_batch_from_a_shortcut_matches_scikit_learn(cv):
    X_odd = np.column_stack([X, np.arange(60) == next(cv.split(X))[1][0]])  # the first fold must be refitted
    run = started(Ridge(), X_odd, NUMBERS, cv)
    for folds in ([0, 3], [1]):
        rows = np.concatenate([list(cv.split(X))[fold][1] for fold in folds])
        expected = cross_val_predict(Ridge(), X_odd, NUMBERS, cv=cv)[rows]
        np.testing.assert_allclose(run.outputs(folds)["Ridge"].predicted, expected)
    assert run.fitter.log.shortcuts


@pytest.mark.parametrize(("threshold", "fits"), [(None, 1), ("f1", 5)])
def test_only_what_is_asked_for_is_fitted(threshold, fits):
    run = started({"asked": Spy(), "other": Spy(is_bagged=True)}, NUMBERED, threshold=threshold)
    LOG.clear()
    run.outputs([2], ["asked"])
    spies, train = {spy for spy, _ in LOG}, list(CV.split(X))[2][0]
    assert len(spies) == fits
    assert all(not spy.is_bagged and set(spy.rows_) <= set(train) for spy in spies)


def test_batches_and_whole_runs_share_a_checkpoint(tmp_path, capsys):
    started("tree", checkpoint=tmp_path).outputs([3, 1])
    assert_same(started("tree", checkpoint=tmp_path).outputs()["tree"], started("tree").outputs()["tree"])
    started("tree", checkpoint=tmp_path).outputs([0])
    assert [line.split()[1] for line in capsys.readouterr().err.splitlines()] == ["2", "1"]


def test_hooks_switch_off_shortcuts_that_skip_or_share_fits():
    models = {"ridge": Ridge(), **grid(KNeighborsRegressor(), {"n_neighbors": [2, 4]})}
    run = started(models, y=NUMBERS, hooks=[Hook()])
    for name, output in run.outputs().items():
        fitted = [(clone(models[name]).fit(X[train], NUMBERS[train]), test) for train, test in CV.split(X)]
        np.testing.assert_allclose(output.predicted, np.concatenate([model.predict(X[test]) for model, test in fitted]))
    assert not run.fitter.log.shortcuts


@pytest.mark.xdist_group("processes")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_observations_come_back(n_jobs):
    run = started({"ridge": Ridge()}, y=NUMBERS, hooks=[Hook(), Coefficients()], n_jobs=n_jobs)
    run.outputs()
    for fold, (train, test) in enumerate(CV.split(X)):
        nothing, (coefficients, trained, tested, process) = run.fits.observations["ridge", fold]
        np.testing.assert_allclose(coefficients, Ridge().fit(X[train], NUMBERS[train]).coef_)
        assert (nothing, list(trained), list(tested)) == (None, list(train), list(test))
        assert (process == os.getpid()) == (n_jobs == 1)


def test_hooks_neither_read_nor_write_a_checkpoint(tmp_path, capsys):
    model, hooks = {"model": LogisticRegression()}, [Coefficients()]
    first = started(model, hooks=hooks, checkpoint=tmp_path).outputs()["model"]
    assert not list(tmp_path.iterdir())
    started(model, checkpoint=tmp_path).outputs()
    run = started(model, hooks=hooks, checkpoint=tmp_path)
    assert_same(run.outputs()["model"], first)
    assert (len(run.fits.observations), capsys.readouterr().err) == (5, "")


@pytest.mark.xdist_group("processes")
@pytest.mark.parametrize(("n_jobs", "kept"), [(1, {"lda", "Spy"}), (2, {"lda"})])
def test_first_fits_stay_where_they_were_made_and_keep_the_shortcuts(n_jobs, kept):
    training = cross_predict(*make_problem(["lda", Spy()], FitRequest(NUMBERED, Y), None), CV, FitOptions(0, n_jobs))
    assert set(training.first_fits) == kept
    assert list(training.predictions.resampling.plan.shortcuts) == ["lda"]
    assert not pickle.loads(pickle.dumps(training.job.hooks[0])).fits
    rows, _ = training.on_training_rows("Spy")
    spy = LOG[-1][0]
    assert sorted(rows) == list(spy.rows_) == list(next(CV.split(X))[0])
    training.on_training_rows("Spy")
    assert LOG[-1][0] is spy


@pytest.fixture
def several_targets():
    class SeveralTargets(Regression, name="several"):
        has_several_columns = True

    yield SeveralTargets.name
    del tasks.TASKS[SeveralTargets.name]


@pytest.mark.parametrize("form", ["arrays", "names", "frames"])
def test_a_truth_with_several_columns(form, several_targets):
    targets = np.column_stack([NUMBERS, X[:, 0] ** 2])
    table = pd.DataFrame(np.hstack([X, targets]), columns=list("abcyz"))
    data = {"arrays": (X, targets), "names": (table, ["y", "z"]), "frames": (table, table[["y", "z"]])}[form]
    models = {"linear": LinearRegression(), **grid(KNeighborsRegressor(), {"n_neighbors": [2, 4]})}
    run = started(models, *data, task=several_targets)
    rows = run.job.splits.test_rows
    for name, output in run.outputs().items():
        np.testing.assert_allclose(output.predicted, cross_val_predict(models[name], X, targets, cv=CV)[rows])
    assert "linear" not in run.fitter.log.shortcuts
