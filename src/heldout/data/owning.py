"""Copies what a result would otherwise share with its caller, who is free to change it afterwards."""

import copy
from collections.abc import Collection
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from heldout.arrays import Array
from heldout.blocks import by_column
from heldout.data.columns import recognise

T = TypeVar("T")


def detached(record: T, borrowed: Collection[Array]) -> T:
    """The record, with its own copy of each array within it that may share memory with a borrowed one."""
    return _without_views(record, {id(_owner(array)) for array in borrowed})


def _owner(array: Array) -> Array:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _without_views(record: T, owners: set[int]) -> T:
    value: object = record
    if isinstance(value, np.ndarray) and id(_owner(value)) in owners:
        is_matrix_of_scores = value.ndim == 2 and value.dtype.kind == "f"  # which is read a class at a time
        value = by_column(value) if is_matrix_of_scores else value.copy()
    elif value is None or isinstance(value, str | int | tuple):
        return record
    elif isinstance(value, dict):
        value = {key: _without_views(item, owners) for key, item in value.items()}
    elif is_dataclass(value) and not isinstance(value, type):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        copies = {
            name: own for name, member in members.items() if (own := _without_views(member, owners)) is not member
        }
        value = replace(value, **copies) if copies else value
    return cast(T, value)


def copied_features(X: Any) -> Any:
    """A container of the same kind, with the same values.

    Polars and Arrow tables never change, but may be views of NumPy arrays that do.
    """
    library, _ = recognise(X)
    if isinstance(X, np.ndarray):
        return X.copy(order="K")
    if isinstance(X, list):
        return [row if isinstance(row, str) else copy.copy(row) for row in X]
    if library in ("polars", "pyarrow"):
        rows = np.arange(X.shape[0])
        return X.take(rows) if library == "pyarrow" else X[rows]
    return X.copy() if library == "pandas" or hasattr(X, "tocsr") else X
