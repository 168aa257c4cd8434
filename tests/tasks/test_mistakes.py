"""Inputs that look like another kind, and would give a wrong number if they were taken for it."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer

from heldout import InputError, gate, measure, score

TRUE_TAGS, GIVEN_TAGS = [["a", "b"], ["b"], ["c", "a"]] * 8, [["a"], ["b"], ["c", "b"]] * 8


def write_samples(path, **metrics):
    path.parent.mkdir(exist_ok=True)
    rows = pd.DataFrame(metrics).to_dict("records")
    facts = {"filter": "none", "metrics": list(metrics), "filtered_resps": []}
    lines = ({"doc_id": at, "doc_hash": f"{path.name[8:]}{at}", **facts, **row} for at, row in enumerate(rows))
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


def test_a_harnesss_perplexity_is_its_log_and_less_is_better(tmp_path):
    likelihoods = -np.random.default_rng(0).gamma(4, size=40)
    good, poor = (write_samples(tmp_path / f"{at}.jsonl", perplexity=likelihoods * at) for at in (1, 2))
    assert measure(data=good).estimate("mean").value == approx(-likelihoods.mean())
    assert (gate(poor, good).outcome, gate(good, poor).outcome) == ("fail", "pass")
    with pytest.raises(InputError, match="log_perplexity"):
        measure("perplexity", data=good)


def test_a_gate_takes_each_models_tasks_as_a_pattern(tmp_path, cli):
    for model, right in (("new", 19), ("old", 8)):
        for task in ("sums", "words"):
            write_samples(
                tmp_path / model / f"samples_{task}_2027-01-01T10-00-00.1.jsonl", acc=1 * (np.arange(20) < right)
            )
    new, old = (str(tmp_path / model / "samples_*") for model in ("new", "old"))
    assert gate(new, old).conditions[["value", "n"]].values.tolist() == [approx([11 / 20, 40])]
    assert cli(f"gate '{new}' --baseline '{old}'")[0] == 0


def test_lists_of_labels_that_repeat_are_tokens():
    truth, given = [["O", "PER", "O"], ["O", "LOC"]] * 20, [["PER", "O", "O"], ["LOC", "O"]] * 20
    assert score(truth, given).estimate("accuracy").value == approx(1 / 5)
    with pytest.raises(InputError, match="a label twice in one row"):
        score(pd.Series(truth), pd.Series(given))


def test_ids_of_tokens_are_classes():
    ids = np.random.default_rng(0).integers(5000, size=(2, 8, 30))
    assert score(ids[0], ids[1], ignore=-100).task == "multiclass"


def test_masks_with_a_channel_are_pixels():
    logits = np.random.default_rng(0).normal(size=(6, 1, 4, 5))
    assert score(1 * (logits > 0.5), y_score=logits, logits=True).estimate("accuracy").value == approx(
        np.mean((logits > 0.5) == (logits > 0))
    )


@pytest.mark.parametrize("written", [set, tuple, np.array, " ".join, lambda tags: list(np.array(tags))])
def test_tags_as_pandas_writes_them(written, tmp_path):
    columns = {"y": TRUE_TAGS, "p": GIVEN_TAGS}
    pd.DataFrame({name: [str(written(tags)) for tags in rows] for name, rows in columns.items()}).to_csv(
        tmp_path / "t.csv"
    )
    expected = sk.f1_score(
        *map(MultiLabelBinarizer(classes=list("abc")).fit_transform, columns.values()), average="micro"
    )
    assert score("y", "p", data=tmp_path / "t.csv", task="multilabel").estimate("f1_micro").value == approx(expected)


def test_a_document_without_a_grade_stays_in_the_ranking():
    result = score([np.nan, 1, 0, 1], y_score=[4, 3, 2, 1], query=[0, 0, 1, 1], missing="drop")
    assert result.estimate("mrr").value == 0.5


SHARES = pd.Series(np.linspace(0, 1, 50), [f"q{at}" for at in range(50)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: measure({"a": SHARES[:40], "b": SHARES[10:]}), "only some labels"),
        (lambda: score(TRUE_TAGS, [[0, 1], [1], [2]] * 8), "same tags"),
        (lambda: score("g", y_score="rank", query="q", data={"g": [1, 0], "rank": [1, 2], "q": [0, 0]}), "hold ranks"),
        (lambda: gate([1, 0, 1], [1, 1, 1], margin=5), "decides nothing"),
        (lambda: score(*[sparse.eye(60_000, format="csr")] * 2), "too large"),
    ],
)
def test_what_cannot_be_meant_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_models_that_were_pooled_are_pointed_out(example_folder):
    assert [check.code for check in measure("score", data="examples/gpqa.csv").checks] == ["mixed-rows"]
    for at, (_, rows) in enumerate(pd.read_csv("examples/gpqa.csv").groupby("model_id")):
        rows[["item_id", "score"]].to_csv(f"model{at}.csv", index=False)
    assert [check.code for check in measure("score", data="model*.csv", item="item_id").checks] == ["mixed-rows"]


def test_a_heavy_tail_gets_a_caution():
    normal = np.random.default_rng(0).normal(size=200)
    assert "too narrow" in measure(np.exp(2 * normal)).estimate("mean").note
    assert measure(np.exp(normal / 4)).estimate("mean").note is None


def test_many_models_have_one_verdict_in_the_table_and_the_ranks():
    rng = np.random.default_rng(0)
    for _ in range(20):
        result = measure(dict(enumerate(rng.normal(np.arange(12)[:, None] / 6, size=(12, 100)))))
        is_beaten = result.comparisons().set_index("b").verdict == "better"
        assert (result.leaderboard().rank_high[0] == 12 - is_beaten.sum()) and len(is_beaten) == 11


def test_json_lines_with_inspects_keys_are_a_table_and_a_log_may_have_any_order(tmp_path):
    (tmp_path / "lines.jsonl").write_text(
        '{"eval": {"ok": 1}, "status": "done"}\n{"eval": {"ok": 0}, "status": "done"}\n'
    )
    assert measure("eval.ok", data=tmp_path / "lines.jsonl").estimate("mean").value == 0.5
    samples = [{"id": at, "epoch": 1, "scores": {"match": {"value": "CI"[at % 2]}}} for at in range(200)]
    (tmp_path / "log.json").write_text(json.dumps({"samples": samples, "status": "success", "eval": {}}, indent=2))
    assert measure(data=tmp_path / "log.json").estimate("mean").value == 0.5
