"""Effect sizes and Wilcoxon's tests. Written-out values are from R 4.2.2: `wilcox.test`, and `uniroot` on `pt`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, ux
from heldout.ux.stats import wilcoxon

A = np.array([72.1, 85.3, 60.2, 90.9, 77.4, 66.6, 81.7, 95.5, 58.8, 70.25])
B = np.array([65.0, 70.1, 62.5, 71.2, 78.9, 50.3, 69.4, 80.6, 49.7, 74.0])
TIED_A, TIED_B = np.array([[6, 7, 5, 7, 6, 4, 7, 6, 5, 7, 6, 3], [4, 5, 5, 6, 3, 5, 4, 6, 2, 6, 5, 4]])
_AT = np.arange(1, 61)
LONG_A, LONG_B = _AT * 37 % 101 + _AT / 1000, _AT * 53 % 89 + np.sqrt(_AT) / 100


def sheet(a, b, paired, column="time"):
    ids = [*range(len(a)), *np.arange(len(b)) + (0 if paired else len(a))]
    conditions = ["a"] * len(a) + ["b"] * len(b)
    return {"participant": [f"P{at}" for at in ids], "condition": conditions, "task": [1] * len(ids), column: [*a, *b]}


def compared(a, b, paired, test="t"):
    return ux.survey(sheet(a, b, paired, "sus"), test=test).compare("a", "b", "sus")


def triple(found):
    return found.value, found.low, found.high


def test_d_z():
    found = compared(A, B, paired=True)
    assert found.effect_name == "d_z"
    assert triple(found.effect_size) == pytest.approx((1.020263, 0.2282534, 1.776926), rel=1e-6)
    assert triple(found.reversed().effect_size) == pytest.approx((-1.020263, -1.776926, -0.2282534), rel=1e-6)
    assert found.statistic.value == pytest.approx(stats.ttest_rel(A, B).statistic)


def test_hedges_g():
    found = compared(A, B[:7], paired=False)
    assert found.effect_name == "Hedges' g"
    assert triple(found.effect_size) == pytest.approx((0.7711765, -0.1530578, 1.753825), rel=1e-6)


@pytest.mark.parametrize(
    ("a", "b", "test", "want"),
    [
        (A, B, "signed-rank", (49, 0.02734375, 8.7, 2.675, 15.2)),
        (A, B[:7], "rank-sum", (50, 0.161250514, 8.25, -3.7, 21.5)),
        (TIED_A, TIED_B, "signed-rank", (49, 0.0295450484)),
        (TIED_A, TIED_B[:9], "rank-sum", (83.5, 0.0349066539)),
    ],
)
def test_wilcoxon_matches_r(a, b, test, want):
    for name in (test, "wilcoxon"):
        found = compared(a, b, test == "signed-rank", name)
        assert (found.statistic.value, found.p_value, *triple(found.difference))[: len(want)] == pytest.approx(want)
        assert found.verdict == ("better" if want[1] < 0.05 else "inconclusive")


@pytest.mark.parametrize(
    ("test", "want"),
    [
        (wilcoxon.signed_rank, (1073, 0.246271799, -5.02337945, 16.479386)),
        (wilcoxon.rank_sum, (1987, 0.327643654, -5.02658899, 15.9815736)),
    ],
)
def test_large_samples_match_r(test, want):
    found, p_value, statistic, _ = test(LONG_A, LONG_B, 0.95)
    assert (statistic.value, p_value, found.low, found.high) == pytest.approx(want)


@pytest.mark.parametrize("n", [6, 13, 49, 70])
@pytest.mark.parametrize("decimals", [0, 6])
def test_wilcoxon_matches_scipy(n, decimals):
    a, b = np.random.default_rng(n).normal([[0.5], [0]], 1, (2, n)).round(decimals)
    method = "exact" if decimals and n < 50 else "asymptotic"
    older_name = method.replace("asymptotic", "approx")  # which every SciPy takes here
    paired, want = wilcoxon.signed_rank(a, b, 0.95), stats.wilcoxon(a, b, correction=True, method=older_name)
    assert paired.p_value == pytest.approx(want.pvalue)
    assert paired.difference.value == pytest.approx(np.median(np.add.outer(a - b, a - b)[np.triu_indices(n)]) / 2)
    apart, want = wilcoxon.rank_sum(a, b[2:], 0.95), stats.mannwhitneyu(a, b[2:], method=method)
    assert (apart.statistic.value, apart.p_value) == pytest.approx(tuple(want))
    assert apart.difference.value == pytest.approx(np.median(np.subtract.outer(a, b[2:])))
    assert apart.effect.size.value == pytest.approx(np.sign(np.subtract.outer(a, b[2:])).mean())


def test_paired_rank_biserial():
    """V is 49 of 55, and the squares of the ranks add up to 385."""
    ends = 2 * np.array(proportion_confint(49 / 55 * 55**2 / 385, 55**2 / 385, method="wilson")) - 1
    assert triple(compared(A, B, True, "wilcoxon").effect_size) == pytest.approx((43 / 55, *ends))


def test_groups_that_do_not_overlap_still_get_an_interval():
    found = compared(A[:5], A[:5] / 10, False, "wilcoxon").effect_size
    assert (found.value, found.high) == (1, 1)
    assert 0 < found.low < 0.5


@pytest.mark.parametrize("test", ["t", "wilcoxon"])
@pytest.mark.parametrize("paired", [True, False])
def test_values_without_spread_get_no_effect_size(test, paired):
    found = compared([50] * 6, [50] * 6, paired, test)
    assert (found.effect_size, found.verdict, np.isnan(found.difference.low)) == (None, "inconclusive", True)


def test_five_pairs_are_too_few_for_a_rank_interval():
    found = compared(A[:5], A[:5] / 2, True, "wilcoxon")
    assert (found.p_value, found.verdict, found.difference.note) == (1 / 16, "inconclusive", "too few for an interval")


def test_times_are_ranked_on_logs(cli):
    pd.DataFrame(sheet(A, B, paired=True)).to_csv("t.csv", index=False)
    found = json.loads(cli("ux tasks t.csv --test signed-rank --format json")[1])["comparisons"][0]
    assert found["p_value"] == pytest.approx(stats.wilcoxon(np.log(B / A)).pvalue)
    assert (found["a"], found["verdict"], found["scale"], found["effect"]) == (
        "b",
        "better",
        "ratio",
        "rank-biserial r",
    )


@pytest.mark.parametrize(("paired", "test"), [(True, "rank-sum"), (False, "signed-rank")])
def test_a_test_that_does_not_suit_the_design_is_refused(paired, test):
    with pytest.raises(InputError, match=f"The {test} test does not suit"):
        compared(A, B, paired, test)


def test_tlx_scales_are_adjusted_together():
    names = ["mental", "physical", "temporal", "performance", "effort", "frustration"]
    old, new = np.random.default_rng(3).integers(20, 60, (2, 6, 12))
    new[0] -= 20
    result = ux.survey(
        {f"{name}_{side}": block[at] for side, block in (("old", old), ("new", new)) for at, name in enumerate(names)}
    )
    want = multipletests(stats.ttest_rel(new, old, axis=1).pvalue, method="holm")[1]
    found = [result.compare("new", "old", f"tlx_{name}") for name in names]
    assert [one.p_adjusted for one in found] == pytest.approx(want)
    assert [one.verdict for one in found] == ["better" if p < 0.05 else "inconclusive" for p in want]
    assert found[0].verdict == "better"


def test_descriptives_are_over_people():
    row = ux.tasks(sheet(A, B, paired=True)).table("descriptives").iloc[0]
    assert (row["n"], row["mean"], row["sd"], row["median"]) == pytest.approx(
        (10, A.mean(), A.std(ddof=1), np.median(A))
    )
