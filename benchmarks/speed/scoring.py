"""Races on predictions that already exist."""

import numpy as np
import rapidstats
import scors

import heldout
from benchmarks.speed.race import Race


def predictions(rows, shape):
    rng = np.random.default_rng(shape.seed)
    truth = (rng.random(rows) < shape.prevalence).astype(np.int64)
    scores = 1 / (1 + np.exp(shape.separation / 2 - shape.separation * truth - rng.normal(size=rows)))
    return truth, scores, (scores >= 0.5).astype(np.int64)


def auc(rows, target, shape):
    truth, scores, _ = predictions(rows, shape)
    # The peers want other types for the truth. Converting to them is not counted.
    flags, small = truth.astype(bool), truth.astype(np.uint8)
    peers = {
        "rapidstats": lambda: rapidstats.metrics.roc_auc(flags, scores),
        "scors": lambda: scors.roc_auc(small, scores),
    }
    return Race(f"AUC, {rows:,} rows", target, lambda: heldout.metrics.roc_auc(truth, scores), peers)


def label_metric(name, attribute, rows, shape):
    truth, _, labels = predictions(rows, shape)
    function = getattr(heldout.metrics, name)
    peers = {"rapidstats": lambda: getattr(rapidstats.metrics.confusion_matrix(truth, labels), attribute)}
    return Race(f"{name}, {rows:,} rows", 8, lambda: function(truth, labels), peers)


def within_sampling_noise(ours, theirs):
    """An end from 1,000 resamples has a standard error of about 2% of the interval's width, and there are two."""
    np.testing.assert_allclose(ours, theirs, atol=0.12 * (theirs[1] - theirs[0]), rtol=0)


def bootstrap(metric, target, rows, shape):
    truth, scores, labels = predictions(rows, shape)

    def ours():
        result = heldout.score(truth, y_score=scores) if metric == "roc_auc" else heldout.score(truth, labels)
        estimate = result.estimate(metric, interval="bootstrap", n_resamples=1000)
        return estimate.low, estimate.high

    def peer(sampling):
        resampler = rapidstats.Bootstrap(1000, sampling_method=sampling, seed=shape.seed)
        found = (
            resampler.roc_auc(truth, scores) if metric == "roc_auc" else resampler.confusion_matrix(truth, labels).fbeta
        )
        return found[0], found[2]

    peers = {f"rapidstats, {kind}": lambda kind=kind: peer(kind) for kind in ("poisson", "multinomial")}
    return Race(f"1,000 bootstrap resamples of {metric}, {rows:,} rows", target, ours, peers, within_sampling_noise)


def races(shape):
    for rows, target in ((10_000_000, 5), (100_000, 2), (1000, 0.7)):
        yield auc(shape.rows(rows), target, shape)
    for name, attribute in (("f1", "fbeta"), ("mcc", "mcc")):
        yield label_metric(name, attribute, shape.rows(10_000_000), shape)
    yield bootstrap("roc_auc", 50, shape.rows(100_000), shape)
    yield bootstrap("f1", 100, shape.rows(100_000), shape)
