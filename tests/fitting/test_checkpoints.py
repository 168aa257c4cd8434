"""An interrupted run resumes with the identical result, and a changed one never reuses stale fits."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from heldout import KFold, evaluate, select

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=120)
X = RNG.normal(size=(120, 3)) + Y[:, None]
MODEL = """
import os, pathlib, signal, time
from sklearn.ensemble import ExtraTreesClassifier

class Model(ExtraTreesClassifier):
    def fit(self, X, y):
        with open("fits.log", "a") as log:
            log.write("x")
        if "STOP" in os.environ:
            time.sleep(0.15)
            if os.path.getsize("fits.log") > 6:
                os.kill(os.getpid(), getattr(signal, os.environ["STOP"]))
        return super().fit(X, y)

model = Model(3)
"""
COMMAND = "evaluate data.csv --target y --model mine:model --cv 12 --format csv"


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory):
    return run(prepared(tmp_path_factory.mktemp("whole")), "--jobs 1").stdout


def prepared(folder):
    pd.DataFrame(X, columns=list("abc")).assign(y=Y).to_csv(folder / "data.csv", index=False)
    (folder / "mine.py").write_text(MODEL)
    return folder


def run(folder, options, stop=None, most_bytes=None):
    def prepare():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    (folder / "fits.log").write_text("")
    environment = {**os.environ, **({"STOP": stop} if stop else {})}
    command = [sys.executable, "-B", "-m", "heldout", *f"{COMMAND} {options}".split()]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, preexec_fn=prepare)


@pytest.mark.xdist_group("processes")
@pytest.mark.parametrize(
    ("stop", "jobs", "code"),
    [("SIGKILL", 1, -9), ("SIGINT", 1, 130), ("SIGKILL", 2, 2)],
    ids=["kill -9", "Ctrl-C", "dead worker"],
)
def test_resuming_after(stop, jobs, code, tmp_path, whole_run):
    stopped = run(prepared(tmp_path), f"--jobs {jobs} --checkpoint kept", stop)
    assert (stopped.returncode, stopped.stdout) == (code, "")
    assert "Traceback" not in stopped.stderr
    resumed = run(tmp_path, "--jobs 1 --checkpoint kept")
    assert resumed.stdout == whole_run != ""
    assert 0 < (tmp_path / "fits.log").stat().st_size <= 10


@pytest.mark.xdist_group("processes")
def test_resuming_after_a_full_disk(tmp_path, whole_run):
    stopped = run(prepared(tmp_path), "--jobs 1 --checkpoint kept", most_bytes=1000)
    assert (stopped.returncode, "Cannot write" in stopped.stderr) == (2, True)
    assert not list((tmp_path / "kept").glob(".*"))
    assert run(tmp_path, "--jobs 1 --checkpoint kept").stdout == whole_run


def scaled_tree(factor):
    return make_pipeline(FunctionTransformer(lambda X: (X * factor).round()), DecisionTreeClassifier())


BASE = {"models": scaled_tree(1), "X": X, "y": Y, "cv": KFold(4)}
CHANGES = {
    "one cell": {"X": np.where(np.arange(360).reshape(120, 3) == 7, 9, X)},
    "one label": {"y": np.where(np.arange(120) == 7, 1 - Y, Y)},
    "weights": {"sample_weight": 1.0 + Y},
    "groups": {"groups": np.arange(120) // 2},
    "plan": {"cv": KFold(4, random_state=1)},
    "seed": {"random_state": 1},
    "positive class": {"pos_label": 0},
    "parameter": {"models": scaled_tree(1).set_params(decisiontreeclassifier__max_depth=1)},
    "closure": {"models": scaled_tree(2)},
    "code": {"models": make_pipeline(FunctionTransformer(lambda X: X.round(1)), DecisionTreeClassifier())},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_reuses_nothing(change, tmp_path, capsys):
    evaluate(**BASE, checkpoint=tmp_path)
    changed = evaluate(**BASE | CHANGES[change], checkpoint=tmp_path)
    assert "Reusing" not in capsys.readouterr().err
    pd.testing.assert_frame_equal(changed.predictions, evaluate(**BASE | CHANGES[change]).predictions)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_same_run_reuses_everything(frame, tmp_path, capsys):
    def choose():
        table = frame({"a": X[:, 0], "word": [f"w{row % 7}" for row in range(120)], "y": Y})
        return select(["tree", "svm"], table, "y", cv=3, race=False, checkpoint=tmp_path).to_dict()

    assert choose() == choose()
    assert capsys.readouterr().err.splitlines() == [f"Reusing {2 * (3 + 3 * 5)} fits from the checkpoint."]


def test_a_damaged_file_is_fitted_again(tmp_path):
    first = evaluate(**BASE, checkpoint=tmp_path)
    for path in Path(tmp_path).iterdir():
        path.write_bytes(path.read_bytes()[:-40])
    pd.testing.assert_frame_equal(evaluate(**BASE, checkpoint=tmp_path).predictions, first.predictions)
