"""Score columns are bound to classes by name, and read as the kind of scores that they are."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics as sk

from heldout import InputError, evaluate, from_confusion, metrics, score

RNG = np.random.default_rng(0)
N = 240
Y2, Y3 = np.arange(N) % 2, np.arange(N) % 3
OFFSETS = 10 * RNG.normal(size=(N, 1))
LOGITS = 1.5 * np.eye(3)[Y3] + RNG.normal(size=(N, 3))
CHANCE = special.expit(2 * (2 * Y2 - 1) + 2 * RNG.normal(size=N))


def perfect(classes, names):
    """A table in which each name is the column of the class beside it."""
    codes = np.arange(N) % len(classes)
    return pd.DataFrame(np.eye(len(classes))[codes], columns=names), np.array(classes)[codes]


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (["yes", "no"], [".pred_yes", ".pred_no"]),
        (sorted(range(12), key=str), [f"prediction_{at}" for at in sorted(range(12), key=str)]),
        ([1, 0], ["p1", "p0"]),
        ([1, -1], ["p_1", "p_-1"]),
        ([1, 0], ["prob_yes", "prob_no"]),
        ([2, 0, 1], [2, 0, 1]),
        ([True, False], ["P(True)", "P(False)"]),
        ([3, 1, 2], ["proba_2", "proba_0", "proba_1"]),
        (["spam", "not spam"], ["spam_prob", "not_spam_prob"]),
        (["spam", "ham"], ["p_spam", "p_other"]),
        (["cat", "car", "cab"], ["probCat", "probCar", "probCab"]),
        (["Iris-virginica", "Iris-setosa"], ["prob.Iris.virginica", "prob.Iris.setosa"]),
        ([">50K", "<=50K"], ["p_>50K", "p_<=50K"]),
    ],
    ids=str,
)
def test_a_class_inside_a_name_binds_the_column(classes, names):
    table, truth = perfect(classes, names)
    assert score(truth, y_score=table).estimate("accuracy").value == 1
    assert score(truth, y_score=pl.from_pandas(table.rename(columns=str))).estimate("accuracy").value == 1


def test_names_on_the_command_line(cli):
    table, truth = perfect(["yes", "no"], [".pred_yes", ".pred_no"])
    table.assign(truth=truth).to_csv("a.csv", index=False)
    for path in ("a.csv", "a*.csv"):
        printed = cli(f"score {path} --target truth --proba .pred_yes,.pred_no --metric accuracy --format csv")[1]
        assert ",accuracy,,,1.0," in printed


def test_a_named_column_for_a_class_that_no_row_has():
    table, truth = perfect(["c", "a", "b"], ["p_c", "p_a", "p_b"])
    result = score(truth[truth != "b"], y_score=table[truth != "b"])
    assert (result.classes, result.estimate("accuracy").value) == (["a", "b", "c"], 1)


@pytest.mark.parametrize(
    ("classes", "names", "options"),
    [
        ([1, 0], ["churn", "stay"], {}),
        (["Yes", "no"], None, {}),
        ([0, 1, 2], ["p0", "p1", "p2"], {"classes": [2, 0, 1]}),
    ],
)
def test_columns_that_could_be_either_are_a_question(classes, names, options):
    table, truth = perfect(classes, names)
    with pytest.raises(InputError, match="classes="):
        score(truth, y_score=table, **options)


def test_one_column_that_is_named_after_a_class():
    table = pd.DataFrame({"y": np.array(["no", "yes"])[Y2], ".pred_no": 1 - CHANCE, "score_no_age": CHANCE})
    with pytest.raises(InputError, match='named after the class "no"'):
        score("y", y_score=".pred_no", data=table)
    for options in ({"y_score": ".pred_no", "pos_label": "no"}, {"y_score": "score_no_age"}):
        assert score("y", data=table, **options).estimate("auc").value == approx(sk.roc_auc_score(Y2, CHANCE))


def test_two_logits_count_by_their_difference():
    logits = np.column_stack([np.zeros(N), special.logit(CHANCE)]) + OFFSETS
    result = score(Y2, y_score=logits)
    assert result.estimate("roc_auc").value == approx(sk.roc_auc_score(Y2, CHANCE))
    assert result.estimate("accuracy").value == approx(sk.accuracy_score(Y2, CHANCE > 0.5))


@pytest.mark.parametrize("offsets", [0, OFFSETS, 1000 + OFFSETS], ids=["none", "some", "all positive"])
def test_offsets_of_logits_change_nothing(offsets):
    result = score(Y3, y_score=LOGITS + offsets)
    assert result.estimate("accuracy").value == approx(sk.accuracy_score(Y3, LOGITS.argmax(axis=1)))
    expected = sk.roc_auc_score(Y3, special.softmax(LOGITS, axis=1), multi_class="ovr")
    assert result.estimate("roc_auc").value == approx(expected)


def test_percentages_are_not_logits():
    chances = special.softmax(LOGITS, axis=1)
    assert metrics.roc_auc(Y3, 100 * chances) == approx(sk.roc_auc_score(Y3, chances, multi_class="ovr"))


@pytest.mark.parametrize("is_partitioned", [False, True])
def test_logits_and_confidences_in_files(tmp_path, is_partitioned):
    table = pd.DataFrame(LOGITS + OFFSETS).add_prefix("logit_")
    table = table.assign(y3=Y3, y=Y2, label=1 * (CHANCE > 0.5), confidence=np.maximum(CHANCE, 1 - CHANCE))
    parts = [table[:1], table[1:100], table[100:]] if is_partitioned else [table]
    for number, part in enumerate(parts):
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    data = tmp_path / ("*.csv" if is_partitioned else "0.csv")
    found = score("y3", y_score=["logit_0", "logit_1", "logit_2"], data=data).estimate("roc_auc")
    assert found.value == approx(sk.roc_auc_score(Y3, special.softmax(LOGITS, axis=1), multi_class="ovr"))
    result = score("y", "label", y_score="confidence", data=data)
    assert result.estimate("roc_auc").value == approx(sk.roc_auc_score(Y2, CHANCE))
    assert result.estimate("brier").value == approx(sk.brier_score_loss(Y2, CHANCE))


def test_high_probabilities_with_a_high_threshold_are_not_confidences():
    high = 0.5 + CHANCE / 2
    assert score(Y2, 1 * (high > 0.8), y_score=high).estimate("brier").value == approx(sk.brier_score_loss(Y2, high))


def test_one_hot_truth():
    chances, names = special.softmax(LOGITS, axis=1), np.array(["dog", "cat", "eel"])
    expected = sk.accuracy_score(Y3, chances.argmax(axis=1))
    dummies = pd.DataFrame(np.eye(3, dtype=bool)[Y3], columns=names)
    for truth, options in ((np.eye(3)[Y3], {}), (np.eye(3)[Y3].tolist(), {"classes": names}), (dummies, {})):
        assert score(truth, y_score=chances, **options).estimate("accuracy").value == approx(expected)
    assert metrics.accuracy(np.eye(3)[Y3], np.eye(3)[chances.argmax(axis=1)]) == approx(expected)
    assert evaluate("lda", LOGITS, dummies, cv=3).classes == ["cat", "dog", "eel"]


def test_several_classes_in_a_row_are_refused():
    with pytest.raises(InputError, match="row 1 marks 2 classes"):
        score([[1, 0], [1, 1]], [0, 1])


class Tensor:
    """As much of a PyTorch tensor as matters: NumPy gets its values only once it is detached and has a known type."""

    def __init__(self, values, size=2, requires_grad=True):
        self.values, self.size, self.requires_grad, self.shape = values, size, requires_grad, values.shape

    def detach(self):
        return Tensor(self.values, self.size, requires_grad=False)

    def cpu(self):
        return self

    def is_floating_point(self):
        return self.values.dtype.kind == "f"

    def element_size(self):
        return self.size

    def float(self):
        return Tensor(self.values, 4, self.requires_grad)

    def numpy(self):
        assert not self.requires_grad
        assert self.size > 2 or not self.is_floating_point()
        return self.values


def test_tensors():
    found = score(Tensor(Y3), y_score=Tensor(LOGITS)).estimate("accuracy")
    assert found.value == approx(sk.accuracy_score(Y3, LOGITS.argmax(axis=1)))


def test_pytorchs_own_tensors():
    torch = pytest.importorskip("torch")
    logits = torch.tensor(LOGITS, requires_grad=True).to(torch.bfloat16)
    expected = (logits.argmax(dim=1) == torch.tensor(Y3)).double().mean().item()
    for scores in (logits, list(logits), logits.float().softmax(dim=1)):
        assert score(torch.tensor(Y3), y_score=scores).estimate("accuracy").value == approx(expected)
    assert metrics.mae(logits[:, 0], logits[:, 0] + 0) == 0
    assert evaluate("lda", logits, torch.tensor(Y3), cv=3).n == N
    assert from_confusion(torch.eye(2)).n == 2


@pytest.mark.parametrize(("no", "yes"), [("아니오", "예"), ("Nein", "Ja"), ("いいえ", "はい"), ("non", "oui")])
def test_yes_in_other_languages(no, yes):
    result = score(np.array([no, yes])[Y2], y_score=CHANCE)
    assert (result.positive, result.estimate("auc").value) == (yes, approx(sk.roc_auc_score(Y2, CHANCE)))


def test_classes_are_in_scikit_learns_order():
    truth = np.array(["No", "Unknown", "Yes"])[Y3]
    chances = special.softmax(LOGITS, axis=1)
    result = score(truth, y_score=pd.DataFrame(chances, columns=["No", "Unknown", "Yes"]))
    assert result.classes == np.unique(truth).tolist()
    assert result.estimate(sk.log_loss, n_resamples=20).value == approx(sk.log_loss(truth, chances))
    declared = score(truth, y_score=chances[:, ::-1], classes=["Yes", "Unknown", "No"])
    assert declared.estimate(sk.log_loss, n_resamples=20).value == approx(sk.log_loss(truth, chances))


def test_named_scores_beside_prefixed_one_hot_truth():
    table, truth = perfect(["b", "c", "a"], ["pred_b", "pred_c", "pred_a"])
    assert score(pd.get_dummies(truth, prefix="species"), y_score=table).estimate("accuracy").value == 1


def test_confidences_under_another_threshold_or_in_percent():
    said = CHANCE > 0.6
    confidence = np.where(said, CHANCE, 1 - CHANCE)
    assert score(Y2, 1 * said, y_score=confidence).estimate("auc").value == approx(sk.roc_auc_score(Y2, CHANCE))
    with pytest.raises(InputError, match="divide it by 100"):
        score(Y2, 1 * said, y_score=100 * confidence)


@pytest.mark.parametrize(
    ("classes", "name", "positive"),
    [([0, 1], ".pred_1", 0), ([0, 1], "prob_negative", 1), ([-1, 1], "p-1", 1), (["<=50K", ">50K"], "p_<=50K", ">50K")],
)
def test_a_column_of_the_other_class_is_refused(classes, name, positive):
    with pytest.raises(InputError, match="named after the class"):
        metrics.roc_auc(np.array(classes)[Y2], pd.Series(CHANCE, name=name), pos_label=positive)


def test_a_column_of_vectors_gets_a_message():
    with pytest.raises(InputError, match="one value a row"):
        score("y", y_score="p", data=pd.DataFrame({"y": Y3, "p": list(LOGITS)}))


@pytest.mark.parametrize("kind", [bool, np.uint8, int, float])
def test_stated_logits_of_0_and_1_are_read_alike_in_any_type(kind):
    one_hot = np.eye(3)[Y3]
    with pytest.raises(InputError, match="probabilities already"):
        score(Y3, y_score=one_hot.astype(kind), logits=True)
    result = score(Y3, y_score=(1 - one_hot).astype(kind), logits=True)
    assert result.estimate("log_loss").value == approx(sk.log_loss(Y3, special.softmax(1 - one_hot, axis=1)))
