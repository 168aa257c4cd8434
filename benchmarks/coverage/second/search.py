"""Documents ranked for queries. The truth is the mean over a large sample of queries, with trec_eval's definitions."""

from functools import cache, partial

import numpy as np

import heldout
from benchmarks.coverage.second.contests import alike, designs, named

LARGE = 150_000
ALL = ("ndcg@10", "map", "mrr", "precision@10", "recall@10")


def _scores(grades, skills, rng):
    """Some queries are easier than others, and not quite the same ones for every system."""
    ease = np.exp(0.45 * alike(skills, (len(grades), 1), 0.7, rng))
    return np.array(skills)[:, None, None] * ease * np.sqrt(grades) + alike(skills, grades.shape, 0.55, rng)


def pooled(n, skills, rng):
    """Pools of 50 documents with grades from 0 to 3, as at TREC. Topics differ much in how many are relevant."""
    is_relevant = rng.random((n, 50)) < rng.beta(1.6, 7, (n, 1))
    grades = is_relevant * rng.choice([1, 2, 3], (n, 50), p=[0.55, 0.3, 0.15])
    return grades, _scores(grades, skills, rng)


def passages(n, skills, rng):
    """Questions with one relevant passage of 30, or seldom more. A system returns its best 20, and may miss it."""
    grades = (np.arange(30) <= rng.poisson(0.12, (n, 1))).astype(int)
    scores = _scores(grades, skills, rng)
    return grades, np.where(scores >= np.sort(scores)[:, :, [-20]], scores, np.nan)


def products(n, skills, rng):
    """Pages of 24 products, of which a few are clicked and fewer bought. Many a search has neither."""
    is_clicked = rng.random((n, 24)) < rng.beta(1, 11, (n, 1))
    grades = is_clicked * (1 + rng.binomial(1, 0.2, (n, 24)))
    return grades, _scores(grades, skills, rng)


def ranked(population, n, skills, rng):
    """A row for each query and document."""
    grades, scores = population(n, skills, rng)
    query = np.repeat(np.arange(n), grades.shape[1])
    return {"y_true": grades.ravel(), "y_score": named(scores.reshape(len(skills), -1)), "query": query}


def means(grades, scores):
    """Gains are the grades, a document with no score is not found, and a query with nothing relevant scores 0."""
    found = np.take_along_axis(np.where(np.isnan(scores), 0, grades), np.argsort(-scores), axis=1)
    hits, rank, relevant = found > 0, np.arange(1, grades.shape[1] + 1), (grades > 0).sum(axis=1).clip(min=1)
    discounts = (rank <= 10) / np.log2(1 + rank)
    by_query = {
        "ndcg@10": found @ discounts / (np.sort(grades)[:, ::-1] @ discounts).clip(min=1),
        "map": (hits * hits.cumsum(axis=1) / rank).sum(axis=1) / relevant,
        "mrr": (hits / rank).max(axis=1),
        "precision@10": hits[:, :10].mean(axis=1),
        "recall@10": hits[:, :10].sum(axis=1) / relevant,
    }
    return {metric: values.mean() for metric, values in by_query.items()}


@cache
def truth(population, metrics, skill):
    grades, (scores,) = population(LARGE, [skill], np.random.default_rng(0))
    true = means(grades, scores)
    return {metric: true[metric] for metric in metrics}


DESIGNS = designs(
    heldout.score,
    [
        (name, partial(ranked, population, n), partial(truth, population, metrics), skills)
        for name, population, n, metrics, skills in [
            ("15 pooled topics", pooled, 15, ALL, [1.2]),
            ("50 pooled topics, equal systems", pooled, 50, ALL, [1.4, 1.4]),
            ("200 questions with few relevant passages", passages, 200, ALL, [1.6]),
            ("30 easy questions, equal systems", passages, 30, ("ndcg@10", "mrr", "recall@10"), [3, 3]),
            ("120 product searches, unequal systems", products, 120, ("ndcg@10", "map", "precision@10"), [1, 0.8]),
        ]
    ],
)
