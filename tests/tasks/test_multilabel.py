"""Several tags a row, in each form, against scikit-learn."""

import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import sparse, special
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, metrics, score

RNG = np.random.default_rng(0)
TAGS = ["art", "law", "sea", "war"]
Y = 1 * (RNG.random((80, 4)) < [0.6, 0.4, 0.3, 0.2])
P = special.expit(2 * Y - 1 + RNG.normal(size=Y.shape)).round(1).clip(0.05, 0.95)
SAID = 1 * (P >= 0.5)
WEIGHT = RNG.lognormal(size=80)
OF_LABELS = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "f2": partial(sk.fbeta_score, beta=2),
}
OF_SCORES = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
EXPECTED = {"accuracy": partial(sk.accuracy_score, Y, SAID), "hamming_loss": partial(sk.hamming_loss, Y, SAID)}
for average in ("micro", "macro", "weighted"):
    EXPECTED |= {f"{stem}_{average}": partial(of, Y, SAID, average=average) for stem, of in OF_LABELS.items()}
    EXPECTED |= {f"{stem}_{average}": partial(of, Y, P, average=average) for stem, of in OF_SCORES.items()}
EXPECTED |= {
    f"{stem}_samples": partial(of, Y, SAID, average="samples", zero_division=0) for stem, of in OF_LABELS.items()
}
EXPECTED |= {stem: EXPECTED[f"{stem}_macro"] for stem in ("f1", *OF_SCORES)}


def lists(matrix):
    return [[TAGS[at] for at in np.flatnonzero(row)] for row in matrix]


def tag_scores(result, name="f1"):
    table = result.table("class")
    return table[table.metric == name].set_index("label").value


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", EXPECTED)
def test_equals_scikit_learn(name, weight):
    found = score(Y, y_score=P, sample_weight=weight).estimate(name)
    assert found.value == approx(EXPECTED[name](sample_weight=weight))
    assert 0 <= found.low < found.value < found.high <= 1


FORMS = {
    "booleans": lambda matrix: matrix.astype(bool),
    "floats": lambda matrix: matrix.astype(np.float32),
    "nested lists": lambda matrix: matrix.tolist(),
    "sparse array": sparse.csr_array,
    "sparse matrix": sparse.coo_matrix,
    "frame": lambda matrix: pd.DataFrame(matrix, columns=TAGS),
    "lists": lists,
    "sets": lambda matrix: list(map(set, lists(matrix))),
    "numbered tags": lambda matrix: [np.flatnonzero(row).tolist() for row in matrix],
    "pandas lists": lambda matrix: pd.Series(lists(matrix)),
    "polars lists": lambda matrix: pl.Series(lists(matrix), dtype=pl.List(pl.String)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_recognised(form):
    truth, said = FORMS[form](Y), FORMS[form](SAID)
    result = score(truth, said)
    assert result.task == "multilabel"
    assert [result.estimate("f1", label=tag).value for tag in result.classes] == approx(
        sk.f1_score(Y, SAID, average=None)
    )
    assert metrics.hamming_loss(truth, said) == approx(sk.hamming_loss(Y, SAID))


@pytest.mark.parametrize(
    ("write", "option"),
    [(json.dumps, ""), (str, ""), (lambda tags: str(np.array(tags)), "")]
    + [(mark.join, "--task multilabel") for mark in (";", "|", ", ")],
)
def test_tags_written_as_text(write, option, cli):
    pd.DataFrame({"y": map(write, lists(Y)), "said": map(write, lists(SAID))}).to_csv("tags.csv")
    code, out, error = cli(f"score tags.csv --target y --pred said --metric f1_macro --format json {option}")
    assert code == 0, error
    assert json.loads(out)["classes"] == TAGS
    assert json.loads(out)["estimates"][0]["value"] == approx(EXPECTED["f1_macro"]())


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_lists_in_typed_files(suffix, tmp_path):
    table, path = pl.DataFrame({"y": lists(Y), "said": lists(SAID)}), tmp_path / f"tags.{suffix}"
    (table.write_parquet if suffix == "parquet" else table.write_ndjson)(path)
    assert score("y", "said", data=path).estimate("f1_macro").value == approx(EXPECTED["f1_macro"]())


def test_a_column_for_each_tag_on_the_command_line(cli):
    pd.DataFrame(np.c_[Y, P[:, ::-1]], columns=TAGS + [f"p_{tag}" for tag in TAGS[::-1]]).to_csv("tags.csv")
    _, out, _ = cli(f"score tags.csv --target {','.join(TAGS)} --proba 'p_*' --metric roc_auc --format json")
    assert json.loads(out)["estimates"][0]["value"] == approx(EXPECTED["roc_auc"]())


@pytest.mark.parametrize("form", ["frame", "lists"])
def test_named_columns_are_matched_by_name(form):
    result = score(FORMS[form](Y), y_score=FORMS["frame"](P)[TAGS[::-1]], metrics=["f1", "roc_auc"])
    assert list(tag_scores(result, "roc_auc")[TAGS]) == approx(sk.roc_auc_score(Y, P, average=None))
    assert list(tag_scores(result)[TAGS]) == approx(sk.f1_score(Y, SAID, average=None))


def test_proportions_get_wilsons_interval():
    result = score(Y, SAID)
    for found, right in (
        (result.estimate("accuracy"), (Y == SAID).all(axis=1)),
        (result.estimate("recall", label=0), SAID[Y[:, 0] == 1, 0]),
    ):
        assert (found.low, found.high) == approx(proportion_confint(right.sum(), len(right), method="wilson"))


def test_copies_of_a_tag_add_no_evidence():
    once, often = (score(np.tile(Y, n), np.tile(SAID, n)).estimate("f1_micro") for n in (1, 10))
    assert often.high - often.low == approx(once.high - once.low, rel=0.2)  # and not a third of it


def test_logits_and_thresholds():
    logits = special.logit(P)
    assert score(Y, y_score=logits, logits=True).estimate("f1_micro").value == approx(EXPECTED["f1_micro"]())
    found = score(Y, y_score=logits, threshold=1).estimate("f1_micro").value
    assert found == approx(sk.f1_score(Y, logits >= 1, average="micro"))


def test_declared_tags_count_though_they_never_occur():
    found = metrics.hamming_loss(lists(Y), lists(SAID), classes=[*TAGS, "zoo"])
    assert found == approx((Y != SAID).sum() / (80 * 5))


@pytest.mark.parametrize("order", [("one", "several"), ("several", "one")])
def test_any_model_with_several_tags_shows_the_task(order):
    models = {"one": [["a"], ["b"], ["a"], ["a"]], "several": [["a", "b"], ["b"], [], ["a"]]}
    result = score([["a"], ["b"], ["c"], ["a"]], {name: models[name] for name in order})
    assert result.task == "multilabel"
    assert [result.estimate("accuracy", name).value for name in models] == [0.75, 0.5]


def test_a_one_hot_truth_is_one_class_a_row():
    assert score(np.eye(4)[P.argmax(axis=1)], y_score=P).task == "multiclass"


@pytest.mark.parametrize(
    ("truth", "options", "cause"),
    [
        (Y, {"y_pred": P}, "only 0 and 1.*y_score"),
        (Y, {"y_pred": SAID[:, :3]}, "4 tags.*3 columns"),
        (Y, {"y_pred": SAID[1:]}, "79"),
        (Y, {"y_pred": SAID, "pos_label": 1}, "pos_label"),
        (Y, {"y_score": P, "logits": True}, "probabilities already"),
        (Y, {"y_score": np.where(P > 0.9, np.nan, P)}, 'missing="drop"'),
        (Y, {"y_score": P, "metrics": "roc_auc_samples"}, "samples"),
        (Y, {"y_pred": SAID, "metrics": "mcc"}, "mcc"),
        (lists(Y), {"y_pred": lists(SAID), "classes": TAGS[:3]}, '"war"'),
        ([["a", "b"], ["A"]], {"y_pred": [["a"], ["b"]]}, "differ only in case"),
        ([[], []], {"y_pred": [[], []], "task": "multilabel"}, "No row has any tag"),
    ],
)
def test_bad_input_is_refused_with_its_cause(truth, options, cause):
    with pytest.raises(InputError, match=cause):
        score(truth, **options)


def test_labels_that_join_other_labels_are_a_question():
    labels = ["news", "sport", "news;sport"] * 5
    with pytest.raises(InputError, match='task="multilabel"'):
        score(labels, labels)
    assert len(score(labels, labels, task="classification").classes) == 3
