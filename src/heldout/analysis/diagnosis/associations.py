"""Which columns go so closely together that one can stand in for another."""

from collections.abc import Mapping

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import to_coded
from heldout.data.table import Column
from heldout.fitting.features import is_categorical, numeric
from heldout.inference.permutation import mid_ranks

CLOSE = 0.7
_MOST_ROWS, _MOST_LEVELS, _FEWEST_ROWS_A_LEVEL = 4000, 20, 5


def close_columns(columns: Mapping[str, Column]) -> dict[str, dict[str, float]]:
    """For each, the others with an association of `CLOSE` or more, the closest first.

    That is the size of Spearman's ρ between numbers, Cramér's V between categories, and η on ranks between the two.
    """
    if len(columns) < 2:
        return {}
    names, n_rows = list(columns), len(next(iter(columns.values())))
    rows = np.random.default_rng(0).permutation(n_rows)[:_MOST_ROWS]
    bases = [_basis(column[rows]) for column in columns.values()]
    widths = np.array([basis.shape[1] for basis in bases])
    stacked, starts = np.hstack(bases), np.cumsum(widths) - widths
    shared = np.add.reduceat(np.add.reduceat((stacked.T @ stacked) ** 2, starts, axis=0), starts, axis=1)
    association = np.sqrt(shared / np.minimum.outer(widths, widths))
    np.fill_diagonal(association, 0)
    return {
        name: {names[at]: float(own[at]) for at in np.argsort(-own)[: np.count_nonzero(own >= CLOSE)]}
        for name, own in zip(names, association, strict=True)
    }


def _basis(column: Column) -> Array:
    """Orthonormal columns that span its centred ranks, or the indicators of its common levels. Or else one of zeros."""
    if is_categorical(column):
        codes = to_coded(column).codes + np.intp(1)
        sizes = np.bincount(codes)
        common = [code for code in np.argsort(-sizes)[:_MOST_LEVELS] if sizes[code] >= _FEWEST_ROWS_A_LEVEL]
        matrix = 1.0 * (codes[:, None] == np.array(common or [-1]))
    else:
        values = numeric(column)
        is_given = ~np.isnan(values)
        matrix = np.where(is_given, mid_ranks(values) - 0.5, is_given.sum() / 2)[:, None]
    vectors, sizes, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    return np.asarray(vectors[:, sizes > 1e-8] if sizes[0] > 1e-8 else np.zeros((len(matrix), 1)))
