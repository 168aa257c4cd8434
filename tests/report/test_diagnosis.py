"""A diagnosis in the terminal, on a page, in JSON and in a saved file."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import heldout
from heldout.metrics.names import REGISTRY

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
PARTS = ["gaps", "pooled", "slices", "worst", "importance", "learning_curve"]
TITLES = ["Gaps between", "Pooled over", "Weak slices", "Worst rows", "Importance of", "Learning curve"]
HOSTILE = "<b>$x^$\x1b[2J"


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    site, signal = rng.choice([HOSTILE, *"bcde"], 800), rng.normal(size=800)
    noise = rng.normal(size=800) * np.where(site == HOSTILE, 8, 0.4)
    return pd.DataFrame({"site": site, "<i>signal": signal, "y": np.where(signal + noise > 0, "yes", "no")})


@pytest.fixture(scope="module")
def result(rows):
    return heldout.evaluate(["baseline", "logistic"], rows, "y", by="site", cv=3).diagnose()


def test_every_format_has_every_part_and_keeps_text_as_text(result, tmp_path):
    for suffix in ("txt", "md", "html"):
        result.report(path := tmp_path / f"report.{suffix}")
        text = path.read_text("utf-8")
        assert all(title in text for title in TITLES) and "\x1b" not in text and "Not diagnosed" not in text
        assert suffix == "txt" or ("<b>" not in text and "<i>" not in text)
    assert "We diagnosed" in result.methods()


def test_json_has_what_the_methods_give(result):
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))["diagnosis"]
    assert (data["model"], list(data["sentences"]), data["left_out"]) == ("logistic", PARTS, {})
    assert data["slices"] == result.slices(model="logistic").to_dict("records")
    assert data["slices"][0]["slice"] == f"site = {HOSTILE}"
    assert data["learning_curve"] == result.learning_curve(model="logistic").to_dict("records")
    assert data["pooled"]["tau2"] == result.pooled(model="logistic").tau2
    assert data["gaps"][0]["b"] == HOSTILE and data["gaps"][0]["value"] > 0
    assert result.to_dict(flat=True)["importance.i_signal"] == data["importance"][0]["value"]


def test_a_saved_diagnosis_opens_whole(result, tmp_path):
    result.save(tmp_path / "result.heldout")
    loaded = heldout.load(tmp_path / "result.heldout")
    assert loaded.to_dict() == result.to_dict() == pickle.loads(pickle.dumps(result)).to_dict()
    assert str(loaded) == str(result) == str(loaded.diagnose())
    assert loaded.importance(model="logistic").equals(result.importance(model="logistic"))
    for ask in (loaded.importance, loaded.learning_curve, loaded.slices):
        with pytest.raises(heldout.InputError, match="holds only predictions"):
            ask("f1", "logistic")


@pytest.mark.parametrize("kind", [*PARTS, "gap"])
def test_each_part_has_a_plot(result, rows, kind):
    for each in (result, heldout.evaluate("lda", rows, "y", by="site", cv=3)):
        ax = each.plot(kind, ax=Figure().subplots())
        ax.figure.draw_without_rendering()
        assert ax.has_data()


@pytest.mark.parametrize(
    "name", [name for name, metric in REGISTRY.items() if metric.needs != "numbers" and metric.is_built_in]
)
def test_any_metric_of_classes_is_diagnosed_or_says_why_not(rows, name):
    result = heldout.evaluate("lda", rows, "y", by="site", cv=2)
    if REGISTRY[name].needs in result.study.task.provides:
        data = result.diagnose(name).to_dict()["diagnosis"]
        assert list(data["left_out"]) == (
            list(PARTS[-2:]) if name.startswith(("calibration", "oe_ratio", "selection")) else []
        )
        assert data["pooled"]["low"] < data["pooled"]["value"] < data["pooled"]["high"]


def test_the_commands(cli, rows):
    rows.assign(p=1 / (1 + np.exp(-rows["<i>signal"]))).to_csv("rows.csv", index=False)
    fit = "rows.csv --target y --drop p --by site --cv 3 --model lda"
    code, printed, _ = cli(f"evaluate {fit} --diagnose --save saved")
    assert code == 0 and all(title in printed for title in TITLES) and cli("report saved")[1] == printed
    assert "Weak slices" not in cli(f"evaluate {fit}")[1]
    chosen = json.loads(cli(f"select {fit} --model baseline --feature-set all=site,<i>signal --format json")[1])
    assert (chosen["diagnosis"]["model"], chosen["diagnosis"]["importance"][0]["feature"]) == ("lda", "all")
    printed = cli("score rows.csv --target y --score p --by site --diagnose-metric selection_rate --gap-scale ratio")[1]
    assert "Ratio of selection rate" in printed and "needs the features" in " ".join(printed.split())
    assert "Worst rows" in cli("measure rows.csv --value p --diagnose")[1]


def test_a_part_that_fails_does_not_cost_the_result(cli, rows):
    rows.assign(said=rows.y).to_csv("rows.csv", index=False)
    code, printed, message = cli("score rows.csv --target y --pred said --diagnose-only importance --save saved")
    assert (code, "accuracy" in printed, "needs the features" in message, Path("saved").exists()) == (
        2,
        True,
        True,
        True,
    )
    code, printed, message = cli("score rows.csv --target y --pred said --diagnose-only slice")
    assert (code, printed) == (2, "") and 'Did you mean "slices"' in message
