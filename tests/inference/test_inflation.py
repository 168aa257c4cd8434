"""F = max(floor, V / V₀) × c × (t / z)², with the constants of docs/intervals.md."""

import numpy as np
import pytest
from inference.worked import AMOUNTS, ERRORS, FORECAST, GROUPS, WEIGHT, N, Y, Z, linearized
from pytest import approx
from scipy import stats
from statsmodels.regression.linear_model import WLS

EIGHT_GROUPS = (stats.t.ppf(0.975, 7) / Z) ** 2


def test_groups_give_the_cluster_robust_variance_of_a_mean():
    fit = WLS(ERRORS, np.ones(N)).fit(cov_type="cluster", cov_kwds={"groups": GROUPS})
    x = linearized("mae", AMOUNTS, FORECAST, groups=GROUPS)
    assert x.variance * x.inflation(0.95).factor == approx(fit.bse**2 * EIGHT_GROUPS)
    assert x.inflation(0.95).between == approx(1 - ERRORS.var() / N / fit.bse**2)


def test_weights_give_the_sandwich_variance_of_a_mean():
    x = linearized("mae", AMOUNTS, FORECAST, weight=ERRORS)
    assert x.variance * x.inflation(0.95).factor == approx(WLS(ERRORS, np.ones(N), ERRORS).fit().HC0_se ** 2)


def test_groups_never_count_as_better_than_independent_rows():
    balanced = ERRORS.argsort().argsort() % 8
    assert linearized("mae", AMOUNTS, FORECAST, groups=balanced).inflation(0.95).factor == approx([EIGHT_GROUPS])


def test_mistakes_on_light_rows_still_cost_kishs_design_effect():
    weight = WEIGHT[Y == 1]
    predicted = np.where(np.equal(WEIGHT, weight.min()), 0, Y)
    kish = (weight**2).sum() / weight.sum() * N / WEIGHT.sum()
    assert linearized("recall", Y, predicted, weight=WEIGHT).inflation(0.95).factor == approx([kish])


def test_without_a_mistake_only_the_number_of_groups_counts():
    assert linearized("accuracy", Y, Y, groups=GROUPS).inflation(0.95).factor == approx([EIGHT_GROUPS])


def test_unseen_mistakes_may_lie_in_the_heavy_class():
    weight, predicted = np.where(Y, 1.0, 10), np.where(np.arange(N) == Y.argmax(), 0, Y)
    found = linearized("accuracy", Y, predicted, weight=weight).inflation(0.95)
    assert found.of_unseen == approx([N * (weight**2).sum() / weight.sum() ** 2])
    assert found.factor < found.of_unseen


@pytest.mark.parametrize("errors", [np.sort(ERRORS), ERRORS], ids=["drifting", "independent"])
def test_ten_blocks_of_time_allow_for_their_neighbours(errors):
    effect = errors.reshape(10, 4).mean(axis=1).var(ddof=1) / 10 / (errors.var() / N)
    likeness = np.clip((effect - 1) / 3, 0, 1)
    want = max(1, effect * (1 + likeness) * (stats.t.ppf(0.975, 9) / Z) ** 2)
    x = linearized("mae", errors[::-1], np.zeros(N), time=np.arange(N)[::-1])
    assert [*x.inflation(0.95).factor, *x.inflation(0.95).between] == approx([want, likeness**0.5])


def test_each_segment_has_its_own_blocks_of_time():
    halves = linearized("mae", AMOUNTS, FORECAST, time=np.arange(N), segments=np.arange(N) // 20)
    alone = linearized("mae", AMOUNTS[20:], FORECAST[20:], time=np.arange(20))
    assert halves.inflation(0.95).factor[1:] == approx(alone.inflation(0.95).factor)
