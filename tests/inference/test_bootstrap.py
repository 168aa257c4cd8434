import numpy as np
import pytest
from inference.worked import AMOUNTS, ERRORS, FORECAST, GROUPS, N, Z, from_matrix, kfold, linearized, plain_mae
from pytest import approx
from scipy import stats

from heldout.inference import bootstrap


@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
@pytest.mark.parametrize("metric", ["mae", plain_mae])
def test_bca_equals_scipys_on_the_same_replicates(metric, groups):
    units = ERRORS if groups is None else np.bincount(groups, ERRORS) / 5
    want = stats.bootstrap((units,), np.mean, n_resamples=500, random_state=0)
    x = linearized(metric, AMOUNTS, FORECAST, groups=groups)
    ends = bootstrap.bca_ends(x, want.bootstrap_distribution[:, None], 0.95)
    assert np.ravel(ends) == approx(np.array(want.confidence_interval))


def test_percentiles_skip_undefined_replicates_and_keep_infinite_ones():
    values = np.column_stack([[*range(101), np.nan], [*range(92), *[np.inf] * 10]])
    assert np.ravel(bootstrap.percentile_ends(values, 0.9)) == approx([5, 5, 95, np.inf])


def test_groups_are_drawn_whole_and_with_replacement():
    x = linearized("mae", AMOUNTS, FORECAST, groups=GROUPS)
    weights = np.concatenate(list(bootstrap.resampled_weights(x.subsets, 2000, 0)))
    by_group = weights[:, GROUPS.argsort()].reshape(2000, 8, 5)
    assert not np.ptp(by_group, axis=2).any()
    assert (by_group.mean(), by_group.var()) == approx((1, 7 / 8), rel=0.03)
    assert bootstrap.replicates(x, 2000, 0).ravel() == approx(weights @ ERRORS / N)


def test_replicates_of_a_proportion_are_binomial():
    hits = 40 * bootstrap.replicates(from_matrix("accuracy", [[20, 4], [6, 10]]), 5000, 0)
    assert hits.mean() == approx(30, abs=0.15)
    assert hits.var() == approx(40 * 0.75 * 0.25, rel=0.06)


def test_the_stretch_allows_for_few_groups_and_for_refitting():
    x = linearized("mae", AMOUNTS, FORECAST, kfold(4), groups=GROUPS)
    assert bootstrap.stretch(x, 0.95) == approx([stats.t.ppf(0.975, 7) / Z * np.sqrt(8 / 7 * 2)])
