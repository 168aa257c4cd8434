"""Tables in memory, and arguments with several values a row: scores for each class, or one-hot labels."""

import copy
import math
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import declared_order, is_pandas, is_text, recognise, to_column, to_numbers
from heldout.data.table import Categories, Coded, Column, Role, Table
from heldout.errors import InputError, require_choice
from heldout.hints import Frame
from heldout.words import listing, quoted

if TYPE_CHECKING:
    import pandas as pd

_MOST_CELLS = 2**31
NamedColumns = list[tuple[str | None, object]]


def is_frame(data: object) -> bool:
    """Whether this is a table with named columns."""
    return recognise(data)[1]


class FrameTable(Table):
    """A pandas, Polars or Arrow table, or a dict of columns, as a `Table`. Its columns keep their types."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        if isinstance(frame, Mapping):
            labels = list(frame)
        else:
            labels = frame.column_names if recognise(frame)[0] == "pyarrow" else frame.columns
        self._labels = {str(label): label for label in labels}
        self.names = list(self._labels)
        if len(self._labels) < len(labels):
            repeated = [name for name, count in Counter(map(str, labels)).items() if count > 1]
            raise InputError(f"The table has several columns named {listing(repeated)}. Rename them.")

    def resolve(self, name: str) -> str:
        require_choice("column", name, self.names)
        return name

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        return {name: to_column(self.series(name), f"Column {quoted(name)}") for name in roles}

    def order_of(self, name: str) -> tuple[Any, ...]:
        return declared_order(self.series(name))

    def locate(self, row: int) -> str:
        return f"row {row}"

    def may_recur(self, name: str, first_rows: int | None) -> bool:
        if not is_frame(self.frame):
            return True
        import narwhals as nw

        series = nw.from_native(self.series(name), series_only=True)
        values = series if first_rows is None else series.head(first_rows)
        return bool(values.n_unique() < len(values))

    def frozen(self, names: Sequence[str]) -> "FrameTable":
        """Polars and Arrow tables never change, and pandas 3 copies a column only when the caller changes it."""
        if isinstance(self.frame, Mapping):
            return FrameTable({name: copy.copy(self.series(name)) for name in names})
        copies_on_write = is_pandas(self.frame) and not sys.modules["pandas"].__version__.startswith("2.")
        return FrameTable(self.frame.copy(deep=False) if copies_on_write else self.select(names))

    def series(self, name: str) -> Any:
        """The column as the frame's own library holds it."""
        return self.frame[self._labels[name]]

    def select(self, names: Sequence[str]) -> Frame:
        """A frame of the same kind with only these columns."""
        labels = [self._labels[name] for name in names]
        selected: Frame = self.frame[labels] if is_pandas(self.frame) else self.frame.select(labels)
        return selected


def matrix_columns(values: object, argument: str) -> NamedColumns | None:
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


def numeric_matrix(values: object) -> Array | None:
    """An array, a sparse matrix or a list of rows, if it holds numbers in several columns that have no names."""
    if isinstance(values, list | tuple):
        has_rows = bool(values) and isinstance(values[0], list | tuple | np.ndarray)
        if not has_rows or len({np.shape(row) for row in values}) > 1:
            return None
    elif is_frame(values) or isinstance(values, np.ma.MaskedArray) or len(getattr(values, "shape", ())) != 2:
        return None
    matrix = _dense(values) if hasattr(values, "toarray") else np.asarray(values)
    return matrix if matrix.ndim == 2 and matrix.shape[1] > 1 and matrix.dtype.kind in "biuf" else None


def _dense(sparse: Any) -> Array:
    """Zeros and ones take an eighth of the memory as booleans."""
    if math.prod(sparse.shape) > _MOST_CELLS:
        size = " × ".join(f"{length:,}" for length in sparse.shape)
        raise InputError(
            f"A sparse matrix of {size} is too large, as heldout holds it dense. Pass fewer rows or columns."
        )
    sparse = sparse.tocsr()
    return np.asarray((sparse.astype(bool) if np.isin(sparse.data, (0, 1)).all() else sparse).toarray())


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
            'Each row must belong to exactly one class. If a row can have several, that is task="multilabel" in score.'
        )
    names = [str(at) if name is None else name for at, (name, _) in enumerate(columns)]
    are_numbers = all(name.removeprefix("-").isdecimal() for name in names)
    return Coded(matrix.argmax(axis=1), tuple(map(int, names) if are_numbers else names))


def to_frame(columns: Mapping[str, Column], *, copy: bool = True) -> "pd.DataFrame":
    """The columns as a frame, in which text has pandas' ordinary text type. Rows are quicker to take from a copy."""
    import pandas as pd

    def series(column: Coded) -> "pd.Series":
        texts = pd.Series(np.fromiter([*column.levels, np.nan], object)[column.codes]).infer_objects()
        return texts.astype(pd.CategoricalDtype(column.order)) if isinstance(column, Categories) else texts

    floats = {name: data for name, data in columns.items() if not isinstance(data, Coded) and data.dtype == float}
    floats = floats if len(floats) > len(next(iter(floats.values()), ())) else {}
    others = {name: data for name, data in columns.items() if name not in floats}
    plain = {name: series(data) if isinstance(data, Coded) else data for name, data in others.items()}
    frame = pd.DataFrame(plain, copy=copy)
    if not floats:
        return frame
    # More columns than rows go in as one block, or pandas would take longer than the file does to read.
    block = pd.DataFrame(np.array(list(floats.values())).T, columns=list(floats), copy=False)
    return pd.concat([block, frame], axis=1).reindex(columns=list(columns)) if others else block
