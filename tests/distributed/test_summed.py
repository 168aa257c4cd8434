"""The sums of two partitions give inference what the rows in memory give it."""

from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from inference.worked import AMOUNTS, FORECAST, GROUPS, RIVAL, SCORES, WEIGHT, N, Y, linearized
from pytest import approx

from heldout import InputError, score
from heldout.distributed.bins import ScoreBins
from heldout.distributed.partitions import added
from heldout.distributed.summed import InfluenceSums, SummedLinearized, SummedTallies, sum_tallies

HALVES = slice(15), slice(15, None)
SEGMENTS = np.arange(N) % 2


def in_memory(name, truth, output, is_grouped, rows=slice(None)):
    groups = GROUPS[rows] if is_grouped else None
    return linearized(name, truth[rows], output[rows], weight=WEIGHT[rows], groups=groups, segments=SEGMENTS[rows])


def with_summed_tallies(halves, output):
    metric, task = halves[0].metric, halves[0].tallies.task
    bins = {1: ScoreBins(np.unique(output), is_exact=True)} if metric.reads_ranking else {}
    sums = added(*(sum_tallies(half.entries, metric.terms, bins) for half in halves))
    return [replace(half, tallies=SummedTallies(task, sums, bins, n_test_sets=2)) for half in halves]


@pytest.mark.parametrize("is_grouped", [False, True], ids=["rows", "groups"])
@pytest.mark.parametrize("name", ["accuracy", "mcc", "roc_auc", "average_precision", "log_loss", "rmse"])
def test_variance_kurtosis_and_inflation(name, is_grouped):
    assert set(GROUPS[HALVES[0]]) == set(GROUPS[HALVES[1]])
    truth, output = (AMOUNTS, FORECAST) if name == "rmse" else (Y, SCORES)
    whole = in_memory(name, truth, output, is_grouped)
    halves = with_summed_tallies([in_memory(name, truth, output, is_grouped, rows) for rows in HALVES], output)
    sums = added(*(InfluenceSums(half.squares(), half.moments(), half.spread()) for half in halves))
    summed = SummedLinearized(whole.metric, halves[0].tallies, whole.sampling, whole.output, None, "a", lambda _: sums)
    for fact in ("value", "variance", "shape", "bias"):
        assert np.array(getattr(summed, fact)) == approx(np.array(getattr(whole, fact)))
    assert np.array(summed.inflation(0.95)) == approx(np.array(whole.inflation(0.95)))


def test_bca_and_permutations_are_refused_even_where_tallies_give_replicates():
    table = dd.from_pandas(pd.DataFrame({"y": Y, "a": SCORES, "b": RIVAL}), 2)
    result = score("y", y_score={"a": "a", "b": "b"}, data=table)
    for name in ("accuracy", "roc_auc", "brier"):
        with pytest.raises(InputError, match="needs all rows"):
            result.estimate(name, "a", interval="bca")
        with pytest.raises(InputError, match="needs all rows"):
            result.compare("a", "b", name, test="permutation")
