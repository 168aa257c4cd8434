"""Arguments with a value for each token of a sequence, or each document of a query, laid out as rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from heldout.arrays import Array, as_flags
from heldout.data.columns import to_column
from heldout.data.frames import is_frame
from heldout.data.given import ScoreRequest
from heldout.data.task import Task
from heldout.data.tensors import without_tensors
from heldout.errors import InputError
from heldout.hints import Json
from heldout.words import counted, printable

_PER_SEQUENCE = ("sample_weight", "groups", "by", "time", "folds", "model", "run")


def has_tokens(request: ScoreRequest) -> bool:
    """Whether the truth has several labels a row that are no tags, by padding, its axes, or labels that recur."""
    truth = _shape(request.y_true)
    is_column = truth[1:] == (1,) and not (isinstance(request.y_true, list) and max(map(np.size, request.y_true)) > 1)
    if len(truth) < 2 or is_column:
        return False
    scores = request.y_score.values() if isinstance(request.y_score, Mapping) else [request.y_score]
    if request.labelling.ignore is not None or len(truth) > 2 or any(len(_shape(one)) == 3 for one in scores):
        return True
    predicted = next(iter(request.y_pred.values()), None) if isinstance(request.y_pred, Mapping) else request.y_pred
    are_classes = request.is_task_stated and (request.task or Task).is_categorical
    if not has_sequences(predicted) or not (are_classes or isinstance(request.y_true, list | tuple)):
        return False
    rows, others = _sequences(request.y_true, "y_true"), _sequences(predicted, "y_pred")
    if [row.shape for row in rows] != [row.shape for row in others] or rows[0].dtype.kind not in "iuU":
        return False
    labels = np.concatenate([row.ravel() for row in rows])
    is_matrix = len({row.shape for row in rows}) == 1 and labels.dtype.kind != "U" and as_flags(labels) is not None
    return not is_matrix and (are_classes or any(len(np.unique(row)) < row.size for row in rows))


def has_sequences(values: object) -> bool:
    return len(_shape(values)) > 1


def _shape(values: object) -> tuple[int, ...]:
    """Of lists, by their first items."""
    if isinstance(values, list | tuple):
        return (len(values), *(_shape(values[0]) if values else ()))
    return () if is_frame(values) else tuple(getattr(values, "shape", ()))


def as_rows(request: ScoreRequest) -> tuple[ScoreRequest, Array]:
    """With a row for each token, and the position of each row's sequence. Sequences may differ in length."""
    if request.rows.item is not None or request.rows.count is not None:
        raise InputError("item= and count= need one label a row. Flatten the sequences first.")
    shapes = [one.shape for one in _sequences(request.y_true, "y_true")]
    sequence = np.repeat(np.arange(len(shapes)), list(map(math.prod, shapes)))

    def flat(given: object, name: str) -> object:
        if isinstance(given, Mapping):
            return {model: flat(values, f'{name}["{printable(model)}"]') for model, values in given.items()}
        return None if given is None else _flattened(given, shapes, name)

    def per_token(name: str) -> object:
        if isinstance(given := getattr(request.rows, name), str):
            raise InputError(f"With sequences, {name} must hold a value for each, and not name a column.")
        if given is None or has_sequences(given):
            return flat(given, name)
        if len(column := to_column(without_tensors(given), name)) != len(shapes):
            raise InputError(f"{name} has {len(column):,} values, but there are {counted(len(shapes), 'sequence')}.")
        return column[sequence]

    rows = replace(request.rows, **cast(Json, {name: per_token(name) for name in _PER_SEQUENCE}))
    truth, predicted, scores = (flat(getattr(request, name), name) for name in ("y_true", "y_pred", "y_score"))
    return replace(request, y_true=truth, y_pred=predicted, y_score=scores, rows=rows), sequence


def _sequences(given: Any, name: str) -> Sequence[Array]:
    given = without_tensors(given)
    if not has_sequences(given):
        raise InputError(f"y_true holds sequences, so {name} must too.")
    try:
        return list(map(np.asarray, given)) if isinstance(given, list | tuple) else cast(Any, np.asarray(given))
    except ValueError:
        raise InputError(f"A sequence in {name} holds lists of different lengths. Give each token as many.") from None


def _flattened(given: object, shapes: list[tuple[int, ...]], name: str) -> Array:
    """Scores have their classes on the last axis or, as PyTorch's losses take them, on the one after the batch."""
    sequences = _sequences(given, name)
    found = [one.shape for one in sequences]
    is_last, is_first = ([shape[cut] for shape in found] == shapes for cut in (slice(-1), slice(1, None)))
    if found != shapes and is_last == is_first:
        if is_last:
            raise InputError(
                f"Each sequence of {name} has the shape {found[0]}, so it is unclear which axis holds the classes. "
                "Flatten it to one row a token, and pass each token's sequence as groups=."
            )
        at = next((at for at, pair in enumerate(zip(found, shapes, strict=False)) if pair[0] != pair[1]), 0)
        raise InputError(
            f"{name} does not fit y_true: they have {len(found):,} and {counted(len(shapes), 'sequence')}, "
            f"and number {at} has the shapes {found[at]} and {shapes[at]}."
        )
    per_token = () if found == shapes else (found[0][0 if is_first else -1],)
    if isinstance(sequences, np.ndarray) and not is_first:
        return sequences.reshape(-1, *per_token)
    return np.concatenate([(np.moveaxis(one, 0, -1) if is_first else one).reshape(-1, *per_token) for one in sequences])
