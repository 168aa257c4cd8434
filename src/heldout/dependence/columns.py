"""Gathers the columns in which dependence may show, from a table, an array or a pandas index."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from heldout.arrays import Array, pick
from heldout.data.columns import is_pandas, to_column
from heldout.data.table import Column, Role, Table
from heldout.dependence.keys import Origin
from heldout.errors import InputError
from heldout.words import quoted

_UNNAMED = ("column 1", "Unnamed: 0", "")


def saved_indexes(table: Table) -> list[str]:
    """The columns that R's row names or a pandas index became in a file."""
    has_header = "column 2" not in table.names
    first = [name for name in table.names[:1] if name in _UNNAMED and has_header]
    return first + [name for name in table.names if name.startswith("__index_level_")]


def table_columns(table: Table, names: Iterable[str], kept: Array | None) -> dict[Origin, Column]:
    """Those that hold plain values. A user's model may well take others, such as lists."""
    wanted = list(names)
    columns = _tried(table, wanted, "feature")
    if not columns:
        for name in wanted:
            columns |= _tried(table, [name], "feature") or _tried(table, [name], "key")
    return named_columns(table, columns, kept)


def _tried(table: Table, names: list[str], role: Role) -> dict[str, Column]:
    try:
        columns = table.read(dict.fromkeys(names, role))
    except Exception:  # each library of frames has errors of its own for types that it cannot convert
        return {}
    return {name: column for name, column in columns.items() if getattr(column, "ndim", 1) == 1}


def named_columns(table: Table, columns: dict[str, Column], kept: Array | None) -> dict[Origin, Column]:
    indexes = saved_indexes(table)
    return {Origin.column(name, is_index=name in indexes): pick(columns[name], kept) for name in columns}


def array_columns(X: object) -> dict[Origin, Column]:
    """Empty for anything but a matrix of numbers."""
    if not isinstance(X, np.ndarray) or X.ndim != 2 or X.dtype.kind not in "biuf":
        return {}
    return {Origin("", f"column {at} of X", f"X[:, {at}]", None): column for at, column in enumerate(np.asarray(X).T)}


def index_columns(candidates: Mapping[str, object], kept: Array | None) -> dict[Origin, Column]:
    """The levels of the first pandas index, among these arguments, that does more than count rows."""
    for argument, values in candidates.items():
        if not is_pandas(values):
            continue
        import pandas as pd

        if isinstance(values, pd.Index) or isinstance(values.index, pd.RangeIndex):
            continue
        columns = {}
        for position, name in enumerate(values.index.names):
            level = values.index.get_level_values(position)
            title, typed = "the index", f"{argument}.index"
            if values.index.nlevels > 1:
                title, typed = f"level {position} of the index", f"{typed}.get_level_values({position})"
            origin = Origin(str(name or ""), f"{title} {quoted(name)}" if name else title, typed, None, is_index=True)
            with suppress(InputError):
                column = to_column(level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level, title)
                columns[origin] = pick(column, kept)
        return columns
    return {}
