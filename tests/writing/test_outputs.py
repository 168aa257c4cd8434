"""No output replaces an input or leaves a stale part, and limits are met with a message."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE = pd.DataFrame({"y": np.arange(60) % 2, "x": np.random.default_rng(0).random(60)})
SCORE = ["score", "--target", "y", "--score", "x"]


def run(*arguments, **streams):
    command = [sys.executable, "-m", "heldout", *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **streams)


@pytest.mark.parametrize("name", ["in.csv", "in.txt"])
def test_a_file_on_standard_input(tmp_path, name):
    TABLE.to_csv(path := tmp_path / name, index=False)
    before = path.read_bytes()
    with path.open() as stream:
        done = run(*SCORE, "-", "--report", path, stdin=stream)
    assert (done.returncode, path.read_bytes()) == (2, before)
    assert "would replace the input" in done.stderr


@pytest.mark.parametrize(
    "write",
    [
        lambda path: heldout.score("y", y_score="x", data=path).report(path),
        lambda path: heldout.score("y", y_score="x", data=path).save(path),
        lambda path: heldout.score("y", y_score="x", data=path.with_name("*.txt")).report(path),
        lambda path: heldout.evaluate("lda", path, "y", cv=2).report(path.with_name("link.json")),
        lambda path: heldout.select(["lda"], path, "y", cv=2).candidates.report(path),
        lambda path: heldout.rank(path).report(path),
    ],
)
def test_a_result_never_replaces_what_it_was_made_from(tmp_path, write):
    TABLE.to_csv(path := tmp_path / "in.txt", index=False)
    (tmp_path / "link.json").symlink_to(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="would replace the input"):
        write(path)
    assert path.read_bytes() == before


def test_a_report_replaces_a_report_but_no_table_of_data(tmp_path):
    TABLE.to_csv(path := tmp_path / "in.csv", index=False)
    result = heldout.score("y", y_score="x", data=pd.read_csv(path))
    with pytest.raises(InputError, match="not a report"):
        result.report(path)
    assert pd.read_csv(path).shape == (60, 2)
    for _ in range(2):
        result.report(tmp_path / "out.csv")
    assert sorted(os.listdir(tmp_path)) == ["in.csv", "out.csv"]


def test_a_list_of_heuristics(cli):
    Path("h.txt").write_text("Clarity: Say what happens.\nSpeed: Be quick.\n")
    shutil.copy(EXAMPLES / "ux" / "rated.csv", ".")
    code, _, message = cli("ux heuristic debrief rated.csv --heuristics h.txt --report h.txt")
    assert (code, "would replace the input" in message) == (2, True)
    assert Path("h.txt").read_text().startswith("Clarity")


def test_a_filled_sheet(cli):
    assert cli("ux plan --conditions A,B --out sheet.csv")[0] == 0
    pd.read_csv("sheet.csv").assign(success=1).to_csv("sheet.csv", index=False)
    assert cli("ux plan --conditions A,B --report sheet.csv")[0] == 2
    assert pd.read_csv("sheet.csv").success.sum() == 24


def test_a_models_own_module(cli):
    TABLE.to_csv("in.csv", index=False)
    Path("own_guarded_model.py").write_text("from sklearn.naive_bayes import GaussianNB as Model\n")
    command = "evaluate in.csv --target y --cv 2 --model own_guarded_model:Model --save own_guarded_model.py"
    assert cli(command)[0] == 2
    assert Path("own_guarded_model.py").read_text().startswith("from sklearn")


def test_an_overwritten_split_leaves_no_stale_part(cli):
    TABLE.to_csv("in.csv", index=False)
    TABLE.to_csv("in.tsv", index=False, sep="\t")
    cli("split in.csv --out parts --validation 0.2")
    assert cli("split in.tsv --out parts")[0] == 2
    assert cli("split in.tsv --out parts --overwrite")[0] == 0
    assert sorted(os.listdir("parts")) == ["test.tsv", "train.tsv"]


def test_a_stale_part_that_is_the_input_stays(cli):
    Path("parts").mkdir()
    TABLE.to_csv("parts/train.tsv", index=False)  # with commas, so the new parts would end in .csv
    assert cli("split parts/train.tsv --out parts --overwrite")[0] == 2
    assert os.listdir("parts") == ["train.tsv"]


@pytest.mark.parametrize(("n_classes", "n_rows"), [(5000, 20_000), (1000, 20_000), (300, 900)])
def test_a_target_of_very_many_classes_is_a_question(n_classes, n_rows):
    cities = [f"city {number}" for number in np.arange(n_rows) % n_classes]
    with pytest.raises(InputError, match='task="classification"'):
        heldout.evaluate("logistic", np.zeros((n_rows, 1)), cities)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("is_split", [False, True])
def test_a_full_disk_on_standard_output(tmp_path, is_split):
    TABLE.to_csv(path := tmp_path / "in.csv", index=False)
    with open("/dev/full", "w") as full:
        done = run(*(["split", "--out", tmp_path / "parts"] if is_split else SCORE), path, stdout=full)
    assert (done.returncode, done.stderr) == (2, "heldout: Cannot write to standard output. No space left on device.\n")


@pytest.mark.parametrize(
    ("option", "name", "write"),
    [
        ("--save", "old.csv", TABLE.to_csv),
        ("--save", "old.parquet", TABLE.to_parquet),
        ("--save-model", "old.xlsx", TABLE.to_excel),
        ("--report", "old.json", TABLE.to_json),
        ("--report", "old.txt", lambda name: TABLE.to_csv(name, sep="\t")),
    ],
)
def test_no_output_replaces_another_table(cli, option, name, write):
    TABLE.to_csv("in.csv", index=False)
    write(name)
    before, command = Path(name).read_bytes(), f"select in.csv --target y --model lda --cv 2 {option}"
    assert (cli(f"{command} {name}")[0], Path(name).read_bytes()) == (2, before)
    own = "new.joblib" if option == "--save-model" else name.replace("old", "new")
    assert [cli(f"{command} {own}")[0] for _ in range(2)] == [0, 0]
