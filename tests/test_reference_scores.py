"""Figures that AlpacaEval and trec_eval published. HELDOUT_REFERENCE names their folder."""

import json
import re

import pandas as pd
import pytest
from pytest import approx
from reference_files import ROOT, needs_reference
from scipy import stats

from heldout import InputError, measure, score

pytestmark = needs_reference
WINS, SEARCH = ROOT / "values" / "alpaca_wins.csv", ROOT / "search"
TREC_NAMES = {"map": "map", "ndcg": "ndcg", "recip_rank": "mrr", "Rprec": "r_precision", "set_recall": "recall"}
TREC_STEMS = {"P": "precision", "recall": "recall", "ndcg_cut": "ndcg", "map_cut": "map", "success": "success"}


def test_alpaca_evals_win_rates_and_standard_errors():
    table = pd.read_csv(WINS)
    published = re.findall(r"\| (\S+) \| ([\d.]+) \| ([\d.]+) \| (\d+) \|", (WINS.parent / "SOURCES.md").read_text())
    assert len(published) == 4
    for model, *figures in published:
        found = measure("win", data=table[table.model == model], item="question", intervals="published").estimate("win")
        error = (found.high - found.value) / stats.t.ppf(0.975, found.n - 1)
        assert (100 * found.value, 100 * error, found.n) == approx(tuple(map(float, figures)), abs=1e-4)


def test_alpaca_evals_leaderboard_needs_the_questions_that_all_answered():
    with pytest.raises(InputError, match="lacks"):
        measure("win", data=WINS, model="model", item="question")
    board = measure("win", data=WINS, model="model", item="question", missing="drop").leaderboard()
    want = pd.read_csv(WINS).pivot(index="question", columns="model", values="win").dropna().mean()
    want = want.sort_values(ascending=False)
    assert (list(board.model), list(board.value)) == (list(want.index), approx(list(want)))


@pytest.fixture(scope="module")
def trec_eval():
    """By query and by heldout's name."""
    found = {}
    for name, query, value in map(str.split, (SEARCH / "out.test.aq").read_text().splitlines()):
        stem, _, cutoff = name.rpartition("_")
        if own := TREC_NAMES.get(name) or (stem in TREC_STEMS and f"{TREC_STEMS[stem]}@{cutoff}"):
            found.setdefault(query, {})[own] = float(value)
    assert [len(own) for own in found.values()] == [44] * 4
    return found


def test_trec_evals_means(trec_eval, cli):
    metrics = " ".join(f"--metric {name}" for name in trec_eval["all"])
    _, out, _ = cli(f"score {SEARCH / 'results.test'} --qrels {SEARCH / 'qrels.test'} {metrics} --format json")
    assert {row["metric"]: row["value"] for row in json.loads(out)["estimates"]} == approx(trec_eval["all"], abs=5.1e-5)


def test_trec_evals_values_for_each_query(trec_eval):
    qrels, run = (
        pd.read_csv(SEARCH / name, sep=r"\s+", names=columns.split())
        for name, columns in (("qrels.test", "q zero doc grade"), ("results.test", "q q0 doc rank s name"))
    )
    table = run.merge(qrels, how="outer").fillna({"grade": 0})
    result = score("grade", y_score="s", query="q", item="doc", by="q", data=table, metrics=list(trec_eval["all"]))
    for query, own in result.table("segment").groupby("segment"):
        assert dict(own.set_index("metric").value) == approx(trec_eval[str(query)], abs=5.1e-5)
