"""Published values, SciPy's and statsmodels' answers, and simulated coverage."""

import numpy as np
import pytest
from scipy import special, stats
from statsmodels.stats.power import TTestIndPower, TTestPower
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, ux
from heldout.ux.instruments import grade
from heldout.ux.laboratory.plan import balanced_orders
from heldout.ux.stats import agreement, differences, discovery, intervals


def ends(found):
    return found.low, found.high


@pytest.mark.parametrize(("hits", "trials"), [(4, 5), (5, 5), (0, 5), (17, 40)])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_adjusted_wald(hits, trials, level):
    want = proportion_confint(hits, trials, 1 - level, "agresti_coull")
    assert ends(intervals.adjusted_wald(hits, trials, level)) == pytest.approx(want)


def test_n_minus_one():
    found, p_value = differences.n_minus_one(np.arange(12) < 10, np.arange(13) < 4, 0.95)[:2]
    assert (p_value, *ends(found)) == pytest.approx((0.0095483, 0.1334268, 0.77636), rel=1e-5)


@pytest.mark.parametrize(("only_a", "only_b", "want"), [(7, 1, 0.0390625), (3, 3, 0.84375), (0, 0, 1), (5, 0, 1 / 32)])
def test_mid_p_mcnemar(only_a, only_b, want):
    a, b = np.repeat([[1.0, 0, 1], [0, 1, 1]], [only_a, only_b, 4], axis=1)
    assert differences.mid_p_mcnemar(a, b, 0.95)[1] == pytest.approx(want)


def test_t_tests_match_scipy():
    a, b = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 9))
    pairs = [
        (differences.paired_t(a, b, 0.9), stats.ttest_rel(a, b)),
        (differences.welch_t(a, b[:6], 0.9), stats.ttest_ind(a, b[:6], equal_var=False)),
    ]
    for (found, p_value, *_), want in pairs:
        assert (p_value, *ends(found)) == pytest.approx((want.pvalue, *want.confidence_interval(0.9)))


def test_a_sample_without_spread_gets_no_interval_of_zero_width():
    assert np.isnan(intervals.mean(np.full(4, 7.0), 0.95).low)
    assert intervals.mean_rate(np.ones(5), 20, 0.95).low == pytest.approx(0.510945)
    assert intervals.mean_count(np.zeros(5), 5, 0.95).high == pytest.approx(-np.log(0.025) / 5)


def test_intraclass_correlation_of_shrout_and_fleiss():
    rows = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float)
    assert [one.value for one in agreement.intraclass(rows, 0.95)] == pytest.approx([0.2897638, 0.6200505])


def test_krippendorffs_example_with_blanks():
    coders = ["123321412___", "1233224125_3", "_3332342251_", "12332441251_"]
    ratings = np.array([[np.nan if mark == "_" else float(mark) for mark in row] for row in coders]).T
    found = agreement.severity_agreement(ratings, 0.95)
    assert found["krippendorff_ordinal"].value == pytest.approx(0.8153875)
    assert found["krippendorff_interval"].value == pytest.approx(0.8491071)


def test_kendalls_w_follows_from_friedmans_statistic():
    ratings = np.random.default_rng(1).integers(0, 5, (12, 4)).astype(float)
    assert agreement.kendall_w(ratings) == pytest.approx(stats.friedmanchisquare(*ratings).statistic / (4 * 11))


@pytest.mark.parametrize(("people", "tasks", "ease"), [(5, 5, 2.5), (12, 3, 2.5), (8, 4, 0)])
def test_completion_over_several_tasks_covers(people, tasks, ease):
    random = np.random.default_rng(2)
    truth = stats.norm(ease).expect(special.expit)
    rates = random.binomial(tasks, special.expit(random.normal(ease, 1, (600, people)))) / tasks
    found = [intervals.mean_rate(row, people * tasks, 0.95) for row in rates]
    assert np.mean([one.low <= truth <= one.high for one in found]) > 0.93


@pytest.mark.parametrize(("problems", "people", "rates"), [(30, 5, (2, 5)), (80, 8, (0.7, 4))])
def test_the_number_of_problems_is_covered(problems, people, rates):
    random, covered = np.random.default_rng(3), []
    for _ in range(150):
        found = random.random((problems, people)) < random.beta(*rates, (problems, 1))
        total = discovery.discovery(found[found.any(axis=1)], 0.95)["problems_total"]
        covered.append(total.low <= problems <= total.high)
    assert np.mean(covered) > 0.92


def test_grades_start_where_sauro_and_lewis_put_them():
    assert list(map(grade, (84.1, 84.09, 72.6, 65, 64.9, 51.7, 51.6))) == ["A+", "A", "B-", "C", "C-", "D", "F"]


@pytest.mark.parametrize("count", range(2, 9))
def test_orders_balance_places_and_neighbours(count):
    orders = balanced_orders(count)
    assert (np.sort(orders, axis=0) == np.repeat(np.arange(count), len(orders) // count)[:, None]).all()
    neighbours, times = np.unique(orders[:, :-1] * count + orders[:, 1:], return_counts=True)
    assert len(neighbours) == count * (count - 1)
    assert len(set(times)) == 1


def test_plan_gives_orders_margins_and_sizes():
    data = ux.plan("1,2,3,4", 12).to_dict()
    assert ["".join(one["order"]) for one in data["orders"]] == ["1243", "2314", "3421", "4132"] * 3
    margins = {one["metric"]: one["margin"] for one in data["precision"]}
    assert margins["completion"] == pytest.approx(proportion_confint(6, 12, method="agresti_coull")[1] - 0.5)
    assert margins["sus"] == pytest.approx(stats.t.ppf(0.975, 11) * 20 / 12**0.5)
    [size] = [one["people"] for one in data["sample_sizes"] if (one["metric"], one["margin"]) == ("sus", 5)]
    assert size == next(n for n in range(2, 99) if stats.t.ppf(0.975, n - 1) * 20 / n**0.5 <= 5)


@pytest.mark.parametrize(("between", "test", "each"), [(False, TTestPower(), 24), (True, TTestIndPower(), 12)])
def test_the_detectable_difference_has_the_power_claimed(between, test, each):
    difference = ux.plan("A,B", 24, between=between).to_dict()["detectable"][0]["difference"]
    assert test.power(difference / 20, each, 0.05) == pytest.approx(0.8, abs=1e-3)


def test_orders_of_tasks_and_of_conditions_are_not_tied_together():
    result = ux.plan("A,B", 4, tasks="x,y")
    assert len({(one["order"][0], one["tasks"][0]) for one in result.to_dict()["orders"]}) == 4
    assert not result.checks
    assert "6 or 12" in ux.plan("A,B,C", 10).checks[0].message
    with pytest.raises(InputError, match="twice"):
        ux.plan("A,a")
