"""Search, several tags a row, and all pairs of many models. heldout's times include its intervals."""

import io
import json
import tempfile
from contextlib import redirect_stdout
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn import metrics as sk

import heldout
from benchmarks.speed.race import Race
from heldout.cli.main import main

SEARCH_NAMES = {
    "ndcg@10": "ndcg_cut_10",
    "map": "map",
    "mrr": "recip_rank",
    "precision@10": "P_10",
    "recall@100": "recall_100",
}


def races(shape):
    yield from search_races(shape, shape.rows(7000), shape.columns(1000))
    yield from search_races(shape, shape.rows(50), shape.columns(1000))
    yield from tag_races(shape, shape.rows(100_000), shape.columns(200))
    yield from tag_races(shape, shape.rows(1000), shape.columns(20))
    for is_graded in (False, True):
        yield pairs_race(shape, shape.columns(50), shape.rows(15_000), is_graded)


def values_of(result, names):
    return [result.estimate(name).value for name in names]


def search_races(shape, n_queries, n_documents):
    """Each library starts from its own form in memory: arrays here, and dicts for the peers."""

    @cache
    def arrays():
        rng = np.random.default_rng(shape.seed)
        grades = rng.integers(1, 4, (n_queries, n_documents)) * (
            rng.random((n_queries, n_documents)) < shape.prevalence / 30
        )
        grades[:, 0] = 1
        # trec_eval compares scores in single precision, so they are whole numbers.
        scores = (shape.separation * (grades > 0) + rng.normal(size=grades.shape)).argsort(axis=1).argsort(axis=1)
        return grades, 1.0 * scores, np.repeat(np.arange(n_queries), n_documents)

    @cache
    def dicts():
        (grades, scores, _), names = arrays(), [f"d{at}" for at in range(n_documents)]
        qrels = {f"q{at}": {names[one]: int(row[one]) for one in np.flatnonzero(row)} for at, row in enumerate(grades)}
        return qrels, {f"q{at}": dict(zip(names, row.tolist(), strict=True)) for at, row in enumerate(scores)}

    @cache
    def of_ranx():
        import ranx

        return ranx.Qrels(dicts()[0]), ranx.Run(dicts()[1])

    def ours():
        grades, scores, query = arrays()
        return values_of(heldout.score(grades.ravel(), y_score=scores.ravel(), query=query), SEARCH_NAMES)

    @cache
    def files():
        folder = tempfile.TemporaryDirectory()
        grades, scores, query = (values.ravel() for values in arrays())
        rows = pd.DataFrame({"query": query, "Q0": "Q0", "document": np.arange(len(query)), "grade": grades})
        rows[grades > 0].to_csv(f"{folder.name}/qrels", sep=" ", header=False, index=False)
        rows.assign(score=scores, name="run").to_csv(f"{folder.name}/run", sep=" ", header=False, index=False)
        return folder

    def ours_from_files():
        with redirect_stdout(io.StringIO()) as printed:
            main(["score", f"{files().name}/run", "--qrels", f"{files().name}/qrels", "--format", "json"])
        return [estimate["value"] for estimate in json.loads(printed.getvalue())["estimates"]]

    def by_trec_eval(given=dicts):
        import pytrec_eval

        qrels, run = given()
        found = pytrec_eval.RelevanceEvaluator(qrels, set(SEARCH_NAMES.values())).evaluate(run).values()
        return [np.mean([one[name] for one in found]) for name in SEARCH_NAMES.values()]

    def parsed():
        import pytrec_eval

        with open(f"{files().name}/qrels") as qrels, open(f"{files().name}/run") as run:
            return pytrec_eval.parse_qrel(qrels), pytrec_eval.parse_run(run)

    def by_ranx():
        import ranx

        return list(ranx.evaluate(*of_ranx(), list(SEARCH_NAMES)).values())

    peers = {"pytrec_eval": by_trec_eval, "ranx": by_ranx}
    yield Race(f"5 search metrics, {n_queries:,} queries × {n_documents:,} documents", ours, peers, prepare=of_ranx)
    from_files = {"pytrec_eval": lambda: by_trec_eval(parsed)}
    yield Race(f"The same search from TREC's files, {n_queries:,} queries", ours_from_files, from_files, prepare=files)


def tag_races(shape, n_rows, n_tags):
    @cache
    def data():
        rng = np.random.default_rng(shape.seed)
        truth = 1 * (rng.random((n_rows, n_tags)) < shape.prevalence / np.sqrt(1 + np.arange(n_tags)))
        scores = 1 / (1 + np.exp(2 - 2 * shape.separation * truth - rng.normal(size=truth.shape)))
        return truth, 1 * (scores >= 0.5), scores

    averages = ("micro", "macro", "samples")
    names = [f"{name}_{average}" for average in averages for name in ("precision", "recall", "f1")]

    def of_labels():
        return values_of(heldout.score(*data()[:2]), [*names, "accuracy", "hamming_loss"])

    def their_labels():
        pair = data()[:2]
        found = [
            sk.precision_recall_fscore_support(*pair, average=average, zero_division=0)[:3] for average in averages
        ]
        return [*np.ravel(found), sk.accuracy_score(*pair), sk.hamming_loss(*pair)]

    def of_scores():
        return values_of(heldout.score(data()[0], y_score=data()[2]), ["roc_auc", "average_precision"])

    def their_scores():
        return [metric(data()[0], data()[2]) for metric in (sk.roc_auc_score, sk.average_precision_score)]

    size = f"{n_rows:,} rows × {n_tags} tags"
    yield Race(f"11 multi-label metrics, {size}", of_labels, {"scikit-learn": their_labels}, prepare=data)
    yield Race(f"Multi-label AUC and AP, {size}", of_scores, {"scikit-learn": their_scores}, prepare=data)


def pairs_race(shape, n_models, n_items, is_graded):
    """Each peer uses its quickest method that gives an interval and a p-value. The differences must agree."""
    names = [f"m{at:02}" for at in range(n_models)]

    @cache
    def matrix():
        rng = np.random.default_rng(shape.seed)
        margins = np.linspace(0, 1, n_models)[:, None] + rng.normal(size=n_items) + rng.normal(size=(n_models, n_items))
        return 1 / (1 + np.exp(-margins)) if is_graded else 1.0 * (margins > 0)

    @cache
    def of_evalconfidence():
        import evalconfidence

        frames = (
            pd.DataFrame({"item_id": range(n_items), "model_id": name, "score": row})
            for name, row in zip(names, matrix(), strict=True)
        )
        return list(map(evalconfidence.from_dataframe, frames))

    def ours():
        return heldout.measure(dict(zip(names, matrix(), strict=True))).comparisons(all_pairs=True).value

    def by_evalstats():
        from evalstats.core.paired import all_pairwise

        method = "t_interval" if is_graded else "mj_floor"
        found = all_pairwise(matrix(), names, method=method, correction="holm", simultaneous_ci=False)
        return [found.get(*pair).point_diff for pair in combinations(names, 2)]

    def by_evalci():
        import evalci

        options = {"method": "bootstrap" if is_graded else "mcnemar", "n_resamples": 200}
        return [evalci.compare(a, b, paired=True, **options).delta for a, b in combinations(matrix(), 2)]

    def by_evalconfidence():
        import evalconfidence

        return [evalconfidence.compare(a, b).diff for a, b in combinations(of_evalconfidence(), 2)]

    peers = {"evalstats": by_evalstats, "evalci": by_evalci, "evalconfidence": by_evalconfidence}
    work = f"All pairs of {n_models} models × {n_items:,} {'graded' if is_graded else '0/1'} items"
    return Race(work, ours, peers, prepare=of_evalconfidence)
