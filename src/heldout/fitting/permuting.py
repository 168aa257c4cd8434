"""Has each fold's model predict its test rows with some columns taken from other rows, many copies in one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from heldout.arrays import Array
from heldout.data.columns import is_pandas
from heldout.data.output import Output
from heldout.fitting.features import FeatureColumns
from heldout.fitting.job import Fit, Hook
from heldout.fitting.predict import OutputPart, agree, predict

_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class _Copy:
    """Of the test rows, with the columns at these positions from the rows of `donors`."""

    columns: Sequence[int]
    donors: Array


@dataclass(eq=False)
class Permuting(Hook):
    """It sees an array by copy and test row: first as they are, and then for each set of columns and permutation.

    Attributes
    ----------
    donors
        For each permutation, the row that each entry takes its values from.
    bounds
        Of each fold's entries.
    """

    column_sets: Sequence[Sequence[int]]
    donors: Array
    bounds: Array
    part: OutputPart

    def observe(self, fit: Fit) -> Array:
        donors = self.donors[:, self.bounds[fit.fold] : self.bounds[fit.fold + 1]]
        unchanged = _Copy((), fit.test)
        copies = [_Copy(columns, rows) for columns, rows in product(self.column_sets, donors)]
        own = self._predicted(fit, [unchanged])
        size = max(1, int(_VALUES_AT_ONCE / (len(fit.test) * (_values_a_row(fit.learner.X) + 1))))
        if size > 1:
            # A model that looks across the rows of a call, as for lags or ranks, must get each copy alone.
            first = self._predicted(fit, [*copies[:size], unchanged])
            if agree(Output(own[0]), Output(first[-1])):
                rest = (self._predicted(fit, copies[start : start + size]) for start in range(size, len(copies), size))
                return np.concatenate([own, first[:-1], *rest])
        return np.concatenate([own, *(self._predicted(fit, [copy]) for copy in copies)])

    def _predicted(self, fit: Fit, copies: Sequence[_Copy]) -> Array:
        n_rows = len(copies) * len(fit.test)
        output = predict(fit.model, fit.learner, _stacked(fit.learner.X, fit.test, copies), n_rows, self.part)
        values: Array = getattr(output, self.part)
        return values.reshape(len(copies), len(fit.test), *values.shape[1:])


def _values_a_row(X: Any) -> float:
    return float(X.nnz / X.shape[0] if sparse.issparse(X) else X.shape[1])


def _stacked(X: Any, rows: Array, copies: Sequence[_Copy]) -> Any:
    """The copies, one under another, in the same kind of container as X."""
    if isinstance(X, np.ndarray):
        stack = np.repeat(X[rows][None], len(copies), axis=0)
        for block, copy in zip(stack, copies, strict=True):
            block[:, copy.columns] = X[copy.donors[:, None], np.asarray(copy.columns, np.intp)]
        return stack.reshape(-1, X.shape[1])
    if sparse.issparse(X):
        return sparse.vstack([_sparse_copy(X, rows, copy) for copy in copies], format="csr", dtype=X.dtype)
    tiled, sources = np.tile(rows, len(copies)), dict[int, Array]()
    for position, copy in enumerate(copies):
        for column in copy.columns:
            if column not in sources:
                sources[column] = tiled.copy()
            sources[column][position * len(rows) : (position + 1) * len(rows)] = copy.donors
    return _with_columns_from(X, tiled, sources)


def _sparse_copy(X: Any, rows: Array, copy: _Copy) -> Any:
    own, given = X[rows], X[copy.donors]
    own.data[np.isin(own.indices, copy.columns)] = 0
    given.data[~np.isin(given.indices, copy.columns)] = 0
    return own + given


def _with_columns_from(X: Any, rows: Array, sources: dict[int, Array]) -> Any:
    """These rows of a table, but for the columns that have other rows in `sources`."""
    if isinstance(X, FeatureColumns):
        return FeatureColumns({name: X[name][sources.get(at, rows)] for at, name in enumerate(X)})
    if is_pandas(X):
        taken = X.take(rows)
        for at, source in sources.items():
            taken.isetitem(at, X.iloc[:, at].take(source).set_axis(taken.index))
        return taken
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True)
    return frame[rows].with_columns(frame[frame.columns[at]][source] for at, source in sources.items()).to_native()
