"""Sample files that are laid out as those of lm-evaluation-harness."""

import gzip
import json

import pytest
from pytest import approx

from heldout import InputError, measure

RIGHT = [1, 0, 1, 1, 0, 1, 1, 1]


def records(values=RIGHT, task="sums", filter="none", **more):
    return [
        {"doc_id": at, "doc": {"subject": "xy"[at % 2], "choices": ["a", "b"]}, "target": "0", "resps": [["a"]]}
        | {"filtered_resps": ["a"], "filter": filter, "metrics": ["acc", *more], "doc_hash": f"{task}{at}"}
        | {"acc": float(value), **more}
        for at, value in enumerate(values)
    ]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def logged(tmp_path):
    def write(content, model="org__one", task="sums", suffix=""):
        path = tmp_path / model / f"samples_{task}_2025-01-04T15-46-17.269173.jsonl{suffix}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else lines(content).encode())
        return path

    return write


def values(result):
    return {(row.model, row.metric): row.value for row in result.table().itertuples()}


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (records(), ""),
        (gzip.compress(lines(records()).encode()), ".gz"),
        (json.dumps([{k: v for k, v in row.items() if k != "metrics"} for row in records()], indent=2).encode(), ""),
    ],
    ids=["lines", "packed", "early"],
)
def test_a_file_names_its_model_items_and_values(content, suffix, logged):
    result = measure(data=logged(content, suffix=suffix), by="doc.subject")
    assert (result.models, result.n, result.estimate("acc").value) == (["org__one"], 8, 6 / 8)
    assert result.estimate("acc", segment="y").value == 3 / 4


def test_models_are_paired_by_document(logged, cli):
    paths = logged(records()), logged(records([0, *RIGHT[1:]])[::-1], "org__two")
    result = measure(data=list(paths))
    assert values(result) == {("org__one", "mean"): 6 / 8, ("org__two", "mean"): 5 / 8}
    assert result.compare(*result.models).p_value == approx(0.3173, abs=1e-4)  # McNemar's χ² of 1
    assert json.loads(cli("measure {} {} --format json".format(*paths))[1]) == result.to_dict()
    assert cli("gate {} --baseline {} --margin 0.5".format(*paths))[0] == 0


def test_the_tasks_of_one_model_are_segments(logged):
    given = {"sums": RIGHT, "words": [0, 1]}
    paths = [logged(records(own, task), model, task) for model in "ab" for task, own in given.items()]
    result = measure(data=paths, by="task")
    assert (values(result), result.n) == ({("a", "mean"): 0.7, ("b", "mean"): 0.7}, 10)
    assert result.estimate("acc", "b", segment="words").value == 0.5


def test_each_filter_is_a_metric(logged):
    path = logged(records([0] * 8, filter="strict") + records(filter="loose"))
    assert values(measure(data=path)) == {("org__one", "acc,strict"): 0, ("org__one", "acc,loose"): 6 / 8}
    with pytest.raises(InputError, match=r"several filters.*acc,loose"):
        measure("acc", data=path)


def test_a_metric_of_the_whole_corpus_is_not_averaged(logged):
    path = logged(records(bleu=["a b", "a c"]))
    assert list(values(measure(data=path)).values()) == [6 / 8]
    with pytest.raises(InputError, match="no mean of one number"):
        measure("bleu", data=path)


def test_different_tasks_are_not_compared(logged):
    with pytest.raises(InputError, match="same task"):
        measure(data=[logged(records()), logged(records(task="words"), "org__two", "words")])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(records()).encode()[:-20], "Line 8 .* not valid JSON"),
        ([*records(), {"acc": 1}], "doc_id"),
        (records() + records(filter="loose")[:5], "cut short"),
        ([*records()[:7], records()[7] | {"acc": None}], "doc_id .?7"),
        ([*records()[:7], records()[7] | {"metrics": 3}], "samples_sums"),
        ([*records()[:7], records()[7] | {"filter": ["a"]}], "samples_sums"),
    ],
    ids=["cut", "stray", "filter cut", "empty value", "metrics", "filter"],
)
def test_damaged_files(content, cause, logged):
    with pytest.raises(InputError, match=cause):
        measure(data=logged(content))
