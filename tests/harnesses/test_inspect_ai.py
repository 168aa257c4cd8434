"""Logs that are laid out as those of Inspect 0.3."""

import json

import pytest
from pytest import approx

from heldout import InputError, measure


def log(grades=("CI", "CC", "II", "IC"), model="lab/one", status="success", task="quiz", **scorers):
    """`grades` has each item's grade in each epoch."""
    samples = [
        {"id": at, "epoch": epoch, "target": task, "metadata": {"topic": "xy"[at // 2]}, "total_time": at + 1.0}
        | {"scores": {name: {"value": value} for name, value in ({"match": grade} | scorers).items()}}
        | {"model_usage": {model: {"total_tokens": 4 * epoch}}}
        for at, own in enumerate(grades)
        for epoch, grade in enumerate(own, 1)
    ]
    return json.dumps({"version": 2, "status": status, "eval": {"task": task, "model": model}, "samples": samples})


def test_epochs_are_samples_of_an_item(saved):
    result = measure(data=saved(log(), "log.json"), by="metadata.topic")
    assert (result.models, result.n, result.checks[0].code) == (["lab/one"], 4, "too-few-rows")
    assert [result.estimate(name).value for name in ("match", "pass@2")] == [0.5, 0.75]
    assert result.estimate("match", segment="x").value == 0.75


@pytest.mark.parametrize(
    ("grade", "number"),  # as value_to_float of inspect_ai 0.3.299 gives them
    [("C", 1), ("P", 0.5), ("I", 0), ("N", 0), ("Yes", 1), ("false", 0), (True, 1), ("0.25", 0.25), (7, 7)],
)
def test_grades_are_numbers(grade, number, saved):
    assert measure(data=saved(log([[grade], ["I"]]), "log.json")).estimate("mean").value == number / 2


def test_each_scorer_and_each_part_of_one_is_a_metric(saved):
    path = saved(log(rubric={"style": 0.75, "safe": True}), "log.json")
    found = dict(measure(data=path).table().set_index("metric").value)
    assert found == {"match": 0.5, "rubric.style": 0.75, "rubric.safe": 1}
    assert list(measure(["total_time", "total_tokens"], data=path, best="low").table().value) == approx([2.5, 6])


def test_logs_are_compared_on_the_scorers_that_they_share(saved):
    paths = [saved(log(includes="C"), "1.json"), saved(log(["C", "I", "I", "I"], "lab/two"), "2.json")]
    assert measure(data=paths).compare("lab/one", "lab/two").difference.value == approx(0.25)


def test_two_logs_of_one_model_are_named_after_their_files(saved):
    assert measure(data=[saved(log(), "before.json"), saved(log(), "after.json")]).models == ["before", "after"]


def test_an_unfinished_log_is_noted(saved):
    assert any('"cancelled"' in note for note in measure(data=saved(log(status="cancelled"), "log.json")).notes)


def test_a_sample_without_a_score_is_not_counted_as_wrong(saved):
    content = json.loads(log())
    content["samples"][0]["scores"] = None
    path = saved(json.dumps(content), "log.json")
    with pytest.raises(InputError, match='missing="drop"'):
        measure(data=path)
    assert measure(data=path, missing="drop").estimate("mean").value == (0 + 1 + 0 + 0.5) / 4


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (log()[:-30], "log.json", "damaged or cut short"),
        (log().replace('"id"', '"di"'), "log.json", "damaged"),
        (log([]), "log.json", "no scored samples"),
        (log([["C"], ["excellent"]]), "log.json", "excellent"),
        (b"PK\x03\x04" + bytes(40), "log.eval", "inspect log convert"),
    ],
    ids=["cut", "no id", "empty", "unknown grade", "packed"],
)
def test_logs_that_cannot_be_used(content, name, cause, saved):
    with pytest.raises(InputError, match=cause):
        measure(data=saved(content, name))
