"""Works out where rows came from, when the estimator that picked or made them does not say."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import cycle, pairwise
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from heldout.arrays import Array
from heldout.fitting.encoding import TableEncoder
from heldout.fitting.features import FeatureData, Labels
from heldout.fitting.nesting import Estimator
from heldout.fitting.rows import Rows

XY = tuple[FeatureData, Labels]
_Matrix: TypeAlias = Array | sparse.csr_array
_NEIGHBOURS_TO_SEARCH = 30


def after_sampling(sampler: Estimator, rows: Rows, source: XY, sampled: XY) -> Rows:
    """The rows that a fitted sampler returned."""
    if hasattr(sampler, "sample_indices_"):
        return rows[np.asarray(sampler.sample_indices_)]
    known, new = _as_numbers(source[0], sampled[0])
    known_y, new_y = np.asarray(source[1]).ravel(), np.asarray(sampled[1]).ravel()
    matched = _matches(list(zip(_keys(known), known_y, strict=True)), list(zip(_keys(new), new_y, strict=True)))
    pairs = np.column_stack([matched, matched])
    for label in np.unique(new_y[matched < 0]):
        blends = np.flatnonzero((matched < 0) & (new_y == label))
        real = np.flatnonzero(known_y == label) if label in known_y else np.arange(len(known_y))
        pairs[blends] = real[_ends(known[real], new[blends])]
    return rows.blended(pairs)


def located(rows: Rows, source: XY, passed: XY) -> Rows | None:
    """The rows that an estimator passed to one of its parts, or None if that cannot be told for sure."""
    if passed[0] is source[0]:
        return rows
    try:
        known, new = map(_keys, _as_numbers(source[0], passed[0]))
    except (ValueError, TypeError):
        known, new = [], [None]
    matched = _matches(known, new)
    if (matched < 0).any():  # the features were transformed
        return rows if np.array_equal(np.asarray(source[1]), np.asarray(passed[1])) else None
    return rows[matched] if known == new or not _copies_differ(known, rows) else None


def _copies_differ(keys: list[Hashable], rows: Rows) -> bool:
    """Whether some rows with equal features belong to different groups or times."""
    groups = None if rows.sample.groups is None else rows.sample.groups.codes
    facts = [fact[rows.origins[:, 0]].tolist() for fact in (groups, rows.sample.time) if fact is not None]
    return len(set(zip(keys, *facts, strict=True))) > len(set(keys))


def _as_numbers(*tables: Any) -> list[_Matrix]:
    if sparse.issparse(tables[0]):
        return [sparse.csr_array(table, dtype=np.float64) for table in tables]
    if np.ndim(tables[0]) == 1:  # texts, each as two numbers that single precision holds exactly
        return [np.array([[hash(text) % 2**24, hash(text) >> 40] for text in table], float) for table in tables]
    try:
        return [np.nan_to_num(np.asarray(table, dtype=np.float64)) for table in tables]
    except (ValueError, TypeError):
        plain = [np.asarray(table, dtype=object) for table in tables]
        encoder = TableEncoder().set_output(transform="default").fit(plain[0])
        return [encoder.transform(table) for table in plain]


def _keys(matrix: _Matrix) -> list[Hashable]:
    """In single precision, to which some estimators convert."""
    matrix = matrix.astype(np.float32)
    if isinstance(matrix, np.ndarray):
        return [row.tobytes() for row in matrix]
    matrix.sort_indices()
    columns, values = matrix.indices.astype(int), matrix.data
    return [columns[a:b].tobytes() + values[a:b].tobytes() for a, b in pairwise(matrix.indptr)]


def _matches(known: list[Hashable], new: list[Hashable]) -> Array:
    """Each new key's position among the known, or -1. Equal keys are paired off in their order."""
    positions = defaultdict(list)
    for position, key in enumerate(known):
        positions[key].append(position)
    turns = {key: cycle(equal) for key, equal in positions.items()}
    return np.array([next(turns[key]) if key in turns else -1 for key in new], dtype=np.intp)


def _ends(real: _Matrix, blends: _Matrix) -> Array:
    """For each blend, the two real rows that are most nearly in line with it, the nearer first.

    SMOTE and its kin put each new row on the line through two neighbours (Chawla and others, 2002).
    """
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS_TO_SEARCH, real.shape[0])).fit(real)
    ends = []
    for position, near in enumerate(search.kneighbors(blends, return_distance=False)):
        offsets = real[near] - blends[np.full(len(near), position)]
        products = offsets @ offsets.T
        products = products.toarray() if sparse.issparse(products) else products
        lengths = np.sqrt(products.diagonal()).clip(min=1e-150)
        alignment = np.triu(np.abs(products) / np.outer(lengths, lengths), k=1).round(12)
        ends.append(near[list(np.unravel_index(alignment.argmax(), alignment.shape))])
    return np.array(ends)
