from dataclasses import replace

import numpy as np
from inference.worked import kfold, sample_of
from pytest import approx

from heldout.data.output import Output
from heldout.data.resampling import BOOTSTRAP, ROLLING, Resampling
from heldout.inference.subsets import Subsets

SAMPLE = sample_of(np.arange(6.0), np.array([1.0, 2, 0, 1, 1, 3]), [0, 0, 1, 2, 2, 3], [0, 0, 0, 0, 1, 1])
TWICE = Subsets(SAMPLE, kfold(3, 2, n=6))


def test_units_are_counted_once_and_only_if_they_have_weight():
    sampling = TWICE.cut("segment").sampling
    assert [*sampling.n_rows, *sampling.n, *sampling.unit_counts["group"]] == [4, 2, 3, 2, 2, 2]


def test_each_cut_holds_its_own_entries():
    output = Output(np.arange(12.0))
    assert TWICE.cut("segment").entries(output).total_weight == approx([4, 4, 4, 4])
    assert TWICE.cut("fold").entries(output).total_weight == approx([3, 1, 4, 3, 1, 4])
    assert TWICE.cut("group", ignores_groups=True).sampling.units == ["row"]
    segment = TWICE.cut(1).entries(output)
    assert (list(segment.truth), list(segment.predicted)) == ([4, 5, 4, 5], [4, 5, 10, 11])


def test_a_rows_out_of_bag_entries_share_its_weight():
    resampling = Resampling(BOOTSTRAP, np.array([0, 1, 1, 5, 1]), np.array([0, 0, 1, 1, 2]), np.arange(3))
    assert Subsets(SAMPLE, resampling).entries(Output(np.zeros(5))).full_weight == approx([1, 2 / 3, 2 / 3, 3, 2 / 3])


def test_a_rolling_plan_has_ten_blocks_of_time():
    sample = replace(sample_of(np.zeros(40)), time=np.arange(40)[::-1] // 2)
    blocks = Subsets(sample, Resampling(ROLLING, np.arange(40))).clusters["time block"]
    assert list(blocks.of_entry) == list(np.repeat(np.arange(10), 4)[::-1])
