"""The commands `heldout score` and `heldout evaluate`."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk

from heldout.cli.main import main

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=80)
TABLE = pd.DataFrame({"id": np.arange(80), "y": Y, "site": RNG.choice(["east", "west"], 80)})
TABLE["old"], TABLE["new"] = (special.expit(signal * (Y - 0.5) + RNG.normal(size=80)) for signal in (1, 3))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("data.csv", index=False)
    return lambda command: (main(command.split()), *capsys.readouterr())


def parsed(outcome):
    code, out, err = outcome
    assert code == 0, err
    return json.loads(out, parse_constant=pytest.fail)


def values(data, metric):
    rows = (row for row in data["estimates"] if row["label"] is None and row["segment"] is None)
    return {row["model"]: row["value"] for row in rows if row["metric"] == metric}


def test_score_as_json(run):
    data = parsed(run("score data.csv --target y --score old --score new --format json"))
    assert [data[key] for key in ("format", "task", "n", "classes", "positive")] == [1, "binary", 80, [0, 1], 1]
    assert values(data, "roc_auc") == approx({name: sk.roc_auc_score(Y, TABLE[name]) for name in ("old", "new")})
    assert [(one["a"], one["b"], one["verdict"]) for one in data["comparisons"]] == [("old", "new", "worse")]


def test_undefined_values_are_null_in_json(run):
    data = parsed(run("score data.csv --target y --score new --threshold 1 --format json"))
    assert values(data, "precision") == {"new": None}


@pytest.mark.parametrize("style", ["text", "markdown"])
def test_formats_for_reading(run, style):
    code, out, err = run(f"score data.csv --target y --score new --format {style}")
    assert (code, err) == (0, "")
    assert f"{sk.roc_auc_score(Y, TABLE.new):.3f}" in out


def test_segments_as_csv(run):
    _, out, _ = run("score data.csv --target y --score new --by site --metric brier --format csv")
    found = pd.read_csv(io.StringIO(out)).dropna(subset="segment").set_index("segment").value.to_dict()
    assert found == approx({site: sk.brier_score_loss(rows.y, rows.new) for site, rows in TABLE.groupby("site")})


def test_files_are_joined_on_their_ids(run):
    for seed, name in enumerate(["old", "new"]):
        TABLE.assign(p=TABLE[name])[["id", "y", "p"]].sample(frac=1, random_state=seed).to_csv(f"{name}.csv")
    data = parsed(run("score old.csv new.csv --target y --score p --id id --format json"))
    assert list(values(data, "roc_auc").values()) == approx([sk.roc_auc_score(Y, TABLE[n]) for n in ("old", "new")])


@pytest.mark.parametrize(("cv", "plan"), [("holdout", "holdout"), ("2x3", "kfold"), ("rolling", "rolling")])
def test_evaluate_with_a_named_plan(run, cv, plan):
    data = parsed(run(f"evaluate data.csv --target y --drop id --model lda --cv {cv} --format json"))
    assert data["plan"]["name"] == plan
    assert values(data, "roc_auc")["lda"] > 0.8


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("score absent.csv --target y --score new", "absent.csv"),
        ("score data.csv --target why --score new", "why"),
        ("score data.csv --score new", "--target"),
        ("score data.csv --target y --pred new", "--score"),
        ("score data.csv --target y --score new --metric acuracy", "accuracy"),
        ("score data.csv --target y --score new --level 95", "95"),
        ("evaluate data.csv --target y --model forrest", "forest"),
        ("evaluate data.csv --target y --cv sometimes", "sometimes"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, command, named):
    code, out, err = run(command)
    assert (code, out) == (2, "")
    assert named in err
    assert "Traceback" not in err


def test_an_internal_fault_exits_with_70(run, monkeypatch):
    monkeypatch.setattr("heldout.cli.score.run", lambda options: 1 / 0)
    code, _, err = run("score data.csv --target y --score new")
    assert code == 70
    assert "ZeroDivisionError" in err


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=False)


def test_score_imports_neither_pandas_nor_scikit_learn(run):
    done = python("-X", "importtime", "-m", "heldout", "score", "data.csv", "--target", "y", "--score", "new")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "numpy" in imported
    assert not imported & {"pandas", "sklearn"}


def test_the_process_exits_with_the_commands_code(run):
    done = python("-m", "heldout", "score", "absent.csv", "--target", "y", "--score", "new")
    assert (done.returncode, done.stdout) == (2, "")
