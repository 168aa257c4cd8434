"""Turns whatever holds one value a row into a Column."""

import datetime
import math
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeGuard, TypeVar, cast, get_args

import numpy as np

from heldout.arrays import Array, occurring, renumber
from heldout.blocks import extent, row_by_row, taken
from heldout.data.level_codes import Numbered, of_fixed_width_text, of_objects, of_series
from heldout.data.table import Coded, Column, Table, by_code
from heldout.errors import InputError
from heldout.words import joined, quoted

if TYPE_CHECKING:
    import narwhals as nw
    import pandas as pd

Library = Literal["pandas", "polars", "pyarrow"]
Recognised = tuple[Library | None, bool]
T = TypeVar("T")
_PLAIN_TYPES = (np.ndarray, list, tuple, dict, str, Coded, Table, type(None))
_RECOGNISED: dict[type, Recognised] = {}


def recognise(values: object) -> Recognised:
    """The library of a table or a series, and whether it is a table. Others' tables, such as Dask's, name none.

    narwhals takes 20 ms to import, so it is not asked before a library of frames is loaded.
    """
    if isinstance(values, _PLAIN_TYPES) or sys.modules.keys().isdisjoint(get_args(Library)):
        return None, False
    if type(values) not in _RECOGNISED:
        _RECOGNISED[type(values)] = _ask_narwhals(values)
    return _RECOGNISED[type(values)]


def _ask_narwhals(values: object) -> Recognised:
    from narwhals import dependencies as nw

    if (is_table := nw.is_narwhals_dataframe(values)) or nw.is_narwhals_series(values):
        return None, is_table  # first, as the tests below warn of narwhals' own wrappers
    is_series = nw.is_pandas_series(values) or nw.is_pandas_index(values)
    if is_series or nw.is_pandas_dataframe(values):
        return "pandas", not is_series
    if (is_table := nw.is_polars_dataframe(values)) or nw.is_polars_series(values):
        return "polars", is_table
    pa = nw.get_pyarrow()  # narwhals has no test for a plain array or a record batch
    if pa and isinstance(values, pa.Table | pa.RecordBatch | pa.ChunkedArray | pa.Array):
        return "pyarrow", isinstance(values, pa.Table | pa.RecordBatch)
    return None, nw.is_dask_dataframe(values) or nw.is_pandas_like_dataframe(values)


def is_pandas(values: object) -> TypeGuard["pd.Series | pd.Index | pd.DataFrame"]:
    """Whether this is a pandas Series, Index or DataFrame. Never imports pandas."""
    return recognise(values)[0] == "pandas"


def to_column(values: object, name: str) -> Column:
    """A list, array, series or one-column table as a Column. `name` is what messages call it."""
    if isinstance(values, Coded):
        return values
    if hasattr(type(values), "to_native"):  # wrapped by narwhals
        values = cast("nw.Series[Any]", values).to_native()
    if is_pandas(values) and values.shape[1:] == (1,):
        values = values.iloc[:, 0]
    library, is_table = recognise(values)
    return _from_series(values, name) if library and not is_table else _from_array(_one_dimensional(values, name), name)


def _one_dimensional(values: object, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must hold one value a row, but its rows differ in length.") from error
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        array = np.asarray(values, object)  # or a NaN among words would become the word "nan"
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        fault = f"its shape is {array.shape}" if array.ndim else f"it is {quoted(values)}"
        raise InputError(f"{name} must hold one value a row, but {fault}.")
    return array


def _from_series(values: object, name: str) -> Column:
    import narwhals as nw

    if (pa := nw.dependencies.get_pyarrow()) and isinstance(values, pa.Array):
        values = pa.chunked_array([values])
    if pa and isinstance(values, pa.ChunkedArray) and pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)  # its categories can be of any type
    if is_pandas(values) and isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return np.asarray(values)  # narwhals would take longer than a metric of a short column
    native = values.to_series() if nw.dependencies.is_pandas_index(values) else values
    series = nw.from_native(cast("nw.typing.IntoSeries", native), series_only=True)
    if (kind := series.dtype).is_nested():
        raise _nested(name)
    if kind in (nw.Date, nw.Datetime):
        moments = (series.cast(nw.Datetime()) if kind == nw.Date else series).to_numpy()
        return np.asarray(moments, "datetime64[ns]" if moments.dtype == "M8[ns]" else "datetime64[us]")
    is_exact = (kind.is_integer() and kind not in (nw.Int128, nw.UInt128)) or kind == nw.Boolean
    # With a gap, NumPy would make floats of whole numbers, which rounds long ids.
    if kind.is_float() or kind == nw.Duration or (is_exact and not series.null_count()):
        return _from_array(series.to_numpy(), name)
    return _coded(of_series, series, name)


def _coded(number: Callable[[T], Numbered], values: T, name: str) -> Column:
    try:
        codes, levels = number(values)
    except TypeError as error:
        raise _nested(name) from error
    return _typed(codes, levels, name)


def _nested(name: str) -> InputError:
    return InputError(f"{name} must hold one value a row, but it holds lists or other containers.")


def _from_array(array: Array, name: str) -> Column:
    if array.dtype.kind in "biufM":
        return array
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s")
    if array.dtype.kind in "US":
        return _coded(of_fixed_width_text, array.astype(str, copy=False), name)
    return _coded(of_objects, array.tolist(), name)


def _is_missing(value: object) -> bool:
    """None, pandas' NA, and NaN or NaT of any type, which alone are unequal to themselves."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _typed(codes: Array, levels: Sequence[object], name: str) -> Column:
    """The column that factorised objects stand for: text, whole numbers, floats or dates."""
    if set(map(type, levels)) == {str}:  # there may be millions of ids
        return Coded(codes, tuple(levels))
    levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
    present = [level for level in levels if not _is_missing(level)]
    if len(present) < len(levels):
        position = {level: code for code, level in enumerate(present)}
        codes = by_code((position.get(level, -1) for level in levels), codes, -1)
    examples = {type(level): level for level in present}
    if len(examples) <= 1 and all(issubclass(kind, str | int) for kind in examples):
        return Coded(codes, tuple(present))
    if all(issubclass(kind, numbers.Number) for kind in examples):
        return by_code(present, codes, np.nan, np.float64)
    if all(issubclass(kind, datetime.date) for kind in examples):
        return by_code(present, codes, None, "datetime64[us]")
    if len(examples) > 1:
        kinds = joined(f"{quoted(level)} ({kind.__name__})" for kind, level in examples.items())
        raise InputError(f"{name} mixes kinds of value, such as {kinds}. Convert it to one kind.")
    return Coded(codes, tuple(map(str, present)))


def declared_order(values: Any) -> tuple[Any, ...]:
    """The categories of pandas' ordered categorical, Polars' Enum or Arrow's ordered dictionary. Or else none."""
    values = values.to_native() if hasattr(type(values), "to_native") else values
    library, is_table = recognise(values)
    if is_table:
        return declared_order(values.iloc[:, 0]) if library == "pandas" and values.shape[1] == 1 else ()
    if library == "pyarrow":
        if not getattr(values.type, "ordered", False):
            return ()
        chunks = getattr(values, "chunks", [values])
        return shared_order([tuple(chunk.dictionary.to_pylist()) for chunk in chunks])
    kind = getattr(values, "dtype", None)
    is_ordered = type(kind).__name__ == "Enum" if library == "polars" else getattr(kind, "ordered", False)
    return tuple(cast(Any, kind).categories.to_list()) if is_ordered else ()


def shared_order(orders: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Of the orders of a column's parts, if all the others agree with it."""
    longest = max(orders, key=len, default=())
    return longest if all(tuple(filter(set(order).__contains__, longest)) == order for order in orders) else ()


def is_text(column: Column) -> bool:
    """Whether the column holds words."""
    return isinstance(column, Coded) and any(isinstance(level, str) for level in column.levels[:1])


def blank_as_missing(column: Column) -> Column:
    """An empty text is a gap, as it is in a file."""
    if not isinstance(column, Coded) or not is_text(column) or "" not in column.levels:
        return column
    blank, levels = column.levels.index(""), column.levels
    codes = np.where(column.codes == blank, -1, column.codes - (column.codes > blank))
    return Coded(codes, levels[:blank] + levels[blank + 1 :])


def missing_rows(column: Column) -> Array | None:
    """A mask of the rows without a value, or None if there are none."""
    if isinstance(column, Coded):
        return column.codes < 0 if column.codes.min(initial=0) < 0 else None
    if column.dtype.kind == "f" and column.size and not math.isnan(extent(column)[0]):
        return None
    if column.dtype.kind in "fM" and (mask := np.isnan(column)).any():
        return np.asarray(mask if mask.ndim == 1 else mask.any(axis=1))
    return None


def to_numbers(column: Column, name: str) -> Array:
    """The column as floats. float32 stays as it is, which keeps large score columns small."""
    if isinstance(column, Coded):
        if is_text(column):
            raise InputError(f"{name} must hold numbers, but it holds text such as {quoted(column.levels[0])}.")
        return by_code(column.levels, column.codes, np.nan, np.float64)
    if column.dtype.kind == "M":
        raise InputError(f"{name} must hold numbers, but it holds dates.")
    return column if column.dtype == np.float32 else column.astype(np.float64, copy=False)


def to_coded(column: Column) -> Coded:
    """The column with its levels sorted and all in use. Whole floats become ints."""
    if isinstance(column, Coded):
        return _sorted_levels(column)
    if (missing := missing_rows(column)) is not None:
        present = to_coded(column[~missing])
        codes = np.full(len(column), -1)
        codes[~missing] = present.codes
        return Coded(codes, present.levels)
    if column.dtype.kind in "biuf" and len(column) and are_whole(column):
        low, high = extent(column)
        if max(-low, high) < 2**53:
            offsets = column.astype(np.intp, copy=False)
            distinct, codes = renumber(offsets - int(low) if low else offsets, int(high - low) + 1)
            levels = (distinct + int(low)).astype(bool if column.dtype == bool else np.int64)
            return Coded(codes, tuple(levels.tolist()))
    levels, codes = np.unique(column, return_inverse=True)
    if levels.dtype.kind == "M":
        levels = np.datetime_as_string(levels, "auto")
    return Coded(codes, tuple(levels.tolist()))


def _sorted_levels(column: Coded) -> Coded:
    used = occurring(column.codes, len(column.levels))
    if used.all() and tuple(sorted(column.levels)) == column.levels:
        return column
    order = sorted(np.flatnonzero(used).tolist(), key=column.levels.__getitem__)
    new_code = np.full(len(used) + 1, -1, dtype=np.int8 if len(order) < 128 else np.intp)
    new_code[order] = np.arange(len(order))
    return Coded(taken(new_code, column.codes), tuple(column.levels[code] for code in order))


def are_whole(column: Column) -> bool:
    """Whether no value has a fraction."""
    if isinstance(column, Coded) or column.dtype.kind != "f":
        return True
    return all(row_by_row(lambda block: np.floor(block) == block, rows).all() for rows in (column[:100], column))
