"""Where and how fits run changes no result, is reported in time, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
import sklearn
from joblib import parallel_config
from pytest import approx
from sklearn.datasets import make_regression
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import SelectKBest, mutual_info_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder
from sklearn.svm import LinearSVR

from heldout import FitError, evaluate
from heldout.fitting import progress
from heldout.fitting.job import FoldResult

RNG = np.random.default_rng(0)
X = RNG.integers(6, size=(80, 4)).astype(float)
Y = X[:, 0] + RNG.normal(size=80)
FOLDS = list(KFold(4).split(X))


def held_out(model, **options):
    return evaluate(model, X, Y, cv=FOLDS, **options).predictions.y_pred.to_numpy()


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky"])
def test_the_callers_configuration_reaches_the_workers(backend):
    # The spread of a frame is that of each column, and of an array that of all values.
    model = make_pipeline(StandardScaler(with_std=False), FunctionTransformer(lambda X: X / X.std() ** 4), Ridge(50))
    plain = cross_val_predict(model, X, Y, cv=FOLDS)
    with sklearn.config_context(transform_output="pandas"):
        want = cross_val_predict(model, X, Y, cv=FOLDS)
        with parallel_config(backend=backend):
            assert held_out(model, n_jobs=2) == approx(want)
    assert plain != approx(want)


UNSEEDED = {
    "in a grid": GridSearchCV(Pipeline([("model", Ridge())]), [{"model": [ExtraTreesRegressor(2)]}], cv=2),
    "by a grid": GridSearchCV(ExtraTreesRegressor(2), {"random_state": [None]}, cv=2),
    "a splitter": GridSearchCV(Ridge(), {"alpha": np.arange(1, 12)}, cv=KFold(2, shuffle=True)),
    "target encoding": make_pipeline(TargetEncoder(), Ridge()),
    "mutual information": make_pipeline(SelectKBest(mutual_info_regression, k=2), Ridge()),
}


@pytest.mark.parametrize("name", UNSEEDED)
def test_nothing_draws_from_the_global_generator_on_threads(name):
    alone = held_out(UNSEEDED[name], n_jobs=1)
    with parallel_config(backend="threading"):
        assert held_out(UNSEEDED[name], n_jobs=2).tolist() == alone.tolist()


@pytest.mark.xdist_group("processes")
@pytest.mark.parametrize("threads", [1, 2])
def test_unseeded_candidates_on_dask(threads):
    from distributed import Client

    alone = held_out(UNSEEDED["in a grid"], n_jobs=1)
    with (
        Client(processes=False, n_workers=1, threads_per_worker=threads, dashboard_address="127.0.0.1:0"),
        parallel_config(backend="dask"),
    ):
        assert held_out(UNSEEDED["in a grid"]).tolist() == alone.tolist()


@pytest.mark.filterwarnings("ignore:Liblinear failed to converge")
def test_liblinear_keeps_its_seed_on_threads():
    wide, _ = make_regression(len(Y), 60, random_state=0)
    model = LinearSVR(max_iter=3000, C=100, random_state=0)
    want = cross_val_predict(model, wide, Y, cv=FOLDS)
    with parallel_config(backend="threading"):
        found = evaluate(model, wide, Y, cv=FOLDS, independent=True, n_jobs=2)
    assert found.predictions.y_pred.tolist() == want.tolist()


@pytest.mark.xdist_group("processes")
def test_a_model_that_workers_cannot_import(monkeypatch):
    module = ModuleType("only_in_this_process")
    module.Model = type("Model", (Ridge,), {"__module__": module.__name__})
    monkeypatch.setitem(sys.modules, module.__name__, module)
    with pytest.raises(FitError, match="cannot import a model's code"):
        evaluate(module.Model(), X, Y, cv=4, n_jobs=2)


def test_the_size_of_the_work_is_told_while_the_first_fit_still_runs(monkeypatch):
    told, lines = threading.Event(), []

    class Slow(Ridge):
        def fit(self, X, y):
            assert told.wait(60)
            return super().fit(X, y)

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "print", lambda line, **_: (lines.append(line), told.set()), raising=False)
    evaluate(Slow(), X, Y, cv="loo", n_jobs=1)
    assert lines[0].startswith("Fitted 0 of 80; perhaps ")


def test_a_log_gets_all_further_progress_on_one_line(capsys):
    work = progress.Progress(workers=1, total=100)

    def wait(seconds):
        work.done, work.fitting_seconds = work.done + 4, work.fitting_seconds + 4
        return work.done == 100

    progress.write_log(work, SimpleNamespace(wait=wait))
    _, further = capsys.readouterr().err.splitlines()
    assert further.startswith("10%, about 88 seconds left. 20%, ")
    assert further.endswith("90%, about 8 seconds left. Done.")


def test_the_expected_time():
    state = progress.Progress(total=100_000, workers=2)
    assert state.outlook(2).startswith("perhaps 28 hours or more left")  # 49,999 more rounds of 2 s
    for seconds in (0, 50, 70):  # the first came from a checkpoint
        state.add(FoldResult(0, {"model": None}, seconds=seconds))
    assert state.outlook(70) == "about 35 days left"  # 49,999 more rounds of 60 s


SLEEPER = """
import os, pathlib, time
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

class Model(Ridge):
    def fit(self, X, y):
        pathlib.Path(f"{os.getpid()}.worker").touch()
        time.sleep(600)

model = Model()
search = GridSearchCV(model, {}, cv=2, n_jobs=3)
"""


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.xdist_group("processes")
@pytest.mark.parametrize(
    ("stop", "model", "jobs"),
    [(signal.SIGTERM, "mine:model", "3"), (signal.SIGKILL, "mine:model", "3"), (signal.SIGKILL, "mine:search", "1")],
    ids=["SIGTERM", "SIGKILL", "the model's own workers"],
)
def test_workers_end_with_the_main_process(stop, model, jobs, tmp_path):
    pd.DataFrame(X, columns=list("abcd")).assign(y=Y).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "mine.py").write_text(SLEEPER)
    arguments = ["evaluate", "data.csv", "--target", "y", "--model", model, "--cv", "2", "--jobs", jobs]
    main = subprocess.Popen([sys.executable, "-m", "heldout", *arguments], cwd=tmp_path, stderr=subprocess.DEVNULL)
    children = []
    try:
        assert wait_until(lambda: len(list(tmp_path.glob("*.worker"))) == 2)  # and the third is idle
        children = psutil.Process(main.pid).children(recursive=True)
        os.kill(main.pid, stop)
        assert wait_until(lambda: all(map(has_ended, children)))
    finally:
        for process in [main, *(child for child in children if not has_ended(child))]:
            process.kill()
        main.wait()
