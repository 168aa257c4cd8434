"""Logits, rows with several tags, and documents ranked for queries."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special
from sklearn import metrics as sk

from benchmarks.coverage.cells import coverage, ends, false_winners, generator
from heldout import score

REPETITIONS = 1000


def _outcomes(design, results, truths):
    """`results` have two equally good models."""
    found = [
        {name: (ends(one.estimate(name, "a")), one.compare("a", "b", name).p_value) for name in truths}
        for one in results
    ]
    covered = [coverage(design, name, [one[name][0] for one in found], truth) for name, truth in truths.items()]
    return covered + [false_winners(design, name, [one[name][1] for one in found]) for name in truths]


def _logits(rng, n, n_classes, separation, sharpness):
    """They are calibrated at a sharpness of 1."""
    truth = rng.integers(n_classes, size=n)
    shared = np.sqrt(0.5) * rng.normal(size=(n, n_classes)) + separation * np.eye(n_classes)[truth]
    return truth, {
        name: sharpness * separation * (shared + np.sqrt(0.5) * rng.normal(size=shared.shape)) for name in "ab"
    }


def logits_design(n, n_classes, separation, sharpness, seed, repetitions=REPETITIONS):
    design = f"{n} rows, {n_classes} classes {separation} apart, sharpness {sharpness}"
    rng = generator(seed, design)
    truth, logits = _logits(rng, 1_000_000, n_classes, separation, sharpness)
    chances = special.softmax(logits["a"], axis=1)
    chance, happened = (
        (chances[:, 1], truth) if n_classes == 2 else (chances.max(axis=1), chances.argmax(axis=1) == truth)
    )
    gaps = np.bincount((15 * chance).astype(int).clip(max=14), happened - chance)
    truths = {"ece": 0 if sharpness == 1 else np.abs(gaps).sum() / len(truth)}
    if n_classes > 5:
        truths["top_5_accuracy"] = sk.top_k_accuracy_score(truth, chances, k=5)
    draws = (_logits(rng, n, n_classes, separation, sharpness) for _ in range(repetitions))
    return _outcomes(design, (score(truth, y_score=logits, logits=True) for truth, logits in draws), truths)


def _tagged(rng, n, shares, separation):
    """A row's topic makes its tags go together, and its difficulty makes its mistakes do so."""
    truth = rng.normal(size=(n, 1)) / 2 + np.sqrt(0.75) * rng.normal(size=(n, len(shares))) < special.ndtri(shares)
    signal = separation * (truth - 0.5) * rng.gamma(8, 1 / 8, (n, 1))
    noise = rng.normal(size=(2, *truth.shape))
    return truth, dict(zip("ab", special.expit(separation * (signal + noise) + special.logit(shares)), strict=True))


def tags_design(n, n_tags, commonest, separation, seed, repetitions=REPETITIONS):
    design = f"{n} rows, {n_tags} tags of share {commonest}/√rank, {separation} apart"
    rng, shares = generator(seed, design), commonest / np.sqrt(1 + np.arange(n_tags))
    truth, scores = _tagged(rng, 200_000, shares, separation)
    given = scores["a"] >= 0.5
    averages = ("micro", "macro", "samples")
    truths = {f"f1_{average}": sk.f1_score(truth, given, average=average, zero_division=0) for average in averages}
    truths |= {"hamming_loss": sk.hamming_loss(truth, given), "accuracy": sk.accuracy_score(truth, given)}
    truths["precision_macro"] = sk.precision_score(truth, given, average="macro")
    truths["recall_micro"] = sk.recall_score(truth, given, average="micro")
    truths["roc_auc"] = sk.roc_auc_score(truth, scores["a"])
    truths["average_precision"] = sk.average_precision_score(truth, scores["a"])
    truths["average_precision_micro"] = sk.average_precision_score(truth, scores["a"], average="micro")
    draws = (_tagged(rng, n, shares, separation) for _ in range(repetitions))
    return _outcomes(design, (score(truth, y_score=scores, task="multilabel") for truth, scores in draws), truths)


def _ranked(rng, n, mean_relevant, skill):
    grades = (np.arange(40) <= rng.poisson(mean_relevant - 1, (n, 1))) * rng.integers(1, 3, (n, 40))
    signal = (grades > 0) * rng.gamma(4, skill / 4, (n, 1))
    return grades, {name: signal + rng.normal(size=grades.shape) for name in "ab"}


def search_design(n, mean_relevant, skill, seed, repetitions=REPETITIONS):
    design = f"{n} queries with {mean_relevant} relevant documents, skill {skill}"
    rng = generator(seed, design)
    grades, scores = _ranked(rng, 200_000, mean_relevant, skill)
    hits = np.take_along_axis(grades, (-scores["a"]).argsort(axis=1), axis=1) > 0
    truths = {
        "ndcg@10": sk.ndcg_score(grades, scores["a"], k=10, ignore_ties=True),
        "map": ((hits * hits.cumsum(axis=1) / np.arange(1, 41)).sum(axis=1) / hits.sum(axis=1)).mean(),
        "mrr": (1 / (1 + hits.argmax(axis=1))).mean(),
        "precision@10": hits[:, :10].mean(),
        "recall@10": (hits[:, :10].sum(axis=1) / hits.sum(axis=1)).mean(),
    }
    draws = (_ranked(rng, n, mean_relevant, skill) for _ in range(repetitions))
    return _outcomes(design, (score(grades, y_score=scores, task="search") for grades, scores in draws), truths)


NETWORKS = [
    partial(logits_design, n, *classes, sharpness)
    for n, classes, sharpness in product((100, 2000), ((2, 1.5), (10, 2), (10, 4)), (1, 1.2, 2.5))
]
TAGS = [
    partial(tags_design, *design)
    for design in ((50, 5, 0.5, 2), (100, 12, 0.3, 3), (400, 6, 0.3, 4.5), (300, 25, 0.08, 2.5))
]
SEARCH = [partial(search_design, *design) for design in product((15, 50, 200), (1, 6), (1, 4))]
