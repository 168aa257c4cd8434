"""Says what kind of scores a model gave, puts them on one scale, and turns them into labels."""

from collections.abc import Iterable
from functools import partial
from numbers import Real
from typing import Literal

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.blocks import extent, highest_columns, row_by_row
from heldout.data.output import Output
from heldout.errors import InputError
from heldout.words import quoted

ScoreKind = Literal["probabilities", "rankings", "logits", "confidences", "stated logits"]
"""What a model's scores are.

probabilities  of each class, or of the positive one
rankings       higher is likelier, and each column stands for itself
logits         a column for each class, of which only the differences within a row matter
confidences    the probability of whichever of two classes was predicted
stated logits  the user says that a softmax, or of one column a sigmoid, gives probabilities
"""
_ROUNDING_PER_CLASS = 0.005


def matrix_kind(matrix: Array) -> ScoreKind:
    """Of scores with a column for each class.

    Percentages and counts of votes are rankings: they have no offset, and are not on the scale of logits.
    """
    least, most = extent(matrix)
    # Probabilities in double precision may have been computed in single.
    in_range = _lie_from_0_to_1(least, most, min(matrix.dtype, np.dtype(np.float32)))
    if least < 0 and not in_range:  # which spares most logits a pass for the totals
        return "logits"
    tolerance = min(0.1, _ROUNDING_PER_CLASS * matrix.shape[1])
    totals = row_by_row(partial(np.einsum, "ij->i"), matrix)
    if in_range and np.abs(totals - 1).max() <= tolerance:
        return "probabilities"
    if _lie_from_0_to_1(least, most, matrix.dtype):
        return "rankings"
    if least < 0:
        return "logits"
    are_percentages = np.abs(totals / 100 - 1).max() <= tolerance
    return "rankings" if are_percentages or totals.min() == totals.max() else "logits"


def column_kind(scores: Array, is_called_positive: Array | None = None) -> ScoreKind:
    """Of one column of scores for two classes. Confidences can be told only from the predicted labels."""
    if not _lie_from_0_to_1(*extent(scores), scores.dtype):
        return "rankings"
    return "confidences" if _are_confidences(scores, is_called_positive) else "probabilities"


def are_percent_confidences(scores: Array, is_called_positive: Array | None) -> bool:
    are_percentages = is_called_positive is not None and scores.min() >= 10 and scores.max() <= 100
    return bool(are_percentages) and _are_confidences(scores / 100, is_called_positive)


def _are_confidences(scores: Array, is_called_positive: Array | None) -> bool:
    """No threshold on the scores gives the labels, but one does once the negative rows' scores are turned round."""
    if is_called_positive is None:
        return False
    is_called_negative = ~is_called_positive
    if not is_called_positive.any():
        return bool(scores.min() >= 0.5 and scores.max() > 0.5)
    lowest_positive = scores.min(where=is_called_positive, initial=1)
    highest_negative = scores.max(where=is_called_negative, initial=0)
    if highest_negative <= lowest_positive:
        return False
    lowest_negative = scores.min(where=is_called_negative, initial=1)
    return bool(1 - lowest_negative <= lowest_positive + _ROUNDING_PER_CLASS)


def _lie_from_0_to_1(least: float, most: float, precision: np.dtype[np.floating]) -> bool:
    return bool(max(-least, most - 1) <= 4 * np.finfo(precision).eps)


def on_one_scale(scores: Array, kind: ScoreKind, is_called_positive: Array | None) -> Array:
    """Scores that compare between rows: probabilities of a fixed class, rankings, or log-odds."""
    if kind == "logits":
        return row_by_row(_log_odds, scores)
    if kind == "rankings":
        return scores
    least, most = extent(scores)
    if least < 0 or most > 1:  # by rounding
        scores = scores.clip(0, 1)
    if kind == "confidences":
        assert is_called_positive is not None
        return np.where(is_called_positive, scores, 1 - scores)
    return scores


def _log_odds(logits: Array) -> Array:
    """Of each class against the rest. They order rows as the softmax does, but never round to a tie at 1."""
    others = np.nan_to_num(logits.astype(np.float64), posinf=1e300, neginf=-1e300)
    top = np.arange(len(others)), others.argmax(axis=1)
    others -= others[top][:, None]
    is_top = others == 0
    others[top] = -np.inf
    rest = special.logsumexp(others, axis=1)
    log_odds = others - np.log1p(np.exp(rest)[:, None] - np.exp(others))
    return np.asarray(np.where(is_top, -rest[:, None], log_odds))


def require_threshold(threshold: object) -> None:
    if isinstance(rule := getattr(threshold, "key", threshold), str):
        raise InputError(
            f"threshold must be a number here, not {quoted(rule)}: a rule fitted to the rows being scored would "
            'flatter them. evaluate() fits rules on training rows, and curve("threshold") shows every choice.'
        )
    if threshold is not None and (not isinstance(threshold, Real) or np.isnan(float(threshold))):
        raise InputError(f"threshold must be a number, but it is {threshold!r}.")


def require_use_for_threshold(threshold: object, *, has_scores_alone: bool) -> None:
    if threshold is not None and not has_scores_alone:
        raise InputError("A threshold turns scores into labels. Pass y_score (--score) without y_pred (--pred).")


def require_fitting_threshold(threshold: float | str | None, outputs: Iterable[Output]) -> None:
    if threshold is None or isinstance(threshold, str):
        return
    if 2 < threshold <= 100 and any(output.are_probabilities for output in outputs):
        raise InputError(
            f"The threshold is {threshold:g}, but the scores are probabilities, so no row "
            f"would be positive. For {threshold:g}%, pass {threshold / 100:g}."
        )


def labels_from_scores(
    scores: Array, kind: ScoreKind, n_classes: int, positive: int | None, threshold: float | None
) -> Array | None:
    """The likeliest class, or the positive one wherever `score >= threshold`. One column of rankings gives none."""
    require_threshold(threshold)
    if positive is None:
        if threshold is not None:
            raise InputError(f"A threshold needs two classes, but there are {n_classes}.")
        return highest_columns(scores)
    of_positive = scores if scores.ndim == 1 else scores[:, positive]
    if threshold is not None or kind == "probabilities":
        called_positive = of_positive >= (0.5 if threshold is None else float(threshold))
    elif scores.ndim == 2:
        called_positive = of_positive >= scores[:, 1 - positive]
    else:
        return None
    return (called_positive if positive else ~called_positive).view(np.int8)
