"""Builds Predictions from a confusion matrix."""

from typing import TYPE_CHECKING

import numpy as np

from heldout.arrays import Array, code_type
from heldout.data import labels
from heldout.data.columns import is_pandas
from heldout.data.labels import Labels
from heldout.data.output import Output
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import Resampling
from heldout.data.sample import Sample
from heldout.data.task import TASKS
from heldout.data.tensors import without_tensors
from heldout.errors import InputError
from heldout.hints import Label
from heldout.words import listing, name_words, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS = 1_000_000_000


def matrix_predictions(matrix: object, classes: Labels | None, pos_label: Label | None) -> Predictions:
    """One entry for each count in a matrix whose rows are the truth, unless its axes are named otherwise."""
    notes: list[str] = []
    is_ordered = classes is not None  # a frame's own labels are mostly just sorted
    if is_pandas(matrix) and matrix.ndim == 2:
        frame = _with_truth_in_rows(_with_plain_labels(matrix), notes)
        matrix, classes = _by_labels(_without_margins(frame, classes, notes), classes)
    counts = _as_counts(matrix)
    are_all_named = classes is not None and (len(classes),) == counts.shape[:1]
    may_have_margins = not are_all_named and counts.ndim == 2 and min(counts.shape) > 2
    if may_have_margins and _is_total(counts, -1) and _is_total(counts.T, -1):
        raise InputError(
            "The last row and column are the sums of the others. If they are totals, "
            "leave them out. If they are a class, name all the classes with classes=."
        )
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1] or len(counts) < 2:
        raise InputError(f"A confusion matrix must be square and at least 2 by 2, but its shape is {counts.shape}.")
    if not (np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))).all():
        raise InputError("A confusion matrix must hold counts: whole numbers, 0 or more. Shares give no interval.")
    if not 0 < counts.sum() <= MOST_ROWS:
        raise InputError(f"The matrix counts {counts.sum():,.0f} rows. It must count from 1 to {MOST_ROWS:,}.")
    names = labels.declared_classes(range(len(counts)) if classes is None else classes)
    if len(names) != len(counts):
        raise InputError(f"The matrix has {len(counts)} rows, but classes names {len(names)}.")
    cells = np.nonzero(counts)
    sizes = counts[cells].astype(np.intp)
    truth, predicted = (np.repeat(side.astype(code_type(len(names))), sizes) for side in cells)
    positive = labels.stated_positive(names, pos_label)
    if positive is None and len(names) == 2:
        positive = labels.rarer_class(truth)
    order = names if is_ordered and len(names) > 2 else ()
    sample = Sample(TASKS["binary" if len(names) == 2 else "multiclass"](names, positive, order=order), truth)
    return Predictions(sample, Resampling(), {"model": Output(predicted)}, Provenance(tuple(notes)))


def _as_counts(matrix: object) -> Array:
    try:
        return np.asarray(without_tensors(matrix), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("A confusion matrix must be a square table of counts.") from error


def _leaning(name: object) -> int:
    """1 for a name of the truth, and -1 for one of predictions."""
    words = set(name_words(str(name or "")))
    return -1 if words & labels.PREDICTION_WORDS else int(bool(words & labels.TRUTH_WORDS))


def _with_plain_labels(frame: "DataFrame") -> "DataFrame":
    """Labels such as "Actual yes" name their axis too, and a header that was read from a file holds numbers as text."""
    for axis in ("index", "columns"):
        words = [str(label).partition(" ") for label in getattr(frame, axis)]
        starts, rests = {start for start, _, _ in words}, [rest for _, _, rest in words]
        if len(starts) == 1 and all(rests) and _leaning(start := starts.pop()):
            frame = frame.set_axis(rests, axis=axis).rename_axis(**{axis: start})
    as_rows = {str(label): label for label in frame.index}
    return frame.rename(columns=lambda label: as_rows.get(str(label), label))


def _with_truth_in_rows(frame: "DataFrame", notes: list[str]) -> "DataFrame":
    axes = [frame.index.name, frame.columns.name]
    rows, columns = map(_leaning, axes)
    if rows == columns != 0:
        raise InputError(
            f"The matrix's axes are named {listing(axes)}, so it is unclear which "
            'holds the truth. Name them "truth" and "prediction".'
        )
    if rows < columns:
        notes.append("By the names of its axes, the matrix has the truth in its columns.")
        return frame.T
    if frame.index.name and rows == columns == 0:
        notes.append(f"The rows, {quoted(frame.index.name)}, were taken for the truth.")
    return frame


def _is_total(counts: Array, row: int) -> bool:
    return bool(counts[row].any() and np.array_equal(2 * counts[row], counts.sum(axis=0)))


def _without_margins(frame: "DataFrame", classes: Labels | None, notes: list[str]) -> "DataFrame":
    """Totals are known by their arithmetic, as each language and tool has its own word for them."""
    counts, margins = _as_counts(frame), set()
    rows, columns = frame.index.tolist(), frame.columns.tolist()
    if counts.size and max(counts.shape) > 2:
        total_rows = {rows[at] for at in (0, -1) if _is_total(counts, at)}
        total_columns = {columns[at] for at in (0, -1) if _is_total(counts.T, at)}
        margins = total_rows & total_columns
        if min(counts.shape) >= 2:  # a total of only the rows, or of only the columns
            margins |= (total_rows - set(columns)) | (total_columns - set(rows))
    margins -= set(() if classes is None else classes)
    if margins:
        notes.append(f"Left out {listing(sorted(margins, key=str))}, which holds the totals of the other classes.")
    return frame.drop(index=list(margins), columns=list(margins), errors="ignore")


def _by_labels(frame: "DataFrame", classes: Labels | None) -> tuple[Array, Labels | None]:
    """A labelled table, such as a crosstab, which has no column for a class that was never predicted."""
    rows, columns = frame.index.tolist(), frame.columns.tolist()
    if not (set(columns) <= set(rows) or set(rows) <= set(columns)):
        raise InputError(f"The rows ({listing(rows)}) and columns ({listing(columns)}) must name the same classes.")
    labelled = list(dict.fromkeys(rows + columns))
    order = list(classes) if classes is not None and set(labelled) <= set(classes) else labelled
    square = np.zeros((len(order), len(order)), dtype=object)
    cells = np.ix_(list(map(order.index, rows)), list(map(order.index, columns)))
    square[cells] = frame.to_numpy()
    return square, order if classes is None else classes
