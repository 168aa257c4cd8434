"""The metrics of rows with several tags each, by name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.hints import Json, Label
from heldout.metrics.base import Metric
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.mean_kind import mean_of
from heldout.metrics.names import ALIASES, named_metric
from heldout.metrics.plain import value_of
from heldout.metrics.tag_kind import (
    LABELS,
    SCORES,
    OfRow,
    PooledRanking,
    RowAverage,
    TagAverage,
    TagRanking,
    row_margins,
)
from heldout.metrics.tallies.entries import Entries
from heldout.words import listing

__all__ = ["hamming_loss"]

_OF_A_TAG = re.compile(r"precision|recall|f[\d.]+|roc_auc|average_precision")
_AVERAGES = ("micro", "macro", "weighted", "samples")


def _wrong_tags(entries: Entries) -> Array:
    c = row_margins(entries)
    return np.asarray((c.fp + c.fn) / c.n)


def _all_right(entries: Entries) -> Array:
    return np.asarray(_wrong_tags(entries) == 0)


def _all_swapped(entries: Entries) -> Array:
    """The loss of a row whose tags are all taken for others."""
    c = row_margins(entries)
    return np.asarray(((2 * c.actual + 1) / c.n).clip(max=1))


_HAMMING_LOSS = mean_of(
    _wrong_tags,
    "hamming_loss",
    reach=_all_swapped,
    needs=LABELS,
    best="low",
    title="Hamming loss",
    meaning="share of tags that are decided wrongly",
)
_OF_WHOLE_ROWS = {
    "accuracy": mean_of(
        _all_right, "accuracy", is_binary=True, needs=LABELS, meaning="share of rows with every tag right"
    ),
    "hamming_loss": _HAMMING_LOSS,
}


def tag_metric(name: str) -> Metric | None:
    """Such as "f1_micro". Without an average it is the macro one."""
    if name in _OF_WHOLE_ROWS:
        return _OF_WHOLE_ROWS[name]
    stem, _, suffix = name.rpartition("_")
    stem, average = (stem, suffix) if suffix in _AVERAGES else (name, "macro")
    if not _OF_A_TAG.fullmatch(ALIASES.get(stem, stem)):
        return None
    of_tag = named_metric(stem)
    facts: Json = {"name": name, "key": name, "average": average, "of_tag": of_tag, "undefined": of_tag.undefined}
    words: Json = {"title": f"{average} {of_tag.in_words}".replace("samples", "per-row"), "meaning": of_tag.meaning}
    facts |= words
    if isinstance(of_tag, LabelMetric):
        if average == "samples":
            return mean_of(OfRow(of_tag), name, kind=RowAverage, needs=LABELS, **words)
        return TagAverage(takes_label=stem == name, **facts)
    if average == "samples":
        raise InputError(f'{stem} has no "samples" average. It takes {listing(_AVERAGES[:-1])}.')
    facts |= {"needs": SCORES, "test": "z", "is_built_in": False}
    if average == "micro":
        return PooledRanking(best="high", bounds=(0, 1), interval=of_tag.interval, **facts)
    inherited = {field.name: getattr(of_tag, field.name) for field in fields(of_tag)}
    return TagRanking(takes_label=stem == name, **(inherited | facts))


def hamming_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Share of all pairs of a row and a tag that were decided wrongly.

    Parameters
    ----------
    y_true : array-like
        A matrix of 0 and 1 with a column for each tag, or a list of tags for each row.
    y_pred : array-like
        The predicted tags, in either form.
    classes : sequence, optional
        All the tags, if some may not occur.
    sample_weight : array-like, optional
        How much each row counts.

    Returns
    -------
    float
        The value.

    Notes
    -----
    Hamming loss = (FP + FN) / (rows × tags). Lower is better. With many rare tags, predicting none scores well.

    References
    ----------
    .. [1] Schapire, R. E. and Singer, Y. (2000). BoosTexter: a boosting-based system for text categorization.
       Machine Learning 39, 135-168.

    Examples
    --------
    >>> from heldout import metrics
    >>> metrics.hamming_loss([["cat", "dog"], ["dog"]], [["cat"], ["dog"]])
    0.25
    """
    return value_of(_HAMMING_LOSS, y_true, y_pred, classes=classes, sample_weight=sample_weight)


vars(hamming_loss)["metric"] = _HAMMING_LOSS
