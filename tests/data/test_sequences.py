"""Sequences of tokens are scored as their tokens are, with each sequence as a group."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk

from heldout import InputError, score

RNG = np.random.default_rng(0)
LENGTHS = RNG.integers(2, 7, 30)
KEPT = np.arange(6) < LENGTHS[:, None]
TOKENS = RNG.integers(4, size=(30, 6))
LOGITS = np.eye(4)[TOKENS] * RNG.gamma(2, size=(30, 1, 1)) + RNG.normal(size=(30, 6, 4))
PADDED, SAID, SEQUENCE = np.where(KEPT, TOKENS, -100), LOGITS.argmax(axis=2), np.nonzero(KEPT)[0]


def ragged(values):
    return [row[:length].tolist() for row, length in zip(values, LENGTHS, strict=True)]


FORMS = {
    "classes last": lambda **more: score(PADDED, y_score=LOGITS, logits=True, ignore=-100, **more),
    "classes second": lambda **more: score(PADDED, y_score=LOGITS.swapaxes(1, 2), logits=True, ignore=-100, **more),
    "ragged": lambda **more: score(ragged(TOKENS), y_score=ragged(LOGITS), logits=True, **more),
    "probabilities": lambda **more: score(PADDED, y_score=special.softmax(LOGITS, axis=2), ignore=-100, **more),
    "padding without scores": lambda **more: score(
        PADDED, y_score=np.where(KEPT[..., None], LOGITS, np.nan), logits=True, ignore=-100, **more
    ),
    "labels": lambda **more: score(PADDED, SAID, ignore=-100, **more),
    "padded labels": lambda **more: score(PADDED, np.where(KEPT, SAID, -100), ignore=-100, **more),
}


@pytest.mark.parametrize("form", FORMS)
def test_padding_is_left_out_and_each_sequence_is_a_group(form):
    result, grouped = FORMS[form](), score(TOKENS[KEPT], SAID[KEPT], groups=SEQUENCE).estimate("accuracy")
    found = result.estimate("accuracy")
    assert (result.n, result.classes) == (KEPT.sum(), [0, 1, 2, 3])
    assert (found.value, found.low, found.high) == approx(((TOKENS == SAID)[KEPT].mean(), grouped.low, grouped.high))
    if "labels" not in form:
        want = sk.log_loss(TOKENS[KEPT], special.softmax(LOGITS[KEPT], axis=1))
        assert result.estimate("log_loss").value == approx(want)


def test_independent_tokens_are_not_grouped():
    assert FORMS["labels"](independent=True).estimate("accuracy").method == "Wilson"


@pytest.mark.parametrize("weight", [RNG.random((30, 1)), RNG.random((30, 6))], ids=["by sequence", "by token"])
def test_weights_and_segments(weight):
    result = FORMS["labels"](sample_weight=weight.squeeze(), by=np.arange(30) % 2)
    own = KEPT & (np.arange(30) % 2 == 1)[:, None]
    want = sk.accuracy_score(TOKENS[own], SAID[own], sample_weight=np.broadcast_to(weight, KEPT.shape)[own])
    assert result.estimate("accuracy", segment=1).value == approx(want)


def test_the_pixels_of_an_image_are_tokens_too():
    result = score(TOKENS.reshape(30, 2, 3), y_score=np.moveaxis(LOGITS.reshape(30, 2, 3, 4), 3, 1), logits=True)
    assert result.estimate("accuracy").value == approx((TOKENS == SAID).mean())


def test_ignore_on_the_command_line(cli):
    pd.DataFrame(LOGITS.reshape(-1, 4)).add_prefix("z_").assign(y=PADDED.flat).to_csv("tokens.csv", index=False)
    _, out, _ = cli("score tokens.csv --target y --proba 'z_*' --logits --ignore -100 --metric log_loss --format json")
    want = sk.log_loss(TOKENS[KEPT], special.softmax(LOGITS[KEPT], axis=1))
    assert json.loads(out)["estimates"][0]["value"] == approx(want)
    assert any(str((~KEPT).sum()) in note for note in json.loads(out)["notes"])


@pytest.mark.parametrize(
    ("truth", "options", "cause"),
    [
        (PADDED, {"y_score": LOGITS[:, :5]}, "does not fit"),
        (PADDED, {"y_score": LOGITS[1:]}, "does not fit"),
        (PADDED[:, :4], {"y_score": LOGITS[:, :4]}, "which axis"),
        (PADDED, {"y_score": [[[0.1, 0.9], [1.0]]]}, "different lengths"),
        (PADDED, {"y_pred": SAID.ravel()}, "must too"),
        (PADDED, {"y_pred": SAID, "groups": np.arange(29)}, "30 sequences"),
        (PADDED, {"y_pred": SAID, "item": np.arange(30)}, "Flatten"),
        (np.full_like(PADDED, -100), {"y_pred": SAID}, "-100"),
        (PADDED, {"y_score": LOGITS, "logits": True, "ignore": None}, "ignore="),
    ],
)
def test_bad_input_is_refused_with_its_cause(truth, options, cause):
    with pytest.raises(InputError, match=cause):
        score(truth, **{"ignore": -100} | options)
