"""Formats whose columns have types of their own: Parquet, Feather, NumPy, Stata and SPSS."""

import io
import os
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.data.columns import declared_order
from heldout.errors import InputError
from heldout.files.limits import require_small_zip
from heldout.files.source import Source
from heldout.files.storage import Stored
from heldout.words import joined, quoted

os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")  # or a zone such as +05:30 bars the whole file


def _typed(stored: Stored, frame: pl.LazyFrame) -> Source:
    schema = frame.collect_schema()
    texts = {at for at, kind in enumerate(schema.dtypes()) if kind in (pl.String, pl.Categorical, pl.Enum)}
    rare = (_plainly(pl.nth(at), kind) for at, kind in enumerate(schema.dtypes()) if not kind.is_numeric())
    return Source(stored, schema.names(), frame.with_columns(rare), declared_text=texts)


def _plainly(cells: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Duration:
        return cells.dt.total_seconds(fractional=True)
    if isinstance(kind, pl.Date | pl.Datetime):  # databases write the largest value for "infinity"
        cells = pl.when(cells.to_physical().abs() < 2 ** (31 if kind == pl.Date else 63) - 1).then(cells)
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        return cells.cast(pl.Datetime(kind.time_unit, "UTC"))
    return cells.ext.storage() if isinstance(kind, pl.BaseExtension) else cells


def read_parquet(stored: Stored) -> Source:
    return _typed(stored, pl.scan_parquet(stored.path, glob=False, hive_partitioning=False))


def read_feather(stored: Stored) -> Source:
    """Polars' own parser rejects the categories with gaps that pyarrow writes, so it is asked to use pyarrow's."""
    read = pl.read_ipc if stored.bytes_at(0, 1) == b"A" else pl.read_ipc_stream
    return _typed(stored, read(io.BytesIO(stored.path.read_bytes()), use_pyarrow=bool(find_spec("pyarrow"))).lazy())


def arrow_order(stored: Stored, name: str) -> tuple[str, ...]:
    """The categories of an ordered dictionary in a Parquet or Feather file. Polars drops their order."""
    if find_spec("pyarrow") is None:
        return ()
    from pyarrow import ipc, parquet

    if (first := stored.bytes_at(0, 1)) == b"P":
        with parquet.ParquetFile(stored.path) as file:
            is_ordered = getattr(file.schema_arrow.field(name).type, "ordered", False)
            return declared_order(file.read([name])[name]) if is_ordered else ()
    with (ipc.open_file if first == b"A" else ipc.open_stream)(stored.path) as reader:
        return (
            declared_order(reader.read_all()[name]) if getattr(reader.schema.field(name).type, "ordered", False) else ()
        )


def read_numpy(stored: Stored) -> Source:
    require_small_zip(stored)
    with stored.path.open("rb") as stream:
        loaded = np.load(stream, allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    if any(array.ndim > 2 for array in arrays.values()) or len({a.shape[:1] for a in arrays.values()} - {()}) != 1:
        shapes = joined(f"{quoted(name or 'its array')} has the shape {array.shape}" for name, array in arrays.items())
        raise InputError(f"{stored.title} is not one table: {shapes}. Save arrays with one row for each case.")
    names, columns = zip(*(pair for name, array in arrays.items() for pair in _columns(name, array)), strict=True)
    return replace(_typed(stored, pl.LazyFrame(columns, orient="col")), header=list(names))


def _columns(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    if array.ndim == 2:
        for position, column in enumerate(array.T):
            yield from _columns(f"{name}.{position}" if name and array.shape[1] > 1 else name, column)
    elif array.ndim and array.dtype.names:
        for own in array.dtype.names:
            yield from _columns(f"{name}.{own}" if name else own, array[own])
    elif array.ndim:
        moments = "M8[ns]" if array.dtype == "M8[ns]" else "M8[us]"
        plain_types = {"S": "U", "f": "f8", "c": "U", "m": "m8[us]", "M": moments}
        yield name, array.astype(plain_types.get(array.dtype.kind, array.dtype.newbyteorder("=")))


def read_labelled(stored: Stored) -> Source:
    """A column's value labels replace its codes if each code that occurs has a label of its own."""
    if find_spec("pyreadstat") is None:
        raise InputError(f'{stored.title} is a Stata or SPSS file. Install heldout with its "readstat" extra.')
    from pyreadstat import read_dta, read_sav

    frame, described = (read_sav if stored.bytes_at(0, 1) == b"$" else read_dta)(stored.path, output_format="polars")
    codes = {}
    for position, cells in enumerate(frame.get_columns()):
        labels, used = described.variable_value_labels.get(cells.name, {}), cells.drop_nulls().unique().sort()
        words = [labels.get(code, "") for code in used[: len(labels)]]
        if len(set(words) - {""}) == len(used) > 0:
            codes[position] = cells
            frame = frame.with_columns(cells.replace_strict(used, words, return_dtype=pl.Enum(words)))
    return replace(_typed(stored, frame.lazy()), codes=codes)
