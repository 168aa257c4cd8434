"""Search metrics against their definitions, pytrec_eval and scikit-learn."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import ndcg_score

from heldout import InputError, score

RNG = np.random.default_rng(0)
GRADES = RNG.choice(4, (20, 12), p=[0.6, 0.2, 0.1, 0.1])
SCORES = (GRADES / 2 + RNG.normal(size=(20, 12))).round()
TABLE = pd.DataFrame({"q": np.arange(240) // 12, "doc": np.arange(240) % 12, "grade": GRADES.flat, "s": SCORES.flat})
NAMES = ["ndcg", "map", "mrr", "r_precision", "recall"]
NAMES += [f"{stem}@{k}" for stem in ("ndcg", "map", "mrr", "precision", "recall", "success") for k in (1, 3, 10)]


def by_definition(name, ranked, grades):
    """`ranked` has the grades of the documents that were found, in order, and `grades` those of all."""
    stem, _, k = name.partition("@")
    k, n_relevant = int(k or 99), sum(grade > 0 for grade in grades)
    ranks = [rank for rank, grade in enumerate(ranked[:k], 1) if grade > 0]
    if not ranks:
        return 0
    if stem == "ndcg":
        own, ideal = (
            sum(g / np.log2(at + 2) for at, g in enumerate(one[:k])) for one in (ranked, sorted(grades)[::-1])
        )
        return own / ideal
    return {
        "map": sum(hits / rank for hits, rank in enumerate(ranks, 1)) / n_relevant,
        "mrr": 1 / ranks[0],
        "r_precision": sum(rank <= n_relevant for rank in ranks) / n_relevant,
        "precision": len(ranks) / k,
        "recall": len(ranks) / n_relevant,
        "success": 1,
    }[stem]


def searched(table=TABLE, **options):
    return score("grade", y_score="s", query="q", data=table, **options)


@pytest.fixture(scope="module")
def tied():
    """Queries of one to five documents with many ties, some not found, and each order that their scores allow."""
    rng, query = np.random.default_rng(1), np.repeat(np.arange(25), np.arange(25) % 5 + 1)
    table = pd.DataFrame({"q": query, "grade": rng.choice([0, 0, 1, 2], 75), "s": rng.choice([0, 0, 1, 1, np.nan], 75)})
    orders = [
        (list(own.grade), [[g for _, g in sorted(order, key=lambda doc: -doc[0])] for order in permutations(found)])
        for _, own in table.groupby("q")
        for found in [own.dropna()[["s", "grade"]].to_numpy().tolist()]
    ]
    return searched(table.sample(frac=1, random_state=0)), orders


@pytest.mark.parametrize("name", NAMES)
def test_ties_give_the_mean_over_all_orders(name, tied):
    result, orders = tied
    want = [np.mean([by_definition(name, order, grades) for order in own]) for grades, own in orders]
    assert (result.estimate(name).value, result.n) == (approx(np.mean(want)), 25)


@pytest.mark.parametrize("k", [3, 10])
def test_ndcg_is_scikit_learns(k):
    weight = np.arange(20) + 1.0
    found = score(GRADES / 2, y_score=SCORES, task="search", sample_weight=weight).estimate(f"ndcg@{k}")
    assert found.value == approx(ndcg_score(GRADES / 2, SCORES, k=k, sample_weight=weight))


def test_with_ids_ties_are_ordered_as_in_trec_eval():
    # From pytrec_eval-terrier 0.5.11.
    want = {"ndcg@5": 0.700094, "map": 0.762527, "mrr": 0.975, "precision@5": 0.62, "r_precision": 0.63871}
    result = searched(TABLE.sample(frac=1, random_state=0), item="doc", metrics=list(want))
    assert dict(result.table().set_index("metric").value) == approx(want, abs=1e-6)


def test_queries_are_the_units():
    other = SCORES + np.random.default_rng(2).normal(size=SCORES.shape)
    a, b = ([ndcg_score([g], [s], k=10) for g, s in zip(GRADES, one, strict=True)] for one in (SCORES, other))
    result = score(TABLE.grade, y_score={"a": TABLE.s, "b": other.ravel()}, query=TABLE.q, intervals="published")
    found = result.estimate("ndcg@10", "a")
    assert (found.low, found.high) == approx(tuple(stats.ttest_1samp(a, 0).confidence_interval()))
    assert result.compare("a", "b").p_value == approx(stats.ttest_rel(a, b).pvalue)


def test_a_relevant_document_that_one_model_found_counts_for_all():
    rows = [("a", 1, "x", 1, 2), ("a", 1, "y", 1, 1), ("a", 2, "x", 1, 1), ("b", 1, "y", 1, 5), ("b", 1, "z", 0, 9)]
    result = searched(pd.DataFrame(rows, columns=["system", *TABLE]), model="system", item="doc")
    assert [result.estimate("map", name).value for name in "ab"] == approx([1, (1 / 2 / 2 + 0) / 2])
    assert any('"b" has no document for 1 query' in note for note in result.notes)


def test_a_query_with_nothing_relevant_scores_0_with_a_note():
    result = score([1, 0, 0, -1], y_score=[2, 1, 2, 1], query=list("aabb"))
    assert [result.estimate(name).value for name in ("ndcg", "map", "mrr", "recall@5")] == approx([0.5] * 4)
    assert any("1 query has no relevant document" in note for note in result.notes)


def test_infinite_scores_are_first_or_not_found():
    result = score([1, 0, 1], y_score=[np.inf, 1, -np.inf], query=[0, 0, 0])
    assert (result.estimate("mrr").value, result.estimate("recall@10").value) == (1, 0.5)


RELEVANT, IRRELEVANT = TABLE[TABLE.grade > 0][:1], TABLE[TABLE.grade == 0][:1]


def two_models(second):
    return pd.concat([TABLE.assign(system="a"), second.assign(system="b")])


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (TABLE.assign(grade=0), {}, "No document has a grade above 0"),
        (TABLE.assign(grade="good"), {}, "number"),
        (pd.concat([TABLE, RELEVANT]), {"item": "doc"}, "listed twice"),
        (pd.concat([TABLE, IRRELEVANT]), {"item": "doc"}, "listed twice"),
        (two_models(TABLE.assign(grade=TABLE.grade * 2)), {"model": "system", "item": "doc"}, "two grades"),
        (two_models(TABLE.assign(grade=0)), {"model": "system", "item": "doc"}, "two grades"),
        (two_models(TABLE), {"model": "system"}, "item="),
        (TABLE, {"threshold": 0.5}, "no threshold"),
        (TABLE, {"task": "regression"}, "groups="),
        (TABLE, {"by": "doc"}, "query .* more than one value"),
        (TABLE, {"metrics": "precision"}, "precision@10"),
        (TABLE, {"metrics": "r_precision@5"}, "no cutoff"),
        (TABLE, {"metrics": "ndcg@0"}, "ndcg@0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        searched(table, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y_pred": "s", "query": "q"}, "y_score"),
        ({"y_score": "s", "task": "search"}, "query="),
        ({"y_pred": "grade", "metrics": "ndcg@10"}, "query="),
    ],
)
def test_search_needs_scores_and_queries(options, cause):
    with pytest.raises(InputError, match=cause):
        score("grade", data=TABLE, **options)
