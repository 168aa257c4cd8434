"""`save`, `load` and `heldout report`."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import accuracy_score, roc_auc_score

import heldout
from heldout import Bootstrap, InputError, evaluate, load, score

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.heldout"
RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=90)
TABLE = pd.DataFrame(
    {"x": Y + RNG.normal(size=90), "patient": np.arange(90) // 3, "site": RNG.choice(["동", "서"], 90)}
)
TABLE = TABLE.assign(y=np.array(["well", "ill"])[Y], weight=RNG.lognormal(size=90), day=np.arange(90))
RESULTS = {
    "with a leak": lambda: evaluate(["lda", "tree"], TABLE, "y", by="site", cv="2x3"),
    "bootstrap": lambda: evaluate(
        "lda", TABLE, "y", groups="patient", sample_weight="weight", cv=Bootstrap(9), confidence_level=0.9
    ),
    "regression": lambda: evaluate("ridge", TABLE, "x", time="day", metrics={"error": "mae", "r2": "r2"}),
    "given folds": lambda: score([True, None, *(Y[2:] > 0)], y_score=TABLE.x, folds=TABLE.site, missing="drop"),
    "matrix": lambda: heldout.from_confusion([[25, 5, 2], [3, 32, 4], [1, 0, 15]], ["a", "b", "c"]),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_nothing_is_lost(kind, tmp_path):
    result = RESULTS[kind]()
    result.save(tmp_path / "result")
    for again in (load(tmp_path / "result"), pickle.loads(pickle.dumps(result))):
        assert (again.to_dict(), again.methods(), str(again)) == (result.to_dict(), result.methods(), str(result))
        pd.testing.assert_frame_equal(again.predictions, result.predictions)


def test_format_1_opens():
    result = load(FORMAT_1)
    with zipfile.ZipFile(FORMAT_1) as archive:
        index = json.loads(archive.read("index.json"))
        truth, row, predicted = (
            np.load(archive.open(place["$array"]))
            for place in (index["target"]["values"], index["layout"]["row"], index["models"][0]["predicted"])
        )
    assert (result.n, result.models, result.classes) == (90, ["lda", "tree"], ["ill", "well"])
    assert result.estimate("accuracy", "lda").value == approx(accuracy_score(truth[row], predicted))
    assert "group-leak" in [check.code for check in result.checks]
    assert set(result.table("segment").segment) == {"동", "서"}


def test_a_function_is_not_saved_but_can_be_passed_again(tmp_path):
    score(Y, y_score=TABLE.x, metrics=["roc_auc", roc_auc_score]).save(tmp_path / "result")
    again = load(tmp_path / "result")
    assert '"roc_auc_score"' in again.notes[0]
    assert again.estimate(roc_auc_score, n_resamples=20).value == approx(roc_auc_score(Y, TABLE.x))


def test_the_command_line_reports_from_a_saved_file(cli):
    TABLE.to_csv("data.csv", index=False)
    printed = cli("evaluate data.csv --target y --model lda --cv 3 --save saved --report first.md")[1]
    assert cli("report saved")[1] == printed
    assert cli("report saved -o second.md")[0] == 0
    assert Path("second.md").read_text() == Path("first.md").read_text()
    assert cli("score data.csv --target y --pred y --save data.csv")[0] == 2


@pytest.mark.parametrize(
    "spoil",
    [lambda saved: saved[:-30], lambda saved: saved[:900] + b"spoilt" + saved[906:], lambda _: pickle.dumps(TABLE)],
)
def test_a_damaged_file_is_refused(spoil, tmp_path):
    (tmp_path / "bad").write_bytes(spoil(FORMAT_1.read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "bad")


def test_a_later_format_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "later", "w") as archive:
        archive.writestr("index.json", json.dumps({"heldout": "evaluation", "format": 3}))
    with pytest.raises(InputError, match="format 3"):
        load(tmp_path / "later")


def test_format_2_opens():
    result = load(FORMAT_1.with_name("format-2.heldout"))
    rows = result.predictions.query("model == 'lda'")
    assert (result.task, result.n, result.models) == ("binary", 88, ["lda", "knn"])
    assert result.estimate("accuracy", "lda").value == approx(
        accuracy_score(rows.y_true, rows.y_pred, sample_weight=rows.weight)
    )
    assert "we left out 2 rows" in result.methods()


@pytest.mark.parametrize("target", ["y", "x", "grade"])
def test_what_format_1_only_implied_is_worked_out(target, tmp_path):
    table = pd.concat([TABLE] * 20, ignore_index=True).assign(
        x=RNG.normal(size=1800), grade=RNG.choice(list("abc"), 1800)
    )
    table.loc[:1199, target] = None
    result = evaluate("knn", table, target, sample_weight="weight", missing="drop", cv=3, independent=True)
    result.save(tmp_path / "new")
    with zipfile.ZipFile(tmp_path / "new") as new, zipfile.ZipFile(tmp_path / "old", "w") as old:
        index = json.loads(new.read("index.json")) | {"format": 1}
        old.writestr(
            "index.json", json.dumps({key: index[key] for key in index.keys() - {"task", "n_dropped", "unweighted"}})
        )
        for name in set(new.namelist()) - {"index.json"}:
            old.writestr(name, new.read(name))
    again = load(tmp_path / "old")
    assert again.task == {"y": "binary", "x": "regression", "grade": "multiclass"}[target]
    assert "we left out 1,200 rows" in again.methods()
    assert "Fitted without weights" in again.methods()
