"""Builds Predictions from a confusion matrix."""

from typing import Any

import numpy as np

from heldout.data import labels
from heldout.data.columns import is_pandas
from heldout.data.predictions import Layout, Output, Predictions
from heldout.data.sample import Sample, Target
from heldout.errors import InputError
from heldout.words import listing

MOST_ROWS = 1_000_000_000


def matrix_predictions(matrix: Any, classes: Any, pos_label: Any) -> Predictions:
    """One entry for each count in a matrix whose rows are the truth."""
    if is_pandas(matrix) and matrix.ndim == 2:
        matrix, classes = _by_labels(matrix, classes)
    try:
        counts = np.asarray(matrix, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("A confusion matrix must be a square table of counts.") from error
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1] or len(counts) < 2:
        raise InputError(f"A confusion matrix must be square and at least 2 by 2, but its shape is {counts.shape}.")
    if not (np.isfinite(counts).all() and (counts >= 0).all() and (counts == np.floor(counts)).all()):
        raise InputError("A confusion matrix must hold counts: whole numbers, 0 or more. Shares give no interval.")
    if not 0 < counts.sum() <= MOST_ROWS:
        raise InputError(f"The matrix counts {counts.sum():,.0f} rows. It must count from 1 to {MOST_ROWS:,}.")
    names = labels.declared_classes(range(len(counts)) if classes is None else classes)
    if len(names) != len(counts):
        raise InputError(f"The matrix has {len(counts)} rows, but classes names {len(names)}.")
    cells = np.nonzero(counts)
    narrow = np.int8 if len(names) < 128 else np.int32
    truth, predicted = (np.repeat(side.astype(narrow), counts[cells].astype(np.intp)) for side in cells)
    positive = labels.stated_positive(names, pos_label)
    if positive is None and len(names) == 2:
        positive = labels.rarer_class(truth)
    return Predictions(Sample(Target(truth, names, positive)), Layout(), {"model": Output(predicted)})


def _by_labels(frame: Any, classes: Any) -> tuple[Any, Any]:
    """A labelled table, such as a crosstab, which has no column for a class that was never predicted."""
    rows, columns = frame.index.tolist(), frame.columns.tolist()
    if not (set(columns) <= set(rows) or set(rows) <= set(columns)) or {"All", "Total"} & set(rows) & set(columns):
        raise InputError(
            f"The rows ({listing(rows)}) and columns ({listing(columns)}) must name the same classes, and no totals."
        )
    labelled = list(dict.fromkeys(rows + columns))
    order = list(classes) if classes is not None and set(labelled) <= set(classes) else labelled
    square = np.zeros((len(order), len(order)), dtype=object)
    square[np.ix_([order.index(row) for row in rows], [order.index(column) for column in columns])] = frame.to_numpy()
    return square, order if classes is None else classes
