"""Scoring partitions, and fitting on a real Dask cluster, give what one machine gives."""

import json
import os
import signal
import sys
import time
from types import ModuleType

import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_worker
from pytest import approx
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from heldout import FitError, InputError, evaluate, score
from heldout.distributed import partitions, survey

N = 900
RNG = np.random.default_rng(0)
CODES = np.sort(RNG.choice(3, N, p=[0.5, 0.3, 0.2]))  # sorted, so that a partition lacks classes
CHANCES = special.softmax(RNG.normal(size=(N, 3)) + 1.5 * np.eye(3)[CODES], axis=1)
TABLE = pd.DataFrame(CHANCES, columns=list("abc")).assign(
    kind=np.array(list("abc"))[CODES],
    y=CODES // 2,
    word=np.where(CODES > 0, "late", "early"),
    guess=np.where(CHANCES[:, 0] < 0.4, "late", "early"),
    coarse=CHANCES[:, 2].round(1),
    margin=np.where(CODES > 0, 4, 1) * CHANCES[:, 2],  # within [0, 1] in the first partition only
    amount=1e8 + CODES + RNG.normal(size=N),
    forecast=1e8 + CODES,
    who=RNG.integers(40, size=N),
    site=np.where(np.arange(N) < 100, None, RNG.choice(["east", "west"], N)),
    weight=np.where(np.arange(N) < 300, 2.0, RNG.lognormal(size=N)),
)
TASKS = {
    "two models": {"y_true": "y", "y_score": {"fine": "c", "coarse": "coarse"}},
    "rankings": {"y_true": "y", "y_score": "margin"},
    "words": {"y_true": "word", "y_pred": "guess"},
    "three classes": {"y_true": "kind", "y_score": ["c", "a", "b"]},
    "regression": {"y_true": "amount", "y_pred": "forecast"},
}
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": "weight", "by": "site"},
    "all": {"sample_weight": "weight", "groups": "who", "by": "site"},
}


def assert_same_result(ours, local):
    ours, local = ours.to_dict(), local.to_dict()
    assert [ours[key] for key in ("task", "n", "classes", "positive")] == [
        local[key] for key in ("task", "n", "classes", "positive")
    ]
    for key in ("estimates", "comparisons"):
        pd.testing.assert_frame_equal(pd.DataFrame(ours[key]), pd.DataFrame(local[key]), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", TASKS)
def test_a_dask_frame_gives_the_local_result(task, design):
    options = TASKS[task] | DESIGNS[design]
    assert_same_result(score(data=dd.from_pandas(TABLE, 3), **options), score(data=TABLE, **options))


def test_later_questions():
    options = TASKS["two models"] | DESIGNS["all"]
    ours, local = score(data=dd.from_pandas(TABLE, 3), **options), score(data=TABLE, **options)
    for ask in (
        lambda result: result.estimate("f2", "fine", segment="west"),
        lambda result: result.estimate("average_precision", "coarse", label=0),
        lambda result: result.estimate("calibration_slope", "fine"),
        lambda result: result.compare("coarse", "fine", "brier", segment="east").difference,
    ):
        assert [ask(ours).value, ask(ours).low] == approx([ask(local).value, ask(local).low])
    pd.testing.assert_frame_equal(ours.confusion("fine"), local.confusion("fine"))
    pd.testing.assert_frame_equal(ours.curve("roc"), local.curve("roc"))
    for ask in (
        lambda: ours.predictions,
        lambda: ours.table("group"),
        lambda: ours.estimate("f1", "fine", interval="bca"),
    ):
        with pytest.raises(InputError, match="needs all rows"):
            ask()


def test_a_pattern_of_files_with_gaps_and_an_empty_one(cli, monkeypatch):
    monkeypatch.setattr(partitions, "MOST_ROWS_AT_ONCE", 250)
    table = TABLE.assign(c=TABLE.c.mask(TABLE.index % 100 == 99))
    table[:700].to_parquet("part-0.parquet", row_group_size=100)
    table[700:].to_csv("part-1.csv", index=False)
    table[:0].to_parquet("part-2.parquet")
    table.to_parquet("whole.parquet")
    options = "--target Y --score c --group who --format json"
    assert "empty in" in cli(f"score 'part-*' {options}")[2]
    ours, local = (
        json.loads(cli(f"score {source} {options} --missing drop")[1]) for source in ("'part-*'", "whole.parquet")
    )
    assert ours["n"] == 891
    assert "Dropped 9 rows" in ours["notes"][0]
    pd.testing.assert_frame_equal(pd.DataFrame(ours["estimates"]), pd.DataFrame(local["estimates"]))
    assert cli(f"score 'part-*' {options} --missing drop --report out.html")[0] == 0


def test_pooled_scores_stay_within_their_stated_bound(monkeypatch):
    monkeypatch.setattr(survey, "MOST_CELLS", 64)
    table = TABLE.assign(c=TABLE.c.where(TABLE.c > 0.1, 0))  # with one score that many rows share
    found = score("y", y_score="c", data=dd.from_pandas(table, 3)).estimate("roc_auc")
    bound = float(found.note.rpartition(" ")[2])
    assert 0 < abs(found.value - roc_auc_score(table.y, table.c)) <= bound < 1 / 64


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


def fatal_once_to_each_worker(folder):
    """The workers die together, so no copy of the data is left on any of them."""

    class Model(LogisticRegression):
        def fit(self, X, y):
            if not (marker := folder / f"killed-{get_worker().name}").exists():
                marker.touch()
                deadline = time.monotonic() + 30
                while len(list(folder.glob("killed-*"))) < 2 and time.monotonic() < deadline:
                    time.sleep(0.01)
                os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X, y)

    return Model()


@pytest.mark.xdist_group("cluster")
class TestOnACluster:
    def test_scoring(self, client):
        options = TASKS["two models"] | DESIGNS["all"]
        with client.as_current():
            assert_same_result(score(data=dd.from_pandas(TABLE, 4), **options), score(data=TABLE, **options))

    def test_the_scheduler_option(self, client, cli):
        TABLE[["a", "b", "y"]].to_csv("data.csv", index=False)
        command = "evaluate data.csv --target y --model tree --cv 4 --format json"
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert cli(f"{command} --scheduler {client.scheduler.address}")[1] == cli(command)[1]
        assert client.run(lambda dask_worker: dask_worker.state.executed_count) != executed

    def test_a_model_gets_no_cores_that_it_did_not_ask_for(self, client):
        class Model(LogisticRegression):
            def fit(self, X, y):
                assert joblib.effective_n_jobs(None) == 1
                return super().fit(X, y)

        with client.as_current(), joblib.parallel_config(backend="dask"):
            assert evaluate(Model(), CHANCES, CODES, cv=4).n == N

    def test_a_model_that_the_workers_cannot_import(self, client, monkeypatch):
        module = ModuleType("only_at_the_client")
        module.Model = type("Model", (LogisticRegression,), {"__module__": module.__name__})
        monkeypatch.setitem(sys.modules, module.__name__, module)
        message = r"cannot import a model's code.*only_at_the_client"
        with client.as_current(), joblib.parallel_config(backend="dask"), pytest.raises(FitError, match=message):
            evaluate(module.Model(), CHANCES, CODES, cv=4)

    def test_fits_survive_killed_workers(self, client, tmp_path):
        with client.as_current(), joblib.parallel_config(backend="dask"):
            ours = evaluate({"model": fatal_once_to_each_worker(tmp_path)}, CHANCES, CODES, cv=6)
        assert len(list(tmp_path.glob("killed-*"))) == 2
        pd.testing.assert_frame_equal(
            ours.predictions, evaluate({"model": LogisticRegression()}, CHANCES, CODES, cv=6).predictions
        )

    def test_a_fit_that_dask_gives_up_is_an_error(self, client, monkeypatch):
        class Fatal(LogisticRegression):
            def fit(self, X, y):
                get_worker()  # fails anywhere else, so the tests themselves are not killed
                os.kill(os.getpid(), signal.SIGKILL)

        monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
        with client.as_current(), joblib.parallel_config(backend="dask"), pytest.raises(FitError, match="process died"):
            evaluate(Fatal(), CHANCES, CODES, cv=6)
