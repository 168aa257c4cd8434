"""Metrics that are usual for neural networks: top-k accuracy and the expected calibration error."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio, spread_to
from heldout.blocks import highest_columns, row_by_row
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.hints import Json, Label
from heldout.metrics.base import Metric
from heldout.metrics.mean_kind import MeanMetric, mean_of
from heldout.metrics.names import FAMILIES, register
from heldout.metrics.plain import value_of
from heldout.metrics.tallies.entries import Entries, SeveralTotals, Tallies

__all__ = ["ece", "top_k_accuracy"]

_USUAL_K, _USUAL_BINS, _MOST_BINS = 5, 15, 1000


def _true_places(scores: Array, truth: Array) -> Array:
    """How many classes come before the true one. Of equal scores the later class comes first, as in scikit-learn."""
    of_truth = scores[np.arange(len(truth)), truth][:, None]
    comes_before = scores > of_truth
    if np.count_nonzero(is_tied := scores == of_truth) > len(truth):
        comes_before |= is_tied & (np.arange(scores.shape[1]) > truth[:, None])
    return np.asarray(np.einsum("ij->i", comes_before, dtype=np.int32))


@dataclass(frozen=True)
class _InTop:
    k: int

    def __call__(self, entries: Entries) -> Array:
        return (
            entries.unweighted_memo(
                _true_places, lambda: row_by_row(_true_places, np.asarray(entries.scores), entries.truth)
            )
            < self.k
        )


@dataclass(frozen=True, kw_only=True)
class TopAccuracy(MeanMetric):
    def unmet_need(self, task: Task, output: Output) -> str | None:
        fewest = max(3, cast(_InTop, self.terms[0]).k + 1)
        lacks_classes = task.is_categorical and len(task.classes) < fewest
        return f"it needs {fewest} classes or more" if lacks_classes else super().unmet_need(task, output)

    def of_one_class(self) -> None:
        return None


@cache
def _top_accuracy(k: float) -> Metric:
    if k < 1 or k != int(k):
        raise InputError(f"k must be a whole number from 1, but it is {k:g}.")
    words: Json = {"title": f"top-{k:.0f} accuracy", "meaning": f"the truth is among its first {k:.0f} guesses"}
    return mean_of(_InTop(int(k)), f"top_{int(k)}_accuracy", is_binary=True, kind=TopAccuracy, needs="scores", **words)


def top_k_accuracy(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = _USUAL_K,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Share of the rows whose true class is among the k with the highest scores.

    Parameters
    ----------
    y_true : array-like
        The true labels, or a one-hot matrix.
    y_score : array-like
        A column of scores for each class.
    k : int, default 5
        How many guesses count. There must be more classes than that, and at least three.
    classes : sequence, optional
        The class of each column of scores, unless the columns are named after them.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value.

    Notes
    -----
    Of classes with equal scores the later one comes first, as in scikit-learn. Where a metric is named, write k into
    the name, as in "top_5_accuracy".

    References
    ----------
    .. [1] Russakovsky, O. and others (2015). ImageNet Large Scale Visual Recognition Challenge. International
       Journal of Computer Vision 115(3), 211-252.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.top_k_accuracy([0, 1, 2, 2], [[5, 2, 1], [3, 2, 1], [1, 3, 2], [3, 2, 1]], k=2)
    0.75
    """
    return value_of(_top_accuracy(k), y_true, y_score, classes=classes, sample_weight=sample_weight)


@dataclass(frozen=True)
class _BinTotals(SeveralTotals):
    """In each bin: the residuals, their squares, and the variances that calibrated probabilities would have."""

    n_bins: int

    def placed(self, entries: Entries) -> tuple[Array, Array, Array]:
        """Each entry's bin, its probability, and what happened less that."""

        def compute() -> tuple[Array, Array, Array]:
            chance, named = np.asarray(entries.scores), entries.task.positive
            if named is None:
                likeliest = highest_columns(chance)
                chance, happened = chance[np.arange(len(chance)), likeliest], entries.truth == likeliest
            else:
                happened = entries.truth == named
            chance = chance.astype(np.float64, copy=False)
            return row_by_row(self._bins, chance), chance, happened - chance

        return entries.unweighted_memo((self, "placed"), compute)

    def _bins(self, chance: Array) -> Array:
        """A bin holds its upper edge, which the product would put into the next."""
        bins = (chance * self.n_bins).astype(np.intp)
        bins -= (chance <= bins / self.n_bins) & (bins > 0)
        return bins

    def __call__(self, entries: Entries) -> Array:
        bins, chance, residual = self.placed(entries)
        terms = (residual, residual**2, chance * (1 - chance))
        return np.concatenate([entries.total_by(None, bins, self.n_bins, term) for term in terms], axis=-1)


@dataclass(frozen=True, kw_only=True)
class CalibrationError(Metric):
    """The sum over bins of the size of each one's part of the mean residual."""

    def by_bin(self, tallies: Tallies) -> tuple[Array, Array]:
        """By test set and bin: that part, and its variance for a single row."""
        means = ratio(tallies.term_total(self.terms[0]), tallies.total_weight[..., None])
        means = means.reshape(*means.shape[:-1], 3, -1)
        return means[..., 0, :], np.maximum(means[..., 1, :], means[..., 2, :])

    def values(self, tallies: Tallies) -> Array:
        return np.asarray(np.abs(self.by_bin(tallies)[0]).sum(axis=-1))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        bins, _, residual = cast(_BinTotals, self.terms[0]).placed(entries)
        signs = np.sign(self.by_bin(tallies)[0])[0 if entries.test_set is None else entries.test_set, bins]
        change = signs * residual - spread_to(entries.test_set, self.values(tallies))
        return ratio(change, spread_to(entries.test_set, tallies.total_weight))


@cache
def _calibration_error(n_bins: float) -> Metric:
    if not 1 <= n_bins <= _MOST_BINS or n_bins != int(n_bins):
        raise InputError(f"The number of bins must be a whole number from 1 to {_MOST_BINS:,}, but it is {n_bins:g}.")
    name, terms = f"ece_{int(n_bins)}", (_BinTotals(int(n_bins)),)
    facts: Json = {"needs": "probabilities", "best": "low", "bounds": (0, 1), "interval": "ece", "test": "debiased z"}
    bins = "" if n_bins == _USUAL_BINS else f" in {n_bins:,.0f} bins"
    facts |= {"title": f"calibration error{bins}", "meaning": "gap between confidence and being right"}
    return CalibrationError(name=name, key=name, terms=terms, is_built_in=True, **facts)


def ece(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    n_bins: int = _USUAL_BINS,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Expected calibration error: the mean gap between probability and share, over 15 equally wide bins.

    Parameters
    ----------
    y_true : array-like
        The true labels, or a one-hot matrix.
    y_score : array-like
        The positive class's probability, or a column for each class.
    n_bins : int, default 15
        The number of bins. Each holds its upper edge.
    pos_label : str or int, optional
        The class that a single column stands for, unless that is obvious, as of yes and no.
    classes : sequence, optional
        The class of each column, unless the columns are named after them.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value.

    Notes
    -----
    ECE = Σ (rows in the bin / n) × |share − mean probability|. For two classes the probability is the positive
    class's [1]_, and beyond two it is that of the likeliest class [2]_. Where a metric is named, "ece_10" has 10 bins.

    Chance alone opens a gap in each bin, so the value is too high in small samples. In an `Evaluation`, its interval
    reaches down by that bias.

    References
    ----------
    .. [1] Naeini, M. P., Cooper, G. F. and Hauskrecht, M. (2015). Obtaining well calibrated probabilities using
       Bayesian binning. Proceedings of the 29th AAAI Conference, 2901-2907.
    .. [2] Guo, C., Pleiss, G., Sun, Y. and Weinberger, K. Q. (2017). On calibration of modern neural networks.
       Proceedings of the 34th International Conference on Machine Learning, 1321-1330.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.ece([1, 0, 1, 0], [0.75, 0.75, 0.75, 0.75])
    0.25
    """
    return value_of(_calibration_error(n_bins), y_true, y_score, None, pos_label, classes, sample_weight)


FAMILIES["top_{}_accuracy"], FAMILIES["ece_{}"] = _top_accuracy, _calibration_error
vars(ece)["metric"] = register(_calibration_error(_USUAL_BINS), "ece")
vars(top_k_accuracy)["metric"] = _top_accuracy(_USUAL_K)
