"""The intervals of a mean of values, with and without gold values."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, measure, score

NORMAL = stats.norm.ppf(np.arange(0.5, 20) / 20)


def ends(values, **options):
    found = measure(values, **options).estimate("mean")
    return found.low, found.high


def students(values):
    return tuple(stats.ttest_1samp(values, 0).confidence_interval())


def misses(values, truth, gold=None, **options):
    """The shares of the samples, one a row, whose interval lies below the truth, and above it."""
    by = np.repeat(np.arange(len(values)), values.shape[1])
    table = measure(values.ravel(), gold=None if gold is None else gold.ravel(), by=by, **options).table("segment")
    assert table.low.notna().all()
    return (table.high < truth).mean(), (table.low > truth).mean()


@pytest.mark.parametrize(("values", "bounds"), [(NORMAL, None), (NORMAL + 9, None), (NORMAL, (-2.2, 2.2))])
def test_symmetric_values_get_students_interval(values, bounds):
    assert ends(values, bounds=bounds) == approx(students(values))


def test_a_slight_skew_is_let_pass():
    values = stats.gamma.ppf(np.arange(0.5, 2000) / 2000, 30) - 30
    assert ends(values) == approx(students(values))


@pytest.mark.parametrize("sign", [1, -1])
def test_only_the_side_of_the_long_tail_is_stretched(sign):
    values = sign * (np.exp(NORMAL) - 1)
    (near, far), (t_near, t_far) = (sign * np.array(one[::sign]) for one in (ends(values), students(values)))
    assert near == approx(t_near)
    assert far > t_far + 0.1


def test_a_tail_beyond_a_gammas_is_stretched_more_than_its_skew_asks():
    values = np.append(np.linspace(0.9, 1.1, 49), 4)
    of_skew = 1 + 1.5 * stats.skew(values) * (1 + 8.5 / 50) / np.sqrt(50)
    assert ends(values)[1] - values.mean() > 1.2 * of_skew * (students(values)[1] - values.mean())


def test_copies_in_a_group_add_no_evidence():
    assert ends(np.repeat(NORMAL, 5), groups=np.arange(100) // 5) == approx(students(NORMAL), rel=0.03)


def test_unseen_queries_can_score_no_more_than_their_relevant_documents_allow():
    grades = np.tile([1, 0, 0], (20, 1))
    found = score(grades, y_score=1.0 * grades, task="search").estimate("precision@10")
    assert found.low == approx(0.1 * proportion_confint(20, 20, method="wilson")[0])
    assert found.high < 0.12


def test_a_judge_that_was_never_caught_may_be_wrong_as_often_as_wilson_allows():
    judge = np.arange(400) % 2
    low, high = ends(judge, gold=np.where(np.arange(400) < 20, judge, np.nan))
    assert (0.5 - low, high - 0.5) == approx([proportion_confint(0, 20, method="wilson")[1]] * 2)


def test_the_lower_end_of_skewed_costs_stays_above_0():
    values = np.exp(3 * NORMAL)
    assert students(values)[0] < 0 < ends(values)[0] < values.mean()


@pytest.mark.parametrize("n", [10, 200])
def test_a_perfect_score_leaves_room_for_as_many_failures_as_wilson(n):
    assert ends([5] * n, bounds=(1, 5)) == approx(1 + 4 * np.array(proportion_confint(n, n, method="wilson")))


def test_values_at_two_bounds_are_stretched_no_further_than_wilson():
    low, _ = ends([10] * 48 + [0] * 2, bounds=(0, 10))
    assert low == approx(10 * proportion_confint(48, 50, method="wilson")[0])


@pytest.mark.parametrize("values", [[3.3] * 9, [3.3]])
def test_values_without_spread_or_bounds_have_no_interval(values):
    found = measure(values).estimate("mean")
    assert (found.value, np.isnan(found.low), bool(found.note)) == (approx(3.3), True, True)


@pytest.mark.parametrize(
    ("draw", "truth", "bounds"),
    [
        (lambda rng, size: rng.lognormal(size=size), np.exp(0.5), None),
        (lambda rng, size: rng.beta(20, 1, size) * (rng.random(size) > 0.03), 20 / 21 * 0.97, (0, 1)),
    ],
    ids=["heavy tail", "rare failures"],
)
def test_coverage_where_students_fails(draw, truth, bounds):
    values = draw(np.random.default_rng(0), (2000, 30))
    assert sum(misses(values, truth, bounds=bounds, intervals="published")) > 0.1
    assert sum(misses(values, truth, bounds=bounds)) < 0.07


def judged(kind, n=2000, n_gold=400):
    """A judge's values, and gold values for the first rows."""
    rng = np.random.default_rng(0)
    truth = rng.normal(size=n)
    judge = {"good": truth + 0.5 + 0.5 * rng.normal(size=n), "timid": truth / 3, "contrary": -truth}.get(kind)
    if kind == "lenient":
        truth = 1.0 * (truth > -0.5)
        judge = np.where(rng.random(n) < 0.15, 1, truth)
    return judge, np.where(np.arange(n) < n_gold, truth, np.nan)


PPI = {  # ppi_mean_pointestimate and ppi_mean_ci of ppi-python 0.2.3
    "good": (-0.0255092, -0.08443225, 0.03341385),
    "timid": (-0.03303898, -0.10007725, 0.03399929),
    "contrary": (-0.03661998, -0.13413826, 0.0608983),
    "lenient": (0.67661328, 0.64873731, 0.70448924),
}


@pytest.mark.parametrize("kind", PPI)
def test_gold_values_correct_a_judge_as_in_ppi_python(kind):
    judge, gold = judged(kind)
    published, own = (measure(judge, gold=gold, intervals=name).estimate("mean") for name in ("published", "auto"))
    assert (published.value, published.low, published.high) == approx(PPI[kind], abs=1e-6)
    assert own.value == published.value
    assert published.low - 0.01 < own.low < published.low < published.high < own.high < published.high + 0.01


def test_the_weight_of_a_judge_costs_a_degree_of_freedom_and_some_variance():
    # For a line through n points, with a random predictor, the variance of the fit at its mean is s²/n (1 + 1/(n-2)).
    gold = np.append(NORMAL, np.full(80, np.nan))
    half = stats.t.ppf(0.975, 18) * np.sqrt(NORMAL.var(ddof=2) / 20 * (1 + 1 / 18))
    assert ends(np.ones(100), gold=gold) == approx((-half, half))


@pytest.mark.parametrize("kind", ["lenient", "skewed"])
def test_coverage_with_few_gold_values(kind):
    rng, shape = np.random.default_rng(0), (1000, 150)
    if kind == "lenient":  # a third of the samples show none of its mistakes
        truth = 1.0 * (rng.random(shape) < 0.5)
        judge, mean = np.where(rng.random(shape) < 0.15, 1, truth), 0.5
    else:
        truth = rng.exponential(size=shape)
        judge, mean = truth + 2 * rng.normal(size=shape), 1
    gold = np.where(np.arange(150) < 15, truth, np.nan)
    assert sum(misses(judge, mean, gold, intervals="published")) > 0.1
    assert sum(misses(judge, mean, gold)) < 0.06


def test_gold_values_undo_a_judges_favour():
    judge, gold = judged("good")
    judges = {"liked": judge + 1, "other": judge}
    assert measure(judges).compare("liked", "other").difference.value == approx(1)
    pair = measure(judges, gold=dict.fromkeys(judges, gold)).compare("liked", "other")
    assert pair.difference.value == approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_rounding_is_no_difference(seed):
    values = np.random.default_rng(seed).normal(size=200)
    assert measure({"a": values + 0.1 + 0.2, "b": values + 0.3}).compare("a", "b").verdict == "inconclusive"


def test_with_gold_values_for_all_the_judge_does_not_matter():
    judge, gold = judged("good", 50, 50)
    assert measure(judge, gold=gold).estimate("mean").value == approx(gold.mean())


@pytest.mark.parametrize(
    ("n_gold", "options", "cause"),
    [
        (9, {}, "9 items, too few"),
        (0, {}, "0 items, too few"),
        (16, {"item": np.arange(100) // 2}, "8 items, too few"),
        (16, {"item": np.arange(100) // 2, "run": np.arange(100) % 2}, "8 items in one run"),
        (50, {"bounds": (0, 0.5)}, "outside the bounds"),
    ],
)
def test_gold_values_that_cannot_be_used(n_gold, options, cause):
    judge, gold = judged("lenient", 100, n_gold)
    with pytest.raises(InputError, match=cause):
        measure(judge, gold=gold, **options)


def test_each_model_needs_gold_values_of_its_own():
    judge, gold = judged("good", 100, 50)
    for given in (gold, {"a": gold}, {"a": gold, "c": gold}):
        with pytest.raises(InputError, match="gold"):
            measure({"a": judge, "b": judge}, gold=given)


def test_a_segment_with_too_few_gold_values_has_no_value():
    judge, gold = judged("good", 100, 22)
    found = measure(judge, gold=gold, by=np.arange(100) // 20).estimate("mean", segment=1)
    assert np.isnan(found.value)
    assert "gold value" in found.note
