"""Races on predictions that already exist: other forms of input, and results with their intervals and curves."""

from functools import cache, partial

import numpy as np
import pandas as pd
import polars as pl
import rapidstats
import scors
from scipy import stats
from sklearn import metrics as sk

import heldout
from benchmarks.speed.race import Race, close
from benchmarks.speed.samples import ManyClasses, Numbers, TwoClasses

ANIMALS = np.array(["cat", "dog", "guinea pig", "horse", "Norwegian forest cat"], object)
TEXT_FORMS = {
    "pandas": pd.Series,
    "pandas objects": partial(pd.Series, dtype=object),
    "pandas categories": lambda texts: pd.Series(texts, dtype="category"),
    "Polars": lambda texts: pl.Series(texts.tolist()),
    "NumPy": lambda texts: texts.astype(str),
}


def values_of(result):
    return result.table().value.to_numpy()


def text_labels(shape):
    sample = ManyClasses(shape.rows(1_000_000), shape, n_classes=len(ANIMALS))
    for name, form in TEXT_FORMS.items():
        pair = cache(lambda form=form: (form(ANIMALS[sample.truth]), form(ANIMALS[sample.predicted])))
        peers = {"(a == b).mean()": lambda pair=pair: (pair()[0] == pair()[1]).mean()}
        work = f"Accuracy of {sample.rows:,} text labels in {name}"
        yield Race(work, lambda pair=pair: heldout.metrics.accuracy(*pair()), peers)
    few = ManyClasses(shape.rows(100_000), shape, n_classes=len(ANIMALS))
    lists = cache(lambda: (ANIMALS[few.truth].tolist(), ANIMALS[few.predicted].tolist()))
    peers = {"scikit-learn": lambda: sk.f1_score(*lists(), average="macro")}
    yield Race(f"Macro F1 of {few.rows:,} text labels in lists", lambda: heldout.metrics.f1(*lists()), peers)


def in_series(shape):
    for rows in map(shape.rows, (200, 3_000_000)):
        sample = Numbers(rows, shape)
        pair = cache(lambda sample=sample: (pd.Series(sample.truth), pd.Series(sample.predicted)))
        peers = {"scikit-learn": lambda pair=pair: sk.mean_absolute_error(*pair())}
        yield Race(f"MAE of {rows:,} rows in pandas", lambda pair=pair: heldout.metrics.mae(*pair()), peers)


def wide_probabilities(shape):
    sample = ManyClasses(shape.rows(50_000), shape, n_classes=shape.columns(1000), precision=np.float32)

    def two():
        return [sk.accuracy_score(sample.truth, sample.scores.argmax(axis=1)), sk.log_loss(sample.truth, sample.scores)]

    def defaults():
        truth, scores, predicted = sample.truth, sample.scores, sample.scores.argmax(axis=1)
        return [
            sk.accuracy_score(truth, predicted),
            sk.balanced_accuracy_score(truth, predicted),
            *sk.precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)[:3],
            sk.matthews_corrcoef(truth, predicted),
            sk.roc_auc_score(truth, scores, multi_class="ovr"),
            sk.average_precision_score(truth, scores),
            sk.log_loss(truth, scores),
            sk.brier_score_loss(truth, scores),
        ]

    for name, metrics, theirs in (
        ("Accuracy and log loss", ["accuracy", "log_loss"], two),
        ("Default metrics", None, defaults),
    ):
        yield Race(
            f"{name} with intervals, {sample.rows:,} × {sample.n_classes:,} probabilities",
            lambda metrics=metrics: values_of(heldout.score(sample.truth, y_score=sample.scores, metrics=metrics)),
            {"scikit-learn": theirs},
            partial(np.testing.assert_allclose, rtol=1e-5),
        )


def curves(shape):
    sample = TwoClasses(shape.rows(3_000_000), shape)

    def ours(kind, *columns):
        curve = heldout.score(sample.truth, y_score=sample.scores).curve(kind)
        return [curve[name].to_numpy() for name in columns]

    def by_threshold():
        tn, fp, fn, tp, _ = sk.confusion_matrix_at_thresholds(sample.truth, sample.scores)
        precision, recall = tp / (tp + fp), tp / (tp + fn)
        return precision, recall, tn / (tn + fp), 2 * tp / (2 * tp + fp + fn)

    def precision_recall():
        return [rates[-2::-1] for rates in sk.precision_recall_curve(sample.truth, sample.scores)[:2]]

    def roc():
        return sk.roc_curve(sample.truth, sample.scores, drop_intermediate=False)[:2]

    for name, columns, theirs in (
        ("Threshold table", ("threshold", "precision", "recall", "specificity", "f1"), by_threshold),
        ("ROC curve with its band", ("roc", "fpr", "tpr"), roc),
        ("Precision-recall curve", ("pr", "precision", "recall"), precision_recall),
    ):
        yield Race(f"{name}, {sample.rows:,} rows", partial(ours, *columns), {"scikit-learn": theirs})


def auc_of_segments(shape):
    sample, n_segments = TwoClasses(shape.rows(1_000_000), shape), shape.rows(2000)
    segment = cache(lambda: sample.random(3).permutation(sample.rows) % n_segments)

    def ours():
        result = heldout.score(sample.truth, y_score=sample.scores, by=segment(), metrics="roc_auc")
        return result.table("segment").value.to_numpy()

    def theirs():
        segments = np.split(np.argsort(segment()), np.cumsum(np.bincount(segment()))[:-1])
        return [scors.roc_auc(sample.flags[rows].view(np.uint8), sample.scores[rows]) for rows in segments]

    def by_sklearn():
        frame = pd.DataFrame({"truth": sample.truth, "score": sample.scores}).groupby(segment())
        return frame.apply(lambda rows: sk.roc_auc_score(rows.truth, rows.score)).to_numpy()

    work = f"AUC with intervals in {n_segments:,} segments, {sample.rows:,} rows"
    return Race(work, ours, {"scors, without intervals": theirs, "pandas and scikit-learn": by_sklearn})


def auc_with_interval(rows, shape):
    sample = TwoClasses(shape.rows(rows), shape)

    def delong():
        """By ranks, as Sun and Xu (2014) compute it."""
        ranks, flags = stats.rankdata(sample.scores), sample.flags
        placements = [(ranks[own] - stats.rankdata(sample.scores[own])) / (~own).sum() for own in (flags, ~flags)]
        return placements[0].mean(), np.sqrt(sum(each.var(ddof=1) / len(each) for each in placements))

    def ours():
        return heldout.score(sample.truth, y_score=sample.scores).estimate("roc_auc").value

    work = f"AUC with its interval, {sample.rows:,} rows"
    return Race(work, ours, {"DeLong's in SciPy": delong}, lambda ours, theirs: close(ours, theirs[0]))


def within_sampling_noise(ours, theirs):
    """An end from 1,000 resamples has a standard error of about 2% of the interval's width, and there are two."""
    np.testing.assert_allclose(ours, theirs, atol=0.12 * (theirs[1] - theirs[0]), rtol=0)


def bootstrap_ends(result, metric):
    estimate = result.estimate(metric, interval="bootstrap", n_resamples=1000)
    return estimate.low, estimate.high


def bootstrap(metric, shape):
    sample = TwoClasses(shape.rows(100_000), shape)

    def ours():
        return bootstrap_ends(heldout.score(sample.truth, y_score=sample.scores), metric)

    def peer(sampling):
        resampler = rapidstats.Bootstrap(1000, sampling_method=sampling, seed=shape.seed)
        if metric == "roc_auc":
            return resampler.roc_auc(sample.truth, sample.scores)[::2]
        return resampler.confusion_matrix(sample.truth, sample.predicted).fbeta[::2]

    peers = {f"rapidstats, {kind}": partial(peer, kind) for kind in ("poisson", "multinomial")}
    return Race(f"1,000 bootstrap resamples of {metric}, {sample.rows:,} rows", ours, peers, within_sampling_noise)


def bootstrap_of_a_function(shape):
    sample = Numbers(shape.rows(20_000), shape)

    def median_error(y_true, y_pred):
        return np.median(np.abs(y_true - y_pred))

    def theirs():
        options = {"paired": True, "vectorized": False, "method": "percentile", "n_resamples": 1000, "rng": shape.seed}
        return stats.bootstrap((sample.truth, sample.predicted), median_error, **options).confidence_interval

    return Race(
        f"1,000 bootstrap resamples of a plain function, {sample.rows:,} rows",
        lambda: bootstrap_ends(heldout.score(sample.truth, sample.predicted), median_error),
        {"SciPy": theirs},
        within_sampling_noise,
    )


def races(shape):
    for family in (text_labels, in_series, wide_probabilities, curves):
        yield from family(shape)
    yield auc_of_segments(shape)
    yield from (auc_with_interval(rows, shape) for rows in (1000, 1_000_000))
    yield from (bootstrap(metric, shape) for metric in ("roc_auc", "f1"))
    yield bootstrap_of_a_function(shape)
