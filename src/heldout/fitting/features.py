"""The features, both as the user passed them and in the form that the built-in models take."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol, TypeAlias, TypeGuard

import numpy as np
from scipy import sparse

from heldout.arrays import Array
from heldout.data.columns import is_pandas, is_text, recognise, to_coded, to_column
from heldout.data.frames import FrameTable, is_frame
from heldout.data.table import Coded, Column, by_code
from heldout.errors import InputError
from heldout.words import quoted

Kind = Literal["numbers", "mixed", "sparse", "texts"]


class FeatureColumns(dict[str, Column]):
    """A light table whose rows are cheap to take."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(next(iter(self.values()))), len(self)


class Tabular(Protocol):
    """A sparse matrix, or a pandas, Polars or Arrow table. Apart from `shape`, its attributes vary by library."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: object) -> "Tabular": ...

    def __getattr__(self, name: str) -> Any: ...


FeatureData: TypeAlias = Array | Tabular | list[object] | FeatureColumns
"""An X, in any of the containers that a model may be fitted to."""
Labels: TypeAlias = Array | None
"""A y, which a transformer may go without."""


def _is_pandas(X: object) -> TypeGuard[Tabular]:
    return is_pandas(X)


def to_columns(X: object) -> FeatureColumns:
    """A frame or a two-dimensional array, column by column."""
    if isinstance(X, FeatureColumns):
        return X
    if is_frame(X):
        table = FrameTable(X)
        return FeatureColumns(table.read(dict.fromkeys(table.names, "feature")))
    matrix = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    if matrix.ndim != 2:
        raise InputError(f"The built-in models need rows by columns, but the shape of X is {matrix.shape}.")
    return FeatureColumns({str(at): to_column(column, f"Column {at}") for at, column in enumerate(matrix.T)})


class Category(Coded):
    """Numbers that only name categories."""

    def __getitem__(self, rows: Array | slice) -> "Category":
        return Category(self.codes[rows], self.levels)


def is_categorical(column: Column) -> bool:
    return is_text(column) or isinstance(column, Category)


def model_columns(X: FeatureData) -> FeatureColumns:
    """As `to_columns`, but a pandas category stays one whatever its levels are."""
    columns = to_columns(X)
    if _is_pandas(X):
        for name, dtype in zip(list(columns), X.dtypes, strict=False):
            if dtype.name == "category" and not is_text(columns[name]):
                coded = to_coded(columns[name])
                columns[name] = Category(coded.codes, coded.levels)
    return columns


def take_rows(X: Any, rows: Array, columns: Array | None = None) -> Any:
    """These rows, in the same kind of container. Only a matrix takes `columns`."""
    if columns is not None:
        return X[np.ix_(rows, columns)]
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)
    if isinstance(X, FeatureColumns):
        return FeatureColumns({name: column[rows] for name, column in X.items()})
    if isinstance(X, list):
        return [X[row] for row in rows.tolist()]
    return X.take(rows) if recognise(X)[0] in ("pandas", "pyarrow") else X[rows]


def as_features(X: Any) -> Any:
    """A user's X that is not a table, in a container from which rows can be taken."""
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X, list | tuple):
        has_rows = len(X) > 0 and isinstance(X[0], list | tuple | np.ndarray)
        matrix = np.asarray(X) if has_rows and len(set(map(len, X))) == 1 else None
        return matrix if matrix is not None and matrix.dtype.kind in "biuf" else list(X)
    if not getattr(X, "shape", None):
        raise InputError(f"X must be an array, a table, a list of texts or a file's path, not {type(X).__name__}.")
    return X


def prepare(X: Any, infinite_at: Mapping[str, str]) -> tuple[Kind, Any]:
    """What the built-in models get, and its kind. Nothing in it is learnt from the data.

    `infinite_at` says where a column is infinite in the user's file.
    """
    if sparse.issparse(X):
        return "sparse", X
    if not is_frame(X) and np.ndim(X[:1]) == 1 and all(isinstance(text, str) for text in X):
        return "texts", list(X)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf" and np.isfinite(X).all():
        return "numbers", X.astype(np.float64, copy=False)
    columns = model_columns(X)
    for name, column in columns.items():
        if has_infinity(column):
            place = infinite_at.get(name) or f"row {np.isinf(column).argmax()}"
            raise InputError(f"Column {quoted(name)} is infinite in {place}.")
    if not any(map(is_categorical, columns.values())):
        matrix = np.column_stack([numeric(column) for column in columns.values()])
        if not np.isnan(matrix).any():
            return "numbers", matrix
    return "mixed", columns


def has_infinity(column: Column) -> TypeGuard[Array]:
    return not isinstance(column, Coded) and column.dtype.kind == "f" and bool(np.isinf(column).any())


def numeric(column: Column) -> Array:
    """Numbers as floats and dates as days, with NaN for what is missing."""
    if isinstance(column, Coded):
        return by_code(column.levels, column.codes, np.nan, np.float64)
    if column.dtype.kind == "M":
        return np.asarray((column - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
    return column.astype(np.float64, copy=False)


def float_matrix(X: FeatureData, dtype: type[np.floating] = np.float64, *, finite: bool = True) -> Array | None:
    """X as scikit-learn would convert it, if it is all finite numbers and would be computed with in this precision."""
    if is_frame(X) and not is_pandas(X):
        X = np.asarray(X)
    if not (type(X) is np.ndarray or _is_pandas(X)) or X.ndim != 2:
        return None
    types = {X.dtype} if isinstance(X, np.ndarray) else set(X.dtypes)
    if not types or not all(isinstance(held, np.dtype) and held.kind in "biuf" for held in types):
        return None
    common = np.result_type(*types)
    if dtype is np.float64 and common.kind == "f" and common != np.float64:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = np.ascontiguousarray(X, dtype=dtype)
        return matrix if not finite or np.isfinite(matrix).all() else None
