"""CR2 against R's clubSandwich 0.5.8, and against its definition by matrices."""

import numpy as np
from inference.worked import SCORES, N, Y, linearized
from pytest import approx
from scipy import linalg

from heldout.inference.spread import unit_variance

GROUPS = np.repeat(np.arange(6), [20, 2, 3, 5, 4, 6])


def variance_and_df(x):
    within = x.metric.is_within_classes(x.task)
    return np.ravel(unit_variance(x.spread(), x.sampling, x.tallies, "group", within_classes=within)[:2])


def cr2(X, y, groups, contrast):
    bread = np.linalg.inv(X.T @ X)
    residual_maker, variance = np.eye(len(y)) - X @ bread @ X.T, 0
    for group in np.unique(groups):
        rows = groups == group
        adjusted = linalg.fractional_matrix_power(residual_maker[rows][:, rows], -0.5) @ (residual_maker @ y)[rows]
        variance += (contrast @ bread @ X[rows].T @ adjusted) ** 2
    return variance


def test_a_mean_over_unequal_groups_equals_clubsandwich():
    errors = np.arange(N) * 7 % 11 + 2.0 * ((GROUPS + 1) % 3)
    x = linearized("mae", errors, np.zeros(N), groups=GROUPS)
    assert variance_and_df(x) == approx([0.398023314**2, 2.678595443])


def test_only_the_positives_bear_on_recall():
    hits, groups = 1.0 * (SCORES[Y == 1] >= 0.5), GROUPS[Y == 1]
    as_a_mean = linearized("mae", hits, np.zeros(15), groups=groups)
    assert variance_and_df(linearized("recall", Y, SCORES, groups=GROUPS)) == approx(variance_and_df(as_a_mean))


def test_balanced_accuracy_takes_the_leverage_within_each_class():
    x = linearized("balanced_accuracy", Y, SCORES, groups=GROUPS)
    x = type(x)(**vars(x) | {"metric": x.metric.by_slopes()})
    want = cr2(np.eye(2)[Y], 1.0 * ((SCORES >= 0.5) == Y), GROUPS, np.array([0.5, 0.5]))
    assert variance_and_df(x)[0] == approx(want)


def test_four_positive_groups_among_forty_leave_few_degrees_of_freedom():
    groups = np.arange(400) // 10
    truth, scores = 1 * (groups < 4), np.random.default_rng(0).random(400)
    degrees = [variance_and_df(linearized(name, truth, scores, groups=groups))[1] for name in ("recall", "accuracy")]
    assert degrees == approx([3, 39])
    assert 3 < variance_and_df(linearized("roc_auc", truth, scores, groups=groups))[1] < 5
