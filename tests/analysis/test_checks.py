"""Each check fires on what it is for, and stays quiet on its nearest innocent neighbour."""

import numpy as np
import pandas as pd
import pytest
from reference_files import MODELS, needs_reference
from scipy import special
from sklearn.linear_model import LinearRegression

from heldout import evaluate, score, select

N = 400
RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=N)
NOISE = RNG.normal(size=(4, N))
TABLE = pd.DataFrame({"a": Y + NOISE[0], "b": Y + NOISE[1], "c": NOISE[2], "y": Y})
LOGIT = 1.5 * (1.5 * (Y - 0.5) + NOISE[0])  # the true log-odds
RARE = (np.arange(N) % 20 == 0) * 1
DATES = pd.date_range("2024-01-01", periods=N)
SUBJECTS = RNG.permutation(N) % 20


def fitted(table, model="lda", **options):
    return evaluate(model, table, "y", **{"cv": 5, **options})


def with_copies(table):
    return pd.concat([table, table[:40]], ignore_index=True)


CASES = {
    "accuracy-paradox": (lambda: score(RARE, 0 * RARE), [lambda: score(RARE, RARE), lambda: score(Y, 0 * Y)]),
    "no-better-than-baseline": (
        lambda: fitted(TABLE[["c", "y"]]),
        [lambda: fitted(TABLE), lambda: fitted(TABLE, ["baseline", "lda"])],
    ),
    "group-leak": (
        lambda: score("y", "y", data=TABLE.assign(patient_id=SUBJECTS), folds=np.arange(N) % 5),
        [
            lambda: score("y", "y", data=TABLE.assign(patient_id=SUBJECTS), folds=SUBJECTS % 5),
            lambda: fitted(TABLE.assign(patient_id=SUBJECTS)),
        ],
    ),
    "duplicate-rows": (
        lambda: fitted(with_copies(TABLE), time=np.arange(N + 40)),
        [lambda: fitted(with_copies(TABLE)), lambda: fitted(TABLE.round(), time=np.arange(N))],
    ),
    "target-leak": (
        lambda: fitted(TABLE.assign(later=Y + NOISE[3] / 20)),
        [lambda: fitted(TABLE.assign(good=3 * Y + NOISE[3]).sort_values("y"))],
    ),
    "time-order": (
        lambda: fitted(TABLE.assign(day=DATES), time="day", cv="2x5"),
        [lambda: fitted(TABLE.assign(day=DATES), time="day"), lambda: fitted(TABLE.assign(day=DATES))],
    ),
    "overfitting": (
        lambda: fitted(TABLE, "tree"),
        [lambda: fitted(TABLE), lambda: fitted(TABLE.assign(a=4 * Y + NOISE[0]), "tree")],
    ),
    "reversed-score": (
        lambda: score([0, 0, 1, 1], y_score=[0.9, 0.6, 0.7, 0.1]),
        [lambda: score(Y, y_score=LOGIT), lambda: score(Y, y_score=NOISE[2]), lambda: score(Y, y_score=-NOISE[2])],
    ),
    "miscalibrated": (
        lambda: score(Y, y_score=special.expit(4 * LOGIT)),
        [lambda: score(Y, y_score=special.expit(LOGIT))],
    ),
    "too-few-rows": (lambda: score(Y[:12], Y[:12]), [lambda: score(Y, Y, groups=SUBJECTS, by=SUBJECTS % 2)]),
    "heavy-tails": (
        lambda: score(NOISE[0] + NOISE[1] / NOISE[2], NOISE[0]),
        [lambda: score(NOISE[0] + NOISE[1], NOISE[0])],
    ),
}


def messages(result, code):
    return [check.message for check in result.checks if check.code == code]


@pytest.mark.parametrize("code", CASES)
def test_fires(code):
    result = CASES[code][0]()
    assert messages(result, code)
    assert code in [check["code"] for check in result.to_dict()["checks"]]
    assert code in str(result)


@pytest.mark.parametrize("code", CASES)
def test_stays_quiet(code):
    assert [messages(run(), code) for run in CASES[code][1]] == [[]] * len(CASES[code][1])


def test_a_sound_evaluation_has_no_checks():
    assert fitted(TABLE, ["baseline", "lda", "logistic"]).checks == []


@pytest.mark.parametrize(
    ("options", "phrase"),
    [({"groups": SUBJECTS % 4}, "Only 4 groups"), ({"by": np.arange(N) < 5}, "only 5 tested rows")],
)
def test_few_groups_and_small_segments(options, phrase):
    assert phrase in messages(score(Y, Y, **options), "too-few-rows")[0]


def test_the_parts_of_a_total_leak_it():
    table = pd.DataFrame({"a": NOISE[0], "b": NOISE[1], "c": NOISE[2], "y": NOISE[0] + NOISE[1]})
    assert '"a" and "b"' in messages(fitted(table, LinearRegression()), "target-leak")[0]


@needs_reference
@pytest.mark.parametrize(
    ("name", "target", "found", "codes"),
    [
        ("activity_phone.csv", "activity", '"subject" was taken for the subject', set()),
        ("bike_day.csv", "cnt", "only the past", {"target-leak"}),
        ("concrete.csv", "compressive_strength", "exact copy", set()),
        ("penguins.csv", "species", None, set()),
        ("vote.arff", "Class", None, set()),
    ],
)
def test_known_leaks_in_real_tables(name, target, found, codes):
    result = evaluate("knn", MODELS / name, target, cv=3)
    assert {check.code for check in result.checks} & {
        "group-leak",
        "target-leak",
        "time-order",
        "duplicate-rows",
    } == codes
    assert found in " ".join(result.plan["dependence"]) if found else "dependence" not in result.plan


def test_methods_tell_what_ran():
    text = fitted(TABLE, ["lda", "knn", "tree"], groups=SUBJECTS, random_state=7, threshold="youden").methods()
    for fact in (
        "20 groups",
        "5-fold",
        "seed 7",
        '"youden"',
        "Holm",
        "DeLong",
        f"NumPy {np.__version__}",
        "scikit-learn",
        "heldout's own",
    ):
        assert fact in text
    plain = score(Y, 1 - Y, metrics="accuracy").methods()
    assert "Wilson" in plain
    assert not any(word in plain for word in ("groups", "fold", "Holm", "scikit-learn", "heldout's own"))
    assert "nested cross-validation" in select(["lda", "knn"], TABLE, "y", cv=3).methods()


@pytest.mark.parametrize("threshold", [0.98, "specificity>=0.999"])
def test_a_threshold_that_costs_balanced_accuracy_is_no_overfitting(threshold):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    result = evaluate("logistic", rng.normal(1.6 * y)[:, None], y, cv=4, threshold=threshold)
    assert "overfitting" not in [check.code for check in result.checks]
