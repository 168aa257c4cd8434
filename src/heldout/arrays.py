"""Array types and the few array operations that every layer needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
_LONG_ROW = 2000  # from here a loop over rows costs less than an index for all of them


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """Divide elementwise, and give NaN without a warning where the denominator is 0.

    Use it in a metric's formula, so that a segment or a resample with nothing to divide by is undefined.

    Parameters
    ----------
    numerator : float or array-like
        What is divided.
    denominator : float or array-like
        What it is divided by. The two are broadcast against each other.

    Returns
    -------
    numpy.ndarray
        The quotients. It has no dimensions if both arguments are single numbers.

    Examples
    --------
    >>> from heldout.metrics import ratio
    >>> ratio([3, 1, 0], [4, 0, 0])
    array([0.75,  nan,  nan])
    """
    divisor = np.asarray(denominator)
    has_zero = divisor.item() == 0 if divisor.size == 1 else np.count_nonzero(divisor == 0)
    if has_zero:
        divisor = np.where(divisor == 0, np.nan, divisor)
    return np.asarray(np.divide(numerator, divisor))


def normalised(shares: Array) -> Array:
    """So that the last axis sums to 1."""
    return ratio(shares, shares.sum(axis=-1, keepdims=True))


def product(first: Array | None, second: Array | None) -> Array | None:
    """None stands for ones."""
    if first is None or second is None:
        return second if first is None else first
    return np.asarray(first * second)


def sum_by(index: Array | None, values: Array, size: int) -> Array:
    """Sum the last axis of `values` into `size` bins. No index means one bin."""
    if index is None:
        return np.asarray(np.add.reduce(values, -1, np.float64, keepdims=True))
    if values.ndim == 1:
        return np.bincount(index, values, size)
    *leading, length = values.shape
    rows = values.reshape(math.prod(leading), length)
    if length >= _LONG_ROW:
        return np.reshape([np.bincount(index, row, size) for row in rows], (*leading, size))
    shifted = index + size * np.arange(len(rows))[:, None]
    return np.bincount(shifted.ravel(), rows.ravel(), len(rows) * size).reshape(*leading, size)


def sum_by_key(keys: Sequence[Array], values: Sequence[Array]) -> tuple[Array, Array]:
    """Adds up sparse arrays: the distinct keys, and the sum of the values at each."""
    distinct, position = np.unique_inverse(np.concatenate(keys))
    return distinct, np.bincount(position, np.concatenate(values), len(distinct))


def code_type(n_classes: int) -> type[np.signedinteger]:
    """The narrowest type that labels are held in."""
    return np.int8 if n_classes < 128 else np.int32


def spread_to(index: Array | None, values: Array) -> Array:
    """The reverse of `sum_by`: each element gets its bin's value."""
    return values if index is None else values[..., index]


def occurring(codes: Array, size: int) -> Array:
    """Which of range(size) occur. A code of -1 is none of them. A few rows mostly show them all."""
    occurs = np.zeros(size + 1, dtype=bool)
    occurs[codes[:: 1 + len(codes) // _LONG_ROW]] = True
    if not occurs[:-1].all():
        occurs[codes] = True
    return occurs[:-1]


def renumber(keys: Array, size: int) -> tuple[Array, Array]:
    """The distinct keys, which lie in range(size), in order, and each key's position among them."""
    if size > 4 * len(keys) + 1024:
        return np.unique(keys, return_inverse=True)
    occurs = occurring(keys, size)
    distinct = np.flatnonzero(occurs)
    return distinct, keys if len(distinct) == size else (np.cumsum(occurs) - 1)[keys]


def stable_order(keys: Array, size: int) -> Array:
    """A stable argsort of keys in range(size). NumPy sorts 16-bit keys by radix, in linear time."""
    return np.argsort(keys.astype(np.uint16) if size <= 2**16 else keys, kind="stable")


def is_constant_within(values: Array, group: Array) -> bool:
    """Whether all rows of each group have one value. Groups are numbered from 0."""
    some_value = np.zeros((int(group.max()) + 1, *values.shape[1:]), dtype=values.dtype)
    some_value[group] = values
    return bool(np.array_equal(some_value[group], values))


def as_flags(values: Array) -> Array | None:
    """As booleans, or None if any value is neither 0 nor 1."""
    if values.dtype.kind == "b":
        return values
    if values.dtype.kind in "iu":
        return np.asarray(values == 1) if 0 <= np.bitwise_or.reduce(values, axis=None) <= 1 else None
    flags = values.astype(bool)
    return flags if values.dtype.kind != "f" or np.array_equal(flags, values) else None


def marked_cells(matrix: Array) -> tuple[Array, Array]:
    """The rows and columns of the cells that are not 0, row by row. It is several times as fast as `np.nonzero`."""
    return np.divmod(np.flatnonzero(matrix), matrix.shape[1])


def first_rows(codes: Array, size: int) -> Array:
    """Where each code in range(size) first occurs."""
    first = np.full(size, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def is_sorted(values: Array) -> bool:
    """Either way round."""
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def count_rows(X: Any) -> int:
    """A sparse matrix has no length, and a list has no shape."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def mixed_bits(values: Array) -> Array:
    """A hash of each 64-bit integer: the last step of SplitMix64."""
    bits = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


class _Indexable(Protocol):
    def __getitem__(self, positions: Array | slice, /) -> Self: ...


Rows = TypeVar("Rows", bound=_Indexable | None)


def pick(values: Rows, positions: Array | slice | None) -> Rows:
    """`values[positions]`, where None stands for no values, or for all positions."""
    return values if values is None or positions is None else values[positions]
