"""F = max(floor, V / V₀) × c × (t / z)², with the constants of docs/intervals.md."""

import numpy as np
import pytest
from inference.worked import AMOUNTS, ERRORS, FORECAST, GROUPS, WEIGHT, N, Y, Z, kfold, linearized
from pytest import approx
from scipy import stats
from statsmodels.regression.linear_model import WLS

from heldout.data.resampling import Resampling
from heldout.inference.refitting import refitting_factor

EIGHT_GROUPS = (stats.t.ppf(0.975, 7) / Z) ** 2


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
def test_groups_give_the_cluster_robust_variance_of_a_mean(weight):
    fit = WLS(ERRORS, np.ones(N), 1.0 if weight is None else weight).fit(
        cov_type="cluster", cov_kwds={"groups": GROUPS}
    )
    x = linearized("mae", AMOUNTS, FORECAST, groups=GROUPS, weight=weight)
    assert x.variance * x.inflation(0.95) == approx(fit.bse**2 * EIGHT_GROUPS)


def test_weights_give_the_sandwich_variance_of_a_mean():
    x = linearized("mae", AMOUNTS, FORECAST, weight=ERRORS)
    assert x.variance * x.inflation(0.95) == approx(WLS(ERRORS, np.ones(N), ERRORS).fit().HC0_se ** 2)


def test_groups_never_count_as_better_than_independent_rows():
    balanced = ERRORS.argsort().argsort() % 8
    assert linearized("mae", AMOUNTS, FORECAST, groups=balanced).inflation(0.95) == approx([EIGHT_GROUPS])


def test_mistakes_on_light_rows_still_cost_kishs_design_effect():
    weight = WEIGHT[Y == 1]
    predicted = np.where(np.equal(WEIGHT, weight.min()), 0, Y)
    kish = (weight**2).sum() / weight.sum() * N / WEIGHT.sum()
    assert linearized("recall", Y, predicted, weight=WEIGHT).inflation(0.95) == approx([kish])


def test_without_a_mistake_each_group_counts_as_one_row():
    assert linearized("accuracy", Y, Y, groups=GROUPS).inflation(0.95) == approx([5 * EIGHT_GROUPS])


@pytest.mark.parametrize(
    ("needs", "slope", "cap", "unmeasured", "selected"),
    [("labels", 1, 1.5, 1.7, 2.7), ("scores", 2, 3, 2.5, 3.5), ("probabilities", 2, 3, 2, 3), ("numbers", 2, 3, 2, 3)],
)
def test_refitting_factors_are_the_documented_ones(needs, slope, cap, unmeasured, selected):
    measured = refitting_factor(kfold(4, 2), needs, False, np.array([0, 0.2, 9, np.nan]))
    assert measured == approx([1, 1 + slope * 0.2, cap, unmeasured])
    assert [refitting_factor(kfold(4), needs, flag) for flag in (False, True)] == approx([unmeasured, selected])
    assert refitting_factor(Resampling(), needs, True) == 1


def test_repeats_of_k_fold_measure_the_instability():
    forecasts = FORECAST + np.random.default_rng(1).normal(0, 0.4, (3, N))
    errors = np.abs(AMOUNTS - forecasts)
    errors -= errors.mean(axis=1, keepdims=True)
    kept = errors.mean(axis=0).var() / errors.var()
    owed_to_folds = errors.var(axis=0, ddof=1).mean() / errors.var()
    x = linearized("mae", AMOUNTS, forecasts.ravel(), kfold(4, 3))
    assert x.inflation(0.95) == approx([kept**0.75 * (1 + 2 * (4 - 1) * owed_to_folds)])
