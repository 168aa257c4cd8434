"""Finds rows that are exact copies of each other."""

import math
from itertools import pairwise

import numpy as np

from heldout.arrays import Array, mixed_bits
from heldout.blocks import row_by_row
from heldout.data.columns import to_coded
from heldout.data.table import Coded, Column

_FEWEST_COPIES, _LEAST_SHARE_COPIED = 4, 0.01
_FEWEST_DISTINCT = 20
_MOST_COPIES_BY_CHANCE = 1e-4  # for each row
_ROWS_SAMPLED = 20_000


def find_copies(columns: list[Column], target: Array | None, opaque: object) -> Array | None:
    """A number for each row that only its copies share. None if there are too few copies, or chance explains them.

    `opaque` stands in for the columns where features are texts, images or a sparse matrix.
    """
    features = columns or _digest(opaque)
    if not features:
        return None
    kind = _kinds(features if target is None else [target, *features])
    if kind is None or kind.max() < _FEWEST_DISTINCT:
        return None
    by_chance = _chance_of_agreeing(columns, opaque) * len(kind)
    return kind if by_chance < _MOST_COPIES_BY_CHANCE else None


def are_enough(n_copied: int, n_rows: int) -> bool:
    return n_copied >= max(_FEWEST_COPIES, _LEAST_SHARE_COPIED * n_rows)


def _digest(X: object) -> list[Column]:
    if hasattr(X, "tocsr"):
        matrix = X.tocsr()
        return [matrix @ np.random.default_rng(0).normal(size=matrix.shape[1])]
    if not isinstance(X, list | tuple | np.ndarray) or not isinstance(X[0], str | np.ndarray):
        return []
    seen: dict[str | bytes, int] = {}
    contents = (row.tobytes() if isinstance(row, np.ndarray) else row for row in X)
    return [np.array([seen.setdefault(content, len(seen)) for content in contents])]


def _kinds(columns: list[Column]) -> Array | None:
    """Rows that the first columns tell apart need no look at the others, so most tables cost one sort."""
    n_rows = len(columns[0])
    rows, digest = np.arange(n_rows), np.zeros(n_rows, dtype=np.uint64)
    for start, stop in pairwise([0, *(4**power for power in range(1, 16) if 4**power < len(columns)), len(columns)]):
        for column in columns[start:stop]:
            values = column.codes if isinstance(column, Coded) else column
            digest = row_by_row(_mixed_in, digest, values if len(rows) == n_rows else values[rows])
        rising = np.sort(digest)
        repeated = rising[1:][rising[1:] == rising[:-1]]
        if not are_enough(2 * len(repeated), n_rows):
            return None
        recurs = np.isin(digest, repeated)
        rows, digest = rows[recurs], digest[recurs]
        if not are_enough(len(rows), n_rows):
            return None
    _, first, copy = np.unique(digest, return_index=True, return_inverse=True)
    original = np.arange(n_rows)
    original[rows] = rows[first][copy]
    return np.unique(original, return_inverse=True)[1]


def _mixed_in(digest: Array, values: Array) -> Array:
    """Adding 0.0 turns -0.0 into 0.0, whose bits differ."""
    bits = values.astype(float) + 0.0 if values.dtype.kind == "f" else values.astype(np.int64)
    return mixed_bits(digest ^ bits.view(np.uint64))


def _chance_of_agreeing(columns: list[Column], opaque: object) -> float:
    """That two rows agree, had the columns been independent. With a few coarse features, different cases do."""
    if hasattr(opaque, "tocsr"):
        matrix = opaque.tocsr()
        filled = np.asarray((matrix != 0).mean(axis=0)).ravel()
        is_coarse = len(np.unique(matrix.data[:_ROWS_SAMPLED])) <= _FEWEST_DISTINCT
        return float(np.prod((1 - filled) ** 2 + (filled**2 if is_coarse else 0)))
    if not columns:
        return 0
    rows = np.arange(0, len(columns[0]), 1 + len(columns[0]) // _ROWS_SAMPLED)
    size = len(rows)
    shares = [np.bincount(to_coded(column[rows]).codes + 1) / size for column in columns]
    if max(map(len, shares)) <= _FEWEST_DISTINCT:
        return 1
    return math.prod(max(float(share @ share) - 1 / size, 1 / size**2) for share in shares)


def linked(groups: Coded, kind: Array) -> Coded:
    """The groups, with those that share a copy made one."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

    some_group = np.empty(kind.max() + 1, dtype=np.intp)
    some_group[kind] = groups.codes
    shape = (len(groups.levels), len(groups.levels))
    links = coo_array((np.ones(len(kind)), (groups.codes, some_group[kind])), shape)
    count, merged = csgraph.connected_components(links, directed=False)
    members: list[list[str]] = [[] for _ in range(count)]
    for level, position in zip(groups.levels, merged, strict=True):
        members[position].append(str(level))
    return Coded(merged[groups.codes], tuple(map(" + ".join, members)))
