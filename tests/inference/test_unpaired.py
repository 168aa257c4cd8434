import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_effectsize

import heldout
from heldout import InputError, from_confusion

A, B, C = [[60, 10], [14, 56]], [[170, 30], [32, 48]], [[21, 19], [20, 20]]
COUNTS = {"recall": (56, 70, 48, 80), "specificity": (60, 70, 170, 200), "accuracy": (116, 140, 218, 280)}
COUNTS["precision"] = (56, 66, 48, 78)


@pytest.mark.parametrize("intervals", ["auto", "published"])
@pytest.mark.parametrize("metric", COUNTS)
def test_proportions_get_newcombes_interval(metric, intervals):
    found = from_confusion({"A": A, "B": B}, intervals=intervals).compare("A", "B", metric)
    expected = confint_proportions_2indep(*COUNTS[metric], method="newcomb")
    assert (found.difference.low, found.difference.high) == pytest.approx(expected)
    gap = found.difference.value
    margin = gap - expected[0] if gap > 0 else expected[1] - gap  # on the side of 0
    assert found.p_value == pytest.approx(2 * norm.sf(norm.isf(0.025) * abs(gap) / margin))
    assert "unpaired" in found.method


def test_equal_sizes_are_not_paired():
    """Rows laid out side by side would differ only in one direction, and McNemar's test would find that."""
    found = from_confusion({"A": [[45, 5], [5, 45]], "B": [[42, 8], [8, 42]]}).compare("A", "B", "accuracy")
    assert found.verdict == "inconclusive" and found.p_value > 0.2


def test_each_model_is_measured_as_it_is_alone():
    matrices = {"A": A, "B": B, "C": C}
    result = from_confusion(matrices)
    for name, matrix in matrices.items():
        rows = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], np.ravel(matrix), axis=0)
        alone, own = heldout.score(*rows.T).table(), result.table().query("model == @name")
        assert own[["value", "low", "high", "n"]].to_numpy() == pytest.approx(alone[["value", "low", "high", "n"]])
        assert result.confusion(name).to_numpy().tolist() == matrix
    assert [check.code for check in result.checks if '"C"' in check.message] == ["no-better-than-baseline"]
    assert result.n == 500 and "140, 280 and 80 rows" in result.plan["description"]


def test_many_pairs_stay_unpaired():
    result = from_confusion({"A": A, "B": B, "C": C, "D": A})
    table = result.comparisons("recall")
    assert table.method.str.startswith("unpaired").all()
    assert table.p_adjusted.to_numpy() == pytest.approx(multipletests(table.p_value, method="holm")[1])
    assert result.leaderboard().set_index("model").rank_low["C"] == 4


def test_rows_needed_are_those_of_each_model():
    expected = NormalIndPower().solve_power(proportion_effectsize(0.8, 0.75), power=0.8, alpha=0.05)
    result = from_confusion({"A": [[500, 0], [200, 300]], "B": [[1500, 0], [750, 750]]})
    assert result.compare("A", "B", "accuracy").rows_needed() == pytest.approx(expected, rel=0.01)


def test_a_small_class_of_any_model_is_found():
    [check] = [c for c in from_confusion({"A": A, "B": [[90, 1], [0, 6]]}).checks if c.code == "too-few-rows"]
    assert "only 6 tested rows" in check.message


@pytest.mark.parametrize("is_reopened", [False, True])
def test_nothing_that_needs_rows_answers(is_reopened, tmp_path):
    several, one = from_confusion({"A": A, "B": B}), from_confusion(A)
    if is_reopened:
        before = several.to_dict()
        several.save(tmp_path / "several")
        one.save(tmp_path / "one")
        several, one = heldout.load(tmp_path / "several"), heldout.load(tmp_path / "one")
        assert several.to_dict() == before
    for ask in (lambda: several.predictions, lambda: several.worst(model="A"), lambda: several.slices(model="A")):
        with pytest.raises(InputError, match="which a confusion matrix lacks"):
            ask()
    with pytest.raises(InputError, match="which a confusion matrix lacks"):
        one.worst()
    for test in ("mcnemar", "permutation", "delong", "corrected-t"):
        with pytest.raises(InputError, match="on which rows two models agree"):
            several.compare("A", "B", "accuracy", test=test)


def test_methods_name_no_paired_test_between_the_models():
    text = from_confusion({"A": A, "B": B}, metrics="recall", intervals="published").methods()
    assert "with each other on recall, two-sided, by unpaired MOVER test on Wilson intervals (Donner and Zou" in text


@pytest.mark.parametrize(
    ("other", "data"), [(B, "140 to 280 rows for each model"), ([[50, 20], [10, 60]], "140 rows; 70 rows")]
)
@pytest.mark.parametrize("suffix", ["html", "md", "txt"])
def test_reports_say_how_many_rows_each_model_had(other, data, suffix, tmp_path):
    from_confusion({"A": A, "B": other}).diagnose().report(path := tmp_path / f"report.{suffix}")
    assert data in path.read_text("utf-8")


def test_labels_align_the_models():
    frame = pd.DataFrame(A, ["well", "ill"], ["well", "ill"])
    turned = frame.iloc[::-1].T.rename_axis(index="predicted")
    result = from_confusion({"A": frame, "B": turned, "C": A}, ["well", "ill"], pos_label="ill")
    assert [result.estimate("recall", model).value for model in "ABC"] == pytest.approx([0.8] * 3)


@pytest.mark.parametrize(
    ("matrices", "message"),
    [
        ({}, "a name of its own"),
        ({1: A, "1": B}, "a name of its own"),
        ({"tp": 5, "fp": 2}, 'matrix of "tp"'),
        ({"A": A, "B": np.eye(3)}, '"B" has 3 rows, but another has 2'),
        ({"A": A, "B": pd.DataFrame(B, ["x", "y"], ["x", "y"])}, "Only some of the matrices have labels"),
        ({"A": pd.DataFrame(A), "B": pd.DataFrame(B, ["x", "y"], ["x", "y"])}, "Spell them alike"),
    ],
)
def test_matrices_that_do_not_match_are_refused(matrices, message):
    with pytest.raises(InputError, match=message):
        from_confusion(matrices)
