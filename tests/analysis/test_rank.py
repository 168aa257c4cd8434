"""`rank`, and the words in which several models are compared."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from reference_files import MODELS, expected_case, needs_reference
from scipy import stats

import heldout


def test_friedman_equals_scipy_with_ties():
    scores = np.random.default_rng(0).integers(5, size=(12, 4)) + np.arange(4)
    ranking = heldout.rank(scores)
    assert (ranking.statistic, ranking.p_value) == approx(tuple(stats.friedmanchisquare(*scores.T)))
    assert (ranking.best, heldout.rank(scores, higher_is_better=False).best) == ("model 4", "model 1")


@needs_reference
def test_reference_values(cli):
    found = json.loads(cli(f"rank {MODELS / 'scores_datasets.csv'} --format json")[1])
    tied, demsar, nemenyi = map(expected_case, ("friedman", "friedman-demsar", "nemenyi"))
    assert [found[key] for key in ("statistic", "df", "p_value")] == approx([tied["chi2"], tied["df"], tied["p_value"]])
    assert found["uncorrected_statistic"] == approx(demsar["chi2"])
    assert all(found[key] == approx(demsar[key]) for key in ("iman_davenport_f", "iman_davenport_p"))
    assert all(rank == approx(demsar[f"mean_rank:{model}"]) for model, rank in found["mean_ranks"].items())
    assert found["critical_difference"] == approx(nemenyi["critical_difference"], abs=1e-6)
    for pair in found["comparisons"]:
        wanted = nemenyi.get(f"p:{pair['a']} vs {pair['b']}") or nemenyi[f"p:{pair['b']} vs {pair['a']}"]
        assert pair["p_value"] == approx(wanted, abs=1e-6)


def test_a_missing_score_is_named():
    with pytest.raises(heldout.InputError, match=r'"b" is empty in 1 row \(row 1\)'):
        heldout.rank(pd.DataFrame({"name": ["x", "y"], "a": [1, 2], "b": [1, None]}))


def test_the_verdict_sorts_the_models():
    truth = np.arange(400) % 2
    wrong = {"best": slice(20), "close": slice(5, 28), "poor": slice(100), "coin": slice(200)}
    said = {name: truth.copy() for name in wrong}
    for name, rows in wrong.items():
        said[name][rows] ^= 1
    verdict = heldout.score(truth, said).to_dict()["verdict"]
    assert verdict.startswith('"best" leads and is clearly better than "poor" and "coin", but')
    assert 'these rows cannot separate it from "close".' in verdict
    assert '"coin" does not clearly beat' in verdict


def test_names_may_stand_anywhere_and_a_row_of_means_is_refused():
    scores = {"a": [0.9, 0.8, 0.85], "b": [0.6, 0.7, 0.65]}
    assert heldout.rank({**scores, "data": ["x", "y", "z"]}).mean_ranks == {"a": 1, "b": 2}
    with pytest.raises(heldout.InputError, match="not a data set"):
        heldout.rank({"data": ["x", "y", "Average"], **scores})
