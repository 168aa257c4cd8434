"""Gathers the columns in which dependence may show, from a table, an array or a pandas index."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from heldout.arrays import Array, pick
from heldout.data.columns import is_pandas, to_column
from heldout.data.table import Column, Role, Table
from heldout.dependence.keys import Columns, Origin
from heldout.errors import InputError
from heldout.words import quoted

_UNNAMED = ("column 1", "Unnamed: 0", "")


def saved_indexes(table: Table) -> list[str]:
    """The columns that R's row names or a pandas index became in a file."""
    has_header = "column 2" not in table.names
    first = [name for name in table.names[:1] if name in _UNNAMED and has_header]
    return first + [name for name in table.names if name.startswith("__index_level_")]


def table_columns(table: Table, names: Sequence[str], kept: Array | None) -> Columns:
    return named_columns(table, plain_columns(table, names), kept)


def plain_columns(table: Table, names: Sequence[str], kept: Array | None = None) -> dict[str, Column]:
    """Those that hold plain values. A user's model may well take others, such as lists."""
    columns = _tried(table, names, "feature") if names else {}
    if not columns:
        for name in names:
            columns |= _tried(table, [name], "feature") or _tried(table, [name], "key")
    return {name: pick(column, kept) for name, column in columns.items()}


def _tried(table: Table, names: Sequence[str], role: Role) -> dict[str, Column]:
    """Each library of frames has errors of its own for types that it cannot convert."""
    try:
        columns = table.read(dict.fromkeys(names, role))
    except Exception:
        return {}
    return {name: column for name, column in columns.items() if getattr(column, "ndim", 1) == 1}


def named_columns(table: Table, columns: dict[str, Column], kept: Array | None) -> Columns:
    indexes, named = saved_indexes(table), {}
    for name, column in columns.items():
        typed = quoted(name)
        named[Origin(name, f"column {typed}", typed, typed, name in indexes)] = pick(column, kept)
    return named


def array_columns(X: object) -> Columns:
    """Empty for anything but a matrix of numbers."""
    if not isinstance(X, np.ndarray) or X.ndim != 2 or X.dtype.kind not in "biuf":
        return {}
    columns = enumerate(np.asarray(X).T)
    return {Origin("", f"column {at} of X", f"X[:, {at}]"): column for at, column in columns}


def index_columns(candidates: Mapping[str, object], kept: Array | None) -> Columns:
    """The levels of the first pandas index, among these arguments, that does more than count rows."""
    for argument, values in candidates.items():
        if not is_pandas(values):
            continue
        import pandas as pd

        if isinstance(values, pd.Index) or isinstance(values.index, pd.RangeIndex):
            continue
        columns = {}
        for position, name in enumerate(values.index.names):
            title, typed = "the index", f"{argument}.index"
            if values.index.nlevels > 1:
                title = f"level {position} of the index"
                typed += f".get_level_values({position})"
            full_title = f"{title} {quoted(name)}" if name else title
            origin = Origin(str(name or ""), full_title, typed, is_index=True)
            level = values.index.get_level_values(position)
            if isinstance(level, pd.PeriodIndex):
                level = level.to_timestamp()
            with suppress(InputError):
                columns[origin] = pick(to_column(level, title), kept)
        return columns
    return {}
