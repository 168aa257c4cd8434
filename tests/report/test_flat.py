"""`to_dict(flat=True)` gives what MLflow takes."""

import json
import math

import numpy as np
import pytest
from mlflow.utils.validation import _validate_metric

import heldout

RNG = np.random.default_rng(0)
Y = RNG.choice(["a b", "../c", "é:d"], 90)
NAMES = ["knn(k=1)", "knn[k=1]", "/", "x" * 300, "x" * 301]


def assert_loggable(flat):
    assert flat
    for name, value in flat.items():
        _validate_metric(name, value, 0, 0)
        assert type(value) is float and math.isfinite(value)


def test_awkward_names_stay_apart():
    models = {name: np.where(RNG.random(90) < 0.7, Y, "a b") for name in NAMES}
    result = heldout.score(Y, models, by=RNG.choice(["<1", ">1", "." * 99], 90))
    flat, data = result.to_dict(flat=True), result.to_dict()
    assert_loggable(flat)
    keys = ("value", "low", "high", "p_value", "p_adjusted")
    numbers = [
        each[key] for each in data["estimates"] + data["comparisons"] for key in keys if each.get(key) is not None
    ]
    assert sorted(flat.values()) == sorted([90, *numbers])
    assert flat["knn_k_1.accuracy"] == np.mean(models["knn(k=1)"] == Y)


def test_a_selection_puts_the_honest_estimate_first():
    selection = heldout.select(["lda", "knn"], "examples/sonar.csv", "Class", cv=3, threshold="f1")
    flat = selection.to_dict(flat=True)
    assert_loggable(flat)
    assert (flat["roc_auc"], flat["roc_auc_low"]) == (selection.estimate.value, selection.estimate.low)
    assert (flat["threshold"], flat[f"candidates.{selection.chosen}.roc_auc"]) == (
        selection.threshold,
        selection.naive.value,
    )
    assert flat["recall"] == selection.evaluation.estimate("recall").value


def test_other_results():
    ranking = heldout.rank({"a": [0.9, 0.8, 0.7], "b": [0.8, 0.7, 0.6], "c": [0.1, 0.2, 0.3]}).to_dict(flat=True)
    gate = heldout.gate(heldout.score([0, 1] * 50, [0, 1] * 50), require="accuracy>=0.5").to_dict(flat=True)
    assert (ranking["b.mean_rank"], gate["passed"]) == (2, 1)
    assert_loggable(ranking | gate | heldout.score([0, 0], [0, 0], classes=[0, 1]).to_dict(flat=True))


@pytest.mark.parametrize(
    "command",
    [
        "ux survey examples/ux/survey.csv",
        "measure examples/gpqa.csv --value score --model-column model_id --item item_id",
    ],
)
def test_commands(command, cli, example_folder):
    assert_loggable(json.loads(cli(f"{command} --format flat")[1]))
