"""A weighted kappa takes the order of its classes from the user, and never from the alphabet."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import heldout
from heldout import InputError
from heldout.cli.main import main

GRADES = ["none", "low", "medium", "high", "extreme"]
RNG = np.random.default_rng(0)
SEVERITY = RNG.normal(size=200)
NAMES = np.array(["none", "low", "high", "extreme"])  # no row is medium
TRUTH, SAID = (NAMES[np.digitize(SEVERITY + RNG.normal(0, 0.5, 200), [-0.7, 0, 0.7])] for _ in range(2))
WANTED = cohen_kappa_score(TRUTH, SAID, labels=GRADES, weights="quadratic")
ORDERED = pd.DataFrame({"grade": pd.Categorical(TRUTH, GRADES, ordered=True), "said": SAID})
ENUM = pl.DataFrame({"grade": pl.Series(TRUTH, dtype=pl.Enum(GRADES)), "said": SAID})
ASKS = r"needs the order of the classes.*classes= \(--classes\)"


def kappa(*arguments, **options):
    return heldout.score(*arguments, **options).estimate("kappa_quadratic").value


@pytest.mark.parametrize("frame", [ORDERED, ENUM, pa.table(ORDERED)], ids=["pandas", "polars", "arrow"])
def test_a_columns_type_gives_the_order(frame):
    assert kappa("grade", "said", data=frame) == approx(WANTED)
    assert kappa(frame["grade"], SAID) == approx(WANTED)
    assert heldout.metrics.kappa_quadratic(frame["grade"], SAID) == approx(WANTED)


@pytest.mark.parametrize("write", [ORDERED.to_parquet, ORDERED.to_feather, ENUM.write_parquet, ENUM.write_ipc])
def test_a_file_keeps_the_order(write, tmp_path):
    suffix = "parquet" if "parquet" in write.__name__ else "feather"
    for part in "ab":
        write(tmp_path / f"{part}.{suffix}")
    assert kappa("grade", "said", data=tmp_path / f"a.{suffix}") == approx(WANTED)
    assert kappa("grade", "said", data=str(tmp_path / f"*.{suffix}")) == approx(WANTED)


def test_classes_gives_the_order_and_saving_keeps_it(tmp_path):
    heldout.score(TRUTH, SAID, classes=GRADES).save(tmp_path / "result.heldout")
    assert heldout.load(tmp_path / "result.heldout").estimate("kappa_quadratic").value == approx(WANTED)
    matrix = pd.crosstab(TRUTH, SAID, rownames=["truth"], colnames=["prediction"])
    assert heldout.from_confusion(matrix, GRADES).estimate("kappa_quadratic").value == approx(WANTED)
    with pytest.raises(InputError, match=ASKS):
        heldout.from_confusion(matrix).estimate("kappa_quadratic")


def test_sorted_classes_that_name_the_scores_yield_to_the_type():
    classes = sorted(NAMES)
    assert kappa(ORDERED.grade, y_score=1.0 * (SAID[:, None] == classes), classes=classes) == approx(WANTED)


@pytest.mark.parametrize("truth", [TRUTH, pd.Categorical(TRUTH, GRADES), pl.Series(TRUTH, dtype=pl.Categorical)])
def test_text_without_an_order_is_asked_about(truth):
    with pytest.raises(InputError, match=ASKS):
        kappa(truth, SAID)
    with pytest.raises(InputError, match=ASKS):
        heldout.evaluate("lda", SEVERITY[:, None], truth, metrics="kappa_linear")


def test_numbers_with_a_gap_are_asked_about():
    truth, said = ([GRADES.index(grade) for grade in grades] for grades in (TRUTH, SAID))
    with pytest.raises(InputError, match="unevenly spaced"):
        kappa(truth, said, metrics="kappa_quadratic")
    assert kappa(truth, said, classes=[4, 0, 1, 2, 3]) == approx(WANTED)
    assert kappa([10, 20, 30, 30], [10, 20, 30, 20], task="classification") == approx(0.8)


def test_fitting_and_choosing_keep_the_order(tmp_path):
    X, options = SEVERITY[:, None], {"cv": 4, "metrics": "kappa_quadratic", "independent": True}
    result = heldout.evaluate("lda", X, TRUTH, classes=GRADES, **options)
    rows = result.predictions
    wanted = cohen_kappa_score(rows.y_true, rows.y_pred, labels=GRADES, weights="quadratic")
    assert result.estimate(None).value == approx(wanted)
    assert heldout.evaluate("lda", X, ORDERED.grade, **options).estimate(None).value == approx(wanted)
    assert heldout.select(["baseline", "lda"], X, TRUTH, classes=GRADES, **options).estimate.value == approx(wanted)
    tuned = heldout.Tuned(["baseline", "lda"], metric="kappa_quadratic", cv=3)
    assert heldout.evaluate(tuned, X, ORDERED.grade, **options).estimate(None).value == approx(wanted)
    pd.DataFrame({"x": SEVERITY, "grade": TRUTH}).to_csv(path := tmp_path / "rows.csv", index=False)
    command = f"evaluate {path} --target grade --model lda --cv 4 --metric kappa_quadratic --independent".split()
    assert main([*command, "--classes", ",".join(GRADES), "--save", str(tmp_path / "result.heldout")]) == 0
    assert heldout.load(tmp_path / "result.heldout").estimate(None).value == approx(wanted)


def test_separate_test_rows_keep_the_order():
    X, y = SEVERITY[:, None], ORDERED.grade
    result = heldout.evaluate("lda", X[:120], y[:120], test=(X[120:], y[120:]), metrics="kappa_linear")
    wanted = cohen_kappa_score(TRUTH[120:], result.predictions.y_pred, labels=GRADES, weights="linear")
    assert result.estimate(None).value == approx(wanted)


def test_classes_must_name_every_label_of_the_target():
    with pytest.raises(InputError, match='holds "extreme", but the classes are'):
        heldout.evaluate("lda", SEVERITY[:, None], TRUTH, classes=GRADES[:-1])
