"""Sorts long columns of scores, several times as fast as NumPy does by itself."""

import numpy as np

from heldout.arrays import Array
from heldout.blocks import in_blocks, row_by_row, taken
from heldout.threads import in_threads, thread_count

_FEWEST_TO_PACK = 5000
_ALL_BUT_THE_SIGN = 2**63 - 1


def sort(values: Array) -> Array:
    """In place. Threads each take a range of the values."""
    threads = thread_count(len(values))
    pieces = [values]
    while len(pieces) < threads:
        in_threads(lambda piece: piece.partition(len(piece) // 2), pieces, threads)
        pieces = [half for piece in pieces for half in np.split(piece, [len(piece) // 2])]
    in_threads(np.ndarray.sort, pieces, threads)
    return values


def falling_order(scores: Array) -> tuple[Array, Array]:
    """The rows from the highest score down, and their scores.

    Sorting is four times as fast as finding an order, so each row's number rides in the last bits of its score.
    """
    if len(scores) < _FEWEST_TO_PACK:
        order = scores.argsort()[::-1]
        return order, scores[order]
    row_bits = _row_bits(len(scores))
    bits = sort(_packed(scores))[::-1]
    order = row_by_row(lambda block: block & row_bits, bits)
    falling = taken(scores, order)
    if (falling[1:] > falling[:-1]).any():  # some scores differ only in those bits
        is_close = row_by_row(lambda one, other: (one ^ other) & ~row_bits == 0, bits[1:], bits[:-1])
        close = np.flatnonzero(np.append(is_close, False) | np.append(False, is_close))
        mended = close[falling[close].argsort()[::-1]]
        order[close], falling[close] = order[mended], falling[mended]
    return order, falling


def _row_bits(n_rows: int) -> int:
    return (1 << n_rows.bit_length()) - 1


def _packed(scores: Array) -> Array:
    keys, kept = np.empty(len(scores), np.int64), ~_row_bits(len(scores))

    def pack(rows: slice) -> None:
        bits = scores[rows].astype(np.float64, copy=False).view(np.int64)
        rising = bits ^ ((bits >> 63) & _ALL_BUT_THE_SIGN)  # a negative float's bits run the other way
        rising &= kept
        np.bitwise_or(rising, np.arange(rows.start, rows.stop), out=keys[rows])

    in_blocks(pack, len(scores))
    return keys
