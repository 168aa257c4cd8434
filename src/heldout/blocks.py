"""Passes over long arrays a block of rows at a time: what a block makes stays in the cache, and threads share them."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from heldout.arrays import Array
from heldout.threads import in_threads, thread_count

T = TypeVar("T")
CELLS_AT_ONCE = 2**17
"""With fewer, threads mostly wait for the GIL."""
_LONGEST_DOT = 8192


def in_blocks(work: Callable[[slice], T], n_rows: int, width: int = 1) -> list[T]:
    """What `work` gives for each block of rows, which have `width` cells each."""
    step = max(1, CELLS_AT_ONCE // width)
    if n_rows <= step:
        return [work(slice(0, n_rows))]
    np.empty(16 * CELLS_AT_ONCE)  # once it has freed this much, glibc keeps a block's memory for the next one
    blocks = [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]
    return in_threads(work, blocks, thread_count(n_rows * width // 2))


def row_by_row(compute: Callable[..., Array], *arrays: Array) -> Array:
    """`compute(*arrays)`, for a function that treats each row by itself. The first array is the widest."""
    first = arrays[0]
    if first.size <= CELLS_AT_ONCE:
        return compute(*arrays)
    example = compute(*(array[:1] for array in arrays))
    result = np.empty((len(first), *example.shape[1:]), example.dtype)

    def fill(rows: slice) -> None:
        result[rows] = compute(*(array[rows] for array in arrays))

    in_blocks(fill, len(first), first.size // len(first))
    return result


def extent(values: Array) -> tuple[float, float]:
    """The least and the greatest value, which are NaN if any is."""
    if values.size <= CELLS_AT_ONCE:
        return values.min().item(), values.max().item()
    cells = values.T if values.flags.f_contiguous else values
    ends = in_blocks(lambda rows: (cells[rows].min(), cells[rows].max()), len(cells), cells.size // len(cells))
    return np.min(ends).item(), np.max(ends).item()


def taken(values: Array, positions: Array) -> Array:
    """`values[positions]`."""
    return row_by_row(values.take, positions) if values.flags.c_contiguous else values[positions]


def highest_columns(matrix: Array) -> Array:
    """Each row's argmax."""
    return row_by_row(lambda rows: rows.argmax(axis=1), matrix)


def by_column(matrix: Array) -> Array:
    """A copy, with each column's values next to each other in memory."""
    copy = np.empty_like(matrix, order="F")
    in_blocks(lambda rows: np.copyto(copy[rows], matrix[rows]), len(matrix), min(matrix.shape[1], 256))
    return copy


def dot(first: Array, second: Array) -> Array:
    """Of two columns. On a long one BLAS would start threads of its own, which go on spinning in the way of ours."""
    if len(first) <= _LONGEST_DOT:
        return np.asarray(first @ second)
    whole = len(first) - len(first) % _LONGEST_DOT
    pieces = (column[:whole].reshape(-1, _LONGEST_DOT) for column in (first, second))
    return np.asarray(np.vecdot(*pieces).sum() + first[whole:] @ second[whole:])
