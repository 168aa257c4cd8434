import numpy as np
from inference.worked import kfold
from pytest import approx

from heldout.data.resampling import Resampling
from heldout.inference.sampling import Clusters, Sampling


def test_repeats_are_averaged_without_the_untested_but_with_the_undefined():
    tested = np.array([[True, True], [True, False], [True, True]])
    sampling = Sampling(kfold(2, 2), False, np.full(3, 9), {"row": np.full(3, 9)}, tested)
    assert sampling.over_repeats(np.array([1, 2, 5, np.nan, 7, np.nan])) == approx([1.5, 5, np.nan], nan_ok=True)
    assert sampling.test_sets(1) == slice(2, 4)


def test_groups_weights_and_refitting_are_each_allowed_for():
    plain = Sampling(Resampling(), False, 9, {"row": 9}, np.ones((1, 1)))
    full = Sampling(kfold(2), True, 9, {"row": 9, "group": 3}, np.ones((1, 1)))
    assert (plain.is_plain, plain.units, plain.allowances) == (True, ["row"], [])
    assert (full.is_plain, full.units, full.allowances) == (False, ["group"], ["groups", "weights", "refitting"])


def test_a_cluster_in_two_partitions_is_summed_before_it_is_squared():
    # With a stride of 10, keys 0 and 1 are in the first subset, and key 10 is in the second.
    first = Clusters(np.array([0, 0, 1]), None, 2, 2, np.array([0, 1]), 10).sums(np.array([1.0, 2, 4]))
    second = Clusters(np.array([0, 1]), None, 2, 2, np.array([1, 10]), 10).sums(np.array([-4.0, 5]))
    assert (first + second).squares == approx([(1 + 2) ** 2 + (4 - 4) ** 2, 5**2])
    assert (first + second).n_positive == approx([1, 1])
