"""Arguments that hold several values a row: a column of scores for each class, or one-hot labels."""

from typing import Any

import numpy as np

from heldout.data.columns import is_pandas, is_text, to_column, to_numbers
from heldout.data.frames import FrameTable, is_frame
from heldout.data.table import Coded
from heldout.errors import InputError


def matrix_columns(values: object, argument: str) -> list[tuple[str | None, Any]] | None:
    """Each column's name, if it has one, and its values. None unless there are rows of values."""
    if is_frame(values):
        frame = FrameTable(values)
        is_unnamed = is_pandas(values) and values.columns.tolist() == list(range(len(frame.names)))
        return [(None if is_unnamed else name, frame.series(name)) for name in frame.names]
    if isinstance(values, list | tuple):
        if not values or np.ndim(values[0]) != 1:
            return None
        if len({np.size(row) for row in values}) > 1:
            raise InputError(f"The rows of {argument} differ in length.")
    elif len(getattr(values, "shape", ())) != 2:
        return None
    matrix = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    return [(None, column) for column in matrix.T]


def one_hot_labels(values: object, argument: str) -> Coded | None:
    """The labels that a matrix of 0 and 1 stands for. Its levels are the columns' names, or their positions."""
    columns = matrix_columns(values, argument)
    if columns is None or len(columns) < 2:
        return None
    flags = [to_column(column, argument) for _, column in columns]
    if any(map(is_text, flags)):
        return None
    matrix = np.column_stack([to_numbers(column, argument) for column in flags])
    if not ((matrix == 0) | (matrix == 1)).all():
        return None
    if (faulty := matrix.sum(axis=1) != 1).any():
        row = int(faulty.argmax())
        raise InputError(
            f"{argument} looks one-hot, but row {row} marks {int(matrix[row].sum())} classes. "
            "Each row must belong to exactly one class."
        )
    names = [str(position) if name is None else name for position, (name, _) in enumerate(columns)]
    are_numbers = all(name.removeprefix("-").isdecimal() for name in names)
    return Coded(matrix.argmax(axis=1), tuple(map(int, names) if are_numbers else names))
